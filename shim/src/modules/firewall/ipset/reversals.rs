//! How an undo takes back the members of a set, or the set itself.

use brine_data::{Dict, Value, dict};
use brine_wire::Result;
use linkme::distributed_slice;

use super::{Entry, Set, ipset, script};
use crate::journal::reversal::{REVERSALS, Reversal};
use crate::modules::firewall::{change, detail, detail_list, listing, offer, removing_if_unused, undoing};
use crate::{Host, Plan, Probe};

#[distributed_slice(REVERSALS)]
static MEMBERS: Reversal = Reversal { name: "ipset.members", plan: restore_members, follows: None };
#[distributed_slice(REVERSALS)]
static CREATION: Reversal = Reversal { name: "ipset.creation", plan: remove_set, follows: None };

/// `old` are the members that go or change. The set is made again too, if it is gone.
pub fn offer_members(host: &Host, set: &Set, new: &[&Entry], old: &[&Entry]) -> Result<()> {
    let lines = |entries: &[&Entry]| Value::from_iter(entries.iter().map(|entry| entry.line()));
    let details = dict! { "set" => &set.name, "creation" => &set.creation, "new" => lines(new), "old" => lines(old) };
    offer(host, &MEMBERS, details)
}

fn restore_members(probe: &Probe, details: &Dict) -> Result<Plan> {
    let name = detail(details, "set");
    let set = Set::read(probe, name)?;
    let found = |entry: &Entry| set.as_ref()?.member(&entry.member);
    let entries = |key| Vec::from_iter(detail_list(details, key).iter().map(|line| Entry::parse(line)));
    let (new, old) = (entries("new"), entries("old"));

    let mut lines = String::new();
    if set.is_none() && (new.is_empty() || !old.is_empty()) {
        lines.extend([detail(details, "creation"), "\n"]);
    }
    lines.extend(new.iter().filter_map(found).map(|entry| format!("del {name} {}\n", entry.member)));
    let is_back = |entry: &Entry| {
        found(entry)
            .is_some_and(|found| (found.comment(), found.is_exception()) == (entry.comment(), entry.is_exception()))
    };
    lines.extend(old.iter().filter(|entry| !is_back(entry)).map(|entry| format!("add {name} {}\n", entry.line())));
    if lines.is_empty() {
        return Ok(Plan::settled(""));
    }
    Ok(undoing(format!("ipset set {name}"), "restored", move |host| change(host, &script(&lines))))
}

pub fn offer_creation(host: &Host, name: &str) -> Result<()> {
    offer(host, &CREATION, dict! { "set" => name })
}

fn remove_set(probe: &Probe, details: &Dict) -> Result<Plan> {
    let Some(set) = Set::read(probe, detail(details, "set"))? else { return Ok(Plan::settled("")) };
    Ok(removing_if_unused(format!("ipset set {}", set.name), move |host| {
        let header = listing(host, &ipset(&["list", "-terse", &set.name]))?;
        if !set.members.is_empty() || !header.lines().any(|line| line == "References: 0") {
            return Ok(false);
        }
        change(host, &ipset(&["destroy", &set.name])).map(|()| true)
    }))
}
