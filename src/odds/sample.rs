//! Plays a query many times. The plays are dealt into batches, each with a generator of its own,
//! so that the answer does not depend on how many threads share them.

use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use super::rounds::{Rounds, Stage, measure_names};
use super::tallies::Tallies;
use super::{Answer, Effort, MACHINE_STEPS_IN_A_STEP, Method, Query, Repeat};
use crate::chance::exact::Budget;
use crate::chance::{Chance, Random, Roller, Thrower};
use crate::diagnostic::{Cause, Limit, OddsMistake, Problem, Result};
use crate::machine::{Assumption, Machine};
use crate::rulebook::Value;
use crate::syntax::dice::Notation;

/// So many batches give every core work, and each is worth handing out.
const BATCHES: u64 = 256;
const LARGEST_BATCH: u64 = 16_384;
/// The fewest and the most plays that `odds` takes when it has to sample.
const FALLBACK_SAMPLES: (u64, u64) = (100, 200_000);

/// One thread's share of the plays.
struct Sampler<'query> {
    query: &'query Query,
    rounds: Rounds<'query>,
    tallies: Tallies,
    refused: u64,
    /// With the batch that it came from, so that the earliest can be chosen.
    refusal: Option<(u64, String)>,
    assumed: Vec<Assumption>,
    /// Counts the work, and hears of a cancellation even inside one long play.
    budget: Budget,
}

pub(super) fn too_long() -> Problem {
    Problem::from(Cause::OverBudget)
        .helped("ask about fewer dice or repeats, allow more time with `set odds_budget=SECONDS`, or use `simulate`")
}

/// How many plays fit in the effort, going by a few that are then thrown away; `None` if too few do.
pub(super) fn affordable(query: &Query, machine: &mut Machine, effort: &Effort) -> Result<Option<u64>> {
    let steps = effort.sampling_steps;
    let mut sampler = Sampler::new(query, effort.budget(steps / 4));
    let mut plays = 0;
    while plays < 32 && sampler.budget.spent < steps / 16 {
        match sampler.batch(u64::MAX - plays, 1, machine, effort) {
            Err(problem) if matches!(problem.cause(), Cause::OverBudget) => {
                return if sampler.rounds.has_facts {
                    sampler.rounds.facts.check_names().map(|()| None)
                } else {
                    Ok(None)
                };
            }
            played => played?,
        }
        plays += 1;
    }
    let samples = (steps / (sampler.budget.spent / plays.max(1)).max(1)).min(sampler.tallies.room(plays));
    Ok((samples >= FALLBACK_SAMPLES.0).then(|| samples.min(FALLBACK_SAMPLES.1) / 100 * 100))
}

/// If the work `is_bounded`, it is given up once it is well past the effort.
pub(super) fn simulate(
    query: &Query,
    samples: u64,
    machine: &mut Machine,
    effort: &Effort,
    is_bounded: bool,
) -> Result<Answer> {
    let (most, spent) = (if is_bounded { 3 * effort.sampling_steps } else { u64::MAX }, AtomicU64::new(0));
    let size = samples.div_ceil(BATCHES).min(LARGEST_BATCH);
    let (batches, next) = (samples.div_ceil(size), AtomicU64::new(0));
    let batches_in_turn = |machine: &mut Machine| {
        let mut sampler = Sampler::new(query, effort.budget(most));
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
                let before = sampler.budget.spent;
                let played = sampler.batch(batch, size.min(samples - batch * size), machine, effort);
                let own = sampler.budget.spent - before;
                if spent.fetch_add(own, Ordering::Relaxed) + own > most { Err(too_many()) } else { played }
            };
            if let Err(problem) = played {
                next.store(batches, Ordering::Relaxed);
                return Err((batch, problem));
            }
        }
    };
    let threads =
        if effort.threads == 0 { std::thread::available_parallelism().map_or(1, usize::from) } else { effort.threads };
    let shares: Vec<Result<Sampler<'_>, (u64, Problem)>> = std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, || batches_in_turn(&mut Machine::default()));
        let helpers: Vec<_> = (1..threads.min(batches as usize)).map(spawn).filter_map(Result::ok).collect();
        std::iter::once(batches_in_turn(machine))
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
        all.rounds.facts.seen.extend(share.rounds.facts.seen);
        all.refused += share.refused;
        all.refusal = all.refusal.into_iter().chain(share.refusal).min();
        all.assumed.extend(share.assumed);
    }
    if all.refused < samples && query.plain_notation().is_none() {
        all.rounds.facts.check_names()?;
    }
    let whole = samples as f64;
    let (tallies, refusal) = (all.tallies.finish(query, whole), all.refusal.map(|(_, reason)| reason));
    Ok(Answer {
        method: Method::Sampled(samples),
        tallies,
        left_out: 0.0,
        refused: all.refused as f64 / whole,
        refusal,
        assumed: all.assumed,
    })
}

fn too_many() -> Problem {
    Problem::from(OddsMistake::TooManyPlays).helped("ask for fewer plays, dice or repeats")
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
            rounds: Rounds::new(query),
            tallies: Tallies::new(query),
            refused: 0,
            refusal: None,
            assumed: Vec::new(),
            budget,
        }
    }

    fn batch(&mut self, batch: u64, plays: u64, machine: &mut Machine, effort: &Effort) -> Result<()> {
        let random = effort.random.stream(batch);
        if let Some(notation) = self.query.plain_notation().filter(|notation| notation.repeat.is_none()) {
            return self.roll(notation, plays, random).map_err(|problem| problem.at(&notation.span));
        }
        let mut chance = Chance::from(Thrower::new(random));
        machine.reset(self.query.world.clone());
        for _ in 0..plays {
            if let Err(problem) = self.play(machine, &mut chance) {
                let Cause::Refused(reason) = problem.cause() else { return Err(problem) };
                self.refused += 1;
                self.refusal.get_or_insert_with(|| (batch, reason.clone()));
            }
        }
        if batch == 0 {
            self.assumed = std::mem::take(&mut machine.record.assumed);
        }
        Ok(())
    }

    /// Plain notation needs no machine and no facts.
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

    fn play(&mut self, machine: &mut Machine, chance: &mut Chance) -> Result<()> {
        let (query, mut stage, mut steps) = (self.query, Stage::Begin(0), 0);
        machine.run.end_command();
        machine.forget_sheets();
        machine.run.held = self.rounds.facts.start(true);
        while stage != Stage::Finished || matches!(query.repeat, Repeat::Times(times) if steps < times) {
            steps += usize::from(stage != Stage::Finished);
            if steps > Limit::Rounds.most() {
                return self.rounds.facts.check_names().and(Err(cut_short(query)));
            }
            self.advance(&mut stage, machine, chance)?;
        }
        self.tallies.finished += 1.0;
        if query.measures.is_empty() && query.until().is_some() {
            self.tallies.count("steps", Value::Number(steps as i64), 1.0)?;
        }
        for (measure, name) in measure_names(query, &machine.run.held).into_iter().enumerate() {
            let value = self.advance(&mut Stage::Measure(measure), machine, chance)?.value(0);
            let tally = name.map_or(measure, |name| self.tallies.index_of(&name));
            self.tallies.count_at(tally, value, 1.0)?;
        }
        Ok(())
    }

    #[inline]
    fn advance(
        &mut self,
        stage: &mut Stage,
        machine: &mut Machine,
        chance: &mut Chance,
    ) -> Result<super::rounds::Arrival> {
        let before = (machine.steps(), chance.thrown());
        let arrival = self.rounds.advance(stage, machine, chance);
        let steps = (machine.steps() - before.0) / MACHINE_STEPS_IN_A_STEP;
        self.budget.spend(2 + steps as usize + (chance.thrown() - before.1) / 16).and(arrival)
    }
}

/// The plays that do end are not a fair sample of them all, so there is no answer.
fn cut_short(query: &Query) -> Problem {
    let problem = Problem::from(Limit::Rounds)
        .helped("a play was cut short; to end each in time, write `until … || steps == 1000`");
    query.until().into_iter().fold(problem, |problem, condition| problem.at(&condition.span))
}
