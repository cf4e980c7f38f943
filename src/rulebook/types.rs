mod choices;

use std::sync::Arc;

pub use choices::Choices;

use super::{Rulebook, Value};
use crate::chance::Deck;
use crate::diagnostic::{Name, Span, counted, listed};

/// A longer list of names would bury the message that it is in.
const MOST_LISTED_BYTES: usize = 2_000;

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    /// The name as a script spells it.
    pub identifier: Arc<str>,
    pub declared: Type,
    /// The declared default. Flags, lists, decks and optional fields always have one.
    pub default: Option<Value>,
    pub help: String,
    /// The type as written.
    pub written: Span,
    /// Whether only the GM may see it.
    pub is_secret: bool,
    /// Whether it is the `notes` that every sheet has unless it declares its own.
    pub is_built_in: bool,
}

/// Kinds, records and sheets are named by their index in the rulebook.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Number { least: i64, most: i64 },
    Decimal,
    Text,
    Flag,
    Dice,
    Deck,
    Choice(Arc<Choices>),
    Entry(usize),
    Record(usize),
    Sheet(usize),
    List(Box<Type>),
    Optional(Box<Type>),
}

impl Type {
    pub const NUMBER: Self = Self::Number { least: i64::MIN, most: i64::MAX };

    pub(super) const NAMED: [(&'static str, Self); 6] = [
        ("number", Self::NUMBER),
        ("decimal", Self::Decimal),
        ("text", Self::Text),
        ("flag", Self::Flag),
        ("dice", Self::Dice),
        ("deck", Self::Deck),
    ];

    /// The type without `?`.
    pub fn required(&self) -> &Self {
        if let Self::Optional(inner) = self { inner } else { self }
    }

    /// The type without `?` or `list of`.
    pub fn item(&self) -> &Self {
        if let Self::List(item) = self.required() { item } else { self.required() }
    }

    pub fn is_list(&self) -> bool {
        matches!(self.required(), Self::List(_))
    }

    /// The default of a field that declares none, for the types where one is obvious.
    pub(super) fn implied_default(&self) -> Option<Value> {
        match self {
            Self::Optional(_) => Some(Value::Nothing),
            Self::Flag => Some(Value::Flag(false)),
            Self::List(_) => Some(Value::List(Vec::new())),
            Self::Deck => Deck::full(52).map(Value::Deck),
            _ => None,
        }
    }

    /// What a value of the type looks like, in a player's words.
    pub fn wanted(&self, rules: &Rulebook) -> String {
        match self {
            Self::Number { least: i64::MIN, most: i64::MAX } => "a whole number".to_owned(),
            Self::Number { least, most: i64::MAX } => format!("a whole number, {least} or more"),
            Self::Number { least: i64::MIN, most } => format!("a whole number, {most} or less"),
            Self::Number { least, most } => format!("a whole number from {least} to {most}"),
            Self::Decimal => "a number".to_owned(),
            Self::Text => "text".to_owned(),
            Self::Flag => "yes or no".to_owned(),
            Self::Dice => "dice such as `2d6`".to_owned(),
            Self::Deck => "a deck of 52 or 54".to_owned(),
            Self::Choice(options) => listed_briefly(options.iter(), "or"),
            Self::Entry(kind) => format!("the name of any {}", rules.kinds[*kind].name),
            Self::Record(record) => {
                format!("a record with {}", listed_briefly(rules.records[*record].fields.keys(), "and"))
            }
            Self::Sheet(sheet) => format!("the name of any {}", rules.sheets[*sheet].name),
            Self::List(item) => format!("a list, each item {}", item.wanted(rules)),
            Self::Optional(inner) => inner.wanted(rules),
        }
    }

    /// The words that name a value of the type, other than sheets.
    pub fn words(&self, rules: &Rulebook) -> Vec<Name> {
        match self.item() {
            Self::Choice(options) => options.to_vec(),
            Self::Entry(kind) => rules.entries[*kind].keys().cloned().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether `text` is one of `words`.
    pub(super) fn has_word(&self, rules: &Rulebook, text: &str) -> bool {
        match self.item() {
            Self::Choice(options) => options.find(text).is_some(),
            Self::Entry(kind) => rules.entries[*kind].contains_key(Name::key_of(text).as_str()),
            _ => false,
        }
    }
}

fn listed_briefly<'names>(mut names: impl ExactSizeIterator<Item = &'names Name>, conjunction: &str) -> String {
    let (mut shown, mut bytes) = (Vec::new(), 0);
    while bytes < MOST_LISTED_BYTES
        && let Some(name) = names.next()
    {
        bytes += name.as_str().len();
        shown.push(name.to_string());
    }
    shown.extend((names.len() > 0).then(|| counted(names.len(), "other")));
    listed(shown, conjunction)
}

impl Field {
    pub(super) fn notes() -> Self {
        Self {
            name: Name::new("notes"),
            identifier: "notes".into(),
            declared: Type::List(Box::new(Type::Text)),
            default: Some(Value::List(Vec::new())),
            help: "Anything to remember, as in `edit NAME notes+=\"owes 5 gold\"`".to_owned(),
            written: Span::typed("list of text"),
            is_secret: false,
            is_built_in: true,
        }
    }

    /// What a sheet or the scene holds before anything is written.
    pub fn blank(&self) -> Value {
        self.default.clone().unwrap_or_else(|| match &self.declared {
            Type::Number { least, most } => Value::Number(0.clamp(*least, *most)),
            Type::Decimal => Value::Decimal(0.0.into()),
            Type::Text => Value::text(""),
            Type::Dice => Value::text("0"),
            Type::Choice(options) => super::checker::choice_value(&options[0]),
            _ => Value::Nothing,
        })
    }
}
