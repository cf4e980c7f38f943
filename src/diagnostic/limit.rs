use std::fmt;

/// A bound on what a line, a file or a script may ask for. Each is far above real use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Bytes in one line of commands.
    LineLength,
    /// Brackets or values inside one another. The grammars hold the same number.
    Nesting,
    /// Dice thrown by one command, explosions and rerolls included.
    Dice,
    /// Sides on a die.
    Sides,
    /// Faces listed in `d{…}`.
    ListedFaces,
    /// Extra dice earned by one term.
    Explosions,
    /// Repeats of one roll, and draws from one table.
    Repeats,
    /// Tables rolled from within tables.
    TableDepth,
    /// Bytes of text made by one command.
    Output,
    /// Bytes in one file.
    FileSize,
    /// Bytes in one declaration other than a table.
    DeclarationSize,
    /// Rows, values and script tokens in one file.
    FileParts,
    /// Bytes of memory in one value or entry, with its defaults filled in.
    ValueSize,
    /// Bytes of memory in all the values and entries of a game with its layers.
    GameSize,
    /// Lines in one function, and bytes in one such line.
    ScriptLines,
    /// Variables, different values and fields written out in one function.
    FunctionSize,
    /// Steps taken by one command's script.
    ScriptSteps,
    /// Bytes held by one command's script.
    ScriptMemory,
    /// Functions called from within functions.
    CallDepth,
    /// Bytes in a script's text.
    TextLength,
    /// Items in a list.
    ListLength,
    /// Cases in a sweep.
    Sweep,
    /// Repeats after `times`.
    Steps,
    /// Repeats of one sampled play before its `until` is met.
    Rounds,
    /// Samples taken by `simulate`.
    Samples,
    /// Different outcomes in one answer.
    Outcomes,
}

impl Limit {
    #[inline(always)]
    const fn details(self) -> (usize, &'static str) {
        match self {
            Self::LineLength => (10_000, "bytes in a line"),
            Self::Nesting => (32, "levels of nesting"),
            Self::Dice => (100_000, "dice in one command"),
            Self::Sides => (1_000_000_000, "sides on a die"),
            Self::ListedFaces => (10_000, "listed faces on a die"),
            Self::Explosions => (50_000, "explosions and rerolls in one roll"),
            Self::Repeats => (1_000, "repeats or draws at once"),
            Self::TableDepth => (64, "tables within tables"),
            Self::Output => (1_000_000, "bytes of text from one command"),
            Self::FileSize => (8_000_000, "bytes in a file"),
            Self::DeclarationSize => (200_000, "bytes in one declaration"),
            Self::FileParts => (500_000, "rows, values and script words in a file"),
            Self::ValueSize => (4_000_000, "bytes in one value with its defaults filled in"),
            Self::GameSize => (40_000_000, "bytes of values in a game with their defaults filled in"),
            Self::ScriptLines => (60_000, "lines in a function, or bytes in one of them"),
            Self::FunctionSize => (32_000, "variables, values or fields in one function"),
            Self::ScriptSteps => (10_000_000, "script steps in one command"),
            Self::ScriptMemory => (32_000_000, "bytes of script memory in one command"),
            Self::CallDepth => (200, "function calls within calls"),
            Self::TextLength => (8_000, "bytes of text in a script's value"),
            Self::ListLength => (2_000, "items in a list"),
            Self::Sweep => (1_000, "cases in a sweep"),
            Self::Steps => (10_000, "repeats of a command"),
            Self::Rounds => (1_000_000, "repeats before `until` is met"),
            Self::Samples => (1_000_000_000, "samples"),
            Self::Outcomes => (500_000, "different outcomes"),
        }
    }

    /// The most that is allowed.
    #[inline(always)]
    pub const fn most(self) -> usize {
        self.details().0
    }

    /// Fails if `amount` is past the limit.
    #[inline]
    pub(crate) fn allow(self, amount: usize) -> super::Result<()> {
        if amount > self.most() { Err(self.into()) } else { Ok(()) }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (most, what) = self.details();
        let mut digits = most.to_string();
        for comma in (1..digits.len()).rev().skip(2).step_by(3) {
            digits.insert(comma, ',');
        }
        write!(formatter, "{digits} {what}")
    }
}
