//! An IP address as Python's `ipaddress` reads, classifies and writes it.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use crate::object::Obj;

const PRIVATE: &str = "0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/29 192.0.0.170/31 \
    192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 \
    ::/127 100::/64 2001::/23 2001:db8::/32 fc00::/7 fe80::/10";
const RESERVED: &str = "240.0.0.0/4 ::/3 4000::/2 8000::/2 c000::/3 e000::/4 f000::/5 f800::/6 fe00::/9";

#[derive(Clone)]
pub struct Address {
    /// It keeps the host bits.
    pub network: IpNet,
    pub has_prefix: bool,
    /// The `eth0` of `fe80::1%eth0`.
    zone: Option<String>,
}

impl Address {
    pub fn of(value: &Obj) -> Option<Self> {
        let Some(number) = value.as_int() else { return Self::parse(value.as_str()?) };
        let number = u128::try_from(number).ok()?;
        let ip: IpAddr = u32::try_from(number).map_or(Ipv6Addr::from(number).into(), |v4| Ipv4Addr::from(v4).into());
        Some(Self { network: ip.into(), has_prefix: false, zone: None })
    }

    fn parse(text: &str) -> Option<Self> {
        let (host, prefix) = text.split_once('/').map_or((text, None), |(host, prefix)| (host, Some(prefix)));
        let (ip, zone) = match host.split_once('%') {
            Some((ip, zone)) if !zone.is_empty() => (IpAddr::V6(ip.parse().ok()?), Some(zone.to_owned())),
            _ => (host.parse().ok()?, None),
        };
        let network = match prefix {
            None => ip.into(),
            Some(bits) if bits.bytes().all(|byte| byte.is_ascii_digit()) => IpNet::new(ip, bits.parse().ok()?).ok()?,
            Some(_) if ip.is_ipv6() => return None,
            Some(mask) => {
                let mask: Ipv4Addr = mask.parse().ok()?;
                // Python takes a host mask, such as 0.0.0.255, as well as a netmask.
                [mask, !mask].into_iter().find_map(|mask| IpNet::with_netmask(ip, mask.into()).ok())?
            }
        };
        Some(Self { network, has_prefix: prefix.is_some(), zone })
    }

    pub fn version(&self) -> u8 {
        if self.network.addr().is_ipv4() { 4 } else { 6 }
    }

    pub fn with_prefix(&self) -> Self {
        Self { has_prefix: true, ..self.clone() }
    }

    /// As in Salt, every address has a property that is not known.
    pub fn is(&self, property: &str) -> bool {
        let ip = self.network.addr();
        match property {
            "private" => is_within(ip.to_canonical(), PRIVATE),
            "global" | "public" => !self.is("private"),
            "link-local" | "link_local" | "linklocal" | "ll" => is_within(ip, "169.254.0.0/16 fe80::/10"),
            "site-local" | "site_local" | "sl" => is_within(ip, "fec0::/10"),
            "loopback" | "lo" => ip.is_loopback(),
            "multicast" => ip.is_multicast(),
            "reserved" => is_within(ip, RESERVED),
            "unspecified" => ip.is_unspecified(),
            _ => true,
        }
    }
}

fn is_within(ip: IpAddr, networks: &str) -> bool {
    networks.split(' ').filter_map(|network| network.parse::<IpNet>().ok()).any(|network| network.contains(&ip))
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.network.addr() {
            // Rust would write the end of it as an IPv4 address.
            IpAddr::V6(ip) if ip.to_ipv4_mapped().is_some() => {
                let [.., high, low] = ip.segments();
                write!(f, "::ffff:{high:x}:{low:x}")?;
            }
            ip => write!(f, "{ip}")?,
        }
        if let Some(zone) = &self.zone {
            write!(f, "%{zone}")?;
        }
        if self.has_prefix { write!(f, "/{}", self.network.prefix_len()) } else { Ok(()) }
    }
}
