//! Runs lines so that each takes effect whole or not at all, and is saved before it is reported.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::replay::Replay;
use super::{Block, Interpreter, Report, verbs};
use crate::campaign::{Recorded, Saving};
use crate::chance::Random;
use crate::load::LoadedRules;
use crate::play::Outcome;
use crate::state::State;
use crate::syntax::command::{Statement, parse_line};
use crate::syntax::{Result, Span};

/// A batch ends at either, so that its results are not kept waiting.
const BATCH_LINES: usize = 512;
const BATCH_TIME: Duration = Duration::from_millis(20);

/// The built-in verbs that are quick, and read neither files nor what has been saved. With the
/// games' own commands, they are what a batch may hold.
const BATCHED_VERBS: [&str; 5] = ["roll", "table", "new", "edit", "note"];

#[derive(Clone)]
struct Snapshot {
    state: State,
    shelf: Arc<LoadedRules>,
    random: Random,
}

/// The text from `first` to the end of its line.
pub(super) fn whole(first: &Statement, rest: &[Statement]) -> Span {
    let last = rest.last().unwrap_or(first);
    first.tokens[0].span.to(last.comment.as_ref().unwrap_or(&last.tokens[last.tokens.len() - 1].span))
}

impl Interpreter {
    /// Runs as many of the first `lines` as can be saved together, which is much faster than saving
    /// each, and gives a result for each line that it ran. Each still takes effect whole or not at
    /// all. If it runs none, the first line needs [`run`](Self::run).
    pub fn run_batch(&mut self, lines: &[impl AsRef<str>]) -> Vec<Result<Vec<Report>>> {
        self.run_batch_keeping(lines, |reports| reports)
    }

    /// Holds only what `keep` makes of each line's reports, since a whole batch of them outgrows the
    /// processor's cache. A line that is run again is kept again.
    pub(crate) fn run_batch_keeping<T>(
        &mut self,
        lines: &[impl AsRef<str>],
        keep: impl Fn(Vec<Report>) -> T,
    ) -> Vec<Result<T>> {
        if self.player.is_some() || self.catch_up().is_err() {
            return Vec::new();
        }
        self.run_and_save(|interpreter| {
            let (start, mut results) = (Instant::now(), Vec::new());
            for line in lines.iter().take(BATCH_LINES) {
                match parse_line(&Span::typed(line.as_ref())) {
                    Ok(statements) if interpreter.can_batch(&statements) => {
                        results.push(interpreter.attempt(&statements).map(&keep));
                    }
                    _ => break,
                }
                if !interpreter.notices.is_empty() || start.elapsed() > BATCH_TIME {
                    break;
                }
            }
            results
        })
    }

    fn can_batch(&self, statements: &[Statement]) -> bool {
        let can_batch = |statement: &Statement| {
            let first = &statement.tokens[0];
            first.text().starts_with(|first: char| first.is_ascii_digit())
                || BATCHED_VERBS.iter().any(|verb| first.is(verb))
                || verbs::named(&first.word().name).is_none()
        };
        self.expanded(statements).is_ok_and(|statements| statements.iter().all(can_batch))
    }

    /// Takes in what other terminals have saved, and any change to the files of the rules.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        self.campaign.catch_up(&mut self.state)?;
        if self.opened_at.is_none() {
            self.opened_at = Some(self.state.take_saved_seat());
        }
        self.refresh();
        Ok(())
    }

    /// Runs and saves the commands of one line, all or none.
    pub(super) fn transact(&mut self, statements: &[Statement]) -> Result<Vec<Report>> {
        self.catch_up()?;
        self.transact_as_known(statements)
    }

    /// The same, having just caught up.
    pub(super) fn transact_as_known(&mut self, statements: &[Statement]) -> Result<Vec<Report>> {
        let Some(player) = self.player.clone() else {
            return self.run_and_save(|interpreter| vec![interpreter.attempt(statements)]).remove(0);
        };
        let replay = Rc::new(Replay::new(player.clone()));
        self.player = Some(replay.clone());
        let result = loop {
            // Only a second try holds the lock, and nobody may be asked anything then.
            let mut is_locked = false;
            let mut results = self.run_and_save(|interpreter| {
                replay.rewind(!std::mem::replace(&mut is_locked, true));
                vec![interpreter.attempt_checked(statements, |result| replay.verdict(result))]
            });
            if !replay.has_new_question() {
                break results.remove(0);
            }
        };
        self.player = Some(player);
        // A failed line puts its dice back, but those that the player has seen must never come again.
        if result.is_err() && replay.has_shown_anything() {
            self.random = self.random.stream(u64::MAX);
        }
        result
    }

    /// Saves what `run` does. If another terminal saved first, `run` is called again on the newer
    /// state with the same dice, and under the lock, so that it cannot be overtaken twice.
    fn run_and_save<T>(&mut self, mut run: impl FnMut(&mut Self) -> Vec<Result<T>>) -> Vec<Result<T>> {
        let results = loop {
            let (before, notices) = (self.snapshot(), self.notices.len());
            let results = run(self);
            self.keep_layers();
            let saving = self.campaign.save(&before.state, &self.state);
            if matches!(saving, Ok(Saving::Done)) {
                break results;
            }
            self.go_back(before);
            self.notices.truncate(notices);
            if let Err(problem) = saving.and_then(|_| self.catch_up()) {
                self.campaign.unlock();
                break results.into_iter().map(|result| result.and_then(|_| Err(problem.clone()))).collect();
            }
        };
        self.notice_misfits();
        results
    }

    pub(super) fn keep_layers(&mut self) {
        for package in self.shelf.saved().filter(|package| !package.layers.is_empty()) {
            self.campaign.keep_layer(&package.path, &package.texts);
        }
    }

    /// Runs one line and leaves it to be saved, or else changes nothing.
    fn attempt(&mut self, statements: &[Statement]) -> Result<Vec<Report>> {
        self.attempt_checked(statements, |result| result)
    }

    fn attempt_checked(
        &mut self,
        statements: &[Statement],
        check: impl FnOnce(Result<Vec<Report>>) -> Result<Vec<Report>>,
    ) -> Result<Vec<Report>> {
        let Some((first, rest)) = statements.split_first() else { return Ok(Vec::new()) };
        let before = self.snapshot();
        self.campaign.begin_line(&self.state);
        let result = check(self.expanded(statements).and_then(|statements| self.run_statements(&statements)));
        if let Some(watcher) = &self.watcher {
            watcher.finished();
        }
        match &result {
            Ok(reports) => {
                let was_played = reports.iter().any(|report| matches!(report, Report::Played(_)));
                let outcomes =
                    || reports.iter().filter_map(for_journal).map(|outcome| Recorded { who: None, outcome }).collect();
                self.campaign.end_line(&self.state, whole(first, rest).text(), was_played, outcomes);
            }
            Err(_) => self.go_back(before),
        }
        result
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot { state: self.state.clone(), shelf: self.shelf.clone(), random: self.random.clone() }
    }

    fn go_back(&mut self, snapshot: Snapshot) {
        Snapshot { state: self.state, shelf: self.shelf, random: self.random } = snapshot;
    }
}

/// Of a page, the journal keeps a plain answer such as `Hob is gone.`, but not help or a sheet.
fn for_journal(report: &Report) -> Option<Cow<'_, Outcome>> {
    match report {
        Report::Played(outcome) => Some(Cow::Borrowed(outcome)),
        Report::Page(page) if page.facts.is_empty() => {
            let Some(Block::Text(text)) = page.blocks.first() else { return None };
            let mut outcome = Outcome::default();
            outcome.say(text);
            Some(Cow::Owned(outcome))
        }
        _ => None,
    }
}
