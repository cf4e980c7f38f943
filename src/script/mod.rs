//! Compiles a game's functions, with their overrides, and runs them in a sandbox.

mod assemble;
mod convert;
mod effects;
mod errors;
mod expression;
mod heap;
mod host;
mod lint;
mod primitives;
mod sandbox;
mod shortcuts;
mod stack;
mod stage;
mod tokens;

use std::cell::{OnceCell, RefCell, RefMut};
use std::rc::Rc;
use std::sync::Arc;

pub use expression::{Expression, Reference};
pub use heap::Metered;
pub use stack::with_stack;
pub use stage::{Assumption, Call, Player, Question, Said, Stage};

use crate::chance::Chance;
use crate::rulebook::{Fields, Rulebook, Value};
use crate::state::World;
use crate::syntax::{MOST_PROBLEMS, Problem, Result};
use host::Host;
use sandbox::{Program, Sandbox};

const WORDS_IN_A_STEP: usize = 4;

/// Runs scripts on one thread. Nothing is set up or compiled until a script is needed.
pub struct Scripts {
    host: Rc<Host>,
    sandbox: OnceCell<Sandbox>,
    programs: RefCell<Vec<Rc<Program>>>,
}

impl Scripts {
    pub fn new(chance: Chance) -> Self {
        Self { host: Rc::new(Host::new(Stage::new(chance))), sandbox: OnceCell::new(), programs: RefCell::default() }
    }

    pub fn stage(&self) -> RefMut<'_, Stage> {
        self.host.stage.borrow_mut()
    }

    /// Does `work` on a stage of its own, where nobody is asked anything, and then clears it.
    pub fn rehearse<T>(&self, chance: Chance, world: &World, work: impl FnOnce() -> T) -> T {
        let before = self.stage().reset(chance, world.clone());
        let player = self.stage().player.take();
        let result = work();
        let mut stage = self.stage();
        stage.reset(before, World::default());
        stage.player = player;
        result
    }

    /// The steps that the last script or expression took, with more for any long lists that it read.
    pub fn steps(&self) -> usize {
        self.host.steps() + self.host.stage.borrow().run.handled.get() / WORDS_IN_A_STEP
    }

    fn sandbox(&self) -> &Sandbox {
        self.sandbox.get_or_init(|| Sandbox::new(&self.host))
    }

    /// Everything that is wrong with the functions of `rules`.
    pub fn check(&self, rules: &Arc<Rulebook>) -> Vec<Problem> {
        if rules.functions.is_empty() && rules.commands.is_empty() && rules.creations.is_empty() {
            return Vec::new();
        }
        let mut problems = lint::check(rules, &self.sandbox().native_functions());
        if let Err(problem) = self.program(rules, None, true) {
            // A compiler stops at its first problem, so each function gets a turn by itself.
            let each = rules
                .functions
                .iter()
                .filter_map(|definition| self.sandbox().compile_alone(&definition.function).err());
            problems.extend(each.take(MOST_PROBLEMS));
            problems.extend(problems.is_empty().then_some(problem));
        }
        problems
    }

    fn program(&self, rules: &Arc<Rulebook>, start: Option<&str>, narrated: bool) -> Result<Rc<Program>> {
        let mut programs = self.programs.borrow_mut();
        if let Some(program) = programs.iter().find(|program| {
            program.narrated == narrated
                && (program.start.is_none() || program.start.as_deref() == start)
                && std::ptr::eq(program.rules.as_ptr(), &**rules)
        }) {
            return Ok(program.clone());
        }
        programs.retain(|program| program.rules.strong_count() > 0);
        let program = Rc::new(self.sandbox().compile(rules, start, narrated)?);
        programs.push(program.clone());
        Ok(program)
    }

    /// Runs a command's function on the stage, and gives its facts.
    pub fn call(&self, call: &Arc<Call>) -> Result<Fields> {
        let narrated = self.stage().chance.log().is_some();
        let program = self.program(&call.context.rules, Some(&call.function), narrated)?;
        self.sandbox().call(&program, call)
    }

    /// Evaluates an expression against the stage's state, with a value for each of its references.
    pub fn evaluate(&self, expression: &Expression, values: &[Value]) -> Result<Value> {
        self.sandbox().evaluate(expression, values)
    }
}

/// The rules and the sheets that `who` and `scene` stand for.
#[derive(Clone)]
pub struct Context {
    pub rules: Arc<Rulebook>,
    pub actor: usize,
    pub scene: usize,
}
