//! Reports for a player to read.

use anstyle::Style;

use super::{FAINT, Layout, STRONG, Writer};
use crate::chance::Throw;
use crate::interpreter::{Block, Page, Report};
use crate::machine::{Question, Said};
use crate::play::Outcome;
use crate::rulebook::Value;

impl Report {
    /// The report as lines of text, each ending in a newline.
    pub fn to_text(&self, layout: Layout) -> String {
        let mut writer = Writer::new(layout);
        match self {
            Self::Played(outcome) => writer.outcome(outcome),
            Self::Odds(odds) => writer.odds(odds),
            Self::Page(page) => writer.page(page),
            Self::Export(export) => match &export.path {
                Some(path) => writer.paragraph(Style::new(), "", &format!("Wrote {}.", path.display())),
                None => writer.put(Style::new(), &export.contents()),
            },
            Self::Echo(line) => writer.paragraph(FAINT, "", &format!("> {line}")),
        }
        writer.text
    }
}

impl Question<'_> {
    /// The dice and narration that lead up to the question, as lines of text.
    pub fn so_far(&self, layout: Layout) -> String {
        let mut writer = Writer::new(layout);
        writer.story(self.dice, self.said);
        writer.text
    }
}

impl Writer {
    pub(super) fn outcome(&mut self, outcome: &Outcome) {
        self.story(&outcome.dice, &outcome.said);
        // A rule that says nothing is shown by its facts, unless its dice show them already.
        let is_shown = |value: &Value| matches!(&outcome.dice[..], [throw] if throw.total.is_none_or(|total| *value == Value::Number(total)));
        for (name, value) in outcome.facts.iter().filter(|_| outcome.said.is_empty()) {
            if !(&**name == "total"
                && outcome.facts.len() == 1
                && is_shown(value)
                && (outcome.dice[0].total.is_some() || outcome.dice[0].notation.contains(' '))
                || &**name == "totals")
            {
                self.paragraph(Style::new(), "  ", &format!("{name}: {value}"));
            }
        }
        for change in outcome.changes.iter().filter(|change| change.is_shown()) {
            self.paragraph(Style::new(), "", &change.to_text());
        }
        for assumption in &outcome.assumed {
            self.paragraph(
                FAINT,
                "",
                &format!("Assumed {}={}: {}", assumption.name, assumption.answer, assumption.prompt),
            );
        }
    }

    fn story(&mut self, dice: &[Throw], said: &[Said]) {
        let (mut said, mut rows) = (said.iter().peekable(), Vec::new());
        for thrown in 0..=dice.len() {
            while let Some(line) = said.next_if(|line| line.after <= thrown) {
                self.paragraph(Style::new(), if thrown == 0 { "" } else { "  " }, &line.text);
            }
            let Some(throw) = dice.get(thrown) else { break };
            if !throw.is_row() {
                self.throw(throw);
                continue;
            }
            // A table made of other tables picks many rows, which share a line.
            rows.extend((throw.notation != "1 of 1").then_some(throw));
            if !dice.get(thrown + 1).is_some_and(Throw::is_row)
                || said.peek().is_some_and(|line| line.after == thrown + 1)
            {
                self.rows(&std::mem::take(&mut rows));
            }
        }
    }

    fn rows(&mut self, rows: &[&Throw]) {
        let picked = |throw: &&Throw| {
            let row = format!("{} {}{}", throw.label, throw.shown, &throw.notation[1..]).trim_start().to_owned();
            throw.picked.as_ref().map_or(row.clone(), |item| format!("{item} ({row})"))
        };
        if !rows.is_empty() {
            self.paragraph(FAINT, "", &rows.iter().map(picked).collect::<Vec<_>>().join(", "));
        }
    }

    fn throw(&mut self, throw: &Throw) {
        if !throw.label.is_empty() {
            self.put(STRONG, &throw.label);
            self.text.push_str("   ");
        }
        self.put(FAINT, &throw.notation);
        self.text.push_str(": ");
        match throw.total.map(|total| total.to_string()) {
            Some(total) if total == throw.shown => self.put(STRONG, &total),
            total => {
                self.put(Style::new(), &throw.shown);
                self.text.push_str(if total.is_some() { " = " } else { "" });
                self.put(STRONG, &total.unwrap_or_default());
            }
        }
        if !throw.readings.is_empty() {
            self.put(FAINT, &format!("   ({})", throw.readings.join("; ")));
        }
        self.end_line();
    }

    fn page(&mut self, page: &Page) {
        for block in &page.blocks {
            match block {
                Block::List(items) => items.iter().for_each(|item| self.paragraph(Style::new(), "  ", item)),
                Block::Played(outcome) => self.outcome(outcome),
                Block::Chart(_, odds) => self.odds(odds),
                Block::Title(text) | Block::Section(text) | Block::Heading(text) => {
                    self.gap();
                    self.paragraph(STRONG, "", text);
                }
                Block::Text(text) => self.paragraph(Style::new(), "", text),
                Block::Grid { headers, rows } => self.grid(headers, rows, &[]),
                Block::Code(code) => code.lines().for_each(|line| {
                    self.put(Style::new(), line);
                    self.end_line();
                }),
            }
        }
    }
}
