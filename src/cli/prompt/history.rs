//! Keeps what was typed from one run to the next.

use std::io;
use std::path::PathBuf;

use rustyline::error::ReadlineError;
use rustyline::history::{FileHistory, History as _};

use super::screen;
use crate::rulebook::storage_problem;

const MOST_LINES: usize = 5_000;

pub(super) struct History {
    /// `None` once the file has failed, so that it is complained about only once.
    path: Option<PathBuf>,
}

impl History {
    pub fn open(lines: &mut FileHistory) -> Self {
        _ = lines.set_max_len(MOST_LINES);
        let mut history = Self { path: crate::cli::home().map(|home| home.join("history")) };
        let loaded = history.path.as_ref().filter(|path| path.exists()).map_or(Ok(()), |path| lines.load(path));
        history.check("read", loaded);
        history
    }

    /// Saves at once, so that neither a crash nor a second terminal loses a line.
    pub fn add(&mut self, lines: &mut FileHistory, line: &str) {
        _ = lines.add(line);
        let Some(path) = &self.path else { return };
        let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        let saved = folder.map_err(ReadlineError::from).and_then(|()| lines.append(path));
        self.check("write", saved);
    }

    fn check(&mut self, doing: &str, result: rustyline::Result<()>) {
        let Err(error) = result else { return };
        let Some(path) = self.path.take() else { return };
        let error = if let ReadlineError::Io(error) = error { error } else { io::Error::other(error) };
        let problem = storage_problem(doing, &path, &error)
            .helped("history lasts only until you leave; remove that file, or set SPELLWRIGHT_HOME to another folder");
        screen::show(&problem.to_warning(screen::layout()));
    }
}
