//! Lines that stop at a question and hand control back, so that other lines can be played meanwhile.

use std::sync::Arc;

use super::replay::{Replay, Reply, Shown, overtaken};
use super::{Interpreter, Report};
use crate::chance::Random;
use crate::diagnostic::{Result, Span};
use crate::machine::Question;
use crate::state::Seat;
use crate::syntax::command::{Statement, parse_line};

/// A line that waits for an answer, and has changed nothing so far. Dropping it cancels the line.
#[must_use]
pub struct Pause {
    line: Line,
    shown: Shown,
    /// The rest of the file, if the line is one of those that `run` plays.
    later: Option<Span>,
    /// Whose line it is, and in which campaign.
    table: (Seat, Option<String>),
}

/// What a [`Pause`] waits for.
pub enum Waiting<'pause> {
    /// A [`Reply::Choice`].
    Choice(Question<'pause>),
    /// A [`Reply::Faces`] for the throw that is described, while dice are manual. If the last faces
    /// would not do, a line that says why comes first.
    Faces(&'pause str),
}

struct Line {
    statements: Vec<Statement>,
    replay: Arc<Replay>,
    dice: Random,
    /// The dice that the interpreter goes on with meanwhile, so that those shown never come again.
    spare_dice: Random,
}

impl Pause {
    /// What the player is being asked.
    pub fn waiting(&self) -> Waiting<'_> {
        match &self.shown {
            Shown::Question { prompt, options, default, dice, said } => {
                Waiting::Choice(Question { prompt, options, default: *default, dice, said })
            }
            Shown::Throw(throw) => Waiting::Faces(throw),
        }
    }
}

impl Interpreter {
    /// Like [`run_reporting`](Self::run_reporting), but gives a [`Pause`] where a rule asks something.
    ///
    /// ```
    /// use spellwright::{Interpreter, Reply, Waiting};
    ///
    /// let (mut table, mut reports) = (Interpreter::builder().build(), Vec::new());
    /// let mut paused = table.start("cast frog conjuration", &mut |report| reports.push(report))?;
    /// while let Some(pause) = paused {
    ///     let Waiting::Choice(question) = pause.waiting() else { unreachable!() };
    ///     let reply = Reply::Choice(question.default);
    ///     paused = table.resume(pause, reply, &mut |report| reports.push(report))?;
    /// }
    /// assert_eq!(reports.len(), 1);
    /// # Ok::<(), spellwright::Problem>(())
    /// ```
    pub fn start(&mut self, line: &str, report: &mut dyn FnMut(Report)) -> Result<Option<Pause>> {
        let statements = parse_line(&Span::typed(line))?;
        self.catch_up()?;
        match self.text_to_run(&statements)? {
            Some(file) => self.go_on(None, Some(file), report),
            None => self.go_on(Some(self.begin(statements)), None, report),
        }
    }

    /// Goes on with a paused line, on the sheets as they are now. A reply that does not fit gives the pause back.
    ///
    /// The line fails if someone else is acting, or if what was played meanwhile changes its dice or questions.
    pub fn resume(&mut self, pause: Pause, reply: Reply, report: &mut dyn FnMut(Report)) -> Result<Option<Pause>> {
        if !pause.shown.takes(&reply) {
            return Ok(Some(pause));
        }
        let Pause { line, shown, later, table } = pause;
        line.replay.add(shown, reply);
        self.catch_up()?;
        if table != self.table() {
            return Err(overtaken());
        }
        self.go_on(Some(line), later, report)
    }

    fn table(&self) -> (Seat, Option<String>) {
        (self.state.setup.seat(), self.campaign_name())
    }

    fn begin(&self, statements: Vec<Statement>) -> Line {
        let dice = self.random.clone();
        Line { statements, replay: Arc::default(), spare_dice: dice.stream(u64::MAX), dice }
    }

    fn go_on(
        &mut self,
        mut next: Option<Line>,
        mut later: Option<Span>,
        report: &mut dyn FnMut(Report),
    ) -> Result<Option<Pause>> {
        loop {
            if let Some(line) = next.take() {
                let result = self.try_line(&line);
                if let Some(shown) = line.replay.take_unanswered() {
                    return Ok(Some(Pause { line, shown, later, table: self.table() }));
                }
                result?.into_iter().for_each(&mut *report);
            }
            let Some(text) = later.as_ref().and_then(|rest| rest.lines().next()) else { return Ok(None) };
            later = later.filter(|rest| text.end < rest.end).map(|rest| rest.at(text.end + 1..rest.end));
            let statements = parse_line(&text)?;
            if !statements.is_empty() {
                report(Report::Echo(text.text().trim().to_owned()));
                self.catch_up()?;
                next = Some(self.begin(statements));
            }
        }
    }

    /// With nothing rolled meanwhile, a seed gives the dice that it gives without any pause.
    fn try_line(&mut self, line: &Line) -> Result<Vec<Report>> {
        let others = std::mem::replace(&mut self.random, line.dice.clone());
        let result = self.transact_asking(&line.statements, Some(line.replay.clone()));
        let is_first_try = others == line.dice;
        if is_first_try && line.replay.is_waiting() {
            self.random = line.spare_dice.clone();
        } else if !is_first_try && (result.is_err() || others != line.spare_dice) {
            self.random = others;
        }
        result
    }
}
