//! One reading of a line, as typed requests. Running, aliases, hints and completion all use it.

mod aliases;
mod arguments;
mod bare_words;
mod form;
mod read;
mod request;
mod scope;
mod signature;

pub use aliases::Expanded;
pub use arguments::usage;
pub use form::{Form, ODDS_BUDGET, Subject, Target};
pub use read::query_clauses;
pub use request::{Clause, Meaning, Request, unquoted, whole};
pub use scope::{EVERYONE, FoundTable, Scope};
pub use signature::{Operand, Parameter, Reach, Signature};
