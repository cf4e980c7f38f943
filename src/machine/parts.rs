//! The parts of a value, after a dot or in square brackets.

use super::Executor;
use super::execute::Place;
use crate::compile::{Builtin, Key, List, Map, Member, Operand, Part, Putting, Register, Shared, Value};
use crate::diagnostic::{Problem, Result, ScriptMistake, nearest};

fn no_item(index: i64, count: usize) -> Problem {
    Problem::from(ScriptMistake::NoSuchItem { index, among: count.to_string() }).helped("the first item is number 0")
}

fn no_parts(value: &Value) -> Problem {
    let problem = Problem::from(ScriptMistake::NoFieldToChange { found: value.sort().to_string() });
    if *value == Value::Nothing { problem.helped("if it may be missing, test it with `!= ()` first") } else { problem }
}

fn part_of(map: &Map, key: &Key) -> Result<Value> {
    let keys = || map.iter().map(|(key, _)| key.text.as_str());
    map.get(key).cloned().ok_or_else(|| Problem::unknown("field", &key.text, nearest(&key.text, keys())))
}

/// A part's name or index, decided.
enum Selector<'code> {
    Member(&'code Member),
    Index(Value),
}

impl Selector<'_> {
    fn key(&self) -> Result<Key> {
        match self {
            Self::Member(member) => Ok(member.key.clone()),
            Self::Index(index) => {
                index.as_text().cloned().map(Key::new).ok_or_else(|| Problem::unexpected("text", index.sort()))
            }
        }
    }

    fn place_in(&self, list: &List) -> Result<usize> {
        match self {
            Self::Index(Value::Number(index)) => list.place(*index).ok_or_else(|| no_item(*index, list.len())),
            Self::Index(other) => Err(Problem::unexpected("a whole number", other.sort())),
            Self::Member(_) => {
                Err(Problem::from(ScriptMistake::FieldOfList).helped("its items are `[0]`, `[1]` and so on"))
            }
        }
    }
}

impl<'task> Executor<'task> {
    pub(super) fn field(&mut self, value: &Value, member: &Member) -> Result<Value> {
        match *value {
            Value::Map(ref map) => part_of(map, &member.key),
            Value::Sheet(sheet) => match member.field_of(self.slots_of(sheet).0) {
                Some(index) => Ok(self.read_field(sheet, index)),
                None => self.sheet_property(sheet, &member.key.text),
            },
            Value::Entry(_) | Value::Settings | Value::Card(..) => self.named_part(value, &member.key.text),
            Value::Nothing | Value::Pool(_) | Value::Deck(..) => Err(no_parts(value)),
            _ if member.property != Builtin::Other => {
                self.builtin(member.property, &member.key.text, &mut [value.clone()], false)
            }
            Value::Function(..) => {
                self.builtin(Builtin::named(&member.key.text), &member.key.text, &mut [value.clone()], false)
            }
            _ => {
                let mut values = [self.settled(value)?];
                self.native(&format!("get${}", member.key.text), &mut values)?.ok_or_else(|| no_parts(value))
            }
        }
    }

    fn named_part(&mut self, value: &Value, name: &str) -> Result<Value> {
        match *value {
            Value::Sheet(sheet) => match self.shape_of(sheet).and_then(|shape| shape.find(name)) {
                Some((index, _)) => Ok(self.read_field(sheet, index)),
                None => self.sheet_property(sheet, name),
            },
            Value::Entry(id) => {
                let shape = &self.rules.kinds[id.kind];
                if name == "name" && !shape.fields.contains_key(name) {
                    return Ok(Value::text(self.rules.entry(id).name.as_str()));
                }
                let (index, _) =
                    shape.find(name).map_or_else(|| shape.field(name, &format!("field of {}", shape.name)), Ok)?;
                Ok(self.program.entry_field(id, index).clone())
            }
            Value::Settings => Ok(self.program.setting(self.rules.settings.field(name, "setting")?.0).clone()),
            Value::Card(..) => self.part_of_card(value, name),
            _ => Err(no_parts(value)),
        }
    }

    pub(super) fn item(&mut self, value: &Value, index: &Value) -> Result<Value> {
        let selector = Selector::Index(self.settled(index)?);
        self.select(value, &selector)
    }

    fn select(&mut self, value: &Value, selector: &Selector<'_>) -> Result<Value> {
        match (self.settled(value)?, selector) {
            (value, Selector::Member(member)) => self.field(&value, member),
            (Value::List(list), _) => Ok(list[selector.place_in(&list)?].clone()),
            (Value::Map(map), _) => part_of(&map, &selector.key()?),
            (text @ Value::Text(_), Selector::Index(index @ Value::Number(place))) => {
                let count = text.as_text().map_or(0, |text| text.chars().count());
                let found = self.native("get", &mut [text, index.clone()])?;
                found.filter(|found| *found != Value::Nothing).ok_or_else(|| no_item(*place, count))
            }
            (text @ Value::Text(_), Selector::Index(range @ Value::Range { .. })) => {
                self.builtin(Builtin::Other, "sub_string", &mut [text, range.clone()], false)
            }
            (Value::Number(bits), &Selector::Index(Value::Number(bit))) if (-64..64).contains(&bit) => {
                Ok(Value::Flag(bits >> bit.rem_euclid(64) & 1 == 1))
            }
            (value, Selector::Index(Value::Text(name))) => {
                self.spend(10);
                self.named_part(&value, name)
            }
            (value, _) => Err(no_parts(&value)),
        }
    }

    fn selector(&mut self, place: Place<'task>, part: Part) -> Result<Selector<'task>> {
        Ok(match part {
            Part::Named(name) => Selector::Member(&place.code.members[usize::from(name)]),
            Part::Indexed(index) => Selector::Index(self.settled(&self.read(place, index))?),
        })
    }

    /// A list that can be changed, which is a copy if anything else holds it.
    pub(super) fn own_list<'list>(&mut self, list: &'list mut Shared<List>) -> &'list mut List {
        self.spend(if !list.is_unique() { 4 + list.len() } else { 0 });
        Shared::make_mut(list)
    }

    pub(super) fn own_map<'map>(&mut self, map: &'map mut Shared<Map>) -> &'map mut Map {
        self.spend(if !map.is_unique() { 4 + 2 * map.len() } else { map.len() / 8 });
        Shared::make_mut(map)
    }

    pub(super) fn take(&mut self, place: Place<'task>, from: Register, part: Part) -> Result<Value> {
        let selector = self.selector(place, part)?;
        let part = self.select(&self.read(place, from), &selector)?;
        if matches!(part, Value::List(_) | Value::Map(_))
            && matches!(self.register(place, from), Value::List(_) | Value::Map(_))
        {
            self.replace_part(place, from, &selector, Value::Nothing)?;
        }
        Ok(part)
    }

    pub(super) fn put(
        &mut self,
        place: Place<'task>,
        into: Register,
        part: Part,
        from: Operand,
        putting: Putting,
    ) -> Result<()> {
        let (selector, value) = (self.selector(place, part)?, self.read(place, from));
        let is_handle = matches!(value, Value::Sheet(_) | Value::Entry(_) | Value::Settings | Value::Deck(..));
        match *self.register(place, into) {
            // A handle is the same after anything that is done through it.
            _ if is_handle && putting != Putting::Assignment => Ok(()),
            Value::List(_) | Value::Map(_) => {
                if let Some(register) = from.register().filter(|_| putting != Putting::Assignment) {
                    self.register(place, register as Register).set(Value::Nothing);
                }
                self.replace_part(place, into, &selector, value)
            }
            Value::Sheet(sheet) => {
                let (owner, _) = self.slots_of(sheet);
                let index = match &selector {
                    Selector::Member(member) => member.field_of(owner),
                    index => owner
                        .shape(self.rules)
                        .zip(index.key().ok())
                        .and_then(|(shape, key)| Some(shape.find(&key.text)?.0)),
                };
                match index {
                    Some(index) => self.write_field(sheet, index, value),
                    None => self.rename(sheet, &selector.key()?.text, &value),
                }
            }
            _ => {
                let (owner, old) = (self.read(place, into), self.select(&self.read(place, into), &selector)?);
                match (self.settled(&owner)?, selector) {
                    (text @ Value::Text(_), Selector::Index(index @ Value::Number(_))) => {
                        let mut values = [text, index, value];
                        self.builtin(Builtin::Other, "set", &mut values, false)?;
                        self.register(place, into).set(std::mem::take(&mut values[0]));
                        Ok(())
                    }
                    _ if putting == Putting::Return || putting == Putting::Change && old == value => Ok(()),
                    (Value::Entry(_) | Value::Settings, _) => Err(Problem::from(ScriptMistake::ChangesRules)
                        .helped("copy the value with `let`, and change the copy")),
                    _ => Err(no_parts(&owner)),
                }
            }
        }
    }

    fn replace_part(
        &mut self,
        place: Place<'task>,
        register: Register,
        selector: &Selector<'_>,
        value: Value,
    ) -> Result<()> {
        let mut owner = std::mem::take(self.register(place, register));
        match &mut owner {
            Value::List(list) => selector.place_in(list).and_then(|index| self.own_list(list).replace(index, value))?,
            Value::Map(map) => self.own_map(map).insert(&selector.key()?, value)?,
            _ => Value::Nothing,
        };
        self.register(place, register).set(owner);
        Ok(())
    }
}
