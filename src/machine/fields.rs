//! Reading and writing the fields of sheets. Each write is checked against the field's type.

use super::Executor;
use super::sheets::Slot;
use crate::chance::DeckInPlay;
use crate::compile::{Owner, Value};
use crate::diagnostic::{Limit, Name, Problem, Result, ScriptMistake};
use crate::rulebook::{self, Checker, Field, Shape, Type};
use crate::state::{Draft, Holder};
use crate::syntax::rules::Role;

impl<'task> Executor<'task> {
    /// The owner of the sheet's fields, and its first slot.
    pub(super) fn slots_of(&mut self, sheet: usize) -> (Owner, u32) {
        let sheets = &mut self.machine.sheets;
        *sheets.starts[sheet].get_or_insert_with(|| {
            let owner = match &sheets.world[sheet].holder {
                Holder::Character(kind) => self.rules.sheets.get_index_of(kind).map_or(Owner::NONE, Owner::sheet),
                Holder::StandIn => Owner::sheet(0),
                Holder::Scene => Owner::SCENE,
            };
            let (start, fields) = (sheets.slots.len(), owner.shape(self.rules).map_or(0, |shape| shape.fields.len()));
            sheets.slots.extend((0..=fields).map(|field| Slot::new(sheet, field)));
            (owner, start as u32)
        })
    }

    pub(super) fn shape_of(&mut self, sheet: usize) -> Option<&'task Shape> {
        self.slots_of(sheet).0.shape(self.rules)
    }

    /// A field by a name that a script or a player gave.
    pub(super) fn find_field(&mut self, sheet: usize, name: &str) -> Result<(usize, &'task Field)> {
        self.spend(10);
        self.machine.sheets.world.field(self.rules, sheet, name)
    }

    /// The slot of a field, or with the index past the last, of the name.
    fn filled_slot(&mut self, sheet: usize, index: usize) -> u32 {
        let (owner, start) = self.slots_of(sheet);
        let slot = start as usize + index;
        if matches!(self.machine.sheets.slots[slot].original, Value::Unset) {
            let world = &self.machine.sheets.world;
            self.machine.sheets.slots[slot].original =
                match owner.shape(self.rules).and_then(|shape| shape.fields.get_index(index)) {
                    Some((_, field)) if field.declared == Type::Deck => Value::Deck(sheet, index),
                    Some((_, field)) => self.typed(&field.declared, &world.value(self.rules, sheet, field)),
                    None => Value::text(world[sheet].name.as_str()),
                };
        }
        slot as u32
    }

    pub(super) fn read_field(&mut self, sheet: usize, index: usize) -> Value {
        let slot = self.filled_slot(sheet, index);
        self.machine.sheets.value(slot, &self.machine.run.writes).clone()
    }

    fn set_field(&mut self, sheet: usize, index: usize, value: Value) {
        let (slot, machine) = (self.filled_slot(sheet, index), &mut *self.machine);
        machine.effects += u64::from(machine.sheets.write(slot, value, &mut machine.run.writes));
    }

    fn name_index(&mut self, sheet: usize) -> usize {
        self.shape_of(sheet).map_or(0, |shape| shape.fields.len())
    }

    pub fn sheet_name(&mut self, sheet: usize) -> ecow::EcoString {
        let index = self.name_index(sheet);
        self.read_field(sheet, index).as_text().cloned().unwrap_or_default()
    }

    /// The sheets that a creation has named, with those names.
    pub(super) fn renamed(&self) -> impl Iterator<Item = (usize, &str)> {
        let slots = &self.machine.sheets.slots;
        self.machine.run.writes.iter().filter_map(|(slot, value)| {
            let own = &slots[*slot as usize];
            let is_name = slots.get(*slot as usize + 1).is_none_or(|next| next.sheet != own.sheet);
            Some((own.sheet, value.as_text().filter(|_| is_name)?.as_str()))
        })
    }

    /// The character of this game that has the name now.
    pub(super) fn character(&self, name: &str) -> Option<usize> {
        let world = &self.machine.sheets.world;
        let renamed = self.renamed().find(|(_, own)| Name::key_of(own) == Name::key_of(name)).map(|(sheet, _)| sheet);
        renamed
            .or_else(|| world.named(name).filter(|&sheet| self.renamed().all(|(other, _)| other != sheet)))
            .filter(|&sheet| sheet < self.context.sheets && world[sheet].game == self.rules.game)
    }

    fn character_of_kind(&self, kind: &Name, name: &str) -> Result<usize> {
        let world = &self.machine.sheets.world;
        let own = self.character(name).filter(|&sheet| world[sheet].is_of(&self.rules.game, kind));
        own.map_or_else(|| world.of_kind(&self.rules.game, kind, name), Ok)
    }

    pub fn typed(&self, declared: &Type, value: &rulebook::Value) -> Value {
        self.program
            .typed(declared, value, &|kind, name| self.character_of_kind(&self.rules.sheets[kind].name, name).ok())
    }

    /// What a sheet has under a name that is none of its fields.
    pub(super) fn sheet_property(&mut self, sheet: usize, name: &str) -> Result<Value> {
        match name {
            "name" => Ok(Value::Text(self.sheet_name(sheet))),
            "stand_in" => Ok(Value::Flag(self.machine.sheets.world[sheet].holder == Holder::StandIn)),
            _ => self.find_field(sheet, name).map(|(index, _)| self.read_field(sheet, index)),
        }
    }

    pub(super) fn rename(&mut self, sheet: usize, field: &str, name: &Value) -> Result<()> {
        if self.sheet_property(sheet, field)? == *name {
            return Ok(());
        }
        let call = self.call()?;
        if field != "name" || call.role != Role::Creation || sheet != call.context.actor {
            return Err(Problem::from(ScriptMistake::ReadOnlyField { field: field.to_string() })
                .helped("only a creation can name its character"));
        }
        let (name, index) = (self.spoken(name)?, self.name_index(sheet));
        self.set_field(sheet, index, Value::text(name));
        Ok(())
    }

    pub(super) fn write_field(&mut self, sheet: usize, index: usize, value: Value) -> Result<()> {
        let Some(field) = self.shape_of(sheet).map(|shape| &shape.fields[index]) else { return Ok(()) };
        self.spend_on(&value);
        // A field is written back after any method that may have changed it.
        if value == self.read_field(sheet, index) {
            return Ok(());
        }
        self.call()?;
        match (&field.declared, value) {
            (Type::Deck, _) => return Err(Problem::from(ScriptMistake::DeckAssigned)),
            (declared, value) if self.is_fitted(declared, &value) => self.set_field(sheet, index, value),
            (declared, Value::Text(word)) if self.is_fitted(declared, &Value::Choice(false, word.clone())) => {
                self.set_field(sheet, index, Value::Choice(false, word))
            }
            (_, value) => {
                let plain = self.plain(&value)?;
                self.spend(40 + 4 * plain.weight());
                self.write_plain(sheet, index, plain)?
            }
        }
        Ok(())
    }

    /// Whether a value is already just what the checker would make of it, in every case.
    fn is_fitted(&self, declared: &Type, value: &Value) -> bool {
        match (declared, value) {
            (Type::Optional(_), Value::Nothing) | (Type::Flag, Value::Flag(_) | Value::UndecidedFlag(_)) => true,
            (Type::Optional(inner), value) => self.is_fitted(inner, value),
            (Type::Number { least, most }, Value::Number(number)) => (least..=most).contains(&number),
            (Type::Number { least, most }, Value::Undecided(numbers)) => {
                numbers.iter().all(|number| (least..=most).contains(&number))
            }
            (Type::Text, Value::Text(text)) => text.len() <= Limit::TextLength.most(),
            (Type::Choice(options), Value::Choice(false, word)) => {
                !options.has_numbers() && options.iter().take(32).any(|option| option.as_str() == *word)
            }
            (Type::Entry(kind), Value::Entry(entry)) => entry.kind == *kind,
            (Type::Sheet(kind), Value::Sheet(sheet)) => {
                self.machine.sheets.world[*sheet].is_of(&self.rules.game, &self.rules.sheets[*kind].name)
            }
            (Type::List(item), Value::List(items)) => {
                items.len() <= Limit::ListLength.most() && items.iter().all(|value| self.is_fitted(item, value))
            }
            (Type::Record(record), Value::Map(parts)) => {
                let fields = &self.rules.records[*record].fields;
                let fits = |(key, part): &(crate::compile::Key, Value)| {
                    fields.values().any(|field| *field.identifier == *key.text && self.is_fitted(&field.declared, part))
                };
                parts.len() == fields.len() && parts.len() <= 32 && parts.iter().all(fits)
            }
            _ => false,
        }
    }

    pub fn read_plain(&mut self, sheet: usize, index: usize) -> Result<rulebook::Value> {
        match self.read_field(sheet, index) {
            Value::Deck(..) => {
                self.deck(sheet, index).map(|deck| rulebook::Value::Deck(self.machine.run.decks[deck].1.deck()))
            }
            value => self.plain(&value),
        }
    }

    pub fn write_plain(&mut self, sheet: usize, index: usize, value: rulebook::Value) -> Result<()> {
        let Some(field) = self.shape_of(sheet).map(|shape| &shape.fields[index]) else { return Ok(()) };
        let find_sheet = |kind: &Name, name: &str| self.character_of_kind(kind, name).map(|_| name.into());
        let fitted = match (Checker { rules: self.rules, find_sheet: &find_sheet }).fit(&field.declared, value.clone())
        {
            Ok(fitted) => fitted,
            // A field that has yet to be given a value can go back to that.
            Err(_) if value == self.machine.sheets.world.value(self.rules, sheet, field) => value,
            Err(problem) => return Err(problem.about(format_args!("{}'s `{}`", self.sheet_name(sheet), field.name))),
        };
        match fitted {
            rulebook::Value::Deck(deck) => self.replace_deck(sheet, index, DeckInPlay::new(deck)),
            fitted => self.set_field(sheet, index, self.typed(&field.declared, &fitted)),
        }
        Ok(())
    }

    /// Puts a sheet back as the world has it.
    pub fn forget_sheet(&mut self, sheet: usize) {
        let (sheets, run) = (&mut self.machine.sheets, &mut self.machine.run);
        run.writes.retain(|(slot, _)| sheets.slots[*slot as usize].sheet != sheet);
        run.decks.iter_mut().for_each(|(field, _)| _ = field.take_if(|(own, _)| *own == sheet));
        sheets.find_writes(&run.writes);
    }

    /// The world with what the run has written.
    pub fn draft(&mut self) -> Result<Draft> {
        let mut draft = Draft::new(self.machine.sheets.world.clone());
        let (slots, run) = (&self.machine.sheets.slots, &self.machine.run);
        let written = run.writes.iter().map(|(slot, _)| (slots[*slot as usize].sheet, slots[*slot as usize].field));
        for (sheet, index) in written.chain(run.decks.iter().filter_map(|(field, _)| *field)).collect::<Vec<_>>() {
            if let Some((_, field)) = self.shape_of(sheet).and_then(|shape| shape.fields.get_index(index)) {
                draft.set(self.rules, sheet, (index, field), self.read_plain(sheet, index)?);
            }
        }
        Ok(draft)
    }

    /// Writes back what the last checkpoint remembers, once; `false` if there is none.
    pub(super) fn take_back(&mut self) -> Result<bool> {
        let remembered = self.machine.sheets.world.take_checkpoint(&self.rules.game);
        self.spend(10 * self.machine.sheets.starts.len());
        for (sheet, values) in &remembered {
            for (name, value) in values {
                // A value that the rules have outgrown since cannot come back.
                _ = self
                    .find_field(*sheet, name.as_str())
                    .and_then(|(index, _)| self.write_plain(*sheet, index, value.clone()));
            }
        }
        Ok(!remembered.is_empty())
    }
}
