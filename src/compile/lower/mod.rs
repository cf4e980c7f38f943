//! Lowers Rhai's syntax tree to code, and notes each mistake that it passes.
//!
//! What a closure captures, and whether a variable has to live in a cell, shows only once a function
//! has been read to its end. So a function that turns out to need either is lowered a second time.

mod builder;
mod calls;
mod chains;
mod expressions;
mod mistakes;
mod scopes;
mod statements;
mod walks;

use rhai::{AST, Position, ScriptFuncDef, ScriptFuncPayload, Stmt};

pub(super) use scopes::is_free_name;

use super::code::{Call, Code, Op, Purpose, Register, Target};
use super::parse::{OWN_NAME, Text};
use super::{Program, Reference, Unit};
use crate::diagnostic::{Limit, MOST_PROBLEMS, Problem, Span};
use crate::rulebook::Shape;
use crate::syntax::rules::{Role, Straightened};
use builder::Builder;
use scopes::Variable;

/// The one parameter of an expression: a list of the values of its references.
const REFERENCES: &str = "references__";

/// What the code being lowered is a part of.
#[derive(Clone, Copy)]
enum Setting<'program> {
    /// One of the rulebook's functions, by its index.
    Game(&'program Program, u32),
    Expression(&'program Program),
    Library,
}

/// What one pass finds out for the next.
#[derive(Default, PartialEq)]
struct Plan {
    /// The variables that live in cells, by their numbers, in order.
    cells: Vec<usize>,
    /// Likewise the parameters of closures that have become loops, where those change them.
    changed: Vec<usize>,
    /// For each closure that captures anything, its index and the numbers of those variables.
    captures: Vec<(u16, Vec<usize>)>,
    /// Whether the function starts by giving other entries their turn at its hook.
    shares_hook: bool,
}

struct Lowering<'tree> {
    setting: Setting<'tree>,
    unit: u32,
    tree: &'tree AST,
    text: &'tree Text,
    plan: &'tree Plan,
    /// The innermost function or closure, and those around it.
    function: Builder<'tree>,
    outer: Vec<Builder<'tree>>,
    /// Every variable so far, in the order declared.
    variables: Vec<Variable<'tree>>,
    captures: Vec<(u16, Vec<usize>)>,
    /// The parameters of the closures that have become loops.
    walked: Vec<usize>,
    mentions_this: bool,
    calls_previous: bool,
    references: Vec<Reference>,
    reads_state: bool,
    lowered: Unit,
}

pub(super) fn definition(program: &Program, index: u32) -> Unit {
    let function = &program.rules.functions[index as usize].function;
    let text = Text(Straightened::body(&function.body));
    let mut unit = lower(Setting::Game(program, index), index, text, &function.parameter_list()).0;
    if unit.codes.is_empty() {
        // What it calls is unknown, and should not be reported as unused on top of the mistake.
        unit.calls.extend(function.words().filter_map(|word| program.overrides.named(word)));
        unit.mistakes = unit.mistakes.into_iter().map(|mistake| mistake.at(&function.name.span)).collect();
    }
    unit
}

/// `text` starts at the function's name.
pub(super) fn library_function(text: &str, index: u32) -> Unit {
    let (heading, body) = text.split_once(") ").unwrap_or_default();
    let text = Text(Straightened::body(&Span::typed(body.trim_end())));
    Unit { source: None, ..lower(Setting::Library, index, text, heading.split_once('(').unwrap_or_default().1).0 }
}

/// Also gives its references, and whether it reads a sheet by any other way.
pub(super) fn expression(program: &Program, code: Straightened) -> (Unit, Vec<Reference>, bool) {
    lower(Setting::Expression(program), super::FunctionId::EXPRESSION.unit, Text(code), REFERENCES)
}

fn lower(setting: Setting<'_>, unit: u32, text: Text, parameters: &str) -> (Unit, Vec<Reference>, bool) {
    let tree = match text.parse(parameters) {
        Ok(tree) => tree,
        Err(mistake) => return (Unit { mistakes: vec![mistake], ..Unit::default() }, Vec::new(), false),
    };
    let is_summary =
        matches!(setting, Setting::Game(program, own) if program.rules.functions[own as usize].summary_of.is_some());
    let pass = |plan: &Plan| {
        let mut lowering = Lowering {
            setting,
            unit,
            tree: &tree,
            text: &text,
            plan,
            function: Builder::default(),
            outer: Vec::new(),
            variables: Vec::new(),
            captures: Vec::new(),
            walked: Vec::new(),
            mentions_this: text
                .0
                .text()
                .split(|letter: char| !letter.is_alphanumeric())
                .any(|word| word == "this" || word == "previous" && is_summary),
            calls_previous: false,
            references: Vec::new(),
            reads_state: false,
            lowered: Unit { codes: vec![Code::default()], ..Unit::default() },
        };
        if let Some(function) = lowering.definition_named(OWN_NAME) {
            lowering.lowered.codes[0] = lowering.body(function, 0);
        }
        (lowering.plan(), lowering.lowered, lowering.references, lowering.reads_state)
    };
    let first = pass(&Plan::default());
    let (_, mut unit, references, reads_state) = if first.0 == Plan::default() { first } else { pass(&first.0) };
    if !unit.mistakes.is_empty() {
        unit.codes.clear();
    }
    (Unit { source: Some(text), ..unit }, references, reads_state)
}

fn statements(function: &ScriptFuncDef) -> &[Stmt] {
    if let ScriptFuncPayload::Statements(block) = &function.body { block.statements() } else { &[] }
}

impl<'tree> Lowering<'tree> {
    fn program(&self) -> Option<&'tree Program> {
        match self.setting {
            Setting::Game(program, _) | Setting::Expression(program) => Some(program),
            Setting::Library => None,
        }
    }

    /// The program whose functions can be called from here.
    fn game(&self) -> Option<&'tree Program> {
        if let Setting::Game(program, _) = self.setting { Some(program) } else { None }
    }

    /// The sheet or record whose `summary()` this is, outside any closure.
    fn summarised(&self) -> Option<&'tree Shape> {
        let (Setting::Game(program, own), true) = (self.setting, self.outer.is_empty()) else { return None };
        let (role, name) = program.rules.functions[own as usize].summary_of.as_ref()?;
        (if *role == Role::Sheet { &program.rules.sheets } else { &program.rules.records }).get(name)
    }

    fn is_expression(&self) -> bool {
        matches!(self.setting, Setting::Expression(_))
    }

    fn definition_named(&self, name: &str) -> Option<&'tree ScriptFuncDef> {
        self.tree.iter_fn_def().find(|function| function.name == name).map(|function| &**function)
    }

    /// `problem` is not made once there are too many, since a suggestion takes a search.
    fn mistake(&mut self, position: Position, problem: impl FnOnce(&Self) -> Problem) {
        if self.lowered.mistakes.len() < MOST_PROBLEMS {
            self.lowered.mistakes.push(self.text.placed(problem(self), position));
        }
    }

    fn plan(&mut self) -> Plan {
        let cells = (0..self.variables.len()).filter(|&number| self.variables[number].needs_cell()).collect();
        let shares_hook = !self.calls_previous && self.answers_hook();
        let changed = self.walked.iter().copied().filter(|&number| self.variables[number].changes > 0).collect();
        Plan { cells, changed, captures: std::mem::take(&mut self.captures), shares_hook }
    }

    /// Whether this is an entry's function over one that the game leaves empty.
    fn answers_hook(&self) -> bool {
        let Setting::Game(program, own) = self.setting else { return false };
        let first = program.overrides.definitions(program.overrides.name_of(own))[0];
        let has_entry = |definition: u32| program.rules.functions[definition as usize].entry.is_some();
        has_entry(own) && !has_entry(first) && program.unit(first).codes.first().is_some_and(|code| code.is_empty)
    }

    /// Lowers the innermost function. Rhai puts what it thinks a closure captures before the
    /// parameters, so `skipped` of them are passed over.
    fn body(&mut self, function: &'tree ScriptFuncDef, skipped: usize) -> Code {
        let parameters = &function.params[skipped..];
        self.function.code.parameters = parameters.len();
        self.function.allocate(parameters.len() + 1);
        self.declare_captured();
        for (name, register) in parameters.iter().zip(0..) {
            self.declare(name, register);
        }
        if self.plan.shares_hook && self.outer.is_empty() {
            self.share_hook(parameters);
        }
        let result = self.function.allocate(1);
        self.function.code.is_empty = statements(function).is_empty();
        self.block(statements(function), Some(result), Purpose::Result);
        self.function.emit(Op::Return { from: result.into() }, Position::NONE);
        if self.function.is_too_large() {
            self.mistake(Position::NONE, |_| {
                Problem::from(Limit::FunctionSize).helped("split it into smaller functions")
            });
        }
        self.function.finish()
    }

    fn share_hook(&mut self, parameters: &'tree [rhai::ImmutableString]) {
        let arguments = self.function.allocate(parameters.len().max(1));
        for (name, register) in parameters.iter().zip(arguments..) {
            self.variable_into(name, Position::NONE, register);
        }
        let (target, count) = (Target::Beside(self.unit), parameters.len() as Register);
        let call = Call { target, to: arguments, arguments, count, this: None, purpose: Purpose::Value };
        self.function.emit(Op::Call(call), Position::NONE);
    }
}
