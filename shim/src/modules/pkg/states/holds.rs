//! Holds, which keep a package at its version.

use brine_data::Dict;
use brine_macros::state;
use brine_wire::{Result, fail};

use crate::modules::pkg::functions::holds::{apply_hold, hold_comment};
use crate::modules::pkg::version::Requirement;
use crate::modules::pkg::{Options, PackageList, Packages, Reach};
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "pkg" contends Packages, installs_software: held, unheld);

/// Hold the package `name`, or those in `pkgs`, at the installed version. `replace` releases every other hold.
#[state(loose)]
fn held(
    probe: &Probe,
    name: String,
    version: Option<String>,
    pkgs: Option<PackageList>,
    #[default(false)] replace: bool,
) -> Result<Plan> {
    if replace {
        super::refuse_null_pkgs(probe)?;
    }
    let packages = Packages::of(probe)?;
    let list = meant(&packages, PackageList::or_named(pkgs, name, version))?;
    check_versions(&packages, &list)?;
    let names = list.names();
    let holds = packages.holds()?;
    let new = names.iter().filter(|name| !holds.contains(*name)).map(|name| (name, true));
    let others = holds.iter().filter(|name| replace && !names.contains(name)).map(|name| (name, false));
    Ok(new.chain(others).fold(Plan::settled("No changes made"), |plan, (name, held)| step(plan, name.clone(), held)))
}

/// Release the hold on the package `name`, on those in `pkgs`, or on `all`.
#[state(loose, ignores(version))]
fn unheld(probe: &Probe, name: String, pkgs: Option<PackageList>, #[default(false)] all: bool) -> Result<Plan> {
    let packages = Packages::of(probe)?;
    let names = meant(&packages, PackageList::or_named(pkgs, name, None))?.names();
    let due = packages.holds()?.into_iter().filter(|name| all || names.contains(name));
    Ok(due.fold(Plan::settled("No changes made"), |plan, name| step(plan, name, false)))
}

fn meant(packages: &Packages, list: PackageList) -> Result<PackageList> {
    let options = Options::plain()?;
    packages.resolved(packages.normalized(list, &options)?, Reach::Installed, &options)
}

/// With dnf and zypper Salt can lock another version than the installed one. With apt it passes over the version.
fn check_versions(packages: &Packages, list: &PackageList) -> Result<()> {
    if packages.provider.traits().name == "apt" {
        return Ok(());
    }
    let inventory = packages.inventory()?;
    for (name, version) in &list.0 {
        let (Some(version), Some(installed)) = (version, inventory.installed.get(name)) else { continue };
        let requirement = Requirement::new(version, None)?;
        if !installed.iter().any(|installed| requirement.accepts(installed, packages.compare())) {
            fail!(
                "brine holds only the installed version of {name}; for version {version}, use pkg.installed with hold"
            );
        }
    }
    Ok(())
}

fn step(plan: Plan, name: String, held: bool) -> Plan {
    let comment = format!("The following package would be {}: {name}", if held { "held" } else { "unheld" });
    plan.then(Report::new(comment, Dict::new()), move |host, report| {
        report.change(&name, apply_hold(host, &name, held)?);
        report.say(hold_comment(&name, held, true));
        Ok(())
    })
}

/// Adds the `hold` of `pkg.installed` to its plan. `settled` is its comment where it installs nothing.
pub(super) fn alongside(
    plan: Plan,
    packages: &Packages,
    names: Vec<String>,
    held: bool,
    settled: Option<String>,
) -> Result<Plan> {
    let holds = packages.holds()?;
    let (kept, due): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| holds.contains(name) == held);
    if let Some(settled) = settled.filter(|_| due.is_empty()) {
        let comments = std::iter::once(settled).chain(kept.iter().map(|name| hold_comment(name, held, false)));
        return Ok(Plan::settled(comments.collect::<Vec<_>>().join(".\n")));
    }
    Ok(due.into_iter().fold(plan, |plan, name| {
        let comment = format!("Package {name} is set {}to be held.", if held { "" } else { "not " });
        plan.then(Report::new(comment, Dict::new()), move |host, report| {
            let packages = Packages::of(host)?;
            // Only now is it known which package was installed for a virtual name.
            let name = packages.resolved_name(&name, Reach::Installed, &Options::plain()?)?;
            packages.set_hold(host, &name, held)?;
            // A change of version says more, and stays.
            report.changes.entry((&name).into()).or_insert(packages.hold_change(held).into());
            report.say(hold_comment(&name, held, true));
            Ok(())
        })
    }))
}
