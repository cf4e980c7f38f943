use std::ops::{BitAnd, BitOr, Not};

use crate::diagnostic::Name;

const RANKS: [(&str, &str); 13] = [
    ("A", "ace"),
    ("2", "2"),
    ("3", "3"),
    ("4", "4"),
    ("5", "5"),
    ("6", "6"),
    ("7", "7"),
    ("8", "8"),
    ("9", "9"),
    ("10", "10"),
    ("J", "jack"),
    ("Q", "queen"),
    ("K", "king"),
];
const SUITS: [(&str, &str, &str); 4] =
    [("S", "♠", "spades"), ("H", "♥", "hearts"), ("D", "♦", "diamonds"), ("C", "♣", "clubs")];

/// Playing cards, one to a bit: thirteen of each suit in turn, then two jokers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CardSet(u64);

impl CardSet {
    pub const JOKERS: Self = Self(0b11 << 52);

    /// The first `size` cards: 52, or 54 with jokers.
    pub fn pack(size: u32) -> Self {
        Self((1 << size) - 1)
    }

    fn of_rank(rank: usize) -> Self {
        Self((0..4).map(|suit| 1 << (suit * 13 + rank)).sum())
    }

    fn of_suit(suit: usize) -> Self {
        Self(0x1FFF << (suit * 13))
    }

    /// Each rank by name, the ace first and the joker last.
    pub fn ranks() -> impl Iterator<Item = (&'static str, Self)> {
        RANKS.iter().enumerate().map(|(rank, (_, name))| (*name, Self::of_rank(rank))).chain([("joker", Self::JOKERS)])
    }

    pub fn suits() -> impl Iterator<Item = (&'static str, Self)> {
        SUITS
            .iter()
            .enumerate()
            .map(|(suit, (_, _, name))| (*name, Self::of_suit(suit)))
            .chain([("joker", Self::JOKERS)])
    }

    /// `QS`, `10H` or `joker`, which names both jokers.
    pub fn card_named(text: &str) -> Option<Self> {
        let text = text.to_uppercase();
        if text == "JOKER" {
            return Some(Self::JOKERS);
        }
        SUITS.iter().enumerate().find_map(|(suit, (letter, symbol, _))| {
            let rank = text.strip_suffix(letter).or_else(|| text.strip_suffix(symbol))?;
            Some(Self::of_rank(RANKS.iter().position(|(short, _)| *short == rank)?) & Self::of_suit(suit))
        })
    }

    /// A rank, a suit, `red`, `black`, `face` or one card.
    pub fn named(text: &str) -> Option<Self> {
        match Name::key_of(text).as_str() {
            "red" => Some(Self::of_suit(1) | Self::of_suit(2)),
            "black" => Some(Self::of_suit(0) | Self::of_suit(3)),
            "face" => Some(Self::of_rank(10) | Self::of_rank(11) | Self::of_rank(12)),
            key => Self::ranks()
                .chain(Self::suits())
                .find(|(name, _)| *name == key)
                .map(|(_, cards)| cards)
                .or_else(|| Self::card_named(text)),
        }
    }

    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn cards(self) -> impl Iterator<Item = Self> {
        (0..54).map(|bit| Self(1 << bit)).filter(move |&card| !(card & self).is_empty())
    }

    /// The lowest card's rank and suit; `None` for a joker.
    fn lowest(self) -> Option<(usize, usize)> {
        let bit = self.0.trailing_zeros() as usize;
        (bit < 52).then_some((bit % 13, bit / 13))
    }

    pub fn short_name(self) -> String {
        self.lowest().map_or("joker".to_owned(), |(rank, suit)| format!("{}{}", RANKS[rank].0, SUITS[suit].0))
    }

    pub fn name(self) -> String {
        self.lowest().map_or("joker".to_owned(), |(rank, suit)| format!("{} of {}", RANKS[rank].1, SUITS[suit].2))
    }
}

impl BitAnd for CardSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for CardSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for CardSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
