//! The verbs of a campaign.

use super::{Reach, Verb, handouts};
use crate::interpreter::request::Request;
use crate::interpreter::{Interpreter, Report};
use crate::syntax::Result;

pub(super) const VERBS: [Verb; 1] = [Verb::new(
    "export",
    "table [GAME] NAME [markdown | csv | foundry] [-o FILE] [overwrite]",
    Reach::Words,
    export,
    "Write a table for another tool.",
)];

fn export(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    match request.tokens.split_first() {
        Some((first, rest)) if first.is("table") => handouts::export_table(interpreter, request, rest),
        _ => Err(request.needs("something to export")),
    }
}
