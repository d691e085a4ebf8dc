//! The `alias` states.

use brine_data::{Dict, dict};
use brine_macros::state;
use brine_wire::Result;

use super::Aliases;
use crate::plan::shapes::{remark, step};
use crate::registry::module;
use crate::{Controller, Plan, Probe, Report};

module!(State "alias", undoable: present, absent);

fn prefetch(controller: &Controller, _: &Dict) -> Result<()> {
    Aliases::path(controller).map(drop)
}

/// Make sure that mail for `name` goes to `target`, which may be a list.
#[state(prefetch = prefetch)]
fn present(probe: &Probe, name: String, target: Vec<String>) -> Result<Plan> {
    let aliases = Aliases::open(probe.controller())?;
    let target = target.join(", ");
    if aliases.has(&name, &target) {
        return Ok(Plan::settled(format!("Alias {name} already present")));
    }
    let text = aliases.with(&name, &target)?;
    let done = Report::new(format!("Set email alias {name} -> {target}"), dict! { "alias" => &name });
    Ok(step(remark(format!("Alias {name} -> {target} is set to be added")), done, move |host| {
        aliases.save(host, &text)
    }))
}

/// Make sure that there is no alias `name`.
#[state(prefetch = prefetch)]
fn absent(probe: &Probe, name: String) -> Result<Plan> {
    let aliases = Aliases::open(probe.controller())?;
    if aliases.target(&name).is_none() {
        return Ok(Plan::settled(format!("Alias {name} already absent")));
    }
    let text = aliases.without(&name);
    let done = Report::new(format!("Removed alias {name}"), dict! { "alias" => &name });
    Ok(step(remark(format!("Alias {name} is set to be removed")), done, move |host| aliases.save(host, &text)))
}
