//! What to show after the cursor.

use super::Hint;
use super::complete::{may_name_game, needs_name};
use super::cursor::{Cursor, Place, QUOTES};
use crate::diagnostic::Name;
use crate::line::{Operand, Request, Scope, usage};
use crate::rulebook::Field;

/// More words than this that fit would not go on one line.
const MOST_LISTED: usize = 12;

pub fn hint(scope: &Scope<'_>, typed: &str) -> Option<Hint> {
    Cursor::at_end(scope, typed, |cursor| hint_at(scope, cursor)).flatten().filter(|_| !typed.trim().is_empty())
}

fn hint_at(scope: &Scope<'_>, cursor: &Cursor<'_>) -> Option<Hint> {
    let typed = cursor.typed;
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
        _ => advice(Cursor::at_end(scope, &format!("{typed} "), |cursor| cursor.next())?),
    }
}

fn advice(text: String) -> Option<Hint> {
    (!text.is_empty()).then_some(Hint::Advice(text))
}

impl Cursor<'_> {
    /// What goes after `name=`.
    fn wanted(&self) -> Option<String> {
        let Place::Within(request) = &self.place else { return None };
        let form = request.readable_form().filter(|_| self.clauses.is_empty())?;
        let Field { declared, help, .. } = form.field(self.assignment()?.0)?;
        Some(format!("{}{}{help}", declared.wanted(&form.rules), if help.is_empty() { "" } else { ": " }))
    }

    /// What may follow the whole words.
    fn next(&self) -> String {
        let request = match &self.place {
            Place::Verb { has_actor } if *has_actor || self.scope.query.is_some() => {
                return "COMMAND or DICE".to_owned();
            }
            Place::BeforeQuery(verb) => {
                let needed = verb.parameters.iter().filter(|parameter| !parameter.is_optional);
                return needed.map(ToString::to_string).collect::<Vec<_>>().join(" ");
            }
            Place::Verb { .. } | Place::Nowhere => return String::new(),
            Place::Within(request) => request,
        };
        let mut parts = match self.clauses.last() {
            Some(clause) if clause.words.is_empty() => {
                return clause_takes(&clause.keyword.text().to_lowercase()).to_owned();
            }
            Some(_) => Vec::new(),
            None => self.arguments_left(request),
        };
        let is_command = request.built_in().is_none();
        let is_worth_saying = |keyword: &&str| match *keyword {
            "as" => is_command && self.scope.state.world.characters().next().is_some(),
            "rolled" => is_command || request.is("roll") || request.is("table"),
            _ => true,
        };
        let keywords = self.open_keywords(request).into_iter().filter(is_worth_saying);
        parts.extend(keywords.map(|keyword| format!("[{keyword} {}]", clause_takes(keyword))));
        parts.join(" ")
    }

    fn arguments_left(&self, request: &Request<'_>) -> Vec<String> {
        let form = request.readable_form();
        let Some(verb) = request.built_in() else {
            let games =
                || self.scope.games_with(&request.verb.name).iter().map(Name::typed).collect::<Vec<_>>().join(" | ");
            return form.map_or_else(|| vec![games()], |form| needed_first(form.open()));
        };
        let is_at_fields = verb.takes(Operand::Settings) || !request.tokens.is_empty();
        if let Some(form) = form.filter(|form| is_at_fields && !needs_name(request, form)) {
            return usage(form.open());
        }
        let mut progress = self.progress(request, verb);
        let has_columns = progress.table.is_none_or(|table| !table.rules.tables[table.index].columns.is_empty());
        progress.left.retain(|parameter| parameter.operand != Operand::Column || has_columns);
        let game = verb
            .parameters
            .first()
            .filter(|game| may_name_game(request) && (!game.is_optional || self.scope.game.is_none()));
        game.into_iter().chain(&progress.left).map(ToString::to_string).collect()
    }
}

/// The end of a long hint is cut off, so what cannot be left out goes first.
fn needed_first<'rules>(fields: impl Iterator<Item = &'rules Field>) -> Vec<String> {
    let (needed, optional): (Vec<_>, Vec<_>) = fields.partition(|field| field.default.is_none());
    usage(needed.into_iter().chain(optional))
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
