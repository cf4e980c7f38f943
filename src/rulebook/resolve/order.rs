//! The order in which defaults are read: each after the settings and records that it draws on.

use crate::diagnostic::Limit;
use crate::rulebook::merge::Merged;
use crate::rulebook::{Rulebook, Shape, Type};
use crate::syntax::LiteralKind;
use crate::syntax::rules::{Field, Role};

/// A field, by the role and index of its shape and its own index. Settings have no role.
type Placed<'merged> = (Option<Role>, usize, usize, &'merged Field);

struct Order<'merged, 'rules> {
    merged: &'merged Merged,
    rules: &'rules Rulebook,
    seen_settings: Vec<bool>,
    seen_records: Vec<bool>,
    fields: Vec<Placed<'merged>>,
}

impl Merged {
    pub(super) fn fields_in_order_of_need(&self, rules: &Rulebook) -> Vec<Placed<'_>> {
        let (settings, records) = (rules.settings.fields.len(), rules.records.len());
        let mut order = Order {
            merged: self,
            rules,
            seen_settings: vec![false; settings],
            seen_records: vec![false; records],
            fields: Vec::new(),
        };
        (0..settings).for_each(|setting| order.setting(setting, 0));
        (0..records).for_each(|record| order.record(record, 0));
        for role in [Role::Kind, Role::Sheet, Role::Scene, Role::Command, Role::Creation] {
            for (shape, merged) in self.shapes_of(role).values().enumerate() {
                order
                    .fields
                    .extend(merged.fields.values().zip(0..).map(|(field, index)| (Some(role), shape, index, field)));
            }
        }
        order.fields
    }
}

impl<'merged> Order<'merged, '_> {
    fn setting(&mut self, index: usize, depth: usize) {
        if !std::mem::replace(&mut self.seen_settings[index], true) {
            self.field((None, 0, index, &self.merged.settings[index].0), &self.rules.settings, depth);
        }
    }

    fn record(&mut self, record: usize, depth: usize) {
        if !std::mem::replace(&mut self.seen_records[record], true) {
            for (index, field) in self.merged.shapes_of(Role::Record)[record].fields.values().enumerate() {
                self.field((Some(Role::Record), record, index, field), &self.rules.records[record], depth);
            }
        }
    }

    fn field(&mut self, placed @ (_, _, index, field): Placed<'merged>, shape: &Shape, depth: usize) {
        // A longer chain of records makes a value that is too deep in any order.
        if let Some(default) = field.default.as_ref().filter(|_| depth <= 2 * Limit::Nesting.most()) {
            match (&default.kind, shape.fields[index].declared.item()) {
                (LiteralKind::Bare, _) if let Some((setting, _)) = self.rules.settings.find(&default.text()) => {
                    self.setting(setting, depth + 1)
                }
                (_, &Type::Record(record)) if default.span.text().contains('{') => self.record(record, depth + 1),
                _ => {}
            }
        }
        self.fields.push(placed);
    }
}
