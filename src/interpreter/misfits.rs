//! Tells the players which saved values the rules no longer fit. Only the games that have been used
//! are checked, so that rolling dice never waits for a game to be compiled.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::Interpreter;
use crate::diagnostic::{CampaignMistake, Name, NameMap, Notice, Problem, Result};
use crate::load::LoadedRules;
use crate::rulebook::Value;
use crate::state::{Change, World};

const MISFITS_SHOWN: usize = 8;

#[derive(Default)]
pub(super) struct Misfits {
    /// The games in use, each with the misfits that the players know of.
    games: RefCell<NameMap<BTreeSet<String>>>,
    /// The rules that the games were checked against, and how many of them were.
    checked: Option<(Arc<LoadedRules>, usize)>,
}

impl Misfits {
    pub fn watch(&self, game: &Name) {
        if !self.games.borrow().contains_key(game) {
            self.games.borrow_mut().insert(game.clone(), BTreeSet::new());
        }
    }

    /// Has everything checked again, for sheets that come from elsewhere.
    pub fn recheck(&mut self) {
        self.checked = Some((Arc::default(), 0));
    }
}

impl Interpreter {
    pub(super) fn notice_misfits(&mut self) {
        if self.is_testing {
            return;
        }
        let sheets = || self.state.world.sheets().iter().filter(|sheet| sheet.is_saved());
        let checked = match &self.misfits.checked {
            Some((loaded_rules, checked)) if Arc::ptr_eq(loaded_rules, &self.loaded_rules) => *checked,
            Some(_) => {
                sheets().for_each(|sheet| self.misfits.watch(&sheet.game));
                0
            }
            // A layer's file is what most often changes between runs.
            None => {
                let setup = &self.state.setup;
                setup.game.iter().filter(|_| !setup.layers.is_empty()).for_each(|game| self.misfits.watch(game));
                0
            }
        };
        let (mut games, mut news) = (self.misfits.games.borrow_mut(), Vec::new());
        for (game, known) in games.iter_mut().skip(checked) {
            let misfits = if !sheets().any(|sheet| sheet.game == *game) {
                Vec::new()
            } else if self.loaded_rules.game_named(game.as_str()).is_none() {
                vec![format!("the game {game} is not loaded, so its sheets cannot be played")]
            } else {
                self.loaded_rules.rules(game).map_or(Vec::new(), |rules| self.state.world.misfits(&rules))
            };
            let earlier = std::mem::take(known);
            news.extend(misfits.into_iter().filter(|misfit| known.insert(misfit.clone()) && !earlier.contains(misfit)));
        }
        self.misfits.checked = Some((self.loaded_rules.clone(), games.len()));
        let more = (news.len() > MISFITS_SHOWN).then(|| news.drain(MISFITS_SHOWN - 1..).len());
        let mut news: Vec<_> = news
            .into_iter()
            .map(|description| Problem::from(Notice::Misfit { description: description.to_string() }))
            .collect();
        news.extend(more.map(|count| Problem::from(Notice::MoreMisfits { count })));
        let last = news.pop().map(|last| last.helped("saved values are kept for when the rules come back"));
        self.notices.extend(news.into_iter().chain(last));
    }

    /// With a layer missing, a number may only seem out of range, and a change would start from the wrong one.
    pub(super) fn check_changes_start_from_saved(&self, before: &World, changes: &[Change]) -> Result<()> {
        let Some(missing) = self.loaded_rules.saved().find(|package| package.layers.is_empty()) else { return Ok(()) };
        let is_cut_down = |change: &&Change| {
            let mut sheets = before.sheets().iter().filter(|sheet| sheet.name.matches(&change.who));
            let saved = sheets.find_map(|sheet| sheet.fields.get(&Name::new(&change.field)));
            matches!(saved, Some(saved @ Value::Number(_)) if *saved != change.from)
        };
        let Some(Change { who, field, .. }) = changes.iter().find(is_cut_down) else { return Ok(()) };
        Err(Problem::from(CampaignMistake::ChangeWithoutLayer {
            who: who.to_string(),
            field: field.to_string(),
            layer: missing.name.to_string(),
        })
        .helped(format!("mend or `load` its file, or `unload {}` to go on without it", missing.name.typed())))
    }
}
