//! An orchestration is a state run on the controller, whose `salt.*` states reach the hosts.

use brine_data::{Value, dict};
use brine_macros::function;
use brine_wire::{Args, Kwargs, Result, Returned};

use crate::scope::Scope;
use crate::scope::registry::module;

module!(Runner "state": orchestrate, orchestrate_show_sls);

/// Apply SLS files on the controller. It takes `test`, `pillar`, `pillarenv` and `exclude`, as `state.apply` does.
#[function(relays, runs_states, aliases(orch, sls))]
fn orchestrate(scope: &Scope, mods: Value, saltenv: Option<Value>, settings: Kwargs) -> Result<Returned> {
    scope.fleet.keep_connections();
    let Returned { value, retcode } = scope.call("state.sls", with_names(mods, saltenv, settings))?;
    let retcode = i32::from(retcode != 0);
    let value = dict! { "data" => dict! { scope.id() => value }, "outputter" => "highstate", "retcode" => retcode };
    Ok(Returned::with_retcode(value, retcode))
}

/// Return the steps of an orchestration, and run none.
#[function(relays, offline, aliases(orch_show_sls))]
fn orchestrate_show_sls(scope: &Scope, mods: Value, saltenv: Option<Value>, settings: Kwargs) -> Result<Returned> {
    let Returned { value, retcode } = scope.call("state.show_sls", with_names(mods, saltenv, settings))?;
    Ok(Returned::with_retcode(dict! { scope.id() => value }, retcode))
}

fn with_names(mods: Value, saltenv: Option<Value>, Kwargs(keywords): Kwargs) -> Args {
    Args { positional: vec![mods, saltenv.into()], keywords }
}
