use std::sync::Arc;

use crate::diagnostic::{Cause, Result};

/// Hears how long work is going, and can stop it.
pub trait Watcher: Send + Sync {
    /// Called often during long work, from any thread, with the part that is done from 0 to 1,
    /// or 0 where that is not known.
    /// Returning `false` cancels the line.
    fn carry_on(&self, done: f64) -> bool;

    /// The work has ended, and its result is about to be reported.
    fn finished(&self) {}
}

/// Work is counted in steps, not seconds, so that an answer does not depend on the machine.
/// A step is about 80 nanoseconds.
#[derive(Clone)]
pub struct Budget {
    pub spent: u64,
    pub most: u64,
    next_report: u64,
    /// Roughly the bytes that are kept until the work ends.
    kept: usize,
    pub watcher: Option<Arc<dyn Watcher>>,
}

/// With the program itself and the room that growing tables leave unused, this stays under 256 MB.
const MOST_BYTES: usize = 96_000_000;
const MOST_THINGS: usize = 200_000;
const STEPS_BETWEEN_REPORTS: u64 = 100_000;

impl Budget {
    pub fn new(most: u64, watcher: Option<Arc<dyn Watcher>>) -> Self {
        Self { spent: 0, most, next_report: STEPS_BETWEEN_REPORTS, kept: 0, watcher }
    }

    /// For work that has no bound, and only needs to be open to cancellation.
    pub fn endless(watcher: Option<Arc<dyn Watcher>>) -> Self {
        Self::new(u64::MAX, watcher)
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(steps as u64);
        if self.spent > self.most {
            return Err(Cause::OverBudget.into());
        }
        if self.spent >= self.next_report {
            self.next_report = self.spent + STEPS_BETWEEN_REPORTS;
            let done = if self.most == u64::MAX { 0.0 } else { self.spent as f64 / self.most as f64 };
            if self.watcher.as_ref().is_some_and(|watcher| !watcher.carry_on(done)) {
                return Err(Cause::Cancelled.into());
            }
        }
        Ok(())
    }

    /// Counts memory that will not be given back.
    #[inline]
    pub fn keep(&mut self, bytes: usize) -> Result<()> {
        self.kept += bytes;
        self.fits(0)
    }

    /// Fails if there is no room for this much more, for a while.
    #[inline]
    pub fn fits(&self, bytes: usize) -> Result<()> {
        if self.kept + bytes > MOST_BYTES { Err(Cause::OverBudget.into()) } else { Ok(()) }
    }

    /// Fails before so many things are kept that they would crowd memory.
    #[inline]
    pub fn hold(count: usize) -> Result<()> {
        if count > MOST_THINGS { Err(Cause::OverBudget.into()) } else { Ok(()) }
    }
}
