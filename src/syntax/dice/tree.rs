use super::{Die, FaceSet};
use crate::diagnostic::Span;

/// A whole line of dice.
#[derive(Clone, Debug)]
pub struct Notation {
    /// The 6 of `6x 4d6kh3`.
    pub repeat: Option<usize>,
    pub root: Node,
    /// How many terms there are; each has an index below this.
    pub terms: usize,
    pub comment: Option<String>,
    pub span: Span,
}

impl Notation {
    /// How many dice are thrown before any explosion or reroll, where that is written out.
    pub fn least_dice(&self) -> usize {
        let mut dice = 0;
        self.root.each_term(&mut |term| {
            if let Dice::Rolled { count: Node::Number(count), .. } = term.dice {
                dice += count as usize;
            }
        });
        dice
    }

    /// How many faces it holds in lists, where `d{1..9999}` is short to write.
    pub fn listed_faces(&self) -> usize {
        let mut count = 0;
        self.root.each_term(&mut |term| {
            if let Dice::Rolled { sides: Sides::Fixed(Die::Listed(faces)), .. } = &term.dice {
                count += faces.len();
            }
        });
        count
    }

    /// Whether no roll can fail, since nothing is divided, multiplied or worked out for a count.
    pub fn always_rolls(&self) -> bool {
        fn is_sum(node: &Node) -> bool {
            match node {
                Node::Number(number) => number.unsigned_abs() < 1 << 40,
                Node::Term(term) => {
                    matches!(term.dice, Dice::Rolled { count: Node::Number(_), sides: Sides::Fixed(_) })
                        && !term.modifiers.contains(&Modifier::Unique)
                }
                Node::Negated(inner) | Node::Bracket(inner) | Node::Labelled(inner, _) => is_sum(inner),
                Node::Chain(first, rest) => {
                    is_sum(first)
                        && rest.iter().all(|(operator, node)| {
                            !matches!(operator, Operator::Multiply | Operator::Divide) && is_sum(node)
                        })
                }
                Node::Rounded(..) | Node::Absolute(_) => false,
            }
        }
        is_sum(&self.root)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Number(i64),
    Term(Box<Term>),
    Negated(Box<Node>),
    /// Operators of one precedence, applied from the left. Flat, so that a long sum is not deep.
    Chain(Box<Node>, Vec<(Operator, Node)>),
    Bracket(Box<Node>),
    /// Division is exact inside this, and rounded once.
    Rounded(Rounding, Box<Node>),
    Absolute(Box<Node>),
    Labelled(Box<Node>, String),
}

/// Dice or totals, and what is done to them.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub index: usize,
    pub dice: Dice,
    /// In the order written.
    pub modifiers: Vec<Modifier>,
    /// Counting replaces adding up, and always comes last.
    pub counting: Option<Counting>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dice {
    Rolled {
        count: Node,
        sides: Sides,
    },
    /// `{d8,d6}`: each total acts as one die.
    Group(Vec<Node>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Sides {
    Fixed(Die),
    Computed(Node),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Modifier {
    Keep(End, usize),
    Drop(End, usize),
    Explode(Explosion),
    Reroll(Reroll),
    AtLeast(i64),
    AtMost(i64),
    Unique,
    /// Puts the dice at this end first.
    Sort(End),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    Highest,
    Lowest,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Explosion {
    pub on: Condition,
    /// A chain is one die.
    pub compound: bool,
    /// Each extra die is worth one less.
    pub penetrate: bool,
    pub once: bool,
    /// The most extra dice in all.
    pub cap: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reroll {
    /// Any of these.
    pub on: Vec<Condition>,
    pub once: bool,
    /// The most rerolls in all.
    pub cap: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counting {
    /// Each die that meets one of these adds 1.
    pub successes: Vec<Condition>,
    /// Each die that meets one of these takes 1 away.
    pub failures: Vec<Condition>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    /// The die's highest or lowest face.
    Face(End),
    Test(Comparison, i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Gives 1 or 0.
    Compare(Comparison),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Down,
    Up,
    /// Halves go up.
    Nearest,
}

impl End {
    pub fn opposite(self) -> Self {
        match self {
            Self::Highest => Self::Lowest,
            Self::Lowest => Self::Highest,
        }
    }
}

impl Comparison {
    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Greater => left > right,
            Self::AtLeast => left >= right,
        }
    }
}

impl Condition {
    /// The values that meet any of `conditions`. A group has no die, and so no highest face.
    #[inline(always)]
    pub fn faces(conditions: &[Self], die: Option<&Die>) -> FaceSet {
        match conditions {
            [condition] => condition.own_faces(die),
            _ => conditions.iter().flat_map(|condition| condition.own_faces(die).into_ranges()).collect(),
        }
    }

    #[inline(always)]
    fn own_faces(self, die: Option<&Die>) -> FaceSet {
        let only = |face| FaceSet::range(face, face);
        let faces = match self {
            Self::Face(End::Highest) => die.map(Die::highest).map(only),
            Self::Face(End::Lowest) => die.map(Die::lowest).map(only),
            Self::Test(Comparison::Equal, value) => Some(only(value)),
            Self::Test(Comparison::Unequal, value) => Some(only(value).complement()),
            Self::Test(Comparison::Less, value) => value.checked_sub(1).map(|high| FaceSet::range(i64::MIN, high)),
            Self::Test(Comparison::AtMost, value) => Some(FaceSet::range(i64::MIN, value)),
            Self::Test(Comparison::Greater, value) => value.checked_add(1).map(|low| FaceSet::range(low, i64::MAX)),
            Self::Test(Comparison::AtLeast, value) => Some(FaceSet::range(value, i64::MAX)),
        };
        faces.unwrap_or_default()
    }
}

impl Node {
    /// Visits every term, in the order written.
    pub fn each_term<'tree>(&'tree self, visit: &mut impl FnMut(&'tree Term)) {
        match self {
            Self::Number(_) => {}
            Self::Negated(inner)
            | Self::Bracket(inner)
            | Self::Rounded(_, inner)
            | Self::Absolute(inner)
            | Self::Labelled(inner, _) => inner.each_term(visit),
            Self::Chain(first, rest) => {
                first.each_term(visit);
                rest.iter().for_each(|(_, node)| node.each_term(visit));
            }
            Self::Term(term) => {
                match &term.dice {
                    Dice::Group(members) => members.iter().for_each(|member| member.each_term(visit)),
                    Dice::Rolled { count, sides } => {
                        count.each_term(visit);
                        if let Sides::Computed(sides) = sides {
                            sides.each_term(visit);
                        }
                    }
                }
                visit(term);
            }
        }
    }

    pub fn is_comparison(&self) -> bool {
        matches!(self, Self::Chain(_, rest) if matches!(rest.first(), Some((Operator::Compare(_), _))))
    }
}

impl Modifier {
    pub fn is_capped(&self) -> bool {
        matches!(self, Self::Explode(Explosion { cap: Some(_), .. }) | Self::Reroll(Reroll { cap: Some(_), .. }))
    }
}

impl Term {
    /// Whether these are dice that are only added up.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.modifiers.is_empty() && self.counting.is_none() && matches!(self.dice, Dice::Rolled { .. })
    }

    /// The die, if it is known without rolling.
    pub fn fixed_die(&self) -> Option<&Die> {
        match &self.dice {
            Dice::Rolled { sides: Sides::Fixed(die), .. } => Some(die),
            _ => None,
        }
    }
}
