//! Addresses, gateways, name servers and the host's own names.

use std::net::IpAddr;

use brine_data::{Dict, Value, dict};

use super::{Collector, texts};
use crate::host::kernel;
use crate::host::network::names::{self, Family, Resolved};
use crate::host::network::{self, Interface};

pub fn collect(collector: &mut Collector) {
    let interfaces = network::interfaces().unwrap_or_default();
    let all = network::addresses(&interfaces);
    let hardware = interfaces.iter().filter_map(|interface| Some((&interface.name, interface.hwaddr.as_ref()?)));
    collector.add(dict! {
        "localhost" => names::hostname(),
        "ipv4" => texts(all.iter().filter(|address| address.is_ipv4())),
        "ipv6" => texts(all.iter().filter(|address| address.is_ipv6())),
        "ip_interfaces" => by_interface(&interfaces, Family::Any),
        "ip4_interfaces" => by_interface(&interfaces, Family::V4),
        "ip6_interfaces" => by_interface(&interfaces, Family::V6),
        "hwaddr_interfaces" => hardware.collect::<Dict>(),
        "dns" => resolver(),
        // salt-ssh makes no reverse lookups either.
        "fqdns" => Value::List(Vec::new()),
    });
    collector.add(gateways());
    host_names(collector);
}

fn by_interface(interfaces: &[Interface], family: Family) -> Dict {
    let listed = |interface: &Interface| {
        texts(interface.addresses.iter().map(|address| address.net.addr()).filter(|address| family.has(address)))
    };
    interfaces.iter().map(|interface| (&interface.name, listed(interface))).collect()
}

/// As in Salt, a gateway is an address, True for a default route without one, or False for no default route.
fn gateways() -> Dict {
    let routes = network::routes();
    let gateway = |family: Family| {
        let default_route =
            routes.iter().find(|route| route.destination.prefix_len() == 0 && family.has(&route.gateway));
        match default_route {
            Some(route) if route.gateway.is_unspecified() => Value::Bool(true),
            Some(route) => route.gateway.to_string().into(),
            None => Value::Bool(false),
        }
    };
    dict! { "ip_gw" => gateway(Family::Any).is_truthy(), "ip4_gw" => gateway(Family::V4), "ip6_gw" => gateway(Family::V6) }
}

fn resolver() -> Dict {
    // Under systemd-resolved, `/etc/resolv.conf` names only its stub.
    let upstream = "/run/systemd/resolve/resolv.conf";
    let text = kernel::read(if kernel::exists(upstream) { upstream } else { "/etc/resolv.conf" });
    // The words after the keyword, for each line that starts with it.
    let lines = |keyword: &'static str| {
        let words = text.lines().map(|line| line.split(['#', ';']).next().unwrap_or_default().split_whitespace());
        words.filter_map(move |mut words| (words.next()? == keyword).then_some(words))
    };
    let servers: Vec<IpAddr> = lines("nameserver").filter_map(|mut words| words.next()?.parse().ok()).collect();
    dict! {
        "nameservers" => texts(&servers),
        "ip4_nameservers" => texts(servers.iter().filter(|server| server.is_ipv4())),
        "ip6_nameservers" => texts(servers.iter().filter(|server| server.is_ipv6())),
        "sortlist" => texts(lines("sortlist").flatten()),
        "domain" => lines("domain").flatten().last().unwrap_or_default(),
        "search" => texts(lines("search").next_back().into_iter().flatten()),
        "options" => texts(lines("options").flatten()),
    }
}

/// What `/etc/hosts` settles is known at once.
fn host_names(collector: &mut Collector) {
    let parts = |fqdn: String| {
        let (host, domain) = fqdn.split_once('.').unwrap_or((&fqdn, ""));
        dict! { "host" => host, "domain" => domain, "fqdn" => &fqdn }
    };
    match names::resolve_locally(&names::hostname(), Family::Any) {
        Some(found) => collector.add(parts(found.canonical)),
        None => collector.add_slow(&["fqdn", "host", "domain"], || parts(names::fqdn())),
    }
    let fqdn = collector.grains.known.get_str("fqdn").unwrap_or_default().to_owned();
    for (grain, family) in [("fqdn_ip4", Family::V4), ("fqdn_ip6", Family::V6)] {
        let listed = |found: Resolved| dict! { grain => texts(found.addresses) };
        match names::resolve_locally(&fqdn, family) {
            Some(found) => collector.add(listed(found)),
            None => collector.add_slow(&[grain], || listed(names::resolve(&fqdn, family).unwrap_or_default())),
        }
    }
}
