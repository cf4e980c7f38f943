//! Turns a game's functions into code for the machine. Rhai parses each one; scopes, overriding and
//! the names of functions and fields are resolved here, once.

mod builtin;
mod check;
mod code;
mod collections;
mod constants;
mod expression;
mod library;
mod liveness;
mod lower;
mod overrides;
mod parse;
mod value;

use std::sync::{Arc, LazyLock, OnceLock};

use rhai::Position;
use rustc_hash::FxHashMap;

pub use builtin::{Builtin, Group, changes_receiver};
pub use code::{Aside, BuiltinCall, Call, Code, Member, Op, Operand, Owner, Part, Purpose, Putting, Register, Target};
pub use collections::{Key, List, Map, Size};
pub use constants::{row_value, untyped};
pub use expression::{Expression, Reference};
pub use library::{callback_function, from_dynamic, rhai_library};
pub use overrides::Overrides;
pub use value::{Callee, FunctionId, Shared, Value};

use crate::diagnostic::{Name, Problem, Result, Span};
use crate::rulebook::Rulebook;
use code::Fields;

/// A rulebook with its functions, each compiled when it is first needed.
pub struct Program {
    pub rules: Arc<Rulebook>,
    pub overrides: Overrides,
    /// One for each of the rulebook's functions.
    units: Vec<OnceLock<Unit>>,
    /// By the key of a name, the lists of fields that have it.
    members: OnceLock<FxHashMap<String, Fields>>,
    constants: constants::Constants,
}

/// A function or an expression with the closures in it, compiled.
#[derive(Default)]
pub struct Unit {
    /// Empty if there are mistakes.
    codes: Vec<Code>,
    /// `None` for the library's own, whose errors belong to the caller.
    source: Option<parse::Text>,
    mistakes: Vec<Problem>,
    /// The game's functions that it names.
    calls: Vec<u32>,
    foreign_calls: Vec<ForeignCall>,
}

/// A call of a function that neither the game nor the machine has, which `check` looks for in Rhai's library.
struct ForeignCall {
    name: String,
    /// Of the values in its brackets.
    count: usize,
    is_method: bool,
    position: Position,
}

/// The rules, and the sheets that a script sees.
#[derive(Clone)]
pub struct Context {
    pub program: Arc<Program>,
    pub actor: usize,
    pub scene: usize,
    /// How many of the world's sheets exist. A query's later commands may make the rest.
    pub sheets: usize,
}

impl Context {
    /// For dice that belong to no game.
    pub fn blank() -> &'static Self {
        static BLANK: LazyLock<Context> = LazyLock::new(|| {
            Context::without_sheets(Program::new(Rulebook::build(&Name::new(""), &[], &mut Vec::new())))
        });
        &BLANK
    }

    /// For a verb that runs no script.
    pub fn without_sheets(program: Arc<Program>) -> Self {
        Self { program, actor: 0, scene: 0, sheets: 0 }
    }

    pub fn rules(&self) -> &Arc<Rulebook> {
        &self.program.rules
    }
}

impl FunctionId {
    /// The expression that is running, which is no part of a program.
    pub const EXPRESSION: Self = Self { unit: u32::MAX, index: 0 };

    pub fn written(unit: u32) -> Self {
        Self { unit, index: 0 }
    }
}

impl Unit {
    #[inline]
    pub fn code(&self, index: u16) -> Result<&Code> {
        self.compiled(index).ok_or_else(|| self.mistakes[0].clone())
    }

    #[inline]
    pub fn compiled(&self, index: u16) -> Option<&Code> {
        self.codes.get(usize::from(index))
    }

    /// The word that a step comes from.
    pub fn place(&self, index: u16, step: usize) -> Option<Span> {
        self.source.as_ref()?.place(*self.codes.get(usize::from(index))?.positions.get(step)?)
    }

    /// The keys of the maps that it writes out.
    fn map_keys(&self) -> impl Iterator<Item = &str> {
        self.codes.iter().flat_map(|code| code.maps.iter().flatten()).map(|(key, _)| key.text.as_str())
    }
}

impl Program {
    pub fn new(rules: Rulebook) -> Arc<Self> {
        Arc::new(Self {
            overrides: Overrides::new(&rules),
            units: rules.functions.iter().map(|_| OnceLock::new()).collect(),
            members: OnceLock::new(),
            constants: constants::Constants::new(&rules),
            rules: Arc::new(rules),
        })
    }

    /// One of the rulebook's functions, or of the library's.
    #[inline]
    pub fn unit(&self, index: u32) -> &Unit {
        match self.units.get(index as usize) {
            Some(unit) => unit.get_or_init(|| lower::definition(self, index)),
            None => library::unit(index),
        }
    }

    /// One of the rulebook's functions, if it has been needed before.
    #[inline]
    pub fn compiled(&self, index: u32) -> Option<&Code> {
        self.units.get(index as usize)?.get()?.compiled(0)
    }

    /// The keys of the maps that a function writes out, or the functions that it leads to. A
    /// command's facts are among them.
    pub fn map_keys(&self, function: &str) -> Vec<&str> {
        let mut reached: indexmap::IndexSet<u32> = self.overrides.named(function).into_iter().collect();
        let (mut keys, mut next) = (Vec::new(), 0);
        while let Some(&name) = reached.get_index(next) {
            for unit in self.overrides.definitions(name).iter().map(|&definition| self.unit(definition)) {
                keys.extend(unit.map_keys());
                reached.extend(&unit.calls);
            }
            next += 1;
        }
        keys
    }

    fn fields_named(&self, name: &str) -> Fields {
        let members = self.members.get_or_init(|| {
            let rules = &self.rules;
            let sheets = (0..rules.sheets.len()).map(Owner::sheet);
            let kinds = (0..rules.kinds.len()).map(Owner::kind);
            let mut owners: Vec<_> = [Owner::SCENE, Owner::SETTINGS].into_iter().chain(sheets).chain(kinds).collect();
            owners.sort_unstable();
            let mut members = FxHashMap::<String, Vec<_>>::default();
            for owner in owners {
                for (name, index) in owner.shape(rules).into_iter().flat_map(|shape| shape.fields.keys()).zip(0..) {
                    members.entry(name.key().to_owned()).or_default().push((owner, index));
                }
            }
            members.into_iter().map(|(name, fields)| (name, fields.into())).collect()
        });
        members.get(&Name::key_of(name)).cloned().unwrap_or_default()
    }
}
