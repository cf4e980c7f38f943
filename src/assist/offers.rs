//! Gathers the names that fit an unfinished word, each spelled so that a line can hold it.

use std::path::Path;

use super::cursor::QUOTES;
use super::{Candidate, Completions};
use crate::diagnostic::{Name, printable};
use crate::rulebook::Files;
use crate::syntax::command::RESERVED_WORDS;

pub(super) struct Offers<'line> {
    start: usize,
    /// What has been typed, without its opening quote.
    word: &'line str,
    key: String,
    is_quoted: bool,
    candidates: Vec<Candidate>,
    /// The keys of the names that come first.
    preferred: Vec<String>,
}

impl<'line> Offers<'line> {
    /// For the word from `start` to the end of `typed`.
    pub fn new(typed: &'line str, start: usize) -> Self {
        let word = typed[start..].strip_prefix(QUOTES).unwrap_or(&typed[start..]);
        let is_quoted = start + word.len() < typed.len();
        Self { start, word, key: Name::key_of(word), is_quoted, candidates: Vec::new(), preferred: Vec::new() }
    }

    pub fn is_quoted(&self) -> bool {
        self.is_quoted
    }

    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    fn fits(&self, name: &Name) -> bool {
        // A dash counts for nothing in a name, but no name starts with one.
        name.key().starts_with(&self.key) && !self.word.starts_with('-')
    }

    /// Words of the language, such as `for` or `draws=`.
    pub fn words<'word>(&mut self, words: impl IntoIterator<Item = &'word str>) {
        words.into_iter().for_each(|word| self.exactly(word, if word.ends_with('=') { "" } else { " " }));
    }

    /// Names in an expression, where a comma or an operator may follow.
    pub fn identifiers<'word>(&mut self, names: impl IntoIterator<Item = &'word str>) {
        names.into_iter().for_each(|name| self.exactly(name, ""));
    }

    fn exactly(&mut self, word: &str, ending: &str) {
        if !self.is_quoted && word.to_lowercase().starts_with(&self.word.to_lowercase()) {
            self.push(format!("{word}{ending}"), word.to_owned());
        }
    }

    pub fn names<'name>(&mut self, names: impl IntoIterator<Item = &'name Name>) {
        self.names_then(names, " ");
    }

    /// Names in lower case, which is how people type them, each followed by `ending`.
    pub fn names_then<'name>(&mut self, names: impl IntoIterator<Item = &'name Name>, ending: &str) {
        names.into_iter().for_each(|name| self.name(name, str::to_lowercase, ending));
    }

    pub fn prefer(&mut self, name: &str) {
        self.preferred.push(Name::key_of(name));
    }

    /// Names that keep their capitals.
    pub fn characters<'name>(&mut self, names: impl IntoIterator<Item = &'name Name>, ending: &str) {
        names.into_iter().for_each(|name| self.name(name, str::to_owned, ending));
    }

    fn name(&mut self, name: &Name, cased: fn(&str) -> String, ending: &str) {
        if !self.fits(name) {
            return;
        }
        let word = cased(&name.typed());
        let is_reserved = ending != "=" && RESERVED_WORDS.iter().any(|reserved| name.matches(reserved));
        let needs_quotes = self.is_quoted || is_reserved || word.contains([';', ',', '|', '=', '#']);
        let written = if needs_quotes { format!("\"{name}\"") } else { word.clone() };
        self.push(written + ending, word + ending.trim_end());
    }

    /// What is in the folder that the word has got to. A hidden file has to be asked for by its dot.
    pub fn paths(&mut self, files: &dyn Files) {
        let (folder, begun) = self.word.split_at(self.word.rfind(std::path::is_separator).map_or(0, |slash| slash + 1));
        let listed = files.list(Path::new(if folder.is_empty() { "." } else { folder }));
        for path in listed.ok().flatten().unwrap_or_default() {
            let Some(name) = path.file_name().and_then(|name| name.to_str()) else { continue };
            if !name.starts_with(begun) || begun.is_empty() && name.starts_with('.') || name.contains(QUOTES) {
                continue;
            }
            let needs_quotes = self.is_quoted || name.contains([' ', ';', '#', '=', '|']);
            let quote = if needs_quotes { "\"" } else { "" };
            match files.list(&path) {
                Ok(None) => self.push(format!("{quote}{folder}{name}{quote} "), name.to_owned()),
                _ => self.push(format!("{quote}{folder}{name}/"), format!("{name}/")),
            }
        }
    }

    fn push(&mut self, replacement: String, label: String) {
        if printable(&replacement) == replacement && !replacement.contains('\n') {
            self.candidates.push(Candidate { replacement, label });
        }
    }

    pub fn finish(mut self) -> Completions {
        self.candidates.sort_unstable();
        self.candidates.dedup();
        if !self.preferred.is_empty() {
            self.candidates.sort_by_cached_key(|candidate| !self.preferred.contains(&Name::key_of(&candidate.label)));
        }
        Completions { start: self.start, candidates: self.candidates }
    }
}
