//! The store of an interpreter that has no file. It forgets the oldest lines, to stay small.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::store::{Commit, Store, Update};
use super::{Entry, STEPS_IN_MEMORY, Saving, Step};
use crate::rulebook::Value;
use crate::syntax::Result;

/// Roughly the bytes that the journal may take.
const JOURNAL_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Memory {
    steps: VecDeque<Step>,
    forgotten_steps: i64,
    /// Each with its size.
    journal: VecDeque<(Entry, usize)>,
    journal_bytes: usize,
}

fn size(entry: &Entry) -> usize {
    let of_results = entry.results.iter().map(|result| &result.0).map(|outcome| {
        let values = outcome.facts.values().chain(outcome.changes.iter().flat_map(|change| [&change.from, &change.to]));
        8 * values.map(Value::weight).sum::<usize>()
            + outcome.dice.iter().map(|throw| 200 + 32 * throw.faces.len()).sum::<usize>()
            + outcome.said.iter().map(|said| 32 + said.text.len()).sum::<usize>()
    });
    500 + entry.line.len() + of_results.sum::<usize>()
}

impl Store for Memory {
    fn changes_since(&mut self, _: i64) -> Result<Option<Update>> {
        Ok(None)
    }

    fn commit(&mut self, commit: Commit<'_>) -> Result<Saving> {
        self.forgotten_steps = self.forgotten_steps.min(commit.kept_steps);
        self.steps.truncate((commit.kept_steps - self.forgotten_steps) as usize);
        self.steps.extend(commit.steps);
        self.forgotten_steps += self.steps.drain(..self.steps.len().saturating_sub(STEPS_IN_MEMORY)).len() as i64;
        if commit.clears_journal {
            (self.journal, self.journal_bytes) = Default::default();
        }
        for entry in commit.entries {
            while self.journal_bytes > JOURNAL_BYTES
                && let Some((_, bytes)) = self.journal.pop_front()
            {
                self.journal_bytes -= bytes;
            }
            let bytes = size(&entry);
            self.journal_bytes += bytes;
            self.journal.push_back((entry, bytes));
        }
        Ok(Saving::Done)
    }

    fn steps(&mut self, numbers: RangeInclusive<i64>) -> Result<Vec<Step>> {
        let step = |number: i64| self.steps.get(usize::try_from(number - self.forgotten_steps - 1).ok()?).cloned();
        Ok(numbers.filter_map(step).collect())
    }

    fn journal(&mut self, most: usize) -> Result<Vec<Entry>> {
        Ok(self.journal.range(self.journal.len().saturating_sub(most)..).map(|(entry, _)| entry.clone()).collect())
    }
}
