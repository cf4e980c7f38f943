use crate::diagnostic::counted;

/// What is wrong with dice, given faces, a deck or a roll on a table.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DiceMistake {
    #[error("the deck is empty")]
    EmptyDeck,
    #[error("a pool holds only dice, such as `3d6!` or `d6+d8`, and `{notation}` has more")]
    PoolOfMoreThanDice { notation: String },
    #[error("one pool minus another can only be summed or counted")]
    PoolDifferenceMisused,
    #[error("there is no die {rank} in a pool of {dice}")]
    NoSuchDie { rank: i64, dice: String },
    #[error("only a pool of one kind of die can be rerolled")]
    MixedPoolRerolled,
    #[error("the number of dice cannot be negative, and here it is {count}")]
    NegativeDice { count: i64 },
    #[error("{} cannot all differ, since a {die} has only {}", counted(*.dice, "die"), counted(*.faces, "face"))]
    TooFewFacesToDiffer { dice: usize, die: String, faces: usize },
    #[error("nothing can follow `...`")]
    FacesAfterTheRest,
    #[error("`rolled` needs the faces that you rolled")]
    NoFacesGiven,
    #[error("no more dice are rolled here, so these faces are too many")]
    FacesWithoutThrow,
    #[error("too many faces: this throw takes {taken}, and has {given}")]
    TooManyFaces { taken: usize, given: usize },
    #[error("too few faces: another throw needs {wanted}")]
    ThrowWithoutFaces { wanted: String },
    #[error("too few faces: after {}, this throw still needs {wanted}", counted(*.taken, "face"))]
    TooFewFaces { taken: usize, wanted: String },
    #[error("`{card}` is not in the deck now")]
    CardNotInDeck { card: String },
    #[error("`{table}` is a chart, with no dice to roll")]
    ChartRolled { table: String },
    #[error("`{table}` has no dice to add {modifier} to")]
    ModifierWithoutDice { table: String, modifier: i64 },
    #[error("only a d66 table can be flipped, and `{table}` is not one")]
    FlipWithoutD66 { table: String },
    #[error("`{table}` can give only {}, and {draws} were asked for", counted(*.rows, "different row"))]
    TooManyDraws { table: String, rows: usize, draws: usize },
    #[error("the table `{table}` has no row for {roll}")]
    NoRow { table: String, roll: String },
    #[error("every face of a {die} {verb} here, so the roll would never stop")]
    EndlessRoll { die: String, verb: String },
    #[error("no face of a {die} is {condition}")]
    NoSuchFace { die: String, condition: String },
    #[error("a die needs at least one side, not {sides}")]
    TooFewSides { sides: i64 },
    #[error("`{text}` could be another die, or dice to drop")]
    AmbiguousDrop { text: String },
    #[error("a modifier goes before the multiplication")]
    ModifierAfterFactor,
    #[error("failures are taken from successes, and none are counted")]
    FailuresAlone,
    #[error("`x{factor}` could explode on {factor} or multiply by it")]
    AmbiguousFactor { factor: String },
    #[error("totals in braces can only be kept, dropped, sorted or counted against a number")]
    GroupModifier,
    #[error("these dice explode already")]
    ExplodesTwice,
    #[error("the {cap} here could be a face to reroll or the most rerolls allowed")]
    AmbiguousCap { cap: String },
    #[error("a roll is made at least once")]
    NoRepeats,
    #[error("`{text}` is not a part of dice notation")]
    NotNotation { text: String },
    #[error("this `x` could repeat the roll or multiply it")]
    AmbiguousRepeat,
    #[error("`{function}` takes one value")]
    TooManyValues { function: String },
    #[error("this chooses among totals, and only one is given")]
    ChoiceOfOne,
}
