//! Turns a state's arguments into the text of a rule, as Salt words it.

use brine_data::{Dict, Value, suggest};
use brine_wire::{CallError, Result};

use super::Family;
use crate::host::values;
use crate::modules::firewall::{check_no_connection_state, is_of_state};

/// Each argument with what it adds, in the order of the rule. `$` is its value, `IP` the family and `PROTO` the protocol.
const MATCHES: [(&str, &str); 15] = [
    ("if", "meta iifname $"),
    ("of", "meta oifname $"),
    ("connstate", "ct state { $ }"),
    ("icmp-type", "icmp type { $ }"),
    ("icmpv6-type", "icmpv6 type { $ }"),
    ("pkttype", "meta pkttype { $ }"),
    ("counter", "counter"),
    ("saddr", "IP saddr $"),
    ("source", "IP saddr $"),
    ("daddr", "IP daddr $"),
    ("destination", "IP daddr $"),
    ("dport", "PROTO dport { $ }"),
    ("sport", "PROTO sport { $ }"),
    ("dports", "PROTO dport { $ }"),
    ("sports", "PROTO sport { $ }"),
];
const ACTIONS: [(&str, &str); 8] = [
    ("target", "$"),
    ("jump", "$"),
    ("j", "$"),
    ("redirect-to", "redirect to $"),
    ("to-port", "redirect to $"),
    ("to-source", "$"),
    ("to-destination", "$"),
    ("reject-with", "reject with $"),
];
/// Salt leaves `match` and `comment` out of the rule, which they would not narrow.
const OTHERS: [&str; 3] = ["proto", "match", "comment"];

fn value_text(key: &str, value: &Value) -> String {
    let text = Vec::from_iter(value.as_items().iter().map(Value::to_string)).join(", ");
    match key {
        "dport" | "sport" => text.replace(':', "-"),
        "dports" | "sports" => {
            let mut ports = Vec::from_iter(text.split(',').map(str::trim));
            ports.sort_by_key(|port| std::cmp::Reverse(port.parse::<u16>().ok()));
            ports.join(", ").replace(':', "-")
        }
        "saddr" | "source" | "daddr" | "destination" if value.is_container() => format!("{{ {text} }}"),
        _ => text,
    }
}

/// An unknown argument is refused. Without it, the rule would match more than was meant.
pub fn build(family: &Family, arguments: &Dict) -> Result<String> {
    check_no_connection_state(arguments)?;
    let known = || MATCHES.iter().chain(&ACTIONS).map(|(key, _)| *key).chain(OTHERS);
    for key in arguments.keys().map(Value::to_string) {
        if !is_of_state(&key) && !known().any(|known| known == key) {
            let hint = suggest::hint(&key, known().map(String::from));
            return Err(CallError::bad_argument(format_args!("an nftables rule has no argument '{key}'{hint}")));
        }
    }

    let protocol = arguments.get("proto").map(Value::to_string).unwrap_or_default();
    let part = |(key, form): &(&str, &str)| {
        let value = arguments.get(*key).filter(|value| *key != "counter" || value.as_bool() != Some(false))?;
        let value = value_text(key, value);
        let ip = match family.name {
            "inet" | "bridge" | "netdev" if value.contains(':') => "ip6",
            "inet" | "bridge" | "netdev" => "ip",
            own => own,
        };
        Some(form.replace("IP", ip).replace("PROTO", &protocol).replace('$', &value))
    };
    let mut parts = Vec::from_iter(MATCHES.iter().filter_map(part));
    let names_protocol = |(key, form): &(&str, &str)| {
        arguments.contains_key(*key) && (form.starts_with("PROTO") || form.starts_with("icmp"))
    };
    if !protocol.is_empty() && !MATCHES.iter().any(names_protocol) {
        parts.insert(0, format!("meta l4proto {protocol}"));
    }
    parts.extend(ACTIONS.iter().filter_map(part));
    Ok(parts.join(" "))
}

/// As near to nft's own words as can be told without asking it: single spaces, and no braces around one element.
pub fn plainly(rule: &str) -> String {
    let mut words = Vec::new();
    for word in rule.split(' ').filter(|word| !word.is_empty()) {
        match words[..] {
            [.., "{", _] if word == "}" => drop(words.remove(words.len() - 2)),
            _ => words.push(word),
        }
    }
    words.join(" ")
}

/// What followed a line break or a semicolon would be a command of its own, which no undo knows of.
pub fn check(rule: &str) -> Result<()> {
    values::filled_line("the rule", rule)?;
    if rule.split('"').step_by(2).any(|unquoted| unquoted.contains(';')) {
        return Err(CallError::bad_argument("a rule cannot hold a semicolon outside quotes"));
    }
    Ok(())
}

/// The line that makes a base chain, or nothing for a regular one.
pub fn hook(table_type: Option<String>, hook: Option<String>, priority: Option<String>) -> Result<String> {
    let line = match (values::given(table_type), values::given(hook), values::given(priority)) {
        (None, None, None) => return Ok(String::new()),
        (Some(kind), Some(hook), Some(priority)) => format!("type {kind} hook {hook} priority {priority}"),
        _ => return Err(CallError::bad_argument("a base chain needs all of table_type, hook and priority")),
    };
    check(&line).map(|()| line)
}
