//! What the targets share: a table that gives up on long work, and rendering whatever comes out.

use std::sync::Arc;

use spellwright::{Interpreter, Layout, Problem, Watcher};

struct Impatient;

impl Watcher for Impatient {
    fn carry_on(&self, _done: f64) -> bool {
        false
    }
}

pub fn table() -> Interpreter {
    Interpreter::builder().seed(1).threads(1).watcher(Arc::new(Impatient)).build()
}

pub fn render(problem: &Problem) {
    problem.to_text(Layout::default());
    problem.to_json();
}

/// Runs a line, and gives the JSON of its last report if it worked.
pub fn run(table: &mut Interpreter, line: &str) -> Option<String> {
    let reports = table.run(line).inspect_err(render).ok()?;
    reports.iter().map(|report| (report.to_text(Layout::default()), report.to_json()).1).next_back()
}
