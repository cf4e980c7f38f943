//! Other tools' tables, as rules.

use std::path::Path;

use crate::diagnostic::{Problem, Result, RulesMistake, Source, Span};
use crate::import::{self, Imported};

/// Converts another tool's tables, with any problem placed in their file.
pub fn convert(path: &Path, text: &str) -> Result<Imported> {
    import::convert(&path.file_name().unwrap_or_default().to_string_lossy(), text).map_err(|error| {
        let file = Span::whole(Source::new(Some(&path.to_string_lossy()), text));
        let place = file.lines().nth(error.line().unwrap_or(1).saturating_sub(1)).unwrap_or_else(|| file.part(0..0));
        error
            .help()
            .into_iter()
            .fold(Problem::from(RulesMistake::Unimportable { reason: error.to_string() }).at(&place), Problem::helped)
    })
}

/// A file's text in the rules language, converted if it is in another format.
pub(super) fn as_rules(path: &Path, text: &str, notes: &mut Vec<String>) -> Result<String> {
    if !import::understands(&path.to_string_lossy()) || declares_game(text) {
        return Ok(text.to_owned());
    }
    let imported = convert(path, text)?;
    notes.extend(imported.notes.iter().map(|note| format!("{}: {note}", path.display())));
    Ok(imported.rules)
}

/// Notepad saves `swamp.rules` as `swamp.rules.txt`, and it is no less a rules file for that.
fn declares_game(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', '`']));
    lines
        .next()
        .is_some_and(|first| first.to_lowercase().starts_with("extends ") && first.split_whitespace().count() == 2)
}
