//! The names that an expression after `for` or `until` may use.

use super::cursor::Cursor;
use super::offers::Offers;
use crate::compile::Program;
use crate::line::Request;
use crate::rulebook::Rulebook;
use crate::syntax::rules::Role;

pub(super) fn offers<'line>(cursor: &Cursor<'line>, request: &Request<'_>) -> Offers<'line> {
    let (scope, typed) = (&cursor.scope, cursor.typed);
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    let before = typed.trim_end_matches(is_in_name);
    let mut offers = Offers::new(typed, before.len());
    let rules = scope.rules_for(request).ok();
    let (rules, world) = (rules.as_deref(), &scope.state.world);
    if let Some(before) = before.strip_suffix('.') {
        let shape = rules.and_then(|rules| match &before[before.trim_end_matches(is_in_name).len()..] {
            "who" => Some(&rules.sheets[scope.kind_of(rules, scope.acting(request, &rules.game))?]),
            "scene" => Some(&rules.scene),
            name => world[world.named(name)?].shape(rules),
        });
        offers.identifiers(shape.iter().flat_map(|shape| shape.fields.values()).map(|field| &*field.identifier));
        return offers;
    }
    match request.built_in().map(|verb| verb.name) {
        Some("roll") => offers.identifiers(["total"]),
        Some("table") => offers.identifiers(["roll", "text"]),
        Some(_) => {}
        None => {
            let program = rules.and_then(|rules| scope.loaded.program(&rules.game).ok());
            offers.identifiers(program.iter().flat_map(|program| likely_facts(program, request)))
        }
    }
    offers.identifiers(["steps", "sum("]);
    if let Some(rules) = rules {
        offers.identifiers(["who.", "scene."]);
        let sheets = world.characters().filter(|(_, sheet)| sheet.game == rules.game);
        let names: Vec<_> = sheets.map(|(_, sheet)| sheet.name.identifier() + ".").collect();
        offers.identifiers(names.iter().map(String::as_str));
    }
    offers
}

/// Facts are not declared, and only playing would tell them for certain.
fn likely_facts<'program>(program: &'program Program, request: &Request<'_>) -> Vec<&'program str> {
    let own =
        program.rules.commands.get(&request.verb.name).and_then(|shape| Rulebook::function_name(Role::Command, shape));
    own.map_or(Vec::new(), |function| program.map_keys(&function))
}
