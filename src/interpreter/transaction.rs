//! Runs lines so that each takes effect whole or not at all, and is saved before it is reported.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::journaling::{deed, recorded};
use super::replay::Replay;
use super::{Interpreter, Report};
use crate::campaign::{Deed, Saving};
use crate::chance::Random;
use crate::diagnostic::{LineMistake, Problem, Result, Span};
use crate::line::{Meaning, Reach, whole};
use crate::load::LoadedRules;
use crate::state::State;
use crate::syntax::command::{Statement, parse_line};
use smallvec::SmallVec;

/// A batch ends at either, so that its results are not kept waiting.
const BATCH_LINES: usize = 512;
const BATCH_TIME: Duration = Duration::from_millis(20);

/// Aliases that are only found as the line runs could otherwise call each other for ever.
const MOST_COMMANDS_BEFORE_ALIAS: usize = 100;

#[derive(Clone)]
struct Snapshot {
    state: State,
    loaded_rules: Arc<LoadedRules>,
    random: Random,
}

/// What came of a line.
#[derive(Default)]
struct Played {
    reports: Vec<Report>,
    /// Who did what, for each report.
    deeds: SmallVec<Deed, 2>,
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
                let Ok(statements) = parse_line(&Span::typed(line.as_ref())) else { break };
                let Some(result) = interpreter.attempt(&statements, true, |result| result).transpose() else { break };
                results.push(result.map(&keep));
                if !interpreter.notices.is_empty() || start.elapsed() > BATCH_TIME {
                    break;
                }
            }
            results
        })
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
        let replay = self.player.clone().map(|player| Arc::new(Replay::asking(player)));
        let result = self.transact_asking(statements, replay.clone());
        // A failed line puts its dice back, but those that the player has seen must never come again.
        if result.is_err() && replay.is_some_and(|replay| replay.has_asked()) {
            self.random = self.random.stream(u64::MAX);
        }
        result
    }

    /// With no `replay` to put them to, questions take their defaults.
    pub(super) fn transact_asking(
        &mut self,
        statements: &[Statement],
        replay: Option<Arc<Replay>>,
    ) -> Result<Vec<Report>> {
        let result = match replay {
            Some(replay) => self.run_until_answered(statements, &replay),
            None => {
                self.run_and_save(|interpreter| vec![interpreter.attempt(statements, false, |result| result)]).remove(0)
            }
        };
        let next = self.next_campaign.take();
        let reports = result?.unwrap_or_default();
        next.map_or(Ok(()), |(campaign, state)| self.enter_campaign(campaign, state)).map(|()| reports)
    }

    fn run_until_answered(&mut self, statements: &[Statement], replay: &Arc<Replay>) -> Result<Option<Vec<Report>>> {
        let player = self.player.replace(replay.clone());
        let result = loop {
            // Only a second try holds the lock, and nobody may be asked anything then.
            let mut is_locked = false;
            let mut results = self.run_and_save(|interpreter| {
                replay.rewind(!std::mem::replace(&mut is_locked, true));
                vec![interpreter.attempt(statements, false, |result| replay.verdict(result))]
            });
            if !replay.needs_another_try() {
                break results.remove(0);
            }
        };
        self.player = player;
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
        for package in self.loaded_rules.saved().filter(|package| !package.layers.is_empty()) {
            self.campaign.keep_layer(&package.path, &package.texts);
        }
    }

    /// Runs one line and leaves it to be saved, or else changes nothing. Gives `None` for a line of a
    /// batch that has to be run by itself.
    fn attempt(
        &mut self,
        statements: &[Statement],
        is_in_batch: bool,
        check: impl FnOnce(Result<bool>) -> Result<bool>,
    ) -> Result<Option<Vec<Report>>> {
        let Some((first, rest)) = statements.split_first() else { return Ok(Some(Vec::new())) };
        let (before, mut played) = (self.snapshot(), Played::default());
        self.campaign.begin_line(&self.state);
        let ran = check(self.run_statements(statements, is_in_batch, &mut played));
        if let Some(watcher) = &self.watcher {
            watcher.finished();
        }
        if !matches!(ran, Ok(true)) {
            self.go_back(before);
            return ran.map(|_| None);
        }
        let Played { reports, deeds } = played;
        let was_played = reports.iter().any(|report| matches!(report, Report::Played(_)));
        let results = || reports.iter().zip(deeds).filter_map(|(report, deed)| recorded(report, deed)).collect();
        self.campaign.end_line(&self.state, whole(first, rest).text(), was_played, results);
        Ok(Some(reports))
    }

    /// Says whether it ran them all, which in a batch it may not.
    fn run_statements(&mut self, statements: &[Statement], is_in_batch: bool, played: &mut Played) -> Result<bool> {
        let expanded = self.scope().expand(statements)?;
        let mut statements = &expanded.statements[..];
        while let Some((statement, rest)) = statements.split_first() {
            let request = self.request(statement, rest)?;
            match request.meaning {
                // An earlier command has made the character whose name stands before it.
                Meaning::Alias if played.reports.len() > MOST_COMMANDS_BEFORE_ALIAS => {
                    return Err(Problem::from(LineMistake::TooManyAliases { name: request.verb.name.to_string() }));
                }
                Meaning::Alias if statements.len() < expanded.statements.len() => {
                    return self.run_statements(statements, is_in_batch, played);
                }
                Meaning::BuiltIn(signature) if is_in_batch && !self.verbs.of(signature).is_quick => return Ok(false),
                _ => {}
            }
            statements = if request.reach() == Reach::Line { &[] } else { rest };
            let ran = self.run_request(&request, &mut |interpreter, request, report| {
                played.deeds.push(deed(interpreter, request, &report));
                played.reports.push(report);
            });
            ran.map_err(|problem| request.placed(problem))?;
        }
        Ok(true)
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot { state: self.state.clone(), loaded_rules: self.loaded_rules.clone(), random: self.random.clone() }
    }

    fn go_back(&mut self, snapshot: Snapshot) {
        Snapshot { state: self.state, loaded_rules: self.loaded_rules, random: self.random } = snapshot;
    }
}
