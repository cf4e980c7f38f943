//! Opening and closing the campaign.

use super::Interpreter;
use crate::syntax::Result;

impl Interpreter {
    /// Reads the campaign now, rather than at the first line, and leaves a notice of whatever no
    /// longer fits the rules of the game in use.
    pub fn open(&mut self) -> Result<()> {
        self.catch_up()?;
        self.state.setup.game.iter().for_each(|game| self.misfits.watch(game));
        self.transact_as_known(&[]).map(drop)
    }

    /// Waits until the campaign's file alone is whole and on the disk. Dropping the interpreter does
    /// the same, but cannot say that it failed.
    ///
    /// A seat of its own becomes the saved one, unless another terminal has chosen since.
    pub fn close(mut self) -> Result<()> {
        self.leave_campaign()
    }

    /// Closes the campaign, and leaves the memory to the end of the process, which is quicker.
    #[cfg(feature = "cli")]
    pub(crate) fn exit(mut self) -> Result<()> {
        let closed = self.leave_campaign();
        std::mem::forget((self.machine, self.shelf));
        closed
    }

    fn leave_campaign(&mut self) -> Result<()> {
        let seat = self.state.setup.seat();
        let has_moved = self.state.saved_seat.is_some() && self.opened_at.as_ref().is_some_and(|first| *first != seat);
        let saved =
            self.opened_at.take().filter(|_| has_moved).map(|first| self.campaign.save_seat(&mut self.state, &first));
        self.campaign.close().and(saved.unwrap_or(Ok(())))
    }
}
