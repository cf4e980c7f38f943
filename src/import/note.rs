//! What an import tells the file's owner to check.

use std::fmt;

/// Something in the file that was flawed, guessed at or left out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    /// The line of the file, counted from 1.
    pub line: Option<usize>,
    /// What was found there.
    pub kind: NoteKind,
}

impl fmt::Display for Note {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(formatter, "line {line}: ")?;
        }
        self.kind.fmt(formatter)
    }
}

/// What a [`Note`] is about.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NoteKind {
    /// No row covers some rolls.
    #[error("`{table}` has a gap: no row covers {rolls}, so rolling that is an error")]
    Gap {
        /// The table's name.
        table: String,
        /// The rolls, such as `4-5`.
        rolls: String,
    },
    /// Two rows cover the same rolls.
    #[error("`{table}` has an overlap: rolling {rolls} gives both `{first}` and `{second}`")]
    Overlap {
        /// The table's name.
        table: String,
        /// The rolls, such as `4-5`.
        rolls: String,
        /// How the other row begins.
        first: String,
        /// How this row begins.
        second: String,
    },
    /// A row has no roll that can be read.
    #[error("`{row}` in `{table}` has no readable roll, so it is listed but never rolled")]
    NeverRolled {
        /// The table's name.
        table: String,
        /// How the row begins.
        row: String,
    },
    /// A row lies beyond what the dice can show.
    #[error("row {rolls} of `{table}` is never rolled on {dice}")]
    OutOfReach {
        /// The table's name.
        table: String,
        /// The row's rolls.
        rolls: String,
        /// The table's dice.
        dice: String,
    },
    /// A table or list was left out.
    #[error("passed over `{table}`: {reason}")]
    PassedOver {
        /// Its title.
        table: String,
        /// Why it cannot be rolled on.
        reason: Unrollable,
    },
    /// The file names no die, and the rows do not settle it.
    #[error("no die is named, so {0} was taken from the rows")]
    GuessedDice(String),
    /// The first row of a list may have been a result.
    #[error("`{0}` was read as a header, not as a row")]
    GuessedHeader(String),
    /// The first row of a list may have been a header.
    #[error("`{0}` was read as a row; if it is a header, change it to `Result`")]
    GuessedRow(String),
    /// A column of numbers may have meant something else.
    #[error("the column `{0}` was read as how likely each row is")]
    GuessedWeights(String),
    /// A row has more cells than the header.
    #[error("this row has more cells than the header; the rest were joined to its last cell")]
    ExtraCells,
    /// A line that might have been a row was read as part of the one before.
    #[error("`{0}` was read as part of the row above it")]
    Joined(String),
    /// Text that is in no table was left out.
    #[error("passed over `{0}`, which is in no table")]
    StrayText(String),
    /// A row rolls on a table that is elsewhere.
    #[error("`{0}` refers to a table that is not in this file, so it stays as text")]
    UnknownTable(String),
    /// Foundry would strike out each result once drawn.
    #[error("Foundry draws from `{0}` without replacement; here a row can come up again")]
    Replacement(String),
}

impl NoteKind {
    pub(super) fn at(self, line: usize) -> Note {
        Note { line: Some(line), kind: self }
    }
}

/// Why a table was passed over.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unrollable {
    /// There is only a header.
    #[error("it has no rows")]
    Empty,
    /// Nothing says which roll gives which row.
    #[error("it has no rolls, such as `1` or `2-3`")]
    NoRolls,
    /// The rows have numbers that suit no die.
    #[error("its numbers suit no die; name one in its header, such as `2d6`")]
    NoDice,
    /// The formula needs more than dice.
    #[error("its formula `{0}` is not a plain sum of dice")]
    Formula(String),
    /// A few rows are far wider than the rest.
    #[error("most of its rows are far shorter than its widest")]
    Ragged,
    /// It is HTML inside Markdown.
    #[error("it is written in HTML; make it a pipe table")]
    Html,
}

/// Enough of a text to know it by.
pub(super) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 40;
    let mut characters = text.trim().chars();
    let mut start: String = characters.by_ref().take(LENGTH).collect();
    start.extend(characters.next().map(|_| '…'));
    start.replace(char::is_control, " ")
}
