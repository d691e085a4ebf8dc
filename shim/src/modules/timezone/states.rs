//! `timezone.system`.

use brine_macros::state;
use brine_wire::Result;

use crate::modules::timezone;
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "timezone", undoable: system);

/// Set the time zone. With `utc`, the hardware clock keeps UTC; without, it is left as it is.
#[state]
fn system(_probe: &Probe, name: String, #[default(true)] utc: bool) -> Result<Plan> {
    let clock = if utc { format!(", UTC already set to {name}") } else { String::new() };
    let mut plan = Plan::settled(format!("Timezone {name} already set{clock}"));
    if !timezone::is(&name) {
        // A zone that the host lacks is noticed in test mode too.
        timezone::file_of(&name)?;
        plan = plan.then(remark(format!("Timezone {name} needs to be set")), move |host, report| {
            timezone::set(host, &name)?;
            report.change("timezone", &name);
            report.say(format!("Set timezone {name}"));
            Ok(())
        });
    }
    if utc && !timezone::clock_is_utc() {
        plan = plan.then(remark("UTC needs to be set to True"), |host, report| {
            timezone::set_clock(host, true)?;
            report.change("utc", true);
            report.say("Set UTC to True");
            Ok(())
        });
    }
    Ok(plan)
}
