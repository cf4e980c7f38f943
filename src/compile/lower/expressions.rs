//! Values and conditions.

use rhai::{Expr, FnCallExpr, Position};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::builder::{Label, Reach};
use super::scopes::{Local, as_closure};
use crate::compile::code::{Aside, Op, Operand, Purpose, Register};
use crate::compile::{Builtin, Group, Key, List, Value, from_dynamic};
use crate::diagnostic::{Problem, ScriptMistake};

/// The variables that operands stand for, each with how often it had been changed by then.
pub(super) type Watched = Vec<(usize, usize)>;

fn literal(expression: &Expr) -> Option<Value> {
    Some(match expression {
        Expr::Unit(_) => Value::Nothing,
        Expr::BoolConstant(flag, _) => Value::Flag(*flag),
        Expr::IntegerConstant(number, _) => Value::Number(*number),
        Expr::FloatConstant(decimal, _) => Value::Decimal((**decimal).into()),
        Expr::CharConstant(character, _) => Value::Character(*character),
        Expr::StringConstant(text, _) => Value::text(text.as_str()),
        Expr::Array(items, _) => List::new(items.iter().map(literal).collect::<Option<_>>()?).ok()?.into(),
        Expr::FnCall(call, _)
            if let [Expr::IntegerConstant(start, _), Expr::IntegerConstant(end, _)] = call.args[..] =>
        {
            let is_inclusive = ["..", "..="].iter().position(|name| call.name == *name)? == 1;
            Value::Range { is_inclusive, start, end }
        }
        _ => return None,
    })
}

impl<'tree> Lowering<'tree> {
    /// `to` may be written before the expression has been read to its end, so it is no variable in scope.
    pub(super) fn into(&mut self, expression: &'tree Expr, to: Register) {
        self.expression(expression, Some(to), Purpose::Value);
    }

    /// The same, where the name of a function may stand for the function.
    pub(super) fn argument_into(&mut self, expression: &'tree Expr, to: Register) {
        match self.function_value(expression) {
            Some(function) => self.function.set(Some(to), function),
            None => self.into(expression, to),
        }
    }

    pub(super) fn expression(&mut self, expression: &'tree Expr, to: Option<Register>, purpose: Purpose) {
        if self.function.is_too_large() {
            return;
        }
        let top = self.function.top;
        match expression {
            Expr::Stmt(block) if as_closure(expression).is_none() => self.block(block.statements(), to, purpose),
            Expr::FnCall(call, position) if literal(expression).is_none() => self.call(call, *position, to, purpose),
            Expr::Dot(..) | Expr::Index(..) => self.chain(expression, to, purpose),
            _ => {
                let to = to.unwrap_or_else(|| self.function.allocate(1));
                self.value(expression, to, purpose);
            }
        }
        self.function.top = top;
    }

    fn value(&mut self, expression: &'tree Expr, to: Register, purpose: Purpose) {
        let position = expression.position();
        match expression {
            // An empty list is about to be filled, so it starts as one of its own.
            Expr::Array(items, _) if items.is_empty() => {
                self.function.emit(Op::MakeList { to, first: to, count: 0 }, position)
            }
            _ if let Some(value) = literal(expression) => self.function.set(Some(to), value),
            _ if let Some(closure) = as_closure(expression) => self.closure(closure, position, to),
            Expr::Variable(variable, ..) => {
                self.use_whole(&variable.1);
                self.variable_into(&variable.1, position, to);
            }
            Expr::ThisPtr(_) => {
                let this = self.this(position);
                self.function.copy(to, this);
            }
            Expr::InterpolatedString(pieces, _) => {
                let pieces: Vec<_> = pieces
                    .iter()
                    .filter(|piece| !matches!(piece, Expr::StringConstant(text, _) if text.is_empty()))
                    .collect();
                let (first, count) = (self.function.allocate(pieces.len()), pieces.len() as u16);
                for (piece, register) in pieces.into_iter().zip(first..) {
                    self.expression(
                        piece,
                        Some(register),
                        if purpose == Purpose::Narration { purpose } else { Purpose::Value },
                    );
                }
                self.function.emit(Op::MakeText { to, first, count, purpose }, position);
            }
            Expr::Array(items, _) => {
                let (first, count) = (self.function.allocate(items.len()), items.len() as u16);
                items.iter().zip(first..).for_each(|(item, register)| self.argument_into(item, register));
                self.function.emit(Op::MakeList { to, first, count }, position);
            }
            Expr::Map(map, _) => {
                // Rhai keeps the parts that are constants apart, among all the keys.
                let (mut watched, (computed, all)) = (Watched::new(), &**map);
                let computed: FxHashMap<_, _> =
                    computed.iter().map(|(key, part)| (key.as_str(), self.operand(part, &mut watched))).collect();
                self.check_unchanged(&watched);
                let parts = all.iter().map(|(key, constant)| {
                    let constant = || self.function.constant(from_dynamic(constant.clone()).unwrap_or_default());
                    (Key::new(key.as_str()), computed.get(key.as_str()).copied().unwrap_or_else(constant))
                });
                let (parts, index) = (parts.collect(), self.function.code.maps.len() as u16);
                self.function.code.maps.push(parts);
                self.function.emit(Op::MakeMap { to, index }, position);
            }
            Expr::And(..) | Expr::Or(..) => {
                let (fails, end) = (self.function.label(), self.function.label());
                self.branch(expression, false, fails);
                self.function.set(Some(to), Value::Flag(true));
                self.function.jump(end, position);
                self.function.mark(fails);
                self.function.set(Some(to), Value::Flag(false));
                self.function.mark(end);
            }
            Expr::Coalesce(options, _) => {
                let end = self.function.label();
                for (index, option) in options.iter().enumerate() {
                    if index > 0 {
                        self.function.emit(Op::JumpIfNothing { test: to.into(), is: false, target: end }, position);
                    }
                    self.into(option, to);
                }
                self.function.mark(end);
            }
            _ => self.mistake(position, |_| Problem::from(ScriptMistake::Unavailable)),
        }
    }

    fn use_whole(&mut self, name: &str) -> Option<Local> {
        let local = self.find_variable(name)?;
        self.variables[local.number].is_used_whole = true;
        Some(local)
    }

    /// A constant, a variable's own register, or a new one that holds the value.
    pub(super) fn operand(&mut self, expression: &'tree Expr, watched: &mut Watched) -> Operand {
        if let Some(value) = literal(expression) {
            return self.function.constant(value);
        }
        if let Expr::Variable(variable, ..) = expression
            && let Some(local) = self.use_whole(&variable.1).filter(|local| !local.is_cell)
        {
            watched.push((local.number, self.variables[local.number].changes));
            return local.register.into();
        }
        let register = self.function.allocate(1);
        self.into(expression, register);
        register.into()
    }

    /// Notes the variables that have changed since their operands were taken, for the next pass to copy.
    pub(super) fn check_unchanged(&mut self, watched: &Watched) {
        for &(number, changes) in watched {
            self.variables[number].changes_midway |= self.variables[number].changes != changes;
        }
    }

    pub(super) fn operands<const COUNT: usize>(&mut self, expressions: [&'tree Expr; COUNT]) -> [Operand; COUNT] {
        let mut watched = Watched::new();
        let operands = expressions.map(|expression| self.operand(expression, &mut watched));
        self.check_unchanged(&watched);
        operands
    }

    /// Works out something that is only shown.
    pub(super) fn aside(&mut self, expression: &'tree Expr, purpose: Purpose) -> Operand {
        if let Some(value) = literal(expression) {
            return self.function.constant(value);
        }
        let (result, start) = (self.function.allocate(1), self.function.here());
        let outer = std::mem::take(&mut self.function.reach);
        self.expression(expression, Some(result), purpose);
        let function = &mut self.function;
        let inner = function.reach;
        if inner.register >= result.into() && inner.loops > function.loops.len() {
            function.emit(Op::EndAside, Position::NONE);
            function.code.asides.push(Aside { start, end: function.here(), result });
        }
        function.reach = Reach { register: inner.register.min(outer.register), loops: inner.loops.min(outer.loops) };
        result.into()
    }

    /// Goes to `target` if the condition is `is`.
    pub(super) fn branch(&mut self, condition: &'tree Expr, is: bool, target: Label) {
        let top = self.function.top;
        match condition {
            Expr::BoolConstant(flag, position) if *flag == is => self.function.jump(target, *position),
            Expr::BoolConstant(..) => {}
            Expr::And(parts, _) | Expr::Or(parts, _) => {
                // One part that is so settles the whole.
                let (settles, end) = (matches!(condition, Expr::Or(..)), self.function.label());
                for (index, part) in parts.iter().enumerate() {
                    if settles == is || index + 1 == parts.len() {
                        self.branch(part, is, target);
                    } else {
                        self.branch(part, settles, end);
                    }
                }
                self.function.mark(end);
            }
            Expr::FnCall(call, _) if call.name == "!" && call.args.len() == 1 => {
                self.branch(&call.args[0], !is, target)
            }
            Expr::FnCall(call, position) if Builtin::named(&call.name).group() == Group::Comparison => {
                self.compare(call, *position, is, target)
            }
            _ => {
                let [test] = self.operands([condition]);
                self.function.emit(Op::JumpIf { test, is, target }, condition.start_position());
            }
        }
        self.function.top = top;
    }

    fn compare(&mut self, call: &'tree FnCallExpr, position: Position, is: bool, target: Label) {
        let operator = Builtin::named(&call.name);
        let op = match (&call.args[..], operator) {
            ([value, Expr::Unit(_)], Builtin::Equal | Builtin::Unequal) => {
                let [test] = self.operands([value]);
                Op::JumpIfNothing { test, is: is == (operator == Builtin::Equal), target }
            }
            ([left, right], _) => {
                let [left, right] = self.operands([left, right]);
                Op::Compare { operator, left, right, is, target }
            }
            _ => return,
        };
        self.function.emit(op, position);
    }
}
