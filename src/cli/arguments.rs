use std::ffi::OsString;
use std::path::PathBuf;

use clap::{CommandFactory, Parser};

use super::output::Format;
use crate::syntax::dice::looks_like_dice;
use crate::{Interpreter, Layout};

/// Play a tabletop game's rules, change them, and see their exact odds.
#[derive(Parser)]
#[command(name = "spellwright", version, after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// Make the dice repeatable
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Print one JSON object for each command
    #[arg(long)]
    json: bool,
    /// Print odds as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Load a rules file, a folder or a file of tables for this run only
    #[arg(long, value_name = "PATH")]
    pub with: Vec<PathBuf>,
    /// Play in this campaign for this run, and not in the one that `campaign NAME` last chose
    #[arg(long, value_name = "NAME", value_parser = campaign_name)]
    pub campaign: Option<String>,
    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<clap_complete::Shell>,
    /// Print the manual page
    #[arg(long, exclusive = true)]
    manual: bool,
    /// A command. With none, open the prompt or read lines from a pipe
    #[arg(value_name = "WORD")]
    pub words: Vec<String>,
}

const EXAMPLES: &str = "Examples:
  spellwright cast frog conjuration +2pd
  spellwright roll 4d6kh3
  spellwright odds \"2d6 >= 8\"
  spellwright help";

pub(super) fn campaign_name(name: &str) -> Result<String, crate::Problem> {
    crate::campaign::Address::new(PathBuf::new(), name).map(|_| name.to_owned())
}

impl Arguments {
    /// Options may stand anywhere, while a word such as `-2` or `-1pd` is a part of the command.
    pub fn read() -> Self {
        let command = Self::command();
        let takes_value = |option: &str| {
            command
                .get_arguments()
                .any(|known| known.get_long() == option.strip_prefix("--") && known.get_action().takes_values())
        };
        let mut given = std::env::args_os();
        let (mut options, mut words): (Vec<OsString>, Vec<OsString>) = (given.next().into_iter().collect(), Vec::new());
        while let Some(argument) = given.next() {
            match argument.to_str().unwrap_or_default() {
                "--" => words.extend(given.by_ref()),
                option
                    if option.starts_with("--")
                        || words.is_empty()
                            && option.len() == 2
                            && option.starts_with('-')
                            && option.ends_with(char::is_alphabetic) =>
                {
                    let value = takes_value(option).then(|| given.next()).flatten();
                    options.extend([argument].into_iter().chain(value));
                }
                _ => words.push(argument),
            }
        }
        Self::parse_from(options.into_iter().chain(["--".into()]).chain(words))
    }

    /// The completion script or the manual page, if one was asked for.
    pub fn reference(&self) -> Option<String> {
        let mut text = Vec::new();
        if let Some(shell) = self.completions {
            let words = Interpreter::first_words().map(clap::builder::PossibleValue::new);
            let mut command =
                Self::command().mut_arg("words", |argument| argument.value_parser(words.collect::<Vec<_>>()));
            clap_complete::generate(shell, &mut command, "spellwright", &mut text);
        } else if self.manual {
            let help =
                Interpreter::builder().build().run("help").ok()?.first()?.to_text(Layout { width: 76, colour: false });
            clap_mangen::Man::new(Self::command().after_long_help(format!("{EXAMPLES}\n\n{help}")))
                .render(&mut text)
                .ok()?;
        } else {
            return None;
        }
        String::from_utf8(text).ok()
    }

    pub fn format(&self) -> Format {
        match (self.json, self.csv) {
            (true, _) => Format::Json,
            (_, true) => Format::Csv,
            _ => Format::Text,
        }
    }

    pub fn line(&self) -> String {
        line_of(&self.words)
    }
}

/// The shell has taken the quotes away. They are put back around text, but not around commands,
/// dice and expressions, which were quoted only to get them past the shell.
fn line_of(words: &[String]) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    let (mut expects_verb, mut is_raw, mut is_path) = (true, false, false);
    let mut line = Vec::new();
    for word in words {
        let lower = word.to_lowercase();
        is_raw |= expects_verb
            && (lower == "roll" || looks_like_dice(word) && !lower.bytes().all(|byte| byte.is_ascii_digit()))
            || ["for", "until", "rolled"].contains(&lower.as_str());
        let is_text = !expects_verb && !is_raw && (word.is_empty() || word.contains(char::is_whitespace));
        line.push(match word.split_once('=').filter(|(name, value)| !name.contains(' ') && !value.starts_with('"')) {
            _ if !is_text || word.starts_with('"') && word.ends_with('"') => word.clone(),
            // A backslash in a path is itself, and nothing ends curly quotes but another quotation mark.
            _ if is_path && word.ends_with('\\') => format!("“{word}”"),
            _ if is_path => format!("\"{word}\""),
            Some((name, value)) => format!("{name}={}", value.split(',').map(quoted).collect::<Vec<_>>().join(",")),
            None => quoted(word),
        });
        let leads_in = ["odds", "compare", "simulate", "secret"].contains(&lower.as_str())
            || lower.bytes().all(|byte| byte.is_ascii_digit());
        let ends_command = !is_text && word.ends_with(';');
        is_path = !ends_command && (is_path || lower == "-o" || expects_verb && Interpreter::takes_path(word));
        (expects_verb, is_raw) = (expects_verb && leads_in || ends_command, is_raw && !ends_command && lower != "as");
    }
    line.join(" ")
}
