//! Follows a character into every field that names it.

use super::World;
use crate::diagnostic::Name;
use crate::rulebook::{Rulebook, Type, Value};

struct Renaming<'names> {
    old: &'names Name,
    new: &'names Name,
    rules: Option<&'names Rulebook>,
}

impl World {
    /// `rules` are those of the character's game, if they can be had.
    pub fn rename(&mut self, character: usize, new: &Name, rules: Option<&Rulebook>) {
        let old = std::mem::replace(&mut self.sheet_mut(character).name, new.clone());
        let (game, renaming) = (self[character].game.clone(), Renaming { old: &old, new, rules });
        for index in 0..self.sheets().len() {
            if self[index].game != game {
                continue;
            }
            let shape = rules.and_then(|rules| self[index].shape(rules));
            let sheet = self.sheet_mut(index);
            for (name, value) in sheet.fields.iter_mut().chain(sheet.checkpoint.iter_mut().flatten()) {
                renaming
                    .apply(shape.and_then(|shape| shape.fields.get(name)).map(|field| field.declared.item()), value);
            }
        }
    }
}

impl Renaming<'_> {
    /// A game may keep a name as text, and a field that the rules hide has no type; there it has to be
    /// the whole value, spelled exactly. An entry or a choice of the same name is something else.
    fn apply(&self, declared: Option<&Type>, value: &mut Value) {
        match (declared, value) {
            (_, Value::List(items)) => items.iter_mut().for_each(|item| self.apply(declared, item)),
            (_, Value::Record(parts)) => {
                let shape = if let Some(Type::Record(record)) = declared {
                    self.rules.map(|rules| &rules.records[*record])
                } else {
                    None
                };
                for (name, part) in parts {
                    self.apply(shape.and_then(|shape| shape.find(name)).map(|(_, field)| field.declared.item()), part);
                }
            }
            (Some(Type::Sheet(_)), Value::Text(name)) if self.old.matches(name) => *name = self.new.shared(),
            (None | Some(Type::Text), Value::Text(name)) if **name == *self.old.as_str() => *name = self.new.shared(),
            _ => {}
        }
    }
}
