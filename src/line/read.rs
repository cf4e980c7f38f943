//! Reads a statement, however unfinished or wrong, into a request.

use super::bare_words::Actor;
use super::{Clause, EVERYONE, Meaning, Operand, Reach, Request, Scope, Signature};
use crate::chance::{CardSet, Given};
use crate::diagnostic::{LineMistake, Name, Problem, Result, Span};
use crate::syntax::command::{Statement, Token, covered};
use crate::syntax::dice::{self, looks_like_dice};

/// The words that end the commands of a question about odds.
const QUERY_KEYWORDS: [&str; 5] = ["times", "until", "for", "without", "-o"];

impl Scope<'_> {
    /// The request, or the first thing that keeps it from being run.
    pub fn request<'line>(&self, statement: &'line Statement, rest: &'line [Statement]) -> Result<Request<'line>> {
        let mut request = self.read(&statement.tokens, statement, rest);
        let verb = &request.verb;
        match (request.mistake.take(), request.meaning) {
            (Some(mistake), _) => Err(mistake),
            (None, Meaning::Unknown) => {
                let in_use = request.game.as_ref().or(self.game.as_deref());
                Err(self.unknown_verb(&verb.name, request.tokens.first(), in_use).at(&verb.span))
            }
            (None, Meaning::Missing) => {
                let name = request.actor.map_or(EVERYONE.to_owned(), |actor| self.state.world[actor].name.typed());
                Err(Problem::from(LineMistake::ActorWithoutVerb { name: name.to_string() })
                    .at(request.actor_words.as_ref().unwrap_or(&verb.span))
                    .helped(format!("write `{name} COMMAND`; `as NAME` chooses who acts from now on")))
            }
            _ => Ok(request),
        }
    }

    /// Reads `tokens`, which are not empty, and are all or the end of `statement`.
    pub fn read<'line>(
        &self,
        tokens: &'line [Token],
        statement: &'line Statement,
        rest: &'line [Statement],
    ) -> Request<'line> {
        let mut request = Request {
            verb: tokens[0].word(),
            meaning: Meaning::Unknown,
            game: None,
            game_word: None,
            tokens,
            form: None,
            actor: None,
            is_for_everyone: false,
            actor_words: None,
            secret: None,
            rolled: None,
            clauses: Vec::new(),
            mistake: None,
            statement,
            rest,
        };
        self.read_command(&mut request, tokens);
        request
    }

    /// `request.verb` is the first of `tokens`.
    fn read_command<'line>(&self, request: &mut Request<'line>, tokens: &'line [Token]) {
        let starts_with_letter = request.verb.as_str().starts_with(char::is_alphabetic);
        let before = (starts_with_letter && request.actor_words.is_none()).then(|| request.clone());
        self.read_verb(request, tokens);
        match (request.meaning, before) {
            (Meaning::BuiltIn(verb), _)
                if verb.reach == Reach::Secret && tokens.len() > 1 && request.secret.is_none() =>
            {
                request.secret = Some(std::mem::replace(&mut request.verb, tokens[1].word()).span);
                self.read_command(request, &tokens[1..]);
            }
            // A name comes last, so that no character hides a verb.
            (Meaning::Unknown, Some(before)) => {
                if let Some(led) = self.read_after_actor(before, tokens) {
                    *request = led;
                }
            }
            _ => {}
        }
    }

    fn read_after_actor<'line>(&self, mut request: Request<'line>, tokens: &'line [Token]) -> Option<Request<'line>> {
        let whole = self.leading_character(tokens).map(|(index, words)| (Actor::Character(index), words));
        let (actor, words) = whole.or_else(|| Some((self.actor_named(tokens[0].word().as_str()).ok()?, 1)))?;
        let (name, after) = (covered(&tokens[..words])?, &tokens[words..]);
        request.mistake = self.choose_actor(&mut request, actor, name.clone()).err();
        request.meaning = Meaning::Missing;
        if let Some(verb) = after.first() {
            request.verb = verb.word();
            self.read_command(&mut request, after);
        }
        let is_about_another = request.readable_form().is_some_and(|form| !form.is_for_actor());
        let takes_no_actor = |verb: &&Signature| is_about_another || !matches!(verb.reach, Reach::Play | Reach::Secret);
        if let Some(verb) = request.built_in().filter(takes_no_actor) {
            let problem = Problem::from(LineMistake::VerbWithoutActor { verb: verb.name.to_string() });
            request.mistake = Some(problem.at(&name).helped(format!("write `{} {}`", verb.name, verb.usage)));
        }
        // The start of a name with no verb after it is more likely a slip in a verb.
        let is_sure = whole.is_some() || actor == Actor::Everyone;
        (is_sure || !matches!(request.meaning, Meaning::Missing | Meaning::Unknown)).then_some(request)
    }

    fn read_verb<'line>(&self, request: &mut Request<'line>, tokens: &'line [Token]) {
        let (name, after) = (&request.verb.name, &tokens[1..]);
        let game =
            after.first().filter(|token| !token.is_quoted()).and_then(|token| self.loaded.game_named(token.text()));
        // A built-in has to work even while the game's rules are broken, so as to mend them.
        let is_own = game.as_ref().is_some_and(|game| self.has_command(game, name));
        let is_alias = !is_own && self.state.setup.aliases.contains_key(name);
        let is_taken = || {
            let in_use = request.game.as_ref().or(self.game.as_deref());
            is_alias
                || in_use.into_iter().chain(self.games_of_characters(after)).any(|game| self.has_command(game, name))
        };
        let built_in = name.as_str().starts_with(char::is_alphabetic).then(|| self.verb(name.key())).flatten();
        let built_in = built_in.filter(|verb| !(is_own || verb.gives_way && is_taken()));
        (request.meaning, request.tokens) = (built_in.map_or(Meaning::Unknown, Meaning::BuiltIn), after);
        if let Some(game) = game.filter(|_| matches!(request.reach(), Reach::Play | Reach::Game)) {
            if let Some(sheet) = request.actor.map(|actor| &self.state.world[actor]).filter(|sheet| sheet.game != game)
            {
                request.mistake = Some(plays_another(&sheet.name, &sheet.game, &game).at(&after[0].span));
            }
            (request.game, request.game_word, request.tokens) = (Some(game), after.first(), &after[1..]);
        }
        self.take_clauses(request);
        match built_in {
            Some(verb) if verb.takes(Operand::Dice) => self.read_table_for_dice(request),
            Some(_) => self.read_form(request),
            None if is_alias => request.meaning = Meaning::Alias,
            None => self.read_game_command(request, tokens),
        }
    }

    /// Or dice, which a game's command wins over unless it is all too like them.
    fn read_game_command<'line>(&self, request: &mut Request<'line>, tokens: &'line [Token]) {
        let word = request.verb.as_str();
        let is_dice = looks_like_dice(word)
            && !(word.starts_with(char::is_alphabetic) && tokens.len() > 1 && self.is_name_unlike_dice(&tokens[0]));
        if !is_dice || word.bytes().all(|byte| !byte.is_ascii_digit()) {
            self.read_command_form(request);
        }
        if is_dice && matches!(request.meaning, Meaning::Unknown) {
            let words = 1 + usize::from(request.game_word.is_some()) + request.tokens.len();
            (request.meaning, request.tokens) =
                (self.verb("roll").map_or(Meaning::Unknown, Meaning::BuiltIn), &tokens[..words]);
        }
    }

    fn is_name_unlike_dice(&self, token: &Token) -> bool {
        self.state.world.named(token.text()).is_some() && dice::parse(&token.span).is_err()
    }

    /// `roll loot` is `table loot`.
    fn read_table_for_dice(&self, request: &mut Request<'_>) {
        let Some(first) = request.tokens.first().map(Token::inside_quotes) else { return };
        let (word, is_like_dice) = (first.text(), looks_like_dice(first.text()));
        let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
        let is_dice = || has_digit || covered(request.tokens).is_some_and(|all| dice::parse(&all).is_ok());
        if is_like_dice && is_dice() || !word.starts_with(char::is_alphabetic) {
            return;
        }
        match (self.table(request.game.as_ref(), request.tokens), self.verb("table")) {
            (Ok(_), Some(table)) => request.meaning = Meaning::BuiltIn(table),
            // What might be a slip in dice is better explained by their own reader.
            (Err(problem), _) if word.len() > 2 && !has_digit && !is_like_dice => {
                request.mistake.get_or_insert(problem);
            }
            _ => {}
        }
    }

    pub(super) fn games_of_characters(&self, tokens: &[Token]) -> impl Iterator<Item = &Name> {
        let world = &self.state.world;
        tokens.iter().filter_map(|token| Some(&world[world.named(token.text())?].game))
    }

    /// Takes the clauses off the end of the arguments.
    fn take_clauses(&self, request: &mut Request<'_>) {
        if self.query.is_some() {
            (request.tokens, request.clauses) = query_clauses(request.tokens);
        }
        while request.reach() == Reach::Play
            && let Some(start) = (0..request.tokens.len()).rfind(|&index| starts_clause(request.tokens, index))
        {
            let clause = split_clause(request, start);
            let read = self.read_clause(request, clause);
            request.mistake = request.mistake.take().or(read.err());
        }
    }

    fn read_clause(&self, request: &mut Request<'_>, Clause { keyword, words }: Clause<'_>) -> Result<()> {
        let clause = keyword.span.to(&words.last().unwrap_or(keyword).span);
        if keyword.is("rolled") && request.rolled.is_some() {
            return Err(Problem::from(LineMistake::GivenTwice { name: keyword.text().to_string() }).at(&clause));
        } else if keyword.is("rolled") {
            request.rolled = Some(Given::new(words.iter().map(|word| word.span.clone()), clause)?);
            return Ok(());
        }
        let name = covered(words)
            .ok_or_else(|| Problem::unexpected("a character's name after `as`", "nothing").at(&clause))?;
        let actor = self.actor_named(name.text()).map_err(|problem| {
            (if words.len() > 1 { problem.helped("`as NAME` goes after all the arguments") } else { problem }).at(&name)
        })?;
        self.choose_actor(request, actor, name)
    }

    fn actor_named(&self, name: &str) -> Result<Actor> {
        let world = &self.state.world;
        if name.eq_ignore_ascii_case(EVERYONE) && world.named(name).is_none() {
            return Ok(Actor::Everyone);
        }
        world.character(name).map(Actor::Character)
    }

    pub(super) fn choose_actor(&self, request: &mut Request<'_>, actor: Actor, words: Span) -> Result<()> {
        if let Some(earlier) = &request.actor_words {
            let problem = Problem::from(LineMistake::TwoActors {
                first: earlier.text().to_string(),
                second: words.text().to_string(),
            });
            return Err(problem.at(&words).helped("name one of them"));
        }
        if let Actor::Character(index) = actor {
            let sheet = &self.state.world[index];
            if let Some(game) = request.game.as_ref().filter(|game| **game != sheet.game) {
                return Err(plays_another(&sheet.name, &sheet.game, game).at(&words));
            }
            (request.actor, request.game) = (Some(index), Some(sheet.game.clone()));
        }
        (request.is_for_everyone, request.actor_words) = (actor == Actor::Everyone, Some(words));
        Ok(())
    }
}

fn plays_another(name: &Name, own: &Name, other: &Name) -> Problem {
    Problem::from(LineMistake::WrongGame { name: name.to_string(), own: own.to_string(), other: other.to_string() })
}

/// Splits the arguments of a command in a question about odds from the question's own clauses.
pub fn query_clauses(tokens: &[Token]) -> (&[Token], Vec<Clause<'_>>) {
    let is_keyword = |token: &Token| QUERY_KEYWORDS.iter().any(|keyword| token.is(keyword));
    let (arguments, rest) = tokens.split_at(tokens.iter().position(is_keyword).unwrap_or(tokens.len()));
    let clauses = rest.chunk_by(|_, next| !is_keyword(next));
    (arguments, clauses.map(|clause| Clause { keyword: &clause[0], words: &clause[1..] }).collect())
}

fn split_clause<'line>(request: &mut Request<'line>, start: usize) -> Clause<'line> {
    let clause = Clause { keyword: &request.tokens[start], words: &request.tokens[start + 1..] };
    request.tokens = &request.tokens[..start];
    request.clauses.insert(0, clause);
    clause
}

/// Among the faces after `rolled`, `AS` is the ace of spades unless a name follows it.
fn starts_clause(tokens: &[Token], index: usize) -> bool {
    let is_face = |token: &Token| {
        token.is("as")
            || !token.text().starts_with(char::is_alphabetic) && !token.is_quoted()
            || CardSet::card_named(token.text()).is_some()
    };
    let is_card =
        || tokens[..index].iter().any(|token| token.is("rolled")) && tokens.get(index + 1).is_none_or(is_face);
    tokens[index].is("rolled") || tokens[index].is("as") && !is_card()
}
