//! Python's virtual environments.

use std::path::PathBuf;

use brine_data::{Dict, Value, dict};
use brine_macros::state;
use brine_wire::Result;

use super::Venv;
use crate::modules::pip::{Index, Install, Pip, checked};
use crate::modules::virtualenv;
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "virtualenv" contends Packages: managed);

/// Make a virtual environment at `name`, with the packages in `pip_pkgs` and in the files `requirements`.
#[state(
    loose,
    aliases(manage),
    ignores(use_vt, use_wheel, distribute, pip),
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
    virtualenv::check_path(&name)?;
    let shown = name.display().to_string();
    let exists = virtualenv::is_whole(&name);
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
    let (mut plan, is_new) = (Plan::settled("virtualenv exists"), !exists || venv.clear);
    if is_new {
        let cleared = if exists {
            dict! { "cleared_packages" => pip.freeze(probe)?, "old" => "" }
        } else {
            Dict::new()
        };
        let forecast = format!("Virtualenv {shown} is set to be {}", if exists { "cleared" } else { "created" });
        plan = plan.then(Report::new(forecast, cleared.clone()), move |host, report| {
            checked(venv.create(host, &name)?)?;
            *report =
                Report::new(if exists { "Cleared existing virtualenv" } else { "Created new virtualenv" }, cleared);
            // Salt means Python's version, but reads it from a stream where Python 3 prints nothing.
            report.change("new", "");
            Ok(())
        });
    }
    if !has_packages || !(is_new || pip.would_install(probe, &pip_pkgs, &install)?) {
        return Ok(plan);
    }
    Ok(plan.then(
        Report::new(format!("Packages are set to be installed in {shown}"), Dict::new()),
        move |host, report| {
            let before = pip.freeze(host)?;
            let installed = checked(pip.install(host, &pip_pkgs, &install)?);
            let after = pip.freeze(host)?;
            let only_in = |these: &[String], others: &[String]| {
                Some(these.iter().filter(|line| !others.contains(line)).collect::<Value>())
                    .filter(Value::is_truthy)
                    .unwrap_or("".into())
            };
            if before != after {
                report
                    .change("packages", dict! { "new" => only_in(&after, &before), "old" => only_in(&before, &after) });
            }
            report.say(if is_new { "" } else { "virtualenv exists" });
            installed.map(drop)
        },
    ))
}
