//! The games that are built into the program.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use include_dir::{Dir, include_dir};

use super::Package;
use super::layers::{has_extension, parse_layers};
use crate::diagnostic::Problem;
use crate::rulebook::{Layer, storage_problem};
use crate::syntax::rules::{parse_file, parse_tidy_file};

static BUNDLED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/rulesets");

pub fn bundled_games() -> impl Iterator<Item = &'static str> {
    BUNDLED.dirs().filter_map(|folder| folder.path().to_str())
}

/// The name and text of each file of a bundled game.
pub fn bundled_files(game: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let files = BUNDLED.get_dir(game).into_iter().flat_map(Dir::files);
    files.filter_map(|file| Some((file.path().file_name()?.to_str()?, file.contents_utf8()?)))
}

/// Where a game keeps `test` blocks that need not be read in order to play.
fn holds_only_tests(path: &Path) -> bool {
    Layer::name_of(path).key().ends_with("tests")
}

/// A bundled game is parsed once for the whole process.
pub(super) fn bundled_layers(game: &str, problems: &mut Vec<Problem>) -> Vec<Arc<Layer>> {
    static PARSED: Mutex<BTreeMap<String, Vec<Arc<Layer>>>> = Mutex::new(BTreeMap::new());
    let mut parsed = PARSED.lock().unwrap_or_else(PoisonError::into_inner);
    parsed.entry(game.to_owned()).or_insert_with(|| bundled_package(game, false, problems).layers).clone()
}

/// In order to play, its tests are left out and the end of each function is found by its layout.
pub fn bundled_package(game: &str, is_checking: bool, problems: &mut Vec<Problem>) -> Package {
    let folder = Path::new(game);
    let paths = bundled_files(game)
        .map(|(name, _)| folder.join(name))
        .filter(|path| has_extension(path, "rules") && (is_checking || !holds_only_tests(path)));
    let mut read = |path: &Path| {
        let text = BUNDLED.get_file(path).and_then(|file| file.contents_utf8());
        text.map(str::to_owned).ok_or_else(|| storage_problem("read", path, &std::io::ErrorKind::NotFound.into()))
    };
    let parse = if is_checking { parse_file } else { parse_tidy_file };
    Package { layers: parse_layers(paths.collect(), &mut read, parse, problems), ..Package::empty(folder) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::rules::Declaration;

    #[test]
    fn every_bundled_game_is_tidy() {
        let functions = |game: &str, is_checking: bool| -> Vec<(String, usize)> {
            let package = bundled_package(game, is_checking, &mut Vec::new());
            let function = |declaration: &Declaration| {
                let Declaration::Function(function) = declaration else { return None };
                Some((function.span.text().to_owned(), function.body.start))
            };
            package.layers.iter().flat_map(|layer| layer.declarations()).filter_map(function).collect()
        };
        for game in bundled_games() {
            assert!(functions(game, true).len() > 20);
            assert_eq!(functions(game, false), functions(game, true), "{game}");
        }
    }
}
