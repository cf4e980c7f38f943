//! The `spellwright` program: its arguments, its prompt, and the only code that touches the terminal.

mod arguments;
mod campaign;
mod output;
mod progress;
mod prompt;

use std::io::{BufRead, BufReader, IsTerminal, Read};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use crate::diagnostic::TerminalFailure;
use crate::{Disk, Interpreter, Limit, Problem};
use arguments::Arguments;
use output::Output;
use progress::Progress;

/// Runs the program on the process's own arguments and streams.
pub fn main() -> ExitCode {
    if run(&Arguments::read()) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The folder that holds all that the program stores.
fn home() -> Option<PathBuf> {
    let chosen = std::env::var_os("SPELLWRIGHT_HOME").filter(|home| !home.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(dirs::data_dir()?.join("spellwright")))
}

fn run(arguments: &Arguments) -> bool {
    let mut output = Output::new(arguments.format());
    if let Some(reference) = arguments.reference() {
        output.write(&reference);
        return output.finish();
    }
    let progress = Arc::new(Progress::default());
    let is_interactive = arguments.words.is_empty() && std::io::stdin().is_terminal();
    let mut interpreter = match start(arguments, &progress, is_interactive) {
        Ok(interpreter) => interpreter,
        Err(problem) => {
            output.problem(&problem);
            return false;
        }
    };
    let named = arguments.campaign.as_deref().filter(|_| !is_interactive);
    let new_campaign = named.and_then(|name| Some((name, interpreter.if_campaign_is_new()?)));
    let succeeded = if is_interactive {
        output.notices(&mut interpreter);
        prompt::run(&mut interpreter, &mut output, &progress)
    } else if arguments.words.is_empty() {
        run_pipe(&mut interpreter, &mut output) & output.finish()
    } else {
        output.run(&mut interpreter, &arguments.line()) & output.finish()
    };
    new_campaign
        .and_then(|(name, near)| campaign::warning(&interpreter, name, near))
        .inspect(|warning| output.warn(warning));
    campaign::remember(&interpreter).unwrap_or_else(|problem| output.warn(&problem));
    // Closing the campaign waits for the disk, so the result has gone out first.
    interpreter.exit().unwrap_or_else(|problem| output.warn(&problem));
    succeeded
}

fn start(arguments: &Arguments, progress: &Arc<Progress>, is_interactive: bool) -> Result<Interpreter, Problem> {
    let home = home()
        .ok_or_else(|| Problem::from(TerminalFailure::NoDataFolder).helped("set SPELLWRIGHT_HOME to a folder"))?;
    let mut builder = (Interpreter::builder().files(Disk).watcher(progress.clone()))
        .campaign(home.join("campaigns"), &arguments.campaign.clone().unwrap_or_else(campaign::remembered))?;
    if let Some(seed) = arguments.seed {
        builder = builder.seed(seed);
    }
    let mut interpreter = (if is_interactive { builder.player(prompt::player()).own_seat() } else { builder }).build();
    interpreter.load_all(&arguments.with)?;
    if is_interactive {
        interpreter.open()?;
    }
    Ok(interpreter)
}

/// Runs every line of standard input, and says whether all worked.
fn run_pipe(interpreter: &mut Interpreter, output: &mut Output) -> bool {
    let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(std::io::stdin().lock());
    let mut input = BufReader::with_capacity(1 << 16, decoded);
    let (mut line, mut waiting, mut succeeded) = (Vec::new(), String::new(), true);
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
        let text = String::from_utf8_lossy(&line);
        let text = text.trim_end_matches(['\r', '\n']);
        // A carriage return ends a line too, but what was cut short has to be refused whole.
        let most = if line.len() > Limit::LineLength.most() { 1 } else { usize::MAX };
        waiting.extend(text.splitn(most, '\r').flat_map(|line| [line, "\n"]));
        line.clear();
        // Whoever is waiting to write the next line needs this one's answer first.
        if !input.buffer().contains(&b'\n') {
            succeeded &= output.run_all(interpreter, &waiting.lines().collect::<Vec<_>>());
            output.flush();
            waiting.clear();
        }
    }
    succeeded
}
