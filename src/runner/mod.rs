//! Work across hosts, which in Salt needs a master: runners, orchestration, reactors and the queue.

mod event;
mod jobs;
mod manage;
mod mine;
mod pillar;
mod queue;
pub mod reactor;
mod salt;
mod state;

use brine_data::{Dict, Value, suggest};
use brine_shim::dispatch::with_status;
use brine_shim::python::{Custom, Dispatcher};
use brine_wire::{Args, CallError, ErrorKind, PythonKind, Result, Returned, dry_run};

use crate::fleet::{Fleet, Target};
use crate::scope::{self, Scope, registry};
use crate::{Function, history, output};

pub fn find(name: &str) -> Result<&'static Function> {
    registry::runner(name).ok_or_else(|| {
        let hint = suggest::hint(name, registry::runner_signatures().keys());
        CallError::new(ErrorKind::UnknownFunction, format_args!("brine has no runner '{name}'{hint}"))
    })
}

/// Whether a runner in Python may stand for this name. A host's call never reaches one.
pub fn may_be_python(scope: &Scope, name: &str) -> bool {
    !scope.serves_host() && scope.may_be_custom(PythonKind::Runners, name)
}

/// It runs as the controller, whoever's scope asks.
pub fn call(scope: &Scope, name: &str, args: Args) -> Result<Returned> {
    if may_be_python(scope, name) {
        let scope = scope.for_controller().deeper()?;
        scope.guard(PythonKind::Runners, name, None, &args)?;
        let called = scope.try_plugin(&Runners(&scope), PythonKind::Runners, name, &args);
        match called.map_err(|error| error.within(name))? {
            Custom::Absent(_) if registry::runner(name).is_some() => {}
            found => return scope::required(name, found).map(with_status),
        }
    }
    let runner = find(name)?;
    dry_run::refuse_lookalikes(&args, &|key| runner.signature.knows(key)).map_err(|error| error.within(name))?;
    scope.for_controller().call_function(name, runner, args)
}

/// Does `work`, which calls the runner `name`, as a job of the history. As in Salt, its one host is the controller.
pub fn recorded(
    fleet: &Fleet,
    name: &str,
    words: Vec<String>,
    work: impl FnOnce() -> Result<Returned>,
) -> Result<Returned> {
    let declared = registry::runner(name).map(|runner| (&runner.signature, runner.traits));
    let own_id = &fleet.own_id;
    if !declared.is_some_and(|(_, traits)| traits.reads_history) {
        let target = Target { kind: "list".into(), expression: own_id.into() };
        fleet.begin_history(&format!("runner.{name}"), words, &target, vec![own_id.clone()], declared);
    }
    let returned = work();
    output::live::wait_for(own_id);
    match &returned {
        Ok(Returned { value, retcode }) => {
            history::withhold_pillar_within(value);
            fleet.history.add_result(own_id, *retcode == 0, value);
        }
        Err(error) => fleet.history.add_result(own_id, false, &error.message.as_str().into()),
    }
    returned
}

/// In a runner, `__salt__` holds the other runners.
struct Runners<'a>(&'a Scope);

impl Dispatcher for Runners<'_> {
    fn call(&self, function: &str, args: Args) -> Result<Returned> {
        call(self.0, function, args)
    }

    fn has_function(&self, function: &str) -> Result<bool> {
        Ok(registry::runner(function).is_some() || self.0.custom(PythonKind::Runners, function)?.is_some())
    }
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
