//! Equality and order. Rhai calls values of unlike types unequal and unordered, and says nothing;
//! here such a comparison means what it looks like, or else fails.

use crate::chance::Number;
use crate::compile::{Builtin, Value};
use crate::diagnostic::{Name, Problem, Result, ScriptMistake};
use crate::machine::Executor;

#[inline(always)]
fn holds(operator: Builtin, left: i64, right: i64) -> Option<bool> {
    Some(match operator {
        Builtin::Equal | Builtin::Matches => left == right,
        Builtin::Unequal => left != right,
        Builtin::Less => left < right,
        Builtin::AtMost => left <= right,
        Builtin::Greater => left > right,
        Builtin::AtLeast => left >= right,
        _ => return None,
    })
}

#[inline]
fn same_in_any_case(left: &str, right: &str) -> bool {
    // The first letters mostly settle it.
    match (left.as_bytes().first(), right.as_bytes().first()) {
        (Some(first), Some(other)) if (first | other).is_ascii() && !first.eq_ignore_ascii_case(other) => false,
        _ => {
            left == right
                || left.eq_ignore_ascii_case(right)
                || !left.is_ascii() && left.to_lowercase() == right.to_lowercase()
        }
    }
}

/// `None` for values that need more than a glance.
#[inline(always)]
pub(in crate::machine) fn compare_plainly(operator: Builtin, left: &Value, right: &Value) -> Option<bool> {
    if let (&Value::Number(left), &Value::Number(right)) = (left, right) {
        return holds(operator, left, right);
    }
    let wanted = match operator {
        Builtin::Equal | Builtin::Matches => true,
        Builtin::Unequal => false,
        _ => return None,
    };
    Some(
        wanted
            == match (left, right) {
                (Value::Text(left), Value::Text(right)) if left.len() < 64 => left == right,
                (Value::Text(left) | Value::Choice(_, left), Value::Text(right) | Value::Choice(_, right))
                    if left.len() < 64 =>
                {
                    same_in_any_case(left, right)
                }
                (Value::Sheet(left), Value::Sheet(right)) => left == right,
                (Value::Entry(left), Value::Entry(right)) => left == right,
                (Value::Flag(left), Value::Flag(right)) => left == right,
                (Value::Nothing, other) | (other, Value::Nothing) => matches!(other, Value::Nothing),
                (Value::List(left), Value::List(right)) if left.is_empty() || right.is_empty() => {
                    left.len() == right.len()
                }
                _ => return None,
            },
    )
}

/// The sorts of value that are never equal to one another, so that comparing them is a slip.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Number,
    Text,
    Flag,
    List,
    Range,
}

fn family(value: &Value) -> Option<Family> {
    Some(match value {
        Value::Number(_) | Value::Undecided(_) | Value::Decimal(_) | Value::ChosenNumber(_) => Family::Number,
        Value::Text(_) | Value::Choice(_, _) | Value::Character(_) | Value::Deferred(..) => Family::Text,
        Value::Flag(_) | Value::UndecidedFlag(_) => Family::Flag,
        Value::List(_) => Family::List,
        Value::Range { .. } | Value::Steps(_) => Family::Range,
        _ => return None,
    })
}

fn are_unlike(left: &Value, right: &Value) -> bool {
    match (left, right) {
        // A choice such as `2 | 4 | many` may be compared with any of its options.
        (Value::ChosenNumber(_), other) | (other, Value::ChosenNumber(_)) if family(other) == Some(Family::Text) => {
            false
        }
        (Value::Choice(true, _), other) | (other, Value::Choice(true, _)) if other.as_number().is_some() => false,
        (Value::Pool(_) | Value::Card(..) | Value::Deck(..), other)
        | (other, Value::Pool(_) | Value::Card(..) | Value::Deck(..)) => {
            matches!(family(other), Some(Family::Number | Family::Flag | Family::Range))
        }
        _ => family(left).zip(family(right)).is_some_and(|(left, right)| left != right),
    }
}

fn unlike(left: &Value, right: &Value) -> Problem {
    let has = |wanted: Family| [left, right].into_iter().any(|value| family(value) == Some(wanted));
    let help = match (left, right) {
        (Value::Pool(_), _) | (_, Value::Pool(_)) => {
            return Problem::from(ScriptMistake::PoolAsNumber).helped("ask it for one, as in `.sum()` or `.highest()`");
        }
        (Value::Nothing, _) | (_, Value::Nothing) => {
            "if it may be missing, test it with `!= ()` first, or write `(value ?? 0)`"
        }
        (Value::Card(..), _) | (_, Value::Card(..)) => "a card has a `.number`, a `.rank` and a `.suit`",
        (Value::Deck(..), _) | (_, Value::Deck(..)) => "ask how many cards it has with `.left()`",
        _ if has(Family::Range) => "to test whether a number is in a range, write `x in 7..=9`",
        _ if has(Family::List) => "ask about its items, as in `.all(|x| x >= 15)` or `.some(…)`, or about its `.len()`",
        _ if has(Family::Flag) && has(Family::Number) => "for a range, write `a <= x && x <= b`",
        _ if has(Family::Flag) => "true or false is a condition by itself",
        _ if has(Family::Text) && has(Family::Number) => {
            "text has quotes and a number has none; `parse_int` reads a number from text"
        }
        _ => "only numbers, or text, have an order",
    };
    Problem::from(ScriptMistake::UnlikeTypes { left: left.sort().to_string(), right: right.sort().to_string() })
        .helped(help)
}

impl Executor<'_> {
    pub(super) fn comparison(&mut self, builtin: Builtin, values: &mut [Value]) -> Result<Option<Value>> {
        Ok(Some(match (builtin, &*values) {
            // Among options that are written out, a value that is unlike them all could never be found.
            (Builtin::CheckAlike, [Value::List(options), value]) => {
                self.spend(options.len());
                let number = Value::Number(0);
                let mut options =
                    options.iter().filter(|option| **option != Value::Nothing).map(|option| match option {
                        Value::Range { .. } if family(value) != Some(Family::Range) => &number,
                        option => option,
                    });
                match options
                    .next()
                    .filter(|first| are_unlike(value, first) && options.all(|option| are_unlike(value, option)))
                {
                    Some(first) => return Err(unlike(value, first)),
                    None => Value::Nothing,
                }
            }
            (_, [left, right]) => Value::flag(self.compare(builtin, left, right)?),
            _ => return Ok(None),
        }))
    }

    /// 1 where the comparison holds, and 0 where it does not.
    pub(in crate::machine) fn compare(&mut self, operator: Builtin, left: &Value, right: &Value) -> Result<Number> {
        if let (Some(left), Some(right)) = (left.as_number(), right.as_number()) {
            macro_rules! each {
                ($($name:ident)*) => {
                    match operator {
                        $(Builtin::$name => self.chance.combine([&left, &right], |left, right| Ok((holds(Builtin::$name, left, right) == Some(true)).into())),)*
                        _ => self.chance.combine([&left, &right], |left, right| Ok((left == right).into())),
                    }
                };
            }
            return each!(Unequal Less AtMost Greater AtLeast);
        }
        match operator {
            Builtin::Matches if matches!(right, Value::Range { .. }) && family(left) == Some(Family::Number) => {
                self.is_within(right, left)
            }
            Builtin::Matches => self.equal(left, right),
            Builtin::Equal | Builtin::Unequal if are_unlike(left, right) => Err(unlike(left, right)),
            Builtin::Equal => self.equal(left, right),
            Builtin::Unequal => self.equal(left, right)?.combine(&Number::Known(0), |equal, _| Ok(1 - equal)),
            _ if family(left) == family(right)
                && matches!(family(left), Some(Family::Number | Family::Text | Family::Flag)) =>
            {
                self.compare_natively(operator, left, right)
            }
            _ => Err(unlike(left, right)),
        }
    }

    fn compare_natively(&mut self, operator: Builtin, left: &Value, right: &Value) -> Result<Number> {
        let mut values = [self.settled(left)?, self.settled(right)?];
        Ok(Number::Known((self.native(operator.name(), &mut values)? == Some(Value::Flag(true))).into()))
    }

    /// Whether a number is in a range.
    pub(super) fn is_within(&mut self, range: &Value, value: &Value) -> Result<Number> {
        let Value::Range { is_inclusive, start, end } = *range else { return Ok(Number::Known(0)) };
        match (value, value.as_number()) {
            (_, Some(number)) => self.chance.combine([&number, &Number::Known(end)], |number, end| {
                Ok((start <= number && (number < end || is_inclusive && number == end)).into())
            }),
            (Value::Decimal(decimal), _) => Ok(Number::Known(
                (start as f64 <= decimal.0 && (decimal.0 < end as f64 || is_inclusive && decimal.0 == end as f64))
                    .into(),
            )),
            _ => Err(unlike(value, &Value::Number(start))),
        }
    }

    /// Values of unlike types are simply unequal here, as they are among the items of a mixed list.
    pub(super) fn equal(&mut self, left: &Value, right: &Value) -> Result<Number> {
        if let Some(equal) = compare_plainly(Builtin::Equal, left, right) {
            return Ok(Number::Known(equal.into()));
        }
        self.spend(2);
        if let Some((left, right)) =
            left.as_number().zip(right.as_number()).or_else(|| left.as_flag().zip(right.as_flag()))
        {
            return self.chance.combine([&left, &right], |left, right| Ok((left == right).into()));
        }
        let equal = match (left, right) {
            (Value::Text(left), Value::Text(right)) => {
                self.spend_bytes(left.len());
                left == right
            }
            (Value::Text(left) | Value::Choice(_, left), Value::Text(right) | Value::Choice(_, right)) => {
                self.spend(left.len() / 4);
                same_in_any_case(left, right)
            }
            (Value::List(left), Value::List(right)) => {
                left.len() == right.len() && self.all_equal(left.iter().zip(right.iter()))?
            }
            (Value::Map(left), Value::Map(right)) => {
                self.spend(left.len());
                left.iter().map(|(key, _)| key).eq(right.iter().map(|(key, _)| key))
                    && self.all_equal(left.iter().zip(right.iter()).map(|((_, left), (_, right))| (left, right)))?
            }
            (Value::Deferred(Builtin::Rank | Builtin::Suit, _), Value::Text(name) | Value::Choice(_, name)) => {
                self.card_has(left, name)?
            }
            (Value::Entry(_) | Value::Sheet(_) | Value::Card(..), name)
            | (name, Value::Entry(_) | Value::Sheet(_) | Value::Card(..))
                if family(name) == Some(Family::Text) =>
            {
                let (named, name) = (if family(left).is_none() { left } else { right }, self.spoken(name)?);
                match named {
                    Value::Card(..) => self.is_any(named, &Value::text(name))?,
                    Value::Entry(entry) => self.rules.entry(*entry).name.matches(&name),
                    _ => Name::key_of(&self.spoken(named)?) == Name::key_of(&name),
                }
            }
            _ if family(left) != family(right) => false,
            (Value::Deferred(..), _) => return self.settled(left).and_then(|left| self.equal(&left, right)),
            (_, Value::Deferred(..)) => return self.settled(right).and_then(|right| self.equal(left, &right)),
            (Value::Pool(_), Value::Pool(_)) | (Value::Function(..), Value::Function(..)) => {
                return Err(Problem::from(ScriptMistake::Unordered { found: left.sort().to_string() }));
            }
            _ if matches!(family(left), Some(Family::Number | Family::Text)) => {
                return self.compare_natively(Builtin::Equal, left, right);
            }
            _ => left == right,
        };
        Ok(Number::Known(equal.into()))
    }

    pub(super) fn is_equal(&mut self, left: &Value, right: &Value) -> Result<bool> {
        self.spend(1);
        let equal = self.equal(left, right)?;
        Ok(self.chance.decide(equal)? == 1)
    }

    fn all_equal<'parts>(&mut self, pairs: impl Iterator<Item = (&'parts Value, &'parts Value)>) -> Result<bool> {
        for (left, right) in pairs {
            if !self.is_equal(left, right)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
