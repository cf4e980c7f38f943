use std::rc::Rc;

use rhai::{Array, Dynamic, Engine};

use super::dice::amount;
use crate::rulebook::{Table, TableRoll, Value, flipped};
use crate::script::Stage;
use crate::script::host::Host;
use crate::syntax::{Problem, Result, counted, parse_integer};

pub(super) fn register(engine: &mut Engine, host: &Rc<Host>) {
    engine.register_fn("flip", flipped);
    primitive!(engine, host, "table", |stage, name: &str| Ok(stage.draws(name, &TableRoll::default())?.remove(0)));
    primitive!(engine, host, "table", |stage, name: &str, modifier: i64| Ok(stage
        .draws(name, &TableRoll { modifier, ..TableRoll::default() })?
        .remove(0)));
    primitive!(engine, host, "draws", |stage, name: &str, count: i64| stage
        .draws(name, &TableRoll { draws: amount(count)?, unique: true, ..TableRoll::default() }));
    primitive!(engine, host, "lookup", |stage, name: &str, key: Dynamic| {
        let rules = stage.context().rules.clone();
        let table = rules.table(name)?;
        let rows = match stage.plain(key)? {
            Value::Number(number) => table.rows_at(number)?,
            other => vec![table.row_named(&other.to_string())?],
        };
        if rows.iter().any(|&row| table.rows[row].has_rolls()) {
            stage.throw()?;
        }
        Ok(row_value(table, rules.read_rows(table, &rows, None, &mut stage.chance)?))
    });
    primitive!(engine, host, "pick", |stage, options: Array| Ok(stage.pick(options, 1)?.remove(0)));
    primitive!(engine, host, "pick", |stage, options: Array, count: i64| stage.pick(options, amount(count)?));
}

/// A cell, or a map of cells by column. A cell that is only a number is that number.
fn row_value(table: &Table, cells: Vec<String>) -> Dynamic {
    let mut cells = cells.into_iter().map(cell_value);
    if table.columns.is_empty() {
        return cells.next().unwrap_or_default();
    }
    Dynamic::from_map(table.columns.iter().map(|column| column.identifier().into()).zip(cells).collect())
}

fn cell_value(cell: String) -> Dynamic {
    let is_decimal =
        cell.split_once('.').is_some_and(|(whole, part)| parse_integer(whole).and(parse_integer(part)).is_some());
    let decimal = || cell.parse::<f64>().ok().filter(|_| is_decimal).map(Dynamic::from);
    parse_integer(&cell).and_then(Result::ok).map(Dynamic::from).or_else(decimal).unwrap_or_else(|| cell.into())
}

impl Stage {
    fn draws(&mut self, name: &str, roll: &TableRoll) -> Result<Array> {
        let rules = self.context().rules.clone();
        let table = rules.table(name)?;
        self.throw()?;
        Ok(rules
            .roll_table(table, roll, &mut self.chance)?
            .into_iter()
            .map(|draw| row_value(table, draw.cells))
            .collect())
    }

    /// Different items, each given by its place in the whole list.
    fn pick(&mut self, options: Array, count: usize) -> Result<Array> {
        if count > options.len() {
            return Err(Problem::invalid(format!(
                "cannot pick {count} from a list of {}",
                counted(options.len(), "item")
            )));
        }
        self.throw()?;
        let mut ends: Vec<u64> = (1..=options.len() as u64).collect();
        let mut pick = || {
            let index = self.chance.choose(&ends, "")?;
            ends[index..].iter_mut().for_each(|end| *end -= 1);
            Ok(options[index].clone())
        };
        (0..count).map(|_| pick()).collect()
    }
}
