//! A `service` module in Python: the site's own, or one that is borrowed for an init system that brine lacks.

use std::collections::BTreeMap;

use brine_data::Value;
use brine_wire::{Args, Result, fail};

use super::{Action, Boot, Down, Manager, Status, native};
use crate::engine::is_option;
use crate::python::{ask_provider, declared_by, provided, provides, takes_any_keyword};
use crate::{Host, Probe};

/// All that this provider may call.
const FUNCTIONS: [&str; 11] = [
    "service.status",
    "service.start",
    "service.stop",
    "service.restart",
    "service.reload",
    "service.force_reload",
    "service.available",
    "service.enabled",
    "service.enable",
    "service.disable",
    "service.get_all",
];

/// The arguments of a state that brine has already acted on.
const DECIDED: [&str; 6] = ["name", "enable", "init_delay", "reload", "force", "full_restart"];

/// What the module does not define is left to brine's own provider.
pub struct InPython;

pub fn is_wanted(probe: &Probe) -> Result<bool> {
    for function in FUNCTIONS {
        if provides(probe, function)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `None` where the module lacks the function. It gets those arguments of the state in hand that it can take.
fn ask(probe: &Probe, function: &str, name: &str) -> Result<Option<bool>> {
    let Some(described) = provided(probe, function)? else { return Ok(None) };
    let given = probe.chunk().filter(|chunk| chunk.module == "service").into_iter().flat_map(|chunk| &chunk.args);
    let declared = declared_by(&described);
    let is_taken = |key: &str| {
        !is_option(key)
            && !DECIDED.contains(&key)
            && (takes_any_keyword(&described) || declared.iter().any(|own| own == key))
    };
    let keywords = given.filter(|(key, _)| key.as_str().is_some_and(is_taken)).collect();
    Ok(Some(ask_provider(probe, function, Args { keywords, ..Args::positional([name]) })?.is_truthy()))
}

fn succeeded(function: &str, name: &str, answer: bool) -> Result<()> {
    if !answer {
        fail!("{function} returned False for {name}");
    }
    Ok(())
}

impl Manager for InPython {
    fn status(&self, probe: &Probe, name: &str) -> Result<Status> {
        if !self.is_available(probe, name)? {
            return Ok(Status::MISSING);
        }
        match ask(probe, "service.status", name)? {
            Some(is_running) => Ok(Status::of_script(is_running)),
            None => native(probe).status(probe, name),
        }
    }

    fn boot(&self, probe: &Probe, name: &str) -> Result<Boot> {
        match ask(probe, "service.enabled", name)? {
            Some(is_enabled) => Ok(Boot::of(is_enabled)),
            None => native(probe).boot(probe, name),
        }
    }

    fn all(&self, probe: &Probe) -> Result<BTreeMap<String, Boot>> {
        let Some(names) = self.names(probe)? else { return native(probe).all(probe) };
        names.into_iter().map(|name| self.boot(probe, &name).map(|boot| (name, boot))).collect()
    }

    fn act(&self, host: &Host, name: &str, action: Action, no_block: bool) -> Result<()> {
        let function = format!("service.{}", action.verb().replace('-', "_"));
        match ask(host, &function, name)? {
            Some(answer) => succeeded(&function, name, answer),
            None => native(host).act(host, name, action, no_block),
        }
    }

    fn set_boot(&self, host: &Host, name: &str, enabled: bool) -> Result<()> {
        let function = if enabled { "service.enable" } else { "service.disable" };
        match ask(host, function, name)? {
            Some(answer) => succeeded(function, name, answer),
            None => native(host).set_boot(host, name, enabled),
        }
    }

    fn why_down(&self, probe: &Probe, name: &str) -> Result<Down> {
        if provides(probe, "service.status")? { Ok(Down::Failed(None)) } else { native(probe).why_down(probe, name) }
    }

    fn catch_up(&self, host: &Host, name: &str) -> Result<()> {
        if provides(host, "service.status")? { Ok(()) } else { native(host).catch_up(host, name) }
    }
}

impl InPython {
    fn is_available(&self, probe: &Probe, name: &str) -> Result<bool> {
        match ask(probe, "service.available", name)? {
            Some(is_available) => Ok(is_available),
            None => Ok(self.names(probe)?.is_none_or(|names| names.iter().any(|known| known == name))),
        }
    }

    fn names(&self, probe: &Probe) -> Result<Option<Vec<String>>> {
        if !provides(probe, "service.get_all")? {
            return Ok(None);
        }
        let names = ask_provider(probe, "service.get_all", Args::default())?;
        Ok(Some(names.as_items().iter().map(Value::to_string).collect()))
    }
}
