//! Keeps the items and the parts of a saved value that today's rules hide, when the rest is written.

use super::World;
use crate::rulebook::{Checker, Field, Rulebook, Type, Value};

/// Pairing the changed items of a list compares each with each, so beyond this only their places count.
const MOST_COMPARISONS: usize = 10_000;

impl World {
    /// What to save for a field that the rules have given `value`.
    pub(super) fn to_save(&self, rules: &Rulebook, sheet: usize, field: &Field, value: Value) -> Value {
        match self[sheet].fields.get(&field.name) {
            Some(saved) => self.checking(rules, |checker| merged(checker, &field.declared, saved, value)),
            None => value,
        }
    }
}

fn merged(checker: &Checker<'_>, declared: &Type, saved: &Value, value: Value) -> Value {
    match (declared.required(), saved, value) {
        (Type::List(item), Value::List(saved), Value::List(items)) => {
            Value::List(merged_list(checker, item, saved, items))
        }
        (Type::Record(record), Value::Record(saved_parts), Value::Record(mut parts)) => {
            let Some(Value::Record(seen)) = checker.salvage(declared, saved) else { return Value::Record(parts) };
            for (name, saved) in saved_parts {
                let field = checker.rules.records[*record].find(name);
                let kept = match (field, parts.remove(name)) {
                    (Some((_, field)), Some(part)) if seen.get(name) != Some(&part) => {
                        merged(checker, &field.declared, saved, part)
                    }
                    _ => saved.clone(),
                };
                parts.insert(name.clone(), kept);
            }
            Value::Record(parts)
        }
        (.., value) => value,
    }
}

/// Items have no identity, so each saved one is paired with an equal one, or else with the most alike.
fn merged_list(checker: &Checker<'_>, declared: &Type, saved: &[Value], mut items: Vec<Value>) -> Vec<Value> {
    let seen: Vec<_> = saved.iter().map(|saved| checker.salvage(declared, saved)).collect();
    if saved.iter().zip(&seen).all(|(saved, seen)| seen.as_ref() == Some(saved)) {
        return items;
    }
    let (mut unpaired, mut changed): (Vec<usize>, _) = ((0..items.len()).collect(), Vec::new());
    for (place, seen) in seen.iter().enumerate().filter_map(|(place, seen)| Some((place, seen.as_ref()?))) {
        match unpaired.iter().position(|&index| items[index] == *seen) {
            Some(found) => items[unpaired.remove(found)].clone_from(&saved[place]),
            None => changed.push((place, seen)),
        }
    }
    let keeps_places = items.len() == seen.iter().flatten().count();
    let is_small = changed.len() * unpaired.len() <= MOST_COMPARISONS;
    let mut pairs = Vec::new();
    for &(place, seen) in &changed {
        let others = unpaired.iter().filter(|&&index| is_small || index == place);
        pairs.extend(
            others.filter_map(|&index| {
                Some((distance(seen, &items[index], keeps_places && index == place)?, place, index))
            }),
        );
    }
    pairs.sort_by_key(|&(distance, place, index)| (distance, place.abs_diff(index)));
    let (mut is_taken, mut is_filled) = (vec![false; saved.len()], vec![false; items.len()]);
    for (_, place, index) in pairs {
        if !is_taken[place] && !is_filled[index] {
            (is_taken[place], is_filled[index]) = (true, true);
            items[index] = merged(checker, declared, &saved[place], std::mem::take(&mut items[index]));
        }
    }
    items.extend(saved.iter().zip(&seen).filter(|(_, seen)| seen.is_none()).map(|(saved, _)| saved.clone()));
    items
}

/// How many parts differ; `None` for two records that are not the same thing, by their words or their place.
fn distance(seen: &Value, item: &Value, is_in_place: bool) -> Option<usize> {
    let (Value::Record(seen), Value::Record(parts)) = (seen, item) else { return None };
    let (same, different): (Vec<_>, Vec<_>) = seen.iter().partition(|(name, part)| parts.get(*name) == Some(part));
    let has_words =
        |parts: &[(_, &Value)]| parts.iter().any(|(_, part)| matches!(part, Value::Text(text) if !text.is_empty()));
    (has_words(&same) || is_in_place && (different.len() == 1 || !has_words(&different))).then_some(different.len())
}
