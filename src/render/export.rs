//! The contents of exported files.

use serde_json::json;

use super::{csv, html, markdown, svg};
use crate::diagnostic::Problem;
use crate::import::ExportedTable;
use crate::interpreter::{Block, Content, Export, FileFormat, Page, Report};
use crate::rulebook::{Files, storage_problem};

impl Export {
    /// What goes in the file.
    pub fn contents(&self) -> String {
        match (&self.content, self.format) {
            (Content::Written(text), _) => text.clone(),
            (Content::Page(page), FileFormat::Html) => html::page(page),
            (Content::Page(page), _) => markdown::page(page, self.path.is_some()),
            (Content::Odds(odds), FileFormat::Svg) => svg::chart(&odds.query, odds),
            (Content::Odds(odds), FileFormat::Csv) => Report::Odds(odds.clone()).to_csv().unwrap_or_default(),
            (Content::Odds(odds), _) => Report::Odds(odds.clone()).to_json() + "\n",
            (Content::Table(table), FileFormat::Json) => foundry(table),
            (Content::Table(table), FileFormat::Csv) => csv::to_csv(
                [table.headers()]
                    .into_iter()
                    .chain(table.cells())
                    .map(|row| row.iter().map(|cell| csv::inert(cell)).collect()),
            ),
            (Content::Table(table), _) => {
                let mut page = Page { blocks: vec![Block::Title(table.name.clone())], ..Page::default() };
                page.text(&table.description);
                page.blocks.push(Block::Grid { headers: table.headers(), rows: table.cells().collect() });
                markdown::page(&page, false)
            }
        }
    }

    /// Writes the file, if there is a path to write it to.
    pub fn write(&self, files: &dyn Files) -> Result<(), Problem> {
        self.path.iter().try_for_each(|path| {
            files
                .write(path, self.contents().as_bytes(), self.overwrite)
                .map_err(|error| storage_problem("write", path, &error))
        })
    }
}

impl ExportedTable {
    fn headers(&self) -> Vec<String> {
        [if self.dice.is_empty() { "Key".to_owned() } else { self.dice.clone() }]
            .into_iter()
            .chain(self.columns.iter().cloned())
            .collect()
    }

    fn cells(&self) -> impl Iterator<Item = Vec<String>> {
        self.rows.iter().map(|row| [row.key.clone()].into_iter().chain(row.cells.iter().cloned()).collect())
    }
}

/// Foundry shows a result as HTML, and acts on `[[…]]` and `@…[…]` in it.
fn foundry(table: &ExportedTable) -> String {
    let inert = |text: &str| html::escape(text).replace('[', "[&#8203;").replace('@', "@&#8203;").replace('\n', "<br>");
    let results = table.rows.iter().filter_map(|row| {
        let (low, high) = row.range?;
        let (low, high) = (low.max(high.min(0).saturating_sub(1_000_000)), high.min(low.max(0).saturating_add(1_000_000)));
        let text = inert(&row.cells.join(" | "));
        // Version 13 reads `description`, and earlier ones `text`.
        Some(json!({ "type": "text", "text": text, "description": text, "range": [low, high], "weight": (high.abs_diff(low)).saturating_add(1), "drawn": false }))
    });
    let table = json!({
        "name": crate::diagnostic::printable(&table.name),
        "description": inert(&table.description),
        "formula": table.dice,
        "replacement": true,
        "displayRoll": true,
        "results": results.collect::<Vec<_>>(),
    });
    format!("{table:#}\n")
}
