//! The Rhai engine, with every limit set. Rhai's own limits do not bound time or memory, and a
//! script can swallow their errors, so the host keeps its own count and its own reason to stop.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use rhai::packages::{
    ArithmeticPackage, BasicArrayPackage, BasicFnPackage, BasicIteratorPackage, BasicMapPackage, BasicMathPackage,
    BasicStringPackage, LogicPackage, MoreStringPackage, Package,
};
use rhai::{AST, Caches, Dynamic, Engine, EvalAltResult, EvalContext, Map, Module, OptimizationLevel, Position, Scope};

use super::assemble::{Chains, Generated, assemble};
use super::convert::{SheetHandle, untyped};
use super::lint::Natives;
use super::stack::{with_large_stack, with_stack};
use super::stage::Run;
use super::{Call, Expression, Stage, errors, heap, primitives};
use crate::chance::Chance;
use crate::rulebook::{Fields, Rulebook, Value};
use crate::syntax::rules::Function;
use crate::syntax::{Limit, Problem, Result};

pub(super) type Scripted<T> = Result<T, Box<EvalAltResult>>;

/// How often the clock is read.
const STEPS_BETWEEN_CHECKS: usize = 32;
/// No few steps take this long. A longer gap is a player thinking, or a sleeping machine.
const LONGEST_GAP: Duration = Duration::from_millis(20);

pub(super) struct Host {
    pub stage: RefCell<Stage>,
    pub chains: RefCell<Chains>,
    steps: Cell<usize>,
    /// Why the script must stop. Once set, every further step fails.
    stopped: RefCell<Option<Problem>>,
    heap_at_start: Cell<isize>,
    /// When the clock was last read, and the time used until then.
    clock: Cell<Option<(Instant, Duration)>>,
}

impl Host {
    pub fn new(stage: Stage) -> Self {
        Self {
            stage: RefCell::new(stage),
            chains: RefCell::default(),
            steps: Cell::new(0),
            stopped: RefCell::new(None),
            heap_at_start: Cell::new(0),
            clock: Cell::new(None),
        }
    }

    pub fn steps(&self) -> usize {
        self.steps.get()
    }

    fn stop(&self, problem: Problem) -> Box<EvalAltResult> {
        self.stopped.borrow_mut().get_or_insert(problem);
        EvalAltResult::ErrorRuntime(Dynamic::UNIT, Position::NONE).into()
    }

    /// Runs a primitive. Tables of probabilities that it works out are not the script's memory.
    #[inline]
    pub fn with<T>(&self, primitive: impl FnOnce(&mut Stage) -> Result<T>) -> Scripted<T> {
        let mut stage = self.stage.borrow_mut();
        let (work, heap) = (stage.chance.work(), heap::in_use());
        let result = primitive(&mut stage);
        if stage.chance.work() > work + 1_000 {
            self.heap_at_start.set(self.heap_at_start.get() + (heap::in_use() - heap).max(0));
            self.skip_time();
        }
        result.map_err(|problem| self.stop(problem))
    }

    /// Leaves the time since the clock was last read out of the script's account.
    pub fn skip_time(&self) {
        self.clock.set(self.clock.get().map(|(_, used)| (Instant::now(), used)));
    }

    #[inline]
    fn step(&self) -> Option<Dynamic> {
        self.steps.set(self.steps.get() + 1);
        let is_fine = heap::in_use() - self.heap_at_start.get() <= Limit::ScriptMemory.most() as isize
            && self.stopped.borrow().is_none();
        if is_fine && !self.steps.get().is_multiple_of(STEPS_BETWEEN_CHECKS) { None } else { self.check() }
    }

    #[cold]
    fn check(&self) -> Option<Dynamic> {
        let now = Instant::now();
        let used = self.clock.get().map_or(Duration::ZERO, |(then, used)| used + (now - then).min(LONGEST_GAP));
        self.clock.set(Some((now, used)));
        let checked = (Limit::ScriptMemory.allow((heap::in_use() - self.heap_at_start.get()).max(0) as usize))
            .and_then(|()| {
                Limit::ScriptSteps.allow(self.steps.get()).map_err(|problem| problem.helped("a loop may never end"))
            })
            .and_then(|()| Limit::ScriptTime.allow(used.as_millis() as usize));
        _ = checked.map_err(|problem| self.stop(problem));
        self.stopped.borrow().is_some().then_some(Dynamic::UNIT)
    }

    /// Runs a script from a fresh count, and gives the host's reason over whatever Rhai reports.
    fn run<T>(&self, generated: &Generated, is_bundled: bool, script: impl FnOnce() -> Scripted<T>) -> Result<T> {
        self.steps.set(0);
        self.clock.set(None);
        self.heap_at_start.set(heap::in_use());
        match (with_stack(is_bundled, script), self.stopped.take()) {
            (Ok(result), None) => Ok(result),
            (Ok(_), Some(problem)) => Err(problem),
            (Err(error), own) => Err(errors::running(&error, own, generated)),
        }
    }
}

/// A game's functions, compiled.
pub(super) struct Program {
    pub rules: Weak<Rulebook>,
    /// The one command's function that it was compiled for, unless it has them all.
    pub start: Option<String>,
    pub narrated: bool,
    generated: Generated,
    chains: Chains,
    functions: Rc<Module>,
    /// Kept from call to call, so that each function is looked up once. The second is for runs with
    /// undecided numbers.
    caches: [RefCell<Caches>; 2],
    /// The last call and its `args`, which odds and sampling need again and again.
    arguments: RefCell<(Weak<Call>, Dynamic)>,
}

pub(super) struct Sandbox {
    engine: RefCell<Engine>,
    host: Rc<Host>,
    undecided: OnceCell<Rc<Module>>,
    /// The expressions compiled lately.
    expressions: RefCell<Vec<(Weak<Generated>, Rc<AST>)>>,
}

impl Sandbox {
    pub fn new(host: &Rc<Host>) -> Self {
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
        BasicFnPackage::new().register_into_engine(&mut engine);
        engine
            .set_optimization_level(OptimizationLevel::None)
            .set_fail_on_invalid_map_property(true)
            .set_max_string_size(Limit::TextLength.most())
            .set_max_array_size(Limit::ListLength.most())
            .set_max_map_size(Limit::ListLength.most())
            .set_max_call_levels(Limit::CallDepth.most())
            .set_max_expr_depths(4 * Limit::Nesting.most(), 4 * Limit::Nesting.most());
        for word in ["eval", "curry", "try"] {
            engine.disable_symbol(word);
        }
        let counting = host.clone();
        engine.on_progress(move |_| counting.step());
        primitives::register(&mut engine, host);
        Self {
            engine: RefCell::new(engine),
            host: host.clone(),
            undecided: OnceCell::new(),
            expressions: RefCell::default(),
        }
    }

    pub fn native_functions(&self) -> Natives {
        let mut natives = Natives::default();
        for (name, count) in self.engine.borrow().collect_fn_metadata(
            None,
            |function| Some((function.metadata.name.to_string(), function.metadata.num_params)),
            true,
        ) {
            *natives.entry(name).or_default() |= 1 << count;
        }
        natives
    }

    fn parse(&self, generated: &Generated) -> Result<AST> {
        generated.check_size()?;
        with_large_stack(|| self.engine.borrow().compile(&generated.text))
            .map_err(|error| errors::compiling(error, generated))
    }

    pub fn compile(&self, rules: &Arc<Rulebook>, start: Option<&str>, narrated: bool) -> Result<Program> {
        let (generated, chains) = assemble(rules, start, narrated);
        let functions = AsRef::<Rc<Module>>::as_ref(&self.parse(&generated)?).clone();
        Ok(Program {
            rules: Arc::downgrade(rules),
            start: start.map(str::to_owned),
            narrated,
            generated,
            chains,
            functions,
            caches: [(); 2].map(|()| RefCell::new(Caches::new())),
            arguments: RefCell::default(),
        })
    }

    pub fn compile_alone(&self, function: &Function) -> Result<()> {
        let mut generated = Generated::default();
        generated.function("alone", function, "", Vec::new());
        self.parse(&generated).map(drop)
    }

    pub fn call(&self, program: &Program, call: &Arc<Call>) -> Result<Fields> {
        let mut stage = self.host.stage.borrow_mut();
        stage.run = Run::default();
        if !stage.call.as_ref().is_some_and(|last| Arc::ptr_eq(last, call)) {
            (stage.context, stage.call) = (Some(call.context.clone()), Some(call.clone()));
        }
        let mut cached = program.arguments.borrow_mut();
        if !std::ptr::eq(cached.0.as_ptr(), &**call) {
            let arguments = call
                .shape()
                .fields
                .values()
                .zip(&call.arguments)
                .map(|(field, value)| ((&*field.identifier).into(), stage.typed(&field.declared, value)));
            *cached = (Arc::downgrade(call), arguments.collect::<Map>().into());
        }
        let is_patient = matches!(&stage.chance, Chance::Enumerated(enumerator) if enumerator.is_patient);
        drop(stage);
        self.host.chains.replace(program.chains.clone());
        self.host
            .run(&program.generated, call.context.rules.is_bundled, || {
                let (mut global, mut caches, mut scope) = (
                    self.engine.borrow().new_global_runtime_state(),
                    program.caches[usize::from(is_patient)].borrow_mut(),
                    Scope::new(),
                );
                if is_patient {
                    global
                        .lib
                        .push(self.undecided.get_or_init(|| primitives::undecided::module(&self.host).into()).clone());
                }
                global.lib.push(program.functions.clone());
                let (mut who, mut arguments) = (Dynamic::from(SheetHandle(call.context.actor)), cached.1.clone());
                let facts = EvalContext::new(&self.engine.borrow(), &mut global, &mut caches, &mut scope, None)
                    .call_fn_raw(&call.function, false, false, &mut [&mut who, &mut arguments])?;
                self.host.with(|stage| {
                    let facts = stage.facts(facts)?;
                    stage.put_decks_away()?;
                    match facts {
                        Value::Record(facts) => Ok(facts),
                        Value::Nothing => Ok(Fields::new()),
                        other => Err(Problem::unexpected(
                            format!("`{}` to end with its facts, such as `#{{total: 7}}`", call.function),
                            format!("`{other}`"),
                        )),
                    }
                })
            })
            .map_err(|problem| {
                match call
                    .context
                    .rules
                    .functions
                    .iter()
                    .rfind(|definition| definition.function.name.as_str() == call.function)
                {
                    Some(definition)
                        if matches!(
                            problem.cause(),
                            crate::syntax::Cause::Unexpected { .. }
                                | crate::syntax::Cause::Invalid(_)
                                | crate::syntax::Cause::Limit(_)
                        ) =>
                    {
                        problem.at(&definition.function.name.span)
                    }
                    _ => problem,
                }
            })
    }

    pub fn evaluate(&self, expression: &Expression, values: &[Value]) -> Result<Value> {
        let mut compiled = self.expressions.borrow_mut();
        let tree = match compiled.iter().find(|(generated, _)| std::ptr::eq(generated.as_ptr(), &*expression.generated))
        {
            Some((_, tree)) => tree.clone(),
            None => {
                let tree = Rc::new(self.parse(&expression.generated).map_err(|problem| problem.at(&expression.span))?);
                compiled.retain(|(generated, _)| generated.strong_count() > 0);
                compiled.push((Arc::downgrade(&expression.generated), tree.clone()));
                tree
            }
        };
        let mut stage = self.host.stage.borrow_mut();
        (stage.context, stage.call, stage.run) = (Some(expression.context.clone()), None, Run::default());
        drop(stage);
        let mut scope = Scope::new();
        for (index, (value, sheet)) in values.iter().zip(&expression.sheets).enumerate() {
            let sheet = sheet.filter(|_| *value == Value::Nothing);
            scope.push_dynamic(
                format!("value__{index}"),
                sheet.map_or_else(|| untyped(value), |sheet| Dynamic::from(SheetHandle(sheet))),
            );
        }
        let evaluated = self.host.run(&expression.generated, false, move || {
            // Only without its fast operators does Rhai look for ours, which refuse unlike values.
            let mut engine = self.engine.borrow_mut();
            let value = engine.set_fast_operators(false).eval_ast_with_scope(&mut scope, &tree);
            engine.set_fast_operators(true);
            let value = value?;
            self.host.with(|stage| stage.plain(value))
        });
        evaluated.map_err(|problem| problem.at(&expression.span))
    }
}
