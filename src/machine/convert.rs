//! From a script's values to decided ones, and to the plain data that leaves the machine.

use super::run::rewritten;
use super::{Executor, Task};
use crate::compile::{List, Map, Value};
use crate::diagnostic::{Cause, Problem, Result, ScriptMistake};
use crate::rulebook::{self, Fields};

/// The value as it is in the first case. Undecided dice and cards, which have no case, are left unsaid.
pub(super) fn example(value: &Value) -> Value {
    let mut in_first_case = |part: &Value| match part {
        Value::Undecided(numbers) => Some(Value::Number(numbers[0])),
        Value::UndecidedFlag(flags) => Some(Value::Flag(flags[0] == 1)),
        Value::Pool(pool) if pool.check_ranked().is_err() => None,
        _ => Some(Value::text("…")),
    };
    rewritten(value, &Value::is_loose, &mut in_first_case).unwrap_or_else(|| value.clone())
}

/// Fails where making plain data of the value would, without deciding anything.
pub(super) fn check_plain(value: &Value) -> Result<()> {
    match value {
        Value::List(items) => items.iter().try_for_each(check_plain),
        Value::Map(parts) => parts.iter().try_for_each(|(_, part)| check_plain(part)),
        Value::Pool(pool) => pool.check_ranked(),
        Value::Decimal(decimal) if !decimal.is_finite() => Err(Cause::Overflow.into()),
        Value::Range { .. } | Value::Steps(_) | Value::Function(..) | Value::Settings => {
            Err(Problem::from(ScriptMistake::NotPlainData))
        }
        _ => Ok(()),
    }
}

impl Value {
    /// Whether `settled` would leave it as it is.
    #[inline]
    pub(super) fn is_settled(&self) -> bool {
        !matches!(
            self,
            Self::Undecided(_)
                | Self::UndecidedFlag(_)
                | Self::Deferred(..)
                | Self::Choice(_, _)
                | Self::ChosenNumber(_)
        )
    }
}

impl Executor<'_> {
    /// The value as one of Rhai's own, where it stands for one. Its parts may still be undecided.
    pub(super) fn settled(&mut self, value: &Value) -> Result<Value> {
        Ok(match value {
            Value::Choice(_, word) => Value::Text(word.clone()),
            Value::Deferred(builtin, arguments) => Value::Text(self.make_text(*builtin, arguments)?),
            Value::UndecidedFlag(_) => Value::Flag(self.decide_flag(value)?),
            _ if let Some(number) = value.as_number() => Value::Number(self.chance.decide(number)?),
            _ => value.clone(),
        })
    }

    pub fn plain(&mut self, value: &Value) -> Result<rulebook::Value> {
        self.spend(4);
        Ok(match value {
            Value::Nothing => rulebook::Value::Nothing,
            Value::Flag(flag) => rulebook::Value::Flag(*flag),
            Value::Number(number) => rulebook::Value::Number(*number),
            Value::Decimal(decimal) => check_plain(value).map(|()| rulebook::Value::Decimal(*decimal))?,
            Value::Character(character) => rulebook::Value::text(character.to_string()),
            Value::Text(text) | Value::Choice(_, text) => {
                self.spend_bytes(text.len());
                rulebook::Value::text(text)
            }
            Value::List(items) => {
                rulebook::Value::List(items.iter().map(|item| self.plain(item)).collect::<Result<_>>()?)
            }
            Value::Map(parts) => rulebook::Value::Record(self.plain_parts(parts)?),
            Value::Entry(entry) => rulebook::Value::Text(self.rules.entry(*entry).name.shared()),
            _ => {
                check_plain(value)?;
                let simpler = if value.is_settled() { self.data(value)? } else { self.settled(value)? };
                self.plain(&simpler)?
            }
        })
    }

    pub fn plain_parts(&mut self, parts: &Map) -> Result<Fields> {
        self.spend(20 + 6 * parts.len());
        parts.iter().map(|(key, part)| Ok((key.text.as_str().into(), self.plain(part)?))).collect()
    }

    /// The value with names in place of entries, sheets and cards, and faces in place of pools.
    /// Its numbers, flags and text may still be undecided.
    pub fn data(&mut self, value: &Value) -> Result<Value> {
        Ok(match *value {
            Value::Character(character) => Value::text(character),
            Value::Entry(entry) => Value::text(self.rules.entry(entry).name.as_str()),
            Value::Sheet(sheet) => Value::Text(self.sheet_name(sheet)),
            Value::Card(..) => Value::text(self.card_name(value)?),
            Value::Deck(sheet, field) => {
                self.deck(sheet, field).map(|deck| Value::Number(self.machine.run.decks[deck].1.left().into()))?
            }
            Value::Pool(ref pool) => {
                List::unchecked(pool.decided_faces(self.chance)?.into_iter().map(Value::Number).collect()).into()
            }
            Value::Deferred(..) => self.settled(value)?,
            Value::List(ref items) => {
                List::unchecked(items.iter().map(|item| self.data(item)).collect::<Result<_>>()?).into()
            }
            Value::Map(ref parts) => Map::unchecked(
                parts.iter().map(|(key, part)| Ok((key.clone(), self.data(part)?))).collect::<Result<_>>()?,
            )
            .into(),
            _ => value.clone(),
        })
    }

    /// The value as a player would read it.
    pub(super) fn spoken(&mut self, value: &Value) -> Result<String> {
        match value.as_text() {
            Some(text) => Ok(text.to_string()),
            None => Ok(self.plain(value)?.to_string()),
        }
    }

    /// Fails unless what a command's function gave is its facts, or nothing.
    pub fn check_facts(&mut self, result: &Value) -> Result<()> {
        self.spend_bytes(result.size().bytes);
        let checked = check_plain(result).and_then(|()| match (result, self.task) {
            (Value::Map(_) | Value::Nothing, _) | (_, Task::Expression(_) | Task::Verb(_)) => Ok(()),
            (other, Task::Command(call)) => Err(Problem::unexpected(
                format!(
                    "`{}` to end with its facts, such as `#{{total: 7}}`",
                    self.program.first_function(call.function).name.name
                ),
                format!("`{}`", self.spoken(&example(other))?),
            )),
        });
        checked.map_err(|problem| self.placed_at_heading(problem))
    }
}
