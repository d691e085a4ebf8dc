//! The `environ` functions. A change lasts until the end of the run.

use std::collections::BTreeMap;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::Result;

use crate::registry::module;
use crate::{Host, Probe};

module!(Function "environ": get, has_value, item, items, setval, setenv);

/// The value of a variable.
#[function(reads_only)]
fn get(probe: &Probe, key: String, #[default("")] default: Value) -> Result<Value> {
    Ok(probe.variables().remove(&key).map_or(default, Value::from))
}

/// Whether a variable is set, or with `value`, set to that.
#[function(reads_only)]
fn has_value(probe: &Probe, key: String, value: Option<String>) -> Result<bool> {
    Ok(probe.variables().get(&key).is_some_and(|found| value.is_none_or(|value| value == *found)))
}

/// Map the named variables to their values.
#[function(reads_only)]
fn item(probe: &Probe, keys: Vec<String>, #[default("")] default: Value) -> Result<Dict> {
    keys.into_iter().map(|key| Ok((key.clone(), get(probe, key, default.clone())?))).collect()
}

/// Map every variable to its value.
#[function(reads_only)]
fn items(probe: &Probe) -> Result<BTreeMap<String, String>> {
    Ok(probe.variables())
}

/// Set a variable. False empties it, or with `false_unsets` unsets it.
#[function(ignores(permanent))]
fn setval(host: &Host, key: String, val: Value, #[default(false)] false_unsets: bool) -> Result<Option<String>> {
    Ok(setenv(host, dict! { &key => val }, false_unsets, false)?.remove(&key).flatten())
}

/// Set several variables. `clear_all` treats all others as False.
#[function(ignores(update_minion, permanent))]
fn setenv(
    host: &Host,
    environ: Dict,
    #[default(false)] false_unsets: bool,
    #[default(false)] clear_all: bool,
) -> Result<BTreeMap<String, Option<String>>> {
    let wanted = super::wanted(host, &environ, false_unsets, clear_all)?;
    for (name, value) in &wanted {
        host.set_variable(name, value.clone());
    }
    Ok(wanted)
}
