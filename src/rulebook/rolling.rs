//! Rolls on tables, and on the tables and dice inside their rows.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Rulebook, Table, filter};
use crate::chance::Chance;
use crate::diagnostic::{DiceMistake, Limit, Problem, Result};
use crate::syntax::dice::{Die, Node};
use crate::syntax::rules::{Piece, RowKey, TableFlag};

#[derive(Clone, Debug)]
pub struct TableRoll {
    pub modifier: i64,
    /// Swaps the digits of a d66.
    pub flip: bool,
    pub column: Option<usize>,
    pub draws: usize,
    /// Whether a row that has come up is rolled again.
    pub unique: bool,
    /// Whether the total matters, and not only its row.
    pub wants_total: bool,
}

impl Default for TableRoll {
    fn default() -> Self {
        Self { modifier: 0, flip: false, column: None, draws: 1, unique: false, wants_total: false }
    }
}

#[derive(Clone, Debug)]
pub struct Draw {
    pub roll: i64,
    /// One for each column, or one in all. Where several rows came up, each has a line.
    pub cells: Vec<String>,
}

/// The digits in reverse order.
pub fn flipped(roll: i64) -> i64 {
    roll.to_string().chars().rev().collect::<String>().parse().unwrap_or(roll)
}

impl Table {
    pub fn check_rollable(&self, modifier: i64, flip: bool) -> Result<()> {
        let name = self.name.typed();
        if self.is_chart() {
            return Err(Problem::from(DiceMistake::ChartRolled { table: self.name.to_string() })
                .helped(format!("look a row up with `table {name} at=KEY`, or write dice after the table's name")));
        }
        if modifier != 0 && self.dice.is_none() {
            return Err(Problem::from(DiceMistake::ModifierWithoutDice { table: self.name.to_string(), modifier }));
        }
        if flip
            && !self.dice.as_ref().is_some_and(
                |dice| matches!(&dice.root, Node::Term(term) if matches!(term.fixed_die(), Some(Die::Digits(_)))),
            )
        {
            return Err(Problem::from(DiceMistake::FlipWithoutD66 { table: self.name.to_string() }));
        }
        Ok(())
    }

    /// How many different rows the roll can give.
    fn reachable(&self, roll: &TableRoll) -> usize {
        let Some(totals) = self.totals.as_ref().filter(|_| !roll.flip) else {
            return self.rows.iter().filter(|row| row.key != RowKey::Never).count();
        };
        let shifted = |total: i64| total.saturating_add(roll.modifier);
        let mut rows: Vec<usize> = Vec::new();
        for &(low, high) in totals.ranges() {
            let within = &self.ranges[self.ranges.partition_point(|range| range.0 < shifted(low))
                ..self.ranges.partition_point(|range| range.0 <= shifted(high))];
            let starts = within.iter().map(|range| range.0).chain([shifted(low), shifted(high)]);
            rows.extend(starts.filter_map(|total| Some(self.rows_at(total).ok()?[0])));
        }
        rows.sort_unstable();
        rows.dedup();
        rows.len()
    }
}

impl Rulebook {
    pub fn roll_table(&self, table: &Table, roll: &TableRoll, chance: &mut Chance) -> Result<Vec<Draw>> {
        Rolling { rules: self, chance, depth: 0, written: 0 }.draws(table, roll)
    }

    /// At most how many rolls and bytes one roll on the table comes to, if that is few and no roll can fail.
    /// `known` has the tables that have been looked into, by their addresses.
    pub fn most_rolls(
        &self,
        table: &Table,
        known: &mut FxHashMap<usize, Option<usize>>,
        depth: usize,
    ) -> Option<usize> {
        let address = std::ptr::from_ref(table).addr();
        if let Some(&most) = known.get(&address) {
            return most;
        }
        // A table that leads back to itself meets this, and may go on until it passes a limit.
        known.insert(address, None);
        let may_fail = table.has(TableFlag::Gaps) || table.dice.as_ref().is_some_and(|dice| !dice.always_rolls());
        if table.is_chart() || may_fail || depth > Limit::TableDepth.most() / 4 {
            return None;
        }
        let mut of_piece = |piece: &Piece| match piece {
            Piece::Text(text) => Some(text.len()),
            Piece::Dice(dice) => dice.always_rolls().then(|| 20 + dice.least_dice()),
            Piece::Table(reference) => self.most_rolls(self.table(reference.table.as_str()).ok()?, known, depth + 1),
        };
        let mut rows =
            table.rows.iter().map(|row| row.cells.iter().flatten().map(&mut of_piece).sum::<Option<usize>>());
        let most =
            rows.try_fold(0, |most, row| Some(most.max(row? + 1))).filter(|&most| most < Limit::TextLength.most() / 2);
        *known.entry(address).insert_entry(most).get()
    }

    /// The cells of these rows, with whatever is inside them rolled.
    pub fn read_rows(
        &self,
        table: &Table,
        rows: &[usize],
        column: Option<usize>,
        chance: &mut Chance,
    ) -> Result<Vec<String>> {
        Rolling { rules: self, chance, depth: 0, written: 0 }.cells(table, rows, column)
    }
}

struct Rolling<'play> {
    rules: &'play Rulebook,
    chance: &'play mut Chance,
    depth: usize,
    written: usize,
}

impl Rolling<'_> {
    fn draws(&mut self, table: &Table, roll: &TableRoll) -> Result<Vec<Draw>> {
        table.check_rollable(roll.modifier, roll.flip)?;
        Limit::Repeats.allow(roll.draws)?;
        if roll.unique && roll.draws > table.reachable(roll) {
            return Err(Problem::from(DiceMistake::TooManyDraws {
                table: table.name.to_string(),
                rows: table.reachable(roll),
                draws: roll.draws,
            }));
        }
        let (mut draws, mut taken) = (Vec::new(), Vec::new());
        let mut weights = std::borrow::Cow::from(&table.weights);
        for _ in 0..roll.draws {
            let total = match &table.dice {
                Some(dice) => self.total(table, dice, roll, &taken)?,
                None => self.chance.choose(&weights, table.name.as_str())? as i64 + 1,
            };
            let rows = table.rows_at(total)?;
            if roll.unique {
                taken.insert(taken.partition_point(|&row| row < rows[0]), rows[0]);
                if let RowKey::Weight(weight) = table.rows[rows[0]].key {
                    weights.to_mut()[rows[0]..].iter_mut().for_each(|end| *end -= u64::from(weight));
                }
            }
            draws.push(Draw { roll: total, cells: self.cells(table, &rows, roll.column)? });
        }
        Ok(draws)
    }

    fn total(
        &mut self,
        table: &Table,
        dice: &Arc<crate::syntax::dice::Notation>,
        roll: &TableRoll,
        taken: &[usize],
    ) -> Result<i64> {
        self.chance.total_as(dice, table.name.as_str(), &|total| {
            let total = (if roll.flip { flipped(total) } else { total }).saturating_add(roll.modifier);
            let Ok(rows) = table.rows_at(total) else { return Some(total) };
            if taken.binary_search(&rows[0]).is_ok() {
                return None;
            }
            // One total stands for its whole row, so that enumeration branches once a row.
            match &table.rows[rows[0]].key {
                RowKey::Rolls(rolls) if !roll.wants_total && !table.has(TableFlag::Overlapping) => {
                    Some(rolls.ranges()[0].1)
                }
                _ => Some(total),
            }
        })
    }

    fn cells(&mut self, table: &Table, rows: &[usize], column: Option<usize>) -> Result<Vec<String>> {
        let mut cells = vec![String::new(); if column.is_some() { 1 } else { table.columns.len().max(1) }];
        for (line, &row) in rows.iter().enumerate() {
            let wanted = table.rows[row]
                .cells
                .iter()
                .enumerate()
                .filter(|(index, _)| column.is_none_or(|column| column == *index));
            let mut texts = wanted.map(|(_, cell)| self.text(cell)).collect::<Result<Vec<_>>>()?;
            if table.columns.is_empty() {
                texts = vec![texts.join("|")];
            }
            for (cell, text) in cells.iter_mut().zip(texts) {
                cell.extend([if line == 0 { "" } else { "\n" }, text.trim()]);
            }
        }
        Ok(cells)
    }

    fn text(&mut self, cell: &[Piece]) -> Result<String> {
        let mut text = String::new();
        for piece in cell {
            match piece {
                Piece::Text(plain) => {
                    self.written += plain.len();
                    Limit::Output.allow(self.written)?;
                    text.push_str(plain);
                }
                Piece::Dice(dice) => {
                    text.push_str(&self.chance.total(dice, "").map_err(|problem| problem.at(&dice.span))?.to_string())
                }
                Piece::Table(reference) => {
                    let table = self.rules.table(reference.table.as_str())?;
                    let runs_away = |problem: Problem| {
                        problem.at(&reference.span).or_helped(format!(
                            "the table `{}` keeps leading to more rolls; give it more rows that end",
                            table.name
                        ))
                    };
                    self.depth += 1;
                    Limit::TableDepth.allow(self.depth).map_err(runs_away)?;
                    let column = reference.column.as_ref().map(|column| table.column(column.as_str())).transpose()?;
                    let draws =
                        self.draws(table, &TableRoll { modifier: reference.modifier, column, ..TableRoll::default() });
                    let drawn = draws.map_err(|problem| {
                        if matches!(problem.cause(), crate::diagnostic::Cause::Limit(_)) {
                            runs_away(problem)
                        } else {
                            problem
                        }
                    })?;
                    self.depth -= 1;
                    text.push_str(
                        &reference
                            .filters
                            .iter()
                            .fold(drawn[0].cells.join(", "), |text, &kind| filter::apply(kind, &text)),
                    );
                    Limit::Output.allow(text.len())?;
                }
            }
        }
        Ok(text)
    }
}
