//! The `dig` functions: DNS records, through the host's `dig`.

use std::net::IpAddr;

use brine_macros::function;
use brine_wire::Result;

use crate::Probe;
use crate::host::process::Command;
use crate::registry::module;

module!(Function "dig" contends Nothing: check_ip, a, aaaa, ptr, cname, txt, ns, mx, spf);

/// How many lookups one SPF record may cause, by RFC 7208.
const SPF_LOOKUPS: usize = 10;

/// A server that does not answer is an error, so that it does not pass for a name without records.
fn records(probe: &Probe, question: [&str; 2], kind: &str, nameserver: &Option<String>) -> Result<Vec<String>> {
    let dig = Command::new("dig")
        .args(["+short", "-t", kind])
        .args(question)
        .args(nameserver.iter().map(|server| format!("@{server}")));
    Ok(probe.inspect(&dig)?.checked()?.text().lines().map(String::from).collect())
}

fn addresses(probe: &Probe, host: &str, kind: &str, nameserver: &Option<String>) -> Result<Vec<String>> {
    let mut records = records(probe, ["-q", host], kind, nameserver)?;
    // The names that an alias leads through are listed too.
    records.retain(|record| record.parse::<IpAddr>().is_ok());
    Ok(records)
}

/// Whether the text is an address, with or without a prefix length.
#[function(pure)]
fn check_ip(addr: String) -> Result<bool> {
    Ok(addr.parse::<IpAddr>().is_ok() || addr.parse::<ipnet::IpNet>().is_ok())
}

/// List a name's IPv4 addresses.
#[function(reads_only, name = "A", aliases(a))]
fn a(probe: &Probe, host: String, nameserver: Option<String>) -> Result<Vec<String>> {
    addresses(probe, &host, "A", &nameserver)
}

/// List a name's IPv6 addresses.
#[function(reads_only, name = "AAAA", aliases(aaaa))]
fn aaaa(probe: &Probe, host: String, nameserver: Option<String>) -> Result<Vec<String>> {
    addresses(probe, &host, "AAAA", &nameserver)
}

/// List the names of an address.
#[function(reads_only, name = "PTR", aliases(ptr))]
fn ptr(probe: &Probe, host: String, nameserver: Option<String>) -> Result<Vec<String>> {
    records(probe, ["-x", &host], "PTR", &nameserver)
}

/// The name that an alias stands for.
#[function(reads_only, name = "CNAME", aliases(cname))]
fn cname(probe: &Probe, host: String, nameserver: Option<String>) -> Result<String> {
    Ok(records(probe, ["-q", &host], "CNAME", &nameserver)?.join("\n"))
}

/// List a name's text records.
#[function(reads_only, name = "TXT", aliases(txt))]
fn txt(probe: &Probe, host: String, nameserver: Option<String>) -> Result<Vec<String>> {
    records(probe, ["-q", &host], "TXT", &nameserver)
}

/// List the addresses of a domain's name servers, or without `resolve`, their names.
#[function(reads_only, name = "NS", aliases(ns))]
fn ns(
    probe: &Probe,
    domain: String,
    #[default(true)] resolve: bool,
    nameserver: Option<String>,
) -> Result<Vec<String>> {
    let names = records(probe, ["-q", &domain], "NS", &nameserver)?;
    if !resolve {
        return Ok(names);
    }
    let mut all = Vec::new();
    for name in &names {
        all.extend(addresses(probe, name, "A", &nameserver)?);
    }
    Ok(all)
}

/// List a domain's mail servers as `[preference, name]`, or with `resolve`, `[preference, address]`.
#[function(reads_only, name = "MX", aliases(mx))]
fn mx(
    probe: &Probe,
    domain: String,
    #[default(false)] resolve: bool,
    nameserver: Option<String>,
) -> Result<Vec<Vec<String>>> {
    let mut servers = Vec::new();
    for record in records(probe, ["-q", &domain], "MX", &nameserver)? {
        let Some((preference, name)) = record.split_once(' ') else { continue };
        let address = if resolve { addresses(probe, name, "A", &nameserver)?.into_iter().next() } else { None };
        servers.push(vec![preference.into(), address.unwrap_or_else(|| name.into())]);
    }
    Ok(servers)
}

/// List the addresses and networks that a domain's SPF record allows.
#[function(reads_only, name = "SPF", aliases(spf), ignores(record))]
fn spf(probe: &Probe, domain: String, #[keyword] nameserver: Option<String>) -> Result<Vec<String>> {
    let mut allowed = Vec::new();
    let mut domains = vec![domain];
    for _ in 0..=SPF_LOOKUPS {
        let Some(domain) = domains.pop() else { break };
        let texts = records(probe, ["-q", &domain], "TXT", &nameserver)?;
        // dig prints a long record as several quoted pieces.
        let policy = texts
            .iter()
            .map(|text| text.replace("\" \"", "").replace('"', ""))
            .find(|text| text.starts_with("v=spf1 "));
        for term in policy.unwrap_or_default().split(' ') {
            match term.trim_start_matches(['+', '~']).split_once([':', '=']) {
                Some(("ip4" | "ip6", network)) => allowed.push(network.into()),
                Some(("include" | "redirect", other)) => domains.insert(0, other.into()),
                _ => {}
            }
        }
    }
    Ok(allowed)
}
