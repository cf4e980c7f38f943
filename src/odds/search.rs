//! Grows a graph of states as far as the chance goes, and lets the chance flow through it.

use super::explorer::{End, Explorer};
use super::flow::{Flow, Share};
use super::graph::{Graph, Kind, LEFT_OUT, NodeId, REFUSED};
use super::rounds::Stage;
use crate::chance::exact::{Branch, Case, Enumerator, NEGLIGIBLE};
use crate::diagnostic::{Cause, Limit, Problem, Result};
use crate::machine::Run;

/// How many states of one pattern go on together.
pub(super) const BATCH: usize = 1024;
/// A graph this shallow is followed to its end, however unlikely that is.
const SHALLOW: usize = 16;

pub(super) struct Search {
    pub graph: Graph,
    pub flow: Flow,
    /// For each node that has yet to be followed, no more than the chance of reaching it.
    reach: Vec<f64>,
    /// Whether anything reads a sheet once a round has finished.
    keeps_sheets: bool,
    pub refusal: Option<String>,
    pub refused: f64,
    pub left_out: f64,
}

impl Search {
    pub fn new(keeps_sheets: bool) -> Self {
        Self {
            graph: Graph::new(),
            flow: Flow::default(),
            reach: Vec::new(),
            keeps_sheets,
            refusal: None,
            refused: 0.0,
            left_out: 0.0,
        }
    }

    /// Adds the first node, with all the chance.
    pub fn start(&mut self, explorer: &mut Explorer<'_>, stage: Stage, run: Run) -> Result<[Share; 1]> {
        explorer.machine.switch_to(run);
        let stored = explorer.machine.store(&Branch::default(), true);
        self.graph.arrive(stage, stored, &[Case { origin: 0, chance: 1.0 }], &mut explorer.enumerator().budget)?;
        self.graph.discard();
        Ok([(self.graph.nodes.len() as NodeId - 1, 1.0)])
    }

    /// Takes the chance at `sources` to the nodes where it finishes, and notes what is lost on the way.
    pub fn settle(&mut self, explorer: &mut Explorer<'_>, sources: &[Share]) -> Result<Vec<Share>> {
        let mut frontier: Vec<Share> =
            sources.iter().copied().filter(|&(node, _)| self.graph.edges(node).0.is_empty()).collect();
        let mut depth = 0;
        loop {
            self.grow(explorer, frontier, &mut depth)?;
            self.flow.run(&mut self.graph, sources, &mut explorer.enumerator().budget)?;
            if self.flow.has_endless_script {
                let problem = Problem::from(Limit::ScriptSteps).helped("some rolls lead to a loop that never ends");
                let last = explorer.rounds.task(Stage::Keep);
                return Err(explorer.machine.on(last, &mut explorer.chance).placed_at_heading(problem));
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
    fn grow(&mut self, explorer: &mut Explorer<'_>, frontier: Vec<Share>, depth: &mut usize) -> Result<()> {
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
                match self.follow(explorer, &rest[..count]) {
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
    fn follow(&mut self, explorer: &mut Explorer<'_>, nodes: &[NodeId]) -> Result<()> {
        let Self { graph, refusal, keeps_sheets, reach, .. } = self;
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
}
