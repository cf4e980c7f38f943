//! The states that a query can reach and the chances between them. Each command runs once for each
//! branch of each different state, however often and by whatever way that state is reached.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Query;
use super::reading::{Reader, Sums};
use crate::chance::exact::{Budget, Enumerator};
use crate::chance::{Chance, Number};
use crate::rulebook::{Fields, Value};
use crate::script::Scripts;
use crate::state::Writes;
use crate::syntax::{Cause, Problem, Result};

/// What it costs to start a run, apart from the steps of its script.
const STEPS_FOR_A_RUN: usize = 8;

/// What can come of one command, or of one round of all the commands, from one state.
#[derive(Default)]
pub(super) struct Step {
    /// The state and the facts that follow, by index, with their chance.
    pub outcomes: Vec<((usize, usize), f64)>,
    pub refused: f64,
    pub left_out: f64,
}

type Outcomes = IndexMap<(usize, usize), f64, FxBuildHasher>;

pub(super) struct Chain<'query> {
    query: &'query Query,
    scripts: &'query Scripts,
    pub reader: Reader<'query>,
    pub states: IndexSet<Writes, FxBuildHasher>,
    /// Each set of facts, with what it adds to the sums.
    pub facts: IndexMap<Fields, Sums, FxBuildHasher>,
    pub refusal: Option<String>,
    /// For each action, whether its numbers are left undecided.
    is_patient: Vec<bool>,
    steps: FxHashMap<(usize, usize), Rc<Step>>,
    pub rounds: FxHashMap<usize, Rc<Step>>,
    /// Roughly how many words of memory all of that takes.
    size: usize,
}

pub(super) fn enumerating<T>(scripts: &Scripts, work: impl FnOnce(&mut Enumerator) -> T) -> T {
    match &mut scripts.stage().chance {
        Chance::Enumerated(enumerator) => work(enumerator),
        Chance::Thrown(_) => unreachable!("exact odds set the stage to enumerate"),
    }
}

impl<'query> Chain<'query> {
    /// State 0 is the query's own.
    pub fn new(query: &'query Query, scripts: &'query Scripts) -> Self {
        let states = [Writes::new()].into_iter().collect();
        Self {
            query,
            scripts,
            reader: Reader::new(query),
            states,
            facts: IndexMap::default(),
            refusal: None,
            is_patient: vec![true; query.actions.len()],
            steps: FxHashMap::default(),
            rounds: FxHashMap::default(),
            size: 0,
        }
    }

    pub fn spend(&self, steps: usize) -> Result<()> {
        enumerating(self.scripts, |enumerator| enumerator.budget.spend(steps))
    }

    pub fn enter(&self, state: usize) {
        self.scripts.stage().draft.writes.clone_from(&self.states[state]);
    }

    /// All the commands, once through.
    pub fn round(&mut self, state: usize, steps: usize) -> Result<Rc<Step>> {
        let first = self.query.first_action(steps);
        let is_usual = first == self.query.first_action(2);
        if let Some(round) = self.rounds.get(&state).filter(|_| is_usual) {
            return Ok(round.clone());
        }
        let mut round = self.step(first, state)?;
        for action in first + 1..self.query.actions.len() {
            let mut next = Step { outcomes: Vec::new(), ..*round };
            let mut outcomes = Outcomes::default();
            for &((state, _), chance) in &round.outcomes {
                let step = self.step(action, state)?;
                self.spend(step.outcomes.len())?;
                next.refused += chance * step.refused;
                next.left_out += chance * step.left_out;
                step.outcomes
                    .iter()
                    .for_each(|(outcome, share)| *outcomes.entry(*outcome).or_default() += chance * share);
                Budget::hold(outcomes.len())?;
            }
            next.outcomes.extend(outcomes);
            round = Rc::new(next);
        }
        self.keep(3 * round.outcomes.len())?;
        self.rounds.extend(is_usual.then(|| (state, round.clone())));
        Ok(round)
    }

    fn keep(&mut self, words: usize) -> Result<()> {
        self.size += words;
        Budget::hold(self.size / 80)
    }

    fn step(&mut self, action: usize, state: usize) -> Result<Rc<Step>> {
        if let Some(step) = self.steps.get(&(action, state)) {
            return Ok(step.clone());
        }
        let step = loop {
            let (is_patient, assumed) = (self.is_patient[action], self.scripts.stage().assumed.len());
            enumerating(self.scripts, |enumerator| enumerator.is_patient = is_patient);
            match self.branches(action, state) {
                // Either the script needs plain numbers, or it has a mistake that they will show in its own terms.
                Err(problem) if is_patient && self.is_worth_another_try(&problem) => {
                    self.is_patient[action] = false;
                    self.scripts.stage().assumed.truncate(assumed);
                    self.scripts.stage().forget_calls();
                    enumerating(self.scripts, Enumerator::start_over);
                }
                step => break step?,
            }
        };
        self.keep(10 + 3 * step.outcomes.len())?;
        Ok(self.steps.entry((action, state)).or_insert(Rc::new(step)).clone())
    }

    fn is_worth_another_try(&self, problem: &Problem) -> bool {
        match problem.cause() {
            Cause::Cancelled => false,
            Cause::Limit(_) => enumerating(self.scripts, |enumerator| enumerator.has_numbers()),
            _ => true,
        }
    }

    /// Runs the action once for each of its branches.
    fn branches(&mut self, action: usize, state: usize) -> Result<Step> {
        let (mut step, mut outcomes) = (Step::default(), Outcomes::default());
        let is_scripted = self.query.actions[action].is_scripted();
        step.left_out = loop {
            self.enter(state);
            let played = self.query.actions[action].perform(self.scripts);
            let (chance, abandoned) =
                enumerating(self.scripts, |enumerator| (enumerator.path.chance, enumerator.path.abandoned));
            match played {
                Ok(facts) if action + 1 == self.query.actions.len() => self.end_round(facts, &mut outcomes)?,
                Ok(_) => *outcomes.entry((self.remember_state()?, 0)).or_default() += chance,
                Err(_) if abandoned => {}
                Err(problem) => {
                    let Cause::Refused(reason) = problem.cause() else { return Err(problem) };
                    self.refusal.get_or_insert_with(|| reason.clone());
                    step.refused += chance;
                }
            }
            self.spend(STEPS_FOR_A_RUN + if is_scripted { self.scripts.steps() } else { 0 })?;
            if let Some(left_out) = enumerating(self.scripts, Enumerator::advance) {
                break left_out;
            }
        };
        step.outcomes.extend(outcomes);
        Ok(step)
    }

    /// Adds an outcome for each set of values that the facts may have. Only the last command's count.
    fn end_round(&mut self, mut facts: Fields, outcomes: &mut Outcomes) -> Result<()> {
        let state = self.remember_state()?;
        self.reader.see(&facts);
        self.reader.narrow(&mut facts);
        let mut undecided = std::mem::take(&mut self.scripts.stage().run.undecided);
        undecided.retain(|(name, _)| facts.contains_key(name));
        let numbers: Vec<Number> = undecided.iter().map(|(_, number)| Number::Undecided(number.clone())).collect();
        for (values, chance) in enumerating(self.scripts, |enumerator| enumerator.outcomes(&numbers))? {
            for ((name, _), value) in undecided.iter().zip(values) {
                facts.get_mut(name).into_iter().for_each(|fact| *fact = Value::Number(value));
            }
            self.spend(facts.len())?;
            *outcomes.entry((state, self.remember_facts(&facts)?)).or_default() += chance;
        }
        Ok(())
    }

    /// The index of the stage's state.
    fn remember_state(&mut self) -> Result<usize> {
        let writes = std::mem::take(&mut self.scripts.stage().draft.writes);
        let weight = writes.values().map(Value::weight).sum::<usize>();
        let (state, is_new) = self.states.insert_full(writes);
        self.keep(if is_new { 70 + weight } else { 0 })?;
        Ok(state)
    }

    fn remember_facts(&mut self, facts: &Fields) -> Result<usize> {
        if let Some(index) = self.facts.get_index_of(facts) {
            return Ok(index);
        }
        self.keep(75 + facts.values().map(Value::weight).sum::<usize>())?;
        let sums = self.reader.add(&self.reader.no_sums(), facts)?;
        Ok(self.facts.insert_full(facts.clone(), sums).0)
    }
}
