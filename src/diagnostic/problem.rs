use std::fmt::{self, Display};

use super::{
    CampaignMistake, DiceMistake, Limit, LineMistake, Location, Notice, OddsMistake, RulesMistake, ScriptMistake, Span,
    TerminalFailure, nearest,
};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// Past this many, further problems are more likely echoes than news.
pub const MOST_PROBLEMS: usize = 100;

/// Why a line, a rules file or a script failed: the cause, the place and a way out.
#[derive(Clone, Debug)]
pub struct Problem(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    cause: Cause,
    place: Option<Span>,
    help: Option<String>,
    related: Option<(Span, String)>,
    others: Vec<Problem>,
}

/// What went wrong.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The text does not follow the grammar, or a value is not of its type.
    #[error("expected {wanted}, but found {found}")]
    Unexpected {
        /// What would have done.
        wanted: String,
        /// What was there.
        found: String,
    },
    /// A name that nothing has.
    #[error("there is no {what} called `{name}`")]
    Unknown {
        /// The sort of thing that was looked for.
        what: String,
        /// The name as written.
        name: String,
    },
    /// What is wrong with dice, given faces, a deck or a roll on a table.
    #[error(transparent)]
    Dice(#[from] DiceMistake),
    /// What is wrong with a line.
    #[error(transparent)]
    Line(#[from] LineMistake),
    /// What is wrong with a rules file or one of its tests.
    #[error(transparent)]
    Rules(#[from] RulesMistake),
    /// What is wrong with a function, as it is loaded or as it runs.
    #[error(transparent)]
    Script(#[from] ScriptMistake),
    /// What is wrong with a question about odds, or an expression.
    #[error(transparent)]
    Odds(#[from] OddsMistake),
    /// What cannot be done in this campaign.
    #[error(transparent)]
    Campaign(#[from] CampaignMistake),
    /// What keeps the program from using its surroundings.
    #[error(transparent)]
    Terminal(#[from] TerminalFailure),
    /// What the players should know, though it failed no line.
    #[error(transparent)]
    Notice(#[from] Notice),
    /// The game's rules do not allow the command.
    #[error("{0}")]
    Refused(String),
    /// A file or a campaign cannot be read or written.
    #[error("{0}")]
    Storage(String),
    /// A stated limit was passed.
    #[error("this goes past the limit of {0}")]
    Limit(Limit),
    /// A number left the range of 64-bit integers.
    #[error("a number here is too large to work with")]
    Overflow,
    /// Something was divided by zero.
    #[error("this divides by zero")]
    DivisionByZero,
    /// Exact odds would take more work than the budget allows.
    #[error("exact odds would take too long")]
    OverBudget,
    /// The player cancelled.
    #[error("cancelled; nothing changed")]
    Cancelled,
}

impl Problem {
    pub(crate) fn unexpected(wanted: impl Into<String>, found: impl Into<String>) -> Self {
        Cause::Unexpected { wanted: wanted.into(), found: found.into() }.into()
    }

    /// An unknown name, with the nearest candidate as help, or all of them if they are few.
    pub(crate) fn unknown(
        what: impl Display,
        name: &str,
        candidates: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        Self::from(Cause::Unknown { what: what.to_string(), name: name.to_owned() }).suggesting(name, candidates)
    }

    pub(crate) fn suggesting(self, name: &str, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let candidates: Vec<_> = candidates.into_iter().collect();
        match nearest(name, &candidates) {
            Some(nearest) => self.helped(format!("did you mean `{nearest}`?")),
            None if (1..=16).contains(&candidates.len()) => {
                self.helped(format!("try {}", listed(candidates.iter().map(AsRef::as_ref), "or")))
            }
            None => self,
        }
    }

    /// Whether one more problem would be shown beside `problems`.
    pub(crate) fn has_room(problems: &[Self]) -> bool {
        problems.len() < MOST_PROBLEMS && problems.iter().map(Self::count).sum::<usize>() < MOST_PROBLEMS
    }

    fn count(&self) -> usize {
        1 + self.0.others.len()
    }

    /// Adds a problem if it would be shown. Making one can mean a search through every name in the game.
    pub(crate) fn report(problems: &mut Vec<Self>, make: impl FnOnce() -> Self) {
        if Self::has_room(problems) {
            problems.push(make());
        }
    }

    /// The first of `problems` in the file, carrying the rest; `Ok` if there are none.
    pub(crate) fn gather(mut problems: Vec<Self>) -> Result<()> {
        if problems.is_empty() {
            return Ok(());
        }
        let nested: Vec<Self> = problems.iter_mut().flat_map(|problem| std::mem::take(&mut problem.0.others)).collect();
        problems.extend(nested);
        problems.sort_by_key(|problem| problem.place().map(|place| (place.source.file.clone(), place.start)));
        problems.truncate(MOST_PROBLEMS);
        let mut first = problems.remove(0);
        first.0.others = problems;
        Err(first)
    }

    /// Places the problem, unless it has a more exact place already.
    pub(crate) fn at(mut self, place: &Span) -> Self {
        self.0.place.get_or_insert_with(|| place.clone());
        self
    }

    /// Forgets the place, for text that a script made up and nobody can open.
    pub(crate) fn unplaced(mut self) -> Self {
        self.0.place.take_if(|place| place.source.file.is_none());
        self
    }

    /// Says whose value was not of its type.
    pub(crate) fn about(mut self, subject: impl Display) -> Self {
        if let Cause::Unexpected { wanted, .. } = &mut self.0.cause {
            *wanted = format!("{subject} to be {wanted}");
        }
        self
    }

    pub(crate) fn helped(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub(crate) fn or_helped(mut self, help: impl Into<String>) -> Self {
        self.0.help.get_or_insert_with(|| help.into());
        self
    }

    pub(crate) fn beside(mut self, place: &Span, label: impl Into<String>) -> Self {
        self.0.related.get_or_insert_with(|| (place.clone(), label.into()));
        self
    }

    pub(crate) fn place(&self) -> Option<&Span> {
        self.0.place.as_ref()
    }

    pub(crate) fn related(&self) -> Option<&(Span, String)> {
        self.0.related.as_ref()
    }

    /// What went wrong.
    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }

    /// Where it is, if it has a place in a line or a file.
    pub fn location(&self) -> Option<Location> {
        self.place().map(Span::location)
    }

    /// A suggested fix.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// This problem, then the others that were found in the same pass.
    pub fn all(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.0.others.iter().flat_map(Self::all)).collect()
    }
}

impl<Kind: Into<Cause>> From<Kind> for Problem {
    fn from(kind: Kind) -> Self {
        Self(Box::new(Details { cause: kind.into(), place: None, help: None, related: None, others: Vec::new() }))
    }
}

impl From<Limit> for Cause {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, problem) in self.all().into_iter().enumerate() {
            if index > 0 {
                writeln!(formatter)?;
            }
            if let Some(place) = problem.place().filter(|place| place.source.file.is_some()) {
                write!(formatter, "{place}: ")?;
            }
            write!(formatter, "{}", problem.cause())?;
            if let Some(help) = problem.help() {
                write!(formatter, "; {help}")?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for Problem {}

/// `a, b or c`.
pub fn listed(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

/// `1 die`, `2 dice`, `3 rows`.
pub fn counted(count: usize, singular: &str) -> String {
    match (count, singular) {
        (1, _) => format!("1 {singular}"),
        (_, "die") => format!("{count} dice"),
        _ => format!("{count} {singular}s"),
    }
}
