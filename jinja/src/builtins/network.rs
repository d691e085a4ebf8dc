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
    ("gen_mac", |mut call| {
        let [a, b, c] = [(); 3].map(|()| fastrand::u8(..));
        Ok(format!("{}:{a:02X}:{b:02X}:{c:02X}", call.subject()?.text()?).into())
    }),
    ("mac_str_to_bytes", |mut call| {
        let text = call.subject()?;
        let separator = text.str()?.chars().nth(2).filter(|_| text.len().is_ok_and(|length| length == 17));
        let bytes = hex::decode(text.str()?.replace(|c| Some(c) == separator, "")).ok();
        bytes
            .filter(|bytes| bytes.len() == 6)
            .map(|bytes| Obj::Bytes(bytes.into()))
            .ok_or_else(|| fault("not a MAC address"))
    }),
];

/// The addresses among the values that have all the properties in `options`, one IP version after the other.
fn matching(values: &[Obj], versions: &[u8], options: &Obj) -> Result<Vec<Address>> {
    let options = if options.truth()? { options.str()? } else { "" };
    let fits = |address: &Address| options.split(',').all(|option| address.is(option.trim()));
    let all: Vec<_> = values.iter().filter_map(Address::of).filter(fits).collect();
    Ok(versions
        .iter()
        .flat_map(|version| all.iter().filter(|address| address.version() == *version))
        .cloned()
        .collect())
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
    let versions = match version.as_int() {
        _ if !version.truth()? => BOTH,
        Some(4) => &[4],
        Some(6) => &[6],
        _ => &[],
    };
    let run = call.run()?;
    let found = matching(&candidates(&value), versions, &options)?;
    let mut details = found.iter().map(|address| run.charge(detail(address)?)).collect::<Result<Vec<_>>>()?;
    Ok(if matches!(value, Obj::Seq(_)) && !details.is_empty() { details.into() } else { details.pop().into() })
}

fn size(network: IpNet) -> Result<i128> {
    let size = 2i128.checked_pow((network.max_prefix_len() - network.prefix_len()).into());
    size.ok_or_else(|| fault("the size of the network needs more than 128 bits"))
}

fn hosts(address: &Address) -> Result {
    let size = usize::try_from(size(address.network)?).unwrap_or(usize::MAX);
    check_items(size)?;
    // The first address of an IPv6 network is that of its routers.
    let reserved = usize::from(address.version() == 6 && size > 2);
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
    let network = |value: &Obj| {
        let network = Address::of(value).map(|address| address.network).filter(|network| *network == network.trunc());
        network.ok_or_else(|| fault("expected networks such as 192.0.2.0/24, with no host bits set"))
    };
    let networks = networks.items()?.iter().map(network).collect::<Result<Vec<_>>>()?;
    let select = |addresses: &Obj| {
        let mut kept = Vec::new();
        for value in addresses.items()? {
            let ip = bare_address(&value)?;
            kept.extend(networks.iter().filter(|network| network.contains(&ip)).map(|_| value.clone()));
        }
        Ok(kept.into())
    };
    let Obj::Map(by_interface) = &values else { return select(&values) };
    let pairs = by_interface.pairs()?.into_iter().map(|(name, addresses)| Ok((name, select(&addresses)?)));
    Obj::dict(pairs.collect::<Result<Vec<_>>>()?)
}

fn bare_address(value: &Obj) -> Result<IpAddr> {
    let address = Address::of(value).filter(|address| !address.has_prefix);
    address.map(|address| address.network.addr()).ok_or_else(|| fault("a value is not an IP address"))
}
