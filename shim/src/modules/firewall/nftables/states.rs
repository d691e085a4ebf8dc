//! The `nftables` states.

use std::path::PathBuf;

use brine_data::{Dict, Value};
use brine_macros::{Params, state};
use brine_wire::{CallError, Result, fail};

use super::ruleset::Rule;
use super::{Chain, Family, Removed, Table, reversals, rule, saved_file};
use crate::modules::firewall::saving::{named_file, then_saved};
use crate::modules::firewall::{RuleOptions, pending};
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "nftables", undoable:
    append, insert, delete, table_present, table_absent, chain_present, chain_absent, set_policy, flush,
);

#[derive(Params)]
struct Place {
    name: String,
    #[default("filter")]
    table: String,
    #[default("ipv4")]
    family: Family,
}

impl Place {
    fn chain(&self, name: &str) -> Result<Chain> {
        Table::new(self.family.clone(), &self.table)?.chain(name)
    }
}

#[derive(Params)]
struct Saving {
    save: Option<Value>,
    save_filename: Option<PathBuf>,
}

impl Saving {
    fn after(self, probe: &Probe, plan: Plan) -> Result<Plan> {
        let Some(save) = self.save.filter(Value::is_truthy) else { return Ok(plan) };
        then_saved(probe, plan, vec![saved_file(self.save_filename.or(named_file(&save)?))])
    }
}

fn added(
    probe: &Probe,
    place: Place,
    chain: &str,
    verb: &'static str,
    at: Option<u64>,
    options: &Dict,
) -> Result<Plan> {
    let chain = place.chain(chain)?;
    let rule = rule::build(&place.family, options)?;
    let (name, family) = (&place.name, &place.family.given);
    let status = |status: &str| match verb {
        "add" => format!("nftables rule for {name} {status} ({rule}) for {family}"),
        _ => format!("nftables rule for {name} {status} for {family} ({rule})"),
    };
    let table = chain.table.read(probe)?.unwrap_or_default();
    let found = table.chain(&chain.name).ok_or_else(|| chain.missing())?;
    let listed = chain.listed_form(probe, &table, &rule)?;
    if !found.handles_of(&listed).is_empty() {
        return Ok(Plan::settled(status("already set")));
    }
    let done = format!("Set nftables rule for {name} to: {rule} for {family}");
    Ok(pending(name, status("needs to be set"), done, move |host| chain.add(host, verb, at, &rule, &listed)))
}

/// Add a rule to the end of a chain, unless it is anywhere in it. The other arguments are those of
/// `nftables.build_rule`.
#[state]
fn append(
    probe: &Probe,
    #[flatten] place: Place,
    chain: String,
    #[flatten] saving: Saving,
    #[flatten] rule: RuleOptions,
) -> Result<Plan> {
    let mut rule = rule.of_state(probe)?;
    rule.remove("position");
    saving.after(probe, added(probe, place, &chain, "add", None, &rule)?)
}

/// As `append`, in front of the rule whose handle is `position`, or else at the top.
#[state]
fn insert(
    probe: &Probe,
    #[flatten] place: Place,
    chain: String,
    position: Option<u64>,
    #[flatten] saving: Saving,
    #[flatten] rule: RuleOptions,
) -> Result<Plan> {
    saving.after(
        probe,
        added(probe, place, &chain, "insert", position.filter(|handle| *handle > 0), &rule.of_state(probe)?)?,
    )
}

/// Delete every copy of a rule. With a `position` and no rule, delete the rule that has that handle.
#[state]
fn delete(
    probe: &Probe,
    #[flatten] place: Place,
    chain: String,
    position: Option<u64>,
    #[flatten] saving: Saving,
    #[flatten] rule: RuleOptions,
) -> Result<Plan> {
    let chain = place.chain(&chain)?;
    let arguments = rule.of_state(probe)?;
    let rule = rule::build(&place.family, &arguments)?;
    let (name, family) = (&place.name, &place.family.given);
    let table = chain.table.read(probe)?.unwrap_or_default();
    let rules = table.chain(&chain.name).map(|found| &found.rules[..]).unwrap_or_default();
    let candidates = match position {
        Some(handle) if rule.is_empty() => vec![handle.to_string()],
        _ => chain.copies(probe, &table, &rule)?,
    };
    if candidates.is_empty() && !rules.is_empty() && !probe.can_rehearse() {
        fail!(
            "with no network namespace to try it in, brine cannot tell whether the chain has this rule in other words"
        );
    }
    // A rule that a state added has no comment.
    let comment = arguments.get("comment").map(Value::to_string);
    let is_meant = |found: &&Rule| {
        let both = comment.as_deref().zip(found.and_comment().1);
        candidates.contains(&found.handle) && both.is_none_or(|(given, own)| given == own)
    };
    let handles = Vec::from_iter(rules.iter().filter(is_meant).map(|found| found.handle.clone()));
    let plan = if handles.is_empty() {
        Plan::settled(format!("nftables rule for {name} already absent for {family} ({rule})"))
    } else {
        let forecast = format!("nftables rule for {name} needs to be deleted for {family} ({rule})");
        pending(name, forecast, format!("Delete nftables rule for {name} {rule}"), move |host| {
            chain.table.remove(host, &table, Removed::Rules(&handles), &chain.deletion(&handles))
        })
    };
    saving.after(probe, plan)
}

/// Make a table exist.
#[state(loose)]
fn table_present(probe: &Probe, name: String, #[default("ipv4")] family: Family) -> Result<Plan> {
    let table = Table::new(family, &name)?;
    let status = |status: &str| format!("nftables table {name} {status} in family {}", table.family.given);
    if table.read(probe)?.is_some() {
        return Ok(Plan::settled(status("already exists")));
    }
    Ok(pending(&name, status("would be created"), status("successfully created"), move |host| table.create(host)))
}

/// Remove a table with all that it holds.
#[state(loose)]
fn table_absent(probe: &Probe, name: String, #[default("ipv4")] family: Family) -> Result<Plan> {
    let table = Table::new(family, &name)?;
    let status = |status: &str| format!("nftables table {name} {status} from family {}", table.family.given);
    let Some(found) = table.read(probe)? else { return Ok(Plan::settled(status("is already absent"))) };
    Ok(pending(&name, status("would be deleted"), status("successfully deleted"), move |host| {
        table.remove(host, &found, Removed::Table, &format!("delete table {}", table.path()))
    }))
}

/// Make a chain exist; with `table_type`, `hook` and `priority`, a base chain. Those cannot change later.
#[state]
fn chain_present(
    probe: &Probe,
    #[flatten] place: Place,
    table_type: Option<String>,
    hook: Option<String>,
    priority: Option<String>,
) -> Result<Plan> {
    let chain = place.chain(&place.name)?;
    let (name, table, family) = (&place.name, &place.table, &place.family.given);
    let line = rule::hook(table_type.clone(), hook.clone(), priority.clone())?;
    let Some(listing) = chain.table.read(probe)? else {
        return Err(CallError::blocked(format_args!("the nftables table {} does not exist", chain.table.path())));
    };
    let Some(found) = listing.chain(name) else {
        let forecast = format!("nftables chain {name} would be created in table {table} for family {family}");
        let done = format!("nftables {name} chain in {table} table create success for {family}");
        return Ok(pending(name, forecast, done, move |host| chain.create(host, &line)));
    };
    // nft lists a priority as a number, and a hook's device as further words.
    let priority = priority.filter(|priority| priority.parse::<i32>().is_ok());
    for (key, wanted) in [("type", table_type), ("hook", hook), ("priority", priority)] {
        let wanted = wanted.as_deref().and_then(|wanted| wanted.split(' ').next()).filter(|_| !line.is_empty());
        if wanted.is_some() && wanted != found.setting(key) {
            let found = found.setting(key).unwrap_or("none");
            fail!("the chain {name} has the {key} {found}, which cannot change; remove it with nftables.chain_absent");
        }
    }
    Ok(Plan::settled(format!("nftables {name} chain is already exist in {table} table for {family}")))
}

/// Remove a chain with its rules. One that another rule jumps to stays whole, and the state fails.
#[state]
fn chain_absent(probe: &Probe, #[flatten] place: Place) -> Result<Plan> {
    let chain = place.chain(&place.name)?;
    let (name, table, family) = (&place.name, &place.table, &place.family.given);
    let status = |status: &str| format!("nftables {name} chain in {table} table {status} for {family}");
    let Some(found) = chain.table.read(probe)?.filter(|found| found.chain(name).is_some()) else {
        return Ok(Plan::settled(format!("nftables {name} chain is already absent in {table} table for {family}")));
    };
    Ok(pending(name, status("would be deleted"), status("delete success"), move |host| {
        let lines = format!("flush chain {0}\ndelete chain {0}", chain.path());
        chain.table.remove(host, &found, Removed::Chain(&chain.name), &lines)
    }))
}

/// Set the policy of a base chain.
#[state(loose)]
fn set_policy(
    probe: &Probe,
    #[flatten] place: Place,
    chain: String,
    policy: String,
    #[flatten] saving: Saving,
) -> Result<Plan> {
    let family = &place.family.given;
    let about = format!("nftables default policy for chain {chain} on table {} for {family}", place.table);
    let done = format!("Set default policy for {chain} to {policy} family {family}");
    let (chain, wanted) = (place.chain(&chain)?, policy.to_lowercase());
    if !matches!(wanted.as_str(), "accept" | "drop") {
        return Err(CallError::bad_argument("the policy must be accept or drop"));
    }
    let found = chain.read(probe)?.ok_or_else(|| chain.missing())?;
    let Some(old) = found.setting("policy").map(String::from) else {
        fail!("the chain {} has no hook, and so no policy", chain.path());
    };
    let plan = if old == wanted {
        Plan::settled(format!("{about} already set to {policy}"))
    } else {
        pending(&place.name, format!("{about} needs to be set to {policy}"), done, move |host| {
            reversals::offer_policy(host, &chain, &old)?;
            chain.set_policy(host, &wanted)
        })
    };
    saving.after(probe, plan)
}

/// Delete all rules of a table, or of one `chain`. A missing one is an error, unless `ignore_absence` is set.
#[state(loose)]
fn flush(
    probe: &Probe,
    #[flatten] place: Place,
    #[default("")]
    #[not_null]
    chain: String,
    #[default(false)] ignore_absence: bool,
    #[flatten] saving: Saving,
) -> Result<Plan> {
    let table = Table::new(place.family.clone(), &place.table)?;
    let what = if chain.is_empty() {
        format!("table {}", table.path())
    } else {
        format!("chain {}", table.chain(&chain)?.path())
    };
    let found = table.read(probe)?.filter(|found| chain.is_empty() || found.chain(&chain).is_some());
    if found.is_none() && !ignore_absence {
        return Err(CallError::blocked(format_args!("the nftables {what} does not exist")));
    }
    let found = found.unwrap_or_default();
    let blocks = found.blocks.iter().filter(|block| chain.is_empty() || block.chain_name() == Some(&chain));
    let handles = Vec::from_iter(blocks.flat_map(|block| &block.rules).map(|rule| rule.handle.clone()));
    let plan = if handles.is_empty() {
        Plan::settled(format!("There are no rules to flush in the nftables {what}"))
    } else {
        let done = format!("Flush nftables rules in {} table {chain} chain {} family", table.name, table.family.given);
        pending(&place.name, format!("The nftables {what} would be flushed"), done, move |host| {
            table.remove(host, &found, Removed::Rules(&handles), &format!("flush {what}"))
        })
    };
    saving.after(probe, plan)
}
