//! Apache's sites, switched on and off.

use brine_macros::state;
use brine_wire::Result;

use super::switched;
use crate::modules::apache::switches::SITE;
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "apache_site", undoable: enabled, disabled);

/// Enable a site with `a2ensite`.
#[state]
fn enabled(probe: &Probe, name: String) -> Result<Plan> {
    switched(probe, &SITE, name, true)
}

/// Disable a site with `a2dissite`.
#[state]
fn disabled(probe: &Probe, name: String) -> Result<Plan> {
    switched(probe, &SITE, name, false)
}
