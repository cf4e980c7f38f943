//! The little HTML that table cells hold.

use pulldown_cmark::{Event, Parser};

const BREAKS: &[&str] = &[
    "br",
    "p",
    "div",
    "li",
    "ul",
    "ol",
    "tr",
    "table",
    "hr",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "blockquote",
    "section",
];
const STYLES: &[&str] = &[
    "a", "b", "i", "u", "s", "em", "strong", "span", "sup", "sub", "small", "mark", "font", "code", "img", "tbody",
    "thead",
];

/// What stands for a tag in plain text. Anything else in angle brackets, like `<name>`, is text.
pub(super) fn replacement(tag: &str) -> Option<&'static str> {
    let name = tag.trim_start_matches(['<', '/']).split([' ', '\n', '/', '>']).next()?;
    match name.to_ascii_lowercase().as_str() {
        name if BREAKS.contains(&name) => Some("\n"),
        name if STYLES.contains(&name) || name.starts_with("!--") => Some(""),
        "td" | "th" => Some(" "),
        _ => None,
    }
}

/// The words of some HTML, a paragraph to a line.
pub(super) fn to_text(html: &str) -> String {
    let mut text = String::new();
    for piece in pieces(html, '<') {
        let tag = piece.split_once('>').filter(|_| piece.starts_with('<'));
        match tag.and_then(|(tag, rest)| Some((replacement(tag)?, rest))) {
            Some((replacement, rest)) => text.extend([replacement, rest]),
            None => text += piece,
        }
    }
    let text: String = pieces(&text, '&').map(decode_entity).collect();
    let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines.join("\n").replace('\u{a0}', " ")
}

/// Cuts text before each mark.
fn pieces(text: &str, mark: char) -> impl Iterator<Item = &str> {
    let cuts = text.match_indices(mark).map(|(at, _)| at).chain([text.len()]);
    cuts.scan(0, |start, end| Some(&text[std::mem::replace(start, end)..end]))
}

/// Decodes the entity that begins a piece. Markdown has the same ones, so its parser knows them.
fn decode_entity(piece: &str) -> String {
    let entity = piece.split_inclusive(';').next().unwrap_or_default();
    let name = entity.strip_prefix('&').and_then(|rest| rest.strip_suffix(';'));
    if name.is_some_and(|name| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '#'))
        && let Some(Event::Text(decoded)) = Parser::new(entity).nth(1)
    {
        return format!("{decoded}{}", &piece[entity.len()..]);
    }
    piece.to_owned()
}
