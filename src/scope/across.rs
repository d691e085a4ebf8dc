//! How a call reaches beyond its own host: other hosts, and events.

use std::sync::Arc;

use brine_wire::{Args, CallError, Result, fail};
use parking_lot::Mutex;

use super::{Role, Scope};
use crate::fleet::{Asker, Event, HostReport, Remote, Rollout, Selection, Target};

impl Scope {
    /// The controller's own scope, for a runner.
    pub fn for_controller(&self) -> Self {
        if self.remote.is_none() && self.role == Role::Operator {
            self.clone()
        } else {
            self.pass_on(Self::new(&self.fleet, None))
        }
    }

    /// A dry run stays one, and the limits on nesting hold, wherever the call goes.
    pub fn pass_on(&self, other: Self) -> Self {
        let test = Some(true).filter(|_| self.is_test());
        Self { depth: self.depth, reaches_fleet: self.reaches_fleet, test, ..other }
    }

    pub fn visit<T>(&self, remote: &Arc<Remote>, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        self.fleet.visit(remote, |other| work(&self.pass_on(other.clone())))
    }

    /// Does `work` among the hosts of another kind of roster. Their events join this command's.
    pub fn with_roster<T>(&self, kind: &str, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        if !self.reaches_fleet {
            fail!("a roster, and what the mine runs, cannot call on the hosts of another roster");
        }
        let mut config = self.project().config.clone();
        config.set("roster", kind, "the step");
        let other = self.fleet.with_config(config)?;
        let done = work(&self.pass_on(Self::new(&other, None)));
        other.close();
        other.events.take().into_iter().try_for_each(|event| self.fleet.events.add(event))?;
        done
    }

    /// A host may not choose a roster: `scan` would turn the controller on any address.
    pub fn refuse_other_roster(&self, kind: Option<String>) -> Result<()> {
        let own = crate::roster::kind(&self.project().config)?;
        match kind {
            Some(kind) if kind != own => Err(CallError::unsupported(format_args!(
                "brine does not support the argument 'roster' as '{kind}'; only the run's own, '{own}'"
            ))),
            _ => Ok(()),
        }
    }

    pub fn select(&self, target: &Target) -> Result<Selection> {
        if !self.reaches_fleet && !self.fleet.has_roster() {
            fail!("a roster cannot call on hosts");
        }
        self.fleet.keep_connections();
        self.fleet.select(target, Asker::Runner)
    }

    /// Every selected host's report, by id.
    pub fn call_on_hosts(
        &self,
        selection: &Selection,
        rollout: Rollout,
        function: &str,
        args: &Args,
    ) -> Vec<HostReport> {
        let (fleet, reports) = (&self.fleet, Mutex::new(Vec::new()));
        let job = |remote: &Arc<Remote>| {
            remote.try_again(fleet);
            self.visit(remote, |host| {
                remote.session(fleet).and_then(|_| host.call_for_operator(function, args.clone()))
            })
        };
        fleet.progress.add(selection.len());
        fleet.roll_out(selection, rollout, &job, &|host| {
            fleet.progress.host_finished(&host.id, host.succeeded());
            reports.lock().push(host);
        });
        let mut reports = reports.into_inner();
        reports.sort_by(|first, second| first.id.cmp(&second.id));
        reports
    }

    /// A dry run fires nothing, and an event that no reactor wants is not kept.
    pub fn fire(&self, event: Event) -> Result<()> {
        tracing::debug!("{}: the event {}", self.id(), event.tag);
        if self.is_test() || self.project().reactors.files_for(&event.tag).is_empty() {
            return Ok(());
        }
        self.fleet.events.add(event)
    }
}
