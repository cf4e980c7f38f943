//! A rules interpreter for tabletop role-playing games: write a rule once, then play it, change it
//! and see its exact odds.
//!
//! Build an [`Interpreter`], give it a line, and read or render each [`Report`]:
//!
//! ```
//! use spellwright::{Interpreter, Report, Value};
//!
//! let mut interpreter = Interpreter::builder().seed(7).build();
//! let reports = interpreter.run("roll 4d6kh3+2 rolled 6 5 3 1")?;
//! let Report::Played(outcome) = &reports[0] else { unreachable!() };
//! assert_eq!(outcome.facts["total"], Value::Number(16));
//! # Ok::<(), spellwright::Problem>(())
//! ```

// Each module uses only those above it.
mod diagnostic;

mod syntax;

mod chance;

mod rulebook;

mod state;

mod compile;

mod machine;

mod play;

mod odds;

mod campaign;

mod import;

mod load;

mod line;

mod assist;

mod interpreter;

mod render;

#[cfg(feature = "cli")]
pub mod cli;

pub use assist::{Candidate, Completions, Highlight, Hint, Part};
pub use chance::exact::Watcher;
pub use chance::{Deck, Face, Throw};
pub use diagnostic::{
    CampaignMistake, DiceMistake, LineMistake, Notice, OddsMistake, RulesMistake, ScriptMistake, TerminalFailure,
};
pub use diagnostic::{Cause, Limit, Location, Problem};
pub use interpreter::{Block, Builder, Case, Export, FileFormat, Interpreter, Odds, Page, Report};
pub use interpreter::{Character, Declaration, Field, FieldType, Game, Kind, Pause, Reply, Viewer, Waiting};
pub use machine::{Assumption, Player, Question, Said};
pub use odds::{Answer, Method, Tally};
pub use play::Outcome;
pub use render::Layout;
pub use rulebook::{Disk, Fields, Files, NoFiles, Stamp, Value};
pub use state::Change;
