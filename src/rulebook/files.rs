use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use atomic_write_file::AtomicWriteFile;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::diagnostic::{Cause, Limit, Problem, Result};

/// The interpreter's only way to files. Every method is refused unless it is implemented.
pub trait Files: Send + Sync {
    /// The path that names the same file from any working folder, with links followed.
    fn resolve(&self, _path: &Path) -> io::Result<PathBuf> {
        Err(no_files())
    }

    /// The file's contents, up to `most` bytes.
    fn read(&self, _path: &Path, _most: usize) -> io::Result<Vec<u8>> {
        Err(no_files())
    }

    /// What is in a folder; `None` if the path is not one.
    fn list(&self, _path: &Path) -> io::Result<Option<Vec<PathBuf>>> {
        Ok(None)
    }

    /// Something that changes whenever the file or folder does; `None` if it is not there.
    fn stamp(&self, _path: &Path) -> Option<Stamp> {
        None
    }

    /// Writes a file whole or not at all, making its folder. An existing file is an error unless `replace` is set.
    fn write(&self, _path: &Path, _contents: &[u8], _replace: bool) -> io::Result<()> {
        Err(no_files())
    }
}

/// When a file was last changed, and its size.
pub type Stamp = (SystemTime, u64);

fn no_files() -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, "files are not available here")
}

/// For a program whose users must not reach its files.
pub struct NoFiles;

impl Files for NoFiles {}

/// The computer's own files.
pub struct Disk;

impl Files for Disk {
    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        // Opening a pipe or a device could wait for ever.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(most as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list(&self, path: &Path) -> io::Result<Option<Vec<PathBuf>>> {
        path.is_dir().then(|| path.read_dir()?.map(|entry| Ok(entry?.path())).collect()).transpose()
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let metadata = path.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }

    fn write(&self, path: &Path, contents: &[u8], replace: bool) -> io::Result<()> {
        if cfg!(windows) && path.file_name().is_some_and(|name| is_device_name(&name.to_string_lossy())) {
            return Err(io::Error::other("Windows keeps that name for a device"));
        }
        // A link is followed, where replacing it would leave its target as it was.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        match path.symlink_metadata() {
            Ok(_) if !replace => return Err(io::ErrorKind::AlreadyExists.into()),
            Ok(old) if !old.is_file() => return Err(io::Error::other("it is not an ordinary file")),
            Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
            _ => path.parent().map_or(Ok(()), std::fs::create_dir_all)?,
        }
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(contents)?;
        file.commit()
    }
}

/// Whether Windows takes a file of this name, with any extension, for a device.
pub fn is_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT")).and_then(|number| number.parse::<char>().ok());
    ["CON", "PRN", "AUX", "NUL"].contains(&&*stem) || matches!(port, Some('0'..='9' | '¹' | '²' | '³'))
}

/// `doing` is a verb such as `read`.
pub fn storage_problem(doing: &str, path: &Path, error: &io::Error) -> Problem {
    let reason = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        io::ErrorKind::AlreadyExists => "it is there already".to_owned(),
        io::ErrorKind::Other | io::ErrorKind::Unsupported => error.to_string(),
        kind => kind.to_string(),
    };
    let problem = Problem::from(Cause::Storage(format!("cannot {doing} `{}`: {reason}", path.display())));
    if error.kind() == io::ErrorKind::AlreadyExists {
        problem.helped("choose another name, or add `overwrite` to replace it")
    } else {
        problem
    }
}

/// A file as text, in whatever encoding it was saved.
pub fn read_text(files: &dyn Files, path: &Path) -> Result<String> {
    let bytes = files.read(path, Limit::FileSize.most() + 1).map_err(|error| storage_problem("read", path, &error))?;
    Limit::FileSize
        .allow(bytes.len())
        .map_err(|problem| problem.helped(format!("split `{}` into smaller files", path.display())))?;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes, true);
    let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(&bytes);
    if text.contains('\0') {
        return Err(Problem::from(Cause::Storage(format!("`{}` is not a text file", path.display())))
            .helped("save it as plain text, in UTF-8"));
    }
    Ok(text.into_owned())
}
