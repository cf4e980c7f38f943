//! Throws real dice, random or given, and keeps the record.

use std::rc::Rc;

use super::pool::pool_terms;
use super::{CardSet, Face, Given, Pool, Random, Roller, Supply, Throw};
use crate::diagnostic::{Limit, Result};
use crate::syntax::dice::{Die, Notation};

/// Asks a player for the faces of the throw that is described; an empty answer rolls at random.
pub type FacesQuestion = Rc<dyn Fn(&str) -> Result<String>>;

pub struct Thrower {
    pub random: Random,
    pub given: Option<Given>,
    /// Where to get faces that the line does not give, for a player with real dice.
    pub manual: Option<FacesQuestion>,
    pub log: Option<Vec<Throw>>,
    pub roller: Roller,
    /// The dice of the commands before this one.
    pub(super) thrown_earlier: usize,
    /// The faces of the roll in progress.
    faces: Vec<Face>,
}

impl Thrower {
    pub fn new(random: Random) -> Self {
        Self {
            random,
            given: None,
            manual: None,
            log: None,
            roller: Roller::default(),
            thrown_earlier: 0,
            faces: Vec::new(),
        }
    }

    pub(super) fn begin_throw(&mut self) -> Result<()> {
        self.given.as_mut().map_or(Ok(()), Given::end_throw)
    }

    /// Fails if given faces were left over.
    pub fn finish(&mut self) -> Result<()> {
        self.given.as_mut().map_or(Ok(()), Given::finish)
    }

    /// Does one roll. With real dice it asks first, and again if the faces typed will not do.
    fn one_roll<T>(&mut self, what: &dyn Fn() -> String, mut roll: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        self.faces.clear();
        self.faces.reserve(8);
        if let Some(given) = &mut self.given {
            given.next_roll();
        }
        let Some(ask) = self.manual.clone().filter(|_| self.given.is_none()) else { return roll(self) };
        let mut question = what();
        loop {
            let typed = ask(&question)?;
            if typed.trim().is_empty() {
                return roll(self);
            }
            let rolled = Given::typed(&typed).and_then(|given| {
                self.given = Some(given);
                let rolled = roll(self)?;
                self.finish().map(|()| rolled)
            });
            self.given = None;
            self.faces.clear();
            match rolled {
                Ok(rolled) => return Ok(rolled),
                Err(problem) => question = format!("{}\n{}", problem.cause(), what()),
            }
        }
    }

    fn roll(&mut self, dice: &Notation, label: &str, added_up: bool) -> Result<i64> {
        if self.log.is_none() && self.given.is_none() {
            self.roller.thrown += 1;
            return self.roller.roll(dice, &mut self.random);
        }
        let (total, faces) =
            self.one_roll(&|| format!("{label} {}", dice.root).trim_start().to_owned(), |thrower| {
                let mut roller = std::mem::take(&mut thrower.roller);
                let total = roller.roll(dice, thrower);
                thrower.roller = roller;
                Ok((total?, std::mem::take(&mut thrower.faces)))
            })?;
        // Even a roll of no dice counts, so that rolling again and again always meets the limit.
        self.count(usize::from(faces.is_empty()))?;
        if let Some(log) = &mut self.log {
            let mut readings = Vec::new();
            dice.root.each_term(&mut |term| {
                let die = term.fixed_die().or(self.roller.terms[term.index].computed.as_ref());
                readings.extend(die.and_then(|die| term.readings(die).ok()).unwrap_or_default());
            });
            readings.dedup();
            let (notation, mut shown) = (dice.root.to_string(), self.roller.show(&dice.root));
            let added_up = added_up && !dice.root.is_comparison();
            if dice.root.is_comparison() {
                shown.push_str(if total == 1 { ": yes" } else { ": no" });
            }
            log.push(Throw {
                notation,
                faces,
                label: label.to_owned(),
                shown,
                total: added_up.then_some(total),
                readings,
                picked: None,
            });
        }
        Ok(total)
    }

    fn count(&mut self, dice: usize) -> Result<()> {
        self.roller.thrown += dice;
        Limit::Dice.allow(self.roller.thrown)
    }

    pub(super) fn total(&mut self, dice: &Notation, label: &str) -> Result<i64> {
        self.count(0)?;
        self.roll(dice, label, true)
    }

    pub(super) fn pool(&mut self, dice: &Notation) -> Result<Pool> {
        let terms = pool_terms(dice)?;
        self.roll(dice, "", false)?;
        let parts =
            terms.into_iter().map(|(term, _, die)| Pool::of(self.roller.kept(term).to_vec(), Some(die.clone())));
        let mut pool = parts.reduce(|pool, part| pool.join(&part, 1)).unwrap_or_default();
        pool.throw = self.log.as_ref().map(|log| log.len() - 1);
        Ok(pool)
    }

    pub(super) fn choose(&mut self, ends: &[u64], label: &str) -> Result<usize> {
        self.count(1)?;
        let index = self.one_roll(&|| format!("{label} row 1-{}", ends.len()), |thrower| {
            loop {
                let Some(index) = thrower.given.as_mut().map(|given| given.row(ends.len())).transpose()?.flatten()
                else {
                    let point = thrower.random.below(ends.last().copied().unwrap_or(1));
                    return Ok(ends.partition_point(|&end| end <= point));
                };
                // A row of no weight has been drawn already, and is rolled again.
                if ends[index] > index.checked_sub(1).map_or(0, |previous| ends[previous]) {
                    return Ok(index);
                }
            }
        })?;
        let row = index as i64 + 1;
        self.note(|| Throw {
            notation: format!("1 of {}", ends.len()),
            faces: vec![Face::Number(row)],
            label: label.to_owned(),
            shown: row.to_string(),
            ..Throw::default()
        });
        Ok(index)
    }

    pub(super) fn card(&mut self, left: CardSet) -> Result<CardSet> {
        self.count(1)?;
        let card = self.one_roll(&|| "card".to_owned(), |thrower| {
            let given = thrower.given.as_mut().map(|given| given.card(left)).transpose()?.flatten();
            Ok(given.or_else(|| left.cards().nth(thrower.random.below(left.len().into()) as usize)).unwrap_or(left))
        })?;
        self.note(|| Throw {
            notation: "card".to_owned(),
            faces: vec![Face::Card(card.short_name())],
            shown: card.name(),
            ..Throw::default()
        });
        Ok(card)
    }

    fn note(&mut self, throw: impl FnOnce() -> Throw) {
        if let Some(log) = &mut self.log {
            log.push(throw());
        }
    }

    /// `more` is how many such dice are wanted now, which a message about too few faces gives.
    fn recorded_face(&mut self, die: &Die, more: usize) -> Result<i64> {
        if let Die::Digits(digits) = die {
            return (1..=*digits as usize)
                .rev()
                .try_fold(0, |number, left| Ok(number * 10 + self.recorded_face(&Die::Sides(6), left)?));
        }
        let given = self.given.as_mut().map(|given| given.face(die, more)).transpose()?.flatten();
        let face = given.unwrap_or_else(|| self.random.face(die));
        self.faces.push(Face::Number(face));
        Ok(face)
    }
}

impl Supply for Thrower {
    const IS_SHOWN: bool = true;

    fn faces(&mut self, die: &Die, places: &mut [i64]) -> Result<()> {
        let count = places.len();
        places
            .iter_mut()
            .enumerate()
            .try_for_each(|(index, place)| self.recorded_face(die, count - index).map(|face| *place = face))
    }
}
