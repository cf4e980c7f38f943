//! A getter and a setter for each field that a program names. Rhai would reach the indexers of
//! `handles` without them, but only after writing out an error about the missing getter.

use std::cell::OnceCell;
use std::rc::Rc;

use rhai::{Dynamic, FuncRegistration, Module};
use rustc_hash::FxHashSet;

use crate::rulebook::{EntryId, Rulebook, Shape};
use crate::script::convert::{SettingsHandle, SheetHandle};
use crate::script::host::Host;

/// `members` are the words that follow a dot somewhere in the program.
pub(in crate::script) fn module(rules: &Rulebook, members: &FxHashSet<&str>, host: &Rc<Host>) -> Module {
    let named = |shapes: &mut dyn Iterator<Item = &Shape>| -> FxHashSet<Rc<str>> {
        let fields = shapes.flat_map(|shape| shape.fields.values()).map(|field| &*field.identifier);
        fields.chain(["name", "stand_in"]).filter(|name| members.contains(name)).map(Rc::from).collect()
    };
    let mut module = Module::new();
    for name in named(&mut rules.sheets.values().chain([&rules.scene])) {
        let (getting, setting, own) = (host.clone(), host.clone(), name.clone());
        FuncRegistration::new_setter(&*name)
            .set_into_module(&mut module, move |sheet: &mut SheetHandle, value: Dynamic| {
                setting.with(|stage| stage.set(sheet.0, &own, value))
            });
        FuncRegistration::new_getter(&*name).set_into_module(&mut module, move |sheet: &mut SheetHandle| {
            getting.with(|stage| stage.get(sheet.0, &name))
        });
    }
    for name in named(&mut rules.kinds.values()) {
        let host = host.clone();
        FuncRegistration::new_getter(&*name).set_into_module(&mut module, move |entry: &mut EntryId| {
            host.with(|stage| stage.entry_field(*entry, &name))
        });
    }
    for name in named(&mut [&rules.settings].into_iter()) {
        let (host, value) = (host.clone(), OnceCell::<Dynamic>::new());
        FuncRegistration::new_getter(&*name).set_into_module(&mut module, move |_: &mut SettingsHandle| {
            let read = || host.with(|stage| stage.setting(&name)).map(|read| value.get_or_init(|| read).clone());
            value.get().cloned().map_or_else(read, Ok)
        });
    }
    module
}
