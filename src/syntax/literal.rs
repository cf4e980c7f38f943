use crate::diagnostic::{Cause, Name, Problem, Result, Span};

/// A name and where it was written.
#[derive(Clone, Debug)]
pub struct Word {
    pub name: Name,
    pub span: Span,
}

impl Word {
    pub fn new(span: Span) -> Self {
        Self { name: Name::new(&unquote(span.text())), span }
    }

    pub fn as_str(&self) -> &str {
        self.name.as_str()
    }
}

/// A value as written in a line or a rules file. Only its declared type says what it means.
#[derive(Clone, Debug)]
pub struct Literal {
    pub kind: LiteralKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum LiteralKind {
    /// The span's own text.
    Bare,
    Quoted(String),
    /// One step of a swept range.
    Number(i64),
    List(Vec<Literal>),
    Record(Vec<(Word, Literal)>),
}

impl Literal {
    pub fn bare(span: Span) -> Self {
        Self { kind: LiteralKind::Bare, span }
    }

    pub fn quoted(span: Span) -> Self {
        Self { kind: LiteralKind::Quoted(unquote(span.text())), span }
    }

    /// One item stands for itself; several are a list.
    pub fn from_items(mut items: Vec<Self>, span: Span) -> Self {
        if items.len() == 1 { items.remove(0) } else { Self { kind: LiteralKind::List(items), span } }
    }

    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        match &self.kind {
            LiteralKind::Quoted(text) => text.into(),
            LiteralKind::Number(number) => number.to_string().into(),
            _ => self.span.text().into(),
        }
    }
}

/// The text between quotes, with escapes read and wrapped lines joined. Other text is unchanged.
pub(super) fn unquote(text: &str) -> String {
    let mut characters = text.chars();
    if !matches!(characters.next(), Some('"' | '“' | '”' | '„')) {
        return text.to_owned();
    }
    characters.next_back();
    let mut unquoted = String::with_capacity(text.len());
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next() {
                Some('n') => unquoted.push('\n'),
                Some(escaped @ ('"' | '\\')) => unquoted.push(escaped),
                other => unquoted.extend(std::iter::once('\\').chain(other)),
            },
            '\n' => {
                unquoted.truncate(unquoted.trim_end_matches(' ').len());
                unquoted.push(' ');
                characters = characters.as_str().trim_start().chars();
            }
            other => unquoted.push(other),
        }
    }
    unquoted
}

/// A whole number with any of the minus signs that people type; `None` if it is something else.
pub fn parse_integer(text: &str) -> Option<Result<i64>> {
    let negative = text.strip_prefix(['-', '−', '–', '—']);
    let digits = negative.or_else(|| text.strip_prefix('+')).unwrap_or(text);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let size = digits.parse::<i64>().map_err(|_| Problem::from(Cause::Overflow));
    Some(size.map(|size| if negative.is_some() { -size } else { size }))
}
