//! Campaigns: what is saved, undone, exported and kept safe.

mod aliases;
mod history;
mod journal;
mod layers;
mod rules;
mod safety;
mod seats;
mod terminals;
mod transfer;

use std::path::PathBuf;

use serde_json::Value;

use crate::support::Program;

const NEW_HOB: &str = "new frog Hob arcana=conjuration,evocation path=fool";

/// The JSON of a line, in a run of its own.
#[track_caller]
fn play(program: &Program, line: &str) -> Value {
    let ran = program.run(&["--json", line]);
    assert_eq!(ran.status, 0, "`{line}` gave {}{}", ran.output, ran.errors);
    serde_json::from_str(ran.output.lines().last().unwrap()).unwrap()
}

/// The error of a run that has to fail, on one line.
#[track_caller]
fn failure(program: &Program, arguments: &[&str]) -> String {
    let ran = program.run(arguments);
    assert_eq!((ran.status, ran.output.as_str()), (1, ""), "{arguments:?} gave {}", ran.errors);
    unwrapped(&ran.errors)
}

fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn with_hob() -> Program {
    let program = Program::new();
    play(&program, NEW_HOB);
    program
}

#[track_caller]
fn power(program: &Program) -> i64 {
    play(program, "sheet Hob")["facts"]["power"].as_i64().unwrap()
}

fn folder(program: &Program) -> PathBuf {
    program.folder.path().join("home/campaigns")
}

fn file(program: &Program) -> PathBuf {
    folder(program).join("default.db")
}

/// Runs SQL on the campaign, and leaves all of it in the one file.
fn run_sql(program: &Program, sql: &str) {
    let connection = rusqlite::Connection::open(file(program)).unwrap();
    connection.execute_batch(&format!("SELECT count(*) FROM journal; {sql}")).unwrap();
}
