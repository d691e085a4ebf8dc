//! The `nftables` functions. As in Salt, most return a `result` and a `comment`; what nft itself refuses is an error.

use std::path::PathBuf;

use brine_data::{Dict, Value, dict, json};
use brine_macros::{Params, function};
use brine_wire::{CallError, Context, Kwargs, Result};

use super::ruleset::Listing;
use super::{Chain, Family, Table, nft, numeric_tables, rule, saved_file, script};
use crate::host::config_files::write_config;
use crate::modules::firewall::{self, change, listing};
use crate::registry::module;
use crate::{Host, Probe, text};

module!(Function "nftables":
    version, build_rule, get_saved_rules, list_tables, get_rules, get_rules_json, save, get_rule_handle, check,
    check_chain, check_table, new_table, delete_table, new_chain, delete_chain, append, insert, delete, flush,
    get_policy, set_policy,
);

#[derive(Params)]
struct Named {
    #[default("filter")]
    table: String,
    chain: String,
}

impl Named {
    fn of(&self, family: Family) -> Result<Chain> {
        Table::new(family, &self.table)?.chain(&self.chain)
    }
}

fn answer(result: bool, comment: String) -> Dict {
    dict! { "comment" => comment, "result" => result }
}

fn whether(exists: bool, subject: String) -> Dict {
    answer(exists, format!("{subject} {}", if exists { "exists" } else { "does not exist" }))
}

fn table_title(table: &Table) -> String {
    format!("Table {} in family {}", table.name, table.family.given)
}

/// Without its first word, which is `Chain` or `chain`.
fn whereabouts(chain: &Chain) -> String {
    format!("{} in table {} in family {}", chain.name, chain.table.name, chain.table.family.given)
}

/// Has `work` answer if the chain exists, and otherwise says what is missing.
fn within(probe: &Probe, chain: &Chain, work: &dyn Fn(&Listing) -> Result<Dict>) -> Result<Dict> {
    match chain.table.read(probe)? {
        None => Ok(whether(false, table_title(&chain.table))),
        Some(table) if table.chain(&chain.name).is_none() => {
            Ok(whether(false, format!("Chain {}", whereabouts(chain))))
        }
        Some(table) => work(&table),
    }
}

fn as_json(probe: &Probe, what: &str, family: &Family) -> Result<Vec<Value>> {
    let said = listing(probe, &nft(&["--json", "--numeric", "list", what, family.name]))?;
    let all = json::load(&said).context(|| "cannot read the JSON of nft")?;
    Ok(all.get("nftables").map(Value::as_items).unwrap_or_default().to_vec())
}

/// The version of nft.
#[function(reads_only)]
fn version(probe: &Probe) -> Result<String> {
    firewall::version(probe, "nft")
}

/// Turn keywords into a rule: `if`, `of`, `proto`, `connstate`, `icmp-type`, `icmpv6-type`, `pkttype`, `counter`,
/// `source`, `destination`, `dport`, `sport`, `dports`, `sports`, `jump`, `redirect-to`, `to-source`, `to-destination`
/// and `reject-with`. With the text `True` for `full`, into a whole command.
#[function(reads_only)]
fn build_rule(
    table: Option<String>,
    chain: Option<String>,
    command: Option<String>,
    #[default("")] position: String,
    full: Option<Value>,
    #[default("ipv4")] family: Family,
    options: Kwargs,
) -> Result<Dict> {
    let mut rule = rule::build(&family, &options.0)?;
    if matches!(full.as_ref().and_then(Value::as_str), Some("True" | "true")) {
        let (Some(table), Some(chain), Some(command)) = (table, chain, command) else {
            return Err(CallError::bad_argument("full needs a table, a chain and a command"));
        };
        let command = if command.eq_ignore_ascii_case("insert") { "insert" } else { &command };
        let position =
            if command == "insert" && !position.is_empty() { format!("position {position} ") } else { String::new() };
        rule = format!("nft {command} rule {} {table} {chain} {position}{rule}", family.name);
    }
    let comment = if rule.is_empty() { "" } else { "Successfully built rule" };
    Ok(dict! { "comment" => comment, "rule" => rule, "result" => true })
}

/// The lines of the saved rules, without comments.
#[function(reads_only)]
fn get_saved_rules(_probe: &Probe, conf_file: Option<PathBuf>) -> Result<Vec<String>> {
    let saved = text::read(&saved_file(conf_file).path)?;
    let lines = saved.trim_start_matches('\u{feff}').lines();
    let is_rule = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    Ok(lines.filter(is_rule).map(|line| format!("{line}\n")).collect())
}

/// The tables of a family.
#[function(reads_only)]
fn list_tables(probe: &Probe, #[default("ipv4")] family: Family) -> Result<Value> {
    Ok(as_json(probe, "tables", &family)?.iter().filter_map(|item| item.get("table")).collect())
}

/// The text of each table of a family.
#[function(reads_only)]
fn get_rules(probe: &Probe, #[default("ipv4")] family: Family) -> Result<Vec<String>> {
    numeric_tables(probe, family.name, &[])
}

/// The live rules of a family, as nft's JSON has them.
#[function(reads_only)]
fn get_rules_json(probe: &Probe, #[default("ipv4")] family: Family) -> Result<Vec<Value>> {
    as_json(probe, "ruleset", &family)
}

/// Write the live rules of all families to a file, by default `/etc/nftables`, and return them.
#[function]
fn save(
    host: &Host,
    filename: Option<PathBuf>,
    #[name("family")]
    #[default("ipv4")]
    _family: Family,
) -> Result<String> {
    let rules = super::dump(host)?;
    write_config(host, &saved_file(filename).path, &rules)?;
    Ok(rules)
}

/// The handle of a rule.
#[function(reads_only)]
fn get_rule_handle(
    probe: &Probe,
    #[flatten] named: Named,
    rule: String,
    #[default("ipv4")] family: Family,
) -> Result<Dict> {
    let chain = named.of(family)?;
    within(probe, &chain, &|table| {
        Ok(match chain.copies(probe, table, &rule)?.first() {
            Some(handle) => dict! { "result" => true, "handle" => handle },
            None => whether(false, format!("Rule {rule} in chain {}", whereabouts(&chain))),
        })
    })
}

/// Whether a chain has a rule, in whatever words.
#[function(reads_only)]
fn check(probe: &Probe, #[flatten] named: Named, rule: String, #[default("ipv4")] family: Family) -> Result<Dict> {
    let chain = named.of(family)?;
    let subject = format!("Rule {rule} in chain {}", whereabouts(&chain));
    within(probe, &chain, &|table| Ok(whether(!chain.copies(probe, table, &rule)?.is_empty(), subject.clone())))
}

/// Whether a chain exists.
#[function(reads_only)]
fn check_chain(probe: &Probe, #[flatten] named: Named, #[default("ipv4")] family: Family) -> Result<Dict> {
    let chain = named.of(family)?;
    Ok(whether(chain.read(probe)?.is_some(), format!("Chain {}", whereabouts(&chain))))
}

/// Whether a table exists.
#[function(reads_only)]
fn check_table(probe: &Probe, table: String, #[default("ipv4")] family: Family) -> Result<Dict> {
    let table = Table::new(family, &table)?;
    Ok(whether(table.read(probe)?.is_some(), table_title(&table)))
}

/// Make a table.
#[function]
fn new_table(host: &Host, table: String, #[default("ipv4")] family: Family) -> Result<Dict> {
    let table = Table::new(family, &table)?;
    if table.read(host)?.is_some() {
        return Ok(whether(true, table_title(&table)));
    }
    table.create(host).map(|()| answer(true, format!("{} created", table_title(&table))))
}

/// Remove a table with all that it holds.
#[function]
fn delete_table(host: &Host, table: String, #[default("ipv4")] family: Family) -> Result<Dict> {
    let table = Table::new(family, &table)?;
    if table.read(host)?.is_none() {
        return Ok(whether(false, table_title(&table)));
    }
    change(host, &script(&format!("delete table {}", table.path())))?;
    Ok(answer(true, format!("{} deleted", table_title(&table))))
}

/// Make a chain; with `table_type`, `hook` and `priority`, a base chain.
#[function]
fn new_chain(
    host: &Host,
    #[flatten] named: Named,
    table_type: Option<String>,
    hook: Option<String>,
    priority: Option<String>,
    #[default("ipv4")] family: Family,
) -> Result<Dict> {
    let chain = named.of(family)?;
    let Some(table) = chain.table.read(host)? else { return Ok(whether(false, table_title(&chain.table))) };
    if table.chain(&chain.name).is_some() {
        return Ok(answer(false, format!("Chain {} already exists", whereabouts(&chain))));
    }
    chain.create(host, &rule::hook(table_type, hook, priority)?)?;
    Ok(answer(true, format!("Chain {} created", whereabouts(&chain))))
}

/// Remove a chain.
#[function]
fn delete_chain(host: &Host, #[flatten] named: Named, #[default("ipv4")] family: Family) -> Result<Dict> {
    let chain = named.of(family)?;
    within(host, &chain, &|_| {
        change(host, &script(&format!("delete chain {}", chain.path())))?;
        Ok(answer(true, format!("Chain {} deleted", whereabouts(&chain))))
    })
}

fn add(host: &Host, chain: &Chain, verb: &str, position: Option<u64>, rule: &str) -> Result<Dict> {
    within(host, chain, &|table| {
        let listed = chain.listed_form(host, table, rule)?;
        if table.chain(&chain.name).is_some_and(|found| !found.handles_of(&listed).is_empty()) {
            return Ok(answer(false, format!("Rule {rule} chain {} already exists", whereabouts(chain))));
        }
        chain.add(host, verb, position, rule, &listed)?;
        Ok(answer(true, format!("Added rule \"{rule}\" chain {}.", whereabouts(chain))))
    })
}

/// Add a rule to the end of a chain that lacks it.
#[function]
fn append(host: &Host, #[flatten] named: Named, rule: String, #[default("ipv4")] family: Family) -> Result<Dict> {
    add(host, &named.of(family)?, "add", None, &rule)
}

/// Add a rule in front of the one whose handle is `position`, or else at the top.
#[function]
fn insert(
    host: &Host,
    #[flatten] named: Named,
    position: Option<u64>,
    rule: String,
    #[default("ipv4")] family: Family,
) -> Result<Dict> {
    add(host, &named.of(family)?, "insert", position.filter(|handle| *handle > 0), &rule)
}

/// Delete a rule, by its handle in `position` or by its text.
#[function]
fn delete(
    host: &Host,
    #[flatten] named: Named,
    position: Option<u64>,
    rule: Option<String>,
    #[default("ipv4")] family: Family,
) -> Result<Dict> {
    let chain = named.of(family)?;
    within(host, &chain, &|table| {
        let (shown, handles) = match (position, &rule) {
            (Some(handle), None) => (format!("handle {handle}"), vec![handle.to_string()]),
            (None, Some(rule)) => (rule.clone(), chain.copies(host, table, rule)?),
            _ => return Err(CallError::bad_argument("give either a position or a rule")),
        };
        if handles.is_empty() {
            return Ok(whether(false, format!("Rule {shown} chain {}", whereabouts(&chain))));
        }
        change(host, &script(&chain.deletion(&handles)))?;
        Ok(answer(true, format!("Deleted rule \"{shown}\" in chain {}.", whereabouts(&chain))))
    })
}

/// Delete all rules of a table, or of one chain.
#[function]
fn flush(
    host: &Host,
    #[default("filter")] table: String,
    #[default("")] chain: String,
    #[default("ipv4")] family: Family,
) -> Result<Dict> {
    let table = Table::new(family, &table)?;
    if !chain.is_empty() {
        let chain = table.chain(&chain)?;
        return within(host, &chain, &|_| {
            change(host, &script(&format!("flush chain {}", chain.path())))?;
            Ok(answer(true, format!("Flushed rules from chain {}.", whereabouts(&chain))))
        });
    }
    if table.read(host)?.is_none() {
        return Ok(whether(false, table_title(&table)));
    }
    change(host, &script(&format!("flush table {}", table.path())))?;
    Ok(answer(true, format!("Flushed rules from table {} in family {}.", table.name, table.family.given)))
}

/// The policy of a base chain, or None.
#[function(reads_only)]
fn get_policy(probe: &Probe, #[flatten] named: Named, #[default("ipv4")] family: Family) -> Result<Option<String>> {
    Ok(named.of(family)?.read(probe)?.and_then(|found| found.setting("policy").map(String::from)))
}

/// Set the policy of a base chain. Returns False if there is no such chain.
#[function]
fn set_policy(host: &Host, #[flatten] named: Named, policy: String, #[default("ipv4")] family: Family) -> Result<bool> {
    let chain = named.of(family)?;
    if chain.read(host)?.is_none_or(|found| found.setting("policy").is_none()) {
        return Ok(false);
    }
    chain.set_policy(host, &policy.to_lowercase()).map(|()| true)
}
