//! The way back: one of our tables in the shape that other tools read.

use crate::diagnostic::{Problem, Result, RulesMistake};
use crate::rulebook::Table;
use crate::syntax::dice::{Die, Node};
use crate::syntax::rules::RowKey;

/// A table as other tools have them: dice, and one range of rolls for each row.
#[derive(Clone, Debug, PartialEq)]
pub struct ExportedTable {
    pub name: String,
    pub description: String,
    /// Empty for a chart.
    pub dice: String,
    pub columns: Vec<String>,
    pub rows: Vec<ExportedRow>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ExportedRow {
    pub key: String,
    pub range: Option<(i64, i64)>,
    pub cells: Vec<String>,
}

impl ExportedTable {
    pub fn new(table: &Table, is_foundry: bool) -> Result<Self> {
        let dice = match (&table.dice, table.weights.last()) {
            (Some(dice), _) => match &dice.root {
                // Foundry would read `d66` as a die with 66 sides.
                Node::Term(term) if is_foundry && term.fixed_die() == Some(&Die::Digits(2)) => "1d6*10+1d6".to_owned(),
                Node::Term(term) if is_foundry && term.fixed_die() == Some(&Die::Digits(3)) => {
                    "1d6*100+1d6*10+1d6".to_owned()
                }
                _ => dice.to_string(),
            },
            (None, Some(whole)) if is_foundry => format!("1d{whole}"),
            (None, Some(whole)) => format!("1{}", Die::with_sides(*whole as i64)?),
            (None, None) if is_foundry => {
                return Err(Problem::from(RulesMistake::ChartForFoundry { table: table.name.to_string() })
                    .helped("export it as markdown or csv"));
            }
            (None, None) => String::new(),
        };
        let mut rows = Vec::new();
        for (index, row) in table.rows.iter().enumerate() {
            let ranges = match &row.key {
                RowKey::Rolls(rolls) => rolls.ranges().iter().map(|&range| Some(range)).collect(),
                RowKey::Weight(weight) => {
                    vec![Some((table.weights[index] as i64 - i64::from(*weight) + 1, table.weights[index] as i64))]
                }
                RowKey::Word(_) | RowKey::Never => vec![None],
            };
            rows.extend(ranges.into_iter().map(|range| {
                let key = match (range, &row.key) {
                    (Some((low, high)), _) => {
                        crate::syntax::dice::FaceSet::range(low, high).to_string().replace("..", " - ")
                    }
                    (None, RowKey::Word(word)) => word.to_string(),
                    (None, _) => String::new(),
                };
                ExportedRow { key, range, cells: table.cells_as_written(row) }
            }));
        }
        let columns = if table.columns.is_empty() {
            vec!["Result".to_owned()]
        } else {
            table.columns.iter().map(ToString::to_string).collect()
        };
        let description = [table.help.as_str(), table.provenance().unwrap_or_default()].join(" ").trim().to_owned();
        Ok(Self { name: table.name.to_string(), description, dice, columns, rows })
    }
}
