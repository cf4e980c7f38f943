use crate::diagnostic::counted;

/// What is wrong with a rules file or one of its tests.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RulesMistake {
    #[error("the {what} `{name}` has no function to run")]
    NoFunctionToRun { what: String, name: String },
    #[error("`{table}` is a chart, and Foundry's tables need dice")]
    ChartForFoundry { table: String },
    #[error("this test expects nothing")]
    TestExpectsNothing,
    #[error("this expectation is not met")]
    ExpectationNotMet,
    #[error("a chance or a mean is of the `odds` line before it")]
    FigureWithoutOdds,
    #[error("a sweep has several answers")]
    FigureOfSweep,
    #[error("`{expression}` is not always a number")]
    MeanOfOther { expression: String },
    #[error("`{expression}` is not a condition")]
    ChanceOfOther { expression: String },
    #[error("a test cannot run `check`")]
    CheckInTest,
    #[error("a chart's line has to ask for odds")]
    ChartWithoutOdds,
    #[error("{reason}")]
    Unimportable { reason: String },
    #[error("a rules file can name only .rhai scripts within its own folder")]
    ScriptOutsideFolder,
    #[error("this script is named twice")]
    ScriptNamedTwice,
    #[error("a script holds only functions")]
    DeclarationInScript,
    #[error("the folder `{folder}` holds no .rules file")]
    EmptyFolder { folder: String },
    #[error("a rules file cannot name a {kind}, since those are made in play")]
    CharacterInRules { kind: String },
    #[error("every {what} needs `{field}`")]
    MissingField { what: String, field: String },
    #[error("this value does not fit")]
    Unexplained,
    #[error("a file declares or extends one game")]
    SeveralGames,
    #[error("this function cannot be inside a {what}")]
    MisplacedFunction { what: String },
    #[error("a summary takes no parameters")]
    SummaryWithParameters,
    #[error("only a kind can be passive")]
    PassiveNotKind,
    #[error("this file does not say which game it is for")]
    NoGameNamed,
    #[error("`{name}` names something else already")]
    NameTaken { name: String },
    #[error("only a field of a sheet or of the scene can be secret")]
    MisplacedSecret,
    #[error("a deck is a field of a sheet or of the scene, by itself")]
    MisplacedDeck,
    #[error("this range runs backwards")]
    BackwardRange,
    #[error("a setting needs a value")]
    SettingWithoutValue,
    #[error("`{word}` is a reserved word in {place}")]
    ReservedWord { word: String, place: String },
    #[error("the table `{table}` would never finish: every row leads back to another roll")]
    EndlessTable { table: String },
    #[error("this row has {}, and the table has {}", counted(*.cells, "cell"), counted(*.columns, "column"))]
    CellCount { cells: usize, columns: usize },
    #[error("the rows above have no rolls, and this one has")]
    RollAmongWeights,
    #[error("an earlier row has the same name")]
    RowNamedTwice,
    #[error("this row does not say which rolls give it")]
    RowWithoutRoll,
    #[error("this table has no rows to give")]
    EmptyTable,
    #[error("two rows are both given by {rolls}")]
    OverlappingRows { rolls: String },
    #[error("this is never closed")]
    Unclosed,
    #[error("this line is not a declaration")]
    NotADeclaration,
    #[error("this table is never closed")]
    UnclosedTable,
}
