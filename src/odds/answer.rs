use crate::machine::Assumption;
use crate::rulebook::Value;

/// The odds of one query. In each tally the outcomes, `refused` and `left_out` add up to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// How the chances were found.
    pub method: Method,
    /// One for each fact or expression.
    pub tallies: Vec<Tally>,
    /// The chance of an endless explosion, or of an `until` that does not end.
    pub left_out: f64,
    /// The chance that the rules refuse a command.
    pub refused: f64,
    /// The reason for one of the refusals.
    pub refusal: Option<String>,
    /// The defaults that answered questions.
    pub assumed: Vec<Assumption>,
}

/// How chances were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Computed in double precision.
    Exact,
    /// Estimated from this many plays.
    Sampled(u64),
}

/// The chance of each value of a fact or an expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    /// The fact, or the expression as typed.
    pub name: String,
    /// In ascending order.
    pub outcomes: Vec<(Value, f64)>,
}

/// A chance for a reader. It never rounds to 0% or 100% unless it is that.
pub fn percent(chance: f64) -> String {
    match 100.0 * chance {
        0.0 => "0%".to_owned(),
        ..0.005 => "<0.01%".to_owned(),
        99.999_999_99.. => "100%".to_owned(),
        99.995.. => ">99.99%".to_owned(),
        percent => format!("{percent:.2}%"),
    }
}

impl Answer {
    /// The tally of a fact, or of an expression as it was typed.
    pub fn tally(&self, name: &str) -> Option<&Tally> {
        self.tallies.iter().find(|tally| tally.name == name)
    }
}

impl Method {
    /// The 95% margin of error of something whose variance in one play is `variance`.
    pub fn margin(self, variance: f64) -> f64 {
        match self {
            Self::Exact => 0.0,
            Self::Sampled(samples) => 1.96 * (variance / samples as f64).sqrt(),
        }
    }
}

impl Tally {
    /// The chance of this value.
    pub fn chance_of(&self, value: &Value) -> f64 {
        self.outcomes.iter().find(|(other, _)| other == value).map_or(0.0, |(_, chance)| *chance)
    }

    /// Whether every outcome is yes or no.
    pub fn is_yes_or_no(&self) -> bool {
        !self.outcomes.is_empty() && self.outcomes.iter().all(|(value, _)| matches!(value, Value::Flag(_)))
    }

    /// The average of `of`, among the plays that finish; `None` unless every outcome is a number.
    fn average(&self, of: impl Fn(f64) -> f64) -> Option<f64> {
        let mass: f64 = self.outcomes.iter().map(|(_, chance)| chance).sum();
        let total =
            self.outcomes.iter().map(|(value, chance)| Some(of(value.as_number()?) * chance)).sum::<Option<f64>>()?;
        (mass > 0.0).then(|| total / mass)
    }

    /// The mean, among the plays that finish; `None` unless every outcome is a number.
    pub fn mean(&self) -> Option<f64> {
        self.average(|number| number)
    }

    /// The standard deviation.
    pub fn spread(&self) -> Option<f64> {
        let mean = self.mean()?;
        self.average(|number| (number - mean).powi(2)).map(f64::sqrt)
    }

    /// The lowest value that at least half of the finished plays do not exceed.
    pub fn median(&self) -> Option<&Value> {
        let mut left = self.outcomes.iter().map(|(_, chance)| chance).sum::<f64>() / 2.0 - 1e-12;
        let reaches = |(_, chance): &&(Value, f64)| {
            left -= chance;
            left <= 0.0
        };
        self.outcomes.iter().find(reaches).map(|(value, _)| value)
    }
}
