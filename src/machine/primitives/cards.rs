//! Decks and cards.

use crate::chance::{CardSet, Chance, Deck, DeckInPlay};
use crate::compile::{Builtin, List, Shared, Value};
use crate::diagnostic::{Problem, Result, ScriptMistake};
use crate::machine::Executor;
use crate::rulebook;

impl Executor<'_> {
    pub(super) fn cards(&mut self, builtin: Builtin, values: &mut [Value]) -> Result<Option<Value>> {
        Ok(Some(match (builtin, &*values) {
            (Builtin::Left, [deck @ Value::Deck(..)]) => self.data(deck)?,
            (Builtin::Draw, &[Value::Deck(sheet, field)]) => {
                self.throw()?;
                let deck = self.deck(sheet, field)?;
                Value::Card(deck, self.machine.run.decks[deck].1.draw(self.chance)?)
            }
            (Builtin::Shuffle, &[Value::Deck(sheet, field)]) => {
                self.call()?;
                let deck = self.deck(sheet, field)?;
                let whole = Deck::full(self.machine.run.decks[deck].1.deck().size().into());
                whole.into_iter().for_each(|whole| self.replace_deck(sheet, field, DeckInPlay::new(whole)));
                Value::Nothing
            }
            (Builtin::IsAny, [card @ Value::Card(..), names]) => Value::Flag(self.is_any(card, names)?),
            _ => return Ok(None),
        }))
    }

    /// The index among those in play of the deck that a field holds now.
    pub(in crate::machine) fn deck(&mut self, sheet: usize, index: usize) -> Result<usize> {
        self.spend(20 + self.machine.run.decks.len() / 4);
        self.machine.effects += 1;
        if let Some(found) = self.machine.run.decks.iter().rposition(|(field, _)| *field == Some((sheet, index))) {
            return Ok(found);
        }
        let saved =
            self.shape_of(sheet).map(|shape| self.machine.sheets.world.value(self.rules, sheet, &shape.fields[index]));
        let Some(rulebook::Value::Deck(deck)) = saved else { return Err(Problem::from(ScriptMistake::NoDeck)) };
        self.machine.run.decks.push((Some((sheet, index)), DeckInPlay::new(deck)));
        Ok(self.machine.run.decks.len() - 1)
    }

    /// The old deck stays in play for the sake of the cards that were drawn from it.
    pub(in crate::machine) fn replace_deck(&mut self, sheet: usize, index: usize, deck: DeckInPlay) {
        let decks = &mut self.machine.run.decks;
        decks
            .iter_mut()
            .rfind(|(field, _)| *field == Some((sheet, index)))
            .into_iter()
            .for_each(|(field, _)| *field = None);
        decks.push((Some((sheet, index)), deck));
        self.machine.effects += 1;
    }

    /// Asks a deck about a card of it. What the deck learns is kept only once no fork can cut the question short.
    fn about_card<T>(
        &mut self,
        card: &Value,
        ask: impl FnOnce(&mut DeckInPlay, usize, &mut Chance) -> Result<T>,
    ) -> Result<T> {
        let Value::Card(deck, card) = *card else { return Err(Problem::unexpected("a card", card.sort())) };
        self.spend(60);
        let mut learning = self.machine.run.decks[deck].1.clone();
        let answer = self.chance.for_good(|chance| ask(&mut learning, card, chance))?;
        self.machine.run.decks[deck].1 = learning;
        Ok(answer)
    }

    pub(super) fn is_any(&mut self, card: &Value, names: &Value) -> Result<bool> {
        let wanted = "a rank, a suit, `red`, `black`, `face` or a card such as `QS`";
        let named = |name: &rulebook::Value| {
            CardSet::named(&name.to_string()).ok_or_else(|| Problem::unexpected(wanted, format!("`{name}`")))
        };
        let names = self.plain(names)?;
        self.spend(40 * names.items().len());
        let cards = names
            .items()
            .iter()
            .map(named)
            .try_fold(CardSet::default(), |all, cards| cards.map(|cards| all | cards))?;
        self.about_card(card, |deck, card, chance| deck.is_among(card, cards, chance))
    }

    /// Whether the rank or suit that has been put off is `name`, with no more of it decided.
    pub(super) fn card_has(&mut self, part: &Value, name: &str) -> Result<bool> {
        let Value::Deferred(builtin, card) = part else { return Ok(false) };
        let own = |(own, _): &(&str, CardSet)| *own == name;
        match (
            if *builtin == Builtin::Rank { CardSet::ranks().find(own) } else { CardSet::suits().find(own) },
            &card[0],
        ) {
            (Some((_, cards)), card @ Value::Card(..)) => {
                self.about_card(card, |deck, card, chance| deck.is_among(card, cards, chance))
            }
            _ => Ok(false),
        }
    }

    pub(super) fn rank_or_suit(&mut self, builtin: Builtin, card: &Value) -> Result<&'static str> {
        self.about_card(card, |deck, card, chance| match builtin {
            Builtin::Rank => deck.which(card, CardSet::ranks(), chance),
            _ => deck.which(card, CardSet::suits(), chance),
        })
    }

    pub(in crate::machine) fn card_name(&mut self, card: &Value) -> Result<String> {
        Ok(match self.rank_or_suit(Builtin::Rank, card)? {
            "joker" => "joker".to_owned(),
            rank => format!("{rank} of {}", self.rank_or_suit(Builtin::Suit, card)?),
        })
    }

    pub(in crate::machine) fn part_of_card(&mut self, card: &Value, part: &str) -> Result<Value> {
        let builtin = match part {
            "rank" => Builtin::Rank,
            "suit" => Builtin::Suit,
            "name" => Builtin::Template,
            "number" => {
                let rank = self.rank_or_suit(Builtin::Rank, card)?;
                return Ok(Value::Number(
                    CardSet::ranks().position(|(name, _)| name == rank).map_or(0, |index| (index as i64 + 1) % 14),
                ));
            }
            _ => return Err(Problem::unknown("part of a card", part, ["rank", "suit", "number", "name"])),
        };
        let text = Value::Deferred(builtin, Shared::new(List::unchecked(vec![card.clone()])));
        if self.chance.is_enumerated() { Ok(text) } else { self.settled(&text) }
    }
}
