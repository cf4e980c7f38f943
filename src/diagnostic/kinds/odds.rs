/// What is wrong with a question about odds, or an expression.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OddsMistake {
    #[error("an expression cannot call the game's functions")]
    ExpressionCallsGame,
    #[error("in an expression, `{start}..{end}` leaves out {end}")]
    RangeLeavesOut { start: i64, end: i64 },
    #[error("in an expression, `..` leaves out its end")]
    RangeLeavesOutItsEnd,
    #[error("an expression cannot change anything")]
    ExpressionChanges,
    #[error("odds are of what one character does")]
    OddsOfEveryone,
    #[error("`{verb}` has no odds")]
    NoOdds { verb: String },
    #[error("something has to follow `{clause}`")]
    EmptyClause { clause: String },
    #[error("`{clause}` goes after the last command")]
    ClauseTooEarly { clause: String },
    #[error("a query has `times` or `until`, not both")]
    TimesAndUntil,
    #[error("`without` belongs to `compare`")]
    WithoutOutsideCompare,
    #[error("`rolled` gives one roll, and odds are of all of them")]
    RolledInOdds,
    #[error("there is no homebrew to compare with")]
    NothingToCompare,
    #[error("the budget is a number of seconds from 0 to 600")]
    BadBudget,
    #[error("a command can be taken back only in play, not while odds are worked out")]
    TakeBackInOdds,
    #[error("dice, cards and variables belong to one run")]
    ResultOfOneRun,
    #[error("an expression can only look at what happened; it cannot roll, ask or change anything")]
    ExpressionActs,
    #[error("a call that changes anything, or refuses, has no summary")]
    CallActs,
    #[error("`{fact}` cannot be added up, since it can be `{value}`")]
    SumOfOther { fact: String, value: String },
    #[error("these plays would take too long")]
    TooManyPlays,
    #[error("`{token}` cannot be a part of an expression")]
    NotInExpression { token: String },
}
