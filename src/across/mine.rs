//! The mine: values that hosts offer each other. Each is fetched when first asked for, once a command.
//!
//! What the mine runs cannot itself ask other hosts, so no cycle of waiting can form. Askers fetch on their own
//! threads, so no limit on concurrency can starve it.

use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_wire::{Args, CallError, Result, fail};

use super::{Asker, select};
use crate::facts::is_never_recorded;
use crate::fleet::{Fleet, MineKey, Offer, Remote, Target};
use crate::scope::{Scope, registry};
use crate::{matching, parallel};

/// Each matching host's value. `strict` fails where a host cannot answer.
pub fn get(asker: &Scope, target: &Target, name: &str, strict: bool) -> Result<Dict> {
    if !asker.may_ask_other_hosts() {
        return Ok(Dict::new());
    }
    let fleet = &asker.fleet;
    fleet.keep_connections();
    let selection = select(fleet, target, Asker::Host)?;

    // Threads are started only for the hosts that no one has asked yet.
    let mut unasked = selection.hosts.clone();
    unasked.retain(|remote| !fleet.mine.values.is_ready(&MineKey::new(&remote.id, name)));
    parallel::map(&unasked, fleet.max_procs, |remote| offer_of(fleet, remote, name));

    let offers = selection.hosts.iter().map(|remote| (remote, offer_of(fleet, remote, name)));
    let undecided = selection.undecided.iter().map(|(remote, error)| (remote, Err(error.clone())));
    let mut values = Dict::new();
    for (remote, offer) in offers.chain(undecided) {
        match offer {
            Ok(offer) if is_open_to(&offer, asker)? => {
                values.insert(&remote.id, &offer.value);
            }
            // To leave the host out would be a guess.
            Err(error) if is_never_recorded(&error) => return Err(error),
            // One host's error may tell of its pillar, which is not for another to see.
            Err(_) if strict && asker.serves_host() => fail!("{} cannot give '{name}'; see the log", remote.id),
            Err(error) if strict => fail!("{} cannot give '{name}': {error}", remote.id),
            _ => {}
        }
    }
    Ok(values)
}

/// The `mine_functions` of the master config, under those of the host's pillar, under those of its roster entry.
pub fn definitions(fleet: &Arc<Fleet>, remote: &Arc<Remote>) -> Result<Arc<Dict>> {
    fleet.mine.definitions.get(remote.id.clone(), || {
        let pillar = Scope::of_host(fleet, remote, |host| host.without_other_hosts().pillar())?;
        defined_with(fleet, remote, &pillar).map(Arc::new)
    })
}

/// Offers a value for the rest of the command.
pub fn send(scope: &Scope, name: &str, definition: &Value) -> Result<()> {
    let offer = run(scope, name, definition)?;
    scope.fleet.mine.values.set(MineKey::new(scope.id(), name), Arc::new(offer));
    Ok(())
}

/// The host's values are fetched again when next asked for.
pub fn forget(scope: &Scope) {
    scope.fleet.mine.values.forget(|key| key.host == scope.id());
}

fn offer_of(fleet: &Arc<Fleet>, remote: &Arc<Remote>, name: &str) -> Result<Arc<Offer>> {
    fleet.mine.values.get(MineKey::new(&remote.id, name), || {
        let fetched = Scope::of_host(fleet, remote, |host| run(host, name, &definition_of(fleet, remote, name)?));
        let warn = |error: &CallError| {
            if !is_never_recorded(error) {
                tracing::warn!("{}: left out of the mine's '{name}': {error}", remote.id);
            }
        };
        fetched.map(Arc::new).inspect_err(warn)
    })
}

fn definition_of(fleet: &Arc<Fleet>, remote: &Arc<Remote>, name: &str) -> Result<Value> {
    let all = match definitions(fleet, remote) {
        Ok(all) => all,
        // Pillar that counts on the mine may not render without it, and the function may be defined elsewhere.
        Err(error) => return defined_with(fleet, remote, &Dict::new())?.remove(name).ok_or(error),
    };
    match all.get(name) {
        Some(definition) => Ok(definition.clone()),
        None if registry::traits(name).always_in_mine => Ok(Dict::new().into()),
        None => fail!("it is not in the host's mine_functions"),
    }
}

fn defined_with(fleet: &Fleet, remote: &Remote, pillar: &Dict) -> Result<Dict> {
    let entry = remote.entry()?;
    let layers = [
        fleet.project.config.hosts.mine_functions.as_dict(),
        pillar.get_dict("mine_functions"),
        entry.minion_opts.get_dict("mine_functions"),
        Some(&entry.mine_functions),
    ];
    Ok(layers.into_iter().flatten().flatten().collect())
}

/// A definition is a mapping of keywords, or a list of arguments. Either may name the function and who may read it.
fn run(host: &Scope, name: &str, definition: &Value) -> Result<Offer> {
    let mut args = Args::from_list(definition.as_items());
    let function = args.keywords.remove("mine_function").map_or_else(|| name.into(), |function| function.to_string());
    let kind = args.keywords.remove("allow_tgt_type").map_or_else(|| "glob".into(), |kind| kind.to_string());
    let readers = args.keywords.remove("allow_tgt").filter(Value::is_truthy);

    let returned = host.without_other_hosts().for_rendering().call(&function, args)?;
    // A false answer is a value. The output of a command that failed is not.
    if returned.retcode != 0 && returned.value.as_str().is_some() {
        fail!("{function} ended with retcode {}", returned.retcode);
    }
    Ok(Offer { value: returned.value, allowed: readers.map(|expression| Target { kind, expression }) })
}

/// The controller may read any.
fn is_open_to(offer: &Offer, asker: &Scope) -> Result<bool> {
    match &offer.allowed {
        Some(allowed) if asker.remote().is_some() => matching::matches(asker, &allowed.kind, &allowed.expression),
        _ => Ok(true),
    }
}
