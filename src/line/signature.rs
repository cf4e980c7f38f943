//! What a built-in verb takes.

use std::fmt;

#[derive(Clone, Copy)]
pub struct Signature {
    pub name: &'static str,
    /// How `help` and errors write its arguments.
    pub usage: &'static str,
    /// The first sentence is its line in `help`.
    pub help: &'static str,
    pub reach: Reach,
    pub parameters: &'static [Parameter],
    pub has_odds: bool,
    /// Whether an alias or a game's command of the same name wins, as over every verb added since the first release.
    pub gives_way: bool,
}

/// Which parts of a line a verb takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// A game, arguments, someone to act, and `rolled`.
    Play,
    /// A game and arguments.
    Game,
    /// Arguments alone.
    Words,
    /// All the rest of the line, semicolons included.
    Line,
    /// Another command, which it makes secret.
    Secret,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    /// How a hint writes it.
    pub label: &'static str,
    pub operand: Operand,
    /// What may be typed for it as it stands, such as `overwrite` or `draws=`.
    pub words: &'static [&'static str],
    pub is_optional: bool,
    pub repeats: bool,
}

/// What sort of thing goes in a parameter.
#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    /// Only the parameter's own words.
    Words,
    /// Text or a number that nothing could suggest.
    Free,
    Dice,
    Game,
    Character,
    Table,
    Column,
    Layer,
    Alias,
    Campaign,
    Path,
    /// `-o FILE [overwrite]`.
    Output,
    /// A verb or a game's command, by name.
    Verb,
    /// Something that a game has a list of.
    Collection,
    /// Any name that a game declares.
    Declaration,
    /// A setting that `set` has changed.
    ChangedSetting,
    /// A kind of sheet, a name and fields.
    NewSheet,
    /// Whose sheet, and fields.
    SheetFields,
    Settings,
    /// The commands that a question about odds is of.
    Query,
    /// A word that brings parameters of its own.
    Branch(&'static [(&'static str, &'static [Parameter])]),
}

impl Parameter {
    pub const GAME: Self = Self::optional("GAME", Operand::Game);
    pub const OUTPUT: Self = Self::optional("-o FILE", Operand::Output);

    pub const fn required(label: &'static str, operand: Operand) -> Self {
        Self { label, operand, words: &[], is_optional: false, repeats: false }
    }

    pub const fn optional(label: &'static str, operand: Operand) -> Self {
        Self { is_optional: true, ..Self::required(label, operand) }
    }

    /// An optional one that is nothing but one of `words`.
    pub const fn word(label: &'static str, words: &'static [&'static str]) -> Self {
        Self::optional(label, Operand::Words).or(words)
    }

    pub const fn or(self, words: &'static [&'static str]) -> Self {
        Self { words, ..self }
    }

    pub const fn repeated(self) -> Self {
        Self { repeats: true, ..self }
    }
}

impl PartialEq for Parameter {
    fn eq(&self, other: &Self) -> bool {
        self.label == other.label
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = if self.is_optional { ("[", "]") } else { ("", "") };
        write!(formatter, "{open}{}{close}{}", self.label, if self.repeats { "…" } else { "" })
    }
}

impl Signature {
    pub fn takes(&self, operand: Operand) -> bool {
        self.position_of(operand).is_some()
    }

    pub fn position_of(&self, operand: Operand) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.operand == operand)
    }
}
