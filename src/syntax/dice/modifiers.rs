//! Reads what follows a die, settling what dice tools disagree about.

use pest::iterators::{Pair, Pairs};

use super::parse::{NotationReader, Rule};
use super::{Comparison, Condition, Dice, End, Explosion, Modifier, Node, Operator, Reroll, Term};
use crate::diagnostic::{DiceMistake, Problem, Result};
use crate::syntax::parsing::{accept, integer, presume};

pub(super) fn comparison(text: &str) -> Comparison {
    match text {
        ">=" | "≥" => Comparison::AtLeast,
        "<=" | "≤" => Comparison::AtMost,
        ">" => Comparison::Greater,
        "<" => Comparison::Less,
        "=" | "==" => Comparison::Equal,
        _ => Comparison::Unequal,
    }
}

impl NotationReader<'_> {
    /// Gives `term` the modifiers at the front of `parts`, and checks them against its die.
    pub(super) fn modified(&self, mut term: Term, parts: &mut Pairs<'_, Rule>) -> Result<Node> {
        let mut factor = None;
        while let Some(pair) = parts.peek().filter(|pair| pair.as_rule() != Rule::label) {
            parts.next();
            let span = self.span(&pair);
            let is_spaced = span.source.text[..span.start].ends_with(' ');
            if is_spaced
                && pair.as_rule() == Rule::drop
                && span.text()[1..].starts_with(|next: char| next.is_ascii_digit())
            {
                return Err(Problem::from(DiceMistake::AmbiguousDrop { text: span.text().to_string() })
                    .at(&span)
                    .helped(format!("write `+ {}` to add it, or `dl{}` to drop", span.text(), &span.text()[1..])));
            }
            if factor.is_some() {
                return Err(Problem::from(DiceMistake::ModifierAfterFactor).at(&span));
            }
            factor = self.factor(&term, &pair).map_err(|problem| problem.at(&span))?;
            if factor.is_none() {
                self.modify(&mut term, pair).map_err(|problem| problem.at(&span))?;
            }
        }
        if term.counting.as_ref().is_some_and(|counting| counting.successes.is_empty()) {
            return Err(Problem::from(DiceMistake::FailuresAlone).helped("count them first, as in `6d10>=8f1`"));
        }
        if let Some(die) = term.fixed_die() {
            term.check_ends(die)?;
            term.readings(die)?;
        }
        let node = Node::Term(Box::new(term));
        Ok(match factor {
            Some(factor) => {
                Node::Bracket(Box::new(Node::Chain(Box::new(node), vec![(Operator::Multiply, Node::Number(factor))])))
            }
            None => node,
        })
    }

    /// `d6x10` multiplies, since no face of a d6 is 10. `d10x10` might mean either.
    fn factor(&self, term: &Term, pair: &Pair<'_, Rule>) -> Result<Option<i64>> {
        let mut parts = pair.clone().into_inner();
        if pair.as_rule() != Rule::lettered || parts.len() != 1 {
            return Ok(None);
        }
        let Some(number) = accept(&mut parts, Rule::number) else { return Ok(None) };
        let factor = integer(self.text, &number)?;
        if matches!(term.dice, Dice::Group(_)) || term.fixed_die().is_some_and(|die| !die.faces().contains(factor)) {
            return Ok(Some(factor));
        }
        Err(Problem::from(DiceMistake::AmbiguousFactor { factor: factor.to_string() })
            .helped(format!("write `{term}!{factor}` to explode, or `{term} x {factor}` to multiply")))
    }

    fn modify(&self, term: &mut Term, pair: Pair<'_, Rule>) -> Result<()> {
        let rule = pair.as_rule();
        let mut parts = pair.into_inner();
        let is_group = matches!(term.dice, Dice::Group(_));
        let needs_die = || Problem::from(DiceMistake::GroupModifier);
        let modifier = match rule {
            Rule::keep | Rule::drop => {
                let usual = if rule == Rule::keep { End::Highest } else { End::Lowest };
                let end = accept(&mut parts, Rule::end).map_or(usual, |end| {
                    if end.as_str().eq_ignore_ascii_case("h") { End::Highest } else { End::Lowest }
                });
                let count = parts.next().map_or(Ok(1), |count| integer(self.text, &count))? as usize;
                if rule == Rule::keep { Modifier::Keep(end, count) } else { Modifier::Drop(end, count) }
            }
            Rule::sort => Modifier::Sort(if parts.next().is_some() { End::Highest } else { End::Lowest }),
            Rule::success | Rule::failure => {
                let adds = rule == Rule::success || accept(&mut parts, Rule::counted).is_some();
                let on = self.condition(&mut parts, if rule == Rule::success { End::Highest } else { End::Lowest })?;
                if is_group && matches!(on, Condition::Face(_)) {
                    return Err(needs_die());
                }
                let counting = term.counting.get_or_insert_default();
                (if adds { &mut counting.successes } else { &mut counting.failures }).push(on);
                return Ok(());
            }
            _ if is_group => return Err(needs_die()),
            Rule::explode | Rule::lettered => {
                if matches!(term.modifiers.last(), Some(Modifier::Explode(_))) {
                    return Err(Problem::from(DiceMistake::ExplodesTwice).helped("give one condition, such as `!>=5`"));
                }
                let [compound, penetrate, once] =
                    [Rule::compound, Rule::penetrate, Rule::once].map(|rule| accept(&mut parts, rule).is_some());
                let cap = self.cap(&mut parts)?;
                Modifier::Explode(Explosion {
                    on: self.condition(&mut parts, End::Highest)?,
                    compound,
                    penetrate,
                    once,
                    cap,
                })
            }
            Rule::reroll => return self.reroll(term, parts),
            Rule::clamp => {
                let least = presume(&mut parts).as_rule() == Rule::least;
                let face = integer(self.text, &presume(&mut parts))?;
                if least { Modifier::AtLeast(face) } else { Modifier::AtMost(face) }
            }
            _ => Modifier::Unique,
        };
        term.modifiers.push(modifier);
        Ok(())
    }

    fn reroll(&self, term: &mut Term, mut parts: Pairs<'_, Rule>) -> Result<()> {
        accept(&mut parts, Rule::once);
        let once = accept(&mut parts, Rule::again).is_none();
        let cap = self.cap(&mut parts)?;
        let on = self.condition(&mut parts, End::Lowest)?;
        if let (Some(cap), Condition::Test(Comparison::Greater | Comparison::AtLeast, _)) = (cap, on) {
            return Err(Problem::from(DiceMistake::AmbiguousCap { cap: cap.to_string() }).helped(format!(
                "to reroll {cap}s and then count, write `r{}{cap}cs{}`",
                if once { 'o' } else { 'r' },
                on.spelled()
            )));
        }
        match term.modifiers.last_mut() {
            Some(Modifier::Reroll(earlier)) if earlier.once == once && earlier.cap.is_none() && cap.is_none() => {
                earlier.on.push(on)
            }
            _ => term.modifiers.push(Modifier::Reroll(Reroll { on: vec![on], once, cap })),
        }
        Ok(())
    }

    /// In `x3<5` the first number caps how often it happens.
    fn cap(&self, parts: &mut Pairs<'_, Rule>) -> Result<Option<usize>> {
        (parts.len() == 2).then(|| Ok(integer(self.text, &presume(parts))? as usize)).transpose()
    }

    fn condition(&self, parts: &mut Pairs<'_, Rule>, usual: End) -> Result<Condition> {
        let Some(pair) = parts.next() else { return Ok(Condition::Face(usual)) };
        Ok(match pair.as_rule() {
            Rule::number => Condition::Test(Comparison::Equal, integer(self.text, &pair)?),
            Rule::threshold => Condition::Test(Comparison::AtLeast, integer(self.text, &pair)?),
            _ => {
                let mut test = pair.into_inner();
                Condition::Test(comparison(presume(&mut test).as_str()), integer(self.text, &presume(&mut test))?)
            }
        })
    }
}
