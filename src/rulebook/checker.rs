//! Makes values of a declared type, from what a person wrote or a script computed.

use std::sync::Arc;

use super::{Field, Fields, Rulebook, Shape, Type, Value};
use crate::chance::Deck;
use crate::syntax::{Cause, Limit, Literal, LiteralKind, Name, Problem, Result, Span, Word, dice, parse_integer};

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
            find_sheet: &|kind, _| {
                Err(Problem::invalid(format!("a rules file cannot name a {kind}, since those are made in play")))
            },
        }
    }

    pub fn read(&self, declared: &Type, literal: &Literal) -> Result<Value> {
        self.read_unplaced(declared, literal).map_err(|problem| problem.at(&literal.span))
    }

    fn read_unplaced(&self, declared: &Type, literal: &Literal) -> Result<Value> {
        let text = literal.text();
        let is_word = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        // `none` empties a field, unless it is the name of one of the field's own options.
        let is_none = || {
            matches!(literal.kind, LiteralKind::Bare)
                && is_word(&["", "none"])
                && !declared.words(self.rules).iter().any(|word| word.matches(&text))
        };
        let value = match (declared, &literal.kind) {
            (Type::Optional(_), _) if is_none() => return Ok(Value::Nothing),
            (Type::Optional(inner), _) => return self.read(inner, literal),
            (Type::List(_), _) if is_none() => Value::List(Vec::new()),
            (Type::List(item), LiteralKind::List(items)) => {
                Limit::ListLength.allow(items.len())?;
                return items.iter().map(|literal| self.read(item, literal)).collect::<Result<_>>().map(Value::List);
            }
            (Type::List(item), _) => return Ok(Value::List(vec![self.read(item, literal)?])),
            (Type::Record(record), LiteralKind::Record(pairs)) => {
                let shape = &self.rules.records[*record];
                let values = self.read_fields(shape, pairs)?;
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
            (Type::Entry(kind), _) => Value::text(self.full_name(*kind, &text).unwrap_or(&text)),
            _ => Value::text(&text),
        };
        self.fit(declared, value)
    }

    /// The one entry whose name begins with these two or more whole words, if none is called just that.
    fn full_name(&self, kind: usize, start: &str) -> Option<&'rules str> {
        let entries = &self.rules.entries[kind];
        let start = Some(Name::new(start)).filter(|start| !entries.contains_key(start))?;
        let begins = |name: &&str| name.match_indices(' ').skip(1).any(|(end, _)| start.matches(&name[..end]));
        let mut longer = entries.keys().map(Name::as_str).filter(begins);
        longer.next().filter(|_| longer.next().is_none())
    }

    /// A value for each of the shape's fields, in order: the one written, or else the default.
    pub fn read_fields(&self, shape: &Shape, pairs: &[(Word, Literal)]) -> Result<Vec<Value>> {
        let mut values: Vec<Option<Value>> = shape.fields.values().map(|field| field.default.clone()).collect();
        let mut problems = Vec::new();
        for (name, literal) in pairs {
            let found = shape
                .field(name.as_str(), &format!("field of {}", shape.name))
                .map_err(|problem| problem.at(&name.span));
            match found.and_then(|(index, field)| Ok((index, self.read(&field.declared, literal)?))) {
                Ok((index, value)) => values[index] = Some(value),
                Err(problem) => problems.push(problem),
            }
        }
        Problem::gather(problems)?;
        values
            .into_iter()
            .zip(shape.fields.values())
            .map(|(value, field)| value.ok_or_else(|| self.missing(shape, field)))
            .collect()
    }

    fn missing(&self, shape: &Shape, field: &Field) -> Problem {
        Problem::invalid(format!("every {} needs `{}`", shape.name, field.name)).helped(format!(
            "add `{}:` with {}",
            field.name,
            field.declared.wanted(self.rules)
        ))
    }

    /// Checks `value`, and spells the names in it as they were declared.
    pub fn fit(&self, declared: &Type, value: Value) -> Result<Value> {
        match (declared, value) {
            (Type::Optional(_), Value::Nothing) => Ok(Value::Nothing),
            (Type::Optional(inner), value) => self.fit(inner, value),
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
                Ok(Value::text(notation.to_string()))
            }
            (Type::Choice(options), value @ (Value::Text(_) | Value::Number(_) | Value::Flag(_))) => {
                let text = value.to_string();
                let exact = options.iter().find(|option| option.as_str() == text);
                let found = exact
                    .or_else(|| options.iter().find(|option| option.matches(&text) && parse_integer(&text).is_none()));
                found.map(choice_value).ok_or_else(|| {
                    let problem = Problem::unexpected(declared.wanted(self.rules), format!("`{text}`"));
                    crate::syntax::nearest(&text, options)
                        .into_iter()
                        .fold(problem, |problem, near| problem.helped(format!("did you mean `{near}`?")))
                })
            }
            (Type::Entry(kind), Value::Text(name)) => {
                Ok(Value::Text(self.rules.entry(self.rules.find_entry(*kind, &name)?).name.shared()))
            }
            (Type::Sheet(sheet), Value::Text(name)) => {
                (self.find_sheet)(&self.rules.sheets[*sheet].name, &name).map(Value::Text)
            }
            (Type::List(item), Value::List(items)) => {
                Limit::ListLength.allow(items.len())?;
                items.into_iter().map(|value| self.fit(item, value)).collect::<Result<_>>().map(Value::List)
            }
            (Type::Record(record), Value::Record(values)) => self.fit_record(&self.rules.records[*record], values),
            (_, value) => {
                let found = match value {
                    Value::Nothing => "nothing".to_owned(),
                    Value::Text(text) if text.is_empty() => "nothing".to_owned(),
                    Value::List(_) => "a list".to_owned(),
                    Value::Decimal(decimal) => format!("the decimal `{:?}`", decimal.0),
                    other => format!("`{other}`"),
                };
                Err(Cause::Unexpected { wanted: declared.wanted(self.rules), found }.into())
            }
        }
    }

    fn fit_record(&self, shape: &Shape, values: Fields) -> Result<Value> {
        let mut fitted = Fields::new();
        for (name, value) in values {
            let (_, field) =
                shape.find(&name).map_or_else(|| shape.field(&name, &format!("field of {}", shape.name)), Ok)?;
            fitted.insert(field.identifier.clone(), self.fit(&field.declared, value)?);
        }
        for field in shape.fields.values() {
            if !fitted.contains_key(&field.identifier) {
                fitted
                    .insert(field.identifier.clone(), field.default.clone().ok_or_else(|| self.missing(shape, field))?);
            }
        }
        Ok(Value::Record(fitted))
    }

    /// As much of a saved value as fits rules that have changed since; `None` if none of it does.
    pub fn salvage(&self, declared: &Type, saved: &Value) -> Option<Value> {
        match (declared.required(), saved) {
            (Type::Number { least, most }, Value::Number(number)) => Some(Value::Number(*number.clamp(least, most))),
            (Type::List(item), Value::List(items)) => {
                Some(Value::List(items.iter().filter_map(|value| self.salvage(item, value)).collect()))
            }
            (Type::Record(record), Value::Record(values)) => {
                let salvaged = self.rules.records[*record].fields.values().map(|field| {
                    let value = values.get(&field.identifier).map_or_else(
                        || Some(field.blank()),
                        |value| self.salvage(&field.declared, value).or_else(|| field.default.clone()),
                    );
                    Some((field.identifier.clone(), value?))
                });
                salvaged.collect::<Option<_>>().map(Value::Record)
            }
            _ => self.fit(declared, saved.clone()).ok(),
        }
    }
}
