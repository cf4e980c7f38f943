//! The states that a query can reach, and the chances between them. A state is a node however often
//! and by whatever way it is reached, and is followed only once.

use std::ops::Range;

use hashbrown::HashTable;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::rounds::Stage;
use crate::chance::Number;
use crate::chance::exact::{Branch, Budget, Case};
use crate::diagnostic::Result;
use crate::machine::{Run, Stored};

pub(super) type NodeId = u32;

/// Where the chance goes of a refusal, and of what is cut off.
pub(super) const REFUSED: NodeId = 0;
pub(super) const LEFT_OUT: NodeId = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Within a round.
    Throw,
    Round,
    Finished,
    /// `REFUSED`, `LEFT_OUT`, or a state from which no play ever ends.
    Lost,
}

pub(super) struct Node {
    pub pattern: u32,
    /// Where its numbers start.
    row: u32,
    /// Empty until it has been followed.
    pub edges: Range<u32>,
    pub kind: Kind,
}

struct Pattern {
    /// How many numbers each of its nodes has.
    width: usize,
    bytes: usize,
}

pub(super) struct Graph {
    keys: IndexSet<(Stage, Stored), FxBuildHasher>,
    patterns: Vec<Pattern>,
    pub nodes: Vec<Node>,
    rows: Vec<i64>,
    /// Each node with a part of its hash.
    table: HashTable<(NodeId, u32)>,
    targets: Vec<NodeId>,
    chances: Vec<f64>,
    /// The edges of the nodes that are being followed: from a case's origin, to a node.
    found: Vec<(Case, NodeId)>,
    /// For each node, the last edge that led to it.
    last_edge: Vec<u32>,
}

/// Each place in a row has a multiplier of its own, so a row's hash is a sum over its columns.
fn multiplier(place: usize) -> u64 {
    mixed((place as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15)) | 1
}

fn mixed(sum: u64) -> u64 {
    let product = u128::from(sum) * 0xD6E8_FEB8_6659_FD93;
    (product >> 64) as u64 ^ product as u64
}

fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Graph {
    pub fn new() -> Self {
        let lost = || Node { pattern: u32::MAX, row: 0, edges: 0..0, kind: Kind::Lost };
        Self {
            keys: IndexSet::default(),
            patterns: Vec::new(),
            nodes: vec![lost(), lost()],
            rows: Vec::new(),
            table: HashTable::new(),
            targets: Vec::new(),
            chances: Vec::new(),
            found: Vec::new(),
            last_edge: Vec::new(),
        }
    }

    #[inline]
    pub fn edges(&self, node: NodeId) -> (&[NodeId], &[f64]) {
        let Range { start, end } = self.nodes[node as usize].edges;
        (&self.targets[start as usize..end as usize], &self.chances[start as usize..end as usize])
    }

    pub fn stage(&self, node: NodeId) -> Stage {
        self.keys[self.nodes[node as usize].pattern as usize].0
    }

    /// Adds an edge for each case to the node of its state, which is made if it is new.
    pub fn arrive(
        &mut self,
        stage: Stage,
        (stored, row): (Stored, Vec<Number>),
        cases: &[Case],
        budget: &mut Budget,
    ) -> Result<()> {
        let (bytes, width) = (stored.bytes(), row.len());
        let (pattern, is_new) = self.keys.insert_full((stage, stored));
        if is_new {
            self.patterns.push(Pattern { width, bytes });
            budget.keep(bytes)?;
        }
        let kind = match stage {
            Stage::Round => Kind::Round,
            Stage::Finished => Kind::Finished,
            _ => Kind::Throw,
        };
        let (pattern, known) = (pattern as u32, self.nodes.len());
        let (mut numbers, mut columns, mut sum) =
            (Vec::with_capacity(width), Vec::new(), multiplier(width).wrapping_mul(pattern.into()));
        for (place, number) in row.iter().enumerate() {
            numbers.push(number.in_case(0));
            match number {
                Number::Known(value) => sum = sum.wrapping_add(multiplier(place).wrapping_mul(*value as u64)),
                Number::Undecided(column) => columns.push((place, multiplier(place), &column[..])),
            }
        }
        budget.spend(6 + bytes / 200 + cases.len() * (8 + width) / 32)?;
        self.found.reserve(cases.len());
        let mut node = None;
        for (index, case) in cases.iter().enumerate() {
            let mut sum = sum;
            for &(place, multiplier, column) in &columns {
                // Neighbours come from the same earlier case, and often agree.
                if std::mem::replace(&mut numbers[place], column[index]) != column[index] {
                    node = None;
                }
                sum = sum.wrapping_add(multiplier.wrapping_mul(column[index] as u64));
            }
            let target = *node.get_or_insert_with(|| self.node(pattern, &numbers, mixed(sum) as u32, kind));
            self.lead(*case, target);
        }
        budget.spend((self.nodes.len() - known) / 2)?;
        budget.keep((self.nodes.len() - known) * (80 + 8 * width))?;
        budget.fits(48 * self.found.len())
    }

    #[inline]
    fn node(&mut self, pattern: u32, numbers: &[i64], hash: u32, kind: Kind) -> NodeId {
        let is_same = |&(node, own): &(NodeId, u32)| {
            own == hash && {
                let node = &self.nodes[node as usize];
                node.pattern == pattern
                    && self.rows[node.row as usize..].iter().zip(numbers).all(|(own, other)| own == other)
            }
        };
        if let Some(&(node, _)) = self.table.find(widened(hash), is_same) {
            return node;
        }
        let node = self.nodes.len() as NodeId;
        self.table.insert_unique(widened(hash), (node, hash), |&(_, hash)| widened(hash));
        self.nodes.push(Node { pattern, row: self.rows.len() as u32, edges: 0..0, kind });
        self.rows.extend_from_slice(numbers);
        node
    }

    #[inline]
    pub fn lead(&mut self, case: Case, target: NodeId) {
        match self.found.last_mut() {
            Some((last, same)) if *same == target && last.origin == case.origin => last.chance += case.chance,
            _ => self.found.push((case, target)),
        }
    }

    /// Forgets the edges that have been found since they were last connected.
    pub fn discard(&mut self) {
        self.found.clear();
    }

    /// Gives these nodes the edges that have been found, whose origins are indexes among them.
    pub fn connect(&mut self, origins: &[NodeId], budget: &mut Budget) -> Result<()> {
        let mut ends = vec![0; origins.len()];
        self.found.iter().for_each(|(case, _)| ends[case.origin as usize] += 1);
        ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut sorted = vec![(0, 0.0); self.found.len()];
        for (case, target) in self.found.drain(..) {
            sorted[ends[case.origin as usize]] = (target, case.chance);
            ends[case.origin as usize] += 1;
        }
        self.last_edge.resize(self.nodes.len(), u32::MAX);
        let (known, mut start) = (self.targets.len(), 0);
        for (&origin, end) in origins.iter().zip(ends) {
            let first = self.targets.len() as u32;
            for &(target, chance) in &sorted[std::mem::replace(&mut start, end)..end] {
                let last = &mut self.last_edge[target as usize];
                if (first..self.targets.len() as u32).contains(last) {
                    self.chances[*last as usize] += chance;
                } else {
                    *last = self.targets.len() as u32;
                    self.targets.push(target);
                    self.chances.push(chance);
                }
            }
            self.nodes[origin as usize].edges = first..self.targets.len() as u32;
        }
        budget.spend(2 + sorted.len() / 8)?;
        budget.keep(16 * (self.targets.len() - known))
    }

    /// One run for nodes of one pattern, each of which is a case. Their origins are their indexes.
    pub fn together(
        &self,
        nodes: &[NodeId],
        chances: impl Iterator<Item = f64>,
        budget: &mut Budget,
    ) -> Result<(Run, Branch)> {
        let pattern = self.nodes[nodes[0] as usize].pattern as usize;
        let Pattern { width, bytes } = self.patterns[pattern];
        budget.spend(6 + bytes / 200 + nodes.len() * width / 16)?;
        let column = |place| {
            Number::of(nodes.iter().map(move |&node| self.rows[self.nodes[node as usize].row as usize + place]))
        };
        let cases = (0..nodes.len() as u32).zip(chances).map(|(origin, chance)| Case { origin, chance });
        Ok(self.keys[pattern].1.filled((0..width).map(column).collect(), cases.collect()))
    }
}
