//! Apache's pieces of configuration, switched on and off.

use brine_macros::state;
use brine_wire::Result;

use super::switched;
use crate::modules::apache::switches::CONF;
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "apache_conf", undoable: enabled, disabled);

/// Enable a file of `conf-available` with `a2enconf`.
#[state]
fn enabled(probe: &Probe, name: String) -> Result<Plan> {
    switched(probe, &CONF, name, true)
}

/// Disable a file of `conf-available` with `a2disconf`.
#[state]
fn disabled(probe: &Probe, name: String) -> Result<Plan> {
    switched(probe, &CONF, name, false)
}
