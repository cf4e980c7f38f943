//! Finds gaps, overlaps and rows that no roll gives.

use super::dice::Dice;
use super::note::{Note, NoteKind};
use super::rolls::Span;
use super::table::{Key, Row, Table};

/// What a table must own up to before the engine will load it.
#[derive(Default, Clone, Copy)]
pub(super) struct Flaws {
    pub overlapping: bool,
    pub gaps: bool,
}

pub(super) fn check(table: &Table, name: &str, notes: &mut Vec<Note>) -> Flaws {
    let Some(dice) = &table.dice else {
        return Flaws::default();
    };
    for row in table.rows.iter().filter(|row| !table.reaches(row)) {
        let kind = match &row.key {
            Key::Rolls(rolls) => {
                NoteKind::OutOfReach { table: name.to_owned(), rolls: rolls.to_string(), dice: dice.notation.clone() }
            }
            _ => NoteKind::NeverRolled { table: name.to_owned(), row: row.excerpt() },
        };
        notes.push(kind.at(row.line));
    }

    let mut spans: Vec<(Span, &Row)> =
        table.rows.iter().flat_map(|row| row.spans().iter().map(move |&span| (span, row))).collect();
    spans.sort_by_key(|(span, _)| span.low);
    let gaps = gaps(&spans, dice, name);
    let overlaps = overlaps(&spans, name);
    let flaws = Flaws { overlapping: !overlaps.is_empty(), gaps: !gaps.is_empty() };
    notes.extend(gaps.into_iter().chain(overlaps));
    flaws
}

fn gaps(spans: &[(Span, &Row)], dice: &Dice, name: &str) -> Vec<Note> {
    let (Some((first, _)), Some((_, last))) = (spans.first(), spans.last()) else {
        return Vec::new();
    };
    let mut holes = Vec::new();
    let mut next = dice.range().low.min(first.low);
    for (span, row) in spans {
        if span.low > next {
            holes.push((Span::new(next, span.low - 1), row.line));
        }
        next = next.max(span.high.saturating_add(1));
    }
    if next <= dice.range().high {
        holes.push((Span::new(next, dice.range().high), last.line));
    }
    let notes = holes.into_iter().filter_map(|(hole, line)| {
        // A d66 skips 17 to 20, but a modifier can carry other dice past their ends.
        let rolls = match dice.totals.as_slice() {
            [_] => hole,
            runs => Span::hull(runs.iter().filter_map(|run| run.intersection(hole)))?,
        };
        let kind = NoteKind::Gap { table: name.to_owned(), rolls: rolls.to_string() };
        Some(kind.at(line))
    });
    notes.collect()
}

fn overlaps(spans: &[(Span, &Row)], name: &str) -> Vec<Note> {
    let mut notes = Vec::new();
    let mut furthest: Option<(Span, &Row)> = None;
    for &(span, row) in spans {
        if let Some((earlier, other)) = furthest
            && let Some(shared) = earlier.intersection(span)
        {
            let kind = NoteKind::Overlap {
                table: name.to_owned(),
                rolls: shared.to_string(),
                first: other.excerpt(),
                second: row.excerpt(),
            };
            notes.push(kind.at(row.line));
        }
        if furthest.is_none_or(|(earlier, _)| span.high > earlier.high) {
            furthest = Some((span, row));
        }
    }
    notes
}
