//! Resolved code: steps on numbered registers, with every name looked up already.

use std::sync::{Arc, OnceLock};

use rhai::Position;

use super::{Builtin, Key, Value};
use crate::rulebook::Rulebook;

/// A variable or a value in passing, counted from the start of its function's frame.
pub type Register = u16;

/// A register, or one of the function's constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand(u16);

impl Operand {
    /// How many registers, or constants, one function may have.
    pub const MOST: usize = 1 << 15;

    pub(super) fn constant(index: usize) -> Self {
        Self((Self::MOST + index % Self::MOST) as u16)
    }

    #[inline(always)]
    pub fn register(self) -> Option<usize> {
        Some(usize::from(self.0)).filter(|&index| index < Self::MOST)
    }

    #[inline(always)]
    pub fn read<'values>(self, registers: &'values [Value], constants: &'values [Value]) -> &'values Value {
        let values = if usize::from(self.0) < Self::MOST { registers } else { constants };
        &values[usize::from(self.0) % Self::MOST]
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self(register)
    }
}

/// What becomes of a result. Odds need not make text that is only read out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Value,
    Narration,
    /// It is the function's result, so the caller knows.
    Result,
}

/// A part of a value: by the index of a name after a dot, or by what is in square brackets.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    Named(u16),
    Indexed(Operand),
}

/// Why a part is put into a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Putting {
    Assignment,
    /// It was taken out to be changed, and the change is all that the statement is for.
    Change,
    /// It was taken out for a call that may have changed it, and whose result is used.
    Return,
}

/// Which function a call goes to.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// By its index among the rulebook's functions.
    Definition(u32),
    /// The newest that applies of the definitions under this one.
    Under(u32),
    /// The next entry's answer to the same hook as this definition, if there is one.
    Beside(u32),
    /// The newest that applies of all the definitions of a name.
    Newest(u32),
    Value(Operand),
    /// A callback, which is given as many of the arguments as it takes.
    Callback(Operand),
}

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub target: Target,
    pub to: Register,
    /// The first of them. The callee's frame starts here.
    pub arguments: Register,
    pub count: u16,
    /// What is before the dot. It gets back whatever `this` is at the end.
    pub this: Option<Register>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug)]
pub struct BuiltinCall {
    pub builtin: Builtin,
    /// The constant that holds its name.
    pub name: Operand,
    pub to: Register,
    pub arguments: [Operand; 4],
    pub count: u8,
    /// Whether the first argument is a register that gets back whatever the function makes of it.
    pub changes: bool,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Op {
    Move {
        to: Register,
        from: Operand,
    },
    Binary {
        operator: Builtin,
        to: Register,
        left: Operand,
        right: Operand,
    },
    /// `+=`, which grows a list, a map or text where it is.
    AddTo {
        to: Register,
        amount: Operand,
    },
    Jump {
        target: u32,
    },
    JumpIf {
        test: Operand,
        is: bool,
        target: u32,
    },
    JumpIfNothing {
        test: Operand,
        is: bool,
        target: u32,
    },
    Compare {
        operator: Builtin,
        left: Operand,
        right: Operand,
        is: bool,
        target: u32,
    },
    /// Turns what a `for` goes through into its state, in this register and the next.
    StartLoop {
        state: Register,
    },
    /// Goes to `target` with the next item, if there is one.
    NextItem {
        state: Register,
        item: Register,
        target: u32,
    },
    /// Starts a loop that stands for a call of `builtin` with a closure, and the list that it fills.
    /// `source` keeps what it goes through, if that is a map.
    StartWalk {
        builtin: Builtin,
        state: Register,
        from: Operand,
        source: Register,
        result: Option<Register>,
    },
    /// Makes a map again of a list that came from one.
    EndWalk {
        builtin: Builtin,
        source: Register,
        result: Register,
    },
    Push {
        list: Register,
        item: Operand,
    },
    Field {
        to: Register,
        from: Operand,
        name: u16,
    },
    Item {
        to: Register,
        from: Operand,
        index: Operand,
    },
    /// Reads a part that is about to be changed, and leaves a gap so that it is not copied.
    Take {
        to: Register,
        from: Register,
        part: Part,
    },
    Put {
        into: Register,
        part: Part,
        from: Operand,
        putting: Putting,
    },
    MakeList {
        to: Register,
        first: Register,
        count: u16,
    },
    /// By its index among those that are written out.
    MakeMap {
        to: Register,
        index: u16,
    },
    MakeText {
        to: Register,
        first: Register,
        count: u16,
        purpose: Purpose,
    },
    MakeClosure {
        to: Register,
        index: u16,
        first: Register,
        count: u16,
    },
    /// Moves a variable into a cell of its own.
    MakeCell {
        variable: Register,
    },
    ReadCell {
        to: Register,
        cell: Register,
    },
    WriteCell {
        cell: Register,
        from: Operand,
    },
    /// Fails where `this` means nothing.
    CheckThis {
        this: Register,
    },
    Actor {
        to: Register,
    },
    Scene {
        to: Register,
    },
    Builtin(BuiltinCall),
    Call(Call),
    Return {
        from: Operand,
    },
    /// The last step of an aside.
    EndAside,
}

/// Each list of fields that has a name, in order, with the field's index in it.
pub(super) type Fields = Arc<[(Owner, u32)]>;

/// A name after a dot.
#[derive(Debug)]
pub struct Member {
    pub key: Key,
    pub(super) fields: Fields,
    /// What it gives where it is the name of a property, such as `len`, and not of a field.
    pub property: Builtin,
}

/// One of a rulebook's lists of fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner(u32);

impl Owner {
    pub const SCENE: Self = Self(0);
    pub const SETTINGS: Self = Self(1);
    /// Of a sheet that the rules no longer have.
    pub const NONE: Self = Self(u32::MAX);

    pub fn sheet(index: usize) -> Self {
        Self(2 + 2 * index as u32)
    }

    pub fn kind(index: usize) -> Self {
        Self(3 + 2 * index as u32)
    }

    pub fn shape(self, rules: &Rulebook) -> Option<&crate::rulebook::Shape> {
        match self.0 {
            0 => Some(&rules.scene),
            1 => Some(&rules.settings),
            index => {
                [&rules.sheets, &rules.kinds][index as usize % 2].get_index(index as usize / 2 - 1).map(|found| found.1)
            }
        }
    }
}

impl Member {
    #[inline]
    pub fn field_of(&self, owner: Owner) -> Option<usize> {
        match *self.fields {
            [(first, index), ..] if first == owner => Some(index as usize),
            _ => {
                self.fields.binary_search_by_key(&owner, |(owner, _)| *owner).ok().map(|at| self.fields[at].1 as usize)
            }
        }
    }
}

/// Steps that work out something that is only shown, and that change no variable outside themselves.
/// If they change nothing else either, odds follow them only to find errors.
#[derive(Clone, Copy, Debug)]
pub struct Aside {
    pub start: u32,
    /// Just after its `EndAside`.
    pub end: u32,
    pub result: Register,
}

/// One function or closure. Its registers start with its parameters, then `this`, then what it captured.
#[derive(Debug, Default)]
pub struct Code {
    pub ops: Vec<Op>,
    pub(super) positions: Vec<Position>,
    pub constants: Vec<Value>,
    pub members: Vec<Member>,
    /// For each map that is written out, its parts in order of key.
    pub maps: Vec<Vec<(Key, Operand)>>,
    pub asides: Vec<Aside>,
    pub parameters: usize,
    pub registers: usize,
    pub uses_this: bool,
    pub changes_this: bool,
    /// Whether it has no statements, as a hook has none.
    pub(super) is_empty: bool,
    pub(super) live: OnceLock<Vec<u128>>,
}
