//! Writes reports to standard output and problems to standard error.

use std::io::{BufWriter, ErrorKind, Stdout, Write};

use anstream::{AutoStream, ColorChoice};

use crate::diagnostic::TerminalFailure;
use crate::{Disk, Interpreter, Layout, Problem, Report};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Text,
    Json,
    Csv,
}

pub(super) struct Output {
    format: Format,
    stream: BufWriter<AutoStream<Stdout>>,
    layout: Layout,
    /// Why nothing more can be written, which ends the program.
    failure: Option<ErrorKind>,
}

pub(super) fn layout(stream: &(impl anstream::stream::RawStream + std::io::IsTerminal)) -> Layout {
    let terminal = std::io::IsTerminal::is_terminal(stream).then(terminal_size::terminal_size).flatten();
    // What goes to a file or a program is not wrapped, so that it can be searched.
    let asked = || std::env::var("COLUMNS").ok()?.parse().ok();
    let width = terminal.map(|(width, _)| width.0).or_else(asked).unwrap_or(u16::MAX).into();
    Layout { width, colour: AutoStream::choice(stream) != ColorChoice::Never }
}

impl Output {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            stream: BufWriter::with_capacity(1 << 16, AutoStream::always(std::io::stdout())),
            layout: layout(&std::io::stdout()),
            failure: None,
        }
    }

    pub fn is_closed(&self) -> bool {
        self.failure.is_some()
    }

    /// Flushes, and says whether all was written. A reader that has gone away is no failure.
    pub fn finish(&mut self) -> bool {
        self.flush();
        let Some(kind) = self.failure.filter(|kind| *kind != ErrorKind::BrokenPipe) else { return true };
        self.complain(
            &Problem::from(TerminalFailure::OutputFailed { reason: kind.to_string() })
                .to_text(layout(&std::io::stderr())),
        );
        false
    }

    /// Follows a terminal whose size has changed.
    pub fn measure(&mut self) {
        self.layout = layout(&std::io::stdout());
    }

    /// Runs a line and writes what comes of it. Says whether it worked.
    pub fn run(&mut self, interpreter: &mut Interpreter, line: &str) -> bool {
        let mut written = Ok(());
        let result = interpreter.run_reporting(line, &mut |report| match &report {
            Report::Export(export) if let Err(problem) = export.write(&Disk) => written = Err(problem),
            _ => self.report(&report),
        });
        self.notices(interpreter);
        result.and(written).map_err(|problem| self.problem(&problem)).is_ok()
    }

    /// Runs lines that are all waiting, saving them together where that can be done. Says whether
    /// all worked.
    pub fn run_all(&mut self, interpreter: &mut Interpreter, mut lines: &[&str]) -> bool {
        let mut succeeded = true;
        while !lines.is_empty() && !self.is_closed() {
            let results = interpreter.run_batch_keeping(lines, |reports| self.text_of(&reports));
            if results.is_empty() {
                succeeded &= self.run(interpreter, lines[0]);
            }
            lines = &lines[results.len().max(1)..];
            for result in results {
                succeeded &= result.is_ok();
                match result {
                    Ok(text) => self.write(&text),
                    Err(problem) => self.problem(&problem),
                }
            }
            self.notices(interpreter);
        }
        succeeded
    }

    pub fn notices(&mut self, interpreter: &mut Interpreter) {
        interpreter.take_notices().iter().for_each(|notice| self.warn(notice));
    }

    pub fn warn(&mut self, problem: &Problem) {
        self.complain(&problem.to_warning(layout(&std::io::stderr())));
    }

    fn text_of(&self, reports: &[Report]) -> String {
        let text = |report: &Report| match self.format {
            Format::Json | Format::Csv if matches!(report, Report::Echo(_)) => String::new(),
            Format::Json => report.to_json() + "\n",
            Format::Csv => report.to_csv().unwrap_or_else(|| report.to_text(self.layout)),
            Format::Text => report.to_text(self.layout),
        };
        reports.iter().map(text).collect()
    }

    fn report(&mut self, report: &Report) {
        self.write(&self.text_of(std::slice::from_ref(report)));
        // A line of a file may ask a question, which must not appear before the lines that led to it.
        if matches!(report, Report::Echo(_)) && std::io::IsTerminal::is_terminal(&std::io::stdout()) {
            self.flush();
        }
    }

    pub fn problem(&mut self, problem: &Problem) {
        match self.format {
            Format::Json => self.write(&(problem.to_json() + "\n")),
            _ => self.complain(&problem.to_text(layout(&std::io::stderr()))),
        }
    }

    pub fn write(&mut self, text: &str) {
        self.failure = self.failure.or(self.stream.write_all(text.as_bytes()).err().map(|error| error.kind()));
    }

    fn complain(&mut self, text: &str) {
        self.flush();
        _ = AutoStream::always(std::io::stderr()).write_all(text.as_bytes());
    }

    pub fn flush(&mut self) {
        self.failure = self.failure.or(self.stream.flush().err().map(|error| error.kind()));
    }
}
