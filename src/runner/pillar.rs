//! A host's pillar, from the controller.

use brine_macros::function;
use brine_wire::{Args, Context, Result, Returned};

use crate::across;
use crate::scope::Scope;
use crate::scope::registry::module;

module!(Runner "pillar": show_pillar, show_top);

/// Return a host's pillar, or with no id the controller's.
#[function(offline)]
fn show_pillar(
    scope: &Scope,
    minion: Option<String>,
    #[keyword] pillarenv: Option<String>,
    saltenv: Option<String>,
) -> Result<Returned> {
    let args = Args::default().with("pillarenv", pillarenv).with("saltenv", saltenv);
    call_for(scope, minion, "pillar.items", args)
}

/// Return the SLS names that pillar's top files give a host, or with no id the controller.
#[function(offline)]
fn show_top(
    scope: &Scope,
    minion: Option<String>,
    saltenv: Option<String>,
    pillarenv: Option<String>,
) -> Result<Returned> {
    call_for(scope, minion, "pillar.show_top", Args::default().with("pillarenv", pillarenv).with("saltenv", saltenv))
}

fn call_for(scope: &Scope, minion: Option<String>, function: &str, args: Args) -> Result<Returned> {
    let Some(id) = minion.filter(|id| id != "*") else { return scope.call(function, args) };
    let remote = across::all_hosts(&scope.fleet)?.into_iter().find(|remote| remote.id == id);
    scope.visit(&remote.context(|| format!("'{id}' is not in the roster"))?, |host| host.call(function, args))
}
