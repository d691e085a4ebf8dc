//! A connection to PostgreSQL, for the queue and the history.

mod tls;

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use brine_wire::{CallError, Result};
use tokio::runtime::Handle;
use tokio_postgres::Client;

use crate::config::{Located, OnUse};

/// How often a silent server is probed. It is given up after three.
const PROBE: Duration = Duration::from_secs(10);

/// The settings of one server.
pub struct Login<'a> {
    pub host: &'a OnUse<String>,
    pub port: &'a OnUse<u16>,
    pub user: &'a OnUse<String>,
    pub password: &'a OnUse<String>,
    pub dbname: &'a OnUse<String>,
    pub sslmode: &'a OnUse<Located<String>>,
    pub sslrootcert: &'a OnUse<Located<Option<PathBuf>>>,
    pub sslcert: &'a OnUse<Located<Option<PathBuf>>>,
    pub sslkey: &'a OnUse<Located<Option<PathBuf>>>,
    pub sslcrl: &'a OnUse<Located<bool>>,
}

pub struct Server {
    pub client: Client,
    /// How messages name it.
    pub place: String,
    runtime: Handle,
}

impl Login<'_> {
    pub fn place(&self) -> Result<String> {
        Ok(format!("PostgreSQL at {}@{} port {}", self.user.get()?, self.host.get()?, self.port.get()?))
    }

    /// `closed` is called when the connection ends.
    pub fn connect(&self, runtime: &Handle, closed: impl FnOnce() + Send + 'static) -> Result<Server> {
        let place = self.place()?;
        let (ssl_mode, tls) = tls::configure(self)?;
        let mut settings = tokio_postgres::Config::new();
        settings.host(self.host.get()?).port(*self.port.get()?).ssl_mode(ssl_mode);
        settings.user(self.user.get()?).password(self.password.get()?).dbname(self.dbname.get()?);
        settings
            .application_name("brine")
            .connect_timeout(3 * PROBE)
            .keepalives_idle(PROBE)
            .keepalives_interval(PROBE)
            .keepalives_retries(3);
        // A task may outlast the runtime, where a thread that polls its timers would panic.
        let connecting = runtime.spawn(async move { settings.connect(tls).await });
        let connected = runtime.block_on(connecting).map_err(|error| CallError::failed(error).within(&place))?;
        let (client, connection) = connected.map_err(|error| explain(&place, &error))?;
        runtime.spawn(async move {
            connection.await.ok();
            closed();
        });
        Ok(Server { client, place, runtime: runtime.clone() })
    }
}

impl Server {
    pub fn wait<T>(&self, work: impl Future<Output = Result<T, tokio_postgres::Error>>) -> Result<T> {
        self.runtime.block_on(work).map_err(|error| explain(&self.place, &error))
    }
}

fn explain(place: &str, error: &tokio_postgres::Error) -> CallError {
    let cause = error
        .as_db_error()
        .map(|said| said.message().to_string())
        .or_else(|| Some(format!("{error}: {}", error.source()?)));
    CallError::failed(cause.unwrap_or_else(|| error.to_string())).within(place)
}
