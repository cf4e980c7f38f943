//! The names that an expression after `for` or `until` may use.

use super::offers::Offers;
use super::reader::{Command, Cursor};
use crate::compile::Program;
use crate::rulebook::Rulebook;
use crate::syntax::rules::Role;

pub(super) fn offers<'table>(cursor: &Cursor<'table>, command: &Command) -> Offers<'table> {
    let (reader, typed) = (&cursor.reader, cursor.typed);
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    let before = typed.trim_end_matches(is_in_name);
    let mut offers = Offers::new(typed, before.len());
    let rules = reader.rules(command);
    if let Some(before) = before.strip_suffix('.') {
        let shape = rules.and_then(|rules| match &before[before.trim_end_matches(is_in_name).len()..] {
            "who" => reader.acting_shape(command, rules),
            "scene" => Some(&rules.scene),
            name => reader.character_named(name)?.shape(rules),
        });
        offers.identifiers(shape.iter().flat_map(|shape| shape.fields.values()).map(|field| &*field.identifier));
        return offers;
    }
    match command.built_in.map(|verb| verb.name) {
        Some("roll") => offers.identifiers(["total"]),
        Some("table") => offers.identifiers(["roll", "text"]),
        Some(_) => {}
        None => {
            let program = rules.and_then(|rules| reader.view.program(&rules.game));
            offers.identifiers(program.into_iter().flat_map(|program| likely_facts(program, command)))
        }
    }
    offers.identifiers(["steps", "sum("]);
    if let Some(rules) = rules {
        offers.identifiers(["who.", "scene."]);
        let sheets = reader.state.world.characters().filter(|(_, sheet)| sheet.game == rules.game);
        let names: Vec<_> = sheets.map(|(_, sheet)| sheet.name.identifier() + ".").collect();
        offers.identifiers(names.iter().map(String::as_str));
    }
    offers
}

/// Facts are not declared, and only playing would tell them for certain.
fn likely_facts<'program>(program: &'program Program, command: &Command) -> Vec<&'program str> {
    let own = program.rules.commands.get(&command.name).and_then(|shape| Rulebook::function_name(Role::Command, shape));
    own.map_or(Vec::new(), |function| program.map_keys(&function))
}
