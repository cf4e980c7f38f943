//! Turns a line of Markdown into the words that a reader would see.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::dice::Dice;
use super::html;
use super::names::folded;
use super::text::{Insert, Text};

/// `file_stem` tells links within the file from links to other notes.
pub(super) fn render(markdown: &str, file_stem: &str) -> Text {
    if !markdown.contains(['*', '_', '`', '[', '<', '&', '\\']) {
        return markdown.into();
    }
    // A word in front keeps `1. x` and `# x` from being read as blocks.
    const GUARD: &str = "x ";
    let guarded = format!("{GUARD}{markdown}");
    let mut text = Text::default();
    for (event, at) in Parser::new_ext(&guarded, Options::ENABLE_WIKILINKS).into_offset_iter() {
        match event {
            Event::Text(words) if at.start == 0 => text.push(words.get(GUARD.len()..).unwrap_or_default()),
            Event::Text(words) => text.push(&words),
            Event::Code(code) => push_code(&code, file_stem, &mut text),
            Event::InlineHtml(tag) => text.push(html::replacement(&tag).unwrap_or(&tag)),
            // The stars of `1d6*10 or 1d4*100` multiply.
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis)
                if guarded[..at.start].ends_with(|before: char| before.is_ascii_digit()) =>
            {
                text.push("*");
            }
            _ => {}
        }
    }
    text
}

/// Reads the rolls of Obsidian's Dice Roller: `dice: 1d4` and `dice: [[Note#^block]]`.
fn push_code(code: &str, file_stem: &str, text: &mut Text) {
    let Some(formula) = code.strip_prefix("dice:").map(str::trim) else {
        return text.push(code);
    };
    let link = formula.strip_prefix("[[").and_then(|rest| rest.strip_suffix("]]"));
    if let Some((note, block)) = link.and_then(|link| link.split_once('^')) {
        let note = folded(note.rsplit('/').next().unwrap_or(note));
        let is_here = note.is_empty() || note == folded(file_stem);
        text.push_insert(formula, Insert::table(if is_here { block } else { formula }));
    } else if let Some(dice) = Dice::parse(formula) {
        text.push_insert(formula, Insert::Dice(dice));
    } else {
        text.push(formula);
    }
}
