//! `virtualenv.managed`.

use std::path::PathBuf;

use brine_data::{Dict, Value, dict};
use brine_macros::state;
use brine_wire::Result;

use super::{Venv, check_path, is_whole};
use crate::modules::pip::{Index, Install, Pip, checked};
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "virtualenv" contends Packages: managed);

/// Make a virtual environment at `name`, with the packages in `pip_pkgs` and in the files `requirements`.
#[state(
    loose,
    aliases(manage),
    ignores(use_wheel, distribute, pip),
    lacks(
        no_use_wheel,
        pip_download,
        pip_download_cache,
        process_dependency_links,
        upgrade,
        editable,
        target,
        force_reinstall,
        log,
        install_options,
        global_options
    )
)]
fn managed(
    probe: &Probe,
    name: PathBuf,
    #[flatten] venv: Venv,
    #[flatten] index: Index,
    cwd: Option<PathBuf>,
    env_vars: Option<Dict>,
    env: Vec<Value>,
    pip_pkgs: Vec<String>,
    #[default(false)] pip_upgrade: bool,
    #[default(false)] pip_ignore_installed: bool,
    #[default(false)] pip_no_cache_dir: bool,
    pip_cache_dir: Option<String>,
    pip_exists_action: Option<String>,
) -> Result<Plan> {
    check_path(&name)?;
    let shown = name.display().to_string();
    let exists = is_whole(&name);
    let pip = Pip { bin_env: Some(name.clone()), user: venv.user.clone(), cwd, env_vars, env, umask: None };
    let has_packages = !(pip_pkgs.is_empty() && index.requirements.is_empty());
    let install = Install {
        editable: Vec::new(),
        target: None,
        upgrade: pip_upgrade,
        force_reinstall: false,
        ignore_installed: pip_ignore_installed,
        exists_action: pip_exists_action,
        no_cache_dir: pip_no_cache_dir,
        cache_dir: pip_cache_dir,
        log: None,
        index,
    };

    let is_new = !exists || venv.clear;
    let mut plan = Plan::settled("virtualenv exists");
    if is_new {
        let cleared = if exists { Some(pip.freeze(probe)?) } else { None };
        plan = with_creation(plan, venv, name, cleared);
    }
    // An environment that is yet to be made has no pip to ask.
    if !has_packages || !(is_new || pip.would_install(probe, &pip_pkgs, &install)?) {
        return Ok(plan);
    }

    Ok(plan.then(remark(format!("Packages are set to be installed in {shown}")), move |host, report| {
        let before = pip.freeze(host)?;
        let installed = checked(pip.install(host, &pip_pkgs, &install)?);
        let after = pip.freeze(host)?;
        if before != after {
            report.change("packages", dict! { "new" => only_in(&after, &before), "old" => only_in(&before, &after) });
        }
        if !is_new {
            report.say("virtualenv exists");
        }
        installed.map(drop)
    }))
}

/// Adds the step that makes the environment. `cleared` lists the packages of one that exists.
fn with_creation(plan: Plan, venv: Venv, path: PathBuf, cleared: Option<Vec<String>>) -> Plan {
    let (verb, comment, changes) = match cleared {
        Some(packages) => {
            ("cleared", "Cleared existing virtualenv", dict! { "cleared_packages" => packages, "old" => "" })
        }
        None => ("created", "Created new virtualenv", Dict::new()),
    };
    let forecast = Report::new(format!("Virtualenv {} is set to be {verb}", path.display()), changes.clone());
    plan.then(forecast, move |host, report| {
        checked(venv.create(host, &path)?)?;
        *report = Report::new(comment, changes);
        // Salt means Python's version, but reads it from a stream where Python 3 prints nothing.
        report.change("new", "");
        Ok(())
    })
}

/// The lines of `these` that `others` lacks. For none, Salt gives empty text.
fn only_in(these: &[String], others: &[String]) -> Value {
    let lines: Value = these.iter().filter(|line| !others.contains(line)).collect();
    if lines.is_truthy() { lines } else { "".into() }
}
