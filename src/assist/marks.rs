//! Notes which part each word plays, for highlighting.

use super::cursor::{QUOTES, clauses_of};
use super::{Highlight, Part};
use crate::diagnostic::Span;
use crate::line::{Expanded, Form, Meaning, Operand, Request, Scope};
use crate::syntax::command::{Statement, Token, TokenKind, covered};
use crate::syntax::dice::looks_like_dice;

/// Where two marks overlap, the first that was made stands.
pub(super) struct Marks<'line> {
    pub expanded: &'line Expanded<'line>,
    /// Whether an earlier command may make names that are not known yet.
    pub may_be_valid_later: bool,
    pub highlights: Vec<Highlight>,
}

impl Marks<'_> {
    /// `is_known` is whether any game could give the verb a meaning.
    pub fn request(&mut self, scope: &Scope<'_>, request: &Request<'_>, is_known: bool) {
        request.secret.iter().for_each(|word| self.mark(word, Part::Keyword));
        request.actor_words.iter().for_each(|words| self.mark(words, Part::Name));
        let verb = &request.verb.span;
        match request.meaning {
            Meaning::Missing => return,
            // A query may have all its commands in quotes.
            _ if !is_known => {
                return self.mark(verb, if verb.text().starts_with(QUOTES) { Part::Text } else { Part::Mistake });
            }
            _ if request.tokens.first().is_some_and(|first| first.span.start == verb.start) => {}
            _ => self.mark(verb, Part::Verb),
        }
        request.game_word.iter().for_each(|game| self.mark(&game.span, Part::Name));
        if request.built_in().is_some_and(|verb| verb.takes(Operand::Query)) {
            let before = request.tokens.len() - request.queried().map_or(0, <[Token]>::len);
            return request.tokens[..before].iter().for_each(|token| self.by_look(scope, token));
        }
        for clause in clauses_of(request) {
            self.mark(&clause.keyword.span, Part::Keyword);
            match covered(clause.words).filter(|_| clause.keyword.is("as")) {
                Some(name) => self.mark(&name, Part::Mistake),
                None => clause.words.iter().for_each(|word| self.by_look(scope, word)),
            }
        }
        self.arguments(scope, request);
    }

    fn arguments(&mut self, scope: &Scope<'_>, request: &Request<'_>) {
        let tokens = request.tokens;
        if let Some(form) = request.readable_form() {
            tokens[..form.leading].iter().for_each(|token| self.mark(&token.span, Part::Name));
            return tokens[form.leading..].iter().for_each(|token| self.field(scope, form, token));
        } else if request.is("roll") {
            return covered(tokens).iter().for_each(|dice| self.mark(dice, Part::Number));
        }
        let table = (request.is("table") && !tokens.is_empty()).then(|| scope.table(request.game.as_ref(), tokens));
        let words = table.and_then(Result::ok).map_or(0, |table| table.words);
        tokens[..words].iter().for_each(|token| self.mark(&token.span, Part::Name));
        tokens[words..].iter().for_each(|token| self.by_look(scope, token));
    }

    fn field(&mut self, scope: &Scope<'_>, form: &Form, token: &Token) {
        let is_its = |span: &Span| span.start == token.span.start;
        let part = match &token.kind {
            _ if form.bound.strays.iter().any(|(span, _)| is_its(span)) => Part::Mistake,
            _ if form.bound.bare_texts.iter().any(|text| is_its(&text.span)) => Part::Text,
            TokenKind::Plain(_) if form.field(token.text()).is_some() => Part::Parameter,
            TokenKind::Plain(_) if !token.is_quoted() && !looks_like_dice(token.text()) => Part::Name,
            _ => return self.by_look(scope, token),
        };
        self.mark(&token.span, part);
    }

    pub fn comment(&mut self, statement: &Statement) {
        if let Some(comment) = &statement.comment {
            let start = comment.source.text[..comment.start].rfind('#').unwrap_or(comment.start);
            self.mark(&comment.at(start..comment.end), Part::Comment);
        }
    }

    fn by_look(&mut self, scope: &Scope<'_>, token: &Token) {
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
            _ if scope.state.world.named(token.text()).is_some() || scope.loaded.game_named(token.text()).is_some() => {
                self.mark(span, Part::Name)
            }
            _ => {}
        }
    }

    fn mark(&mut self, span: &Span, part: Part) {
        let is_shown = span.start < span.end && !(part == Part::Mistake && self.may_be_valid_later);
        let range = self.expanded.typed_range(span).filter(|_| is_shown);
        self.highlights.extend(range.map(|range| Highlight { range, part }));
    }
}
