//! Gives tables and columns names that the engine can tell apart.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::dice::Dice;
use super::table::Table;

const LONGEST_NAME: usize = 80;

/// All that a file offers to name a table by.
#[derive(Debug, Clone, Default)]
pub(super) struct Title {
    /// What other rows of the file refer to it as.
    pub id: Option<String>,
    /// A name that its author chose for it alone.
    pub name: Option<String>,
    /// The headings over it, outermost first, each from [`heading`].
    pub headings: Vec<String>,
    /// A header that tells it from its neighbours.
    pub label: String,
}

impl Title {
    /// Its possible names, best first.
    pub fn candidates(&self, file_stem: &str) -> Vec<String> {
        let mut headings = self.headings.iter().rev().filter(|text| is_name(text));
        let label = &self.label;
        let mut names: Vec<_> = self.name.iter().cloned().collect();
        match headings.next() {
            Some(own) => {
                names.push(own.clone());
                names.extend(headings.next().map(|outer| format!("{outer} {own}")));
                names.extend(is_name(label).then(|| format!("{own} {label}")));
            }
            None if names.is_empty() => names.extend([file_stem.to_owned(), label.clone()]),
            None => {}
        }
        names.iter().map(|name| tidy(name)).filter(|name| is_name(name)).collect()
    }
}

/// A heading without its dice: `Weather (2d6):` is `Weather`.
pub(super) fn heading(text: &str) -> String {
    let mut text = tidy(text);
    if let Some((_, at)) = Dice::find(&text) {
        let before = text[..at.start].trim_end();
        let before = ["Roll", "roll", "dice:"]
            .iter()
            .find_map(|word| before.strip_suffix(word).filter(|rest| !rest.ends_with(char::is_alphanumeric)))
            .unwrap_or(before);
        let after = &text[at.end..];
        text = match (before.strip_suffix(['(', '[']), after.strip_prefix([')', ']'])) {
            (Some(before), Some(after)) => format!("{before} {after}"),
            _ => format!("{before} {after}"),
        };
    }
    tidy(text.trim_matches([' ', ':', '.', '…', ',', '-', '–', '—', '#', '=', '*']))
}

/// A name for each table. Tables that would share one all move on to a fuller name.
pub(super) fn of_tables(tables: &[Table], file_stem: &str) -> Vec<String> {
    let candidates: Vec<_> = tables.iter().map(|table| table.title.candidates(file_stem)).collect();
    let mut uses: HashMap<String, usize> = HashMap::new();
    // A fuller name never takes away another table's first choice.
    let mut first_uses = uses.clone();
    for names in &candidates {
        for (rank, name) in names.iter().enumerate() {
            *uses.entry(folded(name)).or_default() += 1;
            *first_uses.entry(folded(name)).or_default() += usize::from(rank == 0);
        }
    }
    distinct(candidates.iter().map(|names| {
        let first = names.first().filter(|name| first_uses[&folded(name)] == 1);
        let fuller = || names.iter().find(|name| uses[&folded(name)] == 1);
        first.or_else(fuller).or(names.first()).map_or("Table", String::as_str).to_owned()
    }))
}

pub(super) fn of_columns(headers: &[String]) -> Vec<String> {
    let names = headers.iter().map(|header| tidy(header));
    distinct(names.map(|name| if is_name(&name) { name } else { "Result".to_owned() }))
}

/// Numbers the second and later uses of a name.
fn distinct(names: impl Iterator<Item = String>) -> Vec<String> {
    let names: Vec<_> = names.collect();
    let mut taken: HashSet<_> = names.iter().map(|name| folded(name)).collect();
    let mut counts: HashMap<String, usize> = HashMap::new();
    let numbered = names.into_iter().map(|name| {
        let count = counts.entry(folded(&name)).or_default();
        *count += 1;
        if *count == 1 {
            return name;
        }
        while !taken.insert(folded(&format!("{name} {count}"))) {
            *count += 1;
        }
        format!("{name} {count}")
    });
    numbered.collect()
}

/// A name's letters and digits, without case. Names that the engine confuses fold alike.
pub(super) fn folded(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "");
    }
    let letters = name.nfkc().flat_map(char::to_lowercase).flat_map(char::to_uppercase);
    letters.filter(|letter| letter.is_alphanumeric() && *letter != 'ʼ').flat_map(char::to_lowercase).collect()
}

fn is_name(text: &str) -> bool {
    text.contains(|letter: char| letter.is_alphanumeric() && letter != 'ʼ')
}

/// One short line, free of the characters that would end a reference to it.
fn tidy(text: &str) -> String {
    let is_break = |letter: char| letter.is_whitespace() || letter.is_control() || "{}|".contains(letter);
    let start: String = text.trim_start().chars().take(LONGEST_NAME).collect();
    let words: Vec<_> = start.split(is_break).filter(|word| !word.is_empty()).collect();
    words.join(" ")
}
