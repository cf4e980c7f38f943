//! Reads the `.grammar` files beside this one.
//!
//! `[kind]` starts a kind, and each line under it is one way to write that kind. Words on the
//! heading's own line are ways too. `3x ` before a line makes it three times as likely.
//!
//! | In a line | Meaning |
//! |---|---|
//! | `@kind` | Something of that kind |
//! | `$kind` | A variable of that kind; the line is used only where there is one |
//! | `%kind` | A new variable, which may shadow another. It is in scope from the next `~` |
//! | `%1` | The line's first `$` or `%` variable again |
//! | `&flag`, `?flag` | Sets a flag for the rest of the line; needs that flag |
//! | `^kind` | Hides the variables and flags whose kinds are the words of that kind |
//! | `a->f(b)` | Stands for two lines: `a.f(b)` and `f(a, b)` |

use std::collections::BTreeMap;

pub enum Piece {
    Text(String),
    Kind(String),
    Variable(String),
    Declare(String),
    Reveal,
    Again(usize),
    Set(String),
    Need(String),
    Hide(String),
}

pub struct Rule {
    pub kind: String,
    pub line: String,
    pub weight: i64,
    pub pieces: Vec<Piece>,
    pub is_word: bool,
}

impl Rule {
    /// Whether the line only names other kinds. Such a line has no scope or depth of its own.
    pub fn passes_on(&self) -> bool {
        self.line.split(' ').all(|word| word.strip_prefix('@').is_some_and(|kind| kind.chars().all(is_in_name)))
    }
}

#[derive(Default)]
pub struct Grammar {
    pub rules: Vec<Rule>,
    kinds: BTreeMap<String, Vec<usize>>,
}

impl Grammar {
    pub fn read(files: &[&str]) -> Self {
        let (mut grammar, mut kind) = (Self::default(), "");
        let lines = files.iter().flat_map(|file| file.lines());
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with("//")) {
            if let Some((name, words)) = heading(line) {
                kind = name;
                words.split_whitespace().for_each(|word| grammar.add(kind, word.to_owned(), 1, true));
            } else {
                let weighted = line.split_once("x ").and_then(|(weight, rest)| Some((weight.parse().ok()?, rest)));
                let (weight, line) = weighted.unwrap_or((1, line));
                call_styles(line).into_iter().for_each(|line| grammar.add(kind, line, weight, false));
            }
        }
        grammar
    }

    fn add(&mut self, kind: &str, line: String, weight: i64, is_word: bool) {
        self.kinds.entry(kind.to_owned()).or_default().push(self.rules.len());
        self.rules.push(Rule { kind: kind.to_owned(), pieces: pieces(&line), line, weight, is_word });
    }

    /// The indexes of a kind's rules.
    pub fn of_kind(&self, kind: &str) -> &[usize] {
        self.kinds.get(kind).unwrap_or_else(|| panic!("the grammar has no kind `{kind}`"))
    }

    /// Whether writing the rule leads to nothing but single words.
    pub fn is_leaf(&self, rule: &Rule) -> bool {
        rule.pieces.iter().all(|piece| match piece {
            Piece::Kind(kind) => self.rules[self.of_kind(kind)[0]].is_word,
            _ => true,
        })
    }
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_lowercase() || character == '_'
}

fn heading(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix('[')?.split_once(']').filter(|(name, _)| !name.is_empty() && name.chars().all(is_in_name))
}

fn call_styles(line: &str) -> Vec<String> {
    let Some((before, after)) = line.split_once("->") else { return vec![line.to_owned()] };
    let (before, receiver) = before.split_at(before.rfind(['@', '$', '%']).unwrap());
    let (name, rest) = after.split_once('(').unwrap();
    let comma = if rest.starts_with(')') { "" } else { ", " };
    vec![format!("{before}{receiver}.{after}"), format!("{before}{name}({receiver}{comma}{rest}")]
}

fn pieces(mut line: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    while let Some(first) = line.chars().next() {
        let rest = &line[first.len_utf8()..];
        let name = rest[..rest.find(|character| !is_in_name(character)).unwrap_or(rest.len())].to_owned();
        let digit = rest.chars().next().and_then(|digit| digit.to_digit(10));
        let (length, piece) = match (first, digit) {
            ('~', _) => (0, Piece::Reveal),
            ('%', Some(place)) => (1, Piece::Again(place as usize - 1)),
            _ if name.is_empty() => (0, Piece::Text(first.into())),
            ('@', _) => (name.len(), Piece::Kind(name)),
            ('$', _) => (name.len(), Piece::Variable(name)),
            ('%', _) => (name.len(), Piece::Declare(name)),
            ('&', _) => (name.len(), Piece::Set(name)),
            ('?', _) => (name.len(), Piece::Need(name)),
            ('^', _) => (name.len(), Piece::Hide(name)),
            _ => (0, Piece::Text(first.into())),
        };
        match (pieces.last_mut(), piece) {
            (Some(Piece::Text(text)), Piece::Text(more)) => text.push_str(&more),
            (_, piece) => pieces.push(piece),
        }
        line = &rest[length..];
    }
    pieces
}
