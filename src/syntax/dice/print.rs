//! The canonical spelling of notation. It parses back to the same tree.

use std::fmt::{self, Display, Formatter};

use super::{Comparison, Condition, Dice, Die, End, Modifier, Node, Notation, Operator, Rounding, Sides, Term};

impl Display for Notation {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        if let Some(repeat) = self.repeat {
            write!(formatter, "{repeat}x ")?;
        }
        self.root.fmt(formatter)
    }
}

impl Display for Node {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Term(term) => term.fmt(formatter),
            Self::Negated(inner) => write!(formatter, "-{inner}"),
            Self::Bracket(inner) => write!(formatter, "({inner})"),
            Self::Rounded(rounding, inner) => write!(formatter, "{rounding}({inner})"),
            Self::Absolute(inner) => write!(formatter, "abs({inner})"),
            Self::Labelled(inner, label) => write!(formatter, "{inner}[{label}]"),
            Self::Chain(first, rest) => {
                first.fmt(formatter)?;
                rest.iter().try_for_each(|(operator, node)| write!(formatter, "{operator}{node}"))
            }
        }
    }
}

fn separated(formatter: &mut Formatter<'_>, items: &[impl Display]) -> fmt::Result {
    (items.iter().enumerate())
        .try_for_each(|(index, item)| write!(formatter, "{}{item}", if index > 0 { "," } else { "" }))
}

impl Display for Term {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match &self.dice {
            Dice::Rolled { count, sides: Sides::Fixed(die) } => write!(formatter, "{count}{die}")?,
            Dice::Rolled { count, sides: Sides::Computed(sides) } => write!(formatter, "{count}d{sides}")?,
            Dice::Group(members) => {
                formatter.write_str("{")?;
                separated(formatter, members)?;
                formatter.write_str("}")?;
            }
        }
        self.modifiers.iter().try_for_each(|modifier| modifier.fmt(formatter))?;
        let Some(counting) = &self.counting else { return Ok(()) };
        // A bare comparison would attach itself to an explosion or a reroll.
        let bare = !matches!(self.modifiers.last(), Some(Modifier::Explode(_) | Modifier::Reroll(_)));
        for (index, success) in counting.successes.iter().enumerate() {
            match success {
                Condition::Face(End::Highest) => formatter.write_str("cs"),
                Condition::Face(End::Lowest) => formatter.write_str("cf"),
                Condition::Test(..) if bare && index == 0 => formatter.write_str(&success.spelled()),
                Condition::Test(..) => write!(formatter, "cs{}", success.spelled()),
            }?;
        }
        counting.failures.iter().try_for_each(|failure| match failure {
            Condition::Face(_) => formatter.write_str("df"),
            Condition::Test(..) => write!(formatter, "f{failure}"),
        })
    }
}

impl Display for Die {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sides(sides @ (66 | 666)) => write!(formatter, "d({sides})"),
            Self::Sides(sides) => write!(formatter, "d{sides}"),
            Self::Fate => formatter.write_str("dF"),
            Self::Digits(digits) => write!(formatter, "d{}", "6".repeat(*digits as usize)),
            Self::Listed(faces)
                if faces.len() > 2 && faces.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1])) =>
            {
                write!(formatter, "d{{{}..{}}}", self.lowest(), self.highest())
            }
            Self::Listed(faces) => {
                formatter.write_str("d{")?;
                separated(formatter, faces)?;
                formatter.write_str("}")
            }
        }
    }
}

impl Display for Modifier {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let letter = |end: &End| if *end == End::Highest { 'h' } else { 'l' };
        let mark = |present: bool, mark| if present { mark } else { "" };
        match self {
            Self::Keep(end, count) => write!(formatter, "k{}{count}", letter(end)),
            Self::Drop(end, count) => write!(formatter, "d{}{count}", letter(end)),
            Self::AtLeast(face) => write!(formatter, "min{face}"),
            Self::AtMost(face) => write!(formatter, "max{face}"),
            Self::Unique => formatter.write_str("u"),
            Self::Sort(End::Lowest) => formatter.write_str("sa"),
            Self::Sort(End::Highest) => formatter.write_str("sd"),
            Self::Explode(explosion) => {
                let once = mark(explosion.once, "o");
                match explosion.cap {
                    Some(cap) => write!(formatter, "x{once}{cap}{}", explosion.on.spelled()),
                    None => write!(
                        formatter,
                        "!{}{}{once}{}",
                        mark(explosion.compound, "!"),
                        mark(explosion.penetrate, "p"),
                        explosion.on
                    ),
                }
            }
            Self::Reroll(reroll) => reroll.on.iter().try_for_each(|on| match reroll.cap {
                Some(cap) => write!(formatter, "r{}{cap}{}", mark(!reroll.once, "r"), on.spelled()),
                None => write!(formatter, "r{}{on}", if reroll.once { 'o' } else { 'r' }),
            }),
        }
    }
}

impl Condition {
    /// With its comparison always written.
    pub(super) fn spelled(self) -> String {
        match self {
            Self::Face(_) => String::new(),
            Self::Test(Comparison::Unequal, value) => format!("<>{value}"),
            Self::Test(comparison, value) => format!("{comparison}{value}"),
        }
    }
}

impl Display for Condition {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Test(Comparison::Equal, value @ 0..) => value.fmt(formatter),
            _ => formatter.write_str(&self.spelled()),
        }
    }
}

impl Display for Comparison {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Equal => "=",
            Self::Unequal => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        })
    }
}

impl Display for Operator {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Add => formatter.write_str("+"),
            Self::Subtract => formatter.write_str("-"),
            Self::Multiply => formatter.write_str("*"),
            Self::Divide => formatter.write_str("/"),
            Self::Compare(comparison) => write!(formatter, " {comparison} "),
        }
    }
}

impl Display for Rounding {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Down => "floor",
            Self::Up => "ceil",
            Self::Nearest => "round",
        })
    }
}
