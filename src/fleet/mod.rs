//! The hosts of one command: which they are, their connections, and what is kept for all of them.

mod events;
mod hosts;
mod mine;
mod remote;
mod report;
mod rerun;
mod returning;
mod revisions;
mod rollout;
mod start_time;
mod workers;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use brine_shim::Machine;
use brine_wire::{CallError, FromShim, Identity, JID_FORMAT, Result, Signature, StateResult, Traits};
use indexmap::IndexMap;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::watch;

pub use events::Event;
pub use hosts::{Listed, Selection, Target};
pub use mine::{Gathered, Gathering, MineKey, Offer};
pub use remote::Remote;
pub use report::{HostReport, Status};
pub use rerun::{Attempt, Owed};
pub use rollout::Rollout;

use crate::config::Config;
use crate::facts::Facts;
use crate::facts::mine::LastAnswers;
use crate::git::Repositories;
use crate::history::{self, History, Job};
use crate::output::{self, Progress};
use crate::project::Project;
use crate::transport::{Connector, DEFAULT_TIMEOUT, Endpoint};
use crate::{parallel, profile};

/// A roster's `timeout` is often a few seconds, which is less than a network takes to restart.
const LEAST_TO_RECONNECT: Duration = Duration::from_secs(30);

pub struct Fleet {
    pub project: Project,
    pub progress: Progress,
    pub mine: mine::Mine,
    pub events: events::Events,
    pub facts: Arc<Facts>,
    pub last_answers: LastAnswers,
    pub history: Arc<History>,
    pub reruns: rerun::Reruns,
    pub runtime: Handle,
    /// The id of the controller itself.
    pub own_id: String,
    pub max_procs: usize,
    /// That of the first run which `state.undo` has reversed.
    pub undone_jid: OnceLock<String>,
    /// When the command began, by both clocks.
    began: Instant,
    time: jiff::Timestamp,
    connector: Arc<Connector>,
    /// Read when a host is first wanted, as some runners need none.
    roster: OnceLock<Result<Listed>>,
    /// Hosts that a target named and the roster does not list.
    unlisted: Mutex<IndexMap<String, Arc<Remote>>>,
    workers: workers::Workers,
    interrupted: watch::Receiver<bool>,
    keeps_connections: AtomicBool,
    idle_connections: AtomicUsize,
    pushes_asked_for: AtomicBool,
    /// Whether anything has changed or would, for `--detailed-exitcode`.
    has_drift: Arc<AtomicBool>,
    revisions: revisions::Revisions,
}

impl Fleet {
    pub fn new(project: Project, runtime: Handle, progress: Progress, interrupted: watch::Receiver<bool>) -> Arc<Self> {
        Arc::new(Self::unshared(project, runtime, progress, interrupted))
    }

    fn unshared(project: Project, runtime: Handle, progress: Progress, interrupted: watch::Receiver<bool>) -> Self {
        let settings = &project.config.project;
        // A question for a passphrase must not be drawn over.
        let display = progress.clone();
        Self {
            own_id: settings.id.clone().unwrap_or_else(crate::user_file::machine_name) + "_master",
            max_procs: settings.ssh_max_procs.max(1),
            began: Instant::now(),
            time: start_time::distinct(),
            connector: Connector::new(Box::new(move |ask| display.suspend(ask))).into(),
            mine: mine::Mine::default(),
            events: events::Events::default(),
            undone_jid: OnceLock::new(),
            roster: OnceLock::new(),
            unlisted: Mutex::default(),
            workers: workers::Workers::default(),
            // A reaction is likely to come back to the hosts.
            keeps_connections: AtomicBool::new(!project.reactors.is_empty()),
            idle_connections: AtomicUsize::new(0),
            pushes_asked_for: AtomicBool::new(false),
            facts: Facts::new(&project.config).into(),
            last_answers: LastAnswers::new(&project.config, true),
            history: Arc::default(),
            reruns: rerun::Reruns::new(&project.config),
            has_drift: Arc::default(),
            revisions: revisions::Revisions::default(),
            project,
            progress,
            runtime,
            interrupted,
        }
    }

    /// Another with the same settings, which remembers nothing of files or hosts.
    pub fn fresh(&self) -> Result<Arc<Self>> {
        self.reopened(self.project.config.forgetting_secrets()?, Arc::new(Repositories::new(&self.project.config)?))
            .map(Arc::new)
    }

    pub fn with_config(&self, config: Config) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { history: self.history.clone(), ..self.reopened(config, self.project.git.clone())? }))
    }

    fn reopened(&self, config: Config, git: Arc<Repositories>) -> Result<Self> {
        let project = self.project.open_again(config, git)?;
        let other = Self::unshared(project, self.runtime.clone(), self.progress.clone(), self.interrupted.clone());
        Ok(Self { has_drift: self.has_drift.clone(), ..other })
    }

    /// After a wait in which anything may have changed.
    pub fn read_again(&self) {
        self.project.forget_files();
        self.mine.forget();
    }

    pub fn note_drift(&self) {
        self.has_drift.store(true, Ordering::Relaxed);
    }

    pub fn has_drift(&self) -> bool {
        self.has_drift.load(Ordering::Relaxed)
    }

    /// What names this command's runs in the hosts' journals: `--jid`, or else its time in UTC, as Salt writes it.
    pub fn jid(&self) -> String {
        let given = self.project.config.project.jid.as_ref().map(ToString::to_string);
        given.unwrap_or_else(|| self.time.strftime(JID_FORMAT).to_string())
    }

    /// For the hosts' logs and locks.
    fn operator(&self) -> String {
        format!("{}, jid {}", history::operator(), self.jid().replace(char::is_control, " "))
    }

    /// `words` are the arguments as they were typed, and `declared` is what brine knows of the function.
    pub fn begin_history(
        &self,
        function: &str,
        words: Vec<String>,
        target: &Target,
        hosts: Vec<String>,
        declared: Option<(&'static Signature, Traits)>,
    ) {
        let config = &self.project.config;
        let job = Job {
            jid: self.jid(),
            started: self.time,
            function: function.into(),
            words,
            target: target.expression.clone(),
            target_kind: target.kind.clone(),
            hosts,
            folders: self.project.files.all_roots().cloned().chain([config.config_dir().into()]).collect(),
            parameters: declared.iter().flat_map(|(signature, _)| signature.params()).map(|param| param.name).collect(),
            runs_states: declared.is_some_and(|(_, traits)| traits.runs_states),
        };
        self.history.begin(config, &self.runtime, job);
    }

    /// How long brine tries to get back to a run.
    pub fn reconnect_time(&self, endpoint: &Endpoint) -> Duration {
        let given = self.project.config.safety.reconnect_timeout.map(|time| time.0);
        given.unwrap_or(endpoint.timeout.unwrap_or(DEFAULT_TIMEOUT).max(LEAST_TO_RECONNECT))
    }

    /// Calls `stop` if Ctrl-C comes while `work` runs.
    pub fn interruptible<T>(&self, stop: impl FnOnce() + Send + 'static, work: impl FnOnce() -> T) -> T {
        let mut interrupted = self.interrupted.clone();
        let watcher = self.runtime.spawn(async move {
            if interrupted.wait_for(|yes| *yes).await.is_ok() {
                stop();
            }
        });
        let done = work();
        watcher.abort();
        done
    }

    pub fn is_interrupted(&self) -> bool {
        *self.interrupted.borrow()
    }

    /// Waits for `work`. `None` if Ctrl-C comes first.
    pub fn unless_interrupted<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut interrupted = self.interrupted.clone();
        self.runtime.block_on(async {
            tokio::select! {
                biased;
                Ok(_) = interrupted.wait_for(|yes| *yes) => None,
                done = work => Some(done),
            }
        })
    }

    /// For a command that will come back to its hosts.
    pub fn keep_connections(&self) {
        self.keeps_connections.store(true, Ordering::Relaxed);
    }

    /// For when the operator runs `cp.push` by name.
    pub fn accept_pushes(&self) {
        self.pushes_asked_for.store(true, Ordering::Relaxed);
    }

    pub fn is_pushing(&self) -> bool {
        self.pushes_asked_for.load(Ordering::Relaxed)
    }

    pub fn accepts_pushes(&self) -> bool {
        self.is_pushing() || self.project.config.hosts.file_recv
    }

    /// Where what runs on the controller runs for the host with this id.
    pub fn local_machine(&self, id: &str) -> Arc<Machine> {
        self.workers.of(id, || self.new_local_machine(drop))
    }

    /// The controller as a host of its own, which hands the result of each state to `finished`.
    pub fn new_local_machine(&self, finished: impl Fn(StateResult) + Send + Sync + 'static) -> Arc<Machine> {
        let id = self.own_id.clone();
        let identity = Identity { id: id.clone(), python: self.project.python.setup.clone(), ..Identity::default() };
        let notify = move |message| match message {
            FromShim::Log { level, message } => output::log(level, &id, &message),
            FromShim::Output { lines, skipped } => output::live::lines(&id, &lines, skipped),
            FromShim::Finished { result, .. } => finished(result),
            _ => {}
        };
        Machine::new(identity, Arc::new(notify))
    }

    /// Does work for a host, whose connection opens when first needed and stays open meanwhile.
    /// A bug costs that host, and not the run.
    pub fn visit<T>(&self, remote: &Remote, work: impl FnOnce() -> Result<T>) -> Result<T> {
        remote.arrive(self);
        let done = profile::of_host(&remote.id, || catch_unwind(AssertUnwindSafe(work)));
        remote.leave(self);
        done.unwrap_or_else(|_| Err(CallError::failed("a bug in brine stopped this host; please report it")))
    }

    /// Closes the connections that were kept.
    pub fn close(&self) {
        self.revisions.close();
        let listed = self.roster.get().into_iter().flatten().flat_map(|listed| listed.hosts.values().cloned());
        let mut open: Vec<_> = listed.chain(self.unlisted.lock().values().cloned()).collect();
        open.retain(|remote| remote.is_open());
        parallel::map(&open, self.max_procs, |remote| remote.close(self));
        self.connector.close();
    }
}
