//! What a built-in verb is. The interpreter is handed its verbs, and knows none of them by name.

use super::{Interpreter, Report};
use crate::diagnostic::{Name, Result};
use crate::line::{Parameter, Reach, Request, Signature};
use crate::play::Action;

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

pub(super) struct Verbs {
    verbs: Vec<&'static Verb>,
    /// In the same order.
    pub signatures: Vec<Signature>,
}

impl Verbs {
    pub fn new(verbs: Vec<&'static Verb>) -> Self {
        Self { signatures: verbs.iter().map(|verb| verb.signature).collect(), verbs }
    }

    pub fn named(&self, name: &Name) -> Option<&Signature> {
        self.signatures.iter().find(|verb| verb.name == name.key())
    }

    pub fn of(&self, signature: &Signature) -> &'static Verb {
        self.verbs.iter().find(|verb| verb.signature.name == signature.name).expect("every signature is a verb's")
    }
}
