//! Apache's modules, switched on and off.

use brine_macros::state;
use brine_wire::Result;

use super::switched;
use crate::modules::apache::switches::MODULE;
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "apache_module", undoable: enabled, disabled);

/// Enable a module, and those that it depends on, with `a2enmod`.
#[state]
fn enabled(probe: &Probe, name: String) -> Result<Plan> {
    switched(probe, &MODULE, name, true)
}

/// Disable a module with `a2dismod`.
#[state]
fn disabled(probe: &Probe, name: String) -> Result<Plan> {
    switched(probe, &MODULE, name, false)
}
