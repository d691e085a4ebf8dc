//! The `iptables` functions.

use std::path::PathBuf;

use brine_data::{Dict, Value};
use brine_macros::{Params, function};
use brine_wire::{CallError, Kwargs, Result};

use super::{Chain, Family, rule, saved};
use crate::host::config_files::write_config;
use crate::modules::firewall;
use crate::registry::module;
use crate::{Host, Probe, text};

module!(Function "iptables":
    version, build_rule, get_rules, get_saved_rules, get_policy, get_saved_policy, set_policy, save, check, check_chain,
    new_chain, delete_chain, append, insert, delete, flush,
);

#[derive(Params)]
struct Named {
    #[default("filter")]
    table: String,
    chain: String,
}

impl Named {
    fn of(&self, family: Family) -> Result<Chain> {
        Chain::new(family, &self.table, &self.chain)
    }
}

/// The version of iptables.
#[function(reads_only)]
fn version(probe: &Probe, #[default("ipv4")] family: Family) -> Result<String> {
    firewall::version(probe, family.program())
}

/// Turn keywords into the options of a rule; with `full`, into a whole command. A value that starts with `!` or `not`
/// is negated, `connstate` is `--state`, and `name_` is `--name`.
#[function(reads_only)]
#[allow(clippy::too_many_arguments, reason = "they are Salt's")]
fn build_rule(
    probe: &Probe,
    #[default("filter")] table: String,
    chain: Option<String>,
    command: Option<String>,
    #[default("")] position: String,
    #[default(false)] full: bool,
    #[default("ipv4")] family: Family,
    options: Kwargs,
) -> Result<String> {
    let rule = rule::build(&options.0)?;
    match (full, chain, command) {
        (false, ..) => Ok(rule),
        (true, Some(chain), Some(command)) => {
            Ok(rule::command_line(probe, &Chain::new(family, &table, &chain)?, &command, &position, &rule))
        }
        _ => Err(CallError::bad_argument("full=True needs a chain and a command")),
    }
}

/// The live rules, by table and chain.
#[function(reads_only)]
fn get_rules(probe: &Probe, #[default("ipv4")] family: Family) -> Result<Dict> {
    saved::parse(&saved::live(probe, family)?)
}

/// The saved rules, by table and chain.
#[function(reads_only)]
fn get_saved_rules(probe: &Probe, conf_file: Option<PathBuf>, #[default("ipv4")] family: Family) -> Result<Dict> {
    saved::parse(&text::read(&saved::file(probe, family, conf_file)?.path)?)
}

/// The policy of a chain: `-` if it is not built in, and None if it is missing.
#[function(reads_only)]
fn get_policy(probe: &Probe, #[flatten] named: Named, #[default("ipv4")] family: Family) -> Result<Option<String>> {
    Ok(named.of(family)?.read(probe)?.map(|found| found.policy.unwrap_or("-".into())))
}

/// The saved policy of a chain.
#[function(reads_only)]
fn get_saved_policy(
    probe: &Probe,
    #[flatten] named: Named,
    conf_file: Option<PathBuf>,
    #[default("ipv4")] family: Family,
) -> Result<Option<Value>> {
    let tables = get_saved_rules(probe, conf_file, family)?;
    Ok(tables.get(named.table.as_str()).and_then(|chains| chains.get(&named.chain)?.get("policy")).cloned())
}

/// Set the policy of a built-in chain.
#[function]
fn set_policy(
    host: &Host,
    #[flatten] named: Named,
    policy: String,
    #[default("ipv4")] family: Family,
) -> Result<&'static str> {
    named.of(family)?.run(host, "-P", &[policy]).map(|()| "")
}

/// Write the live rules to a file, without the lines that match a pattern of the setting `iptables.save_filters`.
#[function]
fn save(host: &Host, filename: Option<PathBuf>, #[default("ipv4")] family: Family) -> Result<String> {
    let file = saved::file(host, family, filename)?;
    write_config(host, &file.path, &(file.dump)(host)?)?;
    Ok(format!("Wrote 1 lines to \"{}\"", file.path.display()))
}

/// Whether a chain has a rule.
#[function(reads_only)]
fn check(probe: &Probe, #[flatten] named: Named, rule: String, #[default("ipv4")] family: Family) -> Result<bool> {
    named.of(family)?.has(probe, &rule::split(&rule)?)
}

/// Whether a chain exists.
#[function(reads_only)]
fn check_chain(probe: &Probe, #[flatten] named: Named, #[default("ipv4")] family: Family) -> Result<bool> {
    Ok(named.of(family)?.read(probe)?.is_some())
}

/// Make a chain.
#[function]
fn new_chain(host: &Host, #[flatten] named: Named, #[default("ipv4")] family: Family) -> Result<bool> {
    named.of(family)?.run(host, "-N", &[]).map(|()| true)
}

/// Remove an empty chain.
#[function]
fn delete_chain(host: &Host, #[flatten] named: Named, #[default("ipv4")] family: Family) -> Result<bool> {
    named.of(family)?.run(host, "-X", &[]).map(|()| true)
}

/// Add a rule to the end of a chain. Returns False if the chain has it already.
#[function]
fn append(host: &Host, #[flatten] named: Named, rule: String, #[default("ipv4")] family: Family) -> Result<bool> {
    named.of(family)?.add(host, &rule::split(&rule)?, None)
}

/// Add a rule at a position; a negative one counts from the end. Returns False if the chain has it already.
#[function]
fn insert(
    host: &Host,
    #[flatten] named: Named,
    position: i64,
    rule: String,
    #[default("ipv4")] family: Family,
) -> Result<Value> {
    let is_new = named.of(family)?.add(host, &rule::split(&rule)?, Some(position))?;
    Ok(if is_new { "".into() } else { false.into() })
}

/// Delete a rule, by its position or by its text.
#[function]
fn delete(
    host: &Host,
    #[flatten] named: Named,
    position: Option<usize>,
    rule: Option<String>,
    #[default("ipv4")] family: Family,
) -> Result<&'static str> {
    let which = match (position, rule) {
        (Some(position), None) => vec![position.to_string()],
        (None, Some(rule)) => rule::split(&rule)?,
        _ => return Err(CallError::bad_argument("give either a position or a rule")),
    };
    named.of(family)?.run(host, "-D", &which).map(|()| "")
}

/// Delete all rules of a table, or of one chain.
#[function]
fn flush(
    host: &Host,
    #[default("filter")] table: String,
    #[default("")] chain: String,
    #[default("ipv4")] family: Family,
) -> Result<&'static str> {
    Chain::or_all(family, &table, &chain)?.run(host, "-F", &[]).map(|()| "")
}
