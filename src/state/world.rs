use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::rulebook::{Rulebook, Shape, Value};
use crate::syntax::{Name, Problem, Result};

/// Every sheet of every game, in the order made. A sheet's index is its handle during a command.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct World(Arc<Vec<Arc<Sheet>>>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sheet {
    pub name: Name,
    pub game: Name,
    pub holder: Holder,
    /// A field that is not here has its default. One that the rules no longer fit is kept as it is.
    pub fields: BTreeMap<Name, Value>,
    /// What the fields were before the last command that set a checkpoint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<BTreeMap<Name, Value>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Holder {
    /// Made by `new`, with the name of its kind of sheet.
    Character(Name),
    /// Plays while no character is active.
    StandIn,
    Scene,
}

impl Sheet {
    pub fn new(name: &str, game: &Name, holder: Holder) -> Self {
        Self { name: Name::new(name), game: game.clone(), holder, fields: BTreeMap::new(), checkpoint: None }
    }

    pub fn is_character(&self) -> bool {
        matches!(self.holder, Holder::Character(_))
    }

    pub fn is_of(&self, game: &Name, kind: &Name) -> bool {
        self.game == *game && matches!(&self.holder, Holder::Character(own) if own == kind)
    }

    /// `None` if the rules have no such sheet, as for the stand-in of a game without sheets.
    pub fn shape<'rules>(&self, rules: &'rules Rulebook) -> Option<&'rules Shape> {
        match &self.holder {
            Holder::Character(kind) => rules.sheets.get(kind),
            Holder::StandIn => rules.sheets.values().next(),
            Holder::Scene => Some(&rules.scene),
        }
    }
}

impl World {
    pub fn sheets(&self) -> &[Arc<Sheet>] {
        &self.0
    }

    pub fn sheets_mut(&mut self) -> &mut Vec<Arc<Sheet>> {
        Arc::make_mut(&mut self.0)
    }

    pub fn sheet_mut(&mut self, index: usize) -> &mut Sheet {
        Arc::make_mut(&mut self.sheets_mut()[index])
    }

    pub fn add(&mut self, sheet: Sheet) -> usize {
        self.sheets_mut().push(Arc::new(sheet));
        self.0.len() - 1
    }

    pub fn characters(&self) -> impl Iterator<Item = (usize, &Sheet)> {
        self.0.iter().map(|sheet| &**sheet).enumerate().filter(|(_, sheet)| sheet.is_character())
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        let key = Name::key_of(name);
        self.characters().find(|(_, sheet)| sheet.name.key() == key).map(|(index, _)| index)
    }

    pub fn character(&self, name: &str) -> Result<usize> {
        self.named(name).ok_or_else(|| {
            Problem::unknown("character", name, self.characters().map(|(_, sheet)| &sheet.name))
                .or_helped("make one with `new GAME NAME`")
        })
    }

    /// A character of one kind. The stand-in passes for one, so that a script can keep `who` in a field.
    pub fn of_kind(&self, game: &Name, kind: &Name, name: &str) -> Result<usize> {
        let stand_in = || {
            self.0
                .iter()
                .position(|sheet| sheet.holder == Holder::StandIn && sheet.game == *game && sheet.name.as_str() == name)
        };
        self.named(name).filter(|&index| self.0[index].is_of(game, kind)).or_else(stand_in).ok_or_else(|| {
            let names = self.0.iter().filter(|sheet| sheet.is_of(game, kind)).map(|sheet| &sheet.name);
            Problem::unknown(kind, name, names).or_helped(format!("make one with `new {game} {} NAME`", kind.typed()))
        })
    }

    /// The game's scene or stand-in, which is made blank when first needed.
    pub fn fixture(&mut self, game: &Name, holder: Holder) -> usize {
        let found = self.0.iter().position(|sheet| sheet.holder == holder && sheet.game == *game);
        found.unwrap_or_else(|| {
            self.add(Sheet::new(if holder == Holder::Scene { "scene" } else { "Stand-in" }, game, holder))
        })
    }
}

impl std::ops::Index<usize> for World {
    type Output = Sheet;

    fn index(&self, index: usize) -> &Sheet {
        &self.0[index]
    }
}
