//! The weight of each value of each fact or expression.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::rounds::Arrival;
use super::{Query, Tally};
use crate::chance::exact::Case;
use crate::diagnostic::{Cause, Limit, Result};
use crate::rulebook::Value;

/// Roughly the words of memory that all the values may take.
const MOST_WORDS: usize = 5_000_000;

#[derive(Default)]
pub(super) struct Tallies {
    weights: IndexMap<Arc<str>, FxHashMap<Value, f64>, FxBuildHasher>,
    /// The weight of all the plays that finished.
    pub finished: f64,
    words: usize,
}

impl Tallies {
    /// The first tallies are those of the query's measures.
    pub fn new(query: &Query) -> Self {
        Self {
            weights: query.measures.iter().map(|measure| (measure.span.text().into(), FxHashMap::default())).collect(),
            ..Self::default()
        }
    }

    pub fn index_of(&mut self, name: &str) -> usize {
        self.weights.get_index_of(name).unwrap_or_else(|| self.weights.insert_full(name.into(), FxHashMap::default()).0)
    }

    pub fn count(&mut self, name: &str, value: Value, weight: f64) -> Result<()> {
        let index = self.index_of(name);
        self.count_at(index, value, weight)
    }

    pub fn count_at(&mut self, index: usize, value: Value, weight: f64) -> Result<()> {
        let weights = &mut self.weights[index];
        *weights.entry(value).or_insert_with_key(|value| {
            self.words += 3 + value.weight();
            0.0
        }) += weight;
        if weights.len() > Limit::Outcomes.most() || self.words > MOST_WORDS {
            Err(Cause::OverBudget.into())
        } else {
            Ok(())
        }
    }

    /// Counts what a branch has measured, in each of its cases.
    pub fn count_cases(&mut self, index: usize, arrival: &Arrival, cases: &[Case]) -> Result<()> {
        match arrival {
            Arrival::Simple(value) if value.is_loose() => cases
                .iter()
                .enumerate()
                .try_for_each(|(place, case)| self.count_at(index, arrival.value(place), case.chance)),
            _ => self.count_at(index, arrival.value(0), cases.iter().map(|case| case.chance).sum()),
        }
    }

    /// How many more plays there is room for, going by the `plays` that have been counted.
    pub fn room(&self, plays: u64) -> u64 {
        plays * (MOST_WORDS / 2) as u64 / self.words.max(1) as u64
    }

    pub fn merge(&mut self, other: Self) -> Result<()> {
        self.finished += other.finished;
        other.weights.into_iter().try_for_each(|(name, weights)| {
            weights.into_iter().try_for_each(|(value, weight)| self.count(&name, value, weight))
        })
    }

    pub fn finish(mut self, query: &Query, whole: f64) -> Vec<Tally> {
        if query.measures.is_empty() {
            self.weights
                .sort_by(|first, _, second, _| (&**first != "steps", first).cmp(&(&**second != "steps", second)));
        }
        let tally = |(name, mut weights): (Arc<str>, FxHashMap<Value, f64>)| {
            let missing = self.finished - weights.values().sum::<f64>();
            // A fact may be missing from some plays. What else is missing is rounding.
            if missing > 1e-11 && query.measures.is_empty() && &*name != "steps" {
                *weights.entry(Value::Nothing).or_default() += missing;
            }
            let mut outcomes: Vec<_> = weights.into_iter().map(|(value, weight)| (value, weight / whole)).collect();
            outcomes.sort_unstable_by(|(first, _), (second, _)| match (first.as_number(), second.as_number()) {
                (Some(one), Some(other)) => one.total_cmp(&other).then_with(|| first.cmp(second)),
                _ => first.cmp(second),
            });
            Tally { name: name.to_string(), outcomes }
        };
        self.weights.into_iter().map(tally).collect()
    }
}
