//! Matches the tokens of a line to the fields of a command or a sheet.

use super::bare_words::Actor;
use crate::diagnostic::{LineMistake, Name, Problem, Result, Span, nearest};
use crate::play::Edit;
use crate::rulebook::{Checker, Field, Type, Value};
use crate::state::World;
use crate::syntax::Literal;
use crate::syntax::command::{Operator, RESERVED_WORDS, Token, TokenKind};

/// Each takes a search for what it may have meant, and only the first is ever shown.
const MOST_STRAYS: usize = 20;

/// The arguments of a line, by the index of the field that each is for.
#[derive(Clone, Default)]
pub struct Bound {
    pub edits: Vec<Edit>,
    /// The arguments that fit nowhere, and why.
    pub strays: Vec<(Span, Problem)>,
    /// The words that became text without quotes.
    pub bare_texts: Vec<Token>,
    /// A name among the arguments that is who acts.
    pub(super) actor: Option<(Actor, Span)>,
}

pub(super) struct Binder<'form> {
    pub fields: &'form [&'form Field],
    /// What the fields belong to.
    pub owner: &'form str,
    /// Knows characters by their whole names, where `lenient` knows the start of one too.
    pub exact: &'form Checker<'form>,
    pub lenient: &'form Checker<'form>,
    /// For a game's command, where a bare word may also be text or who acts.
    pub world: Option<&'form World>,
    pub has_actor: bool,
    pub bound: Bound,
}

impl Bound {
    /// Fails at the first argument that fits nowhere.
    pub fn checked(&self) -> Result<&Self> {
        self.strays.first().map_or(Ok(self), |(_, problem)| Err(problem.clone()))
    }

    pub fn gives(&self, field: usize) -> bool {
        self.edits.iter().any(|edit| edit.field == field)
    }

    /// The value of field `index` of a command: its default, with the line's arguments applied.
    pub fn value(&self, index: usize, field: &Field, checker: &Checker<'_>) -> Result<Option<Value>> {
        let mut edits = self.edits.iter().filter(|edit| edit.field == index).peekable();
        let Some(span) = edits.peek().map(|edit| edit.span.clone()) else { return Ok(field.default.clone()) };
        let value = edits.try_fold(field.default.clone().unwrap_or_default(), |value, edit| edit.applied_to(value))?;
        checker
            .fit(&field.declared, value)
            .map(Some)
            .map_err(|problem| problem.about(format_args!("`{}`", field.name)).at(&span))
    }
}

impl<'form> Binder<'form> {
    /// Named arguments go first, so that a bare word never takes a field that the line names.
    pub fn bind(mut self, tokens: &[Token]) -> Bound {
        let mut tokens: Vec<_> = tokens.iter().map(|token| (self.is_named(token), token)).collect();
        tokens.sort_by_key(|(is_named, _)| !is_named);
        for (is_named, token) in tokens {
            let bound = if is_named { self.bind_named(token) } else { self.bind_plain(token) };
            self.bound.strays.extend(bound.err().map(|problem| (token.span.clone(), problem)));
            if self.bound.strays.len() == MOST_STRAYS {
                break;
            }
        }
        // While something that is needed is missing, a word is more likely a wrong try at that than text.
        let is_optional = |token: &&Token| {
            self.bound
                .edits
                .iter()
                .any(|edit| edit.span.start == token.span.start && self.fields[edit.field].default.is_some())
        };
        if let Some(token) = self.bound.bare_texts.iter().find(is_optional).filter(|_| self.needed().is_some()) {
            let stray = (token.span.clone(), self.stray(token));
            self.bound.strays.push(stray);
        }
        // A value is set before anything is added to it, wherever each stands in the line.
        self.bound.edits.sort_by_key(|edit| edit.operator != Operator::Set);
        self.bound
    }

    fn position(&self, name: &Name) -> Option<usize> {
        self.fields.iter().position(|field| field.name == *name)
    }

    pub(super) fn open(&self) -> impl Iterator<Item = (usize, &'form Field)> {
        self.fields.iter().copied().enumerate().filter(|(index, _)| !self.bound.gives(*index))
    }

    /// The first open field, other than a text, that has no default.
    fn needed(&self) -> Option<&'form Field> {
        self.open()
            .map(|(_, field)| field)
            .find(|field| field.default.is_none() && *field.declared.item() != Type::Text)
    }

    /// `+2d6` looks like an amount, but may be dice.
    fn is_named(&self, token: &Token) -> bool {
        let TokenKind::Named(name, ..) = &token.kind else { return false };
        self.position(&name.name).is_some()
            || token.text().contains('=')
            || self.fields.iter().all(|field| *field.declared.item() != Type::Dice)
    }

    fn bind_named(&mut self, token: &Token) -> Result<()> {
        let TokenKind::Named(name, operator, _) = &token.kind else { return self.bind_plain(token) };
        let index = self.position(&name.name).ok_or_else(|| {
            let names = self.fields.iter().map(|field| &field.name);
            Problem::unknown(format_args!("parameter of `{}`", self.owner), name.as_str(), names).at(&name.span)
        })?;
        let field = self.fields[index];
        let is_set = || self.bound.edits.iter().any(|edit| edit.field == index && edit.operator == Operator::Set);
        let wanted = match (operator, field.declared.required()) {
            (Operator::Set, _) if is_set() => {
                return Err(Problem::from(LineMistake::GivenTwice { name: field.name.to_string() }).at(&token.span));
            }
            (Operator::Set, _) | (_, Type::List(_) | Type::Decimal) => &field.declared,
            (_, Type::Number { .. }) => &Type::NUMBER,
            _ => {
                return Err(Problem::from(LineMistake::CannotAdd { field: field.name.to_string() })
                    .at(&token.span)
                    .helped(format!("write `{}=…`", field.name)));
            }
        };
        let value = self
            .lenient
            .read(wanted, token.literal()?)
            .map_err(|problem| problem.about(format_args!("`{}`", field.name)))?;
        self.bound.edits.push(Edit { field: index, operator: *operator, value, span: token.span.clone() });
        Ok(())
    }

    fn bind_plain(&mut self, token: &Token) -> Result<()> {
        let (fields, checker) = (self.fields, self.exact);
        let whole = Literal::bare(token.span.clone());
        let literal = if matches!(token.kind, TokenKind::Named(..)) { &whole } else { token.literal()? };
        let takes = |field: &Field| !field.is_built_in && (token.is_quoted() || *field.declared.item() != Type::Text);
        let flag = self
            .position(&token.word().name)
            .filter(|&index| *fields[index].declared.required() == Type::Flag && !token.is_quoted());
        let accepts = |(index, field): (usize, &Field)| {
            // A bare `+2` must not set to 2 what would have been something else than 0.
            let is_signed = !token.is_quoted() && token.text().starts_with(['+', '-', '−']);
            let starts_elsewhere =
                field.default.as_ref().and_then(Value::as_number).is_some_and(|default| default != 0.0);
            let may_take = *field.declared.item() != Type::Flag && takes(field) && !(is_signed && starts_elsewhere);
            let value = may_take.then(|| checker.read(&field.declared, literal).ok())??;
            (token.is_quoted() || !value.items().is_empty()).then_some((index, value))
        };
        // A word that no other field takes goes on with a list that a word began.
        let extends = || {
            let last = self.bound.edits.last().filter(|last| !last.span.text().contains('='))?.field;
            let field = Some(fields[last]).filter(|field| field.declared.is_list() && takes(field))?;
            Some((last, checker.read(&field.declared, literal).ok()?))
        };
        match flag.map(|index| (index, Value::Flag(true))).or_else(|| self.open().find_map(accepts)).or_else(extends) {
            Some((index, value)) => self.give(index, value, token),
            None if let Some(world) = self.world
                && self.place_bare(token, literal, world) => {}
            None => return Err(self.stray(token)),
        }
        Ok(())
    }

    pub(super) fn give(&mut self, field: usize, value: Value, token: &Token) {
        let goes_on = self.bound.gives(field) && self.fields[field].declared.is_list();
        let operator = if goes_on { Operator::Add } else { Operator::Set };
        self.bound.edits.push(Edit { field, operator, value, span: token.span.clone() });
    }

    /// Says why no field takes a bare word, and what it may have meant.
    fn stray(&self, token: &Token) -> Problem {
        let (word, owner, rules) = (token.word(), self.owner, self.exact.rules);
        if !token.is_quoted() && token.text().contains(['"', '“', '”']) {
            return Problem::from(LineMistake::StrayQuote).at(&token.span);
        }
        if RESERVED_WORDS.iter().any(|reserved| token.is(reserved)) && !self.follows_bare_text(token) {
            return Problem::from(LineMistake::ClauseOutsideOdds { word: word.name.to_string() })
                .at(&token.span)
                .helped("start the line with `odds`");
        }
        if token.text().starts_with(['\'', '‘']) {
            return Problem::from(LineMistake::SingleQuotes).at(&token.span);
        }
        if let Some(field) = self.fields.iter().find(|field| field.name == word.name) {
            let help = format!("write `{}=…` with {}", field.name, field.declared.wanted(rules));
            return Problem::from(LineMistake::MissingValue { field: field.name.to_string() })
                .at(&token.span)
                .helped(help);
        }
        let open = || self.open().map(|(_, field)| field);
        // Among several names, the one to blame is the one that nobody has.
        let unknown =
            self.world.filter(|_| self.fields.iter().any(|field| matches!(field.declared.item(), Type::Sheet(_))));
        let unknown = unknown.filter(|_| !token.is_quoted() && token.text().contains(',')).and_then(|world| {
            let names = || token.text().split(',').map(str::trim);
            names()
                .find_map(|name| world.character(name).err())
                .filter(|_| names().any(|name| world.named(name).is_some()))
        });
        let for_needed = self.needed().and_then(|field| {
            let problem = self.lenient.read(&field.declared, token.literal().ok()?).err()?;
            Some(problem.about(format_args!("`{}`", field.name)))
        });
        let unplaced =
            || Problem::from(LineMistake::StrayWord { verb: owner.to_string(), word: word.name.to_string() });
        let problem = unknown.or(for_needed).unwrap_or_else(unplaced).at(&token.span);
        let flags = open().filter(|field| *field.declared.required() == Type::Flag).map(|field| field.name.clone());
        let near = nearest(word.as_str(), open().flat_map(|field| field.declared.words(rules)).chain(flags));
        let started = || {
            self.world.and_then(|world| Some(world[world.starting(word.as_str(), |_| true).ok()??].name.to_string()))
        };
        let near = near
            .or_else(|| self.near_word(word.as_str(), self.world))
            .or_else(started)
            .filter(|near| !word.name.matches(near));
        let text = open()
            .find(|field| *field.declared.item() == Type::Text && !field.is_built_in)
            .filter(|_| self.needed().is_none());
        let as_text = text.map(|text| format!("text goes in quotes, or after its name: `{}={}`", text.name, word.name));
        match (near, as_text, self.bound.bare_texts.last().filter(|_| self.follows_bare_text(token))) {
            (Some(near), Some(_), _) if self.world.is_some() => {
                problem.helped(format!("did you mean `{near}`? As text, it goes in quotes"))
            }
            (Some(near), ..) => problem.helped(format!("did you mean `{near}`?")),
            (None, _, Some(last)) => {
                problem.or_helped(format!("text of several words goes in quotes: `\"{} {}\"`", last.text(), word.name))
            }
            (None, as_text, None) => {
                problem.or_helped(as_text.unwrap_or_else(|| format!("`help {owner}` shows what it takes")))
            }
        }
    }
}

/// The fields as they are typed, such as `ARCANUM [pd=N] [silent]`.
pub fn usage<'rules>(fields: impl IntoIterator<Item = &'rules Field>) -> Vec<String> {
    let part = |field: &Field| {
        let name = field.name.typed();
        match field.declared.required() {
            _ if field.default.is_none() => name.to_uppercase(),
            Type::Flag => format!("[{name}]"),
            Type::Number { .. } | Type::Decimal => format!("[{name}=N]"),
            _ => format!("[{name}=…]"),
        }
    };
    fields.into_iter().map(part).collect()
}
