//! The states that follow the repositories: `pkg.latest` and `pkg.uptodate`.

use std::collections::BTreeMap;

use brine_data::Dict;
use brine_macros::state;
use brine_wire::{CallError, Result};

use super::listed;
use crate::modules::pkg::{LACKING_FOR_UPGRADE, Options, PackageList, Packages, Reach, Refresh, Wanted, change};
use crate::registry::module;
use crate::{Host, Plan, Probe, Report};

module!(State "pkg" contends Packages, installs_software: latest, uptodate);

/// The version that each package is to get.
type Upgrades = BTreeMap<String, String>;

/// Install the newest version of the package `name`, or of those in `pkgs`.
///
/// Unless `refresh` is False, the repositories' indexes are refreshed first, once a run and in test mode too.
#[state(loose, on_watch = super::again, lacks(sources, debconf, reinstall, root, diff_attr, branch),
    ignores(resolve_capabilities, ignore_repo_failure, watch_flags, skip_suggestions))]
fn latest(
    probe: &Probe,
    name: String,
    refresh: Option<bool>,
    pkgs: Option<PackageList>,
    #[flatten] options: Options,
) -> Result<Plan> {
    let packages = Packages::of(probe)?;
    let list = packages.normalized(PackageList::or_named(pkgs, name, None), &options)?;
    if list.is_empty() {
        return Ok(Plan::settled("No packages to install provided"));
    }
    if refresh != Some(false) {
        packages.refresh(&options)?;
    }

    let mut names = packages.resolved(list, Reach::Offered, &options)?.names();
    names.sort();
    names.dedup();
    let inventory = packages.inventory()?;
    let upgrades = packages.newer(&names, &options)?;
    let is_unknown = |name: &&String| !upgrades.contains_key(*name) && !inventory.installed.contains_key(*name);
    let unknown: Vec<_> =
        names.iter().filter(is_unknown).map(|name| format!("No information found for '{name}'.")).collect();
    if !unknown.is_empty() {
        // An earlier state may add the repository.
        return Err(CallError::blocked(unknown.join(" ")));
    }
    if upgrades.is_empty() {
        return Ok(Plan::settled(already_latest(&names)));
    }

    let absent: Vec<_> = names.iter().filter(|name| !inventory.installed.contains_key(*name)).collect();
    let comment = format!("The following packages would be installed/upgraded: {}", listed(upgrades.keys()));
    let obstacle = format!("only_upgrade does not install what is missing: {}", listed(&absent));
    if options.only_upgrade && absent.len() == upgrades.len() {
        return Err(CallError::blocked(obstacle));
    }
    let is_hindered = options.only_upgrade && !absent.is_empty();
    Ok(Plan::pending(Report::new(comment, predicted(&packages, &upgrades)?), move |host, report| {
        let installed = install(host, &upgrades, &options, &mut report.changes);
        installed.map_err(|error| if is_hindered { error.within(obstacle) } else { error })?;
        report.say(format!("The following packages were successfully installed/upgraded: {}", listed(upgrades.keys())));
        Ok(())
    }))
}

fn already_latest(names: &[String]) -> String {
    match names {
        [name] => format!("Package {name} is already up-to-date"),
        many if many.len() > 10 => format!("All {} packages are up-to-date.", many.len()),
        few => format!("All packages are up-to-date ({}).", listed(few)),
    }
}

/// Upgrade every package, or only those in `pkgs`. With `dist_upgrade`, apt and zypper may also add and remove some.
///
/// With `security`, apt, dnf and yum install only security updates, and what those need.
#[state(
    loose,
    ignores(resolve_capabilities),
    lacks = LACKING_FOR_UPGRADE
)]
fn uptodate(
    probe: &Probe,
    _name: String,
    #[default(false)] refresh: bool,
    pkgs: Option<PackageList>,
    #[default(false)] dist_upgrade: bool,
    #[default(false)]
    #[not_null]
    security: bool,
    #[flatten] options: Options,
) -> Result<Plan> {
    super::refuse_null_pkgs(probe)?;
    let packages = Packages::of(probe)?;
    if refresh {
        packages.refresh(&options)?;
    }
    if security {
        return secured(&packages, pkgs, options);
    }
    let upgrades = match &pkgs {
        Some(pkgs) => packages.upgrades_of(pkgs.clone(), &options)?,
        None => packages.upgrades(dist_upgrade, &options)?,
    };
    if upgrades.is_empty() {
        return Ok(Plan::settled("System is already up-to-date"));
    }
    let forecast = Report::new("System update will be performed", predicted(&packages, &upgrades)?);
    Ok(Plan::pending(forecast, move |host, report| {
        let packages = Packages::of(host)?;
        match pkgs {
            Some(_) => install(host, &upgrades, &options, &mut report.changes)?,
            None => packages.track(&mut report.changes, || packages.provider.upgrade(host, dist_upgrade, &options))?,
        }
        report.say("Upgrade ran successfully");
        Ok(())
    }))
}

fn secured(packages: &Packages, only: Option<PackageList>, options: Options) -> Result<Plan> {
    let upgrade = packages.security_upgrade(only, &options)?;
    if upgrade.versions.is_empty() {
        return Ok(Plan::settled("There are no security updates to install"));
    }
    let forecast = Report::new("Security updates will be installed", predicted(packages, &upgrade.versions)?);
    Ok(Plan::pending(forecast, move |host, report| {
        Packages::of(host)?.apply_security_upgrade(host, &upgrade, &options, &mut report.changes)?;
        report.say("Upgrade ran successfully");
        Ok(())
    }))
}

fn predicted(packages: &Packages, upgrades: &Upgrades) -> Result<Dict> {
    let inventory = packages.inventory()?;
    Ok(upgrades.iter().map(|(name, version)| (name, change(&inventory.version(name), version))).collect())
}

/// Installs the newest versions, and fails unless each is at least the one that was foreseen.
fn install(host: &Host, upgrades: &Upgrades, options: &Options, changes: &mut Dict) -> Result<()> {
    let packages = Packages::of(host)?;
    let wanted: Vec<_> = upgrades.keys().map(|name| (name.clone(), Wanted::Any)).collect();
    packages.install(host, &wanted, Refresh::Never, false, options, changes)?;
    packages.check_arrival(upgrades, options)
}
