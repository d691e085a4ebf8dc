//! The `hosts` functions.

use brine_data::{Dict, dict};
use brine_macros::function;
use brine_wire::Result;

use super::{Hosts, names_in};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "hosts": list_hosts, get_ip, get_alias, has_pair, add_host, set_host, rm_host, set_comment);

/// Return the names and the comment of each address, and the comment lines.
#[function(reads_only)]
fn list_hosts(probe: &Probe) -> Result<Dict> {
    let mut all = Dict::new();
    let mut comments = 0;
    for entry in Hosts::open(probe.controller())?.entries() {
        if entry.address.is_empty() {
            all.insert(format!("comment-{comments}"), vec![entry.comment]);
            comments += 1;
        } else {
            let mut about = dict! { "aliases" => entry.names };
            if let Some(comment) = entry.comment {
                about.insert("comment", comment);
            }
            all.insert(entry.address, about);
        }
    }
    Ok(all)
}

/// Return the first address of a name, or empty text.
#[function(reads_only)]
fn get_ip(probe: &Probe, host: String) -> Result<String> {
    let found = Hosts::open(probe.controller())?.entries().into_iter().find(|entry| entry.names.contains(&host));
    Ok(found.map(|entry| entry.address).unwrap_or_default())
}

/// Return the names of an address.
#[function(reads_only)]
fn get_alias(probe: &Probe, ip: String) -> Result<Vec<String>> {
    Ok(Hosts::open(probe.controller())?.entry(&ip).map(|entry| entry.names).unwrap_or_default())
}

/// Return whether an address has a name, or each of a list.
#[function(reads_only)]
fn has_pair(probe: &Probe, ip: String, alias: Vec<String>) -> Result<bool> {
    let hosts = Hosts::open(probe.controller())?;
    let names: Vec<_> = alias.join(" ").split_whitespace().map(String::from).collect();
    Ok(!names.is_empty() && hosts.lacking(&ip, &names).is_empty())
}

fn edit(host: &Host, change: impl FnOnce(&mut Hosts) -> Result<()>) -> Result<bool> {
    let mut hosts = Hosts::open(host.controller())?;
    change(&mut hosts)?;
    hosts.save(host)?;
    Ok(true)
}

/// Give an address one more name.
#[function]
fn add_host(host: &Host, ip: String, alias: String) -> Result<bool> {
    edit(host, |hosts| hosts.add(&ip, &names_in(&alias)?).map(drop))
}

/// Give an address exactly these names. With empty text, remove it.
#[function]
fn set_host(host: &Host, ip: String, alias: String, comment: Option<String>) -> Result<bool> {
    let names = if alias.trim().is_empty() { Vec::new() } else { names_in(&alias)? };
    edit(host, |hosts| hosts.set(&ip, names, comment.as_deref()))
}

/// Take a name from an address.
#[function]
fn rm_host(host: &Host, ip: String, alias: String) -> Result<bool> {
    edit(host, |hosts| {
        hosts.remove(&names_in(&alias)?, |address| address == ip);
        Ok(())
    })
}

/// Set the comment of an address, and return whether the file has that address.
#[function]
fn set_comment(host: &Host, ip: String, comment: String) -> Result<bool> {
    let mut hosts = Hosts::open(host.controller())?;
    if hosts.entry(&ip).is_none() {
        return Ok(false);
    }
    hosts.set_comment(&ip, &comment)?;
    hosts.save(host)?;
    Ok(true)
}
