//! CSV and TSV, as spreadsheets save them.

use std::collections::BTreeMap;

use super::columns::is_roll_header;
use super::dice::Dice;
use super::draft::{self, Draft};
use super::error::ImportError;
use super::grid::{Grid, Record};
use super::names::heading;
use super::note::{NoteKind, excerpt};
use super::pasted;
use super::rolls::Rolls;
use super::source::Source;
use super::table::Findings;
use super::text::Text;

/// From least to most telling, since a tie goes to the last.
const SEPARATORS: [u8; 4] = *b",|;\t";
const SAMPLED_ROWS: usize = 100;
const MOST_TITLES_OVER_A_LIST: usize = 4;

pub(super) fn read(source: &Source, findings: &mut Findings) -> Result<(), ImportError> {
    let (text, separator) = match source.text.as_bytes() {
        // Excel's own way to name the separator.
        [b's', b'e', b'p', b'=', separator, b'\n', ..] => (&source.text[6..], *separator),
        _ => (source.text.as_str(), separator(&source.text)),
    };
    if Sample::of(text, separator).parted == 0
        && !text.contains('"')
        && text.lines().filter_map(Rolls::split).count() * 2 > text.lines().count()
    {
        pasted::read(source, findings);
        return Ok(());
    }
    let mut drafts = Vec::new();
    for section in sections(records(source, text, separator, findings)?) {
        drafts.extend(read_section(section, separator, findings));
    }
    draft::finish(drafts, findings);
    Ok(())
}

/// Whether text of unknown format is a spreadsheet's: all but its title is rolls and cells.
pub(super) fn is_separated(text: &str) -> bool {
    let separator = separator(text);
    let sample = Sample::of(text, separator);
    let tabbed = separator == b'\t' && sample.alike > 1;
    (sample.rolled * 2 > sample.rows || tabbed) && sample.unparted_after_start == 0
}

fn separator(text: &str) -> u8 {
    let score = |&separator: &u8| {
        let sample = Sample::of(text, separator);
        (sample.rolled, sample.alike)
    };
    let best = SEPARATORS.into_iter().max_by_key(score).unwrap_or(b',');
    match Sample::of(text, best) {
        // A list with a few commas in it has one column; the text has no NUL to part it.
        sample if sample.rolled == 0 && sample.parted * 2 <= sample.rows => 0,
        _ => best,
    }
}

/// How the first rows look when parted by one separator.
#[derive(Default)]
struct Sample {
    rows: usize,
    /// Rows of several cells.
    parted: usize,
    /// Parted rows that begin with rolls.
    rolled: usize,
    /// The most parted rows that have the same width.
    alike: usize,
    unparted_after_start: usize,
}

impl Sample {
    fn of(text: &str, separator: u8) -> Self {
        let mut sample = Self::default();
        let mut widths = BTreeMap::new();
        let records = reader(text, separator).into_records().flatten();
        for record in records.filter(|record| !record.as_slice().trim().is_empty()).take(SAMPLED_ROWS) {
            sample.rows += 1;
            if record.len() > 1 {
                sample.parted += 1;
                sample.rolled += usize::from(Rolls::parse(&record[0]).is_some());
                *widths.entry(record.len()).or_default() += 1;
            } else if sample.rolled > 0 {
                sample.unparted_after_start += 1;
            }
        }
        sample.alike = widths.into_values().max().unwrap_or(0);
        sample
    }
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// The rows that hold anything, less the empty columns to their left.
fn records(source: &Source, text: &str, separator: u8, findings: &mut Findings) -> Result<Vec<Record>, ImportError> {
    let mut records = Vec::new();
    let mut reader = reader(text, separator);
    let mut fields = csv::StringRecord::new();
    let mut start = 0;
    // Sound text parted at an ASCII byte cannot fail to be read.
    while reader.read_record(&mut fields).unwrap_or(false) {
        let end = reader.position().byte() as usize;
        let written = text.get(start..end).unwrap_or_default().trim_matches('\n');
        let line = source.line_of(written);
        start = end;
        if written.contains('\n') && written.matches('"').count() % 2 == 1 {
            return Err(ImportError::UnclosedQuote { line });
        }
        for inner in written.lines().skip(1) {
            let first = inner.split_once(char::from(separator));
            if first.is_some_and(|(first, _)| Rolls::parse(first).is_some()) {
                findings.note(source.line_of(inner), NoteKind::Joined(excerpt(inner)));
            }
        }
        let cells: Vec<_> = fields.iter().map(cell).collect();
        // Text copied from a chat may still be in its code fence.
        if !cells.iter().all(Text::is_empty) && !written.starts_with("```") {
            records.push(Record { line, cells });
        }
    }
    let margins = records.iter().map(|record| record.cells.iter().take_while(|cell| cell.is_empty()).count());
    let margin = margins.min().unwrap_or(0);
    for record in &mut records {
        record.cells.drain(..margin);
    }
    Ok(records)
}

fn cell(field: &str) -> Text {
    // An apostrophe keeps a spreadsheet from reading what follows as a formula.
    let unguarded = field.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@']));
    Text::described(unguarded.unwrap_or(field))
}

/// Parts tables that are stacked in one sheet. Each takes the title row over its header.
fn sections(records: Vec<Record>) -> Vec<Vec<Record>> {
    let mut sections = Vec::new();
    let mut section: Vec<Record> = Vec::new();
    let mut has_rows = false;
    let mut has_header = false;
    for record in records {
        let starts_with_rolls = Rolls::parse(record.cell(0)).is_some();
        let is_header = record.filled().count() > 1 && record.is_header() && (has_rows || !has_header);
        if is_header && has_rows && is_roll_header(record.cell(0)) {
            let title = section.pop_if(|last| is_title(last));
            sections.push(std::mem::replace(&mut section, title.into_iter().collect()));
            has_rows = false;
        }
        has_header |= is_header;
        has_rows |= starts_with_rolls;
        section.push(record);
    }
    sections.push(section);
    sections
}

fn is_title(record: &Record) -> bool {
    record.filled().count() == 1 && !record.cell(0).is_empty() && !record.has_rolls()
}

fn read_section(mut records: Vec<Record>, separator: u8, findings: &mut Findings) -> Vec<Draft> {
    let Some(first) = records.first() else {
        return Vec::new();
    };
    let mut blank = Draft::default();
    blank.table.line = first.line;

    let (preamble, has_header) = find_header(&records);
    let mut body = records.split_off(preamble);
    let header = if has_header { body.remove(0) } else { Record::default() };
    // `# Exported: today` and a row that groups the columns describe a table without naming it.
    let names_table = |record: &Record| {
        let text = record.cell(0);
        is_title(record) && !(text.starts_with('#') && text.contains(':'))
    };
    if let Some(place) = records.iter().position(names_table) {
        let title = records.remove(place);
        blank.table.dice = Dice::named_in(title.cell(0));
        blank.table.title.headings.push(heading(title.cell(0)));
    }
    let description: Vec<_> = records.iter().flat_map(Record::filled).collect();
    blank.table.description = description.join(" ");
    blank.hints.extend(Dice::named_in(&blank.table.description));
    let grid = Grid { header, body, separator: char::from(separator).to_string(), for_rolling: true };
    grid.read(blank, findings)
}

/// How many rows of title come first, and whether a header follows them.
fn find_header(records: &[Record]) -> (usize, bool) {
    let is_wide = |record: &Record| record.filled().count() > 1;
    let wide = records.iter().filter(|record| is_wide(record)).count();
    let titles = if wide * 2 >= records.len().min(4) {
        records.iter().take_while(|record| is_title(record)).count()
    } else {
        let mut start = records.iter().take(MOST_TITLES_OVER_A_LIST + 1);
        start.position(Record::heads_list).unwrap_or(0)
    };
    let first_row = records.iter().position(|record| Rolls::parse(record.cell(0)).is_some());
    let above = &records[..first_row.unwrap_or(records.len().min(titles + 1))];
    if let Some(named) = above.iter().position(|record| is_wide(record) && record.is_header()) {
        return (named, true);
    }
    let Some(next) = records.get(titles) else {
        return (0, false);
    };
    let across = is_wide(next) && next.filled().skip(1).all(|cell| Rolls::parse(cell).is_some());
    let labelled = across && next.filled().count() > 2 && Rolls::parse(next.cell(0)).is_none();
    let bare = across && records.get(titles + 1).is_some_and(|below| !below.has_rolls());
    (titles, !next.has_rolls() || labelled || bare)
}
