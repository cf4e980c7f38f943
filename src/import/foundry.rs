//! Foundry VTT's RollTable JSON, old and current.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::dice::Dice;
use super::error::ImportError;
use super::html;
use super::json::{self, Object};
use super::note::{NoteKind, Unrollable, excerpt};
use super::rolls::Span;
use super::source::Source;
use super::table::{Findings, Key, Row, Table};
use super::text::{Insert, Text};

#[derive(Deserialize)]
struct RollTable<'a> {
    #[serde(rename = "_id")]
    id: Option<String>,
    name: Option<String>,
    description: Option<String>,
    formula: Option<String>,
    replacement: Option<bool>,
    #[serde(borrow)]
    results: Vec<&'a RawValue>,
}

/// Version 13 split `text` into `name` and `description`, and the link's two parts became one.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TableResult {
    text: Option<String>,
    name: Option<String>,
    description: Option<String>,
    range: Option<Vec<Option<i32>>>,
    range_l: Option<i32>,
    range_h: Option<i32>,
    weight: Option<f64>,
    collection: Option<String>,
    document_collection: Option<String>,
    result_id: Option<String>,
    document_id: Option<String>,
    document_uuid: Option<String>,
}

/// A grammar may have a symbol called `results` too, but it lists texts.
pub(super) fn is_table(object: &Object, source: &Source) -> bool {
    let results = object.get("results");
    results.is_some_and(|results| json::parse::<Vec<Object>>(results, source).is_ok())
}

pub(super) fn read(value: &RawValue, source: &Source, findings: &mut Findings) -> Result<(), ImportError> {
    let written: RollTable = json::parse(value, source)?;
    let mut table = Table {
        line: source.line_of(value.get()),
        description: enrich(&written.description.unwrap_or_default()).as_str().to_owned(),
        ..Table::default()
    };
    if written.replacement == Some(false) {
        let name = excerpt(written.name.as_deref().unwrap_or(&source.stem));
        findings.note(table.line, NoteKind::Replacement(name));
    }
    table.title.id = written.id;
    table.title.name = written.name;

    let results = written.results.iter().map(|result| json::parse(result, source));
    let results: Vec<TableResult> = results.collect::<Result<_, _>>()?;
    // Foundry rolls by range alone; weights only serve to work the ranges out.
    let spans: Vec<_> = results.iter().filter_map(TableResult::span).collect();
    let by_weight = spans.is_empty() && results.iter().all(|result| result.weight().is_some());
    for (result, value) in results.iter().zip(written.results) {
        let key = match (result.span(), result.weight()) {
            (Some(span), _) => Key::Rolls(span.into()),
            (None, Some(weight)) if by_weight => Key::Weight(weight),
            _ => Key::Never,
        };
        table.rows.push(Row::new(source.line_of(value.get()), key, result.text()));
    }
    if let Some(all) = Span::hull(spans.iter().copied()) {
        let formula = written.formula.unwrap_or_default();
        let (dice, reason) = match formula.trim() {
            "" => (Dice::even(Span::new(1, all.high)), Unrollable::NoDice),
            formula => (Dice::parse(formula), Unrollable::Formula(excerpt(formula))),
        };
        let Some(dice) = dice else {
            findings.pass_over(&table, reason);
            return Ok(());
        };
        table.dice = Some(dice.suited_to(&spans));
    }
    findings.add(table);
    Ok(())
}

impl TableResult {
    fn span(&self) -> Option<Span> {
        let (low, high) = match self.range.as_deref() {
            Some(&[Some(low), Some(high)]) => (low, high),
            _ => self.range_l.zip(self.range_h)?,
        };
        (low <= high).then(|| Span::new(low, high))
    }

    fn weight(&self) -> Option<u32> {
        let weight = self.weight.unwrap_or(1.0);
        (weight >= 1.0 && weight.fract() == 0.0).then_some(weight as u32)
    }

    /// The id of the table that this result rolls on.
    fn inner_table(&self) -> Option<&str> {
        if let Some((_, id)) = self.document_uuid.as_ref().and_then(|uuid| uuid.split_once("RollTable.")) {
            return Some(id);
        }
        let collection = self.document_collection.as_ref().or(self.collection.as_ref())?;
        self.document_id.as_deref().or(self.result_id.as_deref()).filter(|_| collection == "RollTable")
    }

    fn text(&self) -> Text {
        let mut parts: Vec<_> = [&self.name, &self.text, &self.description]
            .into_iter()
            .flatten()
            .map(|part| enrich(part))
            .filter(|part| !part.is_empty())
            .collect();
        parts.dedup_by(|one, other| one.as_str() == other.as_str());
        let mut text = Text::default();
        if let Some(id) = self.inner_table() {
            text.push_insert(parts.first().map_or(id, Text::as_str), Insert::table(id));
        }
        for part in parts.into_iter().skip(text.inserts.len()) {
            text.append("\n", part);
        }
        text
    }
}

/// Reads Foundry's rich text: HTML with links, `@UUID[…]{Label}`, and rolls, `[[1d6]]`.
fn enrich(rich: &str) -> Text {
    let plain = html::to_text(rich);
    let mut text = Text::default();
    let mut rest = plain.as_str();
    while let Some(at) = rest.find(['@', '&', '[']) {
        text.push(&rest[..at]);
        rest = &rest[at..];
        let Some((inside, after)) = markup(rest) else {
            text.push(&rest[..1]);
            rest = &rest[1..];
            continue;
        };
        let is_roll = rest.starts_with('[');
        let label = after.strip_prefix('{').and_then(|label| enclosed(label, "}"));
        rest = label.map_or(after, |(_, rest)| rest);
        match (label, Dice::parse(inside).filter(|_| is_roll)) {
            (_, Some(dice)) => {
                text.push_insert(inside, Insert::Dice(dice));
                text.push(&label.map_or_else(String::new, |(label, _)| format!(" {label}")));
            }
            (Some((label, _)), None) => text.push(label),
            // `[[/r 1d6]]` is a button, rolled only if the reader wants it.
            (None, None) => {
                let command = inside.strip_prefix('/').and_then(|command| command.split_once(' '));
                text.push(command.map_or(inside, |(_, formula)| formula));
            }
        }
    }
    text.push(rest);
    text
}

/// What is inside the link or roll that begins the text, and what comes after.
fn markup(text: &str) -> Option<(&str, &str)> {
    if let Some(roll) = text.strip_prefix("[[") {
        return enclosed(roll, "]]");
    }
    let kind = text.strip_prefix(['@', '&']).filter(|kind| kind.starts_with(char::is_uppercase))?;
    enclosed(kind.trim_start_matches(char::is_alphabetic).strip_prefix('[')?, "]")
}

/// Splits at a closing mark, looking only so far that unclosed marks stay cheap.
fn enclosed<'a>(text: &'a str, close: &str) -> Option<(&'a str, &'a str)> {
    let end = text[..text.floor_char_boundary(200)].find(close)?;
    Some((&text[..end], &text[end + close.len()..]))
}
