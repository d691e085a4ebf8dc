//! The kinds of item in a zone, and when two of them are the same although firewalld lists them in its own words.

use super::Scope;
use crate::modules::firewall::words;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    IcmpBlock,
    Masquerade,
    Port,
    ForwardPort,
    Service,
    RichRule,
    Protocol,
    Interface,
    Source,
    SourcePort,
}

impl Kind {
    /// What a zone allows comes before what sends traffic there.
    pub const ALL: [Self; 10] = [
        Self::IcmpBlock,
        Self::Masquerade,
        Self::Port,
        Self::SourcePort,
        Self::ForwardPort,
        Self::Service,
        Self::RichRule,
        Self::Protocol,
        Self::Interface,
        Self::Source,
    ];

    /// What follows `--add-`, and its field in a listing.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::IcmpBlock => ("icmp-block", "icmp-blocks"),
            Self::Masquerade => ("masquerade", "masquerade"),
            Self::Port => ("port", "ports"),
            Self::SourcePort => ("source-port", "source-ports"),
            Self::ForwardPort => ("forward-port", "forward-ports"),
            Self::Service => ("service", "services"),
            Self::RichRule => ("rich-rule", "rich rules"),
            Self::Protocol => ("protocol", "protocols"),
            Self::Interface => ("interface", "interfaces"),
            Self::Source => ("source", "sources"),
        }
    }

    pub fn option(self) -> &'static str {
        self.names().0
    }

    pub fn field(self) -> &'static str {
        self.names().1
    }

    /// Those of `items` that are not among `others`. A zone merges and splits ranges of ports, so there it is the ports
    /// that count.
    pub fn without(self, scope: &Scope, items: &[String], others: &[String]) -> Vec<String> {
        let mut known = Vec::from_iter(others.iter().map(|other| self.key(other)));
        let mut left = Vec::new();
        for item in items {
            let key = self.key(item);
            match ports(item).filter(|_| matches!(self, Self::Port | Self::SourcePort) && scope.noun == "zone") {
                Some(range) => left.extend(uncovered(item, range, &known)),
                None if known.contains(&key) => {}
                None => left.push(item.clone()),
            }
            known.push(key);
        }
        left
    }

    fn key(self, item: &str) -> String {
        match self {
            Self::RichRule => rich_rule_key(item),
            Self::Source => source(item),
            _ => item.into(),
        }
    }
}

/// A running zone takes a MAC address in small letters, and then cannot remove it.
pub fn source(item: &str) -> String {
    let is_mac = item.len() == 17 && item.split(':').all(|pair| pair.len() == 2);
    if is_mac { item.to_uppercase() } else { item.into() }
}

/// With its values in double quotes, as firewalld lists them.
pub fn quoted_rule(rule: &str) -> String {
    let quoted = |word: String| word.split_once('=').map(|(key, value)| format!("{key}=\"{value}\"")).unwrap_or(word);
    words(rule).map_or_else(|_| rule.into(), |words| Vec::from_iter(words.into_iter().map(quoted)).join(" "))
}

fn port_number(port: &str) -> Option<u32> {
    let by_name = || {
        let services = std::fs::read_to_string("/etc/services").ok()?;
        let mut entries = services.lines().map(|line| line.split('#').next().unwrap_or_default().split_whitespace());
        entries.find(|words| words.clone().any(|word| word == port))?.nth(1)?.split('/').next()?.parse().ok()
    };
    port.parse::<u16>().ok().or_else(by_name).map(u32::from)
}

/// The first port, the last, and the protocol.
fn ports(item: &str) -> Option<(u32, u32, &str)> {
    let (range, protocol) = item.split_once('/')?;
    let pair = || range.split_once('-').and_then(|(first, last)| port_number(first).zip(port_number(last)));
    let (first, last) = pair().or_else(|| port_number(range).map(|only| (only, only)))?;
    Some((first.min(last), first.max(last), protocol))
}

fn uncovered(item: &str, (first, last, protocol): (u32, u32, &str), others: &[String]) -> Vec<String> {
    let mut pieces = vec![(first, last)];
    for (from, to, _) in others.iter().filter_map(|other| ports(other)).filter(|other| other.2 == protocol) {
        let around = |(start, end): (u32, u32)| {
            [(start < from).then(|| (start, end.min(from - 1))), (end > to).then(|| (start.max(to + 1), end))]
        };
        pieces = pieces.into_iter().flat_map(around).flatten().collect();
    }
    let shown = |(start, end)| match end - start {
        _ if (start, end) == (first, last) => item.into(),
        0 => format!("{start}/{protocol}"),
        _ => format!("{start}-{end}/{protocol}"),
    };
    pieces.into_iter().map(shown).collect()
}

/// firewalld orders a rule's parts and quotes its values. So each word is tied to the part that it is of, and sorted.
fn rich_rule_key(rule: &str) -> String {
    let mut part = String::new();
    let mut tied = std::collections::BTreeSet::new();
    for word in words(rule).unwrap_or_else(|_| vec![rule.into()]) {
        match word.split_once('=') {
            Some(("priority", "0")) => false,
            Some(("family" | "priority", _)) => tied.insert(word),
            Some(("mac", address)) => tied.insert(format!("{part} mac={}", address.to_uppercase())),
            Some(_) => tied.insert(format!("{part} {word}")),
            None if word == "limit" || word.eq_ignore_ascii_case("not") => {
                tied.insert(format!("{part} {}", word.to_lowercase()))
            }
            None => {
                part.clone_from(&word);
                tied.insert(word)
            }
        };
    }
    Vec::from_iter(tied).join("\n")
}

/// The source port, the protocol, the destination port and its address, from `port=..:proto=..:toport=..:toaddr=..`.
pub fn forwarding(item: &str) -> brine_data::Dict {
    let values = item.splitn(4, ':').map(|pair| pair.split_once('=').map_or("", |(_, value)| value));
    ["Source port", "Protocol", "Destination port", "Destination address"].into_iter().zip(values).collect()
}

pub fn forward_port(port: &str, to_port: &str, protocol: &str, address: &str) -> String {
    format!("port={port}:proto={protocol}:toport={to_port}:toaddr={address}")
}

#[cfg(test)]
mod tests {
    use super::{Kind, Scope};

    fn without(kind: Kind, items: &[&str], others: &[&str]) -> Vec<String> {
        let owned = |texts: &[&str]| Vec::from_iter(texts.iter().map(ToString::to_string));
        kind.without(&Scope::new("zone", "z", true), &owned(items), &owned(others))
    }

    #[test]
    fn ranges_count_by_their_ports() {
        let left = without(Kind::Port, &["80-90/tcp", "85/udp", "82/tcp", "0/tcp"], &["81-85/tcp", "0/tcp"]);
        assert_eq!(left, ["80/tcp", "86-90/tcp", "85/udp"]);
    }

    #[test]
    fn a_rich_rule_is_the_same_in_any_order_but_not_with_its_addresses_swapped() {
        let listed = [r#"rule family="ipv4" source address="10.0.0.1" destination address="10.0.0.2" accept"#];
        let same = "rule destination address=10.0.0.2 source address='10.0.0.1' family=ipv4 accept";
        let swapped = "rule family=ipv4 source address=10.0.0.2 destination address=10.0.0.1 accept";
        assert_eq!(without(Kind::RichRule, &[same, swapped], &listed), [swapped]);
    }
}
