//! The text of a cell.

use std::ops::Range;

use super::dice::Dice;

/// Words, some of which stand for a further roll.
#[derive(Debug, Clone, Default)]
pub(super) struct Text {
    words: String,
    /// In order. The words that each covers are shown if it cannot be rolled.
    pub inserts: Vec<(Range<usize>, Insert)>,
}

/// A roll inside a row.
#[derive(Debug, Clone)]
pub(super) enum Insert {
    Dice(Dice),
    Table { id: String, filters: Vec<&'static str> },
}

impl Insert {
    pub fn table(id: impl Into<String>) -> Self {
        Self::Table { id: id.into(), filters: Vec::new() }
    }
}

impl Text {
    /// Reads `Name ### description`, which table importers for Foundry made a convention.
    pub fn described(words: &str) -> Self {
        words.replacen(" ### ", "\n", 1).as_str().into()
    }

    pub fn as_str(&self) -> &str {
        self.words.trim()
    }

    /// The words that the ranges of `inserts` index.
    pub fn untrimmed(&self) -> &str {
        &self.words
    }

    pub fn is_empty(&self) -> bool {
        self.inserts.is_empty() && self.as_str().is_empty()
    }

    pub fn push(&mut self, words: &str) {
        self.words.push_str(words);
    }

    pub fn push_insert(&mut self, words: &str, insert: Insert) {
        let start = self.words.len();
        self.push(words);
        self.inserts.push((start..self.words.len(), insert));
    }

    pub fn append(&mut self, separator: &str, other: Self) {
        if !self.words.is_empty() {
            self.push(separator);
        }
        let shift = self.words.len();
        self.push(&other.words);
        let inserts = other.inserts.into_iter();
        self.inserts.extend(inserts.map(|(at, insert)| (at.start + shift..at.end + shift, insert)));
    }
}

impl From<&str> for Text {
    fn from(words: &str) -> Self {
        Self { words: words.to_owned(), inserts: Vec::new() }
    }
}
