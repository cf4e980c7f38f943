//! Making, choosing and changing characters.

use std::sync::Arc;

use super::rename::RENAME;
use super::sheet_pages::{PARTY, SHEET, kind_of};
use super::{Operand, Parameter, Reach, Verb};
use crate::diagnostic::{LineMistake, Name, Problem, Result};
use crate::interpreter::{Interpreter, Page, Report};
use crate::line::{Request, Subject, Target};
use crate::play::{Action, Edit};
use crate::rulebook::{Field, Rulebook, Value};
use crate::state::{Holder, Sheet};
use crate::syntax::command::{RESERVED_WORDS, Token, TokenKind};
use crate::syntax::rules::Role;

const READER: Parameter = Parameter::word("players | gm", &super::sheet_pages::READERS);

pub(super) const VERBS: [Verb; 8] = [
    Verb::new("use", "GAME", Reach::Words, use_game, "Choose a game, so that its name can be left out. `use none` chooses none.")
    .taking(&[Parameter::required("GAME", Operand::Game).or(&["none"])]),
    Verb::new("new", "[GAME] [SHEET] NAME [FIELD=VALUE]…", Reach::Play, new, "Make a character, who then acts. `help new GAME` shows what the game's sheets take.")
    .taking(&[Parameter::GAME, Parameter::required("[SHEET] NAME [FIELD=VALUE]…", Operand::NewSheet)]).with_odds(prepare_new),
    Verb::new("as", "NAME", Reach::Words, act_as, "Choose who acts. `as nobody` goes back to the stand-in, and a name before a command, or `as NAME` after it, is for that command only. The start of a name will do.")
    .taking(&[Parameter::required("NAME", Operand::Character).or(&["nobody"])]),
    SHEET.taking(&[Parameter::optional("NAME | scene", Operand::Character).or(&["scene"]), READER, Parameter::OUTPUT]),
    PARTY.taking(&[Parameter::GAME, READER, Parameter::OUTPUT]),
    RENAME,
    Verb::new("edit", "[NAME | scene] FIELD=VALUE…", Reach::Play, edit,
        "Change a sheet by hand. `+1hp` and `hp-=2` add and subtract, `gear+=rope` and `gear-=rope` change a list, and `none` empties a field.")
    .taking(&[Parameter::required("[NAME | scene] FIELD=VALUE…", Operand::SheetFields)])
    .with_odds(prepare_edit),
    Verb::new("delete", "NAME", Reach::Words, delete, "Remove a character.")
    .taking(&[Parameter::required("NAME", Operand::Character)]),
];

fn use_game(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let name = request.text("a game")?;
    let game = interpreter.loaded_rules.game_named(name.text());
    if game.is_none() && !name.text().eq_ignore_ascii_case("none") {
        return Err(Problem::unknown("game", name.text(), interpreter.loaded_rules.games()).at(&name));
    }
    let title = game
        .as_ref()
        .map(|game| interpreter.rules(game))
        .transpose()?
        .map(|rules| format!("Playing {}. `help {}` shows its commands.", rules.title, rules.game));
    let setup = Arc::make_mut(&mut interpreter.state.setup);
    if setup.game != game {
        (setup.game, setup.character) = (game, None);
    }
    Ok(Page::saying(title.unwrap_or_else(|| "No game is in use.".to_owned())).into())
}

fn act_as(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let name = request.text("a character's name, or `nobody`")?;
    if name.text().eq_ignore_ascii_case("nobody") {
        Arc::make_mut(&mut interpreter.state.setup).character = None;
        return Ok(Page::saying("The stand-in acts.").into());
    }
    let sheet = interpreter.state.world.character(name.text()).map_err(|problem| problem.at(&name))?;
    interpreter.activate(sheet);
    Ok(Page::saying(format!("{} acts.", interpreter.state.world[sheet].name)).into())
}

fn prepare_new(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Action> {
    let form = request.form()?;
    let (rules, Subject::New { kind, name }) = (&form.rules, &form.subject) else {
        unreachable!("`new` takes a new sheet")
    };
    let shape = &rules.sheets[*kind];
    let creation = rules.creations.get_full(&shape.name);
    match name {
        Some(name) => interpreter.check_new_name(&name.name).map_err(|problem| problem.at(&name.span))?,
        None if creation.is_none() || request.tokens.len() == form.leading => return Err(request.needs("a name")),
        None => {}
    }
    let bound = form.bound.checked()?;
    let mut sheet =
        Sheet::new(name.as_ref().map_or("", |name| name.as_str()), &rules.game, Holder::Character(shape.name.clone()));
    // Every default is written down, so that a later change of rules leaves this character as it is.
    sheet.fields = shape.fields.values().map(|field| (field.name.clone(), field.blank())).collect();
    let sheet = interpreter.state.world.add(sheet);
    if *kind == 0 {
        interpreter.activate(sheet);
    }
    let context = interpreter.context(rules, Some(sheet))?;
    let options = creation.map_or(0, |(.., creation)| creation.fields.len());
    let creation =
        creation.map(|(index, ..)| interpreter.call(context.clone(), Role::Creation, index, form)).transpose()?;
    let own = |edit: &Edit| Some(Edit { field: edit.field.checked_sub(options)?, ..edit.clone() });
    let edits = bound.edits.iter().filter_map(own).collect();
    Ok(Action::Edit { context, sheet, edits, is_new: true, creation })
}

fn new(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let action = prepare_new(interpreter, request)?;
    let (mut outcome, name) = interpreter.play_action(&action, request)?;
    let Action::Edit { context, sheet, .. } = action else { unreachable!("`new` prepares an edit") };
    let rules = context.rules().clone();
    let world = &interpreter.state.world;
    let was_active = interpreter.state.setup.character.as_ref() == Some(&world[sheet].name);
    if let Some(name) = name.filter(|name| *name != world[sheet].name) {
        interpreter.check_new_name(&name)?;
        interpreter.state.world.sheet_mut(sheet).name = name;
    }
    let name = interpreter.state.world[sheet].name.clone();
    if name.key().is_empty() {
        return Err(request.needs("a name"));
    }
    if was_active {
        interpreter.activate(sheet);
    }
    let fields = interpreter.fields(&rules, sheet);
    if let Some((field, _)) = fields.iter().find(|(field, value)| *value == Value::Nothing && field.default.is_none()) {
        return Err(Problem::from(LineMistake::MissingField { name: name.to_string(), field: field.name.to_string() })
            .helped(format!("add `{}=…` with {}", field.name, field.declared.wanted(&rules))));
    }
    let own = |change: &crate::state::Change| change.who.is_empty() || name.matches(&change.who);
    let concealed: Vec<String> = outcome
        .changes
        .extract_if(.., |change| own(change))
        .filter(|change| change.concealed)
        .map(|change| change.field)
        .collect();
    let is_told =
        |(field, _): &&(&Field, Value)| !field.is_secret && !concealed.iter().any(|name| field.name.matches(name));
    let news = interpreter.with_wording(&rules, crate::interpreter::Viewer::Player, |wording| {
        wording.news(fields.iter().filter(is_told).cloned())
    })?;
    outcome.say(format!(
        "{name}, {}{}{}",
        kind_of(&interpreter.state.world[sheet]),
        if news.is_empty() { "" } else { ": " },
        news.join("; ")
    ));
    for (field, value) in fields {
        outcome.facts.entry(field.identifier.clone()).or_insert(value);
    }
    outcome.facts.entry("name".into()).or_insert(Value::Text(name.shared()));
    Ok(Report::Played(outcome))
}

fn prepare_edit(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Action> {
    let form = request.form()?;
    let (rules, Subject::Edit { target, .. }) = (&form.rules, &form.subject) else {
        unreachable!("`edit` takes a sheet")
    };
    let sheet = match *target {
        Target::Character(index) => index,
        Target::Scene => interpreter.context(rules, request.actor)?.scene,
        Target::Acting => interpreter.context(rules, request.actor)?.actor,
    };
    let tokens = &request.tokens[form.leading..];
    let is_bare = |token: &&Token| matches!(token.kind, TokenKind::Plain(_)) && form.field(token.text()).is_none();
    if let Some(bare) = tokens.iter().find(is_bare) {
        return Err(Problem::from(LineMistake::NoFieldNamed { word: bare.text().to_string() })
            .at(&bare.span)
            .helped("write `FIELD=VALUE`, or an amount such as `+1FIELD`"));
    }
    let edits = form.bound.checked()?.edits.clone();
    if edits.is_empty() {
        return Err(request.needs("something to change"));
    }
    let context =
        interpreter.context(rules, Some(sheet).filter(|&sheet| interpreter.state.world[sheet].is_character()))?;
    Ok(Action::Edit { context, sheet, edits, is_new: false, creation: None })
}

fn edit(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let mut report = interpreter.play(request)?;
    if let Report::Played(outcome) = &mut report
        && outcome.changes.is_empty()
    {
        outcome.say("That is how it was already.");
    }
    Ok(report)
}

fn delete(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let name = request.text("a character's name")?;
    let index = interpreter.state.world.character(name.text()).map_err(|problem| problem.at(&name))?;
    let whole = &interpreter.state.world[index].name;
    if !whole.matches(name.text()) {
        let problem = Problem::from(LineMistake::PartOfNameDeleted).at(&name);
        return Err(problem.helped(format!("did you mean `delete {}`?", whole.typed())));
    }
    let sheet = interpreter.state.world.sheets_mut().remove(index);
    interpreter.state.change_seats(|seat| drop(seat.character.take_if(|name| *name == sheet.name)));
    Ok(Page::saying(format!("{} is gone.", sheet.name)).into())
}

impl Interpreter {
    fn activate(&mut self, sheet: usize) {
        let (sheet, setup) = (&self.state.world[sheet], Arc::make_mut(&mut self.state.setup));
        (setup.game, setup.character) = (Some(sheet.game.clone()), Some(sheet.name.clone()));
    }

    pub(super) fn check_new_name(&self, name: &Name) -> Result<()> {
        if let Some(other) = self.state.world.named(name.as_str()) {
            let other = &self.state.world[other].name;
            return Err(Problem::from(LineMistake::NameTaken { name: other.to_string() })
                .helped(format!("choose another name, or `delete {}` first", other.typed())));
        }
        let is_taken =
            RESERVED_WORDS.iter().chain(&["scene", "nobody", "none", "stand-in"]).any(|word| name.matches(word))
                || self.loaded_rules.game_named(name.as_str()).is_some();
        if is_taken || name.key().is_empty() || name.as_str().contains(['"', '\n']) {
            return Err(
                Problem::from(LineMistake::BadCharacterName { name: name.to_string() }).helped("choose another")
            );
        }
        Ok(())
    }

    /// A character, the scene, or with no name whoever acts.
    pub(super) fn sheet_named(&mut self, request: &Request<'_>, name: Option<&str>) -> Result<(Arc<Rulebook>, usize)> {
        if let Some(name) = name.filter(|name| !name.eq_ignore_ascii_case("scene")) {
            let sheet = self.state.world.character(name)?;
            return Ok((self.rules(&self.state.world[sheet].game)?, sheet));
        }
        let rules = self.rules_for(request)?;
        let context = self.context(&rules, request.actor)?;
        Ok((rules, if name.is_some() { context.scene } else { context.actor }))
    }
}
