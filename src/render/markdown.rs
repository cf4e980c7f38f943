//! Pages as Markdown.

use super::{Layout, Writer, svg};
use crate::diagnostic::printable;
use crate::interpreter::{Block, Page};

/// Text that no Markdown reader takes for markup, a link or HTML.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let text = printable(text);
    let mut before = ' ';
    for (index, character) in text.char_indices() {
        let is_inside_word =
            character == '_' && before.is_alphanumeric() && text[index + 1..].starts_with(char::is_alphanumeric);
        match character {
            '\n' => escaped.push_str("<br>"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '#' | '$' if !is_inside_word => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
        before = character;
    }
    escaped
}

/// The same at the start of a line, where a list, a rule or a code block could begin.
fn escape_line(text: &str) -> String {
    let mut escaped = escape(text.trim());
    let digits = escaped.bytes().take_while(u8::is_ascii_digit).count();
    if escaped[digits..].starts_with(if digits == 0 { &['-', '+', '='][..] } else { &['.', ')'] }) {
        escaped.insert(digits, '\\');
    }
    escaped
}

fn fenced(code: &str) -> String {
    let longest_run = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    format!("{0}text\n{1}\n{0}", "`".repeat(longest_run.max(2) + 1), printable(code).trim_end())
}

fn block(block: &Block, has_pictures: bool) -> String {
    let row =
        |cells: &[String]| format!("| {} |", cells.iter().map(|cell| escape(cell)).collect::<Vec<_>>().join(" | "));
    let as_text = |write: &dyn Fn(&mut Writer)| {
        let mut writer = Writer::new(Layout { width: 80, colour: false });
        write(&mut writer);
        fenced(&writer.text)
    };
    match block {
        Block::Title(text) => format!("# {}", escape(text)),
        Block::Section(text) => format!("## {}", escape(&crate::rulebook::capitalize(text))),
        Block::Heading(text) => format!("### {}", escape(text)),
        Block::Text(text) => escape_line(text),
        Block::List(items) => {
            items.iter().map(|item| format!("- {}", escape_line(item))).collect::<Vec<_>>().join("\n")
        }
        Block::Grid { headers, rows } if headers.is_empty() => {
            let item =
                |cells: &Vec<String>| format!("- **{}**: {}", escape(&cells[0]), escape(&cells[1..].join(" — ")));
            rows.iter().map(item).collect::<Vec<_>>().join("\n")
        }
        Block::Grid { headers, rows } => [row(headers), format!("|{}", "---|".repeat(headers.len()))]
            .into_iter()
            .chain(rows.iter().map(|cells| row(cells)))
            .collect::<Vec<_>>()
            .join("\n"),
        Block::Code(code) => fenced(code),
        Block::Played(outcome) => as_text(&|writer| writer.outcome(outcome)),
        Block::Chart(title, odds) if !has_pictures => {
            format!("### {}\n\n{}", escape(title), as_text(&|writer| writer.odds(odds)))
        }
        // Some readers show no embedded picture, so the figures follow as text.
        Block::Chart(title, odds) => {
            let picture: String =
                svg::chart(title, odds)
                    .bytes()
                    .map(|byte| {
                        if byte.is_ascii_alphanumeric() { char::from(byte).to_string() } else { format!("%{byte:02X}") }
                    })
                    .collect();
            format!(
                "### {0}\n\n![{0}](data:image/svg+xml,{picture})\n\n{1}",
                escape(title),
                as_text(&|writer| writer.odds(odds))
            )
        }
    }
}

/// A picture is thousands of encoded bytes, which only a file has any use for.
pub(super) fn page(page: &Page, has_pictures: bool) -> String {
    page.blocks.iter().map(|part| block(part, has_pictures)).collect::<Vec<_>>().join("\n\n") + "\n"
}
