//! Exact odds: finds the states where a query's plays end, and measures them.

use super::explorer::{End, Explorer};
use super::facts::STEPS;
use super::flow::Share;
use super::graph::{Kind, NodeId};
use super::rounds::{Rounds, Stage, measure_names};
use super::search::{BATCH, Search};
use super::tallies::Tallies;
use super::{Answer, Effort, Method, Query, Repeat, Tally, sample, uses_steps};
use crate::chance::Number;
use crate::chance::exact::{Budget, Enumerator, NEGLIGIBLE, distribution_of};
use crate::diagnostic::{Limit, Result};
use crate::machine::{Machine, Run};
use crate::rulebook::Value;
use crate::syntax::dice::Notation;

/// Uses no more than `most` of the effort's steps.
pub(super) fn solve(query: &Query, machine: &mut Machine, effort: &mut Effort, most: u64) -> Result<Answer> {
    let mut budget = effort.budget(effort.exact_steps.min(most));
    if let Some(notation) = query.plain_notation() {
        let answer = convolve(notation, &mut budget).map_err(|problem| problem.at(&notation.span));
        effort.exact_steps = effort.exact_steps.saturating_sub(budget.spent);
        return answer;
    }
    machine.reset(query.world.clone());
    let steps = machine.steps();
    let mut solver = Solver::new(query, machine, budget);
    let answer = solver.solve();
    let enumerator = solver.explorer.enumerator();
    effort.exact_steps = effort.exact_steps.saturating_sub(enumerator.budget.spent);
    let thrown = enumerator.thrown;
    drop(solver);
    // The graph forgets how long a play has been going, so a long one may pass a limit that only play can meet.
    if answer.is_ok() && (thrown > Limit::Dice.most() || machine.steps() - steps > Limit::ScriptSteps.most() as u64) {
        sample::affordable(query, machine, effort)?;
    }
    answer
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

struct Solver<'query> {
    query: &'query Query,
    explorer: Explorer<'query>,
    search: Search,
    tallies: Tallies,
}

impl<'query> Solver<'query> {
    fn new(query: &'query Query, machine: &'query mut Machine, budget: Budget) -> Self {
        let keeps_sheets =
            matches!(query.repeat, Repeat::Times(2..)) || query.measures.iter().any(|measure| measure.reads_state);
        let explorer = Explorer::new(Rounds::new(query), machine, Enumerator::new(budget));
        Self { query, explorer, search: Search::new(keeps_sheets), tallies: Tallies::new(query) }
    }

    fn solve(&mut self) -> Result<Answer> {
        let (query, mut run) = (self.query, Run::default());
        // Where `until` reads the count of rounds, that is a part of each state.
        run.held = self.explorer.rounds.facts.start(query.until().is_some_and(uses_steps));
        let stage = if query.first_repeated() == 0 { Stage::Round } else { Stage::Begin(0) };
        let start = self.search.start(&mut self.explorer, stage, run)?;
        let mut finished = self.search.settle(&mut self.explorer, &start)?;
        let rounds = if let Repeat::Times(times) = query.repeat { times } else { 1 };
        for _ in 1..rounds {
            finished = self.search.settle(&mut self.explorer, &finished)?;
        }
        if self.explorer.rounds.has_facts {
            self.explorer.rounds.facts.check_names()?;
        }
        self.tallies.finished = finished.iter().map(|(_, chance)| chance).sum();
        let is_timed = |measure: usize| query.until().is_some() && query.measures.get(measure).is_some_and(uses_steps);
        self.measure(finished.iter().map(|&share| (share, rounds)).collect(), &|measure| !is_timed(measure))?;
        if query.until().is_some() && (query.measures.is_empty() || (0..query.measures.len()).any(is_timed)) {
            self.count_rounds(&start, &is_timed)?;
        }
        Ok(Answer {
            method: Method::Exact,
            tallies: std::mem::take(&mut self.tallies).finish(query, 1.0),
            left_out: self.search.left_out,
            refused: self.search.refused,
            refusal: self.search.refusal.take(),
            assumed: std::mem::take(&mut self.explorer.machine.record.assumed),
        })
    }

    /// Lets the chance through the finished graph again, a round at a time, for the measures of `steps`.
    fn count_rounds(&mut self, start: &[Share], is_timed: &dyn Fn(usize) -> bool) -> Result<()> {
        let (mut going, mut finished) = (start.to_vec(), Vec::new());
        self.search.flow.stops_at_rounds = true;
        for round in 1.. {
            self.search.flow.run(&mut self.search.graph, &going, &mut self.explorer.enumerator().budget)?;
            let kind = |(node, _): &&Share| self.search.graph.nodes[*node as usize].kind;
            let ended = self.search.flow.rested.iter().filter(|share| kind(share) == Kind::Finished && share.1 > 0.0);
            if self.query.measures.is_empty() {
                let chance: f64 = ended.map(|(_, chance)| chance).sum();
                if chance > 0.0 {
                    self.tallies.count("steps", Value::Number(round as i64), chance)?;
                }
            } else {
                finished.extend(ended.map(|&share| (share, round)));
            }
            going.clear();
            going.extend(self.search.flow.rested.iter().filter(|share| kind(share) == Kind::Round));
            let is_over = going.iter().map(|(_, chance)| chance).sum::<f64>() < NEGLIGIBLE;
            if is_over || finished.len() > 16 * BATCH {
                self.measure(std::mem::take(&mut finished), is_timed)?;
            }
            if is_over {
                break;
            }
        }
        self.search.left_out += going.iter().map(|(_, chance)| chance).sum::<f64>();
        Ok(())
    }

    /// Counts the measures that `is_wanted` accepts, for finished nodes that each come with their count of rounds.
    fn measure(&mut self, mut finished: Vec<(Share, usize)>, is_wanted: &dyn Fn(usize) -> bool) -> Result<()> {
        let Self { explorer, search: Search { graph, .. }, tallies, query } = self;
        let pattern = |((node, _), _): &(Share, usize)| graph.nodes[*node as usize].pattern;
        finished.retain(|((_, chance), _)| *chance > 0.0);
        finished.sort_by_key(pattern);
        for alike in finished
            .chunk_by(|first, second| pattern(first) == pattern(second))
            .flat_map(|alike| alike.chunks(16 * BATCH))
        {
            let nodes: Vec<NodeId> = alike.iter().map(|((node, _), _)| *node).collect();
            let chances = alike.iter().map(|((_, chance), _)| *chance);
            let (mut run, branch) = graph.together(&nodes, chances, &mut explorer.enumerator().budget)?;
            run.held[STEPS] = Number::of(alike.iter().map(|(_, rounds)| *rounds as i64)).into();
            for (measure, name) in
                measure_names(query, &run.held).into_iter().enumerate().filter(|(measure, _)| is_wanted(*measure))
            {
                let tally = name.map_or(measure, |name| tallies.index_of(&name));
                explorer.explore(Stage::Measure(measure), (run.clone(), branch.clone()), |explorer, _, end| {
                    let (End::Arrived(arrival), enumerator) = (end, explorer.enumerator()) else { return Ok(()) };
                    enumerator.budget.spend(enumerator.branch.cases.len() / 2)?;
                    tallies.count_cases(tally, &arrival, &enumerator.branch.cases)
                })?;
            }
        }
        Ok(())
    }
}
