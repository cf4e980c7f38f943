//! Calls and operators, and which function each one means.

use rhai::{Expr, FnCallExpr, Position};

use super::expressions::Watched;
use super::{Lowering, Setting};
use crate::compile::check::wrong_count;
use crate::compile::code::{BuiltinCall, Call, Op, Operand, Purpose, Register, Target};
use crate::compile::{Builtin, ForeignCall, Group, Program, Reference, Value, changes_receiver};
use crate::diagnostic::{Problem, ScriptMistake};

/// What a name in a call stands for.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Script(Target),
    /// `call`, or the library's `visit`, whose function is a value.
    Indirect(fn(Operand) -> Target),
    Builtin(Builtin),
    /// A method that nothing declares, and so has to be a function that a map holds.
    Part,
    /// A mistake, which has been reported.
    Nothing,
}

impl Meaning {
    /// Whether a call in the style of a method may change what is before its dot.
    pub fn changes_receiver(self, call: &FnCallExpr) -> bool {
        match self {
            Self::Script(_) | Self::Part => true,
            Self::Indirect(_) => !call.args.is_empty(),
            Self::Builtin(_) => changes_receiver(&call.name),
            Self::Nothing => false,
        }
    }
}

impl<'tree> Lowering<'tree> {
    pub(super) fn meaning(&mut self, call: &FnCallExpr, position: Position, is_method: bool) -> Meaning {
        self.resolve(call, position, is_method).unwrap_or_else(|problem| {
            self.mistake(position, |_| problem);
            Meaning::Nothing
        })
    }

    fn resolve(&mut self, call: &FnCallExpr, position: Position, is_method: bool) -> Result<Meaning, Problem> {
        let (name, count, builtin) = (call.name.as_str(), call.args.len(), Builtin::named(&call.name));
        match (name, self.setting) {
            _ if call.capture_parent_scope => {
                return Err(Problem::from(ScriptMistake::CallersVariables).helped("leave the `!` out"));
            }
            _ if call.is_operator_call() => return Ok(Meaning::Builtin(builtin)),
            ("call", _) if is_method || count > 0 => return Ok(Meaning::Indirect(Target::Value)),
            ("visit", Setting::Library) => return Ok(Meaning::Indirect(Target::Callback)),
            ("previous", Setting::Game(program, own)) => return self.previous(program, own, count),
            ("is_shared" | "is_def_var" | "is_def_fn" | "to_json" | "to_blob", _) => {
                return Err(Problem::from(ScriptMistake::UnavailableFunction { name: name.to_string() }));
            }
            _ => {}
        }
        // A command may share its name with a built-in, which keeps the calls that cannot mean the command.
        if let Some((program, own)) = self.game().and_then(|program| Some((program, program.overrides.named(name)?)))
            && program.first_function(own).parameters.len() == count
            && !(is_method && Program::is_built_in(name))
        {
            if builtin == Builtin::Roll {
                return Err(Problem::from(ScriptMistake::CallsOwnRoll).helped("leave the label out"));
            }
            self.lowered.calls.push(own);
            let definitions = program.overrides.definitions(own);
            return Ok(Meaning::Script(
                direct(program, definitions[definitions.len() - 1]).unwrap_or(Target::Newest(own)),
            ));
        }
        let values = count + usize::from(is_method);
        if builtin == Builtin::Other {
            self.lowered.foreign_calls.push(ForeignCall { name: name.to_owned(), count, is_method, position });
        }
        if is_method && self.game().is_some() && !Program::is_built_in(name) {
            return Ok(Meaning::Part);
        }
        self.check_builtin(builtin, call, values)?;
        Ok(if values > 4 { Meaning::Nothing } else { Meaning::Builtin(builtin) })
    }

    fn previous(&mut self, program: &Program, own: u32, count: usize) -> Result<Meaning, Problem> {
        let name = program.overrides.name_of(own);
        let definitions = program.overrides.definitions(name);
        let below = definitions[..definitions.partition_point(|&other| other < own)]
            .last()
            .ok_or_else(|| Problem::from(ScriptMistake::NoPrevious))?;
        self.calls_previous = true;
        if program.first_function(name).parameters.len() != count {
            return Err(wrong_count("previous", program.first_function(name), count));
        }
        Ok(Meaning::Script(direct(program, *below).unwrap_or(Target::Under(own))))
    }

    /// A call that is not in the style of a method.
    pub(super) fn call(&mut self, call: &'tree FnCallExpr, position: Position, to: Option<Register>, purpose: Purpose) {
        let result = to.unwrap_or_else(|| self.function.allocate(1));
        // Rhai reads a variable that is the first argument last, so that the function can change it.
        let first_is_variable =
            !call.is_operator_call() && matches!(call.args.first(), Some(Expr::Variable(..) | Expr::ThisPtr(_)));
        match self.meaning(call, position, false) {
            Meaning::Builtin(Builtin::Sum)
                if let [Expr::Variable(fact, _, position)] = &call.args[..]
                    && self.is_expression()
                    && self.find_variable(&fact.1).is_none() =>
            {
                self.reference(Reference::Sum, *position, result)
            }
            Meaning::Builtin(builtin) if call.is_operator_call() => self.operator(builtin, call, position, result),
            meaning @ Meaning::Builtin(_) if first_is_variable && changes_receiver(&call.name) => {
                self.change_first_argument(meaning, call, position, to.map(|_| result))
            }
            Meaning::Builtin(builtin) => {
                let mut watched = Watched::new();
                let rest = usize::from(first_is_variable);
                let mut arguments = self.arguments(builtin, &call.args[rest..], rest, purpose, &mut watched);
                arguments.splice(0..0, self.arguments(builtin, &call.args[..rest], 0, purpose, &mut watched));
                self.check_unchanged(&watched);
                self.named_builtin(&call.name, &arguments, false, result, purpose, position);
            }
            Meaning::Script(target) if call.name == "previous" && self.summarised().is_some() => {
                let (this, arguments) = (Some(self.this(position)), self.function.allocate(1));
                self.function.emit(Op::Call(Call { target, to: result, arguments, count: 0, this, purpose }), position);
            }
            Meaning::Script(target) => {
                self.script_call(target, &call.args, first_is_variable, result, purpose, position)
            }
            Meaning::Indirect(target) => {
                let mut watched = Watched::new();
                let target = target(self.operand(&call.args[0], &mut watched));
                self.script_call(target, &call.args[1..], false, result, purpose, position);
                self.check_unchanged(&watched);
            }
            Meaning::Part | Meaning::Nothing => {
                call.args.iter().for_each(|argument| self.argument_into(argument, result))
            }
        }
    }

    fn script_call(
        &mut self,
        target: Target,
        values: &'tree [Expr],
        first_comes_last: bool,
        to: Register,
        purpose: Purpose,
        position: Position,
    ) {
        let (arguments, count) = (self.function.allocate(values.len()), values.len() as u16);
        for index in (0..values.len()).map(|index| (index + usize::from(first_comes_last)) % values.len()) {
            self.argument_into(&values[index], arguments + index as Register);
        }
        self.function.emit(Op::Call(Call { target, to, arguments, count, this: None, purpose }), position);
    }

    fn operator(&mut self, operator: Builtin, call: &'tree FnCallExpr, position: Position, to: Register) {
        let [left, right] = &call.args[..] else {
            let operands: Vec<_> = call.args.iter().flat_map(|operand| self.operands([operand])).collect();
            return self.named_builtin(&call.name, &operands, false, to, Purpose::Value, position);
        };
        let operands = self.operands([left, right]);
        if operator == Builtin::Contains {
            self.check_membership(left, operands, position);
        }
        match operator.group() {
            Group::Arithmetic | Group::Comparison => {
                self.function.emit(Op::Binary { operator, to, left: operands[0], right: operands[1] }, position)
            }
            _ => self.named_builtin(&call.name, &operands, false, to, Purpose::Value, position),
        }
    }

    /// The operands of a built-in function, from its argument at `first` on.
    pub(super) fn arguments(
        &mut self,
        builtin: Builtin,
        values: &'tree [Expr],
        first: usize,
        purpose: Purpose,
        watched: &mut Watched,
    ) -> Vec<Operand> {
        let operand = |(value, place): (&'tree Expr, usize)| match (builtin, place, value) {
            (Builtin::Say | Builtin::Print | Builtin::Debug, 0, _) | (Builtin::Named, 1, _) => {
                self.aside(value, Purpose::Narration)
            }
            // These have to be of the right type, so only text that is written out here goes unmade.
            (Builtin::Roll, 1, Expr::InterpolatedString(..)) => self.aside(value, Purpose::Narration),
            (Builtin::Ask | Builtin::Mark, 1, _) => self.aside(value, Purpose::Value),
            (Builtin::Join | Builtin::Listed, 0, _)
                if purpose == Purpose::Narration && super::chains::ends_with(value, "faces") =>
            {
                self.aside(value, purpose)
            }
            (Builtin::Roll | Builtin::Pool, 0, _) => self.dice_text(value, watched),
            _ => {
                self.check_callback_name(builtin, place, value);
                match self.function_value(value) {
                    Some(function) => self.function.constant(function),
                    None => self.operand(value, watched),
                }
            }
        };
        values.iter().zip(first..).map(operand).collect()
    }

    /// In the dice of a roll, `count + "d6"` can only mean so many dice.
    fn dice_text(&mut self, dice: &'tree Expr, watched: &mut Watched) -> Operand {
        match dice {
            Expr::FnCall(call, position) if let ([left, right], "+") = (&call.args[..], call.name.as_str()) => {
                let to = self.function.allocate(1);
                let (left, right) = (self.dice_text(left, watched), self.operand(right, watched));
                self.function.emit(Op::Binary { operator: Builtin::Prefix, to, left, right }, *position);
                to.into()
            }
            _ => self.operand(dice, watched),
        }
    }

    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[Operand], to: Register, position: Position) {
        self.named_builtin(builtin.name(), arguments, false, to, Purpose::Value, position);
    }

    pub(super) fn named_builtin(
        &mut self,
        name: &str,
        operands: &[Operand],
        changes: bool,
        to: Register,
        purpose: Purpose,
        position: Position,
    ) {
        let builtin = Builtin::named(name);
        self.reads_state |= builtin.reads_state();
        let name = self.function.constant(Value::text(name));
        let (arguments, count) =
            (std::array::from_fn(|index| operands.get(index).copied().unwrap_or(name)), operands.len() as u8);
        self.function
            .emit(Op::Builtin(BuiltinCall { builtin, name, to, arguments, count, changes, purpose }), position);
    }
}

/// A definition that is outside any entry always applies, so a call can go straight to it.
fn direct(program: &Program, definition: u32) -> Option<Target> {
    program.rules.functions[definition as usize].entry.is_none().then_some(Target::Definition(definition))
}
