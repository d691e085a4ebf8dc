//! Whether a target matches this host.

use brine_data::{Dict, Value};
use brine_macros::function;
use brine_wire::{Context, Result, Varargs, fail};

use super::lookup;
use crate::matching::{self, Subject, Syntax};
use crate::scope::Scope;
use crate::scope::registry::module;

module!(Function "match": glob, list, pcre, compound, grain, grain_pcre, pillar, pillar_pcre, ipcidr, filter_by, search_by, ifelse);

/// With `minion_id`, for that id in place of the host's.
fn matches(scope: &Scope, kind: &str, target: &Value, minion_id: Option<&str>) -> Result<bool> {
    match minion_id.filter(|id| *id != scope.id()) {
        Some(id) => Syntax::new(scope.nodegroups()).parse(kind, target)?.by_id(id).context(|| {
            format!("only the id of '{id}' is known here, and the target '{target}' needs its grains or pillar")
        }),
        None => matching::matches(scope, kind, target),
    }
}

macro_rules! by_id {
    ($($(#[$doc:meta])* $name:ident),+) => {
        $($(#[$doc])*
        #[function(for_hosts, pure)]
        fn $name(scope: &Scope, tgt: Value, minion_id: Option<String>) -> Result<bool> {
            matches(scope, stringify!($name), &tgt, minion_id.as_deref())
        })+
    };
}

macro_rules! by_data {
    ($($(#[$doc:meta])* $name:ident),+) => {
        $($(#[$doc])*
        #[function(for_hosts, pure)]
        fn $name(scope: &Scope, tgt: Value, #[default(":")] delimiter: String) -> Result<bool> {
            Syntax::new(&Dict::new()).with_delimiter(&delimiter).parse(stringify!($name), &tgt)?.matches(scope)
        })+
    };
}

by_id! {
    /// Return whether a glob matches the id.
    glob,
    /// Return whether a list holds the id.
    list,
    /// Return whether a regular expression matches the start of the id.
    pcre,
    /// Return whether a compound target matches.
    compound
}

by_data! {
    /// Return whether `grain:glob` matches.
    grain,
    /// Return whether `grain:regex` matches.
    grain_pcre,
    /// Return whether `key:glob` matches pillar.
    pillar,
    /// Return whether `key:regex` matches pillar.
    pillar_pcre
}

/// Return whether the host has an address in a network.
#[function(for_hosts, pure)]
fn ipcidr(scope: &Scope, tgt: Value) -> Result<bool> {
    matching::matches(scope, "ipcidr", &tgt)
}

/// Return the entry of the first target that matches, with `merge` over it; or else the entry `default`.
#[function(for_hosts, pure)]
fn filter_by(
    scope: &Scope,
    lookup: Dict,
    #[default("compound")] tgt_type: String,
    minion_id: Option<String>,
    merge: Option<Value>,
    #[default(false)] merge_lists: bool,
    #[default("default")] default: Value,
) -> Result<Value> {
    for (target, entry) in &lookup {
        if matches(scope, &tgt_type, target, minion_id.as_deref())? {
            return lookup::overlay(entry.clone(), merge.filter(Value::is_truthy), merge_lists);
        }
    }
    Ok(lookup.get(&default).into())
}

/// Return the keys that have a matching target in their list, or None.
#[function(for_hosts, pure)]
fn search_by(
    scope: &Scope,
    lookup: Dict,
    #[default("compound")] tgt_type: String,
    minion_id: Option<String>,
) -> Result<Value> {
    let mut keys = Vec::new();
    for (key, targets) in &lookup {
        for target in targets.as_items() {
            if matches(scope, &tgt_type, target, minion_id.as_deref())? {
                keys.push(key);
            }
        }
    }
    Ok(if keys.is_empty() { Value::None } else { keys.into() })
}

/// Take pairs of a target and a value, and then a last value. Return the value of the first match, or else the last.
#[function(for_hosts, pure, lacks(merge, merge_lists))]
fn ifelse(
    scope: &Scope,
    args: Varargs,
    #[default("compound")] tgt_type: String,
    minion_id: Option<String>,
) -> Result<Value> {
    let (pairs, [otherwise]) = args.0.as_chunks::<2>() else { fail!("it takes an odd number of arguments") };
    for [target, value] in pairs {
        if matches(scope, &tgt_type, target, minion_id.as_deref())? {
            return Ok(value.clone());
        }
    }
    Ok(otherwise.clone())
}
