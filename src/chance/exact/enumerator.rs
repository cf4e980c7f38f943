//! The source of chance that gives every outcome in turn. Making a pool decides nothing; each
//! question branches only on its own answer, given the earlier answers about the same dice.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::fold::{Answers, Asked, Joint, fold};
use super::law::Law;
use super::path::Path;
use super::{Budget, Distribution, distribution_of};
use crate::chance::Pool;
use crate::chance::arithmetic::checked;
use crate::chance::pool::{Question, pool_terms};
use crate::syntax::Result;
use crate::syntax::dice::Notation;

pub struct Enumerator {
    pub path: Path,
    pub budget: Budget,
    /// This run's pools, as indexes into `laws`.
    pools: Vec<usize>,
    /// This run's questions, each with the range that its answer is known to lie in.
    answered: Vec<(Question, (i64, i64))>,
    laws: Vec<Law>,
    /// By the address of the notation, which is kept so that no other can take that address.
    known_dice: FxHashMap<usize, KnownDice>,
    joints: FxHashMap<(Vec<usize>, Vec<Question>), Rc<Joint>>,
}

struct KnownDice {
    _notation: Arc<Notation>,
    totals: Option<Rc<Distribution>>,
    first_law: Option<usize>,
}

impl Enumerator {
    pub fn new(budget: Budget) -> Self {
        Self {
            path: Path::start(),
            budget,
            pools: Vec::new(),
            answered: Vec::new(),
            laws: Vec::new(),
            known_dice: FxHashMap::default(),
            joints: FxHashMap::default(),
        }
    }

    /// Moves to the next branch. After the last, gives what was left out, and is ready to start
    /// on other code.
    pub fn advance(&mut self) -> Option<f64> {
        self.pools.clear();
        self.answered.clear();
        (!self.path.advance()).then(|| std::mem::take(&mut self.path.left_out))
    }

    fn known(&mut self, dice: &Arc<Notation>) -> &mut KnownDice {
        let fresh = || KnownDice { _notation: dice.clone(), totals: None, first_law: None };
        self.known_dice.entry(Arc::as_ptr(dice) as usize).or_insert_with(fresh)
    }

    fn choice(&mut self, options: impl FnOnce(&mut Self) -> Result<Distribution>) -> Result<i64> {
        self.budget.spend(1)?;
        if let Some(answer) = self.path.replay() {
            return Ok(answer);
        }
        let options = options(self)?;
        self.budget.spend(options.outcomes.len())?;
        self.path.branch(options)
    }

    pub(in crate::chance) fn total_as(
        &mut self,
        dice: &Arc<Notation>,
        read: &dyn Fn(i64) -> Option<i64>,
    ) -> Result<i64> {
        self.choice(|enumerator| {
            let totals = match enumerator.known(dice).totals.clone() {
                Some(totals) => totals,
                None => Rc::new(distribution_of(&dice.root, &mut enumerator.budget)?),
            };
            enumerator.known(dice).totals = Some(totals.clone());
            enumerator.budget.spend(totals.outcomes.len())?;
            let read: Vec<_> =
                totals.outcomes.iter().filter_map(|&(total, chance)| Some((read(total)?, chance))).collect();
            let rolls_again = read.len() < totals.outcomes.len();
            let options = Distribution::new(read, totals.left_out);
            let settled = options.mass() + options.left_out;
            Ok(if rolls_again { options.scaled(1.0 / settled) } else { options })
        })
    }

    pub(in crate::chance) fn choose(&mut self, ends: &[u64]) -> Result<usize> {
        self.weighted(std::iter::once(&0).chain(ends).zip(ends).map(|(start, end)| (end - start) as f64))
    }

    pub(in crate::chance) fn weighted(&mut self, weights: impl Iterator<Item = f64>) -> Result<usize> {
        Ok(self.choice(|_| Ok(Distribution::new((0..).zip(weights).collect(), 0.0).given()))? as usize)
    }

    pub(in crate::chance) fn pool(&mut self, dice: &Arc<Notation>) -> Result<Pool> {
        let terms = pool_terms(dice)?;
        let first = self.known(dice).first_law.unwrap_or(self.laws.len());
        if first == self.laws.len() {
            for (term, count, die) in &terms {
                self.laws.push(Law::of_dice(*count, die, &term.modifiers, &mut self.budget)?);
            }
            self.known(dice).first_law = Some(first);
        }
        let mut pool = Pool::default();
        for (index, (_, _, die)) in (first..).zip(terms) {
            let left_out = self.laws[index].left_out;
            if left_out > 0.0 {
                self.choice(|_| Ok(Distribution::certain(0).less(left_out)))?;
            }
            let law = &self.laws[index];
            pool = pool.join(&Pool::undecided(self.pools.len(), law.count(), die.clone(), &law.cuts), 1);
            self.pools.push(index);
        }
        Ok(pool)
    }

    /// The answer, clamped to `within`.
    pub(in crate::chance) fn answer(&mut self, question: Question, (least, most): (i64, i64)) -> Result<i64> {
        self.budget.spend(self.answered.len() / 4)?;
        if let Some((_, (exact, _))) =
            self.answered.iter().find(|(earlier, (low, high))| low == high && *earlier == question)
        {
            return Ok((*exact).clamp(least, most));
        }
        let answer = self.choice(|enumerator| {
            Ok(enumerator.given_earlier_answers(&question)?.map(|answer| Ok(answer.clamp(least, most)))?.given())
        })?;
        self.answered.push((
            question,
            (if answer == least { i64::MIN } else { answer }, if answer == most { i64::MAX } else { answer }),
        ));
        Ok(answer)
    }

    fn given_earlier_answers(&mut self, question: &Question) -> Result<Distribution> {
        // Only the questions that touch these dice matter, directly or through other dice.
        let mut pools: Vec<usize> = question.views.iter().map(|(pool, _)| *pool).collect();
        let touches =
            |question: &Question, pools: &[usize]| question.views.iter().any(|(pool, _)| pools.contains(pool));
        let earlier = loop {
            pools.sort_unstable();
            pools.dedup();
            let earlier: Vec<_> = self.answered.iter().filter(|(question, _)| touches(question, &pools)).collect();
            let more: Vec<_> = earlier
                .iter()
                .flat_map(|(question, _)| &question.views)
                .map(|(pool, _)| *pool)
                .filter(|pool| !pools.contains(pool))
                .collect();
            if more.is_empty() {
                break earlier;
            }
            pools.extend(more);
        };
        let ranges: Vec<(i64, i64)> = earlier.iter().map(|(_, range)| *range).collect();
        let mut questions: Vec<Question> =
            earlier.into_iter().map(|(question, _)| question).chain([question]).cloned().collect();
        for (pool, _) in questions.iter_mut().flat_map(|question| &mut question.views) {
            *pool = pools.partition_point(|other| other < pool);
        }
        self.budget.spend(4 * questions.len())?;
        let joint = self.joint(pools.iter().map(|&pool| self.pools[pool]).collect(), questions)?;
        let outcomes = if ranges.iter().all(|(low, high)| low == high) {
            joint
                .get(&ranges.iter().map(|(low, _)| *low).collect::<Answers>())
                .into_iter()
                .flat_map(|strip| strip.outcomes())
                .collect()
        } else {
            self.budget.spend(joint.len() / 4)?;
            let fits = |answers: &Answers| {
                answers.iter().zip(&ranges).all(|(answer, (low, high))| (low..=high).contains(&answer))
            };
            joint.iter().filter(|(answers, _)| fits(answers)).flat_map(|(_, strip)| strip.outcomes()).collect()
        };
        Ok(Distribution { outcomes, left_out: 0.0 })
    }

    /// Pools are independent, so each is folded alone and their answers are added.
    fn joint(&mut self, laws: Vec<usize>, questions: Vec<Question>) -> Result<Rc<Joint>> {
        let key = (laws, questions);
        if let Some(joint) = self.joints.get(&key) {
            return Ok(joint.clone());
        }
        let mut joint: Option<Joint> = None;
        for (pool, &law) in key.0.iter().enumerate() {
            let own = |question: &Question| -> Asked {
                question
                    .views
                    .iter()
                    .filter(|(of, _)| *of == pool)
                    .map(|(_, view)| (question.measure, view.clone()))
                    .collect()
            };
            let alone = fold(&self.laws[law], &key.1.iter().map(own).collect::<Vec<_>>(), &mut self.budget)?;
            joint = Some(match joint {
                Some(joint) => add_independent(&joint, &alone, &mut self.budget)?,
                None => alone,
            });
        }
        let joint = Rc::new(joint.unwrap_or_default());
        self.budget.spend(20 * joint.len() + 20 * key.1.len())?;
        self.joints.insert(key, joint.clone());
        Ok(joint)
    }
}

fn add_independent(left: &Joint, right: &Joint, budget: &mut Budget) -> Result<Joint> {
    let mut sum = Joint::default();
    for (left_answers, left_strip) in left {
        for (right_answers, right_strip) in right {
            let answers = left_answers
                .iter()
                .zip(right_answers)
                .map(|(left, right)| checked(left.checked_add(*right)))
                .collect::<Result<_>>()?;
            budget.spend(1 + (left_strip.chances.len() + right_strip.chances.len()) / 8)?;
            sum.entry(answers).or_default().add(&left_strip.convolve(right_strip, budget)?, 0, 1.0)?;
        }
        Budget::hold(sum.len())?;
    }
    Ok(sum)
}
