//! Turns a request into an action, and plays it. Odds prepare their commands the same way.

use std::sync::Arc;

use super::{Interpreter, Report};
use crate::chance::Thrower;
use crate::compile::Context;
use crate::diagnostic::{LineMistake, OddsMistake, Problem, Result};
use crate::line::{Form, Meaning, Request, Subject, usage};
use crate::machine::Call;
use crate::play::Action;
use crate::rulebook::{Field, Rulebook, Shape, Type};
use crate::state::Holder;
use crate::syntax::Word;
use crate::syntax::rules::Role;

impl Interpreter {
    /// Adds to the world whatever the action needs that is not there yet, such as a new sheet.
    pub(super) fn prepare(&mut self, request: &Request<'_>) -> Result<Action> {
        if let Some(words) = request.actor_words.as_ref().filter(|_| request.is_for_everyone) {
            return Err(Problem::from(OddsMistake::OddsOfEveryone)
                .at(words)
                .helped("name each in a command of its own, with `;` between"));
        }
        let no_odds = || {
            Problem::from(OddsMistake::NoOdds { verb: request.verb.name.to_string() })
                .at(&request.verb.span)
                .helped("odds are of dice, tables and a game's commands")
        };
        match request.meaning {
            Meaning::BuiltIn(signature) => self.verbs.of(signature).prepare.ok_or_else(no_odds)?(self, request),
            Meaning::Command => self.prepare_command(request),
            _ => Err(no_odds()),
        }
    }

    /// Who acts: the character named, the active one if it is of this game, or the stand-in.
    pub(super) fn context(&mut self, rules: &Rulebook, actor: Option<usize>) -> Result<Context> {
        self.misfits.watch(&rules.game);
        let program = self.loaded_rules.program(&rules.game)?;
        let world = &mut self.state.world;
        let setup = &self.state.setup;
        let seated = setup.character.as_ref().filter(|_| actor.is_none() && setup.game.as_ref() == Some(&rules.game));
        let gone = |name: &crate::diagnostic::Name| {
            Problem::from(LineMistake::ActorGone { name: name.to_string() })
                .helped("`party` shows who there is, and `as NAME` or `as nobody` chooses")
        };
        let seated = seated.map(|name| {
            world.named(name.as_str()).filter(|&sheet| world[sheet].game == rules.game).ok_or_else(|| gone(name))
        });
        let actor = actor.or(seated.transpose()?).unwrap_or_else(|| world.fixture(&rules.game, Holder::StandIn));
        let scene = world.fixture(&rules.game, Holder::Scene);
        Ok(Context { program, actor, scene, sheets: world.sheets().len() })
    }

    fn prepare_command(&mut self, request: &Request<'_>) -> Result<Action> {
        let form = request.form()?;
        let Subject::Command(index) = form.subject else { unreachable!("a command's form is of that command") };
        form.bound.checked()?;
        let context = self.context(&form.rules, request.actor)?;
        self.call(context, Role::Command, index, form)
            .map(Action::Call)
            .map_err(|problem| problem.at(&request.verb.span))
    }

    /// The command's or creation's own fields are the first of the form.
    pub(super) fn call(&self, context: Context, role: Role, index: usize, form: &Form) -> Result<Arc<Call>> {
        let (bound, fields) = (&form.bound, form.fields());
        let rules = context.rules().clone();
        let shape = &(if role == Role::Creation { &rules.creations } else { &rules.commands })[index];
        let argument = |(index, field): (usize, &Field)| {
            self.state
                .world
                .checking(&rules, |checker| bound.value(index, field, checker))?
                .ok_or_else(|| missing(&rules, shape, field))
        };
        let arguments = shape.fields.values().enumerate().map(argument).collect::<Result<_>>()?;
        let given = bound
            .edits
            .iter()
            .map(|edit| Word { name: fields[edit.field].name.clone(), span: edit.span.clone() })
            .collect();
        let name = Rulebook::function_name(role, shape).unwrap_or_default();
        let function =
            context.program.overrides.named(&name).ok_or_else(|| context.program.unknown_function(&name, 2))?;
        Ok(Arc::new(Call { context, role, shape: index, function, arguments, given }))
    }

    pub(super) fn play(&mut self, request: &Request<'_>) -> Result<Report> {
        let action = self.prepare(request)?;
        Ok(Report::Played(self.play_action(&action, request)?.0))
    }

    pub(super) fn play_action(
        &mut self,
        action: &Action,
        request: &Request<'_>,
    ) -> Result<(crate::play::Outcome, Option<crate::diagnostic::Name>)> {
        let mut thrower = Thrower::new(self.random.clone());
        thrower.given.clone_from(&request.rolled);
        if let Some(player) = self.player.clone().filter(|_| self.state.setup.manual_dice) {
            thrower.manual = Some(std::rc::Rc::new(move |throw| {
                player.faces(throw).ok_or_else(|| crate::diagnostic::Cause::Cancelled.into())
            }));
        }
        let before = self.state.world.clone();
        let (mut outcome, name, random) =
            action.play(&mut self.machine, self.player.as_deref(), &mut self.state.world, thrower)?;
        self.check_changes_start_from_saved(&before, &outcome.changes)?;
        self.word_changes(action.task().context().rules(), &mut outcome.changes)?;
        self.random = random;
        Ok((outcome, name))
    }
}

fn missing(rules: &Rulebook, shape: &Shape, field: &Field) -> Problem {
    let problem = Problem::from(LineMistake::MissingParameter {
        command: shape.name.to_string(),
        parameter: field.name.to_string(),
        wanted: field.declared.wanted(rules).to_string(),
    });
    let problem = if matches!(field.declared.item(), Type::Entry(_)) {
        problem.suggesting("", field.declared.words(rules))
    } else {
        problem
    };
    problem.or_helped(format!(
        "write `{} {}`",
        shape.name.typed(),
        usage(shape.fields.values().filter(|field| field.default.is_none())).join(" ")
    ))
}
