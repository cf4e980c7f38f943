use serde::{Deserialize, Serialize};

use super::Action;
use crate::chance::{Chance, Random, Throw, Thrower};
use crate::rulebook::{Fields, Value};
use crate::script::{Assumption, Said, Scripts};
use crate::state::{Change, World};
use crate::syntax::{Name, Result};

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

impl Action {
    /// Plays the action with real dice and applies it to `world`, unless it fails. Also gives the
    /// name that a creation chose, and the thrower's generator as it is afterwards.
    pub fn play(
        &self,
        scripts: &Scripts,
        world: &mut World,
        mut thrower: Thrower,
    ) -> Result<(Outcome, Option<Name>, Random)> {
        let mut stage = scripts.stage();
        thrower.log = Some(Vec::with_capacity(1));
        let before = stage.reset(Chance::Thrown(thrower), world.clone());
        drop(stage);
        let facts = self.perform(scripts);
        let mut stage = scripts.stage();
        let (draft, run) = (std::mem::take(&mut stage.draft), std::mem::take(&mut stage.run));
        let Chance::Thrown(mut thrower) = std::mem::replace(&mut stage.chance, before) else {
            unreachable!("a script cannot change its source of chance")
        };
        let facts = facts?;
        thrower.finish()?;
        let mut outcome = Outcome {
            facts,
            dice: thrower.log.take().unwrap_or_default(),
            said: run.said,
            changes: Vec::new(),
            assumed: std::mem::take(&mut stage.assumed),
        };
        if let Some(rules) = self.rules() {
            (*world, outcome.changes) = draft.commit(rules, run.checkpoint, &run.concealed);
        }
        if let Self::Table { rules, table, roll, .. } = self {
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
        Ok((outcome, run.name, thrower.random))
    }
}
