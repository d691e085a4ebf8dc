//! The results of one `brine` command: printed as they come, remembered for `--rerun`, and summed up.

use std::sync::Arc;
use std::time::{Duration, Instant};

use brine_wire::{Result, Returned};
use parking_lot::Mutex;

use super::last_run::LastRun;
use super::say;
use crate::config::values::Seconds;
use crate::fleet::{Fleet, HostReport, Remote, Rollout, Selection, Status};
use crate::output::{Printer, Shape};
use crate::runner::reactor;

pub struct Command<'a> {
    fleet: &'a Arc<Fleet>,
    function: &'a str,
    is_dry: bool,
    started: Instant,
    printer: Printer,
    statuses: Vec<(String, Status)>,
}

impl<'a> Command<'a> {
    pub fn new(fleet: &'a Arc<Fleet>, function: &'a str, shape: Shape, is_dry: bool) -> Result<Self> {
        let printer = Printer::new(&fleet.project.config.output, &fleet.progress, shape)?;
        Ok(Self { fleet, function, is_dry, started: Instant::now(), printer, statuses: Vec::new() })
    }

    /// The hosts that are `held_back` have their reports already. `note` sees each report before it is printed.
    pub fn roll_out(
        &mut self,
        selection: &Selection,
        held_back: Vec<HostReport>,
        job: &(dyn Fn(&Arc<Remote>) -> Result<Returned> + Sync),
        note: &(dyn Fn(&HostReport) + Sync),
    ) {
        let fleet = self.fleet;
        let statuses = Mutex::new(Vec::new());
        let report = |host: HostReport| {
            fleet.progress.host_finished(&host.id, host.succeeded());
            tracing::info!("{}: {} {:?}", host.id, self.function, host.status);
            note(&host);
            self.printer.add_host(&host.id, host.value);
            statuses.lock().push((host.id, host.status));
        };
        fleet.progress.add(selection.len() + held_back.len());
        for host in held_back {
            report(host);
        }
        fleet.roll_out(selection, self.rollout(), job, &report);
        fleet.progress.end();
        self.printer.finish_hosts();
        self.statuses = statuses.into_inner();
    }

    /// For a function whose success is an empty result.
    pub fn say_of_successes(&self, words: &str) {
        match self.with(Status::Succeeded)[..] {
            [] => {}
            [id] => say(&format!("{words} for {id}.")),
            ref ids => say(&format!("{words} for {} of {} hosts.", ids.len(), self.statuses.len())),
        }
    }

    /// Says whether all went well.
    pub fn conclude(self) -> Result<bool> {
        if let Err(error) = self.remember() {
            tracing::warn!("--rerun will not know of this run: {error}");
        }
        self.sum_up();
        let reacted = reactor::react(self.fleet);
        self.printer.close()?;
        Ok(reacted && self.statuses.iter().all(|(_, status)| *status == Status::Succeeded))
    }

    fn rollout(&self) -> Rollout {
        let settings = &self.fleet.project.config.running;
        Rollout {
            batch_size: settings.batch,
            batch_wait: settings.batch_wait.map_or(Duration::ZERO, |Seconds(wait)| wait),
            max_failures: settings.max_failures,
        }
    }

    fn remember(&self) -> Result<()> {
        let config = &self.fleet.project.config;
        // It has learnt nothing of the hosts.
        if config.review.offline {
            return Ok(());
        }
        let record = LastRun::new(self.function, &self.statuses);
        if config.targets.rerun.is_none() {
            return record.save(config);
        }
        // The dry run of a rerun repairs nothing, so the record stays for the real one.
        if self.is_dry {
            return Ok(());
        }
        record.keeping(LastRun::load(config)?, &self.statuses).save(config)
    }

    fn with(&self, wanted: Status) -> Vec<&str> {
        self.statuses.iter().filter(|(_, status)| *status == wanted).map(|(id, _)| id.as_str()).collect()
    }

    /// On a pipe it speaks only of hosts that the rollout did not reach.
    fn sum_up(&self) {
        let total = self.statuses.len();
        if self.fleet.progress.is_shown() && total > 1 {
            let succeeded = self.with(Status::Succeeded).len();
            say(&format!("\n{succeeded} of {total} hosts succeeded in {:.1} s.", self.started.elapsed().as_secs_f64()));
            for (label, status) in [("Failed", Status::Failed), ("Unreachable", Status::Unreachable)] {
                let ids = self.with(status);
                if !ids.is_empty() {
                    say(&format!("{label}: {}", ids.join(", ")));
                }
            }
        }
        let not_reached = self.with(Status::NotReached);
        if !not_reached.is_empty() {
            say(&format!("Not reached: {}", not_reached.join(", ")));
        }
    }
}
