//! Sheets, scenes and the set-up of play, and changes to them.

mod delta;
mod draft;
mod hidden;
mod misfit;
mod rename;
mod seat;
mod world;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use delta::{Delta, Swap};
pub use draft::{Change, Draft};
pub use seat::Seat;
use serde::{Deserialize, Serialize};

use crate::diagnostic::Name;
pub use world::{Holder, Identity, Sheet, World};

/// Everything that a line can change. Cloning it is the snapshot that a failed line goes back to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub world: World,
    /// Its game and character are those of this terminal's seat.
    pub setup: Arc<Setup>,
    /// The seat that the campaign saves, if this terminal has another of its own.
    pub saved_seat: Option<Seat>,
}

/// What the table has chosen, apart from its sheets.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    /// The game that a verb belongs to when none is named.
    pub game: Option<Name>,
    /// Who acts when nobody is named.
    pub character: Option<Name>,
    /// What `load` has loaded, in order.
    pub layers: Vec<PathBuf>,
    /// For each game, the settings changed by `set`, as they were typed.
    pub settings: BTreeMap<Name, BTreeMap<Name, String>>,
    /// How many seconds' work `odds` may do before it samples, if `set` has changed that.
    pub odds_budget: Option<u32>,
    /// Whether the prompt asks for the faces of real dice.
    pub manual_dice: bool,
    /// The line that each alias stands for.
    pub aliases: BTreeMap<Name, String>,
}
