//! Tells which lines of pasted text begin rows, and which only wrapped at a number.

use std::collections::HashMap;

use super::dice::Dice;
use super::rolls::{Rolls, Span};

/// How many numbered lines ahead to look for the row that comes next.
const LOOKAHEAD: usize = 4;

pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
    pub after_blank: bool,
}

/// A line that begins with a number, which may or may not make it a row.
pub(super) struct Numbered<'a> {
    pub place: usize,
    pub rolls: Rolls,
    pub text: &'a str,
}

impl Numbered<'_> {
    fn is_lower_case(&self) -> bool {
        self.text.starts_with(char::is_lowercase)
    }
}

/// The lines that hold more than blanks or an underline.
pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut after_blank = false;
    for (number, text) in (1..).zip(text.lines().map(str::trim)) {
        let is_blank = text.is_empty() || (text.len() > 2 && text.trim_matches(['-', '=', '_', ' ']).is_empty());
        if !is_blank {
            lines.push(Line { number, text, after_blank });
        }
        after_blank = is_blank;
    }
    lines
}

pub(super) fn numbered<'a>(lines: &[Line<'a>]) -> Vec<Numbered<'a>> {
    let mut numbered: Vec<_> = (0..)
        .zip(lines)
        .filter_map(|(place, line)| {
            let (rolls, text) = Rolls::split(line.text)?;
            Some(Numbered { place, rolls, text })
        })
        .collect();
    // `1 - 3 wolves` is row 1 if row 2 comes next, or if every row has such a dash.
    let is_dashed = |line: &Numbered| matches!(lines[line.place].text.split(' ').nth(1), Some("-" | "–" | "—"));
    let mut singles = numbered.iter().filter(|line| line.rolls.is_single()).peekable();
    let all_dashed = singles.peek().is_some() && singles.all(is_dashed);
    for index in (0..numbered.len()).rev() {
        let place = numbered[index].place;
        if is_dashed(&numbered[index])
            && let Some((rolls, text)) = Rolls::split_first_word(lines[place].text)
            && numbered.get(index + 1).map_or(all_dashed, |next| next.rolls.follows(&rolls))
        {
            numbered[index] = Numbered { place, rolls, text };
        }
    }
    numbered
}

/// The numbered lines that are rows, table by table. The count tells them from wrapped text.
pub(super) fn find_rows<'a>(lines: &[Line], numbered: &'a [Numbered<'a>]) -> Vec<Vec<&'a Numbered<'a>>> {
    let mut tables: Vec<Vec<&Numbered>> = Vec::new();
    let mut dice: Option<Dice> = None;
    let mut uses: HashMap<i64, usize> = HashMap::new();
    for line in numbered {
        *uses.entry(line.rolls.low()).or_default() += 1;
    }
    for (index, line) in numbered.iter().enumerate() {
        let ahead = &numbered[index + 1..numbered.len().min(index + 1 + LOOKAHEAD)];
        let next_after = |row: &Numbered| ahead.iter().position(|next| next.rolls.follows(&row.rolls));
        let since = index.checked_sub(1).map_or(0, |before| numbered[before].place + 1);
        let above = &lines[since..line.place];
        let named = || above.iter().rev().find_map(|line| Dice::named_in(line.text));
        let low = line.rolls.low();
        let starts_dice = || named().is_some_and(|dice| low <= dice.range().low);

        let Some(rows) = tables.last_mut() else {
            if low <= 1 || !line.rolls.is_single() || next_after(line) == Some(0) || starts_dice() {
                dice = named();
                tables.push(vec![line]);
            }
            continue;
        };
        let (first, previous) = (rows[0], rows[rows.len() - 1]);
        let same_case = line.is_lower_case() == previous.is_lower_case();
        let is_row = if line.rolls.follows(&previous.rolls) {
            // `1 A pack of`, `2 wolves`, `2 A bell`.
            same_case || !line.is_lower_case() || ahead.first().is_none_or(|next| next.rolls.low() != low)
        } else if next_after(previous).is_some_and(|resumed| next_after(line).is_none_or(|own| resumed <= own)) {
            let overlaps = (previous.rolls.low()..=previous.rolls.high()).contains(&low);
            // A row that is only out of order has a face of the dice that no other line has.
            let is_needed = uses[&low] == 1 && dice.as_ref().is_some_and(|dice| dice.reaches(Span::new(low, low)));
            (overlaps || is_needed) && same_case && !line.is_lower_case()
        } else {
            let is_sound = next_after(line).is_some() || (same_case && !line.text.is_empty());
            let restarts = low <= first.rolls.low() && (rows.len() > 1 || !above.is_empty());
            if is_sound && (restarts || (low <= previous.rolls.high() && starts_dice())) {
                dice = named();
                tables.push(vec![line]);
                continue;
            }
            let in_reach = dice.as_ref().is_none_or(|dice| dice.reaches(Span::new(low, low)));
            next_after(line).is_some() || (is_sound && (in_reach || !line.is_lower_case()))
        };
        if is_row {
            rows.push(line);
        }
    }
    tables
}
