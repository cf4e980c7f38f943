//! `help`, for the program, a game or one command. All of a game's help comes from its fields.

use super::{GROUPS, Operand, Parameter, Reach, Verb, list, show};
use crate::diagnostic::{LineMistake, Name, Problem, Result};
use crate::interpreter::{Interpreter, Page, Report};
use crate::line::Request;
use crate::line::usage;
use crate::rulebook::{Field, Rulebook, Shape, Type};

pub(super) const VERBS: [Verb; 4] = [
    Verb::new("help", "[GAME] [COMMAND]", Reach::Game, help, "Explain a game or a command.")
        .taking(&[Parameter::GAME, Parameter::optional("COMMAND", Operand::Verb)]),
    Verb::new(
        "list",
        "[GAME] [WHAT]",
        Reach::Game,
        list::list,
        "List the games and layers, or a game's commands, tables, settings, functions or entries.",
    )
    .taking(&[Parameter::GAME, Parameter::optional("WHAT", Operand::Collection)]),
    Verb::new(
        "show",
        "[GAME] NAME",
        Reach::Game,
        show::show,
        "Show an entry, a table, a setting or a function, with its source and the layer that it came from.",
    )
    .taking(&[Parameter::GAME, Parameter::required("NAME", Operand::Declaration)]),
    Verb::new(
        "run",
        "FILE",
        Reach::Words,
        run,
        "Play a file of commands, one to a line. It stops at the first that fails.",
    )
    .taking(&[Parameter::required("FILE", Operand::Path)]),
];

/// A `run` that stands alone never gets here.
fn run(_: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    request.text("a file")?;
    Err(Problem::from(LineMistake::NestedRun).at(&request.verb.span))
}

fn help(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let mut page = Page::default();
    let game = request.game.clone().or_else(|| interpreter.loaded_rules.game_named(request.tokens.get(1)?.text()));
    let Some(topic) = request.tokens.first().map(|token| token.word()) else {
        match game {
            Some(game) => describe_game(&mut page, &*interpreter.rules(&game)?),
            None => overview(interpreter, &mut page),
        }
        return Ok(page.into());
    };
    let built_in = interpreter.verbs.named(&topic.name);
    let in_use = game.clone().or(interpreter.state.setup.game.clone());
    let games = if game.is_some() || built_in.is_some() { Vec::new() } else { interpreter.loaded_rules.games() };
    let mut names: Vec<String> = interpreter
        .verbs
        .signatures
        .iter()
        .map(|verb| verb.name.to_owned())
        .chain(games.iter().map(Name::to_string))
        .collect();
    for candidates in [in_use.iter().cloned().collect(), games] {
        for rules in candidates.iter().filter_map(|game| interpreter.rules(game).ok()) {
            names.extend(rules.commands.keys().map(Name::to_string));
            rules
                .commands
                .get(&topic.name)
                .into_iter()
                .for_each(|command| describe_command(&mut page, &rules, command));
            if topic.name.matches("new") {
                rules.sheets.values().for_each(|sheet| describe_sheet(&mut page, &rules, sheet));
            }
        }
        if !page.blocks.is_empty() {
            break;
        }
    }
    if let Some(verb) = built_in {
        page.heading(format!("{} {}", verb.name, verb.usage));
        page.text(verb.help);
    }
    if page.blocks.is_empty() {
        return Err(Problem::unknown("command or game", topic.as_str(), names)
            .at(&topic.span)
            .or_helped("`show NAME` explains an entry or a table"));
    }
    Ok(page.into())
}

fn overview(interpreter: &Interpreter, page: &mut Page) {
    page.text("A line is `[NAME] VERB [GAME] ARGUMENT… [as NAME] [rolled FACE…]`, and `;` joins commands. `help VERB` says more about one.");
    if let Some(rules) = interpreter.state.setup.game.as_ref().and_then(|game| interpreter.rules(game).ok()) {
        page.heading(&rules.title);
        list::commands(page, &rules);
    }
    for (title, verbs) in GROUPS {
        page.heading(title);
        page.grid(
            &[],
            verbs.iter().map(|verb| [verb.signature.name.to_owned(), first_sentence(verb.signature.help).to_owned()]),
        );
    }
    page.text(format!(
        "The games are {}. `help GAME` shows a game's commands.",
        crate::diagnostic::listed(interpreter.loaded_rules.games(), "and")
    ));
}

pub(super) fn first_sentence(text: &str) -> &str {
    text.split_once(". ").map_or(text.trim_end_matches('.'), |(first, _)| first)
}

fn describe_game(page: &mut Page, rules: &Rulebook) {
    page.heading(&rules.title);
    rules.credits.iter().for_each(|credit| page.text(credit));
    list::commands(page, rules);
    page.text(format!("`help {0} COMMAND` shows what one takes, `help new {0}` how to make a character, and `list {0}` what else there is.", rules.game));
}

pub(in crate::interpreter) fn describe_command(page: &mut Page, rules: &Rulebook, command: &Shape) {
    page.heading(format!("{} {}", command.name.typed(), rules.game));
    page.text(&command.help);
    page.code(
        [command.name.typed(), rules.game.to_string()]
            .into_iter()
            .chain(usage(command.fields.values()))
            .collect::<Vec<_>>()
            .join(" "),
    );
    describe_fields(page, rules, command.fields.values());
}

fn describe_sheet(page: &mut Page, rules: &Rulebook, sheet: &Shape) {
    let creation = rules.creations.get(&sheet.name);
    page.heading(format!("new {} {} NAME", rules.game, sheet.name.typed()));
    page.text(&sheet.help);
    creation.iter().for_each(|creation| page.text(&creation.help));
    describe_fields(page, rules, creation.into_iter().chain([sheet]).flat_map(|shape| shape.fields.values()));
}

pub(in crate::interpreter) fn describe_fields<'rules>(
    page: &mut Page,
    rules: &Rulebook,
    fields: impl Iterator<Item = &'rules Field>,
) {
    let row = |field: &Field| {
        let takes = match (&field.declared, field.declared.item()) {
            (Type::Flag, _) => String::new(),
            (declared, Type::Entry(_)) if declared.words(rules).len() <= 16 => {
                format!(
                    "{}{}",
                    if declared.is_list() { "any of " } else { "" },
                    crate::diagnostic::listed(declared.words(rules), "or")
                )
            }
            (declared, _) => declared.wanted(rules),
        };
        let default = field
            .default
            .as_ref()
            .filter(|default| !default.is_blank())
            .map(|default| format!("{default} unless given"));
        let details: Vec<String> =
            [Some(takes), default].into_iter().flatten().filter(|part| !part.is_empty()).collect();
        let details = if details.is_empty() { String::new() } else { format!("({})", details.join("; ")) };
        [field.name.to_string(), format!("{} {details}", field.help).trim().to_owned()]
    };
    page.grid(&[], fields.map(row));
}
