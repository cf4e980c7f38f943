//! `roll`, `table`, and the three ways to ask for odds.

use std::sync::Arc;

use super::{Operand, Parameter, Reach, Verb};
use crate::compile::Context;
use crate::diagnostic::{Limit, LineMistake, Problem, Result, Span};
use crate::interpreter::query::{Asked, count};
use crate::interpreter::{Interpreter, Page, Report};
use crate::line::{FoundTable, Request};
use crate::play::Action;
use crate::rulebook::{Rulebook, Table, TableRoll};
use crate::syntax::command::{Token, TokenKind};
use crate::syntax::dice::Operator;
use crate::syntax::{dice, parse_integer};

pub(super) const VERBS: [Verb; 6] = [
    Verb::new("roll", "DICE [rolled FACE…]", Reach::Play, Interpreter::play,
        "Roll dice, such as `4d6kh3+2`. The word `roll` may be left out, and `roll NAME` rolls on a table. Keep or drop with kh, kl, dh and dl; explode with `!`; reroll with ro or rr; count with `>=5`; repeat with `6x 4d6kh3`. `rolled 6 4 2` gives the faces of real dice.")
    .taking(&[Parameter::required("DICE", Operand::Dice)])
    .with_odds(prepare_roll),
    Verb::new("table", "[GAME] NAME [+N] [COLUMN] [draws=N] [repeats] [flip] [at=KEY]", Reach::Play, Interpreter::play,
        "Roll on a table. `+2` adds to the roll; `draws=3` gives three different rows, or any three with `repeats`; `flip` swaps the digits of a d66; `at=` looks a row up without rolling.")
    .taking(&[Parameter::GAME, Parameter::required("NAME", Operand::Table), Parameter::optional("+N", Operand::Free), Parameter::optional("COLUMN", Operand::Column), Parameter::word("draws=N", &["draws="]), Parameter::word("repeats", &["repeats"]), Parameter::word("flip", &["flip"]), Parameter::word("at=KEY", &["at="])])
    .with_odds(prepare_table),
    Verb::new("odds", "COMMAND [; COMMAND]… [times N | until EXPR] [for EXPR, …] [-o FILE.svg]", Reach::Line, odds,
        "Work out the exact odds of any roll, table or command. It changes nothing. A range or alternatives in an argument, such as `dice=1..5`, sweeps it. After `for` and `until` come facts or expressions, with `steps` and `sum(FACT)`.")
    .taking(&[Parameter::required("COMMAND", Operand::Query), Parameter::OUTPUT]),
    Verb::new("simulate", "N COMMAND…", Reach::Line, simulate, "Play a command N times and count what happens. It takes all that `odds` takes.")
    .taking(&[Parameter::required("N", Operand::Free), Parameter::required("COMMAND", Operand::Query), Parameter::OUTPUT]),
    Verb::new("compare", "COMMAND… [without LAYER]", Reach::Line, compare, "Show odds with and without your homebrew. It takes all that `odds` takes.")
    .taking(&[Parameter::required("COMMAND", Operand::Query), Parameter::optional("without LAYER", Operand::Layer), Parameter::OUTPUT]),
Verb::new("dice", "manual | random", Reach::Words, choose_dice, "Choose who rolls. After `dice manual` the prompt asks for the faces of each throw, for players with real dice.")
    .taking(&[Parameter::word("manual | random", &["manual", "random"])]),
];

fn choose_dice(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let manual_dice = match request.tokens {
        [] => interpreter.state.setup.manual_dice,
        [word] if word.is("manual") => true,
        [word] if word.is("random") || word.is("auto") => false,
        _ => return Err(request.needs("`manual` or `random`")),
    };
    Arc::make_mut(&mut interpreter.state.setup).manual_dice = manual_dice;
    let text = if manual_dice {
        "The prompt asks for the faces of each throw; Enter rolls one at random."
    } else {
        "Dice are rolled for you."
    };
    Ok(Page::saying(text).into())
}

fn prepare_roll(_: &mut Interpreter, request: &Request<'_>) -> Result<Action> {
    let mut notation = dice::parse(&request.text("dice, such as `2d6`")?)?;
    if let Some(comment) = &request.statement.comment {
        notation.comment = Some(comment.text().to_owned());
    }
    Ok(Action::Roll(Arc::new(notation)))
}

impl Interpreter {
    /// The table that the longest run of leading words names, and the words after those.
    pub(super) fn find_table<'line>(
        &self,
        request: &Request<'_>,
        tokens: &'line [Token],
    ) -> Result<(Arc<Rulebook>, usize, &'line [Token])> {
        tokens.first().ok_or_else(|| request.needs("the name of a table"))?;
        let FoundTable { rules, index, words } = self.scope().table(request.game.as_ref(), tokens)?;
        Ok((rules, index, &tokens[words..]))
    }
}

fn prepare_table(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Action> {
    let (rules, index, arguments) = interpreter.find_table(request, request.tokens)?;
    let table = &rules.tables[index];
    let (mut roll, mut rows) = (TableRoll { unique: true, wants_total: true, ..TableRoll::default() }, None);
    for token in arguments {
        table_option(table, token, &mut roll, &mut rows).map_err(|problem| problem.at(&token.span))?;
    }
    roll.unique &= roll.draws > 1;
    Ok(Action::Table {
        context: Context::without_sheets(interpreter.loaded_rules.program(&rules.game)?),
        table: index,
        roll,
        rows,
    })
}

/// Applies one argument of `table`. With `at=`, `rows` are those looked up and the modifier is the key.
fn table_option(table: &Table, token: &Token, roll: &mut TableRoll, rows: &mut Option<Vec<usize>>) -> Result<()> {
    let text = token.literal()?.text();
    let name = if let TokenKind::Named(name, ..) = &token.kind { name.name.key() } else { "" };
    let number = parse_integer(&text).transpose()?;
    if name == "at" && roll.modifier != 0 || rows.is_some() && number.is_some() {
        return Err(Problem::from(LineMistake::LookupWithNumbers));
    }
    match (name, number) {
        ("draws", _) => roll.draws = count(&Span::typed(&text), Limit::Repeats).map_err(Problem::unplaced)?,
        ("at", Some(number)) => (*rows, roll.modifier) = (Some(table.rows_at(number)?), number),
        ("at", None) => {
            let row = table.row_named(&text)?;
            (*rows, roll.modifier) = (Some(vec![row]), row as i64 + 1);
        }
        ("", Some(number)) if token.text().bytes().all(|byte| byte.is_ascii_digit()) => {
            return Err(Problem::from(LineMistake::BareNumber { number: number.to_string() }).helped(format!(
                "write `+{number}` to add to the roll, `draws={number}` for so many rows, or `at={number}` for that row"
            )));
        }
        ("" | "modifier", Some(number)) => roll.modifier = Operator::Add.apply(roll.modifier, number)?,
        ("", None) if token.is("flip") => roll.flip = true,
        ("", None) if token.is("repeats") => roll.unique = false,
        ("" | "column", None) if !table.columns.is_empty() => roll.column = Some(table.column(&text)?),
        _ => {
            return Err(Problem::unknown(
                "option of `table`",
                if name.is_empty() { &text } else { name },
                ["draws", "repeats", "flip", "at", "modifier"],
            ));
        }
    }
    Ok(())
}

fn odds(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    interpreter.report_odds(&Asked::new(request, request.tokens)?, None)
}

fn simulate(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let (samples, command) =
        request.tokens.split_first().ok_or_else(|| request.needs("a number of plays and a command"))?;
    let samples = count(&samples.span, Limit::Samples)
        .map_err(|problem| problem.or_helped("say how many plays first, as in `simulate 10000 2d6`"))?;
    let mut asked = Asked::new(request, command)?;
    asked.samples = Some(samples as u64);
    interpreter.report_odds(&asked, None)
}

fn compare(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let asked = Asked::new(request, request.tokens)?;
    interpreter.report_odds(&asked, Some(interpreter.loaded_rules_without(&asked)?))
}
