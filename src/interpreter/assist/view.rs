//! The rules as the next line will find them, kept from one keystroke to the next.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use crate::compile::Program;
use crate::interpreter::Interpreter;
use crate::load::{LoadedRules, loose_tables};
use crate::rulebook::Rulebook;
use crate::syntax::{Name, NameMap};

/// The last view, and the interpreter's shelf when it was made.
#[derive(Default)]
pub(in crate::interpreter) struct Preview(RefCell<Option<(Arc<LoadedRules>, Rc<View>)>>);

pub(super) struct View {
    pub shelf: Arc<LoadedRules>,
    /// Rules that are broken are remembered too, so that they are not built again for every key.
    rulebooks: NameMap<OnceCell<Option<Arc<Program>>>>,
}

impl Interpreter {
    /// Changed files are read onto a shelf of the view's own, which leaves it to the next line to
    /// report what is wrong with them by then.
    pub(super) fn view(&self) -> Rc<View> {
        let mut preview = self.preview.0.borrow_mut();
        let last = preview.take().filter(|(base, _)| Arc::ptr_eq(base, &self.shelf)).map(|(_, view)| view);
        let known = last.as_ref().map_or(&self.shelf, |view| &view.shelf);
        let shelf = known.refreshed(&self.state.setup, self.campaign.layers(), &*self.files, &mut Vec::new());
        let view = last.filter(|view| Arc::ptr_eq(&view.shelf, &shelf)).unwrap_or_else(|| {
            let games = [loose_tables()].into_iter().chain(shelf.games());
            let rulebooks = games.map(|game| (game, OnceCell::new())).collect();
            Rc::new(View { shelf, rulebooks })
        });
        *preview = Some((self.shelf.clone(), view.clone()));
        view
    }
}

impl View {
    pub fn games(&self) -> impl Iterator<Item = &Name> {
        self.rulebooks.keys().skip(1)
    }

    pub fn rules(&self, game: &Name) -> Option<&Rulebook> {
        self.program(game).map(|program| &*program.rules)
    }

    pub fn program(&self, game: &Name) -> Option<&Program> {
        self.rulebooks.get(game)?.get_or_init(|| self.shelf.program(game).ok()).as_deref()
    }

    /// The rules of `game`, or else the loose tables and every game.
    pub fn rules_or_all(&self, game: Option<&Name>) -> impl Iterator<Item = &Rulebook> {
        let games = self.rulebooks.keys().filter(move |own| game.is_none_or(|game| game == *own));
        games.filter_map(|game| self.rules(game))
    }

    pub fn games_with(&self, command: &Name) -> impl Iterator<Item = &Name> {
        self.rules_or_all(None).filter(|rules| rules.commands.contains_key(command)).map(|rules| &rules.game)
    }
}
