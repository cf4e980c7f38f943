//! Arithmetic on whole numbers, decided or not, and `+` on text, lists and maps.

use std::sync::Arc;

use crate::chance::Number;
use crate::compile::{Builtin, List, Value};
use crate::diagnostic::{Cause, Problem, Result, ScriptMistake};
use crate::machine::Executor;
use crate::rulebook::flipped;
use crate::syntax::dice::{Operator, Rounding};

pub(super) fn within(least: i64, most: i64) -> Result<(i64, i64)> {
    (least <= most).then_some((least, most)).ok_or_else(|| Problem::from(ScriptMistake::BoundsReversed { least, most }))
}

fn divided(result: Option<i64>, divisor: i64) -> Result<i64> {
    result.ok_or_else(|| if divisor == 0 { Cause::DivisionByZero } else { Cause::Overflow }.into())
}

fn is_text(value: &Value) -> bool {
    matches!(value, Value::Text(_) | Value::Choice(_, _) | Value::Deferred(..))
}

impl Executor<'_> {
    pub(super) fn arithmetic(&mut self, builtin: Builtin, values: &mut [Value]) -> Result<Option<Value>> {
        if let [left, right] = values
            && let (Some(left), Some(right)) = (left.as_number(), right.as_number())
            && let Some(result) = self.calculate(builtin, [&left, &right])?
        {
            if builtin != Builtin::AddTo {
                return Ok(Some(result.into()));
            }
            values[0] = result.into();
            return Ok(Some(Value::Nothing));
        }
        Ok(Some(match (builtin, &mut *values) {
            (Builtin::Subtract | Builtin::Abs, [value]) if let Some(number) = value.as_number() => {
                let change = if builtin == Builtin::Abs { i64::checked_abs } else { i64::checked_neg };
                self.change(&number, |number| Ok(change(number).ok_or(Cause::Overflow)?))?.into()
            }
            (Builtin::Not, [value]) if let Some(flag) = value.as_flag() => {
                Value::flag(self.change(&flag, |flag| Ok(1 - flag))?)
            }
            (Builtin::Clamp, [value, Value::Number(least), Value::Number(most)])
                if let Some(number) = value.as_number() =>
            {
                let (least, most) = within(*least, *most)?;
                self.change(&number, |number| Ok(number.clamp(least, most)))?.into()
            }
            (Builtin::Flip, &mut [Value::Number(roll)]) => Value::Number(flipped(roll)),
            (
                Builtin::Range | Builtin::InclusiveRange | Builtin::Steps,
                &mut [Value::Number(start), Value::Number(end)],
            ) => Value::Range { is_inclusive: builtin == Builtin::InclusiveRange, start, end },
            (
                Builtin::Steps,
                &mut ([Value::Number(start), Value::Number(end), Value::Number(stride)]
                | [Value::Range { is_inclusive: false, start, end }, Value::Number(stride)]),
            ) => {
                if stride == 0 {
                    return Err(Problem::from(ScriptMistake::ZeroStep));
                }
                Value::Steps(Arc::new([start, end, stride]))
            }
            (Builtin::AddTo, [Value::List(list), Value::List(more)]) => {
                let list = self.own_list(list);
                self.spend(more.len());
                more.iter().try_for_each(|item| list.push(item.clone())).map(|()| Value::Nothing)?
            }
            (Builtin::AddTo, [Value::List(list), item]) => {
                self.own_list(list).push(item.clone()).map(|()| Value::Nothing)?
            }
            (Builtin::AddTo, [Value::Map(map), Value::Map(more)]) => {
                self.spend(more.len() * (4 + map.len() / 8));
                let map = self.own_map(map);
                more.iter()
                    .try_for_each(|(key, part)| map.insert(key, part.clone()).map(drop))
                    .map(|()| Value::Nothing)?
            }
            (Builtin::AddTo, [left, right]) => {
                *left = self.builtin(Builtin::Add, "+", &mut [left.clone(), right.clone()], false)?;
                Value::Nothing
            }
            (Builtin::Prefix, [count, dice])
                if count.as_number().is_some() && dice.as_text().is_some_and(|dice| dice.starts_with(['d', 'D'])) =>
            {
                self.builtin(Builtin::Template, "", values, false)?
            }
            (Builtin::Prefix, _) => self.builtin(Builtin::Add, "+", values, false)?,
            (Builtin::Add, [left, right]) if is_text(left) || is_text(right) => {
                self.check_not_dice(left, right)?;
                self.builtin(Builtin::Template, "", values, false)?
            }
            (Builtin::Add, [Value::List(left), Value::List(right)]) => {
                self.spend(4 + left.len() + right.len());
                List::new([&left[..], &right[..]].concat())?.into()
            }
            (Builtin::Add, [left @ Value::Map(_), right @ Value::Map(_)]) => {
                let mut both = [left.clone(), right.clone()];
                self.arithmetic(Builtin::AddTo, &mut both)?;
                std::mem::take(&mut both[0])
            }
            (Builtin::Add | Builtin::Subtract, [Value::Pool(left), Value::Pool(right)]) => {
                self.pool_value((**left).clone().join(right, if builtin == Builtin::Add { 1 } else { -1 }))?
            }
            _ => return Ok(None),
        }))
    }

    /// `None` if the function is not one of two whole numbers.
    fn calculate(&mut self, builtin: Builtin, numbers: [&Number; 2]) -> Result<Option<Number>> {
        let chance = &mut *self.chance;
        Ok(Some(match builtin {
            Builtin::Add | Builtin::AddTo | Builtin::Prefix => {
                chance.combine(numbers, |left, right| Operator::Add.apply(left, right))
            }
            Builtin::Subtract => chance.combine(numbers, |left, right| Operator::Subtract.apply(left, right)),
            Builtin::Multiply => chance.combine(numbers, |left, right| Operator::Multiply.apply(left, right)),
            Builtin::Divide => chance.combine(numbers, |left, right| divided(left.checked_div(right), right)),
            Builtin::Remainder => chance.combine(numbers, |left, right| divided(left.checked_rem(right), right)),
            Builtin::Min => chance.combine(numbers, |left, right| Ok(left.min(right))),
            Builtin::Max => chance.combine(numbers, |left, right| Ok(left.max(right))),
            Builtin::DivideDown => chance.combine(numbers, |left, right| Rounding::Down.divide(left, right)),
            Builtin::DivideUp => chance.combine(numbers, |left, right| Rounding::Up.divide(left, right)),
            Builtin::DivideNearest => chance.combine(numbers, |left, right| Rounding::Nearest.divide(left, right)),
            _ => return Ok(None),
        }?))
    }

    fn change(&mut self, number: &Number, change: impl Fn(i64) -> Result<i64>) -> Result<Number> {
        self.chance.combine([number, &Number::Known(0)], |number, _| change(number))
    }

    /// `+` would write a number against the digits of dice, as in `131d4`.
    fn check_not_dice(&mut self, left: &Value, right: &Value) -> Result<()> {
        let is_number = |value: &Value| value.as_number().is_some() || matches!(value, Value::Decimal(_));
        let text = match (is_number(left), is_number(right)) {
            (true, false) => right,
            (false, true) => left,
            _ => return Ok(()),
        };
        let example = self.settled(&crate::machine::convert::example(text))?;
        let touches = |text: &&ecow::EcoString| match is_number(left) {
            true => text.starts_with(|first: char| first.is_ascii_digit() || matches!(first, 'd' | 'D')),
            false => text.ends_with(|last: char| last.is_ascii_digit()),
        };
        let looks_like_dice =
            |text: &&ecow::EcoString| text.split_whitespace().next().is_some_and(crate::syntax::dice::looks_like_dice);
        let has_a_die = |text: &&ecow::EcoString| text.contains(['d', 'D']);
        let dice = example.as_text().filter(touches).filter(has_a_die).filter(looks_like_dice);
        // Text that turns out not to be dice is read anew each time.
        self.spend(dice.map_or(0, |text| 300 + 50 * text.len()));
        match dice {
            Some(dice) if self.notation(dice).is_ok_and(|dice| dice.terms > 0) => {
                Err(Problem::from(ScriptMistake::DiceTextAdded { dice: dice.to_string() }).helped(format!(
                    "write `roll(\"{dice}\")` for its total; to build notation, use a template such as `${{count}}d6`"
                )))
            }
            _ => Ok(()),
        }
    }
}
