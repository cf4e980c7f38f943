//! `note` and `journal`.

use jiff::tz::TimeZone;

use crate::campaign::Entry;
use crate::interpreter::export::destination;
use crate::interpreter::{Block, Export, Interpreter, Page, Report};
use crate::line::Request;
use crate::rulebook::Value;
use crate::syntax::command::Token;
use crate::syntax::{Problem, Result};

const LINES_SHOWN: usize = 20;

pub(super) fn note(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let text = request.rest_of_line()?;
    if text.is_empty() {
        return Err(request.needs("something to write down"));
    }
    let mut page = Page::saying("Noted.");
    page.facts.insert("note".into(), Value::text(&text));
    interpreter.campaign.note(text);
    Ok(page.into())
}

pub(super) fn journal(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let (tokens, None) = destination(request.tokens)? else { return export(interpreter, request, request.tokens) };
    let entries = last(interpreter, how_many(request, tokens)?.unwrap_or(LINES_SHOWN))?;
    let mut page = page(&entries);
    let facts = serde_json::to_value(&entries).and_then(serde_json::from_value);
    page.facts.insert("entries".into(), facts.unwrap_or_default());
    Ok(page.into())
}

/// The journal as a document.
pub(super) fn export(interpreter: &mut Interpreter, request: &Request<'_>, tokens: &[Token]) -> Result<Report> {
    let (tokens, destination) = destination(tokens)?;
    let mut page = page(&last(interpreter, how_many(request, tokens)?.unwrap_or(usize::MAX))?);
    page.blocks.insert(0, Block::Title("Journal".to_owned()));
    Export::of_page(page, destination).map(Report::Export)
}

fn how_many(request: &Request<'_>, tokens: &[Token]) -> Result<Option<usize>> {
    let Some((first, rest)) = tokens.split_first() else { return Ok(None) };
    request.none_left(rest)?;
    let number =
        if first.is("all") { Some(usize::MAX) } else { first.text().parse().ok().filter(|&number| number > 0) };
    number.map(Some).ok_or_else(|| {
        Problem::unexpected("a number of lines or `all`", format!("`{}`", first.text()))
            .at(&first.span)
            .helped("`journal -o FILE.md` writes it to a file")
    })
}

fn page(entries: &[Entry<'_>]) -> Page {
    let mut page = Page::saying(if entries.is_empty() { "The journal is empty." } else { "" });
    let (zone, mut day) = (TimeZone::system(), None);
    for entry in entries {
        let time = zone.to_datetime(entry.time);
        if day.replace(time.date()) != Some(time.date()) {
            page.blocks.push(Block::Section(time.strftime("%A %-d %B %Y").to_string()));
        }
        let is_only_a_note = entry.note.is_some() && entry.results.is_empty();
        page.heading(format!("{} {}", time.strftime("%R"), if is_only_a_note { "note" } else { &entry.line }));
        page.blocks.extend(entry.results.iter().map(|result| Block::Played((*result.outcome).clone())));
        page.text(entry.note.clone().unwrap_or_default());
    }
    page
}

fn last(interpreter: &mut Interpreter, most: usize) -> Result<Vec<Entry<'static>>> {
    let mut entries = Vec::new();
    interpreter.campaign.read_journal(|entry| {
        entries.push(entry);
        entries.len() < most
    })?;
    entries.reverse();
    Ok(entries)
}

/// With a command after it, `secret` is read as a part of that.
pub(super) fn secret(_: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    Err(request.needs("a command"))
}
