//! The records of a campaign, as they are written in its file and in an export. Their JSON is a
//! promise to users: docs/campaigns.md describes it, and fixtures hold it still.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::chance::Throw;
use crate::play::Outcome;
use crate::rulebook::Fields;
use crate::script::{Assumption, Said};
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

impl Entry {
    pub(super) fn now(line: &str, note: Option<String>, outcomes: Vec<Outcome>) -> Self {
        let time = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
        Self { time, line: line.to_owned(), note, results: outcomes.into_iter().map(Recorded).collect() }
    }
}

impl Step {
    pub(super) fn new(line: &str, changed: Delta, outcomes: &[Outcome]) -> Self {
        let concealed = outcomes.iter().flat_map(|outcome| &outcome.changes).filter(|change| change.concealed);
        let concealed = concealed.map(|change| (change.who.clone(), change.field.clone())).collect();
        Self { line: line.to_owned(), changed, concealed }
    }
}
