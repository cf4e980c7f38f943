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
    /// From each of these offsets in `text`, the offsets in the text as it was given go on from the second.
    shifts: Vec<(usize, usize)>,
    /// For a line that an alias has made, the line that was typed.
    stands_for: Option<Box<Span>>,
}

/// Where a problem is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file's name; a line has none.
    pub file: Option<String>,
    /// The bytes of the text as it was given, or of a file once it has been read as UTF-8.
    pub range: Range<usize>,
    /// The line where it starts, counted from 1.
    pub line: usize,
    /// The character in that line, counted from 1.
    pub column: usize,
}

impl Source {
    /// Takes text as editors and word processors leave it, and evens out what nobody can see.
    pub fn new(file: Option<&str>, given: &str) -> Arc<Self> {
        let is_plain = |character: char| {
            matches!(character, ' '..='~' | '\n' | '©' | '…' | '×' | '→') || character.is_alphabetic()
        };
        let file = file.map(Arc::from);
        if given.chars().all(is_plain) {
            return Arc::new(Self { file, text: given.to_owned(), shifts: Vec::new(), stands_for: None });
        }
        let (mut text, mut shifts) = (String::with_capacity(given.len()), Vec::new());
        for (offset, character) in given.char_indices() {
            let end = offset + character.len_utf8();
            let evened = match character {
                '\u{feff}' | '\u{200b}' | '\u{ad}' => None,
                '\n' if given[..offset].ends_with('\r') => None,
                '\n' | '\r' | '\u{2028}' | '\u{2029}' => Some('\n'),
                space if space.is_whitespace() => Some(' '),
                command if is_command(command) => Some(char::REPLACEMENT_CHARACTER),
                other => Some(other),
            };
            text.extend(evened);
            if evened.map(char::len_utf8) != Some(character.len_utf8()) {
                shifts.push((text.len(), end));
            }
        }
        Arc::new(Self { file, text, shifts, stands_for: None })
    }

    /// For a line that is made of text which has been evened out already.
    pub fn of_line(text: String, stands_for: Option<&Span>) -> Arc<Self> {
        Arc::new(Self { file: None, text, shifts: Vec::new(), stands_for: stands_for.cloned().map(Box::new) })
    }

    fn given_offset(&self, offset: usize) -> usize {
        let shift = self.shifts[..self.shifts.partition_point(|(own, _)| *own <= offset)].last();
        shift.map_or(offset, |(own, given)| given + offset - own)
    }
}

fn is_command(character: char) -> bool {
    character.is_control() && character != '\n'
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Replaces whatever a terminal would obey, or that reorders text, with a visible mark.
pub fn printable(text: &str) -> Cow<'_, str> {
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

    pub fn location(&self) -> Location {
        if let Some(typed) = &self.source.stands_for {
            return typed.location();
        }
        let ((line, column), source) = (self.position(), &self.source);
        let range = source.given_offset(self.start)..source.given_offset(self.end);
        Location { file: source.file.as_deref().map(str::to_owned), range, line, column }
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
