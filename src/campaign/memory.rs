//! The store of an interpreter that has no file. It forgets the oldest lines, to stay small.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::records::Written;
use super::store::{Commit, Store, Update};
use super::{Entry, STEPS_IN_MEMORY, Saving, Step};
use crate::diagnostic::Result;

/// Roughly the bytes that the journal may take.
const JOURNAL_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Memory {
    steps: VecDeque<Step>,
    forgotten_steps: i64,
    journal: VecDeque<Written>,
    journal_bytes: usize,
}

fn size(entry: &Written) -> usize {
    200 + entry.line.len() + entry.results.capacity()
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
                && let Some(oldest) = self.journal.pop_front()
            {
                self.journal_bytes -= size(&oldest);
            }
            self.journal_bytes += size(&entry);
            self.journal.push_back(entry);
        }
        Ok(Saving::Done)
    }

    fn steps(&mut self, numbers: RangeInclusive<i64>) -> Result<Vec<Step>> {
        let step = |number: i64| self.steps.get(usize::try_from(number - self.forgotten_steps - 1).ok()?).cloned();
        Ok(numbers.filter_map(step).collect())
    }

    fn read_journal(&mut self, visit: &mut dyn FnMut(Entry<'static>) -> bool) -> Result<()> {
        _ = self.journal.iter().rev().filter_map(Written::read).all(visit);
        Ok(())
    }
}
