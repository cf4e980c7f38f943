//! What a script holds in a variable. Every value is cheap to copy: a large one is shared until it
//! is changed.

use std::sync::Arc;

use ecow::EcoString;
use ordered_float::OrderedFloat;

use super::{Builtin, List, Map, Size};
use crate::chance::{Column, Number, Pool};
use crate::rulebook::EntryId;

/// It has no weak count, which makes it quick to tell whether a list can be changed in place.
pub type Shared<T> = triomphe::Arc<T>;

const _: () = assert!(size_of::<Value>() <= 24);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Value {
    #[default]
    Nothing,
    Flag(bool),
    Number(i64),
    Decimal(OrderedFloat<f64>),
    Character(char),
    /// The number that a choice such as `2 | 4 | many` holds, which may be compared with its words.
    ChosenNumber(i64),
    Range {
        is_inclusive: bool,
        start: i64,
        end: i64,
    },
    /// By its index in the world.
    Sheet(usize),
    Entry(EntryId),
    Settings,
    /// The sheet and the index of the field that holds it.
    Deck(usize, usize),
    /// The index of a deck in play, and of a card that was drawn from it.
    Card(usize, usize),
    /// Where a variable is kept that a closure shares.
    Cell(usize),
    /// Stands for the number or flag at this place in a row, in a run that has been stored.
    Blank {
        is_flag: bool,
        place: usize,
    },
    /// A field that has not been read yet, or `this` where there is none.
    Unset,
    // Those from here on own memory.
    Text(EcoString),
    /// Whether a choice has numbers among its options too, and its word, which equals its name in any case.
    Choice(bool, EcoString),
    List(Shared<List>),
    Map(Shared<Map>),
    /// With the variables that it captured.
    Function(Callee, Option<Shared<List>>),
    /// The start, end and step of `range(…)`.
    Steps(Arc<[i64; 3]>),
    Pool(Arc<Pool>),
    /// A number that differs between the cases that odds follow.
    Undecided(Column),
    /// Likewise a flag, as 0 or 1.
    UndecidedFlag(Column),
    /// The text that a function will make of values that are undecided, if anything reads it.
    Deferred(Builtin, Shared<List>),
}

/// One of the functions that were compiled together: 0 for the written one, and then its closures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId {
    pub unit: u32,
    pub index: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Callee {
    Code(u16, u32),
    /// Whichever definition of the game's function applies when it is called.
    Game(u32),
    /// The built-in function whose name is the one thing captured.
    Library,
}

impl From<FunctionId> for Callee {
    fn from(id: FunctionId) -> Self {
        Self::Code(id.index, id.unit)
    }
}

impl Value {
    pub fn text(text: impl Into<EcoString>) -> Self {
        Self::Text(text.into())
    }

    /// Whether dropping it does nothing.
    #[inline(always)]
    pub fn is_inline(&self) -> bool {
        !matches!(
            self,
            Self::Text(_)
                | Self::Choice(_, _)
                | Self::List(_)
                | Self::Map(_)
                | Self::Function(..)
                | Self::Steps(_)
                | Self::Pool(_)
                | Self::Undecided(_)
                | Self::UndecidedFlag(_)
                | Self::Deferred(..)
        )
    }

    /// An assignment that spares most values the call that drops them.
    #[inline(always)]
    pub fn set(&mut self, value: Self) {
        match self {
            _ if self.is_inline() => {}
            Self::Text(text) | Self::Choice(_, text) if text.is_inline() => {}
            _ => self.clear(),
        }
        std::mem::forget(std::mem::replace(self, value));
    }

    #[inline(never)]
    fn clear(&mut self) {
        *self = Self::Nothing;
    }

    /// Lets go of what these registers share. Left there, it would make its other holders copy it to change it.
    #[inline(always)]
    pub fn release(registers: &mut [Self]) {
        registers.iter_mut().filter(|value| !value.is_inline()).for_each(|value| value.set(Self::Nothing));
    }

    /// A clone that spares the commonest values a call.
    #[inline(always)]
    pub fn copy(&self) -> Self {
        match *self {
            Self::Number(number) => Self::Number(number),
            Self::Sheet(sheet) => Self::Sheet(sheet),
            _ => self.clone(),
        }
    }

    #[inline]
    pub fn as_text(&self) -> Option<&EcoString> {
        if let Self::Text(text) | Self::Choice(_, text) = self { Some(text) } else { None }
    }

    #[inline]
    pub fn as_number(&self) -> Option<Number> {
        match self {
            Self::Number(number) | Self::ChosenNumber(number) => Some(Number::Known(*number)),
            Self::Undecided(column) => Some(Number::Undecided(column.clone())),
            _ => None,
        }
    }

    /// A flag as 0 or 1.
    pub fn as_flag(&self) -> Option<Number> {
        match self {
            Self::Flag(flag) => Some(Number::Known((*flag).into())),
            Self::UndecidedFlag(column) => Some(Number::Undecided(column.clone())),
            _ => None,
        }
    }

    pub fn flag(number: Number) -> Self {
        match number {
            Number::Known(value) => Self::Flag(value != 0),
            Number::Undecided(column) => Self::UndecidedFlag(column),
        }
    }

    #[inline(always)]
    pub fn size(&self) -> Size {
        match self {
            Self::Nothing | Self::Flag(_) | Self::Number(_) | Self::Sheet(_) | Self::Entry(_) => Size::of_bytes(0),
            _ => self.size_in_full(),
        }
    }

    fn size_in_full(&self) -> Size {
        match self {
            Self::Text(text) | Self::Choice(_, text) => Size::of_bytes(text.len()),
            Self::List(list) | Self::Function(_, Some(list)) => list.size(),
            Self::Map(map) => map.size(),
            Self::Deferred(_, list) => list.size().loosened(),
            Self::Pool(pool) if pool.is_undecided() => Size::of_bytes(150 * pool.weight()).loosened(),
            Self::Pool(pool) => Size::of_bytes(150 * pool.weight() + 8 * pool.known_faces()),
            Self::Undecided(_) | Self::UndecidedFlag(_) | Self::Card(..) | Self::Cell(_) | Self::Blank { .. } => {
                Size::of_bytes(0).loosened()
            }
            _ => Size::of_bytes(0),
        }
    }

    /// Whether it, or a part of it, is undecided or lies elsewhere in its run.
    #[inline]
    pub fn is_loose(&self) -> bool {
        self.size().loose > 0
    }

    /// What sort of value it is, in a player's words.
    pub fn sort(&self) -> &'static str {
        match self {
            Self::Nothing | Self::Unset | Self::Cell(_) | Self::Blank { .. } => "nothing",
            Self::Flag(_) | Self::UndecidedFlag(_) => "true or false",
            Self::Number(_) | Self::ChosenNumber(_) | Self::Undecided(_) => "a whole number",
            Self::Decimal(_) => "a decimal",
            Self::Character(_) | Self::Text(_) | Self::Choice(_, _) | Self::Deferred(..) => "text",
            Self::Range { .. } | Self::Steps(_) => "a range",
            Self::Sheet(_) => "a sheet",
            Self::Entry(_) => "an entry",
            Self::Settings => "the settings",
            Self::Deck(..) => "a deck",
            Self::Card(..) => "a card",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
            Self::Function(..) => "a function",
            Self::Pool(_) => "a pool",
        }
    }

    /// What `type_of` gives, which for Rhai's own types is Rhai's name.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Nothing | Self::Unset | Self::Cell(_) | Self::Blank { .. } => "()",
            Self::Flag(_) | Self::UndecidedFlag(_) => "bool",
            Self::Number(_) | Self::ChosenNumber(_) | Self::Undecided(_) => "i64",
            Self::Decimal(_) => "f64",
            Self::Character(_) => "char",
            Self::Text(_) | Self::Choice(_, _) | Self::Deferred(..) => "string",
            Self::Range { is_inclusive: true, .. } => "range=",
            Self::Range { .. } | Self::Steps(_) => "range",
            Self::Sheet(_) => "sheet",
            Self::Entry(_) => "entry",
            Self::Settings => "settings",
            Self::Deck(..) => "deck",
            Self::Card(..) => "card",
            Self::List(_) => "array",
            Self::Map(_) => "map",
            Self::Function(..) => "Fn",
            Self::Pool(_) => "pool",
        }
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        match number {
            Number::Known(value) => Self::Number(value),
            Number::Undecided(column) => Self::Undecided(column),
        }
    }
}

impl From<List> for Value {
    fn from(list: List) -> Self {
        Self::List(Shared::new(list))
    }
}

impl From<Map> for Value {
    fn from(map: Map) -> Self {
        Self::Map(Shared::new(map))
    }
}
