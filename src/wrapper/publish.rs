//! One host runs a function on others, as far as the master config's `peer` allows.

use brine_data::regex::Regex;
use brine_data::{Dict, Value, dict};
use brine_macros::{Params, function};
use brine_wire::{Args, Result, Returned, fail};

use super::module;
use crate::fleet::{Asker, Target, parallel};
use crate::matching::Syntax;
use crate::scope::Scope;

module!("publish": publish, full_data);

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
    scope.refuse_other_roster(roster)?;
    if !scope.reaches_fleet {
        fail!("a function that was published, or that the mine runs, cannot publish");
    }
    let (fleet, allowed) = (&scope.fleet, allowed_targets(scope, &fun)?);
    if allowed.is_empty() {
        fail!("'{}' may not publish {fun}; allow it under peer: in the master config", scope.id());
    }
    fleet.keep_connections();
    let hosts = fleet.select(&Target { kind: tgt_type, expression: tgt }, Asker::Host)?.hosts;
    for remote in &hosts {
        let covers = |target: &Value| {
            Syntax::new(fleet.nodegroups())
                .parse("compound", target)
                .is_ok_and(|matcher| fleet.visit(remote, |other| matcher.matches(&other.cut_off())).unwrap_or(false))
        };
        if !allowed.iter().any(covers) {
            fail!("'{}' may not publish {fun} to '{}'; see peer: in the master config", scope.id(), remote.id);
        }
    }
    let args = Args::from_published(&arg);
    let replies = parallel::map(&hosts, fleet.max_procs, |remote| {
        let reply = scope.cut_off().visit(remote, |other| other.call_for_operator(&fun, args.clone()));
        let warn = |error: &_| tracing::warn!("{}: left out of the published {fun}: {error}", remote.id);
        Some((remote.id.clone(), reply.inspect_err(warn).ok()?))
    });
    Ok(replies.into_iter().flatten().collect())
}

/// `peer` maps patterns of ids to lists, each item a pattern of functions or a target with such a list.
fn allowed_targets(scope: &Scope, function: &str) -> Result<Vec<Value>> {
    let config = &scope.project().config;
    let fits = |pattern: &Value, text: &str| {
        let whole = Regex::new(&format!("(?:{pattern})$")).and_then(|whole| Ok(whole.match_start(text)?.is_some()));
        whole.map_err(|error| config.refuse("peer", error))
    };
    let mut targets = Vec::new();
    for (senders, rules) in config.get::<Dict>("peer")?.unwrap_or_default() {
        for rule in if fits(&senders, scope.id())? { rules.as_items() } else { &[] } {
            let (target, functions) =
                rule.as_single_entry().map_or(("*".into(), rule), |(target, list)| (target.clone(), list));
            for pattern in functions.as_items() {
                targets.extend(fits(pattern, function)?.then(|| target.clone()));
            }
        }
    }
    Ok(targets)
}
