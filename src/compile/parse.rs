//! Has Rhai parse one function, and gives its mistakes in a player's words.

use std::sync::LazyLock;

use rhai::{AST, Engine, LexError, OptimizationLevel, ParseError, ParseErrorType, Position};

use crate::diagnostic::{Limit, LineMistake, Problem, Result, ScriptMistake, Span};
use crate::syntax::rules::Straightened;

/// The name that each function is parsed under. Rhai does not let a closure capture a variable that
/// has a function's name, so it is told of no other.
pub(super) const OWN_NAME: &str = "function__";

static PARSER: LazyLock<Engine> = LazyLock::new(|| {
    let mut engine = Engine::new_raw();
    engine
        .set_optimization_level(OptimizationLevel::None)
        .set_max_strings_interned(0)
        .set_max_string_size(Limit::TextLength.most())
        .set_max_array_size(Limit::ListLength.most())
        .set_max_map_size(Limit::ListLength.most())
        .set_max_expr_depths(4 * Limit::Nesting.most(), 4 * Limit::Nesting.most());
    for word in ["eval", "curry", "try"] {
        engine.disable_symbol(word);
    }
    engine
});

/// The code between a function's braces, or an expression.
pub(super) struct Text(pub Straightened);

impl Text {
    /// The code starts on line 2, so that its columns are its own.
    pub fn parse(&self, parameters: &str) -> Result<AST> {
        let code = self.0.text();
        // Rhai keeps a line and a column in 16 bits each.
        let extent = code.lines().enumerate().map(|(index, line)| line.len().max(index)).max().unwrap_or(0);
        Limit::ScriptLines.allow(extent)?;
        PARSER.compile(format!("fn {OWN_NAME}({parameters}) {{\n{code}\n}}")).map_err(|error| self.explain(error))
    }

    /// The word of the source that Rhai means by `position`.
    pub fn place(&self, position: Position) -> Option<Span> {
        let code = self.0.text();
        let offset = code.split_inclusive('\n').nth(position.line()?.checked_sub(2)?).map_or(code.len(), |line| {
            let column = line.char_indices().nth(position.position().unwrap_or(1) - 1);
            line.as_ptr() as usize - code.as_ptr() as usize + column.map_or(line.len(), |(column, _)| column)
        });
        let rest = self.0.source_from(offset).trimmed();
        let text = rest.text();
        let word = text.find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(text.len());
        Some(rest.part(0..text.ceil_char_boundary(word.max(1).min(text.len()))))
    }

    pub fn placed(&self, problem: Problem, position: Position) -> Problem {
        self.place(position).into_iter().fold(problem, |problem, place| problem.at(&place))
    }

    fn explain(&self, ParseError(kind, position): ParseError) -> Problem {
        use ParseErrorType as Kind;
        let word = self.place(position).filter(|place| !place.text().is_empty());
        let found = word.map_or("the end".to_owned(), |place| format!("`{}`", place.text()));
        let reserved = |word: &str| {
            Problem::from(ScriptMistake::ReservedWord { word: word.to_string() }).helped("choose another name")
        };
        let problem = match *kind {
            Kind::MissingToken(token, _) => {
                let help = match found.as_bytes() {
                    [b'`', b'd', b'0'..=b'9', ..] => Some("dice go in quotes, as in `roll(\"1d4\")`"),
                    b"`:`" => Some("a map starts with `#{`"),
                    _ => (token == ";").then_some("end the statement before this with `;`"),
                };
                help.into_iter().fold(Problem::unexpected(format!("`{token}`"), found), Problem::helped)
            }
            Kind::UnexpectedEOF | Kind::ExprExpected(_) => Problem::unexpected("a value", found),
            Kind::PropertyExpected | Kind::VariableExpected | Kind::FnMissingName => {
                Problem::unexpected("a name", found)
            }
            Kind::Reserved(word) => reserved(&word),
            Kind::UnknownOperator(symbol) | Kind::BadInput(LexError::ImproperSymbol(symbol, _)) => {
                match symbol.as_str() {
                    "=" | "===" => Problem::from(ScriptMistake::EqualsMisspelt),
                    "<>" | "!==" => Problem::from(ScriptMistake::UnequalMisspelt),
                    "++" | "--" => Problem::from(ScriptMistake::Increment),
                    word if word.starts_with(char::is_alphabetic) => reserved(word),
                    _ => Problem::from(ScriptMistake::UnknownSymbol { symbol: symbol.to_string() }),
                }
            }
            Kind::BadInput(LexError::UnterminatedString) => Problem::from(ScriptMistake::UnclosedText),
            Kind::BadInput(LexError::MalformedChar(_)) => Problem::from(LineMistake::SingleQuotes),
            Kind::BadInput(LexError::MalformedNumber(text)) => {
                Problem::from(ScriptMistake::BadNumber { text: text.to_string() })
                    .helped("dice go in quotes, as in `roll(\"2d6\")`")
            }
            Kind::BadInput(LexError::MalformedEscapeSequence(text)) => {
                Problem::from(ScriptMistake::BadEscape { text: text.to_string() })
                    .helped("write `\\\\` for a backslash")
            }
            Kind::BadInput(LexError::StringTooLong(_)) => Limit::TextLength.into(),
            Kind::LiteralTooLarge(..) => Limit::ListLength.into(),
            Kind::ExprTooDeep => Problem::from(Limit::Nesting).helped("work out a part of it first, with `let`"),
            Kind::DuplicatedProperty(name) | Kind::DuplicatedVariable(name) | Kind::FnDuplicatedParam(_, name) => {
                Problem::from(LineMistake::GivenTwice { name: name.to_string() })
            }
            Kind::MismatchedType(wanted, _) => Problem::unexpected(
                if wanted.contains("boolean") { "a condition" } else { "another kind of value" },
                found,
            ),
            Kind::AssignmentToConstant(_) | Kind::AssignmentToInvalidLHS(_) => {
                Problem::from(ScriptMistake::AssignmentToValue)
                    .helped("put what a call gives in a variable first, with `let`; a comparison is written `==`")
            }
            Kind::WrongFnDefinition => Problem::from(ScriptMistake::NestedFunction),
            Kind::LoopBreak => Problem::from(ScriptMistake::BreakOutsideLoop),
            Kind::WrongSwitchIntegerCase | Kind::WrongSwitchDefaultCase | Kind::WrongSwitchCaseCondition => {
                Problem::from(ScriptMistake::SwitchOutOfOrder)
            }
            _ if found == "the end" => Problem::unexpected("a value", found),
            _ => Problem::from(ScriptMistake::Misplaced { found: found.to_string() }),
        };
        self.placed(problem, position)
    }
}
