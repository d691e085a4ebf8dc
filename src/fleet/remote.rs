//! One host's connection and shim, which open when first needed and close when the last visitor leaves.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use brine_data::dict;
use brine_wire::{CallError, ErrorKind, Identity, Result, Returned};
use parking_lot::Mutex;

use super::Fleet;
use crate::roster::Entry;
use crate::session::Session;
use crate::transport::{Connection, TransportError};

/// With the hosts in hand, this stays within the usual limit of 1,024 open files.
const MAX_IDLE: usize = 256;

pub struct Remote {
    pub id: String,
    entry: Result<Entry>,
    link: Mutex<Link>,
    visits: Mutex<Visits>,
}

pub enum Obstacle {
    /// Its roster entry cannot be used, so it was not tried.
    BadEntry,
    Transport(TransportError),
}

#[derive(Default)]
struct Link {
    connection: Option<Arc<Connection>>,
    session: Option<Arc<Session>>,
    /// A host that could not be reached is not tried again, until a later step says so.
    failure: Option<TransportError>,
}

#[derive(Default)]
struct Visits {
    count: usize,
    /// It has no visitor, and its connection is kept for the next.
    is_idle: bool,
}

impl Remote {
    pub fn new(id: String, entry: Result<Entry>) -> Arc<Self> {
        Arc::new(Self { id, entry, link: Mutex::default(), visits: Mutex::default() })
    }

    /// A bad entry fails only its own host.
    pub fn entry(&self) -> Result<&Entry> {
        self.entry.as_ref().map_err(CallError::clone)
    }

    /// What kept brine from getting in, if anything did.
    pub fn obstacle(&self) -> Option<Obstacle> {
        if self.entry.is_err() {
            return Some(Obstacle::BadEntry);
        }
        self.link.lock().failure.clone().map(Obstacle::Transport)
    }

    pub fn session(&self, fleet: &Fleet) -> Result<Arc<Session>> {
        let mut link = self.link.lock();
        if let Some(session) = &link.session {
            return Ok(session.clone());
        }
        let connection = self.connect(fleet, &mut link)?;
        let shim = link.attempt(fleet, connection.start_shim())?;
        let entry = self.entry()?;
        let python = fleet.project.python.setup_for_host(&entry.settings);
        let identity = Identity { python, ..entry.identity.clone() };
        let session = Session::start(&fleet.runtime, shim, identity, fleet.interrupted.clone())?;
        Ok(link.session.insert(Arc::new(session)).clone())
    }

    /// Forgets a failure or a dead connection: an earlier step may have rebooted the host, or brought it up.
    pub fn try_again(&self, fleet: &Fleet) {
        let is_dead = self.link.lock().session.as_ref().is_some_and(|session| session.has_ended());
        if is_dead || self.link.lock().failure.take().is_some() {
            self.close(fleet);
        }
    }

    /// Runs a command in the login shell, with no shim.
    pub fn run_raw(&self, fleet: &Fleet, command: &str) -> Result<Returned> {
        let connection = self.connect(fleet, &mut self.link.lock())?;
        let output = fleet.runtime.block_on(connection.run_raw(command)).map_err(disconnected)?;
        let stdout = String::from_utf8_lossy(&output.stdout);
        let stderr = String::from_utf8_lossy(&output.stderr);
        let stderr = if output.status == 0 { &stderr } else { stderr.trim() };
        let value = dict! { "retcode" => output.status, "stdout" => stdout, "stderr" => stderr };
        Ok(Returned::with_retcode(value, output.status))
    }

    fn connect(&self, fleet: &Fleet, link: &mut Link) -> Result<Arc<Connection>> {
        if let Some(failure) = &link.failure {
            return Err(disconnected(failure.clone()));
        }
        if let Some(connection) = &link.connection {
            return Ok(connection.clone());
        }
        let entry = self.entry()?;
        for warning in &entry.warnings {
            tracing::warn!("{warning}");
        }
        let connection = link.attempt(fleet, fleet.connector.connect(&entry.endpoint))?;
        tracing::debug!("{}: logged in", self.id);
        Ok(link.connection.insert(Arc::new(connection)).clone())
    }

    pub(super) fn is_open(&self) -> bool {
        self.link.lock().connection.is_some()
    }

    pub(super) fn arrive(&self, fleet: &Fleet) {
        let mut visits = self.visits.lock();
        visits.count += 1;
        if std::mem::take(&mut visits.is_idle) {
            fleet.idle_connections.fetch_sub(1, Ordering::Relaxed);
        }
    }

    pub(super) fn leave(&self, fleet: &Fleet) {
        let mut visits = self.visits.lock();
        visits.count -= 1;
        if visits.count > 0 || !self.is_open() {
            return;
        }
        let add_one = |idle| (idle < MAX_IDLE).then_some(idle + 1);
        visits.is_idle = fleet.keeps_connections.load(Ordering::Relaxed)
            && fleet.idle_connections.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add_one).is_ok();
        if !visits.is_idle {
            self.close(fleet);
        }
    }

    pub(super) fn close(&self, fleet: &Fleet) {
        let mut link = self.link.lock();
        if let Some(session) = link.session.take() {
            session.close();
        }
        if let Some(connection) = link.connection.take().and_then(Arc::into_inner)
            && let Err(error) = fleet.runtime.block_on(connection.close())
        {
            tracing::warn!("{}: {error}", self.id);
        }
    }
}

impl Link {
    /// Ctrl-C does not wait for a host that has not let us in yet.
    fn attempt<T>(&mut self, fleet: &Fleet, step: impl Future<Output = Result<T, TransportError>>) -> Result<T> {
        let done = fleet
            .unless_interrupted(step)
            .unwrap_or_else(|| Err(TransportError::Connection("interrupted while connecting".into())));
        done.map_err(|error| disconnected(self.failure.insert(error).clone()))
    }
}

fn disconnected(error: TransportError) -> CallError {
    CallError::new(ErrorKind::Disconnected, error)
}
