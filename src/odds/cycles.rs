//! How often a play visits each of some states that lead round to one another.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, NodeId};
use crate::chance::exact::Budget;
use crate::diagnostic::Result;

/// Up to this many states are quicker to eliminate than to sweep.
const FEW_STATES: usize = 16;
/// Sweeping goes on while so many sweeps halve the chance that is still inside.
const SWEEPS_TO_HALVE: usize = 8;
/// A share of the chance that a double cannot add to the rest.
const NOTHING: f64 = 1e-17;

/// Where one state leads: to the others by their places, and out of them all.
struct Row {
    inside: Vec<(u32, f64)>,
    exit: f64,
}

/// The mean number of visits to each node of `set`, given the chance of `entering` at each. `None` if no
/// edge leads out. Nothing is subtracted on the way, so a rare exit loses no digits.
pub(super) fn visits(
    graph: &Graph,
    set: &[NodeId],
    place_of: impl Fn(NodeId) -> Option<u32>,
    mut entering: Vec<f64>,
    budget: &mut Budget,
) -> Result<Option<Vec<f64>>> {
    let row = |(&node, own): (&NodeId, u32)| {
        let (mut row, (targets, chances)) = (Row { inside: Vec::new(), exit: 0.0 }, graph.edges(node));
        for (&target, &chance) in targets.iter().zip(chances) {
            match place_of(target) {
                Some(place) if place == own => {}
                Some(place) => row.inside.push((place, chance)),
                None => row.exit += chance,
            }
        }
        row
    };
    let edges: usize = set.iter().map(|&node| graph.edges(node).0.len()).sum();
    budget.spend(set.len() + edges / 8)?;
    budget.fits(16 * edges)?;
    let rows: Vec<Row> = set.iter().zip(0..).map(row).collect();
    if rows.iter().all(|row| row.exit == 0.0) {
        return Ok(None);
    }
    let mut visits = vec![0.0; set.len()];
    if set.len() <= FEW_STATES || !sweep(&rows, &mut entering, &mut visits, budget)? {
        budget.fits(64 * edges)?;
        eliminate(rows, entering, budget)?.into_iter().zip(&mut visits).for_each(|(more, visits)| *visits += more);
    }
    Ok(Some(visits))
}

/// Pushes the chance round and round, which suits states that are soon left. Gives whether that emptied them.
fn sweep(rows: &[Row], inside: &mut [f64], visits: &mut [f64], budget: &mut Budget) -> Result<bool> {
    let leaving: Vec<f64> =
        rows.iter().map(|row| row.exit + row.inside.iter().map(|(_, chance)| chance).sum::<f64>()).collect();
    let edges: usize = rows.iter().map(|row| 2 + row.inside.len()).sum();
    let whole: f64 = inside.iter().sum();
    let mut left = whole;
    while left > whole * NOTHING {
        budget.spend(SWEEPS_TO_HALVE * edges / 40)?;
        for _ in 0..SWEEPS_TO_HALVE {
            for (place, row) in rows.iter().enumerate() {
                let more = std::mem::take(&mut inside[place]) / leaving[place];
                visits[place] += more;
                row.inside.iter().for_each(|&(target, chance)| inside[target as usize] += more * chance);
            }
        }
        let before = std::mem::replace(&mut left, inside.iter().sum());
        if left > before / 2.0 {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Takes the states out one by one, those with the fewest edges first, and then works back through them.
fn eliminate(rows: Vec<Row>, mut entering: Vec<f64>, budget: &mut Budget) -> Result<Vec<f64>> {
    let mut exits: Vec<f64> = rows.iter().map(|row| row.exit).collect();
    let mut targets: Vec<FxHashMap<u32, f64>> = rows.into_iter().map(|row| row.inside.into_iter().collect()).collect();
    let mut sources = vec![FxHashSet::<u32>::default(); targets.len()];
    for (row, source) in targets.iter().zip(0..) {
        row.keys().for_each(|&target| _ = sources[target as usize].insert(source));
    }
    let mut edges: usize = targets.iter().map(FxHashMap::len).sum();
    let mut queue: BinaryHeap<_> =
        (0..targets.len()).map(|state| Reverse((targets[state].len() * sources[state].len(), state))).collect();
    let mut eliminated = Vec::new();
    while let Some(Reverse((expected, state))) = queue.pop() {
        let cost = targets[state].len() * sources[state].len();
        if cost > expected {
            queue.push(Reverse((cost, state)));
            continue;
        }
        budget.spend(4 + cost / 4)?;
        budget.fits(64 * (edges + cost))?;
        let row: Vec<(u32, f64)> = std::mem::take(&mut targets[state]).into_iter().collect();
        let leaving = exits[state] + row.iter().map(|(_, chance)| chance).sum::<f64>();
        for &(target, chance) in &row {
            entering[target as usize] += entering[state] * chance / leaving;
            sources[target as usize].remove(&(state as u32));
        }
        let mut incoming = Vec::new();
        for source in std::mem::take(&mut sources[state]) {
            let share = targets[source as usize].remove(&(state as u32)).unwrap_or(0.0) / leaving;
            exits[source as usize] += share * exits[state];
            for &(target, chance) in row.iter().filter(|(target, _)| *target != source) {
                *targets[source as usize].entry(target).or_insert_with(|| {
                    sources[target as usize].insert(source);
                    edges += 1;
                    0.0
                }) += share * chance;
            }
            incoming.push((source, share));
        }
        eliminated.push((state, entering[state] / leaving, incoming));
    }
    let mut visits = vec![0.0; targets.len()];
    for (state, own, incoming) in eliminated.into_iter().rev() {
        visits[state] = own + incoming.iter().map(|&(source, share)| visits[source as usize] * share).sum::<f64>();
    }
    Ok(visits)
}
