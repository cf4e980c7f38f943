//! The source of chance that gives every outcome. Where a step needs one that it does not have, the
//! step fails with a fork waiting here, and is taken again in each branch. So a step must change
//! nothing until it has had all its outcomes.
//!
//! Making a pool decides nothing; each question splits the cases only by its own answer, given the
//! earlier answers about the same dice.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cases::{Branch, Branches, Case, Clamped, Column, Fork, Number, Split};
use super::dense::DenseChances;
use super::fold::{Answers, Asked, Joint, add_independent, fold};
use super::mixture::Mixture;
use super::{Budget, Distribution, NEGLIGIBLE, distribution_of};
use crate::chance::Pool;
use crate::chance::pool::{Question, pool_terms};
use crate::diagnostic::{Cause, Problem, Result};
use crate::syntax::dice::Notation;

/// Cases that a processor gets through in the time of one step.
const CASES_IN_A_STEP: usize = 32;
/// A branch with more cases than this is followed in parts, which fit a processor's cache.
const MOST_CASES: usize = 1 << 14;
/// A step with this many choices may be a table without end, and is given up once it is unlikely enough.
const MANY_CHOICES: usize = 16;
/// Once an explosion has been cut off, a case this unlikely is left out with it.
const NOT_WORTH_A_CASE: f64 = 1e-17;

pub struct Enumerator {
    pub budget: Budget,
    pub branch: Branch,
    /// The chances that have been cut off, by origin.
    pub left_out: Vec<Case>,
    /// How many dice all the branches together have thrown.
    pub thrown: usize,
    fork: Option<Fork>,
    /// What the fork leaves out, which counts once it is followed.
    left_out_by_fork: Vec<Case>,
    /// How much of what the branch was given the step has taken.
    taken: usize,
    is_throwing: bool,
    has_cut_off: bool,
    mixtures: Vec<Mixture>,
    /// By the address of the notation, which is kept so that no other can take that address.
    known_dice: FxHashMap<usize, KnownDice>,
    joints: FxHashMap<(Vec<usize>, Vec<Question>), Rc<Joint>>,
}

struct KnownDice {
    _notation: Arc<Notation>,
    totals: Option<Rc<Distribution>>,
    first_mixture: Option<usize>,
}

impl Enumerator {
    pub fn new(budget: Budget) -> Self {
        Self {
            budget,
            branch: Branch::default(),
            left_out: Vec::new(),
            thrown: 0,
            fork: None,
            left_out_by_fork: Vec::new(),
            taken: 0,
            is_throwing: false,
            has_cut_off: false,
            mixtures: Vec::new(),
            known_dice: FxHashMap::default(),
            joints: FxHashMap::default(),
        }
    }

    /// The fork that the last step failed with, if its failure was no more than that.
    pub fn take_fork(&mut self) -> Option<Fork> {
        (self.taken, self.is_throwing) = (0, false);
        self.fork.take()
    }

    /// Takes the branch away, to follow the branches of its fork.
    pub fn branches(&mut self, fork: Fork) -> Branches {
        self.left_out.append(&mut self.left_out_by_fork);
        Branches::new(std::mem::take(&mut self.branch), fork)
    }

    fn fork(&mut self, fork: Fork) -> Problem {
        self.fork = Some(fork);
        Cause::OverBudget.into()
    }

    /// The step has had all its outcomes.
    #[inline]
    pub(in crate::chance) fn end_step(&mut self) {
        self.branch.has_thrown |= std::mem::take(&mut self.is_throwing);
        self.branch.given.clear();
        self.taken = 0;
    }

    pub(in crate::chance) fn begin_throw(&mut self) -> Result<()> {
        self.is_throwing = true;
        if self.branch.has_thrown && self.branch.given.is_empty() { Err(self.fork(Fork::Merge)) } else { Ok(()) }
    }

    pub(in crate::chance) fn decide(&mut self, column: Column) -> Problem {
        self.fork(Fork::Values(column))
    }

    /// Counts one pass over the cases.
    pub fn spend_on_cases(&mut self, passes: usize) -> Result<()> {
        self.budget.spend(passes * self.branch.cases.len() / CASES_IN_A_STEP)
    }

    pub(in crate::chance) fn taken(&self) -> usize {
        self.taken
    }

    pub(in crate::chance) fn forget_taken(&mut self, first: usize) {
        self.branch.given.drain(first..std::mem::replace(&mut self.taken, first));
    }

    fn next_given(&mut self) -> Option<Number> {
        let given = self.branch.given.get(self.taken)?.clone();
        self.taken += 1;
        Some(given)
    }

    /// Gives each case's outcomes cases of their own.
    fn split<'options>(
        &mut self,
        options: impl Fn(usize) -> &'options Distribution,
        asked: Option<Arc<Clamped>>,
    ) -> Result<Number> {
        let count: usize = (0..self.branch.cases.len()).map(|case| options(case).outcomes.len()).sum();
        if count > MOST_CASES && self.branch.cases.len() > 1 {
            return Err(self.fork(Fork::Halves));
        }
        self.budget.spend(2 + count / 8)?;
        let mut split = Split {
            parents: Vec::with_capacity(count),
            cases: Vec::with_capacity(count),
            values: Vec::with_capacity(count),
            asked,
        };
        let left_out = &mut self.left_out_by_fork;
        for (parent, &Case { origin, chance }) in self.branch.cases.iter().enumerate() {
            let options = options(parent);
            self.has_cut_off |= options.left_out > 0.0;
            let (floor, mut lost) = (if self.has_cut_off { NOT_WORTH_A_CASE } else { 0.0 }, chance * options.left_out);
            for &(value, share) in &options.outcomes {
                if chance * share <= floor {
                    lost += chance * share;
                    continue;
                }
                split.parents.push(parent as u32);
                split.cases.push(Case { origin, chance: chance * share });
                split.values.push(value);
            }
            left_out.extend((lost > 0.0).then_some(Case { origin, chance: lost }));
        }
        let nothing = || Fork::Options(Distribution::new(Vec::new(), 0.0));
        Err(self.fork(if split.cases.is_empty() { nothing() } else { Fork::Split(split) }))
    }

    fn leave_out(&mut self, share: f64) {
        if share > 0.0 {
            self.has_cut_off = true;
            self.left_out_by_fork
                .extend(self.branch.cases.iter().map(|case| Case { chance: case.chance * share, ..*case }));
        }
    }

    fn totals(&mut self, dice: &Arc<Notation>) -> Result<Rc<Distribution>> {
        if let Some(totals) = self.known(dice).totals.clone() {
            return Ok(totals);
        }
        let totals = Rc::new(distribution_of(&dice.root, &mut self.budget)?);
        self.budget.keep(16 * totals.outcomes.len())?;
        Ok(self.known(dice).totals.insert(totals).clone())
    }

    /// The sum of so many rolls.
    pub(in crate::chance) fn total(&mut self, dice: &Arc<Notation>, rolls: usize) -> Result<Number> {
        if let Some(total) = self.next_given() {
            self.thrown += rolls * dice.least_dice();
            return Ok(total);
        }
        let once = self.totals(dice)?;
        let totals = if rolls == 1 { once } else { Rc::new(once.repeated(rolls, &mut self.budget)?) };
        self.split(|_| &totals, None)
    }

    /// One of the outcomes, which may stay undecided if they are numbers to work with.
    pub fn one_of(&mut self, outcomes: &Distribution, may_wait: bool) -> Result<Number> {
        match self.next_given() {
            Some(given) => Ok(given),
            None if may_wait && outcomes.outcomes.len() > 1 => self.split(|_| outcomes, None),
            None => self.choice(|_| Ok(outcomes.clone())).map(Number::Known),
        }
    }

    fn known(&mut self, dice: &Arc<Notation>) -> &mut KnownDice {
        let fresh = || KnownDice { _notation: dice.clone(), totals: None, first_mixture: None };
        self.known_dice.entry(Arc::as_ptr(dice) as usize).or_insert_with(fresh)
    }

    fn choice(&mut self, options: impl FnOnce(&mut Self) -> Result<Distribution>) -> Result<i64> {
        self.budget.spend(1)?;
        if let Some(given) = self.next_given() {
            return Ok(given.in_case(0));
        }
        let mut options = options(self)?;
        self.budget.spend(options.outcomes.len() / 4)?;
        if let (&[(only, _)], 0.0) = (&options.outcomes[..], options.left_out) {
            self.branch.given.push(Number::Known(only));
            self.taken += 1;
            return Ok(only);
        }
        if self.taken > MANY_CHOICES && self.branch.cases.iter().all(|case| case.chance < NEGLIGIBLE) {
            options = Distribution::new(Vec::new(), 1.0);
        }
        self.leave_out(options.left_out);
        Err(self.fork(Fork::Options(options)))
    }

    pub(in crate::chance) fn total_as(
        &mut self,
        dice: &Arc<Notation>,
        read: &dyn Fn(i64) -> Option<i64>,
    ) -> Result<i64> {
        self.thrown += dice.least_dice();
        self.choice(|enumerator| {
            let totals = enumerator.totals(dice)?;
            enumerator.budget.spend(totals.outcomes.len())?;
            let read: Vec<_> =
                totals.outcomes.iter().filter_map(|&(total, chance)| Some((read(total)?, chance))).collect();
            let rolls_again = read.len() < totals.outcomes.len();
            let options = Distribution::new(read, totals.left_out);
            let settled = options.mass() + options.left_out;
            Ok(if rolls_again { options.scaled(1.0 / settled) } else { options })
        })
    }

    /// Picks an index by the options' weights, which are not asked for if the choice has been made.
    pub(in crate::chance) fn weighted<Weights: IntoIterator<Item = f64>>(
        &mut self,
        weights: impl FnOnce() -> Weights,
    ) -> Result<usize> {
        Ok(self.choice(|_| Ok(Distribution::new((0..).zip(weights()).collect(), 0.0).given()))? as usize)
    }

    /// This changes the branch, so it has to be the last that its step asks for.
    pub(in crate::chance) fn pool(&mut self, dice: &Arc<Notation>) -> Result<Pool> {
        let terms = pool_terms(dice)?;
        let first = self.known(dice).first_mixture.unwrap_or(self.mixtures.len());
        if first == self.mixtures.len() {
            for (term, count, die) in &terms {
                let mixture = Mixture::of_dice(*count, die, &term.modifiers, &mut self.budget)?;
                self.budget.keep(mixture.bytes())?;
                self.mixtures.push(mixture);
            }
            self.known(dice).first_mixture = Some(first);
        }
        self.thrown += dice.least_dice();
        let mut pool = Pool::default();
        for (index, (_, _, die)) in (first..).zip(terms) {
            let left_out = self.mixtures[index].left_out;
            self.leave_out(left_out);
            self.left_out.append(&mut self.left_out_by_fork);
            self.branch.cases.iter_mut().for_each(|case| case.chance *= 1.0 - left_out);
            let (mixture, own) = (&self.mixtures[index], self.branch.pools.mixtures.len());
            self.branch.pools.mixtures.push(index);
            pool = pool.join(&Pool::undecided(own, mixture.count(), die.clone(), &mixture.cuts), 1);
        }
        Ok(pool)
    }

    /// How many questions have been asked about a pool.
    pub(in crate::chance) fn questions_about(&self, pool: usize) -> usize {
        self.branch.pools.asked.iter().filter(|asked| asked.touches(&[pool])).count()
    }

    /// The answer, clamped to `within`.
    pub(in crate::chance) fn answer(&mut self, question: Question, within: (i64, i64)) -> Result<Number> {
        let Branch { pools, answers, .. } = &self.branch;
        self.budget.spend(1 + answers.len() / 4)?;
        let settles = |(earlier, answer): &(&Arc<Clamped>, &Number)| {
            let is_whole = matches!(answer, Number::Known(value) if earlier.range(*value) == (*value, *value));
            (is_whole || earlier.within.0 <= within.0 && within.1 <= earlier.within.1) && earlier.question == question
        };
        match pools.asked.iter().zip(answers).find(settles) {
            Some((earlier, answer)) if earlier.within == within => Ok(answer.clone()),
            Some((_, answer)) => answer.combine(&Number::Known(0), |value, _| Ok(value.clamp(within.0, within.1))),
            None => self.split_by(Clamped { question, within }),
        }
    }

    fn split_by(&mut self, asked: Clamped) -> Result<Number> {
        // Only the questions that touch these dice matter, directly or through other dice.
        let mut pools: Vec<usize> = Vec::new();
        for (pool, _) in &asked.question.views {
            pools.extend((!pools.contains(pool)).then_some(*pool));
        }
        let known = &self.branch.pools;
        known.link(&mut pools);
        let earlier: Vec<usize> = (0..known.asked.len()).filter(|&index| known.asked[index].touches(&pools)).collect();
        let questions = earlier.iter().map(|&index| &*known.asked[index]).chain([&asked]);
        let questions: Vec<Question> = questions.map(|asked| asked.question.among(&pools)).collect();
        self.budget.spend(4 * questions.len() + known.asked.len() * pools.len())?;
        let joint = self.joint(pools.iter().map(|&pool| known.mixtures[pool]).collect(), questions)?;

        let Branch { cases, pools, answers, .. } = &self.branch;
        self.budget.spend(cases.len() * (1 + earlier.len()) / 8)?;
        let (mut options, mut by_answers) = (Vec::new(), FxHashMap::<Answers, usize>::default());
        let mut indexes = Vec::with_capacity(cases.len());
        for case in 0..cases.len() {
            let values: Answers = earlier.iter().map(|&index| answers[index].in_case(case)).collect();
            let index = *by_answers.entry(values).or_insert(options.len());
            if index == options.len() {
                let ranges = earlier.iter().map(|&index| pools.asked[index].range(answers[index].in_case(case)));
                options.push(last_answer(&joint, &ranges.collect::<SmallVec<_, 6>>(), asked.within, &mut self.budget)?);
            }
            indexes.push(index);
        }
        self.split(|case| &options[indexes[case]], Some(Arc::new(asked)))
    }

    /// Pools are independent, so each is folded alone and their answers are added.
    fn joint(&mut self, mixtures: Vec<usize>, questions: Vec<Question>) -> Result<Rc<Joint>> {
        let key = (mixtures, questions);
        if let Some(joint) = self.joints.get(&key) {
            return Ok(joint.clone());
        }
        let mut joint: Option<Joint> = None;
        for (pool, &mixture) in key.0.iter().enumerate() {
            let own = |question: &Question| -> Asked {
                question
                    .views
                    .iter()
                    .filter(|(of, _)| *of == pool)
                    .map(|(_, view)| (question.measure, view.clone()))
                    .collect()
            };
            let alone = fold(&self.mixtures[mixture], &key.1.iter().map(own).collect::<Vec<_>>(), &mut self.budget)?;
            joint = Some(match joint {
                Some(joint) => add_independent(&joint, &alone, &mut self.budget)?,
                None => alone,
            });
        }
        let joint = Rc::new(joint.unwrap_or_default());
        self.budget.spend(20 * joint.len() + 20 * key.1.len())?;
        self.budget.keep(joint.values().map(|dense| 120 + 8 * dense.chances.capacity()).sum())?;
        self.joints.insert(key, joint.clone());
        Ok(joint)
    }
}

/// The chances of the last question's answer, clamped, given that the others lie in `ranges`.
fn last_answer(
    joint: &Joint,
    ranges: &[(i64, i64)],
    (least, most): (i64, i64),
    budget: &mut Budget,
) -> Result<Distribution> {
    let mut outcomes = Vec::new();
    let mut take = |dense: &DenseChances| {
        outcomes.reserve(dense.chances.len());
        outcomes.extend(dense.outcomes().map(|(answer, chance)| (answer.clamp(least, most), chance)));
    };
    if ranges.iter().all(|(low, high)| low == high) {
        joint.get(&ranges.iter().map(|(low, _)| *low).collect::<Answers>()).into_iter().for_each(take);
    } else {
        budget.spend(joint.len() / 4)?;
        let fits =
            |answers: &Answers| answers.iter().zip(ranges).all(|(answer, (low, high))| (low..=high).contains(&answer));
        joint.iter().filter(|(answers, _)| fits(answers)).for_each(|(_, dense)| take(dense));
    }
    budget.spend(1 + outcomes.len() / 4)?;
    let options = Distribution::new(outcomes, 0.0);
    // An answer can be too unlikely for the joint to hold at all.
    Ok(if options.outcomes.is_empty() { options.less(1.0) } else { options.given() })
}
