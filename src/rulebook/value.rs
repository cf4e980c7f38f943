use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use ordered_float::OrderedFloat;
use serde::{Deserialize, Serialize};

use crate::chance::Deck;

/// Values by name.
pub type Fields = BTreeMap<Arc<str>, Value>;

/// Fixed, so that the limits on size are the same on every platform.
pub(super) const VALUE_BYTES: usize = 32;
/// What even the smallest map allocates.
pub(super) const RECORD_BYTES: usize = 600;

/// Plain, comparable data: a fact, an argument, or a field of a sheet.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// An optional value that is not there.
    #[default]
    Nothing,
    /// Yes or no.
    Flag(bool),
    /// A whole number.
    Number(i64),
    /// A number with a fractional part.
    Decimal(OrderedFloat<f64>),
    /// Text, or the name of a choice, an entry or a sheet.
    Text(Arc<str>),
    /// A deck of cards.
    Deck(Deck),
    /// Values in order.
    List(Vec<Value>),
    /// Values by name.
    Record(Fields),
}

impl Value {
    pub(crate) fn text(text: impl AsRef<str>) -> Self {
        Self::Text(text.as_ref().into())
    }

    /// The value as a number, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number as f64),
            Self::Decimal(decimal) => Some(decimal.0),
            _ => None,
        }
    }

    /// The items of a list, nothing for nothing, and otherwise the value itself.
    pub(crate) fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            Self::Nothing => &[],
            single => std::slice::from_ref(single),
        }
    }

    /// Whether there is nothing to show: no items, no text, or no.
    pub(crate) fn is_blank(&self) -> bool {
        self.items().is_empty()
            || matches!(self, Self::Flag(false))
            || matches!(self, Self::Text(text) if text.is_empty())
    }

    /// Roughly how many bytes the value takes, with shared text counted wherever it appears.
    pub(super) fn bytes(&self) -> usize {
        VALUE_BYTES
            + match self {
                Self::Text(text) => text.len(),
                Self::List(items) => items.iter().map(Self::bytes).sum(),
                Self::Record(fields) => {
                    RECORD_BYTES + fields.iter().map(|(name, value)| name.len() + value.bytes()).sum::<usize>()
                }
                _ => 0,
            }
    }

    /// How many lists and records the innermost value is inside.
    pub(super) fn depth(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::depth).max().unwrap_or(0),
            Self::Record(fields) => 1 + fields.values().map(Self::depth).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// Roughly how many words of memory the value takes.
    pub(crate) fn weight(&self) -> usize {
        4 + match self {
            Self::Text(text) => text.len() / 8,
            Self::List(items) => items.iter().map(Self::weight).sum(),
            Self::Record(fields) => 50 + fields.values().map(Self::weight).sum::<usize>(),
            _ => 0,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => formatter.write_str(if *flag { "yes" } else { "no" }),
            Self::Number(number) => number.fmt(formatter),
            Self::Decimal(decimal) => decimal.fmt(formatter),
            Self::Text(text) => formatter.write_str(text),
            Self::Deck(deck) => write!(formatter, "{} of {} cards", deck.left(), deck.size()),
            Self::List(items) if !items.is_empty() => {
                formatter.write_str(&items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Nothing | Self::List(_) => formatter.write_str("none"),
            Self::Record(fields) => {
                let shown = fields
                    .iter()
                    .filter(|(_, value)| !value.is_blank())
                    .map(|(name, value)| format!("{name}: {value}"));
                write!(formatter, "{{{}}}", shown.collect::<Vec<_>>().join(", "))
            }
        }
    }
}
