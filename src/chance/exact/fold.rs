//! The joint distribution of several questions about one pool, as one pass over its faces from the
//! highest down, with binomial weights (Liu 2022, "Icepool").

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Budget;
use super::dense::DenseChances;
use super::distribution::binomial;
use super::mixture::{Hand, Mixture, size};
use crate::chance::arithmetic::checked;
use crate::chance::pool::{Measure, View};
use crate::diagnostic::Result;

/// One question: the sum of these measures.
pub(super) type Asked = Vec<(Measure, View)>;

pub type Answers = SmallVec<i64, 6>;

/// For each set of answers to all but the last question, the chances of the last one's answers.
pub(super) type Joint = FxHashMap<Answers, DenseChances>;

type State = SmallVec<i64, 10>;
type States = FxHashMap<State, DenseChances>;

/// Where a state keeps its numbers: the answers so far to all but the last question, the dice left
/// of each kind, then for each view that is cut by rank the dice still to skip and still to take.
struct Layout<'asked> {
    last_question: usize,
    kinds: std::ops::Range<usize>,
    measures_asked: Vec<AskedMeasure<'asked>>,
    /// Whether every view is cut by rank, so that the fold can stop before the dice run out.
    can_finish: bool,
}

/// Memory that each step leaves for the next.
struct Spare {
    states: States,
    /// The answers of the states in which no die matters any more.
    joint: Joint,
    chances: Vec<f64>,
}

struct AskedMeasure<'asked> {
    question: usize,
    measure: Measure,
    view: &'asked View,
    window: Option<usize>,
}

pub(super) fn fold(mixture: &Mixture, asked: &[Asked], budget: &mut Budget) -> Result<Joint> {
    if let [(first, _), _, ..] = &mixture.hands[..]
        && asked.iter().flatten().all(|(_, view)| view.cuts.is_empty())
    {
        // Where no ranks tie the dice together, those that every hand has are folded only once.
        let is_common = |dice: &(usize, usize)| mixture.hands.iter().all(|(hand, _)| hand.contains(dice));
        let common: Hand = first.iter().copied().filter(is_common).collect();
        if !common.is_empty() {
            let rest = |(hand, chance): &(Hand, f64)| {
                (hand.iter().copied().filter(|dice| !common.contains(dice)).collect(), *chance)
            };
            let varying = fold_hands(mixture, &mixture.hands.iter().map(rest).collect::<Vec<_>>(), asked, budget)?;
            return add_independent(&fold_hands(mixture, &[(common, 1.0)], asked, budget)?, &varying, budget);
        }
    }
    fold_hands(mixture, &mixture.hands, asked, budget)
}

/// The answers of two sets of dice together.
pub(super) fn add_independent(left: &Joint, right: &Joint, budget: &mut Budget) -> Result<Joint> {
    let mut sum = Joint::default();
    for (left_answers, left_dense) in left {
        for (right_answers, right_dense) in right {
            let answers = left_answers
                .iter()
                .zip(right_answers)
                .map(|(left, right)| checked(left.checked_add(*right)))
                .collect::<Result<_>>()?;
            budget.spend(1 + (left_dense.chances.len() + right_dense.chances.len()) / 8)?;
            sum.entry(answers).or_default().add_sum(left_dense, right_dense, budget)?;
        }
        Budget::hold(sum.len())?;
    }
    Ok(sum)
}

fn fold_hands(mixture: &Mixture, hands: &[(Hand, f64)], asked: &[Asked], budget: &mut Budget) -> Result<Joint> {
    let last_question = asked.len() - 1;
    let kinds = last_question..last_question + mixture.kinds.len();
    let mut width = kinds.end;
    let mut measures_asked = Vec::new();
    for (question, measures) in asked.iter().enumerate() {
        for (measure, view) in measures {
            measures_asked.push(AskedMeasure {
                question,
                measure: *measure,
                view,
                window: (!view.cuts.is_empty()).then_some(width),
            });
            width += if view.cuts.is_empty() { 0 } else { 2 };
        }
    }
    let layout = Layout {
        last_question,
        kinds,
        can_finish: measures_asked.iter().all(|asked_measure| asked_measure.window.is_some()),
        measures_asked,
    };
    budget.spend(hands.len() * width)?;
    let mut states = States::with_capacity_and_hasher(7, Default::default());
    for (hand, chance) in hands {
        let mut state: State = smallvec::from_elem(0, width);
        hand.iter().for_each(|&(kind, count)| state[layout.kinds.start + kind] = count as i64);
        for (asked_measure, window) in
            layout.measures_asked.iter().filter_map(|asked_measure| Some((asked_measure, asked_measure.window?)))
        {
            let ranks = asked_measure.view.ranks(size(hand));
            (state[window], state[window + 1]) =
                (if ranks.is_empty() { 0 } else { ranks.start as i64 }, ranks.len() as i64);
        }
        states.entry(state).or_default().add(&DenseChances::single(0, *chance), 0, 1.0)?;
    }
    let mut spare = Spare {
        states: States::with_capacity_and_hasher(7, Default::default()),
        joint: Joint::default(),
        chances: Vec::new(),
    };
    let mut is_held: SmallVec<bool, 8> = smallvec::from_elem(false, mixture.kinds.len());
    hands.iter().flat_map(|(hand, _)| hand).for_each(|&(kind, _)| is_held[kind] = true);
    for step in steps(mixture, &layout).into_iter().filter(|(kind, ..)| is_held[*kind]) {
        states = layout.place(states, &step, &mut spare, budget)?;
    }
    for (state, dense) in states {
        budget.spend(10 + dense.chances.len())?;
        match spare.joint.entry(state[..last_question].into()) {
            Entry::Occupied(mut other) => other.get_mut().add(&dense, 0, 1.0)?,
            Entry::Vacant(place) => drop(place.insert(dense)),
        }
    }
    Ok(spare.joint)
}

/// For each run of faces that score alike, and each kind that has them: the scores, and the chance
/// that a die of the kind shows one of those faces given that it shows none higher.
fn steps(mixture: &Mixture, layout: &Layout<'_>) -> Vec<(usize, Answers, f64)> {
    let mut faces: Vec<_> = mixture
        .kinds
        .iter()
        .enumerate()
        .flat_map(|(kind, faces)| faces.outcomes.iter().map(move |&(face, chance)| (face, kind, chance)))
        .collect();
    faces.sort_unstable_by_key(|&(face, kind, _)| (face, kind));
    let mut steps: Vec<(usize, Answers, f64)> = Vec::with_capacity(faces.len());
    let mut run = 0;
    for (face, kind, chance) in faces {
        let scores: Answers = layout
            .measures_asked
            .iter()
            .map(|asked_measure| asked_measure.view.score(asked_measure.measure, face))
            .collect();
        if steps.last().is_some_and(|(_, earlier, _)| *earlier != scores) {
            run = steps.len();
        }
        match steps[run..].iter_mut().find(|(other, ..)| *other == kind) {
            Some((_, _, together)) => *together += chance,
            None => steps.push((kind, scores, chance)),
        }
    }
    let mut at_most = vec![0.0; mixture.kinds.len()];
    for (kind, _, chance) in &mut steps {
        at_most[*kind] += *chance;
        *chance /= at_most[*kind];
    }
    steps.reverse();
    steps
}

impl Layout<'_> {
    /// Branches each state on how many of its dice of one kind show the next faces.
    fn place(
        &self,
        mut states: States,
        (kind, scores, share): &(usize, Answers, f64),
        spare: &mut Spare,
        budget: &mut Budget,
    ) -> Result<States> {
        let left_at = self.kinds.start + kind;
        let mut next = std::mem::take(&mut spare.states);
        let (chances, mut cells) = (&mut spare.chances, 0);
        for (state, mut dense) in states.drain() {
            binomial(state[left_at] as usize, *share, chances);
            let mut transitions = 1;
            for (count, &chance) in chances.iter().enumerate().skip(1).filter(|(_, chance)| **chance > 0.0) {
                let mut after = state.clone();
                after[left_at] -= count as i64;
                let (shift, finished) = self.score(&mut after, count as i64, scores)?;
                // Once no die matters, any greater count comes to the same state.
                let (target, chance) = if finished {
                    (
                        spare.joint.entry(Answers::from(&after[..self.last_question])).or_default(),
                        chances[count..].iter().sum(),
                    )
                } else {
                    (next.entry(after).or_default(), chance)
                };
                let before = target.chances.capacity();
                target.add(&dense, shift, chance)?;
                cells += target.chances.capacity() - before;
                transitions += 1;
                if finished {
                    break;
                }
            }
            budget.spend(1 + chances.len() / 10 + transitions * (1 + state.len() / 8 + dense.chances.len() / 150))?;
            Budget::hold((next.len() + spare.joint.len()).max((cells + next.len() * state.len()) / 30))?;
            // With no die on these faces the state is as it was, and its table moves over whole.
            cells += dense.chances.len();
            match next.entry(state) {
                _ if chances[0] == 0.0 => {}
                Entry::Occupied(mut other) => other.get_mut().add(&dense, 0, chances[0])?,
                Entry::Vacant(place) => {
                    dense.chances.iter_mut().for_each(|chance| *chance *= chances[0]);
                    place.insert(dense);
                }
            }
        }
        budget.spend(cells / 50)?;
        spare.states = states;
        Ok(next)
    }

    /// Scores `count` dice. Gives what they add to the last answer, and whether no die matters now.
    fn score(&self, state: &mut [i64], count: i64, scores: &[i64]) -> Result<(i64, bool)> {
        let (mut shift, mut finished) = (0_i64, self.can_finish);
        for (asked_measure, &score) in self.measures_asked.iter().zip(scores) {
            let mut taken = count;
            if let Some(window) = asked_measure.window {
                let skipped = count.min(state[window]);
                taken = (count - skipped).min(state[window + 1]);
                state[window] -= skipped;
                state[window + 1] -= taken;
                finished &= state[window + 1] == 0;
            }
            let answer = if asked_measure.question == self.last_question {
                &mut shift
            } else {
                &mut state[asked_measure.question]
            };
            *answer = checked(taken.checked_mul(score).and_then(|gain| answer.checked_add(gain)))?;
        }
        Ok((shift, finished || state[self.kinds.clone()].iter().all(|left| *left == 0)))
    }
}
