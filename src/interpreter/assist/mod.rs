//! What could come next in a line that is being typed. Nothing here runs a command or a script.

mod complete;
mod facts;
mod form;
mod hint;
mod marks;
mod offers;
mod reader;
mod usage;
mod view;

use std::ops::Range;

use super::Interpreter;
use reader::Reader;
pub(super) use view::Preview;

/// The ways to finish the word before the cursor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// The byte where the text to replace starts. It ends at the cursor.
    pub start: usize,
    /// In the order of their replacements.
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

impl Interpreter {
    /// How the word at the end of `typed`, the text before the cursor, could be finished.
    ///
    /// Like [`hint`](Self::hint) and [`highlight`](Self::highlight), this rolls nothing, changes
    /// nothing, and sees files that were saved since the last line.
    ///
    /// ```
    /// let completions = spellwright::Interpreter::builder().build().complete("roll d6; simu");
    /// assert_eq!((completions.start, &*completions.candidates[0].replacement), (9, "simulate "));
    /// ```
    pub fn complete(&self, typed: &str) -> Completions {
        let view = self.view();
        Reader::at_end(self, &view, typed)
            .map(|cursor| cursor.completions(Some(&*self.files)))
            .unwrap_or(Completions { start: typed.len(), candidates: Vec::new() })
    }

    /// What to show after `typed`.
    pub fn hint(&self, typed: &str) -> Option<Hint> {
        hint::hint(self, &self.view(), typed)
    }

    /// The parts of `line`, in order and not overlapping. Its last word may be unfinished, so that
    /// is never a mistake.
    pub fn highlight(&self, line: &str) -> Vec<Highlight> {
        Reader::highlights(self, &self.view(), line)
    }
}
