//! Rhai, as tokens.

use std::ops::Deref;
use std::sync::OnceLock;

use pest::iterators::Pair;

use super::{Grammar, Rule};
use crate::syntax::parsing::{self, presume, span_of};
use crate::syntax::{Result, Span, Word};

/// Whether Rhai keeps the word for itself, even after a dot.
pub fn is_reserved_in_scripts(word: &str) -> bool {
    const RESERVED: &str = "as async await break call case catch const continue curry debug default do else eval export false \
        Fn fn for go goto if import in is is_def_fn is_def_var is_shared let loop match module new nil null package print \
        private protected public return shared spawn static super switch sync this thread throw true try type_of until use \
        var void while with yield";
    static WORDS: std::sync::LazyLock<Vec<&str>> = std::sync::LazyLock::new(|| {
        let mut words: Vec<_> = RESERVED.split(' ').collect();
        words.sort_unstable();
        words
    });
    WORDS.binary_search(&word).is_ok()
}

#[derive(Debug)]
pub struct Function {
    pub name: Word,
    pub parameters: Vec<Word>,
    /// From the opening brace to the closing one.
    pub body: Body,
    /// The comment lines just above.
    pub help: String,
    pub span: Span,
}

/// A function's code, which in a tidy file is split into tokens only when it is looked at.
#[derive(Debug)]
pub struct Body {
    span: Span,
    code: OnceLock<Code>,
}

impl Deref for Body {
    type Target = Code;

    fn deref(&self) -> &Code {
        self.code.get_or_init(|| {
            let pairs = parsing::parse::<Grammar, _>(Rule::block, &self.span);
            Code::new(&self.span, presume(&mut pairs.expect("a tidy file has no mistakes")))
        })
    }
}

#[derive(Debug)]
pub struct Code {
    pub span: Span,
    pub tokens: Vec<Token>,
    /// Comments, which are kept apart so that neighbouring tokens are neighbours in the list.
    pub remarks: Vec<Token>,
}

/// Its positions count from the start of the source.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Identifier,
    Number,
    Text,
    /// One character: `==` is two tokens.
    Symbol(char),
    Remark,
}

impl Function {
    /// Such as `potency(dice)`.
    pub fn signature(&self) -> String {
        format!("{}({})", self.name.name, self.parameter_list())
    }

    pub fn parameter_list(&self) -> String {
        self.parameters.iter().map(Word::as_str).collect::<Vec<_>>().join(", ")
    }
}

impl Code {
    /// Reads the expression after `expect`, `for` or `until`.
    pub fn expression(text: &Span) -> Result<Self> {
        let pair = presume(&mut parsing::parse::<Grammar, _>(Rule::expression, text)?);
        Ok(Self::new(text, pair))
    }

    fn new(input: &Span, pair: Pair<'_, Rule>) -> Self {
        let mut code = Self { span: span_of(input, &pair), tokens: Vec::new(), remarks: Vec::new() };
        for pair in pair.into_inner().flatten() {
            let kind = match pair.as_rule() {
                Rule::identifier => TokenKind::Identifier,
                Rule::digits => TokenKind::Number,
                Rule::code_string => TokenKind::Text,
                Rule::remark => TokenKind::Remark,
                Rule::block | Rule::wording | Rule::nesting_limit | Rule::EOI => continue,
                _ => TokenKind::Symbol(pair.as_str().chars().next().unwrap_or_default()),
            };
            let span = pair.as_span();
            let token =
                Token { kind, start: (input.start + span.start()) as u32, end: (input.start + span.end()) as u32 };
            (if kind == TokenKind::Remark { &mut code.remarks } else { &mut code.tokens }).push(token);
        }
        code
    }

    pub fn text(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &self.span.source.text[token.start as usize..token.end as usize])
    }

    pub fn place(&self, index: usize) -> Span {
        self.span.at(self.tokens[index].start as usize..self.tokens[index].end as usize)
    }

    pub fn is(&self, index: usize, symbol: char) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind == TokenKind::Symbol(symbol))
    }
}

pub(super) fn function(input: &Span, pair: Pair<'_, Rule>) -> Function {
    let span = span_of(input, &pair);
    let mut parts = pair.into_inner();
    let block = presume(&mut parts.by_ref().rev());
    let body = Body {
        span: span_of(input, &block),
        code: if block.as_rule() == Rule::block { Code::new(input, block).into() } else { OnceLock::new() },
    };
    let mut names =
        parts.filter(|pair| pair.as_rule() == Rule::identifier).map(|pair| Word::new(span_of(input, &pair)));
    let name = names.next().expect("the grammar names every function");
    let above = span.source.text[..span.start].trim_end_matches(' ').strip_suffix('\n').unwrap_or_default();
    let mut help: Vec<&str> = (above.rsplit('\n').map(str::trim))
        .take_while(|line| line.starts_with("//") || line.starts_with('#'))
        .map(|line| line.trim_start_matches(['/', '#', ' ']))
        .collect();
    help.reverse();
    Function { name, parameters: names.collect(), body, help: help.join(" "), span }
}
