//! Narration, refusals and questions.

use super::dice::ends;
use crate::compile::{Builtin, Value};
use crate::diagnostic::{Cause, Limit, LineMistake, Name, Problem, Result, ScriptMistake, listed};
use crate::machine::convert::{check_plain, example};
use crate::machine::{Assumption, Executor, Pending, Said};
use crate::rulebook;

/// How many different defaults are remembered for one parameter while odds are worked out.
const DEFAULTS_REMEMBERED: usize = 4;

fn same(first: &rulebook::Value, second: &rulebook::Value) -> bool {
    use rulebook::Value::Text;
    first == second
        || matches!((first, second), (Text(first), Text(second)) if Name::key_of(first) == Name::key_of(second))
}

impl Executor<'_> {
    pub(super) fn talk(&mut self, builtin: Builtin, values: &mut [Value]) -> Result<Option<Value>> {
        match (builtin, &*values) {
            (Builtin::Say, [text]) => self.say(text)?,
            (Builtin::Print | Builtin::Debug, [] | [_]) => {
                let (how, is_unheard) = (
                    if builtin == Builtin::Debug && !values.is_empty() { Builtin::ToDebug } else { Builtin::Template },
                    !self.is_shown(),
                );
                let text = self.builtin(how, "", values, is_unheard)?;
                self.say(&text)?
            }
            (Builtin::Refuse, [Value::Text(reason)]) => {
                self.call()?;
                return Err(if self.machine.run.has_thrown {
                    Problem::from(ScriptMistake::LateRefusal)
                        .helped("check the rule before the roll, or return facts that say what went wrong")
                } else {
                    Cause::Refused(reason.to_string()).into()
                });
            }
            (Builtin::Throw, [thrown]) => {
                let is_text = thrown.sort() == "text";
                let message = if is_text { self.spoken(thrown)? } else { "the script stopped here".to_owned() };
                return Err(Problem::from(ScriptMistake::Thrown { message: message.to_string() }));
            }
            (Builtin::Ask, [Value::Text(name), prompt, options, default]) if prompt.sort() == "text" => {
                return self.ask(name, prompt, options, default).map(Some);
            }
            _ => return Ok(None),
        }
        Ok(Some(Value::Nothing))
    }

    fn say(&mut self, text: &Value) -> Result<()> {
        self.spend_on(text);
        let Some(after) = self.chance.log().map(|log| log.len()) else { return check_plain(text) };
        let text = self.spoken(text)?;
        let record = &mut self.machine.record;
        record.output += text.len() + 1;
        Limit::Output.allow(record.output)?;
        record.said.push(Said { text, after });
        Ok(())
    }

    fn ask(&mut self, name: &str, prompt: &Value, options: &Value, default: &Value) -> Result<Value> {
        let call = self.call()?;
        let shape = call.shape();
        let (parameter, field) =
            shape.find(name).map_or_else(|| shape.field(name, &format!("parameter of {}", shape.name)), Ok)?;
        let range: Vec<Value>;
        let options = if let Value::List(options) = options {
            &options[..]
        } else {
            let (low, high) = ends(&self.settled(options)?)
                .map_err(|problem| problem.or_helped("the options are a list or a range"))?;
            Limit::ListLength.allow(high.saturating_sub(low).max(0) as usize)?;
            range = (low..=high).map(Value::Number).collect();
            &range
        };
        self.spend(20 + 4 * options.len());
        let turn = self.machine.run.answered.iter().filter(|&&asked| asked as usize == parameter).count();
        let given = call.arguments[parameter].items().get(turn).zip(call.place_of(&field.name));
        // Odds take the default over and over, and need not tell the other options apart to do so.
        if given.is_none()
            && !self.machine.pauses
            && options.contains(default)
            && options.iter().any(|option| option != default)
        {
            options.iter().try_for_each(check_plain)?;
            self.assume(field.name.as_str(), prompt, default)?;
            return Ok(default.clone());
        }
        let mut values = options.iter().map(|option| self.plain(option)).collect::<Result<Vec<_>>>()?;
        let usual = self.plain(default)?;
        let usual = values.iter().position(|value| same(value, &usual)).unwrap_or_else(|| {
            values.push(usual);
            options.len()
        });
        let chosen = if let Some((answer, place)) = given {
            let Some(chosen) = values.iter().position(|value| same(value, answer)) else {
                return Err(Problem::from(LineMistake::NoSuchAnswer {
                    parameter: field.name.to_string(),
                    answer: answer.to_string(),
                    prompt: self.spoken(&example(prompt))?.to_string(),
                })
                .at(place)
                .helped(format!("here it can be {}", listed(&values, "or"))));
            };
            if field.declared.is_list() {
                self.machine.run.answered.push(parameter as u32);
                self.machine.effects += 1;
            }
            chosen
        } else if values.len() == 1 {
            usual
        } else if let Some(chosen) = self.machine.answer.take().filter(|&chosen| chosen < values.len()) {
            chosen
        } else if self.machine.pauses {
            self.question = Some(Box::new(Pending { prompt: self.spoken(prompt)?, options: values, default: usual }));
            return Err(Cause::Cancelled.into());
        } else {
            self.assume(field.name.as_str(), prompt, default)?;
            usual
        };
        Ok(options.get(chosen).unwrap_or(default).clone())
    }

    fn assume(&mut self, name: &str, prompt: &Value, default: &Value) -> Result<()> {
        let is_shown = self.is_shown();
        // One of the defaults is enough to show that they vary, if another case has told of the first.
        let answers = match default {
            Value::Undecided(numbers) => {
                numbers.iter().find(|&&number| number != numbers[0]).map(|&other| Value::Number(other))
            }
            Value::UndecidedFlag(flags) => Some(Value::Flag(flags[0] == 0)),
            _ => None,
        };
        for answer in std::iter::once(if is_shown { default.clone() } else { example(default) }).chain(answers) {
            let answer = self.plain(&answer)?;
            let earlier = || self.machine.record.assumed.iter().filter(|assumption| assumption.name == name);
            if is_shown
                || earlier().count() < DEFAULTS_REMEMBERED && earlier().all(|assumption| assumption.answer != answer)
            {
                let prompt = self.spoken(&example(prompt))?;
                self.machine.record.output += prompt.len() + 1;
                Limit::Output.allow(self.machine.record.output)?;
                self.machine.record.assumed.push(Assumption { name: name.to_owned(), prompt, answer });
            }
        }
        Ok(())
    }
}
