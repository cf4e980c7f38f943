//! Where each function is in a file. Its code is for Rhai to parse.

use pest::iterators::Pair;

use super::Rule;
use crate::diagnostic::Span;
use crate::syntax::Word;
use crate::syntax::parsing::{presume, span_of};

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
    pub body: Span,
    /// The comment lines just above.
    pub help: String,
    pub span: Span,
}

impl Function {
    /// Such as `potency(dice)`.
    pub fn signature(&self) -> String {
        format!("{}({})", self.name.name, self.parameter_list())
    }

    pub fn parameter_list(&self) -> String {
        self.parameters.iter().map(Word::as_str).collect::<Vec<_>>().join(", ")
    }

    /// The words of its body, which hold the name of every function that it calls.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.body
            .text()
            .split(|character: char| !character.is_alphanumeric() && character != '_')
            .filter(|word| !word.is_empty())
    }
}

pub(super) fn function(input: &Span, pair: Pair<'_, Rule>) -> Function {
    let span = span_of(input, &pair);
    let mut parts = pair.into_inner();
    let body = span_of(input, &presume(&mut parts.by_ref().rev()));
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
