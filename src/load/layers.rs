//! Parses rules files with the scripts that they name, wherever their text comes from.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Problem, Result, RulesMistake, Source, Span};
use crate::rulebook::{Layer, Purpose};
use crate::syntax::rules::{Declaration, RulesFile};

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

pub(super) fn outside_folder() -> Problem {
    Problem::from(RulesMistake::ScriptOutsideFolder)
}

/// Each file is a layer, except that a game's folder is one layer together.
pub(super) fn parse_layers(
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
                Err(Problem::from(RulesMistake::ScriptNamedTwice))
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
        layers.push(Layer::from_files(&path, file, files, problems));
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
    Err(Problem::from(RulesMistake::DeclarationInScript).helped("move its other declarations to a .rules file"))
}
