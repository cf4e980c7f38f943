//! The games and layers that are loaded, and the rulebooks built from them when first needed.
//! A shelf never changes: loading makes another, so a failed line can go back to the old one.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use crate::compile::Program;
use crate::import;
use crate::rulebook::{Checker, Files, Layer, Pack, Purpose, Rulebook, bundled_games};
use crate::state::Setup;
use crate::syntax::command::Token;
use crate::syntax::rules::Declaration;
use crate::syntax::{Name, NameMap, Problem, Result, listed};

#[derive(Default)]
pub(super) struct Shelf {
    pub slots: Vec<Slot>,
    /// What `set` has changed, which goes over every layer.
    pub settings: BTreeMap<Name, BTreeMap<Name, String>>,
    built: RefCell<NameMap<Arc<Program>>>,
}

#[derive(Clone)]
pub(super) struct Slot {
    pub pack: Arc<Pack>,
    /// Whether `load` put it here, so that it belongs to the state.
    pub is_saved: bool,
}

/// The name of the layer that `set` makes.
pub(super) const SET_LAYER: &str = "set";

/// Tables that belong to no game are the rulebook of this one.
pub(super) fn loose_tables() -> Name {
    Name::new("")
}

/// Reads a path, converting other tools' tables. What is wrong inside it goes to `problems`.
pub(super) fn read_pack_leniently(files: &dyn Files, path: &Path, problems: &mut Vec<Problem>) -> Result<Pack> {
    let convert = |path: &Path, text: String, notes: &mut Vec<String>| {
        if !import::understands(&path.to_string_lossy()) || declares_game(&text) {
            return Ok(text);
        }
        let imported = super::verbs::convert(path, &text)?;
        notes.extend(imported.notes.iter().map(|note| format!("{}: {note}", path.display())));
        Ok(imported.rules)
    };
    Pack::read(files, path, convert, problems)
}

/// Notepad saves `swamp.rules` as `swamp.rules.txt`, and it is no less a rules file for that.
fn declares_game(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', '`']));
    lines
        .next()
        .is_some_and(|first| first.to_lowercase().starts_with("extends ") && first.split_whitespace().count() == 2)
}

pub(super) fn read_pack(files: &dyn Files, path: &Path) -> Result<Pack> {
    let mut problems = Vec::new();
    let pack = read_pack_leniently(files, path, &mut problems)?;
    Problem::gather(problems).map(|()| pack)
}

pub(super) fn pack_of_text(name: &str, text: &str) -> Result<Pack> {
    crate::syntax::Limit::FileSize.allow(text.len())?;
    let mut problems = Vec::new();
    let layer = Layer::from_text(name, text, &mut problems);
    let pack = Pack {
        name: layer.name.clone(),
        path: name.into(),
        layers: vec![Arc::new(layer)],
        stamps: Vec::new(),
        notes: Vec::new(),
    };
    Problem::gather(problems).map(|()| pack)
}

/// A bundled game is parsed once for the whole process.
fn bundled(game: &str, problems: &mut Vec<Problem>) -> Vec<Arc<Layer>> {
    static PARSED: Mutex<BTreeMap<String, Vec<Arc<Layer>>>> = Mutex::new(BTreeMap::new());
    let mut parsed = PARSED.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    parsed.entry(game.to_owned()).or_insert_with(|| Pack::bundled(game, false, problems).layers).clone()
}

impl Shelf {
    pub fn new(slots: Vec<Slot>, settings: BTreeMap<Name, BTreeMap<Name, String>>) -> Rc<Self> {
        Rc::new(Self { slots, settings, built: RefCell::default() })
    }

    pub fn layers(&self) -> impl DoubleEndedIterator<Item = &Arc<Layer>> {
        self.slots.iter().flat_map(|slot| &slot.pack.layers)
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
        match instead.and_then(|token| Some((token, crate::syntax::nearest(token.text(), &games)?))) {
            Some((token, _)) => Problem::unknown("game", token.text(), &games).at(&token.span),
            None => Problem::invalid(format!("`{verb}` needs a game"))
                .helped(format!("write `{verb} GAME …` with {}, or `use GAME` first", listed(&games, "or"))),
        }
    }

    pub fn rules(&self, game: &Name) -> Result<Arc<Rulebook>> {
        self.program(game).map(|program| program.rules.clone())
    }

    pub fn program(&self, game: &Name) -> Result<Arc<Program>> {
        if let Some(rules) = self.built.borrow().get(game) {
            return Ok(rules.clone());
        }
        let mut problems = Vec::new();
        let rules = self.build(game, &mut problems)?;
        Problem::gather(problems)?;
        self.built.borrow_mut().insert(game.clone(), rules.clone());
        Ok(rules)
    }

    fn build(&self, game: &Name, problems: &mut Vec<Problem>) -> Result<Arc<Program>> {
        let own = self.layers().rfind(|layer| matches!(&layer.purpose, Purpose::Game(name) if name.name == *game));
        let mut layers = match (own, bundled_games().find(|name| game.matches(name))) {
            _ if *game == loose_tables() => Vec::new(),
            (Some(layer), _) => vec![layer.clone()],
            (None, Some(name)) => bundled(name, problems),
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

    /// The shelf with `pack` added, or in the place of an earlier load of the same path.
    pub fn with_unchecked(&self, pack: Arc<Pack>, is_saved: bool) -> Rc<Self> {
        let mut slots = self.slots.clone();
        match slots.iter_mut().find(|slot| slot.pack.path == pack.path) {
            Some(slot) => *slot = Slot { pack, is_saved: is_saved || slot.is_saved },
            None => slots.push(Slot { pack, is_saved }),
        }
        Self::new(slots, self.settings.clone())
    }

    /// The same for several packs, if the games that they touch then have no mistakes.
    pub fn with(self: &Rc<Self>, packs: impl IntoIterator<Item = Pack>, is_saved: bool) -> Result<Rc<Self>> {
        let packs: Vec<_> = packs.into_iter().map(Arc::new).collect();
        let shelf = packs.iter().fold(self.clone(), |shelf, pack| shelf.with_unchecked(pack.clone(), is_saved));
        Problem::gather(shelf.problems_with(packs.iter().flat_map(|pack| &pack.layers))).map(|()| shelf)
    }

    pub fn saved_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.slots.iter().filter(|slot| slot.is_saved).map(|slot| &slot.pack.path)
    }

    /// The shelf that `setup` asks for, with each file read again if it has changed. A file that
    /// has gone wrong is reported once, and its last good rules stay.
    pub fn refreshed(self: &Rc<Self>, setup: &Setup, files: &dyn Files, notices: &mut Vec<Problem>) -> Rc<Self> {
        let mut shelf = self.clone();
        if !self.saved_paths().eq(&setup.layers) || self.settings != setup.settings {
            let known =
                |path: &PathBuf| self.slots.iter().find(|slot| slot.pack.path == *path).map(|slot| slot.pack.clone());
            let saved = setup.layers.iter().map(|path| Slot {
                pack: known(path).unwrap_or_else(|| Arc::new(read_saved(files, path, notices))),
                is_saved: true,
            });
            let mut slots: Vec<Slot> = saved.collect();
            slots.extend(
                self.slots.iter().filter(|slot| !slot.is_saved && !setup.layers.contains(&slot.pack.path)).cloned(),
            );
            shelf = Self::new(slots, setup.settings.clone());
        }
        for Slot { pack, is_saved } in
            shelf.slots.iter().filter(|slot| slot.pack.is_stale(files)).cloned().collect::<Vec<_>>()
        {
            let mut problems = Vec::new();
            let read = read_pack_leniently(files, &pack.path, &mut problems);
            // Both the old files and any newly named are watched, whichever gets mended.
            let watched = pack
                .stamps
                .iter()
                .chain(read.iter().flat_map(|read| &read.stamps))
                .map(|(path, _)| (path.clone(), files.stamp(path)));
            let stamps: BTreeMap<_, _> = watched.collect();
            shelf = read
                .and_then(|read| Problem::gather(problems).and_then(|()| shelf.with([read], is_saved)))
                .unwrap_or_else(|problem| {
                    notices.extend([problem, Problem::invalid(format!("`{}` stays as it last worked", pack.name))]);
                    shelf.with_unchecked(
                        Arc::new(Pack { stamps: stamps.into_iter().collect(), ..(*pack).clone() }),
                        is_saved,
                    )
                });
        }
        shelf
    }
}

/// A layer that the state names. If it cannot be read it stays as an empty one, which is watched.
fn read_saved(files: &dyn Files, path: &Path, notices: &mut Vec<Problem>) -> Pack {
    let pack = read_pack(files, path).unwrap_or_else(|problem| {
        let name = Name::new(&path.file_stem().unwrap_or_default().to_string_lossy());
        notices.extend([
            problem,
            Problem::invalid(format!("playing without `{name}` until it can be read"))
                .helped(format!("`unload {}` forgets it", name.typed())),
        ]);
        Pack {
            name,
            path: path.to_owned(),
            layers: Vec::new(),
            stamps: vec![(path.to_owned(), files.stamp(path))],
            notes: Vec::new(),
        }
    });
    Pack { path: path.to_owned(), ..pack }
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
