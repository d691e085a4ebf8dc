//! Python packages.

use std::path::PathBuf;

use brine_data::{Dict, Value, dict};
use brine_macros::state;
use brine_wire::{Result, fail};

use crate::host::python::requirement::{Requirement, normalized};
use crate::host::python::{Install, Pip};
use crate::registry::module;
use crate::source::http::redact;
use crate::{Plan, Probe, Report};

module!(State "pip" contends Packages: installed, removed, uptodate);

/// Install the package `name`, those in `pkgs`, or those in the files `requirements`.
///
/// A package is anything that pip takes, such as `flask>=3`. `bin_env` is a virtual environment, or a pip or a Python.
#[state(
    loose,
    ignores(use_vt, use_wheel),
    lacks(
        no_use_wheel,
        repo,
        mirrors,
        build,
        download,
        source,
        no_install,
        no_download,
        install_options,
        global_options
    )
)]
fn installed(
    probe: &Probe,
    name: String,
    pkgs: Vec<Value>,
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
    let wanted = if pkgs.is_empty() { vec![name] } else { pkgs.iter().map(spelled).collect() };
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
            remarks.say(format!("Python package {} was already installed", redact(&package)))
        }
    }
    let shown: Vec<_> = due.iter().map(|package| redact(package)).collect();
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
        pip.install(host, &due, &install)?.checked().map_err(|error| error.within(&failed))?;
        let now = pip.versions(host, install.target.as_deref())?;
        for package in &due {
            match Requirement::parse(package).map(|it| (now.get(&it.name), it.name)) {
                None => report.change(format!("{}==???", redact(package)), "Installed"),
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
    let files: Vec<_> = install.index.requirements.iter().chain(&install.editable).map(|url| redact(url)).collect();
    let files = files.join(", ");
    Ok(Plan::pending(
        Report::new(format!("Requirements file '{files}' will be processed."), Dict::new()),
        move |host, report| {
            let said = pip.install(host, &[], &install)?.checked()?.text();
            if !said.lines().any(|line| line.starts_with("Successfully installed")) {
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

/// Uninstall a package.
#[state(lacks(requirements), ignores(use_vt, log, proxy, timeout))]
fn removed(probe: &Probe, name: String, #[flatten] pip: Pip) -> Result<Plan> {
    let package = normalized(&name);
    if !pip.versions(probe, None)?.contains_key(&package) {
        return Ok(Plan::settled("Package is not installed."));
    }
    Ok(Plan::pending(Report::new(format!("Package {name} is set to be removed"), Dict::new()), move |host, report| {
        let said = host.run(&pip.command("uninstall").args(["--yes", &package]))?.checked()?;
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
        *report = Report::new("Upgrade successful.", crate::functions::settings::pip::upgrade(host, pip)?);
        Ok(())
    }))
}
