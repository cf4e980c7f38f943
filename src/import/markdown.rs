//! Markdown, as GitHub and Obsidian write it: pipe tables and lists under headings.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::dice::Dice;
use super::draft::{self, Draft};
use super::error::ImportError;
use super::names::heading;
use super::note::Unrollable;
use super::rolls::{Rolls, Span};
use super::source::Source;
use super::table::{Findings, Key, Row};
use super::text::Text;
use super::{inline, pipes};

/// A line in bold titles what follows it, below any true heading.
const CAPTION_LEVEL: usize = 7;

struct Heading {
    level: usize,
    name: String,
    dice: Option<Dice>,
}

struct Document<'a> {
    source: &'a Source,
    findings: &'a mut Findings,
    headings: Vec<Heading>,
    /// Whether the innermost heading has had no table yet.
    heading_is_fresh: bool,
    /// Dice named by the paragraph just read.
    lead_in: Option<Dice>,
    drafts: Vec<Draft>,
    /// Where in `drafts` the block just read begins, for a `^block-id` to name.
    latest: Option<usize>,
    /// Places in `drafts` of bulleted lists, which are as often prose as tables.
    bulleted: Vec<usize>,
}

pub(super) fn read(source: &Source, findings: &mut Findings) -> Result<(), ImportError> {
    let mut document = Document {
        source,
        findings,
        headings: Vec::new(),
        heading_is_fresh: false,
        lead_in: None,
        drafts: Vec::new(),
        latest: None,
        bulleted: Vec::new(),
    };
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut items = Vec::new();
    let mut list_depth = 0_usize;
    for (event, at) in Parser::new_ext(&source.text, options).into_offset_iter() {
        let block = &source.text[at];
        match event {
            Event::Start(Tag::List(_)) => list_depth += 1,
            Event::Start(Tag::Item) if list_depth == 1 => items.push(block),
            Event::End(TagEnd::List(_)) => {
                list_depth -= 1;
                if list_depth == 0 {
                    document.read_list(&std::mem::take(&mut items));
                }
            }
            Event::Start(Tag::Table(_)) => document.read_table(&lines(block)),
            _ if list_depth > 0 => {}
            Event::Start(Tag::Heading { level, .. }) => {
                let line = lines(block).first().copied().unwrap_or_default();
                document.enter(level as usize, line.trim_matches('#'));
            }
            Event::Start(Tag::MetadataBlock(_)) => {
                if let Some(title) = block.lines().find_map(|line| line.strip_prefix("title:")) {
                    document.enter(1, title.trim().trim_matches(['"', '\'']));
                }
            }
            Event::Start(Tag::Paragraph) => document.read_paragraph(&lines(block)),
            Event::Start(Tag::HtmlBlock) if block.contains("<table") => {
                let blank = document.blank(block);
                document.findings.pass_over(&blank.table, Unrollable::Html);
            }
            _ => {}
        }
    }
    document.finish();
    Ok(())
}

/// A block's lines, out of any quotation or callout.
fn lines(block: &str) -> Vec<&str> {
    let lines = block.lines().map(|line| line.trim_start_matches(['>', ' ', '\t']).trim_end());
    lines.filter(|line| !line.is_empty()).collect()
}

fn block_id(line: &str) -> Option<&str> {
    let id = line.strip_prefix('^')?;
    let is_id = !id.is_empty() && id.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    is_id.then_some(id)
}

impl Document<'_> {
    fn render(&self, markdown: &str) -> Text {
        inline::render(markdown, &self.source.stem)
    }

    fn enter(&mut self, level: usize, markdown: &str) {
        let text = self.render(markdown);
        self.headings.retain(|outer| outer.level < level);
        self.headings.push(Heading { level, name: heading(text.as_str()), dice: Dice::named_in(text.as_str()) });
        self.heading_is_fresh = true;
        self.lead_in = None;
        self.latest = None;
    }

    /// An empty table for the block that begins at `start`, with what the text above says of it.
    fn blank(&mut self, start: &str) -> Draft {
        let mut draft = Draft::default();
        draft.table.line = self.source.line_of(start);
        draft.table.title.headings = self.headings.iter().map(|heading| heading.name.clone()).collect();
        if self.heading_is_fresh {
            draft.table.dice = self.headings.last().and_then(|heading| heading.dice.clone());
        }
        let outer = self.headings.iter().rev().filter_map(|heading| heading.dice.clone());
        draft.hints = self.lead_in.take().into_iter().chain(outer).collect();
        self.latest = Some(self.drafts.len());
        draft
    }

    fn name_latest(&mut self, id: &str) {
        if let Some(draft) = self.latest.take().and_then(|place| self.drafts.get_mut(place)) {
            draft.table.title.id = Some(id.to_owned());
            draft.table.title.name = Some(id.to_owned());
        }
    }

    fn read_table(&mut self, lines: &[&str]) {
        // A block id ends a table, though Markdown runs on to the next blank line.
        for part in lines.split_inclusive(|line| block_id(line).is_some()) {
            let id = part.last().and_then(|line| block_id(line));
            let rows = &part[..part.len() - usize::from(id.is_some())];
            if let Some(first) = rows.first() {
                let blank = self.blank(first);
                let drafts = pipes::grid(rows, self.source).read(blank, self.findings);
                self.heading_is_fresh &= drafts.is_empty();
                self.drafts.extend(drafts);
            }
            if let Some(id) = id {
                self.name_latest(id);
            }
        }
    }

    fn read_paragraph(&mut self, lines: &[&str]) {
        // Markdown gives up on a table with a miscounted rule or a blank line in it.
        let ruled = lines.iter().position(|line| pipes::is_rule(line)).map(|rule| rule.saturating_sub(1));
        let piped = lines.iter().position(|line| line.starts_with('|') || block_id(line).is_some());
        if let Some(start) = ruled.or(piped) {
            self.read_prose(&lines[..start]);
            return self.read_table(&lines[start..]);
        }
        let is_row = |line: &&str| Rolls::split(self.render(line).as_str()).is_some();
        let start = lines.iter().position(is_row).unwrap_or(lines.len());
        let rows = lines[start..].iter().filter(|line| is_row(line)).count();
        if rows > 1 && rows * 2 > lines.len() - start {
            self.read_prose(&lines[..start]);
            self.read_list(&lines[start..]);
        } else {
            self.read_prose(lines);
        }
    }

    fn read_prose(&mut self, lines: &[&str]) {
        let Some(last) = lines.last() else { return };
        let bold = last.trim_end_matches(':').strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
        match bold.filter(|title| !title.contains("**")) {
            Some(title) => self.enter(CAPTION_LEVEL, title),
            None => {
                self.lead_in = lines.iter().rev().find_map(|line| Dice::named_in(line));
                self.latest = None;
            }
        }
    }

    fn read_list(&mut self, items: &[&str]) {
        let Some(first) = items.first() else { return };
        let mut draft = self.blank(first);
        let mut id = None;
        let rows = &mut draft.table.rows;
        for item in items {
            for (place, line) in lines(item).into_iter().enumerate() {
                if let Some(found) = block_id(line) {
                    id = Some(found);
                    continue;
                }
                let unbulleted =
                    line.strip_prefix(['-', '*', '+']).filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t']));
                let words = unbulleted.unwrap_or(line).trim_start();
                let number = self.source.line_of(line);
                let numbered = self.split_rolls(words);
                let last = rows.last().and_then(|row| row.spans().last()).copied();
                match (numbered, rows.last_mut()) {
                    // Markdown takes `2-3. Fog` for more of the item above.
                    (Some((rolls, text)), _) if place == 0 || (unbulleted.is_none() && is_next_range(&rolls, last)) => {
                        rows.push(Row::new(number, Key::Rolls(rolls), text));
                    }
                    (numbered, Some(row)) if place > 0 || words.len() == line.len() => {
                        let nested = unbulleted.is_some() || numbered.is_some();
                        row.cells[0].append(if nested { "\n" } else { " " }, self.render(words));
                    }
                    _ => rows.push(Row::new(number, Key::Never, self.render(words))),
                }
            }
        }

        let is_bulleted = first.trim_start().starts_with(['-', '*', '+']) && Rolls::split(first).is_none();
        if is_bulleted && !counts_up(rows) {
            *rows = items.iter().map(|item| self.read_bullet(item)).collect();
            self.bulleted.push(self.drafts.len());
        } else {
            renumber(rows);
        }
        self.heading_is_fresh = false;
        self.drafts.push(draft);
        if let Some(id) = id {
            self.name_latest(id);
        }
    }

    /// Splits off rolls, which may be in bold.
    fn split_rolls(&self, words: &str) -> Option<(Rolls, Text)> {
        let unbolded = words.starts_with("**").then(|| words.replacen("**", "", 2));
        let (rolls, text) = Rolls::split(unbolded.as_deref().unwrap_or(words))?;
        Some((rolls, self.render(text)))
    }

    fn read_bullet(&self, item: &str) -> Row {
        let mut words = lines(item);
        words.retain(|line| block_id(line).is_none());
        let text = self.render(words.join(" ").trim_start_matches(['-', '+']).trim_start_matches("* "));
        Row::new(self.source.line_of(item), Key::Weight(1), text)
    }

    /// A bulleted list is a table if it has dice or an id, or the file has nothing better.
    fn finish(self) {
        let has_tables = self.bulleted.len() < self.drafts.len();
        let mut drafts = Vec::new();
        for (place, draft) in self.drafts.into_iter().enumerate() {
            let table = &draft.table;
            let is_marked = table.dice.is_some() || table.title.id.is_some();
            if has_tables && !is_marked && self.bulleted.binary_search(&place).is_ok() {
                self.findings.pass_over(table, Unrollable::NoRolls);
            } else {
                drafts.push(draft);
            }
        }
        draft::finish(drafts, self.findings);
    }
}

/// Whether a range is near enough to the row before not to be words like `10-20 feet`.
fn is_next_range(rolls: &Rolls, last: Option<Span>) -> bool {
    !rolls.is_single() && last.is_some_and(|last| rolls.low().abs_diff(last.high) <= 2 || rolls.follows(&last.into()))
}

/// Whether most rows begin where the last ended, as `- 2 wolves` and `- 10 rats` do not.
fn counts_up(rows: &[Row]) -> bool {
    let steps = rows.windows(2).filter(|pair| match (&pair[0].key, &pair[1].key) {
        (Key::Rolls(previous), Key::Rolls(next)) => next.follows(previous),
        _ => false,
    });
    steps.count() * 2 >= rows.len()
}

/// Markdown counts for a writer who gives every item the same number.
fn renumber(rows: &mut [Row]) {
    if let Some(&[first]) = rows.first().map(Row::spans)
        && first.low == first.high
        && rows.iter().all(|row| row.spans() == [first])
    {
        for (row, number) in rows.iter_mut().zip(first.low..) {
            row.key = Key::Rolls(Span::new(number, number).into());
        }
    }
}
