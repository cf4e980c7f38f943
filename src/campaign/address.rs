//! Which file a campaign's name stands for.

use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::Listed;
use crate::diagnostic::{CampaignMistake, Name, Problem, Result, printable};
use crate::rulebook::{is_device_name, storage_problem};

const EXTENSION: &str = "db";
const LONGEST_NAME: usize = 50;

pub struct Address {
    pub(super) folder: PathBuf,
    pub(super) name: Name,
}

/// One of the files that SQLite keeps beside a database, such as `-wal`.
pub(super) fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(ending);
    path.into()
}

impl Address {
    /// A name has no dots, slashes or colons, so that it cannot lead out of the folder.
    pub fn new(folder: PathBuf, name: &str) -> Result<Self> {
        let is_allowed =
            |character: char| !character.is_ascii() || character.is_ascii_alphanumeric() || " -_'".contains(character);
        let is_plain = name.chars().all(is_allowed) && printable(name) == name;
        if !is_plain || !name.contains(char::is_alphanumeric) || name.chars().count() > LONGEST_NAME {
            return Err(Problem::from(CampaignMistake::BadName { name: printable(name).to_string() })
                .helped(format!("use up to {LONGEST_NAME} letters, digits, spaces, `-` and `_`")));
        }
        Ok(Self { folder: std::path::absolute(&folder).unwrap_or(folder), name: Name::new(name.trim()) })
    }

    /// Where a new campaign of this name goes.
    pub(super) fn path(&self) -> PathBuf {
        // An underscore counts for nothing in a name, and keeps Windows from taking the file for a device.
        let mark = if is_device_name(self.name.as_str()) { "_" } else { "" };
        self.folder.join(format!("{}{mark}.{EXTENSION}", self.name))
    }

    /// The campaign's file, however its name was spelled when it was started.
    pub(super) fn find(&self) -> Result<Option<PathBuf>> {
        let path = self.path();
        if path.exists() {
            return Ok(Some(path));
        }
        Ok(self.files()?.into_iter().find(|(name, _)| *name == self.name).map(|(_, path)| path))
    }

    fn files(&self) -> Result<Vec<(Name, PathBuf)>> {
        let entries = match self.folder.read_dir() {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(Vec::new());
            }
            entries => entries.map_err(|error| storage_problem("read", &self.folder, &error))?,
        };
        let paths = entries.flatten().map(|entry| entry.path());
        let named = |path: PathBuf| {
            let stem = path.file_stem()?.to_str()?;
            Some((Name::new(stem.strip_suffix('_').filter(|name| is_device_name(name)).unwrap_or(stem)), path))
        };
        Ok(paths.filter(|path| path.extension().is_some_and(|ending| ending == EXTENSION)).filter_map(named).collect())
    }

    pub(super) fn list(&self) -> Result<Vec<Listed>> {
        let modified = |path: &Path| {
            let metadata = path.metadata().ok().filter(|metadata| metadata.len() > 0)?;
            Timestamp::try_from(metadata.modified().ok()?).ok()
        };
        let listed = self.files()?.into_iter().map(|(name, path)| Listed {
            is_open: name == self.name,
            saved: modified(&path).max(modified(&beside(&path, "-wal"))),
            name,
        });
        let mut listed: Vec<_> = listed.collect();
        if !listed.iter().any(|campaign| campaign.is_open) {
            listed.push(Listed { name: self.name.clone(), is_open: true, saved: None });
        }
        listed.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(listed)
    }
}
