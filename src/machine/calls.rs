//! Entering and leaving functions, and finding the definition that applies.

use smallvec::SmallVec;

use super::execute::Place;
use super::run::Frame;
use super::{Executor, Task};
use crate::compile::{
    Builtin, BuiltinCall, Call, Callee, FunctionId, Group, List, Operand, Program, Purpose, Register, Shared, Target,
    Value, callback_function,
};
use crate::diagnostic::{Limit, Problem, Result, ScriptMistake};
use crate::rulebook::{self, EntryId, Rulebook, Type};

/// A call whose function is known, and whose arguments are in their registers.
struct Entrance {
    function: FunctionId,
    captured: Option<Shared<List>>,
    /// Where the new frame's registers start.
    base: usize,
    count: usize,
    this: Value,
    /// The caller's registers for the result, and for `this` as it ends up.
    result: Register,
    this_register: Option<Register>,
    is_narration: bool,
}

impl<'task> Executor<'task> {
    pub(super) fn start<const COUNT: usize>(
        &mut self,
        function: FunctionId,
        this: Value,
        arguments: [Value; COUNT],
    ) -> Result<()> {
        self.machine.meter.restart();
        let run = &mut self.machine.run;
        run.end_command();
        run.make_room(COUNT);
        run.registers.iter_mut().zip(arguments).for_each(|(register, argument)| register.set(argument));
        let (captured, this_register) = (None, None);
        self.enter(Entrance {
            function,
            captured,
            base: 0,
            count: COUNT,
            this,
            result: 0,
            this_register,
            is_narration: false,
        })
        .map(drop)
    }

    #[inline]
    fn make_room(&mut self, place: Place<'task>) {
        self.machine.run.make_room(place.base + place.code.registers);
    }

    #[inline]
    pub(super) fn enter_innermost(&mut self) -> Result<Place<'task>> {
        let frame = *self.innermost();
        let place = Place { code: self.code(frame.function)?, base: frame.base as usize };
        self.make_room(place);
        Ok(place)
    }

    #[inline(always)]
    fn enter(&mut self, entrance: Entrance) -> Result<Place<'task>> {
        let Entrance { function, captured, base, count, this, result, this_register, is_narration } = entrance;
        let place = Place { code: self.code(function)?, base };
        if self.machine.run.frames.len() > Limit::CallDepth.most() {
            return Err(Problem::from(Limit::CallDepth)
                .helped("a function may be calling itself for ever; an override calls the original as `previous`"));
        }
        self.make_room(place);
        self.spend(3 + place.code.registers / 4);
        let (run, parameters) = (&mut self.machine.run, place.code.parameters);
        let registers = &mut run.registers[base..];
        registers[count.min(parameters)..parameters].fill(Value::Nothing);
        registers[parameters].set(this);
        if let Some(captured) = captured {
            registers[parameters + 1..]
                .iter_mut()
                .zip(captured.iter())
                .for_each(|(register, value)| register.set(value.copy()));
        }
        if let Some(caller) = run.frames.last_mut() {
            caller.step += 1;
        }
        let this = this_register.filter(|_| place.code.changes_this);
        run.frames.push(Frame { function, step: 0, base: base as u32, result, this, is_narration });
        Ok(place)
    }

    /// Gives the caller's place, or else the result of the whole task.
    #[inline(always)]
    pub(super) fn leave(&mut self, place: Place<'task>, from: Operand) -> Result<Result<Place<'task>, Value>> {
        let run = &mut self.machine.run;
        let frame = run.frames.pop().expect("a run has a frame");
        let registers = &mut run.registers[place.base..][..place.code.registers];
        let this = frame.this.map(|register| (register, registers[place.code.parameters].clone()));
        let result = match from.register() {
            Some(register) => std::mem::take(&mut registers[register]),
            None => from.read(&[], &place.code.constants).copy(),
        };
        Value::release(registers);
        if run.frames.is_empty() {
            return Ok(Err(result));
        }
        let caller = self.enter_innermost()?;
        if let Some((register, this)) = this {
            self.register(caller, register).set(this);
        }
        self.register(caller, frame.result).set(result);
        Ok(Ok(caller))
    }

    #[inline(always)]
    pub(super) fn script_call(&mut self, place: Place<'task>, call: &Call) -> Result<Place<'task>> {
        let overrides = &self.program.overrides;
        let function = match call.target {
            Target::Definition(definition) => FunctionId::written(definition),
            Target::Value(function) | Target::Callback(function) => return self.indirect_call(place, call, function),
            Target::Newest(name) => self.newest(name, u32::MAX)?,
            Target::Under(definition) => self.newest(overrides.name_of(definition), definition)?,
            Target::Beside(definition) => match self.beside(definition) {
                Some(function) => function,
                None => {
                    self.advance();
                    return Ok(place);
                }
            },
        };
        let entrance = self.entrance(place, call, function);
        self.enter(entrance)
    }

    #[inline(always)]
    fn entrance(&mut self, place: Place<'task>, call: &Call, function: FunctionId) -> Entrance {
        Entrance {
            function,
            captured: None,
            base: place.base + usize::from(call.arguments),
            count: call.count.into(),
            this: call.this.map_or(Value::Unset, |this| self.read(place, this)),
            result: call.to,
            this_register: call.this,
            is_narration: call.purpose == Purpose::Narration
                || call.purpose == Purpose::Result && self.innermost().is_narration,
        }
    }

    fn indirect_call(&mut self, place: Place<'task>, call: &Call, function: Operand) -> Result<Place<'task>> {
        let (mut call, mut function) = (*call, self.read(place, function));
        if call.this.is_some() {
            // `function.call(…)` binds nothing, while `value.call(function, …)` binds the value to `this`.
            if matches!((&function, call.target), (Value::Function(..), Target::Value(_))) || call.count == 0 {
                call.this = None;
            } else {
                function = self.read(place, call.arguments);
                (call.arguments, call.count) = (call.arguments + 1, call.count - 1);
            }
        }
        let is_callback = matches!(call.target, Target::Callback(_));
        let (id, captured) = match function {
            Value::Function(Callee::Code(index, unit), captured) => (FunctionId { unit, index }, captured),
            Value::Function(Callee::Game(name), _) => (self.newest(name, u32::MAX)?, None),
            Value::Function(Callee::Library, Some(name)) => {
                return self.library_call(place, &call, &name[0], is_callback);
            }
            other => return Err(Problem::unexpected("a function", other.sort())),
        };
        let (code, count) = (self.code(id)?, usize::from(call.count));
        let mut entrance = Entrance { captured, ..self.entrance(place, &call, id) };
        // A callback may do without the index, and then without the item, which becomes `this`.
        let spare = if is_callback { 2 - usize::from(call.this.is_some()) } else { 0 };
        if code.parameters > count || code.parameters + spare < count {
            let given = count - usize::from(is_callback);
            return Err(Problem::from(ScriptMistake::WrongCallCount { takes: code.parameters, given }));
        }
        if code.parameters + 2 == count {
            entrance.this = self.read(place, call.arguments + call.count - 2);
            if code.changes_this && !matches!(entrance.this, Value::Sheet(_)) {
                return Err(Problem::from(ScriptMistake::CallbackChangesItem)
                    .helped("give the function a parameter, as in `|item| …`"));
            }
        }
        self.enter(entrance)
    }

    /// Calls a built-in function that was named by text.
    fn library_call(
        &mut self,
        place: Place<'task>,
        call: &Call,
        name: &Value,
        is_callback: bool,
    ) -> Result<Place<'task>> {
        let name = name.as_text().map_or("", |name| name.as_str());
        let registers = (call.arguments..).take(usize::from(call.count) - usize::from(is_callback));
        let mut values: Vec<_> =
            call.this.into_iter().chain(registers).map(|register| self.read(place, register)).collect();
        let result = self.builtin(Builtin::named(name), name, &mut values, false)?;
        self.chance.end_step();
        if let Some(this) = call.this {
            self.register(place, this).set(values.swap_remove(0));
        }
        self.register(place, call.to).set(result);
        self.advance();
        Ok(place)
    }

    pub(super) fn function_named(&self, name: &str) -> Result<Value> {
        match self.program.overrides.named(name).filter(|_| matches!(self.task, Task::Command(_))) {
            Some(own) => Ok(Value::Function(Callee::Game(own), None)),
            None if Program::is_built_in(name) => {
                Ok(Value::Function(Callee::Library, Some(Shared::new(List::unchecked(vec![Value::text(name)])))))
            }
            None => Err(self.program.unknown_function(name, 0)),
        }
    }

    /// If a built-in function is being given a callback, enters the library's own code for it.
    #[inline]
    pub(super) fn call_with_callback(
        &mut self,
        place: Place<'task>,
        call: &BuiltinCall,
    ) -> Result<Option<Place<'task>>> {
        let may_call_back =
            call.builtin.group() == Group::Callbacks || matches!(call.builtin, Builtin::IndexOf | Builtin::Dedup);
        if may_call_back && call.count > 1 { self.enter_library(place, call) } else { Ok(None) }
    }

    fn enter_library(&mut self, place: Place<'task>, call: &BuiltinCall) -> Result<Option<Place<'task>>> {
        let at = if call.builtin == Builtin::Zip { 2 } else { 1 };
        let mut callback = self.read(place, call.arguments[at]);
        if call.builtin != Builtin::IndexOf && at < call.count.into() && callback.sort() == "text" {
            callback =
                self.settled(&callback).and_then(|name| self.function_named(name.as_text().map_or("", |name| name)))?;
        }
        let this = self.read(place, call.arguments[0]);
        let name = match (call.builtin, &this, &callback) {
            (Builtin::SortBy, Value::List(_), Value::Function(..)) => "sort",
            (Builtin::OrderBy, Value::List(_), Value::Function(..)) => "order",
            (builtin, Value::List(_), Value::Function(..)) => builtin.name(),
            (builtin, Value::Map(_), Value::Function(..)) => &format!("{}_of_map", builtin.name()),
            _ => return Ok(None),
        };
        let (base, count) = (place.base + place.code.registers, usize::from(call.count) - 1);
        let Some(function) =
            callback_function(name).filter(|&function| self.code(function).is_ok_and(|code| code.parameters >= count))
        else {
            return Ok(None);
        };
        self.make_room(Place { code: self.code(function)?, base });
        for index in 1..=count {
            let value =
                if index == at { std::mem::take(&mut callback) } else { self.read(place, call.arguments[index]) };
            self.machine.run.registers[base + index - 1].set(value);
        }
        let this_register = call.arguments[0].register().filter(|_| call.changes).map(|register| register as Register);
        self.enter(Entrance {
            function,
            captured: None,
            base,
            count,
            this,
            result: call.to,
            this_register,
            is_narration: false,
        })
        .map(Some)
    }

    /// The newest definition of a name before `ceiling` that applies now.
    pub(super) fn newest(&mut self, name: u32, ceiling: u32) -> Result<FunctionId> {
        let (overrides, functions) = (&self.program.overrides, &self.rules.functions);
        let plain = overrides
            .definitions(name)
            .last()
            .filter(|&&last| last < ceiling && functions[last as usize].entry.is_none());
        plain
            .copied()
            .or_else(|| overrides.newest(name, ceiling, self.entries_in_force()))
            .map(FunctionId::written)
            .ok_or_else(|| {
                Problem::from(ScriptMistake::NoEntryApplies)
                    .helped("give the game a plain function of that name for them to override")
            })
    }

    /// The answer of the next entry in force to the hook that `definition` answers.
    fn beside(&mut self, definition: u32) -> Option<FunctionId> {
        let (overrides, functions) = (&self.program.overrides, &self.rules.functions);
        let own = functions[definition as usize].entry;
        let others = self.entries_in_force().into_iter().filter(|&entry| Some(entry) != own);
        let found = overrides.newest(overrides.name_of(definition), definition, others);
        found.filter(|&found| functions[found as usize].entry.is_some()).map(FunctionId::written)
    }

    /// The entries whose own functions apply now: the actor's passive ones, and those that the line names.
    fn entries_in_force(&mut self) -> SmallVec<EntryId, 8> {
        let (rules, actor, mut entries) = (self.rules, self.context.actor, SmallVec::new());
        if rules.kinds.values().any(|kind| kind.passive) {
            let fields = self.shape_of(actor).into_iter().flat_map(|shape| shape.fields.values().enumerate());
            for (index, _) in
                fields.filter(|(_, field)| matches!(field.declared.item(), Type::Entry(_) | Type::Record(_)))
            {
                entries_in(&self.read_field(actor, index), &mut entries);
            }
            self.spend(10 + entries.len());
            entries.retain(|entry: &EntryId| rules.kinds[entry.kind].passive);
        }
        if let Task::Command(call) = self.task {
            for (field, value) in call.shape().fields.values().zip(&call.arguments) {
                entries_named(rules, &field.declared, value, &mut entries);
            }
        }
        self.spend(10 + 10 * entries.len());
        entries
    }
}

fn entries_in(value: &Value, entries: &mut SmallVec<EntryId, 8>) {
    match value {
        Value::Entry(entry) => entries.push(*entry),
        Value::List(items) => items.iter().for_each(|item| entries_in(item, entries)),
        Value::Map(parts) => parts.iter().for_each(|(_, part)| entries_in(part, entries)),
        _ => {}
    }
}

fn entries_named(rules: &Rulebook, declared: &Type, value: &rulebook::Value, entries: &mut SmallVec<EntryId, 8>) {
    for item in value.items() {
        match (declared.item(), item) {
            (Type::Entry(kind), rulebook::Value::Text(name)) => entries.extend(rules.find_entry(*kind, name)),
            (Type::Record(record), rulebook::Value::Record(values)) => {
                for field in rules.records[*record].fields.values() {
                    values
                        .get(&field.identifier)
                        .into_iter()
                        .for_each(|part| entries_named(rules, &field.declared, part, entries));
                }
            }
            _ => {}
        }
    }
}
