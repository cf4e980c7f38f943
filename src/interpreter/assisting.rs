//! Help with a line that is being typed, by the rules as the next line will find them.

use std::cell::RefCell;
use std::sync::Arc;

use super::Interpreter;
use crate::assist::{self, Completions, Highlight, Hint, Surroundings};
use crate::line::Scope;
use crate::load::LoadedRules;

/// The interpreter's rules at the last key, and those with any changed files read in.
#[derive(Default)]
pub(super) struct Preview(RefCell<Option<[Arc<LoadedRules>; 2]>>);

impl Interpreter {
    /// How the word at the end of `typed`, the text before the cursor, could be finished.
    ///
    /// Like [`hint`](Self::hint) and [`highlight`](Self::highlight), this rolls nothing, changes
    /// nothing, and sees files that were saved since the last line.
    ///
    /// ```
    /// let completions = spellwright::Interpreter::builder().build().complete("roll d6; simu");
    /// assert_eq!((completions.start, &*completions.candidates[0].replacement), (9, "simulate "));
    /// ```
    pub fn complete(&self, typed: &str) -> Completions {
        let campaigns = || self.campaign.list().unwrap_or_default().into_iter().map(|campaign| campaign.name).collect();
        let surroundings = Surroundings { files: &*self.files, campaigns: &campaigns };
        self.previewing(|scope| assist::complete(scope, typed, &surroundings))
    }

    /// What to show after `typed`.
    pub fn hint(&self, typed: &str) -> Option<Hint> {
        self.previewing(|scope| assist::hint(scope, typed))
    }

    /// The parts of `line`, in order and not overlapping. Its last word may be unfinished, so that
    /// is never a mistake.
    pub fn highlight(&self, line: &str) -> Vec<Highlight> {
        self.previewing(|scope| assist::highlight(scope, line))
    }

    /// Changed files are read apart, which leaves it to the next line to report what is wrong with them by then.
    fn previewing<T>(&self, assist: impl FnOnce(&Scope<'_>) -> T) -> T {
        let last = self.preview.0.take().filter(|[base, _]| Arc::ptr_eq(base, &self.loaded_rules));
        let known = last.as_ref().map_or(&self.loaded_rules, |[_, latest]| latest);
        let latest = known.refreshed(&self.state.setup, self.campaign.layers(), &*self.files, &mut Vec::new());
        self.preview.0.replace(Some([self.loaded_rules.clone(), latest.clone()]));
        assist(&Scope::new(&self.verbs.signatures, &latest, &self.state))
    }
}
