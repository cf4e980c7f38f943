//! What a statement asks for: its verb, its game, who acts, its arguments and its dice.

use super::{Form, Operand, Reach, Signature};
use crate::chance::Given;
use crate::diagnostic::{Cause, LineMistake, Name, Problem, Result, Span};
use crate::syntax::Word;
use crate::syntax::command::{Statement, Token, covered, parse_line};

#[derive(Clone)]
pub struct Request<'line> {
    pub verb: Word,
    pub meaning: Meaning,
    /// The game that was named, or that of the character who was.
    pub game: Option<Name>,
    /// The word that named the game.
    pub game_word: Option<&'line Token>,
    /// The arguments, without the verb, the game and the closing clauses.
    pub tokens: &'line [Token],
    /// The arguments as fields, for a verb that has those.
    pub form: Option<Result<Box<Form>>>,
    /// The index of the character who was named to act.
    pub actor: Option<usize>,
    /// Whether each of the players' characters acts in turn.
    pub is_for_everyone: bool,
    /// The words that say who acts.
    pub actor_words: Option<Span>,
    /// The word that keeps the line out of the players' recap.
    pub secret: Option<Span>,
    pub rolled: Option<Given>,
    pub clauses: Vec<Clause<'line>>,
    /// The first thing that is wrong outside the form. Reading goes on past it, for the sake of hints.
    pub mistake: Option<Problem>,
    pub statement: &'line Statement,
    /// The statements that follow in the line.
    pub rest: &'line [Statement],
}

#[derive(Clone, Copy)]
pub enum Meaning {
    BuiltIn(&'static Signature),
    /// One of the game's commands, which the form gives.
    Command,
    Alias,
    /// Someone is named to act, and no verb follows.
    Missing,
    Unknown,
}

/// A keyword such as `as`, and the words up to the next.
#[derive(Clone, Copy)]
pub struct Clause<'line> {
    pub keyword: &'line Token,
    pub words: &'line [Token],
}

/// The text from `first` to the end of its line.
pub fn whole(first: &Statement, rest: &[Statement]) -> Span {
    let last = rest.last().unwrap_or(first);
    first.tokens[0].span.to(last.comment.as_ref().unwrap_or(&last.tokens[last.tokens.len() - 1].span))
}

/// The text, without quotes if they are around all of it.
pub fn unquoted(text: &str) -> Result<String> {
    let statements = parse_line(&Span::typed(text))?;
    Ok(match &statements[..] {
        [Statement { tokens, comment: None }] if tokens.len() == 1 && tokens[0].is_quoted() => {
            tokens[0].literal()?.text().trim().to_owned()
        }
        _ => text.trim().to_owned(),
    })
}

impl<'line> Request<'line> {
    pub fn built_in(&self) -> Option<&'static Signature> {
        if let Meaning::BuiltIn(verb) = self.meaning { Some(verb) } else { None }
    }

    /// Whether the verb is this built-in one.
    pub fn is(&self, verb: &str) -> bool {
        self.built_in().is_some_and(|own| own.name == verb)
    }

    pub fn reach(&self) -> Reach {
        self.built_in().map_or(Reach::Play, |verb| verb.reach)
    }

    /// For a question about odds, the first command that it is of; `None` too if the line ends before its place.
    pub fn queried(&self) -> Option<&'line [Token]> {
        self.tokens.get(self.built_in()?.position_of(Operand::Query)?..)
    }

    pub fn form(&self) -> Result<&Form> {
        self.form.as_ref().expect("the verb takes fields").as_deref().map_err(Problem::clone)
    }

    /// The form, if there is one that could be read.
    pub fn readable_form(&self) -> Option<&Form> {
        self.form.as_ref()?.as_deref().ok()
    }

    /// Points at the whole statement, where nothing more exact is to blame.
    pub fn placed(&self, problem: Problem) -> Problem {
        let span = self.statement.tokens[0].span.to(&self.statement.tokens[self.statement.tokens.len() - 1].span);
        if span.source.file.is_some() && !matches!(problem.cause(), Cause::Cancelled) {
            problem.at(&span)
        } else {
            problem
        }
    }

    /// All the arguments as one name or path.
    pub fn text(&self, wanted: &str) -> Result<Span> {
        covered(self.tokens).ok_or_else(|| self.needs(wanted))
    }

    /// All that follows the verb in the line, as typed, or what is inside if that is one quoted text.
    pub fn rest_of_line(&self) -> Result<String> {
        let line = whole(self.statement, self.rest);
        unquoted(line.at(self.verb.span.end..line.end).text())
    }

    pub fn needs(&self, wanted: &str) -> Problem {
        let problem = Problem::from(LineMistake::MissingArgument {
            verb: self.verb.name.to_string(),
            wanted: wanted.to_string(),
        })
        .at(&self.verb.span);
        self.built_in()
            .into_iter()
            .fold(problem, |problem, verb| problem.helped(format!("write `{} {}`", verb.name, verb.usage)))
    }

    /// Fails if any arguments are left over.
    pub fn none_left(&self, left: &[Token]) -> Result<()> {
        let Some(extra) = covered(left) else { return Ok(()) };
        Err(Problem::from(LineMistake::StrayWord { verb: self.verb.name.to_string(), word: extra.text().to_string() })
            .at(&extra)
            .helped(format!("`help {}` shows what it takes", self.verb.name)))
    }

    /// Fails if the line has other commands, which are not saved yet and would be half in the campaign.
    pub fn check_is_alone(&self) -> Result<()> {
        let own = &self.statement.tokens[0].span;
        let before = own.source.text[..own.start].rsplit('\n').next().unwrap_or_default();
        if self.rest.is_empty() && !before.contains(';') {
            return Ok(());
        }
        Err(Problem::from(LineMistake::NotAlone { verb: self.verb.name.to_string() }).at(&self.verb.span))
    }
}
