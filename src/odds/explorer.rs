//! Follows every branch of a run, depth first, until each comes to rest or has to merge.

use super::MACHINE_STEPS_IN_A_STEP;
use super::rounds::{Arrival, Rounds, Stage};
use super::summary::summarise;
use crate::chance::Chance;
use crate::chance::exact::{Branch, Branches, Enumerator, Fork};
use crate::compile::Value;
use crate::diagnostic::{Cause, Limit, OddsMistake, Problem, Result};
use crate::machine::{AsidePlace, Machine, Run, Stop};

/// Each summary that is worked out within another takes some of the stack.
const DEEPEST_SUMMARY: usize = 4;

/// How a branch ends. The machine and the enumerator still hold it.
pub(super) enum End {
    Arrived(Arrival),
    /// It is about to throw again.
    Merging,
    Refused(String),
}

/// Where a branch has got to, apart from its run and its cases.
#[derive(Clone, Copy)]
struct Progress {
    stage: Stage,
    /// Whether the aside that it is in has turned out to change something.
    is_heard: bool,
}

struct Waiting {
    progress: Progress,
    run: Run,
    branches: Branches,
    bytes: usize,
}

/// The run as it was at its first fork in an aside. If no branch of the aside fails or changes
/// anything, this goes on from the aside's end, so that narration splits nothing.
struct BeforeAside {
    place: AsidePlace,
    stage: Stage,
    run: Run,
    branch: Branch,
    /// How many forks were waiting, effects there had been, and chances had been left out.
    waiting: usize,
    effects: u64,
    left_out: usize,
    /// What its first branch gave.
    result: Option<Value>,
}

pub(super) struct Explorer<'query> {
    pub rounds: Rounds<'query>,
    pub machine: &'query mut Machine,
    pub chance: Chance,
    waiting: Vec<Waiting>,
    aside: Option<BeforeAside>,
    /// The machine's steps that have been paid for.
    paid: u64,
    /// How many summaries are being worked out, and the effects that there had been when the last began.
    depth: usize,
    effects: u64,
}

impl<'query> Explorer<'query> {
    pub fn new(rounds: Rounds<'query>, machine: &'query mut Machine, enumerator: Enumerator) -> Self {
        let (chance, paid) = (Chance::Enumerated(Box::new(enumerator)), machine.steps());
        Self { rounds, machine, chance, waiting: Vec::new(), aside: None, paid, depth: 0, effects: 0 }
    }

    pub fn enumerator(&mut self) -> &mut Enumerator {
        self.chance.enumerator()
    }

    fn switch_to(&mut self, run: Run, branch: Branch) {
        self.machine.switch_to(run);
        self.enumerator().branch = branch;
    }

    /// Calls `ended` for each branch, with the stage that it has reached.
    pub fn explore(
        &mut self,
        stage: Stage,
        (run, branch): (Run, Branch),
        mut ended: impl FnMut(&mut Self, Stage, End) -> Result<()>,
    ) -> Result<()> {
        (self.aside, self.waiting) = (None, Vec::new());
        self.switch_to(run, branch);
        let mut next = Some(Progress { stage, is_heard: false });
        while let Some(mut progress) = next {
            self.machine.stops_at_asides = self.aside.is_some() || progress.is_heard;
            let advanced = self.rounds.advance(&mut progress.stage, self.machine, &mut self.chance);
            self.pay()?;
            if self.depth > 0 && (self.machine.effects != self.effects || advanced.as_ref().is_err_and(is_refusal)) {
                return Err(Problem::from(OddsMistake::CallActs));
            }
            let end = match (advanced, self.enumerator().take_fork()) {
                (Ok(Arrival::Stopped(Stop::AsideEnded)), _) => {
                    next = self.end_aside(progress)?;
                    continue;
                }
                (Ok(Arrival::Stopped(Stop::Summarising(wanted))), _) => {
                    if let (Stage::Play(action) | Stage::Call(action), ..DEEPEST_SUMMARY) = (progress.stage, self.depth)
                    {
                        summarise(self, action, *wanted)?;
                    }
                    next = Some(progress);
                    continue;
                }
                (Ok(arrival), _) => End::Arrived(arrival),
                (Err(_), Some(Fork::Merge)) => End::Merging,
                (Err(_), Some(fork)) => {
                    self.fork(progress, fork)?;
                    next = self.next_branch()?;
                    continue;
                }
                (Err(problem), None) => refusal(problem)?,
            };
            next = if self.aside.is_some() {
                self.hear_aside()
            } else {
                self.machine.on(self.rounds.task(progress.stage), &mut self.chance).drop_dead_variables()?;
                ended(self, progress.stage, end)?;
                self.next_branch()?
            };
        }
        Ok(())
    }

    /// Does other exploring, and then goes on from where this was.
    pub fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (waiting, aside, run) = (std::mem::take(&mut self.waiting), self.aside.take(), self.machine.take_run());
        let enumerator = self.chance.enumerator();
        let (branch, left_out) = (std::mem::take(&mut enumerator.branch), std::mem::take(&mut enumerator.left_out));
        let (effects, own_cells) = (self.machine.effects, self.machine.own_cells);
        let outer_effects = std::mem::replace(&mut self.effects, effects);
        (self.depth, self.machine.own_cells) = (self.depth + 1, 0);
        let result = work(self);
        (self.depth, self.effects, self.waiting, self.aside) = (self.depth - 1, outer_effects, waiting, aside);
        (self.machine.effects, self.machine.own_cells) = (effects, own_cells);
        self.enumerator().take_fork();
        self.enumerator().left_out = left_out;
        self.switch_to(run, branch);
        result
    }

    fn pay(&mut self) -> Result<()> {
        let steps = (self.machine.steps() - self.paid) / MACHINE_STEPS_IN_A_STEP;
        self.paid += steps * MACHINE_STEPS_IN_A_STEP;
        self.enumerator().budget.spend(2 + steps as usize)
    }

    fn fork(&mut self, progress: Progress, fork: Fork) -> Result<()> {
        let mut executor = self.machine.on(self.rounds.task(progress.stage), &mut self.chance);
        executor.drop_dead_variables()?;
        if let Some(place) = (self.aside.is_none() && !progress.is_heard).then(|| executor.aside()).flatten() {
            self.machine.own_cells = self.machine.run.cells();
            let Enumerator { branch, left_out, .. } = self.chance.enumerator();
            self.aside = Some(BeforeAside {
                place,
                stage: progress.stage,
                run: self.machine.run.clone(),
                branch: branch.clone(),
                waiting: self.waiting.len(),
                effects: self.machine.effects,
                left_out: left_out.len(),
                result: None,
            });
        }
        let (run, enumerator) = (self.machine.take_run(), self.chance.enumerator());
        let branch = &enumerator.branch;
        let bytes = self.waiting.last().map_or(0, |earlier| earlier.bytes)
            + run.bytes(branch.cases.len())
            + branch.bytes()
            + fork.bytes();
        enumerator.budget.fits(bytes)?;
        enumerator.budget.spend(branch.cases.len() / 16)?;
        self.waiting.push(Waiting { progress, run, branches: enumerator.branches(fork), bytes });
        Ok(())
    }

    /// Sets up the next branch to follow; `None` when there are no more.
    fn next_branch(&mut self) -> Result<Option<Progress>> {
        loop {
            if let Some(before) = self.aside.take_if(|before| before.waiting == self.waiting.len()) {
                let (place, stage, result) = (before.place, before.stage, before.result.clone());
                self.go_back(before);
                self.machine
                    .on(self.rounds.task(stage), &mut self.chance)
                    .skip_aside(place, result.unwrap_or(Value::text("")));
                self.chance.end_step();
                return Ok(Some(Progress { stage, is_heard: false }));
            }
            let Some(waiting) = self.waiting.last_mut() else { return Ok(None) };
            let (progress, next) = (waiting.progress, waiting.branches.next());
            let run = if waiting.branches.is_empty() {
                self.waiting.pop().map(|last| last.run)
            } else {
                Some(waiting.run.clone())
            };
            let (Some(mut run), Some((branch, selection))) = (run, next) else { continue };
            let columns = 2 + branch.answers.len() + selection.map_or(0, |cases| run.select(&cases));
            let steps = 2 + run.len() / 8 + branch.pools.questions() / 4;
            self.switch_to(run, branch);
            self.enumerator().budget.spend(steps)?;
            self.enumerator().spend_on_cases(columns)?;
            return Ok(Some(progress));
        }
    }

    fn go_back(&mut self, before: BeforeAside) {
        self.waiting.truncate(before.waiting);
        self.enumerator().left_out.truncate(before.left_out);
        self.switch_to(before.run, before.branch);
    }

    fn end_aside(&mut self, progress: Progress) -> Result<Option<Progress>> {
        let Some(before) = &mut self.aside else { return Ok(Some(Progress { is_heard: false, ..progress })) };
        let mut executor = self.machine.on(self.rounds.task(progress.stage), &mut self.chance);
        let Some(result) = executor.aside_result(before.place) else { return Ok(Some(progress)) };
        before.result.get_or_insert(result);
        if before.effects == self.machine.effects && before.run.has_thrown() == self.machine.run.has_thrown() {
            self.next_branch()
        } else {
            Ok(self.hear_aside())
        }
    }

    /// The aside matters after all, so its branches are followed again as real ones.
    fn hear_aside(&mut self) -> Option<Progress> {
        let before = self.aside.take()?;
        let stage = before.stage;
        self.go_back(before);
        Some(Progress { stage, is_heard: true })
    }
}

fn is_refusal(problem: &Problem) -> bool {
    matches!(problem.cause(), Cause::Refused(_))
}

fn refusal(problem: Problem) -> Result<End> {
    match problem.cause() {
        Cause::Refused(reason) => Ok(End::Refused(reason.clone())),
        // Many cases at once take more than one play does. Sampling will tell whether one play is too much.
        Cause::Limit(Limit::ScriptMemory) => Err(Cause::OverBudget.into()),
        _ => Err(problem),
    }
}
