//! Text to trees with spans, and the vocabulary that every later stage shares: sources, names,
//! limits and problems.

pub mod command;
pub mod dice;
mod limit;
mod literal;
mod name;
mod parsing;
mod problem;
pub mod rules;
mod source;

pub use limit::Limit;
pub use literal::{Literal, LiteralKind, Word, parse_integer};
pub use name::{Name, NameMap, nearest};
pub use problem::{Cause, MOST_PROBLEMS, Problem, Result, counted, listed};
pub use source::{Location, Source, Span, printable};
