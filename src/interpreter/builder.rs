use std::sync::Arc;

use super::{Interpreter, verbs};
use crate::chance::Random;
use crate::chance::exact::Watcher;
use crate::machine::Player;
use crate::rulebook::Files;
use crate::state::State;

/// Sets up an [`Interpreter`].
#[derive(Default)]
#[must_use]
pub struct Builder {
    seed: Option<u64>,
    threads: Option<usize>,
    has_own_seat: bool,
    files: Option<Arc<dyn Files>>,
    player: Option<Arc<dyn Player>>,
    watcher: Option<Arc<dyn Watcher>>,
    #[cfg(feature = "sqlite")]
    campaign: Option<crate::campaign::Address>,
}

impl Builder {
    /// Makes the dice repeatable. A seed gives the same dice in every release.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// How many threads sample at once; by default, one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads.max(1)), ..self }
    }

    /// Lets lines such as `load` reach files. Pass [`Disk`](crate::Disk) for the computer's own.
    pub fn files(self, files: impl Files + 'static) -> Self {
        Self { files: Some(Arc::new(files)), ..self }
    }

    /// Who answers the questions that rules ask during [`run`](Interpreter::run), which waits for each answer.
    /// Without one, each takes its default. [`start`](Interpreter::start) pauses instead.
    pub fn player(self, player: Arc<dyn Player>) -> Self {
        Self { player: Some(player), ..self }
    }

    /// Keeps the game in use and who acts apart from those that the campaign saves, as an open prompt
    /// does, so that no other terminal changes them. They start as the saved ones.
    pub fn own_seat(self) -> Self {
        Self { has_own_seat: true, ..self }
    }

    /// Who hears how long work is going, and may cancel it.
    pub fn watcher(self, watcher: Arc<dyn Watcher>) -> Self {
        Self { watcher: Some(watcher), ..self }
    }

    /// Saves every line in the campaign `name` in `folder`, whose file is made when there is first
    /// something to save. Without this, the latest lines are kept in memory for `undo` and `journal`.
    ///
    /// Fails if `name` has anything but letters, digits, spaces, `-`, `_` and apostrophes.
    #[cfg(feature = "sqlite")]
    pub fn campaign(self, folder: impl Into<std::path::PathBuf>, name: &str) -> Result<Self, crate::Problem> {
        Ok(Self { campaign: Some(crate::campaign::Address::new(folder.into(), name)?), ..self })
    }

    /// Makes the interpreter. No game is read until a line needs it.
    pub fn build(self) -> Interpreter {
        let random = self.seed.map_or_else(Random::unseeded, Random::seeded);
        let mut table = Interpreter::new(&verbs::ALL, random);
        // A player cannot feel the wait for the disk, and a program can.
        #[cfg(feature = "sqlite")]
        if let Some(address) = self.campaign {
            table.campaign = crate::campaign::Campaign::on_disk(address, self.player.is_some());
        }
        table.state = State::new(self.has_own_seat);
        table.files = self.files.unwrap_or(table.files);
        (table.player, table.watcher, table.threads) = (self.player, self.watcher, self.threads.unwrap_or(0));
        table
    }
}

impl Interpreter {
    /// Starts from the bundled games, unseeded dice, no files, nothing saved and nobody to ask.
    pub fn builder() -> Builder {
        Builder::default()
    }
}
