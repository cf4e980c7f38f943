//! Exact odds: grows the graph of a query's states, lets the chance flow through it, and measures
//! the states where it ends.

use super::explorer::{End, Explorer};
use super::facts::STEPS;
use super::flow::{Flow, Share};
use super::graph::{Graph, Kind, LEFT_OUT, NodeId, REFUSED};
use super::rounds::{Rounds, Stage, measure_names};
use super::tallies::Tallies;
use super::{Answer, Effort, Method, Query, Repeat, Tally, sample, uses_steps};
use crate::chance::Number;
use crate::chance::exact::{Budget, Case, Enumerator, NEGLIGIBLE, distribution_of};
use crate::machine::Machine;
use crate::rulebook::Value;
use crate::syntax::dice::Notation;
use crate::syntax::{Cause, Limit, Problem, Result};

/// How many states of one pattern go on together.
const BATCH: usize = 1024;
/// A graph this shallow is followed to its end, however unlikely that is.
const SHALLOW: usize = 16;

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
    graph: Graph,
    flow: Flow,
    /// For each node that has yet to be followed, no more than the chance of reaching it.
    reach: Vec<f64>,
    /// Whether `until` reads the count of rounds, which is then a part of each state.
    counts_steps: bool,
    /// Whether anything reads a sheet once a round has finished.
    keeps_sheets: bool,
    tallies: Tallies,
    refusal: Option<String>,
    refused: f64,
    left_out: f64,
}

impl<'query> Solver<'query> {
    fn new(query: &'query Query, machine: &'query mut Machine, budget: Budget) -> Self {
        Self {
            query,
            explorer: Explorer::new(Rounds::new(query), machine, Enumerator::new(budget)),
            graph: Graph::new(),
            flow: Flow::default(),
            reach: Vec::new(),
            counts_steps: query.until().is_some_and(uses_steps),
            keeps_sheets: matches!(query.repeat, Repeat::Times(2..))
                || query.measures.iter().any(|measure| measure.reads_state),
            tallies: Tallies::new(query),
            refusal: None,
            refused: 0.0,
            left_out: 0.0,
        }
    }

    fn solve(&mut self) -> Result<Answer> {
        let query = self.query;
        let start = [(self.start()?, 1.0)];
        let mut finished = self.settle(&start)?;
        let rounds = if let Repeat::Times(times) = query.repeat { times } else { 1 };
        for _ in 1..rounds {
            finished = self.settle(&finished)?;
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
            left_out: self.left_out,
            refused: self.refused,
            refusal: self.refusal.take(),
            assumed: std::mem::take(&mut self.explorer.machine.record.assumed),
        })
    }

    fn start(&mut self) -> Result<NodeId> {
        let Explorer { machine, rounds, chance, .. } = &mut self.explorer;
        machine.run.held = rounds.facts.start(self.counts_steps);
        let stage = if self.query.first_repeated() == 0 { Stage::Round } else { Stage::Begin(0) };
        let Enumerator { branch, budget, .. } = chance.enumerator();
        self.graph.arrive(stage, machine.store(branch, true), &[Case { origin: 0, chance: 1.0 }], budget)?;
        self.graph.discard();
        Ok(self.graph.nodes.len() as NodeId - 1)
    }

    /// Takes the chance at `sources` to the nodes where it finishes, and notes what is lost on the way.
    fn settle(&mut self, sources: &[Share]) -> Result<Vec<Share>> {
        let mut frontier: Vec<Share> =
            sources.iter().copied().filter(|&(node, _)| self.graph.edges(node).0.is_empty()).collect();
        let mut depth = 0;
        loop {
            self.grow(frontier, &mut depth)?;
            self.flow.run(&mut self.graph, sources, &mut self.explorer.enumerator().budget)?;
            if self.flow.has_endless_script {
                let problem = Problem::from(Limit::ScriptSteps).helped("some rolls lead to a loop that never ends");
                let last = self.explorer.rounds.task(Stage::Keep);
                return Err(self.explorer.machine.on(last, &mut self.explorer.chance).placed_at_heading(problem));
            }
            let kind = |(node, _): &Share| self.graph.nodes[*node as usize].kind;
            frontier = self
                .flow
                .rested
                .iter()
                .copied()
                .filter(|share| matches!(kind(share), Kind::Throw | Kind::Round))
                .collect();
            if frontier.iter().map(|(_, chance)| chance).sum::<f64>() < NEGLIGIBLE {
                let (finished, lost): (Vec<_>, Vec<_>) =
                    self.flow.rested.iter().partition(|share| kind(share) == Kind::Finished);
                for (node, chance) in lost {
                    *(if node == REFUSED { &mut self.refused } else { &mut self.left_out }) += chance;
                }
                return Ok(finished);
            }
        }
    }

    /// Follows the nodes of `frontier`, then those that they lead to, and so on. A graph may have no
    /// end, so that stops some way after the chance of going further seems negligible.
    fn grow(&mut self, frontier: Vec<Share>, depth: &mut usize) -> Result<()> {
        self.reach.resize(self.graph.nodes.len(), 0.0);
        frontier.iter().for_each(|&(node, chance)| self.reach[node as usize] = chance);
        let mut wave: Vec<NodeId> = frontier.into_iter().map(|(node, _)| node).collect();
        let (first_depth, mut enough) = (*depth, None);
        while !wave.is_empty() && enough.is_none_or(|enough| self.graph.nodes.len() < enough) {
            let known = self.graph.nodes.len();
            wave.sort_by_key(|&node| self.graph.nodes[node as usize].pattern);
            let mut rest = &wave[..];
            while let Some(&first) = rest.first() {
                let pattern = self.graph.nodes[first as usize].pattern;
                let count = rest.partition_point(|&node| self.graph.nodes[node as usize].pattern == pattern).min(BATCH);
                match self.follow(&rest[..count]) {
                    // An endless loop reaches some limit in the end, which matters only if the flow gets that far.
                    Err(problem)
                        if enough.is_some() && matches!(problem.cause(), Cause::Limit(_) | Cause::Overflow) =>
                    {
                        return Ok(());
                    }
                    followed => followed?,
                }
                rest = &rest[count..];
            }
            let nodes = &self.graph.nodes;
            wave = (known..nodes.len())
                .filter(|&node| nodes[node].kind != Kind::Finished)
                .map(|node| node as NodeId)
                .collect();
            *depth += 1;
            if *depth > SHALLOW.max(first_depth)
                && wave.iter().map(|&node| self.reach[node as usize]).sum::<f64>() < NEGLIGIBLE
            {
                enough.get_or_insert(nodes.len() + nodes.len() / 4);
            }
        }
        Ok(())
    }

    /// Gives nodes of one pattern their edges.
    fn follow(&mut self, nodes: &[NodeId]) -> Result<()> {
        let Self { explorer, graph, refusal, keeps_sheets, reach, .. } = self;
        graph.discard();
        explorer.enumerator().left_out.clear();
        let start = graph.together(nodes, std::iter::repeat(1.0), &mut explorer.enumerator().budget)?;
        explorer.explore(graph.stage(nodes[0]), start, |explorer, stage, end| {
            let Enumerator { branch, budget, .. } = explorer.chance.enumerator();
            if let End::Refused(reason) = end {
                refusal.get_or_insert(reason);
                branch.cases.iter().for_each(|&case| graph.lead(case, REFUSED));
                return Ok(());
            }
            let stored = explorer.machine.store(branch, stage != Stage::Finished || *keeps_sheets);
            graph.arrive(stage, stored, &branch.cases, budget)
        })?;
        let Enumerator { left_out, budget, .. } = explorer.enumerator();
        left_out.drain(..).for_each(|case| graph.lead(case, LEFT_OUT));
        graph.connect(nodes, budget)?;
        reach.resize(graph.nodes.len(), 0.0);
        for &node in nodes {
            let ((targets, chances), own) = (graph.edges(node), reach[node as usize]);
            targets.iter().zip(chances).for_each(|(&target, chance)| reach[target as usize] += own * chance);
        }
        Ok(())
    }

    /// Lets the chance through the finished graph again, a round at a time, for the measures of `steps`.
    fn count_rounds(&mut self, start: &[Share], is_timed: &dyn Fn(usize) -> bool) -> Result<()> {
        let (mut going, mut finished) = (start.to_vec(), Vec::new());
        self.flow.stops_at_rounds = true;
        for round in 1.. {
            self.flow.run(&mut self.graph, &going, &mut self.explorer.enumerator().budget)?;
            let kind = |(node, _): &&Share| self.graph.nodes[*node as usize].kind;
            let ended = self.flow.rested.iter().filter(|share| kind(share) == Kind::Finished && share.1 > 0.0);
            if self.query.measures.is_empty() {
                let chance: f64 = ended.map(|(_, chance)| chance).sum();
                if chance > 0.0 {
                    self.tallies.count("steps", Value::Number(round as i64), chance)?;
                }
            } else {
                finished.extend(ended.map(|&share| (share, round)));
            }
            going.clear();
            going.extend(self.flow.rested.iter().filter(|share| kind(share) == Kind::Round));
            let is_over = going.iter().map(|(_, chance)| chance).sum::<f64>() < NEGLIGIBLE;
            if is_over || finished.len() > 16 * BATCH {
                self.measure(std::mem::take(&mut finished), is_timed)?;
            }
            if is_over {
                break;
            }
        }
        self.left_out += going.iter().map(|(_, chance)| chance).sum::<f64>();
        Ok(())
    }

    /// Counts the measures that `is_wanted` accepts, for finished nodes that each come with their count of rounds.
    fn measure(&mut self, mut finished: Vec<(Share, usize)>, is_wanted: &dyn Fn(usize) -> bool) -> Result<()> {
        let Self { explorer, graph, tallies, query, .. } = self;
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
