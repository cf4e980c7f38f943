//! Spellwright as a library: the only file that uses its API.

use std::hint::black_box;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use spellwright::{Interpreter, Report};
use spellwright_peers::{Answer, Distribution, Measurement, Sample, timed};

use crate::contest::Run;
use crate::rows::{self, Row};

/// The fact that plain notation gives.
const TOTAL: &str = "total";

pub fn odds<'a>(row: &Row, line: &'a str, facts: Option<&'a [String]>) -> Result<Run<'a>> {
    let mut interpreter = warmed(row, line, 1)?;
    Ok(Box::new(move || {
        let (seconds, report) = timed(|| run(&mut interpreter, line))?;
        let json = serde_json::from_str(&report.to_json())?;
        let odds = match facts {
            Some(facts) => facts.iter().map(|fact| distribution(&json, fact)).collect::<Result<_>>()?,
            None => vec![distribution(&json, TOTAL)?],
        };
        Ok(Measurement { seconds, answer: Answer::Exact(odds) })
    }))
}

pub fn simulate<'a>(row: &Row, line: &str, fact: Option<&'a str>, count: usize, threads: usize) -> Result<Run<'a>> {
    let line = format!("simulate {count} {line}");
    let mut interpreter = warmed(row, &line, threads)?;
    Ok(Box::new(move || {
        let (seconds, report) = timed(|| run(&mut interpreter, &line))?;
        let shares = distribution(&serde_json::from_str(&report.to_json())?, fact.unwrap_or(TOTAL))?;
        Ok(Measurement {
            seconds: seconds / count as f64,
            answer: Answer::Sampled(vec![Sample::from_shares(&shares, count)]),
        })
    }))
}

pub fn command<'a>(row: &Row, line: &'a str, count: usize) -> Result<Run<'a>> {
    let mut interpreter = warmed(row, line, 1)?;
    Ok(Box::new(move || {
        let (seconds, ()) = timed(|| {
            for _ in 0..count {
                let json = black_box(run(&mut interpreter, line)?.to_json());
                // A refusal would be quicker than the command that is meant to be timed.
                ensure!(json.contains(r#""ok":true"#), "`{line}` gave {json}");
            }
            Ok(())
        })?;
        Ok(Measurement { seconds: seconds / count as f64, answer: Answer::Ran })
    }))
}

/// An interpreter that has run `line` once, and so has compiled the game's rules.
fn warmed(row: &Row, line: &str, threads: usize) -> Result<Interpreter> {
    let mut interpreter = Interpreter::builder().seed(1).threads(threads).build();
    if let Some(path) = &row.rules {
        interpreter.load_text(path, &rows::read(path)?).map_err(|problem| anyhow!("{problem}"))?;
    }
    let filed = row.setup_file.as_deref().map(rows::read).transpose()?.unwrap_or_default();
    let filed = filed.lines().filter(|line| !line.starts_with('#'));
    for line in filed.chain(row.setup.iter().map(String::as_str)).chain([line]) {
        run(&mut interpreter, line)?;
    }
    Ok(interpreter)
}

fn run(interpreter: &mut Interpreter, line: &str) -> Result<Report> {
    let mut reports = interpreter.run(line).map_err(|problem| anyhow!("`{line}`: {problem}"))?;
    reports.pop().with_context(|| format!("`{line}` gave no report"))
}

fn distribution(json: &Value, fact: &str) -> Result<Distribution> {
    let entries = json["odds"][fact].as_array();
    let entries = entries.with_context(|| format!("no odds for `{fact}` in {json}"))?;
    entries
        .iter()
        .map(|entry| {
            let outcome = entry[0].as_i64().or(entry[0].as_bool().map(i64::from));
            outcome.zip(entry[1].as_f64()).with_context(|| format!("{entry} is not a number and its chance"))
        })
        .collect()
}
