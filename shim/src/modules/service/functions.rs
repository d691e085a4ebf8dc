//! The `service` functions. What changes a service gives True, or fails with the init system's message.

use std::collections::BTreeMap;

use brine_data::{Dict, Value, glob};
use brine_macros::{Params, function};
use brine_wire::Result;

use super::systemd::{self, Mask};
use super::{Action, Boot, Service, is_offline, manager};
use crate::host::kernel;
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "service" contends Nothing: start, stop, restart, reload, force_reload, status, available, missing,
    enable, disable, enabled, disabled, get_all, get_enabled, get_disabled, get_static, get_running, mask, unmask,
    masked, show, systemctl_reload, offline);

#[derive(Params)]
struct Order {
    name: String,
    #[default(false)]
    no_block: bool,
    #[default(false)]
    unmask: bool,
    #[default(false)]
    unmask_runtime: bool,
}

impl Order {
    /// The service, with the masks removed that the caller wants gone.
    fn prepare(&self, host: &Host) -> Result<Service> {
        let service = Service::new(host, self.name.clone(), None)?;
        for mask in Mask::chosen(self.unmask, self.unmask_runtime) {
            if systemd::is_masked(&self.name, mask) {
                systemd::set_masked(host, &self.name, false, mask)?;
            }
        }
        Ok(service)
    }

    fn act(&self, host: &Host, action: Action) -> Result<bool> {
        self.prepare(host)?.act(host, action, self.no_block)?;
        Ok(true)
    }
}

/// Start a service.
#[function]
fn start(host: &Host, #[flatten] order: Order) -> Result<bool> {
    order.act(host, Action::Start)
}

/// Stop a service.
#[function]
fn stop(host: &Host, #[flatten] order: Order) -> Result<bool> {
    order.act(host, Action::Stop)
}

/// Restart a service.
#[function]
fn restart(host: &Host, #[flatten] order: Order) -> Result<bool> {
    order.act(host, Action::Restart)
}

/// Make a service read its configuration again.
#[function]
fn reload(host: &Host, #[flatten] order: Order) -> Result<bool> {
    order.act(host, Action::Reload)
}

/// Reload a service, or restart one that cannot reload.
#[function]
fn force_reload(host: &Host, #[flatten] order: Order) -> Result<bool> {
    order.act(host, Action::ForceReload)
}

/// Make a service start at boot.
#[function(loose, lacks(root))]
fn enable(host: &Host, #[flatten] order: Order) -> Result<bool> {
    order.prepare(host)?.set_boot(host, true)?;
    Ok(true)
}

/// Keep a service from starting at boot.
#[function(loose, lacks(root))]
fn disable(host: &Host, #[flatten] order: Order) -> Result<bool> {
    order.prepare(host)?.set_boot(host, false)?;
    Ok(true)
}

/// Whether a service runs. A pattern gives a mapping of all that match it.
#[function(reads_only, read_ahead)]
fn status(probe: &Probe, name: String, sig: Option<String>) -> Result<Value> {
    let runs = |name: String| Ok(Service::new(probe, name, sig.clone())?.status(probe)?.is_running());
    if !glob::is_pattern(&name) {
        return runs(name).map(Value::from);
    }
    // A template unit cannot be asked whether it runs.
    let names = get_all(probe)?.into_iter().filter(|known| glob::matches(&name, known) && !known.contains('@'));
    names.map(|name| Ok((name.clone(), runs(name)?))).collect::<Result<Dict>>().map(Value::from)
}

/// Whether the host has this service.
#[function(reads_only, read_ahead)]
fn available(probe: &Probe, name: String) -> Result<bool> {
    Ok(Service::new(probe, name, None)?.status(probe)?.available)
}

/// Whether the host lacks this service.
#[function(reads_only, read_ahead)]
fn missing(probe: &Probe, name: String) -> Result<bool> {
    Ok(!available(probe, name)?)
}

/// Whether a service starts at boot.
#[function(reads_only, read_ahead, loose, lacks(root))]
fn enabled(probe: &Probe, name: String) -> Result<bool> {
    Ok(Service::new(probe, name, None)?.boot(probe)? != Boot::Disabled)
}

/// Whether a service does not start at boot.
#[function(reads_only, read_ahead, lacks(root))]
fn disabled(probe: &Probe, name: String) -> Result<bool> {
    Ok(!enabled(probe, name)?)
}

fn listed(probe: &Probe, only: Option<Boot>) -> Result<Vec<String>> {
    let all = manager(probe)?.all(probe)?;
    Ok(all.into_iter().filter(|(_, boot)| only.is_none_or(|only| only == *boot)).map(|(name, _)| name).collect())
}

/// List every service.
#[function(reads_only, lacks(root))]
fn get_all(probe: &Probe) -> Result<Vec<String>> {
    listed(probe, None)
}

/// List the services that start at boot.
#[function(reads_only, lacks(root))]
fn get_enabled(probe: &Probe) -> Result<Vec<String>> {
    listed(probe, Some(Boot::Enabled))
}

/// List the services that do not start at boot.
#[function(reads_only, lacks(root))]
fn get_disabled(probe: &Probe) -> Result<Vec<String>> {
    listed(probe, Some(Boot::Disabled))
}

/// List the units that can be neither enabled nor disabled.
#[function(reads_only, lacks(root))]
fn get_static(probe: &Probe) -> Result<Vec<String>> {
    listed(probe, Some(Boot::Fixed))
}

/// List the services that run.
#[function(reads_only)]
fn get_running(probe: &Probe) -> Result<Vec<String>> {
    let runs = |name: &String| status(probe, name.clone(), None).is_ok_and(|runs| runs.is_truthy());
    let mut names = if kernel::booted_with_systemd() {
        systemd::running(probe)?
    } else {
        get_all(probe)?.into_iter().filter(runs).collect()
    };
    names.sort();
    Ok(names)
}

/// Mask a systemd unit, so that nothing can start it.
#[function(lacks(root))]
fn mask(host: &Host, name: String, #[default(false)] runtime: bool) -> Result<bool> {
    systemd::set_masked(host, &Service::new(host, name, None)?.name, true, Mask::of(runtime))?;
    Ok(true)
}

/// Remove the mask of a systemd unit.
#[function(lacks(root))]
fn unmask(host: &Host, name: String, #[default(false)] runtime: bool) -> Result<bool> {
    systemd::set_masked(host, &Service::new(host, name, None)?.name, false, Mask::of(runtime))?;
    Ok(true)
}

/// Whether a systemd unit is masked.
#[function(reads_only, read_ahead, lacks(root))]
fn masked(_probe: &Probe, name: String, #[default(false)] runtime: bool) -> Result<bool> {
    Ok(systemd::is_masked(&name, Mask::of(runtime)))
}

/// The properties of a systemd unit, as text.
#[function(reads_only, lacks(root))]
fn show(probe: &Probe, name: String) -> Result<BTreeMap<String, String>> {
    systemd::properties(probe, &Service::new(probe, name, None)?.name, None)
}

/// Make systemd read its unit files again.
#[function]
fn systemctl_reload(host: &Host) -> Result<bool> {
    systemd::daemon_reload(host)?;
    Ok(true)
}

/// Whether systemd is installed but does not run, as in an image that is being built.
#[function(reads_only)]
fn offline(probe: &Probe) -> Result<bool> {
    Ok(is_offline(probe))
}
