//! A whole campaign as one JSON document, for `export` and `restore`.

use std::collections::BTreeSet;
use std::path::{Component, Path};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::history::Position;
use super::records::FORMAT;
use super::{Campaign, Entry, LayerCopies, Step, Unsaved};
use crate::diagnostic::{Cause, Problem, Result};
use crate::state::{Holder, Setup, Sheet, State};

#[derive(Serialize, Deserialize)]
pub struct Archive {
    spellwright_campaign: usize,
    pub(super) setup: Arc<Setup>,
    #[serde(default, skip_serializing_if = "LayerCopies::is_empty")]
    pub(super) layers: LayerCopies,
    pub sheets: Vec<Arc<Sheet>>,
    pub journal: Vec<Entry<'static>>,
    /// The steps in effect, oldest first.
    #[serde(default)]
    pub(super) undo: Vec<Step>,
    /// The steps that were undone, next first.
    #[serde(default)]
    pub(super) redo: Vec<Step>,
}

/// The part that every version has.
#[derive(Deserialize)]
struct Version {
    spellwright_campaign: Option<usize>,
}

impl Archive {
    pub fn to_json(&self) -> Result<String> {
        serde_json::to_string_pretty(self).map(|json| json + "\n").map_err(|_| unwritable_path())
    }

    pub fn from_json(json: &[u8], path: &Path) -> Result<Self> {
        let refused = |why: &str| Problem::from(Cause::Storage(format!("cannot restore `{}`: {why}", path.display())));
        let foreign = |why: &str| refused(why).helped("`restore` takes a file that `export -o FILE.json` wrote");
        let unreadable = |error: serde_json::Error| {
            let fault = match error.classify() {
                serde_json::error::Category::Eof => "it is cut short",
                serde_json::error::Category::Data => "something is missing or of the wrong sort",
                _ => "it is not JSON",
            };
            foreign(&format!("{fault} at line {}, column {}", error.line(), error.column()))
        };
        // Windows PowerShell saves what is printed as UTF-16.
        let (json, _, is_garbled) = encoding_rs::UTF_8.decode(json);
        if is_garbled {
            return Err(foreign("it is not text in UTF-8 or UTF-16"));
        }
        let json = json.as_bytes();
        match serde_json::from_slice::<Version>(json).map_err(unreadable)?.spellwright_campaign {
            None | Some(0) => return Err(foreign("it is not a campaign")),
            Some(1..=FORMAT) => {}
            Some(_) => return Err(refused("a newer Spellwright wrote it").helped("update Spellwright")),
        }
        let mut archive: Self = serde_json::from_slice(json).map_err(unreadable)?;
        archive.sheets.retain(|sheet| sheet.is_saved());
        let mut seen = BTreeSet::new();
        if let Some(twin) = archive.sheets.iter().find(|sheet| !seen.insert(sheet.identity())) {
            return Err(refused(&format!("it has two sheets called {}", twin.name)).helped("rename or remove one"));
        }
        let leads_out = |name: &&String| !Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        if let Some(name) = archive.layers.values().flat_map(|copy| copy.files.keys()).find(leads_out) {
            return Err(foreign(&format!("`{name}` is not the name of a file within a layer's folder")));
        }
        archive.layers.values_mut().for_each(|copy| copy.is_detached = true);
        Ok(archive)
    }

    pub(super) fn into_unsaved(self, clears_journal: bool) -> Unsaved {
        Unsaved {
            position: Some(Position { saved: self.undo.len() as i64, stand_in: 0 }),
            branch: Some(Position { saved: 0, stand_in: 0 }),
            steps: self.undo.into_iter().chain(self.redo).collect(),
            stand_in_steps: Vec::new(),
            entries: self.journal.into_iter().map(Into::into).collect(),
            clears_journal,
            matters: true,
        }
    }
}

/// A path is the only thing in a campaign that JSON may be unable to hold.
pub(super) fn unwritable_path() -> Problem {
    Problem::from(Cause::Storage("a layer's path cannot be saved, because it is not Unicode".to_owned()))
        .helped("rename the file or its folder, or use it through `--with`")
}

impl Campaign {
    pub fn archive(&mut self, state: &State) -> Result<Archive> {
        let (mut state, mut head) = (state.clone(), self.head);
        // The steps have to be those that led to the state, whatever other terminals are doing.
        let (undo, redo) = loop {
            let steps = (self.store.steps(1..=head.done)?, self.store.steps(head.done + 1..=head.steps)?);
            match self.store.changes_since(head.revision)? {
                Some(update) => head = update.apply(&mut state),
                None => break steps,
            }
        };
        let mut sheets: Vec<_> = state.world.sheets().iter().filter(|sheet| sheet.is_saved()).cloned().collect();
        sheets.sort_by_key(|sheet| (sheet.order, sheet.game.clone()));
        let mut journal = Vec::new();
        self.read_journal(|entry| {
            journal.push(entry);
            true
        })?;
        journal.reverse();
        let (setup, layers) = (state.saved_setup(), LayerCopies::new());
        let mut archive = Archive { spellwright_campaign: FORMAT, setup, layers, sheets, journal, undo, redo };
        let unread: Vec<_> = archive.layer_paths().into_iter().filter(|path| !self.layers.contains_key(path)).collect();
        self.read_layers(&unread)?;
        archive.make_portable(&self.layers);
        Ok(archive)
    }

    /// Whether a restore would replace nothing.
    pub fn is_empty(&mut self) -> Result<bool> {
        let mut is_empty = self.head.revision == 0;
        self.read_journal(|_| {
            is_empty = false;
            false
        })?;
        Ok(is_empty)
    }

    /// Makes the campaign that of `archive`. The running line must do nothing else.
    pub fn restore(&mut self, archive: Archive, state: &mut State, clears_journal: bool) {
        state.world.sheets_mut().retain(|sheet| sheet.holder == Holder::StandIn);
        state.world.replace([], &archive.sheets);
        state.set_saved_setup(archive.setup.clone());
        state.take_saved_seat();
        self.layers.extend(archive.layers.clone());
        self.line.restored = Some((archive, clears_journal));
    }
}
