//! Plays a query many times. The plays are dealt into batches, each with a generator of its own,
//! so that the answer does not depend on how many threads share them.

use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use super::reading::{Moment, Reader, Tallies};
use super::{Answer, Effort, Method, Query, Repeat};
use crate::chance::exact::Budget;
use crate::chance::{Chance, Random, Roller, Thrower};
use crate::rulebook::{Fields, Value};
use crate::script::{Assumption, Scripts, with_stack};
use crate::syntax::dice::Notation;
use crate::syntax::{Cause, Limit, Problem, Result};

/// So many batches give every core work, and each is worth handing out.
const BATCHES: u64 = 256;
const LARGEST_BATCH: u64 = 16_384;
/// The fewest and the most plays that `odds` takes when it has to sample.
const FALLBACK_SAMPLES: (u64, u64) = (100, 200_000);

/// One thread's share of the plays.
struct Sampler<'query> {
    query: &'query Query,
    reader: Reader<'query>,
    tallies: Tallies,
    refused: u64,
    unfinished: u64,
    /// With the batch that it came from, so that the earliest can be chosen.
    refusal: Option<(u64, String)>,
    assumed: Vec<Assumption>,
    /// Counts the work, and hears of a cancellation even inside one long play.
    budget: Budget,
}

/// How many plays fit in `steps`, going by a few that are then thrown away.
pub(super) fn affordable(query: &Query, scripts: &Scripts, effort: &Effort, steps: u64) -> Result<u64> {
    let too_long = || {
        Problem::from(Cause::OverBudget).helped(
            "ask about fewer dice or repeats, allow more time with `set odds_budget=SECONDS`, or use `simulate`",
        )
    };
    let mut sampler = Sampler::new(query, Budget::new(steps / 4, effort.watcher.clone()));
    let mut plays = 0;
    while plays < 32 && sampler.budget.spent < steps / 8 {
        sampler
            .batch(u64::MAX - plays, 1, scripts, effort)
            .map_err(|problem| if matches!(problem.cause(), Cause::OverBudget) { too_long() } else { problem })?;
        plays += 1;
    }
    let samples = steps / (sampler.budget.spent / plays).max(1);
    if samples < FALLBACK_SAMPLES.0 {
        return Err(too_long());
    }
    Ok(samples.min(FALLBACK_SAMPLES.1) / 100 * 100)
}

pub(super) fn simulate(query: &Query, samples: u64, scripts: &Scripts, effort: &Effort) -> Result<Answer> {
    let size = samples.div_ceil(BATCHES).min(LARGEST_BATCH);
    let (batches, next) = (samples.div_ceil(size), AtomicU64::new(0));
    let batches_in_turn = |scripts: &Scripts| {
        let mut sampler = Sampler::new(query, Budget::endless(effort.watcher.clone()));
        loop {
            let batch = next.fetch_add(1, Ordering::Relaxed);
            if batch >= batches {
                return Ok(sampler);
            }
            let is_cancelled =
                effort.watcher.as_ref().is_some_and(|watcher| !watcher.carry_on(batch as f64 / batches as f64));
            let played = if is_cancelled {
                Err(Cause::Cancelled.into())
            } else {
                sampler.batch(batch, size.min(samples - batch * size), scripts, effort)
            };
            if let Err(problem) = played {
                next.store(batches, Ordering::Relaxed);
                return Err((batch, problem));
            }
        }
    };
    let work = |scripts: &Scripts| with_stack(query.is_shallow(), || batches_in_turn(scripts));
    let threads =
        if effort.threads == 0 { std::thread::available_parallelism().map_or(1, usize::from) } else { effort.threads };
    let shares: Vec<Result<Sampler<'_>, (u64, Problem)>> = std::thread::scope(|scope| {
        let spawn = |_| {
            std::thread::Builder::new()
                .spawn_scoped(scope, || work(&Scripts::new(Chance::Thrown(Thrower::new(effort.random.clone())))))
        };
        let helpers: Vec<_> = (1..threads.min(batches as usize)).map(spawn).filter_map(Result::ok).collect();
        std::iter::once(work(scripts))
            .chain(
                helpers
                    .into_iter()
                    .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            )
            .collect()
    });
    if let Some((_, problem)) = shares.iter().filter_map(|share| share.as_ref().err()).min_by_key(|(batch, _)| *batch) {
        return Err(too_varied(problem.clone()));
    }
    let mut all = Sampler::new(query, Budget::endless(effort.watcher.clone()));
    for share in shares.into_iter().flatten() {
        all.tallies.merge(share.tallies).map_err(too_varied)?;
        all.reader.seen.extend(share.reader.seen);
        (all.refused, all.unfinished) = (all.refused + share.refused, all.unfinished + share.unfinished);
        all.refusal = all.refusal.into_iter().chain(share.refusal).min();
        all.assumed.extend(share.assumed);
    }
    if all.refused < samples && query.plain_notation().is_none() {
        all.reader.check_names()?;
    }
    let whole = samples as f64;
    let (tallies, refusal) = (all.tallies.finish(query, whole), all.refusal.map(|(_, reason)| reason));
    Ok(Answer {
        method: Method::Sampled(samples),
        tallies,
        left_out: all.unfinished as f64 / whole,
        refused: all.refused as f64 / whole,
        refusal,
        assumed: all.assumed,
    })
}

fn too_varied(problem: Problem) -> Problem {
    if matches!(problem.cause(), Cause::OverBudget) {
        Problem::from(Limit::Outcomes).helped("ask for less after `for`, such as `for total >= 10`")
    } else {
        problem
    }
}

impl<'query> Sampler<'query> {
    fn new(query: &'query Query, budget: Budget) -> Self {
        Self {
            query,
            reader: Reader::new(query),
            tallies: Tallies::new(query),
            refused: 0,
            unfinished: 0,
            refusal: None,
            assumed: Vec::new(),
            budget,
        }
    }

    fn batch(&mut self, batch: u64, plays: u64, scripts: &Scripts, effort: &Effort) -> Result<()> {
        let random = effort.random.stream(batch);
        if let Some(notation) = self.query.plain_notation().filter(|notation| notation.repeat.is_none()) {
            return self.roll(notation, plays, random).map_err(|problem| problem.at(&notation.span));
        }
        scripts.rehearse(Chance::Thrown(Thrower::new(random)), &self.query.world, || {
            let played = (0..plays).try_for_each(|_| match self.play(scripts) {
                Err(problem) => {
                    let Cause::Refused(reason) = problem.cause() else { return Err(problem) };
                    self.refused += 1;
                    self.refusal.get_or_insert_with(|| (batch, reason.clone()));
                    Ok(())
                }
                Ok(()) => Ok(()),
            });
            if batch == 0 {
                self.assumed = std::mem::take(&mut scripts.stage().assumed);
            }
            played
        })
    }

    /// Plain notation needs no stage and no facts.
    fn roll(&mut self, notation: &Notation, plays: u64, mut random: Random) -> Result<()> {
        let (mut roller, mut counts) = (Roller::default(), FxHashMap::<i64, u32>::default());
        // Totals lie close together, so nearly all are counted here without being hashed.
        let mut recent = [(0_i64, 0_u32); 512];
        for _ in 0..plays {
            roller.thrown = 0;
            let total = roller.roll(notation, &mut random)?;
            let slot = &mut recent[total as usize % 512];
            if slot.0 != total {
                let (other, count) = std::mem::replace(slot, (total, 0));
                *counts.entry(other).or_default() += count;
            }
            slot.1 += 1;
        }
        recent
            .into_iter()
            .filter(|(_, count)| *count > 0)
            .for_each(|(total, count)| *counts.entry(total).or_default() += count);
        counts.retain(|_, count| *count > 0);
        self.budget.spend(plays as usize * (1 + roller.thrown / 8))?;
        self.tallies.finished += plays as f64;
        counts
            .into_iter()
            .try_for_each(|(total, count)| self.tallies.count("total", Value::Number(total), count.into()))
    }

    fn play(&mut self, scripts: &Scripts) -> Result<()> {
        scripts.stage().draft.writes.clear();
        let mut sums = self.reader.no_sums();
        for steps in 1..=Limit::Steps.most() {
            let mut facts = Fields::new();
            for action in &self.query.actions[self.query.first_action(steps)..] {
                facts = action.perform(scripts)?;
                let thrown = if let Chance::Thrown(thrower) = &mut scripts.stage().chance {
                    std::mem::take(&mut thrower.roller.thrown)
                } else {
                    0
                };
                self.budget.spend(8 + thrown / 8 + if action.is_scripted() { scripts.steps() } else { 0 })?;
            }
            self.reader.see(&facts);
            sums = self.reader.add(&sums, &facts)?;
            let moment = Moment { facts: &facts, sums: &sums, steps };
            let ends = match &self.query.repeat {
                Repeat::Times(times) => steps >= *times,
                Repeat::Until(condition) => {
                    self.budget.spend(10)?;
                    self.reader.is_true(condition, &self.reader.evaluate(condition, &moment, scripts)?)?
                }
            };
            if ends {
                self.tallies.finished += 1.0;
                if self.query.measures.is_empty() {
                    return self.tallies.count_facts(self.query, &moment, 1.0);
                }
                return self.query.measures.iter().enumerate().try_for_each(|(index, measure)| {
                    self.tallies.count_measure(index, self.reader.evaluate(measure, &moment, scripts)?, 1.0)
                });
            }
        }
        self.unfinished += 1;
        self.reader.check_names()
    }
}
