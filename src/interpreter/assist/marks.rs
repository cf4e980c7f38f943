//! Notes which part each argument plays, for highlighting.

use std::sync::Arc;

use super::reader::{Command, QUOTES, Reader};
use super::{Highlight, Part};
use crate::syntax::Span;
use crate::syntax::command::{Token, TokenKind, covered};
use crate::syntax::dice::looks_like_dice;

impl Reader<'_> {
    pub fn mark_arguments(&mut self, command: &Command) {
        let arguments = &command.arguments[..];
        let mut rest = arguments;
        if let Some(form) = self.form(command) {
            rest = &[];
            arguments[..form.leading].iter().for_each(|token| self.mark(&token.span, Part::Name));
            for (token, field) in arguments[form.leading..].iter().zip(&form.filled) {
                match (field, &token.kind) {
                    (None, _) => self.mark(&token.span, Part::Mistake),
                    (Some(field), TokenKind::Plain(_)) if field.name.matches(token.text()) => {
                        self.mark(&token.span, Part::Parameter)
                    }
                    (Some(_), TokenKind::Plain(_)) if !token.is_quoted() && !looks_like_dice(token.text()) => {
                        self.mark(&token.span, Part::Name)
                    }
                    _ => self.mark_by_look(token),
                }
            }
        } else if let Some((_, words)) = command.is("table").then(|| self.table(command, arguments)).flatten() {
            arguments[..words].iter().for_each(|token| self.mark(&token.span, Part::Name));
            rest = &arguments[words..];
        } else if command.is("roll") {
            return covered(arguments).iter().for_each(|dice| self.mark(dice, Part::Number));
        }
        rest.iter().for_each(|token| self.mark_by_look(token));
    }

    pub fn mark_by_look(&mut self, token: &Token) {
        let span = &token.span;
        match &token.kind {
            TokenKind::Named(name, ..) => {
                self.mark(&span.at(span.start..name.span.start), Part::Number);
                self.mark(&name.span, Part::Parameter);
                let value = span.at(name.span.end..span.end);
                let written = value.text().trim_start_matches([' ', '+', '-']).trim_start_matches(['=', ' ']);
                let part = match written {
                    text if text.starts_with(QUOTES) => Part::Text,
                    text if looks_like_dice(text) => Part::Number,
                    _ => Part::Name,
                };
                self.mark(&span.at(span.end - written.len()..span.end), part);
            }
            _ if token.is_quoted() => self.mark(span, Part::Text),
            _ if looks_like_dice(token.text()) => self.mark(span, Part::Number),
            _ if self.character_named(token.text()).is_some() || self.view.shelf.game_named(token.text()).is_some() => {
                self.mark(span, Part::Name)
            }
            _ => {}
        }
    }

    pub fn mark(&mut self, span: &Span, part: Part) {
        let is_in_line = Arc::ptr_eq(&span.source, &self.line) && span.start < span.end;
        if is_in_line && !(part == Part::Mistake && self.is_in_doubt) {
            self.highlights.push(Highlight { range: span.start..span.end, part });
        }
    }
}
