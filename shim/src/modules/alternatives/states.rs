//! The `alternatives` states.

use std::path::Path;

use brine_data::dict;
use brine_macros::state;
use brine_wire::{CallError, Result};

use super::{change, current, group};
use crate::plan::shapes::{remark, step};
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "alternatives": install, remove, auto, set);

/// A plan that runs the tool with `args`.
fn changing(forecast: String, args: &[&str], done: Report) -> Plan {
    let args: Vec<_> = args.iter().map(ToString::to_string).collect();
    step(remark(forecast), done, move |host| {
        change(host, &args.iter().map(String::as_str).collect::<Vec<_>>())?;
        Ok(())
    })
}

/// Offer `path` as a choice for `name`, which users call as `link`.
#[state]
fn install(probe: &Probe, name: String, link: String, path: String, priority: i64) -> Result<Plan> {
    if group(probe, &name)?.priority(&path) == Some(priority) && super::link(&name).as_ref() == Some(&link) {
        return Ok(Plan::settled(format!("Alternative {path} for {name} is already registered")));
    }
    let what = format!("for {name} to {path} with priority {priority}");
    let changes = dict! { "name" => &name, "link" => &link, "path" => &path, "priority" => priority };
    let done = Report::new(format!("Alternative for {name} set to path {path} with priority {priority}"), changes);
    let plan = changing(
        format!("Alternative will be set {what}"),
        &["--install", &link, &name, &path, &priority.to_string()],
        done,
    );
    Ok(if Path::new(&path).exists() { plan } else { plan.blocked(format!("{path} does not exist")) })
}

/// Withdraw `path` as a choice for `name`.
#[state]
fn remove(probe: &Probe, name: String, path: String) -> Result<Plan> {
    if group(probe, &name)?.priority(&path).is_none() {
        return Ok(Plan::settled(format!("Alternative {path} for {name} is not registered")));
    }
    Ok(Plan::pending(remark(format!("Alternative for {name} will be removed")), move |host, report| {
        change(host, &["--remove", &name, &path])?;
        report.changes = match current(&name) {
            Some(chosen) => dict! { "path" => chosen },
            None => dict! { "removed" => &path },
        };
        report.say(format!("Alternative for {name} removed"));
        Ok(())
    }))
}

/// Let the highest priority choose for `name`.
#[state]
fn auto(probe: &Probe, name: String) -> Result<Plan> {
    let group = group(probe, &name)?;
    if group.choices.is_empty() {
        return Err(CallError::blocked(format_args!("there are no alternatives for {name}")));
    }
    if group.is_automatic {
        return Ok(Plan::settled(format!("{name} already in auto mode")));
    }
    Ok(Plan::pending(remark(format!("{name} will be put in auto mode")), move |host, report| {
        let said = change(host, &["--auto", &name])?;
        report.change("result", said);
        Ok(())
    }))
}

/// Choose `path` for `name`.
#[state]
fn set(probe: &Probe, name: String, path: String) -> Result<Plan> {
    if current(&name).as_ref() == Some(&path) {
        return Ok(Plan::settled(format!("Alternative for {name} already set to {path}")));
    }
    if group(probe, &name)?.priority(&path).is_none() {
        return Err(CallError::blocked(format_args!("Alternative {path} for {name} doesn't exist")));
    }
    let done = Report::new(format!("Alternative for {name} set to path {path}"), dict! { "path" => &path });
    Ok(changing(format!("Alternative for {name} will be set to path {path}"), &["--set", &name, &path], done))
}
