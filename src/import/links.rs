//! Ties rows to the tables that they roll on.

use std::collections::HashMap;

use super::error::ImportError;
use super::note::{Note, NoteKind, excerpt};
use super::table::{Row, Table};
use super::text::Insert;

/// The name of the table that each id refers to.
pub(super) type Targets<'a> = HashMap<String, &'a str>;

/// Turns references to absent tables into text, and refuses tables that cannot finish.
pub(super) fn resolve<'a>(
    tables: &mut [Table],
    names: &'a [String],
    notes: &mut Vec<Note>,
) -> Result<Targets<'a>, ImportError> {
    let places: HashMap<String, usize> =
        tables.iter().enumerate().filter_map(|(place, table)| Some((table.title.id.clone()?, place))).collect();
    for row in tables.iter_mut().flat_map(|table| &mut table.rows) {
        for cell in &mut row.cells {
            let mut inserts = std::mem::take(&mut cell.inserts);
            inserts.retain(|(at, insert)| match insert {
                Insert::Table { id, .. } if !places.contains_key(id) => {
                    let words = excerpt(&cell.untrimmed()[at.clone()]);
                    notes.push(NoteKind::UnknownTable(words).at(row.line));
                    false
                }
                _ => true,
            });
            cell.inserts = inserts;
        }
    }
    if let Some(place) = first_endless(tables, &places) {
        return Err(ImportError::Endless { line: tables[place].line, table: names[place].clone() });
    }
    Ok(places.into_iter().map(|(id, place)| (id, names[place].as_str())).collect())
}

/// A table can finish once one of its rows waits on no table that cannot.
fn first_endless(tables: &[Table], places: &HashMap<String, usize>) -> Option<usize> {
    struct Waiting {
        table: usize,
        references: usize,
    }
    let mut rows = Vec::new();
    let mut rows_waiting_on = vec![Vec::new(); tables.len()];
    let mut ready = Vec::new();
    for (place, table) in tables.iter().enumerate() {
        let before = rows.len();
        let mut waits = true;
        for row in table.rows.iter().filter(|row| table.reaches(row)) {
            let mut references = 0;
            for id in referred_to(row) {
                rows_waiting_on[places[id]].push(rows.len());
                references += 1;
            }
            waits &= references > 0;
            rows.push(Waiting { table: place, references });
        }
        if !waits || rows.len() == before {
            ready.push(place);
        }
    }
    let mut finishes = vec![false; tables.len()];
    while let Some(place) = ready.pop() {
        finishes[place] = true;
        for row in std::mem::take(&mut rows_waiting_on[place]) {
            rows[row].references -= 1;
            if rows[row].references == 0 {
                ready.push(rows[row].table);
            }
        }
    }
    finishes.iter().position(|finishes| !finishes)
}

fn referred_to(row: &Row) -> impl Iterator<Item = &String> {
    let inserts = row.cells.iter().flat_map(|cell| &cell.inserts);
    inserts.filter_map(|(_, insert)| match insert {
        Insert::Table { id, .. } => Some(id),
        Insert::Dice(_) => None,
    })
}
