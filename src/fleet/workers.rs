//! The controller as a machine of its own for each host in hand, with a Python of its own.
//!
//! A site's code counts on having its process to itself: its environment, working directory, locks and globals. So, like
//! the workers of a Salt master, each serves one host at a time, and then goes on to another with its imports done.

use std::collections::HashMap;
use std::sync::Arc;

use brine_shim::Machine;
use parking_lot::Mutex;

#[derive(Default)]
pub struct Workers {
    /// By the id of the host.
    busy: Mutex<HashMap<String, Arc<Machine>>>,
    idle: Mutex<Vec<Arc<Machine>>>,
}

impl Workers {
    pub fn of(&self, id: &str, new: impl FnOnce() -> Arc<Machine>) -> Arc<Machine> {
        self.busy.lock().entry(id.into()).or_insert_with(|| self.idle.lock().pop().unwrap_or_else(new)).clone()
    }

    /// One that is still at work, or whose environment was changed, is not handed on.
    pub fn release(&self, id: &str) {
        let released = self.busy.lock().remove(id);
        if let Some(machine) = released.filter(|machine| Arc::strong_count(machine) == 1 && machine.is_as_new()) {
            self.idle.lock().push(machine);
        }
    }
}
