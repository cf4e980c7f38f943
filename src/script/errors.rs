//! Rhai's errors in a player's words.

use rhai::{EvalAltResult, LexError, ParseError, ParseErrorType};

use super::assemble::Generated;
use crate::syntax::{Cause, Limit, Problem, listed, nearest};

fn placed(problem: Problem, generated: &Generated, position: rhai::Position) -> Problem {
    generated.place(position).into_iter().fold(problem, |problem, place| problem.at(&place))
}

pub(super) fn compiling(ParseError(kind, position): ParseError, generated: &Generated) -> Problem {
    use ParseErrorType as Kind;
    let word = generated.place(position).filter(|place| !place.text().is_empty());
    let found = word.map_or("the end".to_owned(), |place| format!("`{}`", place.text()));
    let reserved =
        |word: &str| Problem::invalid(format!("`{word}` is a reserved word in scripts")).helped("choose another name");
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
        Kind::PropertyExpected | Kind::VariableExpected | Kind::FnMissingName => Problem::unexpected("a name", found),
        Kind::Reserved(word) => reserved(&word),
        Kind::UnknownOperator(symbol) | Kind::BadInput(LexError::ImproperSymbol(symbol, _)) => match symbol.as_str() {
            "=" | "===" => Problem::invalid("a comparison is written `==`"),
            "<>" | "!==" => Problem::invalid("\"is not\" is written `!=`"),
            "++" | "--" => Problem::invalid("write `+= 1` or `-= 1`"),
            word if word.starts_with(char::is_alphabetic) => reserved(word),
            _ => Problem::invalid(format!("`{symbol}` means nothing here")),
        },
        Kind::BadInput(LexError::UnterminatedString) => Problem::invalid("this text has no closing quotation mark"),
        Kind::BadInput(LexError::MalformedChar(_)) => Problem::invalid("text goes in \"double quotes\""),
        Kind::BadInput(LexError::MalformedNumber(text)) => {
            Problem::invalid(format!("`{text}` is not a number that a script can hold"))
                .helped("dice go in quotes, as in `roll(\"2d6\")`")
        }
        Kind::BadInput(LexError::MalformedEscapeSequence(text)) => {
            Problem::invalid(format!("`{text}` means nothing in text")).helped("write `\\\\` for a backslash")
        }
        Kind::BadInput(LexError::StringTooLong(_)) => Limit::TextLength.into(),
        Kind::LiteralTooLarge(..) => Limit::ListLength.into(),
        Kind::ExprTooDeep => Problem::from(Limit::Nesting).helped("work out a part of it first, with `let`"),
        Kind::DuplicatedProperty(name) | Kind::DuplicatedVariable(name) | Kind::FnDuplicatedParam(_, name) => {
            Problem::invalid(format!("`{name}` is given twice"))
        }
        Kind::MismatchedType(wanted, _) => {
            Problem::unexpected(if wanted.contains("boolean") { "a condition" } else { "another kind of value" }, found)
        }
        Kind::AssignmentToConstant(_) | Kind::AssignmentToInvalidLHS(_) => {
            Problem::invalid("only a variable or a field can be given a value")
                .helped("put what a call gives in a variable first, with `let`; a comparison is written `==`")
        }
        Kind::WrongFnDefinition => Problem::invalid("a function cannot be declared inside another"),
        Kind::LoopBreak => Problem::invalid("`break` and `continue` belong inside a loop"),
        Kind::WrongSwitchIntegerCase | Kind::WrongSwitchDefaultCase | Kind::WrongSwitchCaseCondition => {
            Problem::invalid("a `switch` lists single values, then ranges, then `_`")
        }
        _ => Problem::invalid(format!("{found} does not belong here")),
    };
    placed(problem, generated, position)
}

fn type_in_words(name: &str) -> &'static str {
    match name.trim().rsplit("::").next().unwrap_or_default() {
        "i64" => "a whole number",
        "f64" => "a decimal",
        "bool" => "true or false",
        "()" => "nothing",
        "array" | "Array" => "a list",
        "map" | "Map" => "a map",
        "Fn" | "FnPtr" => "a function",
        "pool" | "Pool" => "a pool",
        "sheet" | "SheetHandle" => "a sheet",
        "entry" | "EntryId" => "an entry",
        "deck" | "DeckHandle" => "a deck",
        "card" | "CardHandle" => "a card",
        other if other.to_lowercase().contains("range") => "a range",
        other if other.to_lowercase().contains("str") || other == "char" => "text",
        _ => "something else",
    }
}

/// `own` is the host's reason for stopping the script, which Rhai's error only carried.
pub(super) fn running(error: &EvalAltResult, own: Option<Problem>, generated: &Generated) -> Problem {
    use EvalAltResult as Error;
    let (mut error, mut position, mut caller) = (error, error.position(), None);
    while let Error::ErrorInFunctionCall(_, _, inner, call) = error {
        caller = Some(*call).filter(|call| !call.is_none()).or(caller);
        error = inner;
        position = if error.position().is_none() { position } else { error.position() };
    }
    let problem = own.unwrap_or_else(|| match error {
        Error::ErrorFunctionNotFound(signature, _) => {
            let (name, types) = signature.split_once(" (").unwrap_or((signature, ")"));
            let types =
                types.strip_suffix(')').unwrap_or(types).split(", ").filter(|name| !name.is_empty()).map(type_in_words);
            let given =
                Some(listed(types, "and")).filter(|given| !given.is_empty()).unwrap_or_else(|| "no values".to_owned());
            Problem::invalid(format!("`{}` cannot be used with {given}", name.split("__").next().unwrap_or(name)))
        }
        Error::ErrorVariableNotFound(name, _) => Problem::unknown("variable", name, [""; 0])
            .helped("a variable lasts from its `let` to the end of its braces"),
        Error::ErrorPropertyNotFound(name, _) => {
            // The map is gone by now, but its keys are among those that the scripts write.
            let keys = generated.text.split(':').filter_map(|before| before.rsplit([' ', '{', ',']).next());
            Problem::unknown("field", name, nearest(name, keys.filter(|key| key != name)))
        }
        Error::ErrorIndexNotFound(index, _) => Problem::unknown("field", &index.to_string(), [""; 0]),
        Error::ErrorMismatchDataType(wanted, found, _) | Error::ErrorMismatchOutputType(wanted, found, _) => {
            Problem::unexpected(type_in_words(wanted), type_in_words(found))
        }
        Error::ErrorIndexingType(..) | Error::ErrorDotExpr(..) => {
            Problem::invalid("this value has no such field, or its field cannot be changed")
                .helped("if it may be missing, test it with `!= ()` first")
        }
        Error::ErrorArrayBounds(length, index, _)
        | Error::ErrorStringBounds(length, index, _)
        | Error::ErrorBitFieldBounds(length, index, _) => {
            Problem::invalid(format!("there is no item {index} among {length}")).helped("the first item is number 0")
        }
        Error::ErrorFor(_) => {
            Problem::invalid("`for` needs a list or a range").helped("for the dice of a pool, use `.faces()`")
        }
        Error::ErrorArithmetic(message, _) if message.to_lowercase().contains("by zero") => {
            Cause::DivisionByZero.into()
        }
        Error::ErrorArithmetic(message, _) if message.contains("overflow") || message.contains("too large") => {
            Cause::Overflow.into()
        }
        Error::ErrorArithmetic(..) => Problem::invalid("this calculation has no answer"),
        Error::ErrorAssignmentToConstant(..) | Error::ErrorNonPureMethodCallOnConstant(..) => {
            Problem::invalid("a constant cannot be changed")
        }
        Error::ErrorDataRace(name, _) => {
            Problem::invalid(format!("`{name}` is used inside a call that is still changing it"))
                .helped("copy it with `let` first")
        }
        Error::ErrorUnboundThis(_) => Problem::invalid("`this` means nothing here"),
        Error::ErrorStackOverflow(_) => Problem::from(Limit::CallDepth)
            .helped("a function may be calling itself for ever; an override calls the original as `previous`"),
        Error::ErrorDataTooLarge(what, _) => {
            (if what.contains("string") { Limit::TextLength } else { Limit::ListLength }).into()
        }
        Error::ErrorRuntime(thrown, _) if thrown.is_string() => Problem::invalid(thrown.to_string()),
        _ => Problem::invalid("the script stopped here"),
    });
    if matches!(problem.cause(), Cause::Refused(_) | Cause::Cancelled | Cause::OverBudget) {
        return problem;
    }
    let was_placed = problem.place().is_some();
    let problem = placed(problem, generated, position);
    let elsewhere = caller
        .and_then(|caller| generated.place(caller))
        .filter(|caller| problem.place().is_some_and(|place| place.source.file != caller.source.file));
    elsewhere
        .filter(|_| !was_placed)
        .into_iter()
        .fold(problem, |problem, caller| problem.beside(&caller, "called from here"))
}
