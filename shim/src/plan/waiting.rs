//! For states that wait until something holds.
//!
//! What they wait for is usually started by an earlier state, so test mode asks nothing and calls them pending.

use std::thread::sleep;
use std::time::{Duration, Instant};

use brine_wire::{CallError, ErrorKind, Result};

use crate::Host;

/// Gives the last failure where the time runs out. A mistake in the state itself ends the wait at once.
pub fn repeat(host: &Host, limit: Duration, pause: Duration, attempt: impl Fn() -> Result<()>) -> Result<()> {
    let start = Instant::now();
    let has_time = || start.elapsed().saturating_add(pause) < limit && !host.machine.is_interrupted();
    loop {
        match attempt() {
            Err(error) if error.kind == ErrorKind::Failed && has_time() => sleep(pause),
            last => return last,
        }
    }
}

pub fn seconds(count: f64) -> Result<Duration> {
    Duration::try_from_secs_f64(count).map_err(CallError::bad_argument)
}
