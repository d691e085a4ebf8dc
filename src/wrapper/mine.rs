//! Values that hosts offer each other through `mine_functions`.

use brine_data::{Dict, Value};
use brine_macros::function;
use brine_wire::{Kwargs, Result, Varargs, fail};

use crate::across::{self, mine};
use crate::fleet::Target;
use crate::matching;
use crate::scope::Scope;
use crate::scope::registry::module;

module!(Function "mine": get, valid, send, update);

/// Return each matching host's value of a mine function; for a list of functions, one such mapping each.
/// A host that cannot answer gives its last value, or is left out. With `strict` or the setting `mine_strict`, the call fails.
#[function(for_hosts, offline, lacks(regular_minions, ssh_minions = true))]
fn get(
    scope: &Scope,
    tgt: Value,
    fun: Value,
    #[default("glob")] tgt_type: String,
    #[default(false)] exclude_minion: bool,
    strict: Option<bool>,
    expr_form: Option<String>,
    roster: Option<String>,
) -> Result<Dict> {
    across::refuse_other_roster(scope, roster)?;
    let target = Target { kind: expr_form.unwrap_or(tgt_type), expression: tgt };
    let strict = strict.unwrap_or(scope.config().hosts.mine_strict);
    let values = |name: &str| {
        let mut values = mine::get(scope, &target, name, strict)?;
        if exclude_minion {
            values.remove(scope.id());
        }
        Ok(values)
    };
    match fun.as_str().filter(|name| !name.contains(',')) {
        Some(name) => values(name),
        None => matching::names(&fun).into_iter().map(|name| values(&name).map(|values| (name, values))).collect(),
    }
}

/// Return this host's `mine_functions`.
#[function(for_hosts, offline)]
fn valid(scope: &Scope) -> Result<Dict> {
    match scope.remote() {
        Some(remote) if scope.may_ask_other_hosts() => Ok(Dict::clone(&*mine::definitions(&scope.fleet, remote)?)),
        _ => fail!("only a host has mine functions"),
    }
}

/// Run a function and offer its value under `name`, until this command ends.
#[function(for_hosts)]
fn send(scope: &Scope, name: String, args: Varargs, kwargs: Kwargs) -> Result<bool> {
    let definition = args.0.into_iter().chain([kwargs.0.into()]).collect();
    mine::send(scope, &name, &definition)?;
    Ok(true)
}

/// Forget this host's values, so that the next `mine.get` fetches them again.
#[function(for_hosts, aliases(flush), ignores(clear), lacks(mine_functions))]
fn update(scope: &Scope) -> Result<bool> {
    mine::forget(scope);
    Ok(true)
}
