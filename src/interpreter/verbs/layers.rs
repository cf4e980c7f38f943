//! Loading homebrew, and changing settings.

use std::path::Path;
use std::sync::Arc;

use super::{Operand, Parameter, Reach, Verb};
use crate::diagnostic::{Name, OddsMistake, Problem, Result, counted, listed};
use crate::interpreter::{Interpreter, Page, Report};
use crate::line::{ODDS_BUDGET, Request};
use crate::load::{LoadedRules, Package};
use crate::rulebook::{Checker, Purpose, Value};
use crate::state::Seat;
use crate::syntax::command::TokenKind;
use crate::syntax::parse_integer;
use crate::syntax::rules::Declaration;

pub(super) const VERBS: [Verb; 4] = [
    Verb::new(
        "load",
        "PATH",
        Reach::Words,
        load,
        "Load a rules file, a folder of them, or a file of tables. Save the file again, and the next line uses it.",
    )
    .taking(&[Parameter::required("PATH", Operand::Path)]),
    Verb::new("unload", "NAME", Reach::Words, unload, "Take a loaded layer away.")
    .taking(&[Parameter::required("NAME", Operand::Layer)]),
    Verb::new(
        "set",
        "[GAME] SETTING=VALUE…",
        Reach::Game,
        set,
        "Change a game's setting, over every layer. `list GAME settings` shows them, and `set odds_budget=10` lets `odds` work for about ten seconds before it samples.",
    )
    .taking(&[Parameter::GAME, Parameter::required("SETTING=VALUE", Operand::Settings).or(&["odds_budget="]).repeated()]),
    Verb::new("unset", "[GAME] SETTING", Reach::Game, unset, "Put a setting back.")
    .taking(&[Parameter::GAME, Parameter::required("SETTING", Operand::ChangedSetting)]),
];

/// How many of a layer's changes `load` lists. Removals are always listed.
const CHANGES_SHOWN: usize = 12;

fn load(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let path = request.text("a file or a folder")?;
    let package = Package::read(&*interpreter.files, Path::new(path.text())).map_err(|problem| problem.at(&path))?;
    interpreter.adopt_rules(interpreter.loaded_rules.with([package.clone()], true)?);
    let mut page = Page::default();
    for layer in &package.layers {
        let Some(game) = layer.game() else {
            let tables: Vec<_> = layer
                .declarations()
                .filter_map(
                    |declaration| {
                        if let Declaration::Table(table) = declaration { Some(&table.name.name) } else { None }
                    },
                )
                .collect();
            page.text(format!(
                "Loaded {}: {}.",
                layer.name,
                if (1..=CHANGES_SHOWN).contains(&tables.len()) {
                    listed(&tables, "and")
                } else {
                    counted(tables.len(), "table")
                }
            ));
            let in_use = interpreter.state.setup.game.as_ref().and_then(|game| interpreter.rules(game).ok());
            if let Some((rules, name)) = in_use.and_then(|rules| {
                Some((rules.clone(), tables.into_iter().find(|name| rules.tables.contains_key(*name))?))
            }) {
                page.text(format!(
                    "{0} keeps its own `{name}`; start the file with `extends {0}` to replace that.",
                    rules.game
                ));
            }
            continue;
        };
        let rules = interpreter.rules(game)?;
        if matches!(layer.purpose, Purpose::Game(_)) {
            page.text(format!("Loaded the game {}. `help {game}` shows its commands.", rules.title));
            continue;
        }
        let changes: Vec<_> = rules
            .amendments
            .iter()
            .filter(|amendment| amendment.layer == layer.name)
            .map(|amendment| &amendment.text)
            .collect();
        let shown: Vec<_> = changes
            .iter()
            .filter(|text| changes.len() <= CHANGES_SHOWN || text.starts_with("removes"))
            .map(|text| [text.to_string()])
            .collect();
        page.text(format!("Loaded {} over {game}, with {}.", layer.name, counted(changes.len(), "change")));
        page.grid(&[], shown);
    }
    package.notes.iter().for_each(|note| page.text(note));
    Ok(page.into())
}

fn unload(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let name = request.text("the name of a layer")?;
    let (path, mut packages) = (Path::new(name.text()), interpreter.loaded_rules.packages.clone());
    let (resolved, stem) =
        (interpreter.files.resolve(path).ok(), Name::new(&path.file_stem().unwrap_or_default().to_string_lossy()));
    let by_name = || {
        packages.iter().rposition(|loaded| {
            loaded.package.name == stem || matches!(&loaded.package.layers[..], [layer] if layer.name == stem)
        })
    };
    let found = packages.iter().position(|loaded| Some(&loaded.package.path) == resolved.as_ref()).or_else(by_name);
    let index = found.ok_or_else(|| {
        Problem::unknown("loaded layer", name.text(), packages.iter().map(|loaded| &loaded.package.name)).at(&name)
    })?;
    let package = packages.remove(index).package;
    let loaded_rules = LoadedRules::new(packages, interpreter.loaded_rules.settings.clone());
    let worked = interpreter.loaded_rules.problems_with(&package.layers).is_empty();
    for loaded in loaded_rules.packages.iter().filter(|_| worked) {
        let needs = |problem: Problem| {
            problem.helped(format!("`{}` needs `{}`; unload that first", loaded.package.name, package.name))
        };
        let shares_game =
            loaded.package.layers.iter().any(|layer| package.layers.iter().any(|gone| gone.game() == layer.game()));
        Problem::gather(if shares_game { loaded_rules.problems_with(&loaded.package.layers) } else { Vec::new() })
            .map_err(needs)?;
    }
    interpreter.state.change_seats(|seat| {
        if seat.game.as_ref().is_some_and(|game| loaded_rules.game_named(game.as_str()).is_none()) {
            *seat = Seat::default();
        }
    });
    interpreter.adopt_rules(loaded_rules);
    Ok(Page::saying(format!("Unloaded {}.", package.name)).into())
}

fn set(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    if let [token] = request.tokens
        && matches!(&token.kind, TokenKind::Named(name, ..) if name.name.matches(ODDS_BUDGET))
    {
        let seconds =
            parse_integer(&token.literal()?.text()).and_then(Result::ok).filter(|seconds| (0..=600).contains(seconds));
        let seconds = seconds.ok_or_else(|| Problem::from(OddsMistake::BadBudget).at(&token.span))?;
        Arc::make_mut(&mut interpreter.state.setup).odds_budget = Some(seconds as u32);
        return Ok(Page::saying(format!(
            "`odds` now works for about {} before it samples.",
            counted(seconds as usize, "second")
        ))
        .into());
    }
    if request.tokens.is_empty() {
        return Err(request.needs("a setting and its value"));
    }
    let form = request.form()?;
    let (rules, fields, bound) = (&form.rules, form.fields(), form.bound.checked()?);
    let checker = Checker::without_sheets(rules);
    let (mut settings, mut page) = (interpreter.loaded_rules.settings.clone(), Page::default());
    for (index, field) in fields.iter().enumerate().filter(|(index, _)| bound.gives(*index)) {
        let value = bound.value(index, field, &checker)?.unwrap_or_default();
        settings.entry(rules.game.clone()).or_default().insert(field.name.clone(), as_written(&value));
        page.text(format!("{} {} → {value}", field.name, field.blank()));
    }
    interpreter.adopt_rules(LoadedRules::new(interpreter.loaded_rules.packages.clone(), settings));
    interpreter.rules(&rules.game).map(|_| page.into())
}

fn as_written(value: &Value) -> String {
    match value {
        Value::Text(text) => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")),
        Value::List(items) => format!("[{}]", items.iter().map(as_written).collect::<Vec<_>>().join(", ")),
        other => other.to_string(),
    }
}

fn unset(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let written = request.text("a setting")?;
    let name = Name::new(written.text());
    if name.matches(ODDS_BUDGET) {
        Arc::make_mut(&mut interpreter.state.setup).odds_budget = None;
        return Ok(Page::saying("`odds` has its usual budget again.").into());
    }
    let game = request
        .game
        .clone()
        .or(interpreter.state.setup.game.clone())
        .ok_or_else(|| interpreter.loaded_rules.no_game("unset", None))?;
    let mut settings = interpreter.loaded_rules.settings.clone();
    let own = settings.entry(game).or_default();
    own.remove(&name).ok_or_else(|| Problem::unknown("changed setting", name.as_str(), own.keys()).at(&written))?;
    settings.retain(|_, own| !own.is_empty());
    interpreter.adopt_rules(LoadedRules::new(interpreter.loaded_rules.packages.clone(), settings));
    Ok(Page::saying(format!("{name} is as the rules have it.")).into())
}

impl Interpreter {
    /// Uses `loaded_rules` from now on, and records in the state what it holds.
    fn adopt_rules(&mut self, loaded_rules: Arc<LoadedRules>) {
        let setup = Arc::make_mut(&mut self.state.setup);
        (setup.layers, setup.settings) =
            (loaded_rules.saved().map(|package| package.path.clone()).collect(), loaded_rules.settings.clone());
        self.loaded_rules = loaded_rules;
    }
}
