//! Work that reaches beyond one host: choosing hosts, calling on many, the mine and events.

pub mod mine;
mod outage;
mod select;

use std::sync::Arc;

use brine_wire::{Args, CallError, Result, fail};
use parking_lot::Mutex;

pub use select::{Asker, all_hosts, matches_for_operator, missing_from_list, select, select_for_operator};

use crate::fleet::{Attempt, Event, HostReport, Remote, Rollout, Selection, Target};
use crate::scope::{Scope, registry};
use crate::{history, roster};

/// The hosts of a runner, a reaction or a step of an orchestration.
pub fn select_for_step(scope: &Scope, target: &Target) -> Result<Selection> {
    // It would wait for the roster, which is waiting for it.
    if !scope.may_ask_other_hosts() && !scope.fleet.has_roster() {
        fail!("a roster cannot call on hosts");
    }
    scope.fleet.keep_connections();
    select(&scope.fleet, target, Asker::Runner)
}

/// Every selected host's report, by id.
pub fn call_on_hosts(
    scope: &Scope,
    selection: &Selection,
    rollout: Rollout,
    function: &str,
    args: &Args,
) -> Vec<HostReport> {
    let fleet = &scope.fleet;
    let job = |remote: &Arc<Remote>| {
        remote.try_again(fleet);
        scope.visit(remote, |host| {
            host.connect()?;
            // A call that pillar makes would come round to itself.
            if scope.is_operators_work() {
                host.learn_secrets(registry::traits(function));
            }
            host.call_for_operator(function, args.clone())
        })
    };
    history::withhold_keywords(&args.keywords);
    let reports = Mutex::new(Vec::new());
    fleet.progress.add(selection.len());
    let attempt = match Attempt::of(registry::traits(function), args) {
        attempt @ Attempt::States { .. } if !scope.is_test() => attempt,
        _ => Attempt::Look,
    };
    fleet.roll_out(selection, Rollout { attempt, ..rollout }, &job, &|host| {
        fleet.progress.host_finished(&host.id, host.succeeded());
        reports.lock().push(host);
    });
    let mut reports = reports.into_inner();
    reports.sort_by(|first, second| first.id.cmp(&second.id));
    reports
}

/// Does `work` among the hosts of another kind of roster. Their events join this command's.
pub fn with_roster<T>(scope: &Scope, kind: &str, work: impl FnOnce(&Scope) -> Result<T>) -> Result<T> {
    if !scope.may_ask_other_hosts() {
        fail!("a roster, and what the mine runs, cannot call on the hosts of another roster");
    }
    let other = scope.fleet.with_config(scope.config().with_roster(kind)?)?;
    let done = work(&scope.pass_on(Scope::of_controller(&other)));
    other.close();
    for event in other.events.take() {
        scope.fleet.events.add(event)?;
    }
    done
}

/// Does `work` for the same host under the trees of a git revision. It also gets what takes the copy's path out of a text.
pub fn at_revision<T>(
    scope: &Scope,
    revision: &str,
    work: impl FnOnce(&Scope, &dyn Fn(&str) -> String) -> Result<T>,
) -> Result<T> {
    let revision = scope.fleet.at_revision(revision)?;
    let work = |then: &Scope| work(&scope.pass_on(then.clone()), &|text| revision.checkout.respell(text));
    match scope.remote() {
        Some(remote) => Scope::of_host(&revision.fleet, &remote.twin(), work),
        None => work(&Scope::of_controller(&revision.fleet)),
    }
}

/// A host may not choose a roster: `scan` would turn the controller on any address.
pub fn refuse_other_roster(scope: &Scope, kind: Option<String>) -> Result<()> {
    let own_kind = roster::kind(scope.config());
    match kind {
        Some(kind) if kind != own_kind => Err(CallError::unsupported(format_args!(
            "brine does not support the argument 'roster' as '{kind}'; only the run's own, '{own_kind}'"
        ))),
        _ => Ok(()),
    }
}

/// A dry run fires nothing, and an event that no reactor wants is not kept.
pub fn fire(scope: &Scope, event: Event) -> Result<()> {
    tracing::debug!("{}: the event {}", scope.id(), event.tag);
    if scope.is_test() || scope.project().reactors.files_for(&event.tag).is_empty() {
        return Ok(());
    }
    scope.fleet.events.add(event)
}
