//! Work across hosts, which in Salt needs a master: runners, orchestration, reactors and the queue.

mod hosts;
mod orchestrate;
mod queue;
pub mod reactor;

use std::collections::BTreeMap;

use brine_data::{Value, suggest};
use brine_shim::registry;
use brine_wire::{Args, CallError, ErrorKind, Module, Result, Returned, Signature, dry_run};

use crate::Function;
use crate::scope::Scope;
use crate::wrapper::saltutil;

const MODULES: &[Module<Function>] = &[
    hosts::MANAGE,
    hosts::MINE,
    hosts::PILLAR,
    hosts::SALT,
    orchestrate::MODULE,
    queue::MODULE,
    reactor::MODULE,
    saltutil::MODULE,
];

pub fn signatures() -> BTreeMap<String, &'static Signature> {
    registry::signatures(MODULES, |function| &function.signature).into_iter().collect()
}

pub fn find(name: &str) -> Result<&'static Function> {
    registry::find(MODULES, name, |function| &function.signature).ok_or_else(|| {
        let hint = suggest::hint(name, signatures().keys());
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
    let is_state = |state: &&Value| state.get("__run_num__").is_some();
    match value {
        Value::Dict(states) if states.values().any(|state| is_state(&state)) => {
            let failed = states.values().filter(|state| state.get("result") == Some(&Value::Bool(false)));
            let field = |state: &Value, key| state.get(key).map(Value::to_string).unwrap_or_default();
            Vec::from_iter(failed.map(|state| format!("'{}': {}", field(state, "__id__"), field(state, "comment"))))
                .join("\n")
        }
        Value::Dict(dict) => {
            match (dict.get_dict("data").filter(|_| dict.contains_key("outputter")), dict.get("stderr")) {
                (Some(orchestration), _) => orchestration.values().map(describe_failure).collect(),
                (None, Some(stderr)) if stderr.is_truthy() => stderr.to_string(),
                _ => value.to_string(),
            }
        }
        other => Vec::from_iter(other.as_items().iter().map(Value::to_string)).join("\n"),
    }
}
