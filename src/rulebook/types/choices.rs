//! The words of a type such as `a | b | c`.

use std::ops::Deref;

use crate::diagnostic::Name;
use crate::syntax::parse_integer;

/// The options in the order declared, with their positions sorted two ways for searching.
#[derive(Clone, Debug, PartialEq)]
pub struct Choices {
    options: Box<[Name]>,
    by_spelling: Box<[usize]>,
    by_key: Box<[usize]>,
    numbers: usize,
}

impl Choices {
    pub fn new(options: Box<[Name]>) -> Self {
        let sorted = |text: fn(&Name) -> &str| {
            let mut positions: Box<[usize]> = (0..options.len()).collect();
            positions.sort_by_key(|&position| text(&options[position]));
            positions
        };
        let numbers = options.iter().filter(|option| parse_integer(option.as_str()).is_some()).count();
        Self { numbers, by_spelling: sorted(Name::as_str), by_key: sorted(Name::key), options }
    }

    pub fn has_numbers(&self) -> bool {
        self.numbers > 0
    }

    pub fn has_words(&self) -> bool {
        self.numbers < self.options.len()
    }

    /// The option that `text` names. A number has to be spelled exactly, since a key drops its sign.
    pub fn find(&self, text: &str) -> Option<&Name> {
        self.search(&self.by_spelling, Name::as_str, text).or_else(|| {
            self.search(&self.by_key, Name::key, &Name::key_of(text)).filter(|_| parse_integer(text).is_none())
        })
    }

    fn search(&self, positions: &[usize], text: fn(&Name) -> &str, wanted: &str) -> Option<&Name> {
        let first = positions.partition_point(|&position| text(&self.options[position]) < wanted);
        Some(&self.options[*positions.get(first)?]).filter(|option| text(option) == wanted)
    }
}

impl Deref for Choices {
    type Target = [Name];

    fn deref(&self) -> &[Name] {
        &self.options
    }
}
