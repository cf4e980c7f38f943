//! The Rhai engine, with every limit set, and the programs that it runs.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, Weak};

use rhai::packages::{
    ArithmeticPackage, BasicArrayPackage, BasicFnPackage, BasicIteratorPackage, BasicMapPackage, BasicMathPackage,
    BasicStringPackage, LogicPackage, MoreStringPackage, Package,
};
use rhai::{AST, Caches, Dynamic, Engine, EvalContext, Map, Module, OptimizationLevel, Scope};
use rustc_hash::FxHashMap;

use super::assemble::{Assembled, Chains, Generated, assemble};
use super::convert::{SheetHandle, untyped};
use super::host::Host;
use super::lint::Natives;
use super::stack::with_stack;
use super::stage::Run;
use super::{Call, Expression, Stage, errors, primitives};
use crate::chance::Chance;
use crate::rulebook::{Field, Fields, Rulebook, Value};
use crate::syntax::rules::Function;
use crate::syntax::{Limit, Problem, Result};

/// A game's functions, compiled.
pub(super) struct Program {
    pub rules: Weak<Rulebook>,
    /// The one command's function that it was compiled for, unless it has them all.
    pub start: Option<String>,
    pub narrated: bool,
    generated: Generated,
    chains: Chains,
    functions: Rc<Module>,
    fields: Rc<Module>,
    /// Kept from call to call, so that each function is looked up once. The second is for runs with
    /// undecided numbers.
    caches: [RefCell<Caches>; 2],
    /// What `args` is for each command's function, where the line gives nothing.
    defaults: RefCell<FxHashMap<String, Map>>,
}

impl Program {
    fn arguments(&self, call: &Call, stage: &Stage) -> Dynamic {
        let (fields, mut defaults) = (&call.shape().fields, self.defaults.borrow_mut());
        let default = |field: &Field| ((&*field.identifier).into(), stage.typed(&field.declared, &field.blank()));
        let mut arguments = match defaults.get(&call.function) {
            Some(defaults) => defaults.clone(),
            None => defaults.entry(call.function.clone()).or_insert(fields.values().map(default).collect()).clone(),
        };
        for (index, _, field) in call.given.iter().filter_map(|given| fields.get_full(&given.name)) {
            arguments.insert((&*field.identifier).into(), stage.typed(&field.declared, &call.arguments[index]));
        }
        Dynamic::from_map(arguments)
    }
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

    fn parse(&self, generated: &Generated, is_shallow: bool) -> Result<AST> {
        generated.check_size()?;
        with_stack(is_shallow, || self.engine.borrow().compile(&generated.text))
            .map_err(|error| errors::compiling(error, generated))
    }

    pub fn compile(&self, rules: &Arc<Rulebook>, start: Option<&str>, narrated: bool) -> Result<Program> {
        let Assembled { generated, chains, members } = assemble(rules, start, narrated);
        let functions = AsRef::<Rc<Module>>::as_ref(&self.parse(&generated, rules.is_bundled)?).clone();
        Ok(Program {
            rules: Arc::downgrade(rules),
            start: start.map(str::to_owned),
            narrated,
            generated,
            chains,
            functions,
            fields: primitives::fields::module(rules, &members, &self.host).into(),
            caches: [(); 2].map(|()| RefCell::new(Caches::new())),
            defaults: RefCell::default(),
        })
    }

    pub fn compile_alone(&self, function: &Function) -> Result<()> {
        let mut generated = Generated::default();
        generated.function("alone", function, "", Vec::new());
        self.parse(&generated, false).map(drop)
    }

    pub fn call(&self, program: &Program, call: &Arc<Call>) -> Result<Fields> {
        let mut stage = self.host.stage.borrow_mut();
        stage.run = Run::default();
        if !stage.call.as_ref().is_some_and(|last| Arc::ptr_eq(last, call)) {
            (stage.context, stage.call) = (Some(call.context.clone()), Some(call.clone()));
        }
        if !program.narrated {
            stage.shortcuts.get_mut().start(Arc::as_ptr(call) as usize);
        }
        let mut arguments = program.arguments(call, &stage);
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
                global.lib.extend([program.fields.clone(), program.functions.clone()]);
                let mut who = Dynamic::from(SheetHandle(call.context.actor));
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
                let tree = Rc::new(
                    self.parse(&expression.generated, expression.is_shallow)
                        .map_err(|problem| problem.at(&expression.span))?,
                );
                compiled.retain(|(generated, _)| generated.strong_count() > 0);
                compiled.push((Arc::downgrade(&expression.generated), tree.clone()));
                tree
            }
        };
        let mut stage = self.host.stage.borrow_mut();
        (stage.context, stage.call, stage.run) = (Some(expression.context.clone()), None, Run::default());
        stage.shortcuts.get_mut().stop();
        drop(stage);
        let mut scope = Scope::new();
        for (index, (value, sheet)) in values.iter().zip(&expression.sheets).enumerate() {
            let sheet = sheet.filter(|_| *value == Value::Nothing);
            scope.push_dynamic(
                format!("value__{index}"),
                sheet.map_or_else(|| untyped(value), |sheet| Dynamic::from(SheetHandle(sheet))),
            );
        }
        let evaluated = self.host.run(&expression.generated, expression.is_shallow, move || {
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
