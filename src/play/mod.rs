//! One command on one state gives one report.

mod edit;
mod outcome;
mod wording;

use std::sync::Arc;

pub use edit::Edit;
pub use outcome::Outcome;
pub use wording::Wording;

use crate::compile::{Context, Key, List, Map, Value as ScriptValue, untyped};
use crate::diagnostic::Result;
use crate::machine::{Call, Executor, Task};
use crate::rulebook::{Draw, Fields, Table, TableRoll, Value};
use crate::syntax::dice::{Notation, Operator};

/// A command that is ready to run, any number of times and on any thread.
#[derive(Clone)]
pub enum Action {
    Roll(Arc<Notation>),
    Table {
        context: Context,
        table: usize,
        roll: TableRoll,
        rows: Option<Vec<usize>>,
    },
    Call(Arc<Call>),
    /// Sets fields of a sheet, then runs its creation if it is new and the game has one.
    Edit {
        context: Context,
        sheet: usize,
        edits: Vec<Edit>,
        is_new: bool,
        creation: Option<Arc<Call>>,
    },
}

impl Action {
    /// What the machine is running while it plays the action.
    pub fn task(&self) -> Task<'_> {
        match self {
            Self::Roll(_) => Task::Verb(Context::blank()),
            Self::Call(call) | Self::Edit { creation: Some(call), .. } => Task::Command(call),
            Self::Table { context, .. } | Self::Edit { context, .. } => Task::Verb(context),
        }
    }

    /// Starts the action, whatever the source of chance. Gives its facts, unless it has a script that the
    /// machine now has to run. `wants_totals` is whether anything will read each total of a repeated roll.
    pub fn begin(&self, executor: &mut Executor<'_>, wants_totals: bool) -> Result<Option<ScriptValue>> {
        executor.chance.begin_command();
        match self {
            Self::Roll(notation) => {
                return roll(notation, executor, wants_totals).map(Some).map_err(|problem| problem.at(&notation.span));
            }
            Self::Table { context, table, roll, rows } => {
                let (rules, table) = (context.rules(), &context.rules().tables[*table]);
                executor.chance.begin_throw()?;
                let draws = match rows {
                    Some(rows) => vec![Draw {
                        roll: roll.modifier,
                        cells: rules.read_rows(table, rows, roll.column, executor.chance)?,
                    }],
                    None => executor.roll_table(table, roll)?,
                };
                return Ok(Some(untyped(&Value::Record(table_facts(table, roll, &draws)))));
            }
            Self::Edit { sheet, edits, is_new, creation, .. } => {
                if *is_new {
                    executor.forget_sheet(*sheet);
                }
                // Reading a field may fork, which has to be over before any is changed.
                edits.iter().try_for_each(|edit| executor.read_plain(*sheet, edit.field).map(drop))?;
                for edit in edits {
                    let value = edit.applied_to(executor.read_plain(*sheet, edit.field)?)?;
                    executor.write_plain(*sheet, edit.field, value).map_err(|problem| problem.at(&edit.span))?;
                }
                if creation.is_none() {
                    return Ok(Some(ScriptValue::Nothing));
                }
            }
            Self::Call(_) => {}
        }
        executor.start_command().map(|()| None)
    }
}

fn roll(notation: &Arc<Notation>, executor: &mut Executor<'_>, wants_totals: bool) -> Result<ScriptValue> {
    let (chance, label) = (&mut *executor.chance, notation.comment.as_deref().unwrap_or_default());
    chance.begin_throw()?;
    let Some(repeat) = notation.repeat.filter(|_| wants_totals) else {
        let total = chance.roll(notation, notation.repeat.unwrap_or(1), label)?;
        return Ok(Map::unchecked(vec![(Key::new("total"), total.into())]).into());
    };
    let totals = (0..repeat).map(|_| chance.roll(notation, 1, label)).collect::<Result<Vec<_>>>()?;
    let add = |sum, total| chance.combine([&sum, total], |sum, total| Operator::Add.apply(sum, total));
    let total = totals.iter().try_fold(crate::chance::Number::Known(0), add)?;
    let totals = List::unchecked(totals.into_iter().map(ScriptValue::from).collect());
    Ok(Map::unchecked(vec![(Key::new("total"), total.into()), (Key::new("totals"), totals.into())]).into())
}

fn table_facts(table: &Table, roll: &TableRoll, draws: &[Draw]) -> Fields {
    let texts: Vec<String> = draws.iter().map(|draw| draw.cells.join(" | ")).collect();
    let mut facts =
        Fields::from([("roll".into(), Value::Number(draws[0].roll)), ("text".into(), Value::text(texts.join("\n")))]);
    if let [draw] = draws {
        for (column, cell) in table.columns.iter().zip(&draw.cells).filter(|_| roll.column.is_none()) {
            facts.entry(column.identifier().into()).or_insert_with(|| Value::text(cell));
        }
    } else {
        facts.insert("rolls".into(), Value::List(draws.iter().map(|draw| Value::Number(draw.roll)).collect()));
        facts.insert("texts".into(), Value::List(texts.iter().map(Value::text).collect()));
    }
    facts
}
