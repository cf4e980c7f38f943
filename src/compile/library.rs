//! Rhai's library: its native functions, and in `library.rhai` those that call back into a script.

use std::ops::{Range, RangeInclusive};
use std::sync::{LazyLock, OnceLock};

use rhai::packages::{
    ArithmeticPackage, BasicArrayPackage, BasicIteratorPackage, BasicMapPackage, BasicMathPackage, BasicStringPackage,
    LogicPackage, MoreStringPackage, Package,
};
use rhai::{Array, Dynamic, Engine};
use rustc_hash::FxHashMap;

use super::{Builtin, FunctionId, Key, List, Map, Unit, Value, lower};
use crate::diagnostic::{Limit, Problem, Result};

/// The units of `library.rhai` are numbered from here.
const FIRST_UNIT: u32 = u32::MAX - 64;

/// Each function's name and text, with room for its code.
static CALLBACK_FUNCTIONS: LazyLock<Vec<(&str, &str, OnceLock<Unit>)>> = LazyLock::new(|| {
    let functions = include_str!("library.rhai").split("\nfn ").skip(1);
    functions.filter_map(|text| Some((text.split_once('(')?.0, text, OnceLock::new()))).collect()
});

/// The function of `library.rhai` with this name.
pub fn callback_function(name: &str) -> Option<FunctionId> {
    let index = CALLBACK_FUNCTIONS.iter().position(|(own, ..)| *own == name)?;
    Some(FunctionId::written(FIRST_UNIT + index as u32))
}

pub(super) fn unit(index: u32) -> &'static Unit {
    let (_, text, unit) = &CALLBACK_FUNCTIONS[(index - FIRST_UNIT) as usize];
    unit.get_or_init(|| lower::library_function(text, index))
}

/// An engine that holds the native functions. It is set up when a script first needs one.
pub fn rhai_library() -> &'static Engine {
    static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
        let mut engine = Engine::new_raw();
        // The language's core package stays out: it holds `sleep`, `exit` and `parse_json`.
        ArithmeticPackage::new().register_into_engine(&mut engine);
        LogicPackage::new().register_into_engine(&mut engine);
        BasicMathPackage::new().register_into_engine(&mut engine);
        BasicStringPackage::new().register_into_engine(&mut engine);
        MoreStringPackage::new().register_into_engine(&mut engine);
        BasicIteratorPackage::new().register_into_engine(&mut engine);
        BasicArrayPackage::new().register_into_engine(&mut engine);
        BasicMapPackage::new().register_into_engine(&mut engine);
        // Rhai adds up the parts of a list, so its limits only stop what one call could make without bound.
        engine.set_max_string_size(Limit::ScriptMemory.most() / 32).set_max_array_size(Limit::TextLength.most());
        engine.set_max_strings_interned(0);
        engine
    });
    &ENGINE
}

/// A bit for each number of values that a built-in function of this name takes; 0 if there is none.
pub(super) fn arities(name: &str) -> u32 {
    static NATIVE: LazyLock<FxHashMap<String, u32>> = LazyLock::new(|| {
        let signature =
            |function: rhai::FuncInfo<'_>| Some((function.metadata.name.to_string(), function.metadata.num_params));
        let mut arities = FxHashMap::default();
        for (name, count) in rhai_library().collect_fn_metadata(None, signature, true) {
            *arities.entry(name).or_default() |= 1 << count;
        }
        arities.retain(|name: &String, _| !["to_json", "to_blob"].contains(&name.as_str()));
        arities
    });
    let own: u32 = Builtin::named(name).takes().into_iter().flatten().map(|count| 1 << count).sum();
    own | NATIVE.get(name).copied().unwrap_or(0)
}

/// A value that Rhai made. One of ours that it only carried comes back as it was.
pub fn from_dynamic(value: Dynamic) -> Result<Value> {
    Ok(if let Ok(number) = value.as_int() {
        Value::Number(number)
    } else if let Ok(flag) = value.as_bool() {
        Value::Flag(flag)
    } else if value.is_unit() {
        Value::Nothing
    } else if let Ok(decimal) = value.as_float() {
        Value::Decimal(decimal.into())
    } else if let Ok(character) = value.as_char() {
        Value::Character(character)
    } else if value.is_string() {
        let text = value.into_immutable_string().unwrap_or_default();
        Limit::TextLength.allow(text.len())?;
        Value::text(text.as_str())
    } else if value.is::<Value>() {
        value.cast()
    } else if value.is_array() {
        List::new(value.cast::<Array>().into_iter().map(from_dynamic).collect::<Result<_>>()?)?.into()
    } else if value.is_map() {
        let parts = value.cast::<rhai::Map>().into_iter();
        Map::of_sorted(
            parts.map(|(key, part)| Ok((Key::new(key.as_str()), from_dynamic(part)?))).collect::<Result<_>>()?,
        )?
        .into()
    } else if value.is::<Range<i64>>() {
        let Range { start, end } = value.cast();
        Value::Range { is_inclusive: false, start, end }
    } else if value.is::<RangeInclusive<i64>>() {
        let (start, end) = value.cast::<RangeInclusive<i64>>().into_inner();
        Value::Range { is_inclusive: true, start, end }
    } else {
        // What is left is a stream, as of `chars()`. Rhai keeps those types to itself, and opens them only to a `for`.
        let mut scope = rhai::Scope::new();
        scope.push_dynamic("stream", value);
        let items =
            rhai_library().eval_with_scope(&mut scope, "let all = []; for item in stream { all.push(item); } all");
        let items: Array = items.map_err(|_| Problem::from(Limit::ListLength))?;
        List::unchecked(items.into_iter().map(from_dynamic).collect::<Result<_>>()?).into()
    })
}
