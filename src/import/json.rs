//! Tells Foundry's JSON from Tracery's.
//!
//! Values are kept as slices of the source until they are needed, so that each knows its line.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::error::ImportError;
use super::source::Source;
use super::table::{Findings, Key, Row, Table};
use super::{foundry, tracery};

pub(super) type Object<'a> = IndexMap<String, &'a RawValue>;

pub(super) fn read(source: &Source, findings: &mut Findings) -> Result<(), ImportError> {
    // Foundry's older compendiums hold one table to a line.
    for value in serde_json::Deserializer::from_str(&source.text).into_iter::<&RawValue>() {
        let value = value.map_err(|error| bad_json(&error, 1))?;
        if let Ok(results) = parse::<Vec<String>>(value, source) {
            let line = source.line_of(value.get());
            let row = |text: &String| Row::new(line, Key::Weight(1), text.as_str().into());
            findings.add(Table { line, rows: results.iter().map(row).collect(), ..Table::default() });
            continue;
        }
        for value in one_or_many(value, source)? {
            let object: Object = parse(value, source).map_err(|_| ImportError::UnknownJson)?;
            if foundry::is_table(&object, source) {
                foundry::read(value, source, findings)?;
            } else {
                tracery::read(&object, source, findings)?;
            }
        }
    }
    Ok(())
}

pub(super) fn parse<'a, T: Deserialize<'a>>(value: &'a RawValue, source: &Source) -> Result<T, ImportError> {
    serde_json::from_str(value.get()).map_err(|error| bad_json(&error, source.line_of(value.get())))
}

/// The items of a list, or else the value alone.
pub(super) fn one_or_many<'a>(value: &'a RawValue, source: &Source) -> Result<Vec<&'a RawValue>, ImportError> {
    if value.get().starts_with('[') { parse(value, source) } else { Ok(vec![value]) }
}

fn bad_json(error: &serde_json::Error, first_line: usize) -> ImportError {
    let message = error.to_string();
    let problem = message.rsplit_once(" at line ").map_or(message.as_str(), |(problem, _)| problem);
    ImportError::BadJson {
        line: first_line + error.line().saturating_sub(1),
        problem: problem.replace("EOF", "the file ends"),
    }
}
