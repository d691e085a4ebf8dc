//! Installs, removes and upgrades. Each returns the old and new version of every package that moved.

use brine_data::{Dict, Value, glob};
use brine_macros::function;
use brine_wire::{CallError, Result, fail};

use crate::Host;
use crate::modules::pkg::{LACKING_FOR_UPGRADE, Options, PackageList, Packages, Reach, Refresh, Wanted};
use crate::registry::module;

module!(Function "pkg" contends Packages, needs_grains: install, remove, purge, upgrade, autoremove, refresh_db);

/// Install or upgrade the package `name`, those in `pkgs`, or the files in `sources`.
#[function(
    loose,
    lacks(debconf, root, diff_attr, branch),
    ignores(split_arch, resolve_capabilities, ignore_repo_failure)
)]
fn install(
    host: &Host,
    name: Option<String>,
    #[default(false)] refresh: bool,
    #[keyword] version: Option<String>,
    pkgs: Option<PackageList>,
    sources: Option<PackageList>,
    #[default(false)] reinstall: bool,
    ignore_epoch: Option<bool>,
    #[default(true)] verify_ssl: bool,
    saltenv: Option<String>,
    #[flatten] options: Options,
) -> Result<Dict> {
    let host = &host.in_saltenv(saltenv.as_deref());
    let packages = Packages::of(host)?;
    let sources = sources.filter(|sources| !sources.is_empty() || (pkgs.is_none() && name.is_none()));
    let from_files = sources.is_some();
    let list = packages.normalized(PackageList::of_call(sources.or(pkgs), name, version)?, &options)?;

    let mut wanted = Vec::new();
    for (name, detail) in list.entries {
        let wish = if from_files {
            Wanted::file(&name, detail, verify_ssl)?
        } else {
            Wanted::version(detail.as_deref(), ignore_epoch)?
        };
        wanted.push((name, wish));
    }
    changes_of(|changes| packages.install(host, &wanted, Refresh::of(Some(refresh)), reinstall, &options, changes))
}

/// Remove the package `name`, or those in `pkgs`. A name may be a pattern.
#[function(loose, aliases(delete), lacks(version, root), ignores(split_arch))]
fn remove(host: &Host, name: Option<String>, pkgs: Option<PackageList>, #[flatten] options: Options) -> Result<Dict> {
    uninstall(host, PackageList::of_call(pkgs, name, None)?, false, &options)
}

/// Remove packages with their configuration files.
#[function(loose, lacks(version, root))]
fn purge(host: &Host, name: Option<String>, pkgs: Option<PackageList>, #[flatten] options: Options) -> Result<Dict> {
    uninstall(host, PackageList::of_call(pkgs, name, None)?, true, &options)
}

/// Upgrade every package, or only `name` or those in `pkgs`.
///
/// With `dist_upgrade`, apt and zypper may also add and remove some. With `security`, apt, dnf and yum install only
/// security updates, and what those need.
#[function(
    loose,
    lacks = LACKING_FOR_UPGRADE
)]
fn upgrade(
    host: &Host,
    #[default(true)] refresh: Value,
    #[default(false)] dist_upgrade: bool,
    #[keyword]
    #[not_null]
    name: Option<String>,
    #[not_null] pkgs: Option<PackageList>,
    #[default(false)]
    #[not_null]
    security: bool,
    #[flatten] options: Options,
) -> Result<Dict> {
    // Salt takes a package's name in this place on some systems.
    if refresh.as_str().is_some_and(|text| !["true", "false"].contains(&&*text.to_lowercase())) {
        return Err(CallError::bad_argument("refresh must be True or False; to upgrade one package, give name=NAME"));
    }
    let packages = Packages::of(host)?;
    if refresh.is_truthy() {
        packages.refresh(&options)?;
    }
    let only = if name.is_none() && pkgs.is_none() { None } else { Some(PackageList::of_call(pkgs, name, None)?) };
    if security {
        let upgrade = packages.security_upgrade(only, &options)?;
        return changes_of(|changes| packages.apply_security_upgrade(host, &upgrade, &options, changes));
    }
    let Some(only) = only else {
        return changes_of(|changes| {
            packages.track(changes, || packages.provider.upgrade(host, dist_upgrade, &options))
        });
    };
    let due = packages.upgrades_of(only, &options)?;
    let wanted: Vec<_> = due.into_keys().map(|name| (name, Wanted::Any)).collect();
    changes_of(|changes| packages.install(host, &wanted, Refresh::Never, false, &options, changes))
}

/// Remove the packages that nothing needs any more, or with `list_only`, name them.
#[function]
fn autoremove(host: &Host, #[default(false)] list_only: bool, #[default(false)] purge: bool) -> Result<Value> {
    let packages = Packages::of(host)?;
    let mut orphans = packages.provider.orphans(host)?;
    orphans.sort();
    if list_only {
        return Ok(orphans.into());
    }
    let targets: Vec<_> = orphans.into_iter().map(|name| (name, None)).collect();
    let remove = || {
        if targets.is_empty() {
            return Ok(());
        }
        packages.provider.remove(host, &targets, purge, &Options::plain()?)
    };
    changes_of(|changes| packages.track(changes, remove)).map(Value::from)
}

/// Fetch the repositories' indexes.
#[function(loose, lacks(failhard, root, gpgautoimport, repos, branch, timeout), ignores(force, check_update))]
fn refresh_db(
    host: &Host,
    #[default(0)] cache_valid_time: u64,
    #[keyword]
    #[flatten]
    mut options: Options,
) -> Result<Value> {
    options.cache_valid_time = cache_valid_time;
    Packages::of(host)?.refresh_now(&options)
}

fn uninstall(host: &Host, list: PackageList, purge: bool, options: &Options) -> Result<Dict> {
    let packages = Packages::of(host)?;
    let list = packages.resolved(packages.normalized(list, options)?, Reach::Foreign, options)?;
    let inventory = packages.inventory()?;
    let left_over = inventory.residual.iter().filter(|(name, _)| purge || inventory.unfinished.contains(*name));
    let present = inventory.installed.iter().chain(left_over);

    let mut targets = PackageList::default();
    for (name, versions) in present {
        let Some((_, version)) = list.entries.iter().find(|(pattern, _)| glob::matches(pattern, name)) else {
            continue;
        };
        if version.as_ref().is_none_or(|version| versions.contains(version)) {
            targets.entries.push((name.clone(), version.clone()));
        }
    }
    changes_of(|changes| packages.remove(host, &targets, purge, options, changes))
}

/// A failure names the packages that moved before it.
fn changes_of(work: impl FnOnce(&mut Dict) -> Result<()>) -> Result<Dict> {
    let mut changes = Dict::new();
    match work(&mut changes) {
        Err(error) if !changes.is_empty() => fail!("{error}\nThese changes were made: {}", Value::from(changes)),
        Err(error) => Err(error),
        Ok(()) => Ok(changes),
    }
}
