//! Tracery grammars: each symbol becomes a table without a die.

use super::error::ImportError;
use super::json::{self, Object};
use super::note::excerpt;
use super::source::Source;
use super::table::{Findings, Key, Row, Table};
use super::text::{Insert, Text};

/// The id of a table with one empty row. No symbol that a rule can name has a `#`.
const NOTHING: &str = "#nothing";

pub(super) fn read(grammar: &Object, source: &Source, findings: &mut Findings) -> Result<(), ImportError> {
    if !grammar.contains_key("origin") && !grammar.values().any(|rules| rules.get().starts_with('[')) {
        return Err(ImportError::UnknownJson);
    }
    let mut first_padded = None;
    for (symbol, rules) in grammar {
        let mut rows = Vec::new();
        for value in json::one_or_many(rules, source)? {
            let line = source.line_of(value.get());
            let written = match json::parse(value, source)? {
                serde_json::Value::String(written) => written,
                serde_json::Value::Number(number) => number.to_string(),
                _ => return Err(ImportError::UnknownJson),
            };
            let mut text = Rule { symbol, line }.read(&written)?;
            if written.trim().len() < written.len() {
                first_padded = first_padded.or(Some(line));
                text = keep_spaces(text);
            }
            rows.push(Row::new(line, Key::Weight(1), text));
        }
        findings.add(table(symbol, source.line_of(rules.get()), rows));
    }
    if let Some(line) = first_padded {
        findings.add(table(NOTHING, line, vec![Row::new(line, Key::Weight(1), Text::default())]));
    }
    Ok(())
}

fn table(symbol: &str, line: usize, rows: Vec<Row>) -> Table {
    let mut table = Table { line, rows, ..Table::default() };
    table.title.id = Some(symbol.to_owned());
    table.title.name = Some(symbol.trim_start_matches('#').to_owned());
    table
}

/// Rows are trimmed, but `"big "` in `#size##beast#` needs its space. An empty roll guards it.
fn keep_spaces(text: Text) -> Text {
    let mut guarded = Text::default();
    let words = text.untrimmed();
    let (starts, ends) = (words.starts_with(char::is_whitespace), words.ends_with(char::is_whitespace));
    if starts {
        guarded.push_insert("#", Insert::table(NOTHING));
    }
    guarded.append("", text);
    if ends {
        guarded.push_insert("#", Insert::table(NOTHING));
    }
    guarded
}

struct Rule<'a> {
    symbol: &'a str,
    line: usize,
}

impl Rule<'_> {
    fn read(&self, written: &str) -> Result<Text, ImportError> {
        let mut text = Text::default();
        // What has been read since an opening `#`.
        let mut tag: Option<String> = None;
        let mut characters = written.char_indices();
        while let Some((at, character)) = characters.next() {
            let literal = match character {
                '\\' => characters.next().map_or('\\', |(_, escaped)| escaped),
                '[' => {
                    self.refuse_action(&written[at..])?;
                    '['
                }
                '#' => {
                    match tag.take() {
                        Some(tag) => text.push_insert(&format!("#{tag}#"), self.reference(&tag)?),
                        None => tag = Some(String::new()),
                    }
                    continue;
                }
                other => other,
            };
            match &mut tag {
                Some(tag) => tag.push(literal),
                None => text.push(literal.encode_utf8(&mut [0; 4])),
            }
        }
        if let Some(unclosed) = tag {
            text.push(&format!("#{unclosed}"));
        }
        Ok(text)
    }

    /// Brackets that neither set a symbol nor expand one, like `[sic]`, are only text.
    fn refuse_action(&self, from_bracket: &str) -> Result<(), ImportError> {
        let inside = from_bracket[1..].split(['[', ']']).next().unwrap_or_default();
        if inside.contains([':', '#']) {
            return Err(ImportError::TraceryAction {
                line: self.line,
                symbol: excerpt(self.symbol),
                action: excerpt(&format!("[{inside}]")),
            });
        }
        Ok(())
    }

    fn reference(&self, tag: &str) -> Result<Insert, ImportError> {
        let mut parts = tag.split('.');
        let id = parts.next().unwrap_or_default().to_owned();
        let filters = parts.map(|modifier| match modifier {
            "a" => Ok("a"),
            "s" => Ok("s"),
            "ed" => Ok("ed"),
            "capitalize" => Ok("capitalize"),
            "capitalizeAll" => Ok("capitalize-all"),
            "uppercase" | "upper" | "allCaps" => Ok("upper"),
            "lowercase" | "lower" => Ok("lower"),
            _ => Err(ImportError::TraceryModifier {
                line: self.line,
                symbol: excerpt(self.symbol),
                modifier: excerpt(modifier),
            }),
        });
        let filters = filters.collect::<Result<_, _>>()?;
        Ok(Insert::Table { id, filters })
    }
}
