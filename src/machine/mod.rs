//! Runs compiled scripts, for play, sampling and exact odds alike. Everything that a run has is plain
//! data, so it can pause at a question, fork at a throw, and be compared with another run.

mod calls;
mod convert;
mod execute;
mod fields;
mod hurry;
mod limits;
mod parts;
mod primitives;
mod question;
mod recent;
mod run;
mod sheets;
mod stored;
mod summaries;
mod task;

use std::sync::Arc;

use ecow::EcoString;
use rustc_hash::FxHashMap;

pub use question::{Assumption, Pending, Player, Question, Said};
pub use run::{AsidePlace, Run};
pub use stored::Stored;
pub use summaries::{Outcomes, Wanted};
pub use task::{Call, Executor, Task};

use crate::compile::Value;
use crate::state::World;
use crate::syntax::dice::Notation;
use limits::Meter;
use sheets::Sheets;

#[derive(Default)]
pub struct Machine {
    pub run: Run,
    pub record: Record,
    /// Whether a question waits for an answer, and does not take its default.
    pub pauses: bool,
    /// Whether the end of each aside stops the run.
    pub stops_at_asides: bool,
    /// Grows whenever a run changes a field, a deck or a shared variable.
    pub effects: u64,
    /// A write to a cell from here on is no effect, since the aside that is being followed made it.
    pub own_cells: usize,
    /// The answer to the question that the run paused at.
    answer: Option<usize>,
    sheets: Sheets,
    summaries: summaries::Summaries,
    recent: recent::RecentCalls,
    meter: Meter,
    notations: FxHashMap<EcoString, Arc<Notation>>,
}

/// What a run has to tell, apart from its result and its writes.
#[derive(Default)]
pub struct Record {
    pub said: Vec<Said>,
    /// Each default that was taken. Where no dice are shown, only a few for each parameter.
    pub assumed: Vec<Assumption>,
    pub checkpoint: bool,
    /// By sheet and field.
    pub concealed: Vec<(usize, usize)>,
    /// The bytes that have been said.
    output: usize,
}

/// Why the machine is not running.
pub enum Stop {
    Returned(Value),
    /// It goes on once it has been given an answer.
    Asking(Box<Pending>),
    AsideEnded,
    /// Odds have come to a call that is worth a summary. It goes on whether or not it is given one.
    Summarising(Box<Wanted>),
}

impl Machine {
    /// Forgets every run, and starts from these sheets.
    pub fn reset(&mut self, world: World) {
        self.sheets.reset(world);
        self.run.clear();
        self.summaries = Default::default();
        self.recent.clear();
        (self.record, self.pauses, self.stops_at_asides, self.answer) = (Record::default(), false, false, None);
    }

    /// Answers the question that the run paused at, by the index of an option.
    pub fn answer(&mut self, option: usize) {
        self.answer = Some(option);
    }

    /// Goes on with another run in the same world.
    pub fn switch_to(&mut self, run: Run) {
        self.run = run;
        self.sheets.find_writes(&self.run.writes);
        self.meter.restart();
    }

    /// Puts every sheet back as the world has it.
    pub fn forget_sheets(&mut self) {
        self.run.forget_sheets();
        self.sheets.find_writes(&[]);
    }

    /// The steps that all its runs have taken.
    pub fn steps(&self) -> u64 {
        self.meter.spent()
    }
}

const _: fn() = || {
    fn is_send<T: Send>() {}
    is_send::<Machine>();
};
