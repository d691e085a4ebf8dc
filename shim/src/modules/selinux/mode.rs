//! Whether SELinux enforces, now and after the next boot.

use std::io::Write;
use std::path::Path;

use brine_data::dict;
use brine_macros::state;
use brine_wire::{CallError, Context, Result, fail};

use crate::host::config_files::set_line;
use crate::host::kernel;
use crate::plan::shapes::blocked_if;
use crate::registry::module;
use crate::{Host, Plan, Report};

module!(State "selinux", undoable: mode);

const SWITCH: &str = "/sys/fs/selinux/enforce";
const CONFIG: &str = "/etc/selinux/config";

const ENFORCING: &str = "Enforcing";
const PERMISSIVE: &str = "Permissive";
pub const DISABLED: &str = "Disabled";

pub fn current() -> &'static str {
    match kernel::read(SWITCH).as_str() {
        "" => DISABLED,
        "0" => PERMISSIVE,
        _ => ENFORCING,
    }
}

pub fn setting(name: &str) -> Option<String> {
    kernel::assignments(&kernel::read(CONFIG)).remove(name)
}

pub fn configured() -> Option<&'static str> {
    parse(&setting("SELINUX")?).ok()
}

pub fn parse(mode: &str) -> Result<&'static str> {
    match mode.to_lowercase().as_str() {
        "enforcing" | "enforce" | "1" | "on" => Ok(ENFORCING),
        "permissive" | "0" | "off" => Ok(PERMISSIVE),
        "disabled" | "disable" => Ok(DISABLED),
        _ => Err(CallError::bad_argument(format_args!(
            "{mode} is not an accepted mode; use enforcing, permissive or disabled"
        ))),
    }
}

/// The nearest that the running kernel can come. Only a boot turns SELinux on or off.
fn reachable(wanted: &'static str) -> &'static str {
    match (current(), wanted) {
        (DISABLED, _) => DISABLED,
        (_, DISABLED) => PERMISSIVE,
        _ => wanted,
    }
}

fn missing_config() -> Option<String> {
    (!kernel::exists(CONFIG)).then(|| format!("{CONFIG} does not exist; install an SELinux policy"))
}

pub fn set(host: &Host, wanted: &'static str) -> Result<()> {
    if let Some(reason) = missing_config() {
        return Err(CallError::blocked(reason));
    }
    if current() != reachable(wanted) {
        let digit = if wanted == ENFORCING { b"1" } else { b"0" };
        host.open_in_place(Path::new(SWITCH))?.write_all(digit).context(|| "the kernel refused the mode")?;
    }
    if configured() != Some(wanted) {
        set_line(host, CONFIG, &format!("SELINUX={}", wanted.to_lowercase()), |line| line.starts_with("SELINUX="))?;
    }
    Ok(())
}

/// Fails if the host has yet to boot with SELinux.
fn check_reached(wanted: &str) -> Result<()> {
    if current() == DISABLED && wanted != DISABLED {
        fail!("SELinux is disabled, and will be {wanted} only after a reboot; have that boot relabel the files");
    }
    Ok(())
}

/// Put SELinux in the mode `enforcing`, `permissive` or `disabled`, now and for the next boot.
#[state]
fn mode(name: String) -> Result<Plan> {
    let wanted = parse(&name)?;
    let new = reachable(wanted);
    let until_boot = if new == wanted { "" } else { "; it is Permissive until the next boot" };
    let at_boot = if missing_config().is_some() { Some(DISABLED) } else { configured() };
    if current() == new && at_boot == Some(wanted) {
        check_reached(wanted)?;
        return Ok(Plan::settled(format!("SELinux is already in {wanted} mode{until_boot}")));
    }

    let old = if current() == new { at_boot } else { Some(current()) };
    let changes = dict! { "old" => old, "new" => wanted };
    let forecast = Report::new(format!("SELinux mode is set to be changed to {wanted}"), changes.clone());
    let plan = Plan::pending(forecast, move |host, report| {
        set(host, wanted)?;
        report.changes = changes;
        check_reached(wanted)?;
        report.say(format!("SELinux has been set to {wanted} mode{until_boot}"));
        Ok(())
    });
    Ok(blocked_if(plan, missing_config()))
}
