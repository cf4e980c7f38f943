//! Which names belong at the cursor.

use super::form::Form;
use super::offers::Offers;
use super::reader::{Command, Cursor, Place, QUOTES};
use super::{Completions, facts, usage};
use crate::interpreter::verbs::{self, Verb};
use crate::load::{SET_LAYER, loose_tables};
use crate::rulebook::{Field, Files, Purpose, Rulebook, Type};
use crate::syntax::Name;
use crate::syntax::command::{Token, covered};

const LISTS: [&str; 5] = ["commands", "tables", "settings", "functions", "sheets"];

impl<'table> Cursor<'table> {
    /// Without `files`, paths are left out.
    pub fn completions(&self, files: Option<&dyn Files>) -> Completions {
        let mut offers = Offers::new(self.typed, self.start);
        match &self.place {
            Place::Verb => self.verbs(&mut offers),
            Place::Within(command) => match command.clauses.last() {
                Some((keyword, words)) => self.clause(&mut offers, command, (keyword, words), files),
                None => self.arguments(&mut offers, command, files),
            },
            Place::Samples | Place::Unknown => {}
        }
        offers.finish()
    }

    pub fn word(&self) -> &'table str {
        &self.typed[self.start..]
    }

    /// For a word such as `arcana=a,b`, the name before `=` and where the last value starts.
    pub fn assignment(&self) -> Option<(&'table str, usize)> {
        let (name, values) = self.word().split_once('=').filter(|(name, _)| !name.contains(QUOTES))?;
        let last = match values.matches(QUOTES).count() % 2 {
            0 => values.rsplit([',', '|']).next()?.trim_start(),
            _ => &values[values.rfind(QUOTES)?..],
        };
        Some((name.trim_end_matches(['+', '-', ' ']), self.typed.len() - last.len()))
    }

    fn verbs(&self, offers: &mut Offers<'table>) {
        let reader = &self.reader;
        let has_odds = |verb: &&Verb| reader.query.is_none() || verb.prepare.is_some();
        offers.words(verbs::all().filter(has_odds).map(|verb| verb.name));
        offers.names(reader.state.setup.aliases.keys());
        self.nearest_first(offers, None, |offers, rules| offers.names(rules.commands.keys()));
    }

    /// Looks in the game named. With none, looks in the loose tables and the game in use, and in
    /// the other games only if nothing there fits.
    fn nearest_first(&self, offers: &mut Offers<'table>, game: Option<&Name>, offer: impl Fn(&mut Offers, &Rulebook)) {
        let view = self.reader.view;
        if let (None, Some(in_use)) = (game, &self.reader.game) {
            [in_use, &loose_tables()]
                .into_iter()
                .filter_map(|game| view.rules(game))
                .for_each(|rules| offer(offers, rules));
            if !offers.is_empty() {
                return;
            }
        }
        view.rules_or_all(game).for_each(|rules| offer(offers, rules));
    }

    /// Offers names that may be typed as several words, of which `before` are the whole ones.
    fn spaced(&self, offers: &mut Offers<'table>, before: &[Token], offer: impl Fn(&mut Offers<'table>)) {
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

    fn characters(&self, offers: &mut Offers<'table>, before: &[Token], game: Option<&Name>) {
        let sheets = || self.reader.state.world.characters().map(|(_, sheet)| sheet);
        self.spaced(offers, before, |offers| {
            let playing = sheets().filter(|sheet| game.is_none_or(|game| *game == sheet.game));
            offers.characters(playing.map(|sheet| &sheet.name), " ");
        });
    }

    fn tables(&self, offers: &mut Offers<'table>, before: &[Token], game: Option<&Name>) {
        self.spaced(offers, before, |offers| {
            self.nearest_first(offers, game, |offers, rules| offers.names(rules.tables.keys()))
        });
    }

    fn clause(
        &self,
        offers: &mut Offers<'table>,
        command: &Command,
        (keyword, words): (&str, &[Token]),
        files: Option<&dyn Files>,
    ) {
        let shelf = &self.reader.view.shelf;
        let ends_value =
            |token: &Token| token.text().ends_with(|last: char| last.is_alphanumeric() || "\").".contains(last));
        if words.last().is_some_and(ends_value) {
            offers.words(self.reader.open_keywords(command));
        }
        match (keyword, words) {
            ("as", _) => self.characters(offers, words, command.game.as_ref()),
            ("without", []) => {
                let homebrew = shelf.layers().filter(|layer| !matches!(layer.purpose, Purpose::Game(_)));
                offers.names(homebrew.map(|layer| &layer.name));
                offers.words((!shelf.settings.is_empty()).then_some(SET_LAYER));
            }
            ("-o", []) => files.into_iter().for_each(|files| offers.paths(files)),
            ("-o", _) => offers.words(["overwrite"]),
            ("for" | "until", _) if !words.last().is_some_and(ends_value) => *offers = facts::offers(self, command),
            _ => {}
        }
    }

    fn arguments(&self, offers: &mut Offers<'table>, command: &Command, files: Option<&dyn Files>) {
        let form = self.reader.form(command);
        if let Some((name, start)) = self.assignment() {
            *offers = Offers::new(self.typed, start);
            return form
                .iter()
                .for_each(|form| form.field(name).into_iter().for_each(|field| self.values(offers, form, field)));
        }
        if let Some(form) = form.as_ref().filter(|form| !form.needs_name) {
            if let Some(name) = after_amount(self.word()) {
                *offers = Offers::new(self.typed, self.typed.len() - name.len());
                let is_number =
                    |field: &&&Field| matches!(field.declared.required(), Type::Number { .. } | Type::Decimal);
                return offers.names(form.fields.iter().filter(is_number).map(|field| &field.name));
            }
            if let Some(bar) = self.word().rfind([',', '|']).filter(|_| !offers.is_quoted()) {
                *offers = Offers::new(self.typed, self.start + bar + 1);
                return form.open().for_each(|field| self.values(offers, form, field));
            }
            self.fields(offers, command, form);
        }
        if let Some(verb) = command.built_in {
            self.built_in(offers, command, verb, files);
        }
        // Where a game is in use, other games would only crowd the list.
        if command.may_name_game && (offers.is_empty() || self.reader.game.is_none() || !self.word().is_empty()) {
            match command.built_in {
                Some(_) => offers.names(self.reader.view.games()),
                None => offers.names(self.reader.view.games_with(&command.name)),
            }
        }
        let is_ready = match &form {
            Some(form) if command.built_in.is_none() => form.open().all(|field| field.default.is_some()),
            _ => !command.arguments.is_empty() || command.is("book"),
        };
        if is_ready {
            offers.words(self.reader.open_keywords(command));
        }
    }

    fn fields(&self, offers: &mut Offers<'table>, command: &Command, form: &Form<'table>) {
        if offers.is_quoted() {
            return;
        }
        // What the command cannot do without comes alone, so that one Tab can finish it.
        let needed = form.open().find(|field| field.default.is_none()).filter(|_| command.built_in.is_none());
        needed.into_iter().for_each(|field| self.values(offers, form, field));
        if !offers.is_empty() {
            return;
        }
        for field in form.open() {
            let is_bare = *field.declared.required() == Type::Flag && !command.is("set") && !command.is("edit");
            offers.names_then([&field.name], if is_bare { " " } else { "=" });
        }
        if offers.is_empty() && command.built_in.is_none() {
            form.open()
                .filter(|field| *field.declared.item() != Type::Flag)
                .for_each(|field| self.values(offers, form, field));
        }
    }

    fn values(&self, offers: &mut Offers<'table>, form: &Form<'table>, field: &Field) {
        // A comma may follow an item of a list.
        let ending = if field.declared.is_list() { "" } else { " " };
        match field.declared.item() {
            Type::Flag => offers.words(["yes", "no"]),
            Type::Sheet(kind) => {
                let sheets = self.reader.state.world.sheets().iter();
                let fitting = sheets.filter(|sheet| sheet.is_of(&form.rules.game, &form.rules.sheets[*kind].name));
                offers.characters(fitting.map(|sheet| &sheet.name), ending);
            }
            declared => offers.names_then(&declared.words(form.rules), ending),
        }
    }

    fn built_in(&self, offers: &mut Offers<'table>, command: &Command, verb: &Verb, files: Option<&dyn Files>) {
        let (reader, game, arguments) = (&self.reader, command.game.as_ref(), &command.arguments[..]);
        let rules = reader.rules(command);
        let options = || usage::literals(verb.usage).filter(|word| !arguments.iter().any(|given| given.is(word)));
        match (verb.name, arguments) {
            ("use", []) => {
                offers.names(reader.view.games());
                offers.words(["none"]);
            }
            ("as" | "sheet" | "delete", _) | ("edit", []) => {
                let other = match verb.name {
                    "as" => Some("nobody"),
                    name => (name != "delete").then_some("scene"),
                };
                offers.words(other.filter(|_| arguments.is_empty()));
                self.characters(offers, arguments, game);
            }
            ("new", []) => offers.names(rules.iter().flat_map(|rules| rules.sheets.keys())),
            ("set", []) => offers.words(["odds_budget="]),
            ("unset", []) => {
                let setup = &reader.state.setup;
                offers.names(rules.and_then(|rules| setup.settings.get(&rules.game)).iter().flat_map(|set| set.keys()));
                offers.words(setup.odds_budget.map(|_| "odds_budget"));
            }
            ("unload", []) => offers.names(reader.view.shelf.packages.iter().map(|loaded| &loaded.package.name)),
            ("alias" | "unalias", []) => offers.names(reader.state.setup.aliases.keys()),
            ("table", _) => {
                if let Some((table, _)) = reader.table(command, arguments) {
                    offers.names(&table.columns);
                    offers.words(options());
                }
                self.tables(offers, arguments, game);
            }
            ("export", [first, rest @ ..]) if first.is("table") => {
                let game = rest.first().and_then(|token| reader.view.shelf.game_named(token.text()));
                let name = &rest[usize::from(game.is_some())..];
                offers.words(options().filter(|_| !name.is_empty()));
                self.tables(offers, name, game.as_ref());
            }
            ("help", []) => {
                offers.words(verbs::all().map(|verb| verb.name));
                self.nearest_first(offers, game, |offers, rules| offers.names(rules.commands.keys()));
            }
            ("help", [_]) if game.is_none() => offers.names(reader.view.games()),
            ("list", []) => {
                offers.words(["games", "layers", "tables"].into_iter().filter(|_| game.is_none()));
                offers.words(LISTS.into_iter().filter(|_| rules.is_some()));
                offers.names(rules.iter().flat_map(|rules| rules.kinds.keys()));
            }
            ("show", _) => {
                let is_sort = |word: &str| {
                    ["table", "setting", "function", "fn", "command"].contains(&word)
                        || rules.is_some_and(|rules| rules.kinds.contains_key(&Name::new(word)))
                };
                let name = if covered(arguments).is_some_and(|sort| is_sort(sort.text())) { &[] } else { arguments };
                self.spaced(offers, name, |offers| self.nearest_first(offers, game, everything));
            }
            ("roll" | "new" | "edit" | "set", _) => {}
            _ => {
                offers.words(options());
                if let Some(files) = files.filter(|_| usage::takes_path(verb.usage, arguments)) {
                    offers.paths(files);
                }
                offers.names(reader.view.games().filter(|_| verb.name == "check"));
            }
        }
    }
}

/// All that `show` can show.
fn everything(offers: &mut Offers, rules: &Rulebook) {
    offers.names(rules.entries.iter().flat_map(|entries| entries.keys()));
    offers.names(rules.tables.keys().chain(rules.settings.fields.keys()));
    offers.names(rules.shapes().map(|(_, shape)| &shape.name));
    offers.names(rules.functions.iter().map(|definition| &definition.function.name.name));
}

/// The name in an amount such as `+2pd` or `+0..3pd`.
fn after_amount(word: &str) -> Option<&str> {
    let amount = word.strip_prefix(['+', '-']).filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))?;
    Some(amount.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.'))
}
