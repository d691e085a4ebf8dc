//! Holds, which keep a package at its version.

use std::collections::BTreeSet;

use brine_data::Dict;
use brine_macros::function;
use brine_wire::Result;

use crate::modules::pkg::holds::apply_hold;
use crate::modules::pkg::{PackageList, Packages};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "pkg" contends Packages, needs_grains: hold, unhold, list_holds);

/// Hold packages at their installed versions.
#[function(loose, lacks(root, normalize = true))]
fn hold(host: &Host, name: Option<String>, pkgs: Option<PackageList>, sources: Option<PackageList>) -> Result<Dict> {
    apply_holds(host, PackageList::of_call(pkgs.or(sources), name, None)?, true)
}

/// Release held packages.
#[function(loose, lacks(root, normalize = true))]
fn unhold(host: &Host, name: Option<String>, pkgs: Option<PackageList>, sources: Option<PackageList>) -> Result<Dict> {
    apply_holds(host, PackageList::of_call(pkgs.or(sources), name, None)?, false)
}

/// List the held packages.
#[function(reads_only)]
fn list_holds(probe: &Probe) -> Result<BTreeSet<String>> {
    Packages::of(probe)?.holds()
}

fn apply_holds(host: &Host, list: PackageList, held: bool) -> Result<Dict> {
    let names = Packages::of(host)?.meant_for_holds(list)?.names();
    names.iter().map(|name| Ok((name, apply_hold(host, name, held)?))).collect()
}
