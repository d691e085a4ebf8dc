//! Runners that ask the hosts, or the controller itself.

use std::collections::BTreeSet;

use brine_data::{Dict, Value, dict};
use brine_macros::{Params, function};
use brine_wire::{Args, Context, Kwargs, Module, Result, Returned, Varargs};

use crate::Function;
use crate::fleet::{Rollout, Target};
use crate::scope::Scope;

pub const MANAGE: Module<Function> = Module::new("manage", &[up::DEFINITION, down::DEFINITION, status::DEFINITION]);
pub const MINE: Module<Function> = Module::new("mine", &[get::DEFINITION]);
pub const PILLAR: Module<Function> = Module::new("pillar", &[show_pillar::DEFINITION]);
pub const SALT: Module<Function> = Module::new("salt", &[cmd::DEFINITION]);

#[derive(Params)]
struct Hosts {
    #[keyword]
    #[default("*")]
    tgt: Value,
    #[default("glob")]
    tgt_type: String,
}

impl Hosts {
    fn with_answer(self, scope: &Scope) -> Result<[BTreeSet<String>; 2]> {
        let selection = scope.select(&Target { kind: self.tgt_type, expression: self.tgt })?;
        let reports = scope.call_on_hosts(&selection, Rollout::default(), "test.ping", &Args::default());
        let ids = |up| reports.iter().filter(|host| host.succeeded() == up).map(|host| host.id.clone()).collect();
        Ok([ids(true), ids(false)])
    }
}

/// Return the ids of the hosts that answer.
#[function(ignores(timeout, gather_job_timeout))]
fn up(scope: &Scope, #[default("*")] tgt: Value, #[flatten] hosts: Hosts) -> Result<BTreeSet<String>> {
    Hosts { tgt, ..hosts }.with_answer(scope).map(|[up, _]| up)
}

/// Return the ids of the hosts that do not answer.
#[function(lacks(removekeys), ignores(timeout, gather_job_timeout))]
fn down(scope: &Scope, #[flatten] hosts: Hosts) -> Result<BTreeSet<String>> {
    hosts.with_answer(scope).map(|[_, down]| down)
}

/// Return both lists, as `up` and `down`.
#[function(ignores(output, timeout, gather_job_timeout))]
fn status(scope: &Scope, #[flatten] hosts: Hosts) -> Result<Dict> {
    hosts.with_answer(scope).map(|[up, down]| dict! { "up" => up, "down" => down })
}

/// Return each matching host's value of a mine function.
#[function]
fn get(
    scope: &Scope,
    tgt: Value,
    fun: Value,
    #[default("glob")] tgt_type: Value,
    strict: Option<bool>,
) -> Result<Returned> {
    scope.call("mine.get", Args::positional([tgt, fun, tgt_type]).with("strict", strict))
}

/// Return a host's pillar, or with no id the controller's.
#[function]
fn show_pillar(
    scope: &Scope,
    minion: Option<String>,
    #[keyword] pillarenv: Option<String>,
    saltenv: Option<String>,
) -> Result<Returned> {
    let args = Args::default().with("pillarenv", pillarenv).with("saltenv", saltenv);
    let Some(id) = minion.filter(|id| id != "*") else { return scope.call("pillar.items", args) };
    let remote = scope.fleet.all_hosts()?.into_iter().find(|remote| remote.id == id);
    scope.visit(&remote.context(|| format!("'{id}' is not in the roster"))?, |host| host.call("pillar.items", args))
}

/// Call an execution function on the controller: its name, and then its arguments.
#[function(relays)]
fn cmd(scope: &Scope, words: Varargs, kwargs: Kwargs) -> Result<Returned> {
    let (function, mut args) = Args { positional: words.0, keywords: kwargs.0 }.split_off_name("fun")?;
    // The controller's pillar is always there for a function that reads it.
    args.keywords.remove("with_pillar");
    scope.call_for_operator(&function, args)
}
