//! Hands the interpreter's completions, hints and highlights to the line editor.

use std::borrow::Cow;
use std::cell::RefCell;

use anstyle::{AnsiColor, Style};
use rustyline::Context;
use rustyline::completion::{Completer, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use unicode_width::UnicodeWidthStr;

use super::LEAVING_WORDS;
use super::screen::{self, FAINT, STRONG, styled};
use crate::cli::campaign::FIRST_CAMPAIGN;
use crate::diagnostic::{Name, printable};
use crate::{Candidate, Completions, Highlight, Hint, Interpreter, Part};

/// The line editor counts a list's candidates in 16 bits.
const MOST_CANDIDATES: usize = 30_000;
/// A hint with less room than this says nothing useful.
const NARROWEST_HINT: usize = 8;

pub(super) struct Assistant<'table> {
    pub interpreter: RefCell<&'table mut Interpreter>,
    prompt: RefCell<String>,
}

/// A hint as it is drawn, and what the right arrow takes from it.
pub(super) struct ShownHint {
    text: String,
    ending: Option<String>,
}

impl<'table> Assistant<'table> {
    pub fn new(interpreter: &'table mut Interpreter) -> Self {
        Self { interpreter: RefCell::new(interpreter), prompt: RefCell::default() }
    }

    /// Such as `monday/frog:Hob> `. The first campaign goes without saying.
    pub fn next_prompt(&self) -> String {
        let interpreter = self.interpreter.borrow();
        let campaign = interpreter.campaign_name().map(Name::from).filter(|name| !name.matches(FIRST_CAMPAIGN));
        let seat = Some(interpreter.prompt()).filter(|seat| !seat.is_empty());
        let parts: Vec<_> = campaign.iter().map(Name::typed).chain(seat).collect();
        self.prompt.replace(format!("{}> ", printable(&parts.join("/"))));
        self.prompt.borrow().clone()
    }
}

/// Of a paste, only the last line is being typed.
fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or(text)
}

impl Completer for &Assistant<'_> {
    type Candidate = Pair;

    fn complete(&self, text: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let typed = last_line(&text[..cursor]);
        let Completions { start, mut candidates } = self.interpreter.borrow().complete(typed);
        let leaving = LEAVING_WORDS.into_iter().filter(|word| word.starts_with(typed));
        candidates.extend(leaving.map(|word| Candidate { replacement: word.to_owned(), label: word.to_owned() }));
        if candidates.len() > MOST_CANDIDATES {
            candidates.sort();
            // The first and the last decide what all have in common.
            candidates.drain(MOST_CANDIDATES - 1..candidates.len() - 1);
        }
        let is_spaced = text[cursor..].starts_with(' ');
        let pair = |Candidate { mut replacement, label }| {
            if is_spaced {
                replacement.truncate(replacement.trim_end().len());
            }
            Pair { display: label, replacement }
        };
        Ok((cursor - typed.len() + start, candidates.into_iter().map(pair).collect()))
    }
}

impl Hinter for &Assistant<'_> {
    type Hint = ShownHint;

    fn hint(&self, text: &str, cursor: usize, _: &Context<'_>) -> Option<ShownHint> {
        let typed = (cursor == text.len()).then(|| last_line(text))?;
        let layout = screen::layout();
        let (shown, ending) = match self.interpreter.borrow().hint(typed)? {
            Hint::Ending(ending) if layout.colour => (ending.trim_end().to_owned(), Some(ending)),
            Hint::Advice(advice) if layout.colour => {
                (format!("{}{advice}", if typed.ends_with([' ', '=']) { "" } else { "  " }), None)
            }
            // With no grey to set it apart from what was typed, a hint looks like a comment.
            Hint::Ending(ending) => (format!("  # …{}", ending.trim_end()), Some(ending)),
            Hint::Advice(advice) => (format!("  # {advice}"), None),
        };
        let column = (self.prompt.borrow().width() + typed.width()) % layout.width.max(1);
        let text = fitted(&printable(&shown).replace('\n', " "), layout.width.saturating_sub(column + 1))?;
        Some(ShownHint { text, ending })
    }
}

/// Cuts a hint at a space outside brackets, so that it never makes the line wrap.
fn fitted(hint: &str, room: usize) -> Option<String> {
    if hint.width() <= room {
        return Some(hint.to_owned());
    }
    let starts = hint.match_indices(' ').map(|(space, _)| &hint[..space]);
    let starts = starts.filter(|start| start.matches('[').count() == start.matches(']').count());
    let start = starts.take_while(|start| start.width() + 2 <= room).last()?;
    (room >= NARROWEST_HINT && start.contains(char::is_alphanumeric)).then(|| format!("{start} …"))
}

impl rustyline::hint::Hint for ShownHint {
    fn display(&self) -> &str {
        &self.text
    }

    fn completion(&self) -> Option<&str> {
        self.ending.as_deref()
    }
}

impl Highlighter for &Assistant<'_> {
    fn highlight<'line>(&self, text: &'line str, _: usize) -> Cow<'line, str> {
        let interpreter = self.interpreter.borrow();
        text.split('\n').map(|line| coloured(&interpreter, line)).collect::<Vec<_>>().join("\n").into()
    }

    fn highlight_prompt<'both, 'own: 'both, 'prompt: 'both>(
        &'own self,
        prompt: &'prompt str,
        _: bool,
    ) -> Cow<'both, str> {
        styled(STRONG, prompt).into()
    }

    fn highlight_hint<'hint>(&self, hint: &'hint str) -> Cow<'hint, str> {
        styled(FAINT, hint).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl rustyline::validate::Validator for &Assistant<'_> {}

impl rustyline::Helper for &Assistant<'_> {}

pub(super) fn coloured(interpreter: &Interpreter, line: &str) -> String {
    let (mut text, mut done) = (String::new(), 0);
    for Highlight { range, part } in interpreter.highlight(line) {
        text += &line[done..range.start];
        done = range.end;
        text += &styled(style(part), &line[range]);
    }
    text + &line[done..]
}

/// Only the terminal's own colours are used, since those suit its background.
fn style(part: Part) -> Style {
    match part {
        Part::Verb => AnsiColor::Cyan.on_default().bold(),
        Part::Keyword => AnsiColor::Magenta.on_default().bold(),
        Part::Name => AnsiColor::Green.on_default(),
        Part::Parameter => AnsiColor::Cyan.on_default(),
        Part::Number => AnsiColor::Magenta.on_default(),
        Part::Text => AnsiColor::Yellow.on_default(),
        Part::Comment => FAINT,
        Part::Mistake => AnsiColor::Red.on_default().underline(),
    }
}
