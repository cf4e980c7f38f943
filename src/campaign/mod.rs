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
mod layers;
mod memory;
mod portable;
mod records;
#[cfg(feature = "sqlite")]
mod sqlite;
mod store;

use std::collections::VecDeque;
use std::path::PathBuf;

use jiff::Timestamp;

#[cfg(feature = "sqlite")]
pub use address::Address;
pub use archive::Archive;
pub use history::Direction;
pub use layers::{LayerCopies, LayerCopy, Texts};
pub use records::{Deed, Entry, Recorded, Step};
pub use store::Listed;

use crate::diagnostic::Result;
use crate::state::{Delta, Seat, State};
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
    layers: LayerCopies,
    /// Those that the store is known to have.
    saved_layers: LayerCopies,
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
    is_secret: bool,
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
        let (head, layers, saved_layers, unsaved, line) = Default::default();
        Self { store, head, stand_in_steps: VecDeque::new(), stand_in_done: 0, layers, saved_layers, unsaved, line }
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

    /// Another campaign that is kept in the same place, which need not have been started.
    pub fn beside(&self, name: &str) -> Result<Self> {
        self.store.beside(name).map(Self::new)
    }

    /// Hands over the journal's entries, newest first, for as long as `visit` wants more.
    pub fn read_journal(&mut self, mut visit: impl FnMut(Entry<'static>) -> bool) -> Result<()> {
        self.store.read_journal(&mut visit)
    }

    /// Brings `state` up to what has been saved, by whichever terminal.
    pub fn catch_up(&mut self, state: &mut State) -> Result<()> {
        if let Some(update) = self.store.changes_since(self.head.revision)? {
            self.read_layers(&update.setup.layers)?;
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

    /// Keeps the running line out of the players' recap.
    pub fn keep_secret(&mut self) {
        self.line.is_secret = true;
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
        outcomes: impl FnOnce() -> Vec<Recorded<'report>>,
    ) {
        let Line { baseline, travelled_to, note, is_secret, restored } = std::mem::take(&mut self.line);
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
        self.unsaved.matters |= has_effect || outcomes.iter().any(|result| !result.outcome.dice.is_empty());
        self.unsaved.position = travelled_to.or(self.unsaved.position);
        let is_undoable = !delta.is_empty();
        if is_undoable {
            self.push_step(Step::new(text, delta, &outcomes, is_secret));
        }
        let time = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
        let entry = Entry { time, line: text.to_owned(), note, is_secret, is_undoable, results: outcomes };
        self.unsaved.entries.push(entry.into());
    }

    /// Saves the lines that led from `before` to `after`, all or none.
    pub fn save(&mut self, before: &State, after: &State) -> Result<Saving> {
        let position = self.position();
        let Unsaved { branch, steps, stand_in_steps, entries, clears_journal, matters, .. } =
            std::mem::take(&mut self.unsaved);
        let is_new = |(path, copy): &(&PathBuf, &LayerCopy)| self.saved_layers.get(*path) != Some(copy);
        let layers: LayerCopies =
            self.layers.iter().filter(is_new).map(|(path, copy)| (path.clone(), copy.clone())).collect();
        if entries.is_empty() && layers.is_empty() && !matters {
            self.unlock();
            return Ok(Saving::Done);
        }
        let kept_steps = branch.map_or(self.head.steps, |branch| branch.saved);
        let mut sheets = before.world.differences(&after.world);
        sheets.retain(|_, swap| swap.to.or(swap.from).is_some_and(|sheet| sheet.is_saved()));
        let setup = after.saved_setup();
        let setup = (before.saved_setup() != setup).then_some(&*setup);
        // Lines that only add to the journal can be saved in any order.
        let is_revision = !(sheets.is_empty() && setup.is_none() && steps.is_empty())
            || (position.saved, kept_steps) != (self.head.done, self.head.steps);
        let head = is_revision.then(|| Head {
            revision: self.head.revision + 1,
            done: position.saved,
            steps: kept_steps + steps.len() as i64,
        });
        let sheets = sheets.into_iter().map(|(identity, swap)| (identity, swap.to)).collect();
        let commit = Commit { head, setup, layers: &layers, sheets, kept_steps, steps, clears_journal, entries };
        match self.store.commit(commit) {
            Ok(Saving::Done) => self.saved_layers.extend(layers),
            Err(_) if !matters => {}
            unsaved => {
                self.layers.clone_from(&self.saved_layers);
                return unsaved;
            }
        }
        self.head = head.unwrap_or(self.head);
        self.keep_stand_in_steps(branch, stand_in_steps, position);
        Ok(Saving::Done)
    }

    /// Makes the state's own seat the saved one, if that is still `expected` or has nobody in it.
    pub fn save_seat(&mut self, state: &mut State, expected: &Seat) -> Result<()> {
        loop {
            self.catch_up(state).inspect_err(|_| self.unlock())?;
            let seat = state.setup.seat();
            let is_free = state
                .saved_seat
                .as_ref()
                .is_some_and(|saved| *saved != seat && (saved == expected || saved.character.is_none()));
            let is_gone = seat.character.as_ref().is_some_and(|name| state.world.named(name.as_str()).is_none());
            if !is_free || is_gone {
                self.unlock();
                return Ok(());
            }
            self.unsaved.matters = true;
            if self.save(state, &State { saved_seat: None, ..state.clone() })? == Saving::Done {
                return Ok(());
            }
        }
    }

    /// Leaves all of the campaign in one file, and on the disk.
    pub fn close(&mut self) -> Result<()> {
        self.store.close()
    }

    pub fn unlock(&mut self) {
        self.store.unlock();
    }
}
