//! The mine, from the controller.

use brine_data::Value;
use brine_macros::function;
use brine_wire::{Args, Result, Returned};

use crate::scope::Scope;
use crate::scope::registry::module;

module!(Runner "mine": get);

/// Return each matching host's value of a mine function.
#[function(offline)]
fn get(
    scope: &Scope,
    tgt: Value,
    fun: Value,
    #[default("glob")] tgt_type: Value,
    strict: Option<bool>,
) -> Result<Returned> {
    scope.call("mine.get", Args::positional([tgt, fun, tgt_type]).with("strict", strict))
}
