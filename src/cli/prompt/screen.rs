//! The terminal that the player is looking at, even while reports go to a file or a pipe.

use std::io::{IsTerminal, Write, stderr, stdout};

use anstream::AutoStream;
use anstyle::Style;
use rustyline::config::{Behavior, BellStyle, ColorMode, CompletionType, Config};

use crate::Layout;
use crate::cli::output;

pub(super) const STRONG: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dimmed();

pub(super) fn layout() -> Layout {
    if stdout().is_terminal() { output::layout(&stdout()) } else { output::layout(&stderr()) }
}

/// `text` has to be printable already. Its styles are left out where colour is off.
pub(super) fn show(text: &str) {
    _ = if stdout().is_terminal() {
        AutoStream::auto(stdout()).write_all(text.as_bytes())
    } else {
        AutoStream::auto(stderr()).write_all(text.as_bytes())
    };
}

pub(super) fn styled(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

pub(super) fn config() -> Config {
    Config::builder()
        .behavior(if stdout().is_terminal() { Behavior::Stdio } else { Behavior::PreferTerm })
        .color_mode(if layout().colour { ColorMode::Forced } else { ColorMode::Disabled })
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true)
        .bell_style(BellStyle::None)
        .build()
}
