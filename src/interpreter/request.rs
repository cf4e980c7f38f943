//! Works out what a statement asks for: its verb, its game, who acts and with which dice.

use super::verbs::{self, Reach, Verb};
use super::{Interpreter, Report};
use crate::chance::{CardSet, Given};
use crate::syntax::command::{Statement, Token, covered, parse_line};
use crate::syntax::dice::looks_like_dice;
use crate::syntax::{Cause, Name, Problem, Result, Span, Word, listed};

#[derive(Clone)]
pub(super) struct Request<'line> {
    pub verb: Word,
    pub meaning: Meaning,
    /// The game that was named, or that of the character after `as`.
    pub game: Option<Name>,
    /// The arguments, without the verb, the game and the closing clauses.
    pub tokens: &'line [Token],
    /// The index of the character after `as`.
    pub actor: Option<usize>,
    pub rolled: Option<Given>,
    pub statement: &'line Statement,
    /// The statements that follow in the line.
    pub rest: &'line [Statement],
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    BuiltIn(&'static Verb),
    /// The index of one of the game's commands.
    Command(usize),
}

impl Interpreter {
    pub(super) fn request<'line>(
        &self,
        statement: &'line Statement,
        rest: &'line [Statement],
    ) -> Result<Request<'line>> {
        let (first, after) = (&statement.tokens[0], &statement.tokens[1..]);
        let verb = first.word();
        let built_in = verb.as_str().starts_with(char::is_alphabetic).then(|| verbs::named(&verb.name)).flatten();
        let game =
            after.first().filter(|token| !token.is_quoted()).and_then(|token| self.shelf.game_named(token.text()));
        let command_of =
            |game: &Name| Ok::<_, Problem>(self.rules(game)?.commands.get_index_of(&verb.name).map(Meaning::Command));
        // A built-in has to work even while the game's rules are broken, so as to mend them.
        let own = game.as_ref().and_then(|game| command_of(game).ok()?);
        let mut request = Request {
            verb: verb.clone(),
            meaning: Meaning::BuiltIn(verbs::ROLL),
            game: None,
            tokens: after,
            actor: None,
            rolled: None,
            statement,
            rest,
        };
        let reach = built_in.filter(|_| own.is_none()).map_or(Reach::Play, |verb| verb.reach);
        if game.is_some() && matches!(reach, Reach::Play | Reach::Game) {
            (request.game, request.tokens) = (game, &after[1..]);
        }
        if reach == Reach::Play {
            self.take_clauses(&mut request)?;
        }
        if let Some(meaning) = own.or(built_in.map(Meaning::BuiltIn)) {
            return Ok(Request { meaning, ..request });
        }
        let in_use = request.game.as_ref().or(self.state.setup.game.as_ref());
        let could_be_verb = verb.as_str().bytes().all(|byte| !byte.is_ascii_digit()) || !looks_like_dice(verb.as_str());
        if let Some(meaning) = in_use.filter(|_| could_be_verb).map(command_of).transpose()?.flatten() {
            return Ok(Request { meaning, ..request });
        }
        if looks_like_dice(verb.as_str()) {
            return Ok(Request { tokens: &statement.tokens[..=request.tokens.len()], ..request });
        }
        Err(self.unknown_verb(&request, in_use).at(&verb.span))
    }

    /// Takes `as NAME` and `rolled FACE…` off the end of the arguments.
    fn take_clauses(&self, request: &mut Request<'_>) -> Result<()> {
        while let Some(start) = (0..request.tokens.len()).rfind(|&index| starts_clause(request.tokens, index)) {
            let (keyword, words) = (&request.tokens[start], &request.tokens[start + 1..]);
            let clause = keyword.span.to(&words.last().unwrap_or(keyword).span);
            if keyword.is("as") && request.actor.is_some() || keyword.is("rolled") && request.rolled.is_some() {
                return Err(Problem::invalid(format!("`{}` is given twice", keyword.text())).at(&clause));
            } else if keyword.is("rolled") {
                request.rolled = Some(Given::new(words.iter().map(|word| word.span.clone()), clause)?);
            } else {
                let name = covered(words)
                    .ok_or_else(|| Problem::unexpected("a character's name after `as`", "nothing").at(&clause))?;
                let actor = self.state.world.character(name.text()).map_err(|problem| {
                    (if words.len() > 1 { problem.helped("`as NAME` goes after all the arguments") } else { problem })
                        .at(&name)
                })?;
                let sheet = &self.state.world[actor];
                if let Some(game) = request.game.as_ref().filter(|game| **game != sheet.game) {
                    return Err(Problem::invalid(format!("{} plays {}, not {game}", sheet.name, sheet.game)).at(&name));
                }
                (request.actor, request.game) = (Some(actor), Some(sheet.game.clone()));
            }
            request.tokens = &request.tokens[..start];
        }
        Ok(())
    }

    fn unknown_verb(&self, request: &Request<'_>, in_use: Option<&Name>) -> Problem {
        let verb = &request.verb.name;
        let games: Vec<_> = self.shelf.games().into_iter().filter_map(|game| self.rules(&game).ok()).collect();
        let having: Vec<_> =
            games.iter().filter(|rules| rules.commands.contains_key(verb)).map(|rules| &rules.game).collect();
        if let Some(first) = having.first() {
            let near = request.tokens.first().and_then(|token| crate::syntax::nearest(token.text(), &having));
            let problem = Problem::invalid(format!(
                "`{verb}` is a command of {}, and {}",
                listed(&having, "and"),
                in_use.map_or("no game is named".to_owned(), |game| format!("not of {game}"))
            ));
            return problem.helped(near.map_or_else(
                || format!("write `{verb} {first} …`, or `use {first}` first"),
                |near| format!("did you mean `{verb} {near}`?"),
            ));
        }
        if let Some(game) = self.shelf.game_named(verb.as_str()) {
            return Problem::invalid(format!("`{game}` is a game, and a line starts with a verb"))
                .helped(format!("`help {game}` shows its commands"));
        }
        let own = games
            .iter()
            .filter(|rules| in_use.is_none_or(|game| *game == rules.game))
            .flat_map(|rules| rules.commands.keys().map(Name::as_str));
        let aliases = self.state.setup.aliases.keys().map(Name::as_str);
        Problem::unknown("command", verb.as_str(), own.chain(aliases).chain(verbs::all().map(|verb| verb.name)))
            .or_helped("`help` lists the commands")
    }
}

/// The text, without quotes if they are around all of it.
pub(super) fn unquoted(text: &str) -> Result<String> {
    let statements = parse_line(&Span::typed(text))?;
    Ok(match &statements[..] {
        [Statement { tokens, comment: None }] if tokens.len() == 1 && tokens[0].is_quoted() => {
            tokens[0].literal()?.text().trim().to_owned()
        }
        _ => text.trim().to_owned(),
    })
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

impl Request<'_> {
    pub fn takes_whole_line(&self) -> bool {
        matches!(self.meaning, Meaning::BuiltIn(Verb { reach: Reach::Line, .. }))
    }

    pub fn run(&self, interpreter: &mut Interpreter) -> Result<Report> {
        match self.meaning {
            Meaning::BuiltIn(verb) => (verb.run)(interpreter, self),
            Meaning::Command(_) => interpreter.play(self),
        }
    }

    /// Points at the whole statement, where nothing more exact is to blame.
    pub fn placed(&self, problem: Problem) -> Problem {
        let span = self.statement.tokens[0].span.to(&self.statement.tokens[self.statement.tokens.len() - 1].span);
        if span.source.file.is_some() && !matches!(problem.cause(), Cause::Cancelled) {
            problem.at(&span)
        } else {
            problem
        }
    }

    /// All the arguments as one name or path.
    pub fn text(&self, wanted: &str) -> Result<Span> {
        covered(self.tokens).ok_or_else(|| self.needs(wanted))
    }

    /// All that follows the verb in the line, as typed, or what is inside if that is one quoted text.
    pub fn rest_of_line(&self) -> Result<String> {
        let line = super::transaction::whole(self.statement, self.rest);
        unquoted(line.at(self.statement.tokens[0].span.end..line.end).text())
    }

    pub fn needs(&self, wanted: &str) -> Problem {
        let problem = Problem::invalid(format!("`{}` needs {wanted}", self.verb.name)).at(&self.verb.span);
        match self.meaning {
            Meaning::BuiltIn(verb) => problem.helped(format!("write `{} {}`", verb.name, verb.usage)),
            Meaning::Command(_) => problem,
        }
    }

    /// Fails if any arguments are left over.
    pub fn none_left(&self, left: &[Token]) -> Result<()> {
        let Some(extra) = covered(left) else { return Ok(()) };
        Err(Problem::invalid(format!("`{}` does not know what to do with `{}`", self.verb.name, extra.text()))
            .at(&extra)
            .helped(format!("`help {}` shows what it takes", self.verb.name)))
    }
}
