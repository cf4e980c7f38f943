use crate::diagnostic::counted;

/// What is wrong with a function, as it is loaded or as it runs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ScriptMistake {
    #[error("`{name}` takes {}, and is given {given}", counted(*.takes, "value"))]
    WrongArgumentCount { name: String, takes: usize, given: usize },
    #[error("`{name}` overrides nothing and is never called, so it would do nothing")]
    NeverCalled { name: String },
    #[error("`{word}` is a reserved word in scripts")]
    ReservedWord { word: String },
    #[error("`{name}` would hide the built-in function of that name")]
    HidesBuiltIn { name: String },
    #[error("a command's function takes 2 parameters, and this one has {count}")]
    CommandParameterCount { count: usize },
    #[error("this would never apply, since no command takes any {kind}")]
    NeverApplies { kind: String },
    #[error("the `{name}` that this overrides takes {}, and this one has {has}", counted(*.takes, "parameter"))]
    OverrideParameterCount { name: String, takes: usize, has: usize },
    #[error("a function cannot see its caller's variables")]
    CallersVariables,
    #[error("`{name}` is not available in rules")]
    UnavailableFunction { name: String },
    #[error("this would call the game's own `roll` command, not roll dice")]
    CallsOwnRoll,
    #[error("this function overrides nothing, so there is no `previous`")]
    NoPrevious,
    #[error("this is not available in rules")]
    Unavailable,
    #[error("`{name}` is a function, not a value")]
    FunctionAsValue { name: String },
    #[error("`{name}` cannot be used with {}", counted(*.given, "value"))]
    WrongBuiltInCount { name: String, given: usize },
    #[error("`{name}` cannot be changed")]
    Unchangeable { name: String },
    #[error("`{name}` cannot be given a value")]
    NotAssignable { name: String },
    #[error("`{name}` is a copy, so this would change nothing on the sheet")]
    ChangesCopy { name: String },
    #[error("`break` and `continue` belong inside a loop")]
    BreakOutsideLoop,
    #[error("a comparison is written `==`")]
    EqualsMisspelt,
    #[error("\"is not\" is written `!=`")]
    UnequalMisspelt,
    #[error("write `+= 1` or `-= 1`")]
    Increment,
    #[error("`{symbol}` means nothing here")]
    UnknownSymbol { symbol: String },
    #[error("this text has no closing quotation mark")]
    UnclosedText,
    #[error("`{text}` is not a number that a script can hold")]
    BadNumber { text: String },
    #[error("`{text}` means nothing in text")]
    BadEscape { text: String },
    #[error("only a variable or a field can be given a value")]
    AssignmentToValue,
    #[error("a function cannot be declared inside another")]
    NestedFunction,
    #[error("a `switch` lists single values, then ranges, then `_`")]
    SwitchOutOfOrder,
    #[error("{found} does not belong here")]
    Misplaced { found: String },
    #[error("this function takes {}, and is given {given}", counted(*.takes, "value"))]
    WrongCallCount { takes: usize, given: usize },
    #[error("only `for_each` can change the items of a list")]
    CallbackChangesItem,
    #[error("this function exists only inside entries, and none of them applies here")]
    NoEntryApplies,
    #[error("a range, a function or the settings cannot be kept as a value")]
    NotPlainData,
    #[error("`{name}` cannot be used with {given} and a function")]
    WrongReceiver { name: String, given: String },
    #[error("`this` means nothing here")]
    NoThis,
    #[error("`for` needs a list or a range")]
    NotIterable,
    #[error("`{field}` cannot be changed here")]
    ReadOnlyField { field: String },
    #[error("a deck changes only by `draw()` and `shuffle()`")]
    DeckAssigned,
    #[error("there is no item {index} among {among}")]
    NoSuchItem { index: i64, among: String },
    #[error("{found} has no such field, or its field cannot be changed")]
    NoFieldToChange { found: String },
    #[error("a list has no such field")]
    FieldOfList,
    #[error("entries and settings cannot be changed in play")]
    ChangesRules,
    #[error("the lower bound, {least}, is above the upper one, {most}")]
    BoundsReversed { least: i64, most: i64 },
    #[error("a range cannot go in steps of 0")]
    ZeroStep,
    #[error("this adds the text \"{dice}\" to a number, and does not roll it")]
    DiceTextAdded { dice: String },
    #[error("this field holds no deck")]
    NoDeck,
    #[error("this list should hold only whole numbers")]
    SumOfOther,
    #[error("a pool is not a number")]
    PoolAsNumber,
    #[error("this compares {left} with {right}")]
    UnlikeTypes { left: String, right: String },
    #[error("{found} cannot be compared with another")]
    Unordered { found: String },
    #[error("a number of dice or draws cannot be negative, and here it is {count}")]
    NegativeCount { count: i64 },
    #[error("in a script, `{start}..{end}` leaves out {end}")]
    FacesLeaveOut { start: i64, end: i64 },
    #[error("faces are given as a number, a range such as `5..=6`, or a list of those")]
    BadFaces,
    #[error("`{name}` cannot be used with {given}")]
    WrongTypes { name: String, given: String },
    #[error("only a list of numbers, or of text, has an order of its own")]
    UnsortableList,
    #[error("this text is not a number")]
    TextNotNumber,
    #[error("this calculation has no answer")]
    NoAnswer,
    #[error("cannot pick {count} from a list of {}", counted(*.items, "item"))]
    PickTooMany { count: usize, items: usize },
    #[error("`refuse` comes too late: dice have been thrown already")]
    LateRefusal,
    #[error("{message}")]
    Thrown { message: String },
    #[error("a summary can only look at how things are; it cannot roll, ask or change anything")]
    SummaryActs,
}
