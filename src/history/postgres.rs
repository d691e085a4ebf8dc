//! The history of a team, in PostgreSQL. Its tables are brine's own, and those of Salt's returner stay as they are.

use brine_wire::{Context, Result};
use tokio::runtime::Handle;
use tokio_postgres::Row;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};

use super::database::{Cell, Database, SCHEMA, VERSION, check_version};
use crate::config::Config;
use crate::postgres::{Login, Server};

/// A command need not wait for the server's disk.
const SESSION: &str = "SET synchronous_commit = off";

pub struct Postgres(Server);

pub fn login(config: &Config) -> Login<'_> {
    let settings = &config.history;
    Login {
        host: &settings.host,
        port: &settings.port,
        user: &settings.user,
        password: &settings.password,
        dbname: &settings.dbname,
        sslmode: &settings.sslmode,
        sslrootcert: &settings.sslrootcert,
        sslcert: &settings.sslcert,
        sslkey: &settings.sslkey,
        sslcrl: &settings.sslcrl,
    }
}

impl Postgres {
    pub fn open(config: &Config, runtime: &Handle) -> Result<Self> {
        let server = login(config).connect(runtime, || {})?;
        check_version(server.wait(prepare_schema(&server))?).context(|| &server.place)?;
        Ok(Self(server))
    }
}

async fn prepare_schema(server: &Server) -> Result<i64, tokio_postgres::Error> {
    let client = &server.client;
    let read_version = || client.query_typed_one("SELECT max(version) FROM brine_history_schema", &[]);
    let (session, version) = tokio::join!(client.batch_execute(SESSION), read_version());
    session?;
    match version {
        Err(error) if error.code() == Some(&SqlState::UNDEFINED_TABLE) => {}
        found => return found?.try_get(0),
    }
    // The lock lets commands that start together create it once.
    let create = format!(
        "BEGIN; SELECT pg_advisory_xact_lock(hashtext('brine_history')); {}
         CREATE TABLE IF NOT EXISTS brine_history_schema (version bigint PRIMARY KEY);
         INSERT INTO brine_history_schema VALUES ({VERSION}) ON CONFLICT DO NOTHING; COMMIT",
        SCHEMA.replace("BYTES", "bytea")
    );
    client.batch_execute(&create).await?;
    read_version().await?.try_get(0)
}

impl Database for Postgres {
    fn query(&self, sql: &str, values: &[Cell]) -> Result<Vec<Vec<Cell>>> {
        let values: Vec<_> = values.iter().map(typed).collect();
        self.0.wait(async { self.0.client.query_typed(sql, &values).await?.iter().map(cells).collect() })
    }
}

fn typed(cell: &Cell) -> (&(dyn ToSql + Sync), Type) {
    match cell {
        Cell::Number(number) => (number, Type::INT8),
        Cell::Text(text) => (text, Type::TEXT),
        Cell::Bytes(bytes) => (bytes, Type::BYTEA),
    }
}

fn cells(row: &Row) -> Result<Vec<Cell>, tokio_postgres::Error> {
    let cell = |(position, column): (usize, &tokio_postgres::Column)| match *column.type_() {
        Type::TEXT => row.try_get(position).map(Cell::Text),
        Type::BYTEA => row.try_get(position).map(Cell::Bytes),
        _ => row.try_get(position).map(Cell::Number),
    };
    row.columns().iter().enumerate().map(cell).collect()
}
