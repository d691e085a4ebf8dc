//! The PostgreSQL backend, which several controllers can share. A lease is a row lock in an open transaction.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use brine_wire::Result;
use tokio::runtime::Handle;

use super::store::{self, Ending, Row, SCHEMA_VERSION, Store, Wanted};
use crate::config::settings::Queue;
use crate::postgres::{Login, Server};

/// The lock lets workers that start together create it once.
const SCHEMA: &str = "
    SELECT pg_advisory_xact_lock(hashtext('brine_queue'));
    CREATE TABLE IF NOT EXISTS brine_queue (id bigserial PRIMARY KEY, queue text NOT NULL, item jsonb NOT NULL, error text);
    CREATE INDEX IF NOT EXISTS brine_queue_by_name ON brine_queue (queue, id);
    CREATE TABLE IF NOT EXISTS brine_queue_schema (version integer PRIMARY KEY);";
/// The server gives up on a silent worker after two minutes, well after the worker would on it. It must not end a long job's transaction.
const SESSION: &str = "SET idle_in_transaction_session_timeout = 0;
    SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 6";
const LEASE_LOST: i32 = 20;

pub struct Postgres {
    server: Server,
    leased: Option<i64>,
    is_leasing: Arc<AtomicBool>,
}

impl Postgres {
    pub fn open(queue: &Queue, runtime: &Handle) -> Result<Self> {
        let login = Login {
            host: &queue.host,
            port: &queue.port,
            user: &queue.user,
            password: &queue.password,
            dbname: &queue.dbname,
            sslmode: &queue.sslmode,
            sslrootcert: &queue.sslrootcert,
            sslcert: &queue.sslcert,
            sslkey: &queue.sslkey,
            sslcrl: &queue.sslcrl,
        };
        let is_leasing = Arc::new(AtomicBool::new(false));
        let watched = is_leasing.clone();
        let lost = login.place()?;
        let server = login.connect(runtime, move || {
            // The lock is gone and another worker may take the job, so this one must not go on with it.
            if watched.load(Ordering::SeqCst) {
                tracing::error!(
                    "{lost}: the connection closed during a job; this worker stops, and the job will run again"
                );
                std::process::exit(LEASE_LOST);
            }
        })?;
        let store = Self { server, leased: None, is_leasing };
        store::check_version(store.server.wait(store.prepare_schema())?)
            .map_err(|error| error.within(&store.server.place))?;
        Ok(store)
    }

    async fn prepare_schema(&self) -> Result<i32, tokio_postgres::Error> {
        self.server.client.batch_execute(SESSION).await?;
        if self.server.client.query_one("SELECT to_regclass('brine_queue_schema') IS NULL", &[]).await?.try_get(0)? {
            let record = format!("INSERT INTO brine_queue_schema VALUES ({SCHEMA_VERSION}) ON CONFLICT DO NOTHING");
            self.server.client.batch_execute(&format!("BEGIN; {SCHEMA} {record}; COMMIT")).await?;
        }
        self.server.client.query_one("SELECT max(version) FROM brine_queue_schema", &[]).await?.try_get(0)
    }

    fn read_row(&self, row: &tokio_postgres::Row) -> Result<Row> {
        let (id, item, error) = self.server.wait(async { Ok((row.try_get(0)?, row.try_get(1)?, row.try_get(2)?)) })?;
        Ok(Row::new(id, item, error))
    }
}

impl Store for Postgres {
    fn insert(&mut self, queue: &str, items: &[String]) -> Result<()> {
        let sql = "INSERT INTO brine_queue (queue, item)
                   SELECT $1, item::jsonb FROM unnest($2::text[]) WITH ORDINALITY AS given (item, place) ORDER BY place";
        self.server.wait(self.server.client.execute(sql, &[&queue, &items])).map(drop)
    }

    fn rows(&mut self, queue: &str) -> Result<Vec<Row>> {
        let sql = "SELECT id, item::text, error FROM brine_queue WHERE queue = $1 ORDER BY id";
        self.server.wait(self.server.client.query(sql, &[&queue]))?.iter().map(|row| self.read_row(row)).collect()
    }

    fn queues(&mut self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT queue FROM brine_queue ORDER BY queue";
        self.server.wait(async { self.server.client.query(sql, &[]).await?.iter().map(|row| row.try_get(0)).collect() })
    }

    fn clear_errors(&mut self, queue: &str) -> Result<usize> {
        let sql = "UPDATE brine_queue SET error = NULL WHERE queue = $1 AND error IS NOT NULL";
        self.server.wait(self.server.client.execute(sql, &[&queue])).map(|count| count as usize)
    }

    fn lease(&mut self, queue: &str, wanted: Wanted) -> Result<Option<Row>> {
        let sql = "SELECT id, item::text, error FROM brine_queue
                   WHERE queue = $1 AND ($2 OR error IS NULL) AND ($3::bigint IS NULL OR id = $3)
                   ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED";
        let (with_failed, only) = wanted.conditions();
        self.server.wait(self.server.client.batch_execute("BEGIN ISOLATION LEVEL READ COMMITTED"))?;
        let row = self
            .server
            .wait(self.server.client.query_opt(sql, &[&queue, &with_failed, &only]))?
            .map(|row| self.read_row(&row))
            .transpose()?;
        self.leased = row.as_ref().map(|row| row.id);
        self.is_leasing.store(row.is_some(), Ordering::SeqCst);
        if row.is_none() || self.server.client.is_closed() {
            self.server.wait(self.server.client.batch_execute("ROLLBACK"))?;
        }
        Ok(row)
    }

    fn release(&mut self, ending: Ending<'_>) -> Result<()> {
        let Some(id) = self.leased.take() else { return Ok(()) };
        self.is_leasing.store(false, Ordering::SeqCst);
        self.server.wait(async {
            match ending {
                Ending::Remove => self.server.client.execute("DELETE FROM brine_queue WHERE id = $1", &[&id]).await?,
                Ending::Failed(error) => {
                    self.server
                        .client
                        .execute("UPDATE brine_queue SET error = $2 WHERE id = $1", &[&id, &error])
                        .await?
                }
                Ending::GiveBack => 0,
            };
            self.server.client.batch_execute("COMMIT").await
        })
    }
}
