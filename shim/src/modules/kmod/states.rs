//! Kernel modules.

use brine_data::Dict;
use brine_macros::state;
use brine_wire::Result;

use super::canonical;
use crate::modules::kmod;
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "kmod": present, absent);

fn named(name: String, mods: Option<Vec<String>>) -> Result<Vec<String>> {
    let modules = mods.unwrap_or(vec![name]);
    modules.iter().try_for_each(|module| kmod::check_name(module))?;
    Ok(modules)
}

fn already(modules: &[String], condition: &str) -> Plan {
    Plan::settled(match modules {
        [module] => format!("Kernel module {module} is already {condition}"),
        _ => format!("Kernel modules {} are already {condition}", modules.join(", ")),
    })
}

/// Load the module `name`, or those in `mods`; with `persist`, at each boot too.
#[state]
fn present(probe: &Probe, name: String, #[default(false)] persist: bool, mods: Option<Vec<String>>) -> Result<Plan> {
    let modules = named(name, mods)?;
    let (loaded, built_in, listed) =
        (kmod::loaded(), kmod::indexed(probe, "modules.builtin"), kmod::persistent(probe)?);
    let is_done =
        |name: String| built_in.contains(&name) || (loaded.contains(&name) && (!persist || listed.contains(&name)));
    let due = modules.iter().filter(|module| !is_done(canonical(module))).cloned();
    Ok(due.fold(already(&modules, "present"), |plan, module| {
        plan.then(
            Report::new(format!("Kernel module {module} is set to be loaded"), Dict::new()),
            move |host, report| {
                kmod::load(host, &module, persist)?.into_iter().for_each(|name| report.change(name, "loaded"));
                report.say(format!("Loaded kernel module {module}"));
                Ok(())
            },
        )
    }))
}

/// Unload the module `name`, or those in `mods`. `persist` also takes them off the list for boot.
#[state]
fn absent(
    probe: &Probe,
    name: String,
    #[default(false)] persist: bool,
    #[default(true)] comment: bool,
    mods: Option<Vec<String>>,
) -> Result<Plan> {
    let modules = named(name, mods)?;
    let loaded = kmod::loaded();
    let listed = kmod::persistent(probe)?;
    let is_due = |name: String| loaded.contains(&name) || (persist && listed.contains(&name));
    let due = modules.iter().filter(|module| is_due(canonical(module))).cloned();
    Ok(due.fold(already(&modules, "removed"), |plan, module| {
        plan.then(
            Report::new(format!("Kernel module {module} is set to be removed"), Dict::new()),
            move |host, report| {
                kmod::remove(host, &module, persist, comment)?
                    .into_iter()
                    .for_each(|name| report.change(name, "removed"));
                report.say(format!("Removed kernel module {module}"));
                Ok(())
            },
        )
    }))
}
