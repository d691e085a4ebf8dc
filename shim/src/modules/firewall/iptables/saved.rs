//! The format of `iptables-save`, and the file from which a host loads its rules at boot.

use std::path::PathBuf;

use brine_data::regex::Regex;
use brine_data::{Dict, Value, dict};
use brine_wire::{Args, Question, Result, fail};

use super::Family;
use crate::Probe;
use crate::host::process::Command;
use crate::modules::firewall::saving::SavedRules;
use crate::modules::firewall::{listing, words};
use crate::registry::{ASKED_AHEAD, AskedAhead};

const FILTERS: &str = "iptables.save_filters";
/// By `os_family` or `os`: the files for IPv4 and for IPv6.
const FILES: [(&str, &str, &str); 6] = [
    ("Debian", "/etc/iptables/rules.v4", "/etc/iptables/rules.v6"),
    ("RedHat", "/etc/sysconfig/iptables", "/etc/sysconfig/ip6tables"),
    ("Arch", "/etc/iptables/iptables.rules", "/etc/iptables/ip6tables.rules"),
    ("Void", "/etc/iptables/iptables.rules", "/etc/iptables/ip6tables.rules"),
    ("Gentoo", "/var/lib/iptables/rules-save", "/var/lib/ip6tables/rules-save"),
    ("Alpine", "/etc/iptables/rules-save", "/etc/iptables/rules6-save"),
];
/// The keys of `get_rules` that are not an option's own name.
const KEYS: [(&str, &str); 13] = [
    ("p", "protocol"),
    ("s", "source"),
    ("d", "destination"),
    ("j", "jump"),
    ("g", "goto"),
    ("i", "in-interface"),
    ("o", "out-interface"),
    ("f", "fragment"),
    ("m", "match"),
    ("sport", "source_port"),
    ("dport", "destination_port"),
    ("sports", "source-ports"),
    ("dports", "destination-ports"),
];

#[linkme::distributed_slice(ASKED_AHEAD)]
static ASKED: AskedAhead = AskedAhead {
    modules: "iptables",
    is_always_asked: false,
    questions: || vec![Question::Call { function: "config.option".into(), args: Args::positional([FILTERS]) }],
};

pub fn file(probe: &Probe, family: Family, named: Option<PathBuf>) -> Result<SavedRules> {
    let systems = [probe.grain("os_family"), probe.grain("os")];
    let usual = FILES.iter().find(|(system, ..)| systems.iter().any(|own| own == system));
    let usual = usual.map(|(_, v4, v6)| PathBuf::from(if family == Family::V6 { v6 } else { v4 }));
    let Some(path) = named.filter(|path| !path.as_os_str().is_empty()).or(usual) else {
        fail!("brine does not know where {} keeps its iptables rules; name the file", systems[1]);
    };
    Ok(match family {
        Family::V4 => SavedRules { path, dump: |probe| filtered(probe, Family::V4), essence },
        Family::V6 => SavedRules { path, dump: |probe| filtered(probe, Family::V6), essence },
    })
}

pub fn live(probe: &Probe, family: Family) -> Result<String> {
    listing(probe, &Command::new(format!("{}-save", family.program())))
}

/// Without the lines that the setting keeps out of the file, such as Docker's.
fn filtered(probe: &Probe, family: Family) -> Result<String> {
    let rules = live(probe, family)?;
    let mut lines: Vec<&str> = rules.split_inclusive('\n').collect();
    let patterns = probe.controller().call("config.option", Args::positional([FILTERS]))?.value;
    for pattern in patterns.as_items().iter().filter(|pattern| pattern.is_truthy()) {
        let pattern = Regex::new(&pattern.to_string())?;
        lines.retain(|line| !matches!(pattern.search(line), Ok(Some(_))));
    }
    Ok(lines.concat())
}

/// Leaves out comments, counters, the order of the tables, and the open built-in chains that a mere look can bring.
fn essence(saved: &str) -> Vec<String> {
    let mut tables = std::collections::BTreeMap::<&str, String>::new();
    let mut table = "";
    for line in saved.trim_start_matches('\u{feff}').lines().map(str::trim) {
        let line = if line.starts_with(':') { line.split(" [").next().unwrap_or(line) } else { line };
        if line.starts_with('*') {
            table = line;
        } else if line.starts_with(['-', '[']) || (line.starts_with(':') && !line.ends_with(" ACCEPT")) {
            tables.entry(table).or_insert_with(|| table.into()).extend(["\n", line]);
        }
    }
    tables.into_values().collect()
}

/// Maps each option of a rule to its values. A negated one starts with `!`.
fn options(words: &[String]) -> Dict {
    let mut found: Vec<(&str, Vec<&str>)> = Vec::new();
    let mut negation = None;
    for word in words {
        let is_text = matches!(found.last(), Some(("comment" | "log-prefix", values)) if values.is_empty());
        if word == "!" && !is_text {
            negation = Some("!");
        } else if word.starts_with('-') && !is_text {
            found.push((word.trim_start_matches('-'), Vec::from_iter(negation.take())));
        } else if let Some((_, values)) = found.last_mut() {
            values.push(word);
        }
    }
    let mut options = Dict::new();
    for (name, values) in found {
        let key = KEYS.iter().find(|(short, _)| *short == name).map_or(name, |(_, key)| key);
        push(&mut options, key, values.join(" ").into());
    }
    options
}

fn push(lists: &mut Dict, key: &str, item: Value) {
    if let Value::List(items) = lists.entry(key.into()).or_insert(Value::List(Vec::new())) {
        items.push(item);
    }
}

fn part<'a>(whole: &'a mut Dict, key: &str) -> Option<&'a mut Dict> {
    whole.entry(key.into()).or_insert(Dict::new().into()).as_dict_mut()
}

/// By table and chain, as `get_rules` returns them.
pub fn parse(saved: &str) -> Result<Dict> {
    let mut tables = Dict::new();
    let mut table = "";
    for line in saved.trim_start_matches('\u{feff}').lines().map(str::trim) {
        if let Some(name) = line.strip_prefix('*') {
            table = name;
            tables.insert(name, Dict::new());
        } else if let Some(declaration) = line.strip_prefix(':') {
            let mut fields = declaration.split_whitespace();
            let (name, policy) = (fields.next(), fields.next());
            let counters = fields.next().and_then(|both| both.trim_matches(['[', ']']).split_once(':'));
            let (packets, bytes) = counters.unwrap_or(("0", "0"));
            let chain = dict! {
                "policy" => policy,
                "packet count" => packets,
                "byte count" => bytes,
                "rules" => Value::List(Vec::new()),
                "rules_comment" => Dict::new(),
            };
            part(&mut tables, table).map(|chains| chains.insert(name, chain));
        } else if let Some(rule) = line.strip_prefix("-A ") {
            let words = words(rule)?;
            let Some((name, rest)) = words.split_first() else { continue };
            let Some(chain) = part(&mut tables, table).and_then(|chains| part(chains, name)) else { continue };
            let rule = options(rest);
            if let Some(comment) = rule.get("comment").and_then(|all| all.as_items().first()) {
                part(chain, "rules_comment").map(|by_comment| by_comment.insert(comment, rule.clone()));
            }
            push(chain, "rules", rule.into());
        }
    }
    Ok(tables)
}
