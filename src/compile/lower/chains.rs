//! Fields, items and methods, one after another, and assignments to them.
//!
//! As in Rhai, every index and argument of a chain is worked out before its start is read. A part
//! that changes is taken out of its owner, changed, and put back, so that sheets are written through.

use rhai::{ASTFlags, BinaryExpr, Expr, FnCallExpr, OpAssignment, Position};

use super::Lowering;
use super::builder::Label;
use super::calls::Meaning;
use super::expressions::Watched;
use super::scopes::Local;
use crate::compile::code::{Call, Member, Op, Operand, Part, Purpose, Putting, Register, Target};
use crate::compile::{Builtin, Group, Key, Value};

/// One link of a chain as written.
pub(super) struct Link<'tree> {
    pub expression: &'tree Expr,
    is_index: bool,
    /// After `?.` or `?[`.
    is_optional: bool,
}

#[derive(Clone, Copy)]
struct PartLink {
    part: Part,
    is_optional: bool,
    position: Position,
}

struct MethodLink<'tree> {
    call: &'tree FnCallExpr,
    meaning: Meaning,
    arguments: Vec<Operand>,
    is_optional: bool,
    position: Position,
}

enum Step<'tree> {
    Part(PartLink),
    Method(MethodLink<'tree>),
}

/// Where the parts of a chain start from.
#[derive(Clone, Copy)]
enum Root {
    Variable(Local),
    This(Register),
    /// A value that nothing keeps.
    Passing(Register),
}

pub(super) fn links(chain: &Expr) -> (&Expr, Vec<Link<'_>>) {
    let (Expr::Dot(whole, flags, _) | Expr::Index(whole, flags, _)) = chain else { return (chain, Vec::new()) };
    let (mut parent, mut flags, mut rest, mut links) = (chain, *flags, &whole.rhs, Vec::new());
    loop {
        let (is_index, is_optional) = (matches!(parent, Expr::Index(..)), flags.contains(ASTFlags::NEGATED));
        match rest {
            Expr::Dot(next, own, _) | Expr::Index(next, own, _) if !flags.contains(ASTFlags::BREAK) => {
                links.push(Link { expression: &next.lhs, is_index, is_optional });
                (parent, flags, rest) = (rest, *own, &next.rhs);
            }
            _ => {
                links.push(Link { expression: rest, is_index, is_optional });
                return (&whole.lhs, links);
            }
        }
    }
}

/// Whether the chain's last link is a call of this method.
pub(super) fn ends_with(chain: &Expr, method: &str) -> bool {
    matches!(links(chain).1.last(), Some(Link { expression: Expr::MethodCall(call, _), .. }) if call.name == method)
}

impl Link<'_> {
    pub fn field(&self) -> Option<&str> {
        if let Expr::Property(property, _) = self.expression { Some(&property.2) } else { None }
    }
}

impl<'tree> Lowering<'tree> {
    fn step(&mut self, link: &Link<'tree>, watched: &mut Watched) -> Step<'tree> {
        let (position, is_optional) = (link.expression.start_position(), link.is_optional);
        let part = match (link.expression, link.field()) {
            (index, _) if link.is_index => Part::Indexed(self.operand(index, watched)),
            (Expr::MethodCall(call, position), _) => {
                let meaning = self.meaning(call, *position, true);
                let builtin = if let Meaning::Builtin(builtin) = meaning { builtin } else { Builtin::Other };
                let written = if self.walker(builtin, call).is_some() { &[][..] } else { &call.args };
                let arguments = self.arguments(builtin, written, 1, Purpose::Value, watched);
                return Step::Method(MethodLink { call, meaning, arguments, is_optional, position: *position });
            }
            (_, name) => Part::Named(self.member(name.unwrap_or_default())),
        };
        Step::Part(PartLink { part, is_optional, position })
    }

    fn member(&mut self, name: &str) -> u16 {
        let fields = self.program().map(|program| program.fields_named(name)).unwrap_or_default();
        let property = Some(Builtin::named(name)).filter(|builtin| matches!(builtin, Builtin::Len | Builtin::IsEmpty));
        let members = &mut self.function.code.members;
        members.push(Member { key: Key::new(name), fields, property: property.unwrap_or(Builtin::Other) });
        (members.len() - 1) as u16
    }

    fn root(&mut self, root: &'tree Expr) -> Root {
        match root {
            Expr::ThisPtr(position) => Root::This(self.this(*position)),
            Expr::Variable(variable, ..) if let Some(local) = self.find_variable(&variable.1) => Root::Variable(local),
            _ => {
                let register = self.function.allocate(1);
                self.into(root, register);
                Root::Passing(register)
            }
        }
    }

    /// A register that holds the root's value. It is the variable's own, where that has one.
    fn register_of(&mut self, root: Root) -> Register {
        match root {
            Root::Variable(Local { register, is_cell: true, .. }) => {
                let to = self.function.allocate(1);
                self.function.emit(Op::ReadCell { to, cell: register }, Position::NONE);
                to
            }
            Root::Variable(Local { register, .. }) | Root::This(register) | Root::Passing(register) => register,
        }
    }

    /// Reads the parts into `to`, unless there are none, and gives where the value is.
    fn read(&mut self, root: Root, parts: &[PartLink], to: Register, missing: Label) -> Register {
        let mut from = self.register_of(root);
        for link in parts {
            self.skip_if_missing(link.is_optional, from, missing);
            let op = match link.part {
                Part::Named(name) => Op::Field { to, from: from.into(), name },
                Part::Indexed(index) => Op::Item { to, from: from.into(), index },
            };
            self.function.emit(op, link.position);
            from = to;
        }
        from
    }

    fn skip_if_missing(&mut self, is_optional: bool, value: Register, target: Label) {
        if is_optional {
            self.function.emit(Op::JumpIfNothing { test: value.into(), is: true, target }, Position::NONE);
        }
    }

    /// Lets `change` work on the register of the last part, and then writes each part back.
    fn changing(&mut self, root: Root, parts: &[PartLink], putting: Putting, change: impl FnOnce(&mut Self, Register)) {
        let mut registers = vec![self.register_of(root)];
        for link in parts {
            let (from, to) = (registers[registers.len() - 1], self.function.allocate(1));
            self.function.emit(Op::Take { to, from, part: link.part }, link.position);
            registers.push(to);
        }
        change(self, registers[parts.len()]);
        for (link, pair) in parts.iter().zip(registers.array_windows()).rev() {
            let [into, from] = *pair;
            self.function.emit(Op::Put { into, part: link.part, from: from.into(), putting }, link.position);
        }
        match root {
            Root::Variable(local) => self.store(local, registers[0].into()),
            Root::This(this) => {
                self.function.code.changes_this = true;
                self.function.reach.register = self.function.reach.register.min(this.into());
            }
            Root::Passing(_) => {}
        }
    }

    /// Goes to `missing` if a `?.` on the way to a change meets nothing.
    fn check_way(&mut self, root: Root, parts: &[PartLink], last_is_optional: bool, missing: Label) {
        if last_is_optional || parts.iter().any(|link| link.is_optional) {
            let spare = self.function.allocate(1);
            let last = self.read(root, parts, spare, missing);
            self.skip_if_missing(last_is_optional, last, missing);
        }
    }

    pub(super) fn chain(&mut self, chain: &'tree Expr, to: Option<Register>, purpose: Purpose) {
        let (start, links) = links(chain);
        self.check_field(start, &links, false);
        let mut watched = Watched::new();
        let steps: Vec<_> = links.iter().map(|link| self.step(link, &mut watched)).collect();
        let missing = self.function.label();
        let result = to.unwrap_or_else(|| self.function.allocate(1));
        let (mut root, mut parts) = (self.root(start), Vec::new());
        for (index, step) in steps.iter().enumerate() {
            let method = match step {
                Step::Part(part) => {
                    parts.push(*part);
                    continue;
                }
                Step::Method(method) => method,
            };
            self.check_unchanged(&watched);
            let is_last = index + 1 == steps.len();
            let own = if is_last { result } else { self.function.allocate(1) };
            if index == 0 && is_last && to.is_none() && matches!(method.meaning, Meaning::Builtin(_)) {
                self.check_can_change(start, &method.call.name);
            }
            let purpose = if is_last { purpose } else { Purpose::Value };
            self.method(root, &std::mem::take(&mut parts), method, (own, is_last && to.is_none()), purpose, missing);
            root = Root::Passing(own);
        }
        self.check_unchanged(&watched);
        self.read(root, &parts, result, missing);
        if links.iter().any(|link| link.is_optional) {
            let end = self.function.label();
            self.function.jump(end, Position::NONE);
            self.function.mark(missing);
            self.function.set(to, Value::Nothing);
            self.function.mark(end);
        }
    }

    fn method(
        &mut self,
        mut root: Root,
        parts: &[PartLink],
        method: &MethodLink<'tree>,
        (to, is_statement): (Register, bool),
        purpose: Purpose,
        missing: Label,
    ) {
        if !method.meaning.changes_receiver(method.call) {
            let receiver = self.read(root, parts, to, missing);
            self.skip_if_missing(method.is_optional, receiver, missing);
            return self.call_on(receiver, method, false, to, purpose);
        }
        if let Root::Variable(local) = root
            && self.variables[local.number].is_constant
        {
            let (copy, original) = (self.function.allocate(1), self.register_of(root));
            self.function.copy(copy, original);
            root = Root::Passing(copy);
        }
        self.check_way(root, parts, method.is_optional, missing);
        let putting = if is_statement { Putting::Change } else { Putting::Return };
        self.changing(root, parts, putting, |lowering, receiver| lowering.call_on(receiver, method, true, to, purpose));
    }

    fn call_on(
        &mut self,
        receiver: Register,
        method: &MethodLink<'tree>,
        changes: bool,
        to: Register,
        purpose: Purpose,
    ) {
        let MethodLink { call, meaning, arguments: values, position, .. } = method;
        let mut values = values.clone();
        let target = match *meaning {
            Meaning::Part => {
                let (to, name) = (self.function.allocate(1), self.member(&call.name));
                self.function.emit(Op::Field { to, from: receiver.into(), name }, *position);
                values.insert(0, to.into());
                Target::Value(receiver.into())
            }
            Meaning::Script(target) => target,
            Meaning::Indirect(target) => target(receiver.into()),
            Meaning::Builtin(builtin)
                if values.is_empty()
                    && let Some(closure) = self.walker(builtin, call) =>
            {
                return self.walk(builtin, receiver, closure, to, *position);
            }
            Meaning::Builtin(Builtin::Push) if let [item] = values[..] => {
                self.function.emit(Op::Push { list: receiver, item }, *position);
                return self.function.set(Some(to), Value::Nothing);
            }
            Meaning::Builtin(_) => {
                let operands: Vec<_> = std::iter::once(receiver.into()).chain(values.iter().copied()).collect();
                return self.named_builtin(&call.name, &operands, changes, to, purpose, *position);
            }
            Meaning::Nothing => return,
        };
        let (arguments, count) = (self.function.allocate(values.len()), values.len() as u16);
        values.iter().zip(arguments..).for_each(|(&value, register)| self.function.copy(register, value));
        self.function.emit(Op::Call(Call { target, to, arguments, count, this: Some(receiver), purpose }), *position);
    }

    /// `push(list, item)`, which is `list.push(item)`.
    pub(super) fn change_first_argument(
        &mut self,
        meaning: Meaning,
        call: &'tree FnCallExpr,
        position: Position,
        to: Option<Register>,
    ) {
        let mut watched = Watched::new();
        let arguments = self.arguments(Builtin::named(&call.name), &call.args[1..], 1, Purpose::Value, &mut watched);
        self.check_unchanged(&watched);
        if to.is_none() {
            self.check_can_change(&call.args[0], &call.name);
        }
        let result = (to.unwrap_or_else(|| self.function.allocate(1)), to.is_none());
        let (root, method) =
            (self.root(&call.args[0]), MethodLink { call, meaning, arguments, is_optional: false, position });
        self.method(root, &[], &method, result, Purpose::Value, 0);
    }

    pub(super) fn assign(&mut self, assignment: &OpAssignment, BinaryExpr { lhs, rhs }: &'tree BinaryExpr) {
        let operator = assignment.get_op_assignment_info().map(|(.., operator)| (operator, assignment.position()));
        let mut watched = Watched::new();
        let value = match self.function_value(rhs) {
            Some(function) => self.function.constant(function),
            None => self.operand(rhs, &mut watched),
        };
        let (start, links) = links(lhs);
        self.check_field(start, &links, true);
        self.check_assignment(start, &links, assignment.position());
        let (mut root, mut parts, missing) = (None, Vec::new(), self.function.label());
        let steps: Vec<_> = links.iter().map(|link| self.step(link, &mut watched)).collect();
        self.check_unchanged(&watched);
        for step in &steps {
            let own = *root.get_or_insert_with(|| self.root(start));
            match step {
                Step::Part(part) => parts.push(*part),
                Step::Method(method) => {
                    let to = self.function.allocate(1);
                    self.method(own, &std::mem::take(&mut parts), method, (to, false), Purpose::Value, missing);
                    root = Some(Root::Passing(to));
                }
            }
        }
        let root = root.unwrap_or_else(|| self.root(start));
        // A value that is also a part of the target must not be seen with a gap in it.
        let value = if matches!(root, Root::Variable(local) if value == local.register.into()) && !parts.is_empty() {
            let copy = self.function.allocate(1);
            self.function.copy(copy, value);
            copy.into()
        } else {
            value
        };
        let last = parts.pop();
        self.check_way(root, &parts, last.is_some_and(|last| last.is_optional), missing);
        self.changing(root, &parts, Putting::Change, |lowering, owner| match last {
            None => lowering.update(owner, operator, value),
            Some(PartLink { part, position, .. }) => {
                let mut from = value;
                if operator.is_some() {
                    let to = lowering.function.allocate(1);
                    lowering.function.emit(Op::Take { to, from: owner, part }, position);
                    lowering.update(to, operator, value);
                    from = to.into();
                }
                lowering.function.emit(Op::Put { into: owner, part, from, putting: Putting::Assignment }, position);
            }
        });
        self.function.mark(missing);
    }

    fn update(&mut self, to: Register, operator: Option<(&str, Position)>, value: Operand) {
        match operator.map(|(name, position)| (name, Builtin::named(name), position)) {
            None => self.function.copy(to, value),
            Some((_, Builtin::Add, position)) => self.function.emit(Op::AddTo { to, amount: value }, position),
            Some((_, operator, position)) if operator.group() == Group::Arithmetic => {
                self.function.emit(Op::Binary { operator, to, left: to.into(), right: value }, position)
            }
            Some((name, _, position)) => {
                self.named_builtin(name, &[to.into(), value], false, to, Purpose::Value, position)
            }
        }
    }
}
