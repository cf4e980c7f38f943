//! Runs other programs.

use std::io::Write;
use std::process::{Command, Stdio};
use std::thread;

use anyhow::{Context, Result, ensure};
use spellwright_peers::{Answer, Measurement, timed};

/// Pipes `input` to a program that must succeed, and gives what it printed.
pub fn output(command: &mut Command, input: &str) -> Result<String> {
    let program = command.get_program().display().to_string();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().with_context(|| format!("cannot start {program}"))?;
    let mut pipe = child.stdin.take().context("no pipe to standard input")?;
    let output = thread::scope(|scope| {
        // Writing before reading would deadlock once both pipes filled.
        scope.spawn(move || pipe.write_all(input.as_bytes()));
        child.wait_with_output()
    })?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} ended with {}: {}", output.status, errors.trim());
    ensure!(!output.stdout.is_empty(), "{program} printed nothing");
    Ok(String::from_utf8(output.stdout)?)
}

pub fn start_to_finish(command: &mut Command) -> Result<Measurement> {
    let (seconds, _) = timed(|| output(command, ""))?;
    Ok(Measurement { seconds, answer: Answer::Ran })
}
