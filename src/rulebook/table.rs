use std::sync::Arc;

use super::Origin;
use crate::chance::exact::{Budget, distribution_of};
use crate::diagnostic::{DiceMistake, Name, NameMap, Problem, Result};
use crate::syntax::dice::{FaceSet, Notation};
use crate::syntax::rules::{self as written, Piece, Row, RowKey, TableFlag};

/// Rows to roll on, or, with keys and no dice, a chart to look things up in.
#[derive(Debug)]
pub struct Table {
    pub name: Name,
    pub dice: Option<Arc<Notation>>,
    pub flags: Vec<TableFlag>,
    pub columns: Vec<Name>,
    pub help: String,
    pub rows: Vec<Row>,
    pub origins: Vec<Origin>,
    /// While layers are merged: the rows as written, then those of each change.
    unmerged: Vec<Vec<Row>>,
    /// Each range of rolls with its row, from the lowest.
    pub(super) ranges: Vec<(i64, i64, usize)>,
    /// The running total of the rows' weights, where they have weights.
    pub weights: Vec<u64>,
    pub(super) words: NameMap<usize>,
    /// The totals that the dice can give, where that was cheap to find.
    pub(super) totals: Option<FaceSet>,
}

/// The later rows, with what they leave of the earlier ones.
fn overlaid(mut rows: Vec<Row>, later: Vec<Row>) -> Vec<Row> {
    if rows.is_empty() {
        return later;
    }
    let rolls = |row: &Row| if let RowKey::Rolls(rolls) = &row.key { rolls.ranges().to_vec() } else { Vec::new() };
    let taken: FaceSet = later.iter().flat_map(rolls).collect();
    let word = |row: &Row| if let RowKey::Word(word) = &row.key { Some((word.clone(), ())) } else { None };
    let words: NameMap<()> = later.iter().filter_map(word).collect();
    rows.retain_mut(|row| match &mut row.key {
        RowKey::Rolls(rolls) => {
            *rolls = rolls.without(&taken);
            !rolls.is_empty()
        }
        RowKey::Word(word) => !words.contains_key(word),
        _ => true,
    });
    rows.extend(later);
    rows.sort_by_cached_key(|row| rolls(row).first().copied());
    rows
}

impl Table {
    pub(super) fn new(table: &written::Table, origin: Origin) -> Self {
        let mut new = Self {
            name: table.name.name.clone(),
            dice: None,
            flags: Vec::new(),
            columns: Vec::new(),
            help: String::new(),
            rows: Vec::new(),
            origins: Vec::new(),
            unmerged: Vec::new(),
            ranges: Vec::new(),
            weights: Vec::new(),
            words: NameMap::default(),
            totals: None,
        };
        new.change(table, origin);
        new
    }

    /// Takes on what `change` gives. Its rows take their rolls and words from the earlier rows.
    pub(super) fn change(&mut self, change: &written::Table, origin: Origin) {
        self.dice = change.dice.clone().or(self.dice.take());
        self.flags.extend(&change.flags);
        if !change.columns.is_empty() {
            self.columns = change.columns.iter().map(|column| column.name.clone()).collect();
        }
        change.help.iter().for_each(|help| self.help.clone_from(help));
        self.origins.push(origin);
        // Like is merged with like in size, so that many small changes do not each pass over a long table.
        let mut rows = change.rows.clone();
        while let Some(earlier) = self.unmerged.pop_if(|earlier| earlier.len() <= 2 * rows.len()) {
            rows = overlaid(earlier, rows);
        }
        self.unmerged.push(rows);
    }

    /// Fills in `rows`, once there will be no more changes.
    pub(super) fn merge_changes(&mut self) {
        self.rows = self.unmerged.drain(..).rev().reduce(|later, earlier| overlaid(earlier, later)).unwrap_or_default();
    }

    pub fn has(&self, flag: TableFlag) -> bool {
        self.flags.contains(&flag)
    }

    pub fn is_chart(&self) -> bool {
        self.dice.is_none() && self.weights.is_empty()
    }

    /// The rows that a roll gives: one, unless rows overlap. Past either end it is the end row.
    pub fn rows_at(&self, roll: i64) -> Result<Vec<usize>> {
        let is_own_roll = self.has(TableFlag::Gaps) && self.totals.as_ref().is_some_and(|totals| totals.contains(roll));
        let lowest = self.ranges.first().map_or(roll, |(low, ..)| *low);
        let clamped =
            |highest: Option<i64>| if is_own_roll { roll } else { roll.max(lowest).min(highest.unwrap_or(roll)) };
        let rows: Vec<usize> = if !self.weights.is_empty() {
            vec![roll.clamp(1, self.rows.len() as i64) as usize - 1]
        } else if self.has(TableFlag::Overlapping) {
            let roll = clamped(self.ranges.iter().map(|(_, high, _)| *high).max());
            let mut rows: Vec<_> = self
                .ranges
                .iter()
                .filter(|(low, high, _)| (*low..=*high).contains(&roll))
                .map(|(.., row)| *row)
                .collect();
            rows.sort_unstable();
            rows
        } else {
            let roll = clamped(self.ranges.last().map(|(_, high, _)| *high));
            let range = self.ranges.get(self.ranges.partition_point(|(_, high, _)| *high < roll));
            range.filter(|(low, ..)| *low <= roll).map(|(.., row)| *row).into_iter().collect()
        };
        if rows.is_empty() {
            return Err(Problem::from(DiceMistake::NoRow { table: self.name.to_string(), roll: roll.to_string() })
                .helped("roll again, or add a row for it"));
        }
        Ok(rows)
    }

    /// The chance of each row; `None` for a chart, or for dice too costly to work out.
    pub fn chances(&self) -> Option<Vec<f64>> {
        let Some(dice) = &self.dice else {
            let whole = *self.weights.last()? as f64;
            return Some(
                std::iter::once(&0)
                    .chain(&self.weights)
                    .zip(&self.weights)
                    .map(|(start, end)| (end - start) as f64 / whole)
                    .collect(),
            );
        };
        let mut chances = vec![0.0; self.rows.len()];
        for (total, chance) in distribution_of(&dice.root, &mut Budget::new(1_000_000, None)).ok()?.outcomes {
            self.rows_at(total).into_iter().flatten().for_each(|row| chances[row] += chance);
        }
        Some(chances)
    }

    /// Says so if the table is not as the game's author printed it.
    pub fn provenance(&self) -> Option<&'static str> {
        let notes = [
            (TableFlag::Invented, "Invented: this table is not from the rulebook."),
            (TableFlag::Reconstructed, "Reconstructed: the rulebook does not print this chart."),
        ];
        notes.into_iter().find(|(flag, _)| self.has(*flag)).map(|(_, note)| note)
    }

    /// Each cell of a row as it is written, with its dice and tables unrolled.
    pub fn cells_as_written(&self, row: &Row) -> Vec<String> {
        let piece = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Dice(dice) => format!("{{{dice}}}"),
            Piece::Table(reference) => format!("{{{}}}", reference.span.text()),
        };
        let cells: Vec<String> = row.cells.iter().map(|cell| cell.iter().map(piece).collect()).collect();
        let cells = if self.columns.is_empty() { vec![cells.join("|")] } else { cells };
        cells.into_iter().map(|cell| cell.trim().to_owned()).collect()
    }

    /// What a player looks for to find the row at `index`.
    pub fn key_as_written(&self, index: usize) -> String {
        match &self.rows[index].key {
            RowKey::Rolls(rolls) => rolls.to_string(),
            RowKey::Word(word) => word.to_string(),
            RowKey::Weight(_) => (index + 1).to_string(),
            RowKey::Never => "never".to_owned(),
        }
    }

    pub fn row_named(&self, word: &str) -> Result<usize> {
        Ok(*super::find(&self.words, word, format_args!("row of `{}`", self.name))?.1)
    }

    pub fn column(&self, name: &str) -> Result<usize> {
        (self.columns.iter().position(|column| column.matches(name)))
            .ok_or_else(|| Problem::unknown(format_args!("column of `{}`", self.name), name, &self.columns))
    }
}
