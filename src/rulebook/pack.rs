//! What one path holds: a game, homebrew layers or tables, parsed with the scripts that they name.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use super::{Files, Stamp, read_text, storage_problem};
use crate::syntax::rules::{Declaration, RulesFile, parse_file, parse_tidy_file};
use crate::syntax::{Name, Problem, Result, Source, Span, Word};

static BUNDLED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/rulesets");

#[derive(Clone, Debug)]
pub struct Pack {
    pub name: Name,
    pub path: PathBuf,
    pub layers: Vec<Arc<Layer>>,
    /// Every file and folder that was read, as it was then.
    pub stamps: Vec<(PathBuf, Option<Stamp>)>,
    /// What a reader should know that is not a mistake.
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub struct Layer {
    pub name: Name,
    pub purpose: Purpose,
    pub files: Vec<RulesFile>,
}

#[derive(Clone, Debug)]
pub enum Purpose {
    Game(Word),
    Extends(Word),
    Tables,
}

/// Turns a file's text into the rules language if it is in another format, and may add notes.
type Converter = fn(&Path, String, &mut Vec<String>) -> Result<String>;

pub fn bundled_games() -> impl Iterator<Item = &'static str> {
    BUNDLED.dirs().filter_map(|folder| folder.path().to_str())
}

/// The name and text of each file of a bundled game.
pub fn bundled_files(game: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let files = BUNDLED.get_dir(game).into_iter().flat_map(Dir::files);
    files.filter_map(|file| Some((file.path().file_name()?.to_str()?, file.contents_utf8()?)))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn stem(path: &Path) -> Name {
    Name::new(&path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy())
}

/// Where a game keeps `test` blocks that need not be read in order to play.
fn holds_only_tests(path: &Path) -> bool {
    stem(path).key().ends_with("tests")
}

impl Layer {
    pub fn declarations(&self) -> impl Iterator<Item = &Declaration> {
        self.files.iter().flat_map(|file| &file.declarations)
    }

    pub fn game(&self) -> Option<&Name> {
        match &self.purpose {
            Purpose::Game(game) | Purpose::Extends(game) => Some(&game.name),
            Purpose::Tables => None,
        }
    }

    /// A layer of one file that names no script.
    pub fn from_text(name: &str, text: &str, problems: &mut Vec<Problem>) -> Self {
        let file = parse_file(&Span::whole(Source::new(Some(name), text)), problems);
        Self { name: stem(Path::new(name)), purpose: purpose(&file, problems), files: vec![file] }
    }
}

fn purpose(file: &RulesFile, problems: &mut Vec<Problem>) -> Purpose {
    let mut headings = file.declarations.iter().filter_map(|declaration| match declaration {
        Declaration::Game { name, .. } => Some(Purpose::Game(name.clone())),
        Declaration::Extends(name) => Some(Purpose::Extends(name.clone())),
        _ => None,
    });
    let first = headings.next().unwrap_or(Purpose::Tables);
    if let Some(Purpose::Game(second) | Purpose::Extends(second)) = headings.next() {
        problems.push(
            Problem::invalid("a file declares or extends one game")
                .at(&second.span)
                .helped("move the rest to a file of its own"),
        );
    }
    first
}

impl Pack {
    /// In order to play, its tests are left out and the end of each function is found by its layout.
    pub fn bundled(game: &str, is_checking: bool, problems: &mut Vec<Problem>) -> Self {
        let folder = Path::new(game);
        let paths = bundled_files(game)
            .map(|(name, _)| folder.join(name))
            .filter(|path| has_extension(path, "rules") && (is_checking || !holds_only_tests(path)));
        let mut read = |path: &Path| {
            let text = BUNDLED.get_file(path).and_then(|file| file.contents_utf8());
            text.map(str::to_owned).ok_or_else(|| storage_problem("read", path, &std::io::ErrorKind::NotFound.into()))
        };
        let layers =
            layers(paths.collect(), &mut read, if is_checking { parse_file } else { parse_tidy_file }, problems);
        Self { name: Name::new(game), path: folder.to_owned(), layers, stamps: Vec::new(), notes: Vec::new() }
    }

    /// Reads a file, or every rules file of a folder.
    pub fn read(files: &dyn Files, path: &Path, convert: Converter, problems: &mut Vec<Problem>) -> Result<Self> {
        let resolve = |path: &Path| files.resolve(path).map_err(|error| storage_problem("read", path, &error));
        let resolved = resolve(path)?;
        let mut pack = Self {
            name: stem(&resolved),
            stamps: vec![(resolved.clone(), files.stamp(&resolved))],
            path: resolved,
            layers: Vec::new(),
            notes: Vec::new(),
        };
        let (paths, folder) = match files.list(path).map_err(|error| storage_problem("read", path, &error))? {
            Some(paths) => {
                let is_hidden = |path: &Path| stem(path).as_str().starts_with('.');
                (
                    paths.into_iter().filter(|path| has_extension(path, "rules") && !is_hidden(path)).collect(),
                    pack.path.clone(),
                )
            }
            None => (vec![path.to_owned()], pack.path.parent().unwrap_or(&pack.path).to_owned()),
        };
        if paths.is_empty() {
            return Err(Problem::invalid(format!("the folder `{}` holds no .rules file", path.display()))
                .helped("name a table file of another format by itself"));
        }
        let mut read = |path: &Path| {
            let resolved = resolve(path)?;
            if !resolved.starts_with(&folder) {
                return Err(outside_folder());
            }
            pack.stamps.push((resolved.clone(), files.stamp(&resolved)));
            convert(path, read_text(files, path)?, &mut pack.notes)
        };
        pack.layers = layers(paths, &mut read, parse_file, problems);
        Ok(pack)
    }

    pub fn is_stale(&self, files: &dyn Files) -> bool {
        self.stamps.iter().any(|(path, stamp)| files.stamp(path) != *stamp)
    }
}

fn outside_folder() -> Problem {
    Problem::invalid("a rules file can name only .rhai scripts within its own folder")
}

/// Each file is a layer, except that a game's folder is one layer together.
fn layers(
    mut paths: Vec<PathBuf>,
    read: &mut dyn FnMut(&Path) -> Result<String>,
    parse: fn(&Span, &mut Vec<Problem>) -> RulesFile,
    problems: &mut Vec<Problem>,
) -> Vec<Arc<Layer>> {
    paths.sort();
    let mut parse = |path: &Path, problems: &mut Vec<Problem>| {
        Ok::<_, Problem>(parse(&Span::whole(Source::new(Some(&path.to_string_lossy()), &read(path)?)), problems))
    };
    let mut layers: Vec<Layer> = Vec::new();
    for path in paths {
        let Ok(file) = parse(&path, problems).map_err(|problem| problems.push(problem)) else { continue };
        let mut files = Vec::new();
        let mut named = Vec::new();
        for declaration in &file.declarations {
            let Declaration::Script(script) = declaration else { continue };
            let relative = Path::new(script.as_str());
            let script_file = if named.contains(&relative) {
                Err(Problem::invalid("this script is named twice"))
            } else if has_extension(relative, "rhai")
                && relative.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
            {
                parse(&path.with_file_name(relative), problems).and_then(only_functions)
            } else {
                Err(outside_folder())
            };
            named.push(relative);
            files.extend(script_file.map_err(|problem| problems.push(problem.at(&script.span))));
        }
        let purpose = purpose(&file, problems);
        files.insert(0, file);
        layers.push(Layer {
            name: if let Purpose::Game(game) = &purpose { game.name.clone() } else { stem(&path) },
            purpose,
            files,
        });
    }
    let is_game = |layer: &Layer| matches!(layer.purpose, Purpose::Game(_));
    layers.sort_by_key(|layer| !is_game(layer));
    if layers.iter().filter(|layer| is_game(layer)).count() == 1 {
        let parts: Vec<_> = layers
            .extract_if(.., |layer| matches!(layer.purpose, Purpose::Tables))
            .flat_map(|layer| layer.files)
            .collect();
        layers[0].files.extend(parts);
    }
    layers.into_iter().map(Arc::new).collect()
}

fn only_functions(file: RulesFile) -> Result<RulesFile> {
    if file.declarations.iter().all(|declaration| matches!(declaration, Declaration::Function(_))) {
        return Ok(file);
    }
    Err(Problem::invalid("a script holds only functions").helped("move its other declarations to a .rules file"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bundled_game_is_tidy() {
        let functions = |game: &str, is_checking: bool| -> Vec<(String, usize)> {
            let pack = Pack::bundled(game, is_checking, &mut Vec::new());
            let function = |declaration: &Declaration| {
                let Declaration::Function(function) = declaration else { return None };
                Some((function.span.text().to_owned(), function.body.start))
            };
            pack.layers.iter().flat_map(|layer| layer.declarations()).filter_map(function).collect()
        };
        for game in bundled_games() {
            assert!(functions(game, true).len() > 20);
            assert_eq!(functions(game, false), functions(game, true), "{game}");
        }
    }
}
