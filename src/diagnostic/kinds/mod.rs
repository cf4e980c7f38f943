//! Every kind of mistake, with its fields and its wording.

#![allow(missing_docs, reason = "each kind's wording stands above it")]

mod campaign;
mod dice;
mod line;
mod notice;
mod odds;
mod rules;
mod script;
mod terminal;

pub use campaign::CampaignMistake;
pub use dice::DiceMistake;
pub use line::LineMistake;
pub use notice::Notice;
pub use odds::OddsMistake;
pub use rules::RulesMistake;
pub use script::ScriptMistake;
pub use terminal::TerminalFailure;
