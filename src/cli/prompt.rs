//! The interactive prompt.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::output::{Output, layout};
use super::progress::Progress;
use crate::syntax::printable;
use crate::{Interpreter, Player, Question};

struct Terminal;

pub(super) fn player() -> Rc<dyn Player> {
    Rc::new(Terminal)
}

impl Player for Terminal {
    fn choose(&self, question: &Question<'_>) -> Option<usize> {
        anstream::print!("{}", question.so_far(layout(&std::io::stdout())));
        let options: Vec<String> = question.options.iter().map(ToString::to_string).collect();
        let prompt = format!("{} ({}) [{}] ", question.prompt, options.join(", "), options[question.default]);
        loop {
            let answer = DefaultEditor::new().ok()?.readline(&*printable(&prompt)).ok()?;
            let chosen = if answer.trim().is_empty() {
                Some(question.default)
            } else {
                options.iter().position(|option| option.eq_ignore_ascii_case(answer.trim()))
            };
            if chosen.is_some() {
                return chosen;
            }
        }
    }
}

pub(super) fn run(interpreter: &mut Interpreter, output: &mut Output, progress: &Arc<Progress>) -> bool {
    let Ok(mut editor) = DefaultEditor::new() else { return false };
    let cancelling = progress.clone();
    _ = ctrlc::set_handler(move || cancelling.is_cancelled.store(true, Ordering::Relaxed));
    loop {
        match editor.readline(&format!("{}> ", printable(&interpreter.prompt()))) {
            Ok(line) if ["quit", "exit"].contains(&line.trim()) => return true,
            Ok(line) => {
                _ = editor.add_history_entry(&line);
                progress.is_cancelled.store(false, Ordering::Relaxed);
                output.measure();
                output.run(interpreter, &line);
                output.flush();
            }
            Err(ReadlineError::Interrupted) => {}
            Err(_) => return true,
        }
    }
}
