//! Mistakes that lie between functions, above all those that would silently do nothing. Those within
//! one function are found as it is lowered.

use rustc_hash::{FxHashMap, FxHashSet};

use super::library::arities;
use super::{Builtin, ForeignCall, Program};
use crate::diagnostic::{MOST_PROBLEMS, Problem, Result, RulesMistake, ScriptMistake, nearest};
use crate::rulebook::{Definition, Rulebook, Shape, Type};
use crate::syntax::rules::{Function, is_reserved_in_scripts};

/// The command or creation that each function serves.
type EntryPoints<'rules> = FxHashMap<String, &'rules Shape>;

pub(super) fn wrong_count(name: &str, function: &Function, count: usize) -> Problem {
    Problem::from(ScriptMistake::WrongArgumentCount {
        name: name.to_string(),
        takes: function.parameters.len(),
        given: count,
    })
    .helped(format!("it is `{}`", function.signature()))
}

impl Program {
    /// Compiles every function, and gives everything that is wrong with them.
    pub fn check(&self) -> Vec<Problem> {
        let rules = &*self.rules;
        let entry_points: EntryPoints<'_> =
            rules.shapes().filter_map(|(role, shape)| Some((Rulebook::function_name(role, shape)?, shape))).collect();
        let can_apply = self.kinds_that_can_apply(&entry_points);
        let mut problems = Vec::new();
        let mut called: FxHashSet<u32> =
            rules.once_called.iter().filter_map(|name| self.overrides.named(name)).collect();
        // A method may be a function that a map holds.
        let map_keys = std::cell::LazyCell::new(|| -> FxHashSet<&str> {
            (0..rules.functions.len() as u32).flat_map(|index| self.unit(index).map_keys()).collect()
        });
        for (definition, index) in rules.functions.iter().zip(0..) {
            if problems.len() >= MOST_PROBLEMS {
                return problems;
            }
            let (name, unit) = (self.overrides.name_of(index), self.unit(index));
            if let Err(problem) = self.check_heading(definition, self.first_function(name), &entry_points, &can_apply) {
                problems.push(problem);
                called.insert(name);
            }
            problems.extend(unit.mistakes.iter().cloned());
            let is_unknown = |call: &&ForeignCall| {
                arities(&call.name) == 0 && !(call.is_method && map_keys.contains(call.name.as_str()))
            };
            let unknown = unit.foreign_calls.iter().filter(is_unknown).take(MOST_PROBLEMS);
            problems.extend(unknown.filter_map(|ForeignCall { name, count, position, .. }| {
                Some(unit.source.as_ref()?.placed(self.unknown_function(name, *count), *position))
            }));
            called.extend(unit.calls.iter().filter(|&&callee| callee != name));
        }
        let is_idle = |(name, index): &(&str, u32)| !called.contains(index) && !entry_points.contains_key(*name);
        let idle = self.overrides.numbered_names().filter(is_idle).take(MOST_PROBLEMS);
        problems.extend(idle.map(|(name, index)| self.never_called(name).at(&self.first_function(index).name.span)));
        problems.extend(rules.shapes().filter_map(|(role, shape)| {
            let name = Rulebook::function_name(role, shape).filter(|name| self.overrides.named(name).is_none())?;
            let heading = shape.origins[0].span.lines().next()?;
            let problem = Problem::from(RulesMistake::NoFunctionToRun {
                what: role.keyword().to_string(),
                name: shape.name.to_string(),
            });
            Some(problem.at(&heading).helped(format!("add `fn {name}(who, args) {{ … }}`")))
        }));
        problems
    }

    /// The oldest definition of a name, whose parameters the others have to match.
    pub fn first_function(&self, name: u32) -> &Function {
        &self.rules.functions[self.overrides.definitions(name)[0] as usize].function
    }

    /// Why no function answers a call with so many values.
    pub fn unknown_function(&self, name: &str, count: usize) -> Problem {
        if let Some(known) = self.overrides.named(name) {
            return wrong_count(name, self.first_function(known), count);
        }
        let built_in = Builtin::primitives().chain(["previous"]).map(|name| -> &str { name });
        Problem::unknown("function", name, self.overrides.names().chain(built_in))
            .or_helped(format!("`list {} functions` shows the game's functions", self.rules.game))
    }

    /// Whether a function of this name is built in.
    pub fn is_built_in(name: &str) -> bool {
        Builtin::named(name) != Builtin::Other || arities(name) != 0
    }

    fn never_called(&self, name: &str) -> Problem {
        let problem = Problem::from(ScriptMistake::NeverCalled { name: name.to_string() });
        match nearest(name, self.overrides.names().filter(|other| *other != name)) {
            Some(near) => problem.helped(format!("did you mean `{near}`?")),
            None => problem.helped(format!("`list {} functions` shows what can be overridden", self.rules.game)),
        }
    }

    fn check_heading(
        &self,
        definition: &Definition,
        first: &Function,
        entry_points: &EntryPoints<'_>,
        can_apply: &[bool],
    ) -> Result<()> {
        if definition.summary_of.is_some() {
            return Ok(());
        }
        let (function, name) = (&definition.function, definition.function.name.as_str());
        let wrong = |problem: Problem, help: String| Err(problem.at(&function.name.span).helped(help));
        let count = function.parameters.len();
        let takes = |count: usize| count < 32 && arities(name) >> count & 1 == 1;
        let is_entry_point = entry_points.contains_key(name);
        // A command may share its name with a method, or with a primitive that takes other arguments.
        let hides = if is_entry_point {
            ["table", "pool", "lookup", "pick", "entry", "draws"].contains(&name)
        } else {
            Builtin::named(name).keeps_its_name() || takes(count) || takes(count + 1)
        };
        if is_reserved_in_scripts(name) || name == "previous" {
            return wrong(
                Problem::from(ScriptMistake::ReservedWord { word: name.to_string() }),
                "choose another name".to_owned(),
            );
        }
        if hides {
            return wrong(
                Problem::from(ScriptMistake::HidesBuiltIn { name: name.to_string() }),
                "choose another name".to_owned(),
            );
        }
        if is_entry_point && count != 2 {
            return wrong(
                Problem::from(ScriptMistake::CommandParameterCount { count }),
                format!("write `fn {name}(who, args)`"),
            );
        }
        if let Some(entry) = definition.entry.filter(|entry| !can_apply[entry.kind]) {
            let kind = &self.rules.kinds[entry.kind].name;
            return wrong(
                Problem::from(ScriptMistake::NeverApplies { kind: kind.to_string() }),
                format!("declare `passive kind {kind}` to apply it while the entry is on a sheet"),
            );
        }
        if count != first.parameters.len() {
            let problem = Problem::from(ScriptMistake::OverrideParameterCount {
                name: name.to_string(),
                takes: first.parameters.len(),
                has: count,
            });
            return wrong(problem, format!("write `fn {}`", first.signature()))
                .map_err(|problem| problem.beside(&first.name.span, "the original"));
        }
        Ok(())
    }

    /// For each kind, whether its entries can be in force: it is passive, or a command's parameter could hold one.
    fn kinds_that_can_apply(&self, entry_points: &EntryPoints<'_>) -> Vec<bool> {
        let mut can_apply: Vec<bool> = self.rules.kinds.values().map(|kind| kind.passive).collect();
        for field in entry_points.values().flat_map(|shape| shape.fields.values()) {
            match *field.declared.item() {
                Type::Record(_) => return vec![true; can_apply.len()],
                Type::Entry(kind) => can_apply[kind] = true,
                _ => {}
            }
        }
        can_apply
    }
}
