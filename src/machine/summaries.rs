//! What a function that throws dice can give, worked out once for its arguments and the fields that it
//! reads. A later call like it is then a single throw.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::execute::Place;
use super::run::Frame;
use super::{Executor, Machine, Run};
use crate::chance::exact::Distribution;
use crate::compile::{Call, FunctionId, Target, Value};
use crate::diagnostic::{OddsMistake, Problem, Result};

/// How many summaries one call may have, for different values of the fields that it reads.
const MOST_VARIANTS: usize = 8;
/// Arguments of more bytes than this take too long to compare.
const LARGE: usize = 4_000;

/// A call, by the address of its command, its function and its arguments.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Signature(usize, FunctionId, Vec<Value>);

struct Summary {
    /// The slots that it read, with their values.
    reads: Vec<(u32, Value)>,
    /// The results themselves if they are all numbers, and otherwise their indexes in `results`.
    chances: Distribution,
    results: Vec<Value>,
    has_thrown: bool,
}

#[derive(Default)]
pub(super) struct Summaries {
    /// For each of a program's functions, whether a throw has been seen inside it.
    throwers: Vec<bool>,
    /// `None` for a call that is being summarised, or that cannot be.
    known: FxHashMap<Signature, Option<Vec<Arc<Summary>>>>,
}

impl Summaries {
    #[inline]
    pub fn may_have(&self, unit: u32) -> bool {
        self.throwers.get(unit as usize) == Some(&true)
    }

    /// Notes that these frames are throwing. There are so many functions in their program.
    pub fn note_throw(&mut self, frames: &[Frame], functions: usize) {
        self.throwers.resize(self.throwers.len().max(functions), false);
        for frame in frames.iter().skip(1).filter(|frame| frame.function.index == 0) {
            self.throwers.get_mut(frame.function.unit as usize).into_iter().for_each(|throws| *throws = true);
        }
    }
}

/// A call whose summary is wanted, with a run of that call alone.
pub struct Wanted {
    signature: Signature,
    earlier: Vec<Arc<Summary>>,
    pub run: Run,
}

/// All that can come of a call.
#[derive(Default)]
pub struct Outcomes {
    pub results: Vec<(Value, f64)>,
    pub left_out: f64,
    pub has_thrown: bool,
}

pub(super) enum Recalled {
    Result(Value),
    Wanted(Box<Wanted>),
    /// The call has to be run.
    Nothing,
}

impl Executor<'_> {
    pub(super) fn recall(&mut self, place: Place<'_>, call: &Call) -> Result<Recalled> {
        let function = match (call.target, call.this) {
            (Target::Definition(unit), None) if self.machine.summaries.may_have(unit) => FunctionId::written(unit),
            _ => return Ok(Recalled::Nothing),
        };
        if self.is_unheard(call.purpose) || self.code(function)?.uses_this {
            return Ok(Recalled::Nothing);
        }
        let Machine { run, sheets, summaries, meter, .. } = &mut *self.machine;
        let arguments = &run.registers[place.base + usize::from(call.arguments)..][..call.count.into()];
        let bytes: usize = arguments.iter().map(|argument| argument.size().bytes).sum();
        if bytes > LARGE || arguments.iter().any(Value::is_loose) {
            return Ok(Recalled::Nothing);
        }
        let signature = Signature(std::ptr::from_ref(self.context).addr(), function, arguments.to_vec());
        meter.fuel -= 20 + bytes as i64 / 16;
        let known = summaries.known.entry(signature.clone()).or_insert(Some(Vec::new()));
        let Some(variants) = known else { return Ok(Recalled::Nothing) };
        let holds = |summary: &&Arc<Summary>| {
            summary.reads.iter().all(|(slot, value)| sheets.value(*slot, &run.writes) == value)
        };
        if let Some(summary) = variants.iter().find(holds).cloned() {
            if summary.has_thrown {
                self.throw()?;
            }
            let outcome = self.chance.enumerator().one_of(&summary.chances, summary.results.is_empty())?;
            return Ok(Recalled::Result(
                summary.results.get(outcome.in_case(0) as usize).cloned().unwrap_or(outcome.into()),
            ));
        }
        let mut reads = variants.iter().flat_map(|summary| &summary.reads);
        if variants.len() == MOST_VARIANTS || reads.any(|(slot, _)| sheets.value(*slot, &run.writes).is_loose()) {
            return Ok(Recalled::Nothing);
        }
        let frame = Frame { function, step: 0, base: 0, result: 0, this: None, is_narration: false };
        let writes = run.writes.iter().filter(|(_, value)| !value.is_loose()).cloned().collect();
        let run = Run { frames: vec![frame], registers: signature.2.clone(), writes, ..Run::default() };
        Ok(Recalled::Wanted(Box::new(Wanted { earlier: known.take().unwrap_or_default(), signature, run })))
    }
}

impl Run {
    /// Ends the run of a wanted call, holding its result and then whether it threw anything.
    pub fn end_call(&mut self, result: Value) -> Result<()> {
        let mut is_data = true;
        let mut note = |part: &Value| {
            is_data &= matches!(part, Value::Undecided(_) | Value::UndecidedFlag(_));
            None
        };
        super::run::rewritten(&result, &Value::is_loose, &mut note);
        self.held = vec![result, Value::Flag(self.has_thrown)];
        self.end_command();
        if is_data { Ok(()) } else { Err(Problem::from(OddsMistake::ResultOfOneRun)) }
    }
}

impl Machine {
    /// Starts noting which fields are read, and gives those that had been noted before.
    pub fn watch_reads(&mut self) -> Vec<u32> {
        self.sheets.take_reads()
    }

    /// Keeps the outcomes of a wanted call. Without them, the call is always run. `earlier_reads` is what `watch_reads` gave.
    pub fn remember(&mut self, wanted: Wanted, outcomes: Option<Outcomes>, earlier_reads: Vec<u32>) {
        let slots = self.sheets.take_reads();
        self.sheets.find_writes(&wanted.run.writes);
        let reads = slots.iter().map(|&slot| (slot, self.sheets.value(slot, &wanted.run.writes).clone())).collect();
        earlier_reads.into_iter().for_each(|slot| _ = self.sheets.value(slot, &[]));
        self.sheets.find_writes(&self.run.writes);
        let Some(Outcomes { results: outcomes, left_out, has_thrown }) = outcomes else { return };
        let number = |(result, chance): &(Value, f64)| {
            if let Value::Number(number) = result { Some((*number, *chance)) } else { None }
        };
        let (chances, results) = match outcomes.iter().map(number).collect() {
            Some(numbers) => (numbers, Vec::new()),
            None => outcomes.into_iter().zip(0..).map(|((result, chance), index)| ((index, chance), result)).unzip(),
        };
        let mut variants = wanted.earlier;
        variants.push(Arc::new(Summary { reads, chances: Distribution::new(chances, left_out), results, has_thrown }));
        self.summaries.known.insert(wanted.signature, Some(variants));
    }
}
