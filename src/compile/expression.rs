//! The Rhai after `expect`, `for` and `until`.

use std::sync::Arc;

use super::{Context, Unit, lower};
use crate::diagnostic::{Limit, Problem, Result, Span};
use crate::state::World;
use crate::syntax::Word;
use crate::syntax::rules::Straightened;

#[derive(Clone)]
pub struct Expression {
    pub span: Span,
    pub context: Context,
    /// The names that the caller gives values for, in order.
    pub references: Vec<Reference>,
    /// The character that each reference names, where there is no such fact.
    pub characters: Vec<Option<usize>>,
    /// Whether the result depends on a sheet.
    pub reads_state: bool,
    /// A function of the list of the references' values. `None` if the value is that of the one reference.
    pub unit: Option<Arc<Unit>>,
}

#[derive(Clone, Debug)]
pub enum Reference {
    /// A fact, or else a character.
    Name(Word),
    /// `sum(FACT)`.
    Sum(Word),
    Steps,
}

impl Reference {
    pub(super) fn named(word: Word) -> Self {
        if word.as_str() == "steps" { Self::Steps } else { Self::Name(word) }
    }
}

impl Expression {
    pub fn new(text: &Span, context: &Context, world: &World) -> Result<Self> {
        Limit::LineLength.allow(text.text().len()).map_err(|problem| problem.at(&text.part(0..0)))?;
        let (unit, references, reads_state) = if lower::is_free_name(text.text()) {
            (None, vec![Reference::named(Word::new(text.clone()))], false)
        } else {
            let code = Straightened::expression(text)?;
            if code.text().trim().is_empty() {
                return Err(Problem::unexpected("a fact or an expression", "nothing").at(text));
            }
            let (unit, references, reads_state) = lower::expression(&context.program, code);
            unit.code(0).map_err(|problem| problem.at(text))?;
            (Some(Arc::new(unit)), references, reads_state)
        };
        let character = |reference: &Reference| match reference {
            Reference::Name(word) => {
                world.named(word.as_str()).filter(|&sheet| world[sheet].game == context.rules().game)
            }
            _ => None,
        };
        let characters: Vec<_> = references.iter().map(character).collect();
        let reads_state = reads_state || characters.iter().any(Option::is_some);
        Ok(Self { span: text.clone(), context: context.clone(), references, characters, reads_state, unit })
    }
}
