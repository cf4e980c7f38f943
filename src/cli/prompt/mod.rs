//! The interactive prompt.

mod asking;
mod editing;
mod history;
mod screen;

use std::sync::{Arc, LazyLock};

use rustyline::Editor;
use rustyline::error::ReadlineError;

use super::output::Output;
use super::progress::Progress;
use crate::diagnostic::TerminalFailure;
use crate::{Interpreter, Player, Problem};
use asking::Asker;
use editing::Assistant;
use history::History;

const WELCOME: &str = include_str!("welcome.txt");
const LEAVING_WORDS: [&str; 2] = ["quit", "exit"];

/// There is one terminal, which the interpreter asks through and the prompt reads lines from.
static ASKER: LazyLock<Arc<Asker>> = LazyLock::new(Arc::default);

/// Whoever is at the keyboard.
pub(super) fn player() -> Arc<dyn Player> {
    ASKER.clone()
}

/// Reads and runs lines until the player leaves. Says whether the terminal worked.
pub(super) fn run(interpreter: &mut Interpreter, output: &mut Output, progress: &Arc<Progress>) -> bool {
    let Ok(mut editor) = Editor::with_config(screen::config()) else { return unusable(output) };
    progress.cancel_on_interrupt();
    welcome(interpreter);
    let mut history = History::open(editor.history_mut());
    let assistant = Assistant::new(interpreter);
    editor.set_helper(Some(&assistant));
    while !output.is_closed() {
        let text = match editor.readline(&assistant.next_prompt()) {
            Ok(text) => text,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            Err(ReadlineError::Io(error)) if error.kind() == std::io::ErrorKind::InvalidData => {
                output.problem(
                    &Problem::from(TerminalFailure::KeyNotUtf8).helped("set the terminal's encoding to UTF-8"),
                );
                continue;
            }
            Err(_) => return unusable(output),
        };
        // A paste may hold several lines. As in a file, none is run after one that fails.
        let mut lines = text.lines().filter(|line| !line.trim().is_empty());
        while let Some(line) = lines.next() {
            if LEAVING_WORDS.iter().any(|word| line.trim().eq_ignore_ascii_case(word)) {
                return true;
            }
            history.add(editor.history_mut(), line);
            ASKER.begin_line();
            progress.begin_line();
            output.measure();
            let worked = output.run(&mut assistant.interpreter.borrow_mut(), line);
            output.flush();
            if !worked {
                screen::show(if lines.next().is_some() { "The rest of the paste was not run.\n" } else { "" });
                break;
            }
        }
    }
    true
}

/// The indented lines of the text start with a command, which is coloured as if it were typed.
fn welcome(interpreter: &Interpreter) {
    let line = |line: &str| match line.strip_prefix("  ").and_then(|line| line.split_once("  ")) {
        Some((command, meaning)) => format!("  {}  {meaning}\n", editing::coloured(interpreter, command)),
        None => format!("{line}\n"),
    };
    let title = screen::styled(screen::STRONG, concat!("Spellwright ", env!("CARGO_PKG_VERSION")));
    let campaign = interpreter.introduction().map_or(String::new(), |report| report.to_text(screen::layout()));
    screen::show(&format!("{title}\n{}\n{campaign}", WELCOME.lines().map(line).collect::<String>()));
}

fn unusable(output: &mut Output) -> bool {
    output.problem(&Problem::from(TerminalFailure::Unreadable).helped("give a command as arguments, or pipe lines in"));
    false
}
