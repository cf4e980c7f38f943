use std::sync::Arc;

use crate::syntax::{Cause, Limit, Result};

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
/// A step is about as long as one operation of a script.
#[derive(Clone)]
pub struct Budget {
    pub spent: u64,
    pub most: u64,
    next_report: u64,
    pub watcher: Option<Arc<dyn Watcher>>,
}

const STEPS_BETWEEN_REPORTS: u64 = 100_000;

impl Budget {
    pub fn new(most: u64, watcher: Option<Arc<dyn Watcher>>) -> Self {
        Self { spent: 0, most, next_report: STEPS_BETWEEN_REPORTS, watcher }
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

    /// Fails before so many things are kept that they would crowd memory.
    #[inline]
    pub fn hold(count: usize) -> Result<()> {
        Limit::Outcomes.allow(count).map_err(|_| Cause::OverBudget.into())
    }
}
