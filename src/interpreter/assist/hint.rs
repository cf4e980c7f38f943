//! What to show after the cursor.

use super::reader::{Command, Cursor, Place, QUOTES, Reader};
use super::view::View;
use super::{Hint, usage};
use crate::interpreter::Interpreter;
use crate::rulebook::Field;
use crate::syntax::Name;

/// More words than this that fit would not go on one line.
const MOST_LISTED: usize = 12;

pub(super) fn hint(interpreter: &Interpreter, view: &View, typed: &str) -> Option<Hint> {
    let cursor = Reader::at_end(interpreter, view, typed).filter(|_| !typed.trim().is_empty())?;
    if cursor.word().is_empty() {
        return advice(cursor.next());
    }
    let completions = cursor.completions(None);
    let begun = &typed[completions.start..];
    if let Some(wanted) = cursor.wanted().filter(|_| begun.is_empty()) {
        return advice(wanted);
    }
    let key = Name::key_of(begun);
    let is_whole = completions.candidates.iter().any(|candidate| Name::key_of(&candidate.label) == key);
    match &completions.candidates[..] {
        [only] if !is_whole => {
            let ending = only.replacement.split_at_checked(begun.len());
            let ending = ending.filter(|(start, _)| start.to_lowercase() == begun.to_lowercase());
            ending.map_or_else(|| advice(only.label.clone()), |(_, ending)| Some(Hint::Ending(ending.to_owned())))
        }
        several @ [_, ..] if !is_whole => {
            let labels = several.iter().map(|candidate| candidate.label.as_str()).take(MOST_LISTED);
            advice(labels.chain((several.len() > MOST_LISTED).then_some("…")).collect::<Vec<_>>().join(" | "))
        }
        _ if !cursor.word().matches(QUOTES).count().is_multiple_of(2) => None,
        _ => advice(Reader::at_end(interpreter, view, &format!("{typed} "))?.next()),
    }
}

fn advice(text: String) -> Option<Hint> {
    (!text.is_empty()).then_some(Hint::Advice(text))
}

impl Cursor<'_> {
    /// What goes after `name=`.
    fn wanted(&self) -> Option<String> {
        let Place::Within(command) = &self.place else { return None };
        let form = self.reader.form(command).filter(|_| command.clauses.is_empty())?;
        let Field { declared, help, .. } = form.field(self.assignment()?.0)?;
        Some(format!("{}{}{help}", declared.wanted(form.rules), if help.is_empty() { "" } else { ": " }))
    }

    /// What may follow the whole words.
    fn next(&self) -> String {
        let command = match &self.place {
            Place::Verb if self.reader.query.is_some() => return "COMMAND or DICE".to_owned(),
            Place::Samples => return "N COMMAND".to_owned(),
            Place::Verb | Place::Unknown => return String::new(),
            Place::Within(command) => command,
        };
        let mut parts = match command.clauses.last() {
            Some((keyword, words)) if words.is_empty() => return clause_takes(keyword).to_owned(),
            Some(_) => Vec::new(),
            None => self.arguments_left(command),
        };
        let is_worth_saying = |keyword: &&str| match *keyword {
            "as" => command.built_in.is_none() && self.reader.state.world.characters().next().is_some(),
            "rolled" => command.built_in.is_none() || command.is("roll") || command.is("table"),
            _ => true,
        };
        let keywords = self.reader.open_keywords(command).into_iter().filter(is_worth_saying);
        parts.extend(keywords.map(|keyword| format!("[{keyword} {}]", clause_takes(keyword))));
        parts.join(" ")
    }

    fn arguments_left(&self, command: &Command) -> Vec<String> {
        let reader = &self.reader;
        let form = reader.form(command);
        let Some(verb) = command.built_in else {
            let games = || reader.view.games_with(&command.name).map(Name::typed).collect::<Vec<_>>().join(" | ");
            return form.map_or_else(|| vec![games()], |form| needed_first(form.open()));
        };
        if let Some(form) = form.filter(|form| !form.needs_name && (command.is("set") || !command.arguments.is_empty()))
        {
            return crate::play::usage(form.open());
        }
        let table = command.is("table").then(|| reader.table(command, &command.arguments)).flatten();
        // However many words a table's name has, it is one part of the usage.
        let mut parts = usage::remaining(verb.usage, &command.arguments[table.map_or(0, |(_, words)| words - 1)..]);
        parts.retain(|part| !part.starts_with("[rolled") && !part.starts_with("[-o"));
        parts.retain(|part| *part != "[COLUMN]" || table.is_none_or(|(table, _)| !table.columns.is_empty()));
        let game = verb.usage.split_inclusive(']').next().filter(|part| part.starts_with("[GAME"));
        let game = game.filter(|_| reader.game.is_none()).or(verb.usage.starts_with("GAME").then_some("GAME"));
        game.filter(|_| command.may_name_game).into_iter().chain(parts).map(str::to_owned).collect()
    }
}

/// The end of a long hint is cut off, so what cannot be left out goes first.
fn needed_first<'rules>(fields: impl Iterator<Item = &'rules Field>) -> Vec<String> {
    let (needed, optional): (Vec<_>, Vec<_>) = fields.partition(|field| field.default.is_none());
    crate::play::usage(needed.into_iter().chain(optional))
}

fn clause_takes(keyword: &str) -> &'static str {
    match keyword {
        "as" => "NAME",
        "rolled" => "FACE…",
        "times" => "N",
        "until" => "EXPR",
        "for" => "EXPR, …",
        "without" => "LAYER",
        _ => "FILE",
    }
}
