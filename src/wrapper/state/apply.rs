//! The `state` functions that run states.

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Args, Binder, CallError, Chunk, Context, FromArg, Kwargs, Params, Result, Returned, StateRun};

use super::{Settings, Subject, or_errors};
use crate::compile::{Errors, High, Ordered};
use crate::render::{self, Source};
use crate::scope::Scope;
use crate::wrapper::{cp, module};

module!("state": apply, test, sls, highstate, top, sls_id, single, high, low, template, template_str);

/// Apply the named SLS files, or with none, those that the top file gives this host.
///
/// `test=True` changes nothing. `pillar` is merged over the host's. `queue=True` waits for another run to end.
/// `mock=True` compiles the states and calls none. `whitelist` keeps only those SLS files of the top file's.
#[function(for_hosts, runs_states)]
fn apply(scope: &Scope, mods: Option<Value>, #[flatten] settings: Settings) -> Result<Returned> {
    run(scope, &settings, None, |scope| settings.high(scope, Subject::of(mods)))
}

/// As `state.apply` with `test=True`.
#[function(for_hosts, runs_states, always_dry)]
fn test(scope: &Scope, mods: Option<Value>, #[flatten] settings: Settings) -> Result<Returned> {
    apply(scope, mods, Settings { test: Some(true), ..settings })
}

/// Apply the named SLS files.
#[function(for_hosts, runs_states)]
fn sls(scope: &Scope, mods: Value, saltenv: Option<String>, #[flatten] settings: Settings) -> Result<Returned> {
    apply(scope, Some(mods), Settings { saltenv, ..settings })
}

/// Apply the SLS files that the top file gives this host.
#[function(for_hosts, runs_states)]
fn highstate(scope: &Scope, #[flatten] settings: Settings) -> Result<Returned> {
    apply(scope, None, settings)
}

/// Apply the SLS files that another top file gives this host.
#[function(for_hosts, runs_states)]
fn top(scope: &Scope, topfn: String, #[flatten] settings: Settings) -> Result<Returned> {
    run(scope, &settings, None, |scope| settings.high(scope, Subject::Top(Some(topfn))))
}

/// Apply one ID of the named SLS files, and its requisites.
#[function(for_hosts, runs_states)]
fn sls_id(scope: &Scope, id_: String, mods: Value, #[flatten] settings: Settings) -> Result<Returned> {
    run(scope, &settings, Some(&|chunk| chunk.id == id_), |scope| {
        let high = settings.high(scope, Subject::Named(mods.clone()))?;
        high.require_id(&id_).map_err(|error| error.within(format_args!("SLS '{mods}'")))?;
        Ok(high)
    })
}

/// Apply one state, such as `state.single file.directory /srv/app mode=755`.
#[function(for_hosts, runs_states, relays)]
fn single(scope: &Scope, fun: String, name: Value, kwargs: Kwargs) -> Result<Returned> {
    let Kwargs(mut args) = kwargs;
    // Beside `pkgs` the name is only a label.
    let name = match name {
        Value::None if args.flag("pkgs") => name.to_string(),
        _ => String::from_arg(name).context(|| "the argument 'name' must be")?,
    };
    let (module, function) =
        fun.split_once('.').context(|| format!("'{fun}' is no state; name one as file.managed"))?;
    let own = ["test", "mock", "queue", "concurrent", "saltenv", "pillar", "pillarenv", "pillar_enc", "localconfig"];
    let given: Dict = own.into_iter().filter_map(|key| Some((key, args.remove(key)?))).collect();
    scope.guard_state(module, function, &args)?;
    let settings = Settings::bind(&mut Binder::new(Args::keywords(given)))?;
    let items: Value =
        args.into_iter().map(|entry| Value::Dict([entry].into_iter().collect())).chain([function.into()]).collect();
    high(scope, dict! { name => dict! { module => items } }, settings)
}

/// Apply states given as data, in the form that `state.show_sls` returns.
#[function(for_hosts, runs_states)]
fn high(scope: &Scope, data: Dict, #[flatten] settings: Settings) -> Result<Returned> {
    run(scope, &settings, None, |scope| settings.high(scope, Subject::Data(data)))
}

/// Apply one state given as data, in the form that `state.show_lowstate` returns.
#[function(for_hosts, runs_states)]
fn low(scope: &Scope, data: Dict, #[flatten] settings: Settings) -> Result<Returned> {
    let mut args = data;
    let mut take =
        |key: &str| args.remove(key).ok_or_else(|| CallError::bad_argument(format_args!("the data lacks '{key}'")));
    let (module, function, name) = (take("state")?, take("fun")?, take("name")?);
    let id = args.remove("__id__").unwrap_or(name.clone());
    args.retain(|key, _| key == "__env__" || !key.to_string().starts_with("__"));
    scope.guard_state(&module.to_string(), &function.to_string(), &args)?;
    args.insert("name", name);
    let items: Value =
        args.into_iter().map(|entry| Value::Dict([entry].into_iter().collect())).chain([function]).collect();
    high(scope, dict! { id => dict! { module => items } }, settings)
}

/// Apply an SLS file, given as a `salt://` URL or as a path on the host.
#[function(for_hosts, runs_states)]
fn template(scope: &Scope, tem: String, #[flatten] settings: Settings) -> Result<Returned> {
    run(scope, &settings, None, |scope| rendered(scope, cp::source(scope, &tem)?))
}

/// Apply the text of an SLS.
#[function(for_hosts, runs_states)]
fn template_str(scope: &Scope, tem: String, #[flatten] settings: Settings) -> Result<Returned> {
    run(scope, &settings, None, |scope| rendered(scope, Source::inline(scope, "<template-str>", tem)))
}

fn rendered(scope: &Scope, source: Source) -> Result<High, Errors> {
    scope.pillar()?;
    let (high, errors) = High::gather_document(scope, render::document(scope, source, None, Dict::new())?);
    errors.or(high)?.resolve()
}

fn run(
    scope: &Scope,
    settings: &Settings,
    only: Option<&dyn Fn(&Chunk) -> bool>,
    high: impl FnOnce(&Scope) -> Result<High, Errors>,
) -> Result<Returned> {
    let scope = &settings.enter(scope)?;
    let Ordered { chunks, requisites } = match high(scope).and_then(|high| high.compile()?.into_run(only)) {
        Ok(ordered) => ordered,
        Err(errors) => return Ok(or_errors(Err::<Value, _>(errors))),
    };
    scope.run_states(StateRun {
        chunks,
        requisites,
        mock: settings.mock,
        failhard: settings.failhard.unwrap_or_else(|| scope.setting("failhard").is_some_and(Value::is_truthy)),
        max_parallel: max_parallel(scope)?,
        concurrency: settings.concurrency(scope),
        ..StateRun::default()
    })
}

/// As in Salt, 0 is no limit.
fn max_parallel(scope: &Scope) -> Result<Option<usize>> {
    const KEY: &str = "state_max_parallel";
    let limit = Option::<usize>::from_arg(scope.setting(KEY).cloned().unwrap_or_default());
    let limit = limit.map_err(|expected| CallError::bad_argument(format_args!("{KEY} must be {expected}")))?;
    Ok(limit.filter(|limit| *limit > 0))
}
