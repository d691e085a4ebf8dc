//! Python packages.

use std::path::PathBuf;

use brine_data::{Dict, Value, dict};
use brine_macros::state;
use brine_wire::{Result, fail};

use super::requirement::{Requirement, normalized};
use super::{Install, Pip, checked};
use crate::host::values::without_credentials;
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "pip" contends Packages, installs_software: installed, removed, uptodate);

/// Install the package `name`, those in `pkgs`, or those in the files `requirements`.
///
/// A package is anything that pip takes, such as `flask>=3`. `bin_env` is a virtual environment, or a pip or a Python.
#[state(
    loose,
    ignores(use_vt, use_wheel, disable_version_check),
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
    let (mut due, mut remarks) = (Vec::new(), Report::default());
    for package in wanted {
        let is_met =
            Requirement::parse(&package).map(|it| current.get(&it.name).is_some_and(|version| it.accepts(version)));
        let is_due = match is_met {
            _ if install.force_reinstall || install.ignore_installed => true,
            Some(false) => true,
            Some(true) if !install.upgrade => false,
            _ => pip.would_install(probe, std::slice::from_ref(&package), &install)?,
        };
        if is_due {
            due.push(package)
        } else {
            remarks.say(format!("Python package {} was already installed", without_credentials(&package)))
        }
    }
    let shown: Vec<_> = due.iter().map(|package| without_credentials(package)).collect();
    let forecast = match &shown[..] {
        [] => {
            remarks.say(format!(
                "All specified packages are already installed{}",
                if install.upgrade { " and up-to-date" } else { "" }
            ));
            return Ok(Plan::reporting(remarks));
        }
        [package] => format!("Python package {package} is set to be installed"),
        _ => format!("Python package(s) set to be installed:\n{}", shown.join("\n")),
    };
    Ok(Plan::pending(Report::new(forecast, Dict::new()), move |host, report| {
        *report = remarks;
        // Without this, pip keeps the old version in a target folder, and still succeeds.
        let install = Install { upgrade: install.upgrade || install.target.is_some(), ..install };
        let failed = format!("Failed to install packages: {}", shown.join(", "));
        checked(pip.install(host, &due, &install)?).map_err(|error| error.within(&failed))?;
        let now = pip.versions(host, install.target.as_deref())?;
        for package in &due {
            let unmet = Requirement::parse(package).and_then(|it| now.get(&it.name).filter(|found| !it.accepts(found)));
            if let Some(version) = unmet {
                fail!("{failed}: pip reported no error, but still lists version {version} for {package}");
            }
            match Requirement::parse(package).map(|it| (now.get(&it.name), it.name)) {
                None => report.change(format!("{}==???", without_credentials(package)), "Installed"),
                Some((Some(version), name))
                    if current.get(&name) != Some(version) || install.force_reinstall || install.ignore_installed =>
                {
                    report.change(format!("{name}=={version}"), "Installed");
                }
                // Options such as --prefix install where pip does not look.
                Some((None, name)) => report.say(format!("pip reported no error, but does not list {name}")),
                Some(_) => {}
            }
        }
        report.say("All packages were successfully installed");
        Ok(())
    }))
}

fn from_files(probe: &Probe, pip: Pip, install: Install) -> Result<Plan> {
    if !pip.would_install(probe, &[], &install)? {
        return Ok(Plan::settled("Requirements were already installed."));
    }
    let files: Vec<_> =
        install.index.requirements.iter().chain(&install.editable).map(|url| without_credentials(url)).collect();
    let files = files.join(", ");
    Ok(Plan::pending(
        Report::new(format!("Requirements file '{files}' will be processed."), Dict::new()),
        move |host, report| {
            let before = pip.snapshot(host, install.target.as_deref())?;
            // Without this, pip keeps the old version in a target folder, and still succeeds.
            let install = Install { upgrade: install.upgrade || install.target.is_some(), ..install };
            let said = checked(pip.install(host, &[], &install)?)?.text();
            // The same version may have been installed anew, of which only pip's words tell.
            let is_renewed =
                install.force_reinstall || install.ignore_installed || said.contains("Successfully installed");
            if !is_renewed && pip.snapshot(host, install.target.as_deref())? == before {
                report.say("Requirements were already installed.");
                return Ok(());
            }
            for (key, _) in [("requirements", &install.index.requirements), ("editable", &install.editable)]
                .iter()
                .filter(|(_, given)| !given.is_empty())
            {
                report.change(*key, true);
            }
            report.say(format!("Successfully processed requirements file {files}."));
            Ok(())
        },
    ))
}

/// Uninstall a package. With conditions such as `flask<3`, only a version that meets them goes.
#[state(lacks(requirements), ignores(use_vt, proxy, timeout))]
fn removed(probe: &Probe, name: String, log: Option<String>, #[flatten] pip: Pip) -> Result<Plan> {
    let requirement = Requirement::parse(&name);
    let package = requirement.as_ref().map_or_else(|| normalized(&name), |it| it.name.clone());
    let is_meant = |version: &String| requirement.as_ref().is_none_or(|it| it.accepts(version));
    if !pip.versions(probe, None)?.get(&package).is_some_and(is_meant) {
        return Ok(Plan::settled("Package is not installed."));
    }
    Ok(Plan::pending(Report::new(format!("Package {name} is set to be removed"), Dict::new()), move |host, report| {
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
#[state(ignores(use_vt))]
fn uptodate(probe: &Probe, _name: Value, #[flatten] pip: Pip) -> Result<Plan> {
    if pip.listed(probe, &["--outdated"], "latest_version")?.is_empty() {
        return Ok(Plan::settled("System is already up-to-date."));
    }
    Ok(Plan::pending(Report::new("System update will be performed", Dict::new()), move |host, report| {
        *report = Report::new("Upgrade successful.", super::functions::upgrade(host, pip)?);
        Ok(())
    }))
}
