//! Lists and maps. Each knows its own size, so that limits hold without a walk through it.

use std::hash::{Hash, Hasher};

use ecow::EcoString;

use super::Value;
use crate::diagnostic::{Limit, Result};

/// The size of a value with all its parts, each counted as often as it appears.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub bytes: usize,
    /// How many parts are undecided, or lie elsewhere in their run.
    pub loose: u32,
    /// At least the levels of values inside values.
    depth: u32,
}

impl Size {
    #[inline]
    pub(super) fn of_bytes(bytes: usize) -> Self {
        Self { bytes: size_of::<Value>() + bytes, loose: 0, depth: 0 }
    }

    pub(super) fn loosened(self) -> Self {
        Self { loose: self.loose + 1, ..self }
    }

    #[inline]
    fn add(&mut self, part: Self) {
        self.bytes += part.bytes;
        self.loose = self.loose.wrapping_add(part.loose);
        self.depth = self.depth.max(part.depth + 1);
    }

    #[inline]
    fn subtract(&mut self, part: Self) {
        self.bytes -= part.bytes;
        self.loose = self.loose.wrapping_sub(part.loose);
    }

    /// The limit that a list or map of this size and so many items would pass.
    #[inline(always)]
    fn passed(self, items: usize) -> Option<Limit> {
        let amounts =
            [(Limit::ListLength, items), (Limit::Nesting, self.depth as usize), (Limit::ScriptMemory, self.bytes)];
        amounts.into_iter().find(|(limit, amount)| *amount > limit.most()).map(|(limit, _)| limit)
    }

    #[inline]
    fn check(self, items: usize) -> Result<()> {
        self.passed(items).map_or(Ok(()), |limit| Err(limit.into()))
    }

    pub fn is_shallow(self) -> bool {
        (self.depth as usize) < Limit::Nesting.most() / 4
    }
}

const EMPTY: Size = Size { bytes: 96, loose: 0, depth: 0 };

#[derive(Clone, Debug)]
pub struct List {
    items: Vec<Value>,
    size: Size,
}

impl List {
    #[inline]
    pub fn new(items: Vec<Value>) -> Result<Self> {
        let list = Self::unchecked(items);
        list.size.check(list.len()).map(|()| list)
    }

    /// For items that are within the limits by where they come from.
    #[inline]
    pub fn unchecked(items: Vec<Value>) -> Self {
        let mut size = EMPTY;
        items.iter().for_each(|item| size.add(item.size()));
        Self { items, size }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    #[inline]
    pub fn push(&mut self, item: Value) -> Result<()> {
        self.size.add(item.size());
        self.items.push(item);
        self.size.check(self.len())
    }

    pub fn with_room(count: usize) -> Self {
        Self { items: Vec::with_capacity(count), size: EMPTY }
    }

    /// Gives whether the item was added, which it is not if that would pass a limit.
    #[inline(always)]
    pub fn push_if_fits(&mut self, item: Value) -> bool {
        let mut size = self.size;
        size.add(item.size());
        let fits = size.passed(self.len() + 1).is_none();
        if fits {
            self.size = size;
            self.items.push(item);
        }
        fits
    }

    pub fn insert(&mut self, index: usize, item: Value) -> Result<()> {
        self.size.add(item.size());
        self.items.insert(index, item);
        self.size.check(self.len())
    }

    pub fn remove(&mut self, index: usize) -> Value {
        self.size.subtract(self.items[index].size());
        self.items.remove(index)
    }

    /// Gives the item that was there.
    pub fn replace(&mut self, index: usize, item: Value) -> Result<Value> {
        self.size.add(item.size());
        self.size.subtract(self.items[index].size());
        self.size.check(self.len())?;
        Ok(std::mem::replace(&mut self.items[index], item))
    }

    /// The place that an index means. A negative one counts from the end.
    #[inline]
    pub fn place(&self, index: i64) -> Option<usize> {
        let place = if index < 0 { index.checked_add(self.len() as i64)? } else { index };
        usize::try_from(place).ok().filter(|&place| place < self.len())
    }
}

impl std::ops::Deref for List {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        &self.items
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}

impl Eq for List {}

impl Hash for List {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.items.hash(state);
    }
}

/// The name of a part of a map. Keys are in the order of their bytes, as in Rhai.
#[derive(Clone, Debug, PartialOrd, Ord)]
pub struct Key {
    /// The first eight bytes, which tell nearly all keys apart.
    start: u64,
    pub text: EcoString,
}

impl Key {
    pub fn new(text: impl Into<EcoString>) -> Self {
        let text = text.into();
        let start = text.bytes().zip((0..8).rev()).map(|(byte, place)| u64::from(byte) << (8 * place)).sum();
        Self { start, text }
    }
}

impl PartialEq for Key {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.start == other.start
            && self.text.len() == other.text.len()
            && (self.text.len() <= 8 || self.text == other.text)
    }
}

impl Eq for Key {}

#[derive(Clone, Debug)]
pub struct Map {
    /// In order of key.
    parts: Vec<(Key, Value)>,
    size: Size,
}

fn size_of_part(key: &Key, value: &Value) -> Size {
    let size = value.size();
    Size { bytes: size.bytes + size_of::<Key>() + key.text.len(), ..size }
}

impl Map {
    #[inline]
    pub fn of_sorted(parts: Vec<(Key, Value)>) -> Result<Self> {
        let map = Self::unchecked(parts);
        map.size.check(map.len()).map(|()| map)
    }

    /// For sorted parts that are within the limits by where they come from.
    #[inline]
    pub fn unchecked(parts: Vec<(Key, Value)>) -> Self {
        let mut size = EMPTY;
        parts.iter().for_each(|(key, value)| size.add(size_of_part(key, value)));
        Self { parts, size }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    #[inline]
    fn place(&self, key: &Key) -> Option<usize> {
        if self.len() > 24 {
            return self.parts.binary_search_by(|(other, _)| other.cmp(key)).ok();
        }
        self.parts.iter().position(|(other, _)| other == key)
    }

    #[inline]
    pub fn get(&self, key: &Key) -> Option<&Value> {
        Some(&self.parts[self.place(key)?].1)
    }

    /// Gives the value that was there.
    pub fn insert(&mut self, key: &Key, value: Value) -> Result<Value> {
        self.size.add(size_of_part(key, &value));
        let old = match self.place(key) {
            Some(place) => {
                self.size.subtract(size_of_part(key, &self.parts[place].1));
                std::mem::replace(&mut self.parts[place].1, value)
            }
            None => {
                self.parts.insert(self.parts.partition_point(|(other, _)| other < key), (key.clone(), value));
                Value::Nothing
            }
        };
        self.size.check(self.len()).map(|()| old)
    }

    pub fn remove(&mut self, key: &Key) -> Option<Value> {
        let (key, value) = self.parts.remove(self.place(key)?);
        self.size.subtract(size_of_part(&key, &value));
        Some(value)
    }
}

impl std::ops::Deref for Map {
    type Target = [(Key, Value)];

    #[inline]
    fn deref(&self) -> &[(Key, Value)] {
        &self.parts
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

impl Eq for Map {}

impl Hash for Map {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for (key, value) in &self.parts {
            (key.start, key.text.as_bytes().get(8..), value).hash(state);
        }
    }
}
