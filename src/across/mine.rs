//! The mine: values that hosts offer each other. Each is fetched when first asked for, once a command.
//!
//! What the mine runs cannot itself ask other hosts, so no cycle of waiting can form. Askers fetch on their own
//! threads, so no limit on concurrency can starve it.

use std::collections::HashSet;
use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_wire::{Args, CallError, Result, fail};

use super::{Asker, outage, select};
use crate::facts::is_never_recorded;
use crate::fleet::{Fleet, Gathered, Gathering, MineKey, Offer, Remote, Target};
use crate::profile::{self, Phase};
use crate::scope::{Scope, registry};
use crate::{matching, parallel};

/// Each matching host's value. `strict` fails where a host cannot answer.
pub fn get(asker: &Scope, target: &Target, name: &str, strict: bool) -> Result<Dict> {
    if !asker.may_ask_other_hosts() {
        return Ok(Dict::new());
    }
    let fleet = &asker.fleet;
    let gathering = Gathering { target: target.to_string(), name: name.into(), strict };
    let gathered = || fleet.mine.gathered.get(gathering, || gather(fleet, target, name, strict).map(Arc::new));
    let gathered = profile::timed(Phase::Mine, name, gathered)?;
    match &gathered.fault {
        Some((_, error)) if is_never_recorded(error) => return Err(error.clone()),
        // One host's error may tell of its pillar, which is not for another to see.
        Some((id, _)) if asker.serves_host() => fail!("{id} cannot give '{name}'; see the log"),
        Some((id, error)) => fail!("{id} cannot give '{name}': {error}"),
        None => {}
    }

    let mut barred = HashSet::new();
    for (id, offer) in &gathered.restricted {
        if !is_open_to(offer, asker)? {
            barred.insert(id.as_str());
        }
    }
    let mut values = gathered.values.clone();
    if !barred.is_empty() {
        values.retain(|id, _| !id.as_str().is_some_and(|id| barred.contains(id)));
    }
    Ok(values)
}

fn gather(fleet: &Arc<Fleet>, target: &Target, name: &str, strict: bool) -> Result<Gathered> {
    fleet.keep_connections();
    let mut selection = select(fleet, target, Asker::Host)?;
    if !strict {
        outage::decide_by_last_matches(fleet, target, &mut selection);
    }

    // Threads are started only for the hosts that no one has asked yet.
    let mut unasked = selection.hosts.clone();
    unasked.retain(|remote| !fleet.mine.values.is_ready(&MineKey::new(&remote.id, name)));
    parallel::map(&unasked, fleet.max_procs, |remote| offer_of(fleet, remote, name));

    let offers = selection.hosts.iter().map(|remote| (remote, offer_of(fleet, remote, name)));
    let undecided = selection.undecided.iter().map(|(remote, error)| (remote, Err(error.clone())));
    let mut gathered = Gathered::default();
    for (remote, offer) in offers.chain(undecided) {
        let stand_in = offer.as_ref().ok().and_then(|offer| offer.stands_in_for.clone());
        match stand_in.filter(|_| strict).map_or(offer, Err) {
            Ok(offer) => {
                gathered.values.insert(&remote.id, &offer.value);
                if !offer.allowed.is_empty() {
                    gathered.restricted.push((remote.id.clone(), offer));
                }
            }
            // To leave out a host that was never recorded would be a guess.
            Err(error) if strict || is_never_recorded(&error) => {
                gathered.fault.get_or_insert((remote.id.clone(), error));
            }
            Err(_) => {}
        }
    }
    Ok(gathered)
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
    scope.fleet.mine.gathered.forget(|gathering| gathering.name == name);
    Ok(())
}

/// The host's values are fetched again when next asked for.
pub fn forget(scope: &Scope) {
    scope.fleet.mine.values.forget(|key| key.host == scope.id());
    scope.fleet.mine.gathered.forget(|_| true);
}

fn offer_of(fleet: &Arc<Fleet>, remote: &Arc<Remote>, name: &str) -> Result<Arc<Offer>> {
    fleet.mine.values.get(MineKey::new(&remote.id, name), || {
        let warn = |error: &CallError| {
            if !is_never_recorded(error) {
                tracing::warn!("{}: left out of the mine's '{name}': {error}", remote.id);
            }
        };
        let offer = match Scope::of_host(fleet, remote, |host| ask(host, remote, name)) {
            Ok(answer) => {
                outage::keep_offer(fleet, remote, name, answer.as_ref().ok());
                answer
            }
            Err(cause) => outage::last_offer(fleet, remote, name, cause).map(|mut offer| {
                // Today's readers count too, as far as they are known without the host.
                let definition = definition_of(fleet, remote, name).ok().flatten();
                offer.allowed.extend(definition.and_then(|written| Definition::read(name, &written).readers));
                offer
            }),
        };
        offer.map(Arc::new).inspect_err(warn)
    })
}

/// The outer error is that of a host which cannot answer. The inner is its answer that it has no such value.
fn ask(host: &Scope, remote: &Arc<Remote>, name: &str) -> Result<Result<Offer>> {
    let Some(definition) = definition_of(&host.fleet, remote, name)? else {
        return Ok(Err(CallError::failed("it is not in the host's mine_functions")));
    };
    match run(host, name, &definition) {
        Err(error) if remote.obstacle().is_some() || error.is_out_of_touch() => Err(error),
        answer => Ok(answer),
    }
}

fn definition_of(fleet: &Arc<Fleet>, remote: &Arc<Remote>, name: &str) -> Result<Option<Value>> {
    let all = match definitions(fleet, remote) {
        Ok(all) => all,
        // Pillar that counts on the mine may not render without it, and the function may be defined elsewhere.
        Err(error) => return defined_with(fleet, remote, &Dict::new())?.remove(name).ok_or(error).map(Some),
    };
    Ok(all.get(name).cloned().or_else(|| registry::traits(name).always_in_mine.then(|| Dict::new().into())))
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

/// A mapping of keywords, or a list of arguments. Either may name the function and who may read it.
struct Definition {
    function: String,
    args: Args,
    readers: Option<Target>,
}

impl Definition {
    fn read(name: &str, written: &Value) -> Self {
        let mut args = Args::from_list(written.as_items());
        let function =
            args.keywords.remove("mine_function").map_or_else(|| name.into(), |function| function.to_string());
        let kind = args.keywords.remove("allow_tgt_type").map_or_else(|| "glob".into(), |kind| kind.to_string());
        let readers = args.keywords.remove("allow_tgt").filter(Value::is_truthy);
        Self { function, args, readers: readers.map(|expression| Target { kind, expression }) }
    }
}

fn run(host: &Scope, name: &str, definition: &Value) -> Result<Offer> {
    let Definition { function, args, readers } = Definition::read(name, definition);
    let returned = host.without_other_hosts().for_rendering().call(&function, args)?;
    // A false answer is a value. The output of a command that failed is not.
    if returned.retcode != 0 && returned.value.as_str().is_some() {
        fail!("{function} ended with retcode {}", returned.retcode);
    }
    Ok(Offer { value: returned.value, allowed: Vec::from_iter(readers), stands_in_for: None })
}

/// The controller may read any.
fn is_open_to(offer: &Offer, asker: &Scope) -> Result<bool> {
    for allowed in offer.allowed.iter().filter(|_| asker.remote().is_some()) {
        if !matching::matches(asker, &allowed.kind, &allowed.expression)? {
            return Ok(false);
        }
    }
    Ok(true)
}
