//! Which names belong at the cursor.

use super::cursor::{Cursor, Place};
use super::offers::Offers;
use super::{Completions, facts};
use crate::diagnostic::Name;
use crate::line::{Clause, EVERYONE, Form, Operand, Reach, Request, Scope, Subject};
use crate::load::{SET_LAYER, loose_tables};
use crate::rulebook::{Field, Files, Purpose, Rulebook, Type, Value};
use crate::syntax::command::Token;

/// What takes a look at the disk, which is done for Tab but not for a hint at every key.
pub struct Surroundings<'table> {
    pub files: &'table dyn Files,
    pub campaigns: &'table dyn Fn() -> Vec<Name>,
}

pub fn complete(scope: &Scope<'_>, typed: &str, surroundings: &Surroundings<'_>) -> Completions {
    let completions = Cursor::at_end(scope, typed, |cursor| cursor.completions(Some(surroundings)));
    completions.unwrap_or(Completions { start: typed.len(), candidates: Vec::new() })
}

impl<'line> Cursor<'line> {
    pub fn completions(&self, surroundings: Option<&Surroundings<'_>>) -> Completions {
        let mut offers = Offers::new(self.typed, self.start);
        match (&self.place, self.clauses.last()) {
            (Place::Verb { has_actor }, _) => self.verbs(&mut offers, *has_actor),
            (Place::Within(request), Some(clause)) => self.clause(&mut offers, request, clause, surroundings),
            (Place::Within(request), None) => self.arguments(&mut offers, request, surroundings),
            (Place::BeforeQuery(_) | Place::Nowhere, _) => {}
        }
        offers.finish()
    }

    fn verbs(&self, offers: &mut Offers<'line>, has_actor: bool) {
        let scope = &self.scope;
        let verbs = scope.verbs.iter().filter(|verb| scope.query.is_none() || verb.has_odds);
        offers.words(verbs.filter(|verb| !has_actor || verb.reach == Reach::Play).map(|verb| verb.name));
        offers.names(scope.state.setup.aliases.keys());
        if !has_actor && !self.word().is_empty() {
            self.characters(offers, &[], None);
        }
        self.nearest_first(offers, None, |offers, rules| offers.names(rules.commands.keys()));
    }

    /// Looks in the game named. With none, looks in the loose tables and the game in use, and in
    /// the other games only if nothing there fits.
    pub fn nearest_first(
        &self,
        offers: &mut Offers<'line>,
        game: Option<&Name>,
        offer: impl Fn(&mut Offers, &Rulebook),
    ) {
        let in_use = self.scope.game.as_deref();
        let is_near = |game: &Name| in_use.is_none_or(|in_use| game == in_use || *game == loose_tables());
        let (near, far): (Vec<_>, Vec<_>) = self.scope.games_to_search(game).into_iter().partition(is_near);
        for games in [near, far] {
            games.iter().filter_map(|game| self.scope.loaded.rules(game).ok()).for_each(|rules| offer(offers, &rules));
            if game.is_none() && !offers.is_empty() {
                return;
            }
        }
    }

    /// Offers names that may be typed as several words, of which `before` are the whole ones.
    pub fn spaced(&self, offers: &mut Offers<'line>, before: &[Token], offer: impl Fn(&mut Offers<'line>)) {
        let Some(first) = before.first() else { return offer(offers) };
        let is_typed = self.typed.get(first.span.start..).is_some_and(|typed| typed.starts_with(first.text()));
        if is_typed && offers.is_empty() && !self.word().is_empty() {
            let mut whole = Offers::new(self.typed, first.span.start);
            offer(&mut whole);
            if !whole.is_empty() {
                *offers = whole;
            }
        }
    }

    pub fn characters(&self, offers: &mut Offers<'line>, before: &[Token], game: Option<&Name>) {
        self.spaced(offers, before, |offers| {
            let sheets = self.scope.state.world.characters().map(|(_, sheet)| sheet);
            let playing = sheets.filter(|sheet| game.is_none_or(|game| *game == sheet.game));
            offers.characters(playing.map(|sheet| &sheet.name), " ");
        });
    }

    fn clause(
        &self,
        offers: &mut Offers<'line>,
        request: &Request<'_>,
        clause: &Clause<'_>,
        surroundings: Option<&Surroundings<'_>>,
    ) {
        let loaded = self.scope.loaded;
        let ends_value =
            |token: &Token| token.text().ends_with(|last: char| last.is_alphanumeric() || "\").".contains(last));
        let has_value = clause.words.last().is_some_and(ends_value);
        if has_value {
            offers.words(self.open_keywords(request));
        }
        match (&*clause.keyword.text().to_ascii_lowercase(), clause.words) {
            ("as", words) => self.characters(offers, words, request.game.as_ref()),
            ("without", []) => {
                let homebrew = loaded.layers().filter(|layer| !matches!(layer.purpose, Purpose::Game(_)));
                offers.names(homebrew.map(|layer| &layer.name));
                offers.words((!loaded.settings.is_empty()).then_some(SET_LAYER));
            }
            ("-o", []) => surroundings.into_iter().for_each(|surroundings| offers.paths(surroundings.files)),
            ("-o", _) => offers.words(["overwrite"]),
            ("for" | "until", _) if !has_value => *offers = facts::offers(self, request),
            _ => {}
        }
    }

    fn arguments(&self, offers: &mut Offers<'line>, request: &Request<'_>, surroundings: Option<&Surroundings<'_>>) {
        let form = request.readable_form();
        if let Some((name, start)) = self.assignment() {
            *offers = Offers::new(self.typed, start);
            let field = form.and_then(|form| Some((form, form.field(name)?)));
            return field.into_iter().for_each(|(form, field)| self.values(offers, request, form, field));
        }
        if let Some(form) = form.filter(|form| !needs_name(request, form)) {
            if let Some(name) = after_amount(self.word()) {
                *offers = Offers::new(self.typed, self.typed.len() - name.len());
                let is_number =
                    |field: &&Field| matches!(field.declared.required(), Type::Number { .. } | Type::Decimal);
                return offers.names(form.fields().into_iter().filter(is_number).map(|field| &field.name));
            }
            if let Some(bar) = self.word().rfind([',', '|']).filter(|_| !offers.is_quoted()) {
                *offers = Offers::new(self.typed, self.start + bar + 1);
                return form.open().for_each(|field| self.values(offers, request, form, field));
            }
            self.fields(offers, request, form);
        }
        if let Some(verb) = request.built_in() {
            self.operands(offers, request, verb, surroundings);
        }
        // Where a game is in use, other games would only crowd the list.
        if may_name_game(request) && (offers.is_empty() || self.scope.game.is_none() || !self.word().is_empty()) {
            match request.built_in() {
                Some(verb) => {
                    offers.names(&self.scope.loaded.games());
                    offers.words(verb.parameters[0].words.iter().copied());
                }
                None => offers.names(&self.scope.games_with(&request.verb.name)),
            }
        }
        let is_ready = match (request.built_in(), form) {
            (None, Some(form)) => form.open().all(|field| field.default.is_some()),
            (Some(verb), None) if verb.parameters.iter().all(|parameter| parameter.is_optional) => true,
            _ => !request.tokens.is_empty(),
        };
        if is_ready {
            offers.words(self.open_keywords(request));
        }
    }

    fn fields(&self, offers: &mut Offers<'line>, request: &Request<'_>, form: &Form) {
        if offers.is_quoted() {
            return;
        }
        // What the command cannot do without comes alone, so that one Tab can finish it.
        let is_command = matches!(form.subject, Subject::Command(_));
        let needed = form.open().find(|field| field.default.is_none() && is_command);
        needed.into_iter().for_each(|field| self.values(offers, request, form, field));
        if !offers.is_empty() {
            return;
        }
        for field in form.open() {
            let is_bare = *field.declared.required() == Type::Flag && (is_command || request.is("new"));
            offers.names_then([&field.name], if is_bare { " " } else { "=" });
        }
        if offers.is_empty() && is_command {
            let fields = form.open().filter(|field| *field.declared.item() != Type::Flag);
            fields.for_each(|field| self.values(offers, request, form, field));
        }
        if offers.is_empty() && is_command && request.actor_words.is_none() {
            self.characters(offers, &[], Some(&form.rules.game));
            offers.words((!self.word().is_empty()).then_some(EVERYONE));
        }
    }

    fn values(&self, offers: &mut Offers<'line>, request: &Request<'_>, form: &Form, field: &Field) {
        let (world, rules) = (&self.scope.state.world, &*form.rules);
        // A comma may follow an item of a list.
        let ending = if field.declared.is_list() { "" } else { " " };
        match field.declared.item() {
            Type::Flag => offers.words(["yes", "no"]),
            Type::Sheet(kind) => {
                let fitting = world.sheets().iter().filter(|sheet| sheet.is_of(&rules.game, &rules.sheets[*kind].name));
                offers.characters(fitting.map(|sheet| &sheet.name), ending);
            }
            declared => offers.names_then(&declared.words(rules), ending),
        }
        let actor = self.scope.acting(request, &rules.game).filter(|_| matches!(form.subject, Subject::Command(_)));
        if let (Some(actor), Type::Entry(_)) = (actor, field.declared.item()) {
            let own = world[actor].shape(rules).into_iter().flat_map(|shape| shape.fields.values());
            for own in own {
                prefer_within(offers, rules, field.declared.item(), &own.declared, &world.value(rules, actor, own));
            }
        }
    }
}

/// Puts first every entry of the `wanted` kind that a value holds, in its records too.
fn prefer_within(offers: &mut Offers<'_>, rules: &Rulebook, wanted: &Type, declared: &Type, value: &Value) {
    for item in value.items() {
        match (declared.item(), item) {
            (Type::Record(record), Value::Record(parts)) => {
                let fields = rules.records[*record].fields.values();
                let parts = fields.filter_map(|field| Some((&field.declared, parts.get(&field.identifier)?)));
                parts.for_each(|(declared, part)| prefer_within(offers, rules, wanted, declared, part));
            }
            (declared, item) if declared == wanted => offers.prefer(&item.to_string()),
            _ => {}
        }
    }
}

/// Whether `new` has yet to be given a name.
pub(super) fn needs_name(request: &Request<'_>, form: &Form) -> bool {
    matches!(form.subject, Subject::New { name: None, .. }) && request.tokens.len() == form.leading
}

/// Whether the next word could name the game.
pub(super) fn may_name_game(request: &Request<'_>) -> bool {
    let takes_game = request.built_in().is_none_or(|verb| verb.position_of(Operand::Game) == Some(0));
    takes_game && request.tokens.is_empty() && request.game.is_none()
}

/// The name in an amount such as `+2pd` or `+0..3pd`.
fn after_amount(word: &str) -> Option<&str> {
    let amount = word.strip_prefix(['+', '-']).filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))?;
    Some(amount.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.'))
}
