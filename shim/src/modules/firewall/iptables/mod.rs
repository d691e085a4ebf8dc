//! The `iptables` states and functions, for IPv4 and IPv6 and either back end. iptables itself compares the rules.

mod functions;
mod reversals;
mod rule;
mod saved;
mod states;

use brine_data::{Dict, Value, dict};
use brine_wire::{CallError, Context, FromArg, Result};

use super::{change, check_name, detail, listing};
use crate::host::process::Command;
use crate::{Host, Probe, text};

#[derive(Clone, Copy, PartialEq)]
enum Family {
    V4,
    V6,
}

impl FromArg for Family {
    fn from_arg(value: Value) -> Result<Self, String> {
        match value.as_str() {
            Some("ipv4") => Ok(Self::V4),
            Some("ipv6") => Ok(Self::V6),
            _ => Err("ipv4 or ipv6".into()),
        }
    }
}

impl Family {
    fn name(self) -> &'static str {
        if self == Self::V6 { "ipv6" } else { "ipv4" }
    }

    fn program(self) -> &'static str {
        if self == Self::V6 { "ip6tables" } else { "iptables" }
    }
}

/// What a chain holds.
struct Contents {
    name: String,
    /// Only a built-in chain has one.
    policy: Option<String>,
    /// As `iptables -S` prints them, after the chain's name.
    rules: Vec<String>,
}

/// A chain, which need not exist. With no name it stands for all of its table.
#[derive(Clone)]
struct Chain {
    family: Family,
    table: String,
    name: String,
}

impl Chain {
    fn new(family: Family, table: &str, name: &str) -> Result<Self> {
        check_name("chain", name)?;
        Self::or_all(family, table, name)
    }

    fn or_all(family: Family, table: &str, name: &str) -> Result<Self> {
        check_name("table", table)?;
        Ok(Self { family, table: table.into(), name: name.into() })
    }

    fn from_details(details: &Dict) -> Result<Self> {
        let family = if detail(details, "family") == "ipv6" { Family::V6 } else { Family::V4 };
        Self::new(family, detail(details, "table"), detail(details, "chain"))
    }

    fn details(&self, mut more: Dict) -> Dict {
        more.extend(dict! { "family" => self.family.name(), "table" => &self.table, "chain" => &self.name });
        more
    }

    fn title(&self) -> String {
        format!("{} chain {} of {}", self.family.program(), self.name, self.table)
    }

    fn tool(&self) -> Command {
        Command::new(self.family.program()).args(["--wait", "-t", &self.table])
    }

    fn run(&self, host: &Host, action: &str, rest: &[String]) -> Result<()> {
        let name = Some(&self.name).filter(|name| !name.is_empty());
        change(host, &self.tool().arg(action).args(name).args(rest))
    }

    /// Carries out all of the lines, or none.
    fn transact(&self, host: &Host, lines: &str) -> Result<()> {
        let restore = Command::new(format!("{}-restore", self.family.program())).args(["--wait", "--noflush"]);
        change(host, &restore.stdin(text::encode(&format!("*{}\n{lines}COMMIT\n", self.table))))
    }

    /// The whole table is listed, as the back ends have no common way to say that a chain is missing.
    fn read_table(&self, probe: &Probe) -> Result<Vec<Contents>> {
        let mut chains: Vec<Contents> = Vec::new();
        for line in listing(probe, &self.tool().arg("-S"))?.lines() {
            let mut parts = line.splitn(3, ' ');
            match (parts.next(), parts.next(), parts.next()) {
                (Some("-P" | "-N"), Some(name), policy) => {
                    chains.push(Contents { name: name.into(), policy: policy.map(String::from), rules: Vec::new() });
                }
                (Some("-A"), Some(name), rule) => {
                    if let Some(chain) = chains.iter_mut().find(|chain| chain.name == name) {
                        chain.rules.push(rule.unwrap_or_default().into());
                    }
                }
                _ => {}
            }
        }
        Ok(chains)
    }

    fn read(&self, probe: &Probe) -> Result<Option<Contents>> {
        Ok(self.read_table(probe)?.into_iter().find(|chain| chain.name == self.name))
    }

    fn read_existing(&self, probe: &Probe) -> Result<Contents> {
        self.read(probe)?.ok_or_else(|| CallError::blocked(format_args!("the {} does not exist", self.title())))
    }

    /// A rule that names a chain or a set that is missing is not there. One that iptables cannot read is an error.
    fn has(&self, probe: &Probe, rule: &[String]) -> Result<bool> {
        let checked = probe.inspect(&self.tool().args(["-C", &self.name]).args(rule))?;
        let said = checked.error_text();
        let lacks_part = ["does not exist", "doesn't exist", "Couldn't load target"].iter().any(|is| said.contains(is));
        match checked.status {
            1 => Ok(false),
            2 if lacks_part => Ok(false),
            _ => checked.checked().map(|_| true),
        }
    }

    /// Adds a rule at the end, or at a position, which counts from the end if it is negative. Says whether it had to.
    fn add(&self, host: &Host, rule: &[String], position: Option<i64>) -> Result<bool> {
        let position = match position {
            Some(from_end @ ..0) => Some((self.read_existing(host)?.rules.len() as i64 + from_end + 1).max(1)),
            other => other,
        };
        let mut has_added = false;
        for rule in rule::for_each_address(rule) {
            if self.has(host, &rule)? {
                continue;
            }
            reversals::offer_addition(host, self, &rule)?;
            match position {
                Some(position) => self.run(host, "-I", &[&[position.to_string()], &rule[..]].concat())?,
                None => self.run(host, "-A", &rule)?,
            }
            if !self.has(host, &rule)? {
                // Every run would add it again, and no undo could find it.
                let last = self.read_existing(host)?.rules.len() as i64;
                self.run(host, "-D", &[position.unwrap_or(last).to_string()])?;
                return Err(CallError::failed(
                    "iptables --check does not find this rule once it is added, so it was removed again",
                ));
            }
            has_added = true;
        }
        Ok(has_added)
    }

    /// Removes every copy of a rule. Says whether there was one.
    fn remove(&self, host: &Host, rule: &[String]) -> Result<bool> {
        let mut has_removed = false;
        for rule in rule::for_each_address(rule) {
            while self.has(host, &rule)? {
                let before = self.read_existing(host)?.rules;
                reversals::offer_unknown_removal(host, self, &before, &rule)?;
                self.run(host, "-D", &rule)?;
                let after = self.read_existing(host)?.rules;
                let gone = (0..before.len()).find(|index| before.get(*index) != after.get(*index));
                let gone = gone.context(|| "iptables reported success, but the rule is still there")?;
                reversals::offer_removal(host, self, &before, Some(gone))?;
                has_removed = true;
            }
        }
        Ok(has_removed)
    }

    fn remove_at(&self, host: &Host, position: usize) -> Result<()> {
        let before = self.read_existing(host)?.rules;
        reversals::offer_removal(host, self, &before, Some(position.saturating_sub(1)))?;
        self.run(host, "-D", &[position.to_string()])
    }
}
