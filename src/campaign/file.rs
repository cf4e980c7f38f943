//! Making, opening, migrating and closing a campaign's SQLite file, and what can go wrong with it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::backup::Backup;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as KEEP_LOG;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::address::{Address, beside};
use super::archive::unwritable_path;
use super::records::FORMAT;
use crate::diagnostic::{Cause, Problem};

/// `SPWR`, which marks a database as a campaign.
const APPLICATION_ID: i32 = 0x5350_5752;

/// Each takes a file from the version that is its index to the next. A released one never changes.
const MIGRATIONS: [&str; FORMAT] = ["
    CREATE TABLE campaign (revision INTEGER NOT NULL, done INTEGER NOT NULL, steps INTEGER NOT NULL, setup TEXT NOT NULL);
    CREATE TABLE sheets (holder TEXT NOT NULL, key TEXT NOT NULL, revision INTEGER NOT NULL, sheet TEXT, UNIQUE (holder, key));
    CREATE TABLE steps (number INTEGER PRIMARY KEY, step TEXT NOT NULL);
    CREATE TABLE journal (number INTEGER PRIMARY KEY, time INTEGER NOT NULL, line TEXT NOT NULL, note TEXT, results TEXT NOT NULL);
    INSERT INTO campaign VALUES (0, 0, 0, '{}');
", "
    CREATE TABLE layers (path TEXT PRIMARY KEY, copy TEXT NOT NULL);
    ALTER TABLE journal ADD COLUMN secret INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE journal ADD COLUMN undoable INTEGER NOT NULL DEFAULT 1;
"];

/// How long to wait for another terminal to finish saving.
const PATIENCE: Duration = Duration::from_secs(30);

/// How long the end of a run waits for others to stop reading the log.
const PATIENCE_AT_CLOSE: Duration = Duration::from_secs(5);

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
    // Not every system lets a folder be synced, and those that do not have no need.
    _ = File::open(&address.folder).and_then(|folder| folder.sync_all());
    Ok(path)
}

pub fn open(path: &Path, waits_for_disk: bool) -> Result<Connection, Fault> {
    follow_permissions(path);
    let connection = connect(path, path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    // Reading now would leave files beside it that are read-only too, and stay so.
    if connection.is_readonly(rusqlite::MAIN_DB)? {
        return Err(Fault::ReadOnly);
    }
    check_is_campaign(&connection)?;
    // On macOS, only `fullfsync` gets past the drive's own cache.
    let synchronous = if waits_for_disk { "FULL" } else { "NORMAL" };
    connection.execute_batch(&format!("PRAGMA synchronous = {synchronous}; PRAGMA fullfsync = ON"))?;
    if version(&connection, FORMAT)? < FORMAT {
        migrate(&connection, &MIGRATIONS)?;
    }
    Ok(connection)
}

/// SQLite waits for the disk as it starts a log, before the first result could be printed. An empty
/// log has no old pages that a power cut could mix with new, so that wait can be left until `close`,
/// as long as nothing is folded into the file meanwhile. Says whether it was.
pub fn put_off_syncing(connection: &Connection, path: &Path) -> Result<bool, Fault> {
    let is_empty = log_bytes(path) == 0;
    if is_empty {
        connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 0")?;
    }
    Ok(is_empty)
}

pub fn resume_syncing(connection: &Connection) -> Result<(), Fault> {
    Ok(connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 1000")?)
}

/// A log that was made while the campaign was read-only would keep it from ever being saved again.
fn follow_permissions(path: &Path) {
    let Some(own) = path.metadata().ok().map(|file| file.permissions()).filter(|own| !own.readonly()) else { return };
    for path in ["-wal", "-shm"].map(|ending| beside(path, ending)) {
        if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
            _ = fs::set_permissions(path, own.clone());
        }
    }
}

/// For a campaign that cannot be written, or beside which SQLite cannot make its files.
pub fn open_to_read(path: &Path) -> Result<Connection, Fault> {
    let escaped = path.to_string_lossy().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
    let open = |option: &str, first: &str| {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = connect(path, Path::new(&format!("file:{escaped}?{option}")), flags)?;
        connection.execute_batch(first)?;
        check_is_campaign(&connection).map(|()| connection)
    };
    // A log whose index is missing can be read only by a connection that keeps the index in memory.
    let without_locks = if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" };
    let connection = match log_bytes(path) {
        0 => open("immutable=1", "")?,
        _ => open("readonly_shm=1", "").or_else(|_| open(without_locks, "PRAGMA locking_mode = EXCLUSIVE"))?,
    };
    if version(&connection, FORMAT)? == FORMAT {
        return Ok(connection);
    }
    let mut copy = Connection::open_in_memory()?;
    Backup::new(&connection, &mut copy)?.run_to_completion(i32::MAX, Duration::from_millis(1), None)?;
    migrate(&copy, &MIGRATIONS).map(|()| copy)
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
    Ok(connection)
}

fn check_is_campaign(connection: &Connection) -> Result<(), Fault> {
    let application: i32 = connection.pragma_query_value(None, "application_id", |row| row.get(0))?;
    if application == APPLICATION_ID { Ok(()) } else { Err(Fault::Damaged) }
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

/// Folds the log into the file and waits for the disk, even while another terminal has it open.
pub fn close(connection: Connection, path: &Path) -> Result<(), Fault> {
    resume_syncing(&connection)?;
    connection.busy_timeout(PATIENCE_AT_CLOSE)?;
    let start = Instant::now();
    // SQLite does not wait for another terminal that is doing the same.
    while log_bytes(path) > 0 && connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
        if start.elapsed() > PATIENCE_AT_CLOSE {
            return Err(Fault::Busy);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    connection.set_db_config(KEEP_LOG, false)?;
    Ok(())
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
