//! The journal as the story of play: who did what, without the bookkeeping and what was taken back.

use std::collections::HashMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::campaign::{Campaign, Entry, Recorded};
use crate::diagnostic::Result;
use crate::interpreter::{Block, Page};
use crate::rulebook::Value;

/// The built-in verbs that are a part of the story.
const TOLD: [&str; 6] = ["roll", "table", "new", "edit", "delete", "rename"];
/// Format 1 kept no verb, so there a line is known for bookkeeping by how it starts.
const UNTOLD: [&str; 9] = ["use", "as", "alias", "unalias", "set", "unset", "load", "unload", "dice"];

#[derive(Default)]
pub(super) struct Selection {
    pub most: usize,
    pub since: Option<Timestamp>,
    pub wants_only_notes: bool,
    /// Every line as it was typed, in the place of the story.
    pub wants_lines: bool,
    pub is_for_gm: bool,
    /// In lower case. An entry has to have them all.
    pub words: Vec<String>,
}

impl Selection {
    pub fn is_narrowed(&self) -> bool {
        self.since.is_some() || self.wants_only_notes || !self.words.is_empty()
    }

    /// The entries, oldest first, with only the parts that are to be shown.
    pub fn read(&self, campaign: &mut Campaign) -> Result<Vec<Entry<'static>>> {
        let (mut entries, mut undone) = (Vec::new(), HashMap::new());
        campaign.read_journal(|mut entry| {
            if self.since.is_some_and(|since| entry.time < since) {
                return false;
            }
            if !self.wants_lines {
                keep_story(&mut entry, &mut undone);
            }
            if self.wants_only_notes {
                entry.results.clear();
            }
            if !self.is_for_gm {
                keep_public(&mut entry);
            }
            let has_something = entry.note.is_some() || !entry.results.is_empty();
            if has_something && (self.is_for_gm || !entry.is_secret) && self.finds_words_in(&entry) {
                entries.push(entry);
            }
            entries.len() < self.most
        })?;
        entries.reverse();
        Ok(entries)
    }

    fn finds_words_in(&self, entry: &Entry<'_>) -> bool {
        if self.words.is_empty() {
            return true;
        }
        let mut texts: Vec<String> =
            entry.note.iter().cloned().chain(self.wants_lines.then(|| entry.line.clone())).collect();
        for result in &entry.results {
            let outcome = &result.outcome;
            texts.push(title(entry, result));
            texts.extend(outcome.said.iter().map(|said| said.text.clone()));
            texts.extend(outcome.dice.iter().map(|throw| format!("{} {}", throw.label, throw.notation)));
            let shown = outcome.changes.iter().filter(|change| change.is_shown());
            texts.extend(shown.map(|change| format!("{} {} {}", change.who, change.field, change.to)));
        }
        let text = texts.join("\n").to_lowercase();
        self.words.iter().all(|word| text.contains(word))
    }
}

/// Entries come newest first, and `undone` counts how often each line has since been taken back.
fn keep_story(entry: &mut Entry<'_>, undone: &mut HashMap<String, i64>) {
    let count = undone.get_mut(&entry.line).filter(|count| **count > 0 && entry.is_undoable);
    let is_undone = count.map(|count| *count -= 1).is_some();
    let first_word = entry.line.split_whitespace().next().unwrap_or_default().to_lowercase();
    entry.results.retain_mut(|Recorded { deed, outcome }| {
        let verb = if deed.verb.is_empty() { &*first_word } else { &deed.verb };
        if deed.game.is_none() && (verb == "undo" || verb == "redo") {
            let lines = outcome.facts.get("lines").or(outcome.facts.get("line")).map_or(&[][..], Value::items);
            lines
                .iter()
                .for_each(|line| *undone.entry(line.to_string()).or_default() += if verb == "undo" { 1 } else { -1 });
            return false;
        }
        outcome.to_mut().assumed.clear();
        let is_told = match &deed.game {
            None if deed.verb.is_empty() => {
                !UNTOLD.contains(&verb) || !outcome.facts.is_empty() || !outcome.changes.is_empty()
            }
            None => TOLD.contains(&verb),
            Some(_) => true,
        };
        is_told && !is_undone
    });
}

/// What is hidden may also be in the line as typed, in an alias, and among facts that are not shown.
fn keep_public(entry: &mut Entry<'_>) {
    let mut conceals = false;
    entry.results.retain_mut(|result| {
        let outcome = result.outcome.to_mut();
        if outcome.changes.iter().any(|change| change.secret) {
            outcome.facts.clear();
        }
        if outcome.changes.extract_if(.., |change| change.concealed || change.secret).count() > 0 {
            conceals = true;
            result.deed.about.clear();
        }
        let is = |verb: &str| result.deed.game.is_none() && result.deed.verb == verb;
        conceals |= is("new") || is("alias");
        if !outcome.said.is_empty() {
            outcome.facts.clear();
        }
        !(is("alias")
            || outcome.said.is_empty()
                && outcome.dice.is_empty()
                && outcome.changes.is_empty()
                && outcome.facts.is_empty())
    });
    if conceals {
        entry.line = entry.line.split_whitespace().take(1).chain(["…"]).collect::<Vec<_>>().join(" ");
    }
}

/// Such as `Hob: cast Conjuration`.
fn title(entry: &Entry<'_>, Recorded { deed, .. }: &Recorded<'_>) -> String {
    let what = if deed.verb.is_empty() { entry.line.clone() } else { format!("{} {}", deed.verb, deed.about) };
    deed.who.iter().map(|who| format!("{who}: ")).chain([what.trim_end().to_owned()]).collect()
}

pub(super) fn page(entries: &[Entry<'_>], selection: &Selection) -> Page {
    let mut page = Page::saying(match entries {
        [] if selection.is_narrowed() => "Nothing in the journal matches.",
        [] => "Nothing has been played or noted yet.",
        _ => "",
    });
    let (zone, mut day, mut last_heading) = (TimeZone::system(), None, String::new());
    for entry in entries {
        let time = zone.to_datetime(entry.time);
        if day.replace(time.date()) != Some(time.date()) {
            page.blocks.push(Block::Section(time.strftime("%A %-d %B %Y").to_string()));
            last_heading.clear();
        }
        // Several rolls in one minute share a heading.
        let mut head = |page: &mut Page, title: &str| {
            let heading = format!("{} {title}{}", time.strftime("%R"), if entry.is_secret { " (secret)" } else { "" });
            if heading != last_heading {
                page.heading(&heading);
                last_heading = heading;
            }
        };
        for result in &entry.results {
            head(&mut page, &if selection.wants_lines { entry.line.clone() } else { title(entry, result) });
            page.blocks.push(Block::Played((*result.outcome).clone()));
        }
        if let Some(note) = &entry.note {
            head(&mut page, "note");
            page.text(note);
        }
    }
    page
}
