//! Filters on IP and MAC addresses.

use std::net::IpAddr;

use ipnet::IpNet;

use super::address::Address;
use crate::fault::{Result, fail, fault};
use crate::object::{Obj, check_items};
use crate::python::Table;
use crate::runtime::Call;

const BOTH: &[u8] = &[4, 6];

pub const FILTERS: Table = &[
    ("is_ip", |call| is_address(call, BOTH)),
    ("is_ipv4", |call| is_address(call, &[4])),
    ("is_ipv6", |call| is_address(call, &[6])),
    ("ipaddr", |call| pick(call, BOTH)),
    ("ipv4", |call| pick(call, &[4])),
    ("ipv6", |call| pick(call, &[6])),
    ("ip_host", |call| describe(call, |address| Ok(address.with_prefix().to_string().into()))),
    ("network_hosts", |call| describe(call, hosts)),
    ("network_size", |call| describe(call, |address| Ok(size(address.network)?.into()))),
    ("filter_by_networks", within_networks),
    ("ipwrap", |mut call| match call.subject()? {
        list if list.is_list_or_tuple() => Ok(list.items()?.iter().map(bracket).collect::<Result<Vec<_>>>()?.into()),
        one => bracket(&one),
    }),
    ("gen_mac", random_mac),
    ("mac_str_to_bytes", mac_bytes),
];

fn random_mac(mut call: Call<'_, '_, '_>) -> Result {
    let mut address = call.subject()?.text()?.to_string();
    for _ in 0..3 {
        address += &format!(":{:02X}", call.dice()?.u8(..));
    }
    Ok(address.into())
}

fn mac_bytes(mut call: Call<'_, '_, '_>) -> Result {
    let text = call.subject()?;
    let text = text.str()?;
    let has_separators = text.chars().count() == "00:00:00:00:00:00".len();
    let separator = if has_separators { text.chars().nth(2) } else { None };
    match hex::decode(text.replace(|c| Some(c) == separator, "")) {
        Ok(bytes) if bytes.len() == 6 => Ok(Obj::Bytes(bytes.into())),
        _ => fail!("not a MAC address"),
    }
}

/// The addresses among the values that have all the properties in `options`, one IP version after the other.
fn matching(values: &[Obj], versions: &[u8], options: &Obj) -> Result<Vec<Address>> {
    let options = if options.truth()? { options.str()? } else { "" };
    let fits = |address: &Address| options.split(',').all(|option| address.is(option.trim()));
    let all: Vec<_> = values.iter().filter_map(Address::of).filter(fits).collect();
    let mut found = Vec::new();
    for version in versions {
        found.extend(all.iter().filter(|address| address.version() == *version).cloned());
    }
    Ok(found)
}

fn is_address(mut call: Call<'_, '_, '_>, versions: &[u8]) -> Result {
    let [value, options] = call.bind(["ip_addr", "options?"])?;
    Ok((!matching(&[value], versions, &options)?.is_empty()).into())
}

fn candidates(value: &Obj) -> Vec<Obj> {
    match value {
        Obj::Seq(seq) => seq.items(),
        text if text.as_str().is_some() => vec![text.clone()],
        _ => Vec::new(),
    }
}

/// A list for a list, and one address or None otherwise.
fn pick(mut call: Call<'_, '_, '_>, versions: &[u8]) -> Result {
    let [value, options] = call.bind(["value", "options?"])?;
    let mut found = matching(&candidates(&value), versions, &options)?.into_iter().map(|a| Obj::from(a.to_string()));
    Ok(if matches!(value, Obj::Seq(_)) { found.collect::<Vec<_>>().into() } else { found.next().into() })
}

/// Unlike `pick`, it gives None for a list that holds no address.
fn describe(mut call: Call<'_, '_, '_>, detail: fn(&Address) -> Result) -> Result {
    let [value, options, version] = call.bind(["value", "options?", "version?"])?;
    let versions = versions_named(&version)?;
    let run = call.run()?;
    let found = matching(&candidates(&value), versions, &options)?;
    let mut details = found.iter().map(|address| run.charge(detail(address)?)).collect::<Result<Vec<_>>>()?;
    Ok(if matches!(value, Obj::Seq(_)) && !details.is_empty() { details.into() } else { details.pop().into() })
}

fn versions_named(version: &Obj) -> Result<&'static [u8]> {
    if !version.truth()? {
        return Ok(BOTH);
    }
    Ok(match version.as_int() {
        Some(4) => &[4],
        Some(6) => &[6],
        _ => &[],
    })
}

fn size(network: IpNet) -> Result<i128> {
    let size = 2i128.checked_pow((network.max_prefix_len() - network.prefix_len()).into());
    size.ok_or_else(|| fault("the size of the network needs more than 128 bits"))
}

fn hosts(address: &Address) -> Result {
    let size = usize::try_from(size(address.network)?).unwrap_or(usize::MAX);
    check_items(size)?;
    // The first address of an IPv6 network is that of its routers.
    let reserved = if address.version() == 6 && size > 2 { 1 } else { 0 };
    Ok(address.network.hosts().skip(reserved).map(|host| host.to_string().into()).collect::<Vec<Obj>>().into())
}

fn bracket(value: &Obj) -> Result {
    match Address::of(value).filter(|address| address.version() == 6) {
        Some(address) if address.has_prefix => fail!("an IPv6 network cannot be put in brackets"),
        Some(address) => Ok(format!("[{address}]").into()),
        None => Ok(value.clone()),
    }
}

fn within_networks(mut call: Call<'_, '_, '_>) -> Result {
    let [values, networks] = call.bind(["values", "networks"])?;
    if networks.is_none() {
        return Ok(values);
    }
    let networks = networks.items()?.iter().map(strict_network).collect::<Result<Vec<_>>>()?;
    let Obj::Map(by_interface) = &values else { return addresses_within(&values, &networks) };
    let mut kept = Vec::new();
    for (name, addresses) in by_interface.pairs()? {
        kept.push((name, addresses_within(&addresses, &networks)?));
    }
    Obj::dict(kept)
}

fn strict_network(value: &Obj) -> Result<IpNet> {
    let network = Address::of(value).map(|address| address.network).filter(|network| *network == network.trunc());
    network.ok_or_else(|| fault("expected networks such as 192.0.2.0/24, with no host bits set"))
}

/// An address comes once for each network that holds it.
fn addresses_within(addresses: &Obj, networks: &[IpNet]) -> Result {
    let mut kept = Vec::new();
    for value in addresses.items()? {
        let ip = bare_address(&value)?;
        for network in networks {
            if network.contains(&ip) {
                kept.push(value.clone());
            }
        }
    }
    Ok(kept.into())
}

fn bare_address(value: &Obj) -> Result<IpAddr> {
    let address = Address::of(value).filter(|address| !address.has_prefix);
    address.map(|address| address.network.addr()).ok_or_else(|| fault("a value is not an IP address"))
}
