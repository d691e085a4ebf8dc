//! Runs a job on many hosts: all at once or in batches, until too many have failed.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use brine_data::Value;
use brine_wire::{FromArg, Result, Returned};

use super::{Fleet, HostReport, Remote, Selection, parallel};

/// A number of hosts, or a percentage of those targeted.
#[derive(Clone, Copy)]
pub enum Share {
    Count(usize),
    Percent(f64),
}

impl Share {
    fn of(self, total: usize) -> f64 {
        match self {
            Self::Count(count) => count as f64,
            Self::Percent(percent) => percent * total as f64 / 100.0,
        }
    }
}

impl FromArg for Share {
    fn from_arg(value: Value) -> Result<Self, String> {
        let text = value.to_string();
        let share = match text.strip_suffix('%') {
            Some(number) => number.trim().parse().ok().filter(|it| (0.0..=100.0).contains(it)).map(Self::Percent),
            None => text.parse().ok().map(Self::Count),
        };
        share.ok_or_else(|| "a number of hosts, or a percentage such as 10%".into())
    }
}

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
            failures.fetch_add(usize::from(!host.succeeded()), Ordering::Relaxed);
            report(host);
        };
        let reason_to_stop = || match rollout.max_failures.map(|budget| budget.of(total)) {
            _ if self.is_interrupted() => Some("the command was interrupted".to_string()),
            Some(budget) if failures.load(Ordering::Relaxed) as f64 > budget => {
                Some(format!("the rollout stopped when more than {} hosts had failed", budget.floor()))
            }
            _ => None,
        };
        selection.undecided.iter().for_each(|(remote, error)| finish(HostReport::new(remote, Err(error.clone()))));

        let size = rollout.batch_size.map_or(total, |size| size.of(total).ceil() as usize).max(1);
        for (number, batch) in selection.hosts.chunks(size).enumerate() {
            if number > 0 && reason_to_stop().is_none() {
                self.pause(rollout.batch_wait);
            }
            // Whether a host of the first wave runs must not hang on how fast its neighbour fails.
            let (at_start, first_wave) = (reason_to_stop(), self.max_procs);
            parallel::map(&Vec::from_iter(batch.iter().enumerate()), self.max_procs, |(position, remote)| {
                finish(match if *position < first_wave { at_start.clone() } else { reason_to_stop() } {
                    Some(reason) => HostReport::not_reached(&remote.id, &reason),
                    None => {
                        self.progress.host_started(&remote.id);
                        HostReport::new(remote, job(remote))
                    }
                });
            });
        }
    }

    /// Sleeps, unless the command is interrupted.
    pub fn pause(&self, duration: Duration) {
        self.unless_interrupted(async { tokio::time::sleep(duration).await });
    }
}
