use super::{Budget, Distribution, NEGLIGIBLE};
use crate::chance::Supply;
use crate::syntax::dice::Die;
use crate::syntax::{Cause, Problem, Result};

/// A path this long may be an endless loop, and is given up once it is unlikely enough.
const LONG_PATH: usize = 16;
/// Once an explosion has been cut off, a branch this unlikely is left out with it.
const NOT_WORTH_A_RUN: f64 = 1e-17;

/// Walks every branch of some code by running it once for each, depth first. A run replays the
/// choices of the last one, up to the one that changes.
#[derive(Default)]
pub struct Path {
    choices: Vec<(Distribution, usize)>,
    depth: usize,
    /// The chance of the choices made so far in this run.
    pub chance: f64,
    /// The chance of all the branches that were given up.
    pub left_out: f64,
    /// Whether any of this run's choices has left something out.
    has_cut_off: bool,
    /// Whether the error that ended this run only means that it was given up.
    pub abandoned: bool,
}

impl Path {
    pub fn start() -> Self {
        Self { chance: 1.0, ..Self::default() }
    }

    /// How many choices this run has made.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The answers that this run has taken, after the first `skipped`.
    pub fn taken(&self, skipped: usize) -> impl Iterator<Item = i64> {
        self.choices[skipped..self.depth].iter().map(|(options, taken)| options.outcomes[*taken].0)
    }

    /// How many choices the next run replays.
    pub fn len(&self) -> usize {
        self.choices.len()
    }

    /// The chance, from here, of an outcome that is too faint to follow. `cut_off` is what is being
    /// left out beside it.
    pub fn floor(&self, cut_off: f64) -> f64 {
        if self.has_cut_off || cut_off > 0.0 { NOT_WORTH_A_RUN / self.chance } else { 0.0 }
    }

    /// The next choice, if the last run made it already.
    pub fn replay(&mut self) -> Option<i64> {
        let (options, taken) = self.choices.get(self.depth)?;
        let (answer, chance) = options.outcomes[*taken];
        self.depth += 1;
        self.chance *= chance;
        self.has_cut_off |= options.left_out > 0.0;
        Some(answer)
    }

    /// Makes a new choice. Later runs take its other options.
    pub fn branch(&mut self, mut options: Distribution) -> Result<i64> {
        let floor = self.floor(options.left_out);
        let faint = options.outcomes.extract_if(.., |(_, chance)| *chance < floor);
        options.left_out += faint.map(|(_, chance)| chance).sum::<f64>();
        if options.outcomes.is_empty() || self.depth > LONG_PATH && self.chance < NEGLIGIBLE {
            return Err(self.abandon());
        }
        self.left_out += self.chance * options.left_out;
        self.choices.push((options, 0));
        Ok(self.replay().unwrap_or_default())
    }

    pub fn choose(&mut self, options: impl FnOnce() -> Result<Distribution>) -> Result<i64> {
        self.replay().map_or_else(|| self.branch(options()?), Ok)
    }

    /// Goes on without this share of the run's chance.
    pub fn leave_out(&mut self, share: f64) -> Result<()> {
        if share > 0.0 { self.choose(|| Ok(Distribution::certain(0).less(share))).map(drop) } else { Ok(()) }
    }

    /// Gives the run up, and gives the error that ends it.
    pub fn abandon(&mut self) -> Problem {
        self.left_out += self.chance;
        self.abandoned = true;
        Cause::OverBudget.into()
    }

    /// Moves to the next branch; `false` when all have been run.
    pub fn advance(&mut self) -> bool {
        (self.depth, self.chance, self.has_cut_off, self.abandoned) = (0, 1.0, false, false);
        while let Some((options, taken)) = self.choices.last_mut() {
            *taken += 1;
            if *taken < options.outcomes.len() {
                return true;
            }
            self.choices.pop();
        }
        false
    }
}

/// Every face of every die in turn, for the few rolls whose order matters.
pub(super) struct EveryFace<'budget> {
    pub path: Path,
    pub budget: &'budget mut Budget,
}

impl Supply for EveryFace<'_> {
    fn faces(&mut self, die: &Die, places: &mut [i64]) -> Result<()> {
        for place in places {
            self.budget.spend(1)?;
            *place = self.path.choose(|| Distribution::of_die(die))?;
        }
        Ok(())
    }
}
