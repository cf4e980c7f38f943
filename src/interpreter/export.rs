//! Reports that are meant for a file. The interpreter says what and where; whoever runs it renders
//! the contents and writes them.

use std::path::PathBuf;

use super::{Odds, Page};
use crate::diagnostic::{Problem, Result, Span, listed};
use crate::import::ExportedTable;
use crate::syntax::command::{Token, covered};

/// A document to save or to print.
#[derive(Clone, Debug, PartialEq)]
pub struct Export {
    pub(crate) content: Content,
    /// What kind of file it is.
    pub format: FileFormat,
    /// Where to write it; with none, it is for printing.
    pub path: Option<PathBuf>,
    /// Whether a file that is there already may be replaced.
    pub overwrite: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Content {
    Page(Page),
    Odds(Odds),
    Table(ExportedTable),
    /// Text that is in its format already.
    Written(String),
}

/// A kind of file, which its extension chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileFormat {
    /// `.md`
    Markdown,
    /// `.html`
    Html,
    /// `.svg`
    Svg,
    /// `.csv`
    Csv,
    /// `.json`
    Json,
}

/// Where `-o` sends a verb's output.
#[derive(Clone)]
pub(super) struct Destination {
    pub path: PathBuf,
    pub overwrite: bool,
    span: Span,
}

/// Takes `-o FILE [overwrite]` off the end of the arguments.
pub(super) fn destination(tokens: &[Token]) -> Result<(&[Token], Option<Destination>)> {
    let Some(start) = tokens.iter().rposition(|token| token.is("-o")) else { return Ok((tokens, None)) };
    let overwrite = tokens.len() > start + 2 && tokens[tokens.len() - 1].is("overwrite");
    let span = covered(&tokens[start + 1..tokens.len() - usize::from(overwrite)])
        .ok_or_else(|| Problem::unexpected("a file after `-o`", "nothing").at(&tokens[start].span))?;
    Ok((&tokens[..start], Some(Destination { path: span.text().into(), overwrite, span })))
}

impl FileFormat {
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Markdown => &["md", "markdown"],
            Self::Html => &["html", "htm"],
            Self::Svg => &["svg"],
            Self::Csv => &["csv"],
            Self::Json => &["json"],
        }
    }

    /// The one of `allowed` that the destination's extension names, or the first for printing.
    pub(super) fn of(destination: Option<&Destination>, allowed: &[Self]) -> Result<Self> {
        let Some(Destination { path, span, .. }) = destination else { return Ok(allowed[0]) };
        let extension = path.extension().unwrap_or_default();
        allowed
            .iter()
            .copied()
            .find(|format| format.extensions().iter().any(|own| extension.eq_ignore_ascii_case(own)))
            .ok_or_else(|| {
                let wanted = listed(allowed.iter().map(|format| format!(".{}", format.extensions()[0])), "or");
                Problem::unexpected(format!("a file whose name ends in {wanted}"), format!("`{}`", span.text()))
                    .at(span)
            })
    }
}

impl Export {
    fn new(content: Content, format: FileFormat, destination: Option<Destination>) -> Self {
        Self {
            content,
            format,
            overwrite: destination.as_ref().is_some_and(|destination| destination.overwrite),
            path: destination.map(|destination| destination.path),
        }
    }

    pub(super) fn of_page(page: Page, destination: Option<Destination>) -> Result<Self> {
        Ok(Self::new(
            Content::Page(page),
            FileFormat::of(destination.as_ref(), &[FileFormat::Markdown, FileFormat::Html])?,
            destination,
        ))
    }

    pub(super) fn of_odds(odds: Odds, destination: Destination) -> Result<Self> {
        Ok(Self::new(
            Content::Odds(odds),
            FileFormat::of(Some(&destination), &[FileFormat::Svg, FileFormat::Csv, FileFormat::Json])?,
            Some(destination),
        ))
    }

    pub(super) fn of_table(table: ExportedTable, format: FileFormat, destination: Option<Destination>) -> Self {
        Self::new(Content::Table(table), format, destination)
    }
}
