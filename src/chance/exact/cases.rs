//! The ways that the dice may have fallen, followed side by side. A number has a value in each case,
//! and a run forks only where it has to know which.

use std::sync::Arc;

use super::Distribution;
use crate::chance::pool::Question;
use crate::diagnostic::Result;

/// A whole number, which may still depend on the dice.
#[derive(Clone, Debug)]
pub enum Number {
    Known(i64),
    Undecided(Column),
}

/// A value for each of a branch's cases. They are never all the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Column(Arc<[i64]>);

impl std::ops::Deref for Column {
    type Target = [i64];

    fn deref(&self) -> &[i64] {
        &self.0
    }
}

impl Column {
    /// The values of the cases at these indexes.
    pub fn select(&self, cases: &[u32]) -> Number {
        Number::of(cases.iter().map(|&case| self.0[case as usize]))
    }
}

impl Number {
    /// There has to be at least one value.
    pub fn of(values: impl Iterator<Item = i64> + Clone) -> Self {
        let mut rest = values.clone();
        let first = rest.next().unwrap_or_default();
        if rest.all(|value| value == first) { Self::Known(first) } else { Self::Undecided(Column(values.collect())) }
    }

    pub fn in_case(&self, case: usize) -> i64 {
        match self {
            Self::Known(value) => *value,
            Self::Undecided(column) => column[case],
        }
    }

    /// Works with two numbers in every case at once. It fails if it does in any.
    #[inline]
    pub fn combine(&self, other: &Self, operation: impl Fn(i64, i64) -> Result<i64>) -> Result<Self> {
        let mut failure = None;
        let mut apply = |left, right| operation(left, right).map_err(|problem| failure = Some(problem)).unwrap_or(0);
        let values: Arc<[i64]> = match (self, other) {
            (Self::Known(left), Self::Known(right)) => return operation(*left, *right).map(Self::Known),
            (Self::Undecided(left), Self::Known(right)) => left.iter().map(|&left| apply(left, *right)).collect(),
            (Self::Known(left), Self::Undecided(right)) => right.iter().map(|&right| apply(*left, right)).collect(),
            (Self::Undecided(left), Self::Undecided(right)) => {
                left.iter().zip(right.iter()).map(|(&left, &right)| apply(left, right)).collect()
            }
        };
        let is_known = values.iter().all(|value| *value == values[0]);
        failure.map_or(Ok(if is_known { Self::Known(values[0]) } else { Self::Undecided(Column(values)) }), Err)
    }

    fn select(&self, cases: &[u32]) -> Self {
        match self {
            Self::Known(value) => Self::Known(*value),
            Self::Undecided(column) => column.select(cases),
        }
    }
}

/// One of a run's cases.
#[derive(Clone, Copy)]
pub struct Case {
    /// The caller's name for the state that it started from.
    pub origin: u32,
    /// Its chance from there.
    pub chance: f64,
}

/// A question about undecided dice, with what its answer was clamped to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Clamped {
    pub(super) question: Question,
    pub(super) within: (i64, i64),
}

/// The pools that a run has made, and what it has asked about them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pools {
    /// For each pool, the index of its mixture.
    pub(super) mixtures: Vec<usize>,
    pub(super) asked: Vec<Arc<Clamped>>,
}

impl Clamped {
    pub(super) fn touches(&self, pools: &[usize]) -> bool {
        self.question.views.iter().any(|(pool, _)| pools.contains(pool))
    }

    /// The range that the whole answer lies in, if the clamped one is `value`.
    pub(super) fn range(&self, value: i64) -> (i64, i64) {
        (if value == self.within.0 { i64::MIN } else { value }, if value == self.within.1 { i64::MAX } else { value })
    }
}

impl Pools {
    pub fn questions(&self) -> usize {
        self.asked.len()
    }

    /// Adds the pools that questions tie to these.
    pub(super) fn link(&self, pools: &mut Vec<usize>) {
        let mut known = 0;
        while std::mem::replace(&mut known, pools.len()) < pools.len() {
            for asked in self.asked.iter().filter(|asked| asked.question.views.len() > 1) {
                for (pool, _) in &asked.question.views {
                    if !pools.contains(pool) && asked.touches(pools) {
                        pools.push(*pool);
                    }
                }
            }
        }
    }
}

/// One way through a script, with all the cases that take it.
#[derive(Clone, Default)]
pub struct Branch {
    /// Those of one origin are next to each other.
    pub cases: Vec<Case>,
    pub pools: Pools,
    /// One for each question about the pools.
    pub answers: Vec<Number>,
    /// What the step that forked has been given so far. It starts again after each fork.
    pub(super) given: Vec<Number>,
    /// Whether an earlier step has thrown anything since the origin.
    pub(super) has_thrown: bool,
}

impl Branch {
    pub fn new(cases: Vec<Case>, pools: Pools, answers: Vec<Number>) -> Self {
        Self { cases, pools, answers, ..Self::default() }
    }

    /// What is known of the pools in `held`, which are numbered anew by their places in it. An answer
    /// about dice that are gone is kept only if it tells of those that are not.
    pub fn knowledge(&self, mut held: Vec<usize>) -> (Pools, Vec<Number>) {
        self.pools.link(&mut held);
        let mixtures = held.iter().map(|&pool| self.pools.mixtures[pool]).collect();
        let kept = self.pools.asked.iter().zip(&self.answers).filter(|(asked, _)| asked.touches(&held));
        let renumbered = |asked: &Clamped| Clamped { question: asked.question.among(&held), within: asked.within };
        let (asked, answers) = kept.map(|(asked, answer)| (Arc::new(renumbered(asked)), answer.clone())).unzip();
        (Pools { mixtures, asked }, answers)
    }

    /// Roughly the memory that it takes, with that of a fork's groups.
    pub fn bytes(&self) -> usize {
        200 + (24 + 8 * (self.answers.len() + self.given.len())) * (4 + self.cases.len())
            + 8 * self.pools.mixtures.len()
    }

    fn select(&self, indexes: &[u32], cases: Vec<Case>) -> Self {
        let select = |numbers: &[Number]| numbers.iter().map(|number| number.select(indexes)).collect();
        let (answers, given) = (select(&self.answers), select(&self.given));
        Self { cases, pools: self.pools.clone(), answers, given, has_thrown: self.has_thrown }
    }
}

/// Why a step could not finish, and how the run goes on. Each branch takes the same step again.
pub enum Fork {
    /// The step is a second throw. Equal runs should merge before it multiplies them.
    Merge,
    /// One branch for each option.
    Options(Distribution),
    /// One branch for each value of the number.
    Values(Column),
    /// One branch, in which each case has become several.
    Split(Split),
    /// Two branches, since a split would make too many cases.
    Halves,
}

impl Fork {
    /// Roughly the memory that it takes while its branches are followed.
    pub fn bytes(&self) -> usize {
        if let Self::Options(options) = self { 16 * options.outcomes.len() } else { 0 }
    }
}

/// The cases that a new number makes.
#[derive(Default)]
pub struct Split {
    /// The index of the case that each one comes from.
    pub(super) parents: Vec<u32>,
    pub(super) cases: Vec<Case>,
    pub(super) values: Vec<i64>,
    /// What the number answers, if it is about a pool.
    pub(super) asked: Option<Arc<Clamped>>,
}

/// The branches of a fork that have not been followed yet.
pub struct Branches {
    parent: Branch,
    rest: Rest,
}

enum Rest {
    Options(std::vec::IntoIter<(i64, f64)>),
    Groups(std::vec::IntoIter<Vec<u32>>),
    Split(Option<Split>),
}

impl Branches {
    pub(super) fn new(parent: Branch, fork: Fork) -> Self {
        let count = parent.cases.len() as u32;
        let rest = match fork {
            Fork::Merge => Rest::Split(None),
            Fork::Options(options) => Rest::Options(options.outcomes.into_iter()),
            Fork::Values(column) => Rest::Groups(by_value(&column).into_iter()),
            Fork::Split(split) => Rest::Split(Some(split)),
            Fork::Halves => Rest::Groups(vec![(0..count / 2).collect(), (count / 2..count).collect()].into_iter()),
        };
        Self { parent, rest }
    }

    pub fn is_empty(&self) -> bool {
        match &self.rest {
            Rest::Options(options) => options.len() == 0,
            Rest::Groups(groups) => groups.len() == 0,
            Rest::Split(split) => split.is_none(),
        }
    }
}

impl Iterator for Branches {
    /// With the parent's index for each of its cases, where the parent's columns have to follow.
    type Item = (Branch, Option<Vec<u32>>);

    fn next(&mut self) -> Option<Self::Item> {
        let parent = &self.parent;
        Some(match &mut self.rest {
            Rest::Options(options) => {
                let ((option, chance), mut branch) = (options.next()?, parent.clone());
                branch.cases.iter_mut().for_each(|case| case.chance *= chance);
                branch.given.push(Number::Known(option));
                (branch, None)
            }
            Rest::Groups(groups) => {
                let group = groups.next()?;
                (parent.select(&group, group.iter().map(|&case| parent.cases[case as usize]).collect()), Some(group))
            }
            Rest::Split(split) => {
                let Split { parents, cases, values, asked } = split.take()?;
                let mut branch = parent.select(&parents, cases);
                let numbers = if asked.is_some() { &mut branch.answers } else { &mut branch.given };
                numbers.push(Number::of(values.iter().copied()));
                branch.pools.asked.extend(asked);
                (branch, (parent.cases.len() > 1).then_some(parents))
            }
        })
    }
}

/// The indexes of the cases that have each value, from the lowest value.
fn by_value(column: &[i64]) -> Vec<Vec<u32>> {
    let (low, high) = column.iter().fold((i64::MAX, i64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
    if high.abs_diff(low) < column.len() as u64 {
        let mut counts = vec![0; high.abs_diff(low) as usize + 1];
        column.iter().for_each(|value| counts[(value - low) as usize] += 1);
        let mut groups: Vec<_> = counts.into_iter().map(Vec::with_capacity).collect();
        column.iter().zip(0..).for_each(|(value, case)| groups[(value - low) as usize].push(case));
        groups.retain(|group| !group.is_empty());
        return groups;
    }
    let mut cases: Vec<u32> = (0..column.len() as u32).collect();
    cases.sort_by_key(|&case| column[case as usize]);
    cases.chunk_by(|&first, &second| column[first as usize] == column[second as usize]).map(<[u32]>::to_vec).collect()
}
