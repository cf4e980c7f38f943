//! Rolls notation die by die.

use num_rational::Rational64;

use super::Supply;
use super::arithmetic::checked;
use super::settling::KeptDice;
use crate::diagnostic::{DiceMistake, Limit, Problem, Result};
use crate::syntax::dice::{Condition, Dice, Die, Node, Notation, Operator, Sides, Term};

/// Keeps the dice of its last roll, and reuses their memory for the next.
#[derive(Default)]
pub struct Roller {
    pub(super) terms: Vec<RolledTerm>,
    /// Dice thrown since this was last reset, which is once a command.
    pub thrown: usize,
}

#[derive(Default)]
pub(super) struct RolledTerm {
    /// The die, where its sides were computed.
    pub computed: Option<Die>,
    pub kept_dice: KeptDice,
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
    pub(super) fn kept(&self, term: &Term) -> &[i64] {
        self.terms[term.index].kept_dice.values()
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
        let count = match &term.dice {
            Dice::Rolled { count: Node::Number(count), sides: Sides::Fixed(_) } => *count as usize,
            _ => self.throw_parts(term, supply)?,
        };
        self.thrown += count;
        Limit::Dice.allow(self.thrown)?;
        let RolledTerm { computed, kept_dice } = &mut self.terms[term.index];
        match term.fixed_die().or(computed.as_ref()) {
            Some(die) => supply.faces(die, kept_dice.deal(count)),
            None => Ok(()),
        }
    }

    /// Throws what is inside a term, and gives how many dice of its own it has.
    #[inline(never)]
    fn throw_parts(&mut self, term: &Term, supply: &mut impl Supply) -> Result<usize> {
        let (count, sides) = match &term.dice {
            Dice::Group(members) => {
                return members.iter().try_for_each(|member| self.throw(member, supply)).map(|()| 0);
            }
            Dice::Rolled { count, sides } => (dice_count(self.evaluate(count, supply)?)?, sides),
        };
        if let Sides::Computed(sides) = sides {
            let die = Die::with_sides(self.evaluate(sides, supply)?)?;
            term.check_ends(&die)?;
            self.terms[term.index].computed = Some(die);
        }
        Ok(count)
    }

    #[inline(always)]
    fn settle(&mut self, node: &Node, supply: &mut impl Supply) -> Result<i64> {
        match node {
            Node::Number(number) => Ok(*number),
            // The limits on dice and sides keep this far from overflowing.
            Node::Term(term) if term.is_plain() => Ok(self.kept(term).iter().sum()),
            Node::Term(term) => self.settle_term(term, supply),
            _ => self.settle_within(node, supply),
        }
    }

    fn settle_within(&mut self, node: &Node, supply: &mut impl Supply) -> Result<i64> {
        match node {
            Node::Number(_) | Node::Term(_) => self.settle(node, supply),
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
            for (place, member) in members.iter().enumerate() {
                let total = self.settle(member, supply)?;
                self.terms[term.index].kept_dice.deal(members.len())[place] = total;
            }
        }
        let RolledTerm { computed, kept_dice } = &mut self.terms[term.index];
        let die = if matches!(term.dice, Dice::Group(_)) { None } else { term.fixed_die().or(computed.as_ref()) };
        self.thrown += kept_dice.modify(&term.modifiers, die, supply)?;
        Limit::Dice.allow(self.thrown)?;
        let Some(counting) = &term.counting else {
            return checked(kept_dice.values().iter().copied().map(i128::from).sum::<i128>().try_into().ok());
        };
        let count = |conditions| {
            let faces = Condition::faces(conditions, die);
            kept_dice.values().iter().copied().map(faces.tester()).map(i64::from).sum::<i64>()
        };
        Ok(count(&counting.successes) - if counting.failures.is_empty() { 0 } else { count(&counting.failures) })
    }
}

pub(super) fn dice_count(count: i64) -> Result<usize> {
    let count = usize::try_from(count).map_err(|_| Problem::from(DiceMistake::NegativeDice { count }))?;
    Limit::Dice.allow(count)?;
    Ok(count)
}
