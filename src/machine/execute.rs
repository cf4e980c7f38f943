//! The loop that takes a run's steps.
//!
//! Most steps meet plain values, and are done in `hurry.rs`. Any other goes to `step`, which may fail in
//! order to fork or to pause. It is then taken again, so it changes nothing until it is sure to finish.

use super::summaries::Recalled;
use super::{Executor, Stop};
use crate::chance::Number;
use crate::compile::{Builtin, Code, FunctionId, Key, List, Map, Op, Operand, Purpose, Register, Shared, Value};
use crate::diagnostic::{Cause, Problem, Result, ScriptMistake};

/// The innermost frame's code, and where its registers start.
#[derive(Clone, Copy)]
pub(super) struct Place<'task> {
    pub code: &'task Code,
    pub base: usize,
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
            let op;
            (place, op) = self.hurry(place);
            if self.machine.meter.fuel < 0 {
                self.check_limits()?;
            }
            match op {
                Op::Call(call) => match self.recall(place, call)? {
                    Recalled::Nothing => place = self.script_call(place, call)?,
                    Recalled::Wanted(wanted) => return Ok(Stop::Summarising(wanted)),
                    Recalled::Result(result) => {
                        self.register(place, call.to).set(result);
                        self.advance();
                        self.chance.end_step();
                    }
                },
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
            Op::StartWalk { builtin, state, from, source, result } => {
                let whole = self.read(place, from);
                let (Value::Map(parts), Some(result)) = (&whole, result) else {
                    return Err(Problem::from(ScriptMistake::WrongReceiver {
                        name: builtin.name().to_string(),
                        given: whole.sort().to_string(),
                    }));
                };
                // A function of one value is given the keys of a map.
                let keys = List::unchecked(parts.iter().map(|(key, _)| Value::text(key.text.clone())).collect());
                self.spend(4 * keys.len());
                self.register(place, state).set(keys.into());
                self.register(place, state + 1).set(Value::Number(0));
                self.register(place, result).set(List::with_room(0).into());
                (source, whole)
            }
            Op::EndWalk { builtin, source, result } => {
                let (Value::Map(parts), Value::List(items)) = (self.read(place, source), self.read(place, result))
                else {
                    return Ok(None);
                };
                let mut items = items.iter().peekable();
                let part = |(key, part): &(Key, Value)| match builtin {
                    Builtin::Map => Some((key.clone(), items.next()?.clone())),
                    _ => items.next_if(|kept| kept.as_text() == Some(&key.text)).map(|_| (key.clone(), part.clone())),
                };
                (result, Map::of_sorted(parts.iter().filter_map(part).collect())?.into())
            }
            Op::Push { list, item } => {
                let item = self.read(place, item);
                let mut values = [std::mem::take(self.register(place, list)), item];
                let pushed = self.builtin(Builtin::Push, "push", &mut values, false);
                std::mem::swap(self.register(place, list), &mut values[0]);
                return pushed.map(|_| None);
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
                let (first, count) = (place.base + usize::from(first), usize::from(count));
                self.spend(4 + count);
                // The pieces are lent in place, since a fork needs them again.
                let mut registers = std::mem::take(&mut self.machine.run.registers);
                let text = self.builtin(Builtin::Template, "", &mut registers[first..][..count], is_unheard);
                self.machine.run.registers = registers;
                (to, text?)
            }
            Op::MakeClosure { to, index, first, count } => {
                let captured =
                    List::new(self.row(place, first, count.into()).iter_mut().map(std::mem::take).collect())?;
                let function = FunctionId { unit: self.innermost().function.unit, index };
                (to, Value::Function(function.into(), Some(Shared::new(captured))))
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
                return Err(Problem::from(ScriptMistake::NoThis).helped("give the function a parameter"));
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
                return Err(Problem::from(ScriptMistake::NotIterable).helped("for the dice of a pool, use `.faces()`"));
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
        let is_elsewhere = |caller: &crate::diagnostic::Span| {
            problem.place().is_some_and(|place| place.source.file != caller.source.file)
        };
        match places.next().filter(|caller| !was_placed && is_elsewhere(caller)) {
            Some(caller) => problem.beside(&caller, "called from here"),
            None => problem,
        }
    }
}
