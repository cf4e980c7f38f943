use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{LineMistake, Name, Problem, Result, listed};
use crate::rulebook::{Rulebook, Shape, Value};

const MOST_NAMES_LISTED: usize = 8;

/// Every sheet of every game, with characters in the order made. A sheet's index is its handle during a command.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct World(Arc<Vec<Arc<Sheet>>>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sheet {
    pub name: Name,
    pub game: Name,
    pub holder: Holder,
    /// Characters are listed by this, so that one who is brought back returns to the same place.
    #[serde(default)]
    pub order: u32,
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

/// What tells a sheet from all others in any run of the program: its sort of holder, and the key of
/// a character's name or else of the game's.
pub type Identity<'sheet> = (&'sheet str, &'sheet str);

impl Sheet {
    pub fn new(name: &str, game: &Name, holder: Holder) -> Self {
        Self { name: Name::new(name), game: game.clone(), holder, order: 0, fields: BTreeMap::new(), checkpoint: None }
    }

    pub fn identity(&self) -> Identity<'_> {
        match self.holder {
            Holder::Character(_) => ("character", self.name.key()),
            Holder::StandIn => ("stand_in", self.game.key()),
            Holder::Scene => ("scene", self.game.key()),
        }
    }

    /// Whether this is a scene or a stand-in as it is made on demand, which is as good as none.
    pub fn is_blank(&self) -> bool {
        !self.is_character() && self.fields.is_empty() && self.checkpoint.is_none()
    }

    pub fn is_saved(&self) -> bool {
        self.holder != Holder::StandIn && !self.is_blank()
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

    pub fn add(&mut self, mut sheet: Sheet) -> usize {
        if sheet.is_character() {
            sheet.order = self.0.iter().map(|other| other.order).max().unwrap_or(0).saturating_add(1);
        }
        self.sheets_mut().push(Arc::new(sheet));
        self.0.len() - 1
    }

    /// Takes out the sheets that are `gone`, and puts `sheets` in the place of any with the same
    /// identity. Indexes do not survive this.
    pub fn replace<'gone>(&mut self, gone: impl IntoIterator<Item = Identity<'gone>>, sheets: &[Arc<Sheet>]) {
        let gone: BTreeSet<_> = gone.into_iter().collect();
        let replaced: BTreeSet<_> = sheets.iter().map(|sheet| sheet.identity()).collect();
        let own = self.sheets_mut();
        own.retain(|sheet| !gone.contains(&sheet.identity()) && !replaced.contains(&sheet.identity()));
        own.extend_from_slice(sheets);
        own.sort_by_key(|sheet| sheet.order);
    }

    /// Whether both are one world, untouched since it was cloned.
    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn characters(&self) -> impl Iterator<Item = (usize, &Sheet)> {
        self.0.iter().map(|sheet| &**sheet).enumerate().filter(|(_, sheet)| sheet.is_character())
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        let key = Name::key_of(name);
        self.characters().find(|(_, sheet)| sheet.name.key() == key).map(|(index, _)| index)
    }

    /// The one character `among` those whose name starts so. Several are an error.
    pub fn starting(&self, start: &str, among: impl Fn(&Sheet) -> bool) -> Result<Option<usize>> {
        let key = Name::key_of(start);
        let starts = |sheet: &Sheet| !key.is_empty() && sheet.name.key().starts_with(&key) && among(sheet);
        match &self.characters().filter(|(_, sheet)| starts(sheet)).take(MOST_NAMES_LISTED).collect::<Vec<_>>()[..] {
            several @ [_, _, ..] => {
                let names = listed(several.iter().map(|(_, sheet)| &sheet.name), "or");
                Err(Problem::from(LineMistake::AmbiguousName { start: start.to_string(), names: names.to_string() })
                    .helped("type more of the name"))
            }
            one => Ok(one.first().map(|(index, _)| *index)),
        }
    }

    /// A character by name, or by the start of one.
    pub fn character(&self, name: &str) -> Result<usize> {
        let found = self.named(name).map_or_else(|| self.starting(name, |_| true), |index| Ok(Some(index)))?;
        found.ok_or_else(|| {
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
