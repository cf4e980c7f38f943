use super::{Budget, Distribution, NEGLIGIBLE};
use crate::chance::Supply;
use crate::diagnostic::{Cause, Result};
use crate::syntax::dice::Die;

/// A roll of this many dice may be endless, and is given up once it is unlikely enough.
const LONG_PATH: usize = 16;

/// Gives every face of every die in turn, for the few rolls whose order matters. The roll is made
/// once for each path, and replays the faces of the last one up to the one that changes.
pub(super) struct EveryFace<'budget> {
    /// Each die's faces, and the index of the one that it shows.
    choices: Vec<(Distribution, usize)>,
    depth: usize,
    /// The chance of the faces so far in this roll.
    pub chance: f64,
    /// The chance of all the rolls that were given up.
    pub left_out: f64,
    /// Whether the error that ended this roll only means that it was given up.
    pub abandoned: bool,
    budget: &'budget mut Budget,
}

impl<'budget> EveryFace<'budget> {
    pub fn new(budget: &'budget mut Budget) -> Self {
        Self { choices: Vec::new(), depth: 0, chance: 1.0, left_out: 0.0, abandoned: false, budget }
    }

    fn face(&mut self, die: &Die) -> Result<i64> {
        self.budget.spend(1)?;
        if self.depth == self.choices.len() {
            if self.depth > LONG_PATH && self.chance < NEGLIGIBLE {
                self.left_out += self.chance;
                self.abandoned = true;
                return Err(Cause::OverBudget.into());
            }
            self.choices.push((Distribution::of_die(die)?, 0));
        }
        let (faces, shown) = &self.choices[self.depth];
        let (face, chance) = faces.outcomes[*shown];
        self.depth += 1;
        self.chance *= chance;
        Ok(face)
    }

    /// Moves to the next path; `false` when all have been rolled.
    pub fn advance(&mut self) -> bool {
        (self.depth, self.chance, self.abandoned) = (0, 1.0, false);
        while let Some((faces, shown)) = self.choices.last_mut() {
            *shown += 1;
            if *shown < faces.outcomes.len() {
                return true;
            }
            self.choices.pop();
        }
        false
    }
}

impl Supply for EveryFace<'_> {
    fn faces(&mut self, die: &Die, places: &mut [i64]) -> Result<()> {
        places.iter_mut().try_for_each(|place| self.face(die).map(|face| *place = face))
    }
}
