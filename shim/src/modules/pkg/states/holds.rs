//! Holds, which keep a package at its version.

use brine_data::Dict;
use brine_macros::state;
use brine_wire::{Result, fail};

use crate::modules::pkg::holds::{apply_hold, hold_comment};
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
    let list = packages.meant_for_holds(PackageList::or_named(pkgs, name, version))?;
    check_versions(&packages, &list)?;
    let names = list.names();
    let holds = packages.holds()?;

    let mut plan = Plan::settled("No changes made");
    for name in names.iter().filter(|name| !holds.contains(*name)) {
        plan = with_hold(plan, name.clone(), true);
    }
    if replace {
        for name in holds.iter().filter(|name| !names.contains(name)) {
            plan = with_hold(plan, name.clone(), false);
        }
    }
    Ok(plan)
}

/// Release the hold on the package `name`, on those in `pkgs`, or on `all`.
#[state(loose, ignores(version))]
fn unheld(probe: &Probe, name: String, pkgs: Option<PackageList>, #[default(false)] all: bool) -> Result<Plan> {
    let packages = Packages::of(probe)?;
    let names = packages.meant_for_holds(PackageList::or_named(pkgs, name, None))?.names();

    let mut plan = Plan::settled("No changes made");
    for name in packages.holds()? {
        if all || names.contains(&name) {
            plan = with_hold(plan, name, false);
        }
    }
    Ok(plan)
}

/// With dnf and zypper Salt can lock another version than the installed one. With apt it passes over the version.
fn check_versions(packages: &Packages, list: &PackageList) -> Result<()> {
    if packages.is_apt() {
        return Ok(());
    }
    let inventory = packages.inventory()?;
    for (name, version) in &list.entries {
        let Some(version) = version else { continue };
        let Some(installed) = inventory.installed.get(name) else { continue };
        let requirement = Requirement::new(version, None)?;
        if !installed.iter().any(|installed| requirement.accepts(installed, packages.compare())) {
            fail!(
                "brine holds only the installed version of {name}; for version {version}, use pkg.installed with hold"
            );
        }
    }
    Ok(())
}

/// Adds the step that sets or releases one hold.
fn with_hold(plan: Plan, name: String, held: bool) -> Plan {
    let comment = format!("The following package would be {}: {name}", if held { "held" } else { "unheld" });
    plan.then(Report::new(comment, Dict::new()), move |host, report| {
        report.change(&name, apply_hold(host, &name, held)?);
        report.say(hold_comment(&name, held, true));
        Ok(())
    })
}

/// Adds the `hold` of `pkg.installed` to its plan. `settled` is its comment where it installs nothing.
pub(super) fn alongside(
    mut plan: Plan,
    packages: &Packages,
    names: Vec<String>,
    held: bool,
    settled: Option<String>,
) -> Result<Plan> {
    let holds = packages.holds()?;
    let (kept, due): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| holds.contains(name) == held);
    if let Some(settled) = settled
        && due.is_empty()
    {
        let comments = std::iter::once(settled).chain(kept.iter().map(|name| hold_comment(name, held, false)));
        return Ok(Plan::settled(comments.collect::<Vec<_>>().join(".\n")));
    }

    for name in due {
        let comment = format!("Package {name} is set {}to be held.", if held { "" } else { "not " });
        plan = plan.then(Report::new(comment, Dict::new()), move |host, report| {
            let packages = Packages::of(host)?;
            // Only now is it known which package was installed for a virtual name.
            let name = packages.resolved_name(&name, Reach::Installed, &Options::plain()?)?;
            packages.set_hold(host, &name, held)?;
            // A change of version says more, and stays.
            report.changes.entry((&name).into()).or_insert(packages.hold_change(held).into());
            report.say(hold_comment(&name, held, true));
            Ok(())
        });
    }
    Ok(plan)
}
