//! The `spellwright` program: its arguments, its prompt, and the only code that touches the terminal.

mod arguments;
mod output;
mod progress;
mod prompt;

use std::io::{BufRead, BufReader, IsTerminal, Read};
use std::process::ExitCode;
use std::sync::Arc;

use crate::{Disk, Interpreter, Limit, STACK_BYTES};
use arguments::Arguments;
use output::Output;
use progress::Progress;

/// Runs the program on the process's own arguments and streams.
pub fn main() -> ExitCode {
    let arguments = Arguments::read();
    // One large stack for the whole run spares each script from making its own.
    let succeeded = stacker::grow(STACK_BYTES, || run(&arguments));
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run(arguments: &Arguments) -> bool {
    let mut output = Output::new(arguments.format());
    let progress = Arc::new(Progress::default());
    let mut builder = Interpreter::builder().files(Disk).watcher(progress.clone());
    if let Some(seed) = arguments.seed {
        builder = builder.seed(seed);
    }
    let is_interactive = arguments.words.is_empty() && std::io::stdin().is_terminal();
    let mut interpreter = (if is_interactive { builder.player(prompt::player()) } else { builder }).build();
    for path in &arguments.with {
        if let Err(problem) = interpreter.load(path) {
            output.problem(&problem);
            return false;
        }
    }
    if is_interactive {
        prompt::run(&mut interpreter, &mut output, &progress)
    } else if arguments.words.is_empty() {
        run_pipe(&mut interpreter, &mut output)
    } else {
        output.run(&mut interpreter, &arguments.line())
    }
}

/// Runs every line of standard input, and says whether all worked.
fn run_pipe(interpreter: &mut Interpreter, output: &mut Output) -> bool {
    let mut input =
        BufReader::new(encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(std::io::stdin().lock()));
    let (mut line, mut succeeded) = (Vec::new(), true);
    // An endless line is read only far enough to be refused.
    while !output.is_closed()
        && input
            .by_ref()
            .take(Limit::LineLength.most() as u64 + 3)
            .read_until(b'\n', &mut line)
            .is_ok_and(|read| read > 0)
    {
        if !line.ends_with(b"\n") {
            _ = input.skip_until(b'\n');
        }
        succeeded &= output.run(interpreter, String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']));
        line.clear();
        // Whoever is waiting to write the next line needs this one's answer first.
        if !input.buffer().contains(&b'\n') {
            output.flush();
        }
    }
    succeeded
}
