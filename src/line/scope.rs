//! The names that a line can use.

use std::borrow::Cow;
use std::sync::Arc;

use super::Signature;
use crate::diagnostic::{LineMistake, Name, Problem, Result};
use crate::load::{LoadedRules, loose_tables};
use crate::rulebook::Rulebook;
use crate::state::State;
use crate::syntax::command::{Token, TokenKind, covered};
use crate::syntax::rules::Declaration;

/// In the place of a name, each of the players' characters in turn.
pub const EVERYONE: &str = "everyone";
/// In words.
const LONGEST_NAME: usize = 12;

#[derive(Clone)]
pub struct Scope<'table> {
    pub verbs: &'static [Signature],
    pub loaded: &'table LoadedRules,
    pub state: &'table State,
    /// The game in use and who acts. While a line is being typed, its earlier commands move them.
    pub game: Option<Cow<'table, Name>>,
    pub character: Option<Cow<'table, Name>>,
    /// The verb of a question about odds whose sweeps and closing clauses are still in the line.
    pub query: Option<&'static Signature>,
}

pub struct FoundTable {
    pub rules: Arc<Rulebook>,
    pub index: usize,
    /// How many tokens its name took.
    pub words: usize,
}

/// What `find` makes of the longest run of leading tokens that it knows, and how many those are.
fn longest_name<T>(tokens: &[Token], find: impl Fn(&str) -> Option<T>) -> Option<(T, usize)> {
    (1..=tokens.len().min(LONGEST_NAME)).rev().find_map(|words| Some((find(covered(&tokens[..words])?.text())?, words)))
}

impl<'table> Scope<'table> {
    pub fn new(verbs: &'static [Signature], loaded: &'table LoadedRules, state: &'table State) -> Self {
        let [game, character] =
            [&state.setup.game, &state.setup.character].map(|name| name.as_ref().map(Cow::Borrowed));
        Self { verbs, loaded, state, game, character, query: None }
    }

    pub fn verb(&self, key: &str) -> Option<&'static Signature> {
        self.verbs.iter().find(|verb| verb.name == key)
    }

    pub fn has_command(&self, game: &Name, name: &Name) -> bool {
        self.loaded.rules(game).is_ok_and(|rules| rules.commands.contains_key(name))
    }

    pub fn games_with(&self, command: &Name) -> Vec<Name> {
        self.loaded.games().into_iter().filter(|game| self.has_command(game, command)).collect()
    }

    /// The character whose whole name the tokens start with, and how many tokens that takes.
    pub fn leading_character(&self, tokens: &[Token]) -> Option<(usize, usize)> {
        let words =
            tokens.iter().take(LONGEST_NAME).take_while(|token| matches!(token.kind, TokenKind::Plain(_))).count();
        longest_name(&tokens[..words], |name| self.state.world.named(name))
    }

    /// The games to look for a name in: the one named, or else loose tables, the game in use and
    /// then every other.
    pub fn games_to_search(&self, named: Option<&Name>) -> Vec<Name> {
        if let Some(game) = named {
            return vec![game.clone()];
        }
        let others = self.loaded.games().into_iter().filter(|game| Some(game) != self.game.as_deref());
        [loose_tables()].into_iter().chain(self.game.as_deref().cloned()).chain(others).collect()
    }

    /// The table that the longest run of leading words names. There has to be a word.
    pub fn table(&self, game: Option<&Name>, tokens: &[Token]) -> Result<FoundTable> {
        let mut searched = Vec::new();
        for game in self.games_to_search(game) {
            let rules = self.loaded.rules(&game)?;
            if let Some((index, words)) = longest_name(tokens, |name| rules.tables.get_index_of(&Name::new(name))) {
                return Ok(FoundTable { rules, index, words });
            }
            searched.push(rules);
        }
        // A file's only table may have taken its name from a title, and answers to the file's too.
        let first = tokens[0].word();
        let file = self.loaded.layers().rfind(|layer| layer.game().is_none() && layer.name == first.name);
        if let Some([Declaration::Table(table)]) =
            file.filter(|_| game.is_none()).map(|layer| &layer.files[0].declarations[..])
            && let Some(index) = searched[0].tables.get_index_of(&table.name.name)
        {
            return Ok(FoundTable { rules: searched.swap_remove(0), index, words: 1 });
        }
        Err(Problem::unknown("table", first.as_str(), searched.iter().flat_map(|rules| rules.tables.keys()))
            .at(&first.span)
            .or_helped("`list tables` shows them"))
    }

    /// Why a word that starts a command means nothing, and what it may have meant.
    pub(super) fn unknown_verb(&self, verb: &Name, next: Option<&Token>, in_use: Option<&Name>) -> Problem {
        let having = self.games_with(verb);
        if let Some(first) = having.first() {
            let near = next.and_then(|token| crate::diagnostic::nearest(token.text(), &having));
            let games = crate::diagnostic::listed(&having, "and");
            let problem = match in_use {
                None => {
                    Problem::from(LineMistake::CommandWithoutGame { verb: verb.to_string(), games: games.to_string() })
                }
                Some(game) => Problem::from(LineMistake::CommandOfOtherGame {
                    verb: verb.to_string(),
                    games: games.to_string(),
                    game: game.to_string(),
                }),
            };
            return problem.helped(near.map_or_else(
                || format!("write `{verb} {first} …`, or `use {first}` first"),
                |near| format!("did you mean `{verb} {near}`?"),
            ));
        }
        if let Some(game) = self.loaded.game_named(verb.as_str()) {
            return Problem::from(LineMistake::GameAsVerb { game: game.to_string() })
                .helped(format!("`help {game}` shows its commands"));
        }
        let games = self.loaded.games().into_iter().filter(|game| in_use.is_none_or(|in_use| in_use == game));
        let games: Vec<_> = games.filter_map(|game| self.loaded.rules(&game).ok()).collect();
        let own = games.iter().flat_map(|rules| rules.commands.keys()).chain(self.state.setup.aliases.keys());
        let characters = self.state.world.characters().map(|(_, sheet)| &sheet.name);
        let names = own.chain(characters).map(Name::as_str).chain(self.verbs.iter().map(|verb| verb.name));
        Problem::unknown("command", verb.as_str(), names).or_helped("`help` lists the commands")
    }
}
