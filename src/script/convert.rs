//! Between plain values and a script's, where entries, sheets and decks are handles.

use rhai::{Array, Dynamic, Map};

use super::Stage;
use crate::chance::{Number, Pool, Undecided};
use crate::rulebook::{EntryId, Type, Value};
use crate::syntax::{Limit, Problem, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct SheetHandle(pub usize);

#[derive(Clone, Copy)]
pub(super) struct SettingsHandle;

/// A sheet and the index of its field.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct DeckHandle(pub usize, pub usize);

/// A deck in play, and the index of a card drawn from it.
#[derive(Clone, Copy)]
pub(super) struct CardHandle(pub usize, pub usize);

pub(super) fn untyped(value: &Value) -> Dynamic {
    match value {
        Value::Nothing => Dynamic::UNIT,
        Value::Flag(flag) => (*flag).into(),
        Value::Number(number) => (*number).into(),
        Value::Decimal(decimal) => decimal.0.into(),
        Value::Text(text) => (&**text).into(),
        Value::Deck(deck) => i64::from(deck.left()).into(),
        Value::List(items) => Dynamic::from_array(items.iter().map(untyped).collect()),
        Value::Record(fields) => {
            Dynamic::from_map(fields.iter().map(|(name, value)| ((&**name).into(), untyped(value))).collect())
        }
    }
}

impl Stage {
    pub(super) fn typed(&self, declared: &Type, value: &Value) -> Dynamic {
        let rules = self.rules();
        match (declared.required(), value) {
            (Type::Entry(kind), Value::Text(name)) => {
                rules.find_entry(*kind, name).map_or(Dynamic::UNIT, Dynamic::from)
            }
            (Type::Sheet(kind), Value::Text(name)) => {
                let found = self.draft.world.of_kind(&rules.game, &rules.sheets[*kind].name, name);
                found.map_or(Dynamic::UNIT, |sheet| Dynamic::from(SheetHandle(sheet)))
            }
            (Type::List(item), Value::List(items)) => {
                Dynamic::from_array(items.iter().map(|value| self.typed(item, value)).collect())
            }
            (Type::Record(record), Value::Record(values)) => {
                let fields = rules.records[*record].fields.values();
                let typed = fields.filter_map(|field| {
                    Some(((&*field.identifier).into(), self.typed(&field.declared, values.get(&field.identifier)?)))
                });
                Dynamic::from_map(typed.collect())
            }
            _ => untyped(value),
        }
    }

    pub(super) fn plain(&mut self, value: Dynamic) -> Result<Value> {
        self.plain_within(value, 0)
    }

    /// What a command gave. A fact that is an undecided number is left for the caller to fill in.
    pub(super) fn facts(&mut self, mut facts: Dynamic) -> Result<Value> {
        for (name, fact) in facts.as_map_mut().iter_mut().flat_map(|facts| facts.iter_mut()) {
            if fact.is::<Undecided>() {
                self.run.undecided.push((name.as_str().into(), fact.take().cast()));
            }
        }
        self.plain(facts)
    }

    fn plain_within(&mut self, value: Dynamic, depth: usize) -> Result<Value> {
        Limit::Nesting.allow(depth)?;
        let value = value.flatten();
        Ok(if let Ok(number) = value.as_int() {
            Value::Number(number)
        } else if let Ok(flag) = value.as_bool() {
            Value::Flag(flag)
        } else if value.is_unit() {
            Value::Nothing
        } else if value.is_string() || value.is_char() {
            value
                .as_immutable_string_ref()
                .map_or_else(|_| Value::text(value.to_string()), |text| Value::text(text.as_str()))
        } else if let Ok(decimal) = value.as_float() {
            Value::Decimal(
                Some(decimal).filter(|decimal| decimal.is_finite()).ok_or(crate::syntax::Cause::Overflow)?.into(),
            )
        } else if value.is_array() {
            Value::List(
                value
                    .cast::<Array>()
                    .into_iter()
                    .map(|item| self.plain_within(item, depth + 1))
                    .collect::<Result<_>>()?,
            )
        } else if value.is_map() {
            let fields = value
                .cast::<Map>()
                .into_iter()
                .map(|(name, item)| Ok((name.as_str().into(), self.plain_within(item, depth + 1)?)));
            Value::Record(fields.collect::<Result<_>>()?)
        } else if value.is::<Undecided>() {
            Value::Number(self.chance.decide(Number::Undecided(value.cast()))?)
        } else if value.is::<EntryId>() {
            Value::Text(self.rules().entry(value.cast()).name.shared())
        } else if value.is::<SheetHandle>() {
            Value::Text(self.sheet_name(value.cast::<SheetHandle>().0).shared())
        } else if value.is::<Pool>() {
            Value::List(value.cast::<Pool>().decided_faces(&mut self.chance)?.into_iter().map(Value::Number).collect())
        } else if value.is::<CardHandle>() {
            Value::text(self.card_name(value.cast())?)
        } else if value.is::<DeckHandle>() {
            Value::Number(self.deck(value.cast())?.1.deck().left().into())
        } else {
            return Err(Problem::invalid("a range, a function or the settings cannot be kept as a value"));
        })
    }

    pub(super) fn sheet_name(&self, sheet: usize) -> &crate::syntax::Name {
        self.run.name.as_ref().filter(|_| sheet == self.context().actor).unwrap_or(&self.draft.world[sheet].name)
    }

    /// The value as a player would read it.
    pub(super) fn text(&mut self, value: Dynamic) -> Result<String> {
        let text = value.as_immutable_string_ref().map(|text| text.as_str().to_owned());
        text.or_else(|_| Ok(self.plain(value)?.to_string()))
    }
}
