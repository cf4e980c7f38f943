//! The functions and operators that scripts are given.
//!
//! Each group gives `None` for values that it does not know. Those are settled and offered again, and
//! then go to Rhai's library. So a function needs to know of undecided numbers only where it can do
//! better than deciding them.

mod arithmetic;
mod cards;
mod collections;
pub(super) mod comparison;
mod dice;
mod native;
mod tables;
mod talk;
mod text;
mod world;

use smallvec::SmallVec;

use super::Executor;
use super::execute::Place;
use crate::compile::{Builtin, BuiltinCall, Group, Register, Value};
use crate::diagnostic::{Problem, Result, ScriptMistake, listed};

impl<'task> Executor<'task> {
    pub(super) fn builtin_call(&mut self, place: Place<'task>, call: &BuiltinCall) -> Result<Value> {
        let name = call.name.read(&[], &place.code.constants).as_text().map_or("", |name| name.as_str());
        let mut values = [const { Value::Nothing }; 4];
        let values = &mut values[..call.count.into()];
        values.iter_mut().zip(call.arguments).for_each(|(value, argument)| value.set(self.read(place, argument)));
        if call.builtin == Builtin::Roll
            && let Some(total) = self.roll_for_test(place, call, values)?
        {
            return Ok(Value::Number(total));
        }
        let is_unheard = self.is_unheard(call.purpose);
        let Some(receiver) = call.arguments[0].register().filter(|_| call.changes).map(|register| register as Register)
        else {
            return self.builtin(call.builtin, name, values, is_unheard);
        };
        // With no other holder, a list is changed where it is.
        self.register(place, receiver).set(Value::Nothing);
        let result = self.builtin(call.builtin, name, values, is_unheard);
        std::mem::swap(self.register(place, receiver), &mut values[0]);
        result
    }

    /// The function may change its first value. Where the result `is_unheard`, any of its type will do.
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        name: &str,
        values: &mut [Value],
        is_unheard: bool,
    ) -> Result<Value> {
        if let Some(result) = self.own_builtin(builtin, values, is_unheard)? {
            return Ok(result);
        }
        if !values.iter().all(Value::is_settled) {
            let mut settled = values.iter().map(|value| self.settled(value)).collect::<Result<SmallVec<_, 4>>>()?;
            let result = self.builtin(builtin, name, &mut settled, is_unheard)?;
            if crate::compile::changes_receiver(name) {
                values[0] = settled.swap_remove(0);
            }
            return Ok(result);
        }
        self.native(name, values)?.ok_or_else(|| {
            if !crate::compile::Program::is_built_in(name) && name.starts_with(char::is_alphabetic) {
                return self.program.unknown_function(name, values.len());
            }
            let given =
                if values.is_empty() { "no values".to_owned() } else { listed(values.iter().map(Value::sort), "and") };
            let problem = Problem::from(ScriptMistake::WrongTypes { name: name.to_string(), given: given.to_string() });
            if values.contains(&Value::Nothing) {
                problem.helped("if it may be missing, test it with `!= ()` first")
            } else {
                problem
            }
        })
    }

    #[inline]
    fn own_builtin(&mut self, builtin: Builtin, values: &mut [Value], is_unheard: bool) -> Result<Option<Value>> {
        match builtin.group() {
            Group::Arithmetic => self.arithmetic(builtin, values),
            Group::Comparison => self.comparison(builtin, values),
            Group::Collections | Group::Callbacks => self.collections(builtin, values, is_unheard),
            Group::Text => self.text(builtin, values, is_unheard),
            Group::Dice => self.dice(builtin, values, is_unheard),
            Group::Cards => self.cards(builtin, values),
            Group::Tables => self.tables(builtin, values, is_unheard),
            Group::Sheets => self.world(builtin, values),
            Group::Talk => self.talk(builtin, values),
            Group::Rhai => Ok(None),
        }
    }

    /// Starts one throw of a primitive.
    pub(super) fn throw(&mut self) -> Result<()> {
        self.note_throw()?;
        self.spend(10);
        if self.chance.is_enumerated() {
            self.machine.summaries.note_throw(&self.machine.run.frames, self.rules.functions.len());
        }
        self.chance.begin_throw()
    }

    /// Dice that nobody will see need not be thrown, but a refusal still comes too late after them.
    fn note_throw(&mut self) -> Result<()> {
        self.call()?;
        self.machine.run.has_thrown = true;
        Ok(())
    }
}
