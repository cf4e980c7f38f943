//! What one path holds: a game, homebrew layers or tables.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::convert::as_rules;
use super::layers::{has_extension, outside_folder, parse_layers};
use crate::campaign::Texts;
use crate::diagnostic::{Limit, Name, Problem, Result, RulesMistake};
use crate::rulebook::{Files, Layer, Stamp, read_text, storage_problem};
use crate::syntax::rules::parse_file;

#[derive(Clone, Debug)]
pub struct Package {
    pub name: Name,
    pub path: PathBuf,
    /// None, if nothing that works has ever been read from the path.
    pub layers: Vec<Arc<Layer>>,
    /// What the layers were parsed from.
    pub texts: Arc<Texts>,
    /// Every file and folder to watch, as it was last seen.
    pub stamps: Vec<(PathBuf, Option<Stamp>)>,
    /// What a reader should know that is not a mistake.
    pub notes: Vec<String>,
}

/// The name of a file among a package's texts, which is the same on every system.
fn name_within(folder: &Path, path: &Path) -> String {
    let parts = path.strip_prefix(folder).unwrap_or(path).components().filter(|part| *part != Component::CurDir);
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

impl Package {
    pub(super) fn empty(path: &Path) -> Self {
        let (layers, texts, stamps, notes) = Default::default();
        Self { name: Layer::name_of(path), path: path.to_owned(), layers, texts, stamps, notes }
    }

    /// Reads a file, or every rules file of a folder.
    pub fn read(files: &dyn Files, path: &Path) -> Result<Self> {
        let mut problems = Vec::new();
        let package = Self::read_leniently(files, path, &mut problems)?;
        Problem::gather(problems).map(|()| package)
    }

    /// The same, where what is wrong inside a file goes to `problems`.
    pub fn read_leniently(files: &dyn Files, path: &Path, problems: &mut Vec<Problem>) -> Result<Self> {
        let resolve = |path: &Path| files.resolve(path).map_err(|error| storage_problem("read", path, &error));
        let mut package = Self::empty(&resolve(path)?);
        package.stamps.push((package.path.clone(), files.stamp(&package.path)));
        let listed = files.list(path).map_err(|error| storage_problem("read", path, &error))?;
        let [folder, resolved_folder] =
            [path, &package.path].map(|path| path.parent().filter(|_| listed.is_none()).unwrap_or(path).to_owned());
        let is_rules = |path: &PathBuf| has_extension(path, "rules") && !Layer::name_of(path).as_str().starts_with('.');
        let paths = listed.map_or_else(|| vec![path.to_owned()], |paths| paths.into_iter().filter(is_rules).collect());
        if paths.is_empty() {
            return Err(Problem::from(RulesMistake::EmptyFolder { folder: path.display().to_string() })
                .helped("name a table file of another format by itself"));
        }
        let mut texts = Texts::new();
        let mut read = |path: &Path| {
            let resolved = resolve(path)?;
            if !resolved.starts_with(&resolved_folder) {
                return Err(outside_folder());
            }
            package.stamps.push((resolved.clone(), files.stamp(&resolved)));
            let text = read_text(files, path)?;
            let rules = as_rules(path, &text, &mut package.notes);
            texts.insert(name_within(&folder, path), text);
            rules
        };
        package.layers = parse_layers(paths, &mut read, parse_file, problems);
        Ok(Self { texts: Arc::new(texts), ..package })
    }

    /// Parses the texts that were once read from `path`.
    pub(super) fn from_texts(path: &Path, texts: &Arc<Texts>) -> Result<Self> {
        let paths = texts.keys().map(PathBuf::from).filter(|path| texts.len() == 1 || !has_extension(path, "rhai"));
        let mut read = |path: &Path| {
            let text = texts.get(&name_within(Path::new(""), path));
            let text = text.ok_or_else(|| storage_problem("read", path, &std::io::ErrorKind::NotFound.into()))?;
            Limit::FileSize.allow(text.len())?;
            as_rules(path, text, &mut Vec::new())
        };
        let mut problems = Vec::new();
        let layers = parse_layers(paths.collect(), &mut read, parse_file, &mut problems);
        Problem::gather(problems).map(|()| Self { layers, texts: texts.clone(), ..Self::empty(path) })
    }

    /// Rules that are in no file.
    pub fn from_text(name: &str, text: &str) -> Result<Self> {
        Limit::FileSize.allow(text.len())?;
        let mut problems = Vec::new();
        let layers = vec![Arc::new(Layer::from_text(name, text, &mut problems))];
        Problem::gather(problems).map(|()| Self { layers, ..Self::empty(Path::new(name)) })
    }

    pub(super) fn is_stale(&self, files: &dyn Files) -> bool {
        self.stamps.iter().any(|(path, stamp)| files.stamp(path) != *stamp)
    }

    /// Whether its file or folder was there when last looked for.
    pub fn is_on_disk(&self) -> bool {
        self.stamps.iter().any(|(path, stamp)| *path == self.path && stamp.is_some())
    }
}
