//! `rename`.

use std::sync::Arc;

use super::{Operand, Parameter, Reach, Verb};
use crate::diagnostic::{Name, Result, Span};
use crate::interpreter::{Interpreter, Page, Report};
use crate::line::Request;
use crate::syntax::LiteralKind;
use crate::syntax::command::{Token, TokenKind, covered, parse_line};

pub(super) const RENAME: Verb = Verb::new(
    "rename",
    "NAME NEW",
    Reach::Words,
    rename,
    "Give a character another name, wherever sheets and aliases have it.",
)
.taking(&[Parameter::required("NAME", Operand::Character), Parameter::required("NEW", Operand::Free)])
.giving_way();

fn rename(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let [first, .., _] = request.tokens else { return Err(request.needs("a character and a new name")) };
    let world = &interpreter.state.world;
    let (index, words) = match interpreter.scope().leading_character(request.tokens) {
        Some(found) => found,
        None => (world.character(first.word().as_str()).map_err(|problem| problem.at(&first.span))?, 1),
    };
    let tokens = match &request.tokens[words..] {
        [joining, rest @ ..] if !rest.is_empty() && (joining.is("to") || joining.is("as")) => rest,
        tokens => tokens,
    };
    let plain = tokens.iter().take_while(|token| matches!(token.kind, TokenKind::Plain(_))).count();
    request.none_left(&tokens[plain..])?;
    let written = covered(tokens).ok_or_else(|| request.needs("a new name"))?;
    let (old, new, game) = (world[index].name.clone(), Name::new(written.text().trim()), world[index].game.clone());
    // Its own name in another spelling is free for it to take.
    if new != old {
        interpreter.check_new_name(&new).map_err(|problem| problem.at(&written))?;
    }
    let rules = interpreter.rules(&game).ok();
    interpreter.state.world.rename(index, &new, rules.as_deref());
    interpreter.state.change_seats(|seat| {
        seat.character.iter_mut().filter(|name| **name == old).for_each(|name| *name = new.clone())
    });
    let setup = Arc::make_mut(&mut interpreter.state.setup);
    setup.aliases.values_mut().for_each(|line| *line = renamed_in_line(line, &old, &new));
    Ok(Page::saying(format!("{old} is now {new}.")).into())
}

/// A word is the name if it is spelled as the name is, or stands where only a character can.
fn renamed_in_line(line: &str, old: &Name, new: &Name) -> String {
    let line = Span::typed(line);
    let mut text = line.text().to_owned();
    let is_word = new.typed().chars().all(|character| character.is_alphanumeric() || character == '-');
    let written = if is_word { new.typed() } else { format!("\"{new}\"") };
    for statement in parse_line(&line).unwrap_or_default().iter().rev() {
        for (position, token) in statement.tokens.iter().enumerate().rev() {
            let follows_as = statement.tokens[..position].last().is_some_and(|before| before.is("as"));
            for name in items(token).iter().rev() {
                let typed = name.text().trim_matches('"');
                if typed == old.as_str() || typed == old.typed() || follows_as && old.matches(typed) {
                    text.replace_range(name.start..name.end, &written);
                }
            }
        }
    }
    text
}

fn items(token: &Token) -> Vec<Span> {
    match token.values().single() {
        Some(literal) if let LiteralKind::List(items) = &literal.kind => {
            items.iter().map(|item| item.span.clone()).collect()
        }
        literal => literal.iter().map(|literal| literal.span.clone()).collect(),
    }
}
