//! The `state` functions that only look.

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Context, Result, Returned};

use super::{RunOptions, Subject, or_errors, sls_names};
use crate::compile::{Errors, High};
use crate::fileserver::FileServer;
use crate::render;
use crate::scope::Scope;
use crate::scope::registry::module;

module!(Function "state": sls_exists, id_exists, show_sls, show_rendered, show_low_sls, show_highstate, show_lowstate, show_top, show_states, show_state_usage);

/// Return whether the file roots have every one of the named SLS files. Nothing is rendered.
#[function(for_hosts, pure, loose, ignores(test, queue, pillar, pillarenv))]
fn sls_exists(scope: &Scope, mods: Value, #[keyword] saltenv: Option<String>) -> Result<Returned> {
    let files = &scope.project().files;
    let saltenv = saltenv.as_ref().unwrap_or(&scope.saltenv);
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
#[function(for_hosts, offline)]
fn id_exists(scope: &Scope, ids: Value, mods: Value, #[flatten] options: RunOptions) -> Result<bool> {
    let high = options.high(&options.enter(scope)?, Subject::Named(mods));
    // A list of errors would be true in a template.
    let high = high.map_err(|Errors(errors)| brine_wire::CallError::failed(errors.join("\n")))?;
    Ok(sls_names(&ids)?.iter().all(|id| high.require_id(id).is_ok()))
}

/// Return the states of the named SLS files, by ID.
#[function(for_hosts, offline)]
fn show_sls(scope: &Scope, mods: Value, saltenv: Option<String>, #[flatten] options: RunOptions) -> Result<Returned> {
    show(scope, RunOptions { saltenv, ..options }, Subject::Named(mods), |high| Ok(high.into_dict().into()))
}

/// Return the text of one SLS file as Jinja leaves it, even where that is no valid YAML. `state.show_sls` follows includes.
#[function(offline, explains)]
fn show_rendered(
    scope: &Scope,
    sls: String,
    saltenv: Option<String>,
    #[flatten] options: RunOptions,
) -> Result<String> {
    let scope = &RunOptions { saltenv, ..options }.enter(scope)?;
    scope.pillar()?;
    let files = &scope.project().files;
    let found = files.find_sls(&scope.saltenv, &sls)?.context(|| files.explain_missing_sls(&scope.saltenv, &sls))?;
    render::sls_text(scope, &found)
}

/// Return the states of the named SLS files, in order.
#[function(for_hosts, offline)]
fn show_low_sls(
    scope: &Scope,
    mods: Value,
    saltenv: Option<String>,
    #[flatten] options: RunOptions,
) -> Result<Returned> {
    show(scope, RunOptions { saltenv, ..options }, Subject::Named(mods), |high| Ok(high.compile()?.into_list()))
}

/// Return the states that the top file gives this host, by ID.
#[function(for_hosts, offline)]
fn show_highstate(scope: &Scope, #[flatten] options: RunOptions) -> Result<Returned> {
    show(scope, options, Subject::Top(None), |high| Ok(high.into_dict().into()))
}

/// Return the states that the top file gives this host, in order.
#[function(for_hosts, offline)]
fn show_lowstate(scope: &Scope, #[flatten] options: RunOptions) -> Result<Returned> {
    show(scope, options, Subject::Top(None), |high| Ok(high.compile()?.into_list()))
}

/// Return the names of the SLS files whose states a highstate would apply.
#[function(for_hosts, offline)]
fn show_states(scope: &Scope, #[flatten] options: RunOptions) -> Result<Returned> {
    show(scope, options, Subject::Top(None), |high| {
        let chunks = high.compile()?.into_run(None)?.chunks;
        Ok(indexmap::IndexSet::<_>::from_iter(chunks.into_iter().map(|chunk| chunk.sls)).into_iter().collect())
    })
}

/// Return the SLS names that the top file gives this host, by environment.
#[function(for_hosts, offline)]
fn show_top(scope: &Scope, #[flatten] options: RunOptions) -> Result<Returned> {
    let matches = options.matches(&options.enter(scope)?, &Subject::Top(None));
    Ok(or_errors(matches.map(Dict::from_iter)))
}

/// Return, for each environment, the SLS files that this host's highstate uses and those that it does not.
#[function(for_hosts, offline)]
fn show_state_usage(scope: &Scope, #[flatten] options: RunOptions) -> Result<Returned> {
    show(scope, options, Subject::Top(None), |high| {
        let files = &scope.project().files;
        let by_env = files.envs().map(|env| Ok((env, usage(files, env, &high)?)));
        Ok(by_env.collect::<Result<Dict>>()?.into())
    })
}

fn usage(files: &FileServer, env: &str, high: &High) -> Result<Dict> {
    let is_used =
        |name: &String| files.find_sls(env, name).ok().flatten().is_some_and(|sls| high.files.contains(&sls.path));
    let (used, unused): (Vec<_>, Vec<_>) = files.sls_names(env)?.into_iter().partition(is_used);
    Ok(dict! {
        "used" => used.clone(),
        "unused" => unused.clone(),
        "count_all" => used.len() + unused.len(),
        "count_used" => used.len(),
        "count_unused" => unused.len(),
    })
}

fn show(
    scope: &Scope,
    options: RunOptions,
    subject: Subject,
    form: impl FnOnce(High) -> Result<Value, Errors>,
) -> Result<Returned> {
    Ok(or_errors(options.high(&options.enter(scope)?, subject).and_then(form)))
}
