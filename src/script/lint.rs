//! Mistakes in scripts that can be found without running them, above all those that would
//! silently do nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::assemble::{ByName, by_name};
use super::primitives::{GLOBALS, PRIMITIVES};
use crate::rulebook::{Definition, Rulebook, Shape, Type};
use crate::syntax::rules::{Code, TokenKind, is_reserved_in_scripts};
use crate::syntax::{MOST_PROBLEMS, Problem, Result, Word, counted, nearest};

/// Each built-in function's name, with a bit for each number of arguments that it takes.
pub(super) type Natives = FxHashMap<String, u32>;

struct Lint<'rules> {
    rules: &'rules Rulebook,
    natives: &'rules Natives,
    chains: ByName<'rules>,
    /// The command or creation that each function serves.
    entry_points: FxHashMap<String, &'rules Shape>,
}

pub(super) fn check(rules: &Rulebook, natives: &Natives) -> Vec<Problem> {
    let entry_points =
        rules.shapes().filter_map(|(role, shape)| Some((Rulebook::function_name(role, shape)?, shape))).collect();
    let lint = Lint { rules, natives, chains: by_name(rules), entry_points };
    let mut problems = Vec::new();
    let mut called: FxHashSet<&str> = rules.once_called.iter().map(String::as_str).collect();
    for definitions in lint.chains.values() {
        for (level, definition) in definitions.iter().enumerate() {
            let (function, code) = (&definition.function, &definition.function.body);
            problems.extend(lint.check_heading(definition, definitions[0]).err());
            problems.extend(lint.check_loops(code).err());
            let declared = code.declared();
            for (index, name) in code.identifiers().take_while(|_| problems.len() < MOST_PROBLEMS).collect::<Vec<_>>() {
                let is_local = || {
                    declared.binary_search(&name).is_ok()
                        || function.parameters.iter().any(|parameter| parameter.as_str() == name)
                };
                let checked = if name.contains("__") {
                    Err(Problem::invalid("names with two underscores in a row are reserved"))
                } else if code.is_call(index) && !is_reserved_in_scripts(name) {
                    called.extend((name != function.name.as_str()).then_some(name));
                    lint.check_call(code, index, (level > 0).then_some(definitions[0]))
                } else if code.is_variable(index) && !is_local() && !GLOBALS.contains(&name) {
                    called.insert(name);
                    lint.check_bare_name(
                        code,
                        index,
                        declared.iter().copied().chain(function.parameters.iter().map(Word::as_str)),
                    )
                } else if code.is_member(index) && !code.is_member(index.wrapping_sub(2)) {
                    lint.check_field(definition, index, &declared)
                } else {
                    called.extend((name == "Fn").then(|| code.text(index + 2).trim_matches('"')));
                    Ok(())
                };
                problems.extend(
                    checked
                        .err()
                        .filter(|_| problems.len() < MOST_PROBLEMS)
                        .map(|problem| problem.at(&code.place(index))),
                );
            }
        }
    }
    let idle =
        lint.chains.iter().filter(|(name, _)| !called.contains(*name) && !lint.entry_points.contains_key(**name));
    problems.extend(idle.take(MOST_PROBLEMS).map(|(name, definitions)| {
        let problem =
            Problem::invalid(format!("`{name}` overrides nothing and is never called, so it would do nothing"))
                .at(&definitions[0].function.name.span);
        match nearest(name, lint.chains.keys().filter(|other| *other != name)) {
            Some(near) => problem.helped(format!("did you mean `{near}`?")),
            None => problem.helped(format!("`list {} functions` shows what can be overridden", rules.game)),
        }
    }));
    for (role, shape) in rules.shapes() {
        let Some(name) = Rulebook::function_name(role, shape).filter(|name| !lint.chains.contains_key(name.as_str()))
        else {
            continue;
        };
        let heading = shape.origins[0].span.lines().next().unwrap_or_else(|| shape.origins[0].span.clone());
        problems.push(
            Problem::invalid(format!("the {} `{}` has no function to run", role.keyword(), shape.name))
                .at(&heading)
                .helped(format!("add `fn {name}(who, args) {{ … }}`")),
        );
    }
    problems
}

impl Lint<'_> {
    /// Whether some command has a parameter that could hold an entry of this kind.
    fn can_be_named(&self, kind: usize) -> bool {
        let mut parameters = self.entry_points.values().flat_map(|shape| shape.fields.values());
        parameters.any(|field| {
            matches!(field.declared.item(), Type::Record(_)) || *field.declared.item() == Type::Entry(kind)
        })
    }

    fn check_heading(&self, definition: &Definition, first: &Definition) -> Result<()> {
        let (function, name) = (&definition.function, definition.function.name.as_str());
        let wrong = |message: String, help: String| Err(Problem::invalid(message).at(&function.name.span).helped(help));
        let count = function.parameters.len();
        let takes = |count: usize| self.natives.get(name).is_some_and(|counts| count < 32 && counts >> count & 1 == 1);
        let is_entry_point = self.entry_points.contains_key(name);
        // A command may share its name with a method, or with a primitive that takes other arguments.
        let hides = if is_entry_point {
            ["table", "pool", "lookup", "pick", "entry", "draws"].contains(&name)
        } else {
            PRIMITIVES.contains(&name) || takes(count) || takes(count + 1)
        };
        if is_reserved_in_scripts(name) || name.contains("__") || name == "previous" {
            return wrong(format!("`{name}` is a reserved word in scripts"), "choose another name".to_owned());
        }
        if hides {
            return wrong(
                format!("`{name}` would hide the built-in function of that name"),
                "choose another name".to_owned(),
            );
        }
        if is_entry_point && count != 2 {
            return wrong(
                format!("a command's function takes 2 parameters, and this one has {count}"),
                format!("write `fn {name}(who, args)`"),
            );
        }
        if let Some(entry) =
            definition.entry.filter(|entry| !self.rules.kinds[entry.kind].passive && !self.can_be_named(entry.kind))
        {
            let kind = &self.rules.kinds[entry.kind].name;
            return wrong(
                format!("this would never apply, since no command takes any {kind}"),
                format!("declare `passive kind {kind}` to apply it while the entry is on a sheet"),
            );
        }
        if count != first.function.parameters.len() {
            let message = format!(
                "the `{name}` that this overrides takes {}, and this one has {count}",
                counted(first.function.parameters.len(), "parameter")
            );
            return wrong(message, format!("write `fn {}`", first.function.signature()))
                .map_err(|problem| problem.beside(&first.function.name.span, "the original"));
        }
        Ok(())
    }

    /// `for item in who.bag { item.uses = 0 }` changes a copy of each record, and then drops it.
    fn check_loops(&self, code: &Code) -> Result<()> {
        let is_records = |name: &str| {
            self.rules
                .sheets
                .values()
                .chain([&self.rules.scene])
                .filter_map(|shape| shape.find(name))
                .any(|(_, field)| matches!(field.declared.item(), Type::Record(_)))
        };
        for (start, _) in code
            .identifiers()
            .filter(|&(start, word)| word == "for" && code.is_member(start + 5) && code.is(start + 6, '{'))
        {
            let (item, end) = (code.text(start + 1), code.arguments(start + 6).map_or(start, |(end, _)| end));
            let uses: Vec<usize> =
                (start + 6..end).filter(|&index| code.text(index) == item && code.is_variable(index)).collect();
            let is_write = |&&index: &&usize| {
                code.is(index + 1, '.')
                    && [3, 4].iter().any(|after| code.assignment_target(index + after) == Some(index + 2))
            };
            if let Some(&write) = uses
                .iter()
                .find(is_write)
                .filter(|_| uses.iter().all(|&index| code.is(index + 1, '.')) && is_records(code.text(start + 5)))
            {
                let list = code.place(start + 3).to(&code.place(start + 5));
                return Err(Problem::invalid(format!("`{item}` is a copy, so this would change nothing on the sheet"))
                    .at(&code.place(write))
                    .helped(format!(
                        "write `for index in 0..{0}.len() {{ {0}[index].{1} = … }}`",
                        list.text(),
                        code.text(write + 2)
                    )));
            }
        }
        Ok(())
    }

    fn check_call(&self, code: &Code, index: usize, overridden: Option<&Definition>) -> Result<()> {
        let name = code.text(index);
        let count = code.arguments(index + 1).map(|(_, count)| count);
        let target = match self.chains.get(name) {
            _ if name == "previous" => overridden
                .ok_or_else(|| Problem::invalid("this function overrides nothing, so there is no `previous`"))?,
            Some(_) if name == "roll" && count == Some(2) && self.entry_points.contains_key(name) => {
                return Err(Problem::invalid("this would call the game's own `roll` command, not roll dice")
                    .helped("leave the label out"));
            }
            _ if self.natives.contains_key(name) => return self.check_table_name(code, index),
            Some(definitions) => definitions[0],
            None => {
                let names = self.chains.keys().copied().chain(PRIMITIVES).chain(["previous"]);
                return Err(Problem::unknown("function", name, names)
                    .or_helped(format!("`list {} functions` shows the game's functions", self.rules.game)));
            }
        };
        match count.filter(|&count| count != target.function.parameters.len()) {
            Some(count) => Err(Problem::invalid(format!(
                "`{name}` takes {}, and is given {count}",
                counted(target.function.parameters.len(), "value")
            ))
            .helped(format!("it is `{}`", target.function.signature()))),
            None => Ok(()),
        }
    }

    fn check_table_name(&self, code: &Code, index: usize) -> Result<()> {
        let is_literal = code.tokens.get(index + 2).is_some_and(|token| token.kind == TokenKind::Text)
            && (code.is(index + 3, ')') || code.is(index + 3, ','));
        if is_literal && ["table", "lookup", "draws"].contains(&code.text(index)) && !code.is_member(index) {
            let name = Word::new(code.place(index + 2));
            self.rules.table(name.as_str()).map_err(|problem| problem.at(&name.span))?;
        }
        Ok(())
    }

    fn check_bare_name<'code>(&self, code: &Code, index: usize, known: impl Iterator<Item = &'code str>) -> Result<()> {
        let name = code.text(index);
        match self.chains.get(name) {
            Some(_) if code.is_whole_argument(index) => Ok(()),
            Some(definitions) => Err(Problem::invalid(format!("`{name}` is a function, not a value")).helped(format!(
                "call it as `{}`, or read a field, as in `something.{name}`",
                definitions[0].function.signature()
            ))),
            None if self.rules.settings.find(name).is_some() => {
                Err(Problem::unknown("variable", name, [""; 0]).helped(format!("write `settings.{name}`")))
            }
            None => {
                Err(Problem::unknown("variable", name, known.chain(GLOBALS).collect::<std::collections::BTreeSet<_>>()))
            }
        }
    }

    /// Checks `settings.x`, `scene.x`, `who.x`, and `args.x` in a command's own function.
    fn check_field(&self, definition: &Definition, index: usize, declared: &[&str]) -> Result<()> {
        let (function, code) = (&definition.function, &definition.function.body);
        let (owner, name) = (code.text(index.wrapping_sub(2)), code.text(index));
        let position = function.parameters.iter().position(|parameter| parameter.as_str() == owner);
        let has_field = |shape: &Shape| shape.find(name).is_some() || ["name", "stand_in"].contains(&name);
        match (owner, position, self.entry_points.get(function.name.as_str())) {
            _ if declared.contains(&owner) => Ok(()),
            ("settings", None, _) => self.rules.settings.field(name, "setting").map(drop),
            ("scene", None, _) if !has_field(&self.rules.scene) => {
                self.rules.scene.field(name, "field of the scene").map(drop)
            }
            ("who", None | Some(0), _) if !self.rules.sheets.values().chain([&self.rules.scene]).any(has_field) => {
                Err(Problem::unknown(
                    "field of a sheet",
                    name,
                    self.rules.sheets.values().flat_map(|shape| shape.fields.values()).map(|field| &field.identifier),
                ))
            }
            (_, Some(1), Some(shape))
                if code.assignment_target(index + 1).is_none()
                    && !shape.fields.values().any(|field| *field.identifier == *name) =>
            {
                Err(Problem::unknown(
                    format_args!("parameter of {}", shape.name),
                    name,
                    shape.fields.values().map(|field| &field.identifier),
                ))
            }
            _ => Ok(()),
        }
    }
}
