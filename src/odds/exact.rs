//! Carries the chance of each state forward, a round at a time, until nearly all of it has ended.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::chain::Chain;
use super::reading::{Moment, Sums, Tallies, add_sums};
use super::{Answer, Method, Query, Repeat, Tally};
use crate::chance::Chance;
use crate::chance::exact::{Budget, Enumerator, distribution_of};
use crate::play::Action;
use crate::rulebook::Value;
use crate::script::{Expression, Reference, Scripts, with_stack};
use crate::syntax::dice::Notation;
use crate::syntax::{Cause, Limit, Result};

/// An `until` is followed until less than this is still going.
const FOLLOWED_TO: f64 = 1e-13;
/// An answer that has to leave out more than this is not exact.
const MOST_LEFT_OUT: f64 = 1e-9;

/// The chance of each state with each set of sums.
type Going = IndexMap<(usize, Sums), f64, FxBuildHasher>;

pub(super) fn solve(query: &Query, scripts: &Scripts, mut budget: Budget) -> Result<Answer> {
    if let Some(notation) = query.plain_notation() {
        return convolve(notation, &mut budget).map_err(|problem| problem.at(&notation.span));
    }
    scripts.rehearse(Chance::Enumerated(Enumerator::new(budget)), &query.world, || {
        with_stack(query.is_shallow(), || Solver::new(query, scripts).solve())
    })
}

impl Query {
    /// The notation, if the query asks only for the total of one roll.
    pub fn plain_notation(&self) -> Option<&Notation> {
        let is_total = self.measures.iter().all(|measure| measure.span.text() == "total");
        match (&self.actions[..], &self.repeat) {
            ([Action::Roll(notation)], Repeat::Times(1)) if is_total => Some(notation),
            _ => None,
        }
    }
}

fn convolve(notation: &Notation, budget: &mut Budget) -> Result<Answer> {
    let mut totals = distribution_of(&notation.root, budget)?;
    if let Some(repeat) = notation.repeat {
        totals = totals.repeated(repeat, budget)?;
    }
    let tally = Tally {
        name: "total".to_owned(),
        outcomes: totals.outcomes.into_iter().map(|(total, chance)| (Value::Number(total), chance)).collect(),
    };
    Ok(Answer {
        method: Method::Exact,
        tallies: vec![tally],
        left_out: totals.left_out,
        refused: 0.0,
        refusal: None,
        assumed: Vec::new(),
    })
}

/// An expression's values so far, by those parts of a moment that it depends on.
struct Remembered<'query> {
    expression: &'query Expression,
    uses_facts: bool,
    uses_sums: bool,
    uses_steps: bool,
    values: FxHashMap<(usize, usize, Sums, usize), Value>,
}

impl<'query> Remembered<'query> {
    fn new(expression: &'query Expression) -> Self {
        let uses = |test: fn(&Reference) -> bool| expression.references.iter().any(test);
        Self {
            expression,
            uses_facts: uses(|reference| matches!(reference, Reference::Name(_))),
            uses_sums: uses(|reference| matches!(reference, Reference::Sum(_))),
            uses_steps: uses(|reference| matches!(reference, Reference::Steps)),
            values: FxHashMap::default(),
        }
    }

    fn value(
        &mut self,
        chain: &Chain<'_>,
        scripts: &Scripts,
        (state, facts): (usize, usize),
        sums: &Sums,
        steps: usize,
    ) -> Result<Value> {
        let moment = Moment { facts: chain.facts_at(facts), sums, steps };
        if self.expression.is_one_name() {
            return chain.reader.evaluate(self.expression, &moment, scripts);
        }
        let only = |uses: bool, part: usize| if uses { part } else { 0 };
        let key = (
            only(self.expression.reads_state, state),
            only(self.uses_facts, facts),
            if self.uses_sums { sums.clone() } else { Sums::new() },
            only(self.uses_steps, steps),
        );
        if let Some(value) = self.values.get(&key) {
            return Ok(value.clone());
        }
        if self.expression.reads_state {
            chain.enter(state);
        }
        let value = chain.reader.evaluate(self.expression, &moment, scripts)?;
        chain.spend(10 + value.weight() + scripts.steps())?;
        if Budget::hold(self.values.len()).is_err() {
            self.values.clear();
        }
        self.values.insert(key, value.clone());
        Ok(value)
    }
}

impl Chain<'_> {
    fn facts_at(&self, index: usize) -> &crate::rulebook::Fields {
        self.facts.get_index(index).expect("an outcome's facts were remembered").0
    }
}

struct Solver<'query> {
    query: &'query Query,
    scripts: &'query Scripts,
    chain: Chain<'query>,
    until: Option<Remembered<'query>>,
    measures: Vec<Remembered<'query>>,
    tallies: Tallies,
    refused: f64,
    left_out: f64,
    /// The states from which a round has ended the play, in one way or another.
    can_end: FxHashSet<usize>,
}

impl<'query> Solver<'query> {
    fn new(query: &'query Query, scripts: &'query Scripts) -> Self {
        let until = if let Repeat::Until(condition) = &query.repeat { Some(Remembered::new(condition)) } else { None };
        let measures = query.measures.iter().map(Remembered::new).collect();
        Self {
            query,
            scripts,
            chain: Chain::new(query, scripts),
            until,
            measures,
            tallies: Tallies::new(query),
            refused: 0.0,
            left_out: 0.0,
            can_end: FxHashSet::default(),
        }
    }

    fn solve(mut self) -> Result<Answer> {
        let mut going = Going::from_iter([((0, self.chain.reader.no_sums()), 1.0)]);
        let mut is_charted = false;
        for steps in 1.. {
            let explored = self.chain.rounds.len();
            let advanced = self.advance(&going, steps);
            let mass: f64 = going.values().sum();
            going = match advanced {
                Err(problem) if matches!(problem.cause(), Cause::OverBudget) && self.tallies.finished > 0.0 => {
                    return self.check_names().and(Err(problem));
                }
                advanced => advanced?,
            };
            let is_static = self.until.as_ref().is_some_and(|until| !until.uses_steps && !until.uses_sums);
            if is_static && steps > 1 && !is_charted && self.chain.rounds.len() == explored {
                is_charted = true;
                self.drop_endless()?;
            }
            let still_going: f64 = going.values().sum();
            let is_spent = steps == Limit::Steps.most();
            if going.is_empty()
                || self.until.is_some() && (still_going < FOLLOWED_TO || is_spent && mass < MOST_LEFT_OUT)
            {
                self.left_out += still_going;
                break;
            }
            if is_spent {
                return self.check_names().and(Err(Cause::OverBudget.into()));
            }
        }
        self.check_names()?;
        let assumed = std::mem::take(&mut self.scripts.stage().assumed);
        Ok(Answer {
            method: Method::Exact,
            tallies: self.tallies.finish(self.query, 1.0),
            left_out: self.left_out,
            refused: self.refused,
            refusal: self.chain.refusal,
            assumed,
        })
    }

    /// Where every play was refused there are no facts to check names against.
    fn check_names(&self) -> Result<()> {
        if self.chain.facts.is_empty() { Ok(()) } else { self.chain.reader.check_names() }
    }

    fn advance(&mut self, going: &Going, steps: usize) -> Result<Going> {
        let mut next = Going::with_capacity_and_hasher(going.len(), FxBuildHasher);
        for ((state, sums), &chance) in going {
            let round = self.chain.round(*state, steps)?;
            self.chain.spend(1 + round.outcomes.len() / 2)?;
            self.refused += chance * round.refused;
            self.left_out += chance * round.left_out;
            let mut can_end = round.refused > 0.0;
            for &(outcome, share) in &round.outcomes {
                let sums = add_sums(sums, &self.chain.facts[outcome.1])?;
                if self.ends(outcome, &sums, steps)? {
                    can_end = true;
                    self.count(outcome, &sums, steps, chance * share)?;
                } else {
                    *next.entry((outcome.0, sums)).or_default() += chance * share;
                }
            }
            self.can_end.extend(can_end.then_some(*state));
            Budget::hold(next.len())?;
        }
        Ok(next)
    }

    fn ends(&mut self, outcome: (usize, usize), sums: &Sums, steps: usize) -> Result<bool> {
        match (&mut self.until, &self.query.repeat) {
            (Some(until), _) => {
                let value = until.value(&self.chain, self.scripts, outcome, sums, steps)?;
                self.chain.reader.is_true(until.expression, &value)
            }
            (None, repeat) => Ok(matches!(repeat, Repeat::Times(times) if steps >= *times)),
        }
    }

    fn count(&mut self, outcome: (usize, usize), sums: &Sums, steps: usize, chance: f64) -> Result<()> {
        self.tallies.finished += chance;
        let facts = self.chain.facts_at(outcome.1);
        self.chain.spend(self.measures.len().max(facts.len()))?;
        if self.measures.is_empty() {
            return self.tallies.count_facts(self.query, &Moment { facts, sums, steps }, chance);
        }
        self.measures.iter_mut().enumerate().try_for_each(|(index, measure)| {
            let value = measure.value(&self.chain, self.scripts, outcome, sums, steps)?;
            self.chain.spend(value.weight() / 8)?;
            self.tallies.count_measure(index, value, chance)
        })
    }

    /// Once every state is known, those that can never reach an end are left out for good.
    fn drop_endless(&mut self) -> Result<()> {
        let mut sources: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for (&state, round) in &self.chain.rounds {
            self.chain.spend(round.outcomes.len())?;
            round.outcomes.iter().for_each(|((next, _), _)| sources.entry(*next).or_default().push(state));
        }
        let mut pending: Vec<usize> = self.can_end.iter().copied().collect();
        while let Some(state) = pending.pop() {
            pending.extend(sources.remove(&state).into_iter().flatten().filter(|&source| self.can_end.insert(source)));
        }
        let endless: Vec<usize> =
            self.chain.rounds.keys().copied().filter(|state| !self.can_end.contains(state)).collect();
        for &state in &endless {
            self.chain.rounds.insert(state, super::chain::Step { left_out: 1.0, ..Default::default() }.into());
        }
        Ok(())
    }
}
