//! What one state has found out about the host and keeps for the next, and when that is forgotten.
//!
//! All that may change the host does so under a [`Change`]. Its start drops what is kept, and nothing is kept until
//! it has ended. The host also changes by itself, so each finding has a short life.

use std::any::Any;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Probe;

#[derive(Default)]
pub struct Findings(Mutex<State>);

#[derive(Default)]
struct State {
    changes_begun: u64,
    changes_in_progress: usize,
    commands_run: u64,
    /// At most one of each type. They are dropped under the lock, so no change starts before an open program has ended.
    kept: Vec<(Lease, Box<dyn Any + Send>)>,
}

/// The right to keep what is found out from now on, until a change begins or its time is up.
#[derive(Clone, Copy)]
pub struct Lease {
    changes_begun: u64,
    end: Instant,
}

/// Held for as long as the host may be changing.
#[must_use]
pub struct Change<'a> {
    findings: &'a Findings,
    is_command: bool,
}

impl Findings {
    pub fn begin_change(&self) -> Change<'_> {
        self.begin(false)
    }

    /// For a change that can do anything at all; see [`Probe::commands_run`].
    pub fn begin_command(&self) -> Change<'_> {
        self.begin(true)
    }

    fn begin(&self, is_command: bool) -> Change<'_> {
        let mut state = self.0.lock();
        state.changes_begun += 1;
        state.changes_in_progress += 1;
        state.kept.clear();
        Change { findings: self, is_command }
    }

    pub fn forget(&self) {
        drop(self.begin_change());
    }

    /// For a command that is still running, and may have changed the host so far.
    pub fn count_command(&self) {
        drop(self.begin_command());
    }

    fn drop_expired(&self) {
        self.0.lock().kept.retain(|(lease, _)| Instant::now() < lease.end);
    }

    fn take(&self, is_wanted: fn(&dyn Any) -> bool) -> Option<(Lease, Box<dyn Any + Send>)> {
        self.drop_expired();
        let mut state = self.0.lock();
        let position = state.kept.iter().position(|(_, kept)| is_wanted(&**kept))?;
        Some(state.kept.swap_remove(position))
    }

    fn keep(&self, lease: Lease, finding: Box<dyn Any + Send>) {
        let mut state = self.0.lock();
        if lease.changes_begun == state.changes_begun && Instant::now() < lease.end {
            state.kept.retain(|(_, kept)| (**kept).type_id() != (*finding).type_id());
            state.kept.push((lease, finding));
        }
    }
}

impl Drop for Change<'_> {
    fn drop(&mut self) {
        let mut state = self.findings.0.lock();
        state.changes_in_progress -= 1;
        state.commands_run += u64::from(self.is_command);
    }
}

impl Probe {
    /// Grows with each command run through [`super::Host::run`]. What was read at an older count may be stale.
    pub fn commands_run(&self) -> u64 {
        self.machine.findings.0.lock().commands_run
    }

    /// To be taken before the look at the host. There is none outside a state run, or during a change.
    pub fn lease(&self, life: Duration) -> Option<Lease> {
        self.chunk()?;
        let state = self.machine.findings.0.lock();
        if state.changes_in_progress > 0 {
            return None;
        }
        let lease = Lease { changes_begun: state.changes_begun, end: Instant::now() + life };
        drop(state);

        // An open program must also end on time while a later state waits for something.
        let machine = Arc::downgrade(&self.machine);
        let expire = move || {
            thread::sleep(life);
            if let Some(machine) = machine.upgrade() {
                machine.findings.drop_expired();
            }
        };
        thread::Builder::new().spawn(expire).is_ok().then_some(lease)
    }

    /// Leaves it for later states, in place of any other `T`, if the lease still holds.
    pub fn keep_finding<T: Any + Send>(&self, lease: Lease, finding: T) {
        self.machine.findings.keep(lease, Box::new(finding));
    }

    /// The `T` that an earlier state kept. No parallel state gets it until it is kept again.
    pub fn take_finding<T: Any>(&self) -> Option<(Lease, T)> {
        self.chunk()?;
        let (lease, kept) = self.machine.findings.take(|kept| kept.is::<T>())?;
        Some((lease, *kept.downcast().ok()?))
    }
}
