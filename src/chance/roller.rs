//! Rolls notation die by die.

use num_rational::Rational64;
use rustc_hash::FxHashSet;

use super::Supply;
use super::arithmetic::checked;
use crate::syntax::dice::{
    Condition, Dice, Die, End, Explosion, Modifier, Node, Notation, Operator, Reroll, Sides, Term,
};
use crate::syntax::{Limit, Problem, Result, counted};

/// Keeps the dice of its last roll, and reuses their memory for the next.
#[derive(Default)]
pub struct Roller {
    pub(super) terms: Vec<RolledTerm>,
    /// Dice thrown since this was last reset, which is once a command.
    pub thrown: usize,
    selection: Vec<usize>,
}

#[derive(Default)]
pub(super) struct RolledTerm {
    /// The die, where its sides were computed.
    pub computed: Option<Die>,
    /// What each die is worth now, in the order thrown.
    pub values: Vec<i64>,
    /// What became of each die. Empty where nothing modifies them.
    pub fates: Vec<Fate>,
}

#[derive(Clone, Copy)]
pub(super) struct Fate {
    pub face: i64,
    pub standing: Standing,
    pub exploded: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Kept,
    Dropped,
    Rerolled,
    /// Added into the die at this index.
    Merged(u32),
}

impl Roller {
    /// Throws every die as written before any extra die, which is the order of `rolled`.
    #[inline]
    pub fn roll(&mut self, notation: &Notation, supply: &mut impl Supply) -> Result<i64> {
        if self.terms.len() < notation.terms {
            self.terms.resize_with(notation.terms, RolledTerm::default);
        }
        self.evaluate(&notation.root, supply)
    }

    #[inline]
    fn evaluate(&mut self, node: &Node, supply: &mut impl Supply) -> Result<i64> {
        self.throw(node, supply)?;
        self.settle(node, supply)
    }

    /// The values that a term was left with.
    pub(super) fn kept(&self, term: &Term) -> impl Iterator<Item = i64> + '_ {
        let rolled = &self.terms[term.index];
        let is_kept = |index: usize| rolled.fates.get(index).is_none_or(|fate| fate.standing == Standing::Kept);
        rolled.values.iter().enumerate().filter(move |&(index, _)| is_kept(index)).map(|(_, &value)| value)
    }

    #[inline(always)]
    fn throw(&mut self, node: &Node, supply: &mut impl Supply) -> Result<()> {
        match node {
            Node::Number(_) => Ok(()),
            Node::Term(term) => self.throw_term(term, supply),
            _ => self.throw_within(node, supply),
        }
    }

    fn throw_within(&mut self, node: &Node, supply: &mut impl Supply) -> Result<()> {
        match node {
            Node::Chain(first, rest) => {
                self.throw(first, supply)?;
                rest.iter().try_for_each(|(_, node)| self.throw(node, supply))
            }
            Node::Negated(inner)
            | Node::Bracket(inner)
            | Node::Rounded(_, inner)
            | Node::Absolute(inner)
            | Node::Labelled(inner, _) => self.throw(inner, supply),
            Node::Number(_) | Node::Term(_) => self.throw(node, supply),
        }
    }

    fn throw_term(&mut self, term: &Term, supply: &mut impl Supply) -> Result<()> {
        let (count, sides) = match &term.dice {
            Dice::Group(members) => return members.iter().try_for_each(|member| self.throw(member, supply)),
            Dice::Rolled { count: Node::Number(count), sides } => (*count as usize, sides),
            Dice::Rolled { count, sides } => (dice_count(self.evaluate(count, supply)?)?, sides),
        };
        if let Sides::Computed(sides) = sides {
            let die = Die::with_sides(self.evaluate(sides, supply)?)?;
            term.check_ends(&die)?;
            self.terms[term.index].computed = Some(die);
        }
        self.thrown += count;
        Limit::Dice.allow(self.thrown)?;
        let rolled = &mut self.terms[term.index];
        if rolled.values.len() != count {
            rolled.values.resize(count, 0);
        }
        match term.fixed_die().or(rolled.computed.as_ref()) {
            Some(die) => supply.faces(die, &mut rolled.values),
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn settle(&mut self, node: &Node, supply: &mut impl Supply) -> Result<i64> {
        match node {
            Node::Number(number) => Ok(*number),
            Node::Term(term) if term.is_plain() => {
                let rolled = &mut self.terms[term.index];
                rolled.fates.clear();
                // The limits on dice and sides keep this far from overflowing.
                Ok(rolled.values.iter().sum())
            }
            _ => self.settle_within(node, supply),
        }
    }

    fn settle_within(&mut self, node: &Node, supply: &mut impl Supply) -> Result<i64> {
        match node {
            Node::Number(number) => Ok(*number),
            Node::Term(term) => self.settle_term(term, supply),
            Node::Negated(inner) => checked(self.settle(inner, supply)?.checked_neg()),
            Node::Absolute(inner) => checked(self.settle(inner, supply)?.checked_abs()),
            Node::Bracket(inner) | Node::Labelled(inner, _) => self.settle(inner, supply),
            Node::Rounded(rounding, inner) => rounding.apply(self.settle_exactly(inner, supply)?),
            Node::Chain(first, rest) => {
                let first = self.settle(first, supply)?;
                rest.iter().try_fold(first, |left, (operator, node)| operator.apply(left, self.settle(node, supply)?))
            }
        }
    }

    fn settle_exactly(&mut self, node: &Node, supply: &mut impl Supply) -> Result<Rational64> {
        match node {
            Node::Bracket(inner) | Node::Labelled(inner, _) => self.settle_exactly(inner, supply),
            Node::Negated(inner) => Operator::Subtract.apply_exactly(0.into(), self.settle_exactly(inner, supply)?),
            Node::Chain(first, rest) => {
                let first = self.settle_exactly(first, supply)?;
                rest.iter().try_fold(first, |left, (operator, node)| {
                    operator.apply_exactly(left, self.settle_exactly(node, supply)?)
                })
            }
            _ => self.settle(node, supply).map(Rational64::from),
        }
    }

    fn settle_term(&mut self, term: &Term, supply: &mut impl Supply) -> Result<i64> {
        if let Dice::Group(members) = &term.dice {
            self.terms[term.index].values.clear();
            for member in members {
                let total = self.settle(member, supply)?;
                self.terms[term.index].values.push(total);
            }
        }
        let RolledTerm { computed, values, fates } = &mut self.terms[term.index];
        let die = if matches!(term.dice, Dice::Group(_)) { None } else { term.fixed_die().or(computed.as_ref()) };
        fates.clear();
        fates.extend(values.iter().map(|&face| Fate { face, standing: Standing::Kept, exploded: false }));
        let written = values.len();
        let mut dice = Settling { values, fates, written, standing: written };
        for modifier in &term.modifiers {
            match (modifier, die) {
                (Modifier::Keep(end, count), _) => {
                    dice.drop(end.opposite(), dice.standing.saturating_sub(*count), &mut self.selection)
                }
                (Modifier::Drop(end, count), _) => dice.drop(*end, *count, &mut self.selection),
                (Modifier::AtLeast(least), _) => dice.clamp(*least, i64::MAX),
                (Modifier::AtMost(most), _) => dice.clamp(i64::MIN, *most),
                (Modifier::Explode(explosion), Some(die)) => dice.explode(explosion, die, supply)?,
                (Modifier::Reroll(reroll), Some(die)) => dice.reroll(reroll, die, supply)?,
                (Modifier::Unique, Some(die)) => dice.make_unique(die, supply)?,
                _ => {}
            }
        }
        self.thrown += dice.values.len() - written;
        Limit::Dice.allow(self.thrown)?;
        let kept = dice
            .values
            .iter()
            .zip(dice.fates.iter())
            .map(|(&value, fate)| (value, matches!(fate.standing, Standing::Kept)));
        let Some(counting) = &term.counting else {
            let mut worth = kept.map(|(value, is_kept)| value & -i64::from(is_kept));
            return checked(worth.try_fold(0, i64::checked_add));
        };
        let (successes, failures) =
            (Condition::faces(&counting.successes, die), Condition::faces(&counting.failures, die));
        Ok(kept
            .filter(|&(_, is_kept)| is_kept)
            .map(|(value, _)| i64::from(successes.contains(value)) - i64::from(failures.contains(value)))
            .sum())
    }
}

pub(super) fn dice_count(count: i64) -> Result<usize> {
    let count = usize::try_from(count)
        .map_err(|_| Problem::invalid(format!("the number of dice cannot be negative, and here it is {count}")))?;
    Limit::Dice.allow(count)?;
    Ok(count)
}

/// Fails unless `die` has enough different faces for so many dice.
pub(super) fn check_unique(die: &Die, dice: usize) -> Result<()> {
    let different: i64 = die.faces().ranges().iter().map(|(low, high)| high - low + 1).sum();
    if dice as i64 > different {
        return Err(Problem::invalid(format!(
            "{} cannot all differ, since a {die} has only {}",
            counted(dice, "die"),
            counted(different as usize, "face")
        )));
    }
    Ok(())
}

/// One term's dice while its modifiers apply. Extra dice join the end, in the order earned.
struct Settling<'term> {
    values: &'term mut Vec<i64>,
    fates: &'term mut Vec<Fate>,
    written: usize,
    /// How many dice are kept.
    standing: usize,
}

impl Settling<'_> {
    fn is_kept(&self, index: usize) -> bool {
        self.fates[index].standing == Standing::Kept
    }

    fn add(&mut self, die: &Die, supply: &mut impl Supply, standing: Standing) -> Result<i64> {
        Limit::Explosions.allow(self.values.len() + 1 - self.written)?;
        let face = supply.face(die)?;
        self.values.push(face);
        self.fates.push(Fate { face, standing, exploded: false });
        Ok(face)
    }

    #[inline]
    fn drop(&mut self, end: End, count: usize, selection: &mut Vec<usize>) {
        let count = count.min(self.standing);
        // Among equal dice the last thrown goes first.
        let flip = if end == End::Lowest { 0 } else { -1 };
        let order = |&index: &usize| (self.values[index] ^ flip, usize::MAX - index);
        let kept = (0..self.values.len()).filter(|&index| self.is_kept(index));
        if count == 1 {
            // Without branches, which random dice would mispredict.
            let (mut least, mut chosen) = (i64::MAX, 0);
            for (index, (value, fate)) in self.values.iter().zip(self.fates.iter()).enumerate() {
                let is_less = matches!(fate.standing, Standing::Kept) & (value ^ flip <= least);
                (least, chosen) = std::hint::select_unpredictable(is_less, (value ^ flip, index), (least, chosen));
            }
            self.fates[chosen].standing = Standing::Dropped;
        } else if count > 1 {
            selection.clear();
            selection.extend(kept);
            selection.select_nth_unstable_by_key(count - 1, order);
            selection[..count].iter().for_each(|&index| self.fates[index].standing = Standing::Dropped);
        }
        self.standing -= count;
    }

    fn clamp(&mut self, least: i64, most: i64) {
        for (value, _) in
            self.values.iter_mut().zip(self.fates.iter()).filter(|(_, fate)| fate.standing == Standing::Kept)
        {
            *value = (*value).clamp(least, most);
        }
    }

    fn explode(&mut self, explosion: &Explosion, die: &Die, supply: &mut impl Supply) -> Result<()> {
        let on = Condition::faces(&[explosion.on], Some(die));
        let before = self.values.len();
        let mut index = 0;
        while index < if explosion.once { before } else { self.values.len() }
            && explosion.cap.is_none_or(|cap| self.values.len() - before < cap)
        {
            let fate = self.fates[index];
            if if index < before {
                self.is_kept(index) && on.contains(self.values[index])
            } else {
                on.contains(fate.face)
            } {
                self.fates[index].exploded = true;
                let head = if let Standing::Merged(head) = fate.standing { head } else { index as u32 };
                let standing = if explosion.compound { Standing::Merged(head) } else { Standing::Kept };
                let worth = self.add(die, supply, standing)? - i64::from(explosion.penetrate);
                let last = self.values.len() - 1;
                self.values[last] = worth;
                if explosion.compound {
                    self.values[head as usize] = checked(self.values[head as usize].checked_add(worth))?;
                } else {
                    self.standing += 1;
                }
            }
            index += 1;
        }
        Ok(())
    }

    fn reroll(&mut self, reroll: &Reroll, die: &Die, supply: &mut impl Supply) -> Result<()> {
        let on = Condition::faces(&reroll.on, Some(die));
        let (before, mut left) = (self.values.len(), reroll.cap.unwrap_or(usize::MAX));
        self.replace(die, supply, |index, value| {
            let again = left > 0 && on.contains(value) && !(reroll.once && index >= before);
            left -= usize::from(again);
            again
        })
    }

    fn make_unique(&mut self, die: &Die, supply: &mut impl Supply) -> Result<()> {
        check_unique(die, self.standing)?;
        let mut seen = FxHashSet::default();
        self.replace(die, supply, |_, value| !seen.insert(value))
    }

    /// Throws a new die for each that `again` picks, and asks about the new ones too.
    fn replace(
        &mut self,
        die: &Die,
        supply: &mut impl Supply,
        mut again: impl FnMut(usize, i64) -> bool,
    ) -> Result<()> {
        let mut index = 0;
        while index < self.values.len() {
            if self.is_kept(index) && again(index, self.values[index]) {
                self.fates[index].standing = Standing::Rerolled;
                self.add(die, supply, Standing::Kept)?;
            }
            index += 1;
        }
        Ok(())
    }
}
