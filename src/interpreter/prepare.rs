//! Turns a request into an action, and plays it. Odds prepare their commands the same way.

use std::sync::Arc;

use super::request::{Meaning, Request};
use super::{Interpreter, Report};
use crate::chance::Thrower;
use crate::compile::Context;
use crate::machine::Call;
use crate::play::{Action, Bound, bind, usage};
use crate::rulebook::{Field, Rulebook, Shape, Type};
use crate::state::Holder;
use crate::syntax::rules::Role;
use crate::syntax::{Problem, Result, Word};

impl Interpreter {
    /// Adds to the world whatever the action needs that is not there yet, such as a new sheet.
    pub(super) fn prepare(&mut self, request: &Request<'_>) -> Result<Action> {
        match request.meaning {
            Meaning::Command(command) => self.prepare_command(request, command),
            Meaning::BuiltIn(verb) => {
                let prepare = verb.prepare.ok_or_else(|| {
                    Problem::invalid(format!("`{}` has no odds", verb.name))
                        .at(&request.verb.span)
                        .helped("odds are of dice, tables and a game's commands")
                })?;
                prepare(self, request)
            }
        }
    }

    /// Who acts: the character named, the active one if it is of this game, or the stand-in.
    pub(super) fn context(&mut self, rules: &Rulebook, actor: Option<usize>) -> Result<Context> {
        let program = self.shelf.program(&rules.game)?;
        let world = &mut self.state.world;
        let setup = &self.state.setup;
        let seated = setup.character.as_ref().filter(|_| actor.is_none() && setup.game.as_ref() == Some(&rules.game));
        let gone = |name| {
            Problem::invalid(format!("{name} was acting here, and has since been renamed or removed"))
                .helped("`party` shows who there is, and `as NAME` or `as nobody` chooses")
        };
        let seated = seated.map(|name| {
            world.named(name.as_str()).filter(|&sheet| world[sheet].game == rules.game).ok_or_else(|| gone(name))
        });
        let actor = actor.or(seated.transpose()?).unwrap_or_else(|| world.fixture(&rules.game, Holder::StandIn));
        let scene = world.fixture(&rules.game, Holder::Scene);
        Ok(Context { program, actor, scene, sheets: world.sheets().len() })
    }

    fn prepare_command(&mut self, request: &Request<'_>, command: usize) -> Result<Action> {
        let rules = self.rules_for(request)?;
        let context = self.context(&rules, request.actor)?;
        let fields: Vec<&Field> = rules.commands[command].fields.values().collect();
        let bound = self.state.world.checking(&rules, |checker| {
            bind(&fields, request.tokens, rules.commands[command].name.as_str(), checker)
        })?;
        self.call(context, Role::Command, command, &bound, &fields)
            .map(Action::Call)
            .map_err(|problem| problem.at(&request.verb.span))
    }

    /// `fields` are those that `bound` indexes; the command's or creation's own come first.
    pub(super) fn call(
        &self,
        context: Context,
        role: Role,
        index: usize,
        bound: &Bound,
        fields: &[&Field],
    ) -> Result<Arc<Call>> {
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
            .0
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
    ) -> Result<(crate::play::Outcome, Option<crate::syntax::Name>)> {
        let mut thrower = Thrower::new(self.random.clone());
        thrower.given.clone_from(&request.rolled);
        if let Some(player) = self.player.clone().filter(|_| self.state.setup.manual_dice) {
            thrower.manual = Some(std::rc::Rc::new(move |throw| {
                player.faces(throw).ok_or_else(|| crate::syntax::Cause::Cancelled.into())
            }));
        }
        let before = self.state.world.clone();
        let (outcome, name, random) =
            action.play(&mut self.machine, self.player.as_deref(), &mut self.state.world, thrower)?;
        self.check_changes_start_from_saved(&before, &outcome.changes)?;
        self.random = random;
        Ok((outcome, name))
    }
}

fn missing(rules: &Rulebook, shape: &Shape, field: &Field) -> Problem {
    let problem =
        Problem::invalid(format!("`{}` needs `{}`: {}", shape.name, field.name, field.declared.wanted(rules)));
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
