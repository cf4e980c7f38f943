use std::iter::Peekable;

use pest::Parser;
use pest::iterators::{Pair, Pairs};

use super::modifiers::comparison;
use super::{Dice, Die, End, Modifier, Node, Notation, Operator, Rounding, Sides, Term};
use crate::diagnostic::{Cause, DiceMistake, Limit, Problem, Result, Span};
use crate::syntax::parsing::{self, Described, accept, integer, presume, span_of};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/dice.pest"]
struct Grammar;

impl Described for Rule {
    fn description(self) -> Option<&'static str> {
        Some(match self {
            Self::number | Self::integer | Self::faces => "a number",
            Self::comparison | Self::signed | Self::notation => "dice such as `2d6`",
            Self::closing_bracket => "`)`",
            Self::closing_brace => "`}`",
            _ => return None,
        })
    }

    fn is_nesting_limit(self) -> bool {
        self == Self::nesting_limit
    }
}

/// From the loosest operators to the tightest.
const PRECEDENCE: [&[Rule]; 3] = [&[Rule::comparator], &[Rule::plus, Rule::minus], &[Rule::times, Rule::divide]];

/// Whether a line that starts with `word` is a roll and not a verb.
pub fn looks_like_dice(word: &str) -> bool {
    let starts = |prefix: &str| word.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    match word.as_bytes() {
        [b'0'..=b'9' | b'(' | b'{' | b'+' | b'-', ..] | [b'd' | b'D', b'0'..=b'9' | b'%' | b'(' | b'{' | b'[', ..] => {
            true
        }
        [b'd' | b'D', b'f' | b'F', ..] => true,
        _ => {
            word.starts_with(['−', '–'])
                || ["floor(", "ceil(", "round(", "abs(", "min(", "max(", "repeat("].into_iter().any(starts)
        }
    }
}

/// Reads a line of dice, which may repeat and end in a comment.
pub fn parse(text: &Span) -> Result<Notation> {
    Limit::LineLength.allow(text.text().len()).map_err(|problem| problem.at(text))?;
    let pairs = parsing::parse::<Grammar, _>(Rule::notation, text);
    let mut parts = presume(&mut pairs.map_err(|problem| dialect_help(problem, text.text()))?).into_inner();
    let repeat = match accept(&mut parts, Rule::repeat) {
        Some(pair) => {
            let count = integer(text, &presume(&mut pair.clone().into_inner()))? as usize;
            let allowed =
                if count == 0 { Err(Problem::from(DiceMistake::NoRepeats)) } else { Limit::Repeats.allow(count) };
            allowed.map_err(|problem| problem.at(&span_of(text, &pair)))?;
            Some(count)
        }
        None => None,
    };
    let mut reader = NotationReader { text, terms: 0 };
    let root = reader.node(presume(&mut parts))?;
    let comment = accept(&mut parts, Rule::trailing).map(|pair| comment(text, &span_of(text, &pair))).transpose()?;
    Ok(Notation { repeat, root, terms: reader.terms, comment, span: text.clone() })
}

/// Reads dice that give one number, with nothing after them.
pub fn parse_plain(text: &Span) -> Result<Notation> {
    let notation = parse(text)?;
    if notation.repeat.is_some() || notation.comment.is_some() {
        return Err(Problem::unexpected("one roll such as `2d6+1`", format!("`{}`", text.text())).at(text));
    }
    Ok(notation)
}

/// Trailing words are a label only if they cannot be a part of the roll that went unread.
fn comment(whole: &Span, trailing: &Span) -> Result<String> {
    let text = trailing.text().trim_end();
    let spaced = whole.source.text[..trailing.start].ends_with(' ');
    if let Some(comment) = text.strip_prefix(['#', ':']).filter(|comment| spaced || comment.starts_with(' ')) {
        return Ok(comment.trim().to_owned());
    }
    let is_roll = |word: &str| {
        Grammar::parse(Rule::spells_modifier, word).is_ok()
            || ["d%", "highest", "lowest"].iter().any(|other| word.eq_ignore_ascii_case(other))
    };

    if spaced
        && text.starts_with(|first: char| first.is_alphabetic() || !first.is_ascii())
        && !text.contains(|character: char| character.is_numeric() || character == '%')
        && !text.split(' ').any(is_roll)
    {
        return Ok(text.to_owned());
    }
    let problem = Problem::from(DiceMistake::NotNotation { text: text.to_string() }).at(trailing);
    Err(dialect_help(problem, whole.text()).or_helped("to label a roll, start the words with ` # `"))
}

/// Names our spelling for what other dice tools write another way.
fn dialect_help(problem: Problem, whole: &str) -> Problem {
    let Some(place) = problem.place() else { return problem };
    let rest = place.source.text[place.start..].to_lowercase();
    let before = place.source.text[..place.start].to_lowercase();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| rest.starts_with(prefix));
    let attached = before.ends_with(|last: char| last.is_ascii_digit() || last == '!');
    let help = if starts(&["^"]) {
        "there is no `^`; repeat a roll with `6x 4d6kh3`, and multiply with `*`"
    } else if starts(&["//"]) || starts(&["/"]) && before.ends_with('/') {
        "`/` already rounds down, and a comment starts with ` # `"
    } else if starts(&["d["]) || starts(&["["]) && before.ends_with('d') {
        "list a die's faces in braces: `d{3..9}` or `d{1,1,2}`"
    } else if attached && (rest == "d" || starts(&["d ", "d+", "d-"])) {
        "say how many sides the dice have, as in `3d6`"
    } else if attached && starts(&["e", "ie", "i"]) && !starts(&["ir"]) {
        "write `!` to explode again and again, or `!o` to explode once"
    } else if attached && starts(&["ir", "ri"]) {
        "write `rr` to reroll again and again, or `ro` to reroll once"
    } else if attached && starts(&["pl", "ph"]) {
        "write `dl1` or `dh1` to drop a die"
    } else if attached && starts(&["km"]) {
        "keep the middle dice by dropping both ends: `3d6dl1dh1`"
    } else if starts(&[","]) {
        "for the best of several rolls use braces: `{d8,d6}kh1`"
    } else if starts(&["#", "repeat"])
        || before.ends_with(' ')
            && before
                .trim_end()
                .rsplit(' ')
                .next()
                .is_some_and(|word| word.parse::<u32>().is_ok() && whole.starts_with(word))
    {
        "to repeat a roll, write `6x 4d6kh3`"
    } else if starts(&["+", "-", "*", "/"]) {
        "an operator needs a whole number or dice after it"
    } else if starts(&["times "]) {
        "to repeat a roll write `3x 2d6`, and to multiply it `2d6*3`"
    } else if starts(&[".."]) {
        "a range sweeps only the arguments of a game's command"
    } else if starts(&["."]) {
        "numbers are whole; write `*3/2` for one and a half times"
    } else {
        return problem;
    };
    problem.helped(help)
}

pub(super) struct NotationReader<'text> {
    pub text: &'text Span,
    terms: usize,
}

impl NotationReader<'_> {
    pub fn span(&self, pair: &Pair<'_, Rule>) -> Span {
        span_of(self.text, pair)
    }

    fn node(&mut self, pair: Pair<'_, Rule>) -> Result<Node> {
        match pair.as_rule() {
            Rule::number => Ok(Node::Number(integer(self.text, &pair)?)),
            Rule::bracket => Ok(Node::Bracket(Box::new(self.members(pair.into_inner())?.remove(0)))),
            Rule::call => self.call(pair),
            Rule::signed => {
                let span = self.span(&pair);
                self.signed(pair.into_inner()).map_err(|problem| problem.at(&span))
            }
            _ => self.chain(&mut pair.into_inner().peekable(), &PRECEDENCE),
        }
    }

    /// Reads operands for as long as operators of these `levels` join them.
    fn chain(&mut self, parts: &mut Peekable<Pairs<'_, Rule>>, levels: &[&[Rule]]) -> Result<Node> {
        let Some((operators, tighter)) = levels.split_first() else { return self.node(presume(parts)) };
        let first = self.chain(parts, tighter)?;
        let mut rest = Vec::new();
        while let Some(pair) = parts.next_if(|pair| operators.contains(&pair.as_rule())) {
            let operator = match pair.as_rule() {
                Rule::plus => Operator::Add,
                Rule::minus => Operator::Subtract,
                Rule::times => Operator::Multiply,
                Rule::divide => Operator::Divide,
                _ => Operator::Compare(comparison(pair.as_str())),
            };
            let operand = self.chain(parts, tighter)?;
            let after = &self.text.text()[pair.as_span().end()..];
            if pair.as_str().eq_ignore_ascii_case("x")
                && !after.starts_with(' ')
                && matches!((&first, &operand), (Node::Number(_), Node::Term(_)))
            {
                let problem = Problem::from(DiceMistake::AmbiguousRepeat).at(&self.span(&pair));
                return Err(
                    problem.helped(format!("write `{first}x {operand}` to repeat, or `{first}*{operand}` to multiply"))
                );
            }
            rest.push((operator, operand));
        }
        Ok(if rest.is_empty() { first } else { Node::Chain(Box::new(first), rest) })
    }

    fn members(&mut self, parts: Pairs<'_, Rule>) -> Result<Vec<Node>> {
        parts.filter(|pair| pair.as_rule() == Rule::comparison).map(|pair| self.node(pair)).collect()
    }

    fn term(&mut self, dice: Dice) -> Term {
        self.terms += 1;
        Term { index: self.terms - 1, dice, modifiers: Vec::new(), counting: None }
    }

    fn call(&mut self, pair: Pair<'_, Rule>) -> Result<Node> {
        let span = self.span(&pair);
        let mut parts = pair.into_inner();
        let function = presume(&mut parts).as_str().to_lowercase();
        let mut members = self.members(parts)?;
        if let Some(end) = [("max", End::Highest), ("min", End::Lowest)]
            .into_iter()
            .find_map(|(name, end)| (name == function).then_some(end))
        {
            let term = Term {
                modifiers: vec![Modifier::Keep(end, 1)],
                ..self.group(members).map_err(|problem| problem.at(&span))?
            };
            return Ok(Node::Term(Box::new(term)));
        }
        if members.len() > 1 {
            return Err(Problem::from(DiceMistake::TooManyValues { function: function.to_string() }).at(&span));
        }
        let inner = Box::new(members.remove(0));
        Ok(match function.as_str() {
            "floor" => Node::Rounded(Rounding::Down, inner),
            "ceil" => Node::Rounded(Rounding::Up, inner),
            "round" => Node::Rounded(Rounding::Nearest, inner),
            _ => Node::Absolute(inner),
        })
    }

    fn group(&mut self, members: Vec<Node>) -> Result<Term> {
        if members.len() < 2 {
            return Err(Problem::from(DiceMistake::ChoiceOfOne)
                .helped("separate the rolls with commas, as in `{d8,d6}kh1`, or keep dice with `4d6kh1`"));
        }
        Ok(self.term(Dice::Group(members)))
    }

    fn signed(&mut self, mut parts: Pairs<'_, Rule>) -> Result<Node> {
        let mut negative = false;
        let first = loop {
            let pair = presume(&mut parts);
            match pair.as_rule() {
                Rule::minus => negative = !negative,
                Rule::plus => {}
                _ => break pair,
            }
        };
        let mut node = match first.as_rule() {
            Rule::die => self.dice(Node::Number(1), first, &mut parts)?,
            Rule::group => {
                let members = self.members(first.into_inner())?;
                let term = self.group(members)?;
                self.modified(term, &mut parts)?
            }
            _ => match (self.node(first)?, accept(&mut parts, Rule::die)) {
                (count, Some(die)) => self.dice(count, die, &mut parts)?,
                (node, None) => node,
            },
        };
        if let Some(label) = parts.next() {
            node = Node::Labelled(Box::new(node), label.as_str()[1..label.as_str().len() - 1].trim().to_owned());
        }
        Ok(if negative { Node::Negated(Box::new(node)) } else { node })
    }

    fn dice(&mut self, count: Node, die: Pair<'_, Rule>, rest: &mut Pairs<'_, Rule>) -> Result<Node> {
        let pair = presume(&mut die.into_inner());
        let sides = match (pair.as_rule(), pair.as_str()) {
            (Rule::percent, _) | (Rule::number, "00") => Sides::Fixed(Die::Sides(100)),
            (Rule::number, digits @ ("66" | "666")) => Sides::Fixed(Die::Digits(digits.len() as u32)),
            (Rule::number, _) => Sides::Fixed(Die::with_sides(integer(self.text, &pair)?)?),
            (Rule::fate, text) if text.ends_with('1') => Sides::Fixed(Die::Listed([-1, 0, 0, 0, 0, 1].into())),
            (Rule::fate, _) => Sides::Fixed(Die::Fate),
            (Rule::listed, _) => Sides::Fixed(self.listed(pair)?),
            _ => match self.node(pair)? {
                Node::Bracket(inner) if let Node::Number(sides) = *inner => Sides::Fixed(Die::with_sides(sides)?),
                computed => Sides::Computed(computed),
            },
        };
        if let Node::Number(count) = count {
            Limit::Dice.allow(count as usize)?;
        }
        let term = self.term(Dice::Rolled { count, sides });
        self.modified(term, rest)
    }

    fn listed(&self, pair: Pair<'_, Rule>) -> Result<Die> {
        let mut faces = Vec::new();
        for range in pair.into_inner().filter(|pair| pair.as_rule() == Rule::faces) {
            let mut ends = range.into_inner().map(|end| integer(self.text, &end));
            let first = ends.next().unwrap_or(Ok(0))?;
            let last = ends.next().unwrap_or(Ok(first))?;
            if first.abs().max(last.abs()) > Limit::Sides.most() as i64 {
                return Err(Cause::Overflow.into());
            }
            Limit::ListedFaces.allow(faces.len() + first.abs_diff(last) as usize + 1)?;
            faces.extend(first.min(last)..=first.max(last));
        }
        faces.sort_unstable();
        Ok(Die::Listed(faces.into()))
    }
}
