//! How an undo puts back whether a service runs, starts at boot and is masked, and restarts one whose files it restored.

use std::path::Path;

use brine_data::{Dict, Value, dict};
use brine_wire::{Chunk, Result};
use linkme::distributed_slice;

use super::states::{self, Switch};
use super::systemd::{self, Mask};
use super::{Action, Activity, Boot, Service};
use crate::host::kernel;
use crate::journal::reversal::{Offer, REVERSALS, Reversal, Timing};
use crate::plan::shapes::{remark, step};
use crate::{Host, Plan, Probe};

#[distributed_slice(REVERSALS)]
static ACTIVITY: Reversal = Reversal { name: "service.activity", plan: restore_activity, follows: None };
#[distributed_slice(REVERSALS)]
static REACTION: Reversal = Reversal { name: "service.reaction", plan: react, follows: None };
#[distributed_slice(REVERSALS)]
static BOOT: Reversal = Reversal { name: "service.boot", plan: restore_boot, follows: None };
#[distributed_slice(REVERSALS)]
static MASK: Reversal = Reversal { name: "service.mask", plan: restore_mask, follows: None };
/// systemd takes a unit for edited only if its file is newer, and a restored one is older.
#[distributed_slice(REVERSALS)]
static UNITS: Reversal = Reversal { name: "service.units", plan: load_units, follows: Some(is_unit_file) };

fn activity_of(name: &str) -> String {
    format!("whether {} runs", name.trim_end_matches(".service"))
}

fn service_in(probe: &Probe, details: &Dict) -> Result<Service> {
    Service::new(probe, details.get_str("name").unwrap_or_default().into(), details.get_str("sig").map(String::from))
}

/// Before a service is started, stopped or restarted. A start needs the old files back, and so comes last.
pub fn offer_activity(host: &Host, service: &Service, was: Activity) -> Result<()> {
    let runs = was != Activity::Stopped;
    let details = dict! { "name" => &service.name, "sig" => service.signature.as_ref(), "runs" => runs };
    host.offer(ACTIVITY.offer(activity_of(&service.name), if runs { Timing::Last } else { Timing::InOrder }, details))
}

fn restore_activity(probe: &Probe, details: &Dict) -> Result<Plan> {
    let service = service_in(probe, details)?;
    let status = service.status(probe)?;
    Ok(match (details.flag("runs"), status.activity) {
        (true, Activity::Running) | (false, Activity::Stopped) => Plan::settled(""),
        (true, _) => {
            let name = service.name.clone();
            let start = states::woken(Switch::plain(service, status), Action::Start, "started");
            // Failed starts under the files that are now gone must not count against this one.
            start.preceded_by(move |host, _| systemd::forget_failures(host, &name))
        }
        (false, _) => states::woken(Switch::plain(service, status), Action::Stop, "stopped"),
    })
}

/// What `service.running` does once an undo has restored something that it watches.
pub fn offer_reaction(chunk: &Chunk) -> Option<Offer> {
    let arguments = ["name", "sig", "reload", "force"].into_iter().filter_map(|key| Some((key, chunk.args.get(key)?)));
    Some(REACTION.offer(activity_of(chunk.name().as_str()?), Timing::Last, arguments.collect()))
}

fn react(probe: &Probe, details: &Dict) -> Result<Plan> {
    let service = service_in(probe, details)?;
    let status = service.status(probe)?;
    if !status.is_running() {
        return Ok(Plan::settled(""));
    }
    Ok(states::refreshed(Switch::plain(service, status), details.flag("reload"), details.flag("force")))
}

pub fn offer_boot(host: &Host, service: &Service, was: Boot) -> Result<()> {
    let name = &service.name;
    if was == Boot::Partly {
        return host.cannot_undo(format!("only some of the units through which {name} starts were enabled"));
    }
    let details = dict! { "name" => name, "enabled" => was == Boot::Enabled };
    host.offer(BOOT.offer(format!("whether {name} starts at boot"), Timing::InOrder, details))
}

fn restore_boot(probe: &Probe, details: &Dict) -> Result<Plan> {
    states::only_at_boot(probe, service_in(probe, details)?.name, details.flag("enabled"))
}

pub fn offer_mask(host: &Host, name: &str, mask: Mask) -> Result<()> {
    let runtime = mask == Mask::Runtime;
    let details = dict! { "name" => name, "runtime" => runtime, "masked" => systemd::is_masked(name, mask) };
    host.offer(MASK.offer(
        format!("whether {name} is masked, runtime {}", Value::from(runtime)),
        Timing::InOrder,
        details,
    ))
}

fn restore_mask(probe: &Probe, details: &Dict) -> Result<Plan> {
    Ok(states::masking(service_in(probe, details)?.name, details.flag("masked"), Mask::of(details.flag("runtime"))))
}

fn is_unit_file(path: &Path) -> bool {
    kernel::booted_with_systemd() && systemd::is_in_unit_folder(path)
}

fn load_units(_probe: &Probe, _details: &Dict) -> Result<Plan> {
    Ok(step(remark("systemd is set to load its units again"), remark(""), systemd::daemon_reload))
}
