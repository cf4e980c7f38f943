//! Finds what odds and sampling can leave out of a script. Above all that is a `say` that changes
//! nothing, which spares the formatting and the branches of tables and cards that are only read out.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::assemble::ByName;
use crate::syntax::rules::{Code, is_reserved_in_scripts};

/// Built-in functions that change neither their arguments nor any state.
const HARMLESS: &str = "abs all ceiling clamp contains count count_within counted divide_down divide_nearest divide_up \
    draws drop_highest drop_lowest ends_with entries entry extract faces filter find flip floor get \
    given has highest index_of is_any is_empty is_even is_odd join keys left len listed lookup lowest map mark max \
    min named nth only parse_float parse_int pick pool range reduce roll round say sheet sheets sign \
    signed some starts_with sub_string sum sum_within table to_float to_int to_lower to_string \
    to_upper values without words";

/// Methods that change only the list or text that they are called on.
const LOCAL: [&str; 8] = ["append", "insert", "pop", "push", "remove", "reverse", "sort", "truncate"];

const THROWS: [&str; 6] = ["draw", "draws", "pick", "pool", "roll", "table"];

/// The most tokens in a function that is not worth a shortcut.
const SHORT: usize = 8;

pub(super) fn is_harmless(function: &str) -> bool {
    HARMLESS.split(' ').any(|harmless| harmless == function)
}

pub(super) struct Effects<'rules> {
    /// The functions of the game that may change the state, in themselves or in an override.
    loud: FxHashSet<&'rules str>,
    /// How many values each function takes. A command's may share its name with a built-in that takes more or fewer.
    parameters: FxHashMap<&'rules str, usize>,
    /// The functions that may throw dice.
    throwing: FxHashSet<&'rules str>,
    /// The functions that take longer to run than to skip.
    long: FxHashSet<&'rules str>,
}

impl<'rules> Effects<'rules> {
    pub fn new(functions: &ByName<'rules>) -> Self {
        let length =
            |name: &str| functions[name].iter().map(|definition| definition.function.body.tokens.len()).sum::<usize>();
        let mut effects = Self {
            loud: FxHashSet::default(),
            parameters: functions
                .iter()
                .map(|(&name, definitions)| (name, definitions[0].function.parameters.len()))
                .collect(),
            throwing: FxHashSet::default(),
            long: functions.keys().copied().filter(|name| length(name) > SHORT).collect(),
        };
        let mut callers: FxHashMap<&str, FxHashSet<&str>> = FxHashMap::default();
        let mut loud = Vec::new();
        for function in functions.values().flatten().map(|definition| &definition.function) {
            function
                .body
                .identifiers()
                .filter(|(index, _)| function.body.may_be_function(*index))
                .for_each(|(_, name)| _ = callers.entry(name).or_default().insert(function.name.as_str()));
            if !effects.is_quiet(&function.body, 0..function.body.tokens.len(), true) {
                loud.push(function.name.as_str());
            }
        }
        let mut throwing = THROWS.to_vec();
        while let Some(name) = throwing.pop() {
            throwing.extend(callers.get(name).into_iter().flatten().filter(|caller| effects.throwing.insert(caller)));
        }
        while let Some(name) = loud.pop() {
            effects.loud.insert(name);
            loud.extend(callers.remove(name).into_iter().flatten());
        }
        effects
    }

    /// If the token starts a call of one of the game's functions, the index of its closing bracket.
    fn own_call(&self, code: &Code, index: usize) -> Option<usize> {
        let parameters =
            self.parameters.get(code.text(index)).filter(|_| code.is_call(index) && !code.is_member(index))?;
        code.arguments(index + 1).filter(|(_, count)| count == parameters).map(|(close, _)| close)
    }

    /// In a whole function, changes to its own variables are harmless too.
    fn is_quiet(&self, code: &Code, tokens: Range<usize>, is_whole_function: bool) -> bool {
        let is_own_variable = |index: usize| is_whole_function && code.is_identifier(index) && !code.is_member(index);
        tokens.into_iter().all(|index| match code.text(index) {
            "=" => code.assignment_target(index).is_none_or(is_own_variable),
            "throw" | "this" | "call" | "Fn" => false,
            "return" | "break" | "continue" | "previous" => is_whole_function,
            name if !code.is_identifier(index) || is_reserved_in_scripts(name) => true,
            name if self.loud.contains(name) && code.may_be_function(index) => false,
            name if code.is_call(index) => {
                self.own_call(code, index).is_some()
                    || is_harmless(name)
                    || LOCAL.contains(&name) && code.is_member(index) && is_own_variable(index.wrapping_sub(2))
            }
            _ => true,
        })
    }

    /// If the token starts a call that is worth a shortcut, the index of its closing bracket. Those are
    /// in functions that may throw dice, since any other is itself skipped whole.
    pub fn shortcut(&self, caller: &str, code: &Code, index: usize) -> Option<usize> {
        let is_worthwhile = self.throwing.contains(caller) && self.long.contains(code.text(index));
        let close = is_worthwhile.then(|| self.own_call(code, index))??;
        self.is_quiet(code, index + 2..close, false).then_some(close)
    }

    /// If the token starts an `ask` whose prompt changes nothing, the commas around the prompt.
    pub fn quiet_prompt(&self, code: &Code, index: usize) -> Option<[usize; 2]> {
        let is_ask = code.text(index) == "ask" && code.is_call(index) && !code.is_member(index);
        let commas = is_ask.then(|| code.commas(index + 1))??.1;
        let [before, after, ..] = commas[..] else { return None };
        self.is_quiet(code, before + 1..after, false).then_some([before, after])
    }

    /// If the token starts a `say` that can be skipped, the index of its closing bracket.
    pub fn skippable(&self, code: &Code, index: usize) -> Option<usize> {
        let is_say = code.text(index) == "say" && code.is_call(index) && !code.is_member(index);
        let (close, _) = is_say.then(|| code.arguments(index + 1))??;
        self.is_quiet(code, index + 2..close, false).then_some(close)
    }
}
