//! The loop that takes a run's steps.
//!
//! Most steps meet plain values, and are done in `hurry`. Any other goes to `step`, which may fail in
//! order to fork or to pause. It is then taken again, so it changes nothing until it is sure to finish.

use std::sync::Arc;

use super::primitives::comparison::compare_plainly;
use super::{Executor, Machine, Stop};
use crate::chance::Number;
use crate::compile::{Builtin, Code, FunctionId, List, Map, Op, Operand, Purpose, Register, Value};
use crate::syntax::{Cause, Problem, Result};

/// The innermost frame's code, and where its registers start.
#[derive(Clone, Copy)]
pub(super) struct Place<'task> {
    pub code: &'task Code,
    pub base: usize,
}

#[inline(always)]
fn calculate(operator: Builtin, left: i64, right: i64) -> Option<i64> {
    match operator {
        Builtin::Add => left.checked_add(right),
        Builtin::Subtract => left.checked_sub(right),
        Builtin::Multiply => left.checked_mul(right),
        Builtin::Divide => left.checked_div(right),
        Builtin::Remainder => left.checked_rem(right),
        Builtin::Min => Some(left.min(right)),
        Builtin::Max => Some(left.max(right)),
        _ => None,
    }
}

impl<'task> Executor<'task> {
    /// Runs until the task ends or pauses. After an error, only a fork lets it go on.
    pub fn resume(&mut self) -> Result<Stop> {
        self.run_frames().or_else(|problem| match self.question.take() {
            Some(question) => Ok(Stop::Asking(question)),
            None => Err(self.placed(problem)),
        })
    }

    fn run_frames(&mut self) -> Result<Stop> {
        let mut place = self.enter_innermost()?;
        loop {
            let op = self.hurry(place);
            if self.machine.meter.fuel < 0 {
                self.check_limits()?;
            }
            match op {
                Op::Call(call) => place = self.script_call(place, call)?,
                Op::Return { from } => match self.leave(place, *from)? {
                    Ok(caller) => place = caller,
                    Err(result) => return Ok(Stop::Returned(result)),
                },
                Op::EndAside if self.machine.stops_at_asides => {
                    self.advance();
                    return Ok(Stop::AsideEnded);
                }
                Op::Builtin(call) if let Some(callee) = self.call_with_callback(place, call)? => place = callee,
                op => {
                    self.spend(2);
                    match self.step(place, op)? {
                        Some(target) => self.innermost().step = target,
                        None => self.advance(),
                    }
                    self.chance.end_step();
                }
            }
        }
    }

    /// Takes steps for as long as they are plain, and gives the first that is not.
    #[inline(always)]
    fn hurry(&mut self, Place { code, base }: Place<'task>) -> &'task Op {
        let Machine { run, sheets, meter, stops_at_asides, .. } = &mut *self.machine;
        let (frame, registers) = (run.frames.last_mut().expect("a run has a frame"), &mut run.registers[base..]);
        let (ops, constants) = (&code.ops[..], &code.constants[..]);
        let (mut next, mut fuel) = (frame.step as usize, meter.fuel);
        let op = loop {
            let op = &ops[next];
            fuel -= 1;
            macro_rules! read {
                ($operand:expr) => {
                    $operand.read(registers, constants)
                };
            }
            macro_rules! write {
                ($to:expr, $value:expr) => {{
                    let value = $value;
                    registers[usize::from($to)].set(value);
                }};
            }
            // Every loop has a jump in it, so that is where the fuel is looked at.
            macro_rules! jump {
                ($is_taken:expr, $target:expr) => {
                    if $is_taken {
                        if fuel < 0 {
                            break op;
                        }
                        next = $target as usize;
                        continue;
                    }
                };
            }
            match *op {
                Op::Move { to, from } => write!(to, read!(from).copy()),
                Op::Jump { target } => jump!(true, target),
                Op::JumpIf { test, is, target } => match *read!(test) {
                    Value::Flag(flag) => jump!(flag == is, target),
                    _ => break op,
                },
                Op::JumpIfNothing { test, is, target } => jump!(matches!(read!(test), Value::Nothing) == is, target),
                Op::Compare { operator, left, right, is, target } => {
                    match compare_plainly(operator, read!(left), read!(right)) {
                        Some(holds) => jump!(holds == is, target),
                        None => break op,
                    }
                }
                Op::Binary { operator, to, left, right } => match (read!(left), read!(right)) {
                    (&Value::Number(left), &Value::Number(right))
                        if let Some(result) = calculate(operator, left, right) =>
                    {
                        write!(to, Value::Number(result))
                    }
                    (left, right) if let Some(holds) = compare_plainly(operator, left, right) => {
                        write!(to, Value::Flag(holds))
                    }
                    _ => break op,
                },
                Op::AddTo { to, amount } => match (&registers[usize::from(to)], read!(amount)) {
                    (&Value::Number(left), &Value::Number(right)) if let Some(sum) = left.checked_add(right) => {
                        write!(to, Value::Number(sum))
                    }
                    _ => break op,
                },
                Op::StartLoop { state } => match registers[usize::from(state)] {
                    Value::List(_) => write!(state + 1, Value::Number(0)),
                    _ => break op,
                },
                Op::NextItem { state, item, target } => {
                    let (source, place) = (&registers[usize::from(state)], &registers[usize::from(state) + 1]);
                    let (found, place) = match (source, place) {
                        _ if fuel < 0 => break op,
                        (Value::List(items), &Value::Number(place)) => {
                            (items.get(place as usize).map(Value::copy), place)
                        }
                        (&Value::Number(end), &Value::Number(place)) => {
                            ((place < end).then_some(Value::Number(place)), place)
                        }
                        _ => break op,
                    };
                    if let Some(found) = found {
                        write!(item, found);
                        write!(state + 1, Value::Number(place + 1));
                        next = target as usize;
                        continue;
                    }
                }
                Op::Field { to, from, name } => {
                    let member = &code.members[usize::from(name)];
                    let found = match *read!(from) {
                        Value::Sheet(sheet) => sheets.loaded_field(sheet, member, &run.writes),
                        Value::Map(ref map) => map.get(&member.key),
                        Value::Entry(id) => member
                            .field_of(crate::compile::Owner::kind(id.kind))
                            .map(|index| self.program.entry_field(id, index)),
                        Value::Settings => {
                            member.field_of(crate::compile::Owner::SETTINGS).map(|index| self.program.setting(index))
                        }
                        _ => None,
                    };
                    let Some(found) = found else { break op };
                    write!(to, found.copy());
                }
                Op::Item { to, from, index } => match (read!(from), read!(index)) {
                    (Value::List(items), &Value::Number(index)) if let Some(place) = items.place(index) => {
                        write!(to, items[place].copy())
                    }
                    _ => break op,
                },
                Op::ReadCell { to, cell } => match registers[usize::from(cell)] {
                    Value::Cell(cell) => write!(to, run.cells[cell].copy()),
                    _ => break op,
                },
                Op::Actor { to } => write!(to, Value::Sheet(self.context.actor)),
                Op::Scene { to } => write!(to, Value::Sheet(self.context.scene)),
                Op::EndAside if !*stops_at_asides => {}
                Op::Builtin(ref call) => match (call.builtin, call.count, read!(call.arguments[0])) {
                    (Builtin::Len, 1, Value::List(items)) => write!(call.to, Value::Number(items.len() as i64)),
                    (Builtin::IsEmpty, 1, Value::List(items)) => write!(call.to, Value::Flag(items.is_empty())),
                    (Builtin::Not, 1, &Value::Flag(flag)) => write!(call.to, Value::Flag(!flag)),
                    (Builtin::Min | Builtin::Max, 2, &Value::Number(left))
                        if let &Value::Number(right) = read!(call.arguments[1])
                            && let Some(result) = calculate(call.builtin, left, right) =>
                    {
                        write!(call.to, Value::Number(result))
                    }
                    _ => break op,
                },
                _ => break op,
            }
            next += 1;
        };
        (frame.step, meter.fuel) = (next as u32, fuel);
        op
    }

    #[inline]
    pub(super) fn innermost(&mut self) -> &mut super::run::Frame {
        self.machine.run.frames.last_mut().expect("a run has a frame")
    }

    #[inline]
    pub(super) fn advance(&mut self) {
        self.innermost().step += 1;
    }

    #[inline]
    pub(super) fn peek(&self, place: Place<'task>, operand: Operand) -> &Value {
        operand.read(&self.machine.run.registers[place.base..], &place.code.constants)
    }

    #[inline]
    pub(super) fn read(&self, place: Place<'task>, operand: impl Into<Operand>) -> Value {
        self.peek(place, operand.into()).copy()
    }

    #[inline]
    pub(super) fn register(&mut self, place: Place<'task>, register: Register) -> &mut Value {
        &mut self.machine.run.registers[place.base + usize::from(register)]
    }

    fn row(&mut self, place: Place<'task>, first: Register, count: usize) -> &mut [Value] {
        self.spend(4 + count);
        &mut self.machine.run.registers[place.base + usize::from(first)..][..count]
    }

    /// Whether a result for this purpose is never looked at.
    pub(super) fn is_unheard(&mut self, purpose: Purpose) -> bool {
        let is_narration = purpose == Purpose::Narration || purpose == Purpose::Result && self.innermost().is_narration;
        is_narration && !self.is_shown()
    }

    pub(super) fn decide_flag(&mut self, value: &Value) -> Result<bool> {
        let flag = value.as_flag().ok_or_else(|| Problem::unexpected("true or false", value.sort()))?;
        Ok(self.chance.decide(flag)? == 1)
    }

    /// Takes any step within a function, and gives where it jumps to.
    fn step(&mut self, place: Place<'task>, op: &Op) -> Result<Option<u32>> {
        let (to, result) = match *op {
            Op::Jump { target } => return Ok(Some(target)),
            Op::JumpIf { test, is, target } => {
                return Ok((self.decide_flag(&self.read(place, test))? == is).then_some(target));
            }
            Op::JumpIfNothing { test, is, target } => {
                return Ok((matches!(self.peek(place, test), Value::Nothing) == is).then_some(target));
            }
            Op::Compare { operator, left, right, is, target } => {
                let holds = self.compare(operator, &self.read(place, left), &self.read(place, right))?;
                return Ok(((self.chance.decide(holds)? == 1) == is).then_some(target));
            }
            Op::NextItem { state, item, target } => return Ok(self.next_item(place, state, item)?.then_some(target)),
            Op::StartLoop { state } => {
                let (source, start) = self.start_loop(self.read(place, state))?;
                self.register(place, state).set(source);
                (state + 1, Value::Number(start))
            }
            Op::Binary { operator, to, left, right } => (
                to,
                self.builtin(operator, operator.name(), &mut [self.read(place, left), self.read(place, right)], false)?,
            ),
            Op::AddTo { to, amount } => {
                let amount = self.read(place, amount);
                let mut values = [std::mem::take(self.register(place, to)), amount];
                let added = self.builtin(Builtin::AddTo, "+=", &mut values, false);
                self.register(place, to).set(std::mem::take(&mut values[0]));
                return added.map(|_| None);
            }
            Op::Builtin(ref call) => (call.to, self.builtin_call(place, call)?),
            Op::Field { to, from, name } => {
                (to, self.field(&self.read(place, from), &place.code.members[usize::from(name)])?)
            }
            Op::Item { to, from, index } => (to, self.item(&self.read(place, from), &self.read(place, index))?),
            Op::Take { to, from, part } => (to, self.take(place, from, part)?),
            Op::Put { into, part, from, putting } => return self.put(place, into, part, from, putting).map(|()| None),
            Op::MakeList { to, first, count } => {
                (to, List::new(self.row(place, first, count.into()).iter_mut().map(std::mem::take).collect())?.into())
            }
            Op::MakeMap { to, index } => {
                let parts = &place.code.maps[usize::from(index)];
                self.spend(4 + 2 * parts.len());
                (
                    to,
                    Map::of_sorted(parts.iter().map(|(key, part)| (key.clone(), self.read(place, *part))).collect())?
                        .into(),
                )
            }
            Op::MakeText { to, first, count, purpose } => {
                let is_unheard = self.is_unheard(purpose);
                let row = self.row(place, first, count.into());
                if is_unheard
                    && row.iter().all(|piece| !matches!(piece, Value::Pool(_) | Value::List(_) | Value::Map(_)))
                {
                    (to, Value::text(""))
                } else {
                    let mut pieces: smallvec::SmallVec<Value, 8> = row.iter().map(Value::copy).collect();
                    (to, self.builtin(Builtin::Template, "", &mut pieces, is_unheard)?)
                }
            }
            Op::MakeClosure { to, index, first, count } => {
                let captured =
                    List::new(self.row(place, first, count.into()).iter_mut().map(std::mem::take).collect())?;
                let function = FunctionId { unit: self.innermost().function.unit, index };
                (to, Value::Function(function.into(), Some(Arc::new(captured))))
            }
            Op::MakeCell { variable } => {
                let value = std::mem::take(self.register(place, variable));
                self.machine.run.cells.push(value);
                (variable, Value::Cell(self.machine.run.cells.len() - 1))
            }
            Op::WriteCell { cell, from } => {
                if let Value::Cell(cell) = self.read(place, cell) {
                    self.machine.effects += u64::from(cell < self.machine.own_cells);
                    self.machine.run.cells[cell] = self.read(place, from);
                }
                return Ok(None);
            }
            Op::CheckThis { this } if matches!(self.register(place, this), Value::Unset) => {
                return Err(Problem::invalid("`this` means nothing here").helped("give the function a parameter"));
            }
            _ => return Ok(None),
        };
        self.register(place, to).set(result);
        Ok(None)
    }

    /// What a `for` keeps of the value that it goes through, and where it starts. A range is kept as its end.
    fn start_loop(&mut self, source: Value) -> Result<(Value, i64)> {
        Ok(match self.settled(&source)? {
            Value::Range { is_inclusive, start, end } => {
                (Value::Number(end.saturating_add(is_inclusive.into())), start)
            }
            Value::Steps(steps) => (Value::Steps(steps.clone()), steps[0]),
            Value::Text(text) => {
                self.spend(text.len());
                (List::unchecked(text.chars().map(Value::Character).collect()).into(), 0)
            }
            _ => {
                return Err(
                    Problem::invalid("`for` needs a list or a range").helped("for the dice of a pool, use `.faces()`")
                );
            }
        })
    }

    /// Runs that go on together may be at different turns of the same loop.
    fn next_item(&mut self, place: Place<'task>, state: Register, item: Register) -> Result<bool> {
        let (source, turn) = (self.read(place, state), self.read(place, state + 1));
        let turn = turn.as_number().unwrap_or(Number::Known(i64::MAX));
        let (end, stride) = match &source {
            Value::List(items) => (Number::Known(items.len() as i64), 1),
            Value::Steps(steps) => (Number::Known(steps[1]), steps[2]),
            end => (end.as_number().unwrap_or(Number::Known(i64::MIN)), 1),
        };
        let goes_on = self
            .chance
            .combine([&turn, &end], |turn, end| Ok((if stride > 0 { turn < end } else { turn > end }).into()))?;
        if self.chance.decide(goes_on)? == 0 {
            return Ok(false);
        }
        let found = match &source {
            Value::List(items) => items[self.chance.decide(turn.clone())? as usize].clone(),
            _ => turn.clone().into(),
        };
        let next =
            self.chance.combine([&turn, &Number::Known(stride)], |turn, stride| Ok(turn.saturating_add(stride)))?;
        self.register(place, item).set(found);
        self.register(place, state + 1).set(next.into());
        Ok(true)
    }

    /// Points a problem at the step that it came from, and at the call that led there from another file.
    fn placed(&self, problem: Problem) -> Problem {
        if matches!(problem.cause(), Cause::Refused(_) | Cause::Cancelled | Cause::OverBudget) {
            return problem;
        }
        let mut places = self.machine.run.frames.iter().rev().enumerate().filter_map(|(depth, frame)| {
            let unit = self.task.unit(self.program, frame.function.unit);
            unit.place(frame.function.index, frame.step as usize - usize::from(depth > 0))
        });
        let was_placed = problem.place().is_some();
        let problem = self.placed_at_heading(places.next().iter().fold(problem, Problem::at));
        let is_elsewhere =
            |caller: &crate::syntax::Span| problem.place().is_some_and(|place| place.source.file != caller.source.file);
        match places.next().filter(|caller| !was_placed && is_elsewhere(caller)) {
            Some(caller) => problem.beside(&caller, "called from here"),
            None => problem,
        }
    }
}
