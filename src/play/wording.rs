//! Sheets, records and changes in a player's words: by the game's `summary()`, or else by their fields.

use crate::chance::{Chance, Random, Thrower};
use crate::compile::{Context, Value as ScriptValue};
use crate::diagnostic::{Problem, Result};
use crate::machine::{Executor, Machine, Task};
use crate::rulebook::{Field, Rulebook, Shape, Type, Value, summary_key};
use crate::state::{Change, World};
use crate::syntax::rules::Role;

pub struct Wording<'table> {
    machine: &'table mut Machine,
    context: &'table Context,
    world: &'table World,
    /// A summary that fails gives way to the fields, and is reported here once.
    problems: &'table mut Vec<Problem>,
    failed: Vec<u32>,
}

impl<'table> Wording<'table> {
    pub fn new(
        machine: &'table mut Machine,
        context: &'table Context,
        world: &'table World,
        problems: &'table mut Vec<Problem>,
    ) -> Self {
        machine.reset(world.clone());
        Self { machine, context, world, problems, failed: Vec::new() }
    }

    fn rules(&self) -> &'table Rulebook {
        self.context.rules()
    }

    /// What `summary()` says of `this`, if the shape has one and it works.
    fn summary(
        &mut self,
        (role, shape): (Role, &Shape),
        this: impl FnOnce(&Executor<'_>) -> ScriptValue,
    ) -> Option<String> {
        let name = self.context.program.overrides.named(&summary_key(role, &shape.name));
        let name = name.filter(|name| !self.failed.contains(name))?;
        let mut chance = Chance::from(Thrower::new(Random::seeded(0)));
        let mut executor = self.machine.on(Task::Verb(self.context), &mut chance);
        let said: Result<String> = executor.summarise(name, this(&executor));
        said.map_err(|problem| {
            self.failed.push(name);
            self.problems.push(problem.or_helped("until `summary()` works, the fields are shown in its place"));
        })
        .ok()
    }

    /// One line of what matters now. Without a summary, that is whatever is not as it started.
    pub fn sheet(&mut self, sheet: usize) -> String {
        let (rules, world) = (self.rules(), self.world);
        let Some(shape) = world[sheet].shape(rules) else { return String::new() };
        self.summary((Role::Sheet, shape), |_| ScriptValue::Sheet(sheet)).unwrap_or_else(|| {
            let is_told =
                |field: &Field| !field.is_secret && !field.is_built_in && *field.declared.required() != Type::Text;
            self.news(world.values(rules, sheet).filter(|(field, _)| is_told(field))).join("; ")
        })
    }

    /// Each field that does not have its default, with its value.
    pub fn news<'rules>(&mut self, values: impl IntoIterator<Item = (&'rules Field, Value)>) -> Vec<String> {
        let said = |(field, value): (&Field, Value)| match value {
            Value::Flag(true) => field.name.to_string(),
            _ => format!("{} {}", field.name, self.value(&field.declared, &value)),
        };
        values.into_iter().filter(|(field, value)| *value != field.blank()).map(said).collect()
    }

    pub fn value(&mut self, declared: &Type, value: &Value) -> String {
        match value {
            Value::List(items) if !items.is_empty() => self.items(declared, value).join(", "),
            Value::Record(_) => self.items(declared, value).concat(),
            _ => value.to_string(),
        }
    }

    /// The words for each item of a list, or for a single value.
    pub fn items(&mut self, declared: &Type, value: &Value) -> Vec<String> {
        let item = |item: &Value| match *declared.item() {
            Type::Record(record) if matches!(item, Value::Record(_)) => self.record(record, item),
            _ => item.to_string(),
        };
        value.items().iter().map(item).collect()
    }

    /// Without a summary, the first field names a record, and the others follow in brackets.
    fn record(&mut self, record: usize, value: &Value) -> String {
        let shape = &self.rules().records[record];
        let typed = |executor: &Executor<'_>| executor.typed(&Type::Record(record), value);
        self.summary((Role::Record, shape), typed).unwrap_or_else(|| {
            let Value::Record(parts) = value else { return value.to_string() };
            let part = |field: &'table Field| Some((field, parts.get(&field.identifier)?.clone()));
            let mut parts = shape.fields.values().filter_map(part).peekable();
            let is_name = |(field, value): &(&Field, Value)| {
                matches!(value, Value::Text(text) if !text.is_empty()) && *field.declared.item() != Type::Dice
            };
            let name = parts.next_if(is_name).map(|(_, name)| name.to_string());
            // A field with no default is news whatever it holds.
            let said = |(field, value): (&'table Field, Value)| match field.default {
                None => vec![format!("{} {}", field.name, self.value(&field.declared, &value))],
                Some(_) => self.news([(field, value)]),
            };
            let rest = parts.flat_map(said).collect::<Vec<_>>().join(", ");
            match (name, rest.as_str()) {
                (Some(name), "") => name,
                (Some(name), _) => format!("{name} ({rest})"),
                (None, "") => shape.name.to_string(),
                (None, _) => format!("{} ({rest})", shape.name),
            }
        })
    }

    /// Gives a change to records its words. What the words do not show is bookkeeping, and gets none.
    pub fn change(&mut self, field: &Field, change: &mut Change) {
        let (from, to) = (self.items(&field.declared, &change.from), self.items(&field.declared, &change.to));
        change.words = Some(Change::words_for(&from, &to, field.declared.is_list()));
    }
}
