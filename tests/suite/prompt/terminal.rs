//! The real program on a pseudo-terminal, and the screen that a player would see.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Command;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use rexpect::process::{PtyProcess, WaitStatus};

use crate::support::Program;

pub const CONTROL_C: &str = "\x03";
pub const CONTROL_D: &str = "\x04";
pub const CONTROL_R: &str = "\x12";
pub const CONTROL_U: &str = "\x15";
pub const UP: &str = "\x1b[A";
pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";

/// Only a test that has failed waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const ROWS: u16 = 120;

pub struct Terminal {
    process: PtyProcess,
    keyboard: File,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    /// Every byte that the program has written.
    pub written: Vec<u8>,
}

impl Terminal {
    pub fn open(program: &Program) -> Self {
        Self::with(program, 80, r#"exec "$0" --seed 1"#)
    }

    /// Runs a shell command in which `$0` is the program, and waits for the prompt.
    pub fn with(program: &Program, columns: u16, script: &str) -> Self {
        let mut shell = Command::new("sh");
        let script = format!("stty rows {ROWS} cols {columns} echo; {script}");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_spellwright")]).current_dir(program.folder.path());
        shell.env("SPELLWRIGHT_HOME", program.folder.path().join("home")).env("TERM", "xterm");
        shell.env_remove("NO_COLOR").env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE");
        let mut process = PtyProcess::new(shell).unwrap();
        process.set_kill_timeout(Some(1_000));
        let (keyboard, mut display) = (process.get_file_handle().unwrap(), process.get_file_handle().unwrap());
        let (sender, output) = channel();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = display.read(&mut bytes) {
                _ = sender.send(bytes[..count].to_vec());
            }
        });
        let parser = vt100::Parser::new(ROWS.try_into().unwrap(), columns.try_into().unwrap(), 0);
        let mut terminal = Self { process, keyboard, output, parser, written: Vec::new() };
        terminal.await_prompt();
        terminal
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn text(&self) -> String {
        self.screen().contents()
    }

    /// The row that the cursor is on, hint included.
    pub fn row(&self) -> String {
        self.row_until(self.screen().size().1.get())
    }

    fn before_cursor(&self) -> String {
        let (row, column) = self.screen().cursor_position();
        let cells = (0..column).filter_map(|column| self.screen().cell(row, column));
        let cells = cells.filter(|cell| !cell.is_wide_continuation());
        cells.map(|cell| if cell.has_contents() { cell.contents() } else { " " }).collect()
    }

    fn row_until(&self, column: u16) -> String {
        let row = self.screen().rows(0, column).nth(self.screen().cursor_position().0.into());
        row.unwrap().trim_end().to_owned()
    }

    /// The first cell of `word` in the cursor's row.
    pub fn cell_of(&self, word: &str) -> &vt100::Cell {
        let row = self.row();
        let column = row[..row.find(word).unwrap()].chars().count();
        self.screen().cell(self.screen().cursor_position().0, column as u16).unwrap()
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    pub fn await_that(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            let Ok(bytes) = self.output.recv_timeout(PATIENCE) else { panic!("no {what:?} on:\n{}", self.text()) };
            self.parser.process(&bytes);
            self.written.extend(bytes);
        }
    }

    #[track_caller]
    pub fn await_text(&mut self, text: &str) {
        self.await_that(text, |terminal| terminal.text().contains(text));
    }

    #[track_caller]
    pub fn await_row(&mut self, row: &str) {
        self.await_that(row, |terminal| terminal.row() == row);
    }

    /// Waits until the cursor stands just after `text`.
    #[track_caller]
    pub fn await_cursor(&mut self, text: &str) {
        self.await_that(text, |terminal| terminal.before_cursor().ends_with(text));
    }

    #[track_caller]
    pub fn await_prompt(&mut self) {
        let is_prompt = |text: &str| text.strip_suffix("> ").is_some_and(|name| !name.contains(' '));
        self.await_that("prompt", |terminal| is_prompt(&terminal.before_cursor()));
    }

    /// Presses a key that ends the line, and waits for the cursor to leave it.
    #[track_caller]
    pub fn end_line(&mut self, key: &str) -> &mut Self {
        let row = self.screen().cursor_position().0;
        self.press(key).await_that("new line", |terminal| terminal.screen().cursor_position().0 > row);
        self
    }

    #[track_caller]
    pub fn submit(&mut self, line: &str) -> &mut Self {
        self.press(line).await_cursor(line);
        self.end_line("\r")
    }

    /// Runs a line, and gives what it printed.
    #[track_caller]
    pub fn run(&mut self, line: &str) -> String {
        let row = usize::from(self.screen().cursor_position().0);
        self.submit(line).await_prompt();
        let rows = self.screen().rows(0, self.screen().size().1.get()).take(self.screen().cursor_position().0.into());
        rows.skip(row + 1).map(|row| format!("{}\n", row.trim_end())).collect()
    }

    /// Waits for the program to end, and gives its exit status.
    pub fn status(self) -> i32 {
        let WaitStatus::Exited(_, status) = self.process.wait().unwrap() else { panic!("the program crashed") };
        status
    }
}
