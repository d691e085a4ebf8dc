//! What parallel states share: a limit on their number, and turns at whatever they would otherwise spoil.

use brine_wire::Contends;
use parking_lot::{Condvar, Mutex, MutexGuard};

/// Lets parallel states start in their order, with at most `limit` of them running.
///
/// A state waits only for earlier ones, as its requisites do, so nothing can wait in a circle.
pub struct Admission {
    limit: usize,
    finished: Mutex<usize>,
    changed: Condvar,
}

impl Admission {
    pub fn new(limit: usize) -> Self {
        Self { limit: limit.max(1), finished: Mutex::new(0), changed: Condvar::new() }
    }

    /// `earlier` is how many parallel states came before this one. `work` learns whether it had to wait.
    pub fn admit(&self, earlier: usize, work: impl FnOnce(bool)) {
        let is_full = |finished: &mut usize| earlier >= finished.saturating_add(self.limit);
        let mut finished = self.finished.lock();
        let has_waited = is_full(&mut finished);
        self.changed.wait_while(&mut finished, is_full);
        drop(finished);

        work(has_waited);

        *self.finished.lock() += 1;
        self.changed.notify_all();
    }
}

/// A lock for each thing that states contend for. It is held from the look at the host to the end of the change.
#[derive(Default)]
pub struct Turns {
    files: Mutex<()>,
    packages: Mutex<()>,
}

impl Turns {
    pub fn take(&self, contends: Contends) -> Option<MutexGuard<'_, ()>> {
        match contends {
            Contends::Files | Contends::FilesToReplace => Some(self.files.lock()),
            Contends::Packages => Some(self.packages.lock()),
            Contends::Nothing => None,
        }
    }
}
