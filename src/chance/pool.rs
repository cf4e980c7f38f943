//! Sorted dice that answer questions. A pool is a view, so narrowing one decides nothing.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::arithmetic::checked;
use super::{Chance, Number};
use crate::diagnostic::{DiceMistake, Problem, Result, counted};
use crate::syntax::dice::{Dice, Die, End, FaceSet, Node, Notation, Operator, Sides, Term};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pool {
    parts: SmallVec<Part, 1>,
    /// Which entry of the log shows these dice.
    pub throw: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Part {
    dice: Held,
    /// The die that rerolls these.
    die: Option<Die>,
    view: View,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Held {
    /// Highest first.
    Known(Arc<[i64]>),
    /// The enumerator's index for them, and how many there are unless that too is undecided.
    Undecided(usize, Option<usize>),
}

/// Which of some dice are looked at: first by rank, then by face.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct View {
    pub cuts: SmallVec<Cut, 2>,
    pub faces: FaceSet,
    /// -1 for dice that count against the others.
    pub sign: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cut {
    Keep(End, usize),
    Drop(End, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    Sum,
    Count,
}

/// A sum or count over views of undecided dice.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    pub measure: Measure,
    pub views: SmallVec<(usize, View), 1>,
}

impl Question {
    /// The same question, with each pool numbered by its place in `pools`.
    pub(super) fn among(&self, pools: &[usize]) -> Self {
        let mut question = self.clone();
        question
            .views
            .iter_mut()
            .for_each(|(pool, _)| *pool = pools.iter().position(|other| other == pool).unwrap_or(0));
        question
    }
}

impl View {
    pub fn of(cuts: &[Cut]) -> Self {
        Self { cuts: cuts.into(), faces: FaceSet::all(), sign: 1 }
    }

    /// The ranks in view among `count` dice, where 0 is the highest.
    pub fn ranks(&self, count: usize) -> Range<usize> {
        self.cuts.iter().fold(0..count, |Range { start, end }, cut| match *cut {
            Cut::Keep(End::Highest, dice) => start..end.min(start.saturating_add(dice)),
            Cut::Keep(End::Lowest, dice) => start.max(end.saturating_sub(dice))..end,
            Cut::Drop(End::Highest, dice) => end.min(start.saturating_add(dice))..end,
            Cut::Drop(End::Lowest, dice) => start..start.max(end.saturating_sub(dice)),
        })
    }

    /// What a die in the ranks in view adds to the answer.
    pub fn score(&self, measure: Measure, face: i64) -> i64 {
        match measure {
            _ if !self.faces.contains(face) => 0,
            Measure::Sum => face.saturating_mul(self.sign),
            Measure::Count => self.sign,
        }
    }
}

/// A term with its count and its die.
type PoolTerm<'notation> = (&'notation Term, usize, &'notation Die);

/// The terms of notation that is only dice added together.
pub(super) fn pool_terms(notation: &Notation) -> Result<SmallVec<PoolTerm<'_>, 2>> {
    let (first, rest) = match &notation.root {
        Node::Chain(first, rest) => (&**first, &rest[..]),
        single => (single, &[][..]),
    };
    let nodes = std::iter::once((Operator::Add, first)).chain(rest.iter().map(|(operator, node)| (*operator, node)));
    let terms = nodes.map(|(operator, node)| match node {
        Node::Term(term) if operator == Operator::Add && term.counting.is_none() => match &term.dice {
            Dice::Rolled { count: Node::Number(count), sides: Sides::Fixed(die) } => {
                Some((&**term, *count as usize, die))
            }
            _ => None,
        },
        _ => None,
    });
    terms.collect::<Option<_>>().ok_or_else(|| {
        Problem::from(DiceMistake::PoolOfMoreThanDice { notation: notation.to_string() })
            .helped("add and count afterwards, or use `roll` for a total")
    })
}

impl Pool {
    pub fn of(mut faces: Vec<i64>, die: Option<Die>) -> Self {
        faces.sort_unstable_by_key(|&face| Reverse(face));
        Self::with(Part { dice: Held::Known(faces.into()), die, view: View::of(&[]) })
    }

    pub(super) fn undecided(index: usize, count: Option<usize>, die: Die, cuts: &[Cut]) -> Self {
        Self::with(Part { dice: Held::Undecided(index, count), die: Some(die), view: View::of(cuts) })
    }

    fn with(part: Part) -> Self {
        Self { parts: [part].into(), throw: None }
    }

    /// How much has to be copied with the pool, for the caller to limit.
    pub fn weight(&self) -> usize {
        self.parts.iter().map(|part| part.view.cuts.len() + part.view.faces.ranges().len()).sum()
    }

    /// How many faces it holds that are known.
    pub fn known_faces(&self) -> usize {
        self.parts.iter().map(|part| if let Held::Known(faces) = &part.dice { faces.len() } else { 0 }).sum()
    }

    pub fn is_undecided(&self) -> bool {
        self.parts.iter().any(|part| matches!(part.dice, Held::Undecided(..)))
    }

    /// The same pool, with other indexes for its undecided dice.
    pub fn renumbered(&self, mut renumber: impl FnMut(usize) -> usize) -> Self {
        let mut pool = self.clone();
        for part in &mut pool.parts {
            if let Held::Undecided(index, _) = &mut part.dice {
                *index = renumber(*index);
            }
        }
        pool
    }

    /// The same dice as known faces, where few are possible and earlier answers have all but told
    /// them. A pool that is kept while others are thrown then merges with those that are like it.
    pub fn simplified(self, chance: &mut Chance) -> Result<Self> {
        const MANY_QUESTIONS: usize = 3;
        const FEW_ROLLS: f64 = 2000.0;
        let mut is_told = self.is_undecided();
        for part in &self.parts {
            let Held::Undecided(index, count) = part.dice else { continue };
            let sides = part.die.as_ref().map_or(f64::INFINITY, |die| die.face_count().into());
            let rolls = count.map(|count| (1..=count).map(|die| (sides - 1.0) / die as f64 + 1.0).product::<f64>());
            is_told &= chance.enumerator().questions_about(index) >= MANY_QUESTIONS
                && rolls.is_some_and(|rolls| rolls <= FEW_ROLLS);
        }
        if is_told { Ok(Self::of(self.decided_faces(chance)?, self.die().ok().cloned())) } else { Ok(self) }
    }

    /// Both pools' dice. With a `sign` of -1, the other's count against these.
    pub fn join(mut self, other: &Self, sign: i64) -> Self {
        self.parts.extend(other.parts.iter().cloned().map(|mut part| {
            part.view.sign *= sign;
            part
        }));
        self
    }

    pub fn only(&self, faces: &FaceSet) -> Self {
        let mut pool = self.clone();
        pool.parts.iter_mut().for_each(|part| part.view.faces = part.view.faces.intersection(faces));
        pool
    }

    /// The sum or count, clamped to `within`. A narrow clamp leaves few branches to enumerate.
    pub fn measure(&self, measure: Measure, within: (i64, i64), chance: &mut Chance) -> Result<Number> {
        let mut known = 0_i64;
        let mut question = Question { measure, views: SmallVec::new() };
        for Part { dice, view, .. } in &self.parts {
            let amount = match dice {
                Held::Known(faces) => checked(
                    faces[view.ranks(faces.len())]
                        .iter()
                        .try_fold(0_i64, |sum, &face| sum.checked_add(view.score(measure, face))),
                )?,
                Held::Undecided(_, Some(count)) if measure == Measure::Count && view.faces.is_all() => {
                    view.ranks(*count).len() as i64 * view.sign
                }
                Held::Undecided(index, _) => {
                    question.views.push((*index, view.clone()));
                    0
                }
            };
            known = checked(known.checked_add(amount))?;
        }
        if question.views.is_empty() {
            return Ok(Number::Known(known.clamp(within.0, within.1)));
        }
        let shifted = (within.0.saturating_sub(known), within.1.saturating_sub(known));
        let answer = chance.enumerator().answer(question, shifted)?;
        if known == 0 {
            return Ok(answer);
        }
        chance.combine([&answer, &Number::Known(known)], |answer, known| {
            Ok(checked(known.checked_add(answer))?.clamp(within.0, within.1))
        })
    }

    pub fn sum(&self, within: (i64, i64), chance: &mut Chance) -> Result<Number> {
        self.measure(Measure::Sum, within, chance)
    }

    pub fn count(&self, within: (i64, i64), chance: &mut Chance) -> Result<Number> {
        self.measure(Measure::Count, within, chance)
    }

    /// How many dice there are, up to `most`.
    pub fn len(&self, most: i64, chance: &mut Chance) -> Result<usize> {
        self.check_ranked()?;
        let count = self.count((i64::MIN, most), chance)?;
        Ok(chance.decide(count)? as usize)
    }

    /// A clamp that changes nothing.
    pub const ANY: (i64, i64) = (i64::MIN, i64::MAX);

    pub fn check_ranked(&self) -> Result<()> {
        if self.parts.iter().any(|part| part.view.sign < 0) {
            return Err(Problem::from(DiceMistake::PoolDifferenceMisused));
        }
        Ok(())
    }

    /// Every face, highest first. This tells all the rolls apart, so it makes the most cases.
    pub fn faces(&self, chance: &mut Chance) -> Result<Vec<Number>> {
        match &self.parts[..] {
            [Part { dice: Held::Undecided(..), view, .. }] if view.faces.is_all() => {
                (0..self.len(i64::MAX, chance)?).map(|rank| self.at_rank(rank, chance)).collect()
            }
            _ => Ok(self.decided_faces(chance)?.into_iter().map(Number::Known).collect()),
        }
    }

    pub fn decided_faces(&self, chance: &mut Chance) -> Result<Vec<i64>> {
        self.check_ranked()?;
        let mut faces = Vec::new();
        for part in &self.parts {
            if let Held::Known(known) = &part.dice {
                faces
                    .extend(known[part.view.ranks(known.len())].iter().filter(|&&face| part.view.faces.contains(face)));
                continue;
            }
            let ranked = Self::with(Part { view: View::of(&part.view.cuts), ..part.clone() });
            for rank in 0..ranked.len(i64::MAX, chance)? {
                let face = ranked.at_rank(rank, chance)?;
                faces.extend(Some(chance.decide(face)?).filter(|&face| part.view.faces.contains(face)));
            }
        }
        faces.sort_unstable_by_key(|&face| Reverse(face));
        Ok(faces)
    }

    /// The die at `rank`, where 0 is the highest.
    pub fn nth(&self, rank: i64, chance: &mut Chance) -> Result<Number> {
        if rank < 0 || rank >= self.len(rank.saturating_add(1), chance)? as i64 {
            let dice = counted(self.len(i64::MAX, chance)?, "die");
            return Err(Problem::from(DiceMistake::NoSuchDie { rank, dice }).helped("`nth(0)` is the highest die"));
        }
        self.cut(Cut::Keep(End::Highest, rank as usize + 1), chance)?.at_rank(rank as usize, chance)
    }

    fn at_rank(&self, rank: usize, chance: &mut Chance) -> Result<Number> {
        self.cut(Cut::Drop(End::Highest, rank), chance)?.cut(Cut::Keep(End::Highest, 1), chance)?.sum(Self::ANY, chance)
    }

    pub fn cut(&self, cut: Cut, chance: &mut Chance) -> Result<Self> {
        self.check_ranked()?;
        let mut pool = self.clone();
        if !matches!(&self.parts[..], [part] if part.view.faces.is_all()) {
            // Ranks across parts need the faces, but of no more dice than could be kept.
            if matches!(cut, Cut::Keep(..)) {
                pool.parts.iter_mut().filter(|part| part.view.faces.is_all()).for_each(|part| part.view.cuts.push(cut));
            }
            pool.parts = Self::of(pool.decided_faces(chance)?, self.die().ok().cloned()).parts;
        }
        pool.parts[0].view.cuts.push(cut);
        Ok(pool)
    }

    /// The one kind of die in the pool.
    pub fn die(&self) -> Result<&Die> {
        let die = self.parts.first().and_then(|part| part.die.as_ref());
        die.filter(|die| self.parts.iter().all(|part| part.die.as_ref() == Some(die))).ok_or_else(|| {
            Problem::from(DiceMistake::MixedPoolRerolled)
                .helped("reroll each kind in a pool of its own, then join them with `+`")
        })
    }
}
