//! The host's interfaces, routes and names.

pub mod names;
mod netlink;
mod rehearsal;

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

/// The table of interfaces in rtnetlink(7): its request, the offsets in `struct ifinfomsg`, and its attributes.
mod link {
    pub const FIXED_SIZE: usize = 16;
    pub const INDEX_OFFSET: usize = 4;
    pub const FLAGS_OFFSET: usize = 8;
    pub const FLAG_UP: u32 = 1;

    pub const GET: u16 = 18;
    pub const HARDWARE_ADDRESS: u16 = 1;
    pub const NAME: u16 = 3;
    pub const PARENT: u16 = 5;
    pub const PARENT_NAMESPACE: u16 = 37;
}

/// The same for the table of addresses, whose rows start with `struct ifaddrmsg`.
mod address {
    pub const FIXED_SIZE: usize = 8;
    pub const PREFIX_LENGTH_OFFSET: usize = 1;
    pub const FLAGS_OFFSET: usize = 2;
    pub const SCOPE_OFFSET: usize = 3;
    pub const INDEX_OFFSET: usize = 4;
    pub const FLAG_SECONDARY: u8 = 1;

    pub const GET: u16 = 22;
    pub const PEER: u16 = 1;
    pub const LOCAL: u16 = 2;
    pub const LABEL: u16 = 3;
    pub const BROADCAST: u16 = 4;
}

pub fn interfaces() -> Result<Vec<Interface>> {
    let table = |request, fixed| netlink::dump(request, fixed).context(|| "cannot list the network interfaces");
    let links = table(link::GET, link::FIXED_SIZE)?;
    let addresses = table(address::GET, address::FIXED_SIZE)?;
    Ok(links.iter().filter_map(|row| read_interface(row, &links, &addresses)).collect())
}

fn read_interface(row: &netlink::Row, links: &[netlink::Row], all_addresses: &[netlink::Row]) -> Option<Interface> {
    let name = row.text(link::NAME)?;
    let index = row.word(link::INDEX_OFFSET);
    let address_rows = all_addresses.iter().filter(|address| address.word(address::INDEX_OFFSET) == index);
    let mut addresses: Vec<_> = address_rows.filter_map(|address| read_address(address, &name)).collect();
    addresses.sort_by_key(|address| (address.secondary, address.net.addr().is_ipv6()));

    let octets = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(":");
    Some(Interface {
        name,
        up: row.word(link::FLAGS_OFFSET) & link::FLAG_UP != 0,
        hwaddr: row.attribute(link::HARDWARE_ADDRESS).map(octets),
        parent: parent_name(row, links),
        addresses,
    })
}

/// A parent in another namespace has only its index there, which is shown as `ip` shows it.
fn parent_name(row: &netlink::Row, links: &[netlink::Row]) -> Option<String> {
    let index = row.number(link::PARENT)?;
    if row.attribute(link::PARENT_NAMESPACE).is_none()
        && let Some(parent) = links.iter().find(|other| other.word(link::INDEX_OFFSET) == index)
        && let Some(name) = parent.text(link::NAME)
    {
        return Some(name);
    }
    Some(format!("if{index}"))
}

fn read_address(row: &netlink::Row, interface: &str) -> Option<Address> {
    let ip = |attribute| {
        let bytes = row.attribute(attribute)?;
        <[u8; 4]>::try_from(bytes).map(IpAddr::from).or(<[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()
    };
    let local = ip(address::LOCAL).or(ip(address::PEER))?;
    Some(Address {
        net: IpNet::new(local, row.byte(address::PREFIX_LENGTH_OFFSET)).ok()?,
        broadcast: ip(address::BROADCAST),
        label: row.text(address::LABEL).unwrap_or_else(|| interface.into()),
        scope: match row.byte(address::SCOPE_OFFSET) {
            200 => "site",
            253 => "link",
            254 => "host",
            _ => "global",
        },
        secondary: local.is_ipv4() && row.byte(address::FLAGS_OFFSET) & address::FLAG_SECONDARY != 0,
    })
}

/// Every address of these interfaces, in numeric order.
pub fn addresses<'a>(interfaces: impl IntoIterator<Item = &'a Interface>) -> BTreeSet<IpAddr> {
    interfaces.into_iter().flat_map(|interface| &interface.addresses).map(|address| address.net.addr()).collect()
}

pub fn routes() -> Vec<Route> {
    let v4 = |hex: &str| u32::from_str_radix(hex, 16).ok().map(|bits| IpAddr::from(Ipv4Addr::from(bits.to_ne_bytes())));
    let v6 = |hex: &str| u128::from_str_radix(hex, 16).ok().map(|bits| IpAddr::from(Ipv6Addr::from(bits)));
    // The number of columns tells a line of the IPv4 table from one of the IPv6 table.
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
