//! Host names. A static executable cannot load the host's resolver, so this reads `/etc/hosts` and asks `getent`.

use std::net::IpAddr;
use std::path::Path;
use std::process::{Command, Stdio};

use brine_wire::{CallError, Context, Result};

use crate::host::config_files::write_config;
use crate::host::kernel;
use crate::{Host, text};

/// The kernel's limit for a host's name.
const LONGEST_NAME: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Any,
    V4,
    V6,
}

impl Family {
    pub fn has(self, address: &IpAddr) -> bool {
        self == Self::Any || (self == Self::V4) == address.is_ipv4()
    }
}

#[derive(Default)]
pub struct Resolved {
    pub canonical: String,
    pub addresses: Vec<IpAddr>,
}

pub fn hostname() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// May wait for DNS.
pub fn fqdn() -> String {
    resolve(&hostname(), Family::Any).map_or_else(hostname, |found| found.canonical)
}

/// What the resolver would answer without leaving the host, if `/etc/hosts` has the name and comes first.
pub fn resolve_locally(name: &str, family: Family) -> Option<Resolved> {
    let order = kernel::read("/etc/nsswitch.conf");
    let first = order.lines().find_map(|line| line.strip_prefix("hosts:")?.split_whitespace().next());
    if first.is_some_and(|source| source != "files") {
        return None;
    }
    in_hosts(&kernel::read("/etc/hosts"), name, family)
}

/// May wait for DNS.
pub fn resolve(name: &str, family: Family) -> Option<Resolved> {
    resolve_locally(name, family).or_else(|| ask_getent(name, family))
}

fn ask_getent(name: &str, family: Family) -> Option<Resolved> {
    let database = match family {
        Family::Any => "ahosts",
        Family::V4 => "ahostsv4",
        Family::V6 => "ahostsv6",
    };
    // The getent of Alpine has no `--`, so what would pass for an option is never asked.
    if name.starts_with('-') {
        return None;
    }

    let answer = Command::new("getent").args([database, name]).stdin(Stdio::null()).output().ok()?;
    let answer = String::from_utf8_lossy(&answer.stdout);
    let canonical = answer.lines().next()?.split_whitespace().last()?.into();
    let listed = answer.lines().filter_map(|line| line.split_whitespace().next()?.parse::<IpAddr>().ok());
    let mut addresses: Vec<_> = listed.filter(|address| family.has(&address.to_canonical())).collect();
    // getent lists an address once for each type of socket.
    addresses.dedup();
    Some(Resolved { canonical, addresses })
}

fn in_hosts(hosts: &str, name: &str, family: Family) -> Option<Resolved> {
    let mut found: Option<Resolved> = None;
    for line in hosts.lines() {
        let mut words = line.split('#').next().unwrap_or_default().split_whitespace();
        let Some(address) = words.next().and_then(|word| word.parse().ok()).filter(|ip| family.has(ip)) else {
            continue;
        };
        if words.clone().any(|alias| alias.eq_ignore_ascii_case(name)) {
            let canonical = words.next().unwrap_or(name).into();
            let known = &mut found.get_or_insert(Resolved { canonical, addresses: Vec::new() }).addresses;
            if !known.contains(&address) {
                known.push(address);
            }
        }
    }
    found
}

/// Renames the host, now and for the next boot.
pub fn rename(host: &Host, name: &str) -> Result<()> {
    if name.is_empty()
        || name.len() > LONGEST_NAME
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    {
        return Err(CallError::bad_argument(format_args!("'{name}' is not a host name")));
    }

    let old = hostname();
    write_config(host, Path::new("/etc/hostname"), &format!("{name}\n"))?;

    let hosts = Path::new("/etc/hosts");
    let renamed = |word: &str| {
        if word.trim_end() == old && old != "localhost" { word.replacen(&old, name, 1) } else { word.into() }
    };
    let content: String = text::read_or_empty(hosts)?.split_inclusive(char::is_whitespace).map(renamed).collect();
    write_config(host, hosts, &content)?;

    // This comes last, as a second try needs the old name to find it in the files.
    rustix::system::sethostname(name.as_bytes())
        .context(|| "the files have the new name, but the kernel refused it")?;
    host.reload_grains();
    Ok(())
}
