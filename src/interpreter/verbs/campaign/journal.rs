//! `note`, `secret` and `journal`.

use jiff::ZonedDateTime;

use super::recap::{self, Selection};
use crate::diagnostic::{LineMistake, Problem, Result};
use crate::interpreter::export::destination;
use crate::interpreter::{Block, Export, Interpreter, Page, Report};
use crate::line::Request;
use crate::rulebook::Value;
use crate::syntax::command::Token;
use crate::syntax::parse_integer;

const LINES_SHOWN: usize = 20;
pub(super) const WORDS: [&str; 6] = ["all", "today", "notes", "players", "gm", "lines"];

pub(super) fn note(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let text = request.rest_of_line()?;
    if text.is_empty() {
        return Err(request.needs("something to write down"));
    }
    let mut page = Page::saying(if request.secret.is_some() { "Noted, for the GM only." } else { "Noted." });
    page.facts.insert("note".into(), Value::text(&text));
    interpreter.campaign.note(text);
    Ok(page.into())
}

/// With a command after it, `secret` is read as a part of that.
pub(super) fn secret(_: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    Err(request.needs("a command"))
}

pub(super) fn journal(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let (tokens, None) = destination(request.tokens)? else { return export(interpreter, request, request.tokens) };
    let selection = selection(request, tokens, false)?;
    let entries = selection.read(&mut interpreter.campaign)?;
    let mut page = recap::page(&entries, &selection);
    let facts = serde_json::to_value(&entries).and_then(serde_json::from_value);
    page.facts.insert("entries".into(), facts.unwrap_or_default());
    Ok(page.into())
}

/// The journal as a document.
pub(super) fn export(interpreter: &mut Interpreter, request: &Request<'_>, tokens: &[Token]) -> Result<Report> {
    let (tokens, destination) = destination(tokens)?;
    let selection = selection(request, tokens, true)?;
    let mut page = recap::page(&selection.read(&mut interpreter.campaign)?, &selection);
    page.blocks.insert(0, Block::Title(if selection.is_for_gm { "Journal, for the GM" } else { "Journal" }.to_owned()));
    Export::of_page(page, destination).map(Report::Export)
}

/// A document gets handed round, so it is the players' unless the line says otherwise.
fn selection(request: &Request<'_>, tokens: &[Token], is_document: bool) -> Result<Selection> {
    let (mut selection, mut most, mut is_for_gm) = (Selection::default(), None, request.secret.as_ref().map(|_| true));
    for token in tokens {
        let is_contradicted = match (&*token.text().to_ascii_lowercase(), parse_integer(token.text())) {
            ("all", _) => most.replace(usize::MAX).is_some(),
            (_, Some(number)) => {
                let wrong = || {
                    Problem::unexpected("a number of lines, 1 or more", format!("`{}`", token.text())).at(&token.span)
                };
                let number = number.ok().and_then(|number| usize::try_from(number).ok()).filter(|&number| number > 0);
                most.replace(number.ok_or_else(wrong)?).is_some()
            }
            (audience @ ("players" | "gm"), _) => {
                is_for_gm.replace(audience == "gm").is_some_and(|was| was != (audience == "gm"))
            }
            ("today", _) => {
                selection.since = ZonedDateTime::now().start_of_day().ok().map(|day| day.timestamp());
                false
            }
            ("notes", _) => std::mem::replace(&mut selection.wants_only_notes, true),
            ("lines", _) => std::mem::replace(&mut selection.wants_lines, true),
            (word, _) if [".md", ".html"].iter().any(|ending| word.ends_with(ending)) => {
                let problem = Problem::from(LineMistake::FileWithoutOption { word: token.text().to_string() });
                return Err(problem
                    .at(&token.span)
                    .helped("write `journal -o FILE`; to search for the word, put it in quotes"));
            }
            _ => {
                selection.words.push(token.word().as_str().to_lowercase());
                false
            }
        };
        if is_contradicted {
            return Err(Problem::from(LineMistake::ConflictingWord { word: token.text().to_string() })
                .at(&token.span)
                .helped("leave one out; to search for the word, put it in quotes"));
        }
    }
    selection.most = most.unwrap_or(if is_document || selection.is_narrowed() { usize::MAX } else { LINES_SHOWN });
    selection.is_for_gm = is_for_gm.unwrap_or(!is_document);
    Ok(selection)
}
