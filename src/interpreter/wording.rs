//! Has the rules put sheets and changes into words.

use super::Interpreter;
use crate::compile::Context;
use crate::play::Wording;
use crate::rulebook::{Rulebook, Type};
use crate::state::{Change, Holder};
use crate::syntax::Result;

impl Interpreter {
    /// Unless the words are for the GM, a summary sees each secret field as its default.
    pub(super) fn with_wording<T>(
        &mut self,
        rules: &Rulebook,
        is_for_gm: bool,
        describe: impl FnOnce(&mut Wording<'_>) -> T,
    ) -> Result<T> {
        let mut world = if is_for_gm { self.state.world.clone() } else { self.state.world.without_secrets(rules) };
        let [actor, scene] = [Holder::StandIn, Holder::Scene].map(|holder| world.fixture(&rules.game, holder));
        let context = Context { program: self.shelf.program(&rules.game)?, actor, scene, sheets: world.sheets().len() };
        let mut problems = Vec::new();
        let described = describe(&mut Wording::new(&mut self.machine, &context, &world, &mut problems));
        problems.retain(|problem| self.notices.iter().all(|known| known.to_string() != problem.to_string()));
        self.notices.append(&mut problems);
        Ok(described)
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
        self.with_wording(rules, false, |wording| {
            of_records.into_iter().for_each(|(field, change)| wording.change(field, change))
        })
    }
}
