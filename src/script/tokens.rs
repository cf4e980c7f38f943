//! Questions about a token's part in the code around it.

use smallvec::SmallVec;

use crate::syntax::rules::{Code, TokenKind, is_reserved_in_scripts};

impl Code {
    pub(super) fn identifiers(&self) -> impl Iterator<Item = (usize, &str)> {
        (0..self.tokens.len()).filter(|&index| self.is_identifier(index)).map(|index| (index, self.text(index)))
    }

    pub(super) fn is_identifier(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind == TokenKind::Identifier)
    }

    /// After a dot, but not after the two dots of a range.
    pub(super) fn is_member(&self, index: usize) -> bool {
        self.is(index.wrapping_sub(1), '.') && !self.is(index.wrapping_sub(2), '.')
    }

    pub(super) fn is_call(&self, index: usize) -> bool {
        self.is(index + 1, '(')
    }

    /// Neither a member, a call nor a map's key.
    pub(super) fn is_variable(&self, index: usize) -> bool {
        !self.is_member(index)
            && !self.is_call(index)
            && !self.is(index + 1, ':')
            && !is_reserved_in_scripts(self.text(index))
            && self.text(index) != "_"
    }

    /// Called, or passed on by its name as a whole argument, which is the only other use allowed.
    pub(super) fn may_be_function(&self, index: usize) -> bool {
        self.is_call(index) || self.is_whole_argument(index)
    }

    pub(super) fn is_whole_argument(&self, index: usize) -> bool {
        ['(', ','].iter().any(|&symbol| self.is(index.wrapping_sub(1), symbol))
            && [')', ','].iter().any(|&symbol| self.is(index + 1, symbol))
    }

    /// For the bracket at `open`, the index of its partner and how many arguments are between.
    pub(super) fn arguments(&self, open: usize) -> Option<(usize, usize)> {
        let (close, commas) = self.commas(open)?;
        Some((close, commas.len() + usize::from(close > open + 1 && !self.is(close - 1, ','))))
    }

    /// For the bracket at `open`, the index of its partner and of each comma between its arguments.
    pub(super) fn commas(&self, open: usize) -> Option<(usize, SmallVec<usize, 4>)> {
        let (mut depth, mut commas, mut index) = (0, SmallVec::new(), open);
        while index < self.tokens.len() {
            match self.tokens[index].kind {
                TokenKind::Symbol('(' | '[' | '{') => depth += 1,
                TokenKind::Symbol(')' | ']' | '}') if depth == 1 => return Some((index, commas)),
                TokenKind::Symbol(')' | ']' | '}') => depth -= 1,
                TokenKind::Symbol(',') if depth == 1 => commas.push(index),
                TokenKind::Symbol('|') => {
                    index = self.closure_parameters(index).map_or(index, |parameters| parameters.end)
                }
                _ => {}
            }
            index += 1;
        }
        None
    }

    /// Each `switch` with the brace that opens its cases, which is known by the `=>` inside it.
    pub(super) fn switches(&self) -> Vec<[usize; 2]> {
        let (mut found, mut open, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
        for (index, token) in self.tokens.iter().enumerate() {
            match token.kind {
                TokenKind::Identifier if self.text(index) == "switch" => waiting.push((index, open.len())),
                TokenKind::Symbol('(' | '[' | '{') => open.push(Some(index)),
                TokenKind::Symbol(')' | ']' | '}') => {
                    open.pop();
                    while waiting.pop_if(|(_, depth)| *depth > open.len()).is_some() {}
                }
                TokenKind::Symbol('=') if self.is(index + 1, '>') => {
                    let Some(brace) = open.last_mut().and_then(Option::take) else { continue };
                    found.extend(waiting.pop().map(|(keyword, _)| [keyword, brace]));
                }
                _ => {}
            }
        }
        found
    }

    /// The tokens between the bars of a closure that starts at `bar`.
    fn closure_parameters(&self, bar: usize) -> Option<std::ops::Range<usize>> {
        let before = bar.wrapping_sub(1);
        let starts_value = ['(', ',', '=', '[', ':', '{', ';', '>'].iter().any(|&symbol| self.is(before, symbol))
            || self.text(before) == "return";
        let end = (bar + 1..).find(|&index| !self.is_identifier(index) && !self.is(index, ','))?;
        (self.is(bar, '|') && starts_value && self.is(end, '|')).then_some(bar + 1..end)
    }

    /// Whether a `|` is anywhere but between two values.
    pub(super) fn has_closure(&self) -> bool {
        let ends_value = |index: usize| match self.tokens.get(index).map(|token| token.kind) {
            Some(TokenKind::Identifier) => !is_reserved_in_scripts(self.text(index)),
            Some(TokenKind::Symbol(symbol)) => matches!(symbol, ')' | ']'),
            other => other.is_some(),
        };
        (0..self.tokens.len()).filter(|&index| self.is(index, '|')).any(|index| {
            let before = index.wrapping_sub(1);
            let is_second = self.is(before, '|') && self.tokens[before].end == self.tokens[index].start;
            !ends_value(before.wrapping_sub(usize::from(is_second)))
        })
    }

    /// Every name that `let`, `const`, `for` or a closure introduces.
    pub(super) fn declared(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for index in 0..self.tokens.len() {
            match self.text(index) {
                "for" if self.is(index + 1, '(') => names.extend([self.text(index + 2), self.text(index + 4)]),
                "let" | "const" | "for" => names.push(self.text(index + 1)),
                "|" => names.extend(self.closure_parameters(index).into_iter().flatten().map(|index| self.text(index))),
                _ => {}
            }
        }
        names.sort_unstable();
        names
    }

    /// If the token is the `=` of an assignment, the index of the last token of its target.
    pub(super) fn assignment_target(&self, index: usize) -> Option<usize> {
        let touches = |other: usize, symbols: &str| {
            let (first, second) = (index.min(other), index.max(other));
            symbols.chars().any(|symbol| self.is(other, symbol)) && self.tokens[first].end == self.tokens[second].start
        };
        let before = index.checked_sub(1)?;
        let shifts =
            ['<', '>'].iter().any(|&symbol| self.is(before, symbol) && self.is(before.wrapping_sub(1), symbol));
        if !self.is(index, '=') || touches(index + 1, "=>") || touches(before, "=!<>.") && !shifts {
            return None;
        }
        (0..index).rev().find(|&index| self.is_identifier(index) || self.is(index, ']') || self.is(index, ')'))
    }
}
