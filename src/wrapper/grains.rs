//! Reading grains, which the shim has already sent.

use brine_data::{Dict, Value, traverse};
use brine_macros::function;
use brine_wire::{Lookup, Result, Varargs};

use super::lookup::{self, Fallbacks};
use crate::scope::Scope;
use crate::scope::registry::module;

module!(Function "grains": get, item, items, ls, has_value, equals, filter_by);

pub fn find(scope: &Scope, key: &str, delimiter: &str) -> Result<Option<Value>> {
    let grains = scope.grains(traverse::split(key, delimiter).first().copied())?;
    Ok(traverse::get(&grains, key, delimiter).cloned())
}

/// Return a grain. `a:b` reaches into a nested one.
#[function(for_hosts, pure, looks_up = Lookup::Grains, aliases(fetch), ignores(ordered))]
fn get(scope: &Scope, key: String, #[default("")] default: Value, #[default(":")] delimiter: String) -> Result<Value> {
    Ok(find(scope, &key, &delimiter)?.unwrap_or(default))
}

/// Return the named grains as a mapping. One that the host lacks is left out, unless there is a `default`.
#[function(for_hosts, pure, lacks(sanitize))]
fn item(scope: &Scope, keys: Varargs, default: Option<Value>, #[default(":")] delimiter: String) -> Result<Dict> {
    let mut found = Dict::new();
    for key in keys.0 {
        found.extend(find(scope, &key.to_string(), &delimiter)?.or(default.clone()).map(|value| (key, value)));
    }
    Ok(found)
}

/// Return all grains.
#[function(for_hosts, pure, always_in_mine, lacks(sanitize))]
fn items(scope: &Scope) -> Result<Dict> {
    Ok(Dict::clone(&*scope.grains(None)?))
}

/// Return the names of all grains.
#[function(for_hosts, pure)]
fn ls(scope: &Scope) -> Result<Value> {
    Ok(scope.grains(None)?.sorted().into_iter().map(|(name, _)| name).collect())
}

/// Return whether the grain exists.
#[function(for_hosts, pure)]
fn has_value(scope: &Scope, key: String) -> Result<bool> {
    Ok(find(scope, &key, traverse::DELIMITER)?.is_some())
}

/// Return whether the grain has this value, compared as text.
#[function(for_hosts, pure)]
fn equals(scope: &Scope, key: String, value: Value) -> Result<bool> {
    Ok(find(scope, &key, traverse::DELIMITER)?.unwrap_or("".into()).to_string() == value.to_string())
}

/// Return the entry whose key, which may be a glob, matches a grain; over the entry `base`, and under `merge`.
#[function(for_hosts, pure)]
fn filter_by(
    scope: &Scope,
    lookup_dict: Dict,
    #[default("os_family")] grain: String,
    #[flatten] fallbacks: Fallbacks,
) -> Result<Value> {
    lookup::filter_by(&lookup_dict, find(scope, &grain, traverse::DELIMITER)?.as_ref(), fallbacks)
}
