//! What could come next in a line that is being typed. Nothing here runs a command or a script.

mod complete;
mod cursor;
mod facts;
mod hint;
mod marks;
mod offers;
mod operands;

use std::ops::Range;

pub use complete::{Surroundings, complete};
pub use cursor::highlight;
pub use hint::hint;

/// The ways to finish the word before the cursor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// The byte where the text to replace starts. It ends at the cursor.
    pub start: usize,
    /// What the acting character has comes first, and otherwise they are in the order of their replacements.
    pub candidates: Vec<Candidate>,
}

/// One way to finish a word.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    /// The text to put in the line, which ends in a space if the word is then whole.
    pub replacement: String,
    /// The text to show in a list.
    pub label: String,
}

/// Something to show after a line that is being typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hint {
    /// The rest of the only word that fits.
    Ending(String),
    /// What may come next, such as `ARCANUM [pd=N]`.
    Advice(String),
}

/// A stretch of a line that deserves a colour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Highlight {
    /// Its bytes in the line.
    pub range: Range<usize>,
    /// What it is.
    pub part: Part,
}

/// What a word does in a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// A built-in verb, a game's command or an alias.
    Verb,
    /// A word such as `as` or `for`.
    Keyword,
    /// A game, an entry, a choice, a table or a character.
    Name,
    /// A flag, or the name in `name=value` and `+2name`.
    Parameter,
    /// Dice or a number.
    Number,
    /// Text in quotes.
    Text,
    /// `#` and what follows.
    Comment,
    /// A word that the line would fail on.
    Mistake,
}
