//! Writes a game's functions out as one Rhai program. Rhai has no `super`, so each overridden
//! function is renamed, and `previous` becomes the name of the one below.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexMap;
use rhai::Position;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::effects::Effects;
use crate::rulebook::{Definition, EntryId, Rulebook};
use crate::syntax::rules::{Code, Function, TokenKind};
use crate::syntax::{Limit, Result, Span};

/// For each function, each definition's entry and generated name, oldest first.
pub(super) type Chains = Rc<Vec<Vec<(Option<EntryId>, String)>>>;

/// Generated text that remembers where each stretch of it came from.
#[derive(Default)]
pub(super) struct Generated {
    pub text: String,
    /// Where each stretch starts, its source, and whether it is an exact copy of that.
    stretches: Vec<(usize, Span, bool)>,
}

impl Generated {
    pub fn insert(&mut self, text: &str, origin: &Span) {
        self.stretches.push((self.text.len(), origin.clone(), false));
        self.text.push_str(text);
    }

    fn copy(&mut self, span: Span) {
        let start = self.text.len();
        self.text.push_str(span.text());
        self.stretches.push((start, span, true));
    }

    /// Copies `code` from the byte `from`, with `replacements` for ranges of its tokens, which may be empty. What a
    /// word processor did to its quotes and dashes is undone.
    pub fn code(&mut self, code: &Code, mut from: usize, replacements: Vec<(Range<usize>, String)>) {
        let bytes = |tokens: Range<usize>| {
            let start = code.tokens[tokens.start].start as usize;
            start..code.tokens[tokens].last().map_or(start, |last| last.end as usize)
        };
        let mut edits: Vec<_> = replacements.into_iter().map(|(tokens, text)| (bytes(tokens), text)).collect();
        edits.extend(code.remarks.iter().map(|remark| (remark.start as usize..remark.end as usize, " ".to_owned())));
        for (index, token) in code.tokens.iter().enumerate() {
            let straightened = match token.kind {
                TokenKind::Symbol('–' | '−' | '—') => "-".to_owned(),
                TokenKind::Symbol('×') => "*".to_owned(),
                TokenKind::Symbol('≥') => ">=".to_owned(),
                TokenKind::Symbol('≤') => "<=".to_owned(),
                TokenKind::Symbol('≠') => "!=".to_owned(),
                TokenKind::Text if !code.text(index).starts_with(['"', '\'']) => {
                    format!("\"{}\"", code.text(index).trim_matches(['“', '”', '„', '"']))
                }
                _ => continue,
            };
            edits.push((bytes(index..index + 1), straightened));
        }
        edits.sort_by_key(|(range, _)| range.start);
        for (range, text) in edits {
            if range.start >= from {
                self.copy(code.span.at(from..range.start));
                from = range.end;
                self.insert(&text, &code.span.at(range));
            }
        }
        self.copy(code.span.at(from..code.span.end));
    }

    /// Starts a function. `opening` goes just inside its brace.
    pub fn function(
        &mut self,
        name: &str,
        function: &Function,
        opening: &str,
        replacements: Vec<(Range<usize>, String)>,
    ) {
        self.insert(&format!("\nfn {name}("), &function.name.span);
        function.parameters.iter().for_each(|parameter| self.insert(&format!("{},", parameter.name), &parameter.span));
        self.insert(&format!(") {{{opening}"), &function.name.span);
        self.code(&function.body, function.body.span.start + 1, replacements);
    }

    /// Rhai keeps a line and a column in 16 bits each.
    pub fn check_size(&self) -> Result<()> {
        Limit::ScriptLines
            .allow(self.text.lines().enumerate().map(|(index, line)| line.len().max(index)).max().unwrap_or(0))
    }

    /// The word of the source that Rhai means by `position`.
    pub fn place(&self, position: Position) -> Option<Span> {
        let line = self.text.split_inclusive('\n').nth(position.line()? - 1)?;
        let column =
            line.char_indices().nth(position.position().unwrap_or(1) - 1).map_or(line.len(), |(column, _)| column);
        let offset = line.as_ptr() as usize - self.text.as_ptr() as usize + column;
        let (start, span, is_copy) =
            &self.stretches[self.stretches.partition_point(|(start, ..)| *start <= offset).checked_sub(1)?];
        if !is_copy {
            return Some(span.clone());
        }
        let rest = span.at((span.start + offset - start).min(span.end)..span.end).trimmed();
        let word = rest
            .text()
            .find(|character: char| !character.is_alphanumeric() && character != '_')
            .unwrap_or(rest.text().len());
        Some(rest.part(0..rest.text().ceil_char_boundary(word.max(1).min(rest.text().len()))))
    }
}

/// Each function's definitions, oldest first.
pub(super) type ByName<'rules> = IndexMap<&'rules str, Vec<&'rules Definition>, FxBuildHasher>;

pub(super) fn by_name(rules: &Rulebook) -> ByName<'_> {
    let mut chains = ByName::default();
    rules
        .functions
        .iter()
        .for_each(|definition| chains.entry(definition.function.name.as_str()).or_default().push(definition));
    chains
}

/// The functions that `start` may lead to, by their names in code or in text.
fn reachable<'rules>(mut functions: ByName<'rules>, start: &str) -> ByName<'rules> {
    let mut reached: ByName<'rules> = functions.swap_remove_entry(start).into_iter().collect();
    let mut next = 0;
    while let Some(definitions) = reached.get_index(next).map(|(_, definitions)| definitions.clone()) {
        for code in definitions.iter().map(|definition| &definition.function.body) {
            for (index, token) in code.tokens.iter().enumerate() {
                match (token.kind, code.text(index)) {
                    // A name that is put together at run time could be any.
                    (TokenKind::Identifier, "Fn") => reached.append(&mut functions),
                    (TokenKind::Identifier, name) if !code.is(index + 1, ':') => {
                        reached.extend(functions.swap_remove_entry(name))
                    }
                    (TokenKind::Text, text) => {
                        reached.extend(functions.swap_remove_entry(text.trim_matches(['"', '“', '”'])))
                    }
                    _ => {}
                }
            }
        }
        next += 1;
    }
    reached
}

/// Replacements for the tokens on either side of an expression.
fn around(tokens: [usize; 2], texts: [&str; 2]) -> impl Iterator<Item = (Range<usize>, String)> {
    tokens.into_iter().zip(texts).map(|(token, text)| (token..token + 1, text.to_owned()))
}

pub(super) struct Assembled<'rules> {
    pub generated: Generated,
    pub chains: Chains,
    /// The words that follow a dot.
    pub members: FxHashSet<&'rules str>,
}

/// With a `start`, only the functions that it needs, since compiling is most of a short run.
pub(super) fn assemble<'rules>(rules: &'rules Rulebook, start: Option<&str>, narrated: bool) -> Assembled<'rules> {
    let functions = start.into_iter().fold(by_name(rules), reachable);
    let effects = (!narrated).then(|| Effects::new(&functions));
    let (mut generated, mut chains, mut members) = (Generated::default(), Vec::new(), FxHashSet::default());
    for (chain, (name, definitions)) in functions.into_iter().enumerate() {
        let has_entries = definitions.iter().any(|definition| definition.entry.is_some());
        let own_name = |level: usize| {
            if level + 1 == definitions.len() && !has_entries { name.to_owned() } else { format!("{name}__{level}") }
        };
        let is_hook = definitions[0].entry.is_none() && definitions[0].function.body.tokens.len() == 2;
        for (level, Definition { function, entry, .. }) in definitions.iter().enumerate() {
            let code = &function.body;
            let mut replacements = Vec::new();
            let mut calls_previous = false;
            for (index, word) in code.identifiers() {
                if code.is_member(index) {
                    members.insert(word);
                } else if let Some(close) = effects.as_ref().and_then(|effects| effects.skippable(code, index)) {
                    replacements.push((index..close + 1, "()".to_owned()));
                } else if let Some(commas) = effects.as_ref().and_then(|effects| effects.quiet_prompt(code, index)) {
                    replacements.extend(around(commas, [",glimpsed__(glimpse__(),", "),"]));
                } else if let Some(close) = effects.as_ref().and_then(|effects| effects.shortcut(name, code, index)) {
                    replacements.push((index..index, "leave__(enter__() ?? ".to_owned()));
                    replacements.push((close..close, ")".to_owned()));
                } else if word == "previous" && code.is_call(index) && level > 0 {
                    calls_previous = true;
                    let direct = definitions[level - 1].entry.is_none();
                    replacements.push((
                        index..index + 2,
                        if direct {
                            format!("{}(", own_name(level - 1))
                        } else {
                            format!("call(below__({chain}, {level}),")
                        },
                    ));
                }
            }
            if !narrated {
                // Rhai would take an undecided number for something that no case matches.
                replacements
                    .extend(code.switches().into_iter().flat_map(|ends| around(ends, ["switch decided__(", "){"])));
            }
            // Entries that answer the same hook all get their turn.
            let shares_hook = is_hook && entry.is_some() && !calls_previous;
            let opening = if shares_hook {
                format!("call(beside__({chain}, {level}), {});", function.parameter_list())
            } else {
                String::new()
            };
            generated.function(&own_name(level), function, &opening, replacements);
        }
        if has_entries {
            let (first, top) = (&definitions[0].function, definitions.len());
            generated.insert(
                &format!("\nfn {name}({0}) {{ call(below__({chain}, {top}), {0}) }}", first.parameter_list()),
                &first.name.span,
            );
        }
        chains.push(
            definitions.iter().enumerate().map(|(level, definition)| (definition.entry, own_name(level))).collect(),
        );
    }
    Assembled { generated, chains: Rc::new(chains), members }
}
