//! The `ipset` states.

use std::cell::LazyCell;
use std::net::IpAddr;

use brine_data::Dict;
use brine_macros::{Params, state};
use brine_wire::{CallError, Kwargs, Result, fail};

use super::{Entry, Family, Set, creation, ipset, reversals};
use crate::modules::firewall::{change, pending};
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "ipset", undoable: set_present, set_absent, present, absent, flush);

/// Make a set exist. Further arguments are options of `ipset create`, such as `timeout`, `range` and `comment`.
#[state]
fn set_present(
    probe: &Probe,
    name: String,
    set_type: String,
    #[default("ipv4")] family: Family,
    options: Kwargs,
) -> Result<Plan> {
    let command = creation(&name, &set_type, &family, &options.0)?;
    let status = |status: &str| format!("ipset set {name} {status} for {}", family.0);
    let Some(set) = Set::read(probe, &name)? else {
        return Ok(pending(&name.clone(), status("would be added"), status("created successfully"), move |host| {
            reversals::offer_creation(host, &name)?;
            change(host, &command)
        }));
    };
    for (key, wanted) in [(name.as_str(), set_type.as_str()), ("family", family.own_name())] {
        if let Some(found) = set.setting(key).filter(|found| *found != wanted) {
            fail!("the set {name} is {found} and not {wanted}, which cannot change; remove it with ipset.set_absent");
        }
    }
    Ok(Plan::settled(status("already exists")))
}

/// Remove a set. One that a rule uses stays whole, and the state fails.
#[state(loose)]
fn set_absent(probe: &Probe, name: String, #[default("ipv4")] family: Family) -> Result<Plan> {
    let Family(family) = family;
    let Some(set) = Set::read(probe, &name)? else {
        return Ok(Plan::settled(format!("ipset set {name} for {family} is already absent")));
    };
    let done = format!("ipset set {name} deleted successfully for family {family}");
    Ok(pending(&name, format!("ipset set {name} for {family} would be removed"), done, move |host| {
        reversals::offer_members(host, &set, &[], &Vec::from_iter(&set.members))?;
        change(host, &ipset(&["destroy", &set.name]))
    }))
}

#[derive(Params)]
struct Entries {
    name: String,
    entry: Vec<String>,
    #[default("ipv4")]
    family: Family,
    set_name: String,
}

impl Entries {
    fn with(&self, options: &Dict) -> Result<Vec<Entry>> {
        if self.entry.is_empty() {
            return Err(CallError::bad_argument("ipset entry must be specified"));
        }
        self.entry.iter().map(|line| Entry::new(line, options)).collect()
    }
}

/// Put one `entry` or a list of them into a set. Further arguments are options of `ipset add`, such as `comment`.
#[state]
fn present(probe: &Probe, #[flatten] wanted: Entries, options: Kwargs) -> Result<Plan> {
    let entries = wanted.with(&options.0)?;
    let Entries { name, family: Family(family), set_name, .. } = wanted;
    let set = Set::read_existing(probe, &set_name)?;
    let (mut due, mut forecast, mut done) = (Vec::new(), String::new(), String::new());
    for (entry, mut members) in entries.iter().zip(set.expand(probe, &entries)?) {
        members.retain(|member| !set.has(member));
        if members.is_empty() {
            let line = format!("entry for {} already in set {set_name} for {family}\n", entry.member);
            forecast += &line;
            done += &line;
        } else {
            forecast += &format!("entry {} would be added to set {set_name} for family {family}\n", entry.member);
            done += &format!("entry {} added to set {set_name} for family {family}\n", entry.line());
        }
        due.extend(members);
    }
    Ok(if due.is_empty() {
        Plan::settled(done)
    } else {
        pending(&name, forecast, done, move |host| set.add(host, &due))
    })
}

/// Take one `entry` or a list of them out of a set, whatever their options.
#[state]
fn absent(probe: &Probe, #[flatten] wanted: Entries, options: Kwargs) -> Result<Plan> {
    let entries = wanted.with(&options.0)?;
    let Entries { name, family: Family(family), set_name, .. } = wanted;
    let Some(set) = Set::read(probe, &set_name)? else {
        return Ok(Plan::settled(format!("ipset set {set_name} does not exist for {family}")));
    };
    let can_rehearse = LazyCell::new(|| probe.can_rehearse());
    let (mut due, mut forecast, mut done) = (Vec::new(), String::new(), String::new());
    for (entry, mut members) in entries.iter().zip(set.expand(probe, &entries)?) {
        members.retain(|entry| set.member(&entry.member).is_some());
        members.extend(set.within_range(entry, &members));
        let is_plain = entry.member.parse::<IpAddr>().is_ok_and(|address| address.to_string() == entry.member);
        if members.is_empty() && !is_plain && !set.members.is_empty() && !*can_rehearse {
            let member = &entry.member;
            fail!(
                "with no network namespace to try it in, brine cannot tell whether the set has {member} in other words"
            );
        }
        if members.is_empty() {
            let line = format!("ipset entry for {} not present in set {set_name} for {family}\n", entry.line());
            forecast += &line;
            done += &line;
        } else {
            forecast += &format!("ipset entry {} would be removed from set {set_name} for {family}\n", entry.member);
            done += &format!("ipset entry {} removed from set {set_name} for {family}\n", entry.line());
        }
        due.extend(members);
    }
    Ok(if due.is_empty() {
        Plan::settled(done)
    } else {
        pending(&name, forecast, done, move |host| set.remove(host, &due))
    })
}

/// Empty a set.
#[state(loose)]
fn flush(probe: &Probe, name: String, #[default("ipv4")] family: Family) -> Result<Plan> {
    let (set, Family(family)) = (Set::read_existing(probe, &name)?, family);
    if set.members.is_empty() {
        return Ok(Plan::settled(format!("ipset set {name} for {family} is already empty")));
    }
    let forecast = format!("ipset entries in set {name} for {family} would be flushed");
    Ok(pending(&name, forecast, format!("Flushed ipset entries from set {name} for {family}"), move |host| {
        reversals::offer_members(host, &set, &[], &Vec::from_iter(&set.members))?;
        change(host, &ipset(&["flush", &set.name]))
    }))
}
