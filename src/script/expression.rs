//! The Rhai after `expect`, `for` and `until`.

use std::sync::Arc;

use super::Context;
use super::assemble::Generated;
use super::primitives::GLOBALS;
use crate::state::World;
use crate::syntax::rules::Code;
use crate::syntax::{Limit, Problem, Result, Span, Word};

const MISPLACED: [(&str, &str); 2] =
    [("not", "write `!(…)`, or `!=`"), ("as", "put `as NAME` before `for` and `until`")];

/// The most tokens in an expression that is shallow.
const SHORT: usize = 24;

#[derive(Clone)]
pub struct Expression {
    pub span: Span,
    /// The names that the caller gives values for, in order.
    pub references: Vec<Reference>,
    /// Whether the result depends on a sheet.
    pub reads_state: bool,
    /// Whether it is too short to nest deeply, and has no function that could call itself.
    pub is_shallow: bool,
    pub(super) context: Context,
    pub(super) generated: Arc<Generated>,
    /// The character that each reference would name, if it is not a fact.
    pub(super) sheets: Vec<Option<usize>>,
    is_one_name: bool,
}

#[derive(Clone, Debug)]
pub enum Reference {
    /// A fact, or else a character.
    Name(Word),
    /// `sum(FACT)`.
    Sum(Word),
    Steps,
}

impl Expression {
    pub fn new(text: &Span, context: &Context, world: &World) -> Result<Self> {
        Limit::LineLength.allow(text.text().len()).map_err(|problem| problem.at(&text.part(0..0)))?;
        let code = Code::expression(text)?;
        if code.tokens.is_empty() {
            return Err(Problem::unexpected("a fact or an expression", "nothing").at(text));
        }
        let declared = code.declared();
        let (mut references, mut sheets, mut replacements, mut reads_state) =
            (Vec::new(), Vec::new(), Vec::new(), false);
        for (index, name) in code.identifiers() {
            let is_sum = name == "sum"
                && !code.is_member(index)
                && code.is_call(index)
                && code.is_identifier(index + 2)
                && code.is(index + 3, ')');
            let (tokens, reference) = if is_sum {
                (index..index + 4, Reference::Sum(Word::new(code.place(index + 2))))
            } else if replacements
                .last()
                .is_some_and(|(tokens, _): &(std::ops::Range<usize>, _)| tokens.contains(&index))
            {
                continue;
            } else if let (Some(operator), false) =
                ([("and", "&&"), ("or", "||")].iter().find(|(word, _)| *word == name), code.is_member(index))
            {
                replacements.push((index..index + 1, operator.1.to_owned()));
                continue;
            } else if let Some((_, help)) = MISPLACED.iter().find(|(word, _)| *word == name && !code.is_member(index)) {
                return Err(Problem::invalid(format!("`{name}` cannot be a part of an expression"))
                    .at(&code.place(index))
                    .helped(*help));
            } else if !code.is_variable(index) || declared.contains(&name) || GLOBALS.contains(&name) {
                reads_state |= GLOBALS.contains(&name) || ["sheet", "sheets"].contains(&name);
                continue;
            } else {
                (
                    index..index + 1,
                    if name == "steps" { Reference::Steps } else { Reference::Name(Word::new(code.place(index))) },
                )
            };
            sheets.push(
                world.named(name).filter(|&sheet| {
                    matches!(reference, Reference::Name(_)) && world[sheet].game == context.rules.game
                }),
            );
            replacements.push((tokens, format!("value__{}", references.len())));
            references.push(reference);
        }
        if let Some(index) = (0..code.tokens.len()).find(|&index| code.assignment_target(index).is_some()) {
            return Err(Problem::invalid("an expression cannot change anything")
                .at(&code.place(index))
                .helped("a comparison is written `==`"));
        }
        reads_state |= sheets.iter().any(Option::is_some);
        let is_one_name = !reads_state
            && matches!(&replacements[..], [(tokens, _)] if tokens.len() == code.tokens.len())
            && references.len() == 1;
        let mut generated = Generated::default();
        generated.code(&code, code.span.start, replacements);
        Ok(Self {
            span: text.clone(),
            references,
            reads_state,
            is_shallow: code.tokens.len() <= SHORT && !code.has_closure(),
            context: context.clone(),
            generated: Arc::new(generated),
            sheets,
            is_one_name,
        })
    }

    /// Whether the value is that of the one reference, with no script to run.
    pub fn is_one_name(&self) -> bool {
        self.is_one_name
    }

    /// Whether reference `index` may stand for a character.
    pub fn names_character(&self, index: usize) -> bool {
        self.sheets[index].is_some()
    }
}
