//! Odds as a bar chart. The bars lie on their sides, so that labels fit a phone.

use std::fmt::Write;

use super::html::escape;
use super::odds::{Headline, bands, footnotes, summary};
use crate::interpreter::{Case, Odds};
use crate::odds::{Answer, percent};

const WIDTH: usize = 400;
const ROW: usize = 18;
/// About how wide one character is.
const CHARACTER: usize = 7;
const LONGEST_LABEL: usize = 22;
const MOST_BARS: usize = 200;

struct Bar {
    label: String,
    length: f64,
    figure: String,
    /// Whether it is of the rules without the homebrew.
    is_faint: bool,
}

/// The bars for one fact: of its values, or of each case of a sweep or a comparison.
fn bars(odds: &Odds, name: &str) -> Vec<Bar> {
    let chance =
        |label: String, chance: f64, is_faint| Bar { label, length: chance, figure: percent(chance), is_faint };
    let headline = odds.headline(name);
    if let ([Case { answer, without: None, arguments }], false) = (&odds.cases[..], headline == Some(Headline::Chance))
        && arguments.is_empty()
    {
        return answer
            .tally(name)
            .into_iter()
            .flat_map(bands)
            .map(|(label, share)| chance(label, share, false))
            .collect();
    }
    let mut bars = Vec::new();
    for case in &odds.cases {
        let swept = case.arguments.iter().map(|(name, value)| format!("{name} {value}"));
        let sides = case
            .without
            .iter()
            .map(|without| (Some("without"), without))
            .chain([(case.without.as_ref().map(|_| "with"), &case.answer)]);
        for (side, answer) in sides.collect::<Vec<(_, &Answer)>>() {
            let label = |last: Option<String>| {
                swept.clone().chain(side.map(str::to_owned)).chain(last).collect::<Vec<_>>().join(", ")
            };
            let is_faint = side == Some("without");
            if let Some(headline) = headline {
                let number = odds.headline_of(headline, answer, name);
                bars.push(Bar {
                    label: label(None),
                    length: number.unwrap_or(0.0),
                    figure: headline.show(number),
                    is_faint,
                });
            } else {
                bars.extend(
                    answer
                        .tally(name)
                        .into_iter()
                        .flat_map(bands)
                        .map(|(value, share)| chance(label(Some(value)), share, is_faint)),
                );
            }
        }
    }
    bars
}

#[derive(Default)]
struct Canvas {
    body: String,
    height: usize,
}

impl Canvas {
    fn lines(&mut self, text: &str, style: &str, characters: usize) {
        for line in textwrap::wrap(text, characters) {
            self.height += ROW;
            _ = writeln!(self.body, "<text x=\"8\" y=\"{}\" {style}>{}</text>", self.height, escape(&line));
        }
    }

    fn bars(&mut self, bars: &[Bar], full: f64) {
        let labels = bars.iter().map(|bar| bar.label.chars().count().min(LONGEST_LABEL)).max().unwrap_or(0);
        let left = 14 + labels * CHARACTER;
        self.height += 4;
        for Bar { label, length, figure, is_faint } in bars.iter().take(MOST_BARS) {
            self.height += ROW;
            let shown: String = if label.chars().count() > LONGEST_LABEL {
                label.chars().take(LONGEST_LABEL - 1).chain(['…']).collect()
            } else {
                label.clone()
            };
            let (baseline, width) = (self.height, (length / full).clamp(0.0, 1.0) * (WIDTH - left - 64) as f64);
            _ = writeln!(
                self.body,
                "<text x=\"{}\" y=\"{baseline}\" text-anchor=\"end\">{}</text><rect x=\"{left}\" y=\"{}\" width=\"{width:.1}\" height=\"13\" rx=\"2\" fill=\"{}\"/><text x=\"{:.1}\" y=\"{baseline}\">{}</text>",
                left - 6,
                escape(&shown),
                baseline - 11,
                if *is_faint { "#b9c4bb" } else { "#3f8a60" },
                left as f64 + width + 5.0,
                escape(figure),
            );
        }
        if bars.len() > MOST_BARS {
            self.lines(&format!("and {} more", bars.len() - MOST_BARS), "", 60);
        }
    }
}

pub(super) fn chart(title: &str, odds: &Odds) -> String {
    const FAINT: &str = "fill=\"#5d665f\"";
    let mut canvas = Canvas::default();
    canvas.lines(title, "font-size=\"14\" font-weight=\"bold\"", 46);
    for name in odds.names() {
        let (bars, headline) = (bars(odds, name), odds.headline(name));
        let is_distribution =
            odds.cases.len() == 1 && odds.cases[0].without.is_none() && odds.cases[0].arguments.is_empty();
        let caption = match headline {
            Some(Headline::Chance) if odds.is_notation => "chance".to_owned(),
            Some(Headline::Chance) => format!("chance of {name}"),
            Some(Headline::Mean) if !is_distribution => format!("mean {name}"),
            _ => name.to_owned(),
        };
        canvas.lines(&caption, FAINT, 60);
        canvas.bars(
            &bars,
            if headline == Some(Headline::Chance) {
                1.0
            } else {
                bars.iter().map(|bar| bar.length).fold(f64::MIN_POSITIVE, f64::max)
            },
        );
        let answer = &odds.cases[0].answer;
        if let Some(summary) = answer
            .tally(name)
            .filter(|_| is_distribution && headline == Some(Headline::Mean))
            .and_then(|tally| summary(tally, answer.method))
        {
            canvas.lines(&summary, FAINT, 60);
        }
    }
    footnotes(odds).iter().for_each(|note| canvas.lines(note, FAINT, 60));
    let (height, body) = (canvas.height + 10, canvas.body);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" width=\"{WIDTH}\" height=\"{height}\" role=\"img\" font-family=\"system-ui, sans-serif\" font-size=\"12\" fill=\"#1d231f\">\n\
         <title>{}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fffefb\"/>\n{body}</svg>\n",
        escape(title),
    )
}
