//! Making, opening, migrating and closing a campaign's SQLite file, and what can go wrong with it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as KEEP_LOG;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::address::{Address, beside};
use super::archive::unwritable_path;
use super::records::FORMAT;
use crate::syntax::{Cause, Problem};

/// `SPWR`, which marks a database as a campaign.
const APPLICATION_ID: i32 = 0x5350_5752;

/// Each takes a file from the version that is its index to the next. A released one never changes.
const MIGRATIONS: [&str; FORMAT] = ["
    CREATE TABLE campaign (revision INTEGER NOT NULL, done INTEGER NOT NULL, steps INTEGER NOT NULL, setup TEXT NOT NULL);
    CREATE TABLE sheets (holder TEXT NOT NULL, key TEXT NOT NULL, revision INTEGER NOT NULL, sheet TEXT, UNIQUE (holder, key));
    CREATE TABLE steps (number INTEGER PRIMARY KEY, step TEXT NOT NULL);
    CREATE TABLE journal (number INTEGER PRIMARY KEY, time INTEGER NOT NULL, line TEXT NOT NULL, note TEXT, results TEXT NOT NULL);
    INSERT INTO campaign VALUES (0, 0, 0, '{}');
"];

/// How long to wait for another terminal to finish saving.
const PATIENCE: Duration = Duration::from_secs(30);

/// Folding the write-ahead log into the file waits for the disk, so a short log is left for the next
/// run, which has to read all of it.
const LOG_BYTES_LEFT: u64 = 200_000;

const PAGE_BYTES: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Damaged,
    Newer,
    Full,
    ReadOnly,
    Busy,
    Disk,
    Unwritable,
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::Full,
            Some(ErrorCode::ReadOnly | ErrorCode::PermissionDenied | ErrorCode::CannotOpen) => Self::ReadOnly,
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked | ErrorCode::FileLockingProtocolFailed) => {
                Self::Busy
            }
            Some(ErrorCode::SystemIoFailure | ErrorCode::OutOfMemory | ErrorCode::NoLargeFileSupport) => Self::Disk,
            // What is left are tables, rows and values that are not as they were written.
            _ => Self::Damaged,
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::*;
        match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => Self::Full,
            PermissionDenied | ReadOnlyFilesystem | NotADirectory | AlreadyExists | NotFound => Self::ReadOnly,
            _ => Self::Disk,
        }
    }
}

impl Fault {
    /// `doing` is `read` or `save`.
    pub fn explained(self, doing: &str, path: &Path) -> Problem {
        let (why, help) = match self {
            Self::Damaged => (
                "it is damaged, or is not a campaign",
                "it was left as it is; play in another with `--campaign NAME`, where `restore FILE` brings back an export",
            ),
            Self::Newer => (
                "a newer Spellwright wrote it",
                "it was left as it is; update Spellwright, or play in another with `--campaign NAME`",
            ),
            Self::Full => ("the disk is full", "nothing changed; make some room and try again"),
            Self::ReadOnly => (
                "the file or its folder is read-only or out of reach",
                "nothing changed; check its permissions, or set SPELLWRIGHT_HOME to another folder",
            ),
            Self::Busy => ("another program has kept it locked", "nothing changed; close that program and try again"),
            Self::Disk => ("the disk is full or failing", "nothing changed; check the disk and try again"),
            Self::Unwritable => return unwritable_path(),
        };
        Problem::from(Cause::Storage(format!("cannot {doing} the campaign `{}`: {why}", path.display()))).helped(help)
    }
}

/// Makes the file under another name and then moves it into place, so that nobody sees half of one.
pub fn create(address: &Address) -> Result<PathBuf, Fault> {
    fs::create_dir_all(&address.folder)?;
    let lock = File::create(address.folder.join(".lock"))?;
    lock.lock()?;
    if let Some(path) = address.find().map_err(|_| Fault::ReadOnly)? {
        return Ok(path);
    }
    let (path, draft) = (address.path(), address.folder.join(".new"));
    // The log of a campaign that was deleted would be taken for this one's.
    for stale in [&draft, &path].into_iter().flat_map(|path| [beside(path, "-wal"), beside(path, "-shm")]) {
        _ = fs::remove_file(stale);
    }
    File::create(&draft)?;
    let connection = Connection::open(&draft)?;
    connection.execute_batch(&format!(
        "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; PRAGMA page_size = {PAGE_BYTES};
         PRAGMA application_id = {APPLICATION_ID}"
    ))?;
    migrate(&connection, &MIGRATIONS)?;
    connection.execute_batch("PRAGMA journal_mode = WAL")?;
    drop(connection);
    File::options().write(true).open(&draft)?.sync_all()?;
    fs::rename(&draft, &path)?;
    Ok(path)
}

pub fn open(path: &Path, waits_for_disk: bool) -> Result<Connection, Fault> {
    let connection = connect(path, path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.execute_batch(if waits_for_disk {
        "PRAGMA synchronous = FULL"
    } else {
        "PRAGMA synchronous = NORMAL"
    })?;
    if version(&connection, FORMAT)? < FORMAT {
        migrate(&connection, &MIGRATIONS)?;
    }
    Ok(connection)
}

/// For a disk on which SQLite cannot make the files that it keeps beside the campaign.
pub fn open_to_read(path: &Path) -> Result<Connection, Fault> {
    let escaped = path.to_string_lossy().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
    let option = if log_bytes(path) == 0 { "immutable" } else { "readonly_shm" };
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = connect(path, Path::new(&format!("file:{escaped}?{option}=1")), flags)?;
    if version(&connection, FORMAT)? < FORMAT { Err(Fault::ReadOnly) } else { Ok(connection) }
}

fn connect(path: &Path, name: &Path, flags: OpenFlags) -> Result<Connection, Fault> {
    // SQLite would take an emptied file for a new one, and delete its log.
    let metadata = path.metadata()?;
    if !metadata.is_file() || metadata.len() < PAGE_BYTES {
        return Err(Fault::Damaged);
    }
    let connection = Connection::open_with_flags(name, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.set_db_config(KEEP_LOG, true)?;
    connection.busy_timeout(PATIENCE)?;
    let application: i32 = connection.pragma_query_value(None, "application_id", |row| row.get(0))?;
    if application == APPLICATION_ID { Ok(connection) } else { Err(Fault::Damaged) }
}

/// Fails if the file is of a version after `latest`.
pub fn version(connection: &Connection, latest: usize) -> Result<usize, Fault> {
    let version: u32 = connection.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))?;
    if version as usize > latest { Err(Fault::Newer) } else { Ok(version as usize) }
}

/// Brings the file to the last version, all the way or not at all.
fn migrate(connection: &Connection, migrations: &[&str]) -> Result<(), Fault> {
    let transaction = rusqlite::Transaction::new_unchecked(connection, rusqlite::TransactionBehavior::Immediate)?;
    for migration in &migrations[version(connection, migrations.len())?..] {
        connection.execute_batch(migration)?;
    }
    connection.pragma_update(None, "user_version", migrations.len() as i64)?;
    Ok(transaction.commit()?)
}

fn log_bytes(path: &Path) -> u64 {
    beside(path, "-wal").metadata().map_or(0, |metadata| metadata.len())
}

/// The last to close folds the log into the file, if it is long or `always`.
pub fn close(connection: Connection, path: &Path, always: bool) {
    if always || log_bytes(path) > LOG_BYTES_LEFT {
        _ = connection.set_db_config(KEEP_LOG, false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_migration_runs_once_and_whole_or_not_at_all() {
        let connection = Connection::open_in_memory().unwrap();
        let revision = || connection.query_row("SELECT revision FROM campaign", [], |row| row.get::<_, i64>(0));
        let second = "UPDATE campaign SET revision = revision + 1";
        migrate(&connection, &MIGRATIONS[..1]).unwrap();

        assert!(migrate(&connection, &[MIGRATIONS[0], second, "DROP TABLE missing"]).is_err());
        assert_eq!((version(&connection, 9), revision().unwrap()), (Ok(1), 0));

        (0..2).for_each(|_| migrate(&connection, &[MIGRATIONS[0], second]).unwrap());
        assert_eq!((version(&connection, 9), revision().unwrap()), (Ok(2), 1));
        assert_eq!(migrate(&connection, &MIGRATIONS[..1]), Err(Fault::Newer));
    }
}
