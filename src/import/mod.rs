//! Turns other people's table files into `.rules` text.
//!
//! A reader for each format gives tables and notes. The tables are then named, linked to one
//! another, checked for gaps and overlaps, and written out.

mod columns;
mod coverage;
mod delimited;
mod dice;
mod draft;
mod error;
mod exported;
mod foundry;
mod grid;
mod html;
mod inline;
mod json;
mod links;
mod markdown;
mod names;
mod note;
mod numbering;
mod pasted;
mod pipes;
mod rolls;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod tracery;
mod write;

pub use exported::ExportedTable;
use std::path::Path;

pub use error::ImportError;
pub use note::Note;
use source::Source;
use table::Findings;

/// The tables of a file, ready to load.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Imported {
    /// The text of a `.rules` file that holds the tables.
    pub rules: String,
    /// The names of the tables, in the file's order.
    pub tables: Vec<String>,
    /// What the file's owner should check, in the file's order.
    pub notes: Vec<Note>,
}

/// Whether [`convert`] reads files with this name's extension.
pub fn understands(file_name: &str) -> bool {
    reader(file_name).is_some()
}

/// Converts the text of a table file. Its name gives the format, and names an untitled table.
pub fn convert(file_name: &str, text: &str) -> Result<Imported, ImportError> {
    let read = reader(file_name).ok_or_else(|| ImportError::UnknownFormat { file_name: file_name.to_owned() })?;
    let source = Source::new(file_name, text);
    let mut findings = Findings::default();
    read(&source, &mut findings)?;
    let Findings { mut tables, mut notes } = findings;
    if tables.is_empty() {
        return Err(ImportError::NoTables { notes });
    }

    let names = names::of_tables(&tables, &source.stem);
    let targets = links::resolve(&mut tables, &names, &mut notes)?;
    let rules = tables.iter().zip(&names).map(|(table, name)| {
        let flaws = coverage::check(table, name, &mut notes);
        write::table(table, name, flaws, &targets)
    });
    let rules = rules.collect::<Vec<_>>().join("\n");
    notes.sort_by_key(|note| note.line);
    Ok(Imported { rules, tables: names, notes })
}

type ReadFormat = fn(&Source, &mut Findings) -> Result<(), ImportError>;

fn reader(file_name: &str) -> Option<ReadFormat> {
    let extension = Path::new(file_name).extension()?.to_str()?;
    match extension.to_ascii_lowercase().as_str() {
        "md" | "markdown" => Some(markdown::read),
        "csv" | "tsv" => Some(delimited::read),
        "txt" => Some(read_text),
        "json" => Some(json::read),
        _ => None,
    }
}

/// `.txt` says little: spreadsheets and note-taking programs save under it too.
fn read_text(source: &Source, findings: &mut Findings) -> Result<(), ImportError> {
    if source.text.lines().any(pipes::is_rule) {
        markdown::read(source, findings)
    } else if delimited::is_separated(&source.text) {
        delimited::read(source, findings)
    } else {
        pasted::read(source, findings);
        Ok(())
    }
}
