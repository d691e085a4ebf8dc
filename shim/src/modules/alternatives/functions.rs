//! The `alternatives` functions.

use brine_data::Value;
use brine_macros::function;
use brine_wire::Result;

use super::{change, current, group, link};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "alternatives": display, show_link, show_current, check_exists, check_installed, install,
    remove, auto, set);

/// What the system's tool prints about a name.
#[function(reads_only)]
fn display(probe: &Probe, name: String) -> Result<String> {
    Ok(group(probe, &name)?.display)
}

/// The public link of a name, or False.
#[function(reads_only)]
fn show_link(_probe: &Probe, name: String) -> Result<Value> {
    Ok(link(&name).map_or(false.into(), Value::from))
}

/// The path that is chosen for a name, or False.
#[function(reads_only)]
fn show_current(_probe: &Probe, name: String) -> Result<Value> {
    Ok(current(&name).map_or(false.into(), Value::from))
}

/// Whether a path is among the choices for a name.
#[function(reads_only)]
fn check_exists(probe: &Probe, name: String, path: String) -> Result<bool> {
    Ok(group(probe, &name)?.priority(&path).is_some())
}

/// Whether a path is the chosen one.
#[function(reads_only)]
fn check_installed(_probe: &Probe, name: String, path: String) -> Result<bool> {
    Ok(current(&name) == Some(path))
}

/// Add a choice.
#[function]
fn install(host: &Host, name: String, link: String, path: String, priority: String) -> Result<String> {
    change(host, &["--install", &link, &name, &path, &priority])
}

/// Withdraw a choice.
#[function]
fn remove(host: &Host, name: String, path: String) -> Result<String> {
    change(host, &["--remove", &name, &path])
}

/// Let the highest priority choose.
#[function]
fn auto(host: &Host, name: String) -> Result<String> {
    change(host, &["--auto", &name])
}

/// Choose a path.
#[function]
fn set(host: &Host, name: String, path: String) -> Result<String> {
    change(host, &["--set", &name, &path])
}
