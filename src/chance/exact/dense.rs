use super::Budget;
use crate::chance::arithmetic::checked;
use crate::diagnostic::Result;

/// Multiplications that a processor does, side by side, in the time of one step.
const PRODUCTS_IN_A_STEP: usize = 200;

/// The chances of consecutive whole numbers.
#[derive(Clone, Debug, Default)]
pub struct DenseChances {
    pub first: i64,
    pub chances: Vec<f64>,
}

impl DenseChances {
    pub fn single(value: i64, chance: f64) -> Self {
        Self { first: value, chances: vec![chance] }
    }

    pub fn outcomes(&self) -> impl Iterator<Item = (i64, f64)> + '_ {
        self.chances
            .iter()
            .enumerate()
            .filter(|(_, chance)| **chance > 0.0)
            .map(|(index, &chance)| (self.first + index as i64, chance))
    }

    /// The chances of `length` numbers from `first`, which the table grows to hold.
    #[inline]
    fn room(&mut self, first: Option<i64>, length: usize) -> Result<&mut [f64]> {
        let first = checked(first.filter(|first| first.checked_add(length as i64).is_some()))?;
        if self.chances.is_empty() {
            // A small table will most likely grow, and a little room spares moving it.
            (self.first, self.chances) = (first, Vec::with_capacity(length.max(16)));
        }
        let apart = self.first.abs_diff(first) as usize;
        Budget::hold(apart)?;
        if first < self.first {
            let held = self.chances.len();
            self.chances.resize(held + apart, 0.0);
            self.chances.copy_within(..held, apart);
            self.chances[..apart].fill(0.0);
            self.first = first;
        }
        let start = (first - self.first) as usize;
        if self.chances.len() < start + length {
            self.chances.resize(start + length, 0.0);
        }
        Ok(&mut self.chances[start..])
    }

    /// Adds `other`, moved up by `shift` and scaled by `weight`.
    pub fn add(&mut self, other: &Self, shift: i64, weight: f64) -> Result<()> {
        add_scaled(self.room(other.first.checked_add(shift), other.chances.len())?, &other.chances, weight);
        Ok(())
    }

    /// Adds the table of the sum of two others.
    pub fn add_sum(&mut self, left: &Self, right: &Self, budget: &mut Budget) -> Result<()> {
        let (short, long) = if left.chances.len() < right.chances.len() { (left, right) } else { (right, left) };
        let length = (short.chances.len() + long.chances.len()).saturating_sub(1);
        Budget::hold(length)?;
        budget.spend(1 + length / 20 + short.chances.len() * long.chances.len() / PRODUCTS_IN_A_STEP)?;
        let chances = self.room(left.first.checked_add(right.first), length)?;
        for (start, &weight) in short.chances.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
            add_scaled(&mut chances[start..], &long.chances, weight);
        }
        Ok(())
    }

    /// Cuts off the ends that are less likely than `floor`, and gives what they came to.
    pub fn trim(&mut self, floor: f64) -> f64 {
        let end = self.chances.iter().rposition(|&chance| chance >= floor).map_or(0, |last| last + 1);
        let start = self.chances[..end].iter().position(|&chance| chance >= floor).unwrap_or(0);
        self.first += start as i64;
        let above: f64 = self.chances.drain(end..).sum();
        above + self.chances.drain(..start).sum::<f64>()
    }
}

#[inline]
fn add_scaled(into: &mut [f64], from: &[f64], weight: f64) {
    into.iter_mut().zip(from).for_each(|(into, from)| *into += from * weight);
}
