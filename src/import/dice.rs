//! The dice that a table is rolled with: read from a header, or worked out from the rows.

use std::ops::Range;

use super::rolls::Span;
use crate::syntax::dice::{self, Die, Modifier, Node, Operator};

const COMMON_SIDES: [i64; 7] = [4, 6, 8, 10, 12, 20, 100];
const MOST_DICE: i64 = 100;
const MOST_SIDES: i64 = 1_000_000;
const LONGEST_FORMULA: usize = 40;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Dice {
    pub notation: String,
    /// Every total, rising. Only dice read as digits have more than one span.
    pub totals: Vec<Span>,
}

impl Dice {
    /// One die whose faces are the span.
    pub fn even(faces: Span) -> Option<Self> {
        let sides = faces.high.checked_sub(faces.low)?.checked_add(1)?;
        let mut notation = match sides {
            66 | 666 => format!("d({sides})"),
            1..=MOST_SIDES => format!("d{sides}"),
            _ => return None,
        };
        if faces.low != 1 {
            notation += &format!("{:+}", faces.low.checked_sub(1)?);
        }
        Some(Self { notation, totals: vec![faces] })
    }

    /// Dice read as the digits of a number up to `highest`, as a d66 is.
    fn digits(highest: i64) -> Option<Self> {
        let (tens, units) = (highest / 10, highest % 10);
        let (notation, leads): (_, Vec<_>) = match (tens, units) {
            (6, 6) => ("d66".to_owned(), (1..=6).collect()),
            (66, 6) => {
                let leads = (11..=66).filter(|lead| (1..=6).contains(&(lead % 10)));
                ("d666".to_owned(), leads.collect())
            }
            (2..=8, 2..=8) => (format!("d{tens}*10+d{units}"), (1..=tens).collect()),
            _ => return None,
        };
        let run = |lead: i64| Span::new(lead * 10 + 1, lead * 10 + units);
        Some(Self { notation, totals: leads.into_iter().map(run).collect() })
    }

    /// Reads a sum of dice and numbers.
    pub fn parse(formula: &str) -> Option<Self> {
        if formula.len() > LONGEST_FORMULA {
            return None;
        }
        let formula = formula.to_lowercase().replace(' ', "").replace(['−', '–'], "-");
        let formula = formula.replace("d%", "d100").replace("d00", "d100");
        let bare = formula.replace(['(', ')'], "").replace("1d", "d");
        match formula.strip_prefix('1').unwrap_or(&formula) {
            "d66" => return Self::digits(66),
            "d666" => return Self::digits(666),
            _ if bare == "d6*10+d6" => return Self::digits(66),
            _ => {}
        }
        if let Some((tens, units)) = bare.split_once("*10+d") {
            let tens: u8 = tens.strip_prefix('d')?.parse().ok()?;
            let units = units.parse::<u8>().ok().filter(|&units| units < 10)?;
            return Self::digits(i64::from(tens) * 10 + i64::from(units));
        }

        let parsed = dice::parse_plain(&crate::diagnostic::Span::typed(&formula)).ok()?;
        let total = totals(&parsed.root).filter(|_| parsed.terms > 0 && parsed.comment.is_none())?;
        let notation = match formula.strip_prefix("1d") {
            Some(rest) if !rest.contains('d') => format!("d{rest}"),
            _ => formula.replace('f', "F"),
        };
        Some(Self { notation, totals: vec![total] })
    }

    /// The first dice named in a phrase such as `Weather (2d6)`, and where they are.
    pub fn find(phrase: &str) -> Option<(Self, Range<usize>)> {
        let after_boundaries = phrase.match_indices(is_boundary).map(|(at, boundary)| at + boundary.len());
        [0].into_iter().chain(after_boundaries).find_map(|start| {
            let (dice, length) = Self::leading(&phrase[start..])?;
            Some((dice, start..start + length))
        })
    }

    /// The longest formula that begins the text with a die, and its length.
    fn leading(text: &str) -> Option<(Self, usize)> {
        let after_count = text.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let sides = after_count.strip_prefix(['d', 'D'])?;
        if !sides.starts_with(|first: char| first.is_ascii_digit() || "%(fF".contains(first)) {
            return None;
        }
        let window = &text[..text.floor_char_boundary(LONGEST_FORMULA)];
        let boundaries = window.rmatch_indices(is_boundary).map(|(at, _)| at);
        [window.len()].into_iter().chain(boundaries).find_map(|end| {
            let formula = text[..end].trim_end();
            // Spaces may only surround signs: `d6 2` is not a d62.
            let mut terms = formula.split(['+', '-', '−', '–', '*']);
            let is_spaced = terms.any(|term| term.trim().contains(' '));
            Some((Self::parse(formula).filter(|_| !is_spaced)?, formula.len()))
        })
    }

    pub fn named_in(phrase: &str) -> Option<Self> {
        Self::find(phrase).map(|(dice, _)| dice)
    }

    /// The likeliest dice for rows with these rolls.
    pub fn infer(spans: &[Span]) -> Option<Self> {
        let all = Span::hull(spans.iter().copied())?;
        let ends = spans.iter().flat_map(|span| span.ends());
        let Span { low, high } = Span::hull(ends.map(|end| Span::new(end, end)))?;
        if let Some(digits) = Self::digits(high).filter(|digits| digits.fits(spans)) {
            return Some(digits);
        }
        let open = all.high == i64::MAX;
        let suits = |sides: &i64| low * sides == high || (open && low * sides > high);
        match (low, COMMON_SIDES.into_iter().find(suits)) {
            (2.., _) if all.low == i64::MIN => None,
            (1, Some(sides)) => Self::even(Span::new(1, sides)),
            (2..=5, Some(sides)) => Self::parse(&format!("{low}d{sides}")),
            (0 | 1, _) => Self::even(Span::new(low, high)),
            _ => {
                let covered: i64 = spans
                    .iter()
                    .filter_map(|span| span.intersection(Span::new(low, high)))
                    .map(|span| span.high - span.low + 1)
                    .sum();
                Self::even(Span::new(low, high)).filter(|_| covered > high - low && low < 100)
            }
        }
    }

    /// Settles what the name leaves open: a `d66` may have 66 sides, and a `d88` may be digits.
    pub fn suited_to(self, spans: &[Span]) -> Self {
        let Span { low, high } = self.range();
        let other = if self.totals.len() > 1 {
            let from_one = spans.iter().any(|span| span.low == 1);
            Self::even(Span::new(1, high)).filter(|_| from_one)
        } else {
            Self::digits(high).filter(|digits| low == 1 && digits.fits(spans))
        };
        other.unwrap_or(self)
    }

    /// Whether rows with these rolls begin and end where the dice do, and name no other number.
    pub fn fits(&self, spans: &[Span]) -> bool {
        let range = self.range();
        let all = Span::hull(spans.iter().copied());
        let mut ends = spans.iter().flat_map(|span| span.ends());
        all.and_then(|all| all.intersection(range)) == Some(range) && ends.all(|end| self.reaches(Span::new(end, end)))
    }

    pub fn range(&self) -> Span {
        Span::new(self.totals[0].low, self.totals[self.totals.len() - 1].high)
    }

    pub fn reaches(&self, span: Span) -> bool {
        self.totals.iter().any(|run| run.intersection(span).is_some())
    }

    /// Whether this is one die that any player owns, or a d66.
    pub fn is_common(&self) -> bool {
        let Span { low, high } = self.range();
        self.totals.len() > 1 || (low == 1 && COMMON_SIDES.contains(&high))
    }
}

fn is_boundary(character: char) -> bool {
    !character.is_alphanumeric() && character != '%'
}

/// The totals of a sum of numbers and dice such as `2d6`, `4dF` or `2d20kh1`. Anything else may leave holes.
fn totals(node: &Node) -> Option<Span> {
    let negated = |span: Span| Span::new(-span.high, -span.low);
    match node {
        Node::Number(number @ ..=MOST_SIDES) => Some(Span::new(*number, *number)),
        Node::Negated(inner) => totals(inner).map(negated),
        Node::Chain(first, rest) => rest.iter().try_fold(totals(first)?, |sum, (operator, node)| {
            let part = match operator {
                Operator::Add => totals(node)?,
                Operator::Subtract => negated(totals(node)?),
                _ => return None,
            };
            Some(Span::new(sum.low + part.low, sum.high + part.high))
        }),
        Node::Term(term) if term.counting.is_none() => {
            let dice::Dice::Rolled { count: Node::Number(count @ 1..=MOST_DICE), sides } = &term.dice else {
                return None;
            };
            let faces = match sides {
                dice::Sides::Fixed(die @ (Die::Sides(_) | Die::Fate)) => Span::new(die.lowest(), die.highest()),
                dice::Sides::Computed(Node::Number(sides)) => Span::new(1, *sides),
                _ => return None,
            };
            let kept = match term.modifiers[..] {
                [] => *count,
                [Modifier::Keep(_, kept)] if (1..=*count).contains(&(kept as i64)) => kept as i64,
                _ => return None,
            };
            (1..=MOST_SIDES).contains(&faces.high).then(|| Span::new(kept * faces.low, kept * faces.high))
        }
        _ => None,
    }
}
