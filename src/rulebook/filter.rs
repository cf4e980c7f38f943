//! The English inflections that a nested table can be passed through.

use crate::syntax::rules::Filter;

fn is_vowel(letter: char) -> bool {
    "aeiouAEIOU".contains(letter)
}

pub fn capitalize(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub(super) fn apply(filter: Filter, text: &str) -> String {
    let lower = text.to_lowercase();
    let before_y = text.strip_suffix('y').filter(|stem| !stem.ends_with(is_vowel));
    match (filter, before_y) {
        _ if text.is_empty() => String::new(),
        (Filter::Article, _) => {
            let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| lower.starts_with(prefix));
            let sounds_like_vowel = text.starts_with(is_vowel)
                && !starts(&["unic", "unif", "unio", "uniq", "unit", "univ", "use", "eu", "one "])
                || starts(&["hour", "hono", "honest", "heir"]);
            format!("{} {text}", if sounds_like_vowel { "an" } else { "a" })
        }
        (Filter::Plural, Some(stem)) => format!("{stem}ies"),
        (Filter::Plural, _) if ["s", "x", "z", "ch", "sh"].iter().any(|ending| lower.ends_with(ending)) => {
            format!("{text}es")
        }
        (Filter::Plural, _) => format!("{text}s"),
        (Filter::Past, Some(stem)) => format!("{stem}ied"),
        (Filter::Past, _) => format!("{}ed", text.strip_suffix('e').unwrap_or(text)),
        (Filter::Capitalize, _) => capitalize(text),
        (Filter::CapitalizeAll, _) => text.split_inclusive(' ').map(capitalize).collect(),
        (Filter::Upper, _) => text.to_uppercase(),
        (Filter::Lower, _) => lower,
    }
}
