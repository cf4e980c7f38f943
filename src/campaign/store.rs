//! What a campaign needs of the place that it is kept in.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::records::Written;
use super::{Entry, LayerCopies, LayerCopy, Saving, Step};
use crate::diagnostic::{CampaignMistake, Name, Problem, Result, nearest};
use crate::state::{Identity, Setup, Sheet, State};

pub trait Store: Send {
    /// What has been saved since `revision`, if anything has.
    fn changes_since(&mut self, revision: i64) -> Result<Option<Update>>;

    /// Saves all or nothing. A commit with a head is saved only onto the revision before it.
    fn commit(&mut self, commit: Commit<'_>) -> Result<Saving>;

    /// Lets other terminals save again, after a commit was overtaken.
    fn unlock(&mut self) {}

    /// Those of the steps that are still kept, which are numbered from 1.
    fn steps(&mut self, numbers: RangeInclusive<i64>) -> Result<Vec<Step>>;

    /// Hands over entries, newest first, for as long as `visit` wants more.
    fn read_journal(&mut self, visit: &mut dyn FnMut(Entry<'static>) -> bool) -> Result<()>;

    /// The copy of a layer, for a store that outlasts the program.
    fn layer(&mut self, _path: &Path) -> Result<Option<LayerCopy>> {
        Ok(None)
    }

    fn close(&mut self) -> Result<()> {
        Ok(())
    }

    fn beside(&self, _name: &str) -> Result<Box<dyn Store>> {
        Err(Problem::from(CampaignMistake::NoOtherCampaigns))
    }

    fn list(&self) -> Result<Vec<Listed>> {
        Ok(Vec::new())
    }
}

#[derive(Clone, Copy, Default)]
pub struct Head {
    /// Counts the commits that did more than add to the journal.
    pub revision: i64,
    /// How many of the steps are in effect; the others have been undone.
    pub done: i64,
    pub steps: i64,
}

pub struct Update {
    pub head: Head,
    pub setup: Setup,
    pub sheets: Vec<Arc<Sheet>>,
    /// The identities of the sheets that were removed.
    pub gone: Vec<(String, String)>,
}

#[cfg_attr(not(feature = "sqlite"), expect(dead_code, reason = "only a file needs a copy of the state"))]
pub struct Commit<'state> {
    /// `None` where only the journal and the copies of layers change.
    pub head: Option<Head>,
    pub setup: Option<&'state Setup>,
    /// Those that are new or have changed.
    pub layers: &'state LayerCopies,
    /// `None` removes the sheet.
    pub sheets: Vec<(Identity<'state>, Option<&'state Sheet>)>,
    /// How many of the earlier steps stay; `steps` follow them.
    pub kept_steps: i64,
    pub steps: Vec<Step>,
    pub clears_journal: bool,
    pub entries: Vec<Written>,
}

/// A campaign, as `campaigns` shows it.
pub struct Listed {
    pub name: Name,
    pub is_open: bool,
    /// `None` while nothing is saved in it.
    pub saved: Option<Timestamp>,
}

impl Listed {
    /// The saved campaign that this one's name may be a slip for.
    pub fn nearest_among(&self, listed: &[Self]) -> Option<String> {
        nearest(self.name.as_str(), listed.iter().filter(|other| other.saved.is_some()).map(|other| &other.name))
    }
}

impl Update {
    pub fn apply(self, state: &mut State) -> Head {
        state.world.replace(self.gone.iter().map(|(holder, key)| (holder.as_str(), key.as_str())), &self.sheets);
        state.set_saved_setup(Arc::new(self.setup));
        self.head
    }
}
