//! What is installed, and what could be.

use std::collections::BTreeMap;

use brine_data::{Dict, Value, dict, glob};
use brine_macros::function;
use brine_wire::{Result, Varargs, fail};

use crate::Probe;
use crate::host::kernel;
use crate::modules::pkg::version::without_epoch;
use crate::modules::pkg::{Options, Packages};
use crate::registry::module;

module!(Function "pkg", needs_grains: list_pkgs, version, latest_version, upgrade_available, list_upgrades,
    list_repo_pkgs, version_cmp, normalize_name, owner, which, file_list, file_dict, info_installed, get_selections);

/// Map each installed package to its version. With `removed`, those that have only left files.
#[function(reads_only, read_ahead, loose, lacks(purge_desired, attr, root, includes), ignores(use_context))]
fn list_pkgs(probe: &Probe, #[default(false)] versions_as_list: bool, #[default(false)] removed: bool) -> Result<Dict> {
    let inventory = Packages::of(probe)?.inventory()?;
    let list = if removed { &inventory.residual } else { &inventory.installed };
    Ok(list.iter().map(|(name, versions)| (name, shown(versions, versions_as_list))).collect())
}

/// The installed version of a package, or empty text. Several names, or a pattern, give a mapping.
#[function(reads_only, read_ahead, loose, lacks(root), ignores(use_context))]
fn version(probe: &Probe, names: Varargs, #[default(false)] versions_as_list: bool) -> Result<Value> {
    let packages = Packages::of(probe)?;
    let inventory = packages.inventory()?;
    let names = texts(&names);

    let mut found = Dict::new();
    for name in &names {
        if name.contains('*') {
            let matching = inventory.installed.iter().filter(|(known, _)| glob::matches(name, known));
            found.extend(matching.map(|(known, versions)| (known.into(), shown(versions, versions_as_list))));
        } else {
            let versions = inventory.installed.get(&packages.name(name)?).map_or(&[][..], Vec::as_slice);
            found.insert(name, shown(versions, versions_as_list));
        }
    }
    Ok(if names.iter().any(|name| name.contains('*')) { found.into() } else { one_or_all(found) })
}

/// The version that an install would give, or empty text where the package is up to date or unknown.
#[function(loose, aliases(available_version), lacks(root))]
fn latest_version(
    probe: &Probe,
    names: Varargs,
    #[default(true)] refresh: bool,
    #[default(false)] show_installed: bool,
    #[flatten] options: Options,
) -> Result<Value> {
    let packages = Packages::of(probe)?;
    if refresh {
        packages.refresh(&options)?;
    }
    let names = package_names(&packages, &names)?;
    let versions = if show_installed {
        let offers = packages.offers(&names, &options)?;
        offers.into_iter().filter_map(|(name, offer)| Some((name, offer.candidate?))).collect()
    } else {
        packages.newer(&names, &options)?
    };
    Ok(one_or_all(names.iter().map(|name| (name, versions.get(name).map_or("", String::as_str))).collect()))
}

/// Whether the repositories have a newer version of the package.
#[function(loose, lacks(root))]
fn upgrade_available(
    probe: &Probe,
    name: String,
    #[default(true)] refresh: bool,
    #[flatten] options: Options,
) -> Result<bool> {
    Ok(latest_version(probe, Varargs(vec![name.into()]), refresh, false, options)?.is_truthy())
}

/// Map each package that an upgrade would move to its new version. With `security`, an upgrade of security updates.
#[function(loose, lacks(root))]
fn list_upgrades(
    probe: &Probe,
    #[default(true)] refresh: bool,
    #[default(true)] dist_upgrade: bool,
    #[keyword]
    #[default(false)]
    #[not_null]
    security: bool,
    #[flatten] options: Options,
) -> Result<BTreeMap<String, String>> {
    let packages = Packages::of(probe)?;
    if refresh {
        packages.refresh(&options)?;
    }
    if security {
        return Ok(packages.security_upgrade(None, &options)?.versions);
    }
    packages.upgrades(dist_upgrade, &options)
}

/// Map each named package to the versions that the repositories have, newest first.
#[function(loose, lacks(byrepo, cacheonly, refresh, root))]
fn list_repo_pkgs(probe: &Probe, names: Varargs, #[flatten] options: Options) -> Result<Dict> {
    let packages = Packages::of(probe)?;
    if names.0.is_empty() {
        fail!("name at least one package");
    }
    let offers = packages.offers(&package_names(&packages, &names)?, &options)?;
    Ok(offers.into_iter().map(|(name, offer)| (name, offer.versions)).collect())
}

/// Compare two versions as the package manager does: -1, 0 or 1.
#[function(reads_only, read_ahead, loose)]
fn version_cmp(probe: &Probe, pkg1: String, pkg2: String, #[default(false)] ignore_epoch: bool) -> Result<i32> {
    let a = if ignore_epoch { without_epoch(&pkg1) } else { &pkg1 };
    let b = if ignore_epoch { without_epoch(&pkg2) } else { &pkg2 };
    Ok(Packages::of(probe)?.compare()(a, b) as i32)
}

/// The name without the host's own architecture.
#[function(reads_only, read_ahead)]
fn normalize_name(probe: &Probe, name: String) -> Result<String> {
    Packages::of(probe)?.name(&name)
}

/// The package that a file belongs to, or empty text. Several paths give a mapping.
#[function(reads_only, loose)]
fn owner(probe: &Probe, paths: Varargs) -> Result<Value> {
    let provider = Packages::of(probe)?.provider;
    let mut owners = Dict::new();
    for path in texts(&paths) {
        owners.insert(&path, provider.owner(probe, &path)?.unwrap_or_default());
    }
    Ok(one_or_all(owners))
}

/// The package that a file belongs to, or empty text. False where the path is not absolute, or does not exist.
#[function(reads_only)]
fn which(probe: &Probe, path: String) -> Result<Value> {
    if !path.starts_with('/') || !kernel::exists(&path) {
        return Ok(false.into());
    }
    Ok(Packages::of(probe)?.provider.owner(probe, &path)?.unwrap_or_default().into())
}

/// List the files of the named packages, or of all.
#[function(reads_only, loose)]
fn file_list(probe: &Probe, packages: Varargs) -> Result<Dict> {
    let (files, errors) = files(probe, &packages)?;
    let mut files: Vec<_> = files.into_values().flatten().collect();
    files.sort();
    files.dedup();
    Ok(dict! { "errors" => errors, "files" => files })
}

/// Map each named package, or all, to its files.
#[function(reads_only, loose)]
fn file_dict(probe: &Probe, packages: Varargs) -> Result<Dict> {
    let (files, errors) = files(probe, &packages)?;
    Ok(dict! { "errors" => errors, "packages" => files })
}

/// Describe installed packages. With `failhard` False, one that is not installed is left out.
#[function(reads_only, loose, aliases(info), lacks(attr, all_versions, root))]
fn info_installed(probe: &Probe, names: Varargs, #[default(true)] failhard: bool) -> Result<Dict> {
    let packages = Packages::of(probe)?;
    let inventory = packages.inventory()?;
    let mut described = Dict::new();
    for name in named_or_all(&packages, &names)? {
        if inventory.installed.contains_key(&name) {
            described.insert(&name, packages.provider.details(probe, &name)?);
        } else if failhard {
            fail!("the package {name} is not installed");
        }
    }
    Ok(described)
}

/// Group the packages that match `pattern` under `install`, `hold` and `deinstall`.
#[function(reads_only)]
fn get_selections(
    probe: &Probe,
    pattern: Option<String>,
    state: Option<String>,
) -> Result<BTreeMap<&'static str, Vec<String>>> {
    let packages = Packages::of(probe)?;
    let inventory = packages.inventory()?;
    let holds = packages.holds()?;
    let installed =
        inventory.installed.keys().map(|name| (if holds.contains(name) { "hold" } else { "install" }, name));
    let removed = inventory.residual.keys().map(|name| ("deinstall", name));
    let pattern = pattern.as_deref().unwrap_or("*");

    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (selection, name) in installed.chain(removed) {
        if state.as_ref().is_none_or(|state| state == selection) && glob::matches(pattern, name) {
            groups.entry(selection).or_default().push(name.clone());
        }
    }
    Ok(groups)
}

type Files = BTreeMap<String, Vec<String>>;

/// The files of each package, and the errors of those that could not be listed.
fn files(probe: &Probe, names: &Varargs) -> Result<(Files, Vec<String>)> {
    let packages = Packages::of(probe)?;
    let mut files = Files::new();
    let mut errors = Vec::new();
    for name in named_or_all(&packages, names)? {
        match packages.provider.files(probe, &name) {
            Ok(listed) => {
                files.insert(name, listed);
            }
            Err(error) => errors.push(error.message),
        }
    }
    Ok((files, errors))
}

fn texts(values: &Varargs) -> Vec<String> {
    values.0.iter().map(Value::to_string).collect()
}

fn package_names(packages: &Packages, names: &Varargs) -> Result<Vec<String>> {
    texts(names).iter().map(|name| packages.name(name)).collect()
}

fn named_or_all(packages: &Packages, names: &Varargs) -> Result<Vec<String>> {
    if names.0.is_empty() {
        Ok(packages.inventory()?.installed.keys().cloned().collect())
    } else {
        package_names(packages, names)
    }
}

fn shown(versions: &[String], as_list: bool) -> Value {
    if as_list { versions.iter().collect() } else { versions.join(",").into() }
}

/// Salt gives a single answer bare, and several as a mapping.
fn one_or_all(answers: Dict) -> Value {
    match answers.len() {
        0 => "".into(),
        1 => answers.into_iter().map(|(_, answer)| answer).next().into(),
        _ => answers.into(),
    }
}
