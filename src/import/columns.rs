//! Tells a grid's columns of rolls from its columns of results.

use std::ops::Range;

use super::dice::Dice;
use super::grid::Grid;
use super::names::{folded, heading};
use super::rolls::Rolls;

const ROLL_HEADERS: &[&str] = &["roll", "rolls", "die", "dice", "dieroll", "diceroll", "range", "d"];
/// Numbers under these are looked up, not rolled.
const CHART_HEADERS: &[&str] = &["level", "lvl", "year", "age", "cr", "xp", "cost", "price", "page", "quantity"];
pub(super) const WEIGHT_HEADERS: &[&str] = &["weight", "frequency", "chance", "probability", "odds"];
/// How many columns of rolls may share the same results, as in day, night and dusk.
const MOST_SHARING: usize = 12;

/// Whether a cell is no more than `d6`, `Roll 2d6` or `Roll`.
pub(super) fn is_roll_header(cell: &str) -> bool {
    if cell.len() > 30 {
        return false;
    }
    let rest = folded(&heading(cell));
    ROLL_HEADERS.contains(&rest.as_str()) || (rest.is_empty() && Dice::find(cell).is_some())
}

impl Grid {
    /// The columns of rolls, from left to right.
    pub fn roll_columns(&self) -> Vec<usize> {
        let Some(first) = self.first_roll_column() else {
            return Vec::new();
        };
        let mut columns = vec![first];
        let mut last_rolls = self.rolls_in(first).last();
        for column in (first + 1..self.width() - 1).filter(|&column| self.holds_rolls(column)) {
            let header = self.header.cell(column);
            let repeats = !header.is_empty() && header == self.header.cell(first);
            let carries_on = header.is_empty()
                && columns.last() != Some(&(column - 1))
                && self.unbroken_from(column).zip(last_rolls.as_ref()).is_some_and(|(start, last)| start.follows(last));
            if self.names_dice(column) || repeats || carries_on {
                columns.push(column);
                last_rolls = self.rolls_in(column).last();
            }
        }
        columns
    }

    /// Tries the signs of a column of rolls, the surest first.
    fn first_roll_column(&self) -> Option<usize> {
        let width = Some(self.width()).filter(|&width| width > 1)?;
        let is_named = |column| is_roll_header(self.header.cell(column));
        let may_roll = |column| {
            self.holds_rolls(column)
                && !self.is_headed(column, WEIGHT_HEADERS)
                && !self.is_headed(column, CHART_HEADERS)
        };
        let counts_rows =
            |column| self.body.len() > 2 && self.unbroken_from(column).is_some_and(|start| start.low() == 1);
        let signs: [&dyn Fn(usize) -> bool; 5] = [
            &|column| self.names_dice(column) && self.holds_rolls(column),
            &|column| self.names_dice(column) && is_named(column) && self.rolls_in(column).next().is_some(),
            &|column| column == 0 && may_roll(column),
            &|column| is_named(column) && self.holds_rolls(column) && self.unbroken_from(column).is_some(),
            &|column| self.for_rolling && may_roll(column) && counts_rows(column),
        ];
        signs.iter().find_map(|sign| (0..width).find(|&column| sign(column)))
    }

    /// Pairs each column of rolls with its results: those up to the next such column.
    pub fn parts(&self, roll_columns: &[usize]) -> Vec<(usize, Vec<usize>)> {
        let width = self.width();
        let mut parts = Vec::new();
        let mut sharing = Vec::new();
        let mut leading = self.used(0..roll_columns[0]);
        for (place, &column) in roll_columns.iter().enumerate() {
            let end = roll_columns.get(place + 1).copied().unwrap_or(width);
            let mut results = std::mem::take(&mut leading);
            results.extend(self.used(column + 1..end));
            sharing.push(column);
            if !results.is_empty() || end == width || sharing.len() == MOST_SHARING {
                parts.extend(sharing.drain(..).map(|rolls| (rolls, results.clone())));
            }
        }
        parts
    }

    /// Those of the columns that hold anything.
    pub fn used(&self, columns: Range<usize>) -> Vec<usize> {
        let is_used = |&column: &usize| self.body.iter().any(|record| !record.cell(column).is_empty());
        columns.filter(is_used).collect()
    }

    /// Whether at least half of what the column holds are rolls.
    pub fn holds_rolls(&self, column: usize) -> bool {
        let filled = self.body.iter().filter(|record| record.cell(column).contains(char::is_alphanumeric));
        let rolls = self.rolls_in(column).count();
        rolls > 0 && 2 * rolls >= filled.count()
    }

    pub fn is_headed(&self, column: usize, words: &[&str]) -> bool {
        words.contains(&folded(self.header.cell(column)).as_str())
    }

    fn names_dice(&self, column: usize) -> bool {
        Dice::find(self.header.cell(column)).is_some()
    }

    fn rolls_in(&self, column: usize) -> impl Iterator<Item = Rolls> {
        self.body.iter().filter_map(move |record| Rolls::parse(record.cell(column)))
    }

    /// The column's lowest rolls, if the rest run on from them without a break.
    fn unbroken_from(&self, column: usize) -> Option<Rolls> {
        let mut rolls: Vec<_> = self.rolls_in(column).collect();
        rolls.sort_by_key(Rolls::low);
        let unbroken = rolls.windows(2).all(|pair| pair[1].follows(&pair[0]));
        rolls.into_iter().next().filter(|_| unbroken)
    }
}
