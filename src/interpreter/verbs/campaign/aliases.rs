//! `alias` and `unalias`.

use std::sync::Arc;

use crate::diagnostic::{LineMistake, Name, Problem, Result, Span};
use crate::interpreter::{Interpreter, Page, Report};
use crate::line::{Request, unquoted};
use crate::rulebook::Value;
use crate::syntax::command::{RESERVED_WORDS, parse_line};
use crate::syntax::dice;

pub(super) fn alias(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let text = request.rest_of_line()?;
    let Some((name, meaning)) = text.split_once('=') else { return list(interpreter, request, &text) };
    let (name, meaning) = (Name::new(name.trim()), unquoted(meaning)?);
    if name.as_str().is_empty() || parse_line(&Span::typed(&meaning))?.is_empty() {
        return Err(request.needs("a name and a line"));
    }
    if let Some(objection) = objection(interpreter, &name) {
        return Err(Problem::from(LineMistake::BadAliasName {
            name: name.to_string(),
            objection: objection.to_string(),
        })
        .helped("choose another name"));
    }
    let aliases = &mut Arc::make_mut(&mut interpreter.state.setup).aliases;
    aliases.remove(&name);
    aliases.insert(name.clone(), meaning.clone());
    interpreter.scope().expand(&parse_line(&Span::typed(name.as_str()))?)?;
    Ok(Page::saying(format!("`{name}` now means `{meaning}`.")).into())
}

fn objection(interpreter: &Interpreter, name: &Name) -> Option<&'static str> {
    let text = name.as_str();
    let is_word = text.starts_with(char::is_alphabetic)
        && !text.contains(|character: char| character.is_whitespace() || "\";#,|+".contains(character));
    let is_command = interpreter.verbs.named(name).is_some_and(|verb| !verb.gives_way)
        || interpreter.state.setup.game.as_ref().is_some_and(|game| interpreter.scope().has_command(game, name));
    if !is_word {
        Some("a name is one word that starts with a letter")
    } else if is_command || ["quit", "exit"].iter().chain(&RESERVED_WORDS).any(|word| name.matches(word)) {
        Some("it means something already")
    } else {
        dice::parse(&Span::typed(text)).is_ok().then_some("it is dice notation")
    }
}

fn list(interpreter: &Interpreter, request: &Request<'_>, only: &str) -> Result<Report> {
    let aliases = &interpreter.state.setup.aliases;
    let shown: Vec<_> = aliases.iter().filter(|(name, _)| only.is_empty() || name.matches(only)).collect();
    if shown.is_empty() && !only.is_empty() {
        let is_one_word = request.tokens.len() == 1;
        return Err(if is_one_word { unknown(interpreter, only) } else { request.needs("`=` after the name") });
    }
    let mut page = Page::saying(if shown.is_empty() {
        "There are no aliases yet. Make one with `alias NAME = LINE`."
    } else {
        ""
    });
    page.grid(&[], shown.iter().map(|(name, meaning)| [name.to_string(), meaning.to_string()]));
    page.facts = shown.iter().map(|(name, meaning)| (name.shared(), Value::text(meaning))).collect();
    Ok(page.into())
}

pub(super) fn unalias(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let name = request.text("the name of an alias")?;
    let removed = Arc::make_mut(&mut interpreter.state.setup).aliases.remove_entry(&Name::new(name.text()));
    let (name, _) = removed.ok_or_else(|| unknown(interpreter, name.text()).at(&name))?;
    Ok(Page::saying(format!("`{name}` is no longer an alias.")).into())
}

fn unknown(interpreter: &Interpreter, name: &str) -> Problem {
    Problem::unknown("alias", name, interpreter.state.setup.aliases.keys()).or_helped("`alias` lists them")
}
