//! `pkg.removed` and `pkg.purged`.

use brine_macros::{Params, state};
use brine_wire::{Result, fail};

use super::listed;
use crate::modules::pkg::version::Requirement;
use crate::modules::pkg::{Options, PackageList, Packages, Reach, change};
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "pkg" contends Packages, installs_software: removed, purged);

#[derive(Params)]
struct Removal {
    name: String,
    version: Option<String>,
    pkgs: Option<PackageList>,
    ignore_epoch: Option<bool>,
    #[flatten]
    options: Options,
}

/// Remove the package `name`, or those in `pkgs`. With a version, only a package that has it goes.
#[state(loose, on_watch = super::again, lacks(root))]
fn removed(probe: &Probe, #[flatten] removal: Removal) -> Result<Plan> {
    plan(probe, removal, false)
}

/// Remove the package `name`, or those in `pkgs`, with their configuration files.
#[state(loose, on_watch = super::again, lacks(root))]
fn purged(probe: &Probe, #[flatten] removal: Removal) -> Result<Plan> {
    plan(probe, removal, true)
}

fn plan(probe: &Probe, removal: Removal, purge: bool) -> Result<Plan> {
    let Removal { name, version, pkgs, ignore_epoch, options } = removal;
    let packages = Packages::of(probe)?;
    // As in Salt, an empty list counts as none.
    let pkgs = pkgs.filter(|pkgs| !pkgs.is_empty());
    let list = packages.normalized(PackageList::or_named(pkgs, name, version), &options)?;
    // A virtual name never removes the package that provides it.
    let list = packages.resolved(list, Reach::Foreign, &options)?;
    let targets = targets(&packages, &list, ignore_epoch, purge)?;
    if targets.is_empty() {
        return Ok(Plan::settled(already_absent(&list, purge)));
    }

    let verb = if purge { "purge" } else { "remove" };
    let mut names = targets.names();
    names.sort();
    names.dedup();
    let changes = names.iter().map(|name| (name, change("", &format!("{verb}d")))).collect();
    let forecast = Report::new(format!("The following packages will be {verb}d: {}.", listed(&names)), changes);
    Ok(Plan::pending(forecast, move |host, report| {
        let packages = Packages::of(host)?;
        packages.remove(host, &targets, purge, &options, &mut report.changes)?;
        let left = self::targets(&packages, &list, ignore_epoch, purge)?.names();
        if !left.is_empty() {
            fail!("The following packages failed to {verb}: {}.", listed(left));
        }

        let absent = listed(list.names().iter().filter(|name| !names.contains(name)));
        report.say(if absent.is_empty() {
            format!("All targeted packages were {verb}d.")
        } else {
            format!(
                "The following packages were not installed: {absent} The following packages were {verb}d: {}.",
                listed(&names)
            )
        });
        Ok(())
    }))
}

fn already_absent(list: &PackageList, purge: bool) -> &'static str {
    if purge {
        "None of the targeted packages are installed or partially installed"
    } else if list.entries.iter().any(|(_, version)| version.is_some()) {
        "All specified packages (matching specified versions) are already absent"
    } else {
        "All specified packages are already absent"
    }
}

/// What must go. A version is named only where another version of the package is to stay.
fn targets(packages: &Packages, list: &PackageList, ignore_epoch: Option<bool>, purge: bool) -> Result<PackageList> {
    let inventory = packages.inventory()?;
    let mut targets = Vec::new();
    for (name, version) in &list.entries {
        let is_unfinished = inventory.unfinished.contains(name);
        let known = if is_unfinished { &inventory.residual } else { &inventory.installed };
        let installed = known.get(name).map_or(&[][..], Vec::as_slice);
        let requirement = version.as_ref().map(|text| Requirement::new(text, ignore_epoch)).transpose()?;
        let is_meant = |version: &&String| {
            requirement.as_ref().is_none_or(|requirement| requirement.accepts(version, packages.compare()))
        };
        let meant: Vec<_> = installed.iter().filter(is_meant).collect();
        if meant.len() < installed.len() {
            targets.extend(meant.into_iter().map(|version| (name.clone(), Some(version.clone()))));
        } else if !meant.is_empty() || (purge && inventory.residual.contains_key(name)) {
            targets.push((name.clone(), None));
        }
    }
    Ok(PackageList { entries: targets })
}
