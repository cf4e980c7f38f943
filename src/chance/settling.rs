//! Applies a term's modifiers to its dice. The loops count and copy where they might branch on a face,
//! since a processor cannot predict dice.

use rustc_hash::FxHashSet;

use super::Supply;
use super::arithmetic::checked;
use super::marks::{MarkedDice, Standing};
use super::ranking::Cutoff;
use crate::diagnostic::{DiceMistake, Limit, Problem, Result};
use crate::syntax::dice::{Condition, Die, End, Explosion, Modifier, Reroll};

/// The dice of a term that are still kept, in the order thrown. Extra dice join the end as they are earned.
#[derive(Default)]
pub(super) struct KeptDice {
    /// Only the first `count` are in the kept_dice. The others are room for the next roll.
    values: Vec<i64>,
    count: usize,
    /// How many dice its modifiers have thrown.
    extra: usize,
    /// For each extra die of an explosion, the place of the die that earned it.
    sources: Vec<usize>,
    pub marked: MarkedDice,
}

impl KeptDice {
    #[inline]
    pub fn values(&self) -> &[i64] {
        &self.values[..self.count]
    }

    /// Makes it `count` dice, and leaves it to the caller to fill in their faces.
    #[inline]
    pub fn deal(&mut self, count: usize) -> &mut [i64] {
        if self.values.len() < count {
            self.values.resize(count, 0);
        }
        self.count = count;
        &mut self.values[..count]
    }

    /// Gives how many extra dice were thrown. A group of totals has no `die`.
    #[inline]
    pub fn modify<S: Supply>(&mut self, modifiers: &[Modifier], die: Option<&Die>, supply: &mut S) -> Result<usize> {
        self.extra = 0;
        if S::IS_SHOWN {
            self.marked.clear();
            self.values[..self.count].iter().for_each(|&face| self.marked.add(face));
        }
        for modifier in modifiers {
            match (modifier, die) {
                (Modifier::Keep(end, count), _) => self.drop::<S>(end.opposite(), self.count.saturating_sub(*count)),
                (Modifier::Drop(end, count), _) => self.drop::<S>(*end, *count),
                (Modifier::AtLeast(least), _) => self.clamp(*least, i64::MAX),
                (Modifier::AtMost(most), _) => self.clamp(i64::MIN, *most),
                (Modifier::Explode(explosion), Some(die)) => self.explode(explosion, die, supply)?,
                (Modifier::Reroll(reroll), Some(die)) => self.reroll(reroll, die, supply)?,
                (Modifier::Unique, Some(die)) => self.make_unique(die, supply)?,
                _ => {}
            }
            if S::IS_SHOWN {
                (0..self.count).for_each(|place| self.marked.at(place).value = self.values[place]);
            }
        }
        Ok(self.extra)
    }

    /// Throws `count` extra dice, and gives their values.
    #[inline(always)]
    fn add<S: Supply>(&mut self, count: usize, die: &Die, supply: &mut S) -> Result<&mut [i64]> {
        self.extra += count;
        Limit::Explosions.allow(self.extra)?;
        let first = self.count;
        supply.faces(die, &mut self.deal(first + count)[first..])?;
        let added = &mut self.values[first..self.count];
        if S::IS_SHOWN {
            added.iter().for_each(|&face| self.marked.add(face));
        }
        Ok(added)
    }

    /// Takes out the dice from the place `first` on that `goes` picks, and gives how many.
    #[inline]
    fn set_aside<S: Supply>(&mut self, first: usize, why: Standing, mut goes: impl FnMut(usize, i64) -> bool) -> usize {
        let (values, mut staying) = (&mut self.values[..self.count], first);
        for place in first..values.len() {
            let is_going = goes(place, values[place]);
            if S::IS_SHOWN && is_going {
                self.marked.at(place).standing = why;
            }
            values[staying] = values[place];
            staying += usize::from(!is_going);
        }
        if S::IS_SHOWN {
            self.marked.close_gaps(first);
        }
        std::mem::replace(&mut self.count, staying) - staying
    }

    #[inline(always)]
    fn drop<S: Supply>(&mut self, end: End, count: usize) {
        let cutoff = Cutoff::new(self.values(), end, count);
        self.set_aside::<S>(0, Standing::Dropped, |place, value| cutoff.drops(place, value));
    }

    fn clamp(&mut self, least: i64, most: i64) {
        self.values[..self.count].iter_mut().for_each(|value| *value = (*value).clamp(least, most));
    }

    #[inline]
    fn explode<S: Supply>(&mut self, explosion: &Explosion, die: &Die, supply: &mut S) -> Result<()> {
        let on = Condition::faces(&[explosion.on], Some(die));
        let (before, less) = (self.count, i64::from(explosion.penetrate));
        let (explodes, most) = (on.tester(), explosion.cap.unwrap_or(usize::MAX));
        let (mut first, mut taken_off) = (0, 0);
        loop {
            let thrown = self.count - before;
            if self.sources.len() < self.count {
                self.sources.resize(self.count, 0);
            }
            let (sources, mut earned) = (&mut self.sources[..], thrown);
            for (place, value) in (first..).zip(&self.values[first..self.count]) {
                sources[earned] = place;
                earned += usize::from(explodes(value + taken_off));
            }
            let earned = earned.min(most);
            if earned == thrown {
                break;
            }
            if S::IS_SHOWN {
                sources[thrown..earned].iter().for_each(|&source| self.marked.at(source).exploded = true);
            }
            (first, taken_off) = (self.count, less);
            self.add(earned - thrown, die, supply)?.iter_mut().for_each(|value| *value -= less);
            if explosion.once {
                break;
            }
        }
        if explosion.compound { self.compound::<S>(before) } else { Ok(()) }
    }

    /// Adds each die from the place `first` on into the one that earned it.
    fn compound<S: Supply>(&mut self, first: usize) -> Result<()> {
        let links = (first..self.count).zip(&self.sources);
        if S::IS_SHOWN {
            links.clone().for_each(|(place, &source)| self.marked.merge(place, source));
            self.marked.close_gaps(first);
        }
        for (place, &source) in links.rev() {
            self.values[source] = checked(self.values[source].checked_add(self.values[place]))?;
        }
        self.count = first;
        Ok(())
    }

    #[inline]
    fn reroll(&mut self, reroll: &Reroll, die: &Die, supply: &mut impl Supply) -> Result<()> {
        let (on, mut left) = (Condition::faces(&reroll.on, Some(die)), reroll.cap.unwrap_or(usize::MAX));
        let is_rerolled = on.tester();
        self.replace(die, supply, reroll.once, |value| {
            let again = (left > 0) & is_rerolled(value);
            left -= usize::from(again);
            again
        })
    }

    #[inline(never)]
    fn make_unique(&mut self, die: &Die, supply: &mut impl Supply) -> Result<()> {
        check_unique(die, self.count)?;
        let mut seen = FxHashSet::default();
        self.replace(die, supply, false, |value| !seen.insert(value))
    }

    /// Throws a new die for each that `again` picks, and unless `once` asks about the new ones too.
    #[inline]
    fn replace<S: Supply>(
        &mut self,
        die: &Die,
        supply: &mut S,
        once: bool,
        mut again: impl FnMut(i64) -> bool,
    ) -> Result<()> {
        let mut first = 0;
        loop {
            let gone = self.set_aside::<S>(first, Standing::Rerolled, |_, value| again(value));
            if gone == 0 {
                return Ok(());
            }
            first = self.count;
            self.add(gone, die, supply)?;
            if once {
                return Ok(());
            }
        }
    }
}

/// Fails unless `die` has enough different faces for so many dice.
pub(super) fn check_unique(die: &Die, dice: usize) -> Result<()> {
    let different: i64 = die.faces().ranges().iter().map(|(low, high)| high - low + 1).sum();
    if dice as i64 > different {
        return Err(Problem::from(DiceMistake::TooFewFacesToDiffer {
            dice,
            die: die.to_string(),
            faces: different as usize,
        }));
    }
    Ok(())
}
