//! Remembers what a player was shown and answered during a line. A line is run again from its start
//! after a pause, or when another terminal saves first, and has to come to the same questions.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::chance::Throw;
use crate::diagnostic::{CampaignMistake, Cause, Problem, Result};
use crate::machine::{Player, Question, Said};
use crate::rulebook::Value;

#[derive(Default)]
pub(super) struct Replay {
    /// With none, each new question ends the try.
    player: Option<Arc<dyn Player>>,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    exchanges: Vec<(Shown, Reply)>,
    has_asked: bool,
    /// How many of the exchanges this try has been through.
    replayed: usize,
    may_ask: bool,
    /// What the try stopped at, because it could not ask.
    unanswered: Option<Shown>,
}

pub(super) enum Shown {
    Question { prompt: String, options: Vec<Value>, default: usize, dice: Vec<Throw>, said: Vec<Said> },
    Throw(String),
}

/// The answer to what a line has paused at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// The index of one of a question's options.
    Choice(usize),
    /// The faces of real dice, as they would follow `rolled`. Empty text rolls at random.
    Faces(String),
}

impl Shown {
    /// Narration may mention what has changed meanwhile, and the answer still stands.
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Throw(own), Self::Throw(other)) => own == other,
            (
                Self::Question { prompt, options, dice, .. },
                Self::Question { prompt: asked, options: offered, dice: thrown, .. },
            ) => (prompt, options, dice) == (asked, offered, thrown),
            _ => false,
        }
    }

    pub fn takes(&self, reply: &Reply) -> bool {
        match (self, reply) {
            (Self::Question { options, .. }, Reply::Choice(index)) => *index < options.len(),
            (shown, reply) => matches!((shown, reply), (Self::Throw(_), Reply::Faces(_))),
        }
    }
}

impl Replay {
    pub fn asking(player: Arc<dyn Player>) -> Self {
        Self { player: Some(player), ..Self::default() }
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts another try at the line.
    pub fn rewind(&self, may_ask: bool) {
        let mut log = self.log();
        (log.replayed, log.may_ask, log.unanswered) = (0, may_ask, None);
    }

    /// Whether the try stopped at a question that the player could answer in another.
    pub fn needs_another_try(&self) -> bool {
        self.player.is_some() && self.is_waiting()
    }

    pub fn is_waiting(&self) -> bool {
        self.log().unanswered.is_some()
    }

    pub fn take_unanswered(&self) -> Option<Shown> {
        self.log().unanswered.take()
    }

    pub fn add(&self, shown: Shown, reply: Reply) {
        self.log().exchanges.push((shown, reply));
    }

    pub fn has_asked(&self) -> bool {
        self.log().has_asked
    }

    /// A try stands only if it showed the player all the same dice and questions.
    pub fn verdict<T>(&self, result: Result<T>) -> Result<T> {
        let log = self.log();
        match result {
            Err(problem) if !matches!(problem.cause(), Cause::Cancelled) => Err(problem),
            result if log.replayed == log.exchanges.len() => result,
            _ => Err(overtaken()),
        }
    }

    fn answer(&self, shown: Shown, ask: impl FnOnce(&dyn Player) -> Option<Reply>) -> Option<Reply> {
        let mut log = self.log();
        let reply = match (log.exchanges.get(log.replayed), &self.player) {
            (Some((earlier, reply)), _) => earlier.is_same(&shown).then(|| reply.clone())?,
            (None, Some(player)) if log.may_ask => {
                log.has_asked = true;
                let reply = ask(&**player)?;
                log.exchanges.push((shown, reply.clone()));
                reply
            }
            (None, _) => {
                log.unanswered = Some(shown);
                return None;
            }
        };
        log.replayed += 1;
        Some(reply)
    }
}

pub(super) fn overtaken() -> Problem {
    Problem::from(CampaignMistake::Overtaken)
        .helped("nothing changed; enter it again, with `rolled` to keep the dice that you saw")
}

impl Player for Replay {
    fn choose(&self, question: &Question<'_>) -> Option<usize> {
        let Question { prompt, options, default, dice, said } = *question;
        let (prompt, options, dice, said) = (prompt.to_owned(), options.to_vec(), dice.to_vec(), said.to_vec());
        let shown = Shown::Question { prompt, options, default, dice, said };
        match self.answer(shown, |player| player.choose(question).map(Reply::Choice))? {
            Reply::Choice(index) => Some(index),
            Reply::Faces(_) => None,
        }
    }

    fn faces(&self, throw: &str) -> Option<String> {
        match self.answer(Shown::Throw(throw.to_owned()), |player| player.faces(throw).map(Reply::Faces))? {
            Reply::Faces(faces) => Some(faces),
            Reply::Choice(_) => None,
        }
    }
}
