//! Dice, pools and decks, and the one seam that gives them their outcomes.

mod arithmetic;
mod card;
mod deck;
pub mod exact;
mod fates;
mod pool;
mod ranking;
mod roller;
mod settling;
mod shown;
mod supply;
mod thrower;

use std::sync::Arc;

pub use card::CardSet;
pub use deck::{Deck, DeckInPlay};
pub use exact::{Number, Undecided};
pub use pool::{Cut, Pool};
pub use roller::Roller;
pub use shown::{Face, Throw};
pub use supply::{Given, Random, Supply};
pub use thrower::Thrower;

use crate::syntax::Result;
use crate::syntax::dice::Notation;
use exact::Enumerator;

/// Where outcomes come from. Rules ask the same questions of each source, and cannot tell them apart.
pub enum Chance {
    /// Random or given dice.
    Thrown(Thrower),
    /// Every outcome in turn.
    Enumerated(Enumerator),
}

impl Chance {
    /// Starts one call of a primitive, which takes the next group of given faces.
    pub fn begin_throw(&mut self) -> Result<()> {
        match self {
            Self::Thrown(thrower) => thrower.begin_throw(),
            Self::Enumerated(_) => Ok(()),
        }
    }

    pub fn total(&mut self, dice: &Arc<Notation>, label: &str) -> Result<i64> {
        self.total_as(dice, label, &Some)
    }

    /// A total that need not be decided yet.
    pub fn roll(&mut self, dice: &Arc<Notation>, label: &str) -> Result<Number> {
        match self {
            Self::Thrown(thrower) => thrower.total(dice, label).map(Number::Known),
            Self::Enumerated(enumerator) => enumerator.total(dice),
        }
    }

    pub fn decide(&mut self, number: Number) -> Result<i64> {
        match number {
            Number::Known(value) => Ok(value),
            Number::Undecided(number) => self.enumerator().decide(number),
        }
    }

    /// One value that the number may have, for where any will do.
    pub fn example(&mut self, number: &Undecided) -> i64 {
        self.enumerator().example(number)
    }

    /// Works with two numbers without deciding them.
    pub fn combine(&mut self, operands: [&Number; 2], operation: impl Fn(i64, i64) -> Result<i64>) -> Result<Number> {
        match operands {
            [Number::Known(left), Number::Known(right)] => operation(*left, *right).map(Number::Known),
            _ => self.enumerator().combine(operands, operation),
        }
    }

    /// Rolls, and gives what `read` makes of the total; `None` rolls again. Totals that are read
    /// alike are one branch when enumerated.
    pub fn total_as(&mut self, dice: &Arc<Notation>, label: &str, read: &dyn Fn(i64) -> Option<i64>) -> Result<i64> {
        match self {
            Self::Thrown(thrower) => loop {
                if let Some(answer) = read(thrower.total(dice, label)?) {
                    return Ok(answer);
                }
            },
            Self::Enumerated(enumerator) => enumerator.total_as(dice, read),
        }
    }

    /// Picks an index. `ends` holds the running total of the options' weights.
    pub fn choose(&mut self, ends: &[u64], label: &str) -> Result<usize> {
        match self {
            Self::Thrown(thrower) => thrower.choose(ends, label),
            Self::Enumerated(enumerator) => enumerator.choose(ends),
        }
    }

    pub fn pool(&mut self, dice: &Arc<Notation>) -> Result<Pool> {
        match self {
            Self::Thrown(thrower) => thrower.pool(dice),
            Self::Enumerated(enumerator) => enumerator.pool(dice),
        }
    }

    /// The record of what was thrown, if one is being kept.
    pub fn log(&mut self) -> Option<&mut Vec<Throw>> {
        match self {
            Self::Thrown(thrower) => thrower.log.as_mut(),
            Self::Enumerated(_) => None,
        }
    }

    /// The steps spent so far on working out probabilities.
    pub fn work(&self) -> u64 {
        match self {
            Self::Thrown(_) => 0,
            Self::Enumerated(enumerator) => enumerator.budget.spent,
        }
    }

    /// Grows whenever anything undecided is looked at.
    pub fn uses(&self) -> u64 {
        match self {
            Self::Thrown(_) => 0,
            Self::Enumerated(enumerator) => enumerator.uses,
        }
    }

    /// The choices that lead to this branch, after the first `skipped`.
    pub fn choices_after(&self, skipped: usize) -> impl Iterator<Item = i64> {
        let path = if let Self::Enumerated(enumerator) = self { Some(&enumerator.path) } else { None };
        path.into_iter().flat_map(move |path| path.taken(skipped))
    }

    /// Only an enumerated source leaves dice, cards and numbers undecided.
    fn enumerator(&mut self) -> &mut Enumerator {
        match self {
            Self::Enumerated(enumerator) => {
                enumerator.uses += 1;
                enumerator
            }
            Self::Thrown(_) => unreachable!("thrown dice and cards are always decided"),
        }
    }
}
