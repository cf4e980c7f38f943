//! Writes a table as `.rules` text.

use super::coverage::Flaws;
use super::dice::Dice;
use super::links::Targets;
use super::names;
use super::table::{Key, Table};
use super::text::{Insert, Text};

pub(super) fn table(table: &Table, name: &str, flaws: Flaws, targets: &Targets) -> String {
    let mut header = vec!["table".to_owned(), word(name)];
    header.extend(table.dice.as_ref().map(|dice| dice.notation.clone()));
    header.extend(flaws.overlapping.then(|| "overlapping".to_owned()));
    header.extend(flaws.gaps.then(|| "gaps".to_owned()));
    if table.columns.len() > 1 {
        let columns = names::of_columns(&table.columns);
        let columns: Vec<_> = columns.iter().map(|column| word(column)).collect();
        header.push(format!("columns {}", columns.join(", ")));
    }
    if !table.description.trim().is_empty() {
        header.push(quoted(&table.description));
    }

    let mut rules = header.join(" ") + " {\n";
    for row in &table.rows {
        let key = match &row.key {
            Key::Rolls(rolls) => format!("{rolls}:"),
            Key::Never => "never:".to_owned(),
            Key::Weight(1) => "-".to_owned(),
            Key::Weight(weight) => format!("{weight}x:"),
        };
        let cells: Vec<_> = row.cells.iter().map(|text| cell(text, targets)).collect();
        rules += format!("  {key} {}", cells.join(" | ")).trim_end();
        rules.push('\n');
    }
    rules + "}\n"
}

fn cell(text: &Text, targets: &Targets) -> String {
    let words = text.untrimmed();
    let mut written = String::with_capacity(words.len());
    let mut done = words.len() - words.trim_start().len();
    for (at, insert) in &text.inserts {
        escape(&words[done.min(at.start)..at.start], &mut written);
        done = at.end;
        written += &match insert {
            Insert::Dice(dice) => format!("{{{}}}", dice.notation),
            Insert::Table { id, filters } => {
                let filters: String = filters.iter().flat_map(|filter| [" | ", filter]).collect();
                format!("{{table {}{filters}}}", word(targets[id]))
            }
        };
    }
    escape(words[done..].trim_end(), &mut written);
    written
}

fn escape(words: &str, written: &mut String) {
    for character in words.chars() {
        match character {
            '{' | '}' | '|' | '\\' => written.extend(['\\', character]),
            '\n' | '\u{b}' | '\u{85}' | '\u{2028}' | '\u{2029}' => written.push_str("\\n"),
            '\r' => {}
            _ if character.is_control() => written.push(' '),
            _ => written.push(character),
        }
    }
}

/// A name, quoted unless it could only be read as one.
fn word(name: &str) -> String {
    let bare = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
        && !["table", "overlapping", "gaps", "columns"].contains(&name)
        && Dice::parse(name).is_none();
    if bare { name.to_owned() } else { quoted(name) }
}

fn quoted(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    format!("\"{}\"", line.replace('\\', "\\\\").replace('"', "\\\""))
}
