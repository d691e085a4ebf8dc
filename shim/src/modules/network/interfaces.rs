//! The host's interfaces, addresses, routes and name.

use std::collections::BTreeSet;

use brine_data::{Dict, Value, dict, glob};
use brine_macros::function;
use brine_wire::{Context, Result};
use ipnet::IpNet;

use super::addresses::{is_reserved, network as parse_network};
use crate::host::kernel;
use crate::host::network::names::{self, Family};
use crate::host::network::{self, Address, Interface};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "network": interfaces, interface, interface_ip, hw_addr, ip_addrs, ip_addrs6, subnets,
    subnets6, ip_networks, ip_networks6, in_subnet, routes, default_route, arp, get_hostname, get_fqdn,
    mod_hostname);

fn describe_address(address: &Address) -> Dict {
    let mut described = dict! { "address" => address.net.addr().to_string() };
    described.extend(match address.net {
        IpNet::V4(net) => dict! {
            "netmask" => net.netmask().to_string(),
            "broadcast" => address.broadcast.map(|broadcast| broadcast.to_string()),
            "label" => &address.label,
        },
        IpNet::V6(net) => dict! { "prefixlen" => net.prefix_len().to_string(), "scope" => address.scope },
    });
    if address.secondary {
        described.insert("type", "inet");
    }
    described
}

fn describe(interface: &Interface) -> Dict {
    let mut described =
        dict! { "up" => interface.up, "parent" => interface.parent.as_ref(), "hwaddr" => interface.hwaddr.as_ref() };
    described.retain(|_, value| !value.is_none());
    for address in &interface.addresses {
        let key = if address.secondary {
            "secondary"
        } else if address.net.addr().is_ipv4() {
            "inet"
        } else {
            "inet6"
        };
        if let Value::List(listed) = described.entry(key.into()).or_insert(Value::List(Vec::new())) {
            listed.push(describe_address(address).into());
        }
    }
    described
}

fn named(iface: &str) -> Result<Interface> {
    let all = network::interfaces()?;
    let names = all.iter().map(|interface| interface.name.clone()).collect::<Vec<_>>().join(", ");
    let found = all.into_iter().find(|interface| interface.name == iface);
    found.context(|| format!("there is no interface '{iface}', only {names}"))
}

/// The addresses, with their prefixes, of the interfaces that match one of the patterns, or of all.
fn selected(patterns: &[String], family: Family, with_loopback: bool) -> Result<BTreeSet<IpNet>> {
    let patterns: Vec<_> = patterns.iter().flat_map(|list| list.split(',')).map(str::trim).collect();
    let is_meant = |interface: &Interface| {
        patterns.is_empty() || patterns.iter().any(|pattern| glob::matches(pattern, &interface.name))
    };
    let interfaces = network::interfaces()?.into_iter().filter(is_meant);
    let all = interfaces.flat_map(|interface| interface.addresses).map(|address| address.net);
    Ok(all.filter(|net| family.has(&net.addr()) && (with_loopback || !net.addr().is_loopback())).collect())
}

fn listed_addresses(mut nets: BTreeSet<IpNet>, cidr: Option<String>) -> Result<Vec<String>> {
    if let Some(range) = cidr.as_deref().map(parse_network).transpose()? {
        nets.retain(|net| range.contains(&net.addr()));
    }
    Ok(nets.iter().map(IpNet::addr).collect::<BTreeSet<_>>().iter().map(ToString::to_string).collect())
}

fn listed_networks(nets: BTreeSet<IpNet>) -> Vec<String> {
    nets.iter().map(IpNet::trunc).collect::<BTreeSet<_>>().iter().map(ToString::to_string).collect()
}

/// Describe each interface.
#[function(always_in_mine, reads_only, read_ahead)]
fn interfaces(_probe: &Probe) -> Result<Dict> {
    Ok(network::interfaces()?.iter().map(|interface| (&interface.name, describe(interface))).collect())
}

/// Describe the IPv4 addresses of an interface.
#[function(reads_only, read_ahead)]
fn interface(_probe: &Probe, iface: String) -> Result<Value> {
    Ok(describe(&named(&iface)?).remove("inet").unwrap_or("".into()))
}

/// The first IPv4 address of an interface.
#[function(reads_only, read_ahead)]
fn interface_ip(_probe: &Probe, iface: String) -> Result<String> {
    let first = named(&iface)?.addresses.iter().map(|address| address.net.addr()).find(|address| address.is_ipv4());
    Ok(first.map(|address| address.to_string()).unwrap_or_default())
}

/// The hardware address of an interface.
#[function(reads_only, read_ahead, aliases(hwaddr))]
fn hw_addr(_probe: &Probe, iface: String) -> Result<String> {
    Ok(named(&iface)?.hwaddr.unwrap_or_default())
}

/// List the IPv4 addresses: all, or those of some interfaces, in `cidr`, or of the `type` public or private.
#[function(always_in_mine, reads_only, read_ahead, aliases(ipaddrs))]
fn ip_addrs(
    _probe: &Probe,
    interface: Vec<String>,
    #[default(false)] include_loopback: bool,
    cidr: Option<String>,
    #[name("type")] kind: Option<String>,
) -> Result<Vec<String>> {
    let mut nets = selected(&interface, Family::V4, include_loopback)?;
    match kind.as_deref() {
        Some("public") => nets.retain(|net| !is_reserved(net.addr())),
        Some("private") => nets.retain(|net| is_reserved(net.addr())),
        _ => {}
    }
    listed_addresses(nets, cidr)
}

/// List the IPv6 addresses: all, or those of some interfaces or in `cidr`.
#[function(always_in_mine, reads_only, read_ahead, aliases(ipaddrs6))]
fn ip_addrs6(
    _probe: &Probe,
    interface: Vec<String>,
    #[default(false)] include_loopback: bool,
    cidr: Option<String>,
) -> Result<Vec<String>> {
    listed_addresses(selected(&interface, Family::V6, include_loopback)?, cidr)
}

/// List the IPv4 networks that the host is on.
#[function(always_in_mine, reads_only, read_ahead)]
fn subnets(_probe: &Probe, interfaces: Vec<String>) -> Result<Vec<String>> {
    selected(&interfaces, Family::V4, false).map(listed_networks)
}

/// List the IPv6 networks that the host is on.
#[function(reads_only, read_ahead)]
fn subnets6(_probe: &Probe) -> Result<Vec<String>> {
    selected(&[], Family::V6, false).map(listed_networks)
}

/// List the IPv4 networks of all interfaces, or of some.
#[function(reads_only, read_ahead, lacks(verbose))]
fn ip_networks(
    _probe: &Probe,
    interface: Vec<String>,
    #[default(false)] include_loopback: bool,
) -> Result<Vec<String>> {
    selected(&interface, Family::V4, include_loopback).map(listed_networks)
}

/// List the IPv6 networks of all interfaces, or of some.
#[function(reads_only, read_ahead, lacks(verbose))]
fn ip_networks6(
    _probe: &Probe,
    interface: Vec<String>,
    #[default(false)] include_loopback: bool,
) -> Result<Vec<String>> {
    selected(&interface, Family::V6, include_loopback).map(listed_networks)
}

/// Whether the host has an address in a network.
#[function(reads_only, read_ahead)]
fn in_subnet(_probe: &Probe, cidr: String) -> Result<bool> {
    Ok(!listed_addresses(selected(&[], Family::Any, false)?, Some(cidr))?.is_empty())
}

/// Describe each route, or those of the `family` inet or inet6.
#[function(reads_only, read_ahead)]
fn routes(_probe: &Probe, family: Option<String>) -> Result<Vec<Dict>> {
    let describe = |route: network::Route| {
        let (kind, destination, netmask) = match route.destination {
            IpNet::V4(net) => ("inet", net.addr().to_string(), net.netmask().to_string()),
            IpNet::V6(net) => ("inet6", net.to_string(), String::new()),
        };
        let flags = if route.gateway.is_unspecified() { "U" } else { "UG" };
        let described = dict! {
            "addr_family" => kind, "destination" => destination, "netmask" => netmask,
            "gateway" => route.gateway.to_string(), "flags" => flags, "interface" => route.interface,
        };
        family.as_deref().is_none_or(|family| family == kind).then_some(described)
    };
    Ok(network::routes().into_iter().filter_map(describe).collect())
}

/// Describe the default routes.
#[function(reads_only, read_ahead)]
fn default_route(probe: &Probe, family: Option<String>) -> Result<Vec<Dict>> {
    let is_default =
        |route: &Dict| route.get_str("netmask") == Some("0.0.0.0") || route.get_str("destination") == Some("::/0");
    Ok(routes(probe, family)?.into_iter().filter(is_default).collect())
}

/// Map each neighbour's hardware address to its IPv4 address.
#[function(reads_only)]
fn arp(_probe: &Probe) -> Result<Dict> {
    let neighbour = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        // An entry with no flags has had no answer.
        [address, _, flags, hardware, ..] if flags != "0x0" => Some((hardware.to_owned(), address.to_owned())),
        _ => None,
    };
    Ok(kernel::read("/proc/net/arp").lines().skip(1).filter_map(neighbour).collect())
}

/// The host's name.
#[function(always_in_mine, reads_only, read_ahead)]
fn get_hostname(_probe: &Probe) -> Result<String> {
    Ok(names::hostname())
}

/// The host's full name.
#[function(always_in_mine, reads_only)]
fn get_fqdn(_probe: &Probe) -> Result<String> {
    Ok(names::fqdn())
}

/// Rename the host, now and in `/etc/hostname` and `/etc/hosts`.
#[function]
fn mod_hostname(host: &Host, hostname: String) -> Result<bool> {
    names::rename(host, &hostname)?;
    Ok(true)
}
