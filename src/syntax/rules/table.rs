//! Tables: a heading, then a row on each line.

use std::sync::Arc;

use pest::iterators::Pair;

use super::file::Cursor;
use super::{Grammar, Rule};
use crate::diagnostic::{Limit, Name, Problem, Result, RulesMistake, Span};
use crate::syntax::dice::{self, FaceSet, Notation};
use crate::syntax::literal::unquote;
use crate::syntax::parsing::{self, accept, integer, presume, span_of};
use crate::syntax::{Word, parse_integer};

#[derive(Debug)]
pub struct Table {
    pub change: bool,
    pub name: Word,
    pub dice: Option<Arc<Notation>>,
    pub flags: Vec<TableFlag>,
    pub columns: Vec<Word>,
    pub help: Option<String>,
    pub rows: Vec<Row>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFlag {
    /// A roll gives every row that it matches.
    Overlapping,
    /// Some rolls have no row.
    Gaps,
    /// Not from the game's author.
    Invented,
    /// Pieced together from what the author's text implies.
    Reconstructed,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub key: RowKey,
    /// Split at each bare `|`. A table without columns joins them again.
    pub cells: Arc<[Cell]>,
    pub span: Span,
}

impl Row {
    /// Whether the row rolls dice or other tables.
    pub fn has_rolls(&self) -> bool {
        self.cells.iter().flatten().any(|piece| !matches!(piece, Piece::Text(_)))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum RowKey {
    Rolls(FaceSet),
    Weight(u32),
    Word(Name),
    Never,
}

pub type Cell = Vec<Piece>;

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    Dice(Arc<Notation>),
    Table(Box<Reference>),
}

/// `{table NAME.COLUMN +2 | capitalize}`.
#[derive(Clone, Debug)]
pub struct Reference {
    pub table: Word,
    pub column: Option<Word>,
    pub modifier: i64,
    pub filters: Vec<Filter>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Filter {
    Article,
    Plural,
    Past,
    Capitalize,
    CapitalizeAll,
    Upper,
    Lower,
}

/// So many listed faces take as much memory as a row does.
const FACES_IN_A_PART: usize = 16;

const FILTERS: [(&str, Filter); 7] = [
    ("a", Filter::Article),
    ("s", Filter::Plural),
    ("ed", Filter::Past),
    ("capitalize", Filter::Capitalize),
    ("capitalize-all", Filter::CapitalizeAll),
    ("upper", Filter::Upper),
    ("lower", Filter::Lower),
];

/// Reads the rows after `heading`, up to the lone `}`.
pub(super) fn read(input: &Span, heading: Pair<'_, Rule>, cursor: &mut Cursor<'_>) -> Result<Table> {
    let span = span_of(input, &heading);
    let mut parts = heading.into_inner();
    let change = accept(&mut parts, Rule::change).is_some();
    parts.next();
    let name = Word::new(span_of(input, &presume(&mut parts)));
    let mut table =
        Table { change, name, dice: None, flags: Vec::new(), columns: Vec::new(), help: None, rows: Vec::new(), span };
    let mut dice = Vec::new();
    for part in parts {
        match (part.as_rule(), part.as_str().to_lowercase().as_str()) {
            (Rule::string, _) => table.help = Some(unquote(part.as_str())),
            (Rule::columns, _) => {
                table.columns.extend(part.into_inner().map(|column| Word::new(span_of(input, &column))))
            }
            (Rule::table_dice, _) => dice.push(span_of(input, &part)),
            (_, "overlapping") => table.flags.push(TableFlag::Overlapping),
            (_, "gaps") => table.flags.push(TableFlag::Gaps),
            (_, "invented") => table.flags.push(TableFlag::Invented),
            (_, "reconstructed") => table.flags.push(TableFlag::Reconstructed),
            _ => {}
        }
    }
    let body = cursor.rest.clone();
    let mut closed = false;
    for line in body.lines() {
        let line = line.trimmed();
        cursor.rest.start = line.end;
        match line.text() {
            text if text
                .strip_prefix('}')
                .is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with('#')) =>
            {
                closed = true;
                break;
            }
            text if text.is_empty() || text.starts_with('#') || !cursor.has_room_for_problems() => {}
            _ => match row(&line) {
                Ok(row) => {
                    let faces = |piece: &Piece| if let Piece::Dice(dice) = piece { dice.listed_faces() } else { 0 };
                    let faces: usize = row.cells.iter().flatten().map(faces).sum();
                    cursor
                        .count(row.cells.iter().map(|cell| cell.len() + 1).sum::<usize>() + faces / FACES_IN_A_PART)?;
                    table.rows.push(row);
                }
                Err(problem) => cursor.problems.push(problem),
            },
        }
    }
    if !closed {
        return Err(Problem::from(RulesMistake::UnclosedTable)
            .at(&table.span)
            .helped("end it with `}` on a line of its own"));
    }
    table.span.end = cursor.rest.start;
    if let (Some(first), Some(last)) = (dice.first(), dice.last()) {
        let parsed = dice::parse_plain(&first.to(last));
        table.dice = Some(Arc::new(parsed.map_err(|problem| {
            problem.or_helped("a table's name goes in \"quotes\" if it has spaces, and its dice come after it")
        })?));
    }
    cursor.count(table.dice.as_ref().map_or(0, |dice| dice.listed_faces() / FACES_IN_A_PART))?;
    Ok(table)
}

fn row(line: &Span) -> Result<Row> {
    Limit::DeclarationSize.allow(line.text().len()).map_err(|problem| problem.at(line))?;
    let parsed = parsing::parse::<Grammar, _>(Rule::row, line).map_err(|problem| {
        problem.helped(if line.text().contains('{') {
            "braces hold dice or `table NAME`; write `\\{` for a plain brace"
        } else {
            "a row looks like `1-3: text` or `- text`, and a lone `}` ends the table"
        })
    });
    let (mut key, mut ranges, mut cells) = (None, Vec::new(), vec![Cell::new()]);
    for part in presume(&mut parsed?).into_inner() {
        let span = span_of(line, &part);
        let piece = match part.as_rule() {
            Rule::plain => Piece::Text(part.as_str().to_owned()),
            Rule::escape => Piece::Text(part.as_str()[1..].replace('n', "\n")),
            Rule::reference => Piece::Table(Box::new(reference(line, part)?)),
            Rule::inserted_dice => Piece::Dice(Arc::new(dice::parse_plain(&span.trimmed()).map_err(|problem| {
                problem.helped(format!(
                    "write `{{table {}}}` to roll on a table, or `\\{{` for a plain brace",
                    span.text()
                ))
            })?)),
            rule => {
                match rule {
                    Rule::bar => cells.push(Cell::new()),
                    Rule::span => ranges.push(range(line, part).map_err(|problem| problem.at(&span))?),
                    Rule::bullet => key = Some(RowKey::Weight(1)),
                    Rule::never => key = Some(RowKey::Never),
                    Rule::string | Rule::phrase => key = Some(RowKey::Word(Word::new(span).name)),
                    Rule::weight => key = Some(RowKey::Weight(weight(&span)?)),
                    _ => {}
                }
                continue;
            }
        };
        cells.last_mut().expect("there is always a cell").push(piece);
    }
    let key = key.unwrap_or_else(|| RowKey::Rolls(ranges.into_iter().collect()));
    Ok(Row { key, cells: cells.into(), span: line.clone() })
}

fn weight(span: &Span) -> Result<u32> {
    let weight = parse_integer(span.text().trim_end_matches(['x', 'X', '×'])).and_then(Result::ok);
    (weight.filter(|weight| (1..=1_000_000).contains(weight)).map(|weight| weight as u32))
        .ok_or_else(|| Problem::unexpected("a weight from 1 to 1000000", format!("`{}`", span.text())).at(span))
}

fn range(line: &Span, pair: Pair<'_, Rule>) -> Result<(i64, i64)> {
    let (mut low, mut high) = (i64::MIN, i64::MAX);
    for end in pair.into_inner() {
        let value = integer(line, &end)?;
        match end.as_rule() {
            Rule::low => low = value,
            // As printed, `98-00` ends at a hundred.
            Rule::high => high = if end.as_str() == "00" { 100 } else { value },
            _ => (low, high) = (value, value),
        }
    }
    if low > high {
        return Err(Problem::from(RulesMistake::BackwardRange).helped(format!("write `{high}-{low}`")));
    }
    Ok((low, high))
}

fn reference(line: &Span, pair: Pair<'_, Rule>) -> Result<Reference> {
    let span = span_of(line, &pair).trimmed();
    let mut parts = pair.into_inner();
    parts.next();
    let table = Word::new(span_of(line, &presume(&mut parts)));
    let column = accept(&mut parts, Rule::column).map(|column| Word::new(span_of(line, &column)));
    let modifier = accept(&mut parts, Rule::shift).map_or(Ok(0), |shift| integer(line, &shift))?;
    let filters = parts.map(|pair| {
        let written = Name::new(pair.as_str());
        let found = FILTERS.iter().find(|(name, _)| written.matches(name)).map(|(_, filter)| *filter);
        found.ok_or_else(|| {
            Problem::unknown("filter", pair.as_str(), FILTERS.map(|(name, _)| name)).at(&span_of(line, &pair))
        })
    });
    Ok(Reference { table, column, modifier, filters: filters.collect::<Result<_>>()?, span })
}
