use crate::odds::Answer;
use crate::play::Outcome;
use crate::rulebook::{Fields, Value};

/// What one command has to say.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Report {
    /// Dice were thrown, or sheets changed.
    Played(Outcome),
    /// The answer to `odds`, `simulate` or `compare`.
    Odds(Odds),
    /// Something to read, such as help or a sheet.
    Page(Page),
    /// A file to write or to print.
    Export(super::Export),
    /// A line of a file that `run` is about to play.
    Echo(String),
}

/// The odds of a query, for each case that it sweeps.
#[derive(Clone, Debug, PartialEq)]
pub struct Odds {
    /// The query, with plain notation in its canonical spelling.
    pub query: String,
    /// One, unless an argument was swept.
    pub cases: Vec<Case>,
    /// Whether the query is a comparison of dice, whose totals of 1 and 0 mean yes and no.
    pub is_comparison: bool,
    /// Whether the query is one roll of notation.
    pub is_notation: bool,
    /// Whether every fact was counted, because none was asked for.
    pub is_all_facts: bool,
    /// Whether sampling was asked for.
    pub was_simulated: bool,
}

/// One case of a query.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// Each swept argument with its value here.
    pub arguments: Vec<(String, Value)>,
    /// The odds under the rules as they are.
    pub answer: Answer,
    /// For `compare`, the odds without the homebrew.
    pub without: Option<Answer>,
}

/// Text in blocks, which any format can lay out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    /// What there is to read.
    pub blocks: Vec<Block>,
    /// The same for a program, where there is more than text to it.
    pub facts: Fields,
}

/// A part of a page.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Block {
    /// The title of the whole page.
    Title(String),
    /// The title of a part that has headings of its own.
    Section(String),
    /// The title of what follows.
    Heading(String),
    /// A paragraph.
    Text(String),
    /// Rows of cells, under headers if there are any.
    Grid {
        /// One for each column, or none.
        headers: Vec<String>,
        /// The cells of each row.
        rows: Vec<Vec<String>>,
    },
    /// Lines to show as they are.
    Code(String),
    /// Items, one to a line.
    List(Vec<String>),
    /// What a command did.
    Played(Outcome),
    /// Odds under a title.
    Chart(String, Odds),
}

impl Page {
    pub(crate) fn saying(text: impl Into<String>) -> Self {
        let mut page = Self::default();
        page.text(text);
        page
    }

    pub(crate) fn heading(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Heading(text.into()));
    }

    /// Adds a paragraph, unless it is empty.
    pub(crate) fn text(&mut self, text: impl Into<String>) {
        self.blocks.extend(Some(text.into()).filter(|text| !text.is_empty()).map(Block::Text));
    }

    /// Adds a grid, unless it has no rows.
    pub(crate) fn grid(&mut self, headers: &[&str], rows: impl IntoIterator<Item = impl Into<Vec<String>>>) {
        let (headers, rows) = (
            headers.iter().map(|&header| header.to_owned()).collect(),
            rows.into_iter().map(Into::into).collect::<Vec<_>>(),
        );
        self.blocks.extend((!rows.is_empty()).then_some(Block::Grid { headers, rows }));
    }

    pub(crate) fn code(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Code(text.into()));
    }
}

impl From<Page> for Report {
    fn from(page: Page) -> Self {
        Self::Page(page)
    }
}
