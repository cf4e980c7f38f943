//! What checking keeps count of. A default can hold other defaults, so a few lines could otherwise
//! ask for any amount of memory.

use super::abbreviations::Abbreviations;
use crate::diagnostic::{Limit, Problem, Result, RulesMistake};
use crate::rulebook::value::{RECORD_BYTES, VALUE_BYTES};
use crate::rulebook::{Shape, Value};

/// Lasts for one value in play, and for all of a game's values while it loads.
#[derive(Default)]
pub struct Workspace {
    value_bytes: usize,
    game_bytes: usize,
    /// Whether problems will go unread, and so are not worth explaining.
    pub is_quiet: bool,
    pub(super) abbreviations: Abbreviations,
}

impl Workspace {
    /// Whether a limit on size has been passed. Nothing more can be made after that.
    pub fn is_full(&self) -> bool {
        self.value_bytes > Limit::ValueSize.most() || self.game_bytes > Limit::GameSize.most()
    }

    pub fn start_value(&mut self) {
        if !self.is_full() {
            self.value_bytes = 0;
        }
    }

    /// Counts memory that the game keeps outside any value.
    pub fn add_to_game(&mut self, bytes: usize) -> Result<()> {
        self.game_bytes += bytes;
        Limit::GameSize
            .allow(self.game_bytes)
            .map_err(|problem| problem.helped("shrink the largest defaults, or make those fields optional with `?`"))
    }

    pub(super) fn add(&mut self, bytes: usize) -> Result<()> {
        self.value_bytes += bytes;
        Limit::ValueSize.allow(self.value_bytes).map_err(|problem| {
            problem.helped("each use of a default is a whole copy; shrink it, or make the field optional with `?`")
        })?;
        self.add_to_game(bytes)
    }

    /// Counts a place for each of the shape's fields.
    pub(super) fn add_fields(&mut self, shape: &Shape) -> Result<()> {
        self.add(shape.fields.len() * VALUE_BYTES)
    }

    /// Counts what a record takes beyond its values.
    pub(super) fn add_record(&mut self, shape: &Shape) -> Result<()> {
        self.add(RECORD_BYTES + shape.fields.values().map(|field| field.identifier.len()).sum::<usize>())
    }

    pub fn copy(&mut self, default: &Value) -> Result<Value> {
        self.add(default.bytes() - VALUE_BYTES)?;
        Ok(default.clone())
    }

    /// Explaining can mean a search through every name in the game.
    pub(super) fn problem(&self, explain: impl FnOnce() -> Problem) -> Problem {
        if self.is_quiet { Problem::from(RulesMistake::Unexplained) } else { explain() }
    }
}
