//! The `state` functions that only look.

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Result, Returned};

use super::{Settings, Subject, or_errors, sls_names};
use crate::compile::{Errors, High};
use crate::scope::Scope;
use crate::wrapper::module;

module!("state": sls_exists, id_exists, show_sls, show_low_sls, show_highstate, show_lowstate, show_top, show_states, show_state_usage);

/// Return whether the file roots have every one of the named SLS files. Nothing is rendered.
#[function(for_hosts, pure, loose, ignores(test, queue, pillar, pillarenv))]
fn sls_exists(scope: &Scope, mods: Value, #[keyword] saltenv: Option<String>) -> Result<Returned> {
    let (files, saltenv) = (&scope.project().files, saltenv.as_ref().unwrap_or(&scope.saltenv));
    let patterns = sls_names(&mods).unwrap_or_default();
    let mut exists = !patterns.is_empty();
    for pattern in patterns {
        for name in files.expand_sls(saltenv, &pattern)? {
            exists &= files.find_sls(saltenv, &name)?.is_some();
        }
    }
    Ok(Returned::with_retcode(exists, i32::from(!exists)))
}

/// Return whether the named SLS files declare every one of the IDs.
#[function(for_hosts)]
fn id_exists(scope: &Scope, ids: Value, mods: Value, #[flatten] settings: Settings) -> Result<bool> {
    let high = settings.high(&settings.enter(scope)?, Subject::Named(mods));
    // A list of errors would be true in a template.
    let high = high.map_err(|Errors(errors)| brine_wire::CallError::failed(errors.join("\n")))?;
    Ok(sls_names(&ids)?.iter().all(|id| high.require_id(id).is_ok()))
}

/// Return the states of the named SLS files, by ID.
#[function(for_hosts)]
fn show_sls(scope: &Scope, mods: Value, saltenv: Option<String>, #[flatten] settings: Settings) -> Result<Returned> {
    show(scope, Settings { saltenv, ..settings }, Subject::Named(mods), |high| Ok(high.into_dict().into()))
}

/// Return the states of the named SLS files, in order.
#[function(for_hosts)]
fn show_low_sls(
    scope: &Scope,
    mods: Value,
    saltenv: Option<String>,
    #[flatten] settings: Settings,
) -> Result<Returned> {
    show(scope, Settings { saltenv, ..settings }, Subject::Named(mods), |high| Ok(high.compile()?.into_list()))
}

/// Return the states that the top file gives this host, by ID.
#[function(for_hosts)]
fn show_highstate(scope: &Scope, #[flatten] settings: Settings) -> Result<Returned> {
    show(scope, settings, Subject::Top(None), |high| Ok(high.into_dict().into()))
}

/// Return the states that the top file gives this host, in order.
#[function(for_hosts)]
fn show_lowstate(scope: &Scope, #[flatten] settings: Settings) -> Result<Returned> {
    show(scope, settings, Subject::Top(None), |high| Ok(high.compile()?.into_list()))
}

/// Return the names of the SLS files whose states a highstate would apply.
#[function(for_hosts)]
fn show_states(scope: &Scope, #[flatten] settings: Settings) -> Result<Returned> {
    show(scope, settings, Subject::Top(None), |high| {
        let chunks = high.compile()?.into_run(None)?.chunks;
        Ok(indexmap::IndexSet::<_>::from_iter(chunks.into_iter().map(|chunk| chunk.sls)).into_iter().collect())
    })
}

/// Return the SLS names that the top file gives this host, by environment.
#[function(for_hosts)]
fn show_top(scope: &Scope, #[flatten] settings: Settings) -> Result<Returned> {
    let matches = settings.matches(&settings.enter(scope)?, &Subject::Top(None));
    Ok(or_errors(matches.map(Dict::from_iter).map_err(Errors::from)))
}

/// Return, for each environment, the SLS files that this host's highstate uses and those that it does not.
#[function(for_hosts)]
fn show_state_usage(scope: &Scope, #[flatten] settings: Settings) -> Result<Returned> {
    let (files, scope) = (&scope.project().files, &settings.enter(scope)?);
    let usage = |high: High| {
        let of_env = |env: &str| {
            let is_used = |name: &String| {
                files.find_sls(env, name).ok().flatten().is_some_and(|sls| high.files.contains(&sls.path))
            };
            let (used, unused): (Vec<_>, Vec<_>) = files.sls_names(env)?.into_iter().partition(is_used);
            let counts = dict! { "count_all" => used.len() + unused.len(), "count_used" => used.len(), "count_unused" => unused.len() };
            Ok((
                Value::from(env),
                dict! { "used" => used, "unused" => unused }.into_iter().chain(counts).collect::<Dict>(),
            ))
        };
        files.envs().map(of_env).collect::<Result<Dict, Errors>>()
    };
    Ok(or_errors(settings.high(scope, Subject::Top(None)).and_then(usage)))
}

fn show(
    scope: &Scope,
    settings: Settings,
    subject: Subject,
    form: fn(High) -> Result<Value, Errors>,
) -> Result<Returned> {
    Ok(or_errors(settings.high(&settings.enter(scope)?, subject).and_then(form)))
}
