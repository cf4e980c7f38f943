//! Runs in a form in which equal ones can be found: a pattern, and a row of numbers for its blanks.
//! Runs with one pattern can then go on together, each as a case.

use std::sync::Arc;

use super::run::rewritten;
use super::{Machine, Run};
use crate::chance::Number;
use crate::chance::exact::{Branch, Case, Pools};
use crate::compile::Value;

/// A list or map of more bytes than this keeps its numbers in the pattern, so that rows stay short.
const LARGE: usize = 1_200;

/// A run with a blank for each number and flag, and with nothing in it that it cannot reach.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Stored {
    run: Run,
    /// The answers to its questions end the row.
    pools: Pools,
    answers: usize,
}

/// Numbers what a run refers to in the order met, so that how it got there leaves no trace.
#[derive(Default)]
struct Storing {
    row: Vec<Number>,
    cells: Vec<usize>,
    pools: Vec<usize>,
    /// Each deck with those of its cards that are held.
    decks: Vec<(usize, Vec<usize>)>,
}

fn place_in(known: &mut Vec<usize>, item: usize) -> usize {
    known.iter().position(|&other| other == item).unwrap_or_else(|| {
        known.push(item);
        known.len() - 1
    })
}

impl Storing {
    fn store(&mut self, value: &mut Value) {
        let is_large = value.size().bytes > LARGE;
        let stored = rewritten(value, &|part| !is_large || part.is_loose(), &mut |part| self.replacement(part));
        stored.into_iter().for_each(|stored| value.set(stored));
    }

    fn replacement(&mut self, value: &Value) -> Option<Value> {
        let (number, is_flag) = match value {
            Value::Number(_) | Value::Undecided(_) => (value.as_number()?, false),
            Value::Flag(_) | Value::UndecidedFlag(_) => (value.as_flag()?, true),
            Value::Cell(cell) => return Some(Value::Cell(place_in(&mut self.cells, *cell))),
            Value::Pool(pool) if pool.is_undecided() => {
                return Some(Value::Pool(Arc::new(pool.renumbered(|index| place_in(&mut self.pools, index)))));
            }
            Value::Card(deck, card) => {
                let place = self.decks.iter().position(|(other, _)| other == deck).unwrap_or(self.decks.len());
                self.decks.extend((place == self.decks.len()).then(|| (*deck, Vec::new())));
                return Some(Value::Card(place, place_in(&mut self.decks[place].1, *card)));
            }
            _ => return None,
        };
        self.row.push(number);
        Some(Value::Blank { is_flag, place: self.row.len() - 1 })
    }
}

impl Machine {
    /// Takes the run, whose dead variables have been dropped, and gives its pattern with the number for each blank.
    pub fn store(&mut self, branch: &Branch, keeps_sheets: bool) -> (Stored, Vec<Number>) {
        let (mut run, mut storing) = (self.take_run(), Storing::default());
        if keeps_sheets {
            self.sheets.tidy(&mut run.writes);
            let mut current: Vec<_> =
                run.decks.iter().enumerate().filter_map(|(index, (field, _))| Some(((*field)?, index))).collect();
            current.sort_unstable();
            storing.decks.extend(current.into_iter().map(|(_, index)| (index, Vec::new())));
        } else {
            run.forget_sheets();
        }
        let writes = run.writes.iter_mut().map(|(_, value)| value);
        run.registers.iter_mut().chain(writes).chain(&mut run.held).for_each(|value| storing.store(value));
        let mut cells = Vec::new();
        while let Some(&cell) = storing.cells.get(cells.len()) {
            storing.store(cells.push_mut(std::mem::take(&mut run.cells[cell])));
        }
        run.cells = cells;
        run.decks =
            storing.decks.iter().map(|(deck, cards)| (run.decks[*deck].0, run.decks[*deck].1.keeping(cards))).collect();
        let (pools, answers) = branch.knowledge(storing.pools);
        let stored = Stored { run, pools, answers: answers.len() };
        storing.row.extend(answers);
        (stored, storing.row)
    }
}

impl Stored {
    /// Roughly the memory that it takes, or else the work of comparing it.
    pub fn bytes(&self) -> usize {
        400 + 32 * self.run.frames.len()
            + 200 * (self.run.decks.len() + self.pools.questions())
            + self.run.values().map(|value| value.size().bytes).sum::<usize>()
    }

    /// The run with a number for each blank, and the branch of these cases.
    pub fn filled(&self, mut row: Vec<Number>, cases: Vec<Case>) -> (Run, Branch) {
        let mut run = self.run.clone();
        run.rewrite(|value| match *value {
            Value::Blank { is_flag: true, place } => Some(Value::flag(row[place].clone())),
            Value::Blank { place, .. } => Some(row[place].clone().into()),
            _ => None,
        });
        let answers = row.split_off(row.len() - self.answers);
        (run, Branch::new(cases, self.pools.clone(), answers))
    }
}
