//! The `system` functions: the host's power, through `shutdown` and its kin, its clock and its name.

use brine_macros::function;
use brine_wire::{Result, fail};

use crate::host::network::names;
use crate::host::process::Command;
use crate::modules::timezone;
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "system": reboot, shutdown, poweroff, halt, init, get_system_date, get_system_time,
    get_system_date_time, get_computer_name, set_computer_name);

fn run(host: &Host, program: &str, args: &[&str]) -> Result<String> {
    let output = host.run(&Command::new(program).args(args))?;
    // A host that goes down ends every process, and may get to this one before it has exited.
    if output.status == -libc::SIGTERM {
        return Ok(output.text());
    }
    Ok(output.checked()?.text())
}

/// BusyBox has no `shutdown`, and so no later time.
fn go_down(host: &Host, flag: &str, busybox: &str, at_time: Option<String>) -> Result<String> {
    match at_time {
        None if host.which("shutdown").is_none() => run(host, busybox, &[]),
        time => run(host, "shutdown", &[flag, time.as_deref().unwrap_or("now")]),
    }
}

fn clock(format: &str) -> Result<String> {
    Ok(timezone::now()?.strftime(format).to_string())
}

/// Reboot now, or after `at_time` minutes.
///
/// With `wait`, return True once the host is back from it, and fail if that takes more than `timeout` seconds.
#[function(reboots)]
fn reboot(
    host: &Host,
    #[not_null] at_time: Option<String>,
    #[keyword]
    #[default(false)]
    wait: bool,
    #[default(600)] _timeout: f64,
) -> Result<String> {
    // The controller does the waiting, and takes the argument out.
    if wait {
        fail!("a state or a module cannot wait for its own host's reboot; use the state system.rebooted");
    }
    go_down(host, "-r", "reboot", at_time)
}

/// Shut down now, or after `at_time` minutes.
#[function]
fn shutdown(host: &Host, #[not_null] at_time: Option<String>) -> Result<String> {
    go_down(host, "-h", "poweroff", at_time)
}

/// Power off now.
#[function]
fn poweroff(host: &Host) -> Result<String> {
    run(host, "poweroff", &[])
}

/// Halt now.
#[function]
fn halt(host: &Host) -> Result<String> {
    run(host, "halt", &[])
}

/// Change to a runlevel.
#[function]
fn init(host: &Host, runlevel: String) -> Result<String> {
    run(host, "init", &[&runlevel])
}

/// The local date.
#[function(reads_only, lacks(utc_offset))]
fn get_system_date(_probe: &Probe) -> Result<String> {
    clock("%a %m/%d/%Y")
}

/// The local time.
#[function(reads_only, lacks(utc_offset))]
fn get_system_time(_probe: &Probe) -> Result<String> {
    clock("%I:%M:%S %p")
}

/// The local date and time.
#[function(reads_only, lacks(utc_offset))]
fn get_system_date_time(_probe: &Probe) -> Result<String> {
    clock("%Y-%m-%d %H:%M:%S")
}

/// The host's name.
#[function(reads_only)]
fn get_computer_name(_probe: &Probe) -> Result<String> {
    Ok(names::hostname())
}

/// Rename the host, as `network.mod_hostname` does.
#[function]
fn set_computer_name(host: &Host, hostname: String) -> Result<bool> {
    names::rename(host, &hostname)?;
    Ok(true)
}
