//! The file being read.

use std::path::Path;

/// A file's text with plain line ends and spaces, and the means to find a line in it.
pub(super) struct Source {
    /// The file's name without folder or extension.
    pub stem: String,
    pub text: String,
    line_ends: Vec<usize>,
}

impl Source {
    pub fn new(file_name: &str, text: &str) -> Self {
        let stem = Path::new(file_name).file_stem().unwrap_or_default();
        let text: String = text
            .replace("\r\n", "\n")
            .chars()
            .filter_map(|character| match character {
                '\r' => Some('\n'),
                '\u{a0}' | '\u{2007}' | '\u{2009}' | '\u{202f}' | '\u{c}' => Some(' '),
                '\u{200b}' | '\u{feff}' | '\u{1a}' | '\0' => None,
                other => Some(other),
            })
            .collect();
        Self {
            stem: stem.to_string_lossy().into_owned(),
            line_ends: text.match_indices('\n').map(|(at, _)| at).collect(),
            text,
        }
    }

    /// The line, counted from 1, that holds a byte of the text.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset) + 1
    }

    /// The line on which a slice of the text begins.
    pub fn line_of(&self, slice: &str) -> usize {
        let start = self.text.as_ptr().addr();
        self.line_at(slice.as_ptr().addr().saturating_sub(start))
    }
}
