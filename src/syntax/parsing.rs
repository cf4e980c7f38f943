//! What the three grammars share: spans for pairs, and pest's errors in a player's words.

use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::{Pair, Pairs};
use pest::{Parser, RuleType};

use super::parse_integer;
use crate::diagnostic::{Cause, Limit, Problem, Result, Span, listed};

pub(super) trait Described: RuleType {
    /// How to name the rule when it was expected; `None` for one that is not worth naming.
    fn description(self) -> Option<&'static str>;

    fn is_nesting_limit(self) -> bool;
}

pub(super) fn parse<P: Parser<R>, R: Described>(rule: R, input: &Span) -> Result<Pairs<'_, R>> {
    P::parse(rule, input.text()).map_err(|error| {
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        let expected = match error.variant {
            ErrorVariant::ParsingError { positives, .. } => positives,
            ErrorVariant::CustomError { .. } => Vec::new(),
        };
        let rest = &input.text()[offset..];
        let length = rest.find(char::is_whitespace).unwrap_or(rest.len());
        let place = input.part(offset..offset + rest.floor_char_boundary(length.min(30)));
        if expected.iter().any(|rule| rule.is_nesting_limit()) {
            return Problem::from(Limit::Nesting).at(&place);
        }
        let mut wanted = Vec::new();
        for description in expected.into_iter().filter_map(R::description) {
            if !wanted.contains(&description) {
                wanted.push(description);
            }
        }
        let found = match (place.text(), rest.chars().next()) {
            (_, None) => "the end".to_owned(),
            (_, Some('\n')) => "the end of the line".to_owned(),
            ("", _) => "a space".to_owned(),
            (text, _) => format!("`{text}`"),
        };
        let wanted = if wanted.is_empty() { "something else".to_owned() } else { listed(wanted, "or") };
        Problem::unexpected(wanted, found).at(&place)
    })
}

/// Where `pair` is, given the span that was parsed.
pub(super) fn span_of<R: RuleType>(input: &Span, pair: &Pair<'_, R>) -> Span {
    input.part(pair.as_span().start()..pair.as_span().end())
}

pub(super) fn integer<R: RuleType>(input: &Span, pair: &Pair<'_, R>) -> Result<i64> {
    (parse_integer(pair.as_str()).unwrap_or_else(|| Err(Cause::Overflow.into())))
        .map_err(|problem| problem.at(&span_of(input, pair)))
}

/// The next pair, which the grammar guarantees.
pub(super) fn presume<'text, R: RuleType>(pairs: &mut impl Iterator<Item = Pair<'text, R>>) -> Pair<'text, R> {
    pairs.next().expect("the grammar puts a pair here")
}

/// The next pair, if it is of `rule`.
pub(super) fn accept<'text, R: RuleType>(pairs: &mut Pairs<'text, R>, rule: R) -> Option<Pair<'text, R>> {
    pairs.peek().filter(|pair| pair.as_rule() == rule).and_then(|_| pairs.next())
}
