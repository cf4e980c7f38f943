//! Writes reports to standard output and problems to standard error.

use std::io::{BufWriter, Stdout, Write};

use anstream::{AutoStream, ColorChoice};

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
    /// Set once nobody is reading, which ends the program quietly.
    is_closed: bool,
}

pub(super) fn layout(stream: &(impl anstream::stream::RawStream + std::io::IsTerminal)) -> Layout {
    let width = std::io::IsTerminal::is_terminal(stream)
        .then(terminal_size::terminal_size)
        .flatten()
        .map_or(Layout::default().width, |(width, _)| width.0.into());
    Layout { width, colour: AutoStream::choice(stream) != ColorChoice::Never }
}

impl Output {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            stream: BufWriter::with_capacity(1 << 16, AutoStream::always(std::io::stdout())),
            layout: layout(&std::io::stdout()),
            is_closed: false,
        }
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed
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
        let result = result.and(written);
        interpreter
            .take_notices()
            .iter()
            .for_each(|notice| self.complain(&notice.to_warning(layout(&std::io::stderr()))));
        result.map_err(|problem| self.problem(&problem)).is_ok()
    }

    fn report(&mut self, report: &Report) {
        let text = match self.format {
            Format::Json | Format::Csv if matches!(report, Report::Echo(_)) => return,
            Format::Json => report.to_json() + "\n",
            Format::Csv => report.to_csv().unwrap_or_else(|| report.to_text(self.layout)),
            Format::Text => report.to_text(self.layout),
        };
        self.write(&text);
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
        self.is_closed |= self.stream.write_all(text.as_bytes()).is_err();
    }

    fn complain(&mut self, text: &str) {
        self.flush();
        _ = AutoStream::always(std::io::stderr()).write_all(text.as_bytes());
    }

    pub fn flush(&mut self) {
        self.is_closed |= self.stream.flush().is_err();
    }
}
