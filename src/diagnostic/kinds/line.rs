/// What is wrong with a line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LineMistake {
    #[error("text goes in \"double quotes\"")]
    SingleQuotes,
    #[error("`{name}` is given twice")]
    GivenTwice { name: String },
    #[error("{name} was acting here, and has since been renamed or removed")]
    ActorGone { name: String },
    #[error("`{command}` needs `{parameter}`: {wanted}")]
    MissingParameter { command: String, parameter: String, wanted: String },
    #[error("{what} is for one character, and not for everyone")]
    NotForEveryone { what: String },
    #[error("nobody plays {game} yet")]
    NobodyPlays { game: String },
    #[error("the alias `{name}` leads to too many others")]
    TooManyAliases { name: String },
    #[error("`init` starts a rules file, and needs to be told which")]
    InitWithoutSubject,
    #[error("`{name}` cannot be an alias: {objection}")]
    BadAliasName { name: String, objection: String },
    #[error("`{word}` looks like a file, with no `-o` before it")]
    FileWithoutOption { word: String },
    #[error("`{word}` does not go with what stands before it")]
    ConflictingWord { word: String },
    #[error("`at=` looks one row up, and takes no other number")]
    LookupWithNumbers,
    #[error("a bare {number} could mean several things")]
    BareNumber { number: String },
    #[error("`run` goes on a line of its own, and not inside another file")]
    NestedRun,
    #[error("{name} needs `{field}`")]
    MissingField { name: String, field: String },
    #[error("`{word}` does not say which field to change")]
    NoFieldNamed { word: String },
    #[error("`delete` takes a whole name")]
    PartOfNameDeleted,
    #[error("there is a character called {name} already")]
    NameTaken { name: String },
    #[error("`{name}` cannot be a character's name")]
    BadCharacterName { name: String },
    #[error("the alias `{name}` leads back to itself, or to too many others")]
    AliasLoop { name: String },
    #[error("`{field}` is not a number or a list, so nothing can be added to it")]
    CannotAdd { field: String },
    #[error("this quotation mark has no partner, or no space around its text")]
    StrayQuote,
    #[error("`{word}` belongs to a question about odds")]
    ClauseOutsideOdds { word: String },
    #[error("`{field}` needs a value")]
    MissingValue { field: String },
    #[error("`{verb}` does not know what to do with `{word}`")]
    StrayWord { verb: String, word: String },
    #[error("{game} has no sheets, so there are no characters to make")]
    GameWithoutSheets { game: String },
    #[error("this says who acts, but not what {name} does")]
    ActorWithoutVerb { name: String },
    #[error("this `{verb}` is not something that a character does")]
    VerbWithoutActor { verb: String },
    #[error("both `{first}` and `{second}` are named to act")]
    TwoActors { first: String, second: String },
    #[error("{name} plays {own}, not {other}")]
    WrongGame { name: String, own: String, other: String },
    #[error("`{verb}` needs {wanted}")]
    MissingArgument { verb: String, wanted: String },
    #[error("`{verb}` goes on a line of its own")]
    NotAlone { verb: String },
    #[error("`{verb}` is a command of {games}, and no game is named")]
    CommandWithoutGame { verb: String, games: String },
    #[error("`{verb}` is a command of {games}, and not of {game}")]
    CommandOfOtherGame { verb: String, games: String, game: String },
    #[error("`{game}` is a game, and a line starts with a verb")]
    GameAsVerb { game: String },
    #[error("`{verb}` needs a game")]
    NoGame { verb: String },
    #[error("`{parameter}={answer}` does not answer \"{prompt}\"")]
    NoSuchAnswer { parameter: String, answer: String, prompt: String },
    #[error("`{item}` is not in the list, which holds {list}")]
    NotInList { item: String, list: String },
    #[error("{name} has no sheet in these rules, and so no `{field}`")]
    NoSheet { name: String, field: String },
    #[error("`{start}` could be {names}")]
    AmbiguousName { start: String, names: String },
    #[error("`{argument}` gives several values, and one is needed here")]
    SeveralValues { argument: String },
}
