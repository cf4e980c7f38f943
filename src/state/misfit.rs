//! Finds the saved values that today's rules have no place for.

use super::{Holder, Sheet, World};
use crate::rulebook::{Checker, Rulebook, Type, Value};

impl World {
    /// A sentence for each thing on the game's saved sheets that does not fit `rules`.
    pub fn misfits(&self, rules: &Rulebook) -> Vec<String> {
        let sheets = self.sheets().iter().filter(|sheet| sheet.game == rules.game && sheet.is_saved());
        self.checking(rules, |checker| sheets.flat_map(|sheet| of_sheet(checker, sheet)).collect())
    }
}

fn of_sheet(checker: &Checker<'_>, sheet: &Sheet) -> Vec<String> {
    let who = if sheet.is_character() { sheet.name.as_str() } else { "the scene" };
    let shape = match (sheet.shape(checker.rules), &sheet.holder) {
        (Some(shape), _) => shape,
        (None, Holder::Character(kind)) => return vec![format!("{who}'s sheet, `{kind}`, is no longer in the rules")],
        (None, _) => return Vec::new(),
    };
    let mut found = Vec::new();
    for (name, saved) in &sheet.fields {
        match shape.fields.get(name) {
            Some(field) => of_value(checker, &field.declared, saved, &mut |misfit| {
                found.push(format!("{who}'s `{name}` has {misfit}"));
            }),
            None if saved.is_blank() => {}
            None => found.push(format!("{who}'s `{name}` is no longer in the rules")),
        }
    }
    let added =
        shape.fields.values().filter(|field| field.default.is_none() && !sheet.fields.contains_key(&field.name));
    found.extend(
        added
            .filter(|_| sheet.is_character())
            .map(|field| format!("{who} has no `{}` yet; `edit` gives one", field.name)),
    );
    found
}

fn of_value(checker: &Checker<'_>, declared: &Type, saved: &Value, report: &mut dyn FnMut(String)) {
    match (declared.required(), saved) {
        // A character who has left is no change of rules.
        (Type::Sheet(_), Value::Text(_)) => {}
        (Type::List(item), Value::List(items)) => items.iter().for_each(|saved| of_value(checker, item, saved, report)),
        (Type::Record(record), Value::Record(values)) => {
            for (name, saved) in values {
                match checker.rules.records[*record].find(name) {
                    Some((_, field)) => of_value(checker, &field.declared, saved, report),
                    None if saved.is_blank() => {}
                    None => report(format!("a part, `{name}`, that is no longer in the rules")),
                }
            }
        }
        _ if checker.fit(declared, saved.clone()).is_ok() => {}
        (Type::Entry(kind), Value::Text(name)) => {
            report(format!("the {} {name}, which is no longer in the rules", checker.rules.kinds[*kind].name));
        }
        _ => report(match checker.salvage(declared, saved) {
            Some(seen) => format!("{saved}, which now counts as {seen}"),
            None => format!("`{saved}`, but the rules now want {}", declared.wanted(checker.rules)),
        }),
    }
}
