use serde::{Deserialize, Serialize};

use super::Action;
use crate::chance::{Chance, Random, Throw, Thrower};
use crate::compile::Value as ScriptValue;
use crate::diagnostic::{Cause, Name, Result};
use crate::machine::{Assumption, Executor, Machine, Pending, Player, Question, Said, Stop};
use crate::rulebook::{Fields, Value};
use crate::state::{Change, Draft, World};
use crate::syntax::command::Operator;

/// What happened when a command was played.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// What the rule returned, such as `total`.
    pub facts: Fields,
    /// Each throw, in order.
    pub dice: Vec<Throw>,
    /// The narration.
    pub said: Vec<Said>,
    /// What changed on sheets and in the scene.
    pub changes: Vec<Change>,
    /// The questions that nobody was there to answer.
    pub assumed: Vec<Assumption>,
}

impl Outcome {
    pub(crate) fn say(&mut self, text: impl Into<String>) {
        self.said.push(Said { text: text.into(), after: self.dice.len() });
    }
}

/// Runs a script that has been started, and puts its questions to the player.
fn finish_script(executor: &mut Executor<'_>, player: Option<&dyn Player>) -> Result<ScriptValue> {
    loop {
        match executor.resume()? {
            Stop::Returned(result) => return executor.check_facts(&result).map(|()| result),
            Stop::Asking(pending) => {
                let Pending { prompt, options, default } = &*pending;
                let (dice, said) = (executor.chance.log().map_or(&[][..], |log| log), &executor.machine.record.said);
                let chosen = player
                    .and_then(|player| player.choose(&Question { prompt, options, default: *default, dice, said }));
                executor.machine.answer(chosen.filter(|&index| index < options.len()).ok_or(Cause::Cancelled)?);
            }
            _ => {}
        }
    }
}

impl Action {
    /// Gives the facts, what has been written, and the name of the sheet if the action made one.
    fn perform(
        &self,
        executor: &mut Executor<'_>,
        player: Option<&dyn Player>,
    ) -> Result<(Fields, Draft, Option<Name>)> {
        let result = self.begin(executor, true)?.map_or_else(|| finish_script(executor, player), Ok)?;
        let facts = if let ScriptValue::Map(facts) = result { executor.plain_parts(&facts)? } else { Fields::new() };
        let mut draft = executor.draft()?;
        let Self::Edit { context, sheet, edits, is_new, .. } = self else { return Ok((facts, draft, None)) };
        for edit in edits.iter().filter(|edit| edit.operator == Operator::Set) {
            draft.overwrite_misfit(context.rules(), *sheet, edit.field);
        }
        Ok((facts, draft, is_new.then(|| Name::new(&executor.sheet_name(*sheet)))))
    }

    /// Plays the action with real dice and applies it to `world`, unless it fails. Also gives the
    /// name that a creation chose, and the thrower's generator as it is afterwards.
    pub fn play(
        &self,
        machine: &mut Machine,
        player: Option<&dyn Player>,
        world: &mut World,
        mut thrower: Thrower,
    ) -> Result<(Outcome, Option<Name>, Random)> {
        thrower.log = Some(Vec::with_capacity(1));
        let mut chance = Chance::from(thrower);
        machine.reset(world.clone());
        machine.pauses = player.is_some();
        let performed = self.perform(&mut machine.on(self.task(), &mut chance), player);
        let record = std::mem::take(&mut machine.record);
        let (facts, draft, name) = performed?;
        let Chance::Thrown(mut thrower) = chance else { unreachable!("a script cannot change its source of chance") };
        thrower.finish()?;
        let dice = thrower.log.take().unwrap_or_default();
        let mut outcome = Outcome { facts, dice, said: record.said, changes: Vec::new(), assumed: record.assumed };
        let rules = self.task().context().rules();
        (*world, outcome.changes) = draft.commit(rules, record.checkpoint, &record.concealed);
        if let Self::Table { table, roll, .. } = self {
            let table = &rules.tables[*table];
            if roll.flip || roll.modifier != 0 && !outcome.dice.is_empty() {
                let rolls = outcome.facts.get("rolls").or(outcome.facts.get("roll")).cloned().unwrap_or_default();
                let how = [
                    roll.flip.then(|| "flipped".to_owned()),
                    (roll.modifier != 0).then(|| format!("with {:+}", roll.modifier)),
                ];
                outcome.dice[0]
                    .readings
                    .push(format!("{}: {rolls}", how.into_iter().flatten().collect::<Vec<_>>().join(" ")));
            }
            let cells = table.columns.iter().map(|column| {
                Some(format!(
                    "{column}: {}",
                    outcome
                        .facts
                        .get(column.identifier().as_str())
                        .filter(|_| !column.matches("text") && !column.matches("roll"))?
                ))
            });
            let whole = || {
                outcome
                    .facts
                    .get("text")
                    .map_or(Vec::new(), |text: &Value| text.to_string().lines().map(str::to_owned).collect())
            };
            let lines: Vec<String> =
                cells.collect::<Option<Vec<_>>>().filter(|lines| lines.len() > 1).unwrap_or_else(whole);
            lines.into_iter().for_each(|line| outcome.say(line));
        }
        Ok((outcome, name, thrower.random))
    }
}
