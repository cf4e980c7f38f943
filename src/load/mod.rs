//! Files and bundled games to rules that can be played, and reading them again when they change.

mod bundled;
mod convert;
mod layers;
mod package;
mod reload;
mod rules;

pub use bundled::{bundled_files, bundled_games, bundled_package};
pub use convert::convert;
pub use package::Package;
pub use rules::{Loaded, LoadedRules, SET_LAYER, loose_tables};
