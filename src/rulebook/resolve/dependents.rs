//! Removes each entry that names a removed one, and then those that name these.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Name, Problem};
use crate::rulebook::checker::Workspace;
use crate::rulebook::merge::{Declared, Merged};
use crate::rulebook::{Amendment, Rulebook, Shape, Type};
use crate::syntax::{Literal, LiteralKind, Word};

/// The index of a kind, and the name of one of its entries.
type EntryName = (usize, Name);

impl Merged {
    pub(super) fn remove_dependents(
        &mut self,
        rules: &Rulebook,
        workspace: &mut Workspace,
        problems: &mut Vec<Problem>,
    ) {
        if self.removed.is_empty() {
            return;
        }
        let mut dependents = self.dependents(rules);
        while let Some((gone_kind, gone, layer)) = self.removed.pop() {
            let is_back = self.entries.get(&gone_kind).is_some_and(|entries| entries.contains_key(&gone));
            let Some(gone_kind) = rules.kinds.get_index_of(&gone_kind).filter(|_| !is_back) else { continue };
            for (kind, name) in dependents.remove(&(gone_kind, gone.clone())).unwrap_or_default() {
                let kind = &rules.kinds[kind].name;
                let Some(entry) = self.entries.get_mut(kind).and_then(|entries| entries.remove(&name)) else {
                    continue;
                };
                self.retire(&entry.functions);
                if !workspace.is_full() {
                    let text = format!("removes {kind} {name}, which needs {gone}");
                    problems.extend(workspace.add_to_game(text.len()).err().map(|limit| limit.at(&entry.name.span)));
                    self.amendments.push(Amendment { layer: layer.clone(), text, is_side_effect: true });
                }
                self.removed.push((kind.clone(), name, layer.clone()));
            }
        }
        self.entries.values_mut().for_each(Declared::restore_order);
    }

    /// For each entry, those that name it.
    fn dependents(&self, rules: &Rulebook) -> FxHashMap<EntryName, Vec<EntryName>> {
        let mut dependents = FxHashMap::<_, Vec<_>>::default();
        for (kind, shape) in rules.kinds.values().enumerate() {
            for (name, entry) in self.entries.get(&shape.name).into_iter().flat_map(|entries| entries.iter()) {
                each_mention(rules, shape, &entry.values, &mut |needed| {
                    dependents.entry(needed).or_default().push((kind, name.clone()));
                });
            }
        }
        dependents
    }
}

fn each_mention(rules: &Rulebook, shape: &Shape, pairs: &[(Word, Literal)], visit: &mut impl FnMut(EntryName)) {
    for (name, literal) in pairs {
        let Some(field) = shape.fields.get(&name.name) else { continue };
        let items =
            if let LiteralKind::List(items) = &literal.kind { &items[..] } else { std::slice::from_ref(literal) };
        for item in items {
            match (field.declared.item(), &item.kind) {
                (Type::Entry(kind), _) => visit((*kind, Name::new(&item.text()))),
                (Type::Record(record), LiteralKind::Record(pairs)) => {
                    each_mention(rules, &rules.records[*record], pairs, visit);
                }
                _ => {}
            }
        }
    }
}
