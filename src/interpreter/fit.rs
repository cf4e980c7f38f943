//! Tells the players which saved values the rules no longer fit. Only the games that have been used
//! are checked, so that rolling dice never waits for a game to be compiled.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::Interpreter;
use super::shelf::Shelf;
use crate::syntax::{Name, NameMap, Problem};

const MISFITS_SHOWN: usize = 8;

#[derive(Default)]
pub(super) struct Fit {
    /// The games in use, each with the misfits that the players know of.
    games: RefCell<NameMap<BTreeSet<String>>>,
    /// The rules that the games were checked against, and how many of them were.
    checked: Option<(Rc<Shelf>, usize)>,
}

impl Fit {
    pub fn watch(&self, game: &Name) {
        if !self.games.borrow().contains_key(game) {
            self.games.borrow_mut().insert(game.clone(), BTreeSet::new());
        }
    }

    /// Has everything checked again, for sheets that come from elsewhere.
    pub fn doubt(&mut self) {
        self.checked = Some((Rc::default(), 0));
    }
}

impl Interpreter {
    pub(super) fn notice_misfits(&mut self) {
        if self.is_testing {
            return;
        }
        let sheets = || self.state.world.sheets().iter().filter(|sheet| sheet.is_saved());
        let checked = match &self.fit.checked {
            Some((shelf, checked)) if Rc::ptr_eq(shelf, &self.shelf) => *checked,
            Some(_) => {
                sheets().for_each(|sheet| self.fit.watch(&sheet.game));
                0
            }
            // A layer's file is what most often changes between runs.
            None => {
                let setup = &self.state.setup;
                setup.game.iter().filter(|_| !setup.layers.is_empty()).for_each(|game| self.fit.watch(game));
                0
            }
        };
        let (mut games, mut news) = (self.fit.games.borrow_mut(), Vec::new());
        for (game, known) in games.iter_mut().skip(checked) {
            let misfits = if !sheets().any(|sheet| sheet.game == *game) {
                Vec::new()
            } else if self.shelf.game_named(game.as_str()).is_none() {
                vec![format!("the game {game} is not loaded, so its sheets cannot be played")]
            } else {
                self.shelf.rules(game).map_or(Vec::new(), |rules| self.state.world.misfits(&rules))
            };
            let earlier = std::mem::take(known);
            news.extend(misfits.into_iter().filter(|misfit| known.insert(misfit.clone()) && !earlier.contains(misfit)));
        }
        self.fit.checked = Some((self.shelf.clone(), games.len()));
        if news.len() > MISFITS_SHOWN {
            let more = news.drain(MISFITS_SHOWN - 1..).len();
            news.push(format!("{more} more values do not fit the rules"));
        }
        let last =
            news.pop().map(|last| Problem::invalid(last).helped("saved values are kept for when the rules come back"));
        self.notices.extend(news.into_iter().map(Problem::invalid).chain(last));
    }
}
