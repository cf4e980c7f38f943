//! Reads a built-in verb's usage, such as `[GAME] NAME [draws=N]`, so that a new verb gets
//! completion and hints from that alone.

use crate::syntax::command::Token;

/// The pieces between spaces, where brackets and `|` hold a piece together.
fn parts(usage: &str) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, character) in usage.char_indices() {
        match character {
            '[' => depth += 1,
            ']' => depth -= 1,
            ' ' if depth == 0 && !usage[..index].ends_with('|') && !usage[index..].starts_with(" |") => {
                parts.push(&usage[start..index]);
                start = index + 1;
            }
            _ => {}
        }
    }
    parts.extend((start < usage.len()).then(|| &usage[start..]));
    parts
}

/// The words that are typed as they stand, such as `overwrite` and `draws=`.
pub(super) fn literals(usage: &str) -> impl Iterator<Item = &str> {
    let words = usage.split([' ', '[', ']', '|']).filter(|word| word.starts_with(char::is_lowercase));
    words.filter_map(|word| word.split_inclusive('=').next())
}

fn is_placeholder(part: &str) -> bool {
    part.trim_start_matches(['[', '+']).starts_with(char::is_uppercase)
}

/// The parts that `arguments` have not used up, other than the game.
pub(super) fn remaining<'usage>(usage: &'usage str, arguments: &[Token]) -> Vec<&'usage str> {
    let mut parts = parts(usage);
    parts.retain(|part| !part.trim_start_matches('[').starts_with("GAME"));
    for argument in arguments {
        let word = argument.text().split_inclusive('=').next().unwrap_or_default();
        let named = parts.iter().position(|part| literals(part).any(|literal| literal.eq_ignore_ascii_case(word)));
        let used = named.or_else(|| parts.iter().position(|part| is_placeholder(part)));
        if let Some(index) = used.filter(|&index| !parts[index].ends_with('…')) {
            parts.remove(index);
        }
    }
    parts
}

/// Whether the word after `arguments` may be a file or a folder.
pub(super) fn takes_path(usage: &str, arguments: &[Token]) -> bool {
    let is_path =
        |part: &&str| !part.contains("-o ") && ["PATH", "FILE", "FOLDER"].iter().any(|word| part.contains(word));
    remaining(usage, arguments).iter().any(is_path)
}
