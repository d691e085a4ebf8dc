//! Holds, which keep a package at its version.

use brine_data::Dict;
use brine_macros::state;
use brine_wire::Result;

use crate::functions::system::pkg::holds::{apply_hold, hold_comment};
use crate::host::packages::{PackageList, Packages};
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "pkg" contends Packages: held, unheld);

/// Hold the package `name`, or those in `pkgs`, at the installed version. `replace` releases every other hold.
#[state(loose, ignores(version))]
fn held(probe: &Probe, name: String, pkgs: Option<PackageList>, #[default(false)] replace: bool) -> Result<Plan> {
    let packages = Packages::of(probe)?;
    let (names, holds) = (packages.normalized(PackageList::or_named(pkgs, name, None))?.names(), packages.holds()?);
    let new = names.iter().filter(|name| !holds.contains(*name)).map(|name| (name, true));
    let others = holds.iter().filter(|name| replace && !names.contains(name)).map(|name| (name, false));
    Ok(new.chain(others).fold(Plan::settled("No changes made"), |plan, (name, held)| step(plan, name.clone(), held)))
}

/// Release the hold on the package `name`, on those in `pkgs`, or on `all`.
#[state(loose, ignores(version))]
fn unheld(probe: &Probe, name: String, pkgs: Option<PackageList>, #[default(false)] all: bool) -> Result<Plan> {
    let packages = Packages::of(probe)?;
    let names = packages.normalized(PackageList::or_named(pkgs, name, None))?.names();
    let due = packages.holds()?.into_iter().filter(|name| all || names.contains(name));
    Ok(due.fold(Plan::settled("No changes made"), |plan, name| step(plan, name, false)))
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
            packages.set_hold(host, &name, held)?;
            // A change of version says more, and stays.
            report.changes.entry((&name).into()).or_insert(packages.hold_change(held).into());
            report.say(hold_comment(&name, held, true));
            Ok(())
        })
    }))
}
