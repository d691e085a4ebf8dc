//! The mine: values that hosts offer each other. Each is fetched when first asked for, once a command.
//!
//! What the mine runs cannot itself ask other hosts, so no cycle of waiting can form. Askers fetch on their own
//! threads, so no limit on concurrency can starve it.

use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_wire::{Args, CallError, Result, fail};

use super::{Asker, Fleet, Remote, Target, parallel};
use crate::once::Once;
use crate::scope::Scope;
use crate::wrapper;

/// A host's id, and a function or a target.
type Key = (String, String);

fn key(id: &str, subject: &str) -> Key {
    (id.into(), subject.into())
}

#[derive(Default)]
pub struct Mine {
    values: Once<Key, Arc<Offer>>,
    definitions: Once<String, Arc<Dict>>,
    matches: Once<Key, bool>,
}

struct Offer {
    value: Value,
    /// Who may read it.
    allowed: Option<Target>,
}

impl Mine {
    /// Each matching host's value. `strict` fails where a host cannot answer.
    pub fn get(&self, asker: &Scope, target: &Target, name: &str, strict: bool) -> Result<Dict> {
        if !asker.reaches_fleet {
            return Ok(Dict::new());
        }
        let fleet = &asker.fleet;
        fleet.keep_connections();
        let selection = fleet.select(target, Asker::Host)?;
        let offer = |remote: &Arc<Remote>| {
            self.values.get(key(&remote.id, name), || {
                let fetched = self.fetch(fleet, remote, name);
                fetched.inspect_err(|error| tracing::warn!("{}: left out of the mine's '{name}': {error}", remote.id))
            })
        };
        let mut missing = selection.hosts.clone();
        missing.retain(|remote| !self.values.is_ready(&key(&remote.id, name)));
        parallel::map(&missing, fleet.max_procs, offer);

        let undecided = selection.undecided.iter().map(|(remote, error)| (remote, Err(error.clone())));
        let mut values = Dict::new();
        for (remote, offer) in selection.hosts.iter().map(|remote| (remote, offer(remote))).chain(undecided) {
            match offer {
                Ok(offer) if offer.is_open_to(asker)? => drop(values.insert(&remote.id, &offer.value)),
                Err(_) if strict && asker.serves_host() => fail!("{} cannot give '{name}'; see the log", remote.id),
                Err(error) if strict => fail!("{} cannot give '{name}': {error}", remote.id),
                _ => {}
            }
        }
        Ok(values)
    }

    /// The `mine_functions` of the master config, under those of the host's pillar, under those of its roster entry.
    pub fn definitions(&self, fleet: &Arc<Fleet>, remote: &Arc<Remote>) -> Result<Arc<Dict>> {
        self.definitions.get(remote.id.clone(), || {
            let pillar = fleet.visit(remote, |scope| scope.cut_off().pillar())?;
            defined(fleet, remote, &pillar).map(Arc::new)
        })
    }

    /// Offers a value for the rest of the command.
    pub fn send(&self, scope: &Scope, name: &str, definition: &Value) -> Result<()> {
        let offer = run(&scope.cut_off(), name, definition)?;
        self.values.set(key(scope.id(), name), Arc::new(offer));
        Ok(())
    }

    /// The host's values are fetched again when next asked for.
    pub fn forget(&self, id: &str) {
        self.values.forget(|(host, _)| host == id);
    }

    pub(super) fn matches(&self, remote: &Remote, target: &str, decide: impl FnOnce() -> Result<bool>) -> Result<bool> {
        let warn = |error: &CallError| tracing::warn!("{}: left out of the target {target}: {error}", remote.id);
        self.matches.get(key(&remote.id, target), || decide().inspect_err(warn))
    }

    fn fetch(&self, fleet: &Arc<Fleet>, remote: &Arc<Remote>, name: &str) -> Result<Arc<Offer>> {
        // Pillar that counts on the mine may not render without it, and the function may be defined elsewhere.
        let definitions = || {
            self.definitions(fleet, remote).or_else(|error| {
                let others = defined(fleet, remote, &Dict::new())?;
                if others.contains_key(name) { Ok(Arc::new(others)) } else { Err(error) }
            })
        };
        fleet.visit(remote, |scope| {
            let definition = match definitions()?.get(name) {
                Some(definition) => definition.clone(),
                None if wrapper::traits(name).always_in_mine => Dict::new().into(),
                None => fail!("it is not in the host's mine_functions"),
            };
            run(&scope.cut_off(), name, &definition).map(Arc::new)
        })
    }
}

fn defined(fleet: &Fleet, remote: &Remote, pillar: &Dict) -> Result<Dict> {
    let entry = remote.entry()?;
    let sources = [fleet.project.config.all(), pillar, &entry.minion_opts];
    Ok(sources
        .into_iter()
        .filter_map(|source| source.get_dict("mine_functions"))
        .chain([&entry.mine_functions])
        .flatten()
        .collect())
}

/// A definition is a mapping of keywords, or a list of arguments. Either may name the function and who may read it.
fn run(scope: &Scope, name: &str, definition: &Value) -> Result<Offer> {
    let mut args = Args::from_list(definition.as_items());
    let function = args.keywords.remove("mine_function").map_or_else(|| name.into(), |function| function.to_string());
    let kind = args.keywords.remove("allow_tgt_type").map_or_else(|| "glob".into(), |kind| kind.to_string());
    let allowed =
        args.keywords.remove("allow_tgt").filter(Value::is_truthy).map(|expression| Target { kind, expression });
    let returned = scope.call(&function, args)?;
    // A false answer is a value. The output of a command that failed is not.
    if returned.retcode != 0 && returned.value.as_str().is_some() {
        fail!("{function} ended with retcode {}", returned.retcode);
    }
    Ok(Offer { value: returned.value, allowed })
}

impl Offer {
    fn is_open_to(&self, asker: &Scope) -> Result<bool> {
        match &self.allowed {
            Some(allowed) if asker.remote.is_some() => asker.matches(&allowed.kind, &allowed.expression),
            _ => Ok(true),
        }
    }
}
