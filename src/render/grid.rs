//! Columns that line up, with wide characters too, and fit the terminal.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{ACCENT, FAINT, Writer};
use crate::diagnostic::printable;

const GUTTER: usize = 2;
const LONGEST_BAR: usize = 30;

/// The widest columns give way until all fit.
fn fitted(mut widths: Vec<usize>, room: usize) -> Vec<usize> {
    let total = |cap: usize| widths.iter().map(|&width| width.min(cap) + GUTTER).sum::<usize>();
    let cap = (6..=room).rev().find(|&cap| total(cap) <= room).unwrap_or(6);
    widths.iter_mut().for_each(|width| *width = (*width).min(cap));
    widths
}

fn is_figure(cell: &str) -> bool {
    cell.chars().all(|character| character.is_ascii_digit() || "+-.%<>±".contains(character))
}

impl Writer {
    /// `bars` holds a length from 0 to 1 for each row, or nothing. They take what room is left.
    pub(super) fn grid(&mut self, headers: &[String], rows: &[Vec<String>], bars: &[f64]) {
        let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
        let cells = |column: usize| rows.iter().filter_map(move |row| row.get(column));
        let widest = |column: usize| {
            cells(column)
                .chain(headers.get(column))
                .flat_map(|cell| cell.lines())
                .map(|line| printable(line).width())
                .max()
                .unwrap_or(0)
        };
        let widths = fitted((0..columns).map(widest).collect(), self.layout.width);
        let to_right: Vec<bool> = (0..columns).map(|column| cells(column).all(|cell| is_figure(cell))).collect();
        let room =
            self.layout.width.saturating_sub(widths.iter().sum::<usize>() + GUTTER * (columns + 1)).min(LONGEST_BAR);
        if !headers.is_empty() {
            self.row(FAINT, headers, &widths, &to_right, "");
        }
        for (index, row) in rows.iter().enumerate() {
            self.row(
                Style::new(),
                row,
                &widths,
                &to_right,
                &bars.get(index).map_or(String::new(), |length| bar(*length, room)),
            );
        }
    }

    fn row(&mut self, style: Style, cells: &[String], widths: &[usize], to_right: &[bool], bar: &str) {
        let cells: Vec<_> = cells.iter().map(|cell| printable(cell)).collect();
        let wrapped: Vec<_> =
            cells.iter().zip(widths).map(|(cell, &width)| textwrap::wrap(cell, width.max(1))).collect();
        for line in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
            for ((cell, &width), &to_right) in wrapped.iter().zip(widths).zip(to_right) {
                let text = cell.get(line).map_or("", |text| text);
                let padding = width.saturating_sub(text.width());
                self.text.extend(std::iter::repeat_n(' ', GUTTER + if to_right { padding } else { 0 }));
                self.put(style, text);
                self.text.extend(std::iter::repeat_n(' ', if to_right { 0 } else { padding }));
            }
            self.text.push_str("  ");
            self.put(ACCENT, if line == 0 { bar } else { "" });
            self.end_line();
        }
    }
}

fn bar(length: f64, room: usize) -> String {
    let eighths = (length.clamp(0.0, 1.0) * room as f64 * 8.0).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
