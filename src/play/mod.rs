//! One command on one state gives one report.

mod arguments;
mod outcome;

use std::sync::Arc;

pub use arguments::{Bound, bind, usage};
pub use outcome::Outcome;

use crate::rulebook::{Fields, Rulebook, TableRoll, Value};
use crate::script::{Call, Scripts};
use crate::syntax::Result;
use crate::syntax::dice::{Notation, Operator};

/// A command that is ready to run, any number of times and on any thread.
#[derive(Clone)]
pub enum Action {
    Roll(Arc<Notation>),
    Table {
        rules: Arc<Rulebook>,
        table: usize,
        roll: TableRoll,
        rows: Option<Vec<usize>>,
    },
    Call(Arc<Call>),
    /// Sets fields of a sheet, then runs its creation if it is new and the game has one.
    Edit {
        rules: Arc<Rulebook>,
        sheet: usize,
        edits: Vec<Edit>,
        is_new: bool,
        creation: Option<Arc<Call>>,
    },
}

/// One argument of `edit` or `new`, or of a command.
#[derive(Clone)]
pub struct Edit {
    pub field: usize,
    pub operator: crate::syntax::command::Operator,
    pub value: Value,
    pub span: crate::syntax::Span,
}

impl Action {
    /// The rules whose sheets the action may write to.
    pub fn rules(&self) -> Option<&Arc<Rulebook>> {
        match self {
            Self::Roll(_) | Self::Table { .. } => None,
            Self::Call(call) => Some(&call.context.rules),
            Self::Edit { rules, .. } => Some(rules),
        }
    }

    pub fn is_scripted(&self) -> bool {
        matches!(self, Self::Call(_) | Self::Edit { creation: Some(_), .. })
    }

    /// Plays the action on the stage, whatever its source of chance, and gives the facts.
    pub fn perform(&self, scripts: &Scripts) -> Result<Fields> {
        match self {
            Self::Call(call) => scripts.call(call),
            Self::Roll(notation) => {
                let chance = &mut scripts.stage().chance;
                let label = notation.comment.as_deref().unwrap_or_default();
                let mut roll = || chance.total(notation, label).map_err(|problem| problem.at(&notation.span));
                let Some(repeat) = notation.repeat else {
                    return Ok([("total".into(), Value::Number(roll()?))].into());
                };
                let totals = (0..repeat).map(|_| roll()).collect::<Result<Vec<_>>>()?;
                let total = totals.iter().try_fold(0, |sum, &total| Operator::Add.apply(sum, total))?;
                Ok([
                    ("total".into(), Value::Number(total)),
                    ("totals".into(), Value::List(totals.into_iter().map(Value::Number).collect())),
                ]
                .into())
            }
            Self::Table { rules, table, roll, rows } => {
                let (table, chance) = (&rules.tables[*table], &mut scripts.stage().chance);
                let draws = match rows {
                    Some(rows) => vec![crate::rulebook::Draw {
                        roll: roll.modifier,
                        cells: rules.read_rows(table, rows, roll.column, chance)?,
                    }],
                    None => rules.roll_table(table, roll, chance)?,
                };
                let texts: Vec<String> = draws.iter().map(|draw| draw.cells.join(" | ")).collect();
                let mut facts = Fields::from([
                    ("roll".into(), Value::Number(draws[0].roll)),
                    ("text".into(), Value::text(texts.join("\n"))),
                ]);
                if let [draw] = &draws[..] {
                    for (column, cell) in table.columns.iter().zip(&draw.cells).filter(|_| roll.column.is_none()) {
                        facts.entry(column.identifier().into()).or_insert_with(|| Value::text(cell));
                    }
                } else {
                    facts.insert(
                        "rolls".into(),
                        Value::List(draws.iter().map(|draw| Value::Number(draw.roll)).collect()),
                    );
                    facts.insert("texts".into(), Value::List(texts.iter().map(Value::text).collect()));
                }
                Ok(facts)
            }
            Self::Edit { rules, sheet, edits, creation, .. } => {
                for edit in edits {
                    let draft = &mut scripts.stage().draft;
                    let Some(shape) = draft.world[*sheet].shape(rules) else { continue };
                    let field = (edit.field, &shape.fields[edit.field]);
                    let value = edit.applied_to(draft.read(rules, *sheet, field).into_owned())?;
                    draft.write(rules, *sheet, field, value).map_err(|problem| problem.at(&edit.span))?;
                    if edit.operator == crate::syntax::command::Operator::Set {
                        draft.overwrite_misfit(rules, *sheet, field);
                    }
                }
                creation.as_ref().map_or_else(|| Ok(Fields::new()), |call| scripts.call(call))
            }
        }
    }
}
