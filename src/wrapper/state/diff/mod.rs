//! `state.diff`: what the working tree does to a host that a git revision does not.

mod describe;
mod tree;

use brine_data::Value;
use brine_macros::function;
use brine_wire::{Level, Result, Returned};

use super::{NOT_COMPILED, RunOptions, Subject, or_errors, sls_names};
use crate::compile::{Errors, High};
use crate::facts::is_never_recorded;
use crate::scope::Scope;
use crate::scope::registry::module;
use crate::{across, output};
use tree::Tree;

module!(Function "state": diff);

/// List the states and rendered files of the working tree that differ from those at a git revision.
///
/// It compiles the named SLS files, or the highstate, on both sides, and runs no state.
#[function(offline, compares)]
fn diff(scope: &Scope, revision: String, mods: Option<Value>, #[flatten] options: RunOptions) -> Result<Returned> {
    let compiled = across::at_revision(scope, &revision, |then, respell| {
        let then = &options.enter(then)?.with_test(Some(true));
        let high = high_then(then, &options, mods.clone());
        Ok(high.and_then(|high| Ok((tree::compile(then, high, respell)?, then.pillar()?))))
    })?;
    let old = compiled.map_err(|Errors(errors)| {
        Errors([format!("The tree does not compile at {revision}:")].into_iter().chain(errors).collect())
    });

    let scope = &options.enter(scope)?.with_test(Some(true));
    let new = options.high(scope, Subject::of(mods)).and_then(|high| tree::compile(scope, high, &|text| text.into()));
    Ok(or_errors(new.and_then(|new| {
        let (old, old_pillar) = old?;
        compare(scope, &old, &new, old_pillar != scope.pillar()?)
    })))
}

/// A named SLS that the revision lacks is new, and no fault.
fn high_then(scope: &Scope, options: &RunOptions, mods: Option<Value>) -> Result<High, Errors> {
    let Some(mods) = mods else { return options.high(scope, Subject::Top(None)) };
    let files = &scope.project().files;
    let mut existing = Vec::new();
    for pattern in sls_names(&mods)? {
        for name in files.expand_sls(&scope.saltenv, &pattern)? {
            existing.extend(files.find_sls(&scope.saltenv, &name)?.map(|sls| sls.name));
        }
    }
    if existing.is_empty() { Ok(High::default()) } else { options.high(scope, Subject::Named(existing.into())) }
}

/// It fails where the working tree has broken a template, or where a template could not be tried.
fn compare(scope: &Scope, old: &Tree, new: &Tree, pillar_differs: bool) -> Result<Returned, Errors> {
    let faults = old.values().chain(new.values()).flat_map(|state| &state.faults);
    let unrecorded =
        indexmap::IndexSet::<_>::from_iter(faults.filter(|fault| is_never_recorded(fault)).map(ToString::to_string));
    Errors(Vec::from_iter(unrecorded)).or(())?;

    let mut is_broken = false;
    for (tag, state) in new {
        let Some(fault) = state.faults.first() else { continue };
        if state.is_newly_broken(old.get(tag)) {
            is_broken = true;
        } else {
            let problem =
                format!("'{}' is compared as it is written, as it renders on neither side: {fault}", state.id);
            output::log(Level::Warning, scope.id(), &problem);
        }
    }
    let differences = describe::differences(old, new, pillar_differs);
    if !differences.is_empty() {
        scope.fleet.note_drift();
    }
    Ok(Returned::with_retcode(differences, if is_broken { NOT_COMPILED } else { 0 }))
}
