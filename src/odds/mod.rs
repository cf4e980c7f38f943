//! The odds of a command, from the script that plays it: exactly where the budget allows, and
//! otherwise by sampling.

mod answer;
mod chain;
mod exact;
mod reading;
mod sample;

use std::sync::Arc;

pub use answer::{Answer, Method, Tally, percent};

use crate::chance::Random;
use crate::chance::exact::{Budget, Watcher};
use crate::play::Action;
use crate::script::{Expression, Scripts};
use crate::state::World;
use crate::syntax::{Cause, Result};

/// The steps that take about a second.
const STEPS_IN_A_SECOND: u64 = 12_000_000;

#[derive(Clone)]
pub struct Query {
    pub actions: Vec<Action>,
    pub world: World,
    pub repeat: Repeat,
    /// What to count. With none, every fact is counted.
    pub measures: Vec<Expression>,
}

#[derive(Clone)]
pub enum Repeat {
    Times(usize),
    Until(Expression),
}

/// What a query may use.
#[derive(Clone)]
pub struct Effort {
    pub seconds: u32,
    /// 0 for one on each core.
    pub threads: usize,
    /// Sampling derives its generators from this, and leaves it as it is.
    pub random: Random,
    pub watcher: Option<Arc<dyn Watcher>>,
}

impl Query {
    /// The index of the first action of a round. Characters made at the start are made only once.
    fn first_action(&self, steps: usize) -> usize {
        let is_new = |action: &&Action| matches!(action, Action::Edit { is_new: true, .. });
        if steps == 1 { 0 } else { self.actions.iter().take_while(is_new).count() % self.actions.len() }
    }

    /// Whether its scripts need no more than a little stack.
    fn is_shallow(&self) -> bool {
        self.actions.iter().filter_map(Action::rules).all(|rules| rules.is_bundled)
            && self.expressions().all(|expression| expression.is_shallow)
    }

    pub fn odds(&self, scripts: &Scripts, effort: &Effort) -> Result<Answer> {
        let steps = u64::from(effort.seconds) * STEPS_IN_A_SECOND;
        match exact::solve(self, scripts, Budget::new(steps, effort.watcher.clone())) {
            Err(problem) if matches!(problem.cause(), Cause::OverBudget) => self.simulate(
                sample::affordable(self, scripts, effort, (steps / 2).max(STEPS_IN_A_SECOND / 4))?,
                scripts,
                effort,
            ),
            solved => solved,
        }
    }

    pub fn simulate(&self, samples: u64, scripts: &Scripts, effort: &Effort) -> Result<Answer> {
        sample::simulate(self, samples, scripts, effort)
    }
}
