//! Runs a job on many hosts: all at once or in batches, until too many have failed.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use brine_wire::{Result, Returned};

use super::{Attempt, Fleet, HostReport, Remote, Selection};
use crate::config::values::{Batches, Share};
use crate::output::live;
use crate::parallel;

#[derive(Clone, Default)]
pub struct Rollout {
    /// Each batch ends before the next begins. Of several sizes, the first is that of a canary.
    pub batches: Batches,
    pub batch_wait: Duration,
    /// No host is started once more than this many have failed.
    pub max_failures: Option<Share>,
    pub attempt: Attempt,
}

impl Rollout {
    fn split<'a>(&self, selection: &'a Selection) -> Vec<&'a [Arc<Remote>]> {
        let (Batches(sizes), total) = (&self.batches, selection.len());
        let mut rest = &selection.hosts[..];
        let mut batches = Vec::new();
        while !rest.is_empty() {
            let size = sizes.get(batches.len()).or(sizes.last()).map_or(total, |share| share.of(total).ceil() as usize);
            batches.extend(rest.split_off(..size.clamp(1, rest.len())));
        }
        batches
    }

    /// A failure budget, where there is one, decides alone.
    fn has_canary(&self) -> bool {
        self.batches.0.len() > 1 && self.max_failures.is_none()
    }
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
            live::wait_for(&host.id);
            report(host);
        };
        let note_and_finish = |remote: &Remote, host: HostReport| {
            self.reruns.note(rollout.attempt, remote, host.status);
            finish(host);
        };
        let budget = rollout.max_failures.map(|share| share.of(total));
        let canary_failure = OnceLock::new();
        let reason_to_stop =
            || canary_failure.get().cloned().or_else(|| self.reason_to_stop(failures.load(Ordering::Relaxed), budget));

        self.reruns.begin(rollout.attempt, selection);
        for (remote, error) in &selection.undecided {
            finish(HostReport::new(remote, Err(error.clone())));
        }
        for (number, batch) in rollout.split(selection).into_iter().enumerate() {
            if number == 1 && rollout.has_canary() && failures.load(Ordering::Relaxed) > selection.undecided.len() {
                canary_failure.get_or_init(|| "the rollout stopped when its canary failed".to_string());
            }
            if number > 0 && reason_to_stop().is_none() {
                self.pause(rollout.batch_wait);
            }
            let reason_at_start = reason_to_stop();
            let numbered: Vec<_> = batch.iter().enumerate().collect();
            parallel::map(&numbered, self.max_procs, |(position, remote)| {
                // Whether a host of the first wave runs must not hang on how fast its neighbour fails.
                let reason = if *position < self.max_procs { reason_at_start.clone() } else { reason_to_stop() };
                if let Some(reason) = reason {
                    return note_and_finish(remote, HostReport::not_reached(&remote.id, &reason));
                }
                self.progress.host_started(&remote.id);
                note_and_finish(remote, HostReport::new(remote, job(remote)));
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
