//! The functions of lists and maps that compare items, or that rules use too often to hand each list to Rhai.

use crate::chance::{Number, Pool};
use crate::compile::{Builtin, Callee, Key, List, Value};
use crate::diagnostic::{Limit, Problem, Result, ScriptMistake};
use crate::machine::Executor;
use crate::syntax::dice::Operator;

/// Where a list's part starts. A negative index counts from the end, and one past either end stops there.
fn offset(index: i64, length: usize) -> usize {
    if index < 0 { length.saturating_sub(index.unsigned_abs() as usize) } else { length.min(index as usize) }
}

pub(super) fn whole_number(item: &Value) -> Result<Number> {
    item.as_number().ok_or_else(|| Problem::from(ScriptMistake::SumOfOther))
}

impl Executor<'_> {
    pub(super) fn collections(
        &mut self,
        builtin: Builtin,
        values: &mut [Value],
        is_unheard: bool,
    ) -> Result<Option<Value>> {
        Ok(Some(match (builtin, values) {
            (Builtin::Push, [Value::List(list), item]) => {
                self.own_list(list).push(std::mem::take(item)).map(|()| Value::Nothing)?
            }
            (Builtin::Len, [Value::List(list)]) => Value::Number(list.len() as i64),
            (Builtin::Len, [Value::Map(map)]) => Value::Number(map.len() as i64),
            (Builtin::Len, [Value::Pool(pool)]) => {
                pool.check_ranked().and_then(|()| pool.count(Pool::ANY, self.chance))?.into()
            }
            (Builtin::IsEmpty, [Value::List(list)]) => Value::Flag(list.is_empty()),
            (Builtin::Get, [Value::List(list), Value::Number(index)]) => {
                list.place(*index).map(|place| list[place].clone()).unwrap_or_default()
            }
            (Builtin::Get, [Value::Map(map), Value::Text(key)]) => {
                map.get(&Key::new(key.clone())).cloned().unwrap_or_default()
            }
            (Builtin::Pop, [Value::List(list)]) => {
                list.place(-1).map(|last| self.own_list(list).remove(last)).unwrap_or_default()
            }
            (Builtin::Remove, [Value::List(list), Value::Number(index)]) => {
                self.spend(list.len() / 8);
                list.place(*index).map(|place| self.own_list(list).remove(place)).unwrap_or_default()
            }
            (Builtin::Remove, [Value::Map(map), Value::Text(key)]) => {
                let key = Key::new(key.clone());
                map.get(&key).is_some().then(|| self.own_map(map).remove(&key)).flatten().unwrap_or_default()
            }
            (Builtin::Insert, [Value::List(list), Value::Number(index), item]) => {
                let place = offset(*index, list.len());
                self.spend((list.len() - place) / 8);
                self.own_list(list).insert(place, item.clone()).map(|()| Value::Nothing)?
            }
            (Builtin::Pad, [Value::List(list), Value::Number(length), item]) => {
                let length = usize::try_from(*length).unwrap_or(0);
                Limit::ListLength.allow(length)?;
                self.spend(length);
                (list.len()..length)
                    .try_for_each(|_| self.own_list(list).push(item.clone()))
                    .map(|()| Value::Nothing)?
            }
            (Builtin::Extract, [Value::List(list), Value::Number(start), most @ ..])
                if matches!(most, [] | [Value::Number(_)]) =>
            {
                let most =
                    if let [Value::Number(most)] = most { usize::try_from(*most).unwrap_or(0) } else { usize::MAX };
                self.spend(4 + list.len().min(most));
                List::unchecked(list.iter().skip(offset(*start, list.len())).take(most).cloned().collect()).into()
            }
            (Builtin::Contains, [Value::List(list), sought]) => Value::Flag(self.index_of(list, sought, 0)? >= 0),
            (Builtin::Contains, [Value::Map(map), Value::Text(key)]) => {
                Value::Flag(map.get(&Key::new(key.clone())).is_some())
            }
            (Builtin::Contains, [range @ Value::Range { .. }, value]) => Value::flag(self.is_within(range, value)?),
            (Builtin::IndexOf, [Value::List(list), sought]) => Value::Number(self.index_of(list, sought, 0)?),
            (Builtin::IndexOf, [Value::List(list), sought, Value::Number(start)]) => {
                Value::Number(self.index_of(list, sought, *start)?)
            }
            (Builtin::Dedup, [Value::List(list)]) => {
                let mut kept: Vec<Value> = Vec::with_capacity(list.len());
                for item in list.iter() {
                    if !kept.last().map_or(Ok(false), |last| self.is_equal(last, item))? {
                        kept.push(item.clone());
                    }
                }
                *list = List::unchecked(kept).into();
                Value::Nothing
            }
            (Builtin::Sum, [Value::List(list)]) => {
                self.spend(list.len());
                let add = |sum, item| {
                    self.chance.combine([&sum, &whole_number(item)?], |sum, item| Operator::Add.apply(sum, item))
                };
                list.iter().try_fold(Number::Known(0), add)?.into()
            }
            (Builtin::Sum, [Value::Pool(_)]) if is_unheard => Value::Number(0),
            (Builtin::Sum, [Value::Pool(pool)]) => self.measured(pool).sum(Pool::ANY, self.chance)?.into(),
            (Builtin::Function, [Value::Text(name)]) => self.function_named(name)?,
            (Builtin::Name, [Value::Function(callee, captured)]) => match (*callee, captured) {
                (Callee::Game(name), _) => Value::text(self.program.first_function(name).name.as_str()),
                (Callee::Library, Some(name)) => name[0].clone(),
                _ => Value::text("closure"),
            },
            _ => return Ok(None),
        }))
    }

    /// -1 if it is not there.
    fn index_of(&mut self, list: &List, sought: &Value, start: i64) -> Result<i64> {
        for (item, index) in list.iter().zip(0..).skip(offset(start, list.len())) {
            if self.is_equal(item, sought)? {
                return Ok(index);
            }
        }
        Ok(-1)
    }
}
