//! `--run-timeout` for one host. The shim enforces it, and the controller gives up on a host that does not.

use std::time::{Duration, Instant};

use brine_wire::{CallError, ErrorKind};
use tokio::sync::watch;

#[derive(Default)]
pub struct TimeLimit(watch::Sender<Option<Deadline>>);

#[derive(Clone, Copy)]
struct Deadline {
    end: Instant,
    /// How long after that the shim may take to say that it has stopped.
    grace: Duration,
}

impl TimeLimit {
    pub fn start(&self, length: Duration, grace: Duration) {
        self.0.send_replace(Some(Deadline { end: Instant::now() + length, grace }));
    }

    pub fn clear(&self) {
        self.0.send_replace(None);
    }

    pub fn left(&self) -> Option<Duration> {
        self.0.borrow().map(|deadline| deadline.end.saturating_duration_since(Instant::now()))
    }

    pub fn has_passed(&self) -> bool {
        self.left().is_some_and(|left| left.is_zero())
    }

    pub fn error(what: &str) -> CallError {
        CallError::new(ErrorKind::TimedOut, format_args!("the time of --run-timeout was up {what}"))
    }

    /// Waits for the end of whichever limit is in force.
    pub async fn passed(&self) {
        self.wait_for(|deadline| deadline.end).await;
    }

    pub async fn passed_with_grace(&self) {
        self.wait_for(|deadline| deadline.end + deadline.grace).await;
    }

    async fn wait_for(&self, time: fn(Deadline) -> Instant) {
        let mut deadlines = self.0.subscribe();
        loop {
            let end = deadlines.borrow_and_update().map(time);
            let passed = async {
                match end {
                    Some(end) => tokio::time::sleep_until(end.into()).await,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                () = passed => return,
                _ = deadlines.changed() => {}
            }
        }
    }
}
