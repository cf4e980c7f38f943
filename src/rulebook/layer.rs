//! A game, homebrew or tables, as parsed from one rules file and the scripts that it names.

use std::path::Path;

use crate::diagnostic::{Name, Problem, RulesMistake, Source, Span};
use crate::syntax::Word;
use crate::syntax::rules::{Declaration, RulesFile, parse_file};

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
        Self { name: Self::name_of(Path::new(name)), purpose: purpose(&file, problems), files: vec![file] }
    }

    /// A game takes its own name, and anything else that of its file.
    pub fn from_files(path: &Path, file: RulesFile, scripts: Vec<RulesFile>, problems: &mut Vec<Problem>) -> Self {
        let purpose = purpose(&file, problems);
        let name = if let Purpose::Game(game) = &purpose { game.name.clone() } else { Self::name_of(path) };
        Self { name, purpose, files: [file].into_iter().chain(scripts).collect() }
    }

    pub fn name_of(path: &Path) -> Name {
        Name::new(&path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy())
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
            Problem::from(RulesMistake::SeveralGames).at(&second.span).helped("move the rest to a file of its own"),
        );
    }
    first
}
