//! `check`, and the verbs that write rules files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Destination, Operand, Parameter, Reach, Verb, destination};
use crate::diagnostic::{
    CampaignMistake, Cause, LineMistake, Name, Notice, Problem, Result, RulesMistake, Span, counted,
};
use crate::interpreter::{Interpreter, Page, Report};
use crate::line::Request;
use crate::load::{Loaded, LoadedRules, Package, bundled_files, bundled_games, bundled_package, convert};
use crate::rulebook::{Layer, Purpose, Value, read_text, storage_problem};
use crate::syntax::command::{covered, parse_line};
use crate::syntax::rules::Declaration;

pub(super) const VERBS: [Verb; 4] = [
    Verb::new(
        "check",
        "PATH…",
        Reach::Words,
        check,
        "Find every mistake in a rules file, and run its tests. Several paths stack in order. A bundled game's name checks that game.",
    )
    .taking(&[Parameter::GAME, Parameter::required("PATH", Operand::Path).repeated()]),
    Verb::new(
        "init",
        "[GAME | game] [PATH]",
        Reach::Game,
        init,
        "Write a small file to start from. `init GAME FILE` starts homebrew for that game, and `init game FOLDER` a new game.",
    )
    .taking(&[Parameter::GAME, Parameter::word("game", &["game"]), Parameter::optional("PATH", Operand::Path)]),
    Verb::new(
        "eject",
        "GAME | LAYER FOLDER",
        Reach::Game,
        eject,
        "Copy a game or a loaded layer out, to read or edit. Loading the copy replaces a game, or a layer whose file is gone.",
    )
    .taking(&[Parameter::required("GAME", Operand::Game), Parameter::optional("LAYER", Operand::Layer), Parameter::required("FOLDER", Operand::Path)]),
    Verb::new(
        "import",
        "FILE [-o FILE.rules] [overwrite]",
        Reach::Words,
        import,
        "Turn tables from Markdown, CSV, text, Foundry or Tracery into a rules file.",
    )
    .taking(&[Parameter::required("FILE", Operand::Path), Parameter::OUTPUT]),
];

/// The game that `init` starts homebrew for when none is named or in use.
const FIRST_GAME: &str = include_str!("../../../rulesets/first-game.txt");

fn check(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    if interpreter.is_testing || request.tokens.is_empty() {
        return Err(if interpreter.is_testing {
            Problem::from(RulesMistake::CheckInTest)
        } else {
            request.needs("a file, a folder or a game")
        });
    }
    let mut problems = Vec::new();
    // Homebrew that happens to be loaded would change the answers, so only what is needed stays.
    let is_needed = |loaded: &&Loaded| {
        !loaded.is_saved || loaded.package.layers.iter().any(|layer| matches!(layer.purpose, Purpose::Game(_)))
    };
    let packages = interpreter
        .loaded_rules
        .packages
        .iter()
        .filter(is_needed)
        .map(|loaded| Loaded { is_saved: false, ..loaded.clone() });
    let mut loaded_rules = LoadedRules::new(packages.collect(), Default::default());
    let (mut page, mut passed) = (Page::default(), 0);
    for token in request.tokens {
        let (word, before) = (token.inside_quotes(), problems.len());
        let is_file = interpreter.files.stamp(Path::new(word.text())).is_some();
        let package = match bundled_games().find(|game| Name::new(game).matches(word.text()) && !is_file) {
            Some(game) => bundled_package(game, true, &mut problems),
            None => Package::read_leniently(&*interpreter.files, Path::new(word.text()), &mut problems)
                .map_err(|problem| problem.at(&word))?,
        };
        package.notes.iter().for_each(|note| page.text(note));
        let whole = loaded_rules.with_unchecked(Arc::new(package.clone()), false);
        problems.extend(whole.problems_with(&package.layers));
        // Each layer's tests see the layers up to it, and not those that build on it.
        for (index, layer) in package.layers.iter().enumerate().filter(|_| problems.len() == before).collect::<Vec<_>>()
        {
            let up_to = Package { layers: package.layers[..=index].to_vec(), stamps: Vec::new(), ..package.clone() };
            let own = if index + 1 == package.layers.len() {
                whole.clone()
            } else {
                loaded_rules.with_unchecked(Arc::new(up_to), false)
            };
            passed += interpreter.test_layer(&own.frozen(), layer, &mut problems)?;
            let rules = layer.game().and_then(|game| whole.rules(game).ok());
            let side_effects = rules
                .iter()
                .flat_map(|rules| &rules.amendments)
                .filter(|change| change.is_side_effect && change.layer == layer.name);
            side_effects.for_each(|change| page.text(format!("{} also {}.", layer.name, change.text)));
        }
        loaded_rules = whole;
    }
    Problem::gather(problems)?;
    page.text(format!("No mistakes found. {} passed.", counted(passed, "test")));
    page.facts.insert("tests".into(), Value::Number(passed as i64));
    Ok(page.into())
}

impl Interpreter {
    /// Runs the layer's tests and its charts' queries, and gives how many tests passed.
    fn test_layer(&self, loaded_rules: &Arc<LoadedRules>, layer: &Layer, problems: &mut Vec<Problem>) -> Result<usize> {
        let mut passed = 0;
        for declaration in layer.declarations() {
            let ran = match declaration {
                Declaration::Test(test) => {
                    self.scratch(loaded_rules, layer.game()).run_test(test).map(|()| passed += 1)
                }
                Declaration::Chart(chart) => {
                    self.scratch(loaded_rules, layer.game()).chart_odds(&chart.query).map(drop)
                }
                _ => continue,
            };
            match ran {
                Err(problem) if matches!(problem.cause(), Cause::Cancelled) => return Err(problem),
                ran => problems.extend(ran.err()),
            }
        }
        Ok(passed)
    }

    /// Runs the line of a `chart`, which has to end in a query.
    pub(in crate::interpreter) fn chart_odds(mut self, line: &Span) -> Result<crate::interpreter::Odds> {
        match self.transact(&parse_line(line)?)?.pop() {
            Some(Report::Odds(odds)) => Ok(odds),
            _ => Err(Problem::from(RulesMistake::ChartWithoutOdds).at(line).helped("start it with `odds`")),
        }
    }

    /// Writes every file or, if any is there already, none.
    fn write_new(&self, files: &[(PathBuf, String)]) -> Result<()> {
        if let Some((path, _)) = files.iter().find(|(path, _)| self.files.stamp(path).is_some()) {
            return Err(
                storage_problem("write", path, &std::io::ErrorKind::AlreadyExists.into()).helped("choose another name")
            );
        }
        files.iter().try_for_each(|(path, text)| {
            self.files.write(path, text.as_bytes(), false).map_err(|error| storage_problem("write", path, &error))
        })
    }
}

fn init(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    // At a table, `init` is as likely to be short for initiative.
    let is_for_initiative = |words: &Span| {
        interpreter.state.world.named(words.text()).is_some() || crate::syntax::dice::parse(words).is_ok()
    };
    if covered(request.tokens).map_or(request.game.is_none(), |words| is_for_initiative(&words)) {
        return Err(Problem::from(LineMistake::InitWithoutSubject)
            .at(&request.verb.span)
            .helped("write `init GAME FILE` for homebrew, or `init game FOLDER` for a new game"));
    }
    let (is_game, is_layer) = ["game", "layer"]
        .map(|word| request.game.is_none() && request.tokens.first().is_some_and(|token| token.is(word)))
        .into();
    let mut tokens = &request.tokens[usize::from(is_game || is_layer)..];
    let named = tokens.first().and_then(|token| interpreter.loaded_rules.game_named(token.text())).filter(|_| is_layer);
    tokens = &tokens[usize::from(named.is_some())..];
    let path =
        PathBuf::from(covered(tokens).as_ref().map_or(if is_game { "mygame" } else { "homebrew.rules" }, Span::text));
    if is_game {
        let title = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let name: String = title
            .chars()
            .filter(|character| character.is_alphanumeric())
            .skip_while(|first| !first.is_alphabetic())
            .flat_map(char::to_lowercase)
            .collect();
        let name =
            if name.is_empty() || interpreter.loaded_rules.game_named(&name).is_some() { "mygame" } else { &name };
        let file = if path.extension().is_some_and(|extension| extension == "rules") {
            path.clone()
        } else {
            path.join(format!("{name}.rules"))
        };
        interpreter.write_new(&[(file.clone(), include_str!("../starters/game.rules").replace("GAME", name))])?;
        return Ok(Page::saying(format!(
            "Wrote {}. Try `load {}`, then `attempt {name} skill=2`.",
            file.display(),
            path.display()
        ))
        .into());
    }
    let game = named.or(request.game.clone()).or(interpreter.state.setup.game.clone());
    let rules = interpreter.rules(&game.unwrap_or_else(|| Name::new(FIRST_GAME.trim())))?;
    let setting = rules
        .settings
        .fields
        .values()
        .next()
        .map_or("NAME = VALUE".to_owned(), |setting| format!("{} = {}", setting.name, setting.blank()));
    let path = if path.extension().is_none() { path.with_extension("rules") } else { path };
    let text =
        include_str!("../starters/layer.rules").replace("GAME", rules.game.as_str()).replace("SETTING", &setting);
    interpreter.write_new(&[(path.clone(), text)])?;
    Ok(Page::saying(format!(
        "Wrote {0}, homebrew for {1}. Try `load {0}`, then `table {2} omen`.",
        path.display(),
        rules.title,
        rules.game
    ))
    .into())
}

fn eject(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let name = request.game.clone().or_else(|| Some(request.tokens.first()?.word().name));
    let is_named = |package: &&Package| {
        Some(&package.name) == name.as_ref() || package.layers.iter().any(|layer| Some(&layer.name) == name.as_ref())
    };
    let bundled = request.game.iter().flat_map(|game| bundled_files(game.key()));
    let mut texts: Vec<(&str, &str)> = bundled.collect();
    let packages = interpreter.loaded_rules.packages.iter().map(|loaded| &*loaded.package);
    let package = packages.rev().find(is_named).filter(|_| texts.is_empty());
    texts.extend(package.iter().flat_map(|package| package.texts.iter()).map(|(name, text)| (&**name, &**text)));
    if texts.is_empty() {
        return Err(match name.filter(|_| package.is_some()) {
            Some(name) => Problem::from(CampaignMistake::NoCopyOfLayer { name: name.to_string() }),
            None => interpreter.loaded_rules.no_game("eject", request.tokens.first()),
        });
    }
    let folder = covered(&request.tokens[usize::from(request.game.is_none())..]);
    let folder = PathBuf::from(folder.ok_or_else(|| request.needs("a folder to copy into"))?.text());
    let files: Vec<_> = texts.iter().map(|(name, text)| (folder.join(name), (*text).to_owned())).collect();
    interpreter.write_new(&files)?;
    // A layer of one file replaces the old one only under the same name.
    let own_file = package.and_then(|package| texts.iter().find(|(name, _)| package.path.ends_with(name)));
    let to_load = own_file.map_or(folder.clone(), |(name, _)| folder.join(name));
    let (count, folder, to_load) = (counted(files.len(), "file"), folder.display(), to_load.display());
    Ok(Page::saying(format!("Wrote {count} to {folder}. `load {to_load}` plays the copy.")).into())
}

fn import(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let (tokens, destination) = destination(request.tokens)?;
    let written = covered(tokens).ok_or_else(|| request.needs("a file of tables"))?;
    let path = Path::new(written.text());
    let imported = convert(path, &read_text(&*interpreter.files, path).map_err(|problem| problem.at(&written))?)?;
    Arc::<LoadedRules>::default()
        .with([Package::from_text(&path.with_extension("rules").to_string_lossy(), &imported.rules)?], false)?;
    interpreter.notices.extend(
        imported
            .notes
            .iter()
            .map(|note| Problem::from(Notice::ImportNote { file: path.display().to_string(), note: note.to_string() })),
    );
    let mut page = Page::default();
    page.facts.insert("tables".into(), Value::List(imported.tables.iter().map(Value::text).collect()));
    match destination {
        None => page.code(imported.rules),
        Some(Destination { path, overwrite, .. }) => {
            interpreter
                .files
                .write(&path, imported.rules.as_bytes(), overwrite)
                .map_err(|error| storage_problem("write", &path, &error))?;
            page.text(format!("Wrote {} to {}.", counted(imported.tables.len(), "table"), path.display()));
        }
    }
    Ok(page.into())
}
