//! The records of a campaign, as they are written in its file and in an export. Their JSON is a
//! promise to users: docs/campaigns.md describes it, and fixtures hold it still.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::chance::Throw;
use crate::diagnostic::Name;
use crate::machine::{Assumption, Said};
use crate::play::Outcome;
use crate::rulebook::Fields;
use crate::state::{Change, Delta};

/// The version of the file and of an export.
pub const FORMAT: usize = 2;

/// A line in the journal.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry<'report> {
    pub time: Timestamp,
    pub line: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Whether the players' recap leaves it out.
    #[serde(default, rename = "secret", skip_serializing_if = "std::ops::Not::not")]
    pub is_secret: bool,
    /// Whether it made a step. Format 1 did not say, so any of its lines may have.
    #[serde(default = "yes", rename = "undoable", skip_serializing_if = "Clone::clone")]
    pub is_undoable: bool,
    #[serde(default)]
    pub results: Vec<Recorded<'report>>,
}

fn yes() -> bool {
    true
}

/// What came of one command. Format 1 has only the outcome.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recorded<'report> {
    #[serde(flatten)]
    pub deed: Deed,
    #[serde(flatten, with = "borrowed_outcome")]
    pub outcome: Cow<'report, Outcome>,
}

/// Who did what.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Deed {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub who: Option<Name>,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub verb: Cow<'static, str>,
    /// The game whose command the verb is; `None` for a built-in one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<Name>,
    /// The table, or the names and words that the command was given.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub about: String,
}

mod borrowed_outcome {
    use super::{Cow, Outcome, OutcomeFormat};

    pub fn serialize<S: serde::Serializer>(outcome: &Outcome, serializer: S) -> Result<S::Ok, S::Error> {
        OutcomeFormat::serialize(outcome, serializer)
    }

    pub fn deserialize<'any, 'json, D: serde::Deserializer<'json>>(
        deserializer: D,
    ) -> Result<Cow<'any, Outcome>, D::Error> {
        OutcomeFormat::deserialize(deserializer).map(Cow::Owned)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Outcome")]
struct OutcomeFormat {
    #[serde(default, skip_serializing_if = "Fields::is_empty")]
    facts: Fields,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    dice: Vec<Throw>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    said: Vec<Said>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    changes: Vec<Change>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    assumed: Vec<Assumption>,
}

/// A line that changed something, as `undo` and `redo` need it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Step {
    pub line: String,
    pub changed: Delta,
    /// The sheet and field of each change that the rules keep from the players.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub concealed: Vec<(String, String)>,
    /// Whether its line was secret, which makes undoing it secret too.
    #[serde(default, rename = "secret", skip_serializing_if = "std::ops::Not::not")]
    pub is_secret: bool,
}

/// An entry as a store holds it, with its results as JSON.
pub struct Written {
    pub time: Timestamp,
    pub line: String,
    pub note: Option<String>,
    pub is_secret: bool,
    pub is_undoable: bool,
    pub results: String,
}

impl Written {
    /// `None` if the results are damaged.
    pub(super) fn read(&self) -> Option<Entry<'static>> {
        let (line, note, results) = (self.line.clone(), self.note.clone(), serde_json::from_str(&self.results).ok()?);
        Some(Entry { time: self.time, line, note, is_secret: self.is_secret, is_undoable: self.is_undoable, results })
    }
}

impl From<Entry<'_>> for Written {
    fn from(Entry { time, line, note, is_secret, is_undoable, results }: Entry<'_>) -> Self {
        // Room for a roll, so that the text need not grow.
        let mut json = Vec::with_capacity(256);
        serde_json::to_writer(&mut json, &results).expect("every key is text");
        let results = String::from_utf8(json).expect("JSON is UTF-8");
        Self { time, line, note, is_secret, is_undoable, results }
    }
}

impl Step {
    pub(super) fn new(line: &str, changed: Delta, results: &[Recorded<'_>], is_secret: bool) -> Self {
        let concealed = results.iter().flat_map(|result| &result.outcome.changes).filter(|change| change.concealed);
        let concealed = concealed.map(|change| (change.who.clone(), change.field.clone())).collect();
        Self { line: line.to_owned(), changed, concealed, is_secret }
    }
}
