//! What is kept of play: the state, the journal, and the steps that `undo` takes back.
//!
//! Lines run on the state in memory with no lock held. Saving then takes the lock, and finds out
//! whether another terminal saved first; if so, the caller catches up and runs the lines again.

#[cfg(feature = "sqlite")]
mod address;
mod archive;
#[cfg(feature = "sqlite")]
mod file;
mod history;
mod memory;
mod records;
#[cfg(feature = "sqlite")]
mod sqlite;
mod store;

use std::borrow::Cow;
use std::collections::VecDeque;

use jiff::Timestamp;

#[cfg(feature = "sqlite")]
pub use address::Address;
pub use archive::Archive;
pub use history::Direction;
pub use records::{Entry, Step};
pub use store::Listed;

use crate::play::Outcome;
use crate::state::{Delta, State};
use crate::syntax::Result;
use history::{Position, StandInStep};
use records::Written;
use store::{Commit, Head, Store};

/// How many lines can be undone where they are kept in memory only.
const STEPS_IN_MEMORY: usize = 1_000;

pub struct Campaign {
    store: Box<dyn Store>,
    /// The store as it was last read or written.
    head: Head,
    stand_in_steps: VecDeque<StandInStep>,
    stand_in_done: usize,
    unsaved: Unsaved,
    line: Line,
}

/// What the lines that have run since the last save leave to be saved.
#[derive(Default)]
struct Unsaved {
    /// Where history stands after them, if they moved it.
    position: Option<Position>,
    /// Where the first new step goes. Whatever could have been redone from there is forgotten.
    branch: Option<Position>,
    steps: Vec<Step>,
    stand_in_steps: Vec<StandInStep>,
    entries: Vec<Written>,
    clears_journal: bool,
    /// Whether anything was thrown, changed or noted, so that failing to save is an error.
    matters: bool,
}

/// What the running line has done besides changing the state.
#[derive(Default)]
struct Line {
    /// The state that the line's own changes are measured from; `undo` moves it.
    baseline: Option<State>,
    travelled_to: Option<Position>,
    note: Option<String>,
    /// With whether the journal makes way for it.
    restored: Option<(Archive, bool)>,
}

#[must_use]
#[derive(PartialEq)]
pub enum Saving {
    Done,
    /// Another terminal saved first. The lock is held until the next `save` or `unlock`.
    #[cfg_attr(not(feature = "sqlite"), expect(dead_code, reason = "only a file is shared"))]
    Overtaken,
}

impl Campaign {
    fn new(store: Box<dyn Store>) -> Self {
        let (head, unsaved, line) = Default::default();
        Self { store, head, stand_in_steps: VecDeque::new(), stand_in_done: 0, unsaved, line }
    }

    pub fn in_memory() -> Self {
        Self::new(Box::<memory::Memory>::default())
    }

    /// With `waits_for_disk`, a saved line outlasts a power cut as well as the end of the process.
    #[cfg(feature = "sqlite")]
    pub fn on_disk(address: Address, waits_for_disk: bool) -> Self {
        Self::new(Box::new(sqlite::Sqlite::new(address, waits_for_disk)))
    }

    /// Every campaign that is kept beside this one, itself included.
    pub fn list(&self) -> Result<Vec<Listed>> {
        self.store.list()
    }

    /// The journal's last entries, oldest first.
    pub fn journal(&mut self, most: usize) -> Result<Vec<Entry>> {
        self.store.journal(most)
    }

    /// Brings `state` up to what has been saved, by whichever terminal.
    pub fn catch_up(&mut self, state: &mut State) -> Result<()> {
        if let Some(update) = self.store.changes_since(self.head.revision)? {
            self.head = update.apply(state);
        }
        Ok(())
    }

    pub fn begin_line(&mut self, state: &State) {
        self.line = Line { baseline: Some(state.clone()), ..Line::default() };
    }

    pub fn note(&mut self, text: String) {
        self.line.note = Some(text);
    }

    /// Whether the running line has made changes of its own so far.
    pub fn has_line_changed(&self, state: &State) -> bool {
        self.line.baseline.as_ref().is_some_and(|baseline| !Delta::between(baseline, state).is_empty())
    }

    /// Records a line that worked. `was_played` says whether it is worth an entry even if it
    /// changed nothing.
    pub fn end_line<'report>(
        &mut self,
        state: &State,
        text: &str,
        was_played: bool,
        outcomes: impl FnOnce() -> Vec<Cow<'report, Outcome>>,
    ) {
        let Line { baseline, travelled_to, note, restored } = std::mem::take(&mut self.line);
        if let Some((archive, clears_journal)) = restored {
            self.unsaved = archive.into_unsaved(clears_journal);
            return;
        }
        let delta = baseline.map(|baseline| Delta::between(&baseline, state)).unwrap_or_default();
        let has_effect = !delta.is_empty() || travelled_to.is_some() || note.is_some();
        if !has_effect && !was_played {
            return;
        }
        let outcomes = outcomes();
        self.unsaved.matters |= has_effect || outcomes.iter().any(|outcome| !outcome.dice.is_empty());
        self.unsaved.position = travelled_to.or(self.unsaved.position);
        if !delta.is_empty() {
            self.push_step(Step::new(text, delta, &outcomes));
        }
        let time = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
        self.unsaved.entries.push(Written::new(time, text.to_owned(), note, outcomes.iter().map(|outcome| &**outcome)));
    }

    /// Saves the lines that led from `before` to `after`, all or none.
    pub fn save(&mut self, before: &State, after: &State) -> Result<Saving> {
        let position = self.position();
        let Unsaved { branch, steps, stand_in_steps, entries, clears_journal, matters, .. } =
            std::mem::take(&mut self.unsaved);
        if entries.is_empty() && !matters {
            self.unlock();
            return Ok(Saving::Done);
        }
        let kept_steps = branch.map_or(self.head.steps, |branch| branch.saved);
        let mut sheets = before.world.differences(&after.world);
        sheets.retain(|_, swap| swap.to.or(swap.from).is_some_and(|sheet| sheet.is_saved()));
        let setup = (before.setup != after.setup).then_some(&*after.setup);
        // Lines that only add to the journal can be saved in any order.
        let is_revision = !(sheets.is_empty() && setup.is_none() && steps.is_empty())
            || (position.saved, kept_steps) != (self.head.done, self.head.steps);
        let head = is_revision.then(|| Head {
            revision: self.head.revision + 1,
            done: position.saved,
            steps: kept_steps + steps.len() as i64,
        });
        let sheets = sheets.into_iter().map(|(identity, swap)| (identity, swap.to)).collect();
        match self.store.commit(Commit { head, setup, sheets, kept_steps, steps, clears_journal, entries }) {
            Ok(Saving::Done) => {}
            Err(_) if !matters => {}
            unsaved => return unsaved,
        }
        self.head = head.unwrap_or(self.head);
        self.keep_stand_in_steps(branch, stand_in_steps, position);
        Ok(Saving::Done)
    }

    pub fn unlock(&mut self) {
        self.store.unlock();
    }
}
