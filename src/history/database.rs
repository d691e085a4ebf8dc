//! The history's tables. Both backends take the same SQL, and every value is bound.

use std::path::{Path, PathBuf};

use brine_wire::{CallError, Context, Digest, Result, fail};
use tokio::runtime::Handle;

use super::entry::Entry;
use super::{postgres, sqlite};
use crate::config::Config;
use crate::user_file;

/// Of the tables, and of the spool's files.
pub const VERSION: i64 = 1;
/// `BYTES` stands for the backend's type.
pub const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS brine_jobs (
        run bigint PRIMARY KEY, jid text NOT NULL, started bigint NOT NULL, ended bigint, size bigint NOT NULL,
        about text NOT NULL, hosts text NOT NULL);
    CREATE INDEX IF NOT EXISTS brine_jobs_by_time ON brine_jobs (started, size, run);
    CREATE INDEX IF NOT EXISTS brine_jobs_by_jid ON brine_jobs (jid);
    CREATE TABLE IF NOT EXISTS brine_results (
        run bigint NOT NULL, host text NOT NULL, succeeded bigint NOT NULL, packed BYTES NOT NULL, PRIMARY KEY (run, host));
    CREATE TABLE IF NOT EXISTS brine_changes (
        run bigint NOT NULL, host text NOT NULL, time bigint NOT NULL, packed BYTES NOT NULL, PRIMARY KEY (run, host, time));
    CREATE INDEX IF NOT EXISTS brine_changes_by_host ON brine_changes (host, time);";
/// About what a row costs beyond its values, with its indexes.
const ROW_BYTES: usize = 150;
const ROWS_AT_A_TIME: usize = 200;

#[derive(Clone)]
pub enum Cell {
    Number(Option<i64>),
    Text(String),
    Bytes(Vec<u8>),
}

pub trait Database {
    /// Its values stand in the statement as `$1` and so on, in that order.
    fn query(&self, sql: &str, values: &[Cell]) -> Result<Vec<Vec<Cell>>>;

    /// False only if it is sure to be smaller.
    fn may_be_larger_than(&self, _bytes: u64) -> Result<bool> {
        Ok(true)
    }

    /// Work that may wait for a disk, and so is done early in a command.
    fn tidy(&self) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    Sqlite,
    Postgres,
}

impl Backend {
    pub fn named(name: &str) -> Result<Self> {
        match name {
            "local_cache" => Ok(Self::Sqlite),
            "pgjsonb" => Ok(Self::Postgres),
            _ => Err(CallError::unsupported(format_args!("brine lacks '{name}'; it has local_cache and pgjsonb"))),
        }
    }

    /// Another of Salt's has been warned of.
    pub fn of(config: &Config) -> Self {
        config
            .history
            .master_job_cache
            .get()
            .ok()
            .and_then(|name| Self::named(&name.value).ok())
            .unwrap_or(Self::Sqlite)
    }

    pub fn open(self, config: &Config, runtime: &Handle) -> Result<Box<dyn Database>> {
        Ok(match self {
            Self::Sqlite => Box::new(sqlite::Sqlite::open(&folder(config)?)?),
            Self::Postgres => Box::new(postgres::Postgres::open(config, runtime)?),
        })
    }

    /// Two projects may share a cache, and have different servers.
    pub fn spool(self, config: &Config) -> Result<PathBuf> {
        if self == Self::Sqlite {
            return Ok(folder(config)?.join("waiting"));
        }
        let server = format!("{} {}", postgres::login(config).place()?, config.history.dbname.get()?);
        Ok(folder(config)?.join(format!("waiting-{:.16}", Digest::of(server.as_bytes()).to_string())))
    }
}

/// The first that can be written.
fn folder(config: &Config) -> Result<PathBuf> {
    let usable = |folder: &Path| {
        user_file::make_private_folder(folder)?;
        rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)
            .context(|| format!("cannot write {}", folder.display()))
    };
    let mut problems = Vec::new();
    for folder in config.history_folders() {
        match usable(&folder) {
            Ok(()) => return Ok(folder),
            Err(error) => problems.push(error.message),
        }
    }
    fail!("{}; set cachedir", problems.join("; "))
}

pub fn check_version(found: i64) -> Result<()> {
    if found != VERSION {
        fail!("the history has version {found} and this brine knows {VERSION}; use the brine that wrote it");
    }
    Ok(())
}

/// Hosts' rows go in few statements, as the server may be far away. The end of a job is written after them.
pub fn write(database: &dyn Database, entries: &[&Entry]) -> Result<()> {
    let is_job = |entry: &&Entry| matches!(entry, Entry::Job { .. });
    for part in entries.chunk_by(|one, next| !is_job(one) && !is_job(next)).flat_map(|part| part.chunks(ROWS_AT_A_TIME))
    {
        match part {
            [Entry::Job { run, jid, started, ended, about, hosts }] => {
                let sql = "INSERT INTO brine_jobs VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (run)
                           DO UPDATE SET ended = excluded.ended, about = excluded.about WHERE brine_jobs.ended IS NULL";
                let size = (ROW_BYTES + about.len() + hosts.len()) as i64;
                let texts = [about, hosts].map(|text| Cell::Text(text.clone()));
                let values = [(*run).into(), jid.as_str().into(), (*started).into(), Cell::Number(*ended), size.into()];
                database.query(sql, &[&values[..], &texts].concat())?;
            }
            _ => write_for_hosts(database, part)?,
        }
    }
    Ok(())
}

/// They are all of one run.
fn write_for_hosts(database: &dyn Database, entries: &[&Entry]) -> Result<()> {
    let (mut results, mut changes) = (Vec::new(), Vec::new());
    let (mut of_run, mut size) = (0, 0);
    for entry in entries {
        let (rows, run, host, number, packed) = match entry {
            Entry::Result { run, host, succeeded, packed } => (&mut results, run, host, i64::from(*succeeded), packed),
            Entry::Changes { run, host, time, packed } => (&mut changes, run, host, *time, packed),
            Entry::Job { .. } => continue,
        };
        rows.push([(*run).into(), host.as_str().into(), number.into(), Cell::Bytes(packed.clone())]);
        of_run = *run;
        size += (ROW_BYTES + packed.len()) as i64;
    }
    insert(database, "brine_changes", &changes)?;
    insert(database, "brine_results", &results)?;
    database.query("UPDATE brine_jobs SET size = size + $1 WHERE run = $2", &[size.into(), of_run.into()]).map(drop)
}

fn insert(database: &dyn Database, table: &str, rows: &[[Cell; 4]]) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let places = Vec::from_iter((0..rows.len()).map(|row| placeholders(4 * row, 4))).join(", ");
    database
        .query(&format!("INSERT INTO {table} VALUES {places} ON CONFLICT DO NOTHING"), rows.as_flattened())
        .map(drop)
}

/// Such as `($3, $4)`.
pub fn placeholders(after: usize, count: usize) -> String {
    format!("({})", Vec::from_iter((1..=count).map(|number| format!("${}", after + number))).join(", "))
}

impl From<i64> for Cell {
    fn from(number: i64) -> Self {
        Self::Number(Some(number))
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}
