//! Runs the `test` blocks of a rules file.

use std::sync::Arc;

use super::query::Asked;
use super::{Block, Interpreter, Report};
use crate::diagnostic::{Cause, Name, Problem, Result, RulesMistake, Span};
use crate::load::LoadedRules;

use crate::compile::Expression;
use crate::odds::evaluate;
use crate::rulebook::{Fields, Value};
use crate::state::{Setup, State};
use crate::syntax::command::{Statement, parse_line};
use crate::syntax::rules::{Expectation, Figure, Test, TestStep};

/// The last line of a test, and what came of it.
struct Played {
    statements: Vec<Statement>,
    result: Result<Vec<Report>>,
    /// Whether an expectation has accounted for a failure.
    is_expected: bool,
}

impl Interpreter {
    /// An empty table with these rules, fixed dice, no files and nobody to ask.
    pub(super) fn scratch(&self, loaded_rules: &Arc<LoadedRules>, game: Option<&Name>) -> Self {
        let setup = Setup { game: game.cloned(), settings: loaded_rules.settings.clone(), ..Setup::default() };
        let state = State { setup: Arc::new(setup), ..State::default() };
        let mut scratch = Self::new(self.verbs, crate::chance::Random::seeded(0));
        (scratch.state, scratch.loaded_rules) = (state, loaded_rules.clone());
        (scratch.threads, scratch.watcher, scratch.is_testing) = (self.threads, self.watcher.clone(), true);
        scratch
    }

    pub(super) fn run_test(mut self, test: &Test) -> Result<()> {
        if !test.steps.iter().any(|step| matches!(step, TestStep::Expect(..))) {
            return Err(Problem::from(RulesMistake::TestExpectsNothing)
                .at(&test.name.span)
                .helped("add a line such as `expect total == 7`"));
        }
        let mut last: Option<Played> = None;
        let unexpected_failure = |played: Option<Played>| {
            played.filter(|played| !played.is_expected).map_or(Ok(()), |played| played.result.map(drop))
        };
        let ran = test.steps.iter().try_for_each(|step| match step {
            TestStep::Play(line) => {
                unexpected_failure(last.take())?;
                let statements = parse_line(line)?;
                last = Some(Played { result: self.transact(&statements), statements, is_expected: false });
                Ok(())
            }
            TestStep::Expect(expectation, span) => {
                let played = last.get_or_insert_with(|| Played {
                    statements: Vec::new(),
                    result: Ok(Vec::new()),
                    is_expected: false,
                });
                self.expect(expectation, played).map_err(|problem| problem.at(span))
            }
        });
        ran.and_then(|()| unexpected_failure(last)).map_err(|problem| problem.beside(&test.name.span, "in this test"))
    }

    fn expect(&mut self, expectation: &Expectation, played: &mut Played) -> Result<()> {
        let contains = |text: &str, words: &str| text.to_lowercase().contains(&words.to_lowercase());
        if let Expectation::Fails { refused, words } = expectation {
            played.is_expected = true;
            let wanted = format!(
                "{}{}",
                if *refused { "a refusal" } else { "an error" },
                if words.is_empty() { String::new() } else { format!(" that says \"{words}\"") }
            );
            return match &played.result {
                Err(problem)
                    if matches!(problem.cause(), Cause::Refused(_)) == *refused
                        && contains(&problem.to_string(), words) =>
                {
                    Ok(())
                }
                Err(problem) => Err(Problem::unexpected(
                    wanted,
                    format!(
                        "{}: {}",
                        if matches!(problem.cause(), Cause::Refused(_)) { "the refusal" } else { "the error" },
                        problem.cause()
                    ),
                )),
                Ok(_) => Err(Problem::unexpected(wanted, "that the line worked")),
            };
        }
        let reports = match &played.result {
            Err(problem) if !played.is_expected => return Err(problem.clone()),
            result => result.as_deref().unwrap_or_default(),
        };
        match expectation {
            Expectation::Says(words) => {
                let said = reports.iter().flat_map(narration).collect::<Vec<_>>().join(" / ");
                contains(&said, words)
                    .then_some(())
                    .ok_or_else(|| Problem::unexpected(format!("the words \"{words}\""), format!("\"{said}\"")))
            }
            Expectation::Holds(text) => match reports.last() {
                Some(Report::Played(crate::play::Outcome { facts, .. }) | Report::Page(super::Page { facts, .. })) => {
                    self.expect_true(text, facts)
                }
                _ => self.expect_true(text, &Fields::new()),
            },
            Expectation::Figure { mean, expression, figure } => {
                self.expect_figure(&played.statements, *mean, expression, figure)
            }
            Expectation::Fails { .. } => Ok(()),
        }
    }

    fn expect_true(&mut self, text: &Span, facts: &Fields) -> Result<()> {
        let expression = Expression::new(text, &self.context_in_use()?, &self.state.world)?;
        match evaluate(&expression, facts, &self.state.world, &mut self.machine)? {
            Value::Flag(true) => Ok(()),
            Value::Flag(false) => {
                let shown: Vec<String> = facts.iter().map(|(name, value)| format!("{name}: {value}")).collect();
                let problem = Problem::from(RulesMistake::ExpectationNotMet);
                Err(if shown.is_empty() {
                    problem
                } else {
                    problem.helped(format!("the facts are {}", shown.join("; ")))
                })
            }
            other => Err(Problem::unexpected("a condition, which is true or false", format!("`{other}`"))),
        }
    }

    fn expect_figure(
        &mut self,
        statements: &[Statement],
        mean: bool,
        expression: &Span,
        figure: &Figure,
    ) -> Result<()> {
        let no_query =
            || Problem::from(RulesMistake::FigureWithoutOdds).helped("put a line such as `> odds 2d6` above this one");
        let (first, rest) =
            statements.split_first().filter(|(first, _)| first.tokens[0].is("odds")).ok_or_else(no_query)?;
        let request = self.request(first, rest)?;
        let mut asked = Asked::new(&request, request.tokens)?;
        asked.measures = vec![expression.clone()];
        let odds = self.odds(&asked, None)?;
        let [case] = &odds.cases[..] else {
            return Err(Problem::from(RulesMistake::FigureOfSweep).helped("ask about one case at a time"));
        };
        let tally = &case.answer.tallies[0];
        let (found, variance) = match tally.mean().zip(tally.spread()) {
            Some((found, spread)) if mean => (found, spread * spread),
            _ if !mean && tally.is_yes_or_no() => (tally.chance_of(&Value::Flag(true)), 0.25),
            _ => {
                let problem = match mean {
                    true => Problem::from(RulesMistake::MeanOfOther { expression: expression.text().to_string() }),
                    false => Problem::from(RulesMistake::ChanceOfOther { expression: expression.text().to_string() }),
                };
                return Err(problem);
            }
        };
        // Twice the 95% margin, so that a sampled answer hardly ever fails by luck.
        if (found - figure.value).abs() <= figure.tolerance + 2.0 * case.answer.method.margin(variance) {
            return Ok(());
        }
        let shown = |number: f64| if mean { format!("{number:.6}") } else { format!("{:.4}%", 100.0 * number) };
        Err(Problem::unexpected(shown(figure.value), shown(found)))
    }
}

fn narration(report: &Report) -> Vec<String> {
    match report {
        Report::Played(outcome) => outcome.said.iter().map(|said| said.text.clone()).collect(),
        Report::Page(page) => {
            let text = |block: &Block| match block {
                Block::Title(text)
                | Block::Section(text)
                | Block::Heading(text)
                | Block::Text(text)
                | Block::Code(text) => text.clone(),
                Block::List(items) => items.join(" / "),
                Block::Played(_) | Block::Chart(..) => String::new(),
                Block::Grid { rows, .. } => rows.iter().map(|row| row.join(" ")).collect::<Vec<_>>().join(" / "),
            };
            page.blocks.iter().map(text).collect()
        }
        _ => Vec::new(),
    }
}
