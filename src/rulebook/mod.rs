//! A game and its layers, merged and checked.

mod checker;
mod files;
mod filter;
mod layer;
mod merge;
mod resolve;
mod rolling;
mod table;
mod table_check;
mod types;
mod value;

use std::sync::Arc;

pub use checker::Checker;
#[cfg(feature = "sqlite")]
pub use files::is_device_name;
pub use files::{Disk, Files, NoFiles, Stamp, read_text, storage_problem};
pub use filter::capitalize;
pub use layer::{Layer, Purpose};
pub use rolling::{Draw, TableRoll, flipped};
pub use table::Table;
pub use types::{Field, Type};
pub use value::{Fields, Value};

use crate::diagnostic::{Name, NameMap, Problem, Result, Span};
use crate::syntax::rules::{Chart, Function, Role};

/// Everything that a game and its layers declare.
#[derive(Debug)]
pub struct Rulebook {
    pub game: Name,
    pub title: String,
    pub credits: Vec<String>,
    /// Each setting is a field whose default is its value.
    pub settings: Shape,
    pub kinds: NameMap<Shape>,
    pub records: NameMap<Shape>,
    /// The first is the players' own.
    pub sheets: NameMap<Shape>,
    pub scene: Shape,
    pub commands: NameMap<Shape>,
    /// By the name of the sheet.
    pub creations: NameMap<Shape>,
    /// By kind, in the order of `kinds`.
    pub entries: Vec<NameMap<Entry>>,
    pub tables: NameMap<Table>,
    /// Oldest first: each overrides the earlier ones of its name.
    pub functions: Vec<Definition>,
    /// Names that removed commands and entries used to call, which are not mistakes for being idle.
    pub once_called: Vec<String>,
    pub charts: Vec<Chart>,
    /// What the layers over the game did to it.
    pub amendments: Vec<Amendment>,
}

/// A kind, record, sheet, scene or command: a list of fields.
#[derive(Clone, Debug)]
pub struct Shape {
    pub name: Name,
    pub help: String,
    pub passive: bool,
    pub fields: NameMap<Field>,
    pub origins: Vec<Origin>,
}

#[derive(Debug)]
pub struct Entry {
    pub name: Name,
    /// In the order of the kind's fields.
    pub values: Vec<Value>,
    pub origins: Vec<Origin>,
}

/// An entry's place in `Rulebook::entries`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EntryId {
    pub kind: usize,
    pub index: usize,
}

/// Where something was declared or changed.
#[derive(Clone, Debug)]
pub struct Origin {
    pub layer: Name,
    pub span: Span,
}

#[derive(Debug)]
pub struct Definition {
    pub function: Arc<Function>,
    pub layer: Name,
    /// The entry that it applies to, if it is inside one.
    pub entry: Option<EntryId>,
    /// The sheet or record whose `summary()` it is.
    pub summary_of: Option<(Role, Name)>,
}

impl Rulebook {
    /// The entry, sheet or record that a function is written inside.
    pub fn owner_of<'rules>(&'rules self, definition: &'rules Definition) -> Option<&'rules Name> {
        let entry = definition.entry.map(|entry| &self.entry(entry).name);
        entry.or(definition.summary_of.as_ref().map(|(_, name)| name))
    }
}

impl Definition {
    /// Each definition overrides the earlier ones that share this.
    pub fn key(&self) -> Arc<str> {
        self.summary_of
            .as_ref()
            .map_or_else(|| self.function.name.name.shared(), |(role, name)| summary_key(*role, name).into())
    }
}

/// It has spaces, so no script can call it.
pub fn summary_key(role: Role, name: &Name) -> String {
    format!("summary of {} {}", role.keyword(), name.key())
}

#[derive(Clone, Debug)]
pub struct Amendment {
    pub layer: Name,
    /// Such as `removes arcanum Domination`.
    pub text: String,
    /// Whether the layer did not ask for this, so that its author should be told.
    pub is_side_effect: bool,
}

impl Shape {
    fn empty(name: &str) -> Self {
        Self {
            name: Name::new(name),
            help: String::new(),
            passive: false,
            fields: NameMap::default(),
            origins: Vec::new(),
        }
    }

    /// A field and its index. `what` says what such a field is called, for when there is none.
    pub fn field(&self, name: &str, what: &str) -> Result<(usize, &Field)> {
        self.find(name).ok_or_else(|| Problem::unknown(what, name, self.fields.keys()))
    }

    pub fn find(&self, name: &str) -> Option<(usize, &Field)> {
        // Scripts mostly spell a name as it was declared, which needs no folding.
        (self.fields.values().enumerate().take(64).find(|(_, field)| *field.identifier == *name))
            .or_else(|| self.fields.get_full(Name::key_of(name).as_str()).map(|(index, _, field)| (index, field)))
    }
}

/// Looks `name` up, or says that there is no such `what` and suggests the nearest.
pub fn find<'map, T>(map: &'map NameMap<T>, name: &str, what: impl std::fmt::Display) -> Result<(usize, &'map T)> {
    let found = map.get_full(Name::key_of(name).as_str()).map(|(index, _, item)| (index, item));
    found.ok_or_else(|| Problem::unknown(what, name, map.keys()))
}

impl Rulebook {
    pub fn entry(&self, id: EntryId) -> &Entry {
        &self.entries[id.kind][id.index]
    }

    pub fn find_entry(&self, kind: usize, name: &str) -> Result<EntryId> {
        Ok(EntryId { kind, index: find(&self.entries[kind], name, &self.kinds[kind].name)?.0 })
    }

    pub fn table(&self, name: &str) -> Result<&Table> {
        Ok(find(&self.tables, name, "table")?.1)
    }

    pub fn shapes(&self) -> impl Iterator<Item = (Role, &Shape)> {
        let maps = [
            (Role::Command, &self.commands),
            (Role::Kind, &self.kinds),
            (Role::Record, &self.records),
            (Role::Sheet, &self.sheets),
            (Role::Creation, &self.creations),
        ];
        maps.into_iter()
            .flat_map(|(role, shapes)| shapes.values().map(move |shape| (role, shape)))
            .chain([(Role::Scene, &self.scene)])
    }

    /// The function that a command or a creation runs.
    pub fn function_name(role: Role, shape: &Shape) -> Option<String> {
        match role {
            Role::Command => Some(shape.name.identifier()),
            Role::Creation => Some(format!("create_{}", shape.name.identifier())),
            _ => None,
        }
    }
}
