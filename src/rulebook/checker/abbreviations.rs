//! Finds an entry by the first words of its name, without reading every name each time.

use rustc_hash::FxHashMap;

use crate::diagnostic::Name;
use crate::rulebook::Rulebook;

#[derive(Default)]
pub(super) struct Abbreviations {
    /// By kind, the names that have enough words to be shortened, in order of their keys.
    long_names: FxHashMap<usize, Vec<Name>>,
    found: FxHashMap<(usize, String), Option<Name>>,
}

impl Abbreviations {
    /// The one entry whose name begins with these two or more whole words, if none is called just that.
    pub fn full_name(&mut self, rules: &Rulebook, kind: usize, start: &str) -> Option<Name> {
        let entries = &rules.entries[kind];
        let start = Some(Name::key_of(start)).filter(|start| !entries.contains_key(start.as_str()))?;
        let names = self.long_names.entry(kind).or_insert_with(|| {
            let is_long = |name: &&Name| name.as_str().matches(' ').nth(1).is_some();
            let mut names: Vec<_> = entries.keys().filter(is_long).cloned().collect();
            names.sort_unstable();
            names
        });
        let found = self.found.entry((kind, start)).or_insert_with_key(|(_, start)| {
            let from = &names[names.partition_point(|name| name.key() < start.as_str())..];
            let mut longer = (from.iter().take_while(|name| name.key().starts_with(start)))
                .filter(|name| can_be_cut_at(name, start.len()));
            longer.next().filter(|_| longer.next().is_none()).cloned()
        });
        found.clone()
    }
}

/// Whether a word other than the first and the last ends `length` bytes into the name's key.
fn can_be_cut_at(name: &Name, length: usize) -> bool {
    let (all_but_last, _) = name.as_str().rsplit_once(' ').unwrap_or_default();
    let ends = all_but_last.split(' ').scan(0, |end, word| {
        *end += Name::key_of(word).len();
        Some(*end)
    });
    ends.skip(1).find(|&end| end >= length) == Some(length)
}
