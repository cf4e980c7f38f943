//! What every reader produces.

use super::dice::Dice;
use super::names::Title;
use super::note::{Note, NoteKind, Unrollable, excerpt};
use super::rolls::{Rolls, Span};
use super::text::Text;

#[derive(Debug, Clone, Default)]
pub(super) struct Table {
    pub line: usize,
    pub title: Title,
    pub description: String,
    /// With dice no row has a weight, and without them every row has.
    pub dice: Option<Dice>,
    /// One header for each cell of a row; a single column needs none.
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone)]
pub(super) struct Row {
    pub line: usize,
    pub key: Key,
    pub cells: Vec<Text>,
}

/// When a row comes up.
#[derive(Debug, Clone)]
pub(super) enum Key {
    Rolls(Rolls),
    Never,
    Weight(u32),
}

impl Table {
    /// Whether some roll gives the row.
    pub fn reaches(&self, row: &Row) -> bool {
        match &self.dice {
            Some(dice) => row.spans().iter().any(|&span| dice.reaches(span)),
            None => true,
        }
    }
}

impl Row {
    pub fn new(line: usize, key: Key, text: Text) -> Self {
        Self { line, key, cells: vec![text] }
    }

    pub fn spans(&self) -> &[Span] {
        match &self.key {
            Key::Rolls(rolls) => rolls.spans(),
            Key::Never | Key::Weight(_) => &[],
        }
    }

    pub fn excerpt(&self) -> String {
        let mut cells = self.cells.iter().filter(|cell| !cell.is_empty());
        excerpt(cells.next().map_or("", Text::as_str))
    }
}

/// All that has been read from a file.
#[derive(Default)]
pub(super) struct Findings {
    pub tables: Vec<Table>,
    pub notes: Vec<Note>,
}

impl Findings {
    pub fn add(&mut self, table: Table) {
        if table.rows.is_empty() {
            self.pass_over(&table, Unrollable::Empty);
        } else if table.rows.iter().all(|row| matches!(row.key, Key::Never)) {
            self.pass_over(&table, Unrollable::NoRolls);
        } else {
            self.tables.push(table);
        }
    }

    pub fn note(&mut self, line: usize, kind: NoteKind) {
        self.notes.push(kind.at(line));
    }

    pub fn pass_over(&mut self, table: &Table, reason: Unrollable) {
        let name = table.title.candidates("").into_iter().next();
        let kind = NoteKind::PassedOver { table: name.unwrap_or_else(|| "a table".to_owned()), reason };
        self.note(table.line, kind);
    }
}
