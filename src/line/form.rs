//! Arguments that fill fields: a game's parameters, a sheet or the settings.

use std::borrow::Cow;
use std::sync::Arc;

use super::arguments::{Binder, Bound};
use super::bare_words::Actor;
use super::{EVERYONE, Meaning, Operand, Request, Scope};
use crate::diagnostic::{LineMistake, Name, Problem, Result};
use crate::play::Edit;
use crate::rulebook::{Checker, Field, Rulebook, Shape, Type, Value};
use crate::state::Holder;
use crate::syntax::Word;
use crate::syntax::command::{Operator, Token, TokenKind};

/// The one setting that belongs to no game.
pub const ODDS_BUDGET: &str = "odds_budget";

#[derive(Clone)]
pub struct Form {
    pub rules: Arc<Rulebook>,
    pub subject: Subject,
    /// How many arguments come before the fields, to name a sheet or its kind.
    pub leading: usize,
    pub bound: Bound,
}

/// Whose fields they are. Commands and kinds of sheet go by their index in the rulebook.
#[derive(Clone)]
pub enum Subject {
    Command(usize),
    New { kind: usize, name: Option<Word> },
    Edit { target: Target, kind: Option<usize> },
    Settings,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Character(usize),
    Scene,
    Acting,
}

impl Form {
    /// The fields that `bound` indexes. A creation's come before its sheet's.
    pub fn fields(&self) -> Vec<&Field> {
        let rules = &*self.rules;
        let shapes: [Option<&Shape>; 2] = match self.subject {
            Subject::Command(index) => [Some(&rules.commands[index]), None],
            Subject::New { kind, .. } => [rules.creations.get(&rules.sheets[kind].name), Some(&rules.sheets[kind])],
            Subject::Edit { target: Target::Scene, .. } => [Some(&rules.scene), None],
            Subject::Edit { kind, .. } => [kind.map(|kind| &rules.sheets[kind]), None],
            Subject::Settings => [Some(&rules.settings), None],
        };
        shapes.into_iter().flatten().flat_map(|shape| shape.fields.values()).collect()
    }

    /// Whether it matters who acts.
    pub fn is_for_actor(&self) -> bool {
        matches!(self.subject, Subject::Command(_) | Subject::Edit { target: Target::Acting, .. })
    }

    /// The fields that no argument has filled.
    pub fn open(&self) -> impl Iterator<Item = &Field> {
        self.fields().into_iter().enumerate().filter(|(index, _)| !self.bound.gives(*index)).map(|(_, field)| field)
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields().into_iter().find(|field| field.name.matches(name))
    }
}

fn is_plain(token: &&Token) -> bool {
    matches!(token.kind, TokenKind::Plain(_))
}

impl Scope<'_> {
    /// The rules of the game that the request names, or else of the one in use.
    pub fn rules_for(&self, request: &Request<'_>) -> Result<Arc<Rulebook>> {
        match request.game.as_ref().or(self.game.as_deref()) {
            Some(game) => self.loaded.rules(game),
            None => Err(self.loaded.no_game(request.verb.as_str(), request.tokens.first())),
        }
    }

    /// The character who would play the request, if not the stand-in.
    pub fn acting(&self, request: &Request<'_>, game: &Name) -> Option<usize> {
        let world = &self.state.world;
        let seated = || world.named(self.character.as_ref().filter(|_| !request.is_for_everyone)?.as_str());
        request.actor.or_else(seated).filter(|&index| world[index].game == *game)
    }

    /// The kind of a character's sheet. The stand-in's is the first.
    pub fn kind_of(&self, rules: &Rulebook, character: Option<usize>) -> Option<usize> {
        match character.map(|index| &self.state.world[index].holder) {
            Some(Holder::Character(kind)) => rules.sheets.get_index_of(kind),
            _ => (!rules.sheets.is_empty()).then_some(0),
        }
    }

    /// Makes the request one for a game's command, if the game has it.
    pub(super) fn read_command_form(&self, request: &mut Request<'_>) {
        let in_game = |rules: Arc<Rulebook>| {
            let index = rules.commands.get_index_of(&request.verb.name)?;
            Some(self.filled(request, rules, Subject::Command(index), 0))
        };
        let mut form = match request.game.as_ref().or(self.game.as_deref()).map(|game| self.loaded.rules(game)) {
            Some(Err(problem))
                if self.leading_character(&request.statement.tokens).is_none() || request.actor.is_some() =>
            {
                request.mistake.get_or_insert(problem);
                return;
            }
            rules => rules.and_then(Result::ok).and_then(in_game),
        };
        // A character of another game brings it along.
        if request.game.is_none() && form.as_ref().is_none_or(|form| !form.bound.strays.is_empty()) {
            let mut others =
                self.games_of_characters(request.tokens).filter(|game| Some(*game) != self.game.as_deref());
            let other = others.find_map(|game| in_game(self.loaded.rules(game).ok()?));
            if let Some(other) = other.filter(|other| form.is_none() || other.bound.strays.is_empty()) {
                (request.game, form) = (Some(other.rules.game.clone()), Some(other));
            }
        }
        let Some(mut form) = form else { return };
        if let Some((actor, words)) = form.bound.actor.clone() {
            let chosen = self.choose_actor(request, actor, words);
            request.mistake = request.mistake.take().or(chosen.err());
        }
        // Where the game has its own way for everyone to act, that wins.
        if let Some(span) = request.actor_words.clone().filter(|_| request.is_for_everyone)
            && let Some(field) =
                form.fields().iter().position(|field| field.declared == Type::Flag && field.name.matches(EVERYONE))
        {
            form.bound.edits.push(Edit { field, operator: Operator::Set, value: Value::Flag(true), span });
            request.is_for_everyone = false;
        }
        (request.meaning, request.form) = (Meaning::Command, Some(Ok(form)));
    }

    /// For a built-in verb that takes fields.
    pub(super) fn read_form(&self, request: &mut Request<'_>) {
        let Some(last) = request.built_in().and_then(|verb| verb.parameters.last()) else { return };
        let sets_budget = matches!(request.tokens, [Token { kind: TokenKind::Named(name, ..), .. }] if name.name.matches(ODDS_BUDGET));
        request.form = match last.operand {
            Operand::NewSheet => Some(self.new_form(request)),
            Operand::SheetFields => Some(self.edit_form(request)),
            Operand::Settings if !sets_budget => {
                Some(self.rules_for(request).map(|rules| self.filled(request, rules, Subject::Settings, 0)))
            }
            _ => None,
        };
    }

    fn new_form(&self, request: &Request<'_>) -> Result<Box<Form>> {
        let rules = self.rules_for(request)?;
        let first = request.tokens.first().filter(|token| !token.is_quoted());
        let named_kind = first.and_then(|token| rules.sheets.get_index_of(&token.word().name));
        let (kind, leading) = (named_kind.unwrap_or(0), usize::from(named_kind.is_some()));
        let (sheet, _) = rules
            .sheets
            .get_index(kind)
            .ok_or_else(|| Problem::from(LineMistake::GameWithoutSheets { game: rules.title.to_string() }))?;
        let is_option = |token: &Token| {
            let option = rules.creations.get(sheet).and_then(|creation| creation.find(token.text()));
            option.is_some_and(|(_, option)| option.declared == Type::Flag)
        };
        let name = request.tokens.get(leading).filter(is_plain).filter(|token| !is_option(token)).map(Token::word);
        let leading = leading + usize::from(name.is_some());
        Ok(self.filled(request, rules, Subject::New { kind, name }, leading))
    }

    fn edit_form(&self, request: &mut Request<'_>) -> Result<Box<Form>> {
        let world = &self.state.world;
        let (target, leading) = match (request.tokens.first().filter(is_plain), self.leading_character(request.tokens))
        {
            (None, _) => (Target::Acting, 0),
            (_, Some((index, words))) => (Target::Character(index), words),
            (Some(first), None) if first.word().name.matches("scene") => (Target::Scene, 1),
            (Some(first), None) if first.is(EVERYONE) => {
                self.choose_actor(request, Actor::Everyone, first.span.clone())?;
                (Target::Acting, 1)
            }
            (Some(first), None) => (
                Target::Character(world.character(first.word().as_str()).map_err(|problem| problem.at(&first.span))?),
                1,
            ),
        };
        let (rules, character) = match target {
            Target::Character(index) => (self.loaded.rules(&world[index].game)?, Some(index)),
            _ => self.rules_for(request).map(|rules| (rules.clone(), self.acting(request, &rules.game)))?,
        };
        let kind = self.kind_of(&rules, character);
        Ok(self.filled(request, rules, Subject::Edit { target, kind }, leading))
    }

    fn filled(&self, request: &Request<'_>, rules: Arc<Rulebook>, subject: Subject, leading: usize) -> Box<Form> {
        let mut tokens = Cow::from(&request.tokens[leading..]);
        // The first value of a sweep stands for them all.
        if self.query.is_some() {
            for token in tokens.to_mut() {
                if let Some(first) = token.values().sweep().ok().and_then(|sweep| sweep.into_iter().next()) {
                    *token = token.with_values(first);
                }
            }
        }
        let mut form = Box::new(Form { rules, subject, leading, bound: Bound::default() });
        let (world, rules) = (&self.state.world, &*form.rules);
        let find_by_start = |kind: &Name, name: &str| {
            let found = world.of_kind(&rules.game, kind, name).or_else(|problem| {
                let is_of_kind = |sheet: &crate::state::Sheet| sheet.is_of(&rules.game, kind);
                world.starting(name, is_of_kind)?.filter(|_| world.named(name).is_none()).ok_or(problem)
            });
            Ok(world[found?].name.shared())
        };
        let (lenient, without_sheets) = (Checker { rules, find_sheet: &find_by_start }, Checker::without_sheets(rules));
        let bound = world.checking(rules, |exact| {
            let (owner, exact, lenient) = match form.subject {
                Subject::Command(index) => (rules.commands[index].name.as_str(), exact, &lenient),
                Subject::Settings => ("set", &without_sheets, &without_sheets),
                _ => (request.built_in().map_or("", |verb| verb.name), exact, &lenient),
            };
            // On a sheet, a stray word is more likely the rest of a name than a text.
            let world = matches!(form.subject, Subject::Command(_)).then_some(world);
            let has_actor = request.actor_words.is_some();
            Binder { fields: &form.fields(), owner, exact, lenient, world, has_actor, bound: Bound::default() }
                .bind(&tokens)
        });
        form.bound = bound;
        form
    }
}
