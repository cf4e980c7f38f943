//! What an engine answered, and whether two engines agree.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

const TOLERANCE: f64 = 1e-9;
/// Honest samples are this far apart less than once in a million comparisons.
const STANDARD_ERRORS: f64 = 5.0;

/// Outcomes and their probabilities. False is 0 and true is 1.
pub type Distribution = Vec<(i64, f64)>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// One distribution for each question asked.
    Exact(Vec<Distribution>),
    /// One sample for each expression rolled.
    Sampled(Vec<Sample>),
    /// The work succeeded, but the two sides play different games.
    Ran,
}

impl Answer {
    /// Fails with the first difference between the two answers.
    pub fn check(&self, other: &Self) -> Result<()> {
        match (self, other) {
            (Self::Exact(left), Self::Exact(right)) => check_pairs(left, right, check_odds),
            (Self::Sampled(left), Self::Sampled(right)) => check_pairs(left, right, Sample::check),
            (Self::Ran, Self::Ran) => Ok(()),
            _ => bail!("the answers are of different kinds"),
        }
    }
}

fn check_pairs<T>(left: &[T], right: &[T], check: fn(&T, &T) -> Result<()>) -> Result<()> {
    ensure!(left.len() == right.len(), "{} answers against {}", left.len(), right.len());
    left.iter().zip(right).try_for_each(|(left, right)| check(left, right))
}

fn check_odds(left: &Distribution, right: &Distribution) -> Result<()> {
    let mut chances = BTreeMap::<i64, [f64; 2]>::new();
    for (side, distribution) in [left, right].into_iter().enumerate() {
        for &(outcome, chance) in distribution {
            chances.entry(outcome).or_default()[side] += chance;
        }
    }
    for (outcome, [left, right]) in chances {
        ensure!((left - right).abs() <= TOLERANCE, "the chance of {outcome} is {left} against {right}");
    }
    Ok(())
}

/// The mean of many rolls, and how far it can be trusted.
#[derive(Serialize, Deserialize)]
pub struct Sample {
    mean: f64,
    standard_error: f64,
}

impl Sample {
    /// Summarises `count` rolls from the share of them that gave each total.
    pub fn from_shares(shares: &[(i64, f64)], count: usize) -> Self {
        let expect = |value: &dyn Fn(f64) -> f64| -> f64 {
            shares.iter().map(|&(total, share)| value(total as f64) * share).sum()
        };
        let mean = expect(&|total| total);
        let variance = expect(&|total| (total - mean).powi(2));
        Self { mean, standard_error: (variance / count as f64).sqrt() }
    }

    pub fn from_totals(totals: impl ExactSizeIterator<Item = i64>) -> Self {
        let count = totals.len();
        let shares: Distribution = totals.map(|total| (total, 1.0 / count as f64)).collect();
        Self::from_shares(&shares, count)
    }

    fn check(&self, other: &Self) -> Result<()> {
        let margin = STANDARD_ERRORS * self.standard_error.hypot(other.standard_error);
        ensure!(
            (self.mean - other.mean).abs() <= margin + TOLERANCE,
            "the mean is {:.4} against {:.4}, more than {margin:.4} apart",
            self.mean,
            other.mean
        );
        Ok(())
    }
}
