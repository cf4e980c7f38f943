//! Which campaign a run plays in.

use std::path::PathBuf;

use super::arguments::campaign_name;
use super::home;
use crate::diagnostic::Notice;
use crate::rulebook::storage_problem;
use crate::{Disk, Files, Interpreter, Problem};

pub(super) const FIRST_CAMPAIGN: &str = "default";

fn choice_file() -> Option<PathBuf> {
    Some(home()?.join("campaign"))
}

/// The campaign that `campaign NAME` last chose.
pub(super) fn remembered() -> String {
    let text = choice_file().and_then(|path| std::fs::read_to_string(path).ok());
    text.and_then(|text| campaign_name(text.trim()).ok()).unwrap_or_else(|| FIRST_CAMPAIGN.to_owned())
}

/// Has later runs start where a line of this one went.
pub(super) fn remember(interpreter: &Interpreter) -> Result<(), Problem> {
    let Some((name, path)) = interpreter.chosen_campaign().zip(choice_file()) else { return Ok(()) };
    Disk.write(&path, format!("{name}\n").as_bytes(), true).map_err(|error| {
        storage_problem("write", &path, &error).helped(format!("to play in it again, add `--campaign \"{name}\"`"))
    })
}

/// A run with no prompt to name the campaign warns of a new one, if its name is like another's or
/// if the run found it empty and left it so. `near` is what `if_campaign_is_new` gave at the start.
pub(super) fn warning(interpreter: &Interpreter, name: &str, near: Option<String>) -> Option<Problem> {
    let problem = Problem::from(Notice::NewCampaign { name: name.to_string() });
    match near {
        Some(near) => Some(problem.helped(format!("did you mean `{near}`?"))),
        None => interpreter.if_campaign_is_new().map(|_| problem.helped("`campaigns` lists those that are saved")),
    }
}
