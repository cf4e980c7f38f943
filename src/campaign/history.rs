//! Undo and redo. Saved steps are shared by every terminal and outlast the program. What happened
//! to a stand-in or to a seat of its own is kept beside them in memory, so that a later run has nothing to trip on.

use super::{Campaign, STEPS_IN_MEMORY, Step};
use crate::diagnostic::Result;
use crate::state::State;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

/// How many steps of each sort are in effect.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub saved: i64,
    pub stand_in: usize,
}

pub(super) struct StandInStep {
    step: Step,
    /// How many saved steps were in effect after its line.
    after: i64,
    /// Whether the last of those is the rest of the same line.
    is_shared: bool,
}

impl Campaign {
    pub(super) fn position(&self) -> Position {
        let saved = Position { saved: self.head.done, stand_in: self.stand_in_done };
        self.unsaved.position.unwrap_or(saved)
    }

    pub(super) fn push_step(&mut self, mut step: Step) {
        let mut position = self.position();
        self.unsaved.branch.get_or_insert(position);
        let changed = step.changed.split_off_unsaved();
        let is_shared = !step.changed.is_empty();
        position.saved += i64::from(is_shared);
        if !changed.is_empty() {
            let step =
                Step { line: step.line.clone(), changed, concealed: step.concealed.clone(), is_secret: step.is_secret };
            self.unsaved.stand_in_steps.push(StandInStep { step, after: position.saved, is_shared });
            position.stand_in += 1;
        }
        self.unsaved.steps.extend(is_shared.then_some(step));
        self.unsaved.position = Some(position);
    }

    pub(super) fn keep_stand_in_steps(
        &mut self,
        branch: Option<Position>,
        steps: Vec<StandInStep>,
        position: Position,
    ) {
        let kept = &mut self.stand_in_steps;
        kept.truncate(branch.map_or(usize::MAX, |branch| branch.stand_in));
        kept.extend(steps);
        let forgotten = kept.drain(..kept.len().saturating_sub(STEPS_IN_MEMORY)).len();
        self.stand_in_done = position.stand_in - forgotten;
    }

    /// Undoes or redoes one line, and gives it with its changes as they were just applied; `None`
    /// if there is no such line. The running line must have made no changes of its own.
    pub fn travel(&mut self, direction: Direction, state: &mut State) -> Result<Option<Step>> {
        let mut position = self.line.travelled_to.unwrap_or_else(|| self.position());
        let is_undo = direction == Direction::Undo;
        let (number, index) = match direction {
            Direction::Undo => (position.saved, position.stand_in.wrapping_sub(1)),
            Direction::Redo => (position.saved + 1, position.stand_in),
        };
        let saved = self.store.steps(number..=number)?.pop();
        let (saved, own) = match (saved, self.stand_in_steps.get(index)) {
            (Some(saved), Some(own)) if own.is_shared && own.after == number => (Some(saved), Some(own)),
            (Some(_), Some(own)) if (own.after >= number) == is_undo => (None, Some(own)),
            (Some(saved), _) => (Some(saved), None),
            (None, own) => (None, own),
        };
        let stride = |step_is_taken: bool| i8::from(step_is_taken) * if is_undo { -1 } else { 1 };
        position.saved += i64::from(stride(saved.is_some()));
        position.stand_in = position.stand_in.saturating_add_signed(stride(own.is_some()).into());
        let whole = saved.into_iter().chain(own.map(|own| own.step.clone())).reduce(|mut saved, own| {
            saved.changed.sheets.extend(own.changed.sheets);
            saved.changed.own_seat = own.changed.own_seat;
            saved
        });
        let Some(mut step) = whole else { return Ok(None) };
        if is_undo {
            step.changed = step.changed.reversed();
        }
        step.changed.apply(state);
        if let Some(setup) = &step.changed.setup {
            self.read_layers(setup.to.layers.iter().filter(|path| !setup.from.layers.contains(path)))?;
        }
        self.line.is_secret |= step.is_secret;
        (self.line.baseline, self.line.travelled_to) = (Some(state.clone()), Some(position));
        Ok(Some(step))
    }
}
