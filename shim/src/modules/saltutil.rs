//! The `saltutil` states. Trees sync their custom code before they use it, which brine never needs.

use brine_macros::state;
use brine_wire::{Kwargs, Result};

use crate::Plan;
use crate::registry::module;

module!(State "saltutil", changes_nothing: sync_all);

/// Succeed with nothing to sync: every run uses the file roots as they are.
#[state(relays, aliases(sync_modules, sync_states, sync_grains, sync_utils))]
fn sync_all(_name: String, _options: Kwargs) -> Result<Plan> {
    Ok(Plan::settled("No updates to sync"))
}
