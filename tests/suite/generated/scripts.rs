//! A script with no dice means what it means to Rhai's own evaluator.

use rhai::{AST, ASTNode, Array, Dynamic, Engine, EvalAltResult, Expr, Map, OptimizationLevel, Scope, Stmt};
use spellwright::{Interpreter, Report, Value};

use super::cases::{self, Agreed};
use super::grammar::Grammar;
use super::writer::Writer;
use crate::support::interpreter;

/// Each is a kind in the grammar, with its arguments and the flags of the functions that it may call.
/// Callers come first, so only `descend` can recurse.
const FUNCTIONS: [(&str, &str, &[&str]); 13] = [
    ("descend", "0, 0", &["low"]),
    ("blend", "0, []", &["low"]),
    ("maker", "0", &["low"]),
    ("apply", "0, 0", &["low"]),
    ("grow", "0", &["low"]),
    ("stretch", "0", &["low"]),
    ("retitle", "", &["low"]),
    ("twist", "0", &[]),
    ("combine", "0, 0", &[]),
    ("passes", "0", &[]),
    ("rank_of", "0, 0", &[]),
    ("alike", "0, 0", &[]),
    ("spell_out", "0", &[]),
];

/// The kinds of variable that a fact can hold.
const DATA: [&str; 10] = ["int", "decimal", "flag", "text", "char", "list", "texts", "grid", "map", "record"];

fn write_script(writer: &mut Writer) -> String {
    writer.start(&["high", "low", "returns"]);
    let mut body = String::new();
    for (kind, count, depth) in [("let", 5, 2), ("statement", writer.choices.between(2, 6), 4), ("let", 2, 4)] {
        for _ in 0..count {
            let depth = writer.choices.between(2, depth) as usize;
            body += &writer.write(kind, depth);
        }
    }
    let kept: Vec<_> = writer.visible().into_iter().filter(|(_, kind)| DATA.contains(kind)).collect();
    let kept: Vec<_> = kept.into_iter().map(|(name, _)| name).collect();
    let mut script = format!("fn program() {{\n{body}[{}]\n}}\n", kept.join(", "));
    let mut calls = String::new();
    for (name, arguments, flags) in FUNCTIONS {
        if script.contains(name) {
            writer.start(flags);
            // Inside a closure, Rhai knows a function by its bare name only if it was defined earlier.
            script = format!("{}\n{script}", writer.write(name, 3));
            calls += &format!("{name}({arguments}); ");
        }
    }
    // A name may be in the script only as a part of another, and its function would be refused as never called.
    script + &format!("fn spare(who, args) {{ {calls}#{{}} }}\n")
}

/// The limits are well inside Spellwright's, and a script that meets one is skipped.
fn plain_engine() -> Engine {
    let mut engine = Engine::new();
    engine
        .set_optimization_level(OptimizationLevel::None)
        .set_fail_on_invalid_map_property(true)
        .set_max_expr_depths(0, 0)
        .set_max_call_levels(40)
        .set_max_operations(10_000)
        .set_max_string_size(2_000)
        .set_max_array_size(500);
    engine
}

/// `None` for infinity and the like, which a fact cannot hold.
fn fact_of(value: Dynamic) -> Option<Value> {
    let value = value.flatten();
    Some(match value.type_name() {
        "()" => Value::Nothing,
        "bool" => Value::Flag(value.cast()),
        "i64" => Value::Number(value.cast()),
        "f64" => Value::Decimal(Some(value.cast::<f64>()).filter(|decimal| decimal.is_finite())?.into()),
        "string" | "char" => Value::Text(value.to_string().into()),
        "array" => Value::List(value.cast::<Array>().into_iter().map(fact_of).collect::<Option<_>>()?),
        "map" => {
            let fields = value.cast::<Map>().into_iter();
            Value::Record(fields.map(|(key, item)| Some((key.as_str().into(), fact_of(item)?))).collect::<Option<_>>()?)
        }
        other => panic!("the grammar left a {other} in a variable"),
    })
}

fn played(table: &mut Interpreter, script: &str) -> Result<Value, String> {
    let rules = format!(
        "game g\ncommand play {{}}\ncommand spare {{}}\nfn play(who, args) {{ #{{ value: program() }} }}\n{script}"
    );
    table.load_text("g.rules", &rules).map_err(|problem| format!("at load, {problem}"))?;
    match &table.run("play g").map_err(|problem| problem.to_string())?[..] {
        [Report::Played(outcome)] => Ok(outcome.facts["value"].clone()),
        other => panic!("{other:?}"),
    }
}

/// Once a closure has captured `list`, Rhai's `push(list, 1)` changes only a copy, and its
/// `call(f, list)` lets `f` change the original. Ours treat a variable alike whether or not it is captured.
fn mistreats_a_capture(tree: &AST) -> bool {
    const CHANGING: &str = "append dedup drain for_each insert pad pop push remove retain reverse set shift sort split truncate \
        trim replace mixin clear make_upper make_lower crop splice";
    let (mut captured, mut changed) = (Vec::new(), Vec::new());
    tree.walk(&mut |path| {
        match path.last() {
            Some(ASTNode::Stmt(Stmt::Share(names))) => captured.extend(names.iter().map(|(name, _)| name.name.clone())),
            Some(ASTNode::Stmt(Stmt::FnCall(call, _)) | ASTNode::Expr(Expr::FnCall(call, _))) => {
                let count =
                    if call.name == "call" { 9 } else { CHANGING.split(' ').any(|name| call.name == name).into() };
                for argument in call.args.iter().take(count) {
                    changed.extend(if let Expr::Variable(variable, ..) = argument {
                        Some(variable.1.clone())
                    } else {
                        None
                    });
                }
            }
            _ => {}
        }
        true
    });
    changed.iter().any(|name| captured.contains(name))
}

fn judge(engine: &Engine, table: &mut Interpreter, script: &str) -> Result<Agreed, String> {
    let tree = engine.compile(script).map_err(|error| format!("the grammar wrote bad Rhai: {error}"))?;
    let expected = match engine.call_fn(&mut Scope::new(), &tree, "program", ()) {
        Ok(value) => fact_of(value).ok_or_else(|| "a decimal that is not finite".to_owned()),
        Err(error) => match error.unwrap_inner() {
            EvalAltResult::ErrorTooManyOperations(_)
            | EvalAltResult::ErrorDataTooLarge(..)
            | EvalAltResult::ErrorDataRace(..) => return Ok(Agreed::Skipped),
            // A script may remove a part of a map while it changes that part.
            EvalAltResult::ErrorFunctionNotFound(signature, _) if signature.contains("((), ") => Err(error.to_string()),
            EvalAltResult::ErrorFunctionNotFound(..)
            | EvalAltResult::ErrorVariableNotFound(..)
            | EvalAltResult::ErrorMismatchDataType(..) => return Err(format!("the grammar mixed types: {error}")),
            _ => Err(error.to_string()),
        },
    };
    match (expected, played(table, script)) {
        (Ok(expected), Ok(found)) if expected == found => Ok(Agreed::OnValue),
        (Err(_), Err(_)) => Ok(Agreed::OnFailure),
        _ if mistreats_a_capture(&tree) => Ok(Agreed::Skipped),
        (expected, found) => {
            let shown = |result| serde_json::to_string(&result).unwrap();
            Err(format!("Rhai gives\n{}\nand Spellwright gives\n{}", shown(expected), shown(found)))
        }
    }
}

#[test]
fn scripts_give_what_rhai_gives() {
    let grammar = Grammar::read(&[
        include_str!("statements.grammar"),
        include_str!("scalars.grammar"),
        include_str!("collections.grammar"),
    ]);
    let (engine, mut table) = (plain_engine(), interpreter());
    cases::run(&grammar, 1_000, write_script, |script| judge(&engine, &mut table, script));
}
