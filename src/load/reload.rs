//! Keeps the loaded rules up to date. A file wins while it is there and sound, and otherwise the
//! last text that worked is played.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Loaded, LoadedRules, Package};
use crate::campaign::{LayerCopies, LayerCopy};
use crate::diagnostic::{Notice, Problem, Result};
use crate::rulebook::{Files, Stamp};
use crate::state::Setup;

/// A package that has been read again, and is yet to be checked.
struct Reread {
    earlier: Arc<Package>,
    read: Result<Package>,
    /// Both the old files and any newly named are watched, whichever gets mended.
    stamps: BTreeMap<PathBuf, Option<Stamp>>,
}

impl Reread {
    fn new(earlier: Arc<Package>, files: &dyn Files) -> Self {
        let mut problems = Vec::new();
        let read = Package::read_leniently(files, &earlier.path, &mut problems);
        let watched = earlier.stamps.iter().map(|(path, _)| path).chain([&earlier.path]);
        let mut stamps: BTreeMap<_, _> = watched.map(|path| (path.clone(), files.stamp(path))).collect();
        stamps.extend(read.iter().flat_map(|read| read.stamps.clone()));
        let read =
            read.and_then(|read| Problem::gather(problems).map(|()| Package { path: earlier.path.clone(), ..read }));
        Self { earlier, read, stamps }
    }

    /// Another terminal may have seen a later text work than this one has.
    fn last_working(&self, copy: Option<&LayerCopy>, notices: &mut Vec<Problem>) -> Arc<Package> {
        let package = match copy.filter(|copy| copy.files != self.earlier.texts) {
            Some(copy) => from_copy(&self.earlier.path, copy, notices),
            None => (*self.earlier).clone(),
        };
        Arc::new(Package { stamps: self.stamps.clone().into_iter().collect(), ..package })
    }
}

fn from_copy(path: &Path, copy: &LayerCopy, notices: &mut Vec<Problem>) -> Package {
    let package = Package::from_texts(path, &copy.files).unwrap_or_else(|problem| {
        notices.push(problem);
        Package { texts: copy.files.clone(), ..Package::empty(path) }
    });
    notices.extend((copy.is_detached && package.layers.is_empty()).then(|| fallen_back(&package)));
    package
}

fn fallen_back(package: &Package) -> Problem {
    let name = &package.name;
    if package.layers.is_empty() {
        return Problem::from(Notice::LayerMissing { name: name.to_string() })
            .helped(format!("`load` its file from where it is now, or `unload {}` to forget it", name.typed()));
    }
    Problem::from(Notice::LayerKept { name: name.to_string() })
}

impl LoadedRules {
    /// The rules that `setup` asks for, with each file read again if it has changed. A file that
    /// has gone wrong is reported once.
    pub fn refreshed(
        self: &Arc<Self>,
        setup: &Setup,
        copies: &LayerCopies,
        files: &dyn Files,
        notices: &mut Vec<Problem>,
    ) -> Arc<Self> {
        // A restore can bring another text under a name that is loaded already.
        let is_current = |package: &Package| {
            copies.get(&package.path).is_none_or(|copy| !copy.is_detached || copy.files == package.texts)
        };
        let (mut rules, mut changed) = (self.clone(), Vec::new());
        let is_as_set_up = self.saved().map(|package| &package.path).eq(&setup.layers) && self.saved().all(is_current);
        if !is_as_set_up || self.settings != setup.settings {
            let saved = setup.layers.iter().map(|path| {
                let known =
                    self.packages.iter().find(|loaded| loaded.package.path == *path && is_current(&loaded.package));
                let package = known.map(|loaded| loaded.package.clone());
                let package =
                    package.unwrap_or_else(|| read_saved(path, copies.get(path), files, &mut changed, notices));
                Loaded { package, is_saved: true }
            });
            let others =
                self.packages.iter().filter(|loaded| !loaded.is_saved && !setup.layers.contains(&loaded.package.path));
            rules = Self::new(saved.chain(others.cloned()).collect(), setup.settings.clone());
        }
        let stale = rules.packages.iter().filter(|loaded| loaded.package.is_stale(files));
        changed.extend(stale.map(|loaded| Reread::new(loaded.package.clone(), files)));
        // Files that were changed together may work only together.
        let together = changed.iter().map(|reread| reread.read.clone().ok()).collect::<Option<Vec<_>>>();
        if let Some(Ok(rules)) = together.filter(|read| read.len() > 1).map(|read| rules.with(read, false)) {
            return rules;
        }
        for reread in changed {
            rules = reread.read.clone().and_then(|read| rules.with([read], false)).unwrap_or_else(|problem| {
                let package = reread.last_working(copies.get(&reread.earlier.path), notices);
                notices.extend([problem, fallen_back(&package)]);
                rules.with_unchecked(package, false)
            });
        }
        rules
    }
}

/// A layer that the campaign names. A file that is not as it last worked goes to `changed`.
fn read_saved(
    path: &Path,
    copy: Option<&LayerCopy>,
    files: &dyn Files,
    changed: &mut Vec<Reread>,
    notices: &mut Vec<Problem>,
) -> Arc<Package> {
    if let Some(copy) = copy.filter(|copy| copy.is_detached) {
        return Arc::new(from_copy(path, copy, notices));
    }
    let mut reread = Reread::new(Arc::new(Package::empty(path)), files);
    if let (Ok(read), Some(copy)) = (&reread.read, copy)
        && read.texts == copy.files
    {
        return Arc::new(Package { texts: copy.files.clone(), ..read.clone() });
    }
    let package = reread.last_working(copy, notices);
    // A campaign that has moved to another computer needs no warning at every start.
    if package.is_on_disk() || package.layers.is_empty() {
        reread.earlier = package.clone();
        changed.push(reread);
    }
    package
}
