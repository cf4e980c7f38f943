//! Which definition of a function applies. Each overrides the earlier ones of its name, and one
//! inside an entry counts only while that entry is in force.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::rulebook::{EntryId, Rulebook};

/// Names and definitions go by their indexes, the latter among the rulebook's functions.
pub struct Overrides {
    /// Each name's definitions, oldest first.
    names: IndexMap<Arc<str>, Vec<u32>, FxBuildHasher>,
    /// The name of each definition.
    name_of: Vec<u32>,
    /// By name and entry, or by name alone for those outside any entry, oldest first.
    within: FxHashMap<(u32, Option<EntryId>), Vec<u32>>,
}

impl Overrides {
    pub(super) fn new(rules: &Rulebook) -> Self {
        let mut overrides = Self { names: IndexMap::default(), name_of: Vec::new(), within: FxHashMap::default() };
        for (definition, index) in rules.functions.iter().zip(0..) {
            let known = overrides.names.entry(definition.key());
            let name = known.index() as u32;
            known.or_default().push(index);
            overrides.name_of.push(name);
            overrides.within.entry((name, definition.entry)).or_default().push(index);
        }
        overrides
    }

    pub fn named(&self, name: &str) -> Option<u32> {
        self.names.get_index_of(name).map(|index| index as u32)
    }

    /// The names that a script can call, with their indexes.
    pub fn numbered_names(&self) -> impl Iterator<Item = (&str, u32)> {
        self.names.keys().map(|name| &**name).zip(0..).filter(|(name, _)| !name.contains(' '))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.numbered_names().map(|(name, _)| name)
    }

    pub fn name_of(&self, definition: u32) -> u32 {
        self.name_of[definition as usize]
    }

    pub fn definitions(&self, name: u32) -> &[u32] {
        &self.names[name as usize]
    }

    /// The newest definition of the name before `ceiling` that is outside any entry, or in one of `entries`.
    pub fn newest(&self, name: u32, ceiling: u32, entries: impl IntoIterator<Item = EntryId>) -> Option<u32> {
        let newest = |entry| {
            let definitions = self.within.get(&(name, entry))?;
            definitions[..definitions.partition_point(|&definition| definition < ceiling)].last().copied()
        };
        entries.into_iter().map(Some).chain([None]).filter_map(newest).max()
    }
}
