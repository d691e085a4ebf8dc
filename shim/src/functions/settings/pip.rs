//! Python packages. `bin_env` is a virtual environment, or a pip or a Python.

use std::collections::BTreeMap;

use brine_data::{Dict, Value};
use brine_macros::function;
use brine_wire::Result;
use brine_wire::Returned;

use crate::host::packages::change;
use crate::host::python::requirement::normalized;
use crate::host::python::{Install, Pip, transcript};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "pip" contends Packages: install, uninstall, freeze, list, is_installed, version, list_upgrades,
    upgrade_available, upgrade);

/// One text holds several packages with commas between, and then a semicolon stands for a comma within one.
fn listed(pkgs: Option<Value>) -> Vec<String> {
    match pkgs.unwrap_or_default() {
        Value::Str(text) => text.split(',').map(|package| package.trim().replace(';', ",")).collect(),
        other => other.as_items().iter().map(Value::to_string).collect(),
    }
}

/// Install packages, and give pip's output.
#[function(loose, ignores(use_vt), lacks(download, no_install, install_options, global_options))]
fn install(
    host: &Host,
    pkgs: Option<Value>,
    #[keyword]
    #[flatten]
    pip: Pip,
    #[flatten] install: Install,
) -> Result<Returned> {
    Ok(transcript(&pip.install(host, &listed(pkgs), &install)?))
}

/// Uninstall packages, and give pip's output.
#[function(ignores(use_vt, log, proxy, timeout))]
fn uninstall(host: &Host, pkgs: Option<Value>, requirements: Vec<String>, #[flatten] pip: Pip) -> Result<Returned> {
    let prepared = pip.reading(host, pip.command("uninstall").arg("--yes").args(listed(pkgs)), &requirements)?;
    Ok(transcript(&host.run(&prepared.command)?))
}

/// List the installed packages as requirements.
#[function(loose)]
fn freeze(probe: &Probe, #[flatten] pip: Pip) -> Result<Vec<String>> {
    pip.freeze(probe)
}

/// Map each installed package, or those that start with `prefix`, to its version.
#[function(loose)]
fn list(probe: &Probe, prefix: Option<String>, #[flatten] pip: Pip) -> Result<BTreeMap<String, String>> {
    let mut listed = pip.versions(probe, None)?;
    listed.retain(|name, _| name.starts_with(&normalized(prefix.as_deref().unwrap_or_default())));
    Ok(listed)
}

/// Whether a package is installed.
#[function]
fn is_installed(probe: &Probe, pkgname: String, #[flatten] pip: Pip) -> Result<bool> {
    Ok(pip.versions(probe, None)?.contains_key(&normalized(&pkgname)))
}

/// The version of pip.
#[function]
fn version(probe: &Probe, #[flatten] pip: Pip) -> Result<Option<String>> {
    Ok(pip.ask(probe, "--version", &[])?.split(' ').nth(1).map(String::from))
}

/// Map each outdated package to its newest version.
#[function]
fn list_upgrades(probe: &Probe, #[flatten] pip: Pip) -> Result<BTreeMap<String, String>> {
    pip.listed(probe, &["--outdated"], "latest_version")
}

/// Whether a package has a newer version.
#[function]
fn upgrade_available(probe: &Probe, pkg: String, #[flatten] pip: Pip) -> Result<bool> {
    Ok(list_upgrades(probe, pip)?.keys().any(|name| normalized(name) == normalized(&pkg)))
}

/// Upgrade every package, and give the old and new version of each that moved.
#[function(ignores(use_vt))]
pub fn upgrade(host: &Host, #[flatten] pip: Pip) -> Result<Dict> {
    let (before, outdated) = (pip.versions(host, None)?, list_upgrades(host, pip.clone())?);
    if !outdated.is_empty() {
        host.run(&pip.command("install").arg("--upgrade").args(outdated.keys()))?.checked()?;
    }
    let moved = pip.versions(host, None)?.into_iter().filter(|(name, version)| before.get(name) != Some(version));
    Ok(moved
        .map(|(name, version)| (name.clone(), change(before.get(&name).map_or("", String::as_str), &version)))
        .collect())
}
