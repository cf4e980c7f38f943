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
use super::verb::{Verb, Verbs};
use crate::line::{Operand, Parameter, Reach};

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

pub(super) static ALL: LazyLock<Verbs> =
    LazyLock::new(|| Verbs::new(GROUPS.into_iter().flat_map(|(_, verbs)| verbs).collect()));

#[cfg(feature = "cli")]
impl super::Interpreter {
    /// The built-in verbs and the bundled games.
    pub(crate) fn first_words() -> impl Iterator<Item = &'static str> {
        ALL.signatures.iter().map(|verb| verb.name).chain(crate::load::bundled_games())
    }

    /// Whether `verb` is a built-in one that is followed by a path.
    pub(crate) fn takes_path(verb: &str) -> bool {
        let verb = ALL.signatures.iter().find(|own| own.name.eq_ignore_ascii_case(verb));
        verb.is_some_and(|verb| verb.takes(Operand::Path) || verb.position_of(Operand::Layer) == Some(0))
    }
}
