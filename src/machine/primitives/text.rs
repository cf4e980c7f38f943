//! Making text. Text of undecided values is put off until something reads it, which narration never does.

use std::fmt::Write;

use ecow::EcoString;

use super::native::to_dynamic;
use crate::compile::{Builtin, List, Shared, Value};
use crate::diagnostic::{Limit, Result, counted, listed};
use crate::machine::Executor;
use crate::machine::convert::check_plain;

/// Fails where writing the value out would.
fn check_writable(value: &Value) -> Result<()> {
    match value {
        Value::List(items) => items.iter().try_for_each(check_writable),
        Value::Map(parts) => parts.iter().try_for_each(|(_, part)| check_writable(part)),
        Value::Pool(pool) => pool.check_ranked(),
        _ => Ok(()),
    }
}

impl Executor<'_> {
    pub(super) fn text(&mut self, builtin: Builtin, values: &mut [Value], is_unheard: bool) -> Result<Option<Value>> {
        let check = match (builtin, &mut *values) {
            (Builtin::TypeOf, [value]) => return Ok(Some(Value::text(value.type_name()))),
            // Rules capitalise words all the time, and a call to Rhai takes as long as a hundred steps.
            (Builtin::ToUpper, [Value::Text(text)]) if text.len() < 64 => {
                return Ok(Some(Value::Text(text.to_uppercase())));
            }
            (Builtin::ToLower, [Value::Text(text)]) if text.len() < 64 => {
                return Ok(Some(Value::Text(text.to_lowercase())));
            }
            (Builtin::SubString, [Value::Text(text), Value::Number(start @ 0..), most @ ..])
                if text.len() < 64 && matches!(most, [] | [Value::Number(0..)]) =>
            {
                let most = if let [Value::Number(most)] = most { *most as usize } else { usize::MAX };
                return Ok(Some(Value::Text(text.chars().skip(*start as usize).take(most).collect())));
            }
            (Builtin::Words, [Value::Text(text)]) => return self.words(text).map(Some),
            (Builtin::Append, [Value::Text(_), _] | [Value::List(_), Value::List(_)]) => {
                return self.arithmetic(Builtin::AddTo, values);
            }
            (Builtin::Template, _) | (Builtin::ToString | Builtin::ToDebug, [_]) => check_writable,
            (Builtin::Signed, [number]) | (Builtin::Counted, [number, Value::Text(_)])
                if number.as_number().is_some() =>
            {
                check_plain
            }
            (Builtin::Listed, [Value::List(_)]) | (Builtin::Join, [Value::List(_), Value::Text(_)]) => check_plain,
            _ => return Ok(None),
        };
        if is_unheard || values.iter().any(Value::is_loose) && self.chance.is_enumerated() {
            values.iter().try_for_each(check)?;
            values.iter().for_each(|value| self.spend_on(value));
            if is_unheard {
                return Ok(Some(Value::text("")));
            }
            let pieces = List::unchecked(values.to_vec());
            // Text that grows in a loop is made after all, so that the limits hold for it.
            if pieces.size().is_shallow() && pieces.size().bytes < Limit::TextLength.most() / 2 {
                return Ok(Some(Value::Deferred(builtin, Shared::new(pieces))));
            }
        }
        self.make_text(builtin, values).map(|text| Some(Value::Text(text)))
    }

    /// The text of a function that has been given values of the right types.
    pub(in crate::machine) fn make_text(&mut self, builtin: Builtin, values: &[Value]) -> Result<EcoString> {
        let number = |executor: &mut Self| values[0].as_number().map_or(Ok(0), |number| executor.chance.decide(number));
        let mut text = EcoString::new();
        match (builtin, values) {
            (Builtin::Rank | Builtin::Suit, [card @ Value::Card(..)]) => {
                text.push_str(self.rank_or_suit(builtin, card)?)
            }
            (Builtin::Signed, _) => _ = write!(text, "{:+}", number(self)?),
            (Builtin::Counted, [_, Value::Text(noun)]) => {
                let count = number(self)?;
                text = usize::try_from(count)
                    .map_or_else(|_| format!("{count} {noun}s"), |count| counted(count, noun))
                    .into();
            }
            (Builtin::Listed | Builtin::Join, [Value::List(items), separator @ ..]) => {
                let (separator, mut length) = (separator.first().and_then(Value::as_text), 0);
                let mut spoken = |item| {
                    let text = self.spoken(item)?;
                    length += text.len();
                    Limit::TextLength.allow(length).map(|()| text)
                };
                let texts = items.iter().map(&mut spoken).collect::<Result<Vec<_>>>()?;
                Limit::TextLength
                    .allow(texts.len().saturating_sub(1) * separator.map_or(0, |separator| separator.len()))?;
                self.spend(10 * texts.len());
                text = separator.map_or_else(|| listed(&texts, "and"), |separator| texts.join(separator)).into();
            }
            _ => {
                let guess = values.iter().map(|value| value.as_text().map_or(2, |text| text.len())).sum::<usize>();
                Limit::TextLength.allow(guess.saturating_sub(2 * values.len()))?;
                text.reserve(guess);
                values.iter().try_for_each(|value| self.write(&mut text, value, builtin == Builtin::ToDebug))?
            }
        }
        self.spend(4 + text.len() / 16);
        Limit::TextLength.allow(text.len()).map(|()| text)
    }

    /// Writes a value as Rhai would. `is_inside` a list or a map, text is in quotes and nothing is `()`.
    fn write(&mut self, text: &mut EcoString, value: &Value, is_inside: bool) -> Result<()> {
        Limit::TextLength.allow(text.len())?;
        self.spend(4);
        match value {
            Value::Text(own) | Value::Choice(_, own) if is_inside => _ = write!(text, "{:?}", own.as_str()),
            Value::Text(own) | Value::Choice(_, own) => text.push_str(own),
            Value::Number(number) => _ = write!(text, "{number}"),
            Value::Character(character) => text.push(*character),
            Value::Nothing => text.push_str(if is_inside { "()" } else { "" }),
            Value::Entry(entry) => text.push_str(self.rules.entry(*entry).name.as_str()),
            Value::Sheet(sheet) => text.push_str(&self.sheet_name(*sheet)),
            Value::Pool(_) | Value::Card(..) | Value::Deck(..) => text.push_str(&self.spoken(value)?),
            Value::Settings | Value::Function(..) | Value::Steps(_) => text.push_str(value.type_name()),
            Value::List(items) => {
                text.push('[');
                for (index, item) in items.iter().enumerate() {
                    text.push_str(if index > 0 { ", " } else { "" });
                    self.write(text, item, true)?;
                }
                text.push(']');
            }
            Value::Map(parts) => {
                text.push_str("#{");
                for (index, (key, part)) in parts.iter().enumerate() {
                    _ = write!(text, "{}{:?}: ", if index > 0 { ", " } else { "" }, key.text.as_str());
                    self.write(text, part, true)?;
                }
                text.push('}');
            }
            _ if !value.is_settled() => {
                return self.settled(value).and_then(|value| self.write(text, &value, is_inside));
            }
            _ if is_inside => _ = write!(text, "{:?}", to_dynamic(value, false)),
            _ => _ = write!(text, "{}", to_dynamic(value, false)),
        }
        Ok(())
    }

    fn words(&mut self, text: &str) -> Result<Value> {
        self.spend(4 + 2 * text.len());
        let words =
            text.split_whitespace().map(|word| word.trim_matches(|character: char| !character.is_alphanumeric()));
        Ok(List::new(words.filter(|word| !word.is_empty()).map(|word| Value::text(word.to_lowercase())).collect())?
            .into())
    }
}
