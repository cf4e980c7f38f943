//! The ways that a run's dice may have fallen, followed side by side. A number has a value in each
//! case, and the run branches only where it has to know which.

use std::borrow::Cow;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use super::fold::Answers;
use super::path::Path;
use super::{Budget, Distribution};
use crate::syntax::Result;

/// Cases that a processor gets through in the time of one step.
const CASES_IN_A_STEP: usize = 8;

/// Fewer cases than this are not worth merging.
const FEW_CASES: usize = 32;

/// A whole number, which may still depend on the dice.
#[derive(Clone, Debug)]
pub enum Number {
    Known(i64),
    Undecided(Undecided),
}

/// A number that differs between cases. It lasts for one run, and is counted, so that cases
/// which differ only in numbers that are gone can merge.
#[derive(Clone, Debug)]
pub struct Undecided(Rc<usize>);

/// The cases that are left after a question has split them, or a branch has narrowed them.
struct Frame {
    /// Each one's index in the frame before.
    origins: Vec<u32>,
    /// They add up to 1.
    chances: Vec<f64>,
    /// The chance that was cut off in making the frame.
    left_out: f64,
}

struct Column {
    /// How many frames there were.
    frames: usize,
    /// One for each case, or a single one for them all.
    values: Vec<i64>,
}

/// The cases with their values, in ascending order of value.
type Sorted = Vec<(i64, u32)>;

/// What earlier runs worked out. A run does as the last did up to the choice that changes, so until
/// then it only has to move along.
struct Tape<T> {
    /// Each with the number of choices that came before it, and the cases held up to and with it.
    items: Vec<(T, usize, usize)>,
    played: usize,
}

impl<T> Default for Tape<T> {
    fn default() -> Self {
        Self { items: Vec::new(), played: 0 }
    }
}

impl<T> Tape<T> {
    fn replay(&mut self) -> bool {
        let is_recorded = self.played < self.items.len();
        self.played += usize::from(is_recorded);
        is_recorded
    }

    fn record(&mut self, item: T, cases: usize, path: &Path) -> Result<()> {
        let held = cases + self.items.last().map_or(0, |(.., held)| *held);
        self.items.push((item, path.depth(), held));
        self.played += 1;
        Budget::hold(cases.max(held / 5))
    }

    fn last(&self) -> Option<&T> {
        self.items[..self.played].last().map(|(item, ..)| item)
    }

    fn rewind(&mut self, choices: usize) {
        self.items.truncate(self.items.partition_point(|(_, before, _)| *before < choices));
        self.played = 0;
    }
}

#[derive(Default)]
pub(super) struct Cases {
    frames: Tape<Frame>,
    columns: Tape<Column>,
    sorted: Tape<Sorted>,
    /// The numbers that this run may still hold.
    handed_out: Vec<Weak<usize>>,
}

/// The cases of a new frame while it is made.
#[derive(Default)]
pub(super) struct Split {
    origins: Vec<u32>,
    chances: Vec<f64>,
    values: Vec<i64>,
    left_out: f64,
}

impl Split {
    /// Gives each outcome a case of its own, in place of the case at `origin`.
    pub fn add(&mut self, (origin, chance): (usize, f64), options: &Distribution, floor: f64) -> Result<()> {
        self.left_out += chance * options.left_out;
        for &(value, share) in &options.outcomes {
            if chance * share <= floor {
                self.left_out += chance * share;
                continue;
            }
            self.origins.push(origin as u32);
            self.chances.push(chance * share);
            self.values.push(value);
        }
        Budget::hold(self.values.len())
    }
}

impl Cases {
    /// Forgets whatever came after the last of the path's `choices`, and starts another run.
    pub fn rewind(&mut self, choices: usize) {
        self.frames.rewind(choices);
        self.columns.rewind(choices);
        self.sorted.rewind(choices);
        self.handed_out.clear();
    }

    pub fn has_numbers(&self) -> bool {
        self.columns.played > 0
    }

    pub fn chances(&self) -> &[f64] {
        self.frames.last().map_or(&[1.0], |frame| &frame.chances)
    }

    /// The number's value in each case.
    pub fn values(&self, number: &Number, budget: &mut Budget) -> Result<Cow<'_, [i64]>> {
        let column = match number {
            Number::Known(value) => return Ok(vec![*value; self.chances().len()].into()),
            Number::Undecided(Undecided(index)) => &self.columns.items[**index].0,
        };
        let [earlier @ .., (last, ..)] = &self.frames.items[column.frames..self.frames.played] else {
            return Ok(Cow::from(&column.values));
        };
        budget.spend((1 + earlier.len()) * last.origins.len() / CASES_IN_A_STEP)?;
        let origin = |&case: &u32| earlier.iter().rfold(case, |case, (frame, ..)| frame.origins[case as usize]);
        Ok(last.origins.iter().map(|case| column.values[origin(case) as usize]).collect())
    }

    /// The number's value in the first case.
    pub fn example(&self, Undecided(index): &Undecided) -> i64 {
        let column = &self.columns.items[**index].0;
        let frames = &self.frames.items[column.frames..self.frames.played];
        column.values[frames.iter().rfold(0, |case, (frame, ..)| frame.origins[case] as usize)]
    }

    fn record(&mut self, mut values: Vec<i64>, path: &Path) -> Result<()> {
        if values.iter().all(|value| *value == values[0]) {
            values.truncate(1);
        }
        let cases = values.capacity();
        self.columns.record(Column { frames: self.frames.played, values }, cases, path)
    }

    fn last_number(&mut self) -> Number {
        match self.columns.last().map(|column| &column.values[..]) {
            Some(&[value]) => Number::Known(value),
            _ => {
                let index = Rc::new(self.columns.played - 1);
                self.handed_out.push(Rc::downgrade(&index));
                Number::Undecided(Undecided(index))
            }
        }
    }

    /// Whether an earlier run has made the next split already.
    pub fn replay_split(&mut self) -> bool {
        self.frames.replay() && self.columns.replay()
    }

    pub fn record_split(&mut self, mut split: Split, path: &mut Path, budget: &mut Budget) -> Result<()> {
        if split.values.is_empty() {
            return Err(path.abandon());
        }
        budget.spend(split.values.len())?;
        let scale = 1.0 / split.chances.iter().sum::<f64>();
        split.chances.iter_mut().for_each(|chance| *chance *= scale);
        let frame = Frame { origins: split.origins, chances: split.chances, left_out: split.left_out };
        self.frames.record(frame, split.values.len(), path)?;
        self.record(split.values, path)
    }

    /// The number that the last split made.
    pub fn finish_split(&mut self, path: &mut Path) -> Result<Number> {
        path.leave_out(self.frames.last().map_or(0.0, |frame| frame.left_out))?;
        Ok(self.last_number())
    }

    pub fn combine(
        &mut self,
        [left, right]: [&Number; 2],
        operation: impl Fn(i64, i64) -> Result<i64>,
        path: &Path,
        budget: &mut Budget,
    ) -> Result<Number> {
        if !self.columns.replay() {
            budget.spend(self.chances().len() / CASES_IN_A_STEP)?;
            let mut values = self.values(left, budget)?.into_owned();
            for (value, &right) in values.iter_mut().zip(&*self.values(right, budget)?) {
                *value = operation(*value, right)?;
            }
            self.record(values, path)?;
        }
        Ok(self.last_number())
    }

    /// Branches on the number's value, and keeps the cases that have it.
    pub fn decide(&mut self, number: &Number, path: &mut Path, budget: &mut Budget) -> Result<i64> {
        if !self.sorted.replay() {
            let mut sorted: Sorted = self.values(number, budget)?.iter().copied().zip(0..).collect();
            budget.spend(sorted.len())?;
            sorted.sort_by_key(|(value, _)| *value);
            let cases = sorted.len();
            self.sorted.record(sorted, cases, path)?;
        }
        let sorted = self.sorted.last().expect("the cases were just sorted");
        if sorted[0].0 == sorted[sorted.len() - 1].0 {
            return Ok(sorted[0].0);
        }
        let chances = self.frames.last().map_or(&[][..], |frame| &frame.chances);
        let chance_of = |cases: &[(i64, u32)]| cases.iter().map(|&(_, case)| chances[case as usize]).sum::<f64>();
        let value = path.choose(|| {
            let groups = sorted.chunk_by(|first, second| first.0 == second.0);
            Ok(Distribution { outcomes: groups.map(|group| (group[0].0, chance_of(group))).collect(), left_out: 0.0 })
        })?;
        if self.frames.played == self.frames.items.len() {
            let from = &sorted[sorted.partition_point(|(other, _)| *other < value)..];
            let kept = &from[..from.partition_point(|(other, _)| *other == value)];
            let whole = chance_of(kept);
            let (origins, chances) = kept.iter().map(|&(_, case)| (case, chances[case as usize] / whole)).unzip();
            self.frames.record(Frame { origins, chances, left_out: 0.0 }, kept.len(), path)?;
        } else {
            self.frames.replay();
        }
        Ok(value)
    }

    /// The cases that the run can still tell apart: one index for each, with the chance of all like it.
    pub fn distinct(&mut self, budget: &mut Budget) -> Result<Vec<(usize, f64)>> {
        if self.chances().len() < FEW_CASES {
            return Ok(self.chances().iter().copied().enumerate().collect());
        }
        self.handed_out.retain(|index| index.strong_count() > 0);
        let held = self.handed_out.iter().filter_map(Weak::upgrade).map(|index| Number::Undecided(Undecided(index)));
        let (groups, indexes) = self.group(&held.collect::<Vec<_>>(), budget)?;
        let mut distinct = vec![(0, 0.0); groups.len()];
        for (case, (index, chance)) in indexes.into_iter().zip(self.chances()).enumerate().rev() {
            distinct[index] = (case, distinct[index].1 + chance);
        }
        Ok(distinct)
    }

    /// Each different set of values that the numbers have, and the index of each case's set.
    pub fn group(&self, numbers: &[Number], budget: &mut Budget) -> Result<(Vec<Answers>, Vec<usize>)> {
        let cases = self.chances().len();
        budget.spend(cases * numbers.len() / 2)?;
        Budget::hold(cases * numbers.len() / 10)?;
        let columns = numbers.iter().map(|number| self.values(number, budget)).collect::<Result<Vec<_>>>()?;
        let (mut groups, mut indexes) = (Vec::<Answers>::new(), Vec::with_capacity(cases));
        let mut known = FxHashMap::with_capacity_and_hasher(cases.min(64), Default::default());
        for case in 0..cases {
            // Neighbours come from the same earlier case, and mostly agree.
            if case > 0 && columns.iter().all(|values| values[case] == values[case - 1]) {
                indexes.push(indexes[case - 1]);
                continue;
            }
            let answers: Answers = columns.iter().map(|values| values[case]).collect();
            indexes.push(*known.entry(answers).or_insert_with_key(|answers: &Answers| {
                groups.push(answers.clone());
                groups.len() - 1
            }));
        }
        Ok((groups, indexes))
    }
}
