//! The `timezone` state and functions: `/etc/localtime`, and whether the hardware clock keeps UTC.

mod functions;
mod states;

use std::path::{Path, PathBuf};

use brine_wire::{CallError, Context, Result};
use jiff::tz::TimeZone;

use crate::Host;
use crate::host::config_files::{set_line, write_config};
use crate::host::process::Command;
use crate::host::{files, kernel};

const ZONES: &str = "/usr/share/zoneinfo";
const LOCAL: &str = "/etc/localtime";
const DEBIAN_NAME: &str = "/etc/timezone";
/// Where older Red Hat and SUSE systems name the zone.
const SYSCONFIG: &str = "/etc/sysconfig/clock";
/// Its three lines are the hardware clock's drift, when it was calibrated, and `UTC` or `LOCAL`.
const CLOCK: &str = "/etc/adjtime";

/// A zone that is missing may come with the tzdata package, so the error is a `Blocked` one.
fn file_of(zone: &str) -> Result<PathBuf> {
    let path = files::normalize(&Path::new(ZONES).join(zone));
    if !path.starts_with(ZONES) || !path.is_file() {
        return Err(CallError::blocked(format_args!("there is no time zone '{zone}' in {ZONES}")));
    }
    Ok(path)
}

/// `None` where `/etc/localtime` is a copy of a zone, and nothing names it.
fn name() -> Option<String> {
    match std::fs::read_link(LOCAL) {
        Ok(target) => Some(target.to_str()?.rsplit_once("zoneinfo/")?.1.into()),
        Err(_) if !kernel::exists(LOCAL) => Some("UTC".into()),
        Err(_) => Some(kernel::read(DEBIAN_NAME)).filter(|named| has_rules_of(named)),
    }
}

/// Whether `/etc/localtime` has the same content as this zone's file.
fn has_rules_of(zone: &str) -> bool {
    file_of(zone).is_ok_and(|path| std::fs::read(path).ok() == std::fs::read(LOCAL).ok())
}

fn is(zone: &str) -> bool {
    name().map_or_else(|| has_rules_of(zone), |name| name == zone)
}

/// Read afresh, as a state may just have changed it.
pub fn now() -> Result<jiff::Zoned> {
    let rules = files::read_if_present(Path::new(LOCAL))?.map(|bytes| TimeZone::tzif("local", &bytes));
    Ok(jiff::Timestamp::now().to_zoned(rules.transpose().context(|| LOCAL)?.unwrap_or(TimeZone::UTC)))
}

fn set(host: &Host, zone: &str) -> Result<()> {
    let file = file_of(zone)?;
    if kernel::exists(DEBIAN_NAME) || host.grain("os_family") == "Debian" {
        write_config(host, Path::new(DEBIAN_NAME), &format!("{zone}\n"))?;
    }
    for key in ["ZONE=", "TIMEZONE="] {
        if kernel::read(SYSCONFIG).lines().any(|line| line.starts_with(key)) {
            set_line(host, SYSCONFIG, &format!("{key}\"{zone}\""), |line| line.starts_with(key))?;
        }
    }

    host.keep(Path::new(LOCAL), files::Extent::Whole)?;
    // The link comes last, as the next run goes by it.
    if kernel::booted_with_systemd() && host.which("timedatectl").is_some() {
        // It tells the programs that listen. Without D-Bus it fails, and the link below is enough.
        host.run(&Command::new("timedatectl").args(["set-timezone", zone]))?;
    }
    host.symlink(&file, Path::new(LOCAL))
}

fn clock_is_utc() -> bool {
    kernel::read(CLOCK).lines().nth(2) != Some("LOCAL")
}

fn set_clock(host: &Host, utc: bool) -> Result<()> {
    host.keep(Path::new(CLOCK), files::Extent::Whole)?;
    if kernel::booted_with_systemd() {
        let is_local = if utc { "0" } else { "1" };
        host.run(&Command::new("timedatectl").args(["set-local-rtc", is_local]))?.checked()?;
        return Ok(());
    }

    let old = kernel::read(CLOCK);
    let mut lines = old.lines();
    let drift = lines.next().unwrap_or("0.0 0 0.0");
    let calibrated = lines.next().unwrap_or("0");
    write_config(host, Path::new(CLOCK), &format!("{drift}\n{calibrated}\n{}\n", if utc { "UTC" } else { "LOCAL" }))
}
