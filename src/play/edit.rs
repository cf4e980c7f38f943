//! One argument of `edit` or `new`, or of a command.

use crate::diagnostic::{LineMistake, Problem, Result, Span};
use crate::rulebook::Value;
use crate::syntax::command::Operator;
use crate::syntax::dice::Operator as Arithmetic;

#[derive(Clone)]
pub struct Edit {
    pub field: usize,
    pub operator: Operator,
    pub value: Value,
    pub span: Span,
}

impl Edit {
    /// The value that the field has afterwards, not yet checked against its type.
    pub fn applied_to(&self, current: Value) -> Result<Value> {
        let sign = if self.operator == Operator::Add { Arithmetic::Add } else { Arithmetic::Subtract };
        let applied = match (self.operator, current, &self.value) {
            (Operator::Set, _, value) => Ok(value.clone()),
            (_, Value::Number(current), Value::Number(amount)) => sign.apply(current, *amount).map(Value::Number),
            (_, Value::Nothing, Value::Number(amount)) => sign.apply(0, *amount).map(Value::Number),
            (_, current, Value::Decimal(amount)) => Ok(Value::Decimal(
                (current.as_number().unwrap_or(0.0) + if sign == Arithmetic::Add { amount.0 } else { -amount.0 })
                    .into(),
            )),
            (Operator::Add, current, items) => Ok(Value::List([current.items(), items.items()].concat())),
            (_, current, items) => items
                .items()
                .iter()
                .try_fold(current.items().to_vec(), |mut left, item| {
                    left.remove(left.iter().position(|other| other == item).ok_or_else(|| {
                        Problem::from(LineMistake::NotInList { item: item.to_string(), list: current.to_string() })
                    })?);
                    Ok(left)
                })
                .map(Value::List),
        };
        applied.map_err(|problem| problem.at(&self.span))
    }
}
