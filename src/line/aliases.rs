//! Puts the line that an alias stands for in the place of its name.

use std::borrow::Cow;
use std::ops::Range;

use super::{Meaning, Reach, Request, Scope, whole};
use crate::diagnostic::{LineMistake, Problem, Result, Source, Span};
use crate::syntax::command::{RESERVED_WORDS, Statement, Token, parse_line};
use crate::syntax::dice::{self, Node, Operator};

/// An alias is refused if it leads back to itself, but a restored campaign may have any.
const MOST_EXPANSIONS: usize = 100;

/// A line with no aliases left in it.
pub struct Expanded<'line> {
    pub statements: Cow<'line, [Statement]>,
    /// Where the aliases' names were typed.
    pub names: Vec<Range<usize>>,
    /// For each byte, where it was typed, if it was. `None` if the line is as typed.
    origins: Option<Vec<Option<usize>>>,
}

/// A stretch of the line that an alias makes.
enum Piece {
    Kept(Range<usize>),
    New(String),
}

impl<'line> Expanded<'line> {
    pub fn as_typed(statements: &'line [Statement]) -> Self {
        Self { statements: Cow::Borrowed(statements), names: Vec::new(), origins: None }
    }

    /// Where a part of the statements was typed; `None` if any of it came from an alias.
    pub fn typed_range(&self, span: &Span) -> Option<Range<usize>> {
        let (start, last) = (self.origin(span.start)?, self.origin(span.end.checked_sub(1)?)?);
        (last + 1).checked_sub(start).filter(|&length| length == span.end - span.start).map(|_| start..last + 1)
    }

    fn origin(&self, byte: usize) -> Option<usize> {
        self.origins.as_ref().map_or(Some(byte), |origins| *origins.get(byte)?)
    }

    fn rewrite(&mut self, line: &Span, pieces: Vec<Piece>) -> Result<()> {
        let (mut text, mut origins) = (String::new(), Vec::new());
        for piece in pieces {
            match piece {
                Piece::Kept(range) => {
                    text += &line.source.text[range.clone()];
                    origins.extend(range.map(|byte| self.origin(byte)));
                }
                Piece::New(new) => {
                    text += &new;
                    origins.resize(text.len(), None);
                }
            }
        }
        self.statements = Cow::Owned(parse_line(&Span::whole(Source::of_line(text, Some(line))))?);
        self.origins = Some(origins);
        Ok(())
    }
}

impl Scope<'_> {
    pub fn expand<'line>(&self, statements: &'line [Statement]) -> Result<Expanded<'line>> {
        let mut expanded = Expanded::as_typed(statements);
        for expansions in 0.. {
            let Some(call) = self.first_alias(&expanded.statements) else { break };
            let name = &call.verb.name;
            if expansions == MOST_EXPANSIONS {
                return Err(Problem::from(LineMistake::AliasLoop { name: name.to_string() })
                    .helped("an alias may use other aliases, but they have to end in commands"));
            }
            let line = whole(&expanded.statements[0], &expanded.statements[1..]);
            let has_comment = expanded.statements.last().is_some_and(|last| last.comment.is_some());
            let pieces = pieces(&line, &call, &self.state.setup.aliases[name], has_comment)?;
            let typed = expanded.typed_range(&call.verb.span);
            expanded.names.extend(typed);
            expanded.rewrite(&line, pieces)?;
        }
        Ok(expanded)
    }

    fn first_alias<'line>(&self, statements: &'line [Statement]) -> Option<Request<'line>> {
        let aliases = &self.state.setup.aliases;
        let mentions_alias =
            |statement: &Statement| statement.tokens.iter().any(|token| aliases.contains_key(&token.word().name));
        let last = if aliases.is_empty() { None } else { statements.iter().rposition(mentions_alias) }?;
        for statement in &statements[..=last] {
            let mut request = self.read(&statement.tokens, statement, &[]);
            match request.queried() {
                Some([]) => {}
                Some(command) => request = self.read(command, statement, &[]),
                // The rest of the line is text.
                None if request.reach() == Reach::Line => return None,
                None => {}
            }
            if matches!(request.meaning, Meaning::Alias) {
                return Some(request);
            }
        }
        None
    }
}

/// Where the arguments that follow `verb` end, and clauses such as `as Hob` begin.
fn end_of_arguments(tokens: &[Token], verb: &Span) -> usize {
    let is_argument = |token: &&Token| !RESERVED_WORDS.iter().any(|word| token.is(word));
    let after = tokens.iter().skip_while(|token| token.span.start <= verb.start);
    after.take_while(is_argument).last().map_or(verb.end, |last| last.span.end)
}

/// Added arguments go before the alias's own clauses and comment, where they would be misread.
fn pieces(line: &Span, call: &Request<'_>, meaning: &str, has_comment: bool) -> Result<Vec<Piece>> {
    let name = &call.verb.span;
    let mut meaning = Span::typed(meaning);
    // Whoever is named before the alias plays all of its commands.
    if let Some(actor) = call.actor_words.as_ref().filter(|actor| actor.start < name.start) {
        let mut text = meaning.text().to_owned();
        for statement in parse_line(&meaning)?.iter().skip(1).rev() {
            text.insert_str(statement.tokens[0].span.start, &format!("{} ", actor.text()));
        }
        meaning = Span::typed(&text);
    }
    let statements = parse_line(&meaning)?;
    let (own_end, clauses_end, comment) = statements.last().map_or((0, 0, None), |last| {
        let end = last.tokens[last.tokens.len() - 1].span.end;
        (end_of_arguments(&last.tokens, &last.tokens[0].span), end, last.comment.as_ref())
    });
    let added = name.end..end_of_arguments(&call.statement.tokens, name);
    let new = |range| Piece::New(meaning.at(range).text().to_owned());
    let mut pieces = vec![Piece::Kept(line.start..name.start)];
    match statements.last().and_then(|last| with_bonus(last, own_end, line.at(added.clone()).text())) {
        Some(command) => pieces.push(Piece::New(command)),
        None => pieces.extend([new(0..own_end), Piece::Kept(added.clone())]),
    }
    pieces.extend([new(own_end..clauses_end), Piece::Kept(added.end..line.end)]);
    pieces.extend(comment.filter(|_| !has_comment).map(|comment| Piece::New(format!(" # {}", comment.text()))));
    Ok(pieces)
}

/// An alias's text up to `end`, with a bonus added to its roll and not to the number that the roll
/// has to reach; `None` unless `added` is a bonus and the last command a comparison.
fn with_bonus(last: &Statement, end: usize, added: &str) -> Option<String> {
    let first = &last.tokens.iter().find(|token| dice::looks_like_dice(token.text()))?.span;
    let notation = dice::parse(&first.at(first.start..end.max(first.start))).ok()?;
    let Node::Chain(roll, rest) = &notation.root else { return None };
    let [(comparison @ Operator::Compare(_), target)] = &rest[..] else { return None };
    let repeat = notation.repeat.map_or(String::new(), |repeat| format!("{repeat}x "));
    let label = notation.comment.as_ref().map_or(String::new(), |label| format!(" : {label}"));
    (added.trim_start().starts_with(['+', '-', '−', '–']))
        .then(|| format!("{}{repeat}{roll}{added}{comparison}{target}{label}", first.at(0..first.start).text()))
}
