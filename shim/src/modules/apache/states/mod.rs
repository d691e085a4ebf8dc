//! The states of Apache, one file for each of Salt's modules.

mod apache_conf;
mod apache_module;
mod apache_site;
mod configfile;

use brine_data::dict;
use brine_wire::Result;

use super::switches::{Kind, Switch};
use crate::plan::shapes::{blocked_if, step};
use crate::{Plan, Probe, Report};

fn switched(probe: &Probe, kind: &'static Kind, name: String, on: bool) -> Result<Plan> {
    let switch = Switch::new(probe, kind, &name, on)?;
    let (verb, noun) = (if on { "enable" } else { "disable" }, kind.noun);
    if switch.is_set(probe)? {
        return Ok(Plan::settled(format!("{name} already {verb}d.")));
    }
    let changes = dict! { "old" => (!on).then_some(&name), "new" => on.then_some(&name) };
    let forecast = Report::new(format!("Apache {noun} {name} is set to be {verb}d."), changes.clone());
    let failure = format!("Failed to {verb} {name} Apache {noun}");
    let missing = switch.missing_file().filter(|_| on);
    let obstacle = missing.map(|file| format!("{failure}: {} does not exist", file.display()));
    let plan =
        step(forecast, Report::new("", changes), move |host| switch.set(host).map_err(|error| error.within(failure)));
    Ok(blocked_if(plan, obstacle))
}
