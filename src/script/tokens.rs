//! Questions about a token's part in the code around it.

use crate::syntax::rules::{Code, TokenKind};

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
            && !crate::syntax::rules::is_reserved_in_scripts(self.text(index))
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
        let (mut depth, mut commas, mut index) = (0, 0, open);
        while index < self.tokens.len() {
            match self.tokens[index].kind {
                TokenKind::Symbol('(' | '[' | '{') => depth += 1,
                TokenKind::Symbol(')' | ']' | '}') if depth == 1 => {
                    return Some((index, commas + usize::from(index > open + 1 && !self.is(index - 1, ','))));
                }
                TokenKind::Symbol(')' | ']' | '}') => depth -= 1,
                TokenKind::Symbol(',') if depth == 1 => commas += 1,
                TokenKind::Symbol('|') => {
                    index = self.closure_parameters(index).map_or(index, |parameters| parameters.end)
                }
                _ => {}
            }
            index += 1;
        }
        None
    }

    /// The tokens between the bars of a closure that starts at `bar`.
    fn closure_parameters(&self, bar: usize) -> Option<std::ops::Range<usize>> {
        let before = bar.wrapping_sub(1);
        let starts_value = ['(', ',', '=', '[', ':', '{', ';', '>'].iter().any(|&symbol| self.is(before, symbol))
            || self.text(before) == "return";
        let end = (bar + 1..).find(|&index| !self.is_identifier(index) && !self.is(index, ','))?;
        (self.is(bar, '|') && starts_value && self.is(end, '|')).then_some(bar + 1..end)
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
