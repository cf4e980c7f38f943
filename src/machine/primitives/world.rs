//! Finding entries and sheets, and what a command notes about them.

use ecow::EcoString;

use crate::compile::{Builtin, List, Shared, Value};
use crate::diagnostic::{OddsMistake, Problem, Result};
use crate::machine::Executor;
use crate::rulebook::{EntryId, Type, find};
use crate::state::Holder;
use crate::syntax::rules::Role;

impl Executor<'_> {
    pub(super) fn world(&mut self, builtin: Builtin, values: &mut [Value]) -> Result<Option<Value>> {
        let rules = self.rules;
        self.spend(10);
        Ok(Some(match (builtin, &*values) {
            (Builtin::Entries, [Value::Text(kind)]) => {
                let (kind, _) = find(&rules.kinds, kind, "kind")?;
                self.spend(rules.entries[kind].len());
                List::new((0..rules.entries[kind].len()).map(|index| Value::Entry(EntryId { kind, index })).collect())?
                    .into()
            }
            (Builtin::Entry, [Value::Text(kind), Value::Text(name)]) => {
                Value::Entry(rules.find_entry(find(&rules.kinds, kind, "kind")?.0, name)?)
            }
            (Builtin::Party, []) => self.sheets(None)?,
            (Builtin::Sheets, [Value::Text(kind)]) => self.sheets(Some(kind))?,
            (Builtin::Sheet, [Value::Text(name)]) => {
                self.spend(self.context.sheets);
                // A creation may have given the name, and no summary would know.
                let is_any_renamed = self.renamed().next().is_some();
                self.machine.effects += u64::from(is_any_renamed);
                self.character(name).map_or(Value::Nothing, Value::Sheet)
            }
            (Builtin::Has, &[Value::Sheet(sheet), ref sought @ Value::Entry(entry)]) => {
                let fields = self.shape_of(sheet).into_iter().flat_map(|shape| shape.fields.values().enumerate());
                let is_stand_in = self.machine.sheets.world[sheet].holder == Holder::StandIn;
                let holds = |(index, _)| match self.read_field(sheet, index) {
                    Value::List(items) => {
                        self.spend(items.len());
                        items.contains(sought)
                    }
                    single => single == *sought,
                };
                Value::Flag(
                    is_stand_in
                        || fields.filter(|(_, field)| *field.declared.item() == Type::Entry(entry.kind)).any(holds),
                )
            }
            (Builtin::Conceal, &[Value::Sheet(sheet), Value::Text(ref name)]) => {
                let field = (sheet, self.find_field(sheet, name)?.0);
                let concealed = &mut self.machine.record.concealed;
                concealed.extend((!concealed.contains(&field)).then_some(field));
                Value::Nothing
            }
            (Builtin::Checkpoint, []) => {
                self.call().map(|_| self.machine.record.checkpoint = true).map(|()| Value::Nothing)?
            }
            (Builtin::TakeBack, []) if self.call().is_ok() && self.is_shown() => Value::Flag(self.take_back()?),
            (Builtin::TakeBack, []) => {
                return Err(Problem::from(OddsMistake::TakeBackInOdds));
            }
            (Builtin::Given, [Value::Text(name)]) => {
                let call = self.call()?;
                let sheet = self.shape_of(call.context.actor).filter(|_| call.role == Role::Creation);
                let (_, field) = sheet
                    .and_then(|sheet| sheet.find(name))
                    .map_or_else(|| call.shape().field(name, "parameter"), Ok)?;
                Value::Flag(call.place_of(&field.name).is_some())
            }
            _ => return Ok(None),
        }))
    }

    /// The characters with a kind of sheet, or else with the game's first.
    fn sheets(&mut self, name: Option<&EcoString>) -> Result<Value> {
        let (rules, sheets) = (self.rules, &mut self.machine.sheets);
        if let Some(known) = sheets.known_list(self.context, name) {
            return Ok(Value::List(known.clone()));
        }
        let kind = name
            .map(|kind| find(&rules.sheets, kind, "sheet").map(|(_, shape)| shape))
            .transpose()?
            .or(rules.sheets.values().next());
        let characters = sheets.world.characters().take_while(|(index, _)| *index < self.context.sheets);
        let of_kind = characters.filter(|(_, sheet)| kind.is_some_and(|kind| sheet.is_of(&rules.game, &kind.name)));
        let list = Shared::new(List::unchecked(of_kind.map(|(index, _)| Value::Sheet(index)).collect()));
        sheets.keep_list(self.context, name, list.clone());
        self.spend(self.context.sheets);
        Ok(Value::List(list))
    }
}
