//! The `ipset` functions. A set's name is unique across families, so only `new_set` has a use for `family`.

use std::net::IpAddr;

use brine_data::Dict;
use brine_macros::{Params, function};
use brine_wire::{Kwargs, Result};

use super::{Entry, Family, Set, creation, ipset};
use crate::modules::firewall::{self, change, check_name, listing};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "ipset": version, new_set, delete_set, rename_set, list_sets, check_set, add, delete, check, test, flush);

#[derive(Params)]
struct AnyFamily {
    #[name("family")]
    #[default("ipv4")]
    _family: Family,
}

fn on_sets(host: &Host, verb: &str, names: &[String]) -> Result<bool> {
    names.iter().try_for_each(|name| check_name("set", name))?;
    change(host, &ipset(&[verb]).args(names)).map(|()| true)
}

/// The set, and the members that an entry stands for.
fn members(probe: &Probe, name: &str, entry: &str, options: &Dict) -> Result<(Set, Vec<Entry>)> {
    let set = Set::read_existing(probe, name)?;
    let members = set.expand(probe, &[Entry::new(entry, options)?])?.concat();
    Ok((set, members))
}

fn matches(probe: &Probe, name: &str, member: &str) -> Result<bool> {
    let tested = probe.inspect(&ipset(&["test", name, member]))?;
    if tested.error_text().contains("is NOT in set") { Ok(false) } else { tested.checked().map(|_| true) }
}

/// The version of ipset.
#[function(reads_only)]
fn version(probe: &Probe) -> Result<String> {
    firewall::version(probe, "ipset")
}

/// Make a set. Further arguments are options of `ipset create`.
#[function]
fn new_set(
    host: &Host,
    name: String,
    set_type: String,
    #[default("ipv4")] family: Family,
    #[default(false)] comment: bool,
    mut options: Kwargs,
) -> Result<bool> {
    options.0.insert("comment", comment);
    change(host, &creation(&name, &set_type, &family, &options.0)?).map(|()| true)
}

/// Remove a set.
#[function]
fn delete_set(host: &Host, name: String, #[flatten] _any: AnyFamily) -> Result<bool> {
    on_sets(host, "destroy", &[name])
}

/// Rename a set.
#[function]
fn rename_set(
    host: &Host,
    name: String,
    #[name("new_set")] new_name: String,
    #[flatten] _any: AnyFamily,
) -> Result<bool> {
    on_sets(host, "rename", &[name, new_name])
}

/// The header of each set.
#[function(reads_only)]
fn list_sets(probe: &Probe, #[flatten] _any: AnyFamily) -> Result<Vec<Dict>> {
    let headers = listing(probe, &ipset(&["list", "-terse"]))?;
    let fields = |header: &str| header.lines().filter_map(|line| line.split_once(": ")).collect();
    Ok(headers.split("\n\n").filter(|header| !header.trim().is_empty()).map(fields).collect())
}

/// Whether a set exists.
#[function(reads_only)]
fn check_set(probe: &Probe, name: String, #[flatten] _any: AnyFamily) -> Result<bool> {
    Ok(Set::read(probe, &name)?.is_some())
}

/// Add an entry. Further arguments are options of `ipset add`.
#[function]
fn add(host: &Host, name: String, entry: String, #[flatten] _any: AnyFamily, options: Kwargs) -> Result<String> {
    let (set, members) = members(host, &name, &entry, &options.0)?;
    // Adding it again is how a timeout is renewed.
    if set.setting("timeout").is_none() && members.iter().all(|member| set.has(member)) {
        return Ok(format!("Warn: Entry {entry} already exists in set {name}"));
    }
    set.add(host, &members).map(|()| "Success".into())
}

/// Delete an entry.
#[function(loose)]
fn delete(host: &Host, name: String, entry: String, #[flatten] _any: AnyFamily) -> Result<&'static str> {
    on_sets(host, "del", &[name, entry]).map(|_| "Success")
}

/// Whether a set has an entry, or any of a list. An address also counts if a network in the set covers it.
#[function(reads_only)]
fn check(probe: &Probe, name: String, entry: Vec<String>, #[flatten] _any: AnyFamily) -> Result<bool> {
    for entry in entry {
        let (set, members) = members(probe, &name, &entry, &Dict::new())?;
        let is_address = entry.parse::<IpAddr>().is_ok();
        if members.iter().all(|member| set.has(member)) || (is_address && matches(probe, &name, &entry)?) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// What `ipset test` says of an entry.
#[function(reads_only, loose)]
fn test(probe: &Probe, name: String, entry: String, #[flatten] _any: AnyFamily) -> Result<bool> {
    check_name("set", &name)?;
    check_name("member", &entry)?;
    matches(probe, &name, &entry)
}

/// Empty a set, or with no name all sets.
#[function]
fn flush(host: &Host, name: Option<String>, #[flatten] _any: AnyFamily) -> Result<bool> {
    on_sets(host, "flush", name.as_slice())
}
