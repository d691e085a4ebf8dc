//! Holds, which keep a package at its version.

use std::collections::BTreeSet;

use brine_data::{Dict, dict};
use brine_macros::function;
use brine_wire::Result;

use crate::modules::pkg::{Options, PackageList, Packages, Reach};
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
    let (packages, options) = (Packages::of(host)?, Options::plain()?);
    let names = packages.resolved(packages.normalized(list, &options)?, Reach::Installed, &options)?.names();
    names.iter().map(|name| Ok((name, apply_hold(host, name, held)?))).collect()
}

/// Sets or releases one hold, and gives Salt's account of it.
pub fn apply_hold(host: &Host, name: &str, held: bool) -> Result<Dict> {
    let packages = Packages::of(host)?;
    let is_due = packages.holds()?.contains(name) != held;
    if is_due {
        packages.set_hold(host, name, held)?;
    }
    let changes = if is_due { packages.hold_change(held) } else { Dict::new() };
    Ok(dict! { "name" => name, "changes" => changes, "result" => true, "comment" => hold_comment(name, held, is_due) })
}

pub fn hold_comment(name: &str, held: bool, changed: bool) -> String {
    let status = match (changed, held) {
        (true, true) => "now being held",
        (true, false) => "no longer being held",
        (false, true) => "already set to be held",
        (false, false) => "already set not to be held",
    };
    format!("Package {name} is {status}.")
}
