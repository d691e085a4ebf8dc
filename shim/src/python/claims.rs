//! Whether Python may define a function or a state. Unless it may, a call never waits for Python.
//!
//! The site's own file wins over brine's definition, and that over what `python_packages` lends.

use std::collections::HashSet;
use std::sync::Arc;

use brine_wire::{Answer, Level, PythonKind, PythonModule, Question, Result};
use parking_lot::Mutex;

use crate::{Probe, controller, registry};

pub(crate) struct Claim {
    /// That of the first file that may define it.
    pub label: String,
    /// Whether a lent definition counts, where the site has none.
    pub borrows: bool,
}

impl Claim {
    pub fn of(probe: &Probe, kind: PythonKind, name: &str) -> Result<Option<Self>> {
        Self::find(probe, kind, name, probe.python().borrows && brine_lacks(probe, kind, name))
    }

    /// For a function such as `mod_watch`, which is lent only together with the state that it serves.
    pub fn of_hook(probe: &Probe, state: &str, hook: &str) -> Result<Option<Self>> {
        let setup = probe.python();
        let kind = PythonKind::States;
        let borrows = setup.borrows && brine_lacks(probe, kind, state) && setup.claimant(kind, state).is_none();
        Self::find(probe, kind, hook, borrows)
    }

    fn find(probe: &Probe, kind: PythonKind, name: &str, borrows: bool) -> Result<Option<Self>> {
        let mut label = probe.python().claimant(kind, name).map(|file| file.label.clone());
        if label.is_none() && kind == PythonKind::Modules {
            label = chosen_provider(probe, name)?;
        }
        if label.is_none() && borrows {
            label = lenders(probe, kind)?.iter().find(|file| file.may_define(name)).map(|file| file.label.clone());
        }
        Ok(label.map(|label| Self { label, borrows }))
    }
}

fn brine_lacks(probe: &Probe, kind: PythonKind, name: &str) -> bool {
    let (module, function) = name.split_once('.').unwrap_or((name, ""));
    let is_built_in = match kind {
        PythonKind::States => registry::has_state(module, function),
        _ => registry::function(name).is_some() || probe.python().controller_functions.iter().any(|own| own == name),
    };
    !is_built_in || registry::is_unserved(probe, kind, module)
}

/// Leaves those of brine's names that work on this host.
pub(super) fn keep_served(probe: &Probe, kind: PythonKind, names: &mut Vec<String>) {
    names.retain(|name| !registry::is_unserved(probe, kind, name.split('.').next().unwrap_or_default()));
}

/// Asked for once.
pub(super) fn lenders(probe: &Probe, kind: PythonKind) -> Result<Arc<Vec<PythonModule>>> {
    let known = &probe.machine.python.lenders;
    if let Some(modules) = known.lock().get(&kind) {
        return Ok(modules.clone());
    }
    let awaited = probe.controller().send(Question::Lenders(kind));
    let Answer::Modules(modules) = awaited()? else { return Err(controller::mismatch()) };
    Ok(known.lock().entry(kind).or_insert(Arc::new(modules)).clone())
}

/// The modules whose entry in `providers` was warned of.
#[derive(Default)]
struct Unprovided(Mutex<HashSet<String>>);

/// The label of the file that `providers` names for the function's module, if that may define it.
fn chosen_provider(probe: &Probe, name: &str) -> Result<Option<String>> {
    let setup = probe.python();
    let (module, function) = name.split_once('.').unwrap_or((name, ""));
    let Some(stem) = setup.providers.get(module) else { return Ok(None) };
    let lent = if setup.borrows { lenders(probe, PythonKind::Modules)? } else { Arc::default() };
    let mut files = setup.of_kind(PythonKind::Modules).chain(lent.iter());
    let file = files.find(|file| file.names.first() == Some(stem));
    if file.is_none() && probe.memo::<Unprovided>().0.lock().insert(module.into()) {
        let problem = format!("neither _modules nor python_packages has {stem}.py, so {module} is brine's own");
        probe.log(Level::Warning, format!("providers: {problem}"));
    }
    Ok(file.filter(|file| file.may_have(function)).map(|file| file.label.clone()))
}
