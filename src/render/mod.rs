//! Reports and problems as text, JSON and CSV.

mod changes;
mod csv;
mod export;
mod grid;
mod html;
mod json;
mod markdown;
mod odds;
mod problem;
mod svg;
mod text;

use anstyle::Style;

use crate::diagnostic::printable;

/// How text is laid out for a terminal.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The columns to fit.
    pub width: usize,
    /// Whether to use bold and colour.
    pub colour: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Self { width: 100, colour: false }
    }
}

const STRONG: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const ACCENT: Style = anstyle::AnsiColor::Green.on_default();

/// Text on its way to a terminal. All of it passes through `put`, which disarms control characters.
struct Writer {
    text: String,
    layout: Layout,
}

impl Writer {
    fn new(layout: Layout) -> Self {
        Self { text: String::with_capacity(128), layout: Layout { width: layout.width.max(20), ..layout } }
    }

    fn put(&mut self, style: Style, text: &str) {
        if self.layout.colour && !style.is_plain() && !text.is_empty() {
            self.text += &format!("{style}{}{style:#}", printable(text));
        } else {
            self.text.push_str(&printable(text));
        }
    }

    fn end_line(&mut self) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
    }

    fn paragraph(&mut self, style: Style, indent: &str, text: &str) {
        let options = textwrap::Options::new(self.layout.width).initial_indent(indent).subsequent_indent(indent);
        for line in textwrap::wrap(&printable(text), options) {
            self.put(style, &line);
            self.end_line();
        }
    }

    /// Leaves one empty line, except at the top.
    fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }
}
