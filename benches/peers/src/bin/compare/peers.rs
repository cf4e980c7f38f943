//! Runs each peer in a process of its own.

use std::process::Command;

use anyhow::{Context, Result, bail};
use spellwright_peers::Measurement;

use crate::process;
use crate::rows::{Ours, Peer, Row};

impl Peer {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Xdy(_) => "xdy",
            Self::Tyche(_) => "tyche",
            Self::Eurydice(_) => "eurydice",
            Self::Icepool(_) => "icepool",
            Self::Bcdice { .. } => "bcdice",
            Self::Python { .. } => "Python",
            Self::D20Pipe | Self::D20Start(_) => "d20",
        }
    }

    pub fn measure(&self, row: &Row) -> Result<Measurement> {
        let native = |program: &str| worker(Command::new("target/release/native").args([self.name(), program]));
        match self {
            Self::Xdy(program) | Self::Tyche(program) => native(program),
            Self::Eurydice(program) => native(&(constants(row, ":") + program.as_str())),
            Self::Icepool(program) => {
                worker(python().arg("workers/icepool_odds.py").arg(constants(row, "=") + program.as_str()))
            }
            Self::Bcdice { game, command, count } => {
                worker(Command::new("node").env("NODE_PATH", "target/node/node_modules").args([
                    "workers/bcdice_command.js",
                    game,
                    command,
                    &count.to_string(),
                ]))
            }
            Self::Python { script, count } => worker(python().args([script, &count.to_string()])),
            Self::D20Pipe => d20_pipe(row),
            Self::D20Start(program) => process::start_to_finish(python().args(["-c", program])),
        }
    }
}

/// Runs a program that times itself.
fn worker(command: &mut Command) -> Result<Measurement> {
    Ok(serde_json::from_str(&process::output(command, "")?)?)
}

fn python() -> Command {
    let mut command = Command::new("target/python/bin/python");
    // Ignores variables such as PYTHONUNBUFFERED, which would slow the peer.
    command.arg("-E");
    command
}

fn constants(row: &Row, assign: &str) -> String {
    row.constants.iter().map(|(name, value)| format!("{name}{assign}{value}\n")).collect()
}

fn d20_pipe(row: &Row) -> Result<Measurement> {
    let Ours::Pipe(lines) = &row.ours else {
        bail!("`d20_pipe` takes its lines from `ours.pipe`");
    };
    let output = process::output(python().arg("workers/d20_pipe.py"), &lines.text())?;
    let mut results = output.lines();
    let seconds = results.next_back().context("no time")?.parse()?;
    // d20 ends each result with the total in backticks.
    let totals = results.map(|result| Ok(result.rsplit('`').nth(1).context("no total")?.parse()?));
    lines.measurement(seconds, totals)
}
