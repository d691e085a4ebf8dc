//! The results of one `brine` command: printed as they come, recorded, and summed up.

use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use brine_wire::{Result, Returned};
use parking_lot::Mutex;

use super::job::RAW_SHELL;
use super::say;
use crate::config::values::Seconds;
use crate::fleet::{Attempt, Fleet, HostReport, Remote, Rollout, Selection, Status, Target};
use crate::matching;
use crate::output::{self, Glance, Printer, Shape};
use crate::runner::reactor;
use crate::scope::registry;

pub struct Command<'a> {
    fleet: &'a Arc<Fleet>,
    function: &'a str,
    attempt: Attempt,
    started: Instant,
    printer: Printer,
    statuses: Vec<(String, Status)>,
    glance: Glance,
}

impl<'a> Command<'a> {
    pub fn new(fleet: &'a Arc<Fleet>, function: &'a str, shape: Shape, attempt: Attempt) -> Result<Self> {
        let printer = Printer::new(&fleet.project.config.output, &fleet.progress, shape)?;
        Ok(Self {
            fleet,
            function,
            attempt,
            glance: Glance::default(),
            started: Instant::now(),
            printer,
            statuses: Vec::new(),
        })
    }

    /// Opens its job in the history. `words` are its arguments as they were typed.
    pub fn record(&self, words: &[String], target: &Target, selection: &Selection) {
        // These two are as salt-ssh has them.
        let function = if self.function == RAW_SHELL { "ssh._raw" } else { self.function };
        let expression =
            if target.kind == "list" { matching::names(&target.expression).into() } else { target.expression.clone() };
        let hosts = selection.all().map(|remote| remote.id.clone()).collect();
        let target = Target { kind: target.kind.clone(), expression };
        let declared = registry::signature(function).map(|signature| (signature, registry::traits(function)));
        self.fleet.begin_history(function, words.to_vec(), &target, hosts, declared);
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
        let glance = Mutex::new(Glance::default());
        let is_glanced_at = fleet.progress.is_shown() && registry::traits(self.function).runs_states;
        let real = selection.all().filter(|remote| is_glanced_at && self.attempt.is_real_on(remote));
        let real: HashSet<&str> = real.map(|remote| remote.id.as_str()).collect();
        let report = |host: HostReport| {
            fleet.progress.host_finished(&host.id, host.succeeded());
            tracing::info!("{}: {} {:?}", host.id, self.function, host.status);
            note(&host);
            fleet.history.add_result(&host.id, host.succeeded(), &host.value);
            if is_glanced_at {
                glance.lock().add(&host.id, &host.value, !real.contains(host.id.as_str()));
            }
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
        self.glance = glance.into_inner();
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
        let is_rerun = self.fleet.project.config.targets.rerun.is_some();
        // The dry run of a rerun repairs nothing, so the record stays for the real one.
        if !(is_rerun && matches!(self.attempt, Attempt::Look)) {
            self.fleet.reruns.conclude(self.function, &self.statuses, is_rerun);
        }
        self.sum_up();
        let reacted = reactor::react(self.fleet);
        self.printer.close()?;
        Ok(reacted && self.statuses.iter().all(|(_, status)| *status == Status::Succeeded))
    }

    fn rollout(&self) -> Rollout {
        let settings = &self.fleet.project.config.running;
        Rollout {
            batches: settings.batch.clone().unwrap_or_default(),
            batch_wait: settings.batch_wait.map_or(Duration::ZERO, |Seconds(wait)| wait),
            max_failures: settings.max_failures,
            attempt: self.attempt,
        }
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
            let lists =
                self.glance.describe(&self.with(Status::Failed), &self.with(Status::Unreachable), output::has_colour());
            io::stderr().write_all(lists.as_bytes()).ok();
        }
        let mut not_reached = self.with(Status::NotReached);
        not_reached.sort_unstable();
        if !not_reached.is_empty() {
            say(&format!("Not reached: {}", not_reached.join(", ")));
        }
    }
}
