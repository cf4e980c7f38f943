//! Spellwright as a program.

use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;
use spellwright_peers::{Measurement, timed};
use tempfile::TempDir;

use crate::process;
use crate::rows::Lines;

pub fn pipe(lines: &Lines) -> Result<Measurement> {
    let input = lines.text();
    let (timed_home, checked_home) = (TempDir::new()?, TempDir::new()?);
    let (seconds, _) = timed(|| process::output(&mut spellwright(&timed_home), &input))?;
    // The text is laid out for people, so the totals come from a second, untimed run.
    let json = process::output(spellwright(&checked_home).arg("--json"), &input)?;
    lines.measurement(seconds, json.lines().map(total))
}

pub fn start(words: &[String]) -> Result<Measurement> {
    let home = TempDir::new()?;
    // Only the first use ever has to create the files in the home.
    process::output(spellwright(&home).args(words), "")?;
    process::start_to_finish(spellwright(&home).args(words))
}

fn spellwright(home: &TempDir) -> Command {
    let mut command = Command::new("../../target/release/spellwright");
    command.env("SPELLWRIGHT_HOME", home.path());
    command
}

fn total(line: &str) -> Result<i64> {
    let json: Value = serde_json::from_str(line)?;
    json["facts"]["total"].as_i64().with_context(|| format!("no total in {line}"))
}
