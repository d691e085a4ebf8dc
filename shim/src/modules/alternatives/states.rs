//! The links that choose among programs with one purpose.

use std::path::Path;

use brine_data::{Dict, dict};
use brine_macros::state;
use brine_wire::{CallError, Result};

use crate::modules::alternatives;
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "alternatives": install, remove, auto, set);

fn step(forecast: String, args: &[&str], done: Report) -> Plan {
    let args: Vec<_> = args.iter().map(ToString::to_string).collect();
    Plan::pending(Report::new(forecast, Dict::new()), move |host, report| {
        alternatives::change(host, &args.iter().map(String::as_str).collect::<Vec<_>>()).map(|_| *report = done)
    })
}

/// Offer `path` as a choice for `name`, which users call as `link`.
#[state]
fn install(probe: &Probe, name: String, link: String, path: String, priority: i64) -> Result<Plan> {
    if alternatives::group(probe, &name)?.priority(&path) == Some(priority)
        && alternatives::link(&name).as_ref() == Some(&link)
    {
        return Ok(Plan::settled(format!("Alternative {path} for {name} is already registered")));
    }
    let what = format!("for {name} to {path} with priority {priority}");
    let changes = dict! { "name" => &name, "link" => &link, "path" => &path, "priority" => priority };
    let done = Report::new(format!("Alternative for {name} set to path {path} with priority {priority}"), changes);
    let plan = step(
        format!("Alternative will be set {what}"),
        &["--install", &link, &name, &path, &priority.to_string()],
        done,
    );
    Ok(if Path::new(&path).exists() { plan } else { plan.blocked(format!("{path} does not exist")) })
}

/// Withdraw `path` as a choice for `name`.
#[state]
fn remove(probe: &Probe, name: String, path: String) -> Result<Plan> {
    if alternatives::group(probe, &name)?.priority(&path).is_none() {
        return Ok(Plan::settled(format!("Alternative {path} for {name} is not registered")));
    }
    Ok(Plan::pending(
        Report::new(format!("Alternative for {name} will be removed"), Dict::new()),
        move |host, report| {
            alternatives::change(host, &["--remove", &name, &path])?;
            report.changes = alternatives::current(&name)
                .map_or_else(|| dict! { "removed" => &path }, |now| dict! { "path" => now });
            report.say(format!("Alternative for {name} removed"));
            Ok(())
        },
    ))
}

/// Let the highest priority choose for `name`.
#[state]
fn auto(probe: &Probe, name: String) -> Result<Plan> {
    match alternatives::group(probe, &name)? {
        group if group.choices.is_empty() => {
            Err(CallError::blocked(format_args!("there are no alternatives for {name}")))
        }
        group if group.is_automatic => Ok(Plan::settled(format!("{name} already in auto mode"))),
        _ => Ok(Plan::pending(
            Report::new(format!("{name} will be put in auto mode"), Dict::new()),
            move |host, report| {
                alternatives::change(host, &["--auto", &name]).map(|said| report.change("result", said))
            },
        )),
    }
}

/// Choose `path` for `name`.
#[state]
fn set(probe: &Probe, name: String, path: String) -> Result<Plan> {
    if alternatives::current(&name).as_ref() == Some(&path) {
        return Ok(Plan::settled(format!("Alternative for {name} already set to {path}")));
    }
    if alternatives::group(probe, &name)?.priority(&path).is_none() {
        return Err(CallError::blocked(format_args!("Alternative {path} for {name} doesn't exist")));
    }
    let done = Report::new(format!("Alternative for {name} set to path {path}"), dict! { "path" => &path });
    Ok(step(format!("Alternative for {name} will be set to path {path}"), &["--set", &name, &path], done))
}
