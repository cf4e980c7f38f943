//! Blocks, conditions, loops and `switch`. Each may give a value, which goes to `to` if it is wanted.

use rhai::{ASTFlags, Expr, FlowControl, Ident, Position, RangeCase, Stmt, SwitchCasesCollection};

use super::Lowering;
use super::builder::{Label, Loop};
use crate::compile::code::{Op, Operand, Purpose, Register};
use crate::compile::{Builtin, List, Value, from_dynamic};
use crate::diagnostic::{Problem, ScriptMistake};

impl<'tree> Lowering<'tree> {
    pub(super) fn block(&mut self, statements: &'tree [Stmt], to: Option<Register>, purpose: Purpose) {
        let (scope, top) = (self.function.scope.len(), self.function.top);
        match statements.split_last() {
            Some((last, earlier)) => {
                earlier.iter().for_each(|statement| self.statement(statement, None, Purpose::Value));
                self.statement(last, to, purpose);
            }
            None => self.function.set(to, Value::Nothing),
        }
        self.function.scope.truncate(scope);
        self.function.top = top;
    }

    fn statement(&mut self, statement: &'tree Stmt, to: Option<Register>, purpose: Purpose) {
        if self.function.is_too_large() {
            return;
        }
        let mut top = self.function.top;
        match statement {
            Stmt::Var(declaration, flags, _) => {
                let register = self.function.allocate(1);
                top = self.function.top;
                self.argument_into(&declaration.1, register);
                let local = self.declare(&declaration.0.name, register);
                self.variables[local.number].is_constant = flags.contains(ASTFlags::CONSTANT);
                self.function.set(to, Value::Nothing);
            }
            Stmt::Assignment(assignment) => {
                self.assign(&assignment.0, &assignment.1);
                self.function.set(to, Value::Nothing);
            }
            Stmt::Expr(expression) => self.expression(expression, to, purpose),
            Stmt::FnCall(call, position) => self.call(call, *position, to, purpose),
            Stmt::Block(block) => self.block(block.statements(), to, purpose),
            Stmt::If(flow, _) => self.condition(flow, to, purpose),
            Stmt::Switch(switch, position) => self.switch(&switch.0, &switch.1, *position, to, purpose),
            Stmt::While(flow, position) => self.repeat(flow, true, true, *position, to),
            Stmt::Do(flow, flags, position) => {
                self.repeat(flow, !flags.contains(ASTFlags::NEGATED), false, *position, to)
            }
            Stmt::For(each, position) => self.each(&each.0, each.1.as_ref(), &each.2, *position, to),
            Stmt::BreakLoop(value, flags, position) => self.leave(value.as_deref(), *flags, *position),
            Stmt::Return(value, flags, position) => self.end(value.as_deref(), *flags, *position),
            Stmt::Noop(_) => self.function.set(to, Value::Nothing),
            _ => self.mistake(statement.position(), |_| Problem::from(ScriptMistake::Unavailable)),
        }
        self.function.top = top;
    }

    fn condition(&mut self, flow: &'tree FlowControl, to: Option<Register>, purpose: Purpose) {
        let (otherwise, end) = (self.function.label(), self.function.label());
        self.branch(&flow.expr, false, otherwise);
        self.block(flow.body.statements(), to, purpose);
        if to.is_some() || !flow.branch.is_empty() {
            self.function.jump(end, Position::NONE);
        }
        self.function.mark(otherwise);
        self.block(flow.branch.statements(), to, purpose);
        self.function.mark(end);
    }

    /// Lowers a loop's body, whose `continue` goes to `next`, and gives where its `break` goes.
    fn loop_body(&mut self, flow: &'tree FlowControl, next: Label, result: Option<Register>) -> Label {
        let end = self.function.label();
        self.function.loops.push(Loop { next, end, result, is_closure: false });
        self.block(flow.body.statements(), None, Purpose::Value);
        self.function.loops.pop();
        end
    }

    /// `while`, `loop` and `do`. In Rhai, the `continue` of a `do` skips the test.
    fn repeat(
        &mut self,
        flow: &'tree FlowControl,
        goes_on_if: bool,
        tests_first: bool,
        position: Position,
        to: Option<Register>,
    ) {
        let (start, test) = (self.function.label(), self.function.label());
        if tests_first {
            self.function.jump(test, position);
        }
        self.function.mark(start);
        let end = self.loop_body(flow, if tests_first { test } else { start }, to);
        self.function.mark(test);
        match flow.expr {
            Expr::Unit(_) => self.function.jump(start, position),
            _ => self.branch(&flow.expr, goes_on_if, start),
        }
        self.function.set(to, Value::Nothing);
        self.function.mark(end);
    }

    fn each(
        &mut self,
        item: &'tree Ident,
        counter: Option<&'tree Ident>,
        flow: &'tree FlowControl,
        position: Position,
        to: Option<Register>,
    ) {
        let (scope, start, next) = (self.function.scope.len(), self.function.label(), self.function.label());
        let state = self.function.allocate(2);
        self.into(&flow.expr, state);
        self.function.emit(Op::StartLoop { state }, flow.expr.start_position());
        // As in Rhai, closures share one variable for all the turns, and the counter is its own count.
        let counter = counter.map(|counter| {
            let (count, register) = (self.function.allocate(1), self.function.allocate(1));
            self.function.set(Some(count), Value::Number(0));
            (count, self.declare(&counter.name, register))
        });
        let register = self.function.allocate(1);
        let local = self.declare(&item.name, register);
        let item = if local.is_cell { self.function.allocate(1) } else { register };
        self.function.jump(next, position);
        self.function.mark(start);
        self.store(local, item.into());
        if let Some((count, counter)) = counter {
            self.store(counter, count.into());
            let amount = self.function.constant(Value::Number(1));
            self.function.emit(Op::AddTo { to: count, amount }, position);
        }
        let end = self.loop_body(flow, next, to);
        self.function.mark(next);
        self.function.emit(Op::NextItem { state, item, target: start }, position);
        self.function.set(to, Value::Nothing);
        self.function.mark(end);
        self.check_copy_is_not_changed(&flow.expr, local);
        self.function.scope.truncate(scope);
    }

    /// `break` and `continue`.
    fn leave(&mut self, value: Option<&'tree Expr>, flags: ASTFlags, position: Position) {
        let Some(&Loop { next, end, result, .. }) = self.function.loops.last() else {
            return self.mistake(position, |_| Problem::from(ScriptMistake::BreakOutsideLoop));
        };
        let is_break = flags.contains(ASTFlags::BREAK);
        match value {
            Some(value) => self.expression(value, result, Purpose::Value),
            None => self.function.set(result.filter(|_| is_break), Value::Nothing),
        }
        self.function.reach.loops = self.function.reach.loops.min(self.function.loops.len());
        self.function.jump(if is_break { end } else { next }, position);
    }

    /// `return` and `throw`.
    fn end(&mut self, value: Option<&'tree Expr>, flags: ASTFlags, position: Position) {
        let (result, is_throw) = (self.function.allocate(1), flags.contains(ASTFlags::BREAK));
        if let Some(depth) = self.function.loops.iter().rposition(|outer| outer.is_closure).filter(|_| !is_throw) {
            let Loop { end, result, .. } = self.function.loops[depth];
            match value {
                Some(value) => self.expression(value, result, Purpose::Value),
                None => self.function.set(result, Value::Nothing),
            }
            self.function.reach.loops = self.function.reach.loops.min(depth + 1);
            return self.function.jump(end, position);
        }
        match value {
            Some(value) => {
                self.expression(value, Some(result), if is_throw { Purpose::Value } else { Purpose::Result })
            }
            None => self.function.set(Some(result), Value::Nothing),
        }
        if is_throw {
            self.builtin(Builtin::Throw, &[result.into()], result, position);
        } else {
            self.function.reach.loops = 0;
        }
        self.function.emit(Op::Return { from: result.into() }, position);
    }

    fn switch(
        &mut self,
        subject: &'tree Expr,
        switch: &'tree SwitchCasesCollection,
        position: Position,
        to: Option<Register>,
        purpose: Purpose,
    ) {
        let value = self.function.allocate(1);
        self.into(subject, value);
        // Rhai tries single values before ranges, and each in the order written.
        let mut cases: Vec<(bool, usize, Value)> = Vec::new();
        for case in switch.cases.values() {
            let pattern = from_dynamic(case.value.clone()).unwrap_or_default();
            // Rhai lists each range among the single values too.
            if !matches!(pattern, Value::Range { .. }) {
                cases.extend(case.blocks.iter().map(|&arm| (false, arm, pattern.clone())));
            }
        }
        cases.extend(switch.ranges.iter().map(|range| match range {
            RangeCase::ExclusiveInt(range, arm) => {
                (true, *arm, Value::Range { is_inclusive: false, start: range.start, end: range.end })
            }
            RangeCase::InclusiveInt(range, arm) => {
                (true, *arm, Value::Range { is_inclusive: true, start: *range.start(), end: *range.end() })
            }
        }));
        cases.sort_by_cached_key(|(is_range, arm, pattern)| (*is_range, *arm, format!("{pattern:?}")));
        let arms: Vec<Label> = switch.expressions.iter().map(|_| self.function.label()).collect();
        for alike in cases.chunk_by(|first, second| (first.0, first.1) == (second.0, second.1)) {
            let patterns: Vec<_> = alike.iter().map(|(.., pattern)| self.function.constant(pattern.clone())).collect();
            self.case(value, &patterns, &switch.expressions[alike[0].1].lhs, arms[alike[0].1], position);
        }
        let patterns = List::unchecked(cases.into_iter().map(|(.., pattern)| pattern).collect());
        let patterns = self.function.constant(patterns.into());
        self.builtin(Builtin::CheckAlike, &[patterns, value.into()], value, position);
        let end = self.function.label();
        self.function.set(to.filter(|_| switch.def_case.is_none()), Value::Nothing);
        self.function.jump(switch.def_case.map_or(end, |arm| arms[arm]), position);
        for (arm, label) in switch.expressions.iter().zip(arms) {
            self.function.mark(label);
            self.expression(&arm.rhs, to, purpose);
            self.function.jump(end, position);
        }
        self.function.mark(end);
    }

    /// Goes to `arm` if the value matches one of the patterns and the guard holds.
    fn case(&mut self, value: Register, patterns: &[Operand], guard: &'tree Expr, arm: Label, position: Position) {
        let (guarded, next) = (self.function.label(), self.function.label());
        let has_guard = !matches!(guard, Expr::BoolConstant(true, _));
        for &right in patterns {
            let target = if has_guard { guarded } else { arm };
            self.function.emit(
                Op::Compare { operator: Builtin::Matches, left: value.into(), right, is: true, target },
                position,
            );
        }
        if has_guard {
            self.function.jump(next, position);
            self.function.mark(guarded);
            self.branch(guard, true, arm);
            self.function.mark(next);
        }
    }
}
