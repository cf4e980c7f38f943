//! Calls the functions of Rhai's library, with no script of Rhai's running.

use std::cell::RefCell;

use rhai::{Caches, Dynamic, EvalAltResult, EvalContext, Scope};
use smallvec::SmallVec;

use crate::compile::{Value, changes_receiver, from_dynamic, rhai_library};
use crate::diagnostic::{Cause, Limit, Problem, Result, ScriptMistake};
use crate::machine::Executor;

/// What finding a function and handing its values over costs.
const STEPS_FOR_A_CALL: usize = 40;

thread_local! {
    /// Where Rhai found each function.
    static FOUND: RefCell<Caches> = const { RefCell::new(Caches::new()) };
}

/// Only sorting looks into the items of a list, so any other function just carries ours.
pub(super) fn to_dynamic(value: &Value, shows_items: bool) -> Dynamic {
    let item = |item: &Value| match item {
        _ if shows_items => to_dynamic(item, false),
        Value::Number(number) => (*number).into(),
        _ => Dynamic::from(item.clone()),
    };
    match *value {
        Value::Nothing => Dynamic::UNIT,
        Value::Flag(flag) => flag.into(),
        Value::Number(number) => number.into(),
        Value::Decimal(decimal) => decimal.0.into(),
        Value::Character(character) => character.into(),
        Value::Text(ref text) => text.as_str().into(),
        Value::Range { is_inclusive: true, start, end } => (start..=end).into(),
        Value::Range { start, end, .. } => (start..end).into(),
        Value::List(ref items) => Dynamic::from_array(items.iter().map(item).collect()),
        Value::Map(ref parts) => {
            Dynamic::from_map(parts.iter().map(|(key, part)| (key.text.as_str().into(), item(part))).collect())
        }
        _ => Dynamic::from(value.clone()),
    }
}

impl Executor<'_> {
    /// `None` if Rhai has no function of that name for such values, which are settled.
    pub(in crate::machine) fn native(&mut self, name: &str, values: &mut [Value]) -> Result<Option<Value>> {
        let sorts = ["sort", "sort_desc", "order", "order_desc"].contains(&name);
        let mut arguments = SmallVec::<Dynamic, 4>::new();
        for value in &*values {
            arguments.push(match value {
                Value::List(items) if sorts => {
                    self.spend(items.len() * (2 * items.len().bit_width() as usize) + value.size().bytes / 8);
                    let settled = items.iter().map(|item| self.settled(item).map(|item| to_dynamic(&item, false)));
                    Dynamic::from_array(settled.collect::<Result<_>>()?)
                }
                _ => to_dynamic(value, false),
            });
            self.spend(breadth(value));
        }
        match (name, &*values) {
            ("to_json" | "to_blob", _) => return Ok(None),
            // Every character may be replaced, so one call could square the size of the text.
            ("replace", [Value::Text(text), sought, Value::Text(substitute)]) => {
                let count = text.matches(to_dynamic(sought, false).to_string().as_str()).count();
                Limit::TextLength.allow(count * substitute.len())?;
            }
            _ => {}
        }
        let engine = rhai_library();
        let called = FOUND.with_borrow_mut(|caches| {
            let (mut global, mut scope) = (engine.new_global_runtime_state(), Scope::new());
            let mut arguments: SmallVec<&mut Dynamic, 4> = arguments.iter_mut().collect();
            EvalContext::new(engine, &mut global, caches, &mut scope, None).call_native_fn_raw(
                name,
                !values.is_empty(),
                &mut arguments,
            )
        });
        let result = match called {
            Ok(result) => from_dynamic(result)?,
            Err(error) => return explain(&error).map_or(Ok(None), Err),
        };
        if changes_receiver(name) {
            values[0] = from_dynamic(arguments.swap_remove(0))?;
            self.spend(breadth(&values[0]));
        }
        self.spend(STEPS_FOR_A_CALL + breadth(&result));
        Ok(Some(result))
    }
}

/// The steps that it takes to hand a value to Rhai, or to take one back.
fn breadth(value: &Value) -> usize {
    match value {
        Value::List(items) => 3 * items.len(),
        Value::Map(parts) => 16 * parts.len() + value.size().bytes.min(Limit::TextLength.most() * parts.len()) / 64,
        Value::Text(text) => text.len() / 4,
        _ => 0,
    }
}

/// Rhai's error in a player's words; `None` where it has no such function.
fn explain(error: &EvalAltResult) -> Option<Problem> {
    Some(match error {
        EvalAltResult::ErrorFunctionNotFound(signature, _) if signature.contains("sorted") => {
            Problem::from(ScriptMistake::UnsortableList)
                .helped("say how to compare its items, as in `sort(|a, b| a.speed - b.speed)`")
        }
        EvalAltResult::ErrorFunctionNotFound(..) | EvalAltResult::ErrorDotExpr(..) => return None,
        EvalAltResult::ErrorArithmetic(message, _) if message.to_lowercase().contains("by zero") => {
            Cause::DivisionByZero.into()
        }
        EvalAltResult::ErrorArithmetic(message, _) if message.contains("overflow") || message.contains("too large") => {
            Cause::Overflow.into()
        }
        EvalAltResult::ErrorArithmetic(message, _) if message.contains("pars") => {
            Problem::from(ScriptMistake::TextNotNumber)
        }
        EvalAltResult::ErrorDataTooLarge(what, _) if what.contains("string") => Limit::TextLength.into(),
        EvalAltResult::ErrorDataTooLarge(..) => Limit::ListLength.into(),
        _ => Problem::from(ScriptMistake::NoAnswer),
    })
}
