//! The `saltutil` functions that act with the operator's rights: for pillar, orchestrations and reactors alone.

use std::time::Instant;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_shim::python::declared_by;
use brine_wire::{Args, Context, FromArg, Kwargs, PythonKind, Result, Returned, Varargs, fail};

use crate::config::values::{Batches, Seconds, Share};
use crate::fleet::{HostReport, Rollout, Target};
use crate::scope::Scope;
use crate::scope::registry::module;
use crate::{across, parallel, roster};

module!(Function "saltutil": runner, cmd, wait_for_boot);

/// They are closed to hosts. This also keeps them from a host's state files, whose functions are the host's.
fn require_operator(scope: &Scope) -> Result<()> {
    if !scope.runs_here() {
        fail!(
            "it acts on the whole fleet, so it works only in pillar, in a reactor or under `brine-run state.orchestrate`"
        );
    }
    Ok(())
}

/// Call a runner: its name, and then its arguments, which may also be given as `arg` and `kwarg`.
#[function(relays)]
fn runner(scope: &Scope, words: Varargs, kwargs: Kwargs) -> Result<Returned> {
    require_operator(scope)?;
    let (name, mut args) = Args { positional: words.0, keywords: kwargs.0 }.split_off_name("name")?;
    let is_full = args.keywords.remove("full_return").is_some_and(|full| full.is_truthy());
    let takes_saltenv = match scope.for_controller().custom(PythonKind::Runners, &name)? {
        Some(described) => declared_by(&described).iter().any(|parameter| parameter == "saltenv"),
        None if crate::runner::may_be_python(scope, &name) => false,
        None => crate::runner::find(&name)?.signature.declares("saltenv"),
    };
    if !takes_saltenv {
        args.keywords.remove("saltenv");
    }
    args.positional.extend_from_slice(args.keywords.remove("arg").unwrap_or_default().as_items());
    let keywords =
        Option::<Dict>::from_arg(args.keywords.remove("kwarg").unwrap_or_default()).context(|| "kwarg must be")?;
    args.keywords.extend(keywords.unwrap_or_default());
    let Returned { value, retcode } = crate::runner::call(scope, &name, args)?;
    let value = if is_full { dict! { "return" => value, "success" => retcode == 0 }.into() } else { value };
    Ok(Returned::with_retcode(value, retcode))
}

/// Call a function on the matching hosts. Return each one's value as `ret`, its `retcode`, and any `failure` in words.
#[function(lacks(ret), ignores(timeout, ssh, expect_minions))]
fn cmd(
    scope: &Scope,
    tgt: Value,
    fun: String,
    arg: Vec<Value>,
    #[keyword]
    #[default("glob")]
    tgt_type: String,
    kwarg: Option<Dict>,
    batch: Option<Batches>,
    subset: Option<usize>,
    #[default(false)] failhard: bool,
    #[default(0)] allow_fail: usize,
    roster: Option<String>,
    #[default(false)] no_log: bool,
) -> Result<Dict> {
    require_operator(scope)?;
    let scope = &if no_log { scope.without_live_output() } else { scope.clone() };
    let max_failures = (failhard || scope.config().per_host.failhard).then_some(Share::Count(allow_fail));
    let mut args = Args::from_published(&arg);
    args.keywords.extend(kwarg.unwrap_or_default());
    let target = Target { kind: tgt_type, expression: tgt };
    let rollout = Rollout { batches: batch.unwrap_or_default(), max_failures, ..Rollout::default() };
    let call = |scope: &Scope| {
        let mut selection = across::select_for_step(scope, &target)?;
        selection.undecided.extend(across::missing_from_list(&scope.fleet, &target)?);
        if let Some(count) = subset {
            selection.keep_some(count);
        }
        Ok(across::call_on_hosts(scope, &selection, rollout.clone(), &fun, &args))
    };
    // A step with `parallel: true` comes on one of the engine's own threads, whose stack is too small for templates.
    let reports = parallel::on_large_stack(|| match roster {
        Some(kind) if kind != roster::kind(scope.config()) => across::with_roster(scope, &kind, call),
        _ => call(scope),
    });
    let reports: Vec<HostReport> = reports.context(|| "cannot start a thread")??;
    Ok(reports.into_iter().map(describe).collect())
}

/// Wait until each of these hosts has booted again. Return True for each that did, and else why not.
#[function]
fn wait_for_boot(scope: &Scope, ids: Vec<String>, #[default(300)] timeout: Seconds) -> Result<Dict> {
    require_operator(scope)?;
    let fleet = &scope.fleet;
    let target = Target { kind: "list".into(), expression: ids.into() };
    if let Some((_, error)) = across::missing_from_list(fleet, &target)?.into_iter().next() {
        return Err(error);
    }
    let hosts = across::select_for_step(scope, &target)?.hosts;
    let began = Instant::now();
    let answers = parallel::map(&hosts, fleet.max_procs, |remote| {
        let booted = remote.wait_for_next_boot(fleet, timeout.0.saturating_sub(began.elapsed()));
        (remote.id.clone(), booted.map_or_else(|error| Value::from(error.message), |()| true.into()))
    });
    Ok(answers.into_iter().collect())
}

fn describe(host: HostReport) -> (String, Dict) {
    let failure = (!host.succeeded()).then(|| crate::runner::describe_failure(&host.value));
    (host.id, dict! { "ret" => host.value, "retcode" => i32::from(failure.is_some()), "failure" => failure })
}
