//! The odds of a command, from the script that plays it: exactly where the budget allows, and
//! otherwise by sampling.

mod answer;
mod cycles;
mod exact;
mod explorer;
mod facts;
mod flow;
mod graph;
mod rounds;
mod sample;
mod search;
mod summary;
mod tallies;

use std::sync::Arc;

pub use answer::{Answer, Method, Tally, percent};
pub use rounds::evaluate;

use crate::chance::Random;
use crate::chance::exact::{Budget, Watcher};
use crate::compile::{Expression, Reference};
use crate::diagnostic::{Cause, Result};
use crate::machine::Machine;
use crate::play::Action;
use crate::state::World;
use crate::syntax::dice::Notation;

/// The steps that take about a second.
const STEPS_IN_A_SECOND: u64 = 12_000_000;
/// The machine's steps that take as long as one of the budget's.
const MACHINE_STEPS_IN_A_STEP: u64 = 12;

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

/// What a line's queries may use. They share it, so that a sweep takes no longer than one question.
pub struct Effort {
    /// The steps that are left for exact answers.
    exact_steps: u64,
    sampling_steps: u64,
    /// 0 for one on each core.
    pub threads: usize,
    /// Sampling derives its generators from this, and leaves it as it is.
    random: Random,
    watcher: Option<Arc<dyn Watcher>>,
    /// Whether `simulate` too is refused past the budget, as it is where a file asks and not a person.
    pub bounds_simulation: bool,
}

impl Effort {
    pub fn new(seconds: u32, queries: usize, random: Random, watcher: Option<Arc<dyn Watcher>>) -> Self {
        let steps = u64::from(seconds) * STEPS_IN_A_SECOND;
        let sampling_steps = (steps / 3).max(STEPS_IN_A_SECOND / 4) / queries.max(1) as u64;
        Self { exact_steps: steps / 3 * 2, sampling_steps, threads: 0, random, watcher, bounds_simulation: false }
    }

    fn budget(&self, steps: u64) -> Budget {
        Budget::new(steps, self.watcher.clone())
    }
}

impl Query {
    /// The index of the first action of each round after the first. Characters made at the start are made only once.
    fn first_repeated(&self) -> usize {
        self.actions.iter().take_while(|action| matches!(action, Action::Edit { is_new: true, .. })).count()
            % self.actions.len()
    }

    fn until(&self) -> Option<&Expression> {
        if let Repeat::Until(condition) = &self.repeat { Some(condition) } else { None }
    }

    fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.measures.iter().chain(self.until())
    }

    /// The notation, if the query asks only for the total of one roll.
    pub fn plain_notation(&self) -> Option<&Notation> {
        let is_total = self.measures.iter().all(|measure| measure.span.text() == "total");
        match (&self.actions[..], &self.repeat) {
            ([Action::Roll(notation)], Repeat::Times(1)) if is_total => Some(notation),
            _ => None,
        }
    }

    pub fn odds(&self, machine: &mut Machine, effort: &mut Effort) -> Result<Answer> {
        let is_over_budget =
            |solved: &Result<Answer>| matches!(solved, Err(problem) if matches!(problem.cause(), Cause::OverBudget));
        // A few plays find most mistakes at once, so they come before any long work.
        let mut solved = exact::solve(self, machine, effort, STEPS_IN_A_SECOND / 8);
        if is_over_budget(&solved) {
            let samples = sample::affordable(self, machine, effort)?;
            solved = exact::solve(self, machine, effort, u64::MAX);
            if is_over_budget(&solved) {
                return sample::simulate(self, samples.ok_or_else(sample::too_long)?, machine, effort, true);
            }
        }
        solved
    }

    pub fn simulate(&self, samples: u64, machine: &mut Machine, effort: &Effort) -> Result<Answer> {
        sample::simulate(self, samples, machine, effort, effort.bounds_simulation)
    }
}

fn uses_steps(expression: &Expression) -> bool {
    expression.references.iter().any(|reference| matches!(reference, Reference::Steps))
}
