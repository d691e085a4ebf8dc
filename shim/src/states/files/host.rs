//! Names and addresses in `/etc/hosts`.

use brine_data::{Dict, Value, dict, merge};
use brine_macros::state;
use brine_wire::{Result, fail};

use super::plans::{remark, step};
use crate::registry::module;
use crate::text::hosts::Hosts;
use crate::{Controller, Plan, Probe, Report};

module!(State "host": present, absent, only);

fn foresee(controller: &Controller, _: &Dict) -> Result<()> {
    Hosts::path(controller).map(drop)
}

/// Make sure that `name` has each address in `ip`. With `clean`, it loses any other.
#[state(foresee = foresee)]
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
    let mut hosts = Hosts::open(probe.controller())?;
    let (mut forecast, mut done, mut warnings) = (Report::default(), Report::default(), Vec::new());
    let mut note = |kind: &str, address: &str, value: &str, [predicted, past]: [String; 2]| {
        merge::update(&mut done.changes, dict! { kind => dict! { address => vec![value] } }, false);
        forecast.say(predicted);
        done.say(past);
    };
    for address in &ip {
        if !hosts.has(address, &name) {
            hosts.add(address, &name)?;
            let pair = format!("{name} ({address})");
            note("added", address, &name, [format!("Host {pair} would be added"), format!("Added host {pair}")]);
        }
        if !comment.trim().is_empty()
            && hosts.entry(address).and_then(|entry| entry.comment).as_deref() != Some(comment.trim())
        {
            hosts.set_comment(address, &comment);
            let pair = format!("{address} ({comment})");
            note(
                "comment_added",
                address,
                &comment,
                [format!("Comment for {pair} would be added"), format!("Set comment for host {pair}")],
            );
        }
    }
    for entry in hosts.entries().into_iter().filter(|entry| entry.names.contains(&name) && !ip.contains(&entry.address))
    {
        let pair = format!("{name} ({})", entry.address);
        if clean {
            hosts.remove(&entry.address, &name);
            note(
                "removed",
                &entry.address,
                &name,
                [format!("Host {pair} would be removed"), format!("Removed host {pair}")],
            );
        } else {
            warnings
                .push(format!("{name} also has the address {}; add it to 'ip', or set 'clean' to True", entry.address));
        }
    }
    forecast.changes = done.changes.clone();
    let plan = match done.changes.is_empty() {
        true => Plan::settled(each(&ip, |address| format!("Host {name} ({address}) already present"))),
        false => step(forecast, done, move |host| hosts.save(host)),
    };
    Ok(warnings.into_iter().fold(plan, Plan::warning))
}

fn each(addresses: &[String], line: impl Fn(&String) -> String) -> String {
    addresses.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Make sure that `name` has no address in `ip`.
#[state(foresee = foresee)]
fn absent(probe: &Probe, name: String, ip: Vec<String>) -> Result<Plan> {
    if ip.is_empty() {
        fail!("the argument 'ip' is missing");
    }
    let mut hosts = Hosts::open(probe.controller())?;
    let found: Vec<_> = ip.iter().filter(|address| hosts.has(address, &name)).cloned().collect();
    if found.is_empty() {
        return Ok(Plan::settled(each(&ip, |address| format!("Host {name} ({address}) already absent"))));
    }
    found.iter().for_each(|address| hosts.remove(address, &name));
    let forecast = remark(each(&found, |address| format!("Host {name} ({address}) needs to be removed")));
    let done =
        Report::new(each(&found, |address| format!("Removed host {name} ({address})")), dict! { "host" => &name });
    Ok(step(forecast, done, move |host| hosts.save(host)))
}

/// Make sure that the address `name` has exactly these host names.
#[state(foresee = foresee)]
fn only(probe: &Probe, name: String, hostnames: Value) -> Result<Plan> {
    let mut hosts = Hosts::open(probe.controller())?;
    let given: Vec<_> = hostnames.as_items().iter().map(ToString::to_string).collect();
    let names: Vec<_> = given.iter().flat_map(|names| names.split_whitespace()).map(String::from).collect();
    let (old, new) = (hosts.entry(&name).map(|entry| entry.names.join(" ")).unwrap_or_default(), names.join(" "));
    if old == new {
        return Ok(Plan::settled(format!("IP address {name} already set to \"{new}\"")));
    }
    hosts.set(&name, names, None)?;
    let change = format!("{name} from \"{old}\" to \"{new}\"");
    let done =
        Report::new(format!("successfully changed {change}"), dict! { name => dict! { "old" => old, "new" => new } });
    Ok(step(remark(format!("Would change {change}")), done, move |host| hosts.save(host)))
}
