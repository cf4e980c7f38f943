//! Finishes tables that were printed for people: joins their parts and settles their dice.

use super::dice::Dice;
use super::note::{NoteKind, Unrollable};
use super::rolls::Span;
use super::table::{Findings, Key, Row, Table};

/// A table whose dice, if it has any yet, are as its header or title wrote them.
#[derive(Default, Clone)]
pub(super) struct Draft {
    pub table: Table,
    /// Dice mentioned nearby, to be used only if they fit the rows.
    pub hints: Vec<Dice>,
}

/// Adds the drafts to the findings, joining those that carry on from the one before.
pub(super) fn finish(drafts: impl IntoIterator<Item = Draft>, findings: &mut Findings) {
    let mut joined: Vec<(Draft, Option<Span>)> = Vec::new();
    for draft in drafts {
        let extent = Span::hull(spans(&draft.table.rows));
        match (joined.last_mut(), extent) {
            (Some((whole, Some(so_far))), Some(extent)) if continues(&whole.table, *so_far, &draft.table, extent) => {
                whole.table.rows.extend(draft.table.rows);
                so_far.high = so_far.high.max(extent.high);
            }
            _ => joined.push((draft, extent)),
        }
    }
    for (draft, extent) in joined {
        if extent.is_some() {
            settle(draft, findings);
        } else {
            finish_list(draft.table, findings);
        }
    }
}

/// A list is numbered for the dice that it names, so that a count that differs is noted.
fn finish_list(mut table: Table, findings: &mut Findings) {
    let is_even = table.rows.iter().all(|row| matches!(row.key, Key::Weight(1)));

    if let Some(dice) = table.dice.as_ref().filter(|_| is_even) {
        let totals = dice.totals.iter().flat_map(|run| run.low..=run.high);
        for (row, total) in table.rows.iter_mut().zip(totals.chain(dice.range().high + 1..)) {
            row.key = Key::Rolls(Span::new(total, total).into());
        }
    } else if !is_even {
        table.dice = None;
    }
    findings.add(table);
}

fn continues(whole: &Table, so_far: Span, part: &Table, extent: Span) -> bool {
    let width = |table: &Table| table.columns.len().max(1);
    // Halves printed side by side may also be read across: 1 and 2, then 3 and 4.
    let across = part.line == whole.line
        && part.columns == whole.columns
        && part.title.label == whole.title.label
        && extent.low > so_far.low;
    part.title.headings == whole.title.headings
        && (part.dice.is_none() || part.dice == whole.dice)
        && width(part) == width(whole)
        && (extent.low > so_far.high || across || (extent.low == 0 && so_far.low == 1 && extent.high > so_far.high))
}

fn settle(Draft { mut table, hints }: Draft, findings: &mut Findings) {
    read_zero(&mut table);
    let spans: Vec<_> = spans(&table.rows).collect();
    let suited = |dice: Dice| from_zero(dice.suited_to(&spans), &spans);
    let mut hints = hints.into_iter().map(suited);
    table.dice = table.dice.map(suited).or_else(|| hints.find(|dice| dice.fits(&spans)));
    if table.dice.is_none() {
        let Some(dice) = Dice::infer(&spans) else {
            return findings.pass_over(&table, Unrollable::NoDice);
        };
        let numbered = dice.range() == Span::new(1, table.rows.len() as i64);
        let closed = Span::hull(spans) == Some(dice.range());
        if !(closed && (numbered || dice.is_common())) {
            findings.note(table.line, NoteKind::GuessedDice(dice.notation.clone()));
        }
        table.dice = Some(dice);
    }
    if table.rows.iter().all(|row| !row.spans().is_empty()) {
        table.rows.sort_by_key(|row| row.spans()[0].low);
    }
    findings.add(table);
}

fn spans(rows: &[Row]) -> impl Iterator<Item = Span> {
    rows.iter().flat_map(Row::spans).copied()
}

/// The sides of a die that shows its highest face as zeros.
fn decimal_sides(range: Span) -> Option<i64> {
    (range.low == 1 && matches!(range.high, 10 | 100 | 1000)).then_some(range.high)
}

/// Reads a row `00` as 100, and `0` on a d10 as 10, unless the table starts there.
fn read_zero(table: &mut Table) -> Option<()> {
    let zero = Span::new(0, 0);
    let rows = &mut table.rows;
    let at = rows.iter().position(|row| row.spans() == [zero])?;
    let others = Span::hull(spans(rows).filter(|&span| span != zero))?;
    let sides = decimal_sides(match &table.dice {
        Some(dice) => dice.range(),
        None => Span::new(others.low, others.high.checked_add(1)?),
    })?;
    let is_first = |row: &Row| matches!(row.spans(), [span, ..] if span.low == 1 && span.high < sides - 1);
    let starts_here = match at.checked_sub(1) {
        Some(before) => is_first(&rows[before]),
        None => rows[1].spans().first().is_some_and(|span| span.low == 1),
    };
    if !starts_here && others.low > 0 && others.high < sides {
        rows[at].key = Key::Rolls(Span::new(sides, sides).into());
    }
    Some(())
}

/// A d100 table that runs from `00` to `99` is rolled with `d100-1`.
fn from_zero(dice: Dice, spans: &[Span]) -> Dice {
    decimal_sides(dice.range())
        .zip(Span::hull(spans.iter().copied()))
        .filter(|(sides, all)| all.low == 0 && all.high < *sides)
        .and_then(|(sides, _)| Dice::even(Span::new(0, sides - 1)))
        .unwrap_or(dice)
}
