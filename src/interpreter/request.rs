//! Reads statements in the interpreter's own scope, and runs what they ask for.

use super::{Interpreter, Report};
use crate::diagnostic::{Cause, LineMistake, Problem, Result};
use crate::line::Meaning;
pub(super) use crate::line::{Request, Scope};
use crate::play::Outcome;
use crate::syntax::command::Statement;

impl Interpreter {
    pub(super) fn scope(&self) -> Scope<'_> {
        Scope::new(&self.verbs.signatures, &self.loaded_rules, &self.state)
    }

    pub(super) fn request<'line>(
        &self,
        statement: &'line Statement,
        rest: &'line [Statement],
    ) -> Result<Request<'line>> {
        self.scope().request(statement, rest)
    }

    /// Runs a request, and hands over each report with the request as it was played.
    pub(super) fn run_request(
        &mut self,
        request: &Request<'_>,
        done: &mut dyn FnMut(&Self, &Request<'_>, Report),
    ) -> Result<()> {
        if request.secret.is_some() {
            self.campaign.keep_secret();
        }
        if request.is_for_everyone {
            return self.run_for_everyone(request, done);
        }
        self.run_once(request).map(|report| done(self, request, report))
    }

    fn run_once(&mut self, request: &Request<'_>) -> Result<Report> {
        match request.meaning {
            Meaning::BuiltIn(signature) => (self.verbs.of(signature).run)(self, request),
            _ => self.play(request),
        }
    }

    /// Whom the rules refuse is passed over, unless that is everyone.
    fn run_for_everyone(
        &mut self,
        request: &Request<'_>,
        done: &mut dyn FnMut(&Self, &Request<'_>, Report),
    ) -> Result<()> {
        let placed = |problem: Problem| request.actor_words.iter().fold(problem, Problem::at);
        let is_for_one = request.readable_form().is_some_and(|form| !form.is_for_actor());
        if is_for_one || request.rolled.is_some() {
            let what = if is_for_one { "this command" } else { "`rolled`" };
            return Err(placed(Problem::from(LineMistake::NotForEveryone { what: what.to_string() })));
        }
        let rules = self.rules_for(request)?;
        let is_players =
            |sheet: &crate::state::Sheet| rules.sheets.keys().take(1).any(|kind| sheet.is_of(&rules.game, kind));
        let party: Vec<_> =
            self.state.world.characters().filter(|(_, sheet)| is_players(sheet)).map(|(index, _)| index).collect();
        let mut refusals = Vec::new();
        for &actor in &party {
            let own = Request { actor: Some(actor), is_for_everyone: false, ..request.clone() };
            let mut report = match self.run_once(&own) {
                Err(problem) if matches!(problem.cause(), Cause::Refused(_)) => {
                    let mut outcome = Outcome::default();
                    outcome.say(format!("{} is left out: {}", self.state.world[actor].name, problem.cause()));
                    refusals.push(problem);
                    Report::Played(outcome)
                }
                report => report?,
            };
            // Plain dice do not say whose they are.
            if let (Report::Played(outcome), Meaning::BuiltIn(_)) = (&mut report, request.meaning) {
                for throw in outcome.dice.iter_mut().take(1) {
                    throw.label = format!("{} {}", self.state.world[actor].name, throw.label).trim_end().to_owned();
                }
            }
            done(self, &own, report);
        }
        if refusals.len() < party.len() {
            return Ok(());
        }
        let nobody = Problem::from(LineMistake::NobodyPlays { game: rules.game.to_string() });
        Err(refusals
            .into_iter()
            .next()
            .unwrap_or_else(|| placed(nobody.helped(format!("make someone with `new {} NAME`", rules.game)))))
    }
}
