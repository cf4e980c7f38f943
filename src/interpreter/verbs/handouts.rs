//! Things to hand out: a book of a game, and single tables for other tools.

use super::help::{describe_command, describe_fields};
use super::{Parameter, Reach, Verb, destination, list, show};
use crate::diagnostic::{Problem, Result};
use crate::import::ExportedTable;
use crate::interpreter::{Block, Export, FileFormat, Interpreter, Page, Report};
use crate::line::Request;
use crate::load::loose_tables;
use crate::rulebook::Rulebook;

pub(super) const VERBS: [Verb; 1] = [Verb::new(
    "book",
    "[GAME] [-o FILE.html | FILE.md] [overwrite]",
    Reach::Game,
    book,
    "Write a handout of a game with your homebrew. It is one HTML page or one Markdown file; without `-o`, the Markdown is printed.",
)
    .taking(&[Parameter::GAME, Parameter::OUTPUT])];

fn book(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let (extra, destination) = destination(request.tokens)?;
    let loose = interpreter.rules(&loose_tables())?;
    let mut page = Page::default();
    let has_game = request.game.is_some() || interpreter.state.setup.game.is_some();
    if !has_game && !loose.tables.is_empty() && extra.is_empty() {
        page.blocks.push(Block::Title("Tables".to_owned()));
        tables(&mut page, "Your tables", &loose);
        return Export::of_page(page, destination).map(Report::Export);
    }
    let rules = interpreter.rules_for(request)?;
    request.none_left(extra)?;
    page.blocks.push(Block::Title(rules.title.clone()));
    describe_homebrew(&mut page, &rules);
    for (kind, entries) in rules.kinds.values().zip(&rules.entries).filter(|(_, entries)| !entries.is_empty()) {
        page.blocks.push(Block::Section(kind.name.to_string()));
        page.text(&kind.help);
        entries.values().for_each(|entry| show::describe_entry(&mut page, entry.name.to_string(), kind, entry));
    }
    section(&mut page, "Commands", rules.commands.values(), |page, command| describe_command(page, &rules, command));
    section(&mut page, "Sheets", rules.sheets.values(), |page, sheet| {
        page.heading(sheet.name.as_str());
        page.text(&sheet.help);
        describe_fields(page, &rules, sheet.fields.values());
    });
    tables(&mut page, "Tables", &rules);
    tables(&mut page, "Your tables", &loose);
    section(&mut page, "Settings", rules.settings.fields.first(), |page, _| list::settings(page, &rules));
    let loaded = interpreter.loaded_rules.frozen();
    let chart = |chart: &crate::syntax::rules::Chart| {
        Ok(Block::Chart(chart.title.clone(), interpreter.scratch(&loaded, Some(&rules.game)).chart_odds(&chart.query)?))
    };
    // Homebrew may have removed what one of the game's own charts asks about.
    let (charts, failed): (Vec<_>, Vec<_>) = rules.charts.iter().map(chart).partition(Result::is_ok);
    for problem in failed.into_iter().filter_map(Result::<Block>::err) {
        if matches!(problem.cause(), crate::diagnostic::Cause::Cancelled) {
            return Err(problem);
        }
        interpreter.notices.push(problem.helped("this chart is left out of the handout"));
    }
    section(&mut page, "Odds", charts.into_iter().flatten(), |page, chart| page.blocks.push(chart));
    section(&mut page, "Credits", &rules.credits, |page, credit| page.text(credit));
    Export::of_page(page, destination).map(Report::Export)
}

fn tables(page: &mut Page, title: &str, rules: &Rulebook) {
    section(page, title, rules.tables.values(), |page, table| {
        page.heading(table.name.as_str());
        show::describe_table(page, table);
    });
}

/// Adds a section, unless it would be empty.
fn section<T>(
    page: &mut Page,
    title: &str,
    items: impl IntoIterator<Item = T>,
    mut describe: impl FnMut(&mut Page, T),
) {
    for (index, item) in items.into_iter().enumerate() {
        page.blocks.extend((index == 0).then(|| Block::Section(title.to_owned())));
        describe(page, item);
    }
}

fn describe_homebrew(page: &mut Page, rules: &Rulebook) {
    let mut amendments: Vec<_> = rules.amendments.iter().collect();
    amendments.sort_by_cached_key(|amendment| rules.amendments.iter().position(|first| first.layer == amendment.layer));
    section(
        page,
        "What the homebrew changes",
        amendments.chunk_by(|one, other| one.layer == other.layer),
        |page, changes| {
            let layer = &changes[0].layer;
            page.heading(layer.as_str());
            page.blocks.push(Block::List(changes.iter().map(|change| change.text.clone()).collect()));
            for definition in rules.functions.iter().filter(|definition| definition.layer == *layer) {
                page.text(&definition.function.help);
                page.text(rules.owner_of(definition).map_or(String::new(), |owner| format!("For {owner}:")));
                page.code(definition.function.span.text());
            }
        },
    );
}

/// `export table …`, given the words after `table`.
pub(super) fn export_table(
    interpreter: &mut Interpreter,
    request: &Request<'_>,
    tokens: &[crate::syntax::command::Token],
) -> Result<Report> {
    let (tokens, destination) = destination(tokens)?;
    let game =
        tokens.first().filter(|_| tokens.len() > 1).and_then(|token| interpreter.loaded_rules.game_named(token.text()));
    let tokens = &tokens[usize::from(game.is_some())..];
    let (rules, table, rest) = interpreter.find_table(&Request { game, ..request.clone() }, tokens)?;
    let formats = [
        ("markdown", FileFormat::Markdown),
        ("md", FileFormat::Markdown),
        ("csv", FileFormat::Csv),
        ("foundry", FileFormat::Json),
        ("json", FileFormat::Json),
    ];
    let named = rest.first().map(|word| {
        let found = formats.iter().find(|(name, _)| word.is(name)).map(|(_, format)| *format);
        found.ok_or_else(|| Problem::unknown("format", word.text(), ["markdown", "csv", "foundry"]).at(&word.span))
    });
    request.none_left(rest.get(1..).unwrap_or_default())?;
    let format = named.unwrap_or_else(|| {
        FileFormat::of(destination.as_ref(), &[FileFormat::Markdown, FileFormat::Csv, FileFormat::Json])
    })?;
    Ok(Report::Export(Export::of_table(
        ExportedTable::new(&rules.tables[table], format == FileFormat::Json)?,
        format,
        destination,
    )))
}
