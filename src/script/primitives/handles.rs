//! Sheets, entries and settings. A script holds only their indexes, because Rhai copies arguments
//! and a write to a copy would be lost in silence.

use std::rc::Rc;

use rhai::{Array, Dynamic, Engine, FnPtr, Scope};

use crate::chance::Pool;
use crate::rulebook::{EntryId, Type, find};
use crate::script::Stage;
use crate::script::convert::{CardHandle, DeckHandle, SettingsHandle, SheetHandle};
use crate::script::host::Host;
use crate::state::Holder;
use crate::syntax::rules::Role;
use crate::syntax::{Name, Problem, Result};

pub(super) fn register(engine: &mut Engine, host: &Rc<Host>) {
    engine
        .register_type_with_name::<SheetHandle>("sheet")
        .register_type_with_name::<EntryId>("entry")
        .register_type_with_name::<SettingsHandle>("settings");
    let [variables, getting, setting, entries, settings] = [(); 5].map(|()| host.clone());
    engine.on_var(move |name, depth, context| Ok(variable(&variables, name, depth, context.scope())));
    engine.register_indexer_get(move |sheet: &mut SheetHandle, name: &str| {
        getting.with(|stage| stage.get(sheet.0, name))
    });
    engine.register_indexer_set(move |sheet: &mut SheetHandle, name: &str, value: Dynamic| {
        setting.with(|stage| stage.set(sheet.0, name, value))
    });
    engine.register_indexer_get(move |entry: &mut EntryId, name: &str| {
        entries.with(|stage| stage.entry_field(*entry, name))
    });
    engine.register_indexer_get(move |_: &mut SettingsHandle, name: &str| settings.with(|stage| stage.setting(name)));

    primitive!(engine, host, "entries", |stage, kind: &str| {
        let (kind, _) = find(&stage.rules().kinds, kind, "kind")?;
        Ok((0..stage.rules().entries[kind].len())
            .map(|index| Dynamic::from(EntryId { kind, index }))
            .collect::<Array>())
    });
    primitive!(engine, host, "entry", |stage, kind: &str, name: &str| stage
        .rules()
        .find_entry(find(&stage.rules().kinds, kind, "kind")?.0, name));
    primitive!(engine, host, "sheets", |stage, kind: &str| Ok(
        stage.sheets(find(&stage.rules().sheets, kind, "sheet")?.0)
    ));
    primitive!(engine, host, "sheet", |stage, name: &str| {
        let found = stage.draft.world.named(name).filter(|&sheet| stage.draft.world[sheet].game == stage.rules().game);
        Ok(found.map_or(Dynamic::UNIT, |sheet| Dynamic::from(SheetHandle(sheet))))
    });
    primitive!(engine, host, "has", |stage, sheet: SheetHandle, entry: EntryId| {
        let listed_on = |field: (usize, &crate::rulebook::Field)| {
            let name = stage.rules().entry(entry).name.shared();
            *field.1.declared.item() == Type::Entry(entry.kind)
                && stage.read(sheet.0, field).items().contains(&crate::rulebook::Value::Text(name))
        };
        let sheet = &stage.draft.world[sheet.0];
        Ok(sheet.holder == Holder::StandIn
            || sheet.shape(stage.rules()).is_some_and(|shape| shape.fields.values().enumerate().any(listed_on)))
    });
    primitive!(engine, host, "conceal", |stage, sheet: SheetHandle, name: &str| {
        let field = (sheet.0, stage.draft.field(stage.rules(), sheet.0, name)?.0);
        stage.run.concealed.extend((!stage.run.concealed.contains(&field)).then_some(field));
        Ok(())
    });
    primitive!(engine, host, "checkpoint", |stage| stage.call().map(drop).map(|()| stage.run.checkpoint = true));
    primitive!(engine, host, "take_back", |stage| {
        if stage.call().is_err() || stage.chance.log().is_none() {
            return Err(Problem::invalid("a command can be taken back only in play, not while odds are worked out"));
        }
        let rules = stage.context().rules.clone();
        Ok(stage.draft.take_back(&rules))
    });

    for name in ["to_string", "to_debug"] {
        primitive!(engine, host, name, |stage, value: SheetHandle| stage.text(Dynamic::from(value)));
        primitive!(engine, host, name, |stage, value: EntryId| stage.text(Dynamic::from(value)));
        primitive!(engine, host, name, |stage, value: Pool| stage.text(Dynamic::from(value)));
        primitive!(engine, host, name, |stage, value: CardHandle| stage.text(Dynamic::from(value)));
        primitive!(engine, host, name, |stage, value: DeckHandle| stage.text(Dynamic::from(value)));
    }

    for (name, only_entries) in [("below__", false), ("beside__", true)] {
        let chains = host.clone();
        primitive!(engine, host, name, |stage, chain: i64, level: i64| {
            let chains = chains.chains.borrow();
            next_definition(stage, chains.get(chain as usize).map_or(&[], |chain| chain), level as usize, only_entries)
        });
    }
}

/// The newest definition under `level` that applies now. With `only_entries`, that of another
/// entry, and else the game's empty hook.
fn next_definition(
    stage: &Stage,
    chain: &[(Option<EntryId>, String)],
    level: usize,
    only_entries: bool,
) -> Result<FnPtr> {
    let active = stage.active_entries();
    let own = chain.get(level).and_then(|(entry, _)| *entry).filter(|_| only_entries);
    let below = chain
        .iter()
        .take(level)
        .rfind(|(entry, _)| entry.is_none_or(|entry| active.contains(&entry) && Some(entry) != own));
    let found = if only_entries { below.filter(|(entry, _)| entry.is_some()).or(chain.first()) } else { below };
    found.and_then(|(_, name)| FnPtr::new(name.as_str()).ok()).ok_or_else(|| {
        Problem::invalid("this function exists only inside entries, and none of them applies here")
            .helped("give the game a plain function of that name for them to override")
    })
}

/// A fresh shared cell for each use of a handle. Rhai lets a script write through only a shared
/// value, and would report a data race if a closure and its caller used the same cell.
/// `depth` counts back from the newest variable, and is 0 where Rhai does not know it.
#[inline]
fn variable(host: &Host, name: &str, depth: usize, scope: &Scope<'_>) -> Option<Dynamic> {
    let local =
        if depth == 0 { scope.get(name) } else { scope.iter_raw().nth(scope.len() - depth).map(|(.., value)| value) };
    if let Some(value) = local {
        if !value.is_shared() {
            return None;
        }
        let handle = value.read_lock::<SheetHandle>().map(|handle| Dynamic::from(*handle).into_shared());
        if handle.is_none() {
            // Through a captured variable, a call could change its caller.
            host.stage.borrow().shortcuts.borrow_mut().disturb();
        }
        return handle;
    }
    let stage = host.stage.borrow();
    let value = match name {
        "settings" => Dynamic::from(SettingsHandle),
        "who" => Dynamic::from(SheetHandle(stage.context().actor)),
        "scene" => Dynamic::from(SheetHandle(stage.context().scene)),
        "party" => Dynamic::from_array(stage.sheets(0)),
        _ => return None,
    };
    Some(value.into_shared())
}

impl Stage {
    fn sheets(&self, kind: usize) -> Array {
        let rules = self.rules();
        let is_of_kind = |sheet: &crate::state::Sheet| {
            rules.sheets.get_index(kind).is_some_and(|(kind, _)| sheet.is_of(&rules.game, kind))
        };
        self.draft
            .world
            .characters()
            .filter(|(_, sheet)| is_of_kind(sheet))
            .map(|(index, _)| Dynamic::from(SheetHandle(index)))
            .collect()
    }

    pub(super) fn get(&self, sheet: usize, name: &str) -> Result<Dynamic> {
        let rules = self.rules();
        match (self.draft.world[sheet].shape(rules).and_then(|shape| shape.find(name)), name) {
            (Some((index, field)), _) if field.declared == Type::Deck => Ok(Dynamic::from(DeckHandle(sheet, index))),
            (Some(field), _) => Ok(self.typed(&field.1.declared, &self.read(sheet, field))),
            (None, "name") => Ok(self.sheet_name(sheet).as_str().into()),
            (None, "stand_in") => Ok((self.draft.world[sheet].holder == Holder::StandIn).into()),
            (None, _) => self.draft.field(rules, sheet, name).map(|_| Dynamic::UNIT),
        }
    }

    /// Rhai also writes a field back after any method call on it, so an unchanged value is no write.
    pub(super) fn set(&mut self, sheet: usize, name: &str, value: Dynamic) -> Result<()> {
        let rules = self.context().rules.clone();
        let field = self.draft.world[sheet].shape(&rules).and_then(|shape| shape.find(name));
        if field.is_some_and(|(index, _)| {
            value.read_lock::<DeckHandle>().is_some_and(|deck| *deck == DeckHandle(sheet, index))
        }) {
            return Ok(());
        }
        let value = self.plain(value)?;
        let Some(field) = field else {
            let current = self.get(sheet, name)?;
            return if self.plain(current)? == value { Ok(()) } else { self.rename(sheet, name, &value.to_string()) };
        };
        if field.1.declared == Type::Deck {
            return Err(Problem::invalid("a deck changes only by `draw()` and `shuffle()`"));
        }
        if (self.call.is_none() || field.1.declared.is_list()) && value == *self.read(sheet, field) {
            return Ok(());
        }
        self.call()?;
        self.draft.write(&rules, sheet, field, value)?;
        self.shortcuts.get_mut().wrote((sheet, field.0), &self.draft.writes);
        Ok(())
    }

    fn rename(&mut self, sheet: usize, field: &str, name: &str) -> Result<()> {
        let call = self.call()?;
        if field != "name" || call.role != Role::Creation || sheet != call.context.actor {
            return Err(Problem::invalid(format!("`{field}` cannot be changed here"))
                .helped("only a creation can name its character"));
        }
        self.shortcuts.get_mut().disturb();
        self.run.name = Some(Name::new(name));
        Ok(())
    }

    pub(super) fn setting(&self, name: &str) -> Result<Dynamic> {
        self.rules().settings.field(name, "setting").map(|(_, field)| self.typed(&field.declared, &field.blank()))
    }

    pub(super) fn entry_field(&self, id: EntryId, name: &str) -> Result<Dynamic> {
        let (shape, entry) = (&self.rules().kinds[id.kind], self.rules().entry(id));
        match shape.find(name) {
            Some((index, field)) => Ok(self.typed(&field.declared, &entry.values[index])),
            None if name == "name" => Ok(entry.name.as_str().into()),
            None => shape.field(name, &format!("field of {}", shape.name)).map(|_| Dynamic::UNIT),
        }
    }
}
