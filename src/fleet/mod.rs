//! The hosts of one command: which they are, their connections, and work across them.

mod events;
mod mine;
pub mod parallel;
mod remote;
mod report;
mod rollout;
mod select;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use brine_data::Dict;
use brine_shim::Machine;
use brine_wire::{CallError, FromShim, Identity, Result, Returned, StateResult};
use indexmap::IndexMap;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::watch;

pub use events::Event;
pub use remote::Remote;
pub use report::{HostReport, Status};
pub use rollout::{Rollout, Share};
pub use select::{Asker, Selection, Target};

use crate::config::Config;
use crate::output::{self, Progress};
use crate::project::Project;
use crate::scope::Scope;
use crate::transport::Connector;

/// As in salt-ssh.
const DEFAULT_MAX_PROCS: usize = 25;

pub struct Fleet {
    pub project: Project,
    pub progress: Progress,
    pub mine: mine::Mine,
    pub events: events::Events,
    pub runtime: Handle,
    /// The id of the controller itself.
    pub own_id: String,
    pub max_procs: usize,
    connector: Connector,
    nodegroups: Dict,
    roster: OnceLock<Result<select::Listed>>,
    /// Hosts that a target named and the roster does not list.
    unlisted: Mutex<IndexMap<String, Arc<Remote>>>,
    local_machine: OnceLock<Arc<Machine>>,
    interrupted: watch::Receiver<bool>,
    keeps_connections: AtomicBool,
    idle_connections: AtomicUsize,
    pushes_asked_for: AtomicBool,
}

impl Fleet {
    pub fn new(
        project: Project,
        runtime: Handle,
        progress: Progress,
        interrupted: watch::Receiver<bool>,
    ) -> Result<Arc<Self>> {
        let (config, display) = (&project.config, progress.clone());
        let hostname = rustix::system::uname().nodename().to_string_lossy().into_owned();
        Ok(Arc::new(Self {
            own_id: config.get_or::<String>("id", hostname)? + "_master",
            max_procs: config.get_or("ssh_max_procs", DEFAULT_MAX_PROCS).map(|procs: usize| procs.max(1))?,
            nodegroups: config.get("nodegroups")?.unwrap_or_default(),
            connector: Connector::new(Box::new(move |ask| display.suspend(ask))),
            mine: mine::Mine::default(),
            events: events::Events::default(),
            roster: OnceLock::new(),
            unlisted: Mutex::default(),
            local_machine: OnceLock::new(),
            keeps_connections: AtomicBool::new(!project.reactors.is_empty()),
            idle_connections: AtomicUsize::new(0),
            pushes_asked_for: AtomicBool::new(false),
            project,
            progress,
            runtime,
            interrupted,
        }))
    }

    /// Another with the same settings, which remembers nothing of files or hosts.
    pub fn fresh(&self) -> Result<Arc<Self>> {
        self.with_config(self.project.config.clone())
    }

    pub fn with_config(&self, config: Config) -> Result<Arc<Self>> {
        Self::new(Project::open(config)?, self.runtime.clone(), self.progress.clone(), self.interrupted.clone())
    }

    /// Calls `stop` if Ctrl-C comes while `work` runs.
    pub fn interruptible<T>(&self, stop: impl FnOnce() + Send + 'static, work: impl FnOnce() -> T) -> T {
        let mut interrupted = self.interrupted.clone();
        let watcher = self.runtime.spawn(async move { interrupted.wait_for(|yes| *yes).await.is_ok().then(stop) });
        let done = work();
        watcher.abort();
        done
    }

    pub fn has_roster(&self) -> bool {
        self.roster.get().is_some()
    }

    pub fn nodegroups(&self) -> &Dict {
        &self.nodegroups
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

    pub fn accepts_pushes(&self) -> bool {
        self.pushes_asked_for.load(Ordering::Relaxed) || self.project.config.flag("file_recv")
    }

    pub fn local_machine(&self) -> Arc<Machine> {
        self.local_machine.get_or_init(|| self.new_local_machine(drop)).clone()
    }

    /// The controller as a host of its own, which hands the result of each state to `finished`.
    pub fn new_local_machine(&self, finished: impl Fn(StateResult) + Send + Sync + 'static) -> Arc<Machine> {
        let id = self.own_id.clone();
        let identity = Identity { id: id.clone(), python: self.project.python.setup.clone(), ..Identity::default() };
        let notify = move |message| match message {
            FromShim::Log { level, message } => output::log(level, &id, &message),
            FromShim::Finished { result, .. } => finished(result),
            _ => {}
        };
        Machine::new(identity, Box::new(notify))
    }

    /// Does work for a host, whose connection opens when first needed and stays open meanwhile.
    /// A bug costs that host, and not the run.
    pub fn visit<T>(self: &Arc<Self>, remote: &Arc<Remote>, work: impl FnOnce(&Scope) -> Result<T>) -> Result<T> {
        remote.arrive(self);
        let done = catch_unwind(AssertUnwindSafe(|| work(&Scope::new(self, Some(remote)))));
        remote.leave(self);
        done.unwrap_or_else(|_| Err(CallError::failed("a bug in brine stopped this host; please report it")))
    }

    /// Calls a function for a host. It connects first, so that a host that is down is reported as that.
    pub fn call(self: &Arc<Self>, remote: &Arc<Remote>, function: &str, args: brine_wire::Args) -> Result<Returned> {
        self.visit(remote, |scope| remote.session(self).and_then(|_| scope.call_for_operator(function, args)))
    }

    /// Closes the connections that were kept.
    pub fn close(&self) {
        let listed = self.roster.get().into_iter().flatten().flat_map(|listed| listed.hosts.values().cloned());
        let mut open: Vec<_> = listed.chain(self.unlisted.lock().values().cloned()).collect();
        open.retain(|remote| remote.is_open());
        parallel::map(&open, self.max_procs, |remote| remote.close(self));
    }
}
