//! Which hosts answer.

use std::collections::BTreeSet;

use brine_data::{Dict, Value, dict};
use brine_macros::{Params, function};
use brine_wire::{Args, Result};

use crate::across;
use crate::fleet::{Rollout, Target};
use crate::scope::Scope;
use crate::scope::registry::module;

module!(Runner "manage": up, down, status);

#[derive(Params)]
struct Hosts {
    #[keyword]
    #[default("*")]
    tgt: Value,
    #[default("glob")]
    tgt_type: String,
}

struct Pinged {
    up: BTreeSet<String>,
    down: BTreeSet<String>,
}

impl Hosts {
    fn ping(self, scope: &Scope) -> Result<Pinged> {
        let selection = across::select_for_step(scope, &Target { kind: self.tgt_type, expression: self.tgt })?;
        let reports = across::call_on_hosts(scope, &selection, Rollout::default(), "test.ping", &Args::default());
        let ids = |up| reports.iter().filter(|host| host.succeeded() == up).map(|host| host.id.clone()).collect();
        Ok(Pinged { up: ids(true), down: ids(false) })
    }
}

/// Return the ids of the hosts that answer.
#[function(ignores(timeout, gather_job_timeout))]
fn up(scope: &Scope, #[default("*")] tgt: Value, #[flatten] hosts: Hosts) -> Result<BTreeSet<String>> {
    Ok(Hosts { tgt, ..hosts }.ping(scope)?.up)
}

/// Return the ids of the hosts that do not answer.
#[function(lacks(removekeys), ignores(timeout, gather_job_timeout))]
fn down(scope: &Scope, #[flatten] hosts: Hosts) -> Result<BTreeSet<String>> {
    Ok(hosts.ping(scope)?.down)
}

/// Return both lists, as `up` and `down`.
#[function(ignores(output, timeout, gather_job_timeout))]
fn status(scope: &Scope, #[flatten] hosts: Hosts) -> Result<Dict> {
    let Pinged { up, down } = hosts.ping(scope)?;
    Ok(dict! { "up" => up, "down" => down })
}
