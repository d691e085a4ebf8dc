//! Runs a job on many hosts: all at once or in batches, until too many have failed.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use brine_wire::{Result, Returned};

use super::{Fleet, HostReport, Remote, Selection};
use crate::config::values::Share;
use crate::parallel;

#[derive(Clone, Copy, Default)]
pub struct Rollout {
    /// Each batch ends before the next begins.
    pub batch_size: Option<Share>,
    pub batch_wait: Duration,
    /// No host is started once more than this many have failed.
    pub max_failures: Option<Share>,
}

impl Fleet {
    /// Reports every selected host exactly once, as its result arrives.
    pub fn roll_out(
        &self,
        selection: &Selection,
        rollout: Rollout,
        job: &(dyn Fn(&Arc<Remote>) -> Result<Returned> + Sync),
        report: &(dyn Fn(HostReport) + Sync),
    ) {
        let total = selection.len();
        let failures = AtomicUsize::new(0);
        let finish = |host: HostReport| {
            if !host.succeeded() {
                failures.fetch_add(1, Ordering::Relaxed);
            }
            report(host);
        };
        let budget = rollout.max_failures.map(|share| share.of(total));
        let reason_to_stop = || self.reason_to_stop(failures.load(Ordering::Relaxed), budget);

        for (remote, error) in &selection.undecided {
            finish(HostReport::new(remote, Err(error.clone())));
        }
        let batch_size = rollout.batch_size.map_or(total, |share| share.of(total).ceil() as usize).max(1);
        for (number, batch) in selection.hosts.chunks(batch_size).enumerate() {
            if number > 0 && reason_to_stop().is_none() {
                self.pause(rollout.batch_wait);
            }
            let reason_at_start = reason_to_stop();
            let numbered: Vec<_> = batch.iter().enumerate().collect();
            parallel::map(&numbered, self.max_procs, |(position, remote)| {
                // Whether a host of the first wave runs must not hang on how fast its neighbour fails.
                let reason = if *position < self.max_procs { reason_at_start.clone() } else { reason_to_stop() };
                if let Some(reason) = reason {
                    return finish(HostReport::not_reached(&remote.id, &reason));
                }
                self.progress.host_started(&remote.id);
                finish(HostReport::new(remote, job(remote)));
            });
        }
    }

    /// Why no further host may start, if none may.
    fn reason_to_stop(&self, failures: usize, budget: Option<f64>) -> Option<String> {
        if self.is_interrupted() {
            return Some("the command was interrupted".into());
        }
        let spent = budget.filter(|budget| failures as f64 > *budget)?;
        Some(format!("the rollout stopped when more than {} hosts had failed", spent.floor()))
    }

    /// Sleeps, unless the command is interrupted.
    pub fn pause(&self, duration: Duration) {
        self.unless_interrupted(async { tokio::time::sleep(duration).await });
    }
}
