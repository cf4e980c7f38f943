//! Finds the rolls and the results in a grid of cells, from Markdown or a spreadsheet.

use super::columns::{WEIGHT_HEADERS, is_roll_header};
use super::dice::Dice;
use super::draft::Draft;
use super::names::{folded, heading};
use super::note::{NoteKind, Unrollable, excerpt};
use super::rolls::Rolls;
use super::table::{Findings, Key, Row};
use super::text::Text;

const RESULT_HEADERS: &[&str] = &["result", "results", "name", "names", "item", "items", "text", "entry"];

/// A row of cells as the file has it.
#[derive(Default)]
pub(super) struct Record {
    pub line: usize,
    pub cells: Vec<Text>,
}

impl Record {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", Text::as_str)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(Text::as_str).filter(|cell| !cell.is_empty())
    }

    /// Whether it heads a column of rolls, and holds none itself.
    pub fn is_header(&self) -> bool {
        self.filled().any(is_roll_header) && !self.has_rolls()
    }

    /// Whether it could only be the header of a list, as `Name` is.
    pub fn heads_list(&self) -> bool {
        let mut cells = self.filled();
        let is_header = |cell| is_roll_header(cell) || RESULT_HEADERS.contains(&folded(cell).as_str());
        cells.next().is_some_and(is_header) && cells.next().is_none()
    }

    pub fn has_rolls(&self) -> bool {
        self.filled().any(|cell| Rolls::parse(cell).is_some())
    }
}

pub(super) struct Grid {
    /// Empty if there is none.
    pub header: Record,
    pub body: Vec<Record>,
    /// What parted the cells, to put back where a row has too many.
    pub separator: String,
    /// Whether the grid is known to be for rolling, as one that has a file to itself is.
    pub for_rolling: bool,
}

impl Grid {
    /// The tables in the grid, each made from a copy of `blank`.
    pub fn read(mut self, mut blank: Draft, findings: &mut Findings) -> Vec<Draft> {
        if self.is_transposed() {
            self.body.insert(0, std::mem::take(&mut self.header));
            if self.is_ragged() {
                findings.pass_over(&blank.table, Unrollable::Ragged);
                return Vec::new();
            }
            self.transpose();
        }
        self.join_extra_cells(findings);
        self.join_bounds();
        blank.table.title.label = excerpt(self.header.filled().next().unwrap_or_default());
        if self.body.is_empty() || self.is_ragged() {
            let reason = if self.body.is_empty() { Unrollable::Empty } else { Unrollable::Ragged };
            findings.pass_over(&blank.table, reason);
            return Vec::new();
        }

        let roll_columns = self.roll_columns();
        if roll_columns.is_empty() {
            return self.read_list(blank, findings).into_iter().collect();
        }
        let mut drafts = Vec::new();
        for (rolls, results) in self.parts(&roll_columns) {
            drafts.push(self.read_part(rolls, &results, blank.clone()));
            blank.table.description.clear();
            blank.table.title.id = None;
        }
        drafts
    }

    pub fn width(&self) -> usize {
        let records = self.body.iter().chain([&self.header]);
        records.map(|record| record.cells.len()).max().unwrap_or(0)
    }

    /// Padding such a grid would cost far more than the file's size.
    fn is_ragged(&self) -> bool {
        let cells: usize = self.body.iter().map(|record| record.cells.len()).sum();
        self.width().saturating_mul(self.body.len()) > 8 * cells + 10_000
    }

    fn is_transposed(&self) -> bool {
        let rolls: Option<Vec<_>> = self.header.filled().skip(1).map(Rolls::parse).collect();
        let first = self.header.filled().next().unwrap_or_default();
        rolls.is_some_and(|rolls| {
            !rolls.is_empty()
                && rolls.is_sorted_by_key(Rolls::low)
                && (rolls.len() > 1 || Rolls::parse(first).is_some())
        }) && !self.body.is_empty()
            && !self.holds_rolls(0)
    }

    fn transpose(&mut self) {
        let column = |column| Record {
            line: self.body[0].line,
            cells: self.body.iter().map(|record| record.cells.get(column).cloned().unwrap_or_default()).collect(),
        };
        self.body = (0..self.width()).map(column).collect();
        if Rolls::parse(self.body[0].cell(0)).is_none() {
            self.header = self.body.remove(0);
        }
    }

    fn join_extra_cells(&mut self, findings: &mut Findings) {
        let width = self.header.cells.len();
        // Under a header of one cell, the rest are columns that were left unnamed.
        for record in self.body.iter_mut().filter(|record| width > 1 && record.cells.len() > width) {
            let extra: Vec<_> = record.cells.drain(width..).filter(|cell| !cell.is_empty()).collect();
            if !extra.is_empty() {
                findings.note(record.line, NoteKind::ExtraCells);
            }
            for cell in extra {
                record.cells[width - 1].append(&self.separator, cell);
            }
        }
    }

    /// Makes one column of ranges from a leading `Min` and `Max`.
    fn join_bounds(&mut self) {
        if !(self.is_headed(0, &["min", "low", "from"]) && self.is_headed(1, &["max", "high", "to"])) {
            return;
        }
        self.header.cells.splice(..2, ["Roll".into()]);
        for record in self.body.iter_mut().filter(|record| record.cells.len() > 1) {
            let high = record.cells.remove(1);
            if !high.is_empty() {
                record.cells[0].append("-", high);
            }
        }
    }

    fn read_part(&self, rolls: usize, results: &[usize], mut draft: Draft) -> Draft {
        let table = &mut draft.table;
        let header = self.header.cell(rolls);
        table.dice = Dice::named_in(header).or(table.dice.take());
        table.columns = self.headers(results);
        table.title.label = match table.columns.first() {
            Some(first) if table.dice.is_none() || is_roll_header(header) || header.is_empty() => excerpt(first),
            _ => heading(header),
        };
        for record in &self.body {
            let mut cells = cells_of(record, results);
            let written = record.cell(rolls);
            let key = match Rolls::parse(written) {
                Some(rolls) => Key::Rolls(rolls),
                None if written.is_empty() && cells.iter().all(Text::is_empty) => continue,
                None => {
                    if written.contains(char::is_alphanumeric) {
                        let rest = std::mem::replace(&mut cells[0], written.into());
                        cells[0].append(" ", rest);
                    }
                    Key::Never
                }
            };
            table.rows.push(Row { line: record.line, key, cells });
        }
        draft
    }

    /// Reads a grid without rolls, whose rows are equally likely or have weights.
    fn read_list(mut self, mut draft: Draft, findings: &mut Findings) -> Option<Draft> {
        let mut results = self.used(0..self.width());
        let named_dice = Dice::named_in(self.header.cell(0));
        let weights = results.iter().enumerate().find_map(|(place, &column)| {
            let allowed = results.len() > 1 && (self.for_rolling || place == 0);
            let weights = self.body.iter().map(|record| {
                let weight = record.cell(column).trim_end_matches(['%', 'x', '×', ' ']);
                weight.parse::<f64>().ok().filter(|weight| (0.0..=f64::from(u32::MAX)).contains(weight))
            });
            let weights: Option<Vec<_>> =
                (allowed && self.is_headed(column, WEIGHT_HEADERS)).then(|| weights.collect())?;
            Some((place, whole_weights(&weights?)?))
        });
        let lost_rolls =
            named_dice.is_some() && results.len() > 1 && results[0] == 0 && is_roll_header(self.header.cell(0));
        let listed = self.for_rolling || results.len() == 1 || weights.is_some() || named_dice.is_some();
        if lost_rolls || !listed {
            findings.pass_over(&draft.table, Unrollable::NoRolls);
            return None;
        }

        if let Some((place, _)) = weights {
            let header = excerpt(self.header.cell(results.remove(place)));
            findings.note(self.header.line, NoteKind::GuessedWeights(header));
        } else if self.for_rolling && named_dice.is_none() && !self.header.cells.is_empty() {
            if results.len() == 1 && !self.header.heads_list() {
                let first = excerpt(self.header.cell(results[0]));
                findings.note(self.header.line, NoteKind::GuessedRow(first));
                self.body.insert(0, std::mem::take(&mut self.header));
                results = self.used(0..self.width());
            } else if !self.header.heads_list() {
                let header = self.header.filled().collect::<Vec<_>>().join(", ");
                findings.note(self.header.line, NoteKind::GuessedHeader(excerpt(&header)));
            }
        }
        let table = &mut draft.table;
        table.dice = named_dice.or(table.dice.take());
        table.columns = self.headers(&results);
        for (place, record) in self.body.iter().enumerate() {
            table.rows.push(Row {
                line: record.line,
                key: match weights.as_ref().map_or(1, |(_, weights)| weights[place]) {
                    0 => Key::Never,
                    weight => Key::Weight(weight),
                },
                cells: cells_of(record, &results),
            });
        }
        Some(draft)
    }

    fn headers(&self, columns: &[usize]) -> Vec<String> {
        columns.iter().map(|&column| self.header.cell(column).to_owned()).collect()
    }
}

/// The record's cells in those columns: at least one, so that a row always has text.
fn cells_of(record: &Record, columns: &[usize]) -> Vec<Text> {
    let cell = |&column: &usize| record.cells.get(column).cloned().unwrap_or_default();
    let mut cells: Vec<_> = columns.iter().map(cell).collect();
    cells.resize_with(cells.len().max(1), Text::default);
    cells
}

/// Weights such as 0.5 and 2, scaled by the least power of ten that makes them all whole.
fn whole_weights(weights: &[f64]) -> Option<Vec<u32>> {
    let is_whole = |scale: &f64| weights.iter().all(|weight| ((weight * scale).round() - weight * scale).abs() < 1e-6);
    let scale = [1.0, 1e1, 1e2, 1e3, 1e4].into_iter().find(is_whole).unwrap_or(1e4);
    weights
        .iter()
        .any(|&weight| weight > 0.0)
        .then(|| weights.iter().map(|weight| (weight * scale).round() as u32).collect())
}
