//! Narration, refusals and questions.

use std::rc::Rc;

use rhai::{Array, Dynamic, Engine};

use super::dice::ends;
use crate::rulebook::Value;
use crate::script::host::Host;
use crate::script::{Assumption, Question, Stage};
use crate::syntax::{Cause, Limit, Name, Problem, Result, listed};

/// How many different defaults are remembered for one parameter while odds are worked out.
const DEFAULTS_REMEMBERED: usize = 4;

pub(super) fn register(engine: &mut Engine, host: &Rc<Host>) {
    primitive!(engine, host, "say", |stage, text: Dynamic| stage.text(text).and_then(|text| stage.say(text)));
    let (printing, debugging) = (host.clone(), host.clone());
    engine.on_print(move |text| _ = printing.with(|stage| stage.say(text.to_owned())));
    engine.on_debug(move |text, _, _| _ = debugging.with(|stage| stage.say(text.to_owned())));
    primitive!(engine, host, "refuse", |stage, text: &str| {
        stage.call()?;
        Err::<(), _>(if stage.run.has_thrown {
            Problem::invalid("`refuse` comes too late: dice have been thrown already")
                .helped("check the rule before the roll, or return facts that say what went wrong")
        } else {
            Cause::Refused(text.to_owned()).into()
        })
    });
    primitive!(engine, host, "given", |stage, name: &str| {
        let call = stage.call()?;
        let sheet = stage.draft.world[call.context.actor].shape(stage.rules());
        let on_sheet =
            sheet.filter(|_| call.role == crate::syntax::rules::Role::Creation).and_then(|sheet| sheet.find(name));
        let (_, field) = on_sheet.map_or_else(|| call.shape().field(name, "parameter"), Ok)?;
        Ok(call.place_of(&field.name).is_some())
    });
    let host = host.clone();
    engine.register_fn("ask", move |name: &str, prompt: &str, options: Dynamic, default: Dynamic| {
        let answer = host.with(|stage| stage.ask(name, prompt, options, default));
        if host.stage.borrow().player.is_some() {
            host.skip_time();
        }
        answer
    });
}

fn same(first: &Value, second: &Value) -> bool {
    first == second
        || matches!((first, second), (Value::Text(first), Value::Text(second)) if Name::key_of(first) == Name::key_of(second))
}

impl Stage {
    fn ask(&mut self, name: &str, prompt: &str, options: Dynamic, default: Dynamic) -> Result<Dynamic> {
        let call = self.call()?.clone();
        let (parameter, field) = call
            .shape()
            .find(name)
            .map_or_else(|| call.shape().field(name, &format!("parameter of {}", call.shape().name)), Ok)?;
        let mut options: Array = if options.is_array() {
            options.cast()
        } else {
            let (low, high) =
                ends(&options).map_err(|problem| problem.or_helped("the options are a list or a range"))?;
            Limit::ListLength.allow(high.saturating_sub(low).max(0) as usize)?;
            (low..=high).map(Dynamic::from).collect()
        };
        let mut values = options.iter().map(|option| self.plain(option.clone())).collect::<Result<Vec<_>>>()?;
        let usual = self.plain(default.clone())?;
        let default = values.iter().position(|value| same(value, &usual)).unwrap_or_else(|| {
            options.push(default);
            values.push(usual);
            values.len() - 1
        });
        let turn = if field.declared.is_list() {
            self.shortcuts.get_mut().disturb();
            self.run.asked.iter().filter(|&&asked| asked == parameter).count()
        } else {
            0
        };
        self.run.asked.push(parameter);
        let chosen = if let Some((answer, place)) =
            call.arguments[parameter].items().get(turn).zip(call.place_of(&field.name))
        {
            let wrong = || {
                Problem::invalid(format!("`{}={answer}` does not answer \"{prompt}\"", field.name))
                    .at(place)
                    .helped(format!("here it can be {}", listed(&values, "or")))
            };
            values.iter().position(|value| same(value, answer)).ok_or_else(wrong)?
        } else if values.len() == 1 {
            default
        } else if let Some(player) = self.player.clone() {
            let dice = self.chance.log().map_or(&[][..], |log| log);
            let chosen = player.choose(&Question { prompt, options: &values, default, dice, said: &self.run.said });
            chosen.filter(|&index| index < values.len()).ok_or(Cause::Cancelled)?
        } else {
            self.assume(field.name.as_str(), prompt, &values[default]);
            default
        };
        Ok(options.swap_remove(chosen))
    }

    fn assume(&mut self, name: &str, prompt: &str, answer: &Value) {
        let earlier = || self.assumed.iter().filter(|assumption| assumption.name == name);
        let is_news =
            earlier().count() < DEFAULTS_REMEMBERED && earlier().all(|assumption| assumption.answer != *answer);
        if is_news || self.chance.log().is_some() {
            self.assumed.push(Assumption { name: name.to_owned(), prompt: prompt.to_owned(), answer: answer.clone() });
        }
    }
}
