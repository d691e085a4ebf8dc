//! A host's pillar, from the controller.

use brine_macros::function;
use brine_wire::{Args, Context, Result, Returned};

use crate::across;
use crate::scope::Scope;
use crate::scope::registry::module;

module!(Runner "pillar": show_pillar);

/// Return a host's pillar, or with no id the controller's.
#[function(offline)]
fn show_pillar(
    scope: &Scope,
    minion: Option<String>,
    #[keyword] pillarenv: Option<String>,
    saltenv: Option<String>,
) -> Result<Returned> {
    let args = Args::default().with("pillarenv", pillarenv).with("saltenv", saltenv);
    let Some(id) = minion.filter(|id| id != "*") else { return scope.call("pillar.items", args) };
    let remote = across::all_hosts(&scope.fleet)?.into_iter().find(|remote| remote.id == id);
    scope.visit(&remote.context(|| format!("'{id}' is not in the roster"))?, |host| host.call("pillar.items", args))
}
