//! What a query keeps of its rounds, among a run's held values: how many there have been, each sum,
//! and the facts of the last that anything reads.

use std::collections::BTreeSet;

use ecow::EcoString;

use crate::chance::Number;
use crate::compile::{Expression, Key, Map, Reference, Value};
use crate::diagnostic::{OddsMistake, Problem, Result};
use crate::machine::Executor;
use crate::syntax::Word;
use crate::syntax::dice::Operator;

/// The place of the count of rounds.
pub(super) const STEPS: usize = 0;

pub(super) struct Facts<'query> {
    expressions: Vec<&'query Expression>,
    /// The facts that are summed, and then those that are read by name. Each has a place after `STEPS`.
    words: Vec<&'query Word>,
    sums: usize,
    /// Whether every fact is wanted. They are then the last value held, as a map.
    keeps_all: bool,
    /// Every fact that some play has given. One that a play lacks is nothing there, not a mistake.
    pub seen: BTreeSet<EcoString>,
    /// The keys of the last facts, and where each word is among them.
    last_keys: Vec<Key>,
    places: Vec<Option<usize>>,
}

impl<'query> Facts<'query> {
    pub fn new(expressions: impl Iterator<Item = &'query Expression>, keeps_all: bool) -> Self {
        let expressions: Vec<_> = expressions.collect();
        let (mut words, mut named) = (Vec::new(), Vec::new());
        for reference in expressions.iter().flat_map(|expression| &expression.references) {
            let (word, known): (_, &mut Vec<&Word>) = match reference {
                Reference::Sum(word) => (word, &mut words),
                Reference::Name(word) => (word, &mut named),
                Reference::Steps => continue,
            };
            known.extend(known.iter().all(|other| other.name != word.name).then_some(word));
        }
        let sums = words.len();
        words.extend(named);
        let places = vec![None; words.len()];
        Self { expressions, words, sums, keeps_all, seen: BTreeSet::new(), last_keys: Vec::new(), places }
    }

    /// What is held before the first round.
    pub fn start(&self, counts_steps: bool) -> Vec<Value> {
        let steps = if counts_steps { Value::Number(0) } else { Value::Nothing };
        std::iter::once(steps).chain(std::iter::repeat_n(Value::Number(0), self.sums)).collect()
    }

    /// Lets go of the last round's facts.
    pub fn forget(&self, held: &mut Vec<Value>) {
        held.truncate(1 + self.sums);
    }

    /// Whether anything reads a fact of this name.
    pub fn wants(&self, name: &str) -> bool {
        self.keeps_all || self.words.iter().any(|word| word.name.matches(name))
    }

    fn see(&mut self, facts: &Map) {
        if facts.iter().map(|(key, _)| key).eq(&self.last_keys) {
            return;
        }
        self.last_keys = facts.iter().map(|(key, _)| key.clone()).collect();
        self.seen.extend(facts.iter().map(|(key, _)| key.text.clone()));
        for (word, place) in self.words.iter().zip(&mut self.places) {
            *place = (facts.iter().position(|(key, _)| key.text == word.as_str()))
                .or_else(|| facts.iter().position(|(key, _)| word.name.matches(&key.text)));
        }
    }

    /// Ends a round with these facts. It may fork, and changes the run only once it is past that.
    pub fn keep(&mut self, facts: &Map, executor: &mut Executor<'_>) -> Result<()> {
        self.see(facts);
        let mut kept = smallvec::SmallVec::<Value, 8>::new();
        kept.push(match executor.machine.run.held[STEPS].as_number() {
            Some(steps) => executor.chance.combine([&steps, &Number::Known(1)], |steps, one| Ok(steps + one))?.into(),
            None => Value::Nothing,
        });
        for (index, place) in self.places.iter().enumerate() {
            let fact = place.map_or(Ok(Value::Nothing), |place| executor.data(&facts[place].1))?;
            kept.push(if index < self.sums { add(executor, index + 1, &fact, self.words[index])? } else { fact });
        }
        if self.keeps_all {
            let parts = facts.iter().map(|(key, fact)| Ok((key.clone(), executor.data(fact)?)));
            kept.push(Map::unchecked(parts.collect::<Result<_>>()?).into());
        }
        executor.machine.run.held.clear();
        executor.machine.run.held.extend(kept);
        Ok(())
    }

    /// The value of one of an expression's references.
    pub fn value(&self, expression: &Expression, index: usize, held: &[Value]) -> Value {
        let (word, first) = match &expression.references[index] {
            Reference::Steps => return held[STEPS].clone(),
            Reference::Sum(word) => (word, 0),
            Reference::Name(word) => (word, self.sums),
        };
        let place = self.words[first..].iter().position(|other| other.name == word.name).unwrap_or(0);
        match (&held[1 + first + place], expression.characters[index]) {
            (Value::Nothing, Some(character)) => Value::Sheet(character),
            // Names on a line match in any case, and most text in facts is a name.
            (Value::Text(text), _) => Value::Choice(false, text.clone()),
            (value, _) => value.clone(),
        }
    }

    /// Fails on a name that is neither a character nor a fact of any play so far.
    pub fn check_names(&self) -> Result<()> {
        for expression in &self.expressions {
            for (reference, character) in expression.references.iter().zip(&expression.characters) {
                let (Reference::Name(word) | Reference::Sum(word)) = reference else { continue };
                if character.is_none() && !self.seen.iter().any(|name| word.name.matches(name)) {
                    let problem = Problem::unknown("fact", word.as_str(), &self.seen).at(&word.span);
                    return Err(
                        problem.or_helped("text goes in \"quotes\", and a field of a sheet is written `who.FIELD`")
                    );
                }
            }
        }
        Ok(())
    }
}

/// The sum that is held at `place`, with one more fact. Yes counts as 1, and a missing fact as 0.
fn add(executor: &mut Executor<'_>, place: usize, fact: &Value, word: &Word) -> Result<Value> {
    let sum = executor.machine.run.held[place].clone();
    let whole = |value: &Value| {
        value.as_number().or(value.as_flag()).or((*value == Value::Nothing).then_some(Number::Known(0)))
    };
    if let (Some(sum), Some(amount)) = (whole(&sum), whole(fact)) {
        return Ok(executor.chance.combine([&sum, &amount], |sum, amount| Operator::Add.apply(sum, amount))?.into());
    }
    let mut decimal = |value: &Value| match (value, whole(value)) {
        (Value::Decimal(decimal), _) => Ok(decimal.0),
        (_, Some(number)) => executor.chance.decide(number).map(|number| number as f64),
        _ => {
            let value = executor.plain(value)?;
            Err(Problem::from(OddsMistake::SumOfOther { fact: word.name.to_string(), value: value.to_string() })
                .at(&word.span))
        }
    };
    Ok(Value::Decimal((decimal(&sum)? + decimal(fact)?).into()))
}
