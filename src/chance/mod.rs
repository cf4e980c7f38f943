//! Dice, pools and decks, and the one seam that gives them their outcomes.

mod arithmetic;
mod card;
mod deck;
pub mod exact;
mod marks;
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
pub use exact::{Column, Number};
pub use pool::{Cut, Pool};
pub use roller::Roller;
pub use shown::{Face, Throw};
pub use supply::{Given, Random, Supply};
pub use thrower::Thrower;

use crate::diagnostic::Result;
use crate::syntax::dice::{Notation, Operator};
use exact::Enumerator;

/// Where outcomes come from. Rules ask the same questions of each source, and cannot tell them apart.
pub enum Chance {
    /// Random or given dice.
    Thrown(Box<Thrower>),
    /// Every outcome.
    Enumerated(Box<Enumerator>),
}

impl Chance {
    /// Starts one call of a primitive, which takes the next group of given faces.
    pub fn begin_throw(&mut self) -> Result<()> {
        match self {
            Self::Thrown(thrower) => thrower.begin_throw(),
            Self::Enumerated(enumerator) => enumerator.begin_throw(),
        }
    }

    /// Ends a step that may have had outcomes. Until then, it may fail with a fork and start again.
    #[inline]
    pub fn end_step(&mut self) {
        if let Self::Enumerated(enumerator) = self {
            enumerator.end_step();
        }
    }

    pub fn total(&mut self, dice: &Arc<Notation>, label: &str) -> Result<i64> {
        self.total_as(dice, label, &Some)
    }

    /// The sum of so many rolls, which need not be decided yet.
    pub fn roll(&mut self, dice: &Arc<Notation>, rolls: usize, label: &str) -> Result<Number> {
        match self {
            Self::Thrown(thrower) => (0..rolls)
                .try_fold(0, |sum, _| Operator::Add.apply(sum, thrower.total(dice, label)?))
                .map(Number::Known),
            Self::Enumerated(enumerator) => enumerator.total(dice, rolls),
        }
    }

    pub fn decide(&mut self, number: Number) -> Result<i64> {
        match number {
            Number::Known(value) => Ok(value),
            Number::Undecided(column) => Err(self.enumerator().decide(column)),
        }
    }

    /// Works with two numbers without deciding them.
    #[inline]
    pub fn combine(&mut self, operands: [&Number; 2], operation: impl Fn(i64, i64) -> Result<i64>) -> Result<Number> {
        if let Self::Enumerated(enumerator) = self {
            enumerator.spend_on_cases(1)?;
        }
        operands[0].combine(operands[1], operation)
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
            Self::Enumerated(enumerator) => enumerator
                .weighted(|| std::iter::once(&0).chain(ends).zip(ends).map(|(start, end)| (end - start) as f64)),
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

    /// Starts the count of one command's dice.
    pub fn begin_command(&mut self) {
        if let Self::Thrown(thrower) = self {
            thrower.thrown_earlier += std::mem::take(&mut thrower.roller.thrown);
        }
    }

    /// How many dice all its commands have thrown.
    pub fn thrown(&self) -> usize {
        match self {
            Self::Thrown(thrower) => thrower.thrown_earlier + thrower.roller.thrown,
            Self::Enumerated(enumerator) => enumerator.thrown,
        }
    }

    /// Does a part of a step whose outcomes leave their mark, so that they are not given again if the step forks later.
    pub fn for_good<T>(&mut self, learn: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Self::Enumerated(enumerator) = self else { return learn(self) };
        let first = enumerator.taken();
        let learnt = learn(self)?;
        self.enumerator().forget_taken(first);
        Ok(learnt)
    }

    pub fn is_enumerated(&self) -> bool {
        matches!(self, Self::Enumerated(_))
    }

    /// How many cases are being followed at once.
    pub fn cases(&self) -> usize {
        match self {
            Self::Thrown(_) => 1,
            Self::Enumerated(enumerator) => enumerator.branch.cases.len(),
        }
    }

    /// Only an enumerated source leaves dice, cards and numbers undecided.
    pub fn enumerator(&mut self) -> &mut Enumerator {
        match self {
            Self::Enumerated(enumerator) => enumerator,
            Self::Thrown(_) => unreachable!("thrown dice and cards are always decided"),
        }
    }
}

impl From<Thrower> for Chance {
    fn from(thrower: Thrower) -> Self {
        Self::Thrown(Box::new(thrower))
    }
}
