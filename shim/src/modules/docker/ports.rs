//! The forms of `ports` and `port_bindings`.

use std::ops::RangeInclusive;

use brine_data::{Dict, Value, dict};
use brine_wire::{Context, Result, fail};

use super::at;
use super::forms::{address, items};

fn range(text: &str) -> Result<RangeInclusive<u16>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.trim().parse().ok().zip(last.trim().parse().ok()).filter(|(first, last)| first <= last);
    // YAML reads a bare 2222:22 as a number in base 60.
    let (first, last) =
        range.context(|| format!("'{text}' is no port or range of ports; quote a pair such as '2222:22'"))?;
    Ok(first..=last)
}

/// Each port of text such as `80-82/udp`, as `80/udp`.
fn inside(text: &str) -> Result<Vec<String>> {
    let (ports, protocol) = text.split_once('/').unwrap_or((text, "tcp"));
    let protocol = protocol.trim().to_lowercase();
    if !matches!(protocol.as_str(), "tcp" | "udp" | "sctp") {
        fail!("the protocol of '{text}' must be tcp, udp or sctp");
    }
    Ok(range(ports)?.map(|port| format!("{port}/{protocol}")).collect())
}

pub fn exposed(value: &Value) -> Result<Value> {
    let mut all = Dict::new();
    for item in items(value) {
        // A pair is a port and its protocol.
        let text = Vec::from_iter(item.as_items().iter().map(Value::to_string)).join("/");
        all.extend(inside(&text)?.into_iter().map(|port| (port.into(), Dict::new().into())));
    }
    Ok(all.into())
}

/// Adds the bindings of one definition. An empty `outside` lets Docker choose the port.
fn bind(all: &mut Dict, ip: &str, outside: &str, ports: &str) -> Result<()> {
    let ip = ip.trim().trim_matches(['[', ']']);
    if !ip.is_empty() {
        address(&ip.into())?;
    }
    let inside = inside(ports)?;
    let outside: Vec<String> = match outside.trim() {
        "" => vec![String::new(); inside.len()],
        given => range(given)?.map(|port| port.to_string()).collect(),
    };
    if outside.len() != inside.len() {
        fail!("the host's range has another number of ports than '{ports}'");
    }
    for (inside, outside) in inside.into_iter().zip(outside) {
        if let Value::List(bindings) = all.entry(inside.into()).or_insert(Value::List(Vec::new())) {
            bindings.push(dict! { "HostIp" => ip, "HostPort" => outside }.into());
        }
    }
    Ok(())
}

/// `[[ip:]host:]container[/protocol]`, or a mapping from the container's port to the host's.
pub fn bindings(value: &Value) -> Result<Value> {
    let text = |value: &Value| if value.is_none() { String::new() } else { value.to_string() };
    let mut all = Dict::new();
    for item in items(value) {
        let Value::Dict(entries) = item else {
            let item = item.to_string();
            let (rest, ports) = item.rsplit_once(':').unwrap_or(("", &item));
            let (ip, outside) = rest.rsplit_once(':').unwrap_or(("", rest));
            bind(&mut all, ip, outside, ports)?;
            continue;
        };
        for (ports, targets) in entries {
            let is_one_address = targets.as_items().first().is_some_and(|first| address(first).is_ok());
            let is_several = targets.as_list().is_some() && !is_one_address;
            for target in if is_several { targets.as_items() } else { std::slice::from_ref(&targets) } {
                let (ip, outside) = match target.as_items() {
                    [Value::Dict(_)] => (text(at(target, "HostIp")), text(at(target, "HostPort"))),
                    [ip, port] => (text(ip), text(port)),
                    [ip] if address(ip).is_ok() => (text(ip), String::new()),
                    _ => (String::new(), text(target)),
                };
                bind(&mut all, &ip, &outside, &ports.to_string())?;
            }
        }
    }
    Ok(all.into())
}
