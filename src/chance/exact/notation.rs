//! The exact distribution of notation.

use num_rational::Rational64;

use super::distribution::either;
use super::fold::{Asked, fold};
use super::mixture::Mixture;
use super::{Budget, Distribution};
use crate::chance::arithmetic::checked;
use crate::chance::pool::{Measure, View};
use crate::chance::roller::dice_count;
use crate::diagnostic::Result;
use crate::syntax::dice::{Condition, Dice, Die, FaceSet, Modifier, Node, Operator, Sides, Term};

pub fn distribution_of(node: &Node, budget: &mut Budget) -> Result<Distribution> {
    match node {
        Node::Number(number) => Ok(Distribution::certain(*number)),
        Node::Term(term) => of_term(term, budget),
        Node::Bracket(inner) | Node::Labelled(inner, _) => distribution_of(inner, budget),
        Node::Negated(inner) => negated(&distribution_of(inner, budget)?),
        Node::Absolute(inner) => distribution_of(inner, budget)?.map(|value| checked(value.checked_abs())),
        Node::Rounded(rounding, inner) => exactly(inner, budget)?.map(|fraction| rounding.apply(fraction)),
        Node::Chain(first, rest) => rest.iter().try_fold(distribution_of(first, budget)?, |left, (operator, node)| {
            let right = distribution_of(node, budget)?;
            match operator {
                Operator::Add => left.plus(&right, budget),
                Operator::Subtract => left.plus(&negated(&right)?, budget),
                Operator::Compare(_) => {
                    left.plus(&negated(&right)?, budget)?.map(|difference| operator.apply(difference, 0))
                }
                _ => left.combine(&right, budget, |left, right| operator.apply(left, right)),
            }
        }),
    }
}

/// The totals that a table on these dice has to cover; `None` if that is too costly to find.
/// Where they have no end, a roll past the last row gives that row.
pub fn bounds(node: &Node) -> Option<(FaceSet, bool)> {
    if let Node::Term(term) = node
        && let (Dice::Rolled { count: Node::Number(1), .. }, Some(die), true) =
            (&term.dice, term.fixed_die(), term.is_plain())
    {
        return Some((die.faces(), false));
    }
    let totals = distribution_of(node, &mut Budget::new(100_000, None)).ok()?;
    Some((totals.outcomes.iter().map(|&(total, _)| (total, total)).collect(), totals.left_out > 0.0))
}

fn negated(distribution: &Distribution) -> Result<Distribution> {
    distribution.map(|value| checked(value.checked_neg()))
}

fn exactly(node: &Node, budget: &mut Budget) -> Result<Distribution<Rational64>> {
    match node {
        Node::Bracket(inner) | Node::Labelled(inner, _) => exactly(inner, budget),
        Node::Negated(inner) => exactly(inner, budget)?.map(|value| Operator::Subtract.apply_exactly(0.into(), value)),
        Node::Chain(first, rest) => rest.iter().try_fold(exactly(first, budget)?, |left, (operator, node)| {
            let right = exactly(node, budget)?;
            budget.spend(4 * left.outcomes.len() * right.outcomes.len())?;
            left.combine(&right, budget, |left, right| operator.apply_exactly(left, right))
        }),
        _ => distribution_of(node, budget)?.map(|value| Ok(value.into())),
    }
}

fn of_term(term: &Term, budget: &mut Budget) -> Result<Distribution> {
    let (count, sides) = match &term.dice {
        Dice::Group(members) => {
            let members = members.iter().map(|member| distribution_of(member, budget)).collect::<Result<_>>()?;
            return measured(&Mixture::of_group(members, &term.modifiers), term, None, budget);
        }
        Dice::Rolled { count: Node::Number(count), sides: Sides::Fixed(die) } => {
            return of_dice(*count as usize, die, term, budget);
        }
        Dice::Rolled { count, sides } => (distribution_of(count, budget)?, sides),
    };
    let mut left_out = count.left_out;
    let dice = match sides {
        Sides::Fixed(die) => vec![(die.clone(), 1.0)],
        Sides::Computed(sides) => {
            let sides = distribution_of(sides, budget)?;
            left_out = either(left_out, sides.left_out);
            sides
                .outcomes
                .iter()
                .map(|&(sides, chance)| Ok((Die::with_sides(sides)?, chance)))
                .collect::<Result<_>>()?
        }
    };
    let cases = dice
        .iter()
        .flat_map(|(die, chance)| count.outcomes.iter().map(move |(count, share)| (*count, die, chance * share)));
    let mut mixture = Distribution::mixed(cases.map(|(count, die, chance)| {
        term.check_ends(die)?;
        Ok(of_dice(dice_count(count)?, die, term, budget)?.scaled(chance))
    }))?;
    mixture.left_out += left_out;
    Ok(mixture)
}

fn of_dice(count: usize, die: &Die, term: &Term, budget: &mut Budget) -> Result<Distribution> {
    if term.is_plain() {
        budget.spend(die.face_count() as usize)?;
        return Distribution::of_die(die)?.repeated(count, budget);
    }
    let links_dice = |modifier: &Modifier| {
        matches!(modifier, Modifier::Keep(..) | Modifier::Drop(..) | Modifier::Unique) || modifier.is_capped()
    };
    if term.modifiers.iter().any(links_dice) {
        return measured(&Mixture::of_dice(count, die, &term.modifiers, budget)?, term, Some(die), budget);
    }
    measured(&Mixture::of_dice(1, die, &term.modifiers, budget)?, term, Some(die), budget)?.repeated(count, budget)
}

/// The sum of the dice that are kept, or their count if the term counts.
fn measured(mixture: &Mixture, term: &Term, die: Option<&Die>, budget: &mut Budget) -> Result<Distribution> {
    let kept = View::of(&mixture.cuts);
    let counting =
        |conditions, sign| (Measure::Count, View { faces: Condition::faces(conditions, die), sign, ..kept.clone() });
    let asked: Asked = match &term.counting {
        Some(both) => vec![counting(&both.successes, 1), counting(&both.failures, -1)],
        None => vec![(Measure::Sum, kept.clone())],
    };
    let totals = if mixture.cuts.is_empty() {
        let score = |face| Ok(asked.iter().map(|(measure, view)| view.score(*measure, face)).sum::<i64>());
        let kinds = mixture.kinds.iter().map(|kind| kind.map(score)).collect::<Result<Vec<_>>>()?;
        Distribution::mixed(mixture.hands.iter().map(|(hand, chance)| {
            let add = |sum: Distribution, &(kind, count): &(usize, usize)| {
                sum.plus(&kinds[kind].repeated(count, budget)?, budget)
            };
            Ok(hand.iter().try_fold(Distribution::certain(0), add)?.scaled(*chance))
        }))?
    } else {
        Distribution::of_dense(&fold(mixture, &[asked], budget)?.into_values().next().unwrap_or_default(), 0.0)
    };
    Ok(totals.less(mixture.left_out))
}
