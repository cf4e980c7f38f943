//! Odds run a command again and again, and most of its calls come out as they did before.
//!
//! A script does only what its history leads to: the fields that it has read, the choices of its
//! dice, and what its calls have given. So a call that has the same history as an earlier one has the
//! same arguments. If the fields that the earlier one read are still the same, and it left the dice
//! alone, its writes and its result stand in for running it.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexSet;
use rhai::{Dynamic, Engine, NativeCallContext};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Stage;
use super::convert::SheetHandle;
use super::host::Host;
use crate::chance::Chance;
use crate::rulebook::{EntryId, Value};
use crate::state::Writes;

/// Roughly the words of memory that are used before everything is forgotten.
const MOST_WORDS: usize = 500_000;
/// The calls that are kept for one history, since each is tried in turn.
const MOST_VARIANTS: usize = 16;

/// Stands for all that a run has learnt so far.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct History(usize);

#[derive(PartialEq, Eq, Hash)]
enum Event {
    /// By the address of the command with its arguments.
    Start(usize),
    Call,
    Choice(i64),
    Read(Written),
    Gave(Value),
}

/// A sheet and the index of its field.
type Field = (usize, usize);

/// What the draft's writes have for a field, as an index among all the values met.
type Written = Option<usize>;

#[derive(Clone, Copy)]
enum Access {
    Read(Field, Written),
    Write(Field, Written),
}

struct Shortcut {
    /// The first read of each field that it had not written, and then the last write of each.
    accesses: Vec<Access>,
    result: Dynamic,
    after: History,
}

/// A call that is running.
struct Open {
    history: History,
    level: usize,
    first_access: usize,
    disturbances: u64,
}

/// One run.
struct Trail {
    history: History,
    /// How many of the run's choices the history has in it.
    choices: usize,
    accesses: Vec<Access>,
    /// The fields that have been looked up since they last changed.
    known: FxHashMap<Field, usize>,
    open: Vec<Open>,
    disturbances: u64,
    /// The result of the call that has just been skipped.
    recalled: Option<Dynamic>,
}

/// Holds for one query, whose sheets differ only by the draft's writes.
#[derive(Default)]
pub(super) struct Shortcuts {
    histories: FxHashMap<(History, Event), History>,
    /// By the history at the call.
    shortcuts: Vec<Vec<Shortcut>>,
    values: IndexSet<Value, FxBuildHasher>,
    words: usize,
    /// `None` where a run's history is not known.
    trail: Option<Trail>,
}

/// A call that may be skipped is written `leave__(enter__() ?? CALL)`.
pub(super) fn register(engine: &mut Engine, host: &Rc<Host>) {
    let (entering, leaving) = (host.clone(), host.clone());
    engine.register_fn("enter__", move |context: NativeCallContext<'_>| {
        let Stage { shortcuts, chance, draft, .. } = &mut *entering.stage.borrow_mut();
        if shortcuts.get_mut().enter(context.call_level(), chance, &mut draft.writes) {
            Dynamic::TRUE
        } else {
            Dynamic::UNIT
        }
    });
    engine.register_fn("leave__", move |context: NativeCallContext<'_>, result: Dynamic| {
        let Stage { shortcuts, chance, .. } = &mut *leaving.stage.borrow_mut();
        shortcuts.get_mut().leave(context.call_level(), chance, result)
    });
}

impl Shortcuts {
    pub(super) fn start(&mut self, command: usize) {
        if self.words > MOST_WORDS {
            *self = Self::default();
        }
        let history = self.after(History(usize::MAX), Event::Start(command));
        let (accesses, open) = (Vec::with_capacity(32), Vec::new());
        self.trail = Some(Trail {
            history,
            choices: 0,
            accesses,
            known: FxHashMap::default(),
            open,
            disturbances: 0,
            recalled: None,
        });
    }

    pub(super) fn stop(&mut self) {
        self.trail = None;
    }

    fn after(&mut self, history: History, event: Event) -> History {
        *self.histories.entry((history, event)).or_insert_with(|| {
            self.words += 20;
            self.shortcuts.push(Vec::new());
            History(self.shortcuts.len() - 1)
        })
    }

    /// Notes something that a shortcut could not repeat.
    pub(super) fn disturb(&mut self) {
        self.trail.iter_mut().for_each(|trail| trail.disturbances += 1);
    }

    fn written(&mut self, trail: &mut Trail, field: Field, writes: &Writes) -> Written {
        let value = writes.get(&field)?;
        Some(*trail.known.entry(field).or_insert_with(|| {
            self.values.get_index_of(value).unwrap_or_else(|| {
                self.words += value.weight();
                self.values.insert_full(value.clone()).0
            })
        }))
    }

    pub(super) fn read(&mut self, field: Field, writes: &Writes) {
        let Some(mut trail) = self.trail.take() else { return };
        let written = self.written(&mut trail, field, writes);
        trail.history = self.after(trail.history, Event::Read(written));
        trail.accesses.push(Access::Read(field, written));
        self.go_on(trail, 0);
    }

    pub(super) fn wrote(&mut self, field: Field, writes: &Writes) {
        let Some(mut trail) = self.trail.take() else { return };
        trail.known.remove(&field);
        let written = self.written(&mut trail, field, writes);
        trail.accesses.push(Access::Write(field, written));
        self.go_on(trail, 0);
    }

    fn go_on(&mut self, trail: Trail, words: usize) {
        self.words += words;
        self.trail = (self.words <= MOST_WORDS).then_some(trail);
    }

    /// Comes before a call, and gives whether to skip it. `level` is how deep in calls the script is.
    fn enter(&mut self, level: usize, chance: &Chance, writes: &mut Writes) -> bool {
        let Some(mut trail) = self.trail.take() else { return false };
        for choice in chance.choices_after(trail.choices) {
            trail.history = self.after(trail.history, Event::Choice(choice));
            trail.choices += 1;
        }
        trail.history = self.after(trail.history, Event::Call);
        let holds = |access: &Access| match access {
            Access::Read(field, written) => match trail.known.get(field) {
                Some(known) => *written == Some(*known),
                None => writes.get(field) == written.map(|index| &self.values[index]),
            },
            Access::Write(..) => true,
        };
        let found = self.shortcuts[trail.history.0].iter().rfind(|shortcut| shortcut.accesses.iter().all(holds));
        if let Some(shortcut) = found {
            for access in &shortcut.accesses {
                let Access::Write(field, written) = *access else { continue };
                trail.known.remove(&field);
                match written {
                    Some(index) => drop(writes.insert(field, self.values[index].clone())),
                    None => drop(writes.remove(&field)),
                }
            }
            if trail.open.iter().any(|open| open.disturbances == trail.disturbances + chance.uses()) {
                trail.accesses.extend_from_slice(&shortcut.accesses);
            }
            (trail.history, trail.recalled) = (shortcut.after, Some(shortcut.result.clone()));
        } else {
            let (first_access, disturbances) = (trail.accesses.len(), trail.disturbances + chance.uses());
            trail.open.push(Open { history: trail.history, level, first_access, disturbances });
        }
        self.trail = Some(trail);
        found.is_some()
    }

    /// Comes after a call, whether or not it was skipped, and gives its result.
    fn leave(&mut self, level: usize, chance: &Chance, result: Dynamic) -> Dynamic {
        let Some(mut trail) = self.trail.take() else { return result };
        if let Some(recalled) = trail.recalled.take() {
            self.trail = Some(trail);
            return recalled;
        }
        // A deeper call is still open if one of Rhai's functions has swallowed its error.
        let Some(open) = trail.open.pop().filter(|open| open.level == level) else { return result };
        let words = (open.disturbances == trail.disturbances + chance.uses()).then(|| weight(&result)).flatten();
        if words.is_some() {
            let accesses = summary(trail.accesses.drain(open.first_access..));
            trail.accesses.extend_from_slice(&accesses);
            // The caller learns only the result, so calls that read differently can meet again.
            trail.history =
                simple(&result).map_or(trail.history, |result| self.after(open.history, Event::Gave(result)));
            self.words += 8 * accesses.len();
            let variants = &mut self.shortcuts[open.history.0];
            variants.drain(..variants.len().saturating_sub(MOST_VARIANTS - 1));
            variants.push(Shortcut { accesses, result: result.clone(), after: trail.history });
        }
        self.go_on(trail, words.unwrap_or(0));
        result
    }
}

fn summary(accesses: impl Iterator<Item = Access>) -> Vec<Access> {
    let (mut reads, mut writes) = (BTreeMap::new(), BTreeMap::new());
    for access in accesses {
        match access {
            Access::Read(field, _) if writes.contains_key(&field) => {}
            Access::Read(field, _) => _ = reads.insert(field, access),
            Access::Write(field, _) => _ = writes.insert(field, access),
        }
    }
    reads.into_values().chain(writes.into_values()).collect()
}

fn simple(result: &Dynamic) -> Option<Value> {
    (result.as_int().map(Value::Number).or_else(|_| result.as_bool().map(Value::Flag)).ok())
        .or_else(|| result.as_unit().ok().map(|()| Value::Nothing))
        .or_else(|| result.as_immutable_string_ref().ok().map(|text| Value::text(text.as_str())))
}

/// Roughly how many words of memory a result takes; `None` if a part of it belongs to one run.
fn weight(result: &Dynamic) -> Option<usize> {
    if let Ok(items) = result.as_array_ref() {
        items.iter().map(weight).chain([Some(4)]).sum()
    } else if let Ok(fields) = result.as_map_ref() {
        fields.iter().map(|(name, field)| Some(8 + name.len() / 8 + weight(field)?)).chain([Some(50)]).sum()
    } else if let Ok(text) = result.as_immutable_string_ref() {
        Some(6 + text.len() / 8)
    } else {
        let is_plain = result.is_unit() || result.is_int() || result.is_bool() || result.is_float();
        (is_plain || result.is::<EntryId>() || result.is::<SheetHandle>()).then_some(4)
    }
}
