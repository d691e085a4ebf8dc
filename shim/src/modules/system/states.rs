//! `system.rebooted`.

use brine_macros::state;
use brine_wire::{RequisiteKind, Result, fail};

use crate::plan::shapes::remark;
use crate::plan::waiting;
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "system" contends Nothing, reboots, retries_reactions: rebooted);

/// Reboot the host, wait `timeout` seconds at most until it is back, and go on with the run.
///
/// With `only_if_required` it reboots only if `system.reboot_required` says so. Without that it reboots on every run,
/// or under `watch`, `listen` or `onchanges`, only after a change.
#[state(on_watch = woken)]
fn rebooted(
    probe: &Probe,
    name: String,
    #[default(false)] only_if_required: bool,
    #[default(600)] timeout: f64,
) -> Result<Plan> {
    const WAKING: [RequisiteKind; 3] = [RequisiteKind::Watch, RequisiteKind::WatchAny, RequisiteKind::Listen];
    check_alone(probe)?;
    if !only_if_required && probe.chunk().is_some_and(|chunk| probe.has_requisite(chunk, &WAKING)) {
        return Ok(Plan::settled("Nothing that it watches has changed"));
    }
    woken(probe, name, only_if_required, timeout)
}

#[state]
fn woken(
    probe: &Probe,
    _name: String,
    #[default(false)] only_if_required: bool,
    #[default(600)] timeout: f64,
) -> Result<Plan> {
    check_alone(probe)?;
    let timeout = waiting::seconds(timeout)?;
    if only_if_required && !super::required::is_required(probe)? {
        return Ok(Plan::settled("No reboot is required"));
    }
    Ok(Plan::pending(remark("The host would be rebooted"), move |host, report| {
        host.reboot_after_this_state(timeout)?;
        report.change("rebooted", true);
        Ok(())
    }))
}

fn check_alone(probe: &Probe) -> Result<()> {
    if probe.chunk().is_some_and(|chunk| chunk.args.flag("parallel")) {
        fail!("a reboot cannot run in parallel with other states");
    }
    Ok(())
}
