//! Whoever acts belongs to a seat. The shell's is saved with the campaign; an open prompt has its own.

use std::sync::Arc;

use super::{Setup, State};
use crate::diagnostic::Name;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Seat {
    pub game: Option<Name>,
    pub character: Option<Name>,
}

impl Setup {
    pub fn seat(&self) -> Seat {
        Seat { game: self.game.clone(), character: self.character.clone() }
    }

    pub fn with_seat(self, Seat { game, character }: Seat) -> Self {
        Self { game, character, ..self }
    }
}

impl State {
    pub fn new(has_own_seat: bool) -> Self {
        Self { saved_seat: has_own_seat.then(Seat::default), ..Self::default() }
    }

    pub fn sit(&mut self, seat: Seat) {
        if self.setup.seat() != seat {
            self.setup = Arc::new((*self.setup).clone().with_seat(seat));
        }
    }

    /// Makes this terminal's seat like the saved one, and gives it.
    pub fn take_saved_seat(&mut self) -> Seat {
        self.saved_seat.clone().into_iter().for_each(|seat| self.sit(seat));
        self.setup.seat()
    }

    /// Changes both this terminal's seat and the saved one.
    pub fn change_seats(&mut self, change: impl Fn(&mut Seat)) {
        let mut own = self.setup.seat();
        self.saved_seat.iter_mut().chain([&mut own]).for_each(change);
        self.sit(own);
    }

    /// The set-up as the campaign saves it.
    pub fn saved_setup(&self) -> Arc<Setup> {
        let with_seat = |seat| Arc::new((*self.setup).clone().with_seat(seat));
        self.saved_seat.clone().map_or_else(|| self.setup.clone(), with_seat)
    }

    /// Takes a set-up from the campaign, and stays in a seat of its own.
    pub fn set_saved_setup(&mut self, setup: Arc<Setup>) {
        let own = std::mem::replace(&mut self.setup, setup).seat();
        if let Some(saved) = &mut self.saved_seat {
            *saved = self.setup.seat();
            self.sit(own);
        }
    }
}
