//! Pages as one self-contained HTML file, for a phone or a printer.

use super::{Layout, Writer, svg};
use crate::diagnostic::printable;
use crate::interpreter::{Block, Page};
use crate::rulebook::capitalize;

pub(super) fn escape(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into_owned()
}

fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>", escape(text))
}

fn block(index: usize, block: &Block) -> String {
    let all = |tag: &str, texts: &[String]| texts.iter().map(|text| element(tag, text)).collect::<String>();
    match block {
        Block::Title(text) => element("h1", text),
        Block::Section(text) => format!("<h2 id=\"part-{index}\">{}</h2>", escape(&capitalize(text))),
        Block::Heading(text) => element("h3", text),
        Block::Text(text) => element("p", text),
        Block::List(items) => format!("<ul>{}</ul>", all("li", items)),
        Block::Grid { headers, rows } if headers.is_empty() => {
            format!(
                "<dl>{}</dl>",
                rows.iter()
                    .map(|cells| [element("dt", &cells[0]), element("dd", &cells[1..].join(" — "))].concat())
                    .collect::<String>()
            )
        }
        Block::Grid { headers, rows } => {
            let rows: String = rows.iter().map(|cells| format!("<tr>{}</tr>\n", all("td", cells))).collect();
            let class = if headers.last().is_some_and(|last| last == "Chance") { "table chances" } else { "table" };
            format!(
                "<div class=\"{class}\"><table><thead><tr>{}</tr></thead><tbody>\n{rows}</tbody></table></div>",
                all("th", headers)
            )
        }
        Block::Code(code) => element("pre", code),
        Block::Played(outcome) => {
            let mut writer = Writer::new(Layout::default());
            writer.outcome(outcome);
            element("pre", &writer.text)
        }
        Block::Chart(title, odds) => format!("<figure>{}</figure>", svg::chart(title, odds)),
    }
}

pub(super) fn page(page: &Page) -> String {
    let link = |(index, block): (usize, &Block)| {
        if let Block::Section(text) = block {
            Some(format!("<a href=\"#part-{index}\">{}</a>", escape(&capitalize(text))))
        } else {
            None
        }
    };
    let links: Vec<String> = page.blocks.iter().enumerate().filter_map(link).collect();
    let mut body: Vec<String> = page.blocks.iter().enumerate().map(|(index, part)| block(index, part)).collect();
    let title = if let Some(Block::Title(title)) = page.blocks.first() { title.as_str() } else { "Spellwright" };
    body.insert(body.len().min(1), format!("<nav>{}</nav>", links.join("\n")));
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         {}\n<style>\n{}</style>\n</head>\n<body>\n{}\n</body>\n</html>\n",
        element("title", title),
        include_str!("handout.css"),
        body.join("\n"),
    )
}
