//! All that one run of a script has, and how it is copied for a fork.

use smallvec::SmallVec;

use super::{Executor, Machine};
use crate::chance::DeckInPlay;
use crate::compile::{Aside, FunctionId, List, Map, Register, Shared, Value};
use crate::diagnostic::Result;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Run {
    /// The functions that are running, innermost last.
    pub(super) frames: Vec<Frame>,
    pub(super) registers: Vec<Value>,
    pub(super) cells: Vec<Value>,
    /// The fields that have been written, by their slots.
    pub(super) writes: Vec<(u32, Value)>,
    /// Each with its sheet and field, until a shuffle puts another in its place.
    pub(super) decks: Vec<(Option<(usize, usize)>, DeckInPlay)>,
    /// The index of the parameter of each question that has taken an answer from a list on the line.
    pub(super) answered: SmallVec<u32, 4>,
    /// Whether the command has thrown anything, after which it cannot refuse.
    pub(super) has_thrown: bool,
    /// The caller's own values, which fork and merge with the rest.
    pub held: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Frame {
    pub function: FunctionId,
    /// The index of the step to take next.
    pub step: u32,
    /// Where its registers start.
    pub base: u32,
    /// The caller's registers for the result, and for `this` if that changes.
    pub result: Register,
    pub this: Option<Register>,
    /// Whether the result is only read out.
    pub is_narration: bool,
}

/// An aside in one of a run's frames.
#[derive(Clone, Copy)]
pub struct AsidePlace {
    frame: usize,
    aside: Aside,
}

/// The value with `change` made to each part of it that `enters` leads to; `None` if that is the same value.
pub(super) fn rewritten(
    value: &Value,
    enters: &impl Fn(&Value) -> bool,
    change: &mut impl FnMut(&Value) -> Option<Value>,
) -> Option<Value> {
    if !enters(value) {
        return None;
    }
    let mut of_list = |list: &List| {
        let mut items: Option<Vec<Value>> = None;
        for (index, item) in list.iter().enumerate() {
            if let Some(item) = rewritten(item, enters, change) {
                items.get_or_insert_with(|| list.to_vec())[index].set(item);
            }
        }
        items.map(|items| Shared::new(List::unchecked(items)))
    };
    match value {
        Value::List(list) => of_list(list).map(Value::List),
        Value::Function(callee, Some(captured)) => {
            of_list(captured).map(|captured| Value::Function(*callee, Some(captured)))
        }
        Value::Deferred(builtin, arguments) => of_list(arguments).map(|arguments| Value::Deferred(*builtin, arguments)),
        Value::Map(map) => {
            let mut parts: Option<Vec<_>> = None;
            for (index, (_, part)) in map.iter().enumerate() {
                if let Some(part) = rewritten(part, enters, change) {
                    parts.get_or_insert_with(|| map.to_vec())[index].1.set(part);
                }
            }
            parts.map(|parts| Map::unchecked(parts).into())
        }
        _ => change(value),
    }
}

impl Run {
    pub(super) fn clear(&mut self) {
        self.end_command();
        self.registers.clear();
        self.held.clear();
        self.forget_sheets();
    }

    /// Drops what lasts for one command.
    pub fn end_command(&mut self) {
        self.frames.clear();
        self.cells.clear();
        self.answered.clear();
        self.has_thrown = false;
    }

    pub(super) fn forget_sheets(&mut self) {
        self.writes.clear();
        self.decks.clear();
    }

    pub fn has_thrown(&self) -> bool {
        self.has_thrown
    }

    /// How many variables have been shared with closures.
    pub fn cells(&self) -> usize {
        self.cells.len()
    }

    #[inline(always)]
    pub(super) fn make_room(&mut self, registers: usize) {
        if self.registers.len() < registers {
            self.registers.resize_with(registers.max(32), Value::default);
        }
    }

    pub fn is_running(&self) -> bool {
        !self.frames.is_empty()
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &Value> {
        self.registers.iter().chain(&self.cells).chain(self.writes.iter().map(|(_, value)| value)).chain(&self.held)
    }

    /// How many values it holds, not counting their parts.
    pub fn len(&self) -> usize {
        self.registers.len() + self.cells.len() + self.writes.len() + self.held.len() + 4 * self.decks.len()
    }

    /// Roughly the memory that it takes with so many cases.
    pub fn bytes(&self, cases: usize) -> usize {
        let column = if cases > 1 { size_of::<i64>() * cases } else { 0 };
        let bytes = |size: crate::compile::Size| size.bytes + column * size.loose as usize;
        self.values().map(Value::size).map(bytes).sum::<usize>() + 200 * self.decks.len() + 32 * self.frames.len()
    }

    /// Makes `change` to every part that is loose.
    pub(super) fn rewrite(&mut self, mut change: impl FnMut(&Value) -> Option<Value>) {
        let writes = self.writes.iter_mut().map(|(_, value)| value);
        for value in self.registers.iter_mut().chain(&mut self.cells).chain(writes).chain(&mut self.held) {
            if let Some(changed) = rewritten(value, &Value::is_loose, &mut change) {
                value.set(changed);
            }
        }
    }

    /// Keeps the cases at these indexes. Gives how many numbers had to follow.
    pub fn select(&mut self, cases: &[u32]) -> usize {
        // One number is often in several places, as in a variable and in the facts.
        let (mut recent, mut count) = (SmallVec::<(crate::chance::Column, _), 8>::new(), 0);
        self.rewrite(|value| {
            let (Value::Undecided(column) | Value::UndecidedFlag(column)) = value else { return None };
            let known = recent.iter().find(|(other, _)| other.as_ptr() == column.as_ptr());
            let number = known.map(|(_, number)| Clone::clone(number)).unwrap_or_else(|| {
                let number: crate::chance::Number = column.select(cases);
                recent.extend((recent.len() < 8).then(|| (column.clone(), number.clone())));
                count += 1;
                number
            });
            Some(if matches!(value, Value::Undecided(_)) { number.into() } else { Value::flag(number) })
        });
        count
    }
}

impl Machine {
    /// Takes the run out of the machine.
    pub fn take_run(&mut self) -> Run {
        std::mem::take(&mut self.run)
    }
}

impl Executor<'_> {
    /// Drops the variables that will not be read again.
    pub fn drop_dead_variables(&mut self) -> Result<()> {
        let mut end = 0;
        for index in 0..self.machine.run.frames.len() {
            let (frame, callee) = (self.machine.run.frames[index], self.machine.run.frames.get(index + 1).copied());
            let (code, step, base) = (self.code(frame.function)?, frame.step as usize, frame.base as usize);
            let live = callee.map_or_else(|| code.live_at(step), |callee| code.live_during_call(step, callee.result));
            let registers = &mut self.machine.run.registers;
            end = callee.map_or(base + code.registers, |callee| callee.base as usize).min(registers.len());
            for (register, value) in registers[base.min(end)..end].iter_mut().enumerate() {
                if !live.has(register) {
                    value.set(Value::Nothing);
                }
            }
        }
        let registers = &mut self.machine.run.registers;
        registers.truncate(end);
        while registers.pop_if(|last| matches!(last, Value::Nothing)).is_some() {}
        Ok(())
    }

    /// The outermost aside that the run is in.
    pub fn aside(&self) -> Option<AsidePlace> {
        let frames = &self.machine.run.frames;
        frames.iter().enumerate().find_map(|(index, frame)| {
            // A caller's step is the one after its call.
            let step = frame.step - u32::from(index + 1 < frames.len());
            let mut asides = self.code(frame.function).ok()?.asides.iter();
            asides
                .rfind(|aside| (aside.start..aside.end).contains(&step))
                .map(|&aside| AsidePlace { frame: index, aside })
        })
    }

    /// If the run has just ended this aside, its result with an example for whatever is undecided.
    pub fn aside_result(&mut self, place: AsidePlace) -> Option<Value> {
        let run = &self.machine.run;
        let frame =
            run.frames.last().filter(|frame| run.frames.len() == place.frame + 1 && frame.step == place.aside.end)?;
        Some(super::convert::example(&run.registers[frame.base as usize + usize::from(place.aside.result)]))
    }

    /// Goes on from the end of an aside that the run is in, as if that had given `result`.
    pub fn skip_aside(&mut self, place: AsidePlace, result: Value) {
        let run = &mut self.machine.run;
        run.frames.truncate(place.frame + 1);
        run.frames[place.frame].step = place.aside.end;
        let register = run.frames[place.frame].base as usize + usize::from(place.aside.result);
        run.registers.resize(register, Value::Nothing);
        run.registers.push(result);
    }
}
