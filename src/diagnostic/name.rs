use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// A name as written, compared without its case, spaces, hyphens, underscores and apostrophes.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Name {
    written: Arc<str>,
    key: Arc<str>,
}

/// Things by name, in the order declared. Look one up by a `Name` or by `Name::key_of`.
pub type NameMap<T> = IndexMap<Name, T, FxBuildHasher>;

fn counts(character: &char) -> bool {
    !matches!(character, ' ' | '-' | '_' | '\'' | '’' | '‘' | '–')
}

impl Name {
    pub fn new(written: &str) -> Self {
        let written = Arc::<str>::from(written);
        let is_key = written.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
        Self { key: if is_key { written.clone() } else { Self::key_of(&written).into() }, written }
    }

    pub fn key_of(text: &str) -> String {
        if text.is_ascii() {
            let mut key = text.to_ascii_lowercase();
            key.retain(|character| counts(&character));
            key
        } else {
            // By way of upper case, so that ß meets SS and both sigmas meet.
            let upper = text.nfkc().filter(counts).flat_map(char::to_uppercase);
            upper.flat_map(char::to_lowercase).collect()
        }
    }

    pub fn as_str(&self) -> &str {
        &self.written
    }

    pub fn shared(&self) -> Arc<str> {
        self.written.clone()
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn matches(&self, text: &str) -> bool {
        if text.is_ascii() {
            return text.chars().filter(counts).map(|character| character.to_ascii_lowercase()).eq(self.key.chars());
        }
        *self.key == Self::key_of(text)
    }

    /// How a script spells the name.
    pub fn identifier(&self) -> String {
        let kept = self.written.chars().filter(|character| !matches!(character, '\'' | '’'));
        kept.map(|character| if matches!(character, ' ' | '-') { '_' } else { character }).collect()
    }

    /// How to type the name as one word.
    pub fn typed(&self) -> String {
        self.written.replace(['\'', '’'], "").replace(' ', "-")
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Name {}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key.cmp(&other.key)
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        &self.key
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        &self.written
    }
}

impl From<String> for Name {
    fn from(written: String) -> Self {
        Self::new(&written)
    }
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        name.written.to_string()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.written)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.written.fmt(formatter)
    }
}

/// The candidate that `typed` most likely meant: one a slip or two away, or one that it abbreviates.
pub fn nearest(typed: &str, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let typed = Name::key_of(typed);
    let length = typed.chars().count();
    let slips = if length > 60 { 0 } else { (length / 3).clamp(1, 3) };
    let typed_characters = character_set(&typed);
    (candidates.into_iter())
        .filter_map(|candidate| {
            let key = Name::key_of(candidate.as_ref());
            // Each character that the candidate lacks takes a slip, which rules most out cheaply.
            let lacking = (typed_characters & !character_set(&key)).count_ones() as usize;
            let distance = (lacking <= slips && key.chars().count().abs_diff(length) <= slips && slips > 0)
                .then(|| strsim::osa_distance(&typed, &key))
                .filter(|&distance| distance <= slips && distance < length)
                .or_else(|| (length >= 3 && key.contains(&typed)).then_some(slips + 1))?;
            Some((distance, candidate.as_ref().to_owned()))
        })
        .min()
        .map(|(_, candidate)| candidate)
}

/// A bit for each character in `text`. Those beyond ASCII share bits.
fn character_set(text: &str) -> u128 {
    text.chars().fold(0, |set, character| set | 1 << (u32::from(character) % 128))
}
