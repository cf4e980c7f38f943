//! Numbers from dice while odds are worked out. They add, compare and pass through a script
//! undecided, so that it runs once for each way through its conditions and not for each total.
//!
//! Whatever else a script does with one either decides it or fails. After a failure the odds start
//! the command again with plain numbers, so the only real danger is a use that Rhai gets wrong in
//! silence: `switch`, a comparison with another type, and the answer of a sorting function.

use std::rc::Rc;

use rhai::{Array, Dynamic, Engine, EvalContext, FnPtr, FuncRegistration, Module, NativeCallContext};

use super::dice::within;
use super::helpers::DIVISIONS;
use crate::chance::{Chance, Number, Undecided};
use crate::script::Stage;
use crate::script::effects::is_harmless;
use crate::script::host::{Host, Scripted};
use crate::syntax::{Cause, Problem, Result};

/// `None` for a result that is too large, or for a division by zero.
type Calculation = fn(i64, i64) -> Option<i64>;
type Comparison = fn(&i64, &i64) -> bool;

pub(super) fn dynamic(number: Number) -> Dynamic {
    match number {
        Number::Known(value) => value.into(),
        Number::Undecided(number) => Dynamic::from(number),
    }
}

pub(super) fn number(value: &Dynamic) -> Option<Number> {
    (value.as_int().ok().map(Number::Known))
        .or_else(|| value.read_lock::<Undecided>().map(|number| Number::Undecided(number.clone())))
}

/// What the generated text of a script calls, whatever its source of chance.
pub(super) fn register(engine: &mut Engine, host: &Rc<Host>) {
    engine.register_type_with_name::<Undecided>("i64");
    primitive!(engine, host, "decided__", |stage, value: Dynamic| {
        let mut value = value;
        stage.decide_within(&mut value).map(|()| value)
    });
    primitive!(engine, host, "glimpse__", |stage| Ok(stage.glimpse(true)));
    primitive!(engine, host, "glimpsed__", |stage, before: bool, value: Dynamic| {
        stage.glimpse(before);
        Ok(value)
    });
    let host = host.clone();
    #[expect(deprecated, reason = "Rhai marks its less settled hooks that way")]
    engine.on_missing_function(move |name, arguments, _, context| call_decided(&host, name, arguments, context));
}

/// Calls a function that takes only plain numbers. One that changes a list cannot be called from
/// here, since Rhai would not write the list back to its field.
fn call_decided(
    host: &Host,
    name: &str,
    arguments: &mut [&mut Dynamic],
    mut context: EvalContext<'_, '_, '_, '_, '_, '_>,
) -> Scripted<Option<Dynamic>> {
    let is_safe = || is_harmless(name) || !name.starts_with(char::is_alphabetic);
    if !arguments.iter().any(|argument| argument.is::<Undecided>()) || !is_safe() {
        return Ok(None);
    }
    let mut decided: Array = arguments.iter().map(|argument| argument.flatten_clone()).collect();
    for argument in decided.iter_mut().filter(|argument| argument.is::<Undecided>()) {
        host.with(|stage| stage.decide_within(argument))?;
    }
    context.call_native_fn_raw(name, false, &mut decided.iter_mut().collect::<Vec<_>>()).map(Some)
}

/// The functions that a run with undecided numbers has before all others.
pub(in crate::script) fn module(host: &Rc<Host>) -> Module {
    let mut module = Module::new();
    let calculations: [(_, Calculation); 7] = [
        ("+", i64::checked_add),
        ("-", i64::checked_sub),
        ("*", i64::checked_mul),
        ("/", i64::checked_div),
        ("%", i64::checked_rem),
        ("min", |left, right| Some(left.min(right))),
        ("max", |left, right| Some(left.max(right))),
    ];
    for (name, calculate) in calculations {
        binary(&mut module, host, name, false, move |left, right| Ok(calculate(left, right).ok_or(Cause::Overflow)?));
    }
    for (name, rounding) in DIVISIONS {
        binary(&mut module, host, name, false, move |left, right| rounding.divide(left, right));
    }
    let comparisons: [(_, Comparison); 6] =
        [("==", i64::eq), ("!=", i64::ne), ("<", i64::lt), ("<=", i64::le), (">", i64::gt), (">=", i64::ge)];
    for (name, holds) in comparisons {
        binary(&mut module, host, name, true, move |left, right| Ok(holds(&left, &right).into()));
    }

    macro_rules! add {
        ($name:expr, |$stage:pat_param $(, $argument:ident: $kind:ty)*| $body:expr) => {{
            let host = host.clone();
            FuncRegistration::new($name)
                .set_into_module(&mut module, move |$($argument: $kind),*| host.with(|$stage| $body));
        }};
    }
    for (name, calculate) in [("-", i64::checked_neg as fn(i64) -> Option<i64>), ("abs", i64::checked_abs)] {
        add!(name, |stage, number: Undecided| stage
            .change(number, |value| Ok(calculate(value).ok_or(Cause::Overflow)?)));
    }
    add!("clamp", |stage, number: Undecided, least: i64, most: i64| within(least, most)
        .and_then(|_| stage.change(number, |value| Ok(value.clamp(least, most)))));
    for name in ["to_string", "to_debug"] {
        add!(name, |stage, number: Undecided| Ok(stage.chance.decide(Number::Undecided(number))?.to_string()));
    }
    for name in ["sort", "sort_by", "order", "order_by"] {
        add!(name, |_, _items: Array, _order: FnPtr| Err::<(), _>(Problem::invalid("sorting needs plain numbers")));
    }
    module
}

/// Adds a function of two values, of which either is undecided.
fn binary(
    module: &mut Module,
    host: &Rc<Host>,
    name: &'static str,
    is_comparison: bool,
    operation: impl Fn(i64, i64) -> Result<i64> + 'static,
) {
    let host = host.clone();
    let apply =
        Rc::new(move |context: NativeCallContext<'_>, own: Undecided, mut other: Dynamic, is_first: bool| {
            let Some(number) = number(&other) else {
                // Only a decimal compares differently with one whole number than with another.
                let is_any_alike = is_comparison && !other.is_float();
                let mut own: Dynamic =
                    host.with(|Stage { chance, .. }| {
                        if is_any_alike { Ok(chance.example(&own)) } else { chance.decide(Number::Undecided(own)) }
                    })?
                    .into();
                let mut operands = if is_first { [&mut own, &mut other] } else { [&mut other, &mut own] };
                return context.call_native_fn_raw(name, false, &mut operands);
            };
            let operands = if is_first { [Number::Undecided(own), number] } else { [number, Number::Undecided(own)] };
            host.with(|Stage { chance, .. }| {
                let result = chance.combine(operands.each_ref(), &operation)?;
                Ok(if is_comparison { (chance.decide(result)? == 1).into() } else { dynamic(result) })
            })
        });
    let reversed = apply.clone();
    FuncRegistration::new(name)
        .set_into_module(module, move |context: NativeCallContext<'_>, own: Undecided, other: Dynamic| {
            apply(context, own, other, true)
        });
    FuncRegistration::new(name)
        .set_into_module(module, move |context: NativeCallContext<'_>, other: Dynamic, own: Undecided| {
            reversed(context, own, other, false)
        });
}

impl Stage {
    fn change(&mut self, number: Undecided, change: impl Fn(i64) -> Result<i64>) -> Result<Dynamic> {
        self.chance.combine([&Number::Undecided(number), &Number::Known(0)], |value, _| change(value)).map(dynamic)
    }

    /// Sets whether numbers are read only as examples, and gives what that was before.
    fn glimpse(&mut self, is_glimpsing: bool) -> bool {
        let Chance::Enumerated(enumerator) = &mut self.chance else { return false };
        std::mem::replace(&mut enumerator.is_glimpsing, is_glimpsing)
    }

    /// Decides every number in the value.
    pub(super) fn decide_within(&mut self, value: &mut Dynamic) -> Result<()> {
        if value.is::<Undecided>() {
            *value = self.chance.decide(Number::Undecided(value.take().cast()))?.into();
        } else if let Ok(mut items) = value.as_array_mut() {
            return items.iter_mut().try_for_each(|item| self.decide_within(item));
        }
        let Ok(mut fields) = value.as_map_mut() else { return Ok(()) };
        fields.values_mut().try_for_each(|field| self.decide_within(field))
    }
}
