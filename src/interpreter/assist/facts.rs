//! The names that an expression after `for` or `until` may use.

use super::offers::Offers;
use super::reader::{Command, Cursor};
use crate::rulebook::Rulebook;
use crate::syntax::rules::{Role, TokenKind};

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
        None => offers.identifiers(rules.into_iter().flat_map(|rules| likely_facts(rules, command))),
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

/// Facts are not declared, and only playing would tell them for certain. They are among the keys
/// of the maps that the command's function writes out, or the functions that it calls.
fn likely_facts<'rules>(rules: &'rules Rulebook, command: &Command) -> Vec<&'rules str> {
    let own = rules.commands.get(&command.name).and_then(|shape| Rulebook::function_name(Role::Command, shape));
    let (mut unread, mut keys) =
        (rules.functions.iter().map(|definition| &definition.function).collect::<Vec<_>>(), Vec::new());
    let mut called: Vec<&str> = own.as_deref().into_iter().collect();
    while let Some(name) = called.pop() {
        for function in unread.extract_if(.., |function| function.name.as_str() == name) {
            let code = &function.body;
            for index in (1..code.tokens.len()).filter(|&index| code.tokens[index].kind == TokenKind::Identifier) {
                if code.is(index + 1, '(') {
                    called.push(code.text(index));
                } else if code.is(index + 1, ':') {
                    keys.push(code.text(index));
                }
            }
        }
    }
    keys
}
