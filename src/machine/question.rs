//! What passes between a running command and the people at the table.

use serde::{Deserialize, Serialize};

use crate::chance::Throw;
use crate::rulebook::Value;

/// Someone at the table who can be asked, once the dice are seen.
pub trait Player: Send + Sync {
    /// The index of the chosen option; `None` cancels the whole line.
    fn choose(&self, question: &Question<'_>) -> Option<usize>;

    /// The faces of real dice for the throw that is described, as they would follow `rolled`.
    /// Empty text rolls at random, and `None` cancels the whole line.
    fn faces(&self, _throw: &str) -> Option<String> {
        Some(String::new())
    }
}

/// A decision that a rule leaves to the player.
pub struct Question<'play> {
    /// What is being asked.
    pub prompt: &'play str,
    /// The possible answers.
    pub options: &'play [Value],
    /// The index of the answer that is taken when nobody is there to ask.
    pub default: usize,
    /// What the command has thrown so far.
    pub dice: &'play [Throw],
    /// What the command has said so far.
    pub said: &'play [Said],
}

/// A line of narration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Said {
    /// The words.
    pub text: String,
    /// How many throws came before it.
    pub after: usize,
}

/// A question that was answered by its default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assumption {
    /// The parameter that would have answered it.
    pub name: String,
    /// What was asked.
    pub prompt: String,
    /// The default.
    pub answer: Value,
}

/// The question that a run has paused at.
pub struct Pending {
    pub prompt: String,
    pub options: Vec<Value>,
    pub default: usize,
}
