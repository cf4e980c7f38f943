//! The source of chance that gives every outcome in turn. Making a pool decides nothing; each
//! question splits the cases only by its own answer, given the earlier answers about the same dice.

use std::rc::{Rc, Weak};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cases::{Cases, Number, Split, Undecided};
use super::fold::{Answers, Asked, Joint, add_independent, fold};
use super::law::Law;
use super::path::Path;
use super::strip::Strip;
use super::{Budget, Distribution, distribution_of};
use crate::chance::Pool;
use crate::chance::pool::{Question, pool_terms};
use crate::syntax::Result;
use crate::syntax::dice::Notation;

pub struct Enumerator {
    pub path: Path,
    pub budget: Budget,
    /// Whether numbers stay undecided until a rule has to know them.
    pub is_patient: bool,
    /// Whether a number is wanted only as an example, which is not worth a branch.
    pub is_glimpsing: bool,
    /// How often undecided dice, cards and numbers have been looked at.
    pub(in crate::chance) uses: u64,
    cases: Cases,
    /// This run's pools: an index into `laws`, and whether the run still holds the pool.
    pools: Vec<(usize, Weak<usize>)>,
    answered: Vec<Answered>,
    laws: Vec<Law>,
    /// By the address of the notation, which is kept so that no other can take that address.
    known_dice: FxHashMap<usize, KnownDice>,
    joints: FxHashMap<(Vec<usize>, Vec<Question>), Rc<Joint>>,
}

/// One of this run's questions.
struct Answered {
    question: Question,
    /// What the answer was clamped to.
    within: (i64, i64),
    answer: Number,
}

impl Answered {
    /// `pools` are in order.
    fn touches(&self, pools: &[usize]) -> bool {
        self.question.views.iter().any(|(pool, _)| pools.binary_search(pool).is_ok())
    }

    /// The range that the whole answer lies in, if the clamped one is `value`.
    fn range(&self, value: i64) -> (i64, i64) {
        (if value == self.within.0 { i64::MIN } else { value }, if value == self.within.1 { i64::MAX } else { value })
    }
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
            is_patient: false,
            is_glimpsing: false,
            uses: 0,
            cases: Cases::default(),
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
        let has_more = self.path.advance();
        self.rewind();
        (!has_more).then(|| std::mem::take(&mut self.path.left_out))
    }

    /// Whether this run has had a number from any dice.
    pub fn has_numbers(&self) -> bool {
        self.cases.has_numbers()
    }

    /// Forgets the branches so far, to walk them again.
    pub fn start_over(&mut self) {
        self.path = Path::start();
        self.rewind();
    }

    fn rewind(&mut self) {
        self.pools.clear();
        self.answered.clear();
        self.is_glimpsing = false;
        self.cases.rewind(self.path.len());
    }

    pub(in crate::chance) fn decide(&mut self, number: Undecided) -> Result<i64> {
        if self.is_glimpsing {
            return Ok(self.example(&number));
        }
        self.cases.decide(&Number::Undecided(number), &mut self.path, &mut self.budget)
    }

    pub(in crate::chance) fn example(&self, number: &Undecided) -> i64 {
        self.cases.example(number)
    }

    pub(in crate::chance) fn combine(
        &mut self,
        operands: [&Number; 2],
        operation: impl Fn(i64, i64) -> Result<i64>,
    ) -> Result<Number> {
        self.cases.combine(operands, operation, &self.path, &mut self.budget)
    }

    /// Each set of values that the numbers may have as the run ends, with its chance.
    pub fn outcomes(&mut self, numbers: &[Number]) -> Result<Vec<(Answers, f64)>> {
        if numbers.is_empty() {
            return Ok(vec![(Answers::new(), self.path.chance)]);
        }
        let (groups, indexes) = self.cases.group(numbers, &mut self.budget)?;
        let mut outcomes: Vec<_> = groups.into_iter().map(|answers| (answers, 0.0)).collect();
        for (index, chance) in indexes.into_iter().zip(self.cases.chances()) {
            outcomes[index].1 += self.path.chance * chance;
        }
        Ok(outcomes)
    }

    /// A number that `split` gives the cases for.
    fn number(&mut self, split: impl FnOnce(&mut Self) -> Result<Split>) -> Result<Number> {
        self.budget.spend(1)?;
        if !self.cases.replay_split() {
            let split = split(self)?;
            self.cases.record_split(split, &mut self.path, &mut self.budget)?;
        }
        match self.cases.finish_split(&mut self.path)? {
            number @ Number::Undecided(_) if !self.is_patient => {
                self.cases.decide(&number, &mut self.path, &mut self.budget).map(Number::Known)
            }
            number => Ok(number),
        }
    }

    /// Forgets the answers about dice that are gone, and gives the cases that still differ.
    fn distinct(&mut self) -> Result<Vec<(usize, f64)>> {
        self.budget.spend(self.answered.len())?;
        let asked = self.answered.iter().flat_map(|earlier| &earlier.question.views).map(|(pool, _)| *pool);
        let held = self.linked(asked.filter(|&pool| self.pools[pool].1.strong_count() > 0).collect());
        self.answered.retain(|earlier| earlier.touches(&held));
        self.cases.distinct(&mut self.budget)
    }

    /// These pools and those that this run's questions tie to them, in order.
    fn linked(&self, mut pools: Vec<usize>) -> Vec<usize> {
        let mut known = 0;
        loop {
            pools.sort_unstable();
            pools.dedup();
            if std::mem::replace(&mut known, pools.len()) == pools.len() {
                return pools;
            }
            let tying =
                self.answered.iter().filter(|earlier| earlier.question.views.len() > 1 && earlier.touches(&pools));
            let more: Vec<_> = tying.flat_map(|earlier| &earlier.question.views).map(|(pool, _)| *pool).collect();
            pools.extend(more);
        }
    }

    fn totals(&mut self, dice: &Arc<Notation>) -> Result<Rc<Distribution>> {
        if let Some(totals) = self.known(dice).totals.clone() {
            return Ok(totals);
        }
        let totals = Rc::new(distribution_of(&dice.root, &mut self.budget)?);
        Ok(self.known(dice).totals.insert(totals).clone())
    }

    pub(in crate::chance) fn total(&mut self, dice: &Arc<Notation>) -> Result<Number> {
        self.number(|enumerator| {
            let (totals, mut split) = (enumerator.totals(dice)?, Split::default());
            let floor = enumerator.path.floor(totals.left_out);
            for case in enumerator.distinct()? {
                split.add(case, &totals, floor)?;
            }
            Ok(split)
        })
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
            self.path.leave_out(self.laws[index].left_out)?;
            let law = &self.laws[index];
            let own = Rc::new(self.pools.len());
            self.pools.push((index, Rc::downgrade(&own)));
            pool = pool.join(&Pool::undecided(own, law.count(), die.clone(), &law.cuts), 1);
        }
        Ok(pool)
    }

    /// The answer, clamped to `within`.
    pub(in crate::chance) fn answer(&mut self, question: Question, within: (i64, i64)) -> Result<Number> {
        self.budget.spend(self.answered.len() / 4)?;
        let settles = |earlier: &&Answered| {
            let is_whole = matches!(earlier.answer, Number::Known(value) if earlier.range(value) == (value, value));
            (is_whole || earlier.within.0 <= within.0 && within.1 <= earlier.within.1) && earlier.question == question
        };
        match self.answered.iter().find(settles).map(|earlier| earlier.answer.clone()) {
            Some(Number::Known(value)) => Ok(Number::Known(value.clamp(within.0, within.1))),
            Some(number) => self.combine([&number; 2], |value, _| Ok(value.clamp(within.0, within.1))),
            None => {
                let answer = self.number(|enumerator| enumerator.split_by(&question, within))?;
                self.answered.push(Answered { question, within, answer: answer.clone() });
                Ok(answer)
            }
        }
    }

    fn split_by(&mut self, question: &Question, within: (i64, i64)) -> Result<Split> {
        let distinct = self.distinct()?;
        // Only the questions that touch these dice matter, directly or through other dice.
        let pools = self.linked(question.views.iter().map(|(pool, _)| *pool).collect());
        let earlier: Vec<usize> =
            (0..self.answered.len()).filter(|&index| self.answered[index].touches(&pools)).collect();
        let mut questions: Vec<Question> =
            earlier.iter().map(|&index| &self.answered[index].question).chain([question]).cloned().collect();
        for (pool, _) in questions.iter_mut().flat_map(|question| &mut question.views) {
            *pool = pools.partition_point(|other| other < pool);
        }
        self.budget.spend(4 * questions.len())?;
        let joint = self.joint(pools.iter().map(|&pool| self.pools[pool].0).collect(), questions)?;
        let numbers: Vec<Number> = earlier.iter().map(|&index| self.answered[index].answer.clone()).collect();
        let (groups, indexes) = self.cases.group(&numbers, &mut self.budget)?;
        let given = |values: &Answers| {
            let ranges = earlier.iter().zip(values).map(|(&index, &value)| self.answered[index].range(value));
            last_answer(&joint, &ranges.collect::<SmallVec<_, 6>>(), within, &mut self.budget)
        };
        let options = groups.iter().map(given).collect::<Result<Vec<_>>>()?;
        let (mut split, floor) = (Split::default(), self.path.floor(0.0));
        for case in distinct {
            split.add(case, &options[indexes[case.0]], floor)?;
        }
        Ok(split)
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

/// The chances of the last question's answer, clamped, given that the others lie in `ranges`.
fn last_answer(
    joint: &Joint,
    ranges: &[(i64, i64)],
    (least, most): (i64, i64),
    budget: &mut Budget,
) -> Result<Distribution> {
    let mut outcomes = Vec::new();
    let mut take = |strip: &Strip| {
        outcomes.reserve(strip.chances.len());
        outcomes.extend(strip.outcomes().map(|(answer, chance)| (answer.clamp(least, most), chance)));
    };
    if ranges.iter().all(|(low, high)| low == high) {
        joint.get(&ranges.iter().map(|(low, _)| *low).collect::<Answers>()).into_iter().for_each(take);
    } else {
        budget.spend(joint.len() / 4)?;
        let fits =
            |answers: &Answers| answers.iter().zip(ranges).all(|(answer, (low, high))| (low..=high).contains(&answer));
        joint.iter().filter(|(answers, _)| fits(answers)).for_each(|(_, strip)| take(strip));
    }
    budget.spend(1 + outcomes.len() / 4)?;
    let options = Distribution::new(outcomes, 0.0);
    // An answer can be too unlikely for the joint to hold at all.
    Ok(if options.outcomes.is_empty() { options.less(1.0) } else { options.given() })
}
