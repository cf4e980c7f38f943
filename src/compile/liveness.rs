//! Which registers will be read again. Runs that differ only in the others are the same run.

use super::code::{Code, Op, Operand, Part, Register, Target};

/// The registers of a function that may still be read. Those past the first 128 always count.
#[derive(Clone, Copy)]
pub struct Live(u128);

impl Live {
    #[inline]
    pub fn has(self, register: usize) -> bool {
        register >= 128 || self.0 >> register & 1 == 1
    }
}

fn bit(operand: impl Into<Operand>) -> u128 {
    operand.into().register().and_then(|register| 1_u128.checked_shl(register as u32)).unwrap_or(0)
}

fn bits(first: Register, count: usize) -> u128 {
    (first..).take(count.min(128)).fold(0, |all, register| all | bit(register))
}

impl Code {
    /// Just before the step at `index`.
    pub fn live_at(&self, index: usize) -> Live {
        Live(self.live.get_or_init(|| self.liveness())[index])
    }

    /// While the call just before `index` is running, which will fill `result`.
    pub fn live_during_call(&self, index: usize, result: Register) -> Live {
        Live(self.live_at(index).0 & !bit(result))
    }

    fn liveness(&self) -> Vec<u128> {
        let (mut live, mut has_changed) = (vec![0; self.ops.len() + 1], true);
        while std::mem::take(&mut has_changed) {
            for (index, op) in self.ops.iter().enumerate().rev() {
                let (read, written) = self.effect(op);
                let after = match *op {
                    Op::Return { .. } => 0,
                    Op::Jump { target } => live[target as usize],
                    Op::JumpIf { target, .. } | Op::JumpIfNothing { target, .. } | Op::Compare { target, .. } => {
                        live[target as usize] | live[index + 1]
                    }
                    Op::NextItem { target, item, .. } => live[target as usize] & !bit(item) | live[index + 1],
                    _ => live[index + 1],
                };
                let before = after & !written | read;
                has_changed |= std::mem::replace(&mut live[index], before) != before;
            }
        }
        live
    }

    /// The registers that a step reads, and those that it always writes.
    fn effect(&self, op: &Op) -> (u128, u128) {
        let of_part = |part: Part| if let Part::Indexed(index) = part { bit(index) } else { 0 };
        match *op {
            Op::Move { to, from } | Op::Field { to, from, .. } => (bit(from), bit(to)),
            Op::Binary { to, left, right, .. } | Op::Item { to, from: left, index: right } => {
                (bit(left) | bit(right), bit(to))
            }
            Op::AddTo { to, amount } => (bit(to) | bit(amount), 0),
            Op::Jump { .. } | Op::EndAside => (0, 0),
            Op::JumpIf { test, .. } | Op::JumpIfNothing { test, .. } => (bit(test), 0),
            Op::Compare { left, right, .. } => (bit(left) | bit(right), 0),
            Op::StartLoop { state } => (bit(state), bit(state + 1)),
            Op::StartWalk { state, from, source, result, .. } => {
                (bit(from), bits(state, 2) | result.map_or(0, |result| bit(result) | bit(source)))
            }
            Op::EndWalk { source, result, .. } => (bit(source) | bit(result), 0),
            Op::Push { list, item } => (bit(list) | bit(item), 0),
            Op::NextItem { state, .. } => (bits(state, 2), 0),
            Op::Take { to, from, part } => (bit(from) | of_part(part), bit(to)),
            Op::Put { into, part, from, .. } => (bit(into) | of_part(part) | bit(from), 0),
            Op::MakeList { to, first, count }
            | Op::MakeText { to, first, count, .. }
            | Op::MakeClosure { to, first, count, .. } => (bits(first, count.into()), bit(to)),
            Op::MakeMap { to, index } => {
                (self.maps[usize::from(index)].iter().fold(0, |all, (_, part)| all | bit(*part)), bit(to))
            }
            Op::MakeCell { variable: register } | Op::CheckThis { this: register } => (bit(register), 0),
            Op::ReadCell { to, cell } => (bit(cell), bit(to)),
            Op::WriteCell { cell, from } => (bit(cell) | bit(from), 0),
            Op::Actor { to } | Op::Scene { to } => (0, bit(to)),
            Op::Builtin(call) => {
                (call.arguments[..call.count.into()].iter().fold(0, |all, &argument| all | bit(argument)), bit(call.to))
            }
            Op::Call(call) => {
                let function =
                    if let Target::Value(value) | Target::Callback(value) = call.target { bit(value) } else { 0 };
                (bits(call.arguments, call.count.into()) | call.this.map_or(0, bit) | function, bit(call.to))
            }
            Op::Return { from } => {
                (bit(from) | if self.changes_this { bit(self.parameters as Register) } else { 0 }, 0)
            }
        }
    }
}
