//! The shape of `rows.toml`, which explains each field.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    groups: Vec<Group>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub name: String,
    pub mean_target: Option<f64>,
    pub rows: Vec<Row>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    pub name: String,
    pub target: Option<f64>,
    pub rules: Option<String>,
    pub setup_file: Option<String>,
    #[serde(default)]
    pub setup: Vec<String>,
    #[serde(default)]
    pub constants: BTreeMap<String, i64>,
    pub ours: Ours,
    pub peers: Vec<Peer>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Ours {
    Odds { line: String, facts: Option<Vec<String>> },
    Simulate { line: String, fact: Option<String>, count: usize, threads: usize },
    Command { line: String, count: usize },
    Pipe(Lines),
    Start(Vec<String>),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Peer {
    Xdy(String),
    Tyche(String),
    Eurydice(String),
    Icepool(String),
    Bcdice { game: String, command: String, count: usize },
    Python { script: String, count: usize },
    D20Pipe,
    D20Start(String),
}

/// `count` lines of input that go round and round `notations`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lines {
    pub notations: Vec<String>,
    pub count: usize,
}

pub fn load() -> Result<Vec<Group>> {
    Ok(toml::from_str::<File>(&read("rows.toml")?)?.groups)
}

pub fn read(path: &str) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {path}"))
}

impl Group {
    pub fn matching(&self, word: &str) -> impl Iterator<Item = &Row> {
        let word = word.to_lowercase();
        self.rows.iter().filter(move |row| format!("{} {}", self.name, row.name).to_lowercase().contains(&word))
    }
}
