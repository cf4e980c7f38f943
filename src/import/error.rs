//! Why a file could not be imported.

use super::Note;

/// Why a file could not be imported.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ImportError {
    /// The extension is not that of a table file.
    #[error("`{file_name}` is not a kind of file that tables can be read from")]
    UnknownFormat {
        /// The name as given.
        file_name: String,
    },
    /// Nothing in the file can be rolled on.
    #[error("there is no table to roll on in this file")]
    NoTables {
        /// What was passed over, and why.
        notes: Vec<Note>,
    },
    /// A quoted cell swallows the rows after it.
    #[error("a cell opens with a quotation mark that is never closed")]
    UnclosedQuote {
        /// Where the cell's row begins.
        line: usize,
    },
    /// The JSON is broken, or a field holds the wrong kind of value.
    #[error("this JSON cannot be read: {problem}")]
    BadJson {
        /// Where reading stopped.
        line: usize,
        /// What was wrong there.
        problem: String,
    },
    /// The JSON is sound, but holds something else.
    #[error("this JSON is neither a Foundry roll table nor a Tracery grammar")]
    UnknownJson,
    /// A Tracery rule pushes or pops a symbol.
    #[error("`{symbol}` uses the Tracery action `{action}`, but tables cannot remember a result")]
    TraceryAction {
        /// Where the rule is.
        line: usize,
        /// The symbol that has the rule.
        symbol: String,
        /// The action as written.
        action: String,
    },
    /// A Tracery rule uses a modifier that has no matching filter.
    #[error("`{symbol}` uses the unknown Tracery modifier `.{modifier}`")]
    TraceryModifier {
        /// Where the rule is.
        line: usize,
        /// The symbol that has the rule.
        symbol: String,
        /// The modifier as written.
        modifier: String,
    },
    /// Every row of a table leads to another roll, for ever.
    #[error("a roll on `{table}` would never finish")]
    Endless {
        /// Where the table begins.
        line: usize,
        /// The table's name.
        table: String,
    },
}

impl ImportError {
    /// The line of the file at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        match self {
            Self::UnknownFormat { .. } | Self::UnknownJson => None,
            Self::NoTables { notes } => notes.first()?.line,
            Self::UnclosedQuote { line }
            | Self::BadJson { line, .. }
            | Self::TraceryAction { line, .. }
            | Self::TraceryModifier { line, .. }
            | Self::Endless { line, .. } => Some(*line),
        }
    }

    /// What to do about it.
    pub fn help(&self) -> Option<String> {
        let help = match self {
            Self::UnknownFormat { .. } => "save it as .md, .csv, .tsv, .txt or .json",
            Self::NoTables { notes } if !notes.is_empty() => {
                let reasons: Vec<_> = notes.iter().take(5).map(Note::to_string).collect();
                return Some(reasons.join("\n"));
            }
            Self::NoTables { .. } => "a table needs rows with rolls such as `1` or `2-3`, under a die such as `d6`",
            Self::UnclosedQuote { .. } => "close the quotation, or remove the mark",
            Self::BadJson { .. } => return None,
            Self::UnknownJson => "a roll table has a list of `results`; a grammar gives each symbol a list of texts",
            Self::TraceryAction { .. } => "refer to the symbol directly, as `#name#`; each use is then rolled afresh",
            Self::TraceryModifier { .. } => {
                "the modifiers are a, s, ed, capitalize, capitalizeAll, uppercase and lowercase"
            }
            Self::Endless { .. } => "give it a row that does not lead back to it",
        };
        Some(help.to_owned())
    }
}
