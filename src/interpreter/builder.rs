use std::rc::Rc;
use std::sync::Arc;

use super::Interpreter;
use crate::chance::exact::Watcher;
use crate::chance::{Chance, Random, Thrower};
use crate::rulebook::{Files, NoFiles};
use crate::script::{Player, Scripts};

/// Sets up an [`Interpreter`].
#[derive(Default)]
#[must_use]
pub struct Builder {
    seed: Option<u64>,
    threads: Option<usize>,
    files: Option<Rc<dyn Files>>,
    player: Option<Rc<dyn Player>>,
    watcher: Option<Arc<dyn Watcher>>,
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
        Self { files: Some(Rc::new(files)), ..self }
    }

    /// Who answers the questions that rules ask. Without one, each takes its default.
    pub fn player(self, player: Rc<dyn Player>) -> Self {
        Self { player: Some(player), ..self }
    }

    /// Who hears how long work is going, and may cancel it.
    pub fn watcher(self, watcher: Arc<dyn Watcher>) -> Self {
        Self { watcher: Some(watcher), ..self }
    }

    /// Makes the interpreter. No game is read until a line needs it.
    pub fn build(self) -> Interpreter {
        let random = self.seed.map_or_else(Random::unseeded, Random::seeded);
        Interpreter {
            state: Default::default(),
            shelf: Rc::default(),
            preview: Default::default(),
            scripts: Rc::new(Scripts::new(Chance::Thrown(Thrower::new(random.clone())))),
            random,
            files: self.files.unwrap_or_else(|| Rc::new(NoFiles)),
            player: self.player,
            watcher: self.watcher,
            threads: self.threads.unwrap_or(0),
            notices: Vec::new(),
            is_testing: false,
        }
    }
}
