//! The stopwatch.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::Answer;

/// How long one contestant repeats its work before the next has a turn.
const TURN: Duration = Duration::from_millis(120);

/// One timed run. A peer's process prints this as JSON.
#[derive(Serialize, Deserialize)]
pub struct Measurement {
    /// The time of one query, roll, line or command.
    pub seconds: f64,
    pub answer: Answer,
}

/// Gives the seconds that `work` took, and its result.
pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(f64, T)> {
    let start = Instant::now();
    let result = black_box(work()?);
    Ok((start.elapsed().as_secs_f64(), result))
}

/// Repeats `run` for one turn and keeps the fastest, because noise only ever adds time.
pub fn fastest(mut run: impl FnMut() -> Result<Measurement>) -> Result<Measurement> {
    let start = Instant::now();
    let mut best = run()?;
    while start.elapsed() < TURN {
        let next = run()?;
        if next.seconds < best.seconds {
            best = next;
        }
    }
    Ok(best)
}
