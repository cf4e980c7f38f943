use std::rc::Rc;

use rhai::{Dynamic, Engine};

use crate::chance::{CardSet, Deck, DeckInPlay};
use crate::rulebook::Value;
use crate::script::Stage;
use crate::script::convert::{CardHandle, DeckHandle};
use crate::script::host::Host;
use crate::syntax::{Problem, Result};

pub(super) fn register(engine: &mut Engine, host: &Rc<Host>) {
    engine.register_type_with_name::<DeckHandle>("deck").register_type_with_name::<CardHandle>("card");
    primitive!(engine, host, "left", |stage, deck: DeckHandle| Ok(i64::from(stage.deck(deck)?.1.deck().left())));
    primitive!(engine, host, "draw", |stage, deck: DeckHandle| {
        stage.throw()?;
        let (index, _) = stage.deck(deck)?;
        Ok(CardHandle(index, stage.run.decks[index].1.draw(&mut stage.chance)?))
    });
    primitive!(engine, host, "shuffle", |stage, deck: DeckHandle| {
        stage.call()?;
        let whole = Deck::full(stage.deck(deck)?.1.deck().size().into());
        stage.run.decks.extend(whole.map(|whole| ((deck.0, deck.1), DeckInPlay::new(whole))));
        Ok(())
    });
    primitive!(engine, host, "is_any", |stage, card: CardHandle, names: Dynamic| stage.is_any(card, names));
    let host = host.clone();
    engine.register_indexer_get(move |card: &mut CardHandle, part: &str| {
        host.with(|stage| match part {
            "rank" => Ok(Dynamic::from(stage.rank(*card)?.to_owned())),
            "suit" => Ok(stage.suit(*card)?.into()),
            "name" => Ok(stage.card_name(*card)?.into()),
            "number" => {
                let rank = stage.rank(*card)?;
                Ok((CardSet::ranks().position(|(name, _)| name == rank).map_or(0, |index| (index as i64 + 1) % 14))
                    .into())
            }
            _ => Err(Problem::unknown("part of a card", part, ["rank", "suit", "number", "name"])),
        })
    });
}

impl Stage {
    /// The deck as this command has left it so far, and its index among those in play.
    pub(in crate::script) fn deck(&mut self, DeckHandle(sheet, index): DeckHandle) -> Result<(usize, &DeckInPlay)> {
        self.shortcuts.get_mut().disturb();
        let position =
            self.run.decks.iter().rposition(|(field, _)| *field == (sheet, index)).unwrap_or(self.run.decks.len());
        if position == self.run.decks.len() {
            let saved = self.draft.world[sheet]
                .shape(self.rules())
                .map(|shape| self.read(sheet, (index, &shape.fields[index])).into_owned());
            let Some(Value::Deck(deck)) = saved else { return Err(Problem::invalid("this field holds no deck")) };
            self.run.decks.push(((sheet, index), DeckInPlay::new(deck)));
        }
        Ok((position, &self.run.decks[position].1))
    }

    pub(super) fn is_any(&mut self, CardHandle(deck, card): CardHandle, names: Dynamic) -> Result<bool> {
        let wanted = "a rank, a suit, `red`, `black`, `face` or a card such as `QS`";
        let named = |name: &Value| {
            CardSet::named(&name.to_string()).ok_or_else(|| Problem::unexpected(wanted, format!("`{name}`")))
        };
        let cards = self
            .plain(names)?
            .items()
            .iter()
            .map(named)
            .try_fold(CardSet::default(), |all, cards| cards.map(|cards| all | cards))?;
        self.shortcuts.get_mut().disturb();
        self.run.decks[deck].1.is_among(card, cards, &mut self.chance)
    }

    fn rank(&mut self, CardHandle(deck, card): CardHandle) -> Result<&'static str> {
        self.shortcuts.get_mut().disturb();
        self.run.decks[deck].1.which(card, CardSet::ranks(), &mut self.chance)
    }

    fn suit(&mut self, CardHandle(deck, card): CardHandle) -> Result<&'static str> {
        self.shortcuts.get_mut().disturb();
        self.run.decks[deck].1.which(card, CardSet::suits(), &mut self.chance)
    }

    pub(in crate::script) fn card_name(&mut self, card: CardHandle) -> Result<String> {
        Ok(match self.rank(card)? {
            "joker" => "joker".to_owned(),
            rank => format!("{rank} of {}", self.suit(card)?),
        })
    }
}
