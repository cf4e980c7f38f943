//! Rules files and the scripts that they name.

mod code;
mod declarations;
mod file;
mod straightened;
mod table;
mod tree;

pub use code::{Function, is_reserved_in_scripts};
pub use file::{parse_file, parse_tidy_file};
pub use straightened::Straightened;
pub use table::{Filter, Piece, Reference, Row, RowKey, Table, TableFlag};
pub use tree::*;

use super::parsing::Described;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/rules.pest"]
struct Grammar;

impl Described for Rule {
    fn description(self) -> Option<&'static str> {
        Some(match self {
            Self::word | Self::phrase | Self::identifier | Self::field | Self::pair | Self::column | Self::filter => {
                "a name"
            }
            Self::string => "text in \"quotes\"",
            Self::value | Self::default | Self::bare => "a value",
            Self::field_type | Self::option_word => "a type such as `0..5`, `text` or `a | b`",
            Self::colon => "`:`",
            Self::equals => "`=`",
            Self::opening_brace | Self::block => "`{`",
            Self::closing_brace => "`}`",
            Self::opening_bracket => "`(`",
            Self::closing_bracket => "`)`",
            Self::closing_square => "`]`",
            Self::closing_backtick => "a closing backtick",
            Self::play => "a line that starts with `>`",
            Self::expectation => "`expect`",
            Self::command_text => "a command or an expression",
            Self::row => "a row such as `1-3: text` or `- text`",
            Self::inserted_dice => "dice or `table NAME`",
            Self::entry => "a declaration such as `table`, `set` or `fn`",
            _ => return None,
        })
    }

    fn is_nesting_limit(self) -> bool {
        self == Self::nesting_limit
    }
}
