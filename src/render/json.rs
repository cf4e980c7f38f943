//! One line of JSON for each command.

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use serde_json::json;

use super::Layout;
use crate::diagnostic::{Cause, Problem};
use crate::interpreter::{Case, Odds, Report};
use crate::odds::{Answer, Method};

/// JSON escapes the first 32 control characters by itself, but a terminal obeys others too.
fn line(value: &impl Serialize) -> String {
    let text = serde_json::to_string(value).expect("every key is text");
    if text.is_ascii() && !text.contains('\x7f') {
        return text;
    }
    text.chars()
        .map(
            |character| {
                if character.is_control() { format!("\\u{:04x}", character as u32) } else { character.to_string() }
            },
        )
        .collect()
}

impl Report {
    /// The report as one JSON object, without a newline.
    pub fn to_json(&self) -> String {
        line(&Json(self))
    }
}

struct Json<T>(T);

/// Pairs as an object, in their order.
struct Object<I>(I);

impl<K: Serialize, V: Serialize, I: Iterator<Item = (K, V)> + Clone> Serialize for Object<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

impl Serialize for Json<&Report> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("ok", &true)?;
        match self.0 {
            Report::Played(outcome) => {
                object.serialize_entry("facts", &outcome.facts)?;
                object.serialize_entry("dice", &outcome.dice)?;
                object.serialize_entry("text", &outcome.said.iter().map(|said| &said.text).collect::<Vec<_>>())?;
                object.serialize_entry("changes", &outcome.changes)?;
                object.serialize_entry("assumed", &outcome.assumed)?;
            }
            Report::Odds(odds) => write_odds(&mut object, odds)?,
            other => {
                let facts = if let Report::Page(page) = other { page.facts.clone() } else { Default::default() };
                object.serialize_entry("facts", &facts)?;
                object.serialize_entry("dice", &[(); 0])?;
                object.serialize_entry(
                    "text",
                    &other.to_text(Layout { width: 100_000, colour: false }).lines().collect::<Vec<_>>(),
                )?;
                object.serialize_entry("changes", &[(); 0])?;
            }
        }
        object.end()
    }
}

fn write_odds<M: SerializeMap>(object: &mut M, odds: &Odds) -> Result<(), M::Error> {
    match &odds.cases[..] {
        [case] if case.arguments.is_empty() => write_case(object, case),
        cases => {
            let is_exact = cases.iter().all(|case| case.answer.method == Method::Exact);
            object.serialize_entry("method", if is_exact { "exact" } else { "sampled" })?;
            object.serialize_entry("sweep", &cases.iter().map(Json).collect::<Vec<_>>())
        }
    }
}

fn write_case<M: SerializeMap>(object: &mut M, case: &Case) -> Result<(), M::Error> {
    write_answer(object, &case.answer)?;
    case.without.iter().try_for_each(|without| {
        object.serialize_entry("with", &Json(&case.answer))?;
        object.serialize_entry("without", &Json(without))
    })
}

fn write_answer<M: SerializeMap>(object: &mut M, answer: &Answer) -> Result<(), M::Error> {
    object.serialize_entry("method", if answer.method == Method::Exact { "exact" } else { "sampled" })?;
    if let Method::Sampled(samples) = answer.method {
        object.serialize_entry("samples", &samples)?;
        object.serialize_entry("margin", &answer.method.margin(0.25))?;
    }
    object.serialize_entry("left_out", &answer.left_out)?;
    object.serialize_entry("refused", &answer.refused)?;
    object.serialize_entry("odds", &Object(answer.tallies.iter().map(|tally| (&tally.name, &tally.outcomes))))?;
    let summaries = answer.tallies.iter().filter_map(|tally| {
        Some((&tally.name, json!({ "mean": tally.mean()?, "spread": tally.spread(), "median": tally.median() })))
    });
    object.serialize_entry("summary", &Object(summaries))?;
    object.serialize_entry("assumed", &answer.assumed)
}

impl Serialize for Json<&Case> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("arguments", &Object(self.0.arguments.iter().map(|(name, value)| (name, value))))?;
        write_case(&mut object, self.0)?;
        object.end()
    }
}

impl Serialize for Json<&Answer> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        write_answer(&mut object, self.0)?;
        object.end()
    }
}

impl Problem {
    /// The problem as one JSON object, without a newline.
    pub fn to_json(&self) -> String {
        let details = |problem: &Problem| {
            let place = problem.location();
            let place = place.as_ref();
            json!({
                "message": problem.cause().to_string(),
                "help": problem.help(),
                "file": place.map(|place| &place.file),
                "line": place.map(|place| place.line),
                "column": place.map(|place| place.column),
                "range": place.map(|place| [place.range.start, place.range.end]),
            })
        };
        let problems: Vec<_> = self.all().into_iter().map(details).collect();
        line(
            &json!({ "ok": false, "error": self.to_string(), "refused": matches!(self.cause(), Cause::Refused(_)), "problems": problems }),
        )
    }
}
