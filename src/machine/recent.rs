//! The results of recent calls that only looked at sheets, such as "who is still standing?". A simulated
//! fight asks that several times a turn, and the answer seldom changes.
//!
//! A call qualifies by running from start to end in `hurry.rs`, whose steps change nothing outside their frames.

use smallvec::SmallVec;

use crate::compile::Value;

const MOST_RESULTS: usize = 8;
/// A call of fewer steps is as quick to run as to look up.
const FEW_STEPS: i64 = 30;
/// A function that has not qualified so many times running is left alone.
const MOST_MISSES: u8 = 8;

/// A set of fields. Several may share a bit, which only forgets a result sooner.
#[derive(Clone, Copy, Default)]
pub(super) struct FieldSet(u64);

impl FieldSet {
    pub const ALL: Self = Self(u64::MAX);
    /// In every result's set, so that `ALL` reaches those that read no field.
    const BASE: Self = Self(1 << 63);

    pub fn only(field: usize) -> Self {
        Self(1 << (field % 63))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// A call, by the address of its command's context, its function and its arguments.
#[derive(PartialEq)]
struct Call(usize, u32, SmallVec<Value, 2>);

struct Running {
    call: Call,
    /// How many frames there were before its own, the fuel, and what had been read.
    depth: usize,
    fuel: i64,
    earlier_reads: FieldSet,
}

#[derive(Default)]
pub(super) struct RecentCalls {
    results: Vec<(Call, FieldSet, Value)>,
    running: Vec<Running>,
    /// For each function.
    misses: Vec<u8>,
    /// What the innermost running call has read.
    pub reads: FieldSet,
}

impl RecentCalls {
    #[inline(always)]
    pub fn is_worth_a_look(&self, unit: u32) -> bool {
        self.misses.get(unit as usize) != Some(&MOST_MISSES)
    }

    /// The result, if it is known and read none of the `changed` fields. Otherwise the call is watched as it runs.
    pub fn look_up(
        &mut self,
        (context, unit, arguments): (usize, u32, &[Value]),
        changed: FieldSet,
        (depth, fuel): (usize, i64),
    ) -> Option<&Value> {
        if !changed.is_empty() {
            self.results.retain(|(_, reads, _)| reads.0 & changed.0 == 0);
        }
        let is_same = |(call, ..): &(Call, _, _)| call.1 == unit && call.0 == context && call.2[..] == *arguments;
        if let Some((_, reads, result)) = self.results.iter().find(|known| is_same(known)) {
            self.reads.add(*reads);
            return Some(result);
        }
        self.misses.resize(self.misses.len().max(unit as usize + 1), 0);
        self.misses[unit as usize] += 1;
        let is_simple = |value: &Value| {
            matches!(value, Value::Flag(_) | Value::Number(_) | Value::Sheet(_) | Value::Entry(_))
                || value.as_text().is_some_and(|text| text.len() < 64)
        };
        if arguments.iter().all(is_simple) {
            let (call, earlier_reads) = (Call(context, unit, arguments.into()), self.reads);
            self.running.push(Running { call, depth, fuel, earlier_reads });
            self.reads = FieldSet::BASE;
        }
        None
    }

    #[inline(always)]
    pub fn is_watching(&self, depth: usize) -> bool {
        self.running.last().is_some_and(|running| running.depth == depth)
    }

    /// The call that is being watched has given `result`.
    pub fn finish(&mut self, result: &Value, fuel: i64) {
        let Some(running) = self.running.pop() else { return };
        if running.fuel - fuel >= FEW_STEPS {
            self.misses[running.call.1 as usize] = 0;
            self.results.truncate(MOST_RESULTS - 1);
            self.results.insert(0, (running.call, self.reads, result.clone()));
        }
        self.reads.add(running.earlier_reads);
    }

    /// A step may change something, so no call that is running qualifies.
    #[inline(always)]
    pub fn stop_watching(&mut self) {
        if !self.running.is_empty() {
            self.running.clear();
        }
    }

    pub fn clear(&mut self) {
        self.results.clear();
        self.misses.clear();
    }
}
