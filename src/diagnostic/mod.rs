//! The vocabulary that every stage shares: sources and spans, names, limits and problems.

mod kinds;
mod limit;
mod name;
mod problem;
mod source;

pub use kinds::{
    CampaignMistake, DiceMistake, LineMistake, Notice, OddsMistake, RulesMistake, ScriptMistake, TerminalFailure,
};
pub use limit::Limit;
pub use name::{Name, NameMap, nearest};
pub use problem::{Cause, MOST_PROBLEMS, Problem, Result, counted, listed};
pub use source::{Location, Source, Span, printable};
