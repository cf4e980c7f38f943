//! Carries chance along a graph's edges until all of it rests. Nodes are taken in topological order,
//! and each set of nodes that lead round to one another is solved as a whole.

use super::cycles::visits;
use super::graph::{Graph, Kind, NodeId};
use crate::chance::exact::Budget;
use crate::diagnostic::Result;

/// A node with the chance of being at it.
pub(super) type Share = (NodeId, f64);

const UNSEEN: u32 = 0;
const DONE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Flow {
    /// Whether chance rests at the start of the next round.
    pub stops_at_rounds: bool,
    /// The nodes where the chance has come to rest.
    pub rested: Vec<Share>,
    /// Whether some play stays within one command for ever.
    pub has_endless_script: bool,
    chances: Vec<f64>,
    /// Tarjan's algorithm: each node's number, the nodes whose sets are open, and the path to the present one.
    numbers: Vec<u32>,
    open: Vec<NodeId>,
    path: Vec<Visit>,
    /// The nodes of each set, and where each set ends, from the last set to the first.
    order: Vec<NodeId>,
    ends: Vec<u32>,
}

struct Visit {
    node: NodeId,
    /// The index of the next edge to follow.
    edge: u32,
    /// The lowest number of an open node that it leads to.
    lowest: u32,
}

impl Flow {
    #[inline]
    fn rests(&self, graph: &Graph, node: NodeId) -> bool {
        let node = &graph.nodes[node as usize];
        node.edges.is_empty() || node.kind != Kind::Throw && (node.kind != Kind::Round || self.stops_at_rounds)
    }

    /// Sends the chance out of `sources`, whatever their kind, and leaves in `rested` where it ends up.
    pub fn run(&mut self, graph: &mut Graph, sources: &[Share], budget: &mut Budget) -> Result<()> {
        self.chances.resize(graph.nodes.len(), 0.0);
        self.numbers.resize(graph.nodes.len(), UNSEEN);
        self.rested.clear();
        let mut edges = 0;
        for &(source, chance) in sources {
            edges += self.send(graph, source, chance);
            for &target in graph.edges(source).0 {
                self.find_sets(graph, target);
            }
        }
        let (order, ends) = (std::mem::take(&mut self.order), std::mem::take(&mut self.ends));
        for (index, &end) in ends.iter().enumerate().rev() {
            match order[index.checked_sub(1).map_or(0, |earlier| ends[earlier] as usize)..end as usize] {
                [node] if !graph.edges(node).0.contains(&node) => {
                    edges += self.send(graph, node, self.chances[node as usize])
                }
                ref set => self.solve(graph, set, budget)?,
            }
        }
        for node in order.iter().chain(self.rested.iter().map(|(node, _)| node)) {
            self.numbers[*node as usize] = UNSEEN;
        }
        self.rested.iter_mut().for_each(|(node, chance)| *chance += std::mem::take(&mut self.chances[*node as usize]));
        order.iter().for_each(|&node| self.chances[node as usize] = 0.0);
        budget.spend(1 + edges / 12 + (order.len() + self.rested.len()) / 4)?;
        (self.order, self.ends) = (order, ends);
        self.order.clear();
        self.ends.clear();
        Ok(())
    }

    /// Gives how many edges that took.
    #[inline]
    fn send(&mut self, graph: &Graph, node: NodeId, chance: f64) -> usize {
        let (targets, shares) = graph.edges(node);
        targets.iter().zip(shares).for_each(|(&target, share)| self.chances[target as usize] += chance * share);
        targets.len()
    }

    /// Gives whether the node has edges to follow.
    #[inline]
    fn enter(&mut self, graph: &Graph, node: NodeId) -> bool {
        if self.rests(graph, node) {
            self.numbers[node as usize] = DONE;
            self.rested.push((node, 0.0));
            return false;
        }
        self.open.push(node);
        self.numbers[node as usize] = self.open.len() as u32;
        self.path.push(Visit { node, edge: 0, lowest: self.open.len() as u32 });
        true
    }

    fn find_sets(&mut self, graph: &Graph, start: NodeId) {
        if self.numbers[start as usize] == UNSEEN {
            self.enter(graph, start);
        }
        'path: while let Some(&Visit { node, edge, mut lowest }) = self.path.last() {
            let depth = self.path.len() - 1;
            for (&target, next) in graph.edges(node).0[edge as usize..].iter().zip(edge + 1..) {
                if self.numbers[target as usize] == UNSEEN && self.enter(graph, target) {
                    self.path[depth] = Visit { node, edge: next, lowest };
                    continue 'path;
                }
                lowest = lowest.min(self.numbers[target as usize]);
            }
            self.path.pop();
            if lowest == self.numbers[node as usize] {
                for member in self.open.drain(lowest as usize - 1..) {
                    self.numbers[member as usize] = DONE;
                    self.order.push(member);
                }
                self.ends.push(self.order.len() as u32);
            } else if let Some(caller) = self.path.last_mut() {
                caller.lowest = caller.lowest.min(lowest);
            }
        }
    }

    fn solve(&mut self, graph: &mut Graph, set: &[NodeId], budget: &mut Budget) -> Result<()> {
        set.iter().zip(0..).for_each(|(&node, place)| self.numbers[node as usize] = place);
        let place_of = |node: NodeId| Some(self.numbers[node as usize]).filter(|&place| place != DONE);
        let entering = set.iter().map(|&node| self.chances[node as usize]).collect();
        let visited = visits(graph, set, place_of, entering, budget)?;
        set.iter().for_each(|&node| self.numbers[node as usize] = DONE);
        match visited {
            Some(visited) => set.iter().zip(visited).for_each(|(&node, visits)| _ = self.send(graph, node, visits)),
            None => {
                self.has_endless_script |= set.iter().all(|&node| graph.nodes[node as usize].kind == Kind::Throw);
                set.iter().for_each(|&node| graph.nodes[node as usize].kind = Kind::Lost);
                self.rested.extend(set.iter().map(|&node| (node, 0.0)));
            }
        }
        Ok(())
    }
}
