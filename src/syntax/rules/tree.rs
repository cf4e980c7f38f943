use super::{Function, Table};
use crate::diagnostic::Span;
use crate::syntax::{Literal, Word};

/// A parsed `.rules` or `.rhai` file.
#[derive(Debug, Default)]
pub struct RulesFile {
    pub declarations: Vec<Declaration>,
}

#[derive(Debug)]
pub enum Declaration {
    Game { name: Word, title: Option<String> },
    Extends(Word),
    Script(Word),
    Credit(String),
    Chart(Chart),
    Setting(Field),
    Set(Word, Literal),
    Remove { what: Word, name: Word },
    Shape(Shape),
    Entry(Entry),
    Table(Table),
    Function(std::sync::Arc<Function>),
    Test(Test),
}

/// An odds query that a handout draws.
#[derive(Clone, Debug)]
pub struct Chart {
    pub title: String,
    pub query: Span,
}

/// A declaration that is a list of fields.
#[derive(Debug)]
pub struct Shape {
    pub change: bool,
    pub role: Role,
    pub passive: bool,
    pub name: Word,
    pub help: Option<String>,
    pub fields: Vec<Field>,
    pub removed: Vec<Word>,
    pub functions: Vec<std::sync::Arc<Function>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Kind,
    Record,
    Sheet,
    Scene,
    Command,
    /// The extra arguments of `new` for one kind of sheet.
    Creation,
}

impl Role {
    pub const ALL: [Self; 6] = [Self::Kind, Self::Record, Self::Sheet, Self::Scene, Self::Command, Self::Creation];

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Kind => "kind",
            Self::Record => "record",
            Self::Sheet => "sheet",
            Self::Scene => "scene",
            Self::Command => "command",
            Self::Creation => "creation",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Field {
    pub is_secret: bool,
    pub name: Word,
    pub written_type: WrittenType,
    pub default: Option<Literal>,
    pub help: Option<String>,
}

#[derive(Clone, Debug)]
pub struct WrittenType {
    pub list: bool,
    pub item: ItemType,
    pub optional: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ItemType {
    Range(Option<i64>, Option<i64>),
    /// One word names a type; several are a choice.
    Words(Vec<Word>),
}

#[derive(Debug)]
pub struct Entry {
    pub change: bool,
    pub kind: Word,
    pub name: Word,
    pub values: Vec<(Word, Literal)>,
    pub functions: Vec<std::sync::Arc<Function>>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Test {
    pub name: Word,
    pub steps: Vec<TestStep>,
}

#[derive(Debug)]
pub enum TestStep {
    Play(Span),
    Expect(Expectation, Span),
}

#[derive(Debug)]
pub enum Expectation {
    /// The expression is true.
    Holds(Span),
    /// The line was refused, or else failed, with these words in the message.
    Fails {
        refused: bool,
        words: String,
    },
    Says(String),
    /// The chance, or else the mean, of an expression is the figure.
    Figure {
        mean: bool,
        expression: Span,
        figure: Figure,
    },
}

/// A number that is right to the last digit written.
#[derive(Debug)]
pub struct Figure {
    pub value: f64,
    pub tolerance: f64,
}
