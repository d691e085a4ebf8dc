//! The `kmod` functions.

use std::collections::BTreeSet;

use brine_data::{Dict, dict};
use brine_macros::function;
use brine_wire::Result;

use crate::host::kernel;
use crate::modules::kmod;
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "kmod", needs_grains: available, check_available, lsmod, mod_list, is_loaded, load, remove);

/// List the modules that the running kernel has.
#[function(reads_only)]
fn available(probe: &Probe) -> Result<BTreeSet<String>> {
    Ok(&kmod::indexed(probe, "modules.dep") | &kmod::indexed(probe, "modules.builtin"))
}

/// Whether the running kernel has a module.
#[function(reads_only)]
fn check_available(probe: &Probe, r#mod: String) -> Result<bool> {
    Ok(available(probe)?.contains(&kmod::canonical(&r#mod)))
}

/// Describe each loaded module.
#[function(reads_only)]
fn lsmod(_probe: &Probe) -> Result<Vec<Dict>> {
    let module = |line: &str| {
        let [name, size, count, users, ..] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
        let users: Vec<_> = users.split(',').filter(|user| !matches!(*user, "" | "-")).collect();
        Some(dict! { "module" => name, "size" => size, "depcount" => count, "deps" => users })
    };
    Ok(kernel::read("/proc/modules").lines().filter_map(module).collect())
}

/// List the loaded modules, or with `only_persist`, those that load at boot.
#[function(reads_only)]
fn mod_list(probe: &Probe, #[default(false)] only_persist: bool) -> Result<BTreeSet<String>> {
    if only_persist { kmod::persistent(probe) } else { Ok(kmod::loaded()) }
}

/// Whether a module is loaded.
#[function(reads_only, read_ahead)]
fn is_loaded(_probe: &Probe, r#mod: String) -> Result<bool> {
    Ok(kmod::loaded().contains(&kmod::canonical(&r#mod)))
}

/// Load a module, and list those that this changed.
#[function]
fn load(host: &Host, r#mod: String, #[default(false)] persist: bool) -> Result<BTreeSet<String>> {
    kmod::load(host, &r#mod, persist)
}

/// Unload a module, and list those that this changed.
#[function]
fn remove(
    host: &Host,
    r#mod: String,
    #[default(false)] persist: bool,
    #[default(true)] comment: bool,
) -> Result<BTreeSet<String>> {
    kmod::remove(host, &r#mod, persist, comment)
}
