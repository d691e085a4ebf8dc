//! The `locale` functions.

use brine_macros::function;
use brine_wire::Result;

use crate::modules::locale;
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "locale", needs_grains: list_avail, avail, get_locale, set_locale, gen_locale);

/// List the locales that the host has.
#[function(reads_only)]
fn list_avail(probe: &Probe) -> Result<Vec<String>> {
    locale::available(probe)
}

/// Whether the host has a locale.
#[function(reads_only)]
fn avail(probe: &Probe, locale: String) -> Result<bool> {
    locale::is_available(probe, &locale)
}

/// The system's default locale.
#[function(reads_only)]
fn get_locale(probe: &Probe) -> Result<String> {
    Ok(locale::default(probe))
}

/// Set the system's default locale.
#[function]
fn set_locale(host: &Host, locale: String) -> Result<bool> {
    locale::set_default(host, &locale)?;
    Ok(true)
}

/// Generate a locale.
#[function(loose, lacks(verbose))]
fn gen_locale(host: &Host, locale: String) -> Result<bool> {
    locale::generate(host, &locale)?;
    Ok(true)
}
