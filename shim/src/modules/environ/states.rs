//! `environ.setenv`.

use brine_data::{Dict, Value, dict};
use brine_macros::state;
use brine_wire::Result;

use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "environ", changes_nothing, never_drifts: setenv);

/// Set the variable `name`, or each in a mapping, for the rest of the run.
///
/// False empties a variable, or with `false_unsets` unsets it. `clear_all` treats all others as False.
#[state(ignores(update_minion, permanent))]
fn setenv(
    probe: &Probe,
    name: String,
    value: Value,
    #[default(false)] false_unsets: bool,
    #[default(false)] clear_all: bool,
) -> Result<Plan> {
    let values = if let Value::Dict(values) = value {
        values
    } else {
        dict! { name => value }
    };
    let wanted = super::wanted(probe, &values, false_unsets, clear_all)?;
    let current = probe.variables();
    let due: Dict = wanted
        .iter()
        .filter(|(name, value)| current.get(*name) != value.as_ref())
        .map(|(name, value)| (name, value.clone()))
        .collect();
    if due.is_empty() {
        return Ok(Plan::settled("Environ values were already set with the correct values"));
    }

    let forecast = Report::new("Environ values will be changed", due);
    let plan = Plan::pending(forecast.clone(), move |host, report| {
        for (name, value) in wanted {
            report.change(&name, value.clone());
            host.set_variable(&name, value);
        }
        report.say("Environ values were set");
        Ok(())
    });
    // Nothing on the host is pending, so Salt's test mode succeeds.
    Ok(plan.previewed_by(|_| Ok(Plan::reporting(forecast))))
}
