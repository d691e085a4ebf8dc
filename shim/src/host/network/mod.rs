//! The host's interfaces, routes and names.

pub mod names;
mod netlink;

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use brine_wire::{Context, Result};
use ipnet::IpNet;

use super::kernel;

pub struct Interface {
    pub name: String,
    pub up: bool,
    pub hwaddr: Option<String>,
    /// The interface that a VLAN or a veth sits on.
    pub parent: Option<String>,
    /// IPv4 first, and secondary addresses last.
    pub addresses: Vec<Address>,
}

pub struct Address {
    pub net: IpNet,
    pub broadcast: Option<IpAddr>,
    pub label: String,
    pub scope: &'static str,
    pub secondary: bool,
}

pub struct Route {
    pub destination: IpNet,
    /// Unspecified where the destination is on the link.
    pub gateway: IpAddr,
    pub interface: String,
}

mod link {
    pub const GET: u16 = 18;
    pub const HARDWARE_ADDRESS: u16 = 1;
    pub const NAME: u16 = 3;
    pub const PARENT: u16 = 5;
    pub const PARENT_NAMESPACE: u16 = 37;
}

mod address {
    pub const GET: u16 = 22;
    pub const PEER: u16 = 1;
    pub const LOCAL: u16 = 2;
    pub const LABEL: u16 = 3;
    pub const BROADCAST: u16 = 4;
}

pub fn interfaces() -> Result<Vec<Interface>> {
    let table = |request, fixed| netlink::dump(request, fixed).context(|| "cannot list the network interfaces");
    let (links, addresses) = (table(link::GET, 16)?, table(address::GET, 8)?);
    let interface = |row: &netlink::Row| {
        let (index, name) = (row.word(4), row.text(link::NAME)?);
        let own = addresses.iter().filter(|address| address.word(4) == index);
        let mut addresses: Vec<_> = own.filter_map(|address| read_address(address, &name)).collect();
        addresses.sort_by_key(|address| (address.secondary, address.net.addr().is_ipv6()));
        let parent = row.number(link::PARENT).map(|parent| {
            let local = links.iter().find(|other| other.word(4) == parent);
            let local = local.filter(|_| row.attribute(link::PARENT_NAMESPACE).is_none());
            local.and_then(|other| other.text(link::NAME)).unwrap_or_else(|| format!("if{parent}"))
        });
        let octets = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(":");
        let hwaddr = row.attribute(link::HARDWARE_ADDRESS).map(octets);
        Some(Interface { name, up: row.word(8) & 1 == 1, hwaddr, parent, addresses })
    };
    Ok(links.iter().filter_map(interface).collect())
}

fn read_address(row: &netlink::Row, interface: &str) -> Option<Address> {
    let ip = |attribute| {
        let bytes = row.attribute(attribute)?;
        <[u8; 4]>::try_from(bytes).map(IpAddr::from).or(<[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()
    };
    let own = ip(address::LOCAL).or(ip(address::PEER))?;
    Some(Address {
        net: IpNet::new(own, row.byte(1)).ok()?,
        broadcast: ip(address::BROADCAST),
        label: row.text(address::LABEL).unwrap_or_else(|| interface.into()),
        scope: match row.byte(3) {
            200 => "site",
            253 => "link",
            254 => "host",
            _ => "global",
        },
        secondary: own.is_ipv4() && row.byte(2) & 1 == 1,
    })
}

/// Every address of these interfaces, in numeric order.
pub fn addresses<'a>(interfaces: impl IntoIterator<Item = &'a Interface>) -> BTreeSet<IpAddr> {
    interfaces.into_iter().flat_map(|interface| &interface.addresses).map(|address| address.net.addr()).collect()
}

pub fn routes() -> Vec<Route> {
    let v4 = |hex: &str| u32::from_str_radix(hex, 16).ok().map(|bits| IpAddr::from(Ipv4Addr::from(bits.to_ne_bytes())));
    let v6 = |hex: &str| u128::from_str_radix(hex, 16).ok().map(|bits| IpAddr::from(Ipv6Addr::from(bits)));
    let route = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [interface, to, via, _, _, _, _, mask, _, _, _] => Some(Route {
            destination: IpNet::with_netmask(v4(to)?, v4(mask)?).ok()?,
            gateway: v4(via)?,
            interface: interface.into(),
        }),
        [to, length, _, _, via, _, _, _, _, interface] if interface != "lo" => Some(Route {
            destination: IpNet::new(v6(to)?, u8::from_str_radix(length, 16).ok()?).ok()?,
            gateway: v6(via)?,
            interface: interface.into(),
        }),
        _ => None,
    };
    let tables = [kernel::read("/proc/net/route"), kernel::read("/proc/net/ipv6_route")];
    tables.iter().flat_map(|table| table.lines()).filter_map(route).collect()
}
