//! The `aliases` functions.

use brine_data::Dict;
use brine_macros::function;
use brine_wire::Result;

use super::Aliases;
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "aliases": list_aliases, get_target, has_target, set_target, rm_alias);

/// Return the target of each alias.
#[function(reads_only)]
fn list_aliases(probe: &Probe) -> Result<Dict> {
    Ok(Aliases::open(probe.controller())?.all())
}

/// Return the target of an alias, or empty text.
#[function(reads_only)]
fn get_target(probe: &Probe, alias: String) -> Result<String> {
    Ok(Aliases::open(probe.controller())?.target(&alias).unwrap_or_default())
}

/// Return whether an alias has exactly this target.
#[function(reads_only)]
fn has_target(probe: &Probe, alias: String, target: Vec<String>) -> Result<bool> {
    Ok(Aliases::open(probe.controller())?.has(&alias, &target.join(", ")))
}

/// Set the target of an alias.
#[function]
fn set_target(host: &Host, alias: String, target: Vec<String>) -> Result<bool> {
    let aliases = Aliases::open(host.controller())?;
    aliases.save(host, &aliases.with(&alias, &target.join(", "))?)?;
    Ok(true)
}

/// Remove an alias.
#[function]
fn rm_alias(host: &Host, alias: String) -> Result<bool> {
    let aliases = Aliases::open(host.controller())?;
    if aliases.target(&alias).is_some() {
        aliases.save(host, &aliases.without(&alias))?;
    }
    Ok(true)
}
