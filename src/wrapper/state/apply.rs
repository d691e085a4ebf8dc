//! The `state` functions that run states.

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Args, Binder, CallError, Chunk, Context, FromArg, Kwargs, Params, Result, Returned, StateRun};

use super::{RunOptions, Subject, lint, or_errors, require_pillar};
use crate::compile::{Errors, High, Ordered};
use crate::render::{self, Source};
use crate::scope::Scope;
use crate::scope::registry::module;
use crate::scope::run::{STATE_FAILED, parts};
use crate::wrapper::cp;

module!(Function "state": apply, test, sls, highstate, top, sls_id, single, high, low, template, template_str);

/// Apply the named SLS files, or with none, those that the top file gives this host.
///
/// `test=True` changes nothing. `pillar` is merged over the host's. `queue=True` waits for another run to end.
/// `mock=True` compiles the states and calls none. `whitelist` keeps only those SLS files of the top file's.
#[function(for_hosts, runs_states)]
fn apply(scope: &Scope, mods: Option<Value>, #[flatten] options: RunOptions) -> Result<Returned> {
    run_subject(scope, &options, Subject::of(mods))
}

/// As `state.apply` with `test=True`.
#[function(for_hosts, runs_states, always_dry)]
fn test(scope: &Scope, mods: Option<Value>, #[flatten] options: RunOptions) -> Result<Returned> {
    apply(scope, mods, RunOptions { test: Some(true), ..options })
}

/// Apply the named SLS files.
#[function(for_hosts, runs_states)]
fn sls(scope: &Scope, mods: Value, saltenv: Option<String>, #[flatten] options: RunOptions) -> Result<Returned> {
    apply(scope, Some(mods), RunOptions { saltenv, ..options })
}

/// Apply the SLS files that the top file gives this host.
#[function(for_hosts, runs_states)]
fn highstate(scope: &Scope, #[flatten] options: RunOptions) -> Result<Returned> {
    apply(scope, None, options)
}

/// Apply the SLS files that another top file gives this host.
#[function(for_hosts, runs_states)]
fn top(scope: &Scope, topfn: String, #[flatten] options: RunOptions) -> Result<Returned> {
    run_subject(scope, &options, Subject::Top(Some(topfn)))
}

/// Apply one ID of the named SLS files, and its requisites.
#[function(for_hosts, runs_states)]
fn sls_id(scope: &Scope, id_: String, mods: Value, #[flatten] options: RunOptions) -> Result<Returned> {
    run(scope, &options, Some(&|chunk| chunk.id == id_), |scope| {
        let high = options.high(scope, Subject::Named(mods.clone()))?;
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
    // These are for the run, and the rest for the state.
    let for_run =
        ["test", "mock", "queue", "concurrent", "saltenv", "pillar", "pillarenv", "pillar_enc", "localconfig"];
    let given: Dict = for_run.into_iter().filter_map(|key| Some((key, args.remove(key)?))).collect();
    scope.guard_state(module, function, &args)?;
    let options = RunOptions::bind(&mut Binder::new(Args::keywords(given)))?;
    let mut returned = high(scope, declaration(name.into(), module.into(), function.into(), args), options)?;
    parts::keep_within_owners(&mut returned.value);
    Ok(returned)
}

/// Apply states given as data, in the form that `state.show_sls` returns.
#[function(for_hosts, runs_states)]
fn high(scope: &Scope, data: Dict, #[flatten] options: RunOptions) -> Result<Returned> {
    run(scope, &options, None, |scope| options.high(scope, Subject::Data(data)))
}

/// Apply one state given as data, in the form that `state.show_lowstate` returns.
#[function(for_hosts, runs_states)]
fn low(scope: &Scope, data: Dict, #[flatten] options: RunOptions) -> Result<Returned> {
    let mut args = data;
    let mut take =
        |key: &str| args.remove(key).ok_or_else(|| CallError::bad_argument(format_args!("the data lacks '{key}'")));
    let module = take("state")?;
    let function = take("fun")?;
    let name = take("name")?;
    let id = args.remove("__id__").unwrap_or(name.clone());
    args.retain(|key, _| key == "__env__" || !key.to_string().starts_with("__"));
    scope.guard_state(&module.to_string(), &function.to_string(), &args)?;
    args.insert("name", name);
    high(scope, declaration(id, module, function, args), options)
}

/// Apply an SLS file, given as a `salt://` URL or as a path on the host.
#[function(for_hosts, runs_states)]
fn template(scope: &Scope, tem: String, #[flatten] options: RunOptions) -> Result<Returned> {
    run(scope, &options, None, |scope| rendered(scope, cp::source(scope, &tem)?))
}

/// Apply the text of an SLS.
#[function(for_hosts, runs_states)]
fn template_str(scope: &Scope, tem: String, #[flatten] options: RunOptions) -> Result<Returned> {
    run(scope, &options, None, |scope| rendered(scope, scope.inline_source("<template-str>", tem)))
}

fn rendered(scope: &Scope, source: Source) -> Result<High, Errors> {
    require_pillar(scope)?;
    let (high, errors) =
        High::gather_document(scope, &scope.saltenv, render::document(scope, source, None, Dict::new())?);
    errors.or(high)?.resolve()
}

/// As in salt-call, a highstate of `brine-call` that has no states is a failure: the image would be built without them.
fn run_subject(scope: &Scope, options: &RunOptions, subject: Subject) -> Result<Returned> {
    let needs_states = scope.config().minion.is_some() && matches!(subject, Subject::Top(_));
    let returned = run(scope, options, None, |scope| options.high(scope, subject))?;
    if !needs_states || returned.value.is_truthy() {
        return Ok(returned);
    }
    let result = dict! {
        "result" => false,
        "comment" => format!("No Top file or master_tops data matches found for the id '{}'.", scope.id()),
        "name" => "No States",
        "changes" => Dict::new(),
        "__run_num__" => 0,
    };
    Ok(Returned::with_retcode(dict! { "no_|-states_|-states_|-None" => result }, STATE_FAILED))
}

fn run(
    scope: &Scope,
    options: &RunOptions,
    only: Option<&dyn Fn(&Chunk) -> bool>,
    high: impl FnOnce(&Scope) -> Result<High, Errors>,
) -> Result<Returned> {
    let scope = &options.enter(scope)?;
    let Ordered { chunks, requisites } = match high(scope).and_then(|high| compile(scope, high, only)) {
        Ok(ordered) => ordered,
        Err(errors) => return Ok(or_errors(Err::<Value, _>(errors))),
    };
    scope.run_states(StateRun {
        chunks,
        requisites,
        mock: options.mock,
        failhard: options.failhard.unwrap_or(scope.settings().failhard),
        max_parallel: scope.settings().state_max_parallel.get()?.0,
        concurrency: options.concurrency(scope),
        ..StateRun::default()
    })
}

fn compile(scope: &Scope, high: High, only: Option<&dyn Fn(&Chunk) -> bool>) -> Result<Ordered, Errors> {
    if !scope.config().review.strict {
        return high.compile()?.into_run(only);
    }
    let sls_files = high.files.clone();
    let compiled = high.compile()?;
    let findings = lint::findings(scope, &compiled.surveyed(), sls_files)?;
    if !findings.is_empty() {
        let heading = format!("--strict: no state was run, as lint has {} finding(s)", findings.len());
        return Err(Errors([heading].into_iter().chain(findings).collect()));
    }
    compiled.into_run(only)
}

/// High data with one state.
fn declaration(id: Value, module: Value, function: Value, args: Dict) -> Dict {
    let arguments = args.into_iter().map(|(key, value)| Value::Dict(dict! { key => value }));
    dict! { id => dict! { module => arguments.chain([function]).collect::<Value>() } }
}
