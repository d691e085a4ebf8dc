//! Events from the controller.

use brine_data::Dict;
use brine_macros::function;
use brine_wire::Result;

use crate::across;
use crate::fleet::Event;
use crate::scope::Scope;
use crate::scope::registry::module;

module!(Runner "event": send);

/// Fire an event from the controller.
#[function]
fn send(scope: &Scope, tag: String, data: Option<Dict>) -> Result<bool> {
    across::fire(scope, Event { tag, data: data.unwrap_or_default() })?;
    Ok(true)
}
