//! Salt's housekeeping. brine caches nothing between commands, so most of it has nothing to do.

mod orchestration;

use brine_data::{Dict, Value};
use brine_macros::function;
use brine_wire::{Kwargs, Result, Varargs};

use crate::scope::Scope;
use crate::scope::registry::module;

module!(Function "saltutil": sync_all, sync_modules, refresh_pillar, refresh_modules);
module!(Runner "saltutil": sync_all, sync_modules, refresh_pillar, refresh_modules);

const SYNCED: [&str; 4] = ["grains", "modules", "states", "utils"];

/// Succeed with nothing to sync: every run uses the file roots as they are.
#[function(for_hosts, pure, relays)]
fn sync_all(_args: Varargs, _kwargs: Kwargs) -> Result<Dict> {
    Ok(SYNCED.into_iter().map(|kind| (kind, Value::List(Vec::new()))).collect())
}

/// Succeed with nothing to sync.
#[function(
    for_hosts,
    pure,
    relays,
    aliases(
        sync_states,
        sync_grains,
        sync_utils,
        sync_renderers,
        sync_returners,
        sync_output,
        sync_pillar,
        sync_beacons,
        sync_engines,
        sync_sdb,
        sync_serializers
    )
)]
fn sync_modules(_args: Varargs, _kwargs: Kwargs) -> Result<Value> {
    Ok(Value::List(Vec::new()))
}

/// Compile the host's pillar again, for the states that follow.
#[function(for_hosts, renews_pillar, aliases(pillar_refresh), ignores(wait, timeout, clean_cache))]
fn refresh_pillar(scope: &Scope) -> Result<bool> {
    scope.refresh_pillar();
    scope.pillar()?;
    Ok(true)
}

/// Succeed with nothing to do: no module or file is cached.
#[function(for_hosts, pure, relays, aliases(clear_cache, refresh_grains))]
fn refresh_modules(_kwargs: Kwargs) -> Result<bool> {
    Ok(true)
}
