//! Indexes each table's rows, and finds gaps, overlaps, unknown names and endless cycles.

use rustc_hash::FxHashSet;

use super::Table;
use super::checker::Workspace;
use crate::chance::exact::bounds;
use crate::diagnostic::{DiceMistake, Name, NameMap, Problem, Result, RulesMistake, Span};
use crate::syntax::dice::{Die, FaceSet, Node};
use crate::syntax::rules::{Piece, Reference, Row, RowKey, TableFlag};

/// More than this many complaints about one table would only hide the others.
const MOST_PROBLEMS: usize = 20;

pub(super) fn check(tables: &mut NameMap<Table>, workspace: &mut Workspace, problems: &mut Vec<Problem>) {
    for table in tables.values_mut() {
        let mut own = Vec::new();
        table.index(&mut own);
        if own.is_empty() && !workspace.is_full() && Problem::has_room(problems) {
            table.check_coverage(&mut own);
            // Dice such as `d9999*2` leave a gap after every total.
            let bytes = table.totals.as_ref().map_or(0, |totals| size_of_val(totals.ranges()));
            let too_large = workspace.add_to_game(bytes).err();
            problems.extend(too_large.map(|limit| limit.helped("give the tables smaller dice").at(&table.heading())));
        }
        own.into_iter().take(MOST_PROBLEMS).for_each(|problem| Problem::report(problems, || problem));
    }
    let columns: FxHashSet<(usize, &Name)> = (tables.values().enumerate())
        .flat_map(|(index, table)| table.columns.iter().map(move |column| (index, column)))
        .collect();
    let references = tables.values().flat_map(|table| &table.rows).flat_map(references);
    let wrong = references.filter_map(|reference| check_reference(tables, &columns, reference).err());
    problems.extend(wrong.take(MOST_PROBLEMS));
    check_cycles(tables, problems);
}

fn references(row: &Row) -> impl Iterator<Item = &Reference> {
    row.cells
        .iter()
        .flatten()
        .filter_map(|piece| if let Piece::Table(reference) = piece { Some(&**reference) } else { None })
}

fn check_reference(tables: &NameMap<Table>, columns: &FxHashSet<(usize, &Name)>, reference: &Reference) -> Result<()> {
    let (index, table) =
        super::find(tables, reference.table.as_str(), "table").map_err(|problem| problem.at(&reference.table.span))?;
    if let Some(column) = &reference.column
        && !columns.contains(&(index, &column.name))
    {
        table.column(column.as_str()).map_err(|problem| problem.at(&column.span))?;
    }
    if table.rows.is_empty() {
        Ok(())
    } else {
        table.check_rollable(reference.modifier, false).map_err(|problem| problem.at(&reference.span))
    }
}

/// A table can finish if one of its rows names only tables that can.
fn check_cycles(tables: &NameMap<Table>, problems: &mut Vec<Problem>) {
    let mut finishing = Vec::new();
    let mut waiting_on = vec![Vec::new(); tables.len()];
    let mut waits: Vec<(usize, usize)> = Vec::new();
    for (index, table) in tables.values().enumerate() {
        for row in table.rows.iter().filter(|row| row.key != RowKey::Never) {
            let needed: Vec<usize> =
                references(row).filter_map(|reference| tables.get_index_of(&reference.table.name)).collect();
            if needed.is_empty() {
                finishing.push(index);
                break;
            }
            needed.iter().for_each(|&needed| waiting_on[needed].push(waits.len()));
            waits.push((index, needed.len()));
        }
    }
    let mut finishes = vec![false; tables.len()];
    while let Some(index) = finishing.pop() {
        finishes[index] = true;
        for wait in std::mem::take(&mut waiting_on[index]) {
            waits[wait].1 -= 1;
            finishing.extend((waits[wait].1 == 0).then_some(waits[wait].0));
        }
    }
    let endless = tables
        .values()
        .zip(finishes)
        .filter(|(table, finishes)| !finishes && table.rows.iter().any(|row| row.key != RowKey::Never));
    problems.extend(endless.take(MOST_PROBLEMS).map(|(table, _)| {
        Problem::from(RulesMistake::EndlessTable { table: table.name.to_string() })
            .at(&table.heading())
            .helped("give it a row that names no table")
    }));
}

impl Table {
    fn heading(&self) -> Span {
        let span = &self.origins[self.origins.len() - 1].span;
        span.lines().next().unwrap_or_else(|| span.clone())
    }

    fn index(&mut self, problems: &mut Vec<Problem>) {
        let is_percentile = self
            .dice
            .as_ref()
            .is_some_and(|dice| matches!(&dice.root, Node::Term(term) if term.fixed_die() == Some(&Die::Sides(100))));
        let is_weighted = self.dice.is_none()
            && matches!(
                self.rows.iter().find(|row| row.key != RowKey::Never),
                Some(Row { key: RowKey::Weight(_), .. })
            );
        for (index, row) in self.rows.iter_mut().enumerate() {
            problems.truncate(MOST_PROBLEMS);
            let wrong = |problem: Problem, help: &str| problem.at(&row.span).helped(help);
            if !self.columns.is_empty() && row.cells.len() != self.columns.len() {
                let problem =
                    Problem::from(RulesMistake::CellCount { cells: row.cells.len(), columns: self.columns.len() });
                problems.push(wrong(problem, "separate cells with `|`, and write `\\|` for a plain bar"));
            }
            match &mut row.key {
                RowKey::Weight(weight) if is_weighted => {
                    self.weights.push(self.weights.last().unwrap_or(&0) + u64::from(*weight))
                }
                RowKey::Never if is_weighted => self.weights.push(*self.weights.last().unwrap_or(&0)),
                RowKey::Never => {}
                _ if is_weighted => problems.push(wrong(
                    Problem::from(RulesMistake::RollAmongWeights),
                    "start it with `-`, or with a weight such as `3x:`",
                )),
                RowKey::Rolls(rolls) => {
                    // Percentile dice show a hundred as 00.
                    if is_percentile && row.span.text().starts_with("00") && rolls.contains(0) {
                        *rolls =
                            rolls.without(&FaceSet::range(0, 0)).ranges().iter().copied().chain([(100, 100)]).collect();
                    }
                    self.ranges.extend(rolls.ranges().iter().map(|&(low, high)| (low, high, index)));
                }
                RowKey::Word(word) if self.dice.is_none() => {
                    if self.words.insert(word.clone(), index).is_some() {
                        problems
                            .push(wrong(Problem::from(RulesMistake::RowNamedTwice), "rename or delete one of them"));
                    }
                }
                _ => problems.push(wrong(
                    Problem::from(RulesMistake::RowWithoutRoll),
                    "start it with a roll such as `3:` or `4-6:`, or with `never:`",
                )),
            }
        }
        self.ranges.sort_unstable();
        if self.rows.iter().all(|row| row.key == RowKey::Never) {
            problems.push(Problem::from(RulesMistake::EmptyTable).at(&self.heading()));
        }
    }

    fn check_coverage(&mut self, problems: &mut Vec<Problem>) {
        let mut reach: Option<(i64, usize)> = None;
        let (may_overlap, may_have_gaps) = (self.has(TableFlag::Overlapping), self.has(TableFlag::Gaps));
        for &(low, high, row) in self.ranges.iter().filter(|_| !may_overlap) {
            problems.truncate(MOST_PROBLEMS);
            if let Some((reached, earlier)) = reach.filter(|&(reached, _)| low <= reached) {
                let problem = Problem::from(RulesMistake::OverlappingRows {
                    rolls: FaceSet::range(low, high.min(reached)).to_string(),
                });
                let help = "change one range, or write `overlapping` before the table's `{` to get both rows";
                problems.push(
                    problem
                        .at(&self.rows[row.max(earlier)].span)
                        .beside(&self.rows[row.min(earlier)].span, "the other row")
                        .helped(help),
                );
            }
            reach = reach.max(Some((high, row)));
        }
        let covered: FaceSet = self.ranges.iter().map(|&(low, high, _)| (low, high)).collect();
        let (Some(&(lowest, _)), Some(&(_, highest))) = (covered.ranges().first(), covered.ranges().last()) else {
            return;
        };
        let between = FaceSet::range(lowest, highest);
        let needed = match self.dice.as_ref().and_then(|dice| bounds(&dice.root)) {
            Some((totals, endless)) => {
                self.totals.insert(totals).intersection(&if endless { between } else { FaceSet::all() })
            }
            None => between,
        };
        for &(low, high) in needed.without(&covered).ranges().iter().filter(|_| !may_have_gaps).take(MOST_PROBLEMS) {
            let next = self.ranges.partition_point(|&(start, ..)| start < low).min(self.ranges.len() - 1);
            let problem = Problem::from(DiceMistake::NoRow {
                table: self.name.to_string(),
                roll: FaceSet::range(low, high).to_string(),
            });
            problems.push(
                problem
                    .at(&self.rows[self.ranges[next].2].span)
                    .helped("add a row, or widen one; write `gaps` before the table's `{` if that is on purpose"),
            );
        }
    }
}
