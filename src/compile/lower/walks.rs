//! `filter`, `map`, `some` and `all` with a closure written in place. These become loops, since a call
//! for each item would be most of a fight's time.

use rhai::{Expr, FnCallExpr, Position, ScriptFuncDef, Stmt};

use super::builder::{Label, Loop};
use super::scopes::as_closure;
use super::{Lowering, statements};
use crate::compile::code::{Op, Purpose, Register};
use crate::compile::{Builtin, Group, Value};

impl<'tree> Lowering<'tree> {
    /// The closure of a method call that can be a loop.
    pub(super) fn walker(&self, builtin: Builtin, call: &FnCallExpr) -> Option<&'tree ScriptFuncDef> {
        let (Builtin::Filter | Builtin::Map | Builtin::Some | Builtin::All, [argument]) = (builtin, &call.args[..])
        else {
            return None;
        };
        let (name, captures) = as_closure(argument)?;
        // In a loop, `this` would be that of the function around it.
        self.definition_named(&name).filter(|closure| closure.params.len() == captures + 1 && !self.mentions_this)
    }

    pub(super) fn walk(
        &mut self,
        builtin: Builtin,
        from: Register,
        closure: &'tree ScriptFuncDef,
        to: Register,
        position: Position,
    ) {
        let (scope, top) = (self.function.scope.len(), self.function.top);
        let [start, next, end] = [(); 3].map(|()| self.function.label());
        let (source, state, item) = (self.function.allocate(1), self.function.allocate(2), self.function.allocate(1));
        let collects = matches!(builtin, Builtin::Filter | Builtin::Map);
        self.function.emit(
            Op::StartWalk { builtin, state, from: from.into(), source, result: collects.then_some(to) },
            position,
        );
        self.function.jump(next, position);
        self.function.mark(start);
        // The closure may change its parameter, and `filter` has to keep the item as it was.
        let is_changed = self.plan.changed.binary_search(&self.variables.len()).is_ok();
        let parameter = if is_changed { self.function.allocate(1) } else { item };
        self.function.copy(parameter, item);
        let local = self.declare(&closure.params[closure.params.len() - 1], parameter);
        self.walked.push(local.number);
        let body = statements(closure);
        match builtin {
            Builtin::Map => {
                let changed = self.answer(body);
                self.function.emit(Op::Push { list: to, item: changed.into() }, position);
            }
            Builtin::Filter => {
                self.test(body, false, next, position);
                self.function.emit(Op::Push { list: to, item: item.into() }, position);
            }
            _ => {
                self.test(body, builtin == Builtin::All, next, position);
                self.function.set(Some(to), Value::Flag(builtin == Builtin::Some));
                self.function.jump(end, position);
            }
        }
        self.function.mark(next);
        self.function.emit(Op::NextItem { state, item, target: start }, position);
        match collects {
            true => self.function.emit(Op::EndWalk { builtin, source, result: to }, position),
            false => self.function.set(Some(to), Value::Flag(builtin == Builtin::All)),
        }
        self.function.mark(end);
        self.function.scope.truncate(scope);
        self.function.top = top;
    }

    /// The register of what the closure's body gives.
    fn answer(&mut self, body: &'tree [Stmt]) -> Register {
        let (result, end) = (self.function.allocate(1), self.function.label());
        self.function.loops.push(Loop { next: end, end, result: Some(result), is_closure: true });
        self.block(body, Some(result), Purpose::Value);
        self.function.loops.pop();
        self.function.mark(end);
        result
    }

    /// Goes to `target` if the closure answers `is`. No answer counts as false.
    fn test(&mut self, body: &'tree [Stmt], is: bool, target: Label, position: Position) {
        if let [Stmt::Expr(condition)] = body
            && is_condition(condition)
        {
            return self.branch(condition, is, target);
        }
        let (result, past) = (self.answer(body), self.function.label());
        let test = result.into();
        self.function.emit(Op::JumpIfNothing { test, is: true, target: if is { past } else { target } }, position);
        self.function.emit(Op::JumpIf { test, is, target }, position);
        self.function.mark(past);
    }
}

/// Whether it can only be true or false, and has no `return` in it to give anything else.
fn is_condition(expression: &Expr) -> bool {
    let is_plain = match expression {
        Expr::FnCall(call, _) => call.name == "!" || Builtin::named(&call.name).group() == Group::Comparison,
        other => matches!(other, Expr::And(..) | Expr::Or(..)),
    };
    is_plain && !has_statements(expression)
}

fn has_statements(expression: &Expr) -> bool {
    match expression {
        Expr::Stmt(_) => as_closure(expression).is_none(),
        Expr::FnCall(call, _) | Expr::MethodCall(call, _) => call.args.iter().any(has_statements),
        Expr::Dot(pair, ..) | Expr::Index(pair, ..) => has_statements(&pair.lhs) || has_statements(&pair.rhs),
        Expr::And(parts, _) | Expr::Or(parts, _) | Expr::Coalesce(parts, _) => parts.iter().any(has_statements),
        Expr::Array(..) | Expr::Map(..) | Expr::InterpolatedString(..) => !expression.is_constant(),
        _ => false,
    }
}
