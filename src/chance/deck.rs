//! Cards drawn without replacement. When odds are enumerated a card is decided only as far as it
//! is asked about, so a deck records how many cards of each class are gone, not always which.

use serde::{Deserialize, Serialize};

use super::{CardSet, Chance};
use crate::diagnostic::{DiceMistake, Problem, Result};

/// Plain, comparable data: two decks that promise the same draws are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "SavedDeck", try_from = "SavedDeck")]
pub struct Deck {
    /// The whole pack in classes, each with how many of its cards are gone.
    classes: Vec<(CardSet, u32)>,
    /// Cards that are gone, of which nothing is known.
    unseen: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedDeck {
    /// No field can have this name, so a deck is never taken for a record.
    #[serde(rename = "$deck")]
    size: u32,
    drawn: Vec<String>,
}

impl Deck {
    /// A pack of 52, or of 54 with jokers.
    pub(crate) fn full(size: i64) -> Option<Self> {
        matches!(size, 52 | 54).then(|| Self { classes: vec![(CardSet::pack(size as u32), 0)], unseen: 0 })
    }

    /// How many cards the whole pack has.
    pub fn size(&self) -> u32 {
        self.classes.iter().map(|(cards, _)| cards.len()).sum()
    }

    /// How many cards are left to draw.
    pub fn left(&self) -> u32 {
        self.size() - self.classes.iter().map(|(_, gone)| gone).sum::<u32>() - self.unseen
    }

    fn union(&self, include: impl Fn(CardSet, u32) -> bool) -> CardSet {
        self.classes
            .iter()
            .filter(|&&(cards, gone)| include(cards, gone))
            .fold(CardSet::default(), |all, &(cards, _)| all | cards)
    }

    fn untouched(&self) -> CardSet {
        self.union(|_, gone| gone == 0)
    }

    /// Merges the classes that are whole, and those that are spent and not `apart`.
    fn canonical(&self, apart: CardSet) -> Self {
        let spent = self.union(|cards, gone| gone == cards.len()) & !apart;
        let partial = self.classes.iter().copied().filter(|&(cards, gone)| gone > 0 && (cards & spent).is_empty());
        let mut classes: Vec<_> = partial
            .chain([(self.untouched(), 0), (spent, spent.len())])
            .filter(|(cards, _)| !cards.is_empty())
            .collect();
        classes.sort_unstable();
        Self { classes, unseen: self.unseen }
    }

    fn remove(&mut self, card: CardSet) {
        self.classes.iter_mut().for_each(|(cards, _)| *cards = *cards & !card);
        self.classes.push((card, 1));
    }
}

impl From<Deck> for SavedDeck {
    fn from(deck: Deck) -> Self {
        Self {
            size: deck.size(),
            drawn: deck.union(|cards, gone| gone == cards.len()).cards().map(CardSet::short_name).collect(),
        }
    }
}

impl TryFrom<SavedDeck> for Deck {
    type Error = &'static str;

    fn try_from(saved: SavedDeck) -> Result<Self, Self::Error> {
        let mut deck = Self::full(saved.size.into()).ok_or("a deck has 52 or 54 cards")?;
        for name in saved.drawn {
            let card = CardSet::card_named(&name).and_then(|named| (named & deck.untouched()).cards().next());
            deck.remove(card.ok_or("a drawn card is not in the deck")?);
        }
        Ok(deck.canonical(CardSet::default()))
    }
}

/// A deck with what is known of each card that a script has drawn from it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DeckInPlay {
    deck: Deck,
    /// The class that each card is in; `None` while nothing is known.
    drawn: Vec<Option<CardSet>>,
}

impl DeckInPlay {
    pub fn new(deck: Deck) -> Self {
        Self { deck, drawn: Vec::new() }
    }

    pub fn deck(&self) -> Deck {
        self.deck.canonical(CardSet::default())
    }

    pub fn left(&self) -> u32 {
        self.deck.left()
    }

    /// The deck with only these of its drawn cards, which are numbered anew by their places.
    pub fn keeping(&self, cards: &[usize]) -> Self {
        let drawn: Vec<_> = cards.iter().map(|&card| self.drawn[card]).collect();
        let apart = drawn.iter().flatten().fold(CardSet::default(), |all, &class| all | class);
        Self { deck: self.deck.canonical(apart), drawn }
    }

    /// Draws a card, and gives the index to ask about it by.
    pub fn draw(&mut self, chance: &mut Chance) -> Result<usize> {
        if self.deck.left() == 0 {
            return Err(Problem::from(DiceMistake::EmptyDeck).helped("check `left()` and `shuffle()` before drawing"));
        }
        let card = match chance {
            Chance::Thrown(thrower) => Some(thrower.card(self.deck.untouched())?),
            Chance::Enumerated(_) => None,
        };
        match card {
            Some(card) => self.deck.remove(card),
            None => self.deck.unseen += 1,
        }
        self.drawn.push(card);
        Ok(self.drawn.len() - 1)
    }

    pub fn is_among(&mut self, card: usize, cards: CardSet, chance: &mut Chance) -> Result<bool> {
        let class = match self.drawn[card] {
            Some(class) => class,
            None => {
                // Cards that nobody has seen might as well have been drawn after this one.
                let index =
                    weighted(self.deck.classes.iter().map(|(cards, gone)| f64::from(cards.len() - gone)), chance)?;
                self.deck.classes[index].1 += 1;
                self.deck.unseen -= 1;
                *self.drawn[card].insert(self.deck.classes[index].0)
            }
        };
        let halves = [class & cards, class & !cards];
        if halves.iter().all(|half| !half.is_empty()) {
            self.split(class, halves, chance)?;
        }
        Ok(self.drawn[card].is_some_and(|class| !(class & cards).is_empty()))
    }

    /// Decides which half of a class each of its missing cards came from.
    fn split(&mut self, class: CardSet, halves: [CardSet; 2], chance: &mut Chance) -> Result<()> {
        let mut unplaced: u32 =
            self.deck.classes.extract_if(.., |(cards, _)| *cards == class).map(|(_, gone)| gone).sum();
        let mut left = halves.map(CardSet::len);
        for card in self.drawn.iter_mut().filter(|card| **card == Some(class)) {
            let half = weighted(left.map(f64::from).into_iter(), chance)?;
            *card = Some(halves[half]);
            left[half] -= 1;
            unplaced -= 1;
        }
        let ways = |from: u32, taken: u32| {
            (0..taken).map(|done| f64::from(from.saturating_sub(done)) / f64::from(done + 1)).product::<f64>()
        };
        let first =
            weighted((0..=unplaced).map(|first| ways(left[0], first) * ways(left[1], unplaced - first)), chance)?
                as u32;
        let left = [left[0] - first, left[1] - (unplaced - first)];
        self.deck.classes.extend([0, 1].map(|half| (halves[half], halves[half].len() - left[half])));
        Ok(())
    }

    /// The name of the first of `sets` that holds the card.
    pub fn which(
        &mut self,
        card: usize,
        sets: impl Iterator<Item = (&'static str, CardSet)>,
        chance: &mut Chance,
    ) -> Result<&'static str> {
        for (name, cards) in sets {
            if self.is_among(card, cards, chance)? {
                return Ok(name);
            }
        }
        Ok("joker")
    }
}

fn weighted(weights: impl Iterator<Item = f64>, chance: &mut Chance) -> Result<usize> {
    chance.enumerator().weighted(|| weights)
}
