//! What a game declares, and its characters, as plain data for a program to build forms and pages from.

use serde::Serialize;

use super::Interpreter;
use crate::diagnostic::{Name, Problem, Result};
use crate::rulebook::{self, Fields, Rulebook, Shape, Type, Value};
use crate::state::Holder;

/// A game with its layers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Game {
    /// What a line calls it.
    pub name: String,
    /// What a reader calls it.
    pub title: String,
    /// Its authors and sources.
    pub credits: Vec<String>,
    /// Its verbs, whose fields are their parameters.
    pub commands: Vec<Declaration>,
    /// The first is the players' own.
    pub sheets: Vec<Declaration>,
    /// The further parameters of `new`, by the name of the sheet.
    pub creations: Vec<Declaration>,
    /// Values with parts.
    pub records: Vec<Declaration>,
    /// Sorts of entry, such as spells.
    pub kinds: Vec<Kind>,
    /// What everyone shares.
    pub scene: Vec<Field>,
    /// Each with its present value as its default.
    pub settings: Vec<Field>,
    /// The names of its tables.
    pub tables: Vec<String>,
}

/// A command, sheet, creation, record or kind.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Declaration {
    /// As it was declared.
    pub name: String,
    /// It may be empty.
    pub help: String,
    /// In the order declared.
    pub fields: Vec<Field>,
}

/// A sort of entry, with its entries.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Kind {
    /// Its name and fields.
    pub declaration: Declaration,
    /// Each entry's name and values.
    pub entries: Vec<(String, Fields)>,
}

/// A field or a parameter.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Field {
    /// What a line writes before `=`, and its key among [`Fields`].
    pub name: String,
    /// It may be empty.
    pub help: String,
    /// What it may hold.
    pub takes: FieldType,
    /// A parameter with none has to be given.
    pub default: Option<Value>,
    /// Whether only the GM may see its value.
    pub is_secret: bool,
}

/// What a field may hold.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FieldType {
    /// A whole number.
    Number {
        /// The lowest, if it has a bound.
        least: Option<i64>,
        /// The highest, if it has a bound.
        most: Option<i64>,
    },
    /// Any number.
    Decimal,
    /// Any text.
    Text,
    /// Yes or no.
    Flag,
    /// Dice notation.
    Dice,
    /// A deck of cards.
    Deck,
    /// One of these words.
    Choice(Vec<String>),
    /// The name of an entry of this kind.
    Entry(String),
    /// A record of this name.
    Record(String),
    /// The name of a character with this sheet.
    Sheet(String),
    /// Any number of these.
    List(Box<FieldType>),
    /// This, or nothing.
    Optional(Box<FieldType>),
}

/// A character as the rules now see it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Character {
    /// What a line calls it.
    pub name: String,
    /// The name of its game.
    pub game: String,
    /// The name of its kind of sheet.
    pub sheet: String,
    /// Its line in `party`.
    pub summary: String,
    /// Empty if its game is not loaded.
    pub values: Fields,
    /// Whether it plays a line that names nobody.
    pub is_acting: bool,
}

/// Who is looking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewer {
    /// Sees everything.
    Gm,
    /// Sees no secret field.
    Player,
}

fn field_type(rules: &Rulebook, declared: &Type) -> FieldType {
    match *declared {
        Type::Number { least, most } => {
            FieldType::Number { least: (least != i64::MIN).then_some(least), most: (most != i64::MAX).then_some(most) }
        }
        Type::Decimal => FieldType::Decimal,
        Type::Text => FieldType::Text,
        Type::Flag => FieldType::Flag,
        Type::Dice => FieldType::Dice,
        Type::Deck => FieldType::Deck,
        Type::Choice(ref options) => FieldType::Choice(options.iter().map(Name::to_string).collect()),
        Type::Entry(kind) => FieldType::Entry(rules.kinds[kind].name.to_string()),
        Type::Record(record) => FieldType::Record(rules.records[record].name.to_string()),
        Type::Sheet(sheet) => FieldType::Sheet(rules.sheets[sheet].name.to_string()),
        Type::List(ref item) => FieldType::List(Box::new(field_type(rules, item))),
        Type::Optional(ref inner) => FieldType::Optional(Box::new(field_type(rules, inner))),
    }
}

fn declaration(rules: &Rulebook, shape: &Shape) -> Declaration {
    let field = |field: &rulebook::Field| Field {
        name: field.identifier.to_string(),
        help: field.help.clone(),
        takes: field_type(rules, &field.declared),
        default: field.default.clone(),
        is_secret: field.is_secret,
    };
    Declaration {
        name: shape.name.to_string(),
        help: shape.help.clone(),
        fields: shape.fields.values().map(field).collect(),
    }
}

impl Game {
    fn new(rules: &Rulebook) -> Self {
        let all = |shapes: &crate::diagnostic::NameMap<Shape>| {
            shapes.values().map(|shape| declaration(rules, shape)).collect()
        };
        let kind = |(shape, index): (&Shape, usize)| {
            let keys = || shape.fields.values().map(|field| field.identifier.clone());
            let entry = |entry: &rulebook::Entry| (entry.name.to_string(), keys().zip(entry.values.clone()).collect());
            Kind { declaration: declaration(rules, shape), entries: rules.entries[index].values().map(entry).collect() }
        };
        Self {
            name: rules.game.to_string(),
            title: rules.title.clone(),
            credits: rules.credits.clone(),
            commands: all(&rules.commands),
            sheets: all(&rules.sheets),
            creations: all(&rules.creations),
            records: all(&rules.records),
            kinds: rules.kinds.values().zip(0..).map(kind).collect(),
            scene: declaration(rules, &rules.scene).fields,
            settings: declaration(rules, &rules.settings).fields,
            tables: rules.tables.keys().map(Name::to_string).collect(),
        }
    }
}

impl Interpreter {
    /// The names of the games, bundled and loaded.
    pub fn games(&mut self) -> Result<Vec<String>> {
        self.catch_up()?;
        Ok(self.loaded_rules.games().iter().map(Name::to_string).collect())
    }

    /// What a game declares, with its layers and settings as they are now.
    pub fn game(&mut self, name: &str) -> Result<Game> {
        self.catch_up()?;
        Ok(Game::new(&*self.rules(&self.game_named(name)?)?))
    }

    /// Every character, in the order made.
    pub fn characters(&mut self, viewer: Viewer) -> Result<Vec<Character>> {
        self.catch_up()?;
        let (mut summaries, world) = (self.summaries(viewer)?, self.state.world.clone());
        let character = |(index, sheet): (usize, &crate::state::Sheet)| Character {
            name: sheet.name.to_string(),
            game: sheet.game.to_string(),
            sheet: if let Holder::Character(kind) = &sheet.holder { kind.to_string() } else { String::new() },
            summary: std::mem::take(&mut summaries[index]),
            values: self.rules(&sheet.game).map_or_default(|rules| values(&world, &rules, index, viewer)),
            is_acting: self.state.setup.character.as_ref() == Some(&sheet.name),
        };
        Ok(world.characters().map(character).collect())
    }

    /// The fields of a game's scene.
    pub fn scene(&mut self, game: &str, viewer: Viewer) -> Result<Fields> {
        self.catch_up()?;
        let (rules, mut world) = (self.rules(&self.game_named(game)?)?, self.state.world.clone());
        let scene = world.fixture(&rules.game, Holder::Scene);
        Ok(values(&world, &rules, scene, viewer))
    }

    fn game_named(&self, name: &str) -> Result<Name> {
        self.loaded_rules.game_named(name).ok_or_else(|| Problem::unknown("game", name, self.loaded_rules.games()))
    }
}

fn values(world: &crate::state::World, rules: &Rulebook, sheet: usize, viewer: Viewer) -> Fields {
    let seen = world.values(rules, sheet).filter(|(field, _)| viewer.sees(field));
    seen.map(|(field, value)| (field.identifier.clone(), value)).collect()
}

impl Viewer {
    pub(super) fn sees(self, field: &rulebook::Field) -> bool {
        self == Self::Gm || !field.is_secret
    }
}
