//! Reads `odds`, `simulate` and `compare`: the commands, the closing clauses and the sweeps.

use std::borrow::Cow;
use std::sync::Arc;

use super::request::Request;
use super::{Case, Export, Interpreter, Odds, Report};
use crate::compile::{Context, Expression};
use crate::diagnostic::{Limit, LineMistake, Name, OddsMistake, Problem, Result, Span};
use crate::line::{Clause, query_clauses};
use crate::load::{Loaded, LoadedRules, Package, SET_LAYER, loose_tables};
use crate::odds::{Answer, Effort, Query, Repeat};
use crate::play::Action;
use crate::rulebook::{Purpose, Value};
use crate::syntax::command::{Statement, Token, TokenKind, covered, parse_line, split_expressions};
use crate::syntax::parse_integer;

/// Seconds of work that `odds` does before it samples, unless `set` says otherwise.
pub(super) const USUAL_BUDGET: u32 = 2;
const MOST_BUDGET_IN_A_FILE: u32 = 10;

/// The commands of one case, and the value that each swept argument has in it.
type Swept<'query> = (Cow<'query, [Statement]>, Vec<(String, Value)>);

/// A query as written.
#[derive(Clone)]
pub(super) struct Asked {
    statements: Vec<Statement>,
    times: Option<Span>,
    until: Option<Span>,
    pub measures: Vec<Span>,
    without: Option<Span>,
    text: String,
    /// How many plays `simulate` takes.
    pub samples: Option<u64>,
    destination: Option<super::export::Destination>,
}

impl Asked {
    /// `tokens` are the first command's, and `rest` the commands after it.
    pub fn new(request: &Request<'_>, tokens: &[Token]) -> Result<Self> {
        let mut statements = vec![Statement { tokens: tokens.to_vec(), comment: None }];
        // From a shell, the commands may come as one quoted word.
        if let Some(first) = tokens.first().filter(|first| first.is_quoted()) {
            statements = covered(std::slice::from_ref(first)).map_or(Ok(Vec::new()), |inside| parse_line(&inside))?;
            statements.last_mut().into_iter().for_each(|last| last.tokens.extend_from_slice(&tokens[1..]));
        }
        statements.extend_from_slice(request.rest);
        let mut destination = None;
        if let Some(last) = statements.last_mut() {
            let (kept, found) = super::export::destination(&last.tokens)?;
            let kept = kept.len();
            last.tokens.truncate(kept);
            destination = found;
        }
        let text = statements
            .iter()
            .filter_map(|statement| covered(&statement.tokens))
            .map(|span| span.text().to_owned())
            .collect::<Vec<_>>()
            .join("; ");
        let mut clauses = [("times", None), ("until", None), ("for", None), ("without", None)];
        if let Some(last) = statements.last_mut() {
            let (arguments, found) = query_clauses(&last.tokens);
            for Clause { keyword, words } in found {
                let (name, placed) = (keyword.text().to_owned(), |problem: Problem| problem.at(&keyword.span));
                let Some(words) = covered(words) else {
                    return Err(placed(OddsMistake::EmptyClause { clause: name }.into()));
                };
                match clauses.iter_mut().find(|(word, _)| keyword.is(word)) {
                    Some((_, given @ None)) => *given = Some(words),
                    _ => return Err(placed(LineMistake::GivenTwice { name }.into())),
                }
            }
            let count = arguments.len();
            last.tokens.truncate(count);
        }
        if let Some(early) =
            statements.iter().find_map(|statement| Some(query_clauses(&statement.tokens).1.first()?.keyword))
        {
            return Err(Problem::from(OddsMistake::ClauseTooEarly { clause: early.text().to_string() })
                .at(&early.span)
                .helped("a query takes the rest of its line; ask the next on a line of its own"));
        }
        if statements.is_empty() || statements.iter().any(|statement| statement.tokens.is_empty()) {
            return Err(request.needs("a command, such as `2d6`"));
        }
        let [(_, times), (_, until), (_, measures), (_, without)] = clauses;
        if let (Some(_), Some(until)) = (&times, &until) {
            return Err(Problem::from(OddsMistake::TimesAndUntil)
                .at(until)
                .helped("to stop at the latest after 10, write `until … || steps == 10`"));
        }
        if let Some(without) = without.as_ref().filter(|_| !request.verb.name.matches("compare")) {
            return Err(Problem::from(OddsMistake::WithoutOutsideCompare).at(without));
        }
        let mut measures = measures.as_ref().map_or(Ok(Vec::new()), split_expressions)?;
        let mut seen = std::collections::BTreeSet::new();
        measures.retain(|measure| seen.insert(measure.text().to_owned()));
        Ok(Self { statements, times, until, measures, without, text, samples: None, destination })
    }

    /// The query for each combination of the swept values, with those values.
    fn cases(&self) -> Result<Vec<Swept<'_>>> {
        let mut cases = vec![(Cow::from(&self.statements), Vec::new())];
        for (statement, position, token) in self.statements.iter().enumerate().flat_map(|(index, statement)| {
            statement.tokens.iter().enumerate().map(move |(position, token)| (index, position, token))
        }) {
            if token.values().single().is_some() {
                continue;
            }
            let sweep = token.values().sweep()?;
            Limit::Sweep.allow(cases.len() * sweep.len()).map_err(|problem| problem.at(&token.span))?;
            let mut swept = Vec::new();
            for ((mut statements, mut arguments), values) in
                cases.iter().flat_map(|case| sweep.iter().map(|values| (case.clone(), values)))
            {
                let chosen = token.with_values(values.clone());
                let text = chosen.literal()?.text();
                let value = parse_integer(&text).and_then(Result::ok).map_or_else(|| Value::text(&text), Value::Number);
                arguments.push(match (&token.kind, value) {
                    (TokenKind::Named(name, crate::syntax::command::Operator::Subtract, _), Value::Number(amount)) => {
                        (name.name.to_string(), Value::Number(-amount))
                    }
                    (TokenKind::Named(name, ..), value) => (name.name.to_string(), value),
                    (TokenKind::Plain(_), value) => (
                        format!(
                            "case{}",
                            if arguments.is_empty() { String::new() } else { (arguments.len() + 1).to_string() }
                        ),
                        value,
                    ),
                });
                statements.to_mut()[statement].tokens[position] = chosen.clone();
                swept.push((statements, arguments));
            }
            cases = swept;
        }
        Ok(cases)
    }
}

impl Interpreter {
    /// The odds, or a file of them if `-o` asked for one.
    pub(super) fn report_odds(&mut self, asked: &Asked, other: Option<Arc<LoadedRules>>) -> Result<Report> {
        let odds = self.odds(asked, other)?;
        match asked.destination.clone() {
            Some(destination) => Export::of_odds(odds, destination).map(Report::Export),
            None => Ok(Report::Odds(odds)),
        }
    }

    /// With `other`, each case is also worked out under that loaded_rules's rules.
    pub(super) fn odds(&mut self, asked: &Asked, other: Option<Arc<LoadedRules>>) -> Result<Odds> {
        let mut odds = Odds {
            query: asked.text.clone(),
            cases: Vec::new(),
            is_comparison: false,
            is_notation: false,
            is_all_facts: asked.measures.is_empty(),
            was_simulated: asked.samples.is_some(),
        };
        let cases = asked.cases()?;
        let mut effort = self.effort(cases.len() * (1 + usize::from(other.is_some())));
        for (statements, arguments) in cases {
            let query = self.query(asked, &statements)?;
            if let Some(notation) = query.plain_notation() {
                odds.is_notation = true;
                (odds.query, odds.is_comparison) =
                    (notation.to_string(), notation.root.is_comparison() && notation.repeat.is_none());
            }
            let without = other.as_ref().map(|other| {
                let own = std::mem::replace(&mut self.loaded_rules, other.clone());
                let query = self.query(asked, &statements).map_err(|problem| {
                    problem
                        .helped("this has to work without the homebrew too; `without LAYER` leaves out just one layer")
                });
                self.loaded_rules = own;
                self.answer(&query?, asked.samples, &mut effort)
            });
            odds.cases.push(Case {
                arguments,
                without: without.transpose()?,
                answer: self.answer(&query, asked.samples, &mut effort)?,
            });
            Limit::Outcomes.allow(
                odds.cases
                    .iter()
                    .flat_map(|case| &case.answer.tallies)
                    .map(|tally| tally.outcomes.len())
                    .sum::<usize>()
                    / 2,
            )?;
        }
        Ok(odds)
    }

    /// A line of a rules file, in a test or a chart, cannot take long whatever it asks for.
    fn effort(&self, queries: usize) -> Effort {
        let seconds = self.state.setup.odds_budget.unwrap_or(USUAL_BUDGET);
        let seconds = if self.is_testing { seconds.min(MOST_BUDGET_IN_A_FILE) } else { seconds };
        let mut effort = Effort::new(seconds, queries, self.random.clone(), self.watcher.clone());
        (effort.threads, effort.bounds_simulation) = (self.threads, self.is_testing);
        effort
    }

    fn answer(&mut self, query: &Query, samples: Option<u64>, effort: &mut Effort) -> Result<Answer> {
        match samples {
            Some(samples) => query.simulate(samples, &mut self.machine, effort),
            None => query.odds(&mut self.machine, effort),
        }
    }

    /// Prepares the commands on a copy of the state, which then holds any sheets that they make.
    fn query(&mut self, asked: &Asked, statements: &[Statement]) -> Result<Query> {
        let state = self.state.clone();
        let query = self.query_in_place(asked, statements);
        self.state = state;
        query
    }

    fn query_in_place(&mut self, asked: &Asked, statements: &[Statement]) -> Result<Query> {
        let (mut actions, mut context) = (Vec::new(), None);
        for statement in statements {
            let request = self.request(statement, &[])?;
            if request.rolled.is_some() {
                return Err(Problem::from(OddsMistake::RolledInOdds)
                    .at(&request.verb.span)
                    .helped("leave `rolled` out"));
            }
            let action = self.prepare(&request)?;
            if matches!(action, Action::Call(_) | Action::Edit { .. }) {
                context = Some(action.task().context().clone());
            }
            actions.push(action);
        }
        let mut expression = |text: &Span| {
            let context = match &context {
                Some(context) => context.clone(),
                None => context.insert(self.context_in_use()?).clone(),
            };
            Expression::new(text, &context, &self.state.world)
        };
        let measures = asked.measures.iter().map(&mut expression).collect::<Result<_>>()?;
        let repeat = match (&asked.until, &asked.times) {
            (Some(condition), _) => Repeat::Until(expression(condition)?),
            (None, times) => Repeat::Times(times.as_ref().map_or(Ok(1), |times| count(times, Limit::Steps))?),
        };
        Ok(Query { actions, world: self.state.world.clone(), repeat, measures })
    }

    pub(super) fn context_in_use(&mut self) -> Result<Context> {
        let rules = self.rules(&self.state.setup.game.clone().unwrap_or_else(loose_tables))?;
        self.context(&rules, None)
    }

    /// The loaded rules without one layer, or else without every layer that changes a game.
    pub(super) fn loaded_rules_without(&self, asked: &Asked) -> Result<Arc<LoadedRules>> {
        let names = || {
            self.loaded_rules
                .layers()
                .filter(|layer| !matches!(layer.purpose, Purpose::Game(_)))
                .map(|layer| layer.name.as_str())
                .chain((!self.loaded_rules.settings.is_empty()).then_some(SET_LAYER))
        };
        if names().next().is_none() {
            return Err(Problem::from(OddsMistake::NothingToCompare)
                .helped("`load` a layer first, or change a setting with `set`"));
        }
        let named = asked.without.as_ref().map(|name| {
            Name::new(&std::path::Path::new(name.text()).file_stem().unwrap_or_default().to_string_lossy())
        });
        let keep = |loaded: &Loaded| {
            let mut layers = loaded.package.layers.clone();
            layers.retain(|layer| match (&layer.purpose, &named) {
                (Purpose::Game(_), _) => true,
                (_, Some(named)) => layer.name != *named && loaded.package.name != *named,
                (purpose, None) => matches!(purpose, Purpose::Tables),
            });
            Loaded { package: Package { layers, ..(*loaded.package).clone() }.into(), ..*loaded }
        };
        let keeps_settings = named.as_ref().is_some_and(|named| !named.matches(SET_LAYER));
        let other = LoadedRules::new(
            self.loaded_rules.packages.iter().map(keep).collect(),
            if keeps_settings { self.loaded_rules.settings.clone() } else { Default::default() },
        );
        match &asked.without {
            Some(name)
                if other.layers().count() == self.loaded_rules.layers().count()
                    && other.settings == self.loaded_rules.settings =>
            {
                Err(Problem::unknown("layer", name.text(), names()).at(name))
            }
            _ => Ok(other),
        }
    }
}

/// A number from 1 to `limit`, perhaps written with commas.
pub(super) fn count(text: &Span, limit: Limit) -> Result<usize> {
    let count = parse_integer(&text.text().replace([',', '_'], "")).and_then(Result::ok).filter(|&count| count > 0);
    let count = count
        .ok_or_else(|| Problem::unexpected("a number, 1 or more", format!("`{}`", text.text())).at(text))?
        as usize;
    limit.allow(count).map(|()| count).map_err(|problem| problem.at(text))
}
