//! The history of one user, in a file.
//!
//! With a write-ahead log, a write waits for no disk and no reader. A power cut can cost the last entries, and no others.

use std::path::{Path, PathBuf};
use std::time::Duration;

use brine_wire::{Context, Result};
use rusqlite::config::DbConfig;
use rusqlite::types::Value as Sql;
use rusqlite::{Connection, OpenFlags, params_from_iter};

use super::database::{Cell, Database, SCHEMA, VERSION, check_version};

const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
/// Each command that is alone reads the whole log when it opens the file.
const LONG_LOG: u64 = 512 << 10;

pub struct Sqlite {
    connection: Connection,
    path: PathBuf,
}

impl Sqlite {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("history.db");
        if !path.exists() {
            create(folder, &path).context(|| path.display())?;
        }
        let open = || {
            let connection = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            connection.busy_timeout(BUSY_TIMEOUT)?;
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            connection.pragma_update(None, "synchronous", "NORMAL")?;
            let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
            rusqlite::Result::<_>::Ok((connection, version))
        };
        let (connection, version) = open().context(|| path.display())?;
        check_version(version).context(|| path.display())?;
        Ok(Self { connection, path })
    }
}

/// It takes its name only once it is whole, so that commands which start together find it ready. SQLite gives the log
/// the same private mode.
fn create(folder: &Path, path: &Path) -> Result<()> {
    let making = || "cannot create it";
    let file = tempfile::NamedTempFile::new_in(folder).context(making)?;
    let connection = Connection::open(file.path()).context(making)?;
    let tables = SCHEMA.replace("BYTES", "blob");
    let settings = "PRAGMA synchronous = OFF; PRAGMA auto_vacuum = FULL";
    let sql = format!("{settings}; BEGIN; {tables} PRAGMA user_version = {VERSION}; COMMIT; PRAGMA journal_mode = WAL");
    connection.execute_batch(&sql).context(making)?;
    drop(connection);
    match file.persist_noclobber(path) {
        Err(error) if !path.exists() => Err(error.error).context(making),
        _ => Ok(()),
    }
}

impl Database for Sqlite {
    fn query(&self, sql: &str, values: &[Cell]) -> Result<Vec<Vec<Cell>>> {
        let values = values.iter().map(|cell| match cell.clone() {
            Cell::Number(number) => number.into(),
            Cell::Text(text) => Sql::Text(text),
            Cell::Bytes(bytes) => Sql::Blob(bytes),
        });
        let read = |value: Sql| match value {
            Sql::Integer(number) => number.into(),
            Sql::Text(text) => Cell::Text(text),
            Sql::Blob(bytes) => Cell::Bytes(bytes),
            Sql::Null | Sql::Real(_) => Cell::Number(None),
        };
        let rows = self.connection.prepare(sql).and_then(|mut statement| {
            let width = statement.column_count();
            let cells = |row: &rusqlite::Row<'_>| (0..width).map(|column| row.get(column).map(read)).collect();
            statement.query_map(params_from_iter(values), cells)?.collect::<rusqlite::Result<Vec<_>>>()
        });
        rows.context(|| self.path.display())
    }

    fn may_be_larger_than(&self, bytes: u64) -> Result<bool> {
        let number = |name| self.connection.pragma_query_value(None, name, |row| row.get::<_, u32>(0));
        let size = number("page_count").and_then(|pages| Ok(u64::from(pages) * u64::from(number("page_size")?)));
        Ok(size.context(|| self.path.display())? > bytes)
    }

    /// Where another command is at work, a later one does it.
    fn tidy(&self) -> Result<()> {
        if !self.path.with_extension("db-wal").metadata().is_ok_and(|log| log.len() > LONG_LOG) {
            return Ok(());
        }
        let tidy = || {
            self.connection.busy_timeout(Duration::ZERO)?;
            self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())).ok();
            self.connection.busy_timeout(BUSY_TIMEOUT)
        };
        tidy().context(|| self.path.display())
    }
}
