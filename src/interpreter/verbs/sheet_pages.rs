//! What `sheet` and `party` show.

use super::{Reach, Verb};
use crate::interpreter::request::Request;
use crate::interpreter::{Interpreter, Page, Report};
use crate::rulebook::{Field, Rulebook, Type, Value};
use crate::state::{Holder, Sheet};
use crate::syntax::command::covered;
use crate::syntax::{Problem, Result};

pub(super) const SHEET: Verb =
    Verb::new("sheet", "[NAME | scene]", Reach::Game, sheet, "Show a character's sheet, or the scene.");
pub(super) const PARTY: Verb = Verb::new("party", "[GAME]", Reach::Game, party, "Show every character.");

pub(super) fn kind_of(sheet: &Sheet) -> String {
    match &sheet.holder {
        Holder::Character(kind) => format!("{} {kind}", sheet.game),
        _ => sheet.game.to_string(),
    }
}

fn sheet(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let name = covered(request.tokens);
    let (rules, sheet) = interpreter
        .sheet_named(request, name.as_ref().map(|name| name.text()))
        .map_err(|problem| name.iter().fold(problem, Problem::at))?;
    let (fields, sheet) = (interpreter.fields(&rules, sheet), &interpreter.state.world[sheet]);
    let mut page = Page::default();
    page.heading(format!("{}, {}", sheet.name, kind_of(sheet)));
    let row = |(field, value): &(&Field, Value)| match value {
        Value::List(items) if matches!(items.first(), Some(Value::Record(_))) => {
            [field.name.to_string(), items.iter().map(Value::to_string).collect::<Vec<_>>().join("\n")]
        }
        _ => [field.name.to_string(), value.to_string()],
    };
    page.grid(&[], fields.iter().map(row));
    page.facts = fields.into_iter().map(|(field, value)| (field.identifier.clone(), value)).collect();
    page.facts.entry("name".into()).or_insert(Value::Text(sheet.name.shared()));
    Ok(page.into())
}

fn party(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    request.none_left(request.tokens)?;
    let (mut rows, mut names) = (Vec::new(), Vec::new());
    for (index, sheet) in interpreter
        .state
        .world
        .characters()
        .filter(|(_, sheet)| request.game.as_ref().is_none_or(|game| *game == sheet.game))
    {
        let rules = interpreter.rules(&sheet.game).ok();
        let fields = rules.iter().flat_map(|rules| interpreter.fields(rules, index)).filter(|(field, value)| {
            !value.is_blank() && !matches!(field.declared.item(), Type::Text | Type::Record(_))
        });
        let summary: Vec<String> = fields.map(|(field, value)| format!("{} {value}", field.name)).collect();
        let mark = if interpreter.state.setup.character.as_ref() == Some(&sheet.name) { " (acting)" } else { "" };
        rows.push([format!("{}{mark}", sheet.name), kind_of(sheet), summary.join("; ")]);
        names.push(Value::Text(sheet.name.shared()));
    }
    let mut page =
        Page::saying(if rows.is_empty() { "There are no characters yet. Make one with `new GAME NAME`." } else { "" });
    page.grid(&[], rows);
    page.facts.insert("names".into(), Value::List(names));
    Ok(page.into())
}

impl Interpreter {
    pub(super) fn fields<'rules>(&self, rules: &'rules Rulebook, sheet: usize) -> Vec<(&'rules Field, Value)> {
        let world = &self.state.world;
        world[sheet]
            .shape(rules)
            .into_iter()
            .flat_map(|shape| shape.fields.values())
            .map(|field| (field, world.value(rules, sheet, field)))
            .collect()
    }
}
