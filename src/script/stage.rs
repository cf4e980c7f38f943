//! The host's side of a running command: its state, its dice and what it has said and asked.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Context;
use super::shortcuts::Shortcuts;
use crate::chance::{Chance, DeckInPlay, Throw, Undecided};
use crate::rulebook::{EntryId, Field, Rulebook, Shape, Type, Value};
use crate::state::{Draft, World};
use crate::syntax::dice::{self, Notation};
use crate::syntax::rules::Role;
use crate::syntax::{Limit, Name, Problem, Result, Span, Word};

/// Someone at the table who can be asked, once the dice are seen.
pub trait Player {
    /// The index of the chosen option; `None` cancels the whole line.
    fn choose(&self, question: &Question<'_>) -> Option<usize>;

    /// The faces of real dice for the throw that is described, as they would follow `rolled`.
    /// Empty text rolls at random, and `None` cancels the whole line.
    fn faces(&self, _throw: &str) -> Option<String> {
        Some(String::new())
    }
}

/// A decision that a rule leaves to the player.
pub struct Question<'play> {
    /// What is being asked.
    pub prompt: &'play str,
    /// The possible answers.
    pub options: &'play [Value],
    /// The index of the answer that is taken when nobody is there to ask.
    pub default: usize,
    /// What the command has thrown so far.
    pub dice: &'play [Throw],
    /// What the command has said so far.
    pub said: &'play [Said],
}

/// A line of narration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Said {
    /// The words.
    pub text: String,
    /// How many throws came before it.
    pub after: usize,
}

/// A question that was answered by its default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assumption {
    /// The parameter that would have answered it.
    pub name: String,
    /// What was asked.
    pub prompt: String,
    /// The default.
    pub answer: Value,
}

/// A game's command or creation, with its arguments read.
pub struct Call {
    pub context: Context,
    pub role: Role,
    /// The index of the command or creation.
    pub shape: usize,
    pub function: String,
    /// One for each parameter.
    pub arguments: Vec<Value>,
    /// The parameters, and for a creation the fields, that the line gave.
    pub given: Vec<Word>,
}

impl Call {
    /// Where the line gives the parameter or field, if it does.
    pub fn place_of(&self, name: &Name) -> Option<&Span> {
        self.given.iter().find(|given| given.name == *name).map(|given| &given.span)
    }

    pub fn shape(&self) -> &Shape {
        let rules = &self.context.rules;
        &(if self.role == Role::Creation { &rules.creations } else { &rules.commands })[self.shape]
    }
}

pub struct Stage {
    pub draft: Draft,
    pub chance: Chance,
    pub player: Option<Rc<dyn Player>>,
    pub run: Run,
    /// Each default that was taken. Where no log is kept, only a few for each parameter.
    pub assumed: Vec<Assumption>,
    pub(super) shortcuts: RefCell<Shortcuts>,
    pub(super) context: Option<Context>,
    /// `None` while an expression is evaluated.
    pub(super) call: Option<Arc<Call>>,
    notations: FxHashMap<String, Arc<Notation>>,
}

/// What lasts for one command.
#[derive(Default)]
pub struct Run {
    pub said: Vec<Said>,
    pub checkpoint: bool,
    pub concealed: Vec<(usize, usize)>,
    /// The name that a creation gave its character.
    pub name: Option<Name>,
    /// The facts that still depend on the dice.
    pub undecided: Vec<(Arc<str>, Undecided)>,
    /// Roughly the words of memory in the fields that have been read.
    pub(super) handled: Cell<usize>,
    pub(super) has_thrown: bool,
    pub(super) output: usize,
    /// The index of the parameter of each `ask` so far.
    pub(super) asked: Vec<usize>,
    /// With the sheet and field of each. A shuffle starts another, so the last is the current one.
    pub(super) decks: Vec<((usize, usize), DeckInPlay)>,
}

impl Stage {
    pub(super) fn new(chance: Chance) -> Self {
        Self {
            draft: Draft::default(),
            chance,
            player: None,
            run: Run::default(),
            assumed: Vec::new(),
            shortcuts: RefCell::default(),
            context: None,
            call: None,
            notations: FxHashMap::default(),
        }
    }

    /// Clears the stage for a command or a query, and gives the source of chance that it had.
    pub fn reset(&mut self, chance: Chance, world: World) -> Chance {
        (self.draft, self.run, self.assumed) = (Draft { world, ..Draft::default() }, Run::default(), Vec::new());
        self.forget_calls();
        std::mem::replace(&mut self.chance, chance)
    }

    /// Makes each call run again, where an earlier one could have stood in for it.
    pub fn forget_calls(&mut self) {
        self.shortcuts = RefCell::default();
    }

    pub(super) fn read(&self, sheet: usize, field: (usize, &Field)) -> Cow<'_, Value> {
        self.shortcuts.borrow_mut().read((sheet, field.0), &self.draft.writes);
        let value = self.draft.read(self.rules(), sheet, field);
        self.run.handled.update(|words| words + value.weight());
        value
    }

    pub(super) fn context(&self) -> &Context {
        self.context.as_ref().expect("a script runs with a context")
    }

    pub(super) fn rules(&self) -> &Rulebook {
        &self.context().rules
    }

    pub(super) fn call(&self) -> Result<&Arc<Call>> {
        self.call.as_ref().ok_or_else(|| {
            Problem::invalid("an expression can only look at what happened; it cannot roll, ask or change anything")
        })
    }

    /// Starts one throw of a primitive.
    pub(super) fn throw(&mut self) -> Result<()> {
        self.call()?;
        self.run.has_thrown = true;
        match self.chance {
            Chance::Thrown(_) => self.shortcuts.get_mut().stop(),
            Chance::Enumerated(_) => self.shortcuts.get_mut().disturb(),
        }
        self.chance.begin_throw()
    }

    pub(super) fn notation(&mut self, text: &str) -> Result<Arc<Notation>> {
        if let Some(notation) = self.notations.get(text) {
            return Ok(notation.clone());
        }
        if self.notations.len() > 1_000 {
            self.notations.clear();
        }
        let notation = Arc::new(dice::parse_plain(&Span::typed(text)).map_err(Problem::unplaced)?);
        self.notations.insert(text.to_owned(), notation.clone());
        Ok(notation)
    }

    pub(super) fn say(&mut self, text: String) -> Result<()> {
        self.run.output += text.len() + 1;
        Limit::Output.allow(self.run.output)?;
        if let Some(log) = self.chance.log() {
            self.run.said.push(Said { text, after: log.len() });
        }
        Ok(())
    }

    /// The entries on a sheet whose kind `include` accepts.
    pub(super) fn entries_on(&self, sheet: usize, include: impl Fn(usize) -> bool) -> Vec<EntryId> {
        let (rules, mut entries) = (self.rules(), Vec::new());
        for field in
            self.draft.world[sheet].shape(rules).into_iter().flat_map(|shape| shape.fields.values().enumerate())
        {
            if matches!(field.1.declared.item(), Type::Entry(kind) if include(*kind))
                || matches!(field.1.declared.item(), Type::Record(_))
            {
                collect_entries(rules, &field.1.declared, &self.read(sheet, field), &mut entries);
            }
        }
        entries.retain(|entry| include(entry.kind));
        entries
    }

    /// The entries whose own functions apply now: those named, and the actor's passive ones.
    pub(super) fn active_entries(&self) -> Vec<EntryId> {
        let rules = self.rules();
        let is_passive = |kind: usize| rules.kinds[kind].passive;
        let mut entries = if rules.kinds.values().any(|kind| kind.passive) {
            self.entries_on(self.context().actor, is_passive)
        } else {
            Vec::new()
        };
        if let Some(call) = &self.call {
            call.shape()
                .fields
                .values()
                .zip(&call.arguments)
                .for_each(|(field, value)| collect_entries(rules, &field.declared, value, &mut entries));
        }
        entries
    }

    /// Writes each deck that was drawn from back to its field.
    pub(super) fn put_decks_away(&mut self) -> Result<()> {
        let Self { draft, context: Some(context), run, .. } = self else { return Ok(()) };
        for ((sheet, index), deck) in &run.decks {
            let Some(shape) = draft.world[*sheet].shape(&context.rules) else { continue };
            draft.write(&context.rules, *sheet, (*index, &shape.fields[*index]), Value::Deck(deck.deck()))?;
        }
        Ok(())
    }
}

fn collect_entries(rules: &Rulebook, declared: &Type, value: &Value, entries: &mut Vec<EntryId>) {
    for item in value.items() {
        match (declared.item(), item) {
            (Type::Entry(kind), Value::Text(name)) => entries.extend(rules.find_entry(*kind, name)),
            (Type::Record(record), Value::Record(values)) => {
                for field in rules.records[*record].fields.values() {
                    values
                        .get(&field.identifier)
                        .into_iter()
                        .for_each(|value| collect_entries(rules, &field.declared, value, entries));
                }
            }
            _ => {}
        }
    }
}
