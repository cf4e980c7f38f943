//! One function's code while it is written: its registers, constants and labels.

use rhai::Position;
use rustc_hash::FxHashMap;

use crate::compile::Value;
use crate::compile::code::{Code, Op, Operand, Register};
use crate::diagnostic::Limit;

/// A place in the code that may not have been reached yet.
pub(super) type Label = u32;

pub(super) struct Loop {
    pub next: Label,
    pub end: Label,
    /// Where the value of a `break` goes.
    pub result: Option<Register>,
    /// Whether it is the body of a closure that has become a loop, which a `return` leaves.
    pub is_closure: bool,
}

/// How far some code reaches outside itself.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// The lowest register of a variable that it changes.
    pub register: usize,
    /// How many loops are around the outermost one that it leaves, counting that; 0 for a `return`.
    pub loops: usize,
}

impl Default for Reach {
    fn default() -> Self {
        Self { register: usize::MAX, loops: usize::MAX }
    }
}

#[derive(Default)]
pub(super) struct Builder<'tree> {
    /// Its place in its unit.
    pub index: u16,
    pub code: Code,
    /// The variables in scope, innermost last, each with its number and its register.
    pub scope: Vec<(&'tree str, usize, Register)>,
    /// The numbers of the outer variables that it uses.
    pub captured: Vec<usize>,
    pub loops: Vec<Loop>,
    pub reach: Reach,
    /// The registers from here on are free.
    pub top: usize,
    labels: Vec<u32>,
    constants: FxHashMap<Value, Operand>,
}

impl Builder<'_> {
    pub fn new(index: u16) -> Self {
        Self { index, ..Self::default() }
    }

    pub fn is_too_large(&self) -> bool {
        let Code { ops, registers, constants, members, maps, .. } = &self.code;
        let most = (*registers).max(constants.len()).max(members.len()).max(maps.len());
        most.max(ops.len() / 8) > Limit::FunctionSize.most()
    }

    /// The first of so many registers in a row. They are freed by setting `top` back.
    pub fn allocate(&mut self, count: usize) -> Register {
        let first = self.top.min(Operand::MOST - 1);
        self.top += count;
        self.code.registers = self.code.registers.max(self.top);
        first as Register
    }

    pub fn this(&self) -> Register {
        self.code.parameters as Register
    }

    pub fn constant(&mut self, value: Value) -> Operand {
        *self.constants.entry(value).or_insert_with_key(|value| {
            self.code.constants.push(value.clone());
            Operand::constant(self.code.constants.len() - 1)
        })
    }

    pub fn emit(&mut self, op: Op, position: Position) {
        self.code.ops.push(op);
        self.code.positions.push(position);
    }

    pub fn copy(&mut self, to: Register, from: impl Into<Operand>) {
        let from = from.into();
        if from != to.into() {
            self.emit(Op::Move { to, from }, Position::NONE);
        }
    }

    pub fn set(&mut self, to: Option<Register>, value: Value) {
        if let Some(to) = to {
            let from = self.constant(value);
            self.copy(to, from);
        }
    }

    pub fn jump(&mut self, target: Label, position: Position) {
        self.emit(Op::Jump { target }, position);
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(0);
        self.labels.len() as Label - 1
    }

    pub fn here(&self) -> u32 {
        self.code.ops.len() as u32
    }

    /// Puts a label at the next step.
    pub fn mark(&mut self, label: Label) {
        self.labels[label as usize] = self.here();
    }

    pub fn finish(&mut self) -> Code {
        let mut code = std::mem::take(&mut self.code);
        for op in &mut code.ops {
            if let Op::Jump { target }
            | Op::JumpIf { target, .. }
            | Op::JumpIfNothing { target, .. }
            | Op::Compare { target, .. }
            | Op::NextItem { target, .. } = op
            {
                *target = self.labels[*target as usize];
            }
        }
        // Most functions end with an `if`, and need not go through the jump and the copy after it.
        for index in (0..code.ops.len()).rev() {
            code.ops[index] = match (code.ops[index], code.ops.get(index + 1)) {
                (Op::Jump { target }, _) if let end @ Op::Return { .. } = code.ops[target as usize] => end,
                (Op::Move { to, from }, Some(Op::Return { from: result }))
                    if *result == to.into() && usize::from(to) != code.parameters =>
                {
                    Op::Return { from }
                }
                (op, _) => op,
            };
        }
        code
    }
}
