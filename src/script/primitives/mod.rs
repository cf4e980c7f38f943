//! The functions that scripts are given.

/// Registers a function that works on the stage. Its problem becomes the host's reason to stop.
macro_rules! primitive {
    ($engine:expr, $host:expr, $name:expr, |$stage:pat_param $(, $argument:ident: $kind:ty)*| $body:expr) => {{
        let host = $host.clone();
        $engine.register_fn($name, move |$($argument: $kind),*| host.with(|$stage| $body));
    }};
}

mod cards;
mod comparisons;
mod dice;
pub(super) mod fields;
mod handles;
mod helpers;
mod lists;
mod tables;
mod talk;
pub(super) mod undecided;

use std::rc::Rc;

use rhai::Engine;

use super::host::Host;

/// The variables that every function can see.
pub(super) const GLOBALS: [&str; 4] = ["who", "scene", "party", "settings"];

/// The names that a game's own functions may not take.
pub(super) const PRIMITIVES: [&str; 33] = [
    "ask",
    "checkpoint",
    "clamp",
    "conceal",
    "count",
    "counted",
    "divide_down",
    "divide_nearest",
    "divide_up",
    "draws",
    "entries",
    "entry",
    "faces",
    "flip",
    "given",
    "highest",
    "join",
    "listed",
    "lookup",
    "lowest",
    "nth",
    "pick",
    "pool",
    "refuse",
    "roll",
    "say",
    "sheet",
    "sheets",
    "signed",
    "sum",
    "table",
    "take_back",
    "words",
];

pub(super) fn register(engine: &mut Engine, host: &Rc<Host>) {
    cards::register(engine, host);
    comparisons::register(engine, host);
    dice::register(engine, host);
    handles::register(engine, host);
    helpers::register(engine, host);
    lists::register(engine, host);
    tables::register(engine, host);
    talk::register(engine, host);
    super::shortcuts::register(engine, host);
    undecided::register(engine, host);
}
