//! What lasts for the life of a shim process.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use brine_data::Dict;
use brine_wire::{FromShim, Grains, Identity};
use parking_lot::Mutex;

use super::lock::RunLock;
use super::os;
use crate::engine::Turns;
use crate::{grains, python};

/// Sends the controller a message that has no reply.
pub type Notify = Box<dyn Fn(FromShim) + Send + Sync>;

pub struct Machine {
    pub(crate) identity: Identity,
    pub(crate) run_lock: RunLock,
    pub(crate) turns: Arc<Turns>,
    pub(crate) python: python::Bridge,
    /// Changes to the environment that commands inherit; `None` unsets.
    pub(super) variables: Mutex<BTreeMap<String, Option<String>>>,
    commands_run: AtomicU64,
    notify: Notify,
    grains: Mutex<Option<Arc<Dict>>>,
    memos: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    interrupted: AtomicBool,
}

impl Machine {
    pub fn new(identity: Identity, notify: Notify) -> Arc<Self> {
        let inherited = std::env::var("PATH").unwrap_or_default();
        let path = identity.path.as_ref().map(|path| ("PATH".into(), Some(path.replace("$PATH", &inherited))));
        // Under sshd, a bash at the first level reads ~/.bashrc, whose output and settings would spoil a command's.
        let shell_level = ("SHLVL".into(), Some("1".into()));
        if let Some(mask) = identity.umask {
            os::set_umask(mask);
        }
        Arc::new(Self {
            identity,
            run_lock: RunLock::default(),
            turns: Arc::default(),
            python: python::Bridge::default(),
            variables: Mutex::new(path.into_iter().chain([shell_level]).collect()),
            commands_run: AtomicU64::new(0),
            notify,
            grains: Mutex::default(),
            memos: Mutex::default(),
            interrupted: AtomicBool::new(false),
        })
    }

    /// Lets each running state finish, and starts no other.
    pub fn interrupt(&self) {
        self.interrupted.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    pub(crate) fn notify(&self, message: FromShim) {
        (self.notify)(message);
    }

    /// Collected when they are first needed.
    pub(crate) fn grains(&self) -> Arc<Dict> {
        self.grains
            .lock()
            .get_or_insert_with(|| self.publish(grains::collect(&self.identity, self.python.grains(), false)))
            .clone()
    }

    pub(crate) fn reload_grains(&self) {
        *self.grains.lock() = Some(self.publish(grains::collect(&self.identity, self.python.grains(), false)));
    }

    /// Also makes the slow lookups.
    pub(crate) fn complete_grains(&self) {
        self.grains();
        let complete = grains::collect(&self.identity, self.python.grains(), true);
        *self.grains.lock() = Some(self.publish(complete));
    }

    /// Sends the grains to the controller, and returns those that are known.
    fn publish(&self, grains: Grains) -> Arc<Dict> {
        let known = Arc::new(grains.known.clone());
        self.notify(FromShim::Grains(grains));
        known
    }

    pub(crate) fn set_variable(&self, name: &str, value: Option<String>) {
        self.variables.lock().insert(name.into(), value);
    }

    pub(crate) fn variables_set(&self) -> Dict {
        self.variables.lock().iter().map(|(name, value)| (name, value.as_ref())).collect()
    }

    /// Marks what was read of the host so far as stale; see `Probe::commands_run`.
    pub(crate) fn count_command(&self) {
        self.commands_run.fetch_add(1, Ordering::Relaxed);
    }

    pub(super) fn commands_run(&self) -> u64 {
        self.commands_run.load(Ordering::Relaxed)
    }

    pub(super) fn memo<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let memo = self.memos.lock().entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default())).clone();
        memo.downcast().unwrap_or_default()
    }

    pub(crate) fn forget_memos(&self) {
        self.memos.lock().clear();
    }
}
