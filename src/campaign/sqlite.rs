//! A campaign in an SQLite file. A line reads and writes only the rows that it concerns.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::{Connection, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::file::{self, Fault};
use super::records::{FORMAT, Written};
use super::store::{Commit, Head, Store, Update};
use super::{Address, Entry, LayerCopy, Listed, Saving, Step};
use crate::diagnostic::Result;

/// Journal lines to a statement, since starting one costs more than adding a row.
const ENTRIES_TOGETHER: usize = 32;
const ENTRY_COLUMNS: &str = "time, line, note, results, secret, undoable";

pub struct Sqlite {
    address: Address,
    path: PathBuf,
    /// `None` while there is no file.
    connection: Option<Connection>,
    is_only_for_reading: bool,
    /// Whether the file was found damaged or too new, after which nothing is written to it.
    refused: Option<Fault>,
    waits_for_disk: bool,
    /// `None` until the first commit.
    is_syncing_put_off: Option<bool>,
}

impl Sqlite {
    pub fn new(address: Address, waits_for_disk: bool) -> Self {
        let path = address.path();
        Self {
            address,
            path,
            connection: None,
            is_only_for_reading: false,
            refused: None,
            is_syncing_put_off: None,
            waits_for_disk,
        }
    }

    /// A campaign that has no file yet is empty.
    fn read<T: Default>(&mut self, read: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        if self.connection.is_none() {
            let Some(path) = self.address.find()? else { return Ok(T::default()) };
            self.path = path;
        }
        self.connect_to_read().and_then(read).map_err(|fault| self.failed("read", fault))
    }

    fn connect_to_read(&mut self) -> Result<&Connection, Fault> {
        let connection = match self.connection.take().map_or_else(|| file::open(&self.path, self.waits_for_disk), Ok) {
            Err(fault @ (Fault::ReadOnly | Fault::Full | Fault::Disk)) => {
                let connection = file::open_to_read(&self.path).map_err(|_| fault)?;
                self.is_only_for_reading = true;
                connection
            }
            opened => opened?,
        };
        Ok(self.connection.insert(connection))
    }

    fn connect_to_write(&mut self) -> Result<&Connection, Fault> {
        self.refused.map_or(Ok(()), Err)?;
        let was_only_for_reading = std::mem::take(&mut self.is_only_for_reading);
        let connection = match self.connection.take().filter(|_| !was_only_for_reading) {
            Some(connection) => connection,
            None => {
                self.path = file::create(&self.address)?;
                file::open(&self.path, self.waits_for_disk)?
            }
        };
        Ok(self.connection.insert(connection))
    }

    fn prepare_to_write(&mut self) -> Result<&Connection, Fault> {
        self.connect_to_write()?;
        let connection = self.connection.as_ref().expect("it has just been made");
        // How to sync cannot be changed while the lock is held.
        if !self.waits_for_disk && connection.is_autocommit() {
            self.is_syncing_put_off = Some(match self.is_syncing_put_off {
                None => file::put_off_syncing(connection, &self.path)?,
                Some(true) => file::resume_syncing(connection).map(|()| false)?,
                Some(false) => false,
            });
        }
        Ok(connection)
    }

    fn failed(&mut self, doing: &str, fault: Fault) -> crate::diagnostic::Problem {
        self.unlock();
        if matches!(fault, Fault::Damaged | Fault::Newer) {
            self.refused = Some(fault);
        }
        fault.explained(doing, &self.path)
    }
}

impl Drop for Sqlite {
    fn drop(&mut self) {
        _ = self.close();
    }
}

impl Store for Sqlite {
    fn changes_since(&mut self, revision: i64) -> Result<Option<Update>> {
        self.read(|connection| {
            if head(connection)?.revision == revision {
                return Ok(None);
            }
            // Unlike a transaction, a savepoint can also be made while the lock is held.
            connection.execute_batch("SAVEPOINT reading")?;
            let update = update(connection, revision)?;
            connection.execute_batch("RELEASE reading")?;
            Ok(Some(update))
        })
    }

    fn commit(&mut self, commit: Commit<'_>) -> Result<Saving> {
        let written = self.prepare_to_write().and_then(|connection| write(connection, &commit));
        written.map_err(|fault| self.failed("save", fault))
    }

    fn unlock(&mut self) {
        if let Some(connection) = self.connection.as_ref().filter(|connection| !connection.is_autocommit()) {
            _ = connection.execute_batch("ROLLBACK");
        }
    }

    fn steps(&mut self, numbers: RangeInclusive<i64>) -> Result<Vec<Step>> {
        self.read(|connection| {
            let mut select =
                connection.prepare_cached("SELECT step FROM steps WHERE number BETWEEN ? AND ? ORDER BY number")?;
            select.query_and_then([numbers.start(), numbers.end()], |row| from_json(row, 0))?.collect()
        })
    }

    fn read_journal(&mut self, visit: &mut dyn FnMut(Entry<'static>) -> bool) -> Result<()> {
        self.read(|connection| {
            let mut select =
                connection.prepare(&format!("SELECT {ENTRY_COLUMNS} FROM journal ORDER BY number DESC"))?;
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                let time = Timestamp::from_second(row.get(0)?).map_err(|_| Fault::Damaged)?;
                let (line, note, results, is_secret, is_undoable) =
                    (row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?, row.get(5)?);
                if !visit(Written { time, line, note, is_secret, is_undoable, results }.read().ok_or(Fault::Damaged)?) {
                    break;
                }
            }
            Ok(())
        })
    }

    fn layer(&mut self, path: &Path) -> Result<Option<LayerCopy>> {
        self.read(|connection| {
            let mut select = connection.prepare_cached("SELECT copy FROM layers WHERE path = ?")?;
            select.query_and_then([path.to_string_lossy()], |row| from_json(row, 0))?.next().transpose()
        })
    }

    fn close(&mut self) -> Result<()> {
        self.unlock();
        let is_writable = self.refused.is_none() && !std::mem::take(&mut self.is_only_for_reading);
        let Some(connection) = self.connection.take().filter(|_| is_writable) else { return Ok(()) };
        file::close(connection, &self.path).map_err(|fault| {
            fault.explained("finish writing", &self.path).helped(
                "nothing is lost: the latest lines are in the `-wal` file beside it, so keep the two together until the next run",
            )
        })
    }

    fn beside(&self, name: &str) -> Result<Box<dyn Store>> {
        Ok(Box::new(Self::new(Address::new(self.address.folder.clone(), name)?, self.waits_for_disk)))
    }

    fn list(&self) -> Result<Vec<Listed>> {
        self.address.list()
    }
}

fn from_json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T, Fault> {
    row.get_ref(column)?.as_str().ok().and_then(|json| serde_json::from_str(json).ok()).ok_or(Fault::Damaged)
}

fn to_json(value: &impl Serialize) -> Result<String, Fault> {
    serde_json::to_string(value).map_err(|_| Fault::Unwritable)
}

fn head(connection: &Connection) -> Result<Head, Fault> {
    let mut select = connection.prepare_cached("SELECT revision, done, steps FROM campaign")?;
    let head = select.query_row([], |row| Ok(Head { revision: row.get(0)?, done: row.get(1)?, steps: row.get(2)? }))?;
    let is_sound = (0..i64::MAX / 2).contains(&head.revision.max(head.steps)) && (0..=head.steps).contains(&head.done);
    if is_sound { Ok(head) } else { Err(Fault::Damaged) }
}

fn update(connection: &Connection, since: i64) -> Result<Update, Fault> {
    file::version(connection, FORMAT)?;
    let setup = connection.query_row_and_then("SELECT setup FROM campaign", [], |row| from_json(row, 0))?;
    let mut update = Update { head: head(connection)?, setup, sheets: Vec::new(), gone: Vec::new() };
    let mut select = connection.prepare("SELECT holder, key, sheet FROM sheets WHERE revision > ?")?;
    let mut rows = select.query([since])?;
    while let Some(row) = rows.next()? {
        match row.get_ref(2)? {
            rusqlite::types::ValueRef::Null => update.gone.push((row.get(0)?, row.get(1)?)),
            _ => update.sheets.push(from_json(row, 2)?),
        }
    }
    Ok(update)
}

fn write(connection: &Connection, commit: &Commit<'_>) -> Result<Saving, Fault> {
    if connection.is_autocommit() {
        connection.prepare_cached("BEGIN IMMEDIATE")?.execute([])?;
    }
    // A newer Spellwright in another terminal may have migrated the file.
    file::version(connection, FORMAT)?;
    if let Some(next) = commit.head {
        if head(connection)?.revision + 1 != next.revision {
            return Ok(Saving::Overtaken);
        }
        write_revision(connection, commit, next)?;
    }
    for (path, copy) in commit.layers {
        let path = path.to_str().ok_or(Fault::Unwritable)?;
        connection.prepare_cached("REPLACE INTO layers VALUES (?, ?)")?.execute([path, &to_json(copy)?])?;
    }
    if commit.clears_journal {
        connection.execute_batch("DELETE FROM journal")?;
    }
    let (together, rest) = commit.entries.as_chunks::<ENTRIES_TOGETHER>();
    write_entries(connection, together)?;
    write_entries(connection, rest.as_chunks::<1>().0)?;
    connection.prepare_cached("COMMIT")?.execute([])?;
    Ok(Saving::Done)
}

fn write_entries<const ROWS: usize>(connection: &Connection, chunks: &[[Written; ROWS]]) -> Result<(), Fault> {
    if chunks.is_empty() {
        return Ok(());
    }
    // A failure rolls the whole transaction back, so no statement needs to be undone by itself.
    let rows = ["(?, ?, ?, ?, ?, ?)"; ROWS].join(", ");
    let mut insert =
        connection.prepare_cached(&format!("INSERT OR FAIL INTO journal ({ENTRY_COLUMNS}) VALUES {rows}"))?;
    for chunk in chunks {
        for (first, entry) in (1..).step_by(6).zip(chunk) {
            insert.raw_bind_parameter(first, entry.time.as_second())?;
            insert.raw_bind_parameter(first + 1, &entry.line)?;
            insert.raw_bind_parameter(first + 2, &entry.note)?;
            insert.raw_bind_parameter(first + 3, &entry.results)?;
            insert.raw_bind_parameter(first + 4, entry.is_secret)?;
            insert.raw_bind_parameter(first + 5, entry.is_undoable)?;
        }
        insert.raw_execute()?;
    }
    Ok(())
}

fn write_revision(connection: &Connection, commit: &Commit<'_>, head: Head) -> Result<(), Fault> {
    connection
        .prepare_cached("UPDATE campaign SET revision = ?, done = ?, steps = ?, setup = coalesce(?, setup)")?
        .execute(params![head.revision, head.done, head.steps, commit.setup.map(to_json).transpose()?])?;
    let mut upsert = connection.prepare_cached(
        "INSERT INTO sheets VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET revision = ?3, sheet = ?4",
    )?;
    for ((holder, key), sheet) in &commit.sheets {
        upsert.execute(params![holder, key, head.revision, sheet.map(to_json).transpose()?])?;
    }
    connection.prepare_cached("DELETE FROM steps WHERE number > ?")?.execute([commit.kept_steps])?;
    let mut insert = connection.prepare_cached("INSERT INTO steps VALUES (?, ?)")?;
    for (number, step) in (commit.kept_steps + 1..).zip(&commit.steps) {
        insert.execute(params![number, to_json(step)?])?;
    }
    Ok(())
}
