//! The games and layers that are loaded, and the rulebooks built from them when first needed.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::bundled::bundled_layers;
use super::{Package, bundled_games};
use crate::compile::Program;
use crate::diagnostic::{LineMistake, Name, NameMap, Problem, Result, listed};
use crate::rulebook::{Checker, Layer, Purpose, Rulebook};
use crate::syntax::command::Token;
use crate::syntax::rules::Declaration;

/// It never changes: loading makes another, so a failed line can go back to the old one.
#[derive(Default)]
pub struct LoadedRules {
    pub packages: Vec<Loaded>,
    /// What `set` has changed, which goes over every layer.
    pub settings: BTreeMap<Name, BTreeMap<Name, String>>,
    /// Rules that are broken are remembered too, so that they are not built again for every key typed.
    built: Mutex<NameMap<Result<Arc<Program>>>>,
}

#[derive(Clone)]
pub struct Loaded {
    pub package: Arc<Package>,
    /// Whether `load` put it here, so that it belongs to the campaign.
    pub is_saved: bool,
}

/// The name of the layer that `set` makes.
pub const SET_LAYER: &str = "set";

/// Tables that belong to no game are the rulebook of this one.
pub fn loose_tables() -> Name {
    Name::new("")
}

impl LoadedRules {
    pub fn new(packages: Vec<Loaded>, settings: BTreeMap<Name, BTreeMap<Name, String>>) -> Arc<Self> {
        Arc::new(Self { packages, settings, built: Mutex::default() })
    }

    pub fn layers(&self) -> impl DoubleEndedIterator<Item = &Arc<Layer>> {
        self.packages.iter().flat_map(|loaded| &loaded.package.layers)
    }

    fn loaded_games(&self) -> impl Iterator<Item = &Name> {
        self.layers().filter_map(|layer| if let Purpose::Game(game) = &layer.purpose { Some(&game.name) } else { None })
    }

    pub fn games(&self) -> Vec<Name> {
        let games: NameMap<()> =
            bundled_games().map(Name::new).chain(self.loaded_games().cloned()).map(|game| (game, ())).collect();
        games.into_keys().collect()
    }

    pub fn game_named(&self, word: &str) -> Option<Name> {
        if !word.starts_with(char::is_alphabetic) {
            return None;
        }
        let key = Name::key_of(word);
        bundled_games()
            .find(|game| *game == key)
            .map(Name::new)
            .or_else(|| self.loaded_games().find(|game| game.key() == key).cloned())
    }

    pub fn no_game(&self, verb: &str, instead: Option<&Token>) -> Problem {
        let games = self.games();
        match instead.and_then(|token| Some((token, crate::diagnostic::nearest(token.text(), &games)?))) {
            Some((token, _)) => Problem::unknown("game", token.text(), &games).at(&token.span),
            None => Problem::from(LineMistake::NoGame { verb: verb.to_string() })
                .helped(format!("write `{verb} GAME …` with {}, or `use GAME` first", listed(&games, "or"))),
        }
    }

    pub fn rules(&self, game: &Name) -> Result<Arc<Rulebook>> {
        self.program(game).map(|program| program.rules.clone())
    }

    pub fn program(&self, game: &Name) -> Result<Arc<Program>> {
        if let Some(built) = self.built().get(game) {
            return built.clone();
        }
        let mut problems = Vec::new();
        let program = self.build(game, &mut problems)?;
        let built = Problem::gather(problems).map(|()| program);
        self.built().insert(game.clone(), built.clone());
        built
    }

    fn built(&self) -> MutexGuard<'_, NameMap<Result<Arc<Program>>>> {
        self.built.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn build(&self, game: &Name, problems: &mut Vec<Problem>) -> Result<Arc<Program>> {
        let own = self.layers().rfind(|layer| matches!(&layer.purpose, Purpose::Game(name) if name.name == *game));
        let mut layers = match (own, bundled_games().find(|name| game.matches(name))) {
            _ if *game == loose_tables() => Vec::new(),
            (Some(layer), _) => vec![layer.clone()],
            (None, Some(name)) => bundled_layers(name, problems),
            (None, None) => return Err(Problem::unknown("game", game.as_str(), self.games())),
        };
        let applies = |layer: &&Arc<Layer>| {
            !matches!(layer.purpose, Purpose::Game(_))
                && layer.game().map_or(*game == loose_tables(), |own| own == game)
        };
        layers.extend(self.layers().filter(applies).cloned());
        let is_only_bundled = own.is_none() && layers.len() <= 1 && *game != loose_tables();
        let game = layers.first().and_then(|layer| layer.game()).unwrap_or(game).clone();
        let mut rules = Rulebook::build(&game, &layers, problems);
        if let Some(settings) = self.settings.get(&game).filter(|_| problems.is_empty()) {
            layers.push(Arc::new(setting_layer(&rules, settings)));
            rules = Rulebook::build(&game, &layers, problems);
        }
        let program = Program::new(rules);
        // The test suite checks each bundled game, so no player has to wait for that.
        if !is_only_bundled {
            problems.extend(program.check());
        }
        Ok(program)
    }

    /// What is wrong with each game that `layers` touch.
    pub fn problems_with<'layers>(&self, layers: impl IntoIterator<Item = &'layers Arc<Layer>>) -> Vec<Problem> {
        let mut games = NameMap::default();
        for layer in layers {
            games.entry(layer.game().cloned().unwrap_or_else(loose_tables)).or_insert(&layer.purpose);
        }
        let check = |(game, purpose): (Name, &Purpose)| match (self.rules(&game), purpose) {
            (Err(problem), Purpose::Extends(name)) => Some(problem.at(&name.span)),
            (built, _) => built.err(),
        };
        games.into_iter().filter_map(check).collect()
    }

    /// The rules with `package` added, or in the place of an earlier load of the same path. A saved
    /// one also takes the place of one of its name whose file is gone.
    pub fn with_unchecked(&self, package: Arc<Package>, is_saved: bool) -> Arc<Self> {
        let mut packages = self.packages.clone();
        let is_lost_twin =
            |loaded: &Loaded| loaded.is_saved && loaded.package.name == package.name && !loaded.package.is_on_disk();
        let earlier = packages.iter().position(|loaded| loaded.package.path == package.path);
        match earlier.or_else(|| packages.iter().position(is_lost_twin).filter(|_| is_saved)) {
            Some(index) => packages[index] = Loaded { package, is_saved: is_saved || packages[index].is_saved },
            None => packages.push(Loaded { package, is_saved }),
        }
        Self::new(packages, self.settings.clone())
    }

    /// The same for several packages, if the games that they touch then have no mistakes.
    pub fn with(self: &Arc<Self>, packages: impl IntoIterator<Item = Package>, is_saved: bool) -> Result<Arc<Self>> {
        let packages: Vec<_> = packages.into_iter().map(Arc::new).collect();
        let rules =
            packages.iter().fold(self.clone(), |rules, package| rules.with_unchecked(package.clone(), is_saved));
        Problem::gather(rules.problems_with(packages.iter().flat_map(|package| &package.layers))).map(|()| rules)
    }

    pub fn saved(&self) -> impl Iterator<Item = &Package> {
        self.packages.iter().filter(|loaded| loaded.is_saved).map(|loaded| &*loaded.package)
    }

    /// The same rules, apart from any campaign and deaf to changes in their files.
    pub fn frozen(&self) -> Arc<Self> {
        let frozen = |loaded: &Loaded| Loaded {
            package: Arc::new(Package { stamps: Vec::new(), ..(*loaded.package).clone() }),
            is_saved: false,
        };
        let built = Mutex::new(self.built().clone());
        Arc::new(Self { packages: self.packages.iter().map(frozen).collect(), settings: self.settings.clone(), built })
    }
}

/// The settings that still fit the rules, as a layer.
fn setting_layer(rules: &Rulebook, settings: &BTreeMap<Name, String>) -> Layer {
    let lines: String = settings.iter().map(|(name, value)| format!("set {name} = {value}\n")).collect();
    let mut layer = Layer::from_text(SET_LAYER, &format!("extends {}\n{lines}", rules.game), &mut Vec::new());
    layer.files[0].declarations.retain(|declaration| {
        let Declaration::Set(name, value) = declaration else { return false };
        rules
            .settings
            .fields
            .get(&name.name)
            .is_some_and(|setting| Checker::without_sheets(rules).read(&setting.declared, value).is_ok())
    });
    layer
}
