//! The `pip` functions. `bin_env` is a virtual environment, or a pip or a Python.

use std::collections::BTreeMap;
use std::path::PathBuf;

use brine_data::{Dict, Value};
use brine_macros::function;
use brine_wire::{Result, Returned};

use super::requirement::normalized;
use super::{Install, Pip, transcript};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "pip" contends Packages: install, uninstall, freeze, list, is_installed, version, list_upgrades,
    upgrade_available, upgrade);

/// One text holds several packages with commas between, and then a semicolon stands for a comma within one.
fn listed(pkgs: Option<Value>) -> Vec<String> {
    match pkgs.unwrap_or_default() {
        Value::Str(text) => {
            let packages = text.split(',').map(str::trim).filter(|package| !package.is_empty());
            packages.map(|package| package.replace(';', ",")).collect()
        }
        other => other.as_items().iter().map(Value::to_string).collect(),
    }
}

/// Install packages, and give pip's output.
#[function(
    loose,
    ignores(use_vt, use_wheel, disable_version_check),
    lacks(
        runas,
        no_use_wheel,
        mirrors,
        build,
        download,
        download_cache,
        source,
        no_install,
        no_download,
        install_options,
        global_options,
        allow_all_external,
        allow_external,
        allow_unverified,
        process_dependency_links
    )
)]
fn install(
    host: &Host,
    pkgs: Option<Value>,
    requirements: Vec<String>,
    bin_env: Option<PathBuf>,
    #[keyword] saltenv: Option<String>,
    #[flatten] pip: Pip,
    #[flatten] mut install: Install,
) -> Result<Returned> {
    install.index.requirements = requirements;
    let pip = Pip { bin_env, ..pip };
    Ok(transcript(&pip.install(&host.in_saltenv(saltenv.as_deref()), &listed(pkgs), &install)?))
}

/// Uninstall packages, and give pip's output.
#[function(ignores(use_vt, proxy, timeout))]
fn uninstall(
    host: &Host,
    pkgs: Option<Value>,
    requirements: Vec<String>,
    bin_env: Option<PathBuf>,
    log: Option<String>,
    #[keyword] saltenv: Option<String>,
    extra_args: Vec<String>,
    #[flatten] pip: Pip,
) -> Result<Returned> {
    let pip = Pip { bin_env, ..pip };
    let uninstall = pip.command("uninstall").arg("--yes").args(log.map(|log| format!("--log={log}")));
    let uninstall = uninstall.args(extra_args).args(listed(pkgs));
    let prepared = pip.reading(&host.in_saltenv(saltenv.as_deref()), uninstall, &requirements)?;
    Ok(transcript(&host.run(&prepared.command)?))
}

/// List the installed packages as requirements.
#[function(reads_only, loose, lacks(runas), ignores(use_vt))]
fn freeze(probe: &Probe, #[flatten] pip: Pip) -> Result<Vec<String>> {
    pip.freeze(probe)
}

/// Map each installed package, or those that start with `prefix`, to its version.
#[function(reads_only, loose, lacks(runas))]
fn list(probe: &Probe, prefix: Option<String>, #[flatten] pip: Pip) -> Result<BTreeMap<String, String>> {
    let mut listed = pip.versions(probe, None)?;
    listed.retain(|name, _| name.starts_with(&normalized(prefix.as_deref().unwrap_or_default())));
    Ok(listed)
}

/// Whether a package is installed.
#[function(reads_only)]
fn is_installed(probe: &Probe, pkgname: String, #[flatten] pip: Pip) -> Result<bool> {
    Ok(pip.versions(probe, None)?.contains_key(&normalized(&pkgname)))
}

/// The version of pip.
#[function(reads_only)]
fn version(
    probe: &Probe,
    bin_env: Option<PathBuf>,
    cwd: Option<PathBuf>,
    user: Option<String>,
    env_vars: Option<Dict>,
) -> Result<Option<String>> {
    let pip = Pip { bin_env, user, cwd, env_vars, env: Vec::new(), umask: None };
    Ok(pip.ask(probe, "--version", &[])?.split(' ').nth(1).map(String::from))
}

/// Map each outdated package to its newest version.
#[function(reads_only)]
fn list_upgrades(probe: &Probe, #[flatten] pip: Pip) -> Result<BTreeMap<String, String>> {
    pip.outdated(probe)
}

/// Whether a package has a newer version.
#[function(reads_only)]
fn upgrade_available(probe: &Probe, pkg: String, #[flatten] pip: Pip) -> Result<bool> {
    Ok(list_upgrades(probe, pip)?.keys().any(|name| normalized(name) == normalized(&pkg)))
}

/// Upgrade every package, and give the old and new version of each that moved.
#[function(ignores(use_vt))]
fn upgrade(host: &Host, #[flatten] pip: Pip) -> Result<Dict> {
    pip.upgrade_all(host)
}
