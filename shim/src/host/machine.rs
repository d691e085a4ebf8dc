//! What lasts for the life of a shim process.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use brine_data::Dict;
use brine_wire::{FromShim, Grains, Identity};
use parking_lot::Mutex;

use super::findings::Findings;
use super::lock::RunLock;
use super::os;
use super::time_limit::TimeLimit;
use crate::engine::Turns;
use crate::journal::Journal;
use crate::{grains, python};

/// Takes the messages for the controller that have no reply.
pub trait Notify: Send + Sync {
    fn notify(&self, message: FromShim);

    /// Waits, but not for long, until those so far have left this process.
    fn flush(&self) {}

    /// Whether so many wait to be sent that those which can be spared should be.
    fn is_behind(&self) -> bool {
        false
    }
}

impl<F: Fn(FromShim) + Send + Sync> Notify for F {
    fn notify(&self, message: FromShim) {
        self(message);
    }
}

pub struct Machine {
    pub(crate) identity: Identity,
    pub(crate) run_lock: RunLock,
    pub(crate) time_limit: TimeLimit,
    /// That of the outermost run in progress, which the runs within it share.
    pub(crate) journal: Mutex<Weak<Journal>>,
    pub(crate) turns: Arc<Turns>,
    pub(crate) python: python::Bridge,
    pub(crate) findings: Findings,
    /// Changes to the environment that commands inherit; `None` unsets.
    pub(crate) variables: Mutex<BTreeMap<String, Option<String>>>,
    has_set_variables: AtomicBool,
    notify: Arc<dyn Notify>,
    grains: Mutex<Option<Arc<Dict>>>,
    memos: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    interrupted: AtomicBool,
    rebooting: AtomicBool,
    keeps_journal: AtomicBool,
}

impl Machine {
    pub fn new(identity: Identity, notify: Arc<dyn Notify>) -> Arc<Self> {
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
            time_limit: TimeLimit::default(),
            journal: Mutex::default(),
            turns: Arc::default(),
            python: python::Bridge::default(),
            findings: Findings::default(),
            variables: Mutex::new(path.into_iter().chain([shell_level]).collect()),
            has_set_variables: AtomicBool::new(false),
            notify,
            grains: Mutex::default(),
            memos: Mutex::default(),
            interrupted: AtomicBool::new(false),
            rebooting: AtomicBool::new(false),
            keeps_journal: AtomicBool::new(false),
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
        self.notify.notify(message);
    }

    pub(crate) fn flush(&self) {
        self.notify.flush();
    }

    pub(super) fn is_behind(&self) -> bool {
        self.notify.is_behind()
    }

    /// Starts no further state, and stops the commands that are running. False if the limit was lifted.
    pub(crate) fn run_out_of_time(&self) -> bool {
        self.time_limit.expire(|| self.interrupt())
    }

    /// A run has stopped for a reboot, and will need its journal afterwards.
    pub(crate) fn set_rebooting(&self, is_rebooting: bool) {
        self.rebooting.store(is_rebooting, Ordering::Relaxed);
    }

    pub(crate) fn is_rebooting(&self) -> bool {
        self.rebooting.load(Ordering::Relaxed)
    }

    pub(crate) fn note_journal_kept(&self) {
        self.keeps_journal.store(true, Ordering::Relaxed);
    }

    /// Whether a request has shown that the settings let the shim write to the journal's folder.
    pub(crate) fn keeps_journal(&self) -> bool {
        self.keeps_journal.load(Ordering::Relaxed)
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
        self.has_set_variables.store(true, Ordering::Relaxed);
        self.variables.lock().insert(name.into(), value);
    }

    /// Whether its commands still get the environment that it began with.
    pub fn is_as_new(&self) -> bool {
        !self.has_set_variables.load(Ordering::Relaxed)
    }

    pub(crate) fn variables_set(&self) -> Dict {
        self.variables.lock().iter().map(|(name, value)| (name, value.as_ref())).collect()
    }

    pub(super) fn memo<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let memo = self.memos.lock().entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default())).clone();
        memo.downcast().unwrap_or_default()
    }

    pub(crate) fn forget_memos(&self) {
        self.memos.lock().clear();
    }
}
