use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::World;
use crate::diagnostic::{LineMistake, Name, Problem, Result};
use crate::rulebook::{Checker, Field, Rulebook, Value};

/// A world with the writes of a command that has not taken effect yet.
pub struct Draft {
    world: World,
    /// The values that differ from the world's, by sheet and field index.
    writes: BTreeMap<(usize, usize), Value>,
}

/// One field of one sheet, before and after.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The character's name, `Stand-in` or `scene`.
    pub who: String,
    /// The field's name.
    pub field: String,
    /// The value before.
    pub from: Value,
    /// The value after.
    pub to: Value,
    /// Whether the rules keep this from the players, so that text output leaves it out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub concealed: bool,
    /// Whether the field is for the GM alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
    /// For records, what the rules say came and went. It is empty if they tell no difference.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub words: Option<String>,
}

impl Change {
    /// Whether text output tells of it.
    pub fn is_shown(&self) -> bool {
        !self.concealed && self.words.as_deref() != Some("")
    }

    pub(crate) fn has_records(&self) -> bool {
        [&self.from, &self.to].iter().any(|value| matches!(value.items().first(), Some(Value::Record(_))))
    }

    /// Such as `loses rope, gains torch`, from the words for each item before and after.
    pub(crate) fn words_for(from: &[String], to: &[String], is_list: bool) -> String {
        let listed = |items: &[&str]| if items.is_empty() { "none".to_owned() } else { items.join(", ") };
        fn beyond<'words>(own: &'words [String], other: &[String]) -> Vec<&'words str> {
            let mut counts = BTreeMap::<&str, usize>::new();
            other.iter().for_each(|item| *counts.entry(item).or_default() += 1);
            let is_spare =
                |item: &&str| counts.get_mut(*item).filter(|count| **count > 0).map(|count| *count -= 1).is_none();
            own.iter().map(String::as_str).filter(is_spare).collect()
        }
        match (&beyond(from, to)[..], &beyond(to, from)[..]) {
            _ if from == to => String::new(),
            (lost, gained) if !is_list => format!("{} → {}", listed(lost), listed(gained)),
            ([], []) => format!("→ {}", to.join(", ")),
            (lost, []) => format!("loses {}", listed(lost)),
            ([], gained) => format!("gains {}", listed(gained)),
            (lost, gained) => format!("loses {}, gains {}", listed(lost), listed(gained)),
        }
    }
}

impl World {
    pub fn checking<T>(&self, rules: &Rulebook, check: impl FnOnce(&Checker<'_>) -> T) -> T {
        check(&Checker {
            rules,
            find_sheet: &|kind, name| Ok(self[self.of_kind(&rules.game, kind, name)?].name.shared()),
        })
    }

    /// A field as today's rules see it.
    pub fn value(&self, rules: &Rulebook, sheet: usize, field: &Field) -> Value {
        let saved = self[sheet].fields.get(&field.name);
        saved
            .and_then(|saved| self.checking(rules, |checker| checker.salvage(&field.declared, saved)))
            .unwrap_or_else(|| field.blank())
    }

    /// Each field of a sheet, in the order declared, with its value.
    pub fn values<'rules>(
        &self,
        rules: &'rules Rulebook,
        sheet: usize,
    ) -> impl Iterator<Item = (&'rules Field, Value)> {
        let fields = self[sheet].shape(rules).into_iter().flat_map(|shape| shape.fields.values());
        fields.map(move |field| (field, self.value(rules, sheet, field)))
    }

    /// A field of a sheet, by a name that a script or a player gave.
    pub fn field<'rules>(&self, rules: &'rules Rulebook, sheet: usize, name: &str) -> Result<(usize, &'rules Field)> {
        let sheet = &self[sheet];
        let shape = sheet.shape(rules).ok_or_else(|| {
            Problem::from(LineMistake::NoSheet { name: sheet.name.to_string(), field: name.to_string() })
        })?;
        shape.find(name).map_or_else(|| shape.field(name, &format!("field of {}", shape.name)), Ok)
    }

    /// The world as the players know it, where each secret field of the game has its default.
    pub fn without_secrets(&self, rules: &Rulebook) -> Self {
        let mut world = self.clone();
        for (index, sheet) in self.sheets().iter().enumerate().filter(|(_, sheet)| sheet.game == rules.game) {
            for field in
                sheet.shape(rules).into_iter().flat_map(|shape| shape.fields.values()).filter(|field| field.is_secret)
            {
                world.sheet_mut(index).fields.remove(&field.name);
            }
        }
        world
    }

    /// Makes the game's sheets forget their last checkpoint, and gives what each remembered.
    pub fn take_checkpoint(&mut self, game: &Name) -> Vec<(usize, BTreeMap<Name, Value>)> {
        let mut remembered = Vec::new();
        for index in 0..self.sheets().len() {
            if self[index].game == *game && self[index].checkpoint.is_some() {
                remembered.extend(self.sheet_mut(index).checkpoint.take().map(|values| (index, values)));
            }
        }
        remembered
    }
}

impl Draft {
    pub fn new(world: World) -> Self {
        Self { world, writes: BTreeMap::new() }
    }

    /// The value has been checked against the field's type.
    pub fn set(&mut self, rules: &Rulebook, sheet: usize, (index, field): (usize, &Field), value: Value) {
        if value != self.world.value(rules, sheet, field) {
            self.writes.insert((sheet, index), value);
        }
    }

    /// Makes the value that the rules see the saved one too, where the two differ.
    pub fn overwrite_misfit(&mut self, rules: &Rulebook, sheet: usize, index: usize) {
        let Some(field) = self.world[sheet].shape(rules).map(|shape| &shape.fields[index]) else { return };
        let seen = self.world.value(rules, sheet, field);
        if !field.declared.is_list() && self.world[sheet].fields.get(&field.name).is_some_and(|saved| *saved != seen) {
            self.writes.entry((sheet, index)).or_insert(seen);
        }
    }

    /// Applies the writes, which are all to sheets of these rules, and says what changed. With
    /// `checkpoint`, the sheets also remember their old values in place of any earlier ones.
    pub fn commit(self, rules: &Rulebook, checkpoint: bool, concealed: &[(usize, usize)]) -> (World, Vec<Change>) {
        let Self { mut world, writes } = self;
        let mut changes = Vec::new();
        if checkpoint {
            world.take_checkpoint(&rules.game);
            let scene = world.fixture(&rules.game, super::Holder::Scene);
            world.sheet_mut(scene).checkpoint = Some(BTreeMap::new());
        }
        for ((sheet, index), to) in writes {
            let Some(field) = world[sheet].shape(rules).map(|shape| &shape.fields[index]) else { continue };
            let (from, saved) = (world.value(rules, sheet, field), world.to_save(rules, sheet, field, to.clone()));
            let concealed = concealed.contains(&(sheet, index));
            let sheet = world.sheet_mut(sheet);
            sheet.fields.insert(field.name.clone(), saved);
            if checkpoint {
                sheet.checkpoint.get_or_insert_default().insert(field.name.clone(), from.clone());
            }
            let (who, secret) = (sheet.name.to_string(), field.is_secret);
            changes.push(Change { who, field: field.name.to_string(), from, to, concealed, secret, words: None });
        }
        (world, changes)
    }
}
