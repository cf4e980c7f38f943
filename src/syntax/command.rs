//! A line, split into commands and tokens.

use pest::iterators::Pair;

use super::parsing::{self, Described, accept, integer, presume, span_of};
use super::{Literal, LiteralKind, Word};
use crate::diagnostic::{Limit, LineMistake, Problem, Result, Span};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/command.pest"]
struct Grammar;

impl Described for Rule {
    fn description(self) -> Option<&'static str> {
        None
    }

    fn is_nesting_limit(self) -> bool {
        false
    }
}

/// Words that end a command's arguments.
pub const RESERVED_WORDS: [&str; 6] = ["as", "rolled", "for", "times", "until", "without"];

/// What stands between two semicolons.
#[derive(Clone, Debug)]
pub struct Statement {
    pub tokens: Vec<Token>,
    /// The text after `#`.
    pub comment: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TokenKind {
    /// A word or a text that names no parameter.
    Plain(Values),
    /// `name=value`, `name+=value`, or an amount such as `+2pd`.
    Named(Word, Operator, Values),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Set,
    Add,
    Subtract,
}

/// One value, or the several that `a|b` and `1..3` sweep.
#[derive(Clone, Debug)]
pub struct Values(Vec<Alternative>);

#[derive(Clone, Debug)]
enum Alternative {
    One(Literal),
    Range(i64, i64, Span),
}

impl Values {
    fn of(literal: Literal) -> Self {
        Self(vec![Alternative::One(literal)])
    }

    pub fn single(&self) -> Option<&Literal> {
        match self.0.as_slice() {
            [Alternative::One(literal)] => Some(literal),
            _ => None,
        }
    }

    /// Each value on its own.
    pub fn sweep(&self) -> Result<Vec<Self>> {
        let mut literals = Vec::new();
        for alternative in &self.0 {
            match alternative {
                Alternative::One(literal) => literals.push(literal.clone()),
                Alternative::Range(first, last, span) => {
                    Limit::Sweep.allow(first.abs_diff(*last) as usize).map_err(|problem| problem.at(span))?;
                    let step = if first <= last { 1 } else { -1 };
                    literals.extend(
                        (0..=first.abs_diff(*last) as i64).map(|index| Literal {
                            kind: LiteralKind::Number(first + step * index),
                            span: span.clone(),
                        }),
                    );
                }
            }
        }
        Ok(literals.into_iter().map(Self::of).collect())
    }
}

impl Token {
    pub fn text(&self) -> &str {
        self.span.text()
    }

    /// Whether the token is this bare word, in any case.
    pub fn is(&self, word: &str) -> bool {
        self.text().eq_ignore_ascii_case(word)
    }

    pub fn is_quoted(&self) -> bool {
        matches!(&self.kind, TokenKind::Plain(values)
            if matches!(values.single(), Some(Literal { kind: LiteralKind::Quoted(_), .. })))
    }

    /// The token as a name or a path, without its quotes.
    pub fn word(&self) -> Word {
        if self.is_quoted() {
            return Word::new(self.span.clone());
        }
        Word { name: crate::diagnostic::Name::new(self.text()), span: self.span.clone() }
    }

    /// The token as typed, less any quotes. Unlike in text, a backslash here is itself, as in a path.
    pub fn inside_quotes(&self) -> Span {
        if !self.is_quoted() {
            return self.span.clone();
        }
        let mut inside = self.text().chars();
        let opening = inside.next().map_or(0, char::len_utf8);
        inside.next_back();
        self.span.part(opening..opening + inside.as_str().len())
    }

    pub fn values(&self) -> &Values {
        let (TokenKind::Plain(values) | TokenKind::Named(_, _, values)) = &self.kind;
        values
    }

    pub fn with_values(&self, chosen: Values) -> Self {
        let mut token = self.clone();
        let (TokenKind::Plain(values) | TokenKind::Named(_, _, values)) = &mut token.kind;
        *values = chosen;
        token
    }

    /// The token's one value. Several make sense only where odds are asked.
    pub fn literal(&self) -> Result<&Literal> {
        self.values().single().ok_or_else(|| {
            let problem = Problem::from(LineMistake::SeveralValues { argument: self.text().to_string() });
            problem.at(&self.span).helped("a range or `|` sweeps an argument after `odds`")
        })
    }
}

/// The text that `tokens` cover. One quoted token gives what is inside its quotes.
pub fn covered(tokens: &[Token]) -> Option<Span> {
    match tokens {
        [token] => Some(token.inside_quotes()),
        _ => Some(tokens.first()?.span.to(&tokens.last()?.span)),
    }
}

/// The commands of a line, without the empty ones.
pub fn parse_line(line: &Span) -> Result<Vec<Statement>> {
    Limit::LineLength.allow(line.text().len()).map_err(|problem| problem.at(&line.part(0..0)))?;
    plain_words(line).map_or_else(|| parse_by_grammar(line), |statement| Ok(vec![statement]))
}

/// A line of nothing but words, arithmetic and a comment, as most in a pipe of rolls are, needs no parser.
fn plain_words(line: &Span) -> Option<Statement> {
    let (mut tokens, mut start) = (Vec::new(), 0);
    let commented = line.text().split_once(" #").filter(|(_, comment)| !comment.starts_with('{'));
    let comment = commented.map(|(_, comment)| line.at(line.end - comment.len()..line.end).trimmed());
    for word in commented.map_or(line.text(), |(words, _)| words).as_bytes().split(|&byte| byte == b' ') {
        let is_plain = |(index, byte): (usize, &u8)| match byte {
            b'=' => index > 0 && matches!(word[index - 1], b'<' | b'>'),
            _ => byte.is_ascii_alphanumeric() || b"+-*/!%()<>".contains(byte),
        };
        let may_be_amount = matches!(word.first()?, b'+' | b'-') && word.iter().any(u8::is_ascii_alphabetic);
        if may_be_amount || !word.iter().enumerate().all(is_plain) {
            return None;
        }
        let span = line.part(start..start + word.len());
        tokens.push(Token { kind: TokenKind::Plain(Values::of(Literal::bare(span.clone()))), span });
        start += word.len() + 1;
    }
    Some(Statement { tokens, comment })
}

fn parse_by_grammar(line: &Span) -> Result<Vec<Statement>> {
    let pair = presume(&mut parsing::parse::<Grammar, _>(Rule::line, line)?);
    let mut statements = Vec::new();
    for command in pair.into_inner() {
        let mut statement = Statement { tokens: Vec::new(), comment: None };
        for pair in command.into_inner() {
            let span = span_of(line, &pair);
            if pair.as_rule() == Rule::comment {
                statement.comment = Some(span.at(span.start + 1..span.end).trimmed());
            } else {
                statement.tokens.push(Token { kind: token_kind(line, pair, &span)?, span });
            }
        }
        if !statement.tokens.is_empty() {
            statements.push(statement);
        }
    }
    Ok(statements)
}

fn token_kind(line: &Span, pair: Pair<'_, Rule>, span: &Span) -> Result<TokenKind> {
    Ok(match pair.as_rule() {
        Rule::quoted => TokenKind::Plain(Values::of(Literal::quoted(span.clone()))),
        Rule::choices => TokenKind::Plain(values(line, pair.into_inner(), span)?),
        Rule::assignment => {
            let mut parts = pair.into_inner();
            let name = Word::new(span_of(line, &presume(&mut parts)));
            let operator = operator(presume(&mut parts).as_str());
            TokenKind::Named(name, operator, values(line, parts, span)?)
        }
        Rule::amount => {
            let mut parts = pair.into_inner();
            let operator = operator(presume(&mut parts).as_str());
            let first = presume(&mut parts);
            let amount = match accept(&mut parts, Rule::number) {
                Some(last) => Alternative::Range(integer(line, &first)?, integer(line, &last)?, span.clone()),
                None => Alternative::One(Literal::bare(span_of(line, &first))),
            };
            TokenKind::Named(Word::new(span_of(line, &presume(&mut parts))), operator, Values(vec![amount]))
        }
        _ => TokenKind::Plain(Values::of(Literal::bare(span.clone()))),
    })
}

fn operator(text: &str) -> Operator {
    match text {
        "=" => Operator::Set,
        "+" | "+=" => Operator::Add,
        _ => Operator::Subtract,
    }
}

fn values<'text>(line: &Span, lists: impl Iterator<Item = Pair<'text, Rule>>, token: &Span) -> Result<Values> {
    let mut alternatives = Vec::new();
    for list in lists {
        let span = span_of(line, &list);
        let mut items = list.into_inner();
        if items.len() == 1
            && let Some(range) = accept(&mut items, Rule::range)
        {
            let mut ends = range.into_inner();
            let (first, last) = (presume(&mut ends), presume(&mut ends));
            alternatives.push(Alternative::Range(integer(line, &first)?, integer(line, &last)?, span));
            continue;
        }
        let items = items.map(|item| match item.as_rule() {
            Rule::quoted => Literal::quoted(span_of(line, &item)),
            _ => Literal::bare(span_of(line, &item)),
        });
        alternatives.push(Alternative::One(Literal::from_items(items.collect(), span)));
    }
    if alternatives.is_empty() {
        return Ok(Values::of(Literal::bare(token.at(token.end..token.end))));
    }
    Ok(Values(alternatives))
}

/// Splits the text after `for` at the commas between its expressions.
pub fn split_expressions(text: &Span) -> Result<Vec<Span>> {
    let marks = presume(&mut parsing::parse::<Grammar, _>(Rule::expression_marks, text)?);
    let (mut expressions, mut start, mut depth) = (Vec::new(), 0, 0);
    for mark in marks.into_inner() {
        match mark.as_rule() {
            Rule::opening => depth += 1,
            Rule::closing => depth -= 1,
            rule if rule == Rule::EOI || rule == Rule::comma && depth == 0 => {
                expressions.push(text.part(start..mark.as_span().start()).trimmed());
                start = mark.as_span().end();
            }
            _ => {}
        }
    }
    Ok(expressions)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_words_are_read_as_the_grammar_reads_them() {
        let (alphabet, mut compared) = (b"d1-> =#{", 0);
        for number in 0..alphabet.len().pow(6) {
            let text: String = (0..6).map(|place| char::from(alphabet[number >> (3 * place) & 7])).collect();
            let line = Span::typed(&text);
            let Some(quick) = plain_words(&line) else { continue };
            let shown = |statement: &Statement| {
                let spans = statement.tokens.iter().map(|token| &token.span).chain(&statement.comment);
                format!("{statement:?} {:?}", spans.map(Span::text).collect::<Vec<_>>())
            };
            assert_eq!(parse_by_grammar(&line).unwrap().iter().map(shown).collect::<Vec<_>>(), [shown(&quick)]);
            compared += 1;
        }
        assert!(compared > 1_000);
    }
}
