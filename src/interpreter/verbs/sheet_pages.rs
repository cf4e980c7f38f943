//! What `sheet` and `party` show. On the screen that is for the GM; a file is for the players.

use super::{Reach, Verb};
use crate::diagnostic::{Problem, Result};
use crate::interpreter::export::{Destination, destination};
use crate::interpreter::{Block, Export, Interpreter, Page, Report, Viewer};
use crate::line::Request;
use crate::rulebook::{Field, Rulebook, Type, Value};
use crate::state::{Holder, Sheet, World};
use crate::syntax::command::{Token, covered};

pub(super) const SHEET: Verb = Verb::new(
    "sheet",
    "[NAME | scene] [players | gm] [-o FILE.md | FILE.html] [overwrite]",
    Reach::Game,
    sheet,
    "Show a character's sheet, or the scene. A file leaves out what is secret, unless `gm` is added.",
);
pub(super) const PARTY: Verb = Verb::new(
    "party",
    "[GAME] [players | gm] [-o FILE.md | FILE.html] [overwrite]",
    Reach::Game,
    party,
    "Show every character in a line. A file has each one's sheet too, without what is secret, unless `gm` is added.",
);
pub(super) const READERS: [&str; 2] = ["players", "gm"];

/// A bound this far out only keeps a number in hand, and tells a player nothing.
const DISTANT_BOUND: u64 = 999;

pub(super) fn kind_of(sheet: &Sheet) -> String {
    match &sheet.holder {
        Holder::Character(kind) => format!("{} {kind}", sheet.game),
        _ => sheet.game.to_string(),
    }
}

/// Who will read a page, and where.
struct Audience {
    viewer: Viewer,
    destination: Option<Destination>,
}

impl Audience {
    /// Also gives the tokens before those that it has read. A character's name wins over our words.
    fn read<'line>(tokens: &'line [Token], world: &World) -> Result<(&'line [Token], Self)> {
        let (tokens, destination) = destination(tokens)?;
        let is_name = || covered(tokens).is_some_and(|name| world.named(name.text()).is_some());
        let viewer = |is_gm| if is_gm { Viewer::Gm } else { Viewer::Player };
        Ok(match tokens {
            [rest @ .., last] if READERS.iter().any(|word| last.is(word)) && !is_name() => {
                (rest, Self { viewer: viewer(last.is("gm")), destination })
            }
            _ => (tokens, Self { viewer: viewer(destination.is_none()), destination }),
        })
    }

    fn report(self, mut page: Page, title: &str) -> Result<Report> {
        if self.destination.is_none() {
            return Ok(page.into());
        }
        page.blocks.insert(0, Block::Title(title.to_owned()));
        Export::of_page(page, self.destination).map(Report::Export)
    }
}

fn bounds(declared: &Type) -> String {
    match *declared.required() {
        Type::Number { least, most } if most.unsigned_abs().max(least.unsigned_abs()) < DISTANT_BOUND => {
            format!(" ({least} to {most})")
        }
        Type::Number { most, .. } if most.unsigned_abs() < DISTANT_BOUND => format!(" (at most {most})"),
        _ => String::new(),
    }
}

fn sheet(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let (tokens, audience) = Audience::read(request.tokens, &interpreter.state.world)?;
    let name = covered(tokens);
    let (rules, sheet) = interpreter
        .sheet_named(request, name.as_ref().map(|name| name.text()))
        .map_err(|problem| name.iter().fold(problem, Problem::at))?;
    let mut page = Page::default();
    let fields = interpreter.describe_sheet(&mut page, &rules, sheet, audience.viewer)?;
    let name = interpreter.state.world[sheet].name.shared();
    page.facts = fields.into_iter().map(|(field, value)| (field.identifier.clone(), value)).collect();
    page.facts.entry("name".into()).or_insert(Value::Text(name.clone()));
    audience.report(page, &name)
}

fn party(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let (tokens, audience) = Audience::read(request.tokens, &World::default())?;
    request.none_left(tokens)?;
    let world = interpreter.state.world.clone();
    let is_listed = |(_, sheet): &(usize, &Sheet)| request.game.as_ref().is_none_or(|game| *game == sheet.game);
    let characters: Vec<_> = world.characters().filter(is_listed).collect();
    let (summaries, mut sheets) = (interpreter.summaries(audience.viewer)?, Page::default());
    for (index, sheet) in characters.iter().filter(|_| audience.destination.is_some()) {
        // A character whose game is not loaded is still listed.
        if let Ok(rules) = interpreter.rules(&sheet.game) {
            interpreter.describe_sheet(&mut sheets, &rules, *index, audience.viewer)?;
        }
    }
    let acting = interpreter.state.setup.character.as_ref().filter(|_| audience.destination.is_none());
    let row = |&(index, sheet): &(usize, &Sheet)| {
        let mark = if acting == Some(&sheet.name) { " (acting)" } else { "" };
        [format!("{}{mark}", sheet.name), kind_of(sheet), summaries[index].clone()]
    };
    let empty = "There are no characters yet. Make one with `new GAME NAME`.";
    let mut page = Page::saying(if characters.is_empty() { empty } else { "" });
    page.grid(&[], characters.iter().map(row));
    page.blocks.append(&mut sheets.blocks);
    let names = characters.iter().map(|(_, sheet)| Value::Text(sheet.name.shared()));
    page.facts.insert("names".into(), Value::List(names.collect()));
    let summaries = characters.iter().map(|(index, _)| Value::text(&summaries[*index]));
    page.facts.insert("summaries".into(), Value::List(summaries.collect()));
    audience.report(page, "The party")
}

impl Interpreter {
    /// Every field with its value, but for notes while there are none.
    pub(super) fn fields<'rules>(&self, rules: &'rules Rulebook, sheet: usize) -> Vec<(&'rules Field, Value)> {
        let values = self.state.world.values(rules, sheet);
        values.filter(|(field, value)| !(field.is_built_in && value.is_blank())).collect()
    }

    /// Gives the fields that it shows.
    fn describe_sheet<'rules>(
        &mut self,
        page: &mut Page,
        rules: &'rules Rulebook,
        sheet: usize,
        viewer: Viewer,
    ) -> Result<Vec<(&'rules Field, Value)>> {
        let mut fields = self.fields(rules, sheet);
        fields.retain(|(field, _)| viewer.sees(field));
        page.heading(format!("{}, {}", self.state.world[sheet].name, kind_of(&self.state.world[sheet])));
        self.with_wording(rules, viewer, |wording| {
            let row = |(field, value): &(&Field, Value)| {
                let is_long = matches!(field.declared.item(), Type::Record(_)) || field.is_built_in;
                let words = match value {
                    Value::Number(_) => format!("{value}{}", bounds(&field.declared)),
                    _ if is_long && !value.is_blank() => wording.items(&field.declared, value).join("\n"),
                    _ => value.to_string(),
                };
                [format!("{}{}", field.name, if field.is_secret { " (secret)" } else { "" }), words]
            };
            page.grid(&[], fields.iter().map(row));
        })?;
        Ok(fields)
    }
}
