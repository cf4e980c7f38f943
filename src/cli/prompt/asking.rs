//! Puts a rule's questions to the player, and asks for the faces of real dice.

use std::sync::{Mutex, PoisonError};

use rustyline::DefaultEditor;

use super::screen::{self, FAINT, STRONG, styled};
use crate::diagnostic::{Name, listed, printable};
use crate::syntax::parse_integer;
use crate::{Face, Player, Question, Said, Value};

/// A longer menu would push the dice off the screen.
const MOST_OPTIONS_SHOWN: usize = 20;

#[derive(Default)]
pub(super) struct Asker {
    shown: Mutex<Story>,
}

/// What a command had thrown and said when it last asked.
#[derive(Clone, Default)]
struct Story {
    throws: Vec<(String, Vec<Face>)>,
    said: Vec<Said>,
    lines: usize,
}

impl Asker {
    pub fn begin_line(&self) {
        self.now_showing(Story::default());
    }

    /// Gives what had been shown until now.
    fn now_showing(&self, story: Story) -> Story {
        std::mem::replace(&mut self.shown.lock().unwrap_or_else(PoisonError::into_inner), story)
    }

    /// Shows the dice and narration that an earlier question of the command has not.
    fn catch_up(&self, question: &Question<'_>) {
        let text = question.so_far(screen::layout());
        let throws = question.dice.iter().map(|throw| (throw.notation.clone(), throw.faces.clone())).collect();
        let story = Story { throws, said: question.said.to_vec(), lines: text.lines().count() };
        let shown = self.now_showing(story.clone());
        let goes_on = story.throws.starts_with(&shown.throws) && story.said.starts_with(&shown.said);
        screen::show(&text.split_inclusive('\n').skip(if goes_on { shown.lines } else { 0 }).collect::<String>());
    }
}

impl Player for Asker {
    fn choose(&self, question: &Question<'_>) -> Option<usize> {
        self.catch_up(question);
        let menu = Menu::new(question);
        let prompt = menu.present();
        loop {
            match menu.chosen(read(&prompt)?.trim()) {
                Some(index) => return Some(index),
                None => screen::show(&wrapped(&format!("Type {}. Ctrl-C cancels.", menu.wanted()), "", "")),
            }
        }
    }

    fn faces(&self, throw: &str) -> Option<String> {
        let (complaint, throw) = throw.rsplit_once('\n').unwrap_or(("", throw));
        if !complaint.is_empty() {
            screen::show(&wrapped(&format!("That will not do: {complaint}."), "", ""));
        }
        read(&format!("Your roll for {throw}: "))
    }
}

struct Menu<'play> {
    question: &'play Question<'play>,
    kind: Kind,
}

#[derive(PartialEq)]
enum Kind {
    YesOrNo,
    /// Numbering these would make `2` mean two things, so each is chosen by its value.
    Numbers,
    Numbered,
}

impl<'play> Menu<'play> {
    fn new(question: &'play Question<'play>) -> Self {
        let all = |is: fn(&Value) -> bool| question.options.iter().all(is);
        let kind = if all(|option| matches!(option, Value::Flag(_))) {
            Kind::YesOrNo
        } else if all(|option| matches!(option, Value::Number(_))) {
            Kind::Numbers
        } else {
            Kind::Numbered
        };
        Self { question, kind }
    }

    /// Shows the options that need lines of their own, and gives the prompt.
    fn present(&self) -> String {
        let Question { prompt, options, default, .. } = *self.question;
        match self.kind {
            Kind::YesOrNo if options[default] == Value::Flag(true) => format!("{prompt} [Y/n] "),
            Kind::YesOrNo => format!("{prompt} [y/N] "),
            Kind::Numbers => format!("{prompt} ({}) [{}] ", self.wanted(), options[default]),
            Kind::Numbered => {
                let mut text = styled(STRONG, wrapped(prompt, "", "").trim_end()) + "\n";
                let is_shown = |(index, _): &(usize, &Value)| *index < MOST_OPTIONS_SHOWN || *index == default;
                let (shown, hidden): (Vec<_>, Vec<_>) = options.iter().enumerate().partition(is_shown);
                for (index, option) in shown {
                    let number = format!("{:>3}  ", index + 1);
                    text += &wrapped(&option.to_string(), &number, &" ".repeat(number.len()));
                }
                if !hidden.is_empty() {
                    text += &(styled(FAINT, &format!("     and {} more, by number or name", hidden.len())) + "\n");
                }
                screen::show(&text);
                format!("Choose [{}] ", default + 1)
            }
        }
    }

    fn wanted(&self) -> String {
        let options = self.question.options;
        let is_next = |pair: &[Value]| matches!(pair, [Value::Number(low), Value::Number(high)] if low.checked_add(1) == Some(*high));
        match (&self.kind, options) {
            (Kind::YesOrNo, _) => "y or n".to_owned(),
            (Kind::Numbers, [first, _, _, .., last]) if options.windows(2).all(is_next) => format!("{first} to {last}"),
            (Kind::Numbers, _) => listed(options, "or"),
            (Kind::Numbered, _) => format!("a number from 1 to {}, or the start of one name", options.len()),
        }
    }

    fn chosen(&self, answer: &str) -> Option<usize> {
        let Question { options, default, .. } = *self.question;
        match (&self.kind, parse_integer(answer).and_then(Result::ok)) {
            _ if answer.is_empty() => Some(default),
            (Kind::Numbers, number) => {
                options.iter().position(|option| Some(option) == number.map(Value::Number).as_ref())
            }
            (Kind::Numbered, Some(number)) if (1..=options.len() as i64).contains(&number) => Some(number as usize - 1),
            _ => {
                let answer = Name::key_of(answer);
                let keys: Vec<_> = options.iter().map(|option| Name::key_of(&option.to_string())).collect();
                let begun: Vec<_> = (0..keys.len()).filter(|&index| keys[index].starts_with(&answer)).collect();
                keys.iter().position(|key| *key == answer).or_else(|| (begun.len() == 1).then(|| begun[0]))
            }
        }
    }
}

/// Printable lines that fit the terminal, each ending in a newline.
fn wrapped(text: &str, first_indent: &str, indent: &str) -> String {
    // A prompt's last line leaves room for the answer.
    let width = screen::layout().width.saturating_sub(4).max(20);
    let options = textwrap::Options::new(width).initial_indent(first_indent).subsequent_indent(indent);
    textwrap::fill(&printable(text), options) + "\n"
}

/// `None` for Ctrl-C and Ctrl-D. Answers stay out of the history.
fn read(prompt: &str) -> Option<String> {
    let prompt = format!("{} ", wrapped(prompt, "", "").trim_end());
    let mut editor = DefaultEditor::with_config(screen::config()).ok()?;
    editor.set_helper(Some(()));
    editor.readline(&(&prompt, styled(STRONG, &prompt))).ok()
}
