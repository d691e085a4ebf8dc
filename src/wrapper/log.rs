//! Messages to the controller's log, mostly from templates.

use brine_data::Value;
use brine_macros::function;
use brine_wire::{Level, Result};

use crate::output;
use crate::scope::Scope;
use crate::scope::registry::module;

module!(Function "log": debug, info, warning, error);

fn write(scope: &Scope, level: Level, message: &Value) -> Result<bool> {
    output::log(level, scope.id(), message);
    Ok(true)
}

/// Log a message that shows with `-l debug`.
#[function(for_hosts, pure)]
fn debug(scope: &Scope, message: Value) -> Result<bool> {
    write(scope, Level::Debug, &message)
}

/// Log a message that shows with `-l info`.
#[function(for_hosts, pure)]
fn info(scope: &Scope, message: Value) -> Result<bool> {
    write(scope, Level::Info, &message)
}

/// Log a warning.
#[function(for_hosts, pure)]
fn warning(scope: &Scope, message: Value) -> Result<bool> {
    write(scope, Level::Warning, &message)
}

/// Log an error. It does not fail the run.
#[function(for_hosts, pure, aliases(critical, exception))]
fn error(scope: &Scope, message: Value) -> Result<bool> {
    write(scope, Level::Error, &message)
}
