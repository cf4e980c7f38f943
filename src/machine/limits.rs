//! Counts a run's steps and memory, with no clock and no help from the allocator.

use super::Executor;
use crate::compile::Value;
use crate::diagnostic::{Limit, Result};

/// A step that copies or reads more bytes than this counts as several.
const BYTES_IN_A_STEP: usize = 48;
/// So few steps cannot fill much memory.
const STEPS_BETWEEN_CHECKS: i64 = 16_384;

#[derive(Default)]
pub(super) struct Meter {
    /// The steps that are left before the next check.
    pub fuel: i64,
    /// The steps that will have been taken in all when the fuel runs out.
    granted: i64,
    /// The steps that had been taken when this run started.
    start: u64,
}

impl Meter {
    pub fn spent(&self) -> u64 {
        (self.granted - self.fuel) as u64
    }

    pub fn restart(&mut self) {
        self.start = self.spent();
        self.grant(STEPS_BETWEEN_CHECKS);
    }

    fn grant(&mut self, steps: i64) {
        (self.granted, self.fuel) = (self.spent() as i64 + steps, steps);
    }
}

impl Executor<'_> {
    #[inline]
    pub(super) fn spend(&mut self, steps: usize) {
        self.machine.meter.fuel -= steps as i64;
    }

    #[inline]
    pub(super) fn spend_bytes(&mut self, bytes: usize) {
        self.spend(bytes / BYTES_IN_A_STEP);
    }

    /// Counts a pass through the whole of a value.
    #[inline]
    pub(super) fn spend_on(&mut self, value: &Value) {
        self.spend(value.size().bytes / 8);
    }

    /// For when the fuel has run out.
    pub(super) fn check_limits(&mut self) -> Result<()> {
        let (meter, run) = (&mut self.machine.meter, &self.machine.run);
        Limit::ScriptSteps.allow((meter.spent() - meter.start) as usize)?;
        Limit::ScriptMemory.allow(run.bytes(self.chance.cases()))?;
        meter.grant(STEPS_BETWEEN_CHECKS.max(run.len() as i64));
        Ok(())
    }
}
