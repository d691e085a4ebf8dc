//! How an undo takes back a rule, a chain or a policy of iptables.

use brine_data::{Dict, Value, dict};
use brine_wire::Result;
use linkme::distributed_slice;

use super::Chain;
use crate::journal::reversal::{REVERSALS, Reversal};
use crate::modules::firewall::{detail, detail_list, offer, order, removing_if_unused, undoing};
use crate::{Host, Plan, Probe};

#[distributed_slice(REVERSALS)]
static ADDITION: Reversal = Reversal { name: "iptables.addition", plan: remove_rule, follows: None };
#[distributed_slice(REVERSALS)]
static REMOVAL: Reversal = Reversal { name: "iptables.removal", plan: restore_rules, follows: None };
#[distributed_slice(REVERSALS)]
static CHAIN: Reversal = Reversal { name: "iptables.chain", plan: remove_chain, follows: None };
#[distributed_slice(REVERSALS)]
static POLICY: Reversal = Reversal { name: "iptables.policy", plan: restore_policy, follows: None };

pub fn offer_addition(host: &Host, chain: &Chain, rule: &[String]) -> Result<()> {
    offer(host, &ADDITION, chain.details(dict! { "rule" => Value::from_iter(rule) }))
}

fn remove_rule(probe: &Probe, details: &Dict) -> Result<Plan> {
    let (chain, rule) = (Chain::from_details(details)?, detail_list(details, "rule"));
    // An offer precedes its change, so it may be for a rule that iptables refused with the same error.
    let is_there = match chain.has(probe, &rule) {
        Err(error) if error.message.contains("with status 2:") => false,
        checked => checked?,
    };
    if !is_there {
        return Ok(Plan::settled(""));
    }
    let subject = format!("{} in {}", rule.join(" "), chain.title());
    Ok(undoing(subject, "removed", move |host| chain.run(host, "-D", &rule)))
}

/// For the rule at `index` of `before`, or else for all of them and the chain itself.
pub fn offer_removal(host: &Host, chain: &Chain, before: &[String], index: Option<usize>) -> Result<()> {
    offer(host, &REMOVAL, chain.details(dict! { "before" => Value::from_iter(before), "index" => index }))
}

/// Which line is `rule` shows only once it is gone, and [`offer_removal`] then says so. This covers a kill in between.
pub fn offer_unknown_removal(host: &Host, chain: &Chain, before: &[String], rule: &[String]) -> Result<()> {
    let details = dict! { "before" => Value::from_iter(before), "unless" => Value::from_iter(rule) };
    offer(host, &REMOVAL, chain.details(details))
}

fn restore_rules(probe: &Probe, details: &Dict) -> Result<Plan> {
    let chain = Chain::from_details(details)?;
    let unless = detail_list(details, "unless");
    if !unless.is_empty() && chain.has(probe, &unless)? {
        return Ok(Plan::settled(""));
    }
    let index = details.get("index").and_then(Value::as_i64);
    let rules = detail_list(details, "before");
    let is_removed = |at| index.is_none_or(|index| index == at);
    let before = Vec::from_iter(rules.iter().zip(0..).map(|(rule, at)| (rule.as_str(), is_removed(at))));

    let found = chain.read(probe)?;
    let mut lines = if found.is_none() { format!("-N {}\n", chain.name) } else { String::new() };
    let now = Vec::from_iter(found.iter().flat_map(|found| &found.rules).map(String::as_str));
    for (count, (index, place)) in order::places(&before, &now).into_iter().enumerate() {
        lines += &if place == now.len() {
            format!("-A {} {}\n", chain.name, rules[index])
        } else {
            format!("-I {} {} {}\n", chain.name, place + count + 1, rules[index])
        };
    }
    if lines.is_empty() {
        return Ok(Plan::settled(""));
    }
    Ok(undoing(chain.title(), "restored", move |host| chain.transact(host, &lines)))
}

pub fn offer_chain(host: &Host, chain: &Chain) -> Result<()> {
    offer(host, &CHAIN, chain.details(Dict::new()))
}

fn remove_chain(probe: &Probe, details: &Dict) -> Result<Plan> {
    let chain = Chain::from_details(details)?;
    if chain.read(probe)?.is_none() {
        return Ok(Plan::settled(""));
    }
    Ok(removing_if_unused(chain.title(), move |host| {
        let jumps = ["-j", "-g"].map(|flag| format!("{flag} {}", chain.name));
        let table = chain.read_table(host)?;
        let mut rules = table.iter().flat_map(|other| other.rules.iter().map(|rule| (&other.name, rule)));
        if rules.any(|(holder, rule)| *holder == chain.name || jumps.iter().any(|jump| rule.ends_with(jump))) {
            return Ok(false);
        }
        chain.run(host, "-X", &[]).map(|()| true)
    }))
}

pub fn offer_policy(host: &Host, chain: &Chain, policy: &str) -> Result<()> {
    offer(host, &POLICY, chain.details(dict! { "policy" => policy }))
}

fn restore_policy(probe: &Probe, details: &Dict) -> Result<Plan> {
    let (chain, policy) = (Chain::from_details(details)?, detail(details, "policy").to_owned());
    if chain.read_existing(probe)?.policy.as_ref() == Some(&policy) {
        return Ok(Plan::settled(""));
    }
    let outcome = format!("set to {policy}");
    Ok(undoing(format!("The policy of {}", chain.title()), &outcome, move |host| chain.run(host, "-P", &[policy])))
}
