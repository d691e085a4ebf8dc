//! One host runs a function on others, as far as the master config's `peer` allows.

use std::sync::Arc;

use brine_data::regex::Regex;
use brine_data::{Dict, Value, dict};
use brine_macros::{Params, function};
use brine_wire::{Args, Result, Returned, fail};

use crate::across::{self, Asker};
use crate::fleet::{Remote, Selection, Target};
use crate::scope::Scope;
use crate::scope::registry::{self, module};
use crate::{matching, parallel};

module!(Function "publish": publish, full_data);

/// The argument by which a function learns who published it.
const SENDER: &str = "__pub_id";

#[derive(Params)]
struct Job {
    tgt: Value,
    fun: String,
    arg: Vec<Value>,
    #[default("glob")]
    tgt_type: String,
    #[keyword]
    roster: Option<String>,
}

/// Run a function on the matching hosts, and return each one's value. A host that cannot answer is left out.
#[function(for_hosts, lacks(returner, via_master, regular_minions, ssh_minions = true), ignores(timeout))]
fn publish(scope: &Scope, #[flatten] job: Job) -> Result<Dict> {
    Ok(run(scope, job)?.into_iter().map(|(id, returned)| (id, returned.value)).collect())
}

/// As `publish.publish`, with each value under `ret` beside its `retcode`.
#[function(for_hosts, lacks(returner, regular_minions, ssh_minions = true), ignores(timeout))]
fn full_data(scope: &Scope, #[flatten] job: Job) -> Result<Dict> {
    let full = |(id, Returned { value, retcode })| (id, dict! { "ret" => value, "retcode" => retcode });
    Ok(run(scope, job)?.into_iter().map(full).collect())
}

fn run(scope: &Scope, Job { tgt, fun, arg, tgt_type, roster }: Job) -> Result<Vec<(String, Returned)>> {
    across::refuse_other_roster(scope, roster)?;
    if !scope.may_ask_other_hosts() {
        fail!("a function that was published, or that the mine runs, cannot publish");
    }
    let allowed = allowed_targets(scope, &fun)?;
    if allowed.is_empty() {
        fail!("'{}' may not publish {fun}; allow it under peer: in the master config", scope.id());
    }

    let fleet = &scope.fleet;
    fleet.keep_connections();
    let Selection { hosts, undecided, .. } =
        across::select(fleet, &Target { kind: tgt_type, expression: tgt }, Asker::Host)?;
    for (remote, error) in undecided {
        tracing::warn!("{}: left out of the published {fun}: {error}", remote.id);
    }
    for remote in &hosts {
        if !allowed.iter().any(|target| is_within(scope, remote, target)) {
            fail!("'{}' may not publish {fun} to '{}'; see peer: in the master config", scope.id(), remote.id);
        }
    }
    let mut args = Args::from_published(&arg);
    // Whatever the host says of itself.
    if registry::signature(&fun).is_some_and(|signature| signature.declares(SENDER))
        || args.keywords.contains_key(SENDER)
    {
        args.keywords.insert(SENDER, scope.id());
    }
    let replies = parallel::map(&hosts, fleet.max_procs, |remote| {
        let reply = scope.without_other_hosts().visit(remote, |other| other.call_for_operator(&fun, args.clone()));
        let warn = |error: &_| tracing::warn!("{}: left out of the published {fun}: {error}", remote.id);
        Some((remote.id.clone(), reply.inspect_err(warn).ok()?))
    });
    Ok(replies.into_iter().flatten().collect())
}

/// A target that cannot be read, or a host that cannot say, allows nothing.
fn is_within(scope: &Scope, remote: &Arc<Remote>, target: &Value) -> bool {
    let matches = |other: &Scope| matching::matches(&other.without_other_hosts(), "compound", target);
    Scope::of_host(&scope.fleet, remote, matches).unwrap_or(false)
}

/// `peer` maps patterns of ids to lists, each item a pattern of functions or a target with such a list.
fn allowed_targets(scope: &Scope, function: &str) -> Result<Vec<Value>> {
    let peer = scope.config().hosts.peer.get()?;
    let fits = |pattern: &Value, text: &str| {
        let whole = Regex::new(&format!("(?:{pattern})$")).and_then(|whole| Ok(whole.match_start(text)?.is_some()));
        whole.map_err(|error| peer.refuse(error))
    };
    let any_host = Value::from("*");
    let mut targets = Vec::new();
    for (senders, rules) in &peer.value {
        if !fits(senders, scope.id())? {
            continue;
        }
        for rule in rules.as_items() {
            let (target, functions) = rule.as_single_entry().unwrap_or((&any_host, rule));
            for pattern in functions.as_items() {
                if fits(pattern, function)? {
                    targets.push(target.clone());
                }
            }
        }
    }
    Ok(targets)
}
