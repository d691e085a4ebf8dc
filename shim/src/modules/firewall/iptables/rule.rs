//! Turns a state's arguments into the options of a rule, in the text and the order that Salt gives them. The order
//! of the matches is part of a rule, so with any other, iptables would not find the rules that Salt has added.

use brine_data::{Dict, Value};
use brine_wire::{CallError, Result};

use super::Chain;
use crate::Probe;
use crate::host::values;
use crate::modules::firewall::{check_no_connection_state, is_of_state, words};

/// These must follow the target that defines them.
const TARGET_OPTIONS: &str = "j jump add-set and-mark and-tos checksum-fill clamp-mss-to-pmtu clustermac ctevents \
    ctmask del-set ecn-tcp-remove exist expevents gateway hash-init hashmode helper label local-node log-ip-options \
    log-level log-prefix log-tcp-options log-tcp-sequence log-uid map-set mask mss new nfmask nflog-group nflog-prefix \
    nflog-range nflog-threshold nodst notrack on-ip on-port or-mark or-tos persistent queue-balance queue-bypass \
    queue-num random random-fully rateest-ewmalog rateest-interval rateest-name reject-with restore restore-mark \
    sack-perm save-mark selctx set-class set-dscp set-dscp-class set-mark set-mss set-tos set-xmark strip-options \
    timeout timestamp to to-destination to-ports to-source total-nodes tproxy-mark ttl-dec ttl-inc ttl-set type \
    ulog-cprange ulog-nlgroup ulog-prefix ulog-qthreshold wscale xor-mark xor-tos zone zone-orig zone-reply dst-pfx \
    hl-dec hl-inc hl-set hmark-dport-mask hmark-dst-prefix hmark-mod hmark-offset hmark-proto-mask hmark-rnd \
    hmark-spi-mask hmark-sport-mask hmark-src-prefix hmark-tuple led-always-blink led-delay led-trigger-id \
    queue-cpu-fanout src-pfx to-port addr and-mask delude honeypot or-mask prefix reset reuse set-mac shift static \
    tarpit tname ttl";

fn text_of(value: &Value) -> String {
    if value.is_none() { String::new() } else { value.to_string() }
}

fn without_negation(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('!').or(text.strip_prefix("not"))?;
    Some(rest.strip_prefix(char::is_whitespace).unwrap_or(rest))
}

/// A value that starts with `!` or `not` negates the option.
fn option(flag: &str, value: &str) -> String {
    if without_negation(value).is_none() {
        return if value.is_empty() { flag.into() } else { format!("{flag} {value}") };
    }
    let plain = Vec::from_iter(value.split(',').map(|part| without_negation(part).unwrap_or(part))).join(",");
    format!("! {flag} {plain}").trim_end().into()
}

struct Builder {
    arguments: Dict,
    parts: Vec<String>,
}

impl Builder {
    fn take(&mut self, key: &str, flag: &str) {
        if let Some(value) = self.arguments.remove(key) {
            self.parts.push(option(flag, &value.to_string()));
        }
    }

    /// Says whether the match was not yet named.
    fn load(&mut self, name: &str) -> bool {
        let part = format!("-m {name}");
        let is_new = !self.parts.contains(&part);
        self.parts.extend(is_new.then_some(part));
        is_new
    }

    fn take_matches(&mut self) {
        let Some(matches) = self.arguments.remove("match") else { return };
        let names: Vec<String> = match matches.as_list() {
            Some(names) => names.iter().map(Value::to_string).collect(),
            None => matches.to_string().split(',').map(String::from).collect(),
        };
        for name in names {
            self.parts.push(format!("-m {name}"));
            // `name` is the state's own.
            if matches!(name.trim(), "pknock" | "quota2" | "recent") {
                self.parts.extend(self.arguments.remove("name_").map(|name| format!("--name {name}")));
            }
        }
        self.take("proto", "--proto");
    }

    fn take_ports(&mut self, key: &str, has_protocol: bool) -> Result<()> {
        let Some(ports) = self.arguments.remove(key) else { return Ok(()) };
        if self.load("multiport") && !has_protocol {
            return Err(CallError::bad_argument(format_args!("{key} needs a protocol")));
        }
        let ports = Vec::from_iter(ports.as_items().iter().map(Value::to_string));
        let negation = if ports.iter().any(|port| without_negation(port).is_some()) { "!" } else { "" };
        let plain = Vec::from_iter(ports.iter().map(|port| without_negation(port).unwrap_or(port))).join(",");
        self.parts.push(option(&format!("--{key}"), &format!("{negation}{plain}")));
        Ok(())
    }

    fn take_target(&mut self) -> Vec<String> {
        let shown = |key| {
            Some(match text_of(&self.arguments.remove(key)?) {
                value if value.is_empty() => format!("--{key}"),
                value if value.contains(char::is_whitespace) => format!("--{key} \"{value}\""),
                value => format!("--{key} {value}"),
            })
        };
        TARGET_OPTIONS.split(' ').filter_map(shown).collect()
    }
}

pub fn build(arguments: &Dict) -> Result<String> {
    check_no_connection_state(arguments)?;
    let mut arguments: Dict = arguments.iter().filter(|(key, _)| !is_of_state(&key.to_string())).collect();
    let is_ipsec = arguments.get_str("match") == Some("policy");
    for (alias, key) in [("target", "jump"), ("proto", if is_ipsec { "proto" } else { "protocol" })] {
        if let Some(value) = arguments.remove(alias) {
            arguments.insert(key, value);
        }
    }
    let has_protocol = arguments.contains_key("protocol");

    let mut rule = Builder { arguments, parts: Vec::new() };
    rule.take("if", "-i");
    rule.take("of", "-o");
    rule.take("protocol", "-p");
    rule.take_matches();
    if let Some(sets) = rule.arguments.remove("match-set") {
        let shown = |set: &Value| format!("-m set {}", option("--match-set", &set.to_string()));
        rule.parts.extend(sets.as_items().iter().map(shown));
    }
    if rule.arguments.contains_key("connstate") {
        rule.load("state");
    }
    rule.take("connstate", "--state");
    rule.take("dport", "--dport");
    rule.take("sport", "--sport");
    rule.take_ports("dports", has_protocol)?;
    rule.take_ports("sports", has_protocol)?;
    if let Some(comment) = rule.arguments.remove("comment") {
        rule.load("comment");
        rule.parts.push(format!("--comment \"{comment}\""));
    }
    // With no value, it is the `--set` of the match `recent`.
    if rule.arguments.flag("set") {
        rule.take("set", "--match-set");
    }

    let target = rule.take_target();
    for (key, value) in &rule.arguments {
        let dashes = if key.to_string().len() == 1 { "-" } else { "--" };
        rule.parts.push(option(&format!("{dashes}{key}"), &text_of(value)));
    }
    rule.parts.extend(target);
    Ok(rule.parts.join(" "))
}

pub fn command_line(probe: &Probe, chain: &Chain, action: &str, position: &str, rule: &str) -> String {
    let program = chain.family.program();
    let program = probe.which(program).unwrap_or_else(|| program.into());
    let dashes = if action.len() == 1 { "-" } else { "--" };
    format!("{} --wait -t {} {dashes}{action} {} {position} {rule}", program.display(), chain.table, chain.name)
}

pub fn split(rule: &str) -> Result<Vec<String>> {
    let words = words(rule)?;
    if words.is_empty() {
        return Err(CallError::bad_argument("the rule is empty; give it a match or a target"));
    }
    // iptables would list it on two lines, which iptables-restore cannot read.
    words.iter().try_for_each(|word| values::one_line("a rule", word))?;
    Ok(words)
}

/// iptables makes one rule of each address in a list. Taken singly, only those that are missing are added.
pub fn for_each_address(rule: &[String]) -> Vec<Vec<String>> {
    const FLAGS: [&str; 6] = ["-s", "--source", "--src", "-d", "--destination", "--dst"];
    let is_list = |at: &usize| {
        FLAGS.contains(&rule[at - 1].as_str()) && rule[*at].contains(',') && (*at < 2 || rule[at - 2] != "!")
    };
    let Some(at) = (1..rule.len()).find(is_list) else { return vec![rule.to_vec()] };
    let with = |address: &str| for_each_address(&[&rule[..at], &[address.trim().into()], &rule[at + 1..]].concat());
    rule[at].split(',').flat_map(with).collect()
}
