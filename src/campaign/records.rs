//! The records of a campaign, as they are written in its file and in an export. Their JSON is a
//! promise to users: docs/campaigns.md describes it, and fixtures hold it still.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::chance::Throw;
use crate::machine::{Assumption, Said};
use crate::play::Outcome;
use crate::rulebook::Fields;
use crate::state::{Change, Delta};

/// The version of the file and of an export.
pub const FORMAT: usize = 1;

/// A line in the journal.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub time: Timestamp,
    pub line: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(default)]
    pub results: Vec<Recorded>,
}

/// What came of one command.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recorded(#[serde(with = "OutcomeFormat")] pub Outcome);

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
}

/// An entry as a store holds it, with its results as JSON.
pub struct Written {
    pub time: Timestamp,
    pub line: String,
    pub note: Option<String>,
    pub results: String,
}

impl Written {
    pub(super) fn new<'outcome>(
        time: Timestamp,
        line: String,
        note: Option<String>,
        outcomes: impl Iterator<Item = &'outcome Outcome>,
    ) -> Self {
        #[derive(Serialize)]
        struct Borrowed<'outcome>(#[serde(with = "OutcomeFormat")] &'outcome Outcome);
        let results: SmallVec<_, 2> = outcomes.map(Borrowed).collect();
        Self { time, line, note, results: serde_json::to_string(&*results).expect("every key is text") }
    }

    /// `None` if the results are damaged.
    pub(super) fn read(&self) -> Option<Entry> {
        let results = serde_json::from_str(&self.results).ok()?;
        Some(Entry { time: self.time, line: self.line.clone(), note: self.note.clone(), results })
    }
}

impl From<Entry> for Written {
    fn from(Entry { time, line, note, results }: Entry) -> Self {
        Self::new(time, line, note, results.iter().map(|result| &result.0))
    }
}

impl Step {
    pub(super) fn new(line: &str, changed: Delta, outcomes: &[Cow<'_, Outcome>]) -> Self {
        let concealed = outcomes.iter().flat_map(|outcome| &outcome.changes).filter(|change| change.concealed);
        let concealed = concealed.map(|change| (change.who.clone(), change.field.clone())).collect();
        Self { line: line.to_owned(), changed, concealed }
    }
}
