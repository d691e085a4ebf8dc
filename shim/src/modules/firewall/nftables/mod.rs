//! The `nftables` states and functions.
//!
//! nft lists a rule in other words than it was given: `dport { ssh }` comes back as `dport 22`. So a rule is first
//! loaded into an empty network namespace, and what nft lists there is looked for in the live chain.

mod functions;
mod reversals;
mod rule;
mod ruleset;
mod states;

use std::path::PathBuf;

use brine_data::{Dict, Value, dict};
use brine_wire::{CallError, FromArg, Result, fail};

use super::saving::SavedRules;
use super::{change, check_name, detail, listing};
use crate::host::process::Command;
use crate::{Host, Probe, text};
use ruleset::{Block, Listing};

const FAMILIES: [&str; 6] = ["ip", "ip6", "inet", "arp", "bridge", "netdev"];

#[derive(Clone)]
struct Family {
    /// As the user wrote it, for comments.
    given: String,
    /// As nft calls it.
    name: &'static str,
}

impl FromArg for Family {
    fn from_arg(value: Value) -> Result<Self, String> {
        let given = value.to_string();
        let name = match given.as_str() {
            "ipv4" | "ip4" => Some("ip"),
            "ipv6" => Some("ip6"),
            other => FAMILIES.into_iter().find(|known| *known == other),
        };
        Ok(Self { given, name: name.ok_or("ipv4, ipv6, inet, arp, bridge or netdev")? })
    }
}

fn nft(args: &[&str]) -> Command {
    Command::new("nft").args(args)
}

/// nft carries out all of a script, or none.
fn script(lines: &str) -> Command {
    nft(&["-f", "-"]).stdin(text::encode(&format!("{lines}\n")))
}

fn table_names(probe: &Probe, family: &str) -> Result<Vec<String>> {
    let tables = listing(probe, &nft(&["list", "tables", family]))?;
    Ok(tables.lines().filter_map(|line| line.split_whitespace().nth(2)).map(String::from).collect())
}

/// The text of each table, with numbers for names.
fn numeric_tables(probe: &Probe, family: &str, options: &[&str]) -> Result<Vec<String>> {
    let list = |name: &String| listing(probe, &nft(options).args(["--numeric", "list", "table", family, name]));
    table_names(probe, family)?.iter().map(|name| Ok(list(name)?.trim_end().into())).collect()
}

/// Counters are left out, so that traffic does not make the file stale.
fn dump(probe: &Probe) -> Result<String> {
    let mut rules = String::from("#! nft -f\n");
    for family in FAMILIES {
        for table in numeric_tables(probe, family, &["--stateless"])? {
            rules.extend(["\n", &table]);
        }
    }
    rules.push('\n');
    // nft loads all of a file or none, so the host would boot with no firewall.
    if let Err(error) = probe.inspect(&script(&rules).arg("--check"))?.checked() {
        fail!("the rules were not saved, as nft could not load them again; iptables may have made some: {error}");
    }
    Ok(rules)
}

fn saved_file(named: Option<PathBuf>) -> SavedRules {
    let path = named.filter(|path| !path.as_os_str().is_empty()).unwrap_or("/etc/nftables".into());
    let path = if path.is_dir() { path.join("salt-all-in-one.nft") } else { path };
    let essence = |saved: &str| saved.trim_start_matches('\u{feff}').split_whitespace().map(String::from).collect();
    SavedRules { path, dump, essence }
}

/// A table, which need not exist.
#[derive(Clone)]
struct Table {
    family: Family,
    name: String,
}

impl Table {
    fn new(family: Family, name: &str) -> Result<Self> {
        check_name("table", name)?;
        Ok(Self { family, name: name.into() })
    }

    fn from_details(details: &Dict) -> Result<Self> {
        let family = Family::from_arg(detail(details, "family").into()).map_err(CallError::failed)?;
        Self::new(family, detail(details, "table"))
    }

    fn details(&self, mut more: Dict) -> Dict {
        more.extend(dict! { "family" => self.family.name, "table" => &self.name });
        more
    }

    /// As a script names it.
    fn path(&self) -> String {
        format!("{} {}", self.family.name, self.name)
    }

    fn chain(&self, name: &str) -> Result<Chain> {
        check_name("chain", name)?;
        Ok(Chain { table: self.clone(), name: name.into() })
    }

    fn list_command(&self) -> Command {
        nft(&["--stateless", "--handle", "--numeric-priority", "list", "table", self.family.name, &self.name])
    }

    fn read(&self, probe: &Probe) -> Result<Option<Listing>> {
        if !table_names(probe, self.family.name)?.contains(&self.name) {
            return Ok(None);
        }
        Ok(Some(Listing::parse(listing(probe, &self.list_command())?)))
    }

    fn create(&self, host: &Host) -> Result<()> {
        reversals::offer_creation(host, self, "")?;
        change(host, &script(&format!("add table {}", self.path())))
    }

    /// Runs a script that removes `what` of the table as `before` lists it.
    fn remove(&self, host: &Host, before: &Listing, what: Removed, lines: &str) -> Result<()> {
        reversals::offer_removal(host, self, before, what, lines)?;
        change(host, &script(lines))
    }
}

enum Removed<'a> {
    Table,
    Chain(&'a str),
    /// By their handles.
    Rules(&'a [String]),
}

/// A chain, which need not exist.
#[derive(Clone)]
struct Chain {
    table: Table,
    name: String,
}

impl Chain {
    fn path(&self) -> String {
        format!("{} {}", self.table.path(), self.name)
    }

    fn missing(&self) -> CallError {
        CallError::blocked(format_args!("the nftables chain {} does not exist", self.path()))
    }

    /// `hook` is the line that makes it a base chain, or empty.
    fn create(&self, host: &Host, hook: &str) -> Result<()> {
        reversals::offer_creation(host, &self.table, &self.name)?;
        let body = if hook.is_empty() { String::new() } else { format!("{{ {hook}; }}") };
        change(host, &script(&format!("add chain {} {body}", self.path())))
    }

    fn read(&self, probe: &Probe) -> Result<Option<Block>> {
        Ok(self.table.read(probe)?.and_then(|listing| listing.chain(&self.name).cloned()))
    }

    fn set_policy(&self, host: &Host, policy: &str) -> Result<()> {
        check_name("policy", policy)?;
        change(host, &script(&format!("add chain {} {{ policy {policy}; }}", self.path())))
    }

    /// The rule as nft would list it in this chain. The error is `Blocked` where it names something that is missing.
    fn listed_form(&self, probe: &Probe, table: &Listing, rule: &str) -> Result<String> {
        rule::check(rule)?;
        let addition = format!("add rule {} {rule}", self.path());
        let stage = format!("table {} {{\n{}}}\n{addition}", self.table.path(), table.needed_by(&self.name, rule));
        if let Ok(rehearsed) = probe.rehearse(&[script(&stage), self.table.list_command()]) {
            let listing = Listing::parse(text::decode(&rehearsed.stdout));
            if let Some([only]) = listing.chain(&self.name).map(|chain| &chain.rules[..]) {
                return Ok(only.text.clone());
            }
        }
        // Either the rule is wrong, or it needs this host's interfaces, or there are no namespaces here.
        match probe.inspect(&script(&addition).arg("--check"))?.checked() {
            Ok(_) => Ok(rule::plainly(rule)),
            Err(error) if error.message.contains("No such file") => Err(CallError::blocked(error.message)),
            Err(error) => Err(error),
        }
    }

    /// The handles of a rule's copies, whatever their comments. A rule that needs something that is missing has none.
    fn copies(&self, probe: &Probe, table: &Listing, rule: &str) -> Result<Vec<String>> {
        let Some(chain) = table.chain(&self.name) else { return Ok(Vec::new()) };
        match self.listed_form(probe, table, rule) {
            Err(error) if error.kind == brine_wire::ErrorKind::Blocked => Ok(Vec::new()),
            listed => {
                let listed = listed?;
                let copies = chain.rules.iter().filter(|rule| rule.text == listed || rule.and_comment().0 == listed);
                Ok(copies.map(|rule| rule.handle.clone()).collect())
            }
        }
    }

    /// `verb` is `add` or `insert`, and `position` a handle. `listed` is what [`Self::listed_form`] gave.
    fn add(&self, host: &Host, verb: &str, position: Option<u64>, rule: &str, listed: &str) -> Result<()> {
        let position = position.map(|handle| format!("position {handle}")).unwrap_or_default();
        reversals::offer_addition(host, self, listed)?;
        let addition = script(&format!("{verb} rule {} {position} {rule}", self.path())).args(["--echo", "--handle"]);
        let echo = host.run(&addition)?.checked()?.text();
        let chain = self.read(host)?.ok_or_else(|| self.missing())?;
        if !chain.handles_of(listed).is_empty() {
            return Ok(());
        }
        // Every run would add it again, and no undo could find it.
        let handles = Vec::from_iter(echo.lines().filter_map(|line| Some(line.rsplit_once(" # handle ")?.1)));
        let Some(added) = chain.rules.iter().find(|found| handles.contains(&found.handle.as_str())) else {
            fail!("nft reported success, but {} lacks the rule", self.path());
        };
        change(host, &script(&self.deletion(std::slice::from_ref(&added.handle))))?;
        fail!(
            "the rule could not be tried in a network namespace, so it must be written as nft lists it: {}",
            added.text
        )
    }

    fn deletion(&self, handles: &[String]) -> String {
        handles.iter().flat_map(|handle| ["delete rule ".into(), self.path(), format!(" handle {handle}\n")]).collect()
    }
}
