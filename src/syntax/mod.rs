//! Text to trees with spans.

pub mod command;
pub mod dice;
mod literal;
mod parsing;
pub mod rules;

pub use literal::{Literal, LiteralKind, Word, parse_integer};
