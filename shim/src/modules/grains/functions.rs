//! Writes grains to `/etc/salt/grains`. The controller answers the functions that read them.

use brine_data::{Dict, Value, dict, traverse};
use brine_macros::function;
use brine_wire::Result;

use crate::Host;
use crate::grains::custom::{self, Edit};
use crate::registry::module;

module!(Function "grains", needs_grains: setvals, setval, append, remove, set, delval, delkey);

/// What is stored for a value; `None` removes the grain.
fn stored(value: &Value, destructive: bool) -> Option<Value> {
    if destructive && value.is_none() { None } else { Some(value.clone()) }
}

/// Store several grains. With `destructive`, None removes one.
#[function(ignores(refresh_pillar))]
fn setvals(host: &Host, grains: Dict, #[default(false)] destructive: bool) -> Result<Dict> {
    let edits: Vec<_> = grains.iter().map(|(name, value)| (name.clone(), stored(value, destructive))).collect();
    host.store_grains(&edits)?;
    Ok(grains)
}

/// Store a grain. With `destructive`, None removes it.
#[function(ignores(refresh_pillar))]
fn setval(host: &Host, key: Value, val: Value, #[default(false)] destructive: bool) -> Result<Dict> {
    setvals(host, dict! { key => val }, destructive)
}

/// Add a value, or each of several, to a grain that is a list, or that `convert` makes one.
#[function]
fn append(
    host: &Host,
    key: String,
    val: Value,
    #[default(false)] convert: bool,
    #[default(":")] delimiter: String,
) -> Result<Value> {
    let old = current(host, &key, &delimiter);
    if old.as_list().is_none() && !convert {
        return Ok(format!("The key {key} is not a valid list").into());
    }
    if old.as_items().contains(&val) {
        return Ok(format!("The val {val} was already in the list {key}").into());
    }
    store_list(host, &key, &delimiter, old.as_items().iter().chain(val.as_items()).collect())
}

/// Take a value out of a grain that is a list.
#[function]
fn remove(host: &Host, key: String, val: Value, #[default(":")] delimiter: String) -> Result<Value> {
    match current(host, &key, &delimiter) {
        Value::List(items) if items.contains(&val) => {
            store_list(host, &key, &delimiter, items.iter().filter(|item| **item != val).collect())
        }
        Value::List(_) => Ok(format!("The val {val} was not in the list {key}").into()),
        _ => Ok(format!("The key {key} is not a valid list").into()),
    }
}

/// Set a key such as `site:rack`. To replace a list or a mapping, or to put one in place of a value, needs `force`.
#[function]
fn set(
    host: &Host,
    key: String,
    #[default("")] val: Value,
    #[default(false)] force: bool,
    #[default(false)] destructive: bool,
    #[default(":")] delimiter: String,
) -> Result<Dict> {
    let answer = |result: bool, comment: &str, changes: Dict| {
        Ok(dict! { "comment" => comment, "changes" => changes, "result" => result })
    };
    let grains = host.grains();
    let old = traverse::get(&grains, &key, &delimiter);
    let new = stored(&val, destructive);
    if old.is_some() && old == new.as_ref() {
        return answer(true, "Grain is already set", Dict::new());
    }
    match custom::guard(&key, old, &val, force).and_then(|()| Edit::new(&grains, &key, &delimiter, new, force)) {
        Ok(edit) => answer(true, "", edit.apply(host)?),
        Err(refusal) => answer(false, &refusal.message, Dict::new()),
    }
}

/// Set a grain to None, or with `destructive` remove it.
#[function]
fn delval(
    host: &Host,
    key: String,
    #[default(false)] destructive: bool,
    #[default(false)] force: bool,
) -> Result<Dict> {
    set(host, key, Value::None, force, destructive, traverse::DELIMITER.into())
}

/// Remove a grain.
#[function]
fn delkey(host: &Host, key: String, #[default(false)] force: bool) -> Result<Dict> {
    delval(host, key, true, force)
}

/// A grain that is missing counts as an empty list.
fn current(host: &Host, key: &str, delimiter: &str) -> Value {
    traverse::get(&host.grains(), key, delimiter).cloned().unwrap_or(Value::List(Vec::new()))
}

fn store_list(host: &Host, key: &str, delimiter: &str, list: Value) -> Result<Value> {
    Edit::new(&host.grains(), key, delimiter, Some(list), false)?.apply(host).map(Value::from)
}
