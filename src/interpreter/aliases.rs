//! Puts the line that an alias stands for in the place of its name.

use std::borrow::Cow;

use super::transaction::whole;
use super::{Interpreter, verbs};
use crate::syntax::command::{RESERVED_WORDS, Statement, Token, parse_line};
use crate::syntax::dice::{self, Node, Operator};
use crate::syntax::{Name, Problem, Result, Span};

/// An alias is refused if it leads back to itself, but a restored campaign may have any.
const MOST_EXPANSIONS: usize = 100;

/// The index of the token that says what is to be played.
fn verb_position(statement: &Statement) -> usize {
    match &statement.tokens[0] {
        first if first.is("odds") || first.is("compare") => 1,
        first if first.is("simulate") => 2,
        _ => 0,
    }
}

/// Where the arguments that follow `tokens[verb]` end, and clauses such as `as Hob` begin.
fn end_of_arguments(tokens: &[Token], verb: usize) -> usize {
    let is_argument = |token: &&Token| !RESERVED_WORDS.iter().any(|word| token.is(word));
    tokens[verb + 1..].iter().take_while(is_argument).last().unwrap_or(&tokens[verb]).span.end
}

impl Interpreter {
    /// The statements with no aliases left in them.
    pub(super) fn expanded<'line>(&self, statements: &'line [Statement]) -> Result<Cow<'line, [Statement]>> {
        let mut statements = Cow::Borrowed(statements);
        if self.state.setup.aliases.is_empty() {
            return Ok(statements);
        }
        for expansions in 0.. {
            let Some((name, statement)) = self.first_alias(&statements) else { break };
            if expansions == MOST_EXPANSIONS {
                return Err(Problem::invalid(format!(
                    "the alias `{name}` leads back to itself, or to too many others"
                ))
                .helped("an alias may use other aliases, but they have to end in commands"));
            }
            let line = whole(&statements[0], &statements[1..]);
            let has_comment = statements.last().is_some_and(|last| last.comment.is_some());
            let text = expand(&line, statement, &self.state.setup.aliases[&name], has_comment)?;
            statements = Cow::Owned(parse_line(&Span::typed(&text))?);
        }
        Ok(statements)
    }

    fn first_alias<'line>(&self, statements: &'line [Statement]) -> Option<(Name, &'line Statement)> {
        // What follows these two is text.
        let is_command = |statement: &&Statement| !statement.tokens[0].is("note") && !statement.tokens[0].is("alias");
        statements.iter().take_while(is_command).find_map(|statement| {
            let (verb, after) = statement.tokens.get(verb_position(statement)..)?.split_first()?;
            let name = Some(verb.word().name).filter(|name| self.state.setup.aliases.contains_key(name))?;
            let game = after.first().and_then(|token| self.shelf.game_named(token.text()));
            let is_games_own = game.is_some_and(|game| self.has_command(&game, &name));
            (!is_games_own && verbs::named(&name).is_none()).then_some((name, statement))
        })
    }

    pub(super) fn has_command(&self, game: &Name, name: &Name) -> bool {
        self.rules(game).is_ok_and(|rules| rules.commands.contains_key(name))
    }
}

/// Added arguments go before the alias's own clauses and comment, where they would be misread.
fn expand(line: &Span, call: &Statement, meaning: &str, has_comment: bool) -> Result<String> {
    let meaning = Span::typed(meaning);
    let statements = parse_line(&meaning)?;
    let (own_end, clauses_end, comment) = statements.last().map_or((0, 0, None), |last| {
        (end_of_arguments(&last.tokens, 0), last.tokens[last.tokens.len() - 1].span.end, last.comment.as_ref())
    });
    let verb = verb_position(call);
    let (name, added_end) = (&call.tokens[verb].span, end_of_arguments(&call.tokens, verb));
    let added = line.at(name.end..added_end);
    let command = statements.last().and_then(|last| with_bonus(last, own_end, added.text()));
    let parts = [
        line.at(line.start..name.start).text().to_owned(),
        command.unwrap_or_else(|| [meaning.at(0..own_end).text(), added.text()].concat()),
        meaning.at(own_end..clauses_end).text().to_owned(),
        line.at(added_end..line.end).text().to_owned(),
    ];
    let comment = comment.filter(|_| !has_comment).map_or(String::new(), |comment| format!(" # {}", comment.text()));
    Ok(parts.into_iter().chain([comment]).collect())
}

/// An alias's text up to `end`, with a bonus added to its roll and not to the number that the roll
/// has to reach; `None` unless `added` is a bonus and the last command a comparison.
fn with_bonus(last: &Statement, end: usize, added: &str) -> Option<String> {
    let first = &last.tokens.get(usize::from(last.tokens[0].is("roll")))?.span;
    let notation = dice::parse(&first.at(first.start..end.max(first.start))).ok()?;
    let Node::Chain(roll, rest) = &notation.root else { return None };
    let [(comparison @ Operator::Compare(_), target)] = &rest[..] else { return None };
    let repeat = notation.repeat.map_or(String::new(), |repeat| format!("{repeat}x "));
    let label = notation.comment.as_ref().map_or(String::new(), |label| format!(" : {label}"));
    (added.trim_start().starts_with(['+', '-', '−', '–']))
        .then(|| format!("{}{repeat}{roll}{added}{comparison}{target}{label}", first.at(0..first.start).text()))
}
