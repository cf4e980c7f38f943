//! Things by name that a layer can remove.

use std::fmt::Display;
use std::ops::Deref;

use crate::diagnostic::{Name, NameMap, Problem, Result};
use crate::syntax::Word;

/// Closing the gap at each removal would move everything after it, so the last thing fills the gap,
/// and `restore_order` sorts them out once.
pub struct Declared<T> {
    things: NameMap<T>,
    /// When each was declared.
    ranks: Vec<usize>,
    next_rank: usize,
}

impl<T> Default for Declared<T> {
    fn default() -> Self {
        Self { things: NameMap::default(), ranks: Vec::new(), next_rank: 0 }
    }
}

impl<T> Deref for Declared<T> {
    type Target = NameMap<T>;

    fn deref(&self) -> &NameMap<T> {
        &self.things
    }
}

impl<T: Default> Declared<T> {
    pub fn get_or_default(&mut self, name: &Name) -> &mut T {
        if !self.things.contains_key(name) {
            self.insert(name.clone(), T::default());
        }
        &mut self.things[name]
    }
}

impl<T> Declared<T> {
    /// A replacement keeps the place of what it replaces, and gives that back.
    pub fn insert(&mut self, name: Name, thing: T) -> Option<T> {
        let earlier = self.things.insert(name, thing);
        if earlier.is_none() {
            self.ranks.push(self.next_rank);
            self.next_rank += 1;
        }
        earlier
    }

    pub fn remove(&mut self, name: &Name) -> Option<T> {
        let (index, _, thing) = self.things.swap_remove_full(name)?;
        self.ranks.swap_remove(index);
        Some(thing)
    }

    /// The thing called `name`, or else a problem, which searches for a suggestion if `suggests`.
    pub fn existing(&mut self, name: &Word, what: impl Display, suggests: bool) -> Result<&mut T> {
        match self.things.get_index_of(&name.name) {
            Some(index) => Ok(&mut self.things[index]),
            None => Err(self.unknown(name, what, suggests)),
        }
    }

    /// As `existing`, and removes it.
    pub fn take(&mut self, name: &Word, what: impl Display, suggests: bool) -> Result<T> {
        self.remove(&name.name).ok_or_else(|| self.unknown(name, what, suggests))
    }

    fn unknown(&mut self, name: &Word, what: impl Display, suggests: bool) -> Problem {
        let candidates = suggests.then(|| {
            self.restore_order();
            self.things.keys()
        });
        Problem::unknown(what, name.as_str(), candidates.into_iter().flatten()).at(&name.span)
    }

    pub fn get_mut(&mut self, name: &Name) -> Option<&mut T> {
        self.things.get_mut(name)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.things.values_mut()
    }

    pub fn restore_order(&mut self) {
        if self.ranks.is_sorted() {
            return;
        }
        let mut ranked: Vec<_> = self.ranks.drain(..).zip(self.things.drain(..)).collect();
        ranked.sort_unstable_by_key(|(rank, _)| *rank);
        (self.ranks, self.things) = ranked.into_iter().unzip();
    }

    pub fn into_map(mut self) -> NameMap<T> {
        self.restore_order();
        self.things
    }
}
