//! Plain text as pasted from a PDF: a title, then numbered rows that may wrap.

use super::columns::is_roll_header;
use super::dice::Dice;
use super::draft::{self, Draft};
use super::names::heading;
use super::note::{NoteKind, excerpt};
use super::numbering::{Line, find_rows, lines, numbered};
use super::rolls::{Rolls, Span};
use super::source::Source;
use super::table::{Findings, Key, Row, Table};
use super::text::Text;

/// How many columns of a page a table may be printed in.
const MOST_COLUMNS: usize = 6;

pub(super) fn read(source: &Source, findings: &mut Findings) {
    let lines = lines(&source.text);
    let numbered = numbered(&lines);
    let tables = find_rows(&lines, &numbered);
    let is_list = match tables.as_slice() {
        [] => true,
        [rows] => rows.len() == 1 && lines.len() > 2 && rows[0].rolls.is_single(),
        _ => false,
    };
    if is_list {
        return draft::finish(read_list(&lines), findings);
    }

    let mut drafts = Vec::new();
    let mut start = 0;
    for (place, rows) in tables.iter().enumerate() {
        let tail = rows[rows.len() - 1].place + 1;
        let end = match tables.get(place + 1) {
            Some(next) => tail + title_start(&lines[tail..next[0].place], rows[0].place - start),
            None => lines.len(),
        };
        let preamble = &lines[start..rows[0].place];
        let mut draft = read_preamble(preamble, lines[start].number);
        let ends = rows.iter().skip(1).map(|row| row.place).chain([end]);
        for (row, end) in rows.iter().zip(ends) {
            let text = unwrap(row.text, &lines[row.place + 1..end], preamble, findings);
            let key = Key::Rolls(row.rolls.clone());
            draft.table.rows.push(Row::new(lines[row.place].number, key, text));
        }
        part_columns(&mut draft.table);
        drafts.push(draft);
        start = end;
    }
    draft::finish(drafts, findings);
}

/// Where, in the lines between two tables, the last row ends and the next title begins.
/// `usual` is how many lines stood over the table before.
fn title_start(between: &[Line], usual: usize) -> usize {
    let after_blank = between.iter().position(|line| line.after_blank);
    let with_dice = || {
        let header = between.iter().rposition(|line| Dice::find(line.text).is_some())?;
        let is_title =
            |&above: &usize| usual > between.len() - header && between[above].text.starts_with(char::is_uppercase);
        Some(header.checked_sub(1).filter(is_title).unwrap_or(header))
    };
    let last = || between.len().checked_sub(1).filter(|&last| between[last].text.starts_with(char::is_uppercase));
    after_blank.or_else(with_dice).or_else(last).unwrap_or(between.len())
}

fn read_preamble(preamble: &[Line], line: usize) -> Draft {
    let mut draft = Draft::default();
    let table = &mut draft.table;
    table.line = line;
    for line in preamble {
        let named = Dice::find(line.text);
        let is_titled = table.title.headings.iter().any(|title| !title.is_empty());
        let is_header = is_roll_header(line.text.split_whitespace().next().unwrap_or_default());
        let is_prose = line.text.starts_with("###") || line.text.ends_with(['.', ':', '?', '!']);
        if is_header && is_titled {
            table.title.label = heading(line.text);
        } else if !is_titled && (table.dice.is_none() || named.is_some()) && !line.text.starts_with("###") {
            table.title.headings = vec![heading(line.text)];
        } else if is_prose || table.dice.is_none() {
            table.description += &line.text.trim_start_matches('#').replace("\\n", " ");
            table.description.push(' ');
            draft.hints.extend(named.map(|(dice, _)| dice).filter(|_| draft.hints.is_empty()));
            continue;
        } else {
            table.rows.push(Row::new(line.number, Key::Never, line.text.into()));
            continue;
        }
        table.dice = named.map(|(dice, _)| dice).or(table.dice.take());
    }
    draft
}

/// Joins a row's lines, noting each that might have been a row of its own.
fn unwrap(first: &str, rest: &[Line], preamble: &[Line], findings: &mut Findings) -> Text {
    let mut words = first.to_owned();
    let mut ended = false;
    for line in rest {
        // A table that runs over a page has its header again.
        if preamble.last().is_some_and(|header| header.text == line.text) {
            continue;
        }
        let runs_on = words.is_empty() || line.text.starts_with(char::is_lowercase);
        ended |= line.after_blank && !runs_on;
        if ended {
            findings.note(line.number, NoteKind::StrayText(excerpt(line.text)));
            continue;
        }
        if !runs_on {
            findings.note(line.number, NoteKind::Joined(excerpt(line.text)));
        }
        let hyphenated = words.strip_suffix('-').is_some_and(|start| start.ends_with(char::is_alphabetic));
        if words.ends_with('\u{ad}') {
            words.pop();
        } else if !hyphenated {
            words.push(' ');
        }
        words += line.text;
    }
    Text::described(&words)
}

/// Parts `1 Ash 3 Oak` and `2 Elm 4 Yew`, as a table printed in columns is pasted.
fn part_columns(table: &mut Table) {
    let mut start = 0;
    for _ in 1..MOST_COLUMNS {
        let column = &mut table.rows[start..];
        let Some(Key::Rolls(mut previous)) = column.last().map(|row| row.key.clone()) else {
            return;
        };
        let (mut kept, mut parted) = (Vec::new(), Vec::new());
        for row in column.iter() {
            let words = row.cells[0].as_str();
            let next = words.match_indices([' ', '\t']).find_map(|(at, _)| {
                let word = words[at + 1..].split([' ', '\t']).next()?;
                let rolls = Rolls::parse(word).filter(|rolls| rolls.follows(&previous))?;
                let rest = words[at + 1 + word.len()..].trim_start();
                // Without dice to say that rows are missing, `Gain 3 gold` must stay whole.
                let is_row = match &table.dice {
                    Some(dice) => rolls.low() <= dice.range().high,
                    None => rest.starts_with(char::is_uppercase),
                };
                is_row.then(|| (&words[..at], rolls, rest))
            });
            let Some((own, rolls, rest)) = next else {
                break;
            };
            kept.push(Text::from(own));
            parted.push(Row::new(row.line, Key::Rolls(rolls.clone()), rest.into()));
            previous = rolls;
        }
        if parted.len() < 2 || parted.len() + 1 < column.len() {
            return;
        }
        for (row, own) in column.iter_mut().zip(kept) {
            row.cells[0] = own;
        }
        start = table.rows.len();
        table.rows.extend(parted);
    }
}

/// Reads text without numbers: a row to a line, under a title if that is set apart or has dice.
fn read_list(lines: &[Line]) -> Option<Draft> {
    let first = lines.first()?;
    let rows = lines.len() as i64 - 1;
    let has_dice = Dice::find(first.text).is_some_and(|(dice, _)| {
        first.text.starts_with(['d', 'D']) || first.text.ends_with(')') || dice.range() == Span::new(1, rows)
    });
    let set_apart = matches!(lines, [_, second, third, ..] if second.after_blank && !third.after_blank);
    let titled = has_dice || set_apart || first.text.starts_with('#') || first.text.ends_with(':');
    let described = lines.iter().skip(1).take_while(|line| line.text.starts_with("###")).count();
    let (preamble, items) = lines.split_at(if titled || described > 0 { 1 + described } else { 0 });
    let mut draft = read_preamble(preamble, first.number);
    for line in items {
        let text = ["- ", "* ", "• "].iter().find_map(|bullet| line.text.strip_prefix(bullet));
        let text = Text::described(text.unwrap_or(line.text));
        draft.table.rows.push(Row::new(line.number, Key::Weight(1), text));
    }
    Some(draft)
}
