use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// A file or a typed line, kept so that a problem can quote it.
#[derive(Debug)]
pub struct Source {
    /// The file's name; a line typed at the prompt has none.
    pub file: Option<Arc<str>>,
    pub text: String,
}

impl Source {
    /// Takes text as editors and word processors leave it, and evens out what nobody can see.
    pub fn new(file: Option<&str>, text: &str) -> Arc<Self> {
        let is_plain = |character: char| {
            matches!(character, ' '..='~' | '\n' | '©' | '…' | '×' | '→') || character.is_alphabetic()
        };
        let text = if text.chars().all(is_plain) {
            text.to_owned()
        } else {
            let evened: String = (text.replace("\r\n", "\n").chars())
                .filter_map(|character| match character {
                    '\u{feff}' | '\u{200b}' | '\u{ad}' => None,
                    '\r' | '\u{2028}' | '\u{2029}' => Some('\n'),
                    '\n' => Some('\n'),
                    space if space.is_whitespace() => Some(' '),
                    other => Some(other),
                })
                .collect();
            printable(&evened).into_owned()
        };
        let file = file.map(Arc::from);
        Arc::new(Self { file, text })
    }
}

/// Replaces whatever a terminal would obey, or that reorders text, with a visible mark.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_command = |character: char| {
        character.is_control() && character != '\n'
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && text.contains(is_command) {
        Cow::Owned(text.replace('\t', " ").replace(is_command, "\u{fffd}"))
    } else {
        Cow::Borrowed(text)
    }
}

/// A stretch of a source.
#[derive(Clone)]
pub struct Span {
    pub source: Arc<Source>,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn whole(source: Arc<Source>) -> Self {
        let end = source.text.len();
        Self { source, start: 0, end }
    }

    /// Text that comes from no file.
    pub fn typed(text: &str) -> Self {
        Self::whole(Source::new(None, text))
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.start..self.end]
    }

    /// The part at `range`, counted from this span's start.
    pub fn part(&self, range: Range<usize>) -> Self {
        self.at(self.start + range.start..self.start + range.end)
    }

    /// Another stretch of the same source.
    pub fn at(&self, range: Range<usize>) -> Self {
        let (start, end) = (range.start, range.end);
        Self { source: self.source.clone(), start, end }
    }

    pub fn to(&self, last: &Self) -> Self {
        self.at(self.start..last.end)
    }

    pub fn trimmed(&self) -> Self {
        let start = self.end - self.text().trim_start().len();
        self.at(start..start + self.text().trim().len())
    }

    pub fn lines(&self) -> impl Iterator<Item = Self> + '_ {
        let mut next = 0;
        self.text().split('\n').map(move |line| {
            let start = next;
            next += line.len() + 1;
            self.part(start..start + line.len())
        })
    }

    /// The line and column where the span starts, both counted from 1.
    pub fn position(&self) -> (usize, usize) {
        let before = &self.source.text[..self.start];
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        (before.matches('\n').count() + 1, last_line.chars().count() + 1)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.position();
        match &self.source.file {
            Some(file) => write!(formatter, "{file}:{line}:{column}"),
            None => write!(formatter, "column {column}"),
        }
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self}")
    }
}
