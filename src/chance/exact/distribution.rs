use super::Budget;
use super::dense::DenseChances;
use crate::diagnostic::Result;
use crate::syntax::dice::{Die, FaceSet, Operator};

/// Outcomes in ascending order with their chances, which with `left_out` add up to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution<T = i64> {
    pub outcomes: Vec<(T, f64)>,
    pub left_out: f64,
}

/// The chance that at least one of two independent things happens.
pub(super) fn either(first: f64, second: f64) -> f64 {
    first + second - first * second
}

impl<T: Ord + Copy> Distribution<T> {
    pub fn certain(value: T) -> Self {
        Self { outcomes: vec![(value, 1.0)], left_out: 0.0 }
    }

    /// Sorts the outcomes and merges equal ones.
    pub fn new(mut outcomes: Vec<(T, f64)>, left_out: f64) -> Self {
        outcomes.retain(|(_, chance)| *chance > 0.0);
        outcomes.sort_by_key(|(value, _)| *value);
        outcomes.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 += next.1;
            }
            same
        });
        Self { outcomes, left_out }
    }

    pub fn mass(&self) -> f64 {
        self.outcomes.iter().map(|(_, chance)| chance).sum()
    }

    pub fn scaled(mut self, weight: f64) -> Self {
        self.outcomes.iter_mut().for_each(|(_, chance)| *chance *= weight);
        self.left_out *= weight;
        self
    }

    /// The same outcomes, given that one of them happens.
    pub fn given(self) -> Self {
        let mass = self.mass();
        Self { left_out: 0.0, ..self.scaled(1.0 / mass) }
    }

    /// The same outcomes, where with chance `left_out` they do not happen at all.
    pub fn less(self, left_out: f64) -> Self {
        let mut scaled = self.scaled(1.0 - left_out);
        scaled.left_out += left_out;
        scaled
    }

    /// Outcomes drawn from one of `parts`, which are scaled already by the chance of each.
    pub fn mixed(parts: impl IntoIterator<Item = Result<Self>>) -> Result<Self> {
        let (mut mixture, mut merged) = (Self { outcomes: Vec::new(), left_out: 0.0 }, 0);
        for part in parts {
            let part = part?;
            mixture.outcomes.extend(part.outcomes);
            mixture.left_out += part.left_out;
            if mixture.outcomes.len() > 2 * merged + 10_000 {
                mixture = Self::new(mixture.outcomes, mixture.left_out);
                merged = mixture.outcomes.len();
                Budget::hold(merged)?;
            }
        }
        Ok(Self::new(mixture.outcomes, mixture.left_out))
    }

    pub fn map<U: Ord + Copy>(&self, change: impl Fn(T) -> Result<U>) -> Result<Distribution<U>> {
        let outcomes = self.outcomes.iter().map(|&(value, chance)| Ok((change(value)?, chance)));
        Ok(Distribution::new(outcomes.collect::<Result<_>>()?, self.left_out))
    }

    /// Every pair of independent outcomes, through `operation`.
    pub fn combine(&self, other: &Self, budget: &mut Budget, operation: impl Fn(T, T) -> Result<T>) -> Result<Self> {
        budget.spend(1 + self.outcomes.len() * other.outcomes.len())?;
        let parts =
            other.outcomes.iter().map(|&(right, chance)| Ok(self.map(|left| operation(left, right))?.scaled(chance)));
        Ok(Self { left_out: either(self.left_out, other.left_out), ..Self::mixed(parts)? })
    }
}

impl Distribution {
    pub fn of_die(die: &Die) -> Result<Self> {
        Budget::hold(die.face_count() as usize)?;
        let chance = 1.0 / f64::from(die.face_count());
        Ok(Self::new((0..die.face_count()).map(|index| (die.face(index), chance)).collect(), 0.0))
    }

    /// The outcomes within `faces` and those outside, each with its chances unchanged.
    pub fn split(&self, faces: &FaceSet) -> [Self; 2] {
        let (inside, outside) = self.outcomes.iter().partition(|(face, _)| faces.contains(*face));
        [inside, outside].map(|outcomes| Self { outcomes, left_out: 0.0 })
    }

    /// `None` if the outcomes are so far apart that a dense table would be mostly empty.
    fn dense(&self) -> Option<DenseChances> {
        let (first, last) = (self.outcomes.first()?.0, self.outcomes.last()?.0);
        let width = usize::try_from(last.checked_sub(first)?).ok().filter(|&width| width < 16 * self.outcomes.len())?;
        let mut chances = vec![0.0; width + 1];
        self.outcomes.iter().for_each(|&(value, chance)| chances[(value - first) as usize] = chance);
        Some(DenseChances { first, chances })
    }

    pub fn plus(&self, other: &Self, budget: &mut Budget) -> Result<Self> {
        let (Some(left), Some(right)) = (self.dense(), other.dense()) else {
            return self.combine(other, budget, |left, right| Operator::Add.apply(left, right));
        };
        let mut sum = DenseChances::default();
        sum.add_sum(&left, &right, budget)?;
        let left_out = either(self.left_out, other.left_out);
        // Smaller chances than the first floor would underflow when multiplied, which is very slow.
        // Past a cut-off explosion, the far tail is incomplete anyway.
        let trimmed = sum.trim(if left_out < 1e-100 { 1e-150 } else { 1e-19 });
        Ok(Self::of_dense(&sum, left_out + trimmed))
    }

    pub(super) fn of_dense(dense: &DenseChances, left_out: f64) -> Self {
        let mut outcomes = Vec::with_capacity(dense.chances.len());
        outcomes.extend(dense.outcomes());
        Self { outcomes, left_out }
    }

    /// The sum of `count` independent outcomes.
    pub fn repeated(&self, count: usize, budget: &mut Budget) -> Result<Self> {
        match count {
            0 => Ok(Self::certain(0)),
            1 => Ok(self.clone()),
            // Such as the dice of an explosion, which all show the same face.
            _ if let (&[(value, 1.0)], 0.0) = (&self.outcomes[..], self.left_out) => {
                Operator::Multiply.apply(value, count as i64).map(Self::certain)
            }
            2 => self.plus(self, budget),
            _ if count % 2 == 1 => self.repeated(count - 1, budget)?.plus(self, budget),
            _ => {
                let half = self.repeated(count / 2, budget)?;
                half.plus(&half, budget)
            }
        }
    }
}

/// The chance of each number of successes in `trials`. Worked outwards from the likeliest number,
/// so that nothing that matters underflows.
pub(super) fn binomial(trials: usize, success: f64, chances: &mut Vec<f64>) {
    chances.clear();
    chances.resize(trials + 1, 0.0);
    let likeliest = (((trials + 1) as f64 * success) as usize).min(trials);
    chances[likeliest] = 1.0;
    if success <= 0.0 || success >= 1.0 {
        return;
    }
    let odds = success / (1.0 - success);
    let floor = |chance: f64| if chance < 1e-150 { 0.0 } else { chance };
    for count in likeliest..trials {
        chances[count + 1] = floor(chances[count] * (odds * (trials - count) as f64 / (count + 1) as f64));
    }
    for count in (0..likeliest).rev() {
        chances[count] = floor(chances[count + 1] * ((count + 1) as f64 / (odds * (trials - count) as f64)));
    }
    let scale = 1.0 / chances.iter().sum::<f64>();
    chances.iter_mut().for_each(|chance| *chance *= scale);
}
