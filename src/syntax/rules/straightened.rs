//! Code as Rhai has to see it: without `#` comments, and with what a word processor did to its
//! quotes and dashes undone.

use super::{Grammar, Rule};
use crate::diagnostic::{OddsMistake, Problem, Result, Span};
use crate::syntax::parsing::{self, span_of};

/// Words that people put in an expression on a line, with what to write instead.
const MISPLACED: [(&str, &str); 2] =
    [("not", "write `!(…)`, or `!=`"), ("as", "put `as NAME` before `for` and `until`")];

pub struct Straightened {
    source: Span,
    /// `None` where that is the source's own.
    text: Option<String>,
    /// The end of each change, in the text and in the source.
    ends: Vec<(usize, usize)>,
}

impl Straightened {
    /// What is between the braces of a function's body.
    pub fn body(body: &Span) -> Self {
        let inside = body.part(1..body.text().len() - 1);
        // The grammar has read this once already, as a block.
        Self::new(&inside, false).unwrap_or(Self { source: inside, text: None, ends: Vec::new() })
    }

    /// The text after `expect`, `for` or `until`, where `and` and `or` may be written out.
    pub fn expression(text: &Span) -> Result<Self> {
        Self::new(text, true)
    }

    fn new(source: &Span, is_expression: bool) -> Result<Self> {
        let mut straightened = Self { source: source.clone(), text: None, ends: Vec::new() };
        let text = source.text();
        let has_comment = text.split('#').skip(1).any(|after| !after.starts_with('{'));
        let is_special = |word: &str| ["and", "or", "not", "as"].contains(&word);
        let needs_reading = is_expression
            && (text.contains(['{', '}']) || text.split(|letter: char| !letter.is_alphabetic()).any(is_special));
        if text.is_ascii() && !has_comment && !needs_reading {
            return Ok(straightened);
        }
        let (mut changed, mut copied) = (String::new(), 0);
        for pair in parsing::parse::<Grammar, _>(Rule::expression, source)?.flatten() {
            let (token, range) = (pair.as_str(), pair.as_span().start()..pair.as_span().end());
            let before = &text[..range.start];
            let is_word = is_expression && (!before.ends_with('.') || before.ends_with(".."));
            let replacement = match (pair.as_rule(), token) {
                (Rule::remark, _) if token.starts_with('#') => " ",
                (Rule::stray, "–" | "−" | "—") => "-",
                (Rule::stray, "×") => "*",
                (Rule::stray, "≥") => ">=",
                (Rule::stray, "≤") => "<=",
                (Rule::stray, "≠") => "!=",
                (Rule::code_string, _) if !token.starts_with(['"', '\'']) || token.ends_with(['“', '”', '„']) => {
                    &format!("\"{}\"", token.trim_matches(['“', '”', '„', '"']))
                }
                (Rule::identifier, "and") if is_word => "&&",
                (Rule::identifier, "or") if is_word => "||",
                (Rule::identifier, _)
                    if let Some((_, help)) = MISPLACED.iter().find(|(word, _)| is_word && *word == token) =>
                {
                    let problem = Problem::from(OddsMistake::NotInExpression { token: token.to_string() });
                    return Err(problem.at(&span_of(source, &pair)).helped(*help));
                }
                _ => continue,
            };
            changed.extend([&text[copied..range.start], replacement]);
            copied = range.end;
            straightened.ends.push((changed.len(), copied));
        }
        straightened.text = Some(changed + &text[copied..]);
        Ok(straightened)
    }

    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or(self.source.text())
    }

    /// The rest of the source, from a byte of the text.
    pub fn source_from(&self, offset: usize) -> Span {
        let earlier = &self.ends[..self.ends.partition_point(|(end, _)| *end <= offset)];
        let (in_text, in_source) = earlier.last().copied().unwrap_or_default();
        let source = self.source.text();
        self.source.part(source.floor_char_boundary(in_source + offset - in_text)..source.len())
    }
}
