//! Remembers what a player was shown and answered during a line, in case another terminal saves
//! first and the line has to be run again.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::chance::Throw;
use crate::machine::{Player, Question};
use crate::rulebook::Value;
use crate::syntax::{Problem, Result};

pub(super) struct Replay {
    player: Rc<dyn Player>,
    exchanges: RefCell<Vec<(Shown, Answer)>>,
    has_asked: Cell<bool>,
    /// How many of the exchanges this try has been through.
    replayed: Cell<usize>,
    may_ask: Cell<bool>,
    has_new_question: Cell<bool>,
}

#[derive(PartialEq)]
enum Shown {
    Question { prompt: String, options: Vec<Value>, dice: Vec<Throw> },
    Throw(String),
}

#[derive(Clone)]
enum Answer {
    Choice(usize),
    Faces(String),
}

impl Replay {
    pub fn new(player: Rc<dyn Player>) -> Self {
        let (exchanges, has_asked, replayed, may_ask, has_new_question) = Default::default();
        Self { player, exchanges, has_asked, replayed, may_ask, has_new_question }
    }

    /// Starts another try at the line.
    pub fn rewind(&self, may_ask: bool) {
        self.replayed.set(0);
        self.may_ask.set(may_ask);
        self.has_new_question.set(false);
    }

    /// Whether the try stopped at a question that it was not allowed to ask.
    pub fn has_new_question(&self) -> bool {
        self.has_new_question.get()
    }

    pub fn has_shown_anything(&self) -> bool {
        self.has_asked.get()
    }

    /// A try stands only if it showed the player all the same dice and questions.
    pub fn verdict<T>(&self, result: Result<T>) -> Result<T> {
        let is_faithful = self.replayed.get() == self.exchanges.borrow().len();
        match result {
            Err(problem) if !matches!(problem.cause(), crate::syntax::Cause::Cancelled) => Err(problem),
            result if is_faithful => result,
            _ => Err(Problem::invalid("another terminal changed what this line depends on while you were answering")
                .helped("nothing changed; enter it again, with `rolled` to keep the dice that you saw")),
        }
    }

    fn answer(&self, shown: Shown, ask: impl FnOnce() -> Option<Answer>) -> Option<Answer> {
        let mut exchanges = self.exchanges.borrow_mut();
        let answer = match exchanges.get(self.replayed.get()) {
            Some((earlier, answer)) => (*earlier == shown).then(|| answer.clone())?,
            None if self.may_ask.get() => {
                self.has_asked.set(true);
                let answer = ask()?;
                exchanges.push((shown, answer.clone()));
                answer
            }
            None => {
                self.has_new_question.set(true);
                return None;
            }
        };
        self.replayed.update(|replayed| replayed + 1);
        Some(answer)
    }
}

impl Player for Replay {
    fn choose(&self, question: &Question<'_>) -> Option<usize> {
        let Question { prompt, options, dice, .. } = *question;
        let shown = Shown::Question { prompt: prompt.to_owned(), options: options.to_vec(), dice: dice.to_vec() };
        match self.answer(shown, || self.player.choose(question).map(Answer::Choice))? {
            Answer::Choice(index) => Some(index),
            Answer::Faces(_) => None,
        }
    }

    fn faces(&self, throw: &str) -> Option<String> {
        match self.answer(Shown::Throw(throw.to_owned()), || self.player.faces(throw).map(Answer::Faces))? {
            Answer::Faces(faces) => Some(faces),
            Answer::Choice(_) => None,
        }
    }
}
