//! Random scripts and games, each held against an oracle that does not share the code under test.
//!
//! `SPELLWRIGHT_CASES=20000` makes a long run, and `SPELLWRIGHT_SEED=17` runs that one case.

mod cases;
mod grammar;
mod odds;
mod scripts;
mod walker;
mod writer;
