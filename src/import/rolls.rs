//! The rolls that give a row, as books print them.

use std::fmt;

/// A run of numbers, both ends included. An open end is the least or greatest `i64`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Span {
    pub low: i64,
    pub high: i64,
}

impl Span {
    pub fn new(low: impl Into<i64>, high: impl Into<i64>) -> Self {
        Self { low: low.into(), high: high.into() }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let shared = Self::new(self.low.max(other.low), self.high.min(other.high));
        (shared.low <= shared.high).then_some(shared)
    }

    /// The smallest span that holds them all.
    pub fn hull(spans: impl IntoIterator<Item = Self>) -> Option<Self> {
        let widen = |all: Self, next: Self| Self::new(all.low.min(next.low), all.high.max(next.high));
        spans.into_iter().reduce(widen)
    }

    /// The ends that are not open.
    pub fn ends(self) -> impl Iterator<Item = i64> {
        let ends = [self.low, self.high].into_iter();
        ends.filter(|&end| end != i64::MIN && end != i64::MAX)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.low, self.high) {
            (i64::MIN, high) => write!(formatter, "<={high}"),
            (low, i64::MAX) => write!(formatter, "{low}+"),
            (low, high) if low == high => write!(formatter, "{low}"),
            (low, high) => write!(formatter, "{low}-{high}"),
        }
    }
}

/// One or more spans, rising and apart.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Rolls(Vec<Span>);

const DASHES: &[&str] = &["--", "-", "–", "—", "−", "‐", "‑", "‒", "－"];
const THROUGH: &[&str] = &["to", "...", "..", "…", "~", "～", "〜"];
const UP_TO: &str = "up to";
const MINUS: &[&str] = &["-", "−", "–"];
const OR_MORE: &[&str] = &["+", "or more", "or higher", "or above", "or greater", "and up", "and above"];
const OR_LESS: &[&str] = &["or less", "or lower", "or below", "or fewer", "and below", "and under"];

impl Rolls {
    /// Reads a cell that holds nothing else.
    pub fn parse(cell: &str) -> Option<Self> {
        let cell = cell.trim().trim_start_matches(['\'', '(', '[']);
        // Most cells are a plain number or plain words, and each is asked about several times.
        if let Ok(number) = cell.parse::<i32>() {
            return Some(Span::new(number, number).into());
        } else if cell.starts_with(char::is_alphabetic) && skip(cell, &[UP_TO]).is_none() {
            return None;
        }
        let (rolls, rest) = Self::scan(cell)?;
        match rest.trim() {
            // Spreadsheets may give a whole number decimals.
            "" | "." | ":" | ")" | "]" | ".0" | ".00" | ",0" => Some(rolls),
            "%" if !rolls.is_single() => Some(rolls),
            rest if DASHES.contains(&rest) && rolls.is_single() => Some(Span::new(i64::MIN, rolls.low()).into()),
            _ => None,
        }
    }

    /// Splits a line such as `2-3. A bell` into its rolls and its text.
    pub fn split(line: &str) -> Option<(Self, &str)> {
        let line = line.trim();
        // A range is spaced on both sides of its dash or on neither, unlike `2 -2 to hit`.
        let is_signed = |text: &str| skip(text, MINUS).is_some_and(|rest| rest.starts_with(char::is_numeric));
        if line.split_once(' ').is_some_and(|(_, text)| is_signed(text)) {
            return Self::split_first_word(line);
        }
        let (rolls, rest) = Self::scan(line.strip_prefix(['(', '[']).unwrap_or(line))?;
        let text = rest.strip_prefix(['.', ':', ')', ']', '-', '–', '—']).unwrap_or(rest);
        let punctuated = text.len() < rest.len() && text.starts_with(char::is_alphabetic) && !rest.starts_with('-');
        let is_apart = text.is_empty() || text.starts_with(char::is_whitespace) || punctuated;
        is_apart.then(|| (rolls, unmarked(text)))
    }

    /// Splits after the first word, so that `1 - 3 wolves` is row 1.
    pub fn split_first_word(line: &str) -> Option<(Self, &str)> {
        let (word, text) = line.split_once(char::is_whitespace)?;
        Some((Self::parse(word)?, unmarked(text)))
    }

    fn scan(text: &str) -> Option<(Self, &str)> {
        let (mut last, mut rest) = span(text)?;
        let mut spans = vec![last];
        while let Some((next, after)) = skip(rest, &[",", "or", "&"]).and_then(span)
            && next.low > last.high
        {
            spans.push(next);
            (last, rest) = (next, after);
        }
        Some((Self(spans), rest))
    }

    pub fn spans(&self) -> &[Span] {
        &self.0
    }

    pub fn low(&self) -> i64 {
        self.0[0].low
    }

    pub fn high(&self) -> i64 {
        self.0[self.0.len() - 1].high
    }

    pub fn is_single(&self) -> bool {
        self.low() == self.high()
    }

    /// Whether these begin just where the others end, on plain dice or on a d66.
    pub fn follows(&self, previous: &Self) -> bool {
        let high = previous.high();
        let step = self.low().saturating_sub(high);
        step == 1
            || (step == 5 && high > 10 && high % 10 == 6)
            || (step == 45 && high % 100 == 66)
            || (self.low() == 0 && matches!(high, 9 | 99 | 999))
    }
}

impl From<Span> for Rolls {
    fn from(span: Span) -> Self {
        Self(vec![span])
    }
}

impl fmt::Display for Rolls {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spans: Vec<_> = self.0.iter().map(Span::to_string).collect();
        formatter.write_str(&spans.join(","))
    }
}

/// A row's text without the mark that sets it off from the rolls.
fn unmarked(text: &str) -> &str {
    let text = text.trim_start();
    let marks = ["- ", "– ", "— ", ": ", "| ", "= "];
    let rest = marks.iter().find_map(|mark| text.strip_prefix(mark));
    rest.unwrap_or(text).trim_start()
}

fn span(text: &str) -> Option<(Span, &str)> {
    let bound = |signs| skip(text, signs).and_then(number);
    if let Some((high, rest)) = bound(&["<=", "≤", UP_TO]) {
        return Some((Span::new(i64::MIN, high), rest));
    } else if let Some((above, rest)) = bound(&["<"]) {
        return Some((Span::new(i64::MIN, above - 1), rest));
    } else if let Some((low, rest)) = bound(&[">=", "≥"]) {
        return Some((Span::new(low, i64::MAX), rest));
    } else if let Some((below, rest)) = bound(&[">"]) {
        return Some((Span::new(below + 1, i64::MAX), rest));
    }

    let (low, rest) = number(text)?;
    if let Some(rest) = skip(rest, OR_LESS) {
        return Some((Span::new(i64::MIN, low), rest));
    }
    let (high, rest) = upper_end(low, rest).unwrap_or((low, rest));
    // The plus of `3 +1 sword` belongs to the sword.
    match skip(rest, OR_MORE).filter(|rest| !rest.starts_with(char::is_alphanumeric)) {
        Some(rest) => Some((Span::new(low, i64::MAX), rest)),
        None => Some((Span::new(low, high), rest)),
    }
}

fn upper_end(low: i64, text: &str) -> Option<(i64, &str)> {
    // A single dash is tried first, so that `-2--1` ends at -1 while `1--3` ends at 3.
    let after_dashes = DASHES.iter().rev().filter_map(|dash| skip(text, &[dash]));
    after_dashes.chain(skip(text, THROUGH)).find_map(|after| {
        let (high, rest) = number(after)?;
        let digits = after[..after.len() - rest.len()].trim().len();
        // `98-00` ends at 100.
        let high = if high == 0 && low > 0 && digits <= 3 { 10_i64.pow(digits as u32) } else { high };
        (low <= high && !rest.starts_with(['d', 'D'])).then_some((high, rest))
    })
}

fn number(text: &str) -> Option<(i64, &str)> {
    let text = text.trim_start();
    let (sign, text) = match skip(text, MINUS) {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    };
    let rest = text.trim_start_matches(|character: char| character.is_ascii_digit());
    let value: i32 = text[..text.len() - rest.len()].parse().ok()?;
    Some((sign * i64::from(value), rest))
}

/// What follows the first of the words that the text begins with, in any case.
fn skip<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
    let text = text.trim_start();
    words.iter().find_map(|word| {
        let (start, rest) = text.split_at_checked(word.len())?;
        start.eq_ignore_ascii_case(word).then_some(rest)
    })
}
