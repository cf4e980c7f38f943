//! What the journal keeps of a command.

use std::borrow::Cow;

use super::{Block, Interpreter, Report};
use crate::campaign::{Deed, Recorded};
use crate::line::{Form, Request, Subject, Target};
use crate::play::Outcome;
use crate::rulebook::Type;

/// Who did what, in a request that has just been run.
pub(super) fn deed(interpreter: &Interpreter, request: &Request<'_>, report: &Report) -> Deed {
    let (world, form) = (&interpreter.state.world, request.readable_form());
    let name = |index: usize| world[index].name.clone();
    let who = match form.map(|form| (&form.subject, &form.rules.game)) {
        // A creation may have chosen the name, and the newest character is the one that it made.
        Some((Subject::New { .. }, _)) => world.characters().last().map(|(index, _)| name(index)),
        Some((Subject::Edit { target: Target::Character(index), .. }, _)) => Some(name(*index)),
        Some((Subject::Edit { target: Target::Scene, .. } | Subject::Settings, _)) => None,
        Some((_, game)) => interpreter.scope().acting(request, game).map(name),
        // The GM rolls dice and tables from whatever seat, so those are only someone's if the line says so.
        None => request.actor.map(name),
    };
    let (verb, about) = match (request.built_in(), form) {
        (None, Some(form @ Form { subject: Subject::Command(index), rules, .. })) => {
            (Cow::Owned(rules.commands[*index].name.to_string()), about(form))
        }
        (Some(verb), _) if verb.name == "table" && matches!(report, Report::Played(_)) => {
            let table = interpreter.scope().table(request.game.as_ref(), request.tokens);
            (
                Cow::Borrowed(verb.name),
                table.map_or(String::new(), |table| table.rules.tables[table.index].name.to_string()),
            )
        }
        (verb, _) => (Cow::Borrowed(verb.map_or("", |verb| verb.name)), String::new()),
    };
    let game = form.filter(|_| request.built_in().is_none()).map(|form| form.rules.game.clone());
    Deed { who, verb, about, game }
}

/// The names and words that a command was given, which say more about it than its numbers do.
fn about(form: &Form) -> String {
    let fields = form.fields();
    let mut edits: Vec<_> = form.bound.edits.iter().filter(|edit| !edit.value.is_blank()).collect();
    edits.sort_by_key(|edit| edit.field);
    let words = edits.iter().filter_map(|edit| match fields[edit.field].declared.item() {
        Type::Entry(_) | Type::Sheet(_) => Some(edit.value.to_string()),
        Type::Text => Some(format!("“{}”", edit.value)),
        _ => None,
    });
    words.collect::<Vec<_>>().join(", ")
}

/// Of a page, the journal keeps a plain answer such as `Hob is gone.`, but not help or a sheet.
pub(super) fn recorded(report: &Report, deed: Deed) -> Option<Recorded<'_>> {
    let outcome = match report {
        Report::Played(outcome) => Cow::Borrowed(outcome),
        Report::Page(page) if let (true, Some(Block::Text(text))) = (page.facts.is_empty(), page.blocks.first()) => {
            let mut outcome = Outcome::default();
            outcome.say(text);
            Cow::Owned(outcome)
        }
        _ => return None,
    };
    Some(Recorded { deed, outcome })
}
