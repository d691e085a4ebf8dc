//! The `pip` states.

use std::collections::BTreeMap;
use std::path::PathBuf;

use brine_data::{Value, dict};
use brine_macros::state;
use brine_wire::{Result, fail};

use super::requirement::{Requirement, normalized};
use super::{Install, Pip, checked};
use crate::host::values::without_credentials;
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "pip" contends Packages, installs_software: installed, removed, uptodate);

/// Install the package `name`, those in `pkgs`, or those in the files `requirements`.
///
/// A package is anything that pip takes, such as `flask>=3`. `bin_env` is a virtual environment, or a pip or a Python.
#[state(
    loose,
    ignores(use_wheel, disable_version_check),
    lacks(
        repo,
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
fn installed(
    probe: &Probe,
    name: String,
    pkgs: Option<Vec<Value>>,
    pip_bin: Option<PathBuf>,
    #[flatten] mut pip: Pip,
    #[flatten] install: Install,
) -> Result<Plan> {
    pip.bin_env = pip.bin_env.or(pip_bin);
    let current = pip.versions(probe, install.target.as_deref())?;
    if !(install.index.requirements.is_empty() && install.editable.is_empty()) {
        return from_files(probe, pip, install);
    }

    let spelled = |item: &Value| {
        item.as_single_entry().map_or_else(|| item.to_string(), |(name, version)| format!("{name} {version}"))
    };
    // With an empty list, the state's ID must not pass for a package.
    let wanted = pkgs.map_or(vec![name], |pkgs| pkgs.iter().map(spelled).collect());
    let mut due = Vec::new();
    let mut remarks = Report::default();
    for package in wanted {
        if is_due(probe, &pip, &install, &current, &package)? {
            due.push(package);
        } else {
            remarks.say(format!("Python package {} was already installed", without_credentials(&package)));
        }
    }
    if due.is_empty() {
        let and_latest = if install.upgrade { " and up-to-date" } else { "" };
        remarks.say(format!("All specified packages are already installed{and_latest}"));
        return Ok(Plan::reporting(remarks));
    }

    let shown: Vec<_> = due.iter().map(|package| without_credentials(package)).collect();
    let forecast = match &shown[..] {
        [package] => format!("Python package {package} is set to be installed"),
        _ => format!("Python package(s) set to be installed:\n{}", shown.join("\n")),
    };
    Ok(Plan::pending(remark(forecast), move |host, report| {
        *report = remarks;
        let install = install.replacing_in_target();
        let failed = format!("Failed to install packages: {}", shown.join(", "));
        checked(pip.install(host, &due, &install)?).map_err(|error| error.within(&failed))?;

        let now = pip.versions(host, install.target.as_deref())?;
        for package in &due {
            let Some(requirement) = Requirement::parse(package) else {
                report.change(format!("{}==???", without_credentials(package)), "Installed");
                continue;
            };
            let name = &requirement.name;
            match now.get(name) {
                // Options such as --prefix install where pip does not look.
                None => report.say(format!("pip reported no error, but does not list {name}")),
                Some(version) if !requirement.accepts(version) => {
                    fail!("{failed}: pip reported no error, but still lists version {version} for {package}");
                }
                Some(version) if current.get(name) != Some(version) || install.is_forced() => {
                    report.change(format!("{name}=={version}"), "Installed");
                }
                Some(_) => {}
            }
        }
        report.say("All packages were successfully installed");
        Ok(())
    }))
}

/// Starting pip is slow, so it is asked only where the `current` versions cannot tell.
fn is_due(
    probe: &Probe,
    pip: &Pip,
    install: &Install,
    current: &BTreeMap<String, String>,
    package: &str,
) -> Result<bool> {
    if install.is_forced() {
        return Ok(true);
    }
    if let Some(requirement) = Requirement::parse(package) {
        let is_met = current.get(&requirement.name).is_some_and(|version| requirement.accepts(version));
        if !is_met || !install.upgrade {
            return Ok(!is_met);
        }
    }
    pip.would_install(probe, &[package.to_owned()], install)
}

/// The plan for files of requirements and editable checkouts, which only pip can judge.
fn from_files(probe: &Probe, pip: Pip, install: Install) -> Result<Plan> {
    if !pip.would_install(probe, &[], &install)? {
        return Ok(Plan::settled("Requirements were already installed."));
    }
    let files: Vec<_> =
        install.index.requirements.iter().chain(&install.editable).map(|url| without_credentials(url)).collect();
    let files = files.join(", ");

    Ok(Plan::pending(remark(format!("Requirements file '{files}' will be processed.")), move |host, report| {
        let before = pip.snapshot(host, install.target.as_deref())?;
        let install = install.replacing_in_target();
        let said = checked(pip.install(host, &[], &install)?)?.text();

        // The same version may have been installed anew, of which only pip's words tell.
        let is_renewed = install.is_forced() || said.contains("Successfully installed");
        if !is_renewed && pip.snapshot(host, install.target.as_deref())? == before {
            report.say("Requirements were already installed.");
            return Ok(());
        }
        if !install.index.requirements.is_empty() {
            report.change("requirements", true);
        }
        if !install.editable.is_empty() {
            report.change("editable", true);
        }
        report.say(format!("Successfully processed requirements file {files}."));
        Ok(())
    }))
}

/// Uninstall a package. With conditions such as `flask<3`, only a version that meets them goes.
#[state(lacks(requirements), ignores(proxy, timeout))]
fn removed(probe: &Probe, name: String, log: Option<String>, #[flatten] pip: Pip) -> Result<Plan> {
    let requirement = Requirement::parse(&name);
    let package = requirement.as_ref().map_or_else(|| normalized(&name), |requirement| requirement.name.clone());
    let is_meant = |version: &String| requirement.as_ref().is_none_or(|requirement| requirement.accepts(version));
    if !pip.versions(probe, None)?.get(&package).is_some_and(is_meant) {
        return Ok(Plan::settled("Package is not installed."));
    }
    Ok(Plan::pending(remark(format!("Package {name} is set to be removed")), move |host, report| {
        let uninstall = pip.command("uninstall").args(log.map(|log| format!("--log={log}")));
        let said = checked(host.run(&uninstall.args(["--yes", &package]))?)?;
        if pip.versions(host, None)?.contains_key(&package) {
            fail!("Could not remove package: {} {}", said.text(), said.error_text());
        }
        *report = Report::new("Package was successfully removed.", dict! { name => "Removed" });
        Ok(())
    }))
}

/// Upgrade every package.
#[state]
fn uptodate(probe: &Probe, _name: Value, #[flatten] pip: Pip) -> Result<Plan> {
    if pip.outdated(probe)?.is_empty() {
        return Ok(Plan::settled("System is already up-to-date."));
    }
    Ok(Plan::pending(remark("System update will be performed"), move |host, report| {
        *report = Report::new("Upgrade successful.", pip.upgrade_all(host)?);
        Ok(())
    }))
}
