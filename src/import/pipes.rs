//! The rows of a Markdown pipe table.
//!
//! They are parted here because a Markdown parser drops the cells that a row has too many of,
//! and a stray pipe would then lose the end of a result.

use super::grid::{Grid, Record};
use super::inline;
use super::rolls::Rolls;
use super::source::Source;

/// Whether a line is the `|---|---|` under a header.
pub(super) fn is_rule(line: &str) -> bool {
    line.contains('|') && line.contains(['-', '–', '—']) && line.chars().all(|mark| "|-–—:+> \t".contains(mark))
}

/// Reads lines, which are slices of the source, as a grid.
pub(super) fn grid(lines: &[&str], source: &Source) -> Grid {
    let has_header = lines.get(1).is_some_and(|line| is_rule(line));
    let mut width = None;
    let mut body = Vec::new();
    for (place, line) in lines.iter().enumerate() {
        if place <= 1 && is_rule(line) {
            continue;
        }
        let cells = cells(line, width);
        width = width.or(Some(cells.len()));
        let cells = cells.iter().map(|cell| inline::render(&cell.replace("\\|", "|"), &source.stem));
        body.push(Record { line: source.line_of(line), cells: cells.collect() });
    }
    // Markdown demands a header, so a table that has none puts its first row there.
    let is_first_row =
        |record: &Record| Rolls::parse(record.cell(0)).is_some() && Rolls::parse(record.cell(1)).is_none();
    let has_header = has_header && body.first().is_some_and(|first| !is_first_row(first));
    let mut header = if has_header { body.remove(0) } else { Record::default() };
    body.retain(|record| record.filled().next().is_some());
    if header.filled().next().is_none() && body.first().is_some_and(Record::is_header) {
        header = body.remove(0);
    }
    Grid { header, body, separator: "|".to_owned(), for_rolling: false }
}

/// Parts a row. If that gives more than `width` cells, pipes in brackets or code are text.
fn cells(line: &str, width: Option<usize>) -> Vec<&str> {
    let row = line.strip_prefix('|').unwrap_or(line);
    let mut pipes = Vec::new();
    let (mut escaped, mut in_code, mut depth) = (false, false, 0_usize);
    for (at, character) in row.char_indices() {
        match character {
            _ if escaped => {}
            '|' => pipes.push((at, in_code || depth > 0)),
            '`' => in_code = !in_code,
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        escaped = character == '\\' && !escaped;
    }
    let end = pipes.pop_if(|(at, _)| *at + 1 == row.len()).map_or(row.len(), |(at, _)| at);
    if width.is_some_and(|width| pipes.len() >= width) && depth == 0 && !in_code {
        pipes.retain(|(_, enclosed)| !enclosed);
    }
    let ends = pipes.into_iter().map(|(at, _)| at).chain([end]);
    ends.scan(0, |start, end| Some(&row[std::mem::replace(start, end + 1)..end])).collect()
}
