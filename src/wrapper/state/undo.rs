//! `state.undo`.

use brine_macros::function;
use brine_wire::{Concurrency, Result, Returned};

use crate::scope::Scope;
use crate::scope::registry::module;

module!(Function "state": undo);

/// Reverse the last run that changed something on the host, or the runs of the command with this `jid`.
///
/// `test=True` changes nothing. `force=True` also restores files that have changed since. `state.journal` lists the runs.
#[function(runs_states, undoes)]
fn undo(
    scope: &Scope,
    #[not_null] jid: Option<String>,
    #[keyword] test: Option<bool>,
    #[default(false)] force: bool,
    queue: Option<bool>,
) -> Result<Returned> {
    let queues = queue.unwrap_or(scope.settings().state_queue);
    scope.with_test(test).undo(jid, force, if queues { Concurrency::Queue } else { Concurrency::Refuse })
}
