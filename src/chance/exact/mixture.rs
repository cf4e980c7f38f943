//! What one term's dice may be, described without listing every roll.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::distribution::{binomial, either};
use super::fold::{Asked, fold};
use super::path::EveryFace;
use super::{Budget, Distribution, NEGLIGIBLE};
use crate::chance::Roller;
use crate::chance::pool::{Cut, Measure, View};
use crate::chance::settling::check_unique;
use crate::diagnostic::{Result, Span};
use crate::syntax::dice::{
    Condition, Dice, Die, End, Explosion, FaceSet, Modifier, Node, Notation, Reroll, Sides, Term,
};

/// How many dice there are of each kind, as sorted pairs of kind and count.
pub(super) type Hand = SmallVec<(usize, usize), 2>;

/// A mixture of hands of independent dice. `3d6!`, say, is three dice that show 1 to 5, beside
/// some number of dice that show 6.
#[derive(Debug, Default)]
pub struct Mixture {
    pub(super) kinds: Vec<Distribution>,
    /// The chances add up to 1, and hold given that the roll is not left out.
    pub(super) hands: Vec<(Hand, f64)>,
    /// Keeps and drops still to apply.
    pub cuts: Vec<Cut>,
    pub left_out: f64,
}

/// Sorted faces with their chances.
type Rolls = FxHashMap<Vec<i64>, f64>;

impl Mixture {
    pub fn of_dice(count: usize, die: &Die, modifiers: &[Modifier], budget: &mut Budget) -> Result<Self> {
        if modifiers.iter().any(Modifier::is_capped) {
            return Self::by_every_face(count, die, modifiers, budget);
        }
        budget.spend(die.face_count() as usize)?;
        let plain = Distribution::of_die(die)?;
        let mut mixture = Self {
            kinds: vec![plain.clone()],
            hands: vec![([(0, count)].into_iter().collect(), 1.0)],
            ..Self::default()
        };
        for modifier in modifiers {
            if mixture.cut_by(modifier) {
                continue;
            }
            if !mixture.cuts.is_empty() && !matches!(modifier, Modifier::AtLeast(_) | Modifier::AtMost(_)) {
                mixture = Self::of_rolls(mixture.rolls(budget)?, mixture.left_out);
            }
            match modifier {
                Modifier::AtLeast(least) => mixture.change_kinds(|kind| kind.map(|face| Ok(face.max(*least))))?,
                Modifier::AtMost(most) => mixture.change_kinds(|kind| kind.map(|face| Ok(face.min(*most))))?,
                Modifier::Reroll(reroll) => mixture.reroll(reroll, die, &plain)?,
                Modifier::Explode(explosion) if explosion.compound => {
                    mixture.compound(explosion, die, &plain, budget)?
                }
                Modifier::Explode(explosion) => mixture.explode(explosion, die, &plain, budget)?,
                _ => {
                    mixture =
                        Self::of_rolls(make_unique(mixture.rolls(budget)?, die, &plain, budget)?, mixture.left_out)
                }
            }
        }
        Ok(mixture)
    }

    /// The totals in braces, each as a die of its own.
    pub fn of_group(members: Vec<Distribution>, modifiers: &[Modifier]) -> Self {
        let mut mixture = Self::default();
        let mut hand = Hand::new();
        for member in members {
            mixture.left_out = either(mixture.left_out, member.left_out);
            hand.push((mixture.kind(member), 1));
        }
        mixture.hands.push((tidy(hand), 1.0));
        modifiers.iter().for_each(|modifier| _ = mixture.cut_by(modifier));
        mixture
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        64 * self.hands.len() + self.kinds.iter().map(|kind| 32 + 16 * kind.outcomes.len()).sum::<usize>()
    }

    /// How many dice there are, if that is always the same.
    pub fn count(&self) -> Option<usize> {
        let mut sizes = self.hands.iter().map(|(hand, _)| size(hand));
        let first = sizes.next()?;
        sizes.all(|size| size == first).then_some(first)
    }

    /// Takes on a modifier that only selects or sorts; `false` for any other.
    fn cut_by(&mut self, modifier: &Modifier) -> bool {
        match *modifier {
            Modifier::Keep(end, count) => self.cuts.push(Cut::Keep(end, count)),
            Modifier::Drop(end, count) => self.cuts.push(Cut::Drop(end, count)),
            Modifier::Sort(_) => {}
            _ => return false,
        }
        true
    }

    fn kind(&mut self, faces: Distribution) -> usize {
        let faces = faces.given();
        self.kinds.iter().position(|kind| *kind == faces).unwrap_or_else(|| {
            self.kinds.push(faces);
            self.kinds.len() - 1
        })
    }

    fn change_kinds(&mut self, mut change: impl FnMut(&Distribution) -> Result<Distribution>) -> Result<()> {
        self.kinds.iter_mut().try_for_each(|kind| change(kind).map(|changed| *kind = changed))
    }

    fn reroll(&mut self, reroll: &Reroll, die: &Die, plain: &Distribution) -> Result<()> {
        let on = Condition::faces(&reroll.on, Some(die));
        let [_, stays] = plain.split(&on);
        let replacement = if reroll.once { plain.clone() } else { stays.given() };
        self.change_kinds(|kind| {
            let [again, stays] = kind.split(&on);
            Distribution::mixed([Ok(stays), Ok(replacement.clone().scaled(again.mass()))])
        })
    }

    fn compound(&mut self, explosion: &Explosion, die: &Die, plain: &Distribution, budget: &mut Budget) -> Result<()> {
        let (on, [again, last]) = extra_die(explosion, die, plain)?;
        let most_dice = self.hands.iter().map(|(hand, _)| size(hand)).max().unwrap_or(0).max(1) as f64;
        // `going` holds the chains that are still exploding, with their chances.
        let (mut chain, mut going) = (last.clone(), again.clone());
        while going.mass() * most_dice > NEGLIGIBLE {
            budget.spend(chain.outcomes.len())?;
            chain = Distribution::mixed([Ok(chain), going.plus(&last, budget)])?;
            going = going.plus(&again, budget)?;
        }
        chain.left_out = going.mass();
        self.change_kinds(|kind| {
            let [exploding, stays] = kind.split(&on);
            let longer =
                Distribution { left_out: exploding.mass() * chain.left_out, ..exploding.plus(&chain, budget)? };
            Distribution::mixed([Ok(stays), Ok(longer)])
        })?;
        let lost =
            |hand: &Hand| hand.iter().map(|&(kind, count)| self.kinds[kind].left_out * count as f64).sum::<f64>();
        self.left_out = either(self.left_out, self.hands.iter().map(|(hand, chance)| chance * lost(hand)).sum());
        self.change_kinds(|kind| Ok(kind.clone().given()))
    }

    fn explode(&mut self, explosion: &Explosion, die: &Die, plain: &Distribution, budget: &mut Budget) -> Result<()> {
        let (on, [again, last]) = extra_die(explosion, die, plain)?;
        let repeat = again.mass();
        let is_fresh = |kind: &Distribution| kind == plain && !explosion.once && !explosion.penetrate;
        let before = std::mem::take(&mut self.kinds);
        let (again, last) = (self.kind(again), self.kind(last));
        let split = |kind: &Distribution| {
            let [exploding, stays] = kind.split(&on);
            (if stays.outcomes.is_empty() { 1.0 } else { exploding.mass() }, self.kind(exploding), self.kind(stays))
        };
        let splits: Vec<_> = before.iter().map(split).collect();
        // First, which dice start a chain. Each chain ends in one die of the kind `last`.
        let mut started: Vec<(Hand, usize, f64)> = Vec::new();
        let mut chances = Vec::new();
        for (hand, chance) in std::mem::take(&mut self.hands) {
            let mut partial = vec![(Hand::new(), 0, chance)];
            for (kind, count) in hand {
                if is_fresh(&before[kind]) {
                    // An untouched die is itself the start of a chain.
                    partial.iter_mut().for_each(|(_, chains, _)| *chains += count);
                    continue;
                }
                let (likelihood, exploding, stays) = splits[kind];
                binomial(count, likelihood, &mut chances);
                budget.spend(4 * partial.len() * chances.len())?;
                Budget::hold(started.len() + partial.len() * chances.len())?;
                let options = chances.iter().enumerate().filter(|(_, chance)| **chance > 0.0);
                partial = (options.flat_map(|(many, share)| {
                    let added = [(exploding, many), (stays, count - many)];
                    partial.iter().map(move |(hand, chains, chance)| {
                        (hand.iter().copied().chain(added).collect(), chains + many, chance * share)
                    })
                }))
                .collect();
            }
            started.extend(partial);
        }
        let (mut hands, mut lost) = (FxHashMap::<Hand, f64>::default(), 0.0);
        for (hand, chains, chance) in started {
            let lengths = extra_dice(chains, repeat, budget)?;
            lost += chance * lengths.left_out;
            for (extra, share) in lengths.outcomes {
                let hand = tidy(hand.iter().copied().chain([(last, chains), (again, extra as usize)]).collect());
                *hands.entry(hand).or_default() += chance * share;
            }
            Budget::hold(hands.len())?;
        }
        self.hands = hands.into_iter().map(|(hand, chance)| (hand, chance / (1.0 - lost))).collect();
        self.left_out = either(self.left_out, lost);
        Ok(())
    }

    /// Every sorted roll of the dice that are kept.
    fn rolls(&self, budget: &mut Budget) -> Result<Rolls> {
        let kept = View::of(&self.cuts);
        let most = self.hands.iter().map(|(hand, _)| kept.ranks(size(hand)).len()).max().unwrap_or(0);
        budget.spend(most * most)?;
        let rank =
            |rank| View::of(&[&self.cuts[..], &[Cut::Drop(End::Highest, rank), Cut::Keep(End::Highest, 1)]].concat());
        let mut asked: Vec<Asked> = (0..most).map(|index| vec![(Measure::Sum, rank(index))]).collect();
        asked.push(vec![(Measure::Count, kept.clone())]);
        let mut rolls = Rolls::default();
        for (faces, counts) in fold(self, &asked, budget)? {
            counts
                .outcomes()
                .for_each(|(count, chance)| *rolls.entry(faces[..count as usize].to_vec()).or_default() += chance);
        }
        Ok(rolls)
    }

    fn of_rolls(rolls: Rolls, left_out: f64) -> Self {
        let mut mixture = Self { left_out, ..Self::default() };
        let mut kinds = FxHashMap::default();
        let total: f64 = rolls.values().sum();
        for (faces, chance) in rolls {
            let kind = |face: i64| {
                *kinds.entry(face).or_insert_with(|| {
                    mixture.kinds.push(Distribution::certain(face));
                    mixture.kinds.len() - 1
                })
            };
            let hand = tidy(faces.into_iter().map(kind).map(|kind| (kind, 1)).collect());
            mixture.hands.push((hand, chance / total));
        }
        mixture
    }

    /// A cap makes the order of the dice matter, so each face of each die is tried.
    fn by_every_face(count: usize, die: &Die, modifiers: &[Modifier], budget: &mut Budget) -> Result<Self> {
        let dice = Dice::Rolled { count: Node::Number(count as i64), sides: Sides::Fixed(die.clone()) };
        let term = Term { index: 0, dice, modifiers: modifiers.to_vec(), counting: None };
        let notation = Notation {
            repeat: None,
            root: Node::Term(Box::new(term.clone())),
            terms: 1,
            comment: None,
            span: Span::typed(""),
        };
        let (mut roller, mut rolls) = (Roller::default(), Rolls::default());
        let mut supply = EveryFace::new(budget);
        loop {
            roller.thrown = 0;
            match roller.roll(&notation, &mut supply) {
                Ok(_) => {
                    let mut faces = roller.kept(&term).to_vec();
                    faces.sort_unstable();
                    *rolls.entry(faces).or_default() += supply.chance;
                    Budget::hold(rolls.len())?;
                }
                Err(_) if supply.abandoned => {}
                Err(problem) => return Err(problem),
            }
            if !supply.advance() {
                return Ok(Self::of_rolls(rolls, supply.left_out));
            }
        }
    }
}

pub(super) fn size(hand: &Hand) -> usize {
    hand.iter().map(|(_, count)| count).sum()
}

fn tidy(mut hand: Hand) -> Hand {
    hand.retain(|(_, count)| *count > 0);
    hand.sort_unstable();
    hand.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        if same {
            kept.1 += next.1;
        }
        same
    });
    hand
}

/// The faces that explode, and an extra die's values where it explodes again and where it does not.
fn extra_die(explosion: &Explosion, die: &Die, plain: &Distribution) -> Result<(FaceSet, [Distribution; 2])> {
    let on = Condition::faces(&[explosion.on], Some(die));
    let [again, last] = plain.split(&if explosion.once { FaceSet::default() } else { on.clone() });
    let worth = |face: i64| Ok(face - i64::from(explosion.penetrate));
    Ok((on, [again.map(worth)?, last.map(worth)?]))
}

/// How many dice explode before `chains` have all ended: the negative binomial distribution.
fn extra_dice(chains: usize, repeat: f64, budget: &mut Budget) -> Result<Distribution> {
    let (mut outcomes, mut logarithm) = (Vec::new(), chains as f64 * (1.0 - repeat).ln());
    loop {
        budget.spend(4)?;
        let extra = outcomes.len();
        outcomes.push((extra as i64, logarithm.exp()));
        Budget::hold(extra)?;
        let ratio = repeat * (chains + extra) as f64 / (extra + 1) as f64;
        // The ratio only falls, so a geometric series bounds all that follows.
        let rest = logarithm.exp() * ratio / (1.0 - ratio);
        if ratio < 1.0 && rest < NEGLIGIBLE {
            return Ok(Distribution::new(outcomes, 0.0).given().less(rest));
        }
        logarithm += ratio.ln();
    }
}

/// Replaces each repeated face with one that is not there yet.
fn make_unique(rolls: Rolls, die: &Die, plain: &Distribution, budget: &mut Budget) -> Result<Rolls> {
    let mut pending = FxHashMap::<(Vec<i64>, usize), f64>::default();
    for (mut faces, chance) in rolls {
        let count = faces.len();
        check_unique(die, count)?;
        faces.sort_unstable();
        faces.dedup();
        *pending.entry((faces, count)).or_default() += chance;
    }
    let mut unique = Rolls::default();
    while !pending.is_empty() {
        for ((faces, count), chance) in std::mem::take(&mut pending) {
            if faces.len() == count {
                *unique.entry(faces).or_default() += chance;
                continue;
            }
            budget.spend(4 * plain.outcomes.len())?;
            let [_, absent] = plain.split(&faces.iter().map(|&face| (face, face)).collect());
            for (face, share) in absent.given().outcomes {
                let mut more = faces.clone();
                more.insert(more.partition_point(|&other| other < face), face);
                *pending.entry((more, count)).or_default() += chance * share;
            }
            Budget::hold(pending.len())?;
        }
    }
    Ok(unique)
}
