//! `export` and `restore`.

use std::path::Path;

use super::journal;
use crate::campaign::Archive;
use crate::diagnostic::{CampaignMistake, Problem, Result, counted, listed};
use crate::interpreter::export::destination;
use crate::interpreter::verbs::handouts;
use crate::interpreter::{Content, Export, FileFormat, Interpreter, Page, Report};
use crate::line::Request;
use crate::rulebook::storage_problem;
use crate::syntax::command::covered;

/// An export is read whole, so a file that cannot be one is not read to its end.
const LARGEST_EXPORT: usize = 2_000_000_000;

pub(super) fn export(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    match request.tokens.split_first() {
        Some((first, rest)) if first.is("table") => return handouts::export_table(interpreter, request, rest),
        Some((first, rest)) if first.is("journal") => return journal::export(interpreter, request, rest),
        _ => {}
    }
    let (extra, destination) = destination(request.tokens)?;
    (request.none_left(extra))
        .map_err(|problem| problem.helped("write `export -o FILE.json`, `export journal` or `export table NAME`"))?;
    request.check_is_alone()?;
    interpreter.keep_layers();
    Ok(Report::Export(Export {
        format: FileFormat::of(destination.as_ref(), &[FileFormat::Json])?,
        content: Content::Written(interpreter.campaign.archive(&interpreter.state)?.to_json()?),
        overwrite: destination.as_ref().is_some_and(|destination| destination.overwrite),
        path: destination.map(|destination| destination.path),
    }))
}

pub(super) fn restore(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let overwrite = matches!(request.tokens, [_, .., last] if last.is("overwrite"));
    let file = covered(&request.tokens[..request.tokens.len() - usize::from(overwrite)])
        .ok_or_else(|| request.needs("a file"))?;
    request.check_is_alone()?;
    let path = Path::new(file.text());
    let json = interpreter.files.read(path, LARGEST_EXPORT).map_err(|error| storage_problem("read", path, &error));
    let archive = json.and_then(|json| Archive::from_json(&json, path)).map_err(|problem| problem.at(&file))?;
    if !overwrite && !interpreter.campaign.is_empty()? {
        return Err(Problem::from(CampaignMistake::RestoreOverPlay)
            .helped("restore into a new one after `campaign NAME`, or add `overwrite`, which cannot be undone"));
    }
    let characters = counted(archive.sheets.iter().filter(|sheet| sheet.is_character()).count(), "character");
    let mut page =
        Page::saying(format!("Restored {characters} and {}.", counted(archive.journal.len(), "journal line")));
    interpreter.campaign.restore(archive, &mut interpreter.state, overwrite);
    interpreter.refresh();
    let kept = interpreter.loaded_rules.saved().filter(|package| !package.is_on_disk() && !package.layers.is_empty());
    let kept = listed(kept.map(|package| &package.name), "and");
    if !kept.is_empty() {
        page.text(format!(
            "The campaign has its own copy of {kept}. To edit a layer, `load` its file, or `eject` one."
        ));
    }
    interpreter.misfits.recheck();
    Ok(page.into())
}
