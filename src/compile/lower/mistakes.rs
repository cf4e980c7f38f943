//! Mistakes that the declarations and the scopes show, before anything runs.

use std::collections::BTreeSet;

use rhai::{Expr, FnCallExpr, Position};

use super::chains::{Link, links};
use super::scopes::{GLOBALS, Local};
use super::{Lowering, Setting};
use crate::compile::code::Operand;
use crate::compile::{Builtin, ForeignCall, Group, Program, changes_receiver};
use crate::diagnostic::{Name, NameMap, OddsMistake, Problem, Result, ScriptMistake};
use crate::rulebook::{Rulebook, Shape, Type};
use crate::syntax::Word;

fn variable_name(expression: &Expr) -> Option<&str> {
    if let Expr::Variable(variable, ..) = expression { Some(&variable.1) } else { None }
}

impl<'tree> Lowering<'tree> {
    pub(super) fn unknown_variable(&self, name: &str) -> Problem {
        let Some(program) = self.program() else { return Problem::unknown("variable", name, [""; 0]) };
        if let Some(function) = program.overrides.named(name) {
            let signature = program.first_function(function).signature();
            return Problem::from(ScriptMistake::FunctionAsValue { name: name.to_string() })
                .helped(format!("call it as `{signature}`, or read a field, as in `something.{name}`"));
        }
        if program.rules.settings.find(name).is_some() {
            return Problem::unknown("variable", name, [""; 0]).helped(format!("write `settings.{name}`"));
        }
        if self.variables.iter().any(|variable| variable.name == name) {
            return Problem::unknown("variable", name, [""; 0])
                .helped("a variable lasts from its `let` to the end of its braces; declare it before them");
        }
        let scopes = self.outer.iter().chain([&self.function]).flat_map(|function| &function.scope);
        Problem::unknown("variable", name, scopes.map(|(name, ..)| *name).chain(GLOBALS).collect::<BTreeSet<_>>())
    }

    /// `values` counts the one before a dot too.
    pub(super) fn check_builtin(&mut self, builtin: Builtin, call: &FnCallExpr, values: usize) -> Result<()> {
        let Some(program) = self.program() else { return Ok(()) };
        let (name, written) = (call.name.as_str(), call.args.len());
        if builtin.takes().is_some_and(|takes| !takes.contains(&values)) || values > 4 && Program::is_built_in(name) {
            if self.game().is_some_and(|game| game.overrides.named(name).is_some()) {
                return Err(program.unknown_function(name, written));
            }
            return Err(Problem::from(ScriptMistake::WrongBuiltInCount { name: name.to_string(), given: written })
                .helped("the manual's page on scripting shows what it takes"));
        }
        if builtin == Builtin::Other && (values > 4 || self.is_expression() && !Program::is_built_in(name)) {
            self.lowered.foreign_calls.pop();
            return Err(match self.game() {
                None if program.overrides.named(name).is_some() => {
                    Problem::from(OddsMistake::ExpressionCallsGame).helped("ask about a fact or a field")
                }
                _ => program.unknown_function(name, written),
            });
        }
        match (builtin, call.args.first()) {
            (Builtin::Table | Builtin::Lookup | Builtin::Draws, Some(Expr::StringConstant(table, position)))
                if values == written =>
            {
                program.rules.table(table).map(drop).map_err(|problem| self.in_quotes(problem, table, *position))
            }
            (Builtin::Contains, _) if self.is_expression() => {
                call.args.iter().try_for_each(|range| self.check_range(range))
            }
            _ => Ok(()),
        }
    }

    fn in_quotes(&self, problem: Problem, text: &str, position: Position) -> Problem {
        let quoted = self.text.place(position).map(|quote| quote.at(quote.start..quote.source.text.len()));
        let length = |rest: &str| rest.char_indices().nth(text.chars().count() + 2).map_or(rest.len(), |(end, _)| end);
        quoted.into_iter().fold(problem, |problem, rest| problem.at(&Word::new(rest.part(0..length(rest.text()))).span))
    }

    /// Text that names a function is a use of that function.
    pub(super) fn check_callback_name(&mut self, builtin: Builtin, place: usize, argument: &Expr) {
        let names_function = builtin.group() == Group::Callbacks && place == usize::from(builtin != Builtin::Function);
        let (true, Expr::StringConstant(name, position), Some(program)) = (names_function, argument, self.game())
        else {
            return;
        };
        match program.overrides.named(name) {
            Some(function) => self.lowered.calls.push(function),
            None if name.starts_with(char::is_alphabetic) => self.lowered.foreign_calls.push(ForeignCall {
                name: name.to_string(),
                count: 0,
                is_method: false,
                position: *position,
            }),
            None => {}
        }
    }

    /// Everywhere else on a line a range includes its end, so Rhai's reading would be a silent slip.
    fn check_range(&self, range: &Expr) -> Result<()> {
        let Expr::FnCall(call, position) = range else { return Ok(()) };
        let problem = match (&call.args[..], call.name.as_str()) {
            ([_, Expr::IntegerConstant(i64::MAX, _)], _) => return Ok(()),
            ([Expr::IntegerConstant(start, _), Expr::IntegerConstant(end, _)], "..") => {
                Problem::from(OddsMistake::RangeLeavesOut { start: *start, end: *end })
                    .helped(format!("write `{start}..={end}` to include it"))
            }
            (_, "..") => Problem::from(OddsMistake::RangeLeavesOutItsEnd).helped("write `..=` to include it"),
            _ => return Ok(()),
        };
        Err(self.text.placed(problem, *position))
    }

    /// `value in options`, whose operands are the options and then the value.
    pub(super) fn check_membership(&mut self, options: &Expr, operands: [Operand; 2], position: Position) {
        if let Err(problem) = if self.is_expression() { self.check_range(options) } else { Ok(()) } {
            self.mistake(position, |_| problem);
        }
        if matches!(options, Expr::Array(..)) {
            let unused = self.function.allocate(1);
            self.builtin(Builtin::CheckAlike, &operands, unused, position);
        }
    }

    /// A statement whose only point is to call `method` on `receiver`.
    pub(super) fn check_can_change(&mut self, receiver: &Expr, method: &str) {
        let Some(name) = variable_name(receiver).filter(|_| changes_receiver(method)) else { return };
        let is_fixed = match self.find_variable(name) {
            Some(local) => self.variables[local.number].is_constant,
            None => name == "party",
        };
        if is_fixed {
            self.mistake(receiver.position(), |_| {
                Problem::from(ScriptMistake::Unchangeable { name: name.to_string() })
                    .helped("copy it with `let`, and change the copy")
            });
        }
    }

    pub(super) fn check_assignment(&mut self, start: &Expr, links: &[Link<'_>], operator: Position) {
        let Some(name) = variable_name(start) else { return };
        match self.find_variable(name) {
            Some(local) => {
                let write = links.first().and_then(Link::field).map(|field| (start.position(), field.to_owned()));
                let variable = &mut self.variables[local.number];
                variable.first_write = variable.first_write.take().or(write.filter(|_| links.len() == 1));
            }
            None if self.is_expression() => self.mistake(operator, |_| {
                Problem::from(OddsMistake::ExpressionChanges).helped("a comparison is written `==`")
            }),
            None if links.is_empty() && GLOBALS.contains(&name) => self.mistake(start.position(), |_| {
                Problem::from(ScriptMistake::NotAssignable { name: name.to_string() })
                    .helped("make a variable of your own with `let`")
            }),
            None => {}
        }
    }

    /// `for item in who.bag { item.uses = 0 }` changes a copy of each record, and then drops it.
    pub(super) fn check_copy_is_not_changed(&mut self, items: &Expr, item: Local) {
        let ((start, links), variable) = (links(items), &self.variables[item.number]);
        let (Some(program), Some(owner), [link], Some((position, part)), false) =
            (self.game(), variable_name(start), &links[..], variable.first_write.clone(), variable.is_used_whole)
        else {
            return;
        };
        let (name, field) = (variable.name, link.field().unwrap_or_default());
        let mut fields =
            program.rules.sheets.values().chain([&program.rules.scene]).filter_map(|shape| shape.find(field));
        if fields.any(|(_, field)| matches!(field.declared.item(), Type::Record(_))) {
            self.mistake(position, |_| {
                Problem::from(ScriptMistake::ChangesCopy { name: name.to_string() }).helped(format!(
                    "write `for index in 0..{owner}.{field}.len() {{ {owner}.{field}[index].{part} = … }}`"
                ))
            });
        }
    }

    /// Checks `settings.x`, `scene.x`, `who.x`, and `args.x` in a command's own function.
    pub(super) fn check_field(&mut self, start: &Expr, links: &[Link<'_>], is_assignment: bool) {
        if let (Expr::ThisPtr(_), Some(shape), Some(link)) = (start, self.summarised(), links.first())
            && let Some(name) = link.field().filter(|name| !["name", "stand_in"].contains(name))
            && let Err(problem) = shape.field(name, &format!("field of {}", shape.name))
        {
            self.mistake(link.expression.position(), |_| problem);
        }
        let (Setting::Game(program, own), Some(owner), Some(link)) =
            (self.setting, variable_name(start), links.first())
        else {
            return;
        };
        let (rules, Some(name)) = (&*program.rules, link.field()) else { return };
        let function = &rules.functions[own as usize].function;
        // The parameters are the first variables.
        let variable = self.find_variable(owner).map(|local| local.number);
        let has_field = |shape: &Shape| shape.find(name).is_some() || ["name", "stand_in"].contains(&name);
        let checked = match (owner, variable) {
            (_, Some(number)) if number >= function.parameters.len() => Ok(()),
            ("settings", None) => rules.settings.field(name, "setting").map(drop),
            ("scene", None) if !has_field(&rules.scene) => rules.scene.field(name, "field of the scene").map(drop),
            ("who", None | Some(0)) if !rules.sheets.values().chain([&rules.scene]).any(has_field) => {
                let fields = rules.sheets.values().flat_map(|shape| shape.fields.values());
                Err(Problem::unknown("field of a sheet", name, fields.map(|field| &field.identifier)))
            }
            (_, Some(1)) if !is_assignment && self.variables[1].changes == 0 => {
                check_parameter(rules, function.name.as_str(), name)
            }
            _ => Ok(()),
        };
        if let Err(problem) = checked {
            self.mistake(link.expression.position(), |_| problem);
        }
    }
}

/// If the function is a command's or a creation's, that has to have the parameter.
fn check_parameter(rules: &Rulebook, function: &str, name: &str) -> Result<()> {
    fn shape<'rules>(shapes: &'rules NameMap<Shape>, name: &str) -> Option<&'rules Shape> {
        shapes.get(Name::key_of(name).as_str()).filter(|shape| shape.name.identifier() == name)
    }
    let served =
        shape(&rules.commands, function).or_else(|| shape(&rules.creations, function.strip_prefix("create_")?));
    match served.filter(|shape| !shape.fields.values().any(|field| *field.identifier == *name)) {
        Some(shape) => Err(Problem::unknown(
            format_args!("parameter of {}", shape.name),
            name,
            shape.fields.values().map(|field| &field.identifier),
        )),
        None => Ok(()),
    }
}
