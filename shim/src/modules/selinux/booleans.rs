//! The switches of the policy, each with a value now and one for the next boot.

use brine_data::{Dict, Value, dict};
use brine_macros::state;
use brine_wire::{CallError, Context, Result, fail};
use linkme::distributed_slice;

use super::{check_name, semanage};
use crate::host::kernel;
use crate::host::process::Command;
use crate::journal::reversal::{REVERSALS, Reversal, Timing};
use crate::plan::shapes::{remark, step};
use crate::registry::module;
use crate::{Host, Plan, Probe, Report};

module!(State "selinux", undoable: boolean);

#[distributed_slice(REVERSALS)]
static VALUE: Reversal = Reversal { name: "selinux.boolean", plan: restore, follows: None };

/// Salt's description of each, by name.
pub fn all(probe: &Probe) -> Result<Dict> {
    let said = probe.inspect(&semanage("boolean", "--list", &[]))?.checked()?.text();
    let boolean = |line: &str| {
        let (name, rest) = line.split_once('(')?;
        let (values, description) = rest.split_once(')')?;
        let (now, at_boot) = values.split_once(',')?;
        let facts = dict! { "State" => now.trim(), "Default" => at_boot.trim(), "Description" => description.trim() };
        Some((name.trim().to_owned(), facts))
    };
    Ok(said.lines().filter_map(boolean).collect())
}

/// The kernel answers at once, where `semanage` takes a second.
fn value_now(name: &str) -> Option<&'static str> {
    let values = kernel::read(format!("/sys/fs/selinux/booleans/{name}"));
    values.split_whitespace().next().map(|now| if now == "1" { "on" } else { "off" })
}

fn value_at_boot<'a>(all: &'a Dict, name: &str) -> Option<&'a str> {
    all.get_dict(name)?.get_str("Default")
}

fn on_or_off(name: &str, value: &Value) -> Result<&'static str> {
    check_name("the boolean's name", name)?;
    match value.to_string().to_lowercase().as_str() {
        "1" | "on" | "yes" | "true" => Ok("on"),
        "0" | "off" | "no" | "false" => Ok("off"),
        _ => fail!("{value} is not a valid value for the boolean {name}"),
    }
}

pub fn set(host: &Host, values: &Dict, persist: bool) -> Result<()> {
    let mut command = Command::new("setsebool").args(persist.then_some("-P"));
    for (name, value) in values {
        command = command.arg(format!("{name}={}", on_or_off(&name.to_string(), value)?));
    }
    host.run(&command)?.checked().map(drop)
}

fn restore(probe: &Probe, details: &Dict) -> Result<Plan> {
    let name = details.get_str("name").context(|| "the journal names no boolean")?;
    let (value, persist) = (details.get_str("value"), details.flag("persist"));
    let is_back = if persist { value_at_boot(&all(probe)?, name) == value } else { value_now(name) == value };
    if is_back {
        return Ok(Plan::settled(""));
    }
    let values = dict! { name => value };
    let forecast = Report::new(format!("The boolean {name} is set to be changed back"), values.clone());
    Ok(step(forecast, Report::new("", values.clone()), move |host| set(host, &values, persist)))
}

/// Turn the boolean `name` on or off; with `persist`, for later boots too.
///
/// `booleans` sets several at once: a mapping of names to values, or a list of names that get `value`.
#[state]
fn boolean(
    probe: &Probe,
    name: String,
    #[default(())] value: Value,
    booleans: Vec<Value>,
    #[default(false)] persist: bool,
) -> Result<Plan> {
    let mut wanted = if booleans.is_empty() {
        dict! { name => &value }
    } else {
        Dict::new()
    };
    for item in booleans {
        match item {
            Value::Dict(values) => wanted.extend(values),
            name => drop(wanted.insert(name, &value)),
        }
    }

    let stored = if persist { all(probe)? } else { Dict::new() };
    let (mut correct, mut offers) = (Vec::new(), Vec::new());
    let (mut due, mut changes) = (Dict::new(), Dict::new());
    for (name, value) in wanted.sorted() {
        let name = name.to_string();
        let new = on_or_off(&name, value)?;
        let now =
            value_now(&name).ok_or_else(|| CallError::blocked(format_args!("Boolean {name} is not available")))?;
        let at_boot = value_at_boot(&stored, &name);
        if now == new && (!persist || at_boot == Some(new)) {
            correct.push(name);
            continue;
        }
        // An undo goes backwards. Restoring the value at boot also sets the present one, and so must come first.
        for (old, persist) in [(Some(now), false), (at_boot, true)].into_iter().filter(|(old, _)| old.is_some()) {
            let subject = format!("the SELinux boolean {name}{}", if persist { " at boot" } else { "" });
            let details = dict! { "name" => &name, "value" => old, "persist" => persist };
            offers.push(VALUE.offer(subject, Timing::InOrder, details));
        }
        let change = match at_boot {
            Some(at_boot) => dict! { "old" => vec![now, at_boot], "new" => vec![new, new] },
            None => dict! { "old" => now, "new" => new },
        };
        changes.insert(&name, change);
        due.insert(name, new);
    }

    let mut done = remark("");
    if !correct.is_empty() {
        done.say(format!("The following booleans were in the correct state: {}", correct.join(", ")));
    }
    if due.is_empty() {
        return Ok(Plan::reporting(done));
    }
    let names = due.keys().map(Value::to_string).collect::<Vec<_>>().join(", ");
    done.changes = changes;
    let mut forecast = done.clone();
    forecast.say(format!("The following booleans would be changed: {names}"));
    done.say(format!("The following booleans have been changed: {names}"));
    Ok(step(forecast, done, move |host| {
        for offer in offers {
            host.offer(offer)?;
        }
        set(host, &due, persist)
    }))
}
