//! Reads a query's expressions off the end of a play. Exact odds and sampling share this.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Query, Repeat, Tally};
use crate::chance::exact::Budget;
use crate::rulebook::{Fields, Value};
use crate::script::{Expression, Reference, Scripts};
use crate::syntax::dice::Operator;
use crate::syntax::{Name, Problem, Result, Word};

/// The running total of each fact inside a `sum`.
pub(super) type Sums = SmallVec<Sum, 1>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sum {
    Whole(i64),
    Decimal(ordered_float::OrderedFloat<f64>),
}

/// The end of a play, or of one repeat. The stage holds its state.
pub(super) struct Moment<'play> {
    pub facts: &'play Fields,
    pub sums: &'play Sums,
    pub steps: usize,
}

pub(super) struct Reader<'query> {
    query: &'query Query,
    summed: Vec<&'query Word>,
    /// Every fact that some play has given. One that a play lacks is nothing there, not a mistake.
    pub seen: BTreeSet<Arc<str>>,
    needed: FxHashMap<Arc<str>, bool>,
}

fn fact<'facts>(facts: &'facts Fields, name: &Name) -> Option<&'facts Value> {
    facts.get(name.as_str()).or_else(|| facts.iter().find(|(other, _)| name.matches(other)).map(|(_, value)| value))
}

impl Query {
    pub(super) fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.measures.iter().chain(if let Repeat::Until(condition) = &self.repeat { Some(condition) } else { None })
    }
}

impl Expression {
    /// Evaluates the expression after one command with these facts.
    pub fn after(&self, facts: &Fields, scripts: &Scripts) -> Result<Value> {
        let query = Query {
            actions: Vec::new(),
            world: Default::default(),
            repeat: Repeat::Times(1),
            measures: vec![self.clone()],
        };
        let mut reader = Reader::new(&query);
        reader.see(facts);
        reader.check_names()?;
        reader.evaluate(self, &Moment { facts, sums: &reader.add(&reader.no_sums(), facts)?, steps: 1 }, scripts)
    }
}

impl<'query> Reader<'query> {
    pub fn new(query: &'query Query) -> Self {
        let mut summed: Vec<&Word> = Vec::new();
        for reference in query.expressions().flat_map(|expression| &expression.references) {
            if let Reference::Sum(word) = reference
                && summed.iter().all(|other| other.name != word.name)
            {
                summed.push(word);
            }
        }
        Self { query, summed, seen: BTreeSet::new(), needed: FxHashMap::default() }
    }

    pub fn see(&mut self, facts: &Fields) {
        if !facts.keys().eq(&self.seen) {
            self.seen.extend(facts.keys().cloned());
        }
    }

    /// Drops the facts that no expression needs, so that plays which differ only in those merge.
    pub fn narrow(&mut self, facts: &mut Fields) {
        let references = || self.query.expressions().flat_map(|expression| &expression.references);
        let is_needed = |name: &str| {
            references().any(|reference| matches!(reference, Reference::Name(word) | Reference::Sum(word) if word.name.matches(name)))
        };
        if !self.query.measures.is_empty() {
            facts.retain(|name, _| *self.needed.entry(name.clone()).or_insert_with(|| is_needed(name)));
        }
    }

    /// Fails on a name that is neither a character nor a fact of any play so far.
    pub fn check_names(&self) -> Result<()> {
        for expression in self.query.expressions() {
            for (index, reference) in expression.references.iter().enumerate() {
                let (Reference::Name(word) | Reference::Sum(word)) = reference else { continue };
                if !expression.names_character(index) && !self.seen.iter().any(|name| word.name.matches(name)) {
                    let problem = Problem::unknown("fact", word.as_str(), &self.seen).at(&word.span);
                    return Err(
                        problem.or_helped("text goes in \"quotes\", and a field of a sheet is written `who.FIELD`")
                    );
                }
            }
        }
        Ok(())
    }

    pub fn no_sums(&self) -> Sums {
        smallvec::from_elem(Sum::Whole(0), self.summed.len())
    }

    /// Yes counts as 1, and a missing fact as 0.
    pub fn add(&self, sums: &Sums, facts: &Fields) -> Result<Sums> {
        let amount = |word: &&Word| match fact(facts, &word.name).unwrap_or(&Value::Nothing) {
            Value::Number(number) => Ok(Sum::Whole(*number)),
            Value::Flag(flag) => Ok(Sum::Whole((*flag).into())),
            Value::Nothing => Ok(Sum::Whole(0)),
            Value::Decimal(decimal) => Ok(Sum::Decimal(*decimal)),
            other => Err(Problem::invalid(format!("`{}` cannot be added up, since it can be `{other}`", word.name))
                .at(&word.span)),
        };
        add_sums(sums, &self.summed.iter().map(amount).collect::<Result<_>>()?)
    }

    pub fn evaluate(&self, expression: &Expression, moment: &Moment<'_>, scripts: &Scripts) -> Result<Value> {
        let value = |reference: &Reference| match reference {
            Reference::Name(word) => fact(moment.facts, &word.name).cloned().unwrap_or_default(),
            Reference::Steps => Value::Number(moment.steps as i64),
            Reference::Sum(word) => {
                match self.summed.iter().position(|other| other.name == word.name).map(|index| moment.sums[index]) {
                    Some(Sum::Whole(number)) => Value::Number(number),
                    Some(Sum::Decimal(decimal)) => Value::Decimal(decimal),
                    None => Value::Nothing,
                }
            }
        };
        if expression.is_one_name() {
            return Ok(value(&expression.references[0]));
        }
        // A misspelt name explains more than whatever went wrong because of it.
        scripts
            .evaluate(expression, &expression.references.iter().map(value).collect::<SmallVec<Value, 4>>())
            .or_else(|problem| self.check_names().and(Err(problem)))
    }

    pub fn is_true(&self, condition: &Expression, value: &Value) -> Result<bool> {
        match value {
            Value::Flag(flag) => Ok(*flag),
            Value::Nothing => Ok(false),
            other => {
                Err(Problem::unexpected("a condition, which is true or false", format!("`{other}`"))
                    .at(&condition.span))
            }
        }
    }
}

#[inline]
pub(super) fn add_sums(first: &Sums, second: &Sums) -> Result<Sums> {
    let decimal = |sum: Sum| match sum {
        Sum::Whole(number) => (number as f64).into(),
        Sum::Decimal(decimal) => decimal,
    };
    let mut sums = first.clone();
    for (sum, &amount) in sums.iter_mut().zip(second) {
        *sum = match (*sum, amount) {
            (Sum::Whole(sum), Sum::Whole(amount)) => Sum::Whole(Operator::Add.apply(sum, amount)?),
            (sum, amount) => Sum::Decimal(decimal(sum) + decimal(amount)),
        };
    }
    Ok(sums)
}

/// The weight of each value of each fact or expression.
#[derive(Default)]
pub(super) struct Tallies {
    weights: IndexMap<Arc<str>, FxHashMap<Value, f64>, rustc_hash::FxBuildHasher>,
    /// The weight of all the plays that finished.
    pub finished: f64,
    /// Roughly how many words of memory the values take.
    size: usize,
}

impl Tallies {
    pub fn new(query: &Query) -> Self {
        Self {
            weights: query.measures.iter().map(|measure| (measure.span.text().into(), FxHashMap::default())).collect(),
            ..Self::default()
        }
    }

    pub fn count(&mut self, name: &str, value: Value, weight: f64) -> Result<()> {
        let index = self
            .weights
            .get_index_of(name)
            .unwrap_or_else(|| self.weights.insert_full(name.into(), FxHashMap::default()).0);
        self.count_measure(index, value, weight)
    }

    /// The same for one of the query's expressions, by its index.
    pub fn count_measure(&mut self, index: usize, value: Value, weight: f64) -> Result<()> {
        let (weights, size) = (&mut self.weights[index], value.weight());
        *weights.entry(value).or_insert_with(|| {
            self.size += size;
            0.0
        }) += weight;
        Budget::hold(weights.len().max(self.size / 40))
    }

    /// Counts every fact, which is what a query without `for` asks.
    pub fn count_facts(&mut self, query: &Query, moment: &Moment<'_>, weight: f64) -> Result<()> {
        if matches!(query.repeat, Repeat::Until(_)) {
            self.count("steps", Value::Number(moment.steps as i64), weight)?;
        }
        moment.facts.iter().try_for_each(|(name, value)| self.count(name, value.clone(), weight))
    }

    pub fn merge(&mut self, other: Self) -> Result<()> {
        self.finished += other.finished;
        other.weights.into_iter().try_for_each(|(name, weights)| {
            weights.into_iter().try_for_each(|(value, weight)| self.count(&name, value, weight))
        })
    }

    pub fn finish(mut self, query: &Query, whole: f64) -> Vec<Tally> {
        if query.measures.is_empty() {
            self.weights
                .sort_by(|first, _, second, _| (&**first != "steps", first).cmp(&(&**second != "steps", second)));
        }
        let tally = |(name, mut weights): (Arc<str>, FxHashMap<Value, f64>)| {
            let missing = self.finished - weights.values().sum::<f64>();
            if missing > 1e-11 {
                *weights.entry(Value::Nothing).or_default() += missing;
            }
            let mut outcomes: Vec<_> = weights.into_iter().map(|(value, weight)| (value, weight / whole)).collect();
            outcomes.sort_unstable_by(|(first, _), (second, _)| match (first.as_number(), second.as_number()) {
                (Some(one), Some(other)) => one.total_cmp(&other).then_with(|| first.cmp(second)),
                _ => first.cmp(second),
            });
            Tally { name: name.to_string(), outcomes }
        };
        self.weights.into_iter().map(tally).collect()
    }
}
