//! Work across hosts, which in Salt needs a master: runners, orchestration, reactors and the queue.

mod event;
mod manage;
mod mine;
mod pillar;
mod queue;
pub mod reactor;
mod salt;
mod state;

use brine_data::{Dict, Value, suggest};
use brine_wire::{Args, CallError, ErrorKind, Result, Returned, dry_run};

use crate::Function;
use crate::scope::{Scope, registry};

pub fn find(name: &str) -> Result<&'static Function> {
    registry::runner(name).ok_or_else(|| {
        let hint = suggest::hint(name, registry::runner_signatures().keys());
        CallError::new(ErrorKind::UnknownFunction, format_args!("brine has no runner '{name}'{hint}"))
    })
}

/// It runs as the controller, whoever's scope asks.
pub fn call(scope: &Scope, name: &str, args: Args) -> Result<Returned> {
    let runner = find(name)?;
    dry_run::refuse_lookalikes(&args, &|key| runner.signature.knows(key)).map_err(|error| error.within(name))?;
    scope.for_controller().call_function(name, runner, args)
}

/// Why a runner's or a host's value counts as a failure, without the changes, which may hold secrets.
pub fn describe_failure(value: &Value) -> String {
    let Value::Dict(returned) = value else {
        return Vec::from_iter(value.as_items().iter().map(Value::to_string)).join("\n");
    };
    if returned.values().any(|state| state.get("__run_num__").is_some()) {
        return describe_failed_states(returned);
    }
    if returned.contains_key("outputter")
        && let Some(orchestration) = returned.get_dict("data")
    {
        return orchestration.values().map(describe_failure).collect();
    }
    returned.get("stderr").filter(|stderr| stderr.is_truthy()).unwrap_or(value).to_string()
}

fn describe_failed_states(states: &Dict) -> String {
    let field = |state: &Value, key| state.get(key).map(Value::to_string).unwrap_or_default();
    let failed = states.values().filter(|state| state.get("result") == Some(&Value::Bool(false)));
    let lines = failed.map(|state| format!("'{}': {}", field(state, "__id__"), field(state, "comment")));
    Vec::from_iter(lines).join("\n")
}
