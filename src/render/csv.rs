//! Odds for a spreadsheet, at full precision.

use crate::diagnostic::printable;
use crate::interpreter::{Odds, Report};
use crate::odds::Answer;
use crate::rulebook::Value;

/// Text that a spreadsheet will not run as a formula.
pub(super) fn inert(text: &str) -> String {
    let text = printable(text);
    format!("{}{text}", if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" })
}

fn cell(value: &Value) -> String {
    match value {
        Value::Flag(flag) => flag.to_string(),
        Value::Number(_) | Value::Decimal(_) => value.to_string(),
        _ => inert(&value.to_string()),
    }
}

pub(super) fn to_csv(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = ::csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    rows.into_iter().for_each(|row| writer.write_record(row).expect("memory takes any write"));
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

impl Report {
    /// Odds as CSV, with a row for each value of each fact; `None` for any other report.
    pub fn to_csv(&self) -> Option<String> {
        let Self::Odds(Odds { cases, .. }) = self else { return None };
        let is_compared = cases[0].without.is_some();
        let swept = cases[0].arguments.iter().map(|(name, _)| inert(name));
        let mut rows = vec![
            swept
                .chain(is_compared.then(|| "rules".to_owned()))
                .chain(["fact", "value", "chance"].map(str::to_owned))
                .collect(),
        ];
        for case in cases {
            for (rules, answer) in
                case.without.iter().map(|without| ("without", without)).chain([("with", &case.answer)])
            {
                let lead: Vec<String> = case
                    .arguments
                    .iter()
                    .map(|(_, value)| cell(value))
                    .chain(is_compared.then(|| rules.to_owned()))
                    .collect();
                rows.extend(answer_rows(answer).map(|row| [&lead[..], &row].concat()));
            }
        }
        Some(to_csv(rows))
    }
}

fn answer_rows(answer: &Answer) -> impl Iterator<Item = [String; 3]> {
    let outcomes = answer
        .tallies
        .iter()
        .flat_map(|tally| tally.outcomes.iter().map(|(value, chance)| (inert(&tally.name), cell(value), *chance)));
    let rest = [("(refused)", answer.refused), ("(left out)", answer.left_out)]
        .into_iter()
        .filter(|(_, chance)| *chance > 0.0);
    outcomes
        .chain(rest.map(|(name, chance)| (name.to_owned(), String::new(), chance)))
        .map(|(name, value, chance)| [name, value, format!("{chance:?}")])
}
