//! The `ipset` states and functions.
//!
//! ipset stores an entry in its own way: `10.0.0.1/8` as `10.0.0.0/8`, and a range as several members. So entries are
//! first added to a like set in an empty network namespace, and the members that result are looked for in the live one.

mod functions;
mod reversals;
mod states;

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use brine_data::{Dict, Value};
use brine_wire::{CallError, FromArg, Result};

use super::{change, check_name, is_of_state, listing, words};
use crate::host::process::Command;
use crate::host::values;
use crate::{Host, Probe, text};

const CREATE_OPTIONS: [&str; 8] =
    ["range", "netmask", "markmask", "hashsize", "maxelem", "size", "timeout", "bucketsize"];
const CREATE_FLAGS: [&str; 4] = ["counters", "comment", "skbinfo", "forceadd"];
const ENTRY_OPTIONS: [&str; 7] = ["timeout", "packets", "bytes", "skbmark", "skbprio", "skbqueue", "comment"];

/// As the user wrote it.
struct Family(String);

impl FromArg for Family {
    fn from_arg(value: Value) -> Result<Self, String> {
        let name = value.as_str().filter(|name| matches!(*name, "ipv4" | "ip4" | "ipv6" | "ip6"));
        Ok(Self(name.ok_or("ipv4 or ipv6")?.into()))
    }
}

impl Family {
    fn own_name(&self) -> &'static str {
        if self.0.ends_with('6') { "inet6" } else { "inet" }
    }
}

fn ipset(args: &[&str]) -> Command {
    Command::new("ipset").args(args)
}

fn script(lines: &str) -> Command {
    ipset(&["-exist", "restore"]).stdin(text::encode(lines))
}

fn refuse_unknown(options: &Dict, known: &[&[&str]]) -> Result<()> {
    let mut keys = options.keys().map(Value::to_string);
    match keys.find(|key| !is_of_state(key) && !known.concat().contains(&key.as_str())) {
        Some(key) => Err(CallError::bad_argument(format_args!("ipset has no option '{key}' here"))),
        None => Ok(()),
    }
}

fn creation(name: &str, kind: &str, family: &Family, options: &Dict) -> Result<Command> {
    check_name("set", name)?;
    check_name("type of set", kind)?;
    refuse_unknown(options, &[&CREATE_OPTIONS, &CREATE_FLAGS])?;
    let mut command = ipset(&["create", name, kind]);
    if kind.starts_with("hash:") && kind != "hash:mac" {
        command = command.args(["family", family.own_name()]);
    }
    for key in CREATE_OPTIONS {
        if let Some(value) = options.get(key) {
            command = command.args([key, &value.to_string()]);
        }
    }
    let is_on = |key: &&str| options.get(*key).is_some_and(|value| value.as_bool() != Some(false));
    Ok(command.args(CREATE_FLAGS.into_iter().filter(is_on)))
}

/// A member or an entry, such as `10.0.0.0/8`, with what follows it, such as `timeout 5 comment "a b"`.
#[derive(Clone)]
struct Entry {
    member: String,
    options: String,
}

impl Entry {
    fn parse(line: &str) -> Self {
        let (member, options) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        Self { member: member.into(), options: options.trim().into() }
    }

    /// The entry's own options win over those that are given for all.
    fn new(line: &str, common: &Dict) -> Result<Self> {
        values::filled_line("an entry", line)?;
        refuse_unknown(common, &[&ENTRY_OPTIONS, &["nomatch"]])?;
        let mut entry = Self::parse(line);
        check_name("member", &entry.member)?;
        let own = words(&entry.options)?;
        for key in ENTRY_OPTIONS.into_iter().filter(|key| !own.iter().any(|word| word == key)) {
            let Some(value) = common.get(key).map(Value::to_string) else { continue };
            values::one_line(key, &value)?;
            if value.contains('"') {
                return Err(CallError::bad_argument(format_args!("ipset takes no quote in a {key}")));
            }
            entry.options += &if key == "comment" { format!(" {key} \"{value}\"") } else { format!(" {key} {value}") };
        }
        if common.flag("nomatch") && !entry.is_exception() {
            entry.options.insert_str(0, "nomatch ");
        }
        Ok(Self::parse(&entry.line()))
    }

    fn line(&self) -> String {
        format!("{} {}", self.member, self.options).trim_end().into()
    }

    fn comment(&self) -> Option<&str> {
        let rest = self.options.split_once("comment ")?.1;
        rest.strip_prefix('"').map_or(rest.split(' ').next(), |quoted| quoted.split('"').next())
    }

    fn is_exception(&self) -> bool {
        self.options.split('"').step_by(2).any(|unquoted| unquoted.split(' ').any(|word| word == "nomatch"))
    }
}

/// The members of a set, in its order.
fn members_in(saved: &str) -> Vec<Entry> {
    saved.lines().filter_map(|line| Some(Entry::parse(line.strip_prefix("add ")?.split_once(' ')?.1))).collect()
}

struct Set {
    name: String,
    /// The `create` line of `ipset save`.
    creation: String,
    members: Vec<Entry>,
    /// Where each is in `members`.
    index: BTreeMap<String, usize>,
}

impl Set {
    fn read(probe: &Probe, name: &str) -> Result<Option<Self>> {
        check_name("set", name)?;
        if !listing(probe, &ipset(&["list", "-name"]))?.lines().any(|known| known == name) {
            return Ok(None);
        }
        let saved = listing(probe, &ipset(&["save", name]))?;
        let members = members_in(&saved);
        let mut index = BTreeMap::new();
        index.extend(members.iter().map(|entry| entry.member.clone()).zip(0..));
        Ok(Some(Self { name: name.into(), creation: saved.lines().next().unwrap_or_default().into(), members, index }))
    }

    fn read_existing(probe: &Probe, name: &str) -> Result<Self> {
        Self::read(probe, name)?.ok_or_else(|| CallError::blocked(format_args!("the ipset set {name} does not exist")))
    }

    /// The word after `key` in its `create` line. That after its name is its type.
    fn setting(&self, key: &str) -> Option<&str> {
        self.creation.split(' ').skip(1).skip_while(|word| *word != key).nth(1)
    }

    fn member(&self, member: &str) -> Option<&Entry> {
        self.members.get(*self.index.get(member)?)
    }

    /// Timeouts and counters run by themselves, and so do not count.
    fn has(&self, wanted: &Entry) -> bool {
        self.member(&wanted.member).is_some_and(|found| {
            found.is_exception() == wanted.is_exception()
                && (wanted.comment().is_none() || wanted.comment() == found.comment())
        })
    }

    /// For each entry, the members that it stands for, with its options.
    fn expand(&self, probe: &Probe, entries: &[Entry]) -> Result<Vec<Vec<Entry>>> {
        let is_list = self.setting(&self.name) == Some("list:set");
        let is_known = |entry: &Entry| is_list || self.member(&entry.member).is_some();
        let trial = |entry: &Entry| format!("flush {0}\nadd {0} {1}\nsave {0}\n", self.name, entry.member);
        let trials = String::from_iter(entries.iter().filter(|entry| !is_known(entry)).map(trial));
        let mut saved = String::new();
        if !trials.is_empty() {
            match probe.rehearse(&[script(&format!("{}\n{trials}", self.creation))]) {
                Ok(rehearsed) => saved = rehearsed.text(),
                Err(error) if error.message.contains("namespace") => {}
                Err(error) => return Err(error.within("an entry is no address, or does not suit the set")),
            }
        }
        let mut answers = saved.split("create ").skip(1).map(members_in);
        let expanded = |entry: &Entry| match if is_known(entry) { None } else { answers.next() } {
            Some(members) => members.into_iter().map(|found| Entry { member: found.member, ..entry.clone() }).collect(),
            None => vec![entry.clone()],
        };
        Ok(entries.iter().map(expanded).collect())
    }

    /// The networks that lie within a range of addresses, other than those that are `known`. They need not be the ones
    /// that ipset would make of the range.
    fn within_range(&self, range: &Entry, known: &[Entry]) -> Vec<Entry> {
        let number = |address: &str| address.parse::<Ipv4Addr>().ok().map(u32::from);
        let bounds = range.member.split_once('-').and_then(|(first, last)| Some(number(first)?..=number(last)?));
        let Some(bounds) = bounds else { return Vec::new() };
        let is_within = |member: &str| {
            let (address, bits) = member.split_once('/').unwrap_or((member, "32"));
            let first = number(address)?;
            let last = first | u32::MAX.checked_shr(bits.parse().ok()?).unwrap_or(0);
            Some(bounds.contains(&first) && bounds.contains(&last))
        };
        let is_new = |found: &&Entry| known.iter().all(|other| other.member != found.member);
        self.members.iter().filter(|found| is_within(&found.member) == Some(true)).filter(is_new).cloned().collect()
    }

    fn add(&self, host: &Host, members: &[Entry]) -> Result<()> {
        let (replaced, new): (Vec<_>, Vec<_>) = members.iter().partition(|entry| self.member(&entry.member).is_some());
        let replaced = Vec::from_iter(replaced.into_iter().filter_map(|entry| self.member(&entry.member)));
        reversals::offer_members(host, self, &new, &replaced)?;
        let lines = members.iter().map(|entry| format!("add {} {}\n", self.name, entry.line()));
        change(host, &script(&String::from_iter(lines)))?;
        let now = Self::read_existing(host, &self.name)?;
        match members.iter().find(|entry| now.member(&entry.member).is_none()) {
            // Only where the entries could not be rehearsed.
            Some(entry) => {
                let strays = Vec::from_iter(now.members.iter().filter(|found| self.member(&found.member).is_none()));
                reversals::offer_members(host, self, &strays, &[])?;
                Err(CallError::failed(format_args!("ipset lists {} otherwise; write it as ipset does", entry.member)))
            }
            None => Ok(()),
        }
    }

    fn remove(&self, host: &Host, members: &[Entry]) -> Result<()> {
        let removed = Vec::from_iter(members.iter().filter_map(|entry| self.member(&entry.member)));
        reversals::offer_members(host, self, &[], &removed)?;
        let lines = removed.iter().map(|entry| format!("del {} {}\n", self.name, entry.member));
        change(host, &script(&String::from_iter(lines)))
    }
}
