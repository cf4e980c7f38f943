//! Arithmetic and wording that rules keep needing, and stand-ins for Rhai's unbounded functions.

use std::rc::Rc;

use rhai::{Array, Dynamic, Engine, FnPtr, Map};

use super::dice::{whole_number, within};
use super::undecided::dynamic;
use crate::chance::Number;
use crate::script::Stage;
use crate::script::host::Host;
use crate::syntax::dice::{Operator, Rounding};
use crate::syntax::{Limit, Problem, Result, counted, listed};

pub(super) const DIVISIONS: [(&str, Rounding); 3] =
    [("divide_down", Rounding::Down), ("divide_up", Rounding::Up), ("divide_nearest", Rounding::Nearest)];

pub(super) fn register(engine: &mut Engine, host: &Rc<Host>) {
    for (name, rounding) in DIVISIONS {
        primitive!(engine, host, name, |_, dividend: i64, divisor: i64| rounding.divide(dividend, divisor));
    }
    primitive!(engine, host, "clamp", |_, value: i64, least: i64, most: i64| within(least, most)
        .map(|_| value.clamp(least, most)));
    primitive!(engine, host, "sum", |stage, items: Array| {
        let add =
            |sum, item| stage.chance.combine([&sum, &whole_number(item)?], |sum, item| Operator::Add.apply(sum, item));
        items.iter().try_fold(Number::Known(0), add).map(dynamic)
    });
    engine.register_fn("signed", |number: i64| format!("{number:+}"));
    engine.register_fn("counted", |count: i64, noun: &str| {
        usize::try_from(count).map_or_else(|_| format!("{count} {noun}s"), |count| counted(count, noun))
    });
    engine.register_fn("words", |text: &str| {
        let words = text
            .split_whitespace()
            .map(|word| word.trim_matches(|character: char| !character.is_alphanumeric()).to_lowercase());
        words.filter(|word| !word.is_empty()).map(Dynamic::from).collect::<Array>()
    });
    primitive!(engine, host, "listed", |stage, items: Array| Ok(listed(stage.texts(items)?, "and")));
    primitive!(engine, host, "join", |stage, items: Array, separator: &str| {
        Limit::TextLength.allow(items.len().saturating_sub(1) * separator.len())?;
        Ok(stage.texts(items)?.join(separator))
    });

    // Each of these could hang or fill memory within one step.
    let unavailable = |name: &str| Err::<(), _>(Problem::invalid(format!("`{name}` is not available in rules")));
    primitive!(engine, host, "to_json", |_, _map: Map| unavailable("to_json"));
    primitive!(engine, host, "dedup", |_, _items: Array, _same: FnPtr| unavailable("dedup"));
    primitive!(engine, host, "dedup", |_, _items: Array, _same: &str| unavailable("dedup"));
}

impl Stage {
    fn texts(&mut self, items: Array) -> Result<Vec<String>> {
        items.into_iter().map(|item| self.text(item)).collect()
    }
}
