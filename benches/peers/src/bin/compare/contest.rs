//! Times the contestants of one row in turns, and checks their answers against one another.

use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use spellwright_peers::{Measurement, fastest};

use crate::rows::{Ours, Row};
use crate::{binary, library};

/// Turns alternate, so that a slow spell of the machine falls on every contestant.
const ROUNDS: usize = 6;
/// A peer this many times slower than another cannot be the one to beat, so it gets one turn.
const OUTCLASSED: f64 = 3.0;
/// A contestant that has run for this long gets no more turns: noise is small beside such a time.
const ENOUGH: Duration = Duration::from_secs(8);

/// Does a contestant's work once.
pub type Run<'a> = Box<dyn FnMut() -> Result<Measurement> + 'a>;

pub struct Outcome {
    pub ours: Option<f64>,
    /// Names and seconds, fastest first.
    pub peers: Vec<(&'static str, f64)>,
    pub problems: Vec<Error>,
}

impl Outcome {
    /// How many times faster than the fastest peer Spellwright was, if all ran and agreed.
    pub fn ratio(&self) -> Option<f64> {
        let ratio = self.peers.first()?.1 / self.ours?;
        self.problems.is_empty().then_some(ratio)
    }
}

struct Contestant<'a> {
    name: &'static str,
    /// A failure takes the contestant out of the row; the others carry on.
    run: Result<Run<'a>>,
    best: Option<Measurement>,
    spent: Duration,
}

impl<'a> Contestant<'a> {
    fn new(name: &'static str, run: Result<Run<'a>>) -> Self {
        Self { name, run, best: None, spent: Duration::ZERO }
    }

    fn seconds(&self) -> Option<f64> {
        self.best.as_ref().map(|best| best.seconds)
    }

    fn take_turn(&mut self) {
        let (Ok(run), true) = (&mut self.run, self.spent < ENOUGH) else { return };
        let start = Instant::now();
        let turn = fastest(run);
        self.spent += start.elapsed();
        match turn {
            Ok(turn) if self.seconds().is_none_or(|best| turn.seconds < best) => self.best = Some(turn),
            Ok(_) => {}
            Err(error) => self.run = Err(error),
        }
    }
}

pub fn hold(row: &Row) -> Outcome {
    let mut ours = Contestant::new("Spellwright", prepare(row));
    let mut peers: Vec<_> =
        row.peers.iter().map(|peer| Contestant::new(peer.name(), Ok(Box::new(|| peer.measure(row))))).collect();
    for _ in 0..ROUNDS {
        ours.take_turn();
        let lead = peers.iter().filter_map(Contestant::seconds).fold(f64::INFINITY, f64::min);
        for peer in &mut peers {
            if peer.seconds().is_none_or(|seconds| seconds < lead * OUTCLASSED) {
                peer.take_turn();
            }
        }
    }
    let mut times: Vec<_> = peers.iter().filter_map(|peer| Some((peer.name, peer.seconds()?))).collect();
    times.sort_by(|left, right| left.1.total_cmp(&right.1));
    Outcome { ours: ours.seconds(), peers: times, problems: problems([ours].into_iter().chain(peers)) }
}

fn prepare(row: &Row) -> Result<Run<'_>> {
    match &row.ours {
        Ours::Odds { line, facts } => library::odds(row, line, facts.as_deref()),
        Ours::Simulate { line, fact, count, threads } => {
            library::simulate(row, line, fact.as_deref(), *count, *threads)
        }
        Ours::Command { line, count } => library::command(row, line, *count),
        Ours::Pipe(lines) => Ok(Box::new(|| binary::pipe(lines))),
        Ours::Start(words) => Ok(Box::new(|| binary::start(words))),
    }
}

/// Every failure, and every disagreement with the first contestant that answered.
fn problems<'a>(contestants: impl Iterator<Item = Contestant<'a>>) -> Vec<Error> {
    let mut problems = Vec::new();
    let mut answers = Vec::new();
    for Contestant { name, run, best, .. } in contestants {
        problems.extend(run.err().map(|error| error.context(name)));
        answers.extend(best.map(|best| (name, best.answer)));
    }
    if let [(first, expected), others @ ..] = answers.as_slice() {
        for (name, answer) in others {
            let difference = expected.check(answer).err();
            problems.extend(difference.map(|error| error.context(format!("{first} and {name} disagree"))));
        }
    }
    problems
}
