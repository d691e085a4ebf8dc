//! The `host` states.

use brine_data::{Dict, Value, dict, merge};
use brine_macros::state;
use brine_wire::{CallError, FromArg, Result, fail};

use super::{Hosts, names_in};
use crate::plan::shapes::{remark, step};
use crate::registry::module;
use crate::{Controller, Plan, Probe, Report};

module!(State "host", undoable: present, absent, only);

fn prefetch(controller: &Controller, _: &Dict) -> Result<()> {
    Hosts::path(controller).map(drop)
}

/// What `present` changes, as test mode and a real run word it.
#[derive(Default)]
struct Reports {
    forecast: Report,
    done: Report,
}

impl Reports {
    fn change(&mut self, kind: &str, address: &str, value: &str) {
        merge::update(&mut self.done.changes, dict! { kind => dict! { address => vec![value] } }, false);
    }

    fn say(&mut self, forecast: String, done: String) {
        self.forecast.say(forecast);
        self.done.say(done);
    }
}

/// Make sure that `name` has each address in `ip`. With `clean`, it loses any other.
#[state(prefetch = prefetch)]
fn present(
    probe: &Probe,
    name: String,
    ip: Vec<String>,
    #[default("")] comment: String,
    #[default(false)] clean: bool,
) -> Result<Plan> {
    if ip.is_empty() {
        fail!("the argument 'ip' is missing");
    }
    let names = names_in(&name)?;
    let mut hosts = Hosts::open(probe.controller())?;

    let mut reports = Reports::default();
    for address in &ip {
        if hosts.add(address, &names)? {
            let pair = format!("{name} ({address})");
            reports.change("added", address, &name);
            reports.say(format!("Host {pair} would be added"), format!("Added host {pair}"));
        }
        if !comment.trim().is_empty() && hosts.set_comment(address, &comment)? {
            let pair = format!("{address} ({comment})");
            reports.change("comment_added", address, &comment);
            reports.say(format!("Comment for {pair} would be added"), format!("Set comment for host {pair}"));
        }
    }

    let mut warnings = Vec::new();
    let is_other = |address: &str| !ip.iter().any(|wanted| wanted == address);
    if clean {
        for address in hosts.remove(&names, is_other) {
            let pair = format!("{name} ({address})");
            reports.change("removed", &address, &name);
            reports.say(format!("Host {pair} would be removed"), format!("Removed host {pair}"));
        }
    } else {
        for entry in hosts.entries().iter().filter(|entry| entry.names.contains(&name) && is_other(&entry.address)) {
            warnings
                .push(format!("{name} also has the address {}; add it to 'ip', or set 'clean' to True", entry.address));
        }
    }

    let Reports { mut forecast, done } = reports;
    forecast.changes = done.changes.clone();
    let mut plan = if done.changes.is_empty() {
        Plan::settled(each(&ip, |address| format!("Host {name} ({address}) already present")))
    } else {
        step(forecast, done, move |host| hosts.save(host))
    };
    for warning in warnings {
        plan = plan.warning(warning);
    }
    Ok(plan)
}

/// A comment with a line for each address.
fn each(addresses: &[String], line: impl Fn(&String) -> String) -> String {
    addresses.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Make sure that `name` has no address in `ip`.
#[state(prefetch = prefetch)]
fn absent(probe: &Probe, name: String, ip: Vec<String>) -> Result<Plan> {
    if ip.is_empty() {
        fail!("the argument 'ip' is missing");
    }
    let mut hosts = Hosts::open(probe.controller())?;
    let found = hosts.remove(&names_in(&name)?, |address| ip.iter().any(|given| given == address));
    if found.is_empty() {
        return Ok(Plan::settled(each(&ip, |address| format!("Host {name} ({address}) already absent"))));
    }
    let forecast = remark(each(&found, |address| format!("Host {name} ({address}) needs to be removed")));
    let done =
        Report::new(each(&found, |address| format!("Removed host {name} ({address})")), dict! { "host" => &name });
    Ok(step(forecast, done, move |host| hosts.save(host)))
}

/// Make sure that the address `name` has exactly these host names. Only an empty list removes them all.
#[state(prefetch = prefetch)]
fn only(probe: &Probe, name: String, #[not_null] hostnames: Value) -> Result<Plan> {
    let mut hosts = Hosts::open(probe.controller())?;
    let hostnames = Vec::<String>::from_arg(hostnames)
        .map_err(|what| CallError::bad_argument(format!("the argument 'hostnames' must be {what}")))?;
    let mut names = Vec::new();
    for given in hostnames {
        names.extend(names_in(&given)?);
    }

    let old = hosts.entry(&name).map(|entry| entry.names.join(" ")).unwrap_or_default();
    let new = names.join(" ");
    if old == new {
        return Ok(Plan::settled(format!("IP address {name} already set to \"{new}\"")));
    }
    hosts.set(&name, names, None)?;
    let change = format!("{name} from \"{old}\" to \"{new}\"");
    let done =
        Report::new(format!("successfully changed {change}"), dict! { name => dict! { "old" => old, "new" => new } });
    Ok(step(remark(format!("Would change {change}")), done, move |host| hosts.save(host)))
}
