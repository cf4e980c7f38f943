//! Dice notation: its tree, how it is read and checked, and its canonical spelling.

mod check;
mod die;
mod face_set;
mod modifiers;
mod parse;
mod print;
mod tree;

pub use die::Die;
pub use face_set::FaceSet;
pub use parse::{looks_like_dice, parse, parse_plain};
pub use tree::*;
