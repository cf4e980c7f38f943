//! The built-in verbs.

mod authoring;
mod campaign;
mod dice;
mod handouts;
mod help;
mod layers;
mod list;
mod rename;
mod sheet_pages;
mod sheets;
mod show;

use std::sync::LazyLock;

use super::export::{Destination, destination};
use super::{Interpreter, Report};
use crate::line::{Operand, Parameter, Reach, Request, Signature};
use crate::play::Action;
use crate::syntax::{Name, Result};

type Handler<T> = fn(&mut Interpreter, &Request<'_>) -> Result<T>;

pub(super) struct Verb {
    pub signature: Signature,
    pub run: Handler<Report>,
    /// For a verb that has odds.
    pub prepare: Option<Handler<Action>>,
    /// Whether it reads neither files nor what has been saved, so that a batch of lines may hold it.
    pub is_quick: bool,
}

impl Verb {
    pub const fn new(
        name: &'static str,
        usage: &'static str,
        reach: Reach,
        run: Handler<Report>,
        help: &'static str,
    ) -> Self {
        let signature = Signature { name, usage, help, reach, parameters: &[], has_odds: false, gives_way: false };
        Self { signature, run, prepare: None, is_quick: false }
    }

    pub const fn taking(self, parameters: &'static [Parameter]) -> Self {
        Self { signature: Signature { parameters, ..self.signature }, ..self }
    }

    pub const fn with_odds(self, prepare: Handler<Action>) -> Self {
        Self { signature: Signature { has_odds: true, ..self.signature }, prepare: Some(prepare), ..self.quick() }
    }

    pub const fn quick(self) -> Self {
        Self { is_quick: true, ..self }
    }

    pub const fn giving_way(self) -> Self {
        Self { signature: Signature { gives_way: true, ..self.signature }, ..self }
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

fn all() -> impl Iterator<Item = &'static Verb> {
    GROUPS.into_iter().flat_map(|(_, verbs)| verbs)
}

pub(super) fn signatures() -> &'static [Signature] {
    static SIGNATURES: LazyLock<Vec<Signature>> = LazyLock::new(|| all().map(|verb| verb.signature).collect());
    &SIGNATURES
}

pub(super) fn named(name: &Name) -> Option<&'static Signature> {
    signatures().iter().find(|verb| verb.name == name.key())
}

pub(super) fn of(signature: &Signature) -> &'static Verb {
    static VERBS: LazyLock<Vec<&Verb>> = LazyLock::new(|| all().collect());
    VERBS[signatures().element_offset(signature).expect("every signature is a verb's")]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn help_shows_every_word_that_completion_offers() {
        for verb in signatures() {
            assert_eq!(verb.usage.is_empty(), verb.parameters.is_empty(), "{}", verb.name);
            for word in verb.parameters.iter().flat_map(|parameter| parameter.words) {
                assert!(verb.usage.contains(word) || verb.help.contains(word), "{} {word}", verb.name);
            }
        }
    }
}
