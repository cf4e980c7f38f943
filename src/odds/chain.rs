//! The states that a query can reach and the chances between them. Each command runs once for each
//! branch of each different state, however often and by whatever way that state is reached.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Query;
use super::reading::{Reader, Sums};
use crate::chance::Chance;
use crate::chance::exact::{Budget, Enumerator};
use crate::rulebook::{Fields, Value};
use crate::script::Scripts;
use crate::state::Writes;
use crate::syntax::{Cause, Result};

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

pub(super) struct Chain<'query> {
    query: &'query Query,
    scripts: &'query Scripts,
    pub reader: Reader<'query>,
    pub states: IndexSet<Writes, FxBuildHasher>,
    /// Each set of facts, with what it adds to the sums.
    pub facts: IndexMap<Fields, Sums, FxBuildHasher>,
    pub refusal: Option<String>,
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
            let mut outcomes = IndexMap::<_, f64, FxBuildHasher>::default();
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
        let (mut step, mut outcomes) = (Step::default(), IndexMap::<_, f64, FxBuildHasher>::default());
        let is_scripted = self.query.actions[action].is_scripted();
        step.left_out = loop {
            self.enter(state);
            let played = self.query.actions[action].perform(self.scripts);
            let (chance, abandoned) =
                enumerating(self.scripts, |enumerator| (enumerator.path.chance, enumerator.path.abandoned));
            match played {
                Ok(facts) => {
                    *outcomes.entry(self.remember(facts, action + 1 == self.query.actions.len())?).or_default() +=
                        chance
                }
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
        self.keep(10 + 3 * step.outcomes.len())?;
        Ok(self.steps.entry((action, state)).or_insert(Rc::new(step)).clone())
    }

    /// The indexes of the stage's state and of the facts, which only the last command keeps.
    fn remember(&mut self, mut facts: Fields, is_last: bool) -> Result<(usize, usize)> {
        let writes = std::mem::take(&mut self.scripts.stage().draft.writes);
        let weight = writes.values().map(Value::weight).sum::<usize>();
        let (state, is_new) = self.states.insert_full(writes);
        self.keep(if is_new { 70 + weight } else { 0 })?;
        if !is_last {
            return Ok((state, 0));
        }
        self.reader.see(&facts);
        self.reader.narrow(&mut facts);
        if let Some(index) = self.facts.get_index_of(&facts) {
            return Ok((state, index));
        }
        self.keep(75 + facts.values().map(Value::weight).sum::<usize>())?;
        let sums = self.reader.add(&self.reader.no_sums(), &facts)?;
        Ok((state, self.facts.insert_full(facts, sums).0))
    }
}
