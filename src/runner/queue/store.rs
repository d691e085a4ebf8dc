//! What a queue's backend does. Names and items are always bound as values, and never put into SQL.

use brine_data::{Value, json};
use brine_wire::{CallError, Result, fail};

use super::postgres::Postgres;
use super::sqlite::Sqlite;
use crate::fleet::Fleet;

/// Of both backends' tables.
pub const SCHEMA_VERSION: i32 = 1;

pub struct Row {
    pub id: i64,
    pub item: Value,
    /// Why it failed as a job.
    pub error: Option<String>,
}

impl Row {
    /// A row that is no JSON counts as text, so that it can be listed and removed, and fails alone as a job.
    pub fn new(id: i64, item: &str, error: Option<String>) -> Self {
        Self { id, item: json::load(item).unwrap_or_else(|_| item.into()), error }
    }
}

#[derive(Clone, Copy)]
pub enum Wanted {
    /// One that has not failed.
    Ready,
    Any,
    Row(i64),
}

impl Wanted {
    /// For SQL: whether failed rows count, and the one row if it is named.
    pub fn conditions(self) -> (bool, Option<i64>) {
        (!matches!(self, Self::Ready), if let Self::Row(id) = self { Some(id) } else { None })
    }
}

pub enum Ending<'a> {
    Remove,
    Failed(&'a str),
    /// It stays as it was, for the next worker.
    GiveBack,
}

pub trait Store {
    /// All or none. Each item is JSON.
    fn insert(&mut self, queue: &str, items: &[String]) -> Result<()>;
    fn rows(&mut self, queue: &str) -> Result<Vec<Row>>;
    fn queues(&mut self) -> Result<Vec<String>>;
    fn clear_errors(&mut self, queue: &str) -> Result<usize>;
    /// Takes the oldest wanted row that nobody holds. The lease is a lock that dies with this process, so it needs
    /// no expiry: a slow worker never loses its job, and a dead one never keeps it.
    fn lease(&mut self, queue: &str, wanted: Wanted) -> Result<Option<Row>>;
    fn release(&mut self, ending: Ending<'_>) -> Result<()>;
}

pub fn open(fleet: &Fleet, backend: &str) -> Result<Box<dyn Store>> {
    match backend {
        "sqlite" => Ok(Box::new(Sqlite::open(&fleet.project.config)?)),
        "pgjsonb" => Ok(Box::new(Postgres::open(&fleet.project.config.queue, &fleet.runtime)?)),
        other => Err(CallError::unsupported(format_args!(
            "brine lacks the queue backend '{other}'; it has sqlite and pgjsonb"
        ))),
    }
}

pub fn check_version(found: i32) -> Result<()> {
    if found != SCHEMA_VERSION {
        fail!("the queue's schema has version {found} and this brine knows {SCHEMA_VERSION}; use a newer brine");
    }
    Ok(())
}
