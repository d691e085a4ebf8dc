//! Services.

use std::time::Duration;

use brine_data::{Dict, Value, dict};
use brine_macros::{Params, state};
use brine_wire::{CallError, Result, fail};

use super::{Action, Activity, Down, Service, Status, systemd};
use crate::modules::service;
use crate::registry::module;
use crate::{Host, Plan, Probe, Report};

module!(State "service" contends Nothing: running, dead, enabled, disabled, masked, unmasked);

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
struct Switch {
    service: Service,
    delay: Duration,
    no_block: bool,
}

impl Wish {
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
        Ok((Switch { service, delay, no_block: self.no_block }, status, enable))
    }
}

impl Switch {
    fn throw(&self, host: &Host, action: Action) -> Result<()> {
        self.service.act(host, action, self.no_block)?;
        std::thread::sleep(self.delay);
        if self.no_block || self.service.status(host)?.is_running() != (action == Action::Stop) {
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

fn says(comment: String) -> Report {
    Report::new(comment, Dict::new())
}

fn unavailable(name: &str) -> String {
    format!("The named service {name} is not available")
}

/// As in Salt, a unit cannot be managed while systemd does not run, and that is no failure.
fn offline(probe: &Probe, status: Status) -> Option<Plan> {
    let plan = Plan::settled("Running in OFFLINE mode. Nothing to do");
    (!status.available && service::is_offline(probe))
        .then(|| plan.warning("systemd does not run, so the service was not managed"))
}

fn if_created(name: &str, done: &str) -> Plan {
    Plan::pending(
        says(format!("Service {name} not present; if created in this state run, it would have been {done}")),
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
/// As in Salt, a run that starts or enables the service does not also restart it.
/// A oneshot unit that ends is started on every run, unless it has `RemainAfterExit=yes`.
#[state(loose, on_watch = restarted, lacks(enabled), ignores(reload, force, full_restart, timeout, wait))]
fn running(
    probe: &Probe,
    #[flatten] wish: Wish,
    #[default(false)] unmask: bool,
    #[default(false)] unmask_runtime: bool,
) -> Result<Plan> {
    let (switch, status, enable) = wish.read(probe)?;
    let (service, name) = (switch.service.clone(), switch.service.name.clone());
    if !status.available {
        return Ok(offline(probe, status).unwrap_or_else(|| missing(&name, "started")));
    }
    let mut plan = Plan::settled(format!("The service {name} is already running"));
    for (_, runtime) in [(unmask, false), (unmask_runtime, true)].into_iter().filter(|(asked, _)| *asked) {
        if systemd::is_masked(&name, runtime) {
            let name = name.clone();
            plan = plan.then(says(format!("Service {name} would be unmasked")), move |host, report| {
                systemd::set_masked(host, &name, false, runtime)
                    .map(|()| report.say(format!("Service {name} was unmasked")))
            });
        }
    }
    if status.is_running() {
        return at_boot(catching_up(plan, &service, status), probe, service, enable, "in the desired state");
    }
    let plan = plan.then(says(format!("Service {name} is set to start")), move |host, report| {
        switch.throw(host, Action::Start)?;
        report.change(&name, true);
        report.say(format!("Started service {name}"));
        Ok(())
    });
    at_boot(plan, probe, service, enable, "running")
}

/// Keep a service stopped, and with `enable`, say whether it starts at boot. One that does not exist counts as stopped.
#[state(loose, on_watch = stopped, lacks(enabled), ignores(timeout))]
fn dead(probe: &Probe, #[flatten] wish: Wish) -> Result<Plan> {
    let (switch, status, enable) = wish.read(probe)?;
    let (service, name) = (switch.service.clone(), switch.service.name.clone());
    if !status.available {
        let absent = Plan::settled(unavailable(&name)).previewed_by(move |_| Ok(if_created(&name, "stopped")));
        return Ok(offline(probe, status).unwrap_or(absent));
    }
    let plan = Plan::settled(format!("The service {name} is already dead"));
    if status.activity == Activity::Stopped {
        return at_boot(plan, probe, service, enable, "in the desired state");
    }
    let plan = plan.then(says(format!("Service {name} is set to be killed")), move |host, report| {
        switch.throw(host, Action::Stop)?;
        report.change(&name, false);
        report.say(format!("Service {name} was killed"));
        Ok(())
    });
    at_boot(plan, probe, service, enable, "dead")
}

fn catching_up(plan: Plan, service: &Service, status: Status) -> Plan {
    if !status.stale {
        return plan;
    }
    let service = service.clone();
    plan.then(says(format!("systemd is set to load the edited unit of {}", service.name)), move |host, report| {
        service.catch_up(host).map(|()| {
            report.say(format!("The service {} is already running; its edited unit was loaded", service.name))
        })
    })
}

/// Adds the step that enables or disables the service, if one is due.
fn at_boot(plan: Plan, probe: &Probe, service: Service, enable: Option<bool>, condition: &'static str) -> Result<Plan> {
    let Some(enable) = enable else { return Ok(plan) };
    if !service.boot(probe)?.must_switch_to(enable) {
        return Ok(plan);
    }
    let (name, word) = (service.name.clone(), if enable { "enabled" } else { "disabled" });
    Ok(plan.then(says(format!("Service {name} set to be {word}")), move |host, report| {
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
    Ok(match (status.is_running(), reload, force) {
        (false, ..) => offline(probe, status).unwrap_or_else(|| woken(switch, Action::Start, "started")),
        (true, false, _) => woken(switch, Action::Restart, "restarted"),
        (true, true, false) => woken(switch, Action::Reload, "reloaded"),
        (true, true, true) => woken(switch, Action::ForceReload, "forcefully reloaded"),
    })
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

fn woken(switch: Switch, action: Action, done: &'static str) -> Plan {
    Plan::pending(says(format!("Service is set to be {done}")), move |host, report| {
        switch.throw(host, action)?;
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

fn only_at_boot(probe: &Probe, name: String, enable: bool) -> Result<Plan> {
    let service = Service::new(probe, name.clone(), None)?;
    match (service.status(probe)?.available, enable) {
        (false, true) => Ok(missing(&name, "enabled")),
        (false, false) => Ok(Plan::settled(unavailable(&name))),
        (true, _) => {
            let word = if enable { "enabled" } else { "disabled" };
            let plan = Plan::settled(format!("Service {name} is already {word}, and is in the desired state"));
            at_boot(plan, probe, service, Some(enable), "in the desired state")
        }
    }
}

/// Mask a systemd unit, so that nothing can start it; with `runtime`, until the next boot.
#[state]
fn masked(probe: &Probe, name: String, #[default(false)] runtime: bool) -> Result<Plan> {
    Ok(mask(Service::new(probe, name, None)?.name, true, runtime))
}

/// Remove the mask of a systemd unit; with `runtime`, the mask that lasts until the next boot.
#[state]
fn unmasked(probe: &Probe, name: String, #[default(false)] runtime: bool) -> Result<Plan> {
    Ok(mask(Service::new(probe, name, None)?.name, false, runtime))
}

fn mask(name: String, wanted: bool, runtime: bool) -> Plan {
    let scope = if runtime { "runtime " } else { "" };
    let word = format!("{scope}{}", if wanted { "masked" } else { "unmasked" });
    if systemd::is_masked(&name, runtime) == wanted {
        return Plan::settled(format!("Service {name} {} already {word}", if wanted { "is" } else { "was" }));
    }
    let changes = dict! { format!("{scope}masked") => dict! { "old" => !wanted, "new" => wanted } };
    Plan::pending(Report::new(format!("Service {name} would be {word}"), changes.clone()), move |host, report| {
        systemd::set_masked(host, &name, wanted, runtime)?;
        *report = Report::new(format!("Service {name} was {word}"), changes);
        Ok(())
    })
}
