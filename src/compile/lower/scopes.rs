//! Variables: where each lives, and which closures share it.

use rhai::{Expr, FnPtr, Position, Stmt};

use super::builder::Builder;
use super::{Lowering, REFERENCES};
use crate::compile::code::{Code, Op, Operand, Register};
use crate::compile::{Builtin, Callee, FunctionId, Reference, Value};
use crate::syntax::Word;
use crate::syntax::rules::is_reserved_in_scripts;

/// The variables that every function can see.
pub(super) const GLOBALS: [&str; 4] = ["who", "scene", "party", "settings"];

#[derive(Default)]
pub(super) struct Variable<'tree> {
    pub name: &'tree str,
    pub is_constant: bool,
    /// How often the code so far changes it.
    pub changes: usize,
    /// Whether it changes while an expression that has read it is still being worked out.
    pub changes_midway: bool,
    is_captured: bool,
    /// Whether it is used other than before a dot.
    pub is_used_whole: bool,
    /// The first assignment to a field of it, with the field's name.
    pub first_write: Option<(Position, String)>,
}

impl Variable<'_> {
    /// Any other is copied into the closures that capture it, and read from its register as it stands.
    pub fn needs_cell(&self) -> bool {
        self.changes_midway || self.is_captured && self.changes > 0
    }
}

/// A variable as the innermost function sees it.
#[derive(Clone, Copy)]
pub(super) struct Local {
    pub number: usize,
    pub register: Register,
    pub is_cell: bool,
}

/// Whether an expression is no more than the name of a fact or a character.
pub(in crate::compile) fn is_free_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !GLOBALS.contains(&text)
        && !["and", "or", "not"].contains(&text)
        && !is_reserved_in_scripts(text)
}

/// The name of the function that Rhai made of a closure, and how many parameters it added to it.
pub(super) fn as_closure(expression: &Expr) -> Option<(String, usize)> {
    match expression {
        Expr::DynamicConstant(value, _) => Some((value.read_lock::<FnPtr>()?.fn_name().to_owned(), 0)),
        Expr::Stmt(block) => match block.statements() {
            [Stmt::Share(shared), Stmt::Expr(curried)] if let Expr::FnCall(call, _) = &**curried => {
                Some((as_closure(call.args.first()?)?.0, shared.len()))
            }
            _ => None,
        },
        _ => None,
    }
}

impl<'tree> Lowering<'tree> {
    fn is_cell(&self, number: usize) -> bool {
        self.plan.cells.binary_search(&number).is_ok()
    }

    /// Brings a variable into scope, whose first value is in `register`.
    pub(super) fn declare(&mut self, name: &'tree str, register: Register) -> Local {
        let number = self.variables.len();
        self.variables.push(Variable { name, ..Variable::default() });
        self.function.scope.push((name, number, register));
        if self.is_cell(number) {
            self.function.emit(Op::MakeCell { variable: register }, Position::NONE);
        }
        Local { number, register, is_cell: self.is_cell(number) }
    }

    /// Makes room for what the last pass found that this closure captures.
    pub(super) fn declare_captured(&mut self) {
        let planned = self.plan.captures.iter().find(|(index, _)| *index == self.function.index);
        self.function.captured = planned.map_or(Vec::new(), |(_, captured)| captured.clone());
        self.function.allocate(self.function.captured.len());
    }

    pub(super) fn find_variable(&mut self, name: &str) -> Option<Local> {
        let mut functions = std::iter::once(&self.function).chain(self.outer.iter().rev());
        let (_, number, _) = *functions.find_map(|function| function.scope.iter().rfind(|(own, ..)| *own == name))?;
        Some(self.local(number))
    }

    /// Captures the variable if it belongs to a function around this one.
    fn local(&mut self, number: usize) -> Local {
        let function = &mut self.function;
        let own = function.scope.iter().rfind(|(_, own, _)| *own == number).map(|(.., register)| *register);
        let register = own.unwrap_or_else(|| {
            self.variables[number].is_captured = true;
            let place = function.captured.iter().position(|&other| other == number).unwrap_or(function.captured.len());
            function.captured.extend((place == function.captured.len()).then_some(number));
            function.this().saturating_add(1).saturating_add(place as Register)
        });
        Local { number, register, is_cell: self.is_cell(number) }
    }

    /// Notes that the code about to be written changes the variable.
    pub(super) fn change(&mut self, local: Local) {
        self.variables[local.number].changes += 1;
        if !local.is_cell {
            self.function.reach.register = self.function.reach.register.min(local.register.into());
        }
    }

    pub(super) fn store(&mut self, local: Local, from: Operand) {
        self.change(local);
        if local.is_cell {
            self.function.emit(Op::WriteCell { cell: local.register, from }, Position::NONE);
        } else {
            self.function.copy(local.register, from);
        }
    }

    pub(super) fn this(&mut self, position: Position) -> Register {
        let this = self.function.this();
        self.function.code.uses_this = true;
        if self.program().is_some() {
            self.function.emit(Op::CheckThis { this }, position);
        }
        this
    }

    pub(super) fn variable_into(&mut self, name: &str, position: Position, to: Register) {
        match (self.find_variable(name), name) {
            (Some(Local { register, is_cell: true, .. }), _) => {
                self.function.emit(Op::ReadCell { to, cell: register }, position)
            }
            (Some(local), _) => self.function.copy(to, local.register),
            (None, "settings") => self.function.set(Some(to), Value::Settings),
            (None, "party") => self.builtin(Builtin::Party, &[], to, position),
            (None, "who" | "scene") => {
                self.reads_state = true;
                self.function.emit(if name == "who" { Op::Actor { to } } else { Op::Scene { to } }, position);
            }
            (None, _) if self.is_expression() => self.reference(Reference::named, position, to),
            (None, _) => self.mistake(position, |lowering| lowering.unknown_variable(name)),
        }
    }

    /// Reads the value that an expression's caller gives for the word at `position`.
    pub(super) fn reference(&mut self, reference: fn(Word) -> Reference, position: Position, to: Register) {
        let index = self.function.constant(Value::Number(self.references.len() as i64));
        self.references.extend(self.text.place(position).map(|word| reference(Word::new(word))));
        let from = self.find_variable(REFERENCES).map_or(to, |references| references.register).into();
        self.function.emit(Op::Item { to, from, index }, position);
    }

    /// The game's function, where a name that is no variable stands for one.
    pub(super) fn function_value(&mut self, expression: &Expr) -> Option<Value> {
        let Expr::Variable(variable, ..) = expression else { return None };
        let name = self.game()?.overrides.named(&variable.1)?;
        if GLOBALS.contains(&variable.1.as_str()) || self.find_variable(&variable.1).is_some() {
            return None;
        }
        self.lowered.calls.push(name);
        Some(Value::Function(Callee::Game(name), None))
    }

    pub(super) fn closure(&mut self, (name, skipped): (String, usize), position: Position, to: Register) {
        let Some(definition) = self.definition_named(&name) else { return };
        let index = self.lowered.codes.len() as u16;
        self.lowered.codes.push(Code::default());
        self.outer.push(std::mem::replace(&mut self.function, Builder::new(index)));
        self.lowered.codes[usize::from(index)] = self.body(definition, skipped);
        let captured = std::mem::replace(&mut self.function, self.outer.pop().unwrap_or_default()).captured;
        if captured.is_empty() {
            return self.function.set(Some(to), Value::Function(FunctionId { unit: self.unit, index }.into(), None));
        }
        let (first, count) = (self.function.allocate(captured.len()), captured.len() as u16);
        for (&number, register) in captured.iter().zip(first..) {
            let from = self.local(number).register;
            self.function.copy(register, from);
        }
        self.function.emit(Op::MakeClosure { to, index, first, count }, position);
        self.captures.push((index, captured));
    }
}
