//! How far a built-in verb's arguments have got through its parameters, and what each sort takes.

use super::complete::Surroundings;
use super::cursor::Cursor;
use super::offers::Offers;
use crate::diagnostic::Name;
use crate::line::{FoundTable, Operand, Parameter, Request, Signature};
use crate::rulebook::Rulebook;
use crate::syntax::command::Token;

const COLLECTIONS: [&str; 5] = ["commands", "tables", "settings", "functions", "sheets"];
const SORTS: [&str; 5] = ["table", "setting", "function", "fn", "command"];

pub(super) struct Progress<'line> {
    /// The parameters that no argument has used up.
    pub left: Vec<Parameter>,
    pub game: Option<Name>,
    pub table: Option<FoundTable>,
    /// The last arguments, if they are the first words of a name that is not whole yet.
    unfinished: Option<(Operand, &'line [Token])>,
}

impl<'line> Cursor<'line> {
    pub fn progress<'words>(&self, request: &Request<'words>, verb: &Signature) -> Progress<'words> {
        let (scope, mut tokens) = (&self.scope, request.tokens);
        let mut progress =
            Progress { left: verb.parameters.to_vec(), game: request.game.clone(), table: None, unfinished: None };
        // A leading game and `-o` are offered apart, as they are for a game's commands.
        progress.left.retain(|parameter| parameter.operand != Operand::Output);
        progress.left.drain(..usize::from(verb.position_of(Operand::Game) == Some(0)));
        while let Some(token) = tokens.first() {
            let word = token.text().split_inclusive('=').next().unwrap_or_default();
            let game = scope.loaded.game_named(token.text());
            let has_word = |parameter: &Parameter| parameter.words.iter().any(|own| own.eq_ignore_ascii_case(word));
            let takes_it = |parameter: &Parameter| match parameter.operand {
                Operand::Words => false,
                Operand::Game => game.is_some(),
                Operand::Branch(branches) => branches.iter().any(|(own, _)| token.is(own)),
                _ => true,
            };
            let (named, mut words) = (progress.left.iter().position(has_word), Some(1));
            if let Some(index) = named.or_else(|| progress.left.iter().position(takes_it)) {
                let parameter = progress.left[index];
                let mut brought = if parameter.repeats { vec![parameter] } else { Vec::new() };
                match parameter.operand {
                    _ if named.is_some() => {}
                    Operand::Game => progress.game = game,
                    Operand::Branch(branches) => {
                        brought.extend(branches.iter().filter(|(own, _)| token.is(own)).flat_map(|(_, own)| *own))
                    }
                    Operand::Table => {
                        progress.table = scope.table(progress.game.as_ref(), tokens).ok();
                        words = progress.table.as_ref().map(|table| table.words);
                    }
                    Operand::Character => words = scope.leading_character(tokens).map(|(_, words)| words),
                    Operand::Declaration if self.is_sort(request, token) => brought.push(parameter),
                    Operand::Declaration => words = None,
                    _ => {}
                }
                progress.left.splice(index..=index, brought);
                progress.unfinished = words.is_none().then_some((parameter.operand, tokens));
                // A game that was left out cannot come after what follows it.
                if index > 0 && progress.left[index - 1].operand == Operand::Game {
                    progress.left.remove(index - 1);
                }
            }
            tokens = &tokens[words.unwrap_or(tokens.len())..];
        }
        progress
    }

    /// Whether the word narrows `show` to one sort of thing.
    fn is_sort(&self, request: &Request<'_>, token: &Token) -> bool {
        SORTS.iter().any(|sort| token.is(sort))
            || self.scope.rules_for(request).is_ok_and(|rules| rules.kinds.contains_key(&token.word().name))
    }

    pub fn operands(
        &self,
        offers: &mut Offers<'line>,
        request: &Request<'_>,
        verb: &Signature,
        surroundings: Option<&Surroundings<'_>>,
    ) {
        let progress = self.progress(request, verb);
        if let Some((operand, before)) = progress.unfinished {
            return self
                .spaced(offers, before, |offers| self.operand(offers, operand, request, &progress, surroundings));
        }
        // Nothing can come before a parameter that is needed.
        let reachable =
            progress.left.iter().position(|parameter| !parameter.is_optional).map_or(usize::MAX, |needed| needed + 1);
        for parameter in progress.left.iter().take(reachable) {
            offers.words(parameter.words.iter().copied());
            self.operand(offers, parameter.operand, request, &progress, surroundings);
        }
    }

    fn operand(
        &self,
        offers: &mut Offers<'line>,
        operand: Operand,
        request: &Request<'_>,
        progress: &Progress<'_>,
        surroundings: Option<&Surroundings<'_>>,
    ) {
        let (scope, game, setup) = (&self.scope, progress.game.as_ref(), &self.scope.state.setup);
        let rules = || scope.rules_for(request).ok();
        match operand {
            Operand::Game => offers.names(&scope.loaded.games()),
            Operand::Character => self.characters(offers, &[], game),
            Operand::Table => self.nearest_first(offers, game, |offers, rules| offers.names(rules.tables.keys())),
            Operand::Dice if request.tokens.is_empty() && self.word().len() > 1 => {
                self.operand(offers, Operand::Table, request, progress, surroundings);
            }
            Operand::Column => {
                offers.names(progress.table.iter().flat_map(|table| &table.rules.tables[table.index].columns))
            }
            Operand::Layer => offers.names(scope.loaded.packages.iter().map(|loaded| &loaded.package.name)),
            Operand::Alias => offers.names(setup.aliases.keys()),
            Operand::Campaign => {
                offers.characters(&surroundings.map_or(Vec::new(), |around| (around.campaigns)()), " ")
            }
            Operand::Path => surroundings.into_iter().for_each(|around| offers.paths(around.files)),
            Operand::Verb => {
                offers.words(scope.verbs.iter().map(|verb| verb.name));
                self.nearest_first(offers, game, |offers, rules| offers.names(rules.commands.keys()));
            }
            Operand::Collection => {
                offers.words(["games", "layers", "tables"].into_iter().filter(|_| game.is_none()));
                if let Some(rules) = rules() {
                    offers.words(COLLECTIONS);
                    offers.names(rules.kinds.keys());
                }
            }
            Operand::Declaration => self.nearest_first(offers, game, declarations),
            Operand::ChangedSetting => {
                offers
                    .names(rules().and_then(|rules| setup.settings.get(&rules.game)).iter().flat_map(|set| set.keys()));
                offers.words(setup.odds_budget.map(|_| crate::line::ODDS_BUDGET));
            }
            Operand::NewSheet if request.tokens.is_empty() => {
                offers.names(rules().iter().flat_map(|rules| rules.sheets.keys()))
            }
            Operand::SheetFields if request.tokens.is_empty() => {
                offers.words(["scene"]);
                self.characters(offers, &[], game);
            }
            Operand::Branch(branches) => offers.words(branches.iter().map(|(word, _)| *word)),
            _ => {}
        }
    }
}

fn declarations(offers: &mut Offers, rules: &Rulebook) {
    offers.names(rules.entries.iter().flat_map(|entries| entries.keys()));
    offers.names(rules.tables.keys().chain(rules.settings.fields.keys()));
    offers.names(rules.shapes().map(|(_, shape)| &shape.name));
    offers.names(rules.functions.iter().map(|definition| &definition.function.name.name));
}
