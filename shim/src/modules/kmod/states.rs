//! The `kmod` states.

use brine_macros::state;
use brine_wire::Result;

use super::canonical;
use crate::modules::kmod;
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "kmod": present, absent);

fn named(name: String, mods: Option<Vec<String>>) -> Result<Vec<String>> {
    let modules = mods.unwrap_or(vec![name]);
    for module in &modules {
        kmod::check_name(module)?;
    }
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
    let loaded = kmod::loaded();
    let built_in = kmod::indexed(probe, "modules.builtin");
    let listed = kmod::persistent(probe)?;
    let is_done =
        |name: String| built_in.contains(&name) || (loaded.contains(&name) && (!persist || listed.contains(&name)));

    let mut plan = already(&modules, "present");
    for module in modules.into_iter().filter(|module| !is_done(canonical(module))) {
        plan = plan.then(remark(format!("Kernel module {module} is set to be loaded")), move |host, report| {
            for name in kmod::load(host, &module, persist)? {
                report.change(name, "loaded");
            }
            report.say(format!("Loaded kernel module {module}"));
            Ok(())
        });
    }
    Ok(plan)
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

    let mut plan = already(&modules, "removed");
    for module in modules.into_iter().filter(|module| is_due(canonical(module))) {
        plan = plan.then(remark(format!("Kernel module {module} is set to be removed")), move |host, report| {
            for name in kmod::remove(host, &module, persist, comment)? {
                report.change(name, "removed");
            }
            report.say(format!("Removed kernel module {module}"));
            Ok(())
        });
    }
    Ok(plan)
}
