//! Tables, and picking from a list.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::dice::amount;
use crate::compile::{Builtin, List, Value, row_value};
use crate::diagnostic::{Limit, Problem, Result, ScriptMistake};
use crate::machine::Executor;
use crate::rulebook::{self, Draw, Table, TableRoll, find};

fn checked_row(table: &Table, cells: Vec<String>) -> Result<Value> {
    cells.iter().try_for_each(|cell| Limit::TextLength.allow(cell.len()))?;
    Ok(row_value(table, cells))
}

impl Executor<'_> {
    pub(super) fn tables(&mut self, builtin: Builtin, values: &mut [Value], is_unheard: bool) -> Result<Option<Value>> {
        let once = TableRoll::default();
        Ok(Some(match (builtin, &*values) {
            (Builtin::Table, [Value::Text(name)]) if is_unheard && self.always_rolls(name)? => {
                self.note_throw().map(|()| Value::text(""))?
            }
            (Builtin::Table, [Value::Text(name)]) => self.draws(name, &once)?.remove(0),
            (Builtin::Table, &[Value::Text(ref name), Value::Number(modifier)]) => {
                self.draws(name, &TableRoll { modifier, ..once })?.remove(0)
            }
            (Builtin::Draws, &[Value::Text(ref name), Value::Number(count)]) => {
                List::new(self.draws(name, &TableRoll { draws: amount(count)?, unique: true, ..once })?)?.into()
            }
            (Builtin::Lookup, [Value::Text(name), key]) => self.lookup(name, key)?,
            (Builtin::Pick, [Value::List(options)]) => self.pick(options, 1)?.remove(0),
            (Builtin::Pick, &[Value::List(ref options), Value::Number(count)]) => {
                List::unchecked(self.pick(options, amount(count)?)?).into()
            }
            _ => return Ok(None),
        }))
    }

    fn always_rolls(&mut self, name: &str) -> Result<bool> {
        self.spend(10);
        Ok(self.rules.most_rolls(self.rules.table(name)?, &mut self.machine.sheets.sure_tables, 0).is_some())
    }

    /// Rolls on a table, and counts the work.
    pub fn roll_table(&mut self, table: &Table, roll: &TableRoll) -> Result<Vec<Draw>> {
        self.spend(if roll.unique { table.rows.len() * (4 + roll.draws.min(Limit::Repeats.most()) / 8) } else { 0 });
        let draws = self.rules.roll_table(table, roll, self.chance)?;
        self.spend(draws.iter().flat_map(|draw| &draw.cells).map(|cell| 60 + cell.len()).sum());
        Ok(draws)
    }

    fn draws(&mut self, name: &str, roll: &TableRoll) -> Result<Vec<Value>> {
        let table = self.rules.table(name)?;
        self.throw()?;
        self.roll_table(table, roll)?.into_iter().map(|draw| checked_row(table, draw.cells)).collect()
    }

    fn lookup(&mut self, name: &str, key: &Value) -> Result<Value> {
        let (index, table) = find(&self.rules.tables, name, "table")?;
        let rows = match self.plain(key)? {
            rulebook::Value::Number(number) => table.rows_at(number)?,
            other => vec![table.row_named(&other.to_string())?],
        };
        self.spend(20 + if table.has(crate::syntax::rules::TableFlag::Overlapping) { table.rows.len() } else { 0 });
        let kept = if let [row] = rows[..] { Some(self.program.row(index, row)) } else { None };
        if let Some(row) = kept.and_then(|kept| kept.get()) {
            return Ok(row.clone());
        }
        let has_rolls = rows.iter().any(|&row| table.rows[row].has_rolls());
        if has_rolls {
            self.throw()?;
        }
        let cells = self.rules.read_rows(table, &rows, None, self.chance)?;
        let row = checked_row(table, cells)?;
        match kept.filter(|_| !has_rolls) {
            Some(kept) => _ = kept.set(row.clone()),
            None => self.spend(100 + row.size().bytes),
        }
        Ok(row)
    }

    /// Different items, each given by its place in the whole list. Odds take equal items together.
    fn pick(&mut self, options: &[Value], count: usize) -> Result<Vec<Value>> {
        if count > options.len() {
            return Err(Problem::from(ScriptMistake::PickTooMany { count, items: options.len() }));
        }
        self.throw()?;
        self.spend(options.len() * (1 + count) / 4);
        let (items, mut ends): (Vec<&Value>, Vec<u64>) = if self.chance.is_enumerated() {
            let mut counts = IndexMap::<&Value, u64, FxBuildHasher>::default();
            options.iter().for_each(|option| *counts.entry(option).or_default() += 1);
            options.iter().for_each(|option| self.spend_on(option));
            let running = |total: &mut u64, (item, count)| {
                *total += count;
                Some((item, *total))
            };
            counts.into_iter().scan(0, running).unzip()
        } else {
            options.iter().zip(1..).unzip()
        };
        let mut pick = || {
            let index = self.chance.choose(&ends, "")?;
            ends[index..].iter_mut().for_each(|end| *end -= 1);
            let has_name = matches!(
                items[index],
                Value::Text(_) | Value::Choice(..) | Value::Number(_) | Value::Entry(_) | Value::Sheet(_)
            );
            if has_name && self.is_shown() {
                let name = self.spoken(items[index])?;
                self.chance
                    .log()
                    .and_then(|log| log.last_mut())
                    .into_iter()
                    .for_each(|throw| throw.picked = Some(name.clone()));
            }
            Ok(items[index].clone())
        };
        (0..count).map(|_| pick()).collect()
    }
}
