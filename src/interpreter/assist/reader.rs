//! Reads a line that may be unfinished or wrong: what each word is, and where the line has got to.

use std::ops::Range;
use std::sync::Arc;

use super::view::View;
use super::{Highlight, Part};
use crate::interpreter::Interpreter;
use crate::interpreter::verbs::{self, Reach, Verb};
use crate::rulebook::{Rulebook, Table};
use crate::state::{Sheet, State};
use crate::syntax::command::{Statement, Token, covered, parse_line};
use crate::syntax::dice::looks_like_dice;
use crate::syntax::{Name, Source, Span};

/// A longer line was pasted, not typed, and gets no help.
const LONGEST_LINE: usize = 1_000;
/// Aliases that name each other in a ring must not be followed for ever.
const MOST_EXPANSIONS: usize = 16;
const LONGEST_TABLE_NAME: usize = 12;
const QUERIES: [&str; 3] = ["odds", "simulate", "compare"];
pub(super) const QUOTES: [char; 4] = ['"', '“', '”', '„'];

pub(super) struct Reader<'table> {
    pub view: &'table View,
    pub state: &'table State,
    /// The game in use and who acts, after the commands read so far.
    pub game: Option<Name>,
    pub character: Option<&'table Sheet>,
    /// The verb that asks for odds, once the line has had one.
    pub query: Option<&'static Verb>,
    pub line: Arc<Source>,
    /// Whether an earlier command may make names that are not known yet.
    pub is_in_doubt: bool,
    /// Whether a verb has taken the rest of the line as plain words.
    is_over: bool,
    expansions: usize,
    pub highlights: Vec<Highlight>,
}

/// What the next word of a statement would be.
pub(super) enum Place {
    Verb,
    /// How many plays to simulate.
    Samples,
    Within(Command),
    Unknown,
}

/// As much of a command as has been typed.
pub(super) struct Command {
    pub name: Name,
    pub built_in: Option<&'static Verb>,
    /// The game that was named, or that of the character after `as`.
    pub game: Option<Name>,
    /// Whether the next word could name the game.
    pub may_name_game: bool,
    pub arguments: Vec<Token>,
    /// Each keyword after the arguments, with the words that follow it.
    pub clauses: Vec<(&'static str, Vec<Token>)>,
}

/// The end of a line that is being typed.
pub(super) struct Cursor<'table> {
    pub reader: Reader<'table>,
    pub place: Place,
    pub typed: &'table str,
    /// Where the unfinished word starts. It may be empty.
    pub start: usize,
}

impl Command {
    pub fn is(&self, verb: &str) -> bool {
        self.built_in.is_some_and(|own| own.name == verb)
    }

    pub fn reach(&self) -> Reach {
        self.built_in.map_or(Reach::Play, |verb| verb.reach)
    }
}

impl<'table> Reader<'table> {
    pub fn at_end(interpreter: &'table Interpreter, view: &'table View, typed: &'table str) -> Option<Cursor<'table>> {
        // With one more letter there is always a last word, even after a space or a semicolon.
        let (mut reader, mut statements) = Self::new(interpreter, view, &format!("{typed}x"))?;
        let word = statements.last_mut()?.tokens.pop().filter(|word| word.span.end > typed.len())?;
        let place = reader.read(&statements);
        Some(Cursor { reader, place, typed, start: word.span.start })
    }

    pub fn highlights(interpreter: &'table Interpreter, view: &'table View, line: &str) -> Vec<Highlight> {
        let Some((mut reader, statements)) = Self::new(interpreter, view, line) else { return Vec::new() };
        reader.read(&statements);
        let mut highlights = reader.highlights;
        highlights.retain(|highlight| highlight.part != Part::Mistake || highlight.range.end < line.len());
        highlights.iter_mut().for_each(|highlight| highlight.range.end = highlight.range.end.min(line.len()));
        highlights.sort_by_key(|highlight| highlight.range.start);
        highlights
    }

    fn new(interpreter: &'table Interpreter, view: &'table View, line: &str) -> Option<(Self, Vec<Statement>)> {
        if line.len() > LONGEST_LINE {
            return None;
        }
        // Every byte keeps its place, which it would not in `Span::typed`.
        let blanked = |character: char| {
            if character.is_whitespace() { " ".repeat(character.len_utf8()) } else { character.to_string() }
        };
        let mut text: String = line.chars().map(blanked).collect();
        let alias = alias_definition(&text);
        if let Some((_, end)) = alias {
            text.replace_range(..end, &" ".repeat(end));
        }
        if !(text.matches(QUOTES).count() - text.matches("\\\"").count()).is_multiple_of(2) {
            text.push('"');
        }
        let source = Arc::new(Source { file: None, text });
        let statements = parse_line(&Span::whole(source.clone())).ok()?;
        let state = &interpreter.state;
        let mut reader = Self {
            view,
            state,
            game: state.setup.game.clone(),
            character: None,
            query: None,
            line: source,
            is_in_doubt: alias.is_some(),
            is_over: false,
            expansions: 0,
            highlights: alias.into_iter().map(|(range, _)| Highlight { range, part: Part::Verb }).collect(),
        };
        reader.character = state.setup.character.as_ref().and_then(|name| reader.character_named(name.as_str()));
        Some((reader, statements))
    }

    fn read(&mut self, statements: &[Statement]) -> Place {
        let mut place = Place::Unknown;
        for statement in statements {
            if let Place::Within(command) = &place {
                self.follow(command);
            }
            place = if self.is_over { Place::Unknown } else { self.statement(&statement.tokens) };
            if let Some(comment) = &statement.comment {
                let start = comment.source.text[..comment.start].rfind('#').unwrap_or(comment.start);
                self.mark(&comment.at(start..comment.end), Part::Comment);
            }
        }
        place
    }

    /// Takes in what a command does to the ones after it.
    fn follow(&mut self, command: &Command) {
        let argument = covered(&command.arguments);
        let argument = argument.as_ref().map_or("", Span::text);
        match command.built_in.map(|verb| verb.name) {
            Some("use") => (self.game, self.character) = (self.view.shelf.game_named(argument), None),
            Some("as") => {
                self.character = self.character_named(argument);
                self.game = self.character.map(|sheet| sheet.game.clone()).or(self.game.take());
            }
            Some("new") => (self.game, self.is_in_doubt) = (command.game.clone().or(self.game.take()), true),
            None | Some("roll" | "table" | "edit" | "sheet") => {}
            Some(_) => self.is_in_doubt = true,
        }
        self.is_over = command.reach() == Reach::Line;
    }

    fn statement(&mut self, tokens: &[Token]) -> Place {
        let Some((first, rest)) = tokens.split_first() else { return Place::Verb };
        let (name, view) = (first.word().name, self.view);
        let game = rest.first().and_then(|token| view.shelf.game_named(token.text()));
        let has_it = |game: &Name| view.rules(game).is_some_and(|rules| rules.commands.contains_key(&name));
        let is_own = game.as_ref().is_some_and(has_it);
        let built_in = verbs::named(&name).filter(|_| !is_own);
        let alias = self.state.setup.aliases.get(&name).filter(|_| built_in.is_none() && !is_own);
        let is_verb = built_in.is_some() || alias.is_some() || self.game.iter().chain(view.games()).any(has_it);
        if !is_verb && looks_like_dice(first.text()) {
            return Place::Within(self.command(name, Some(verbs::ROLL), None, tokens));
        } else if !is_verb {
            // A query may have all its commands in quotes.
            self.mark(&first.span, if first.is_quoted() { Part::Text } else { Part::Mistake });
            return Place::Unknown;
        }
        self.mark(&first.span, Part::Verb);
        match (alias, built_in) {
            (Some(line), _) => self.alias(line, rest),
            (_, Some(verb)) if QUERIES.contains(&verb.name) => {
                self.query = Some(verb);
                if verb.name != "simulate" {
                    return self.statement(rest);
                }
                let Some((samples, rest)) = rest.split_first() else { return Place::Samples };
                self.mark_by_look(samples);
                self.statement(rest)
            }
            _ => Place::Within(self.command(name, built_in, game, rest)),
        }
    }

    fn alias(&mut self, line: &str, more: &[Token]) -> Place {
        self.expansions += 1;
        let statements = parse_line(&Span::typed(line)).ok().filter(|_| self.expansions <= MOST_EXPANSIONS);
        let mut statements = statements.unwrap_or_default();
        statements.last_mut().into_iter().for_each(|last| last.tokens.extend_from_slice(more));
        self.read(&statements)
    }

    /// `game` is the one that the first of `tokens` names.
    fn command(
        &mut self,
        name: Name,
        built_in: Option<&'static Verb>,
        game: Option<Name>,
        tokens: &[Token],
    ) -> Command {
        let takes_game = built_in.is_none_or(|verb| verb.usage.contains("GAME"));
        let may_name_game = takes_game && tokens.is_empty();
        let mut command =
            Command { name, built_in, game: None, may_name_game, arguments: Vec::new(), clauses: Vec::new() };
        let mut tokens = tokens.iter();
        if game.is_some() && takes_game && command.reach() != Reach::Words {
            command.game = game;
            tokens.next().into_iter().for_each(|game| self.mark(&game.span, Part::Name));
        }
        let keywords = self.keywords(&command);
        for token in tokens {
            match (keywords.iter().find(|keyword| token.is(keyword)), command.clauses.last_mut()) {
                (Some(keyword), _) => {
                    self.mark(&token.span, Part::Keyword);
                    command.clauses.push((keyword, Vec::new()));
                }
                (None, Some((_, words))) => words.push(token.clone()),
                (None, None) => command.arguments.push(token.clone()),
            }
        }
        for (keyword, words) in &command.clauses {
            match covered(words).filter(|_| *keyword == "as") {
                Some(name) => {
                    let actor = self.character_named(name.text());
                    self.mark(&name, if actor.is_some() { Part::Name } else { Part::Mistake });
                    command.game = command.game.take().or(actor.map(|sheet| sheet.game.clone()));
                }
                None => words.iter().for_each(|word| self.mark_by_look(word)),
            }
        }
        self.mark_arguments(&command);
        command
    }

    /// The keywords that could still follow. A query's own clauses come after the command's.
    pub fn open_keywords(&self, command: &Command) -> Vec<&'static str> {
        let has = |keyword: &str| command.clauses.iter().any(|(given, _)| *given == keyword);
        let is_past_command = command.clauses.iter().any(|(given, _)| !["as", "rolled"].contains(given));
        let is_open = |keyword: &&str| match *keyword {
            _ if has(keyword) || has("-o") => false,
            "times" | "until" => !has("times") && !has("until"),
            "as" => !is_past_command,
            _ => true,
        };
        self.keywords(command).into_iter().filter(is_open).collect()
    }

    /// The words that would start a clause of the command.
    fn keywords(&self, command: &Command) -> Vec<&'static str> {
        let (is_play, is_query) = (command.reach() == Reach::Play, self.query.is_some());
        let writes_file = is_query || command.built_in.is_some_and(|verb| verb.usage.contains("-o "));
        let keywords = [
            ("as", is_play),
            ("rolled", is_play && !is_query),
            ("times", is_query),
            ("until", is_query),
            ("for", is_query),
            ("without", self.query.is_some_and(|verb| verb.name == "compare")),
            ("-o", writes_file),
        ];
        keywords.into_iter().filter_map(|(keyword, applies)| applies.then_some(keyword)).collect()
    }

    pub fn character_named(&self, name: &str) -> Option<&'table Sheet> {
        self.state.world.named(name).map(|index| &self.state.world[index])
    }

    /// The rules of the game that the command names, or else of the one in use.
    pub fn rules(&self, command: &Command) -> Option<&'table Rulebook> {
        self.view.rules(command.game.as_ref().or(self.game.as_ref())?)
    }

    /// The table that the longest run of leading words names, and how many words that takes.
    pub fn table(&self, command: &Command, words: &[Token]) -> Option<(&'table Table, usize)> {
        let view = self.view;
        let mut rulebooks = self.rules(command).into_iter().chain(view.rules_or_all(command.game.as_ref()));
        rulebooks.find_map(|rules| {
            let named = |count| Some((rules.tables.get(&Name::new(covered(&words[..count])?.text()))?, count));
            (1..=words.len().min(LONGEST_TABLE_NAME)).rev().find_map(named)
        })
    }
}

/// For a line that starts `alias NAME =`, where that verb is and where the saved line starts.
fn alias_definition(line: &str) -> Option<(Range<usize>, usize)> {
    let (verb, _) = line.trim_start().split_once(' ').filter(|(verb, _)| verb.eq_ignore_ascii_case("alias"))?;
    let start = line.len() - line.trim_start().len();
    Some((start..start + verb.len(), line.find('=')? + 1))
}
