//! Makes values of a declared type, from what a person wrote or a script computed.

mod abbreviations;
mod workspace;

use std::sync::Arc;

pub(super) use workspace::Workspace;

use super::{Field, Fields, Rulebook, Shape, Type, Value};
use crate::chance::Deck;
use crate::diagnostic::{Limit, Name, Problem, Result, RulesMistake, Span};
use crate::syntax::{Literal, LiteralKind, Word, dice, parse_integer};

pub struct Checker<'rules> {
    pub rules: &'rules Rulebook,
    /// Gives the proper name of a sheet of the given kind.
    pub find_sheet: &'rules dyn Fn(&Name, &str) -> Result<Arc<str>>,
}

/// A choice such as `2 | 4 | 6` is among numbers.
pub(super) fn choice_value(option: &Name) -> Value {
    parse_integer(option.as_str()).and_then(Result::ok).map_or_else(|| Value::Text(option.shared()), Value::Number)
}

impl<'rules> Checker<'rules> {
    /// For rules files, which are read before any sheet exists.
    pub fn without_sheets(rules: &'rules Rulebook) -> Self {
        Self {
            rules,
            find_sheet: &|kind, _| Err(Problem::from(RulesMistake::CharacterInRules { kind: kind.to_string() })),
        }
    }

    pub fn read(&self, declared: &Type, literal: &Literal) -> Result<Value> {
        self.read_in(&mut Workspace::default(), declared, literal)
    }

    /// Checks `value`, and spells the names in it as they were declared.
    pub fn fit(&self, declared: &Type, value: Value) -> Result<Value> {
        self.fit_in(&mut Workspace::default(), declared, value)
    }

    /// As much of a saved value as fits rules that have changed since; `None` if none of it does.
    pub fn salvage(&self, declared: &Type, saved: &Value) -> Option<Value> {
        let mut workspace = Workspace::default();
        workspace.is_quiet = true;
        self.salvage_in(&mut workspace, declared, saved).filter(|_| !workspace.is_full())
    }

    pub(super) fn read_in(&self, workspace: &mut Workspace, declared: &Type, literal: &Literal) -> Result<Value> {
        self.read_unplaced(workspace, declared, literal).map_err(|problem| problem.at(&literal.span))
    }

    fn read_unplaced(&self, workspace: &mut Workspace, declared: &Type, literal: &Literal) -> Result<Value> {
        let text = literal.text();
        let is_word = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        // `none` empties a field, unless it is the name of one of the field's own options.
        let is_none = || {
            matches!(literal.kind, LiteralKind::Bare) && is_word(&["", "none"]) && !declared.has_word(self.rules, &text)
        };
        let value = match (declared, &literal.kind) {
            (Type::Optional(_), _) if is_none() => return Ok(Value::Nothing),
            (Type::Optional(inner), _) => return self.read_in(workspace, inner, literal),
            (Type::List(_), _) if is_none() => Value::List(Vec::new()),
            (Type::List(item), LiteralKind::List(items)) => {
                Limit::ListLength.allow(items.len())?;
                return items
                    .iter()
                    .map(|literal| self.read_in(workspace, item, literal))
                    .collect::<Result<_>>()
                    .map(Value::List);
            }
            (Type::List(item), _) => return Ok(Value::List(vec![self.read_in(workspace, item, literal)?])),
            (Type::Record(record), LiteralKind::Record(pairs)) => {
                let shape = &self.rules.records[*record];
                workspace.add_record(shape)?;
                let values = self.read_fields(workspace, shape, pairs)?;
                return Ok(Value::Record(
                    shape.fields.values().map(|field| field.identifier.clone()).zip(values).collect(),
                ));
            }
            // In a line, commas split a value before its type is known.
            (Type::Text, LiteralKind::List(items)) if literal.span.source.file.is_none() => {
                Value::text(items.iter().map(Literal::text).collect::<Vec<_>>().join(","))
            }
            (Type::Text, LiteralKind::List(items))
                if !items.iter().all(|item| matches!(item.kind, LiteralKind::Bare)) =>
            {
                Value::List(Vec::new())
            }
            (Type::Number { .. } | Type::Deck, _) => {
                parse_integer(&text).transpose()?.map_or_else(|| Value::text(&text), Value::Number)
            }
            (Type::Decimal, _) => text
                .replace(['−', '–'], "-")
                .parse()
                .ok()
                .filter(|decimal: &f64| decimal.is_finite())
                .map_or_else(|| Value::text(&text), |decimal| Value::Decimal(decimal.into())),
            (Type::Flag, _) if is_word(&["yes", "true", "on", "y"]) => Value::Flag(true),
            (Type::Flag, _) if is_word(&["no", "false", "off", "n"]) => Value::Flag(false),
            (Type::Entry(kind), _) => match workspace.abbreviations.full_name(self.rules, *kind, &text) {
                Some(name) => Value::Text(name.shared()),
                None => Value::text(&text),
            },
            _ => Value::text(&text),
        };
        self.fit_in(workspace, declared, value)
    }

    /// A value for each of the shape's fields, in order: the one written, or else the default.
    pub(super) fn read_fields(
        &self,
        workspace: &mut Workspace,
        shape: &Shape,
        pairs: &[(Word, Literal)],
    ) -> Result<Vec<Value>> {
        workspace.add_fields(shape)?;
        let mut values = vec![None; shape.fields.len()];
        let mut problems = Vec::new();
        for (name, literal) in pairs {
            let found = field_of(shape, name.as_str()).map_err(|problem| problem.at(&name.span));
            match found.and_then(|(index, field)| Ok((index, self.read_in(workspace, &field.declared, literal)?))) {
                Ok((index, value)) => values[index] = Some(value),
                Err(problem) => problems.push(problem),
            }
            if workspace.is_full() || !Problem::has_room(&problems) {
                break;
            }
        }
        Problem::gather(problems)?;
        values
            .into_iter()
            .zip(shape.fields.values())
            .map(|(value, field)| value.map_or_else(|| self.default_of(workspace, shape, field), Ok))
            .collect()
    }

    fn default_of(&self, workspace: &mut Workspace, shape: &Shape, field: &Field) -> Result<Value> {
        workspace.copy(field.default.as_ref().ok_or_else(|| self.missing(shape, field))?)
    }

    fn missing(&self, shape: &Shape, field: &Field) -> Problem {
        Problem::from(RulesMistake::MissingField { what: shape.name.to_string(), field: field.name.to_string() })
            .helped(format!("add `{}:` with {}", field.name, field.declared.wanted(self.rules)))
    }

    pub(super) fn fit_in(&self, workspace: &mut Workspace, declared: &Type, value: Value) -> Result<Value> {
        match (declared, value) {
            (Type::Optional(_), Value::Nothing) => Ok(Value::Nothing),
            (Type::Optional(inner), value) => self.fit_in(workspace, inner, value),
            (Type::Number { least, most }, Value::Number(number)) if (*least..=*most).contains(&number) => {
                Ok(Value::Number(number))
            }
            (Type::Decimal, Value::Number(number)) => Ok(Value::Decimal((number as f64).into())),
            (Type::Text, Value::Text(text)) => Limit::TextLength.allow(text.len()).map(|()| Value::Text(text)),
            (Type::Decimal, value @ Value::Decimal(_))
            | (Type::Flag, value @ Value::Flag(_))
            | (Type::Deck, value @ Value::Deck(_)) => Ok(value),
            (Type::Deck, Value::Number(size)) if let Some(deck) = Deck::full(size) => Ok(Value::Deck(deck)),
            (Type::Dice, value @ (Value::Text(_) | Value::Number(_))) => {
                let notation = dice::parse_plain(&Span::typed(&value.to_string())).map_err(Problem::unplaced)?;
                // Faces such as `d{0,5..9999}` are spelled out.
                let text = notation.to_string();
                workspace.add(text.len()).map(|()| Value::text(text))
            }
            (Type::Choice(options), value @ (Value::Text(_) | Value::Number(_) | Value::Flag(_))) => {
                let text = value.to_string();
                let explain = || {
                    let problem = Problem::unexpected(declared.wanted(self.rules), format!("`{text}`"));
                    crate::diagnostic::nearest(&text, options.iter())
                        .into_iter()
                        .fold(problem, |problem, near| problem.helped(format!("did you mean `{near}`?")))
                };
                options.find(&text).map(choice_value).ok_or_else(|| workspace.problem(explain))
            }
            (Type::Entry(kind), Value::Text(name)) => {
                let entries = &self.rules.entries[*kind];
                let explain = || Problem::unknown(&self.rules.kinds[*kind].name, &name, entries.keys());
                let entry = entries.get(Name::key_of(&name).as_str()).ok_or_else(|| workspace.problem(explain))?;
                Ok(Value::Text(entry.name.shared()))
            }
            (Type::Sheet(sheet), Value::Text(name)) => {
                (self.find_sheet)(&self.rules.sheets[*sheet].name, &name).map(Value::Text)
            }
            (Type::List(item), Value::List(items)) => {
                Limit::ListLength.allow(items.len())?;
                items
                    .into_iter()
                    .map(|value| self.fit_in(workspace, item, value))
                    .collect::<Result<_>>()
                    .map(Value::List)
            }
            (Type::Record(record), Value::Record(values)) => {
                self.fit_record(workspace, &self.rules.records[*record], values)
            }
            (_, value) => Err(workspace.problem(|| {
                let found = match value {
                    Value::Nothing => "nothing".to_owned(),
                    Value::Text(text) if text.is_empty() => "nothing".to_owned(),
                    Value::List(_) => "a list".to_owned(),
                    Value::Decimal(decimal) => format!("the decimal `{:?}`", decimal.0),
                    other => format!("`{other}`"),
                };
                Problem::unexpected(declared.wanted(self.rules), found)
            })),
        }
    }

    fn fit_record(&self, workspace: &mut Workspace, shape: &Shape, values: Fields) -> Result<Value> {
        workspace.add_record(shape)?;
        workspace.add_fields(shape)?;
        let mut fitted = Fields::new();
        for (name, value) in values {
            let (_, field) = field_of(shape, &name)?;
            fitted.insert(field.identifier.clone(), self.fit_in(workspace, &field.declared, value)?);
        }
        for field in shape.fields.values() {
            if !fitted.contains_key(&field.identifier) {
                fitted.insert(field.identifier.clone(), self.default_of(workspace, shape, field)?);
            }
        }
        Ok(Value::Record(fitted))
    }

    fn salvage_in(&self, workspace: &mut Workspace, declared: &Type, saved: &Value) -> Option<Value> {
        match (declared.required(), saved) {
            _ if workspace.is_full() => None,
            (Type::Number { least, most }, Value::Number(number)) => Some(Value::Number(*number.clamp(least, most))),
            (Type::List(item), Value::List(items)) => {
                Some(Value::List(items.iter().filter_map(|value| self.salvage_in(workspace, item, value)).collect()))
            }
            (Type::Record(record), Value::Record(values)) => {
                let shape = &self.rules.records[*record];
                workspace.add_record(shape).and_then(|()| workspace.add_fields(shape)).ok()?;
                let salvaged = shape.fields.values().map(|field| {
                    let saved = values.get(&field.identifier);
                    let value = match (
                        saved.and_then(|saved| self.salvage_in(workspace, &field.declared, saved)),
                        &field.default,
                    ) {
                        (Some(value), _) => value,
                        (None, Some(default)) => workspace.copy(default).ok()?,
                        (None, None) => saved.is_none().then(|| field.blank())?,
                    };
                    Some((field.identifier.clone(), value))
                });
                salvaged.collect::<Option<_>>().map(Value::Record)
            }
            _ => self.fit_in(workspace, declared, saved.clone()).ok(),
        }
    }
}

fn field_of<'shape>(shape: &'shape Shape, name: &str) -> Result<(usize, &'shape Field)> {
    shape.find(name).map_or_else(|| shape.field(name, &format!("field of {}", shape.name)), Ok)
}
