//! `list`: what there is.

use super::help::first_sentence;
use crate::diagnostic::{Name, NameMap, Problem, Result, counted};
use crate::interpreter::{Block, Interpreter, Page, Report};
use crate::line::Request;
use crate::load::loose_tables;
use crate::rulebook::{Entry, Purpose, Rulebook, Shape, Type, Value};

type Lister = fn(&mut Page, &Rulebook);

const TOPICS: [(&str, Lister); 5] =
    [("commands", commands), ("tables", tables), ("settings", settings), ("functions", functions), ("sheets", sheets)];

pub(super) fn list(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let mut page = Page::default();
    let topic = crate::syntax::command::covered(request.tokens);
    let name = Name::new(topic.as_ref().map_or("", |topic| topic.text()));
    match (name.key(), &request.game) {
        ("" | "games", None) => {
            let title = |game: &Name| {
                interpreter
                    .rules(game)
                    .map_or("(its rules have a mistake; `check` them)".to_owned(), |rules| rules.title.clone())
            };
            page.grid(&[], interpreter.loaded_rules.games().iter().map(|game| [game.to_string(), title(game)]));
            if topic.is_none() && !interpreter.loaded_rules.packages.is_empty() {
                page.heading("Loaded");
                layers(interpreter, &mut page);
            }
        }
        ("layers", _) => layers(interpreter, &mut page),
        ("tables", None) => {
            let loose = interpreter.rules(&loose_tables())?;
            let games = if interpreter.state.setup.game.is_some() || !loose.tables.is_empty() {
                interpreter.state.setup.game.iter().cloned().collect()
            } else {
                interpreter.loaded_rules.games()
            };
            tables(&mut page, &loose);
            for game in games {
                let rules = interpreter.rules(&game)?;
                page.heading(&rules.title);
                tables(&mut page, &rules);
            }
        }
        _ => {
            let rules = interpreter.rules_for(request)?;
            list_in_game(&mut page, &rules, &name).map_err(|problem| topic.iter().fold(problem, Problem::at))?;
        }
    }
    if page.blocks.is_empty() {
        page.text("There are none.");
    }
    let rows = page.blocks.iter().flat_map(|block| if let Block::Grid { rows, .. } = block { &rows[..] } else { &[] });
    let names = rows.map(|row| Value::text(&row[0])).collect();
    page.facts.insert("names".into(), Value::List(names));
    Ok(page.into())
}

fn list_in_game(page: &mut Page, rules: &Rulebook, topic: &Name) -> Result<()> {
    // Enough for `arcana`, `abilities` and `knives` to find their kinds.
    let is_plural_of = |kind: &Name| {
        let shared = kind.key().chars().zip(topic.key().chars()).take_while(|(first, second)| first == second).count();
        shared >= 2 && shared + 2 >= kind.key().chars().count() && shared + 3 >= topic.key().chars().count()
    };
    if topic.key().is_empty() {
        page.heading(&rules.title);
        commands(page, rules);
        page.heading("Also");
        let kinds = rules
            .kinds
            .keys()
            .zip(&rules.entries)
            .map(|(kind, entries)| [kind.to_string(), crate::diagnostic::listed(entries.keys(), "and")]);
        let counts = [
            ("tables", rules.tables.len(), "table"),
            ("settings", rules.settings.fields.len(), "setting"),
            ("functions", rules.functions.len(), "function"),
        ];
        page.grid(
            &[],
            kinds.chain(counts.map(|(topic, count, noun)| {
                [topic.to_owned(), format!("{}: `list {} {topic}`", counted(count, noun), rules.game)]
            })),
        );
    } else if let Some((_, list)) =
        TOPICS.iter().find(|(name, _)| name.starts_with(topic.key()) && name.len() <= topic.key().len() + 1)
    {
        list(page, rules);
    } else if let Some(kind) = rules.kinds.get_index_of(topic).or_else(|| rules.kinds.keys().position(is_plural_of)) {
        page.grid(
            &[],
            rules.entries[kind].values().map(|entry| [entry.name.to_string(), summary(&rules.kinds[kind], entry)]),
        );
    } else {
        return Err(Problem::unknown(
            format_args!("list in {}", rules.game),
            topic.as_str(),
            TOPICS.map(|(name, _)| name).into_iter().chain(rules.kinds.keys().map(Name::as_str)),
        ));
    }
    Ok(())
}

fn layers(interpreter: &Interpreter, page: &mut Page) {
    let row = |loaded: &crate::load::Loaded| {
        let purposes = loaded.package.layers.iter().map(|layer| match &layer.purpose {
            Purpose::Game(game) => format!("the game {}", game.name),
            Purpose::Extends(game) => format!("over {}", game.name),
            Purpose::Tables => "tables".to_owned(),
        });
        let mut purposes: Vec<String> = purposes.collect();
        purposes.dedup();
        [
            loaded.package.name.to_string(),
            if purposes.is_empty() { "cannot be read".to_owned() } else { purposes.join(", ") },
            if loaded.is_saved && !loaded.package.is_on_disk() && !loaded.package.layers.is_empty() {
                "kept in the campaign".to_owned()
            } else {
                loaded.package.path.display().to_string()
            },
        ]
    };
    page.grid(&[], interpreter.loaded_rules.packages.iter().map(row));
}

fn shapes(page: &mut Page, shapes: &NameMap<Shape>) {
    page.grid(&[], shapes.values().map(|shape| [shape.name.typed(), first_sentence(&shape.help).to_owned()]));
}

pub(super) fn commands(page: &mut Page, rules: &Rulebook) {
    shapes(page, &rules.commands);
}

fn sheets(page: &mut Page, rules: &Rulebook) {
    shapes(page, &rules.sheets);
}

fn tables(page: &mut Page, rules: &Rulebook) {
    let row = |table: &crate::rulebook::Table| {
        let dice = table.dice.as_ref().map_or_else(
            || if table.is_chart() { "chart".to_owned() } else { counted(table.rows.len(), "row") },
            |dice| dice.to_string(),
        );
        [table.name.to_string(), dice, first_sentence(&table.help).to_owned()]
    };
    page.grid(&[], rules.tables.values().map(row));
}

pub(in crate::interpreter) fn settings(page: &mut Page, rules: &Rulebook) {
    page.grid(
        &[],
        rules
            .settings
            .fields
            .values()
            .map(|setting| [setting.name.to_string(), setting.blank().to_string(), setting.help.clone()]),
    );
}

fn functions(page: &mut Page, rules: &Rulebook) {
    let mut seen = std::collections::BTreeSet::new();
    let originals = rules
        .functions
        .iter()
        .filter(|definition| definition.summary_of.is_none())
        .map(|definition| &definition.function)
        .filter(|function| seen.insert(function.name.as_str()));
    page.grid(&[], originals.map(|function| [function.signature(), function.help.clone()]));
}

/// The entry's longest text, if that reads as a sentence.
pub(super) fn description<'rules>(kind: &Shape, entry: &'rules Entry) -> Option<&'rules Value> {
    let texts = kind.fields.values().zip(&entry.values).filter(|(field, _)| field.declared == Type::Text);
    texts
        .map(|(_, value)| value)
        .max_by_key(|value| value.to_string().len())
        .filter(|value| value.to_string().ends_with(['.', '!', '?']))
}

fn summary(kind: &Shape, entry: &Entry) -> String {
    let fields = kind.fields.values().zip(&entry.values).filter(|(_, value)| !value.is_blank());
    match description(kind, entry) {
        Some(text) => first_sentence(&text.to_string()).to_owned(),
        None => fields.map(|(field, value)| format!("{}: {value}", field.name)).collect::<Vec<_>>().join("; "),
    }
}
