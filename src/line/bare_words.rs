//! A bare word that no parameter of a command takes as it stands: someone's name, text, or a slip.

use super::EVERYONE;
use super::arguments::Binder;
use crate::diagnostic::{Name, nearest};
use crate::rulebook::{Checker, Field, Type, Value};
use crate::state::World;
use crate::syntax::command::{RESERVED_WORDS, Token};
use crate::syntax::{Literal, LiteralKind, parse_integer};

#[derive(Clone, Copy, PartialEq)]
pub enum Actor {
    Character(usize),
    Everyone,
}

fn is_text(field: &Field) -> bool {
    *field.declared.required() == Type::Text
}

fn takes_sheets(field: &Field) -> bool {
    matches!(field.declared.item(), Type::Sheet(_))
}

impl Binder<'_> {
    /// Says whether the word found a place.
    pub(super) fn place_bare(&mut self, token: &Token, literal: &Literal, world: &World) -> bool {
        let text = token.text();
        let is_reserved = RESERVED_WORDS.iter().any(|word| token.is(word));
        if is_reserved || text.starts_with(['\'', '‘', '+', '-', '−']) || parse_integer(text).is_some() {
            return false;
        }
        if self.place_sheets(token, literal, self.exact, |field| field.declared.is_list()) {
            return true;
        }
        let actor =
            world.named(token.word().as_str()).map(Actor::Character).or(token.is(EVERYONE).then_some(Actor::Everyone));
        if actor.is_some_and(|actor| self.place_actor(token, actor, world)) {
            return true;
        }
        if text.contains(['"', '“', '”']) {
            return false;
        }
        let needed = self.open().find(|(_, field)| is_text(field) && field.default.is_none());
        if let Some((index, _)) = needed.filter(|_| !self.follows_bare_text(token)) {
            return self.place_text(index, token);
        }
        if self.near_word(text, None).is_some() {
            return false;
        }
        // The start of a name could as well be text, where there is room for that.
        let optional = self.open().find(|(_, field)| is_text(field)).map(|(index, _)| index);
        if self.place_sheets(token, literal, self.lenient, |field| optional.is_none() || field.default.is_none()) {
            return true;
        }
        let started = world.starting(text, |sheet| sheet.game == self.exact.rules.game);
        match (optional, started) {
            (None, Ok(Some(index))) => self.place_actor(token, Actor::Character(index), world),
            (Some(index), Ok(None)) => {
                let is_word = text.starts_with(char::is_alphabetic) && !text.contains([',', '=']);
                is_word
                    && self.near_word(text, Some(world)).is_none()
                    && !self.follows_bare_text(token)
                    && self.place_text(index, token)
            }
            _ => false,
        }
    }

    /// Gives each name to the first of the `wanted` parameters that takes its kind of sheet, all or none.
    fn place_sheets(
        &mut self,
        token: &Token,
        literal: &Literal,
        checker: &Checker<'_>,
        wanted: impl Fn(&Field) -> bool,
    ) -> bool {
        let names =
            if let LiteralKind::List(items) = &literal.kind { &items[..] } else { std::slice::from_ref(literal) };
        let is_named =
            |index: usize| self.bound.edits.iter().any(|edit| edit.field == index && edit.span.text().contains('='));
        let place = |name: &Literal| {
            let has_room = |index: usize, field: &Field| {
                if field.declared.is_list() { !is_named(index) } else { names.len() == 1 && !self.bound.gives(index) }
            };
            let mut fields = self
                .fields
                .iter()
                .enumerate()
                .filter(|(index, field)| takes_sheets(field) && wanted(field) && has_room(*index, field));
            fields.find_map(|(index, field)| {
                Some((index, checker.read(&field.declared, name).ok().filter(|value| !value.is_blank())?))
            })
        };
        let Some(places) = names.iter().map(place).collect::<Option<Vec<_>>>() else { return false };
        places.into_iter().for_each(|(index, value)| self.give(index, value, token));
        true
    }

    /// Someone whom a parameter could take is never taken to act, even if that parameter is full.
    fn place_actor(&mut self, token: &Token, actor: Actor, world: &World) -> bool {
        let rules = self.exact.rules;
        let is_free = match actor {
            Actor::Everyone => true,
            Actor::Character(index) => {
                let takes_it = |field: &&Field| matches!(field.declared.item(), Type::Sheet(kind) if world[index].is_of(&rules.game, &rules.sheets[*kind].name));
                world[index].game == rules.game && !self.fields.iter().any(takes_it)
            }
        };
        let is_placed = is_free && !self.has_actor;
        if is_placed {
            (self.has_actor, self.bound.actor) = (true, Some((actor, token.span.clone())));
        }
        is_placed
    }

    fn place_text(&mut self, index: usize, token: &Token) -> bool {
        self.give(index, Value::text(token.text()), token);
        self.bound.bare_texts.push(token.clone());
        true
    }

    /// Two words in a row are one text that lacks its quotes, and not two texts.
    pub(super) fn follows_bare_text(&self, token: &Token) -> bool {
        let between = |last: &Token| token.span.source.text.get(last.span.end..token.span.start);
        self.bound.bare_texts.last().and_then(between).is_some_and(|between| between.trim().is_empty())
    }

    /// The word that `text` may be a slip for, among those that the command knows.
    pub(super) fn near_word(&self, text: &str, world: Option<&World>) -> Option<String> {
        let rules = self.exact.rules;
        let words =
            self.fields.iter().flat_map(|field| field.declared.words(rules).into_iter().chain([field.name.clone()]));
        let characters = world.iter().flat_map(|world| world.characters()).map(|(_, sheet)| sheet.name.clone());
        let ours = ["rolled", EVERYONE].map(Name::new).into_iter().chain([rules.game.clone()]);
        // Our own words count only as near misses, so that `one` and `roll` stay free to be text.
        let ours = ours.filter(|word| !word.key().contains(&Name::key_of(text)) || word.key().len() <= text.len() + 1);
        nearest(text, words.chain(characters).chain(ours))
    }
}
