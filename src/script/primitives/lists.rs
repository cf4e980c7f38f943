//! Searching a list. Rhai's own search looks `==` up afresh for each item, and its `index_of` calls a
//! function if the text sought happens to be the name of one.

use std::rc::Rc;

use rhai::{Array, Dynamic, Engine, EvalAltResult, ImmutableString, NativeCallContext};

use crate::rulebook::EntryId;
use crate::script::convert::SheetHandle;
use crate::script::host::{Host, Scripted};

pub(super) fn register(engine: &mut Engine, host: &Rc<Host>) {
    register_for::<i64>(engine, host);
    register_for::<ImmutableString>(engine, host);
    register_for::<EntryId>(engine, host);
    register_for::<SheetHandle>(engine, host);
}

fn register_for<T: Clone + PartialEq + 'static>(engine: &mut Engine, host: &Rc<Host>) {
    let [containing, finding, finding_from] = [(); 3].map(|()| host.clone());
    engine.register_fn("contains", move |context: NativeCallContext<'_>, items: &mut Array, sought: T| {
        index_of(&containing, &context, items, &sought, 0).map(|index| index >= 0)
    });
    engine.register_fn("index_of", move |context: NativeCallContext<'_>, items: &mut Array, sought: T| {
        index_of(&finding, &context, items, &sought, 0)
    });
    engine.register_fn("index_of", move |context: NativeCallContext<'_>, items: &mut Array, sought: T, start: i64| {
        index_of(&finding_from, &context, items, &sought, start)
    });
}

/// -1 if it is not there. A negative `start` counts from the end.
fn index_of<T: Clone + PartialEq + 'static>(
    host: &Host,
    context: &NativeCallContext<'_>,
    items: &mut Array,
    sought: &T,
    start: i64,
) -> Scripted<i64> {
    host.stage.borrow().run.handled.update(|words| words + items.len());
    let start = if start < 0 { items.len().saturating_add_signed(start as isize) } else { start as usize };
    for (index, item) in items.iter_mut().enumerate().skip(start) {
        let alike = item.read_lock::<T>().map(|item| *item == *sought);
        if alike.map_or_else(|| equals_unlike(context, item, Dynamic::from(sought.clone())), Ok)? {
            return Ok(index as i64);
        }
    }
    Ok(-1)
}

/// Values of two types may still be equal, as an entry is to its name.
fn equals_unlike(context: &NativeCallContext<'_>, item: &mut Dynamic, mut sought: Dynamic) -> Scripted<bool> {
    match context.call_native_fn_raw("==", true, &mut [item, &mut sought]) {
        Err(error) if matches!(*error, EvalAltResult::ErrorFunctionNotFound(..)) => Ok(false),
        compared => compared.map(|equal| equal.as_bool() == Ok(true)),
    }
}
