//! How an undo takes back a rule, a chain, a table or a policy of nftables.

use brine_data::{Dict, Value, dict};
use brine_wire::Result;
use linkme::distributed_slice;

use super::ruleset::{Block, Listing};
use super::{Chain, Removed, Table, script};
use crate::journal::reversal::{REVERSALS, Reversal};
use crate::modules::firewall::{change, detail, detail_list, offer, order, removing_if_unused, undoing};
use crate::{Host, Plan, Probe};

#[distributed_slice(REVERSALS)]
static ADDITION: Reversal = Reversal { name: "nftables.addition", plan: remove_rule, follows: None };
#[distributed_slice(REVERSALS)]
static REMOVAL: Reversal = Reversal { name: "nftables.removal", plan: restore, follows: None };
#[distributed_slice(REVERSALS)]
static CREATION: Reversal = Reversal { name: "nftables.creation", plan: remove_created, follows: None };
#[distributed_slice(REVERSALS)]
static POLICY: Reversal = Reversal { name: "nftables.policy", plan: restore_policy, follows: None };

fn chain_in(details: &Dict) -> Result<Chain> {
    Table::from_details(details)?.chain(detail(details, "chain"))
}

/// By its text, as a handle does not outlast a reload.
pub fn offer_addition(host: &Host, chain: &Chain, listed: &str) -> Result<()> {
    offer(host, &ADDITION, chain.table.details(dict! { "chain" => &chain.name, "rule" => listed }))
}

fn remove_rule(probe: &Probe, details: &Dict) -> Result<Plan> {
    let (chain, rule) = (chain_in(details)?, detail(details, "rule"));
    let Some(handle) = chain.read(probe)?.and_then(|found| found.handles_of(rule).into_iter().next()) else {
        return Ok(Plan::settled(""));
    };
    let deletion = script(&chain.deletion(&[handle]));
    Ok(undoing(format!("{rule} in nftables chain {}", chain.path()), "removed", move |host| change(host, &deletion)))
}

/// `removal` is the script that is about to run.
pub fn offer_removal(host: &Host, table: &Table, before: &Listing, what: Removed, removal: &str) -> Result<()> {
    let mut details = table.details(dict! { "before" => &before.text });
    match what {
        Removed::Table => details.insert("whole", true),
        Removed::Chain(name) => details.insert("chain", name),
        Removed::Rules(handles) => details.insert("handles", Value::from_iter(handles)),
    };
    // nft lists some rules in a way that it cannot read, such as those that iptables has made with its own matches.
    let passes = |lines: &str| host.inspect(&script(lines).arg("--check")).map(|checked| checked.success());
    let way_back = restoration(table, &details, None, true);
    if !passes(&format!("{removal}\n{way_back}"))? && passes(removal)? {
        return host.cannot_undo(format!("nft cannot read its own listing of what was removed from {}", table.path()));
    }
    offer(host, &REMOVAL, details)
}

/// The script that puts back what `now` lacks. A trial has the rules in any order, and only what was removed.
fn restoration(table: &Table, details: &Dict, now: Option<&Listing>, is_trial: bool) -> String {
    let before = Listing::parse(detail(details, "before").into());
    let handles = detail_list(details, "handles");
    let is_whole = |block: &Block| details.flag("whole") || block.chain_name() == Some(detail(details, "chain"));
    let (mut declarations, mut rules) = (String::new(), String::new());
    for block in &before.blocks {
        let old =
            block.rules.iter().map(|rule| (rule.text.as_str(), is_whole(block) || handles.contains(&rule.handle)));
        let old = Vec::from_iter(old);
        let found = now.and_then(|now| now.blocks.iter().find(|found| found.title == block.title));
        let is_needed = is_whole(block) || (!is_trial && old.iter().any(|(_, is_removed)| *is_removed));
        if found.is_none() && is_needed {
            declarations += &block.declaration();
        }

        let present = found.map_or(&[][..], |found| &found.rules);
        let chain = format!("{} {}", table.path(), block.chain_name().unwrap_or_default());
        for (index, place) in order::places(&old, &Vec::from_iter(present.iter().map(|rule| rule.text.as_str()))) {
            rules += &match present.get(place) {
                Some(next) => format!("insert rule {chain} position {} {}\n", next.handle, old[index].0),
                None => format!("add rule {chain} {}\n", old[index].0),
            };
        }
    }
    if now.is_none() && details.flag("whole") {
        return format!("table {} {{\n{}{declarations}}}\n{rules}", table.path(), before.settings);
    }
    if declarations.is_empty() { rules } else { format!("table {} {{\n{declarations}}}\n{rules}", table.path()) }
}

fn restore(probe: &Probe, details: &Dict) -> Result<Plan> {
    let table = Table::from_details(details)?;
    let lines = restoration(&table, details, table.read(probe)?.as_ref(), false);
    if lines.is_empty() {
        return Ok(Plan::settled(""));
    }
    Ok(undoing(format!("nftables table {}", table.path()), "restored", move |host| change(host, &script(&lines))))
}

/// Of a chain, or with no name of the table.
pub fn offer_creation(host: &Host, table: &Table, chain: &str) -> Result<()> {
    offer(host, &CREATION, table.details(dict! { "chain" => chain }))
}

fn remove_created(probe: &Probe, details: &Dict) -> Result<Plan> {
    let (table, name) = (Table::from_details(details)?, detail(details, "chain"));
    let Some(found) = table.read(probe)?.filter(|found| name.is_empty() || found.chain(name).is_some()) else {
        return Ok(Plan::settled(""));
    };
    let (what, is_used) = match found.chain(name) {
        Some(chain) => {
            let is_target = |pair: &[&str]| matches!(pair, ["jump" | "goto", target] if *target == name);
            let words = Vec::from_iter(found.text.split([' ', ',', '\n']));
            (format!("chain {} {name}", table.path()), !chain.rules.is_empty() || words.windows(2).any(is_target))
        }
        None => (format!("table {}", table.path()), !found.blocks.is_empty()),
    };
    Ok(removing_if_unused(format!("nftables {what}"), move |host| {
        if is_used { Ok(false) } else { change(host, &script(&format!("delete {what}"))).map(|()| true) }
    }))
}

pub fn offer_policy(host: &Host, chain: &Chain, policy: &str) -> Result<()> {
    offer(host, &POLICY, chain.table.details(dict! { "chain" => &chain.name, "policy" => policy }))
}

fn restore_policy(probe: &Probe, details: &Dict) -> Result<Plan> {
    let (chain, policy) = (chain_in(details)?, detail(details, "policy").to_owned());
    if chain.read(probe)?.is_none_or(|found| found.setting("policy") == Some(&policy)) {
        return Ok(Plan::settled(""));
    }
    let (subject, outcome) = (format!("The policy of nftables chain {}", chain.path()), format!("set to {policy}"));
    Ok(undoing(subject, &outcome, move |host| chain.set_policy(host, &policy)))
}
