//! The `service` states.

use std::time::Duration;

use brine_data::{Value, dict};
use brine_macros::{Params, state};
use brine_wire::{CallError, Result, fail};

use super::systemd::{self, Mask};
use super::{Action, Activity, Down, Service, Status, is_offline, reversals};
use crate::plan::shapes::{remark, step};
use crate::registry::module;
use crate::{Host, Plan, Probe, Report};

module!(State "service" contends Nothing, undoable, retries_reactions: running, dead, enabled, disabled, masked, unmasked);

#[derive(Params)]
struct Wish {
    name: String,
    enable: Option<Value>,
    sig: Option<String>,
    init_delay: Option<f64>,
    #[default(false)]
    no_block: bool,
}

/// What starts or stops a service, and then sees that it did.
pub(super) struct Switch {
    service: Service,
    was: Activity,
    delay: Duration,
    no_block: bool,
}

impl Wish {
    /// Gives the switch, the service's status now, and whether it is to start at boot.
    fn read(self, probe: &Probe) -> Result<(Switch, Status, Option<bool>)> {
        let service = Service::new(probe, self.name, self.sig)?;
        let is_true = |flag: Value| match flag.as_str() {
            Some(text) => text == "1" || text.eq_ignore_ascii_case("true"),
            None => flag.is_truthy(),
        };
        // What a template left empty must not disable the service.
        let enable = self.enable.filter(|flag| flag != "").map(is_true);
        let delay = Duration::try_from_secs_f64(self.init_delay.unwrap_or_default()).unwrap_or_default();
        let status = service.status(probe)?;
        Ok((Switch { service, was: status.activity, delay, no_block: self.no_block }, status, enable))
    }
}

impl Switch {
    pub fn plain(service: Service, status: Status) -> Self {
        Self { service, was: status.activity, delay: Duration::ZERO, no_block: false }
    }

    fn perform(&self, host: &Host, action: Action) -> Result<()> {
        reversals::offer_activity(host, &self.service, self.was)?;
        self.service.act(host, action, self.no_block)?;
        std::thread::sleep(self.delay);
        if self.no_block {
            return Ok(());
        }

        // An init system also reports success for a service that ends at once.
        let should_run = action != Action::Stop;
        if self.service.status(host)?.is_running() == should_run {
            return Ok(());
        }
        if action == Action::Stop {
            fail!("Service {} failed to die", self.service.name);
        }
        let Down::Failed(cause) = self.service.why_down(host)? else { return Ok(()) };
        let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
        fail!("Service {} failed to {}{cause}", self.service.name, action.verb())
    }
}

fn unavailable(name: &str) -> String {
    format!("The named service {name} is not available")
}

/// As in Salt, a unit cannot be managed while systemd does not run, and that is no failure.
fn offline(probe: &Probe, status: Status) -> Option<Plan> {
    if status.available || !is_offline(probe) || super::python::is_wanted(probe).unwrap_or(true) {
        return None;
    }
    let plan = Plan::settled("Running in OFFLINE mode. Nothing to do");
    Some(plan.warning("systemd does not run, so the service was not managed"))
}

/// What test mode says of a service that an earlier state may yet install.
fn if_created(name: &str, done: &str) -> Plan {
    Plan::pending(
        remark(format!("Service {name} not present; if created in this state run, it would have been {done}")),
        |_, _| Ok(()),
    )
}

fn missing(name: &str, done: &'static str) -> Plan {
    let preview = if_created(name, done);
    Plan::from(CallError::blocked(unavailable(name))).previewed_by(|_| Ok(preview))
}

/// Keep a service running, and with `enable`, say whether it starts at boot.
///
/// When a watched state changes, the service restarts, or with `reload` reloads. An edited unit file is loaded first.
/// As in Salt, a run that starts or enables the service does not also restart it; after enabling, the next run does.
/// A oneshot unit that ends is started on every run, unless it has `RemainAfterExit=yes`.
#[state(loose, on_watch = restarted, after_undo = reversals::offer_reaction,
    lacks(enabled), ignores(reload, force, full_restart, timeout, wait))]
fn running(
    probe: &Probe,
    #[flatten] wish: Wish,
    #[default(false)] unmask: bool,
    #[default(false)] unmask_runtime: bool,
) -> Result<Plan> {
    let (switch, status, enable) = wish.read(probe)?;
    let service = switch.service.clone();
    let name = service.name.clone();
    if !status.available {
        return Ok(offline(probe, status).unwrap_or_else(|| missing(&name, "started")));
    }

    let mut plan = Plan::settled(format!("The service {name} is already running"));
    for mask in Mask::chosen(unmask, unmask_runtime) {
        plan = with_unmasking(plan, name.clone(), mask);
    }
    if status.is_running() {
        let plan = with_unit_loaded(plan, &service, status);
        let plan = with_boot_step(plan, probe, service, enable, "in the desired state")?;
        if plan.is_settled() {
            return Ok(plan);
        }
        return Ok(plan.then(Report::default(), |host, report| {
            // A change of its own keeps the state's watch function from running.
            if !report.changes.is_empty() {
                host.note_missed_reaction();
            }
            Ok(())
        }));
    }

    let plan = plan.then(remark(format!("Service {name} is set to start")), move |host, report| {
        switch.perform(host, Action::Start)?;
        report.change(&name, true);
        report.say(format!("Started service {name}"));
        Ok(())
    });
    with_boot_step(plan, probe, service, enable, "running")
}

/// Keep a service stopped, and with `enable`, say whether it starts at boot. One that does not exist counts as stopped.
#[state(loose, on_watch = stopped, lacks(enabled), ignores(timeout))]
fn dead(probe: &Probe, #[flatten] wish: Wish) -> Result<Plan> {
    let (switch, status, enable) = wish.read(probe)?;
    let service = switch.service.clone();
    let name = service.name.clone();
    if !status.available {
        let absent = Plan::settled(unavailable(&name)).previewed_by(move |_| Ok(if_created(&name, "stopped")));
        return Ok(offline(probe, status).unwrap_or(absent));
    }

    let plan = Plan::settled(format!("The service {name} is already dead"));
    if status.activity == Activity::Stopped {
        return with_boot_step(plan, probe, service, enable, "in the desired state");
    }
    let plan = plan.then(remark(format!("Service {name} is set to be killed")), move |host, report| {
        switch.perform(host, Action::Stop)?;
        report.change(&name, false);
        report.say(format!("Service {name} was killed"));
        Ok(())
    });
    with_boot_step(plan, probe, service, enable, "dead")
}

/// Adds the step that removes this mask, if the unit has it.
fn with_unmasking(plan: Plan, name: String, mask: Mask) -> Plan {
    if !systemd::is_masked(&name, mask) {
        return plan;
    }
    plan.then(remark(format!("Service {name} would be unmasked")), move |host, report| {
        systemd::set_masked(host, &name, false, mask)?;
        report.say(format!("Service {name} was unmasked"));
        Ok(())
    })
}

/// Adds the step that makes systemd read an edited unit, if one is due.
fn with_unit_loaded(plan: Plan, service: &Service, status: Status) -> Plan {
    if !status.stale {
        return plan;
    }
    let service = service.clone();
    plan.then(remark(format!("systemd is set to load the edited unit of {}", service.name)), move |host, report| {
        service.catch_up(host)?;
        report.say(format!("The service {} is already running; its edited unit was loaded", service.name));
        Ok(())
    })
}

/// Adds the step that enables or disables the service, if one is due. `condition` ends its comment.
fn with_boot_step(
    plan: Plan,
    probe: &Probe,
    service: Service,
    enable: Option<bool>,
    condition: &'static str,
) -> Result<Plan> {
    let Some(enable) = enable else { return Ok(plan) };
    let boot = service.boot(probe)?;
    if !boot.must_switch_to(enable) {
        return Ok(plan);
    }
    let name = service.name.clone();
    let word = if enable { "enabled" } else { "disabled" };
    Ok(plan.then(remark(format!("Service {name} set to be {word}")), move |host, report| {
        reversals::offer_boot(host, &service, boot)?;
        service.set_boot(host, enable)?;
        report.change(&name, true);
        report.comment = format!("Service {name} has been {word}, and is {condition}");
        Ok(())
    }))
}

/// The watch action of `running`.
#[state]
fn restarted(
    probe: &Probe,
    #[flatten] wish: Wish,
    #[default(false)] reload: bool,
    #[default(false)] force: bool,
) -> Result<Plan> {
    let (switch, status, _) = wish.read(probe)?;
    if !status.is_running() {
        return Ok(offline(probe, status).unwrap_or_else(|| woken(switch, Action::Start, "started")));
    }
    Ok(refreshed(switch, reload, force))
}

/// Makes a running service read its files again.
pub(super) fn refreshed(switch: Switch, reload: bool, force: bool) -> Plan {
    if !reload {
        woken(switch, Action::Restart, "restarted")
    } else if force {
        woken(switch, Action::ForceReload, "forcefully reloaded")
    } else {
        woken(switch, Action::Reload, "reloaded")
    }
}

/// The watch action of `dead`.
#[state]
fn stopped(probe: &Probe, #[flatten] wish: Wish) -> Result<Plan> {
    let (switch, status, _) = wish.read(probe)?;
    Ok(if status.is_running() {
        woken(switch, Action::Stop, "stopped")
    } else {
        Plan::settled("Service is already stopped")
    })
}

/// The plan of a watch action. `done` is Salt's word for it.
pub(super) fn woken(switch: Switch, action: Action, done: &'static str) -> Plan {
    Plan::pending(remark(format!("Service is set to be {done}")), move |host, report| {
        switch.perform(host, action)?;
        report.change(&switch.service.name, true);
        report.say(format!("Service {done}"));
        Ok(())
    })
}

/// Make a service start at boot. It is not started now.
#[state(loose)]
fn enabled(probe: &Probe, name: String) -> Result<Plan> {
    only_at_boot(probe, name, true)
}

/// Keep a service from starting at boot. It is not stopped now.
#[state(loose)]
fn disabled(probe: &Probe, name: String) -> Result<Plan> {
    only_at_boot(probe, name, false)
}

pub(super) fn only_at_boot(probe: &Probe, name: String, enable: bool) -> Result<Plan> {
    let service = Service::new(probe, name.clone(), None)?;
    if !service.status(probe)?.available {
        return Ok(if enable { missing(&name, "enabled") } else { Plan::settled(unavailable(&name)) });
    }
    let word = if enable { "enabled" } else { "disabled" };
    let plan = Plan::settled(format!("Service {name} is already {word}, and is in the desired state"));
    with_boot_step(plan, probe, service, Some(enable), "in the desired state")
}

/// Mask a systemd unit, so that nothing can start it; with `runtime`, until the next boot.
#[state]
fn masked(probe: &Probe, name: String, #[default(false)] runtime: bool) -> Result<Plan> {
    Ok(masking(Service::new(probe, name, None)?.name, true, Mask::of(runtime)))
}

/// Remove the mask of a systemd unit; with `runtime`, the mask that lasts until the next boot.
#[state]
fn unmasked(probe: &Probe, name: String, #[default(false)] runtime: bool) -> Result<Plan> {
    Ok(masking(Service::new(probe, name, None)?.name, false, Mask::of(runtime)))
}

pub(super) fn masking(name: String, wanted: bool, mask: Mask) -> Plan {
    let scope = if mask == Mask::Runtime { "runtime " } else { "" };
    let word = format!("{scope}{}", if wanted { "masked" } else { "unmasked" });
    if systemd::is_masked(&name, mask) == wanted {
        return Plan::settled(format!("Service {name} {} already {word}", if wanted { "is" } else { "was" }));
    }

    let changes = dict! { format!("{scope}masked") => dict! { "old" => !wanted, "new" => wanted } };
    let forecast = Report::new(format!("Service {name} would be {word}"), changes.clone());
    let done = Report::new(format!("Service {name} was {word}"), changes);
    step(forecast, done, move |host| systemd::set_masked(host, &name, wanted, mask))
}
