//! The PostgreSQL backend, which several controllers can share. A lease is a row lock in an open transaction.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use brine_wire::{CallError, Result};
use tokio::runtime::Handle;
use tokio_postgres::Client;

use super::postgres_tls;
use super::store::{self, Ending, Row, SCHEMA_VERSION, Store, Wanted};
use crate::config::settings::Queue;

/// The lock lets workers that start together create it once.
const SCHEMA: &str = "
    SELECT pg_advisory_xact_lock(hashtext('brine_queue'));
    CREATE TABLE IF NOT EXISTS brine_queue (id bigserial PRIMARY KEY, queue text NOT NULL, item jsonb NOT NULL, error text);
    CREATE INDEX IF NOT EXISTS brine_queue_by_name ON brine_queue (queue, id);
    CREATE TABLE IF NOT EXISTS brine_queue_schema (version integer PRIMARY KEY);";
/// The server gives up on a silent worker after two minutes, and must not end a long job's transaction.
const SESSION: &str = "SET idle_in_transaction_session_timeout = 0;
    SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 6";
/// A worker gives up on a silent server well before that.
const PROBE: Duration = Duration::from_secs(10);
const LEASE_LOST: i32 = 20;

pub struct Postgres {
    client: Client,
    runtime: Handle,
    place: String,
    leased: Option<i64>,
    is_leasing: Arc<AtomicBool>,
}

impl Postgres {
    pub fn open(queue: &Queue, runtime: &Handle) -> Result<Self> {
        let host = queue.host.get()?;
        let port = *queue.port.get()?;
        let user = queue.user.get()?;
        let place = format!("PostgreSQL at {user}@{host} port {port}");
        let (ssl_mode, tls) = postgres_tls::configure(queue)?;
        let mut settings = tokio_postgres::Config::new();
        settings.host(host).port(port).user(user).password(queue.password.get()?).dbname(queue.dbname.get()?);
        settings.ssl_mode(ssl_mode);
        settings
            .application_name("brine")
            .connect_timeout(3 * PROBE)
            .keepalives_idle(PROBE)
            .keepalives_interval(PROBE)
            .keepalives_retries(3);
        let (client, connection) = runtime.block_on(settings.connect(tls)).map_err(|error| explain(&place, &error))?;

        let is_leasing = Arc::new(AtomicBool::new(false));
        let watched = is_leasing.clone();
        let lost = place.clone();
        runtime.spawn(async move {
            connection.await.ok();
            // The lock is gone and another worker may take the job, so this one must not go on with it.
            if watched.load(Ordering::SeqCst) {
                tracing::error!(
                    "{lost}: the connection closed during a job; this worker stops, and the job will run again"
                );
                std::process::exit(LEASE_LOST);
            }
        });
        let store = Self { client, runtime: runtime.clone(), place, leased: None, is_leasing };
        store::check_version(store.wait(store.prepare_schema())?).map_err(|error| error.within(&store.place))?;
        Ok(store)
    }

    async fn prepare_schema(&self) -> Result<i32, tokio_postgres::Error> {
        self.client.batch_execute(SESSION).await?;
        if self.client.query_one("SELECT to_regclass('brine_queue_schema') IS NULL", &[]).await?.try_get(0)? {
            let record = format!("INSERT INTO brine_queue_schema VALUES ({SCHEMA_VERSION}) ON CONFLICT DO NOTHING");
            self.client.batch_execute(&format!("BEGIN; {SCHEMA} {record}; COMMIT")).await?;
        }
        self.client.query_one("SELECT max(version) FROM brine_queue_schema", &[]).await?.try_get(0)
    }

    fn wait<T>(&self, work: impl Future<Output = Result<T, tokio_postgres::Error>>) -> Result<T> {
        self.runtime.block_on(work).map_err(|error| explain(&self.place, &error))
    }

    fn read_row(&self, row: &tokio_postgres::Row) -> Result<Row> {
        let (id, item, error) = self.wait(async { Ok((row.try_get(0)?, row.try_get(1)?, row.try_get(2)?)) })?;
        Ok(Row::new(id, item, error))
    }
}

fn explain(place: &str, error: &tokio_postgres::Error) -> CallError {
    let cause = error
        .as_db_error()
        .map(|said| said.message().to_string())
        .or_else(|| Some(format!("{error}: {}", error.source()?)));
    CallError::failed(cause.unwrap_or_else(|| error.to_string())).within(place)
}

impl Store for Postgres {
    fn insert(&mut self, queue: &str, items: &[String]) -> Result<()> {
        let sql = "INSERT INTO brine_queue (queue, item)
                   SELECT $1, item::jsonb FROM unnest($2::text[]) WITH ORDINALITY AS given (item, place) ORDER BY place";
        self.wait(self.client.execute(sql, &[&queue, &items])).map(drop)
    }

    fn rows(&mut self, queue: &str) -> Result<Vec<Row>> {
        let sql = "SELECT id, item::text, error FROM brine_queue WHERE queue = $1 ORDER BY id";
        self.wait(self.client.query(sql, &[&queue]))?.iter().map(|row| self.read_row(row)).collect()
    }

    fn queues(&mut self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT queue FROM brine_queue ORDER BY queue";
        self.wait(async { self.client.query(sql, &[]).await?.iter().map(|row| row.try_get(0)).collect() })
    }

    fn clear_errors(&mut self, queue: &str) -> Result<usize> {
        let sql = "UPDATE brine_queue SET error = NULL WHERE queue = $1 AND error IS NOT NULL";
        self.wait(self.client.execute(sql, &[&queue])).map(|count| count as usize)
    }

    fn lease(&mut self, queue: &str, wanted: Wanted) -> Result<Option<Row>> {
        let sql = "SELECT id, item::text, error FROM brine_queue
                   WHERE queue = $1 AND ($2 OR error IS NULL) AND ($3::bigint IS NULL OR id = $3)
                   ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED";
        let (with_failed, only) = wanted.conditions();
        self.wait(self.client.batch_execute("BEGIN ISOLATION LEVEL READ COMMITTED"))?;
        let row = self
            .wait(self.client.query_opt(sql, &[&queue, &with_failed, &only]))?
            .map(|row| self.read_row(&row))
            .transpose()?;
        self.leased = row.as_ref().map(|row| row.id);
        self.is_leasing.store(row.is_some(), Ordering::SeqCst);
        if row.is_none() || self.client.is_closed() {
            self.wait(self.client.batch_execute("ROLLBACK"))?;
        }
        Ok(row)
    }

    fn release(&mut self, ending: Ending<'_>) -> Result<()> {
        let Some(id) = self.leased.take() else { return Ok(()) };
        self.is_leasing.store(false, Ordering::SeqCst);
        self.wait(async {
            match ending {
                Ending::Remove => self.client.execute("DELETE FROM brine_queue WHERE id = $1", &[&id]).await?,
                Ending::Failed(error) => {
                    self.client.execute("UPDATE brine_queue SET error = $2 WHERE id = $1", &[&id, &error]).await?
                }
                Ending::GiveBack => 0,
            };
            self.client.batch_execute("COMMIT").await
        })
    }
}
