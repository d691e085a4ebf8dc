//! Arithmetic on addresses, which needs no host.

use std::net::IpAddr;

use brine_data::Dict;
use brine_macros::function;
use brine_wire::{CallError, Result};
use ipnet::IpNet;

use crate::registry::module;

module!(Function "network": ip_in_subnet, calc_net, convert_cidr, is_private, is_loopback, reverse_ip);

pub(super) fn address(text: &str) -> Result<IpAddr> {
    text.parse().map_err(|_| CallError::bad_argument(format_args!("'{text}' is not an IP address")))
}

/// An address, alone or with a prefix length or a mask after a slash.
pub(super) fn network(text: &str) -> Result<IpNet> {
    let Some((ip, size)) = text.split_once('/') else { return address(text).map(IpNet::from) };
    let network = match size.parse() {
        Ok(length) => IpNet::new(address(ip)?, length),
        Err(_) => IpNet::with_netmask(address(ip)?, address(size)?),
    };
    network.map_err(|_| CallError::bad_argument(format_args!("'{text}' is not a network")))
}

/// The ranges that Python calls private.
const RESERVED: &str = "0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 \
    192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 \
    ::/127 100::/64 2001::/23 2001:db8::/32 fc00::/7 fe80::/10";

pub(super) fn is_reserved(address: IpAddr) -> bool {
    let mut ranges = RESERVED.split(' ').filter_map(|range| range.parse::<IpNet>().ok());
    ranges.any(|range| range.contains(&address.to_canonical()))
}

/// Whether an address lies in a network.
#[function(pure)]
fn ip_in_subnet(ip_addr: String, cidr: String) -> Result<bool> {
    Ok(network(&cidr)?.contains(&address(&ip_addr)?))
}

/// The network that an address with its prefix length or `netmask` lies in.
#[function(pure)]
fn calc_net(ip_addr: String, netmask: Option<String>) -> Result<String> {
    let text = match netmask {
        Some(mask) => format!("{ip_addr}/{mask}"),
        None => ip_addr,
    };
    Ok(network(&text)?.trunc().to_string())
}

/// A network's own address, its mask and its broadcast address.
#[function(pure)]
fn convert_cidr(cidr: String) -> Result<Dict> {
    let net = network(&cidr)?;
    let parts = [("network", net.network()), ("netmask", net.netmask()), ("broadcast", net.broadcast())];
    Ok(parts.into_iter().map(|(name, address)| (name, address.to_string())).collect())
}

/// Whether an address is in a private or reserved range.
#[function(pure)]
fn is_private(ip_addr: String) -> Result<bool> {
    address(&ip_addr).map(is_reserved)
}

/// Whether an address is a loopback one.
#[function(pure)]
fn is_loopback(ip_addr: String) -> Result<bool> {
    Ok(address(&ip_addr)?.is_loopback())
}

/// The name under which DNS keeps an address.
#[function(pure)]
fn reverse_ip(ip_addr: String) -> Result<String> {
    Ok(match address(&ip_addr)? {
        IpAddr::V4(ip) => {
            ip.octets().iter().rev().map(|octet| format!("{octet}.")).collect::<String>() + "in-addr.arpa"
        }
        IpAddr::V6(ip) => {
            hex::encode(ip.octets()).chars().rev().flat_map(|digit| [digit, '.']).collect::<String>() + "ip6.arpa"
        }
    })
}
