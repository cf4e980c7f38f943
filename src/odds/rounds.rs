//! Takes a run through a query: its commands, its `until` and its measures. Exact odds and sampling
//! share this, and differ only in their source of chance.

use super::facts::Facts;
use super::{Query, Repeat};
use crate::chance::{Chance, Random, Thrower};
use crate::compile::{Expression, Map, Value, untyped};
use crate::diagnostic::{Cause, Problem, Result};
use crate::machine::{Machine, Stop, Task};
use crate::play::Action;
use crate::rulebook::{self, Fields};
use crate::state::World;

/// What a run does next. Actions, measures and facts go by their indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Stage {
    /// Start a round other than the first.
    Round,
    Begin(usize),
    Play(usize),
    /// Run one call of a command's by itself, to hold its result and whether it threw anything.
    Call(usize),
    /// Keep the facts that the last command has left on top of the held values.
    Keep,
    /// Evaluate the `until`.
    Test,
    /// Act on its value, which is on top of the held values.
    Decide,
    /// The last round has ended, or with `times`, any round.
    Finished,
    Measure(usize),
    /// Make plain data of the value on top of the held values.
    Report,
}

/// Where a run has come to rest.
pub(super) enum Arrival {
    /// At `Stage::Round` or `Stage::Finished`.
    RoundEnded,
    /// A number or a flag, decided or not.
    Simple(Value),
    Measured(rulebook::Value),
    /// The machine has stopped for the sake of whoever follows its forks.
    Stopped(Stop),
}

pub(super) struct Rounds<'query> {
    query: &'query Query,
    pub facts: Facts<'query>,
    /// Whether any round has got as far as its facts.
    pub has_facts: bool,
    wants_totals: bool,
}

impl<'query> Rounds<'query> {
    pub fn new(query: &'query Query) -> Self {
        let facts = Facts::new(query.expressions(), query.measures.is_empty());
        Self { query, wants_totals: facts.wants("totals"), facts, has_facts: false }
    }

    /// What the machine is running at this stage.
    pub fn task(&self, stage: Stage) -> Task<'query> {
        let query = self.query;
        match (stage, &query.repeat) {
            (Stage::Begin(action) | Stage::Play(action) | Stage::Call(action), _) => query.actions[action].task(),
            (Stage::Test | Stage::Decide, Repeat::Until(condition)) => Task::Expression(condition),
            (Stage::Measure(measure), _) if measure < query.measures.len() => {
                Task::Expression(&query.measures[measure])
            }
            (Stage::Report, _) if !query.measures.is_empty() => Task::Verb(&query.measures[0].context),
            _ => query.actions.last().map_or(Task::Verb(crate::compile::Context::blank()), Action::task),
        }
    }

    /// Goes on until the run comes to rest. After a fork, it is called again for each branch.
    pub fn advance(&mut self, stage: &mut Stage, machine: &mut Machine, chance: &mut Chance) -> Result<Arrival> {
        let query = self.query;
        loop {
            let mut executor = machine.on(self.task(*stage), chance);
            let held = &mut executor.machine.run.held;
            *stage = match *stage {
                Stage::Round => Stage::Begin(query.first_repeated()),
                Stage::Begin(action) => match query.actions[action].begin(&mut executor, self.wants_totals)? {
                    Some(facts) => self.after(action, facts, executor.machine),
                    None => Stage::Play(action),
                },
                Stage::Play(action) => match executor.resume()? {
                    Stop::Returned(result) => {
                        executor.check_facts(&result)?;
                        self.after(action, result, executor.machine)
                    }
                    stop => return Ok(Arrival::Stopped(stop)),
                },
                Stage::Call(_) => match executor.resume()? {
                    Stop::Returned(result) => executor.machine.run.end_call(result).map(|()| Stage::Finished)?,
                    stop => return Ok(Arrival::Stopped(stop)),
                },
                Stage::Keep => {
                    self.has_facts = true;
                    match held.last().cloned() {
                        Some(Value::Map(facts)) => self.facts.keep(&facts, &mut executor)?,
                        _ => self.facts.keep(&Map::unchecked(Vec::new()), &mut executor)?,
                    }
                    if query.until().is_some() { Stage::Test } else { Stage::Finished }
                }
                Stage::Test | Stage::Measure(_) => {
                    let value = match (executor.task, *stage) {
                        (Task::Expression(expression), _) => match self.evaluate(expression, &mut executor)? {
                            Stop::Returned(value) => value,
                            stop => return Ok(Arrival::Stopped(stop)),
                        },
                        (_, Stage::Measure(fact)) if let Some(Value::Map(facts)) = held.last() => facts[fact].1.clone(),
                        _ => Value::Nothing,
                    };
                    executor.machine.run.held.push(value);
                    if *stage == Stage::Test { Stage::Decide } else { Stage::Report }
                }
                Stage::Decide => {
                    let holds = match held.last().cloned().unwrap_or_default() {
                        Value::Nothing => false,
                        value if let Some(flag) = value.as_flag() => executor.chance.decide(flag)? == 1,
                        other => {
                            let found = format!("`{}`", executor.plain(&other)?);
                            return Err(executor
                                .placed_at_heading(Problem::unexpected("a condition, which is true or false", found)));
                        }
                    };
                    executor.machine.run.held.pop();
                    if holds { Stage::Finished } else { self.again(executor.machine) }
                }
                Stage::Finished => self.again(executor.machine),
                Stage::Report => {
                    let value = held.last().cloned().unwrap_or_default();
                    let arrival = match value.as_number().or(value.as_flag()) {
                        Some(_) => Arrival::Simple(value),
                        None => Arrival::Measured(executor.plain(&value)?),
                    };
                    executor.machine.run.held.pop();
                    return Ok(arrival);
                }
            };
            chance.end_step();
            if matches!(stage, Stage::Round | Stage::Finished) {
                return Ok(Arrival::RoundEnded);
            }
        }
    }

    fn after(&self, action: usize, facts: Value, machine: &mut Machine) -> Stage {
        machine.run.end_command();
        if action + 1 < self.query.actions.len() {
            return Stage::Begin(action + 1);
        }
        machine.run.held.push(facts);
        Stage::Keep
    }

    fn again(&self, machine: &mut Machine) -> Stage {
        self.facts.forget(&mut machine.run.held);
        Stage::Round
    }

    fn evaluate(&self, expression: &Expression, executor: &mut crate::machine::Executor<'_>) -> Result<Stop> {
        let value = |index| self.facts.value(expression, index, &executor.machine.run.held);
        if expression.unit.is_none() {
            return Ok(Stop::Returned(value(0)));
        }
        if !executor.machine.run.is_running() {
            executor.start_expression((0..expression.references.len()).map(value).collect())?;
        }
        // A misspelt name explains more than whatever went wrong because of it.
        executor.resume().or_else(|problem| match problem.cause() {
            Cause::OverBudget | Cause::Cancelled => Err(problem),
            _ => self.facts.check_names().and(Err(problem)),
        })
    }
}

/// The value of an expression after one command with these facts.
pub fn evaluate(
    expression: &Expression,
    facts: &Fields,
    world: &World,
    machine: &mut Machine,
) -> Result<rulebook::Value> {
    let query = Query {
        actions: Vec::new(),
        world: world.clone(),
        repeat: Repeat::Times(1),
        measures: vec![expression.clone()],
    };
    let (mut rounds, mut chance) = (Rounds::new(&query), Chance::from(Thrower::new(Random::seeded(0))));
    machine.reset(world.clone());
    machine.run.held = rounds.facts.start(true);
    machine.run.held.push(untyped(&rulebook::Value::Record(facts.clone())));
    rounds.advance(&mut Stage::Keep, machine, &mut chance)?;
    rounds.facts.check_names()?;
    rounds.advance(&mut Stage::Measure(0), machine, &mut chance).map(|arrival| arrival.value(0))
}

impl Arrival {
    /// What was measured, in one of the run's cases.
    pub fn value(&self, case: usize) -> rulebook::Value {
        match self {
            Self::Simple(value) if let Some(flag) = value.as_flag() => rulebook::Value::Flag(flag.in_case(case) == 1),
            Self::Simple(value) if let Some(number) = value.as_number() => {
                rulebook::Value::Number(number.in_case(case))
            }
            Self::Measured(value) => value.clone(),
            _ => rulebook::Value::Nothing,
        }
    }
}

/// The name of each thing to count in a finished run, in the order of `Stage::Measure`.
pub(super) fn measure_names(query: &Query, held: &[Value]) -> smallvec::SmallVec<Option<ecow::EcoString>, 8> {
    match held.last() {
        Some(Value::Map(facts)) if query.measures.is_empty() => {
            facts.iter().map(|(key, _)| Some(key.text.clone())).collect()
        }
        _ => query.measures.iter().map(|_| None).collect(),
    }
}
