//! Has the rules put sheets and changes into words.

use super::{Interpreter, Viewer};
use crate::compile::Context;
use crate::diagnostic::Result;
use crate::play::Wording;
use crate::rulebook::{Rulebook, Type};
use crate::state::{Change, Holder};

impl Interpreter {
    /// Unless the words are for the GM, a summary sees each secret field as its default.
    pub(super) fn with_wording<T>(
        &mut self,
        rules: &Rulebook,
        viewer: Viewer,
        describe: impl FnOnce(&mut Wording<'_>) -> T,
    ) -> Result<T> {
        let mut world =
            if viewer == Viewer::Gm { self.state.world.clone() } else { self.state.world.without_secrets(rules) };
        let [actor, scene] = [Holder::StandIn, Holder::Scene].map(|holder| world.fixture(&rules.game, holder));
        let context =
            Context { program: self.loaded_rules.program(&rules.game)?, actor, scene, sheets: world.sheets().len() };
        let mut problems = Vec::new();
        let described = describe(&mut Wording::new(&mut self.machine, &context, &world, &mut problems));
        problems.retain(|problem| self.notices.iter().all(|known| known.to_string() != problem.to_string()));
        self.notices.append(&mut problems);
        Ok(described)
    }

    /// Each character's line in `party`, by the index of its sheet. It is empty if the game is not loaded.
    pub(super) fn summaries(&mut self, viewer: Viewer) -> Result<Vec<String>> {
        let world = self.state.world.clone();
        let games: indexmap::IndexSet<_> = world.characters().map(|(_, sheet)| &sheet.game).collect();
        let mut summaries = vec![String::new(); world.sheets().len()];
        for rules in games.into_iter().filter_map(|game| self.rules(game).ok()).collect::<Vec<_>>() {
            let own = world.characters().filter(|(_, sheet)| sheet.game == rules.game);
            self.with_wording(&rules, viewer, |wording| {
                own.for_each(|(index, _)| summaries[index] = wording.sheet(index))
            })?;
        }
        Ok(summaries)
    }

    /// Puts the changes to records into words, which go into the journal and so may hold no secret.
    pub(super) fn word_changes(&mut self, rules: &Rulebook, changes: &mut [Change]) -> Result<()> {
        let mut of_records = Vec::new();
        for change in changes.iter_mut().filter(|change| !change.concealed && change.has_records()) {
            let world = &self.state.world;
            let own = world.sheets().iter().find(|sheet| sheet.game == rules.game && sheet.name.as_str() == change.who);
            let field = own.and_then(|sheet| sheet.shape(rules)?.find(&change.field)).map(|(_, field)| field);
            of_records.extend(field.filter(|field| matches!(field.declared.item(), Type::Record(_))).zip(Some(change)));
        }
        if of_records.is_empty() {
            return Ok(());
        }
        self.with_wording(rules, Viewer::Player, |wording| {
            of_records.into_iter().for_each(|(field, change)| wording.change(field, change))
        })
    }
}
