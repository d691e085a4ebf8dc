//! The `sysctl` functions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::Result;

use super::Drift;
use crate::modules::sysctl;
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "sysctl": get, show, assign, persist, default_config);

/// The value of a parameter.
#[function(reads_only, read_ahead)]
fn get(_probe: &Probe, name: String) -> Result<String> {
    sysctl::get(&name)
}

/// Map every parameter to its value, or those that `config_file` sets.
#[function(reads_only)]
fn show(_probe: &Probe, config_file: Option<Value>) -> Result<BTreeMap<String, String>> {
    match config_file.filter(Value::is_truthy) {
        Some(file) => sysctl::configured(Path::new(&file.to_string())),
        None => sysctl::all(),
    }
}

/// Set a parameter until the next boot.
#[function]
fn assign(host: &Host, name: String, value: String) -> Result<Dict> {
    sysctl::assign(host, &name, &value)?;
    Ok(dict! { name => value })
}

/// Set a parameter now, and in the file `config` for the next boot.
#[function]
fn persist(host: &Host, name: String, value: String, config: Option<PathBuf>) -> Result<&'static str> {
    let drift = Drift::find(&name, &value, config)?;
    drift.repair(host)?;
    Ok(if drift.in_kernel || drift.in_file { "Updated" } else { "Already set" })
}

/// The file that `persist` writes by default.
#[function(reads_only)]
fn default_config(_probe: &Probe) -> Result<&'static str> {
    Ok(sysctl::default_config())
}
