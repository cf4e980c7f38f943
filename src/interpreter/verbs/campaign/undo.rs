//! `undo` and `redo`, and how they say what they changed.

use std::collections::{BTreeMap, BTreeSet};

use crate::campaign::{Direction, Step};
use crate::diagnostic::{CampaignMistake, Name, Problem, Result};
use crate::interpreter::{Interpreter, Report};
use crate::line::Request;
use crate::play::Outcome;
use crate::rulebook::{Field, Value};
use crate::state::{Change, Seat, Setup, Sheet, Swap};

pub(super) fn undo(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    travel(interpreter, request, Direction::Undo)
}

pub(super) fn redo(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    travel(interpreter, request, Direction::Redo)
}

fn travel(interpreter: &mut Interpreter, request: &Request<'_>, direction: Direction) -> Result<Report> {
    let (verb, done, help) = match direction {
        Direction::Undo => ("undo", "Undid", "only a line that changed something can be undone"),
        Direction::Redo => ("redo", "Redid", "`redo` follows `undo`, until something else is changed"),
    };
    request.none_left(request.tokens.get(1..).unwrap_or_default())?;
    let wanted = request.tokens.first().map_or(Ok(1), |token| {
        let number = token.text().parse().ok().filter(|&number: &usize| number > 0);
        number.ok_or_else(|| {
            Problem::unexpected("a number of lines, 1 or more", format!("`{}`", token.text())).at(&token.span)
        })
    })?;
    if interpreter.campaign.has_line_changed(&interpreter.state) {
        return Err(Problem::from(CampaignMistake::UndoAfterChange { verb: verb.to_string() })
            .at(&request.verb.span)
            .helped("put it on a line of its own"));
    }
    let (mut outcome, mut lines, mut games) = (Outcome::default(), Vec::new(), BTreeSet::new());
    while lines.len() < wanted {
        let step =
            interpreter.campaign.travel(direction, &mut interpreter.state)?.ok_or_else(|| match lines.len() {
                0 => Problem::from(CampaignMistake::NothingToUndo { verb: verb.to_string() }).helped(help),
                most => Problem::from(CampaignMistake::UndoTooFar { verb: verb.to_string(), most, wanted })
                    .at(&request.tokens[0].span)
                    .helped(format!("nothing changed; `{verb} {most}` goes all the way")),
            })?;
        interpreter.refresh();
        outcome.say(format!("{done} `{}`.", step.line));
        describe_step(interpreter, &step, &mut outcome);
        games.extend(step.changed.sheets.iter().filter_map(|swap| Some(swap.either()?.game.clone())));
        lines.push(Value::text(&step.line));
    }
    outcome.changes.retain(|change| change.from != change.to);
    for rules in games.iter().filter_map(|game| interpreter.rules(game).ok()).collect::<Vec<_>>() {
        interpreter.word_changes(&rules, &mut outcome.changes)?;
    }
    outcome.facts.insert("line".into(), lines[wanted - 1].clone());
    outcome.facts.extend((wanted > 1).then(|| ("lines".into(), Value::List(lines))));
    Ok(Report::Played(outcome))
}

/// A field that several steps change is shown once, from first to last.
fn describe_step(interpreter: &Interpreter, step: &Step, outcome: &mut Outcome) {
    let renamed = step.changed.renamed();
    renamed.iter().for_each(|Swap { from, to }| outcome.say(format!("{from} is {to} again.")));
    for swap in &step.changed.sheets {
        let is_renamed = |sheet: &Sheet| renamed.iter().any(|names| [names.from, names.to].contains(&&sheet.name));
        match (&swap.from, &swap.to) {
            (None, Some(sheet)) | (Some(sheet), None) if is_renamed(sheet) => {}
            (None, Some(sheet)) if sheet.is_character() => outcome.say(format!("{} is back.", sheet.name)),
            (Some(sheet), None) if sheet.is_character() => outcome.say(format!("{} is gone.", sheet.name)),
            _ => {
                for change in changes(interpreter, step, swap) {
                    match outcome
                        .changes
                        .iter_mut()
                        .find(|earlier| earlier.who == change.who && earlier.field == change.field)
                    {
                        Some(earlier) => {
                            (earlier.to, earlier.concealed) = (change.to, earlier.concealed || change.concealed)
                        }
                        None => outcome.changes.push(change),
                    }
                }
            }
        }
    }
    let seats = step.changed.own_seat.iter().flat_map(|seat| {
        describe(&Setup::default().with_seat(seat.from.clone()), &Setup::default().with_seat(seat.to.clone()))
    });
    // Where the seat is this terminal's own, the saved one is none of its business.
    let seat = interpreter.state.saved_seat.as_ref().map(|_| Seat::default());
    let seen = |setup: &Setup| setup.clone().with_seat(seat.clone().unwrap_or_else(|| setup.seat()));
    step.changed
        .setup
        .iter()
        .flat_map(|setup| describe(&seen(&setup.from), &seen(&setup.to)))
        .chain(seats)
        .for_each(|text| outcome.say(text));
}

fn changes(interpreter: &Interpreter, step: &Step, swap: &Swap<Option<Sheet>>) -> Vec<Change> {
    let Some(sheet) = swap.either() else { return Vec::new() };
    let rules = interpreter.rules(&sheet.game).ok();
    let names: BTreeSet<&Name> = swap.from.iter().chain(&swap.to).flat_map(|sheet| sheet.fields.keys()).collect();
    let change = |name: &Name| {
        let field = rules.as_ref().and_then(|rules| sheet.shape(rules)?.fields.get(name));
        let default = || field.map(Field::blank);
        let value = |side: &Option<Sheet>| {
            side.as_ref().and_then(|side| side.fields.get(name).cloned()).or_else(default).unwrap_or_default()
        };
        Change {
            who: sheet.name.to_string(),
            field: name.to_string(),
            from: value(&swap.from),
            to: value(&swap.to),
            concealed: step.concealed.iter().any(|(who, field)| sheet.name.matches(who) && name.matches(field)),
            secret: field.is_some_and(|field| field.is_secret),
            words: None,
        }
    };
    names.into_iter().map(change).filter(|change| change.from != change.to).collect()
}

/// A line such as `game none → frog` for each thing that differs.
fn describe(from: &Setup, to: &Setup) -> Vec<String> {
    let (from, to) = (parts(from), parts(to));
    let differing: BTreeSet<_> = from.keys().chain(to.keys()).filter(|part| from.get(*part) != to.get(*part)).collect();
    let value = |parts: &BTreeMap<_, String>, part| parts.get(part).cloned().unwrap_or_else(|| "none".to_owned());
    differing.into_iter().map(|part| format!("{part} {} → {}", value(&from, part), value(&to, part))).collect()
}

fn parts(setup: &Setup) -> BTreeMap<String, String> {
    let Setup { game, character, layers, settings, odds_budget, manual_dice, aliases } = setup;
    let layers: Vec<_> = layers.iter().map(|path| path.file_stem().unwrap_or_default().to_string_lossy()).collect();
    let single = [
        ("game", game.as_ref().map(Name::to_string)),
        ("acting", character.as_ref().map(Name::to_string)),
        ("layers", (!layers.is_empty()).then(|| layers.join(", "))),
        ("odds_budget", odds_budget.map(|seconds| seconds.to_string())),
        ("dice", Some((if *manual_dice { "manual" } else { "random" }).to_owned())),
    ];
    let settings = settings.iter().flat_map(|(game, settings)| {
        settings.iter().map(move |(name, value)| (format!("set {game} {name}"), value.clone()))
    });
    (single.into_iter().filter_map(|(part, value)| Some((part.to_owned(), value?))))
        .chain(settings)
        .chain(aliases.iter().map(|(name, meaning)| (format!("alias {name}"), format!("`{meaning}`"))))
        .collect()
}
