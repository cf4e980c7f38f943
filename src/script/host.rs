//! What the sandbox and the primitives share. Rhai's own limits do not bound time or memory, and a
//! script can swallow their errors, so the host keeps its own count and its own reason to stop.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use rhai::{Dynamic, EvalAltResult, Position};

use super::assemble::{Chains, Generated};
use super::stack::with_stack;
use super::{Stage, errors, heap};
use crate::syntax::{Limit, Problem, Result};

pub(super) type Scripted<T> = Result<T, Box<EvalAltResult>>;

/// How often the clock is read.
const STEPS_BETWEEN_CHECKS: usize = 128;
/// No few steps take this long. A longer gap is a player thinking, or a sleeping machine.
const LONGEST_GAP: Duration = Duration::from_millis(80);

pub(super) struct Host {
    pub stage: RefCell<Stage>,
    pub chains: RefCell<Chains>,
    steps: Cell<usize>,
    /// Why the script must stop. Once set, every further step fails.
    stopped: RefCell<Option<Problem>>,
    /// The step at which the clock and the reason to stop are next looked at.
    next_check: Cell<usize>,
    /// The size of the heap past which the script has used too much.
    fullest_heap: Cell<isize>,
    /// When the clock was last read, and the time used until then.
    clock: Cell<Option<(Instant, Duration)>>,
}

impl Host {
    pub fn new(stage: Stage) -> Self {
        Self {
            stage: RefCell::new(stage),
            chains: RefCell::default(),
            steps: Cell::new(0),
            stopped: RefCell::new(None),
            next_check: Cell::new(0),
            fullest_heap: Cell::new(0),
            clock: Cell::new(None),
        }
    }

    pub fn steps(&self) -> usize {
        self.steps.get()
    }

    fn stop(&self, problem: Problem) -> Box<EvalAltResult> {
        self.stopped.borrow_mut().get_or_insert(problem);
        self.next_check.set(0);
        EvalAltResult::ErrorRuntime(Dynamic::UNIT, Position::NONE).into()
    }

    /// Runs a primitive. Tables of probabilities that it works out are not the script's memory.
    #[inline]
    pub fn with<T>(&self, primitive: impl FnOnce(&mut Stage) -> Result<T>) -> Scripted<T> {
        let mut stage = self.stage.borrow_mut();
        let (work, heap) = (stage.chance.work(), heap::in_use());
        let result = primitive(&mut stage);
        if stage.chance.work() > work + 1_000 {
            self.fullest_heap.set(self.fullest_heap.get() + (heap::in_use() - heap).max(0));
            self.skip_time();
        }
        result.map_err(|problem| self.stop(problem))
    }

    /// Leaves the time since the clock was last read out of the script's account.
    pub fn skip_time(&self) {
        self.clock.set(self.clock.get().map(|(_, used)| (Instant::now(), used)));
    }

    #[inline]
    pub fn step(&self) -> Option<Dynamic> {
        self.steps.set(self.steps.get() + 1);
        let is_fine = self.steps.get() < self.next_check.get() && heap::in_use() <= self.fullest_heap.get();
        if is_fine { None } else { self.check() }
    }

    #[cold]
    fn check(&self) -> Option<Dynamic> {
        let now = Instant::now();
        let used = self.clock.get().map_or(Duration::ZERO, |(then, used)| used + (now - then).min(LONGEST_GAP));
        self.clock.set(Some((now, used)));
        self.next_check.set(self.steps.get() + STEPS_BETWEEN_CHECKS);
        let memory = Limit::ScriptMemory.most().saturating_add_signed(heap::in_use() - self.fullest_heap.get());
        let checked = (Limit::ScriptMemory.allow(memory))
            .and_then(|()| {
                Limit::ScriptSteps.allow(self.steps.get()).map_err(|problem| problem.helped("a loop may never end"))
            })
            .and_then(|()| Limit::ScriptTime.allow(used.as_millis() as usize));
        _ = checked.map_err(|problem| self.stop(problem));
        self.stopped.borrow().as_ref()?;
        self.next_check.set(0);
        Some(Dynamic::UNIT)
    }

    /// Runs a script from a fresh count, and gives the host's reason over whatever Rhai reports.
    pub fn run<T>(&self, generated: &Generated, is_shallow: bool, script: impl FnOnce() -> Scripted<T>) -> Result<T> {
        self.steps.set(0);
        self.clock.set(None);
        self.next_check.set(STEPS_BETWEEN_CHECKS);
        self.fullest_heap.set(heap::in_use() + Limit::ScriptMemory.most() as isize);
        match (with_stack(is_shallow, script), self.stopped.take()) {
            (Ok(result), None) => Ok(result),
            (Ok(_), Some(problem)) => Err(problem),
            (Err(error), own) => Err(errors::running(&error, own, generated)),
        }
    }
}
