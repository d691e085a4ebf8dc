//! One host's connection and shim, which open when first needed and close when the last visitor leaves.

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use brine_data::dict;
use brine_wire::{CallError, ErrorKind, Identity, Result, Returned};
use parking_lot::Mutex;

use super::Fleet;
use super::returning::{self, Slot};
use crate::config::Config;
use crate::output::live;
use crate::profile::{self, Phase};
use crate::roster::{Entry, Listing};
use crate::session::{Session, Setup, TimeLimit};
use crate::transport::{Connection, Endpoint, TransportError, Watcher};

/// With the hosts in hand, this stays within the usual limit of 1,024 open files.
const MAX_IDLE: usize = 256;
/// How long after `--run-timeout` a shim may take to stop its commands and say so.
const TIME_TO_STOP: Duration = Duration::from_secs(5);

pub struct Remote {
    pub id: String,
    /// What the next two are made from when first needed, since they may take secrets from a store.
    written: Result<(Listing, Arc<Config>)>,
    entry: OnceLock<Result<Entry>>,
    login: OnceLock<Result<Endpoint>>,
    link: Mutex<Link>,
    visits: Mutex<Visits>,
    /// It runs from the arrival of the first visitor.
    pub(super) limit: Arc<TimeLimit>,
    /// The id of the boot in which this command first saw the host, or the last that it has waited for.
    pub(super) known_boot: Mutex<Option<String>>,
}

pub enum Obstacle {
    /// Its roster entry cannot be used, so it was not tried.
    BadEntry,
    Transport(TransportError),
}

#[derive(Default)]
struct Link {
    connection: Slot,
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
    pub fn listed(id: &str, listing: &Listing, config: Arc<Config>) -> Arc<Self> {
        Self::new(id.into(), Ok((listing.clone(), config)))
    }

    pub fn new(id: String, written: Result<(Listing, Arc<Config>)>) -> Arc<Self> {
        Arc::new(Self {
            id,
            written,
            entry: OnceLock::new(),
            login: OnceLock::new(),
            link: Mutex::default(),
            visits: Mutex::default(),
            limit: Arc::default(),
            known_boot: Mutex::default(),
        })
    }

    /// The same host, with no connection.
    pub fn twin(&self) -> Arc<Self> {
        Self::new(self.id.clone(), self.written.clone())
    }

    /// A bad entry fails only its own host.
    pub fn entry(&self) -> Result<&Entry> {
        self.entry.get_or_init(|| self.read(Entry::new)).as_ref().map_err(CallError::clone)
    }

    /// So does a secret of its entry that cannot be read.
    pub(super) fn login(&self) -> Result<&Endpoint> {
        self.login.get_or_init(|| self.read(Entry::login)).as_ref().map_err(CallError::clone)
    }

    fn read<T>(&self, make: fn(&str, &Listing, &Config) -> Result<T>) -> Result<T> {
        let (listing, config) = self.written.as_ref().map_err(CallError::clone)?;
        make(&self.id, listing, config)
    }

    /// What kept brine from getting in, if anything did.
    pub fn obstacle(&self) -> Option<Obstacle> {
        if self.entry().is_err() || self.login.get().is_some_and(Result::is_err) {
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
        let start = || link.attempt(fleet, &self.limit, connection.start_shim());
        let shim = profile::timed(Phase::Login, "starting the shim", start)?;
        let entry = self.entry()?;
        let python = fleet.project.python.setup_for_host(&entry.settings);
        let identity = Identity { python, operator: fleet.operator(), ..entry.identity.clone() };
        let reconnecting = Some(returning::reconnecting(fleet, self.login()?, &link.connection));
        let setup = Setup { identity, interrupted: fleet.interrupted.clone(), limit: self.limit.clone(), reconnecting };
        let session = Session::start(&fleet.runtime, shim, setup)?;
        Ok(link.session.insert(Arc::new(session)).clone())
    }

    pub fn open_session(&self) -> Option<Arc<Session>> {
        self.link.lock().session.clone()
    }

    /// For a host that is going down, and so cannot be expected to tidy up.
    pub(super) fn forget_connection(&self, fleet: &Fleet) {
        self.hang_up(fleet).ok();
        self.link.lock().failure = None;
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
        let show = |lines: &str| live::lines(&self.id, lines, 0);
        let watcher = fleet.project.config.output.live.then_some::<Watcher<'_>>(&show);
        let run = async {
            tokio::select! {
                output = connection.run_watched(command, self.limit.left(), watcher) => output.map_err(disconnected),
                () = self.limit.passed_with_grace() => Err(TimeLimit::error("and the host did not answer")),
            }
        };
        let output = profile::timed(Phase::Calls, "the command", || fleet.runtime.block_on(run))?;
        if output.status != 0 && self.limit.has_passed() {
            return Err(TimeLimit::error("and the command was stopped"));
        }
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
        if let Some(connection) = link.connection.lock().clone() {
            return Ok(connection);
        }
        if fleet.project.config.review.offline {
            return Err(CallError::bad_argument("--offline connects to no host"));
        }
        let entry = self.entry()?;
        for warning in &entry.warnings {
            tracing::warn!("{warning}");
        }
        let log_in = || link.attempt(fleet, &self.limit, fleet.connector.connect(self.login()?));
        let connection = profile::timed(Phase::Login, "SSH", log_in)?;
        tracing::debug!("{}: logged in", self.id);
        Ok(link.connection.lock().insert(Arc::new(connection)).clone())
    }

    pub(super) fn is_open(&self) -> bool {
        self.link.lock().connection.lock().is_some()
    }

    pub(super) fn arrive(&self, fleet: &Fleet) {
        let mut visits = self.visits.lock();
        visits.count += 1;
        if visits.count == 1
            && let Some(length) = fleet.project.config.safety.run_timeout.filter(|length| !length.0.is_zero())
        {
            // The host may have a failed run to undo.
            let undoes = self.entry().ok().filter(|_| fleet.project.config.safety.undo_on_failure);
            let time_to_undo = undoes.map_or(Duration::ZERO, |entry| fleet.reconnect_time(&entry.endpoint));
            self.limit.start(length.0, TIME_TO_STOP + time_to_undo);
        }
        if std::mem::take(&mut visits.is_idle) {
            fleet.idle_connections.fetch_sub(1, Ordering::Relaxed);
        }
    }

    pub(super) fn leave(&self, fleet: &Fleet) {
        let mut visits = self.visits.lock();
        visits.count -= 1;
        if visits.count > 0 {
            return;
        }
        fleet.workers.release(&self.id);
        // A shim that has run out of time starts nothing more.
        let is_spent = self.limit.has_passed();
        self.limit.clear();
        if !self.is_open() {
            return;
        }
        let add_one = |idle| (idle < MAX_IDLE).then_some(idle + 1);
        visits.is_idle = !is_spent
            && fleet.keeps_connections.load(Ordering::Relaxed)
            && fleet.idle_connections.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add_one).is_ok();
        if !visits.is_idle {
            self.close(fleet);
        }
    }

    pub(super) fn close(&self, fleet: &Fleet) {
        if let Err(error) = self.hang_up(fleet) {
            tracing::warn!("{}: {error}", self.id);
        }
    }

    fn hang_up(&self, fleet: &Fleet) -> Result<(), TransportError> {
        let mut link = self.link.lock();
        if let Some(session) = link.session.take() {
            if let Ok(boot) = session.boot(Duration::ZERO) {
                self.known_boot.lock().get_or_insert(boot.id);
            }
            session.close();
        }
        // The slot is the old session's, which must not fill the next one's.
        let connection = std::mem::take(&mut link.connection).lock().take();
        connection.and_then(Arc::into_inner).map_or(Ok(()), |connection| fleet.runtime.block_on(connection.close()))
    }
}

impl Link {
    /// Neither Ctrl-C nor `--run-timeout` waits for a host that has not let us in yet.
    fn attempt<T>(
        &mut self,
        fleet: &Fleet,
        limit: &TimeLimit,
        step: impl Future<Output = Result<T, TransportError>>,
    ) -> Result<T> {
        let in_time = async {
            tokio::select! {
                done = step => done,
                () = limit.passed() => Err(TransportError::Connection(TimeLimit::error("while connecting").message)),
            }
        };
        let done = fleet
            .unless_interrupted(in_time)
            .unwrap_or_else(|| Err(TransportError::Connection("interrupted while connecting".into())));
        done.map_err(|error| disconnected(self.failure.insert(error).clone()))
    }
}

fn disconnected(error: TransportError) -> CallError {
    CallError::new(ErrorKind::Disconnected, error)
}
