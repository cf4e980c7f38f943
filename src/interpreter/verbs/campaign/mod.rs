//! The verbs of a campaign.

mod aliases;
mod journal;
mod transfer;
mod undo;

use jiff::tz::TimeZone;

use super::{Reach, Verb};
use crate::interpreter::request::Request;
use crate::interpreter::{Interpreter, Page, Report};
use crate::rulebook::Value;
use crate::syntax::Result;

pub(super) const VERBS: [Verb; 9] = [
    Verb::new(
        "undo",
        "",
        Reach::Words,
        undo::undo,
        "Take back the last line that changed something. It can be repeated, back to the start of the campaign.",
    ),
    Verb::new("redo", "", Reach::Words, undo::redo, "Bring back what `undo` took, with the same dice."),
    Verb::new("note", "TEXT", Reach::Line, journal::note, "Write the rest of the line in the journal."),
    Verb::new(
        "journal",
        "[N | all] [-o FILE.md | FILE.html] [overwrite]",
        Reach::Words,
        journal::journal,
        "Show what was played, with its dice and its time. It shows the last 20 lines unless told, and writes them all to a file.",
    ),
    Verb::new(
        "alias",
        "[NAME [= LINE]]",
        Reach::Line,
        aliases::alias,
        "Give a line a name, or list the names. After `alias fireball = roll 8d6`, `fireball +2` rolls 8d6+2.",
    ),
    Verb::new("unalias", "NAME", Reach::Words, aliases::unalias, "Remove an alias."),
    Verb::new(
        "campaigns",
        "",
        Reach::Words,
        campaigns,
        "List the campaigns. `spellwright --campaign NAME` plays in one, or starts it.",
    ),
    Verb::new(
        "export",
        "[journal | table [GAME] NAME [markdown | csv | foundry]] [-o FILE] [overwrite]",
        Reach::Words,
        transfer::export,
        "Write the campaign as JSON, its journal, or a table for another tool. Without `-o`, it is printed.",
    ),
    Verb::new(
        "restore",
        "FILE [overwrite]",
        Reach::Words,
        transfer::restore,
        "Bring back a campaign that `export` wrote. It goes into an empty campaign, unless `overwrite` is added.",
    ),
];

fn campaigns(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    request.none_left(request.tokens)?;
    let (listed, zone) = (interpreter.campaign.list()?, TimeZone::system());
    let mut page = Page::saying(if listed.is_empty() { "No campaigns are saved here." } else { "" });
    let rows = listed.iter().map(|campaign| {
        let saved = campaign.saved.map(|time| zone.to_datetime(time).strftime("saved %F %R").to_string());
        [
            format!("{}{}", campaign.name, if campaign.is_open { " (open)" } else { "" }),
            saved.unwrap_or_else(|| "empty".to_owned()),
        ]
    });
    page.grid(&[], rows);
    let names = listed.iter().map(|campaign| Value::Text(campaign.name.shared()));
    page.facts.insert("names".into(), Value::List(names.collect()));
    Ok(page.into())
}
