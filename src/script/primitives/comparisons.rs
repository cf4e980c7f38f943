//! Rhai calls values of different types unequal and unordered, and says nothing. These make such a
//! comparison mean what it looks like, or else fail.

use std::rc::Rc;

use rhai::{Dynamic, Engine};

use crate::chance::Pool;
use crate::rulebook::EntryId;
use crate::script::Stage;
use crate::script::convert::{CardHandle, SheetHandle};
use crate::script::host::Host;
use crate::syntax::{Problem, Result};

pub(super) fn register(engine: &mut Engine, host: &Rc<Host>) {
    macro_rules! either_way {
        ($operator:expr, |$stage:pat_param, $first:ident: $one:ty, $second:ident: $other:ty| $body:expr) => {
            primitive!(engine, host, $operator, |$stage, $first: $one, $second: $other| $body);
            primitive!(engine, host, $operator, |$stage, $second: $other, $first: $one| $body);
        };
    }
    for (operator, equal) in [("==", true), ("!=", false)] {
        engine.register_fn(operator, move |first: SheetHandle, second: SheetHandle| (first == second) == equal);
        engine.register_fn(operator, move |first: EntryId, second: EntryId| (first == second) == equal);
        either_way!(operator, |stage, entry: EntryId, name: &str| Ok(
            stage.rules().entry(entry).name.matches(name) == equal
        ));
        either_way!(operator, |stage, sheet: SheetHandle, name: &str| Ok(
            stage.sheet_name(sheet.0).matches(name) == equal
        ));
        either_way!(operator, |stage, card: CardHandle, name: &str| Ok(stage
            .is_any(card, Dynamic::from(name.to_owned()))?
            == equal));
    }
    for operator in ["==", "!=", "<", "<=", ">", ">="] {
        either_way!(operator, |_, _pool: Pool, _number: i64| Err::<bool, _>(
            Problem::invalid("a pool is not a number").helped("ask it for one, as in `.sum()` or `.highest()`")
        ));
        either_way!(operator, |stage, _flag: bool, _number: i64| stage.unlike(
            operator,
            "a number with true or false",
            "for a range, write `a <= x && x <= b`"
        ));
        either_way!(operator, |stage, _text: &str, _number: i64| stage.unlike(
            operator,
            "a number with text",
            "a number has no quotes"
        ));
        either_way!(operator, |stage, _text: &str, _flag: bool| stage.unlike(
            operator,
            "text with true or false",
            "a yes-or-no fact is a condition by itself"
        ));
    }
}

impl Stage {
    /// A script gets here only by searching a mixed list, which is no mistake.
    fn unlike(&self, operator: &str, what: &str, help: &str) -> Result<bool> {
        if self.call.is_some() {
            Ok(operator == "!=")
        } else {
            Err(Problem::invalid(format!("this compares {what}")).helped(help))
        }
    }
}
