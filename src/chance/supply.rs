//! The two sources of real faces: a seeded generator, and dice that a player rolled.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::CardSet;
use crate::diagnostic::{DiceMistake, Problem, Result, Span};
use crate::syntax::dice::Die;
use crate::syntax::parse_integer;

pub trait Supply {
    /// Whether a player will see these dice, so that what becomes of each has to be noted.
    const IS_SHOWN: bool = false;

    fn faces(&mut self, die: &Die, places: &mut [i64]) -> Result<()>;
}

/// A die of up to this many sides takes only 16 bits.
const SMALL_DIE: u32 = 1024;

/// A seed gives the same dice in every release, so the generator is a named algorithm and the step
/// from its bits to a face is spelled out here.
#[derive(Clone, Debug, PartialEq)]
pub struct Random {
    generator: Xoshiro256PlusPlus,
    /// Unused 16-bit quarters of the last word, under a marker bit.
    quarters: u64,
}

impl Random {
    pub fn seeded(seed: u64) -> Self {
        Self { generator: Xoshiro256PlusPlus::seed_from_u64(seed), quarters: 1 }
    }

    pub fn unseeded() -> Self {
        Self { generator: rand::make_rng(), quarters: 1 }
    }

    /// A generator for stream `index` of some work, which leaves this one as it is.
    pub fn stream(&self, index: u64) -> Self {
        Self::seeded(self.generator.clone().next_u64() ^ index.wrapping_mul(0xD129_0D8C_6B5F_7A4B))
    }

    #[inline]
    fn quarter(&mut self) -> u32 {
        let word = if self.quarters == 1 {
            let word = self.generator.next_u64();
            self.quarters = word >> 16 | 1 << 48;
            word
        } else {
            let word = self.quarters;
            self.quarters >>= 16;
            word
        };
        u32::from(word as u16)
    }

    /// A number below `bound`, by Lemire's multiply-and-reject.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        if bound > u64::from(SMALL_DIE) {
            return self.below_large(bound);
        }
        let bound = bound as u32;
        loop {
            let product = self.quarter() * bound;
            let low = product & 0xFFFF;
            if low >= bound || low >= 0x1_0000 % bound {
                return u64::from(product >> 16);
            }
        }
    }

    #[inline]
    pub(super) fn face(&mut self, die: &Die) -> i64 {
        die.face(self.below(die.face_count().into()) as u32)
    }

    /// Many faces, or those of an unusual die.
    #[inline(never)]
    fn fill(&mut self, die: &Die, places: &mut [i64]) {
        let Die::Sides(sides @ ..=SMALL_DIE) = *die else {
            return places.iter_mut().for_each(|place| *place = self.face(die));
        };
        let (sides, mut next) = (u64::from(sides), 0);
        while next < places.len() {
            if self.quarters == 1 && places.len() - next >= 4 {
                next += self.fill_by_words(sides, &mut places[next..]);
            }
            if let Some(place) = places.get_mut(next) {
                *place = self.below(sides) as i64 + 1;
                next += 1;
            }
        }
    }

    /// The same faces as `below` would give, four to a word, until a word might need a rejection.
    /// Gives how many places were filled.
    #[inline]
    fn fill_by_words(&mut self, sides: u64, places: &mut [i64]) -> usize {
        const LANES: u64 = 0x0000_FFFF_0000_FFFF;
        const ONE_EACH: u64 = 0x0001_0000_0001_0000;
        // A local copy stays in registers through the loop.
        let (mut generator, mut filled) = (self.generator.clone(), 0);
        let carries = (ONE_EACH >> 16) * (0x1_0000 - sides);
        for four in places.as_chunks_mut::<4>().0 {
            let before = generator.clone();
            let word = generator.next_u64();
            let (even, odd) = ((word & LANES) * sides + ONE_EACH, (word >> 16 & LANES) * sides + ONE_EACH);
            // A lane carries unless its low half is under `sides`.
            if ((even & LANES) + carries) & ((odd & LANES) + carries) & ONE_EACH != ONE_EACH {
                generator = before;
                break;
            }
            *four = [even >> 16 & 0xFFFF, odd >> 16 & 0xFFFF, even >> 48, odd >> 48].map(|face| face as i64);
            filled += 4;
        }
        self.generator = generator;
        filled
    }

    #[inline]
    fn below_large(&mut self, bound: u64) -> u64 {
        loop {
            let product = u128::from(self.generator.next_u64()) * u128::from(bound);
            if product as u64 >= bound || product as u64 >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }
}

impl Supply for Random {
    #[inline(always)]
    fn faces(&mut self, die: &Die, places: &mut [i64]) -> Result<()> {
        match *die {
            Die::Sides(sides @ ..=SMALL_DIE) if places.len() < 8 => {
                places.iter_mut().for_each(|place| *place = self.below(sides.into()) as i64 + 1);
            }
            _ => self.fill(die, places),
        }
        Ok(())
    }
}

/// The faces after `rolled`.
#[derive(Clone, Debug)]
pub struct Given {
    /// Last first, as is each throw's faces.
    throws: Vec<Vec<Span>>,
    current: Vec<Span>,
    used: usize,
    /// Whether a final `...` lets random dice take over.
    open: bool,
    span: Span,
}

impl Given {
    /// Reads `6 4 / 2 ...`. `span` is the whole clause.
    pub fn new(words: impl IntoIterator<Item = Span>, span: Span) -> Result<Self> {
        let (mut throws, mut open) = (vec![Vec::new()], false);
        for word in words {
            let mut start = 0;
            for piece in word.text().split_inclusive(['/', ',']) {
                let bare = piece.trim_end_matches(['/', ',']).trim_end();
                let face = bare.strip_suffix("...").or_else(|| bare.strip_suffix('…')).unwrap_or(bare);
                if open {
                    return Err(Problem::from(DiceMistake::FacesAfterTheRest)
                        .at(&word)
                        .helped("`...` rolls all the remaining dice at random"));
                }
                if let Some(faces) = throws.last_mut().filter(|_| !face.trim().is_empty()) {
                    faces.push(word.part(start..start + face.len()).trimmed());
                }
                open = face.len() < bare.len();
                if piece.ends_with('/') {
                    throws.push(Vec::new());
                }
                start += piece.len();
            }
        }
        throws.retain(|faces| !faces.is_empty());
        if throws.is_empty() && !open {
            return Err(Problem::from(DiceMistake::NoFacesGiven).at(&span).helped("for example, `rolled 6 4 2`"));
        }
        throws.reverse();
        throws.iter_mut().for_each(|faces| faces.reverse());
        Ok(Self { throws, current: Vec::new(), used: 0, open, span })
    }

    /// Faces typed for one throw, with any separators.
    pub fn typed(text: &str) -> Result<Self> {
        let span = Span::typed(text);
        let start = span.text().as_ptr() as usize;
        let words = span
            .text()
            .split_whitespace()
            .map(|word| word.as_ptr() as usize - start..word.as_ptr() as usize - start + word.len());
        Self::new(words.map(|range| span.part(range)), span.clone())
    }

    fn surplus(&self, faces: &[Span]) -> Result<()> {
        let (Some(last), Some(first)) = (faces.first(), faces.last()) else { return Ok(()) };
        let problem = match self.used {
            0 => Problem::from(DiceMistake::FacesWithoutThrow),
            used => Problem::from(DiceMistake::TooManyFaces { taken: used, given: used + faces.len() }),
        };
        Err(problem.at(&first.to(last)))
    }

    /// Fails if the throw that has ended left faces over.
    pub fn end_throw(&mut self) -> Result<()> {
        self.surplus(&self.current).map_err(|problem| problem.helped("put `/` before the faces of the next throw"))?;
        self.used = 0;
        Ok(())
    }

    /// Fails if any face was never used.
    pub fn finish(&mut self) -> Result<()> {
        self.surplus(&self.current)?;
        self.used = 0;
        self.throws.last().map_or(Ok(()), |faces| self.surplus(faces))
    }

    /// Lets the next face come from the next group, if this one is spent. The rolls within one
    /// primitive, such as a table and the dice in its row, may be given together or apart.
    pub fn next_roll(&mut self) {
        if self.current.is_empty() {
            self.used = 0;
        }
    }

    /// The next face as typed, or `None` where random dice take over.
    fn next(&mut self, wanted: &dyn Fn() -> String) -> Result<Option<Span>> {
        if self.current.is_empty() && self.used == 0 {
            self.current = self.throws.pop().unwrap_or_default();
        }
        let face = self.current.pop();
        if face.is_none() && !(self.open && self.throws.is_empty()) {
            let problem = match self.used {
                0 => Problem::from(DiceMistake::ThrowWithoutFaces { wanted: wanted().to_string() }),
                used => Problem::from(DiceMistake::TooFewFaces { taken: used, wanted: wanted().to_string() }),
            };
            return Err(problem.at(&self.span).helped(
                "give the dice, then any explosions and rerolls; `/` starts another throw, and `...` rolls the rest",
            ));
        }
        self.used += 1;
        Ok(face)
    }

    /// `more` is how many of these dice are still to come, this one included.
    pub fn face(&mut self, die: &Die, more: usize) -> Result<Option<i64>> {
        let Some(word) = self.next(&|| format!("{more}{die}"))? else { return Ok(None) };
        let face = match (word.text(), die) {
            ("00", Die::Sides(100)) => Some(100),
            ("+", Die::Fate) => Some(1),
            ("-" | "−" | "–", Die::Fate) => Some(-1),
            (text, _) => parse_integer(text).and_then(Result::ok),
        };
        let face = face.filter(|&face| die.faces().contains(face));
        face.map(Some).ok_or_else(|| {
            Problem::unexpected(format!("a face of a {die} ({})", die.faces()), format!("`{}`", word.text())).at(&word)
        })
    }

    /// The index of a row, which is typed counting from 1.
    pub fn row(&mut self, rows: usize) -> Result<Option<usize>> {
        let wanted = || format!("a row number from 1 to {rows}");
        let Some(word) = self.next(&wanted)? else { return Ok(None) };
        let row = word.text().parse::<usize>().ok().filter(|row| (1..=rows).contains(row));
        row.map(|row| Some(row - 1))
            .ok_or_else(|| Problem::unexpected(wanted(), format!("`{}`", word.text())).at(&word))
    }

    pub fn card(&mut self, left: CardSet) -> Result<Option<CardSet>> {
        let wanted = || "a card such as `QS`, `10H` or `joker`".to_owned();
        let Some(word) = self.next(&wanted)? else { return Ok(None) };
        let named = CardSet::card_named(word.text())
            .ok_or_else(|| Problem::unexpected(wanted(), format!("`{}`", word.text())).at(&word))?;
        let card = (named & left).cards().next();
        card.map(Some)
            .ok_or_else(|| Problem::from(DiceMistake::CardNotInDeck { card: word.text().to_string() }).at(&word))
    }
}
