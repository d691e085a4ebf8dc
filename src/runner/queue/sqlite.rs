//! The embedded backend. A lease is an `flock` on a file beside the database.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::time::Duration;

use brine_wire::{Context, Result};
use rusqlite::{Connection, TransactionBehavior, params};

use super::store::{self, Ending, Row, SCHEMA_VERSION, Store, Wanted};
use crate::config::Config;

const SCHEMA: &str = "
    CREATE TABLE items (id INTEGER PRIMARY KEY AUTOINCREMENT, queue TEXT NOT NULL, item TEXT NOT NULL, error TEXT);
    CREATE INDEX items_by_queue ON items (queue, id);";
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Sqlite {
    connection: Connection,
    path: PathBuf,
    leased: Option<(i64, File)>,
}

impl Sqlite {
    pub fn open(config: &Config) -> Result<Self> {
        let folder = match config.queue.sqlite_queue_dir.get()? {
            Some(named) => config.below_root_dir(&named.0),
            None => config.cache_dir().join("queues"),
        };
        // A job's arguments may hold secrets.
        let made = fs::DirBuilder::new().recursive(true).mode(0o700).create(folder.join("brine"));
        made.context(|| format!("cannot create {}; set sqlite_queue_dir", folder.display()))?;
        let path = folder.join("brine/queues.db");
        let mut store = Self { connection: Connection::open(&path).context(|| path.display())?, path, leased: None };
        let version = store.with(|connection| {
            connection.busy_timeout(BUSY_TIMEOUT)?;
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let version: i32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
            if version != 0 {
                return Ok(version);
            }
            transaction.execute_batch(SCHEMA)?;
            transaction.pragma_update(None, "user_version", SCHEMA_VERSION)?;
            transaction.commit().map(|()| SCHEMA_VERSION)
        })?;
        store::check_version(version).map_err(|error| error.within(store.path.display()))?;
        Ok(store)
    }

    fn with<T>(&mut self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&mut self.connection).context(|| self.path.display())
    }

    /// Up to `limit` wanted rows from the id `from` on; -1 is no limit.
    fn select(&mut self, queue: &str, wanted: Wanted, from: i64, limit: i64) -> Result<Vec<Row>> {
        let (with_failed, only) = wanted.conditions();
        let found: Vec<(i64, String, Option<String>)> = self.with(|connection| {
            let mut query = connection.prepare(
                "SELECT id, item, error FROM items
                 WHERE queue = ?1 AND id >= ?2 AND (?3 OR error IS NULL) AND (?4 IS NULL OR id = ?4) ORDER BY id LIMIT ?5",
            )?;
            query.query_map(params![queue, from, with_failed, only, limit], |row| row.try_into())?.collect()
        })?;
        Ok(found.into_iter().map(|(id, item, error)| Row::new(id, &item, error)).collect())
    }

    fn lock_path(&self, id: i64) -> PathBuf {
        self.path.with_file_name(format!("{id}.lock"))
    }
}

impl Store for Sqlite {
    fn insert(&mut self, queue: &str, items: &[String]) -> Result<()> {
        self.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for item in items {
                transaction.execute("INSERT INTO items (queue, item) VALUES (?1, ?2)", [queue, item])?;
            }
            transaction.commit()
        })
    }

    fn rows(&mut self, queue: &str) -> Result<Vec<Row>> {
        self.select(queue, Wanted::Any, 0, -1)
    }

    fn queues(&mut self) -> Result<Vec<String>> {
        self.with(|connection| {
            connection
                .prepare("SELECT DISTINCT queue FROM items ORDER BY queue")?
                .query_map([], |row| row.get(0))?
                .collect()
        })
    }

    fn clear_errors(&mut self, queue: &str) -> Result<usize> {
        self.with(|connection| {
            connection.execute("UPDATE items SET error = NULL WHERE queue = ?1 AND error IS NOT NULL", [queue])
        })
    }

    fn lease(&mut self, queue: &str, wanted: Wanted) -> Result<Option<Row>> {
        let mut from = 0;
        while let Some(Row { id, .. }) = self.select(queue, wanted, from, 1)?.pop() {
            from = id + 1;
            let path = self.lock_path(id);
            let lock = File::create(&path).context(|| path.display())?;
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => continue,
                locked => locked.context(|| path.display())?,
            }
            // Another worker may have finished it between the look and the lock.
            if let Some(row) = self.select(queue, wanted, id, 1)?.pop().filter(|row| row.id == id) {
                self.leased = Some((id, lock));
                return Ok(Some(row));
            }
            if self.select(queue, Wanted::Row(id), id, 1)?.is_empty() {
                fs::remove_file(path).ok();
            }
        }
        Ok(None)
    }

    /// A lock file goes only with its row, as an id is never used again.
    fn release(&mut self, ending: Ending<'_>) -> Result<()> {
        let Some((id, _lock)) = self.leased.take() else { return Ok(()) };
        match ending {
            Ending::Remove => {
                self.with(|connection| connection.execute("DELETE FROM items WHERE id = ?1", [id]))?;
                fs::remove_file(self.lock_path(id)).ok();
            }
            Ending::Failed(error) => {
                self.with(|connection| {
                    connection.execute("UPDATE items SET error = ?2 WHERE id = ?1", params![id, error])
                })?;
            }
            Ending::GiveBack => {}
        }
        Ok(())
    }
}
