//! The built-in verbs.

mod authoring;
mod campaign;
mod dice;
mod handouts;
mod help;
mod layers;
mod list;
mod sheet_pages;
mod sheets;
mod show;

use super::export::{Destination, destination};
use super::request::Request;
use super::{Interpreter, Report};
use crate::play::Action;
use crate::syntax::{Name, Result};

type Handler<T> = fn(&mut Interpreter, &Request<'_>) -> Result<T>;

pub(super) struct Verb {
    pub name: &'static str,
    pub usage: &'static str,
    /// The first sentence is its line in `help`.
    pub help: &'static str,
    pub reach: Reach,
    pub run: Handler<Report>,
    /// For a verb that has odds.
    pub prepare: Option<Handler<Action>>,
}

/// Which parts of a line a verb takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// A game, arguments, and the clauses `as` and `rolled`.
    Play,
    /// A game and arguments.
    Game,
    /// Arguments alone.
    Words,
    /// All the rest of the line, semicolons included.
    Line,
}

impl Verb {
    pub const fn new(
        name: &'static str,
        usage: &'static str,
        reach: Reach,
        run: Handler<Report>,
        help: &'static str,
    ) -> Self {
        Self { name, usage, help, reach, run, prepare: None }
    }

    pub const fn with_odds(self, prepare: Handler<Action>) -> Self {
        Self { prepare: Some(prepare), ..self }
    }
}

/// The verbs under the headings that `help` shows.
pub(super) const GROUPS: [(&str, &[Verb]); 7] = [
    ("Dice and odds", &dice::VERBS),
    ("Characters", &sheets::VERBS),
    ("The campaign", &campaign::VERBS),
    ("Looking things up", &help::VERBS),
    ("Homebrew", &layers::VERBS),
    ("Writing rules", &authoring::VERBS),
    ("Handouts", &handouts::VERBS),
];

/// What bare notation means.
pub(super) const ROLL: &Verb = &dice::VERBS[0];

pub(super) fn all() -> impl Iterator<Item = &'static Verb> {
    GROUPS.into_iter().flat_map(|(_, verbs)| verbs)
}

pub(super) fn named(name: &Name) -> Option<&'static Verb> {
    all().find(|verb| verb.name == name.key())
}
