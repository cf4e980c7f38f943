//! A rulebook's values as scripts see them. Each is converted once, when it is first read.

use std::sync::OnceLock;

use super::{Key, List, Map, Program, Shared, Value};
use crate::rulebook::{self, EntryId, Rulebook, Shape, Table, Type};
use crate::syntax::parse_integer;

type Lazy<T> = Box<[OnceLock<T>]>;

fn lazy<T>(count: usize) -> Lazy<T> {
    (0..count).map(|_| OnceLock::new()).collect()
}

pub(super) struct Constants {
    settings: Lazy<Value>,
    /// By kind, entry and field.
    entries: Lazy<Lazy<Lazy<Value>>>,
    /// By table and row.
    rows: Lazy<Lazy<Value>>,
    /// By command and then by creation, what `args` is where the line gives nothing.
    defaults: Lazy<Shared<Map>>,
}

impl Constants {
    pub fn new(rules: &Rulebook) -> Self {
        Self {
            settings: lazy(rules.settings.fields.len()),
            entries: lazy(rules.kinds.len()),
            rows: lazy(rules.tables.len()),
            defaults: lazy(rules.commands.len() + rules.creations.len()),
        }
    }
}

pub fn untyped(value: &rulebook::Value) -> Value {
    match value {
        rulebook::Value::Nothing => Value::Nothing,
        rulebook::Value::Flag(flag) => Value::Flag(*flag),
        rulebook::Value::Number(number) => Value::Number(*number),
        rulebook::Value::Decimal(decimal) => Value::Decimal(*decimal),
        rulebook::Value::Text(text) => Value::text(&**text),
        rulebook::Value::Deck(deck) => Value::Number(deck.left().into()),
        rulebook::Value::List(items) => List::unchecked(items.iter().map(untyped).collect()).into(),
        rulebook::Value::Record(fields) => {
            Map::unchecked(fields.iter().map(|(name, value)| (Key::new(&**name), untyped(value))).collect()).into()
        }
    }
}

/// A cell, or a map of cells by column. A cell that is only a number is that number.
pub fn row_value(table: &Table, cells: Vec<String>) -> Value {
    let mut cells = cells.into_iter().map(cell_value);
    if table.columns.is_empty() {
        return cells.next().unwrap_or_default();
    }
    sorted(table.columns.iter().map(|column| Key::new(column.identifier())).zip(cells).collect()).into()
}

fn cell_value(cell: String) -> Value {
    let is_decimal =
        cell.split_once('.').is_some_and(|(whole, part)| parse_integer(whole).and(parse_integer(part)).is_some());
    let decimal = || cell.parse::<f64>().ok().filter(|_| is_decimal).map(|decimal| Value::Decimal(decimal.into()));
    parse_integer(&cell).and_then(Result::ok).map(Value::Number).or_else(decimal).unwrap_or_else(|| Value::text(cell))
}

fn sorted(mut parts: Vec<(Key, Value)>) -> Map {
    parts.sort_unstable_by(|(first, _), (second, _)| first.cmp(second));
    Map::unchecked(parts)
}

impl Program {
    /// `find_sheet` gives the index of a character, from the index of its kind of sheet and its name.
    pub fn typed(
        &self,
        declared: &Type,
        value: &rulebook::Value,
        find_sheet: &dyn Fn(usize, &str) -> Option<usize>,
    ) -> Value {
        match (declared.required(), value) {
            (Type::Entry(kind), rulebook::Value::Text(name)) => {
                self.rules.find_entry(*kind, name).map_or(Value::Nothing, Value::Entry)
            }
            (Type::Sheet(kind), rulebook::Value::Text(name)) => {
                find_sheet(*kind, name).map_or(Value::Nothing, Value::Sheet)
            }
            (Type::Choice(options), rulebook::Value::Text(word)) => {
                Value::Choice(options.has_numbers(), (&**word).into())
            }
            (Type::Choice(options), rulebook::Value::Number(number)) if options.has_words() => {
                Value::ChosenNumber(*number)
            }
            (Type::List(item), rulebook::Value::List(items)) => {
                List::unchecked(items.iter().map(|value| self.typed(item, value, find_sheet)).collect()).into()
            }
            (Type::Record(record), rulebook::Value::Record(values)) => {
                let parts = self.rules.records[*record].fields.values().filter_map(|field| {
                    let value = self.typed(&field.declared, values.get(&field.identifier)?, find_sheet);
                    Some((Key::new(&*field.identifier), value))
                });
                sorted(parts.collect()).into()
            }
            _ => untyped(value),
        }
    }

    /// A rules file can name no character.
    fn written(&self, declared: &Type, value: &rulebook::Value) -> Value {
        self.typed(declared, value, &|_, _| None)
    }

    #[inline]
    pub fn setting(&self, index: usize) -> &Value {
        self.constants.settings[index].get_or_init(|| {
            let field = &self.rules.settings.fields[index];
            self.written(&field.declared, &field.blank())
        })
    }

    #[inline]
    pub fn entry_field(&self, id: EntryId, index: usize) -> &Value {
        let entries = self.constants.entries[id.kind].get_or_init(|| lazy(self.rules.entries[id.kind].len()));
        let fields = entries[id.index].get_or_init(|| lazy(self.rules.kinds[id.kind].fields.len()));
        fields[index].get_or_init(|| {
            self.written(&self.rules.kinds[id.kind].fields[index].declared, &self.rules.entry(id).values[index])
        })
    }

    /// Where a row that has nothing to roll is kept.
    pub fn row(&self, table: usize, row: usize) -> &OnceLock<Value> {
        &self.constants.rows[table].get_or_init(|| lazy(self.rules.tables[table].rows.len()))[row]
    }

    /// `index` counts the commands, and then the creations.
    pub fn default_arguments(&self, index: usize, shape: &Shape) -> &Shared<Map> {
        self.constants.defaults[index].get_or_init(|| {
            let fields = shape.fields.values();
            Shared::new(sorted(
                fields
                    .map(|field| (Key::new(&*field.identifier), self.written(&field.declared, &field.blank())))
                    .collect(),
            ))
        })
    }
}
