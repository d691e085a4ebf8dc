//! The `timezone` functions.

use brine_macros::function;
use brine_wire::{CallError, Context, Result};

use crate::modules::timezone;
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "timezone", needs_grains: get_zone, get_zonecode, get_offset, set_zone, zone_compare, get_hwclock,
    set_hwclock);

/// The name of the time zone.
#[function(reads_only, read_ahead)]
fn get_zone(_probe: &Probe) -> Result<String> {
    timezone::name().context(|| "/etc/localtime is not a link to a zone, and nothing names it")
}

/// The zone's abbreviation now, such as `CET`.
#[function(reads_only, read_ahead)]
fn get_zonecode(_probe: &Probe) -> Result<String> {
    Ok(timezone::now()?.strftime("%Z").to_string())
}

/// The zone's offset now, such as `+0100`.
#[function(reads_only, read_ahead)]
fn get_offset(_probe: &Probe) -> Result<String> {
    Ok(timezone::now()?.strftime("%z").to_string())
}

/// Set the time zone.
#[function]
fn set_zone(host: &Host, #[name("timezone")] zone: String) -> Result<bool> {
    timezone::set(host, &zone)?;
    Ok(true)
}

/// Whether this is the host's time zone.
#[function(reads_only)]
fn zone_compare(_probe: &Probe, #[name("timezone")] zone: String) -> Result<bool> {
    Ok(timezone::is(&zone))
}

/// What the hardware clock keeps: `UTC` or `localtime`.
#[function(reads_only)]
fn get_hwclock(_probe: &Probe) -> Result<&'static str> {
    Ok(if timezone::clock_is_utc() { "UTC" } else { "localtime" })
}

/// Make the hardware clock keep `UTC` or `localtime`.
#[function]
fn set_hwclock(host: &Host, clock: String) -> Result<bool> {
    let utc = match clock.to_lowercase().as_str() {
        "utc" => true,
        "localtime" => false,
        _ => return Err(CallError::bad_argument("the clock must be UTC or localtime")),
    };
    timezone::set_clock(host, utc)?;
    Ok(true)
}
