//! Runs one chunk on this host: its conditions, its slots and its plan.

use std::sync::Arc;

use brine_data::{Dict, Value, dict};
use brine_wire::{Args, Binder, CallError, Chunk, Contends, Mode, Outcome, PythonKind, Result};
use brine_wire::{STATE_KEYWORDS, StateRun, Verdict};

use super::{Phase, conditions, options, slots};
use crate::host::umask::Umask;
use crate::python::states::WATCH;
use crate::python::{self, Custom};
use crate::{Host, Plan, State, plan, registry};

/// Under `mock=True` nothing runs, and only a state that does not exist fails.
pub fn mock(host: &Host, chunk: &Chunk) -> Result<Outcome> {
    if let Custom::Absent(_) = python::states::find(host, chunk, &chunk.function)? {
        registry::state(&chunk.module, &chunk.function)?;
    }
    Ok(Outcome::new(Verdict::Succeeded, "Not called, mocked"))
}

/// The site's own Python state wins over a built-in one of the same name.
pub fn execute(host: &Host, chunk: &Chunk, phase: Phase<'_>, mode: Mode) -> Result<Outcome> {
    let function = if matches!(phase, Phase::Watch(_)) { WATCH } else { &chunk.function };
    match python::states::find(host, chunk, function)? {
        Custom::Found(described) => execute_custom(host, chunk, function, &described, phase, mode),
        Custom::Absent(reason) => {
            let state = registry::state(&chunk.module, &chunk.function)
                .map_err(|error| explain_missing_state(host, chunk, phase, error, &reason))?;
            execute_built_in(host, chunk, state, phase, mode)
        }
    }
}

/// `reason` is why Python does not provide the state, and is empty if it never claimed to.
fn explain_missing_state(host: &Host, chunk: &Chunk, phase: Phase<'_>, error: CallError, reason: &str) -> CallError {
    if matches!(phase, Phase::Watch(_)) && python::states::is_claimed(host, chunk, &chunk.function) {
        return cannot_listen(chunk);
    }
    if reason.is_empty() {
        return registry::unknown_state(&chunk.state(), host.python());
    }
    let error = python::with_reason(error, &chunk.state(), reason);
    // Salt's modules decline a host that lacks their program, which a dry run has not installed.
    let is_borrowed = host.python().claimant(PythonKind::States, &chunk.state()).is_none();
    if is_borrowed && follows_an_install(host) { CallError::blocked(error) } else { error }
}

/// Whether an earlier state of this dry run would have installed software.
fn follows_an_install(host: &Host) -> bool {
    let results = python::states::results_so_far(host);
    let is_pending = |other: &Chunk| {
        results.get(other.tag().as_str()).is_some_and(|result| result.get("result") == Some(&Value::None))
    };
    let installs = |other: &Chunk| registry::state_module(&other.module).any(|part| part.traits.installs_software);
    host.chunks().iter().any(|other| installs(other) && is_pending(other))
}

fn execute_built_in(host: &Host, chunk: &Chunk, state: &State, phase: Phase<'_>, mode: Mode) -> Result<Outcome> {
    python::states::warn_of_unused_override(host, &chunk.module);

    // The arguments are checked first, so that a mistake shows even where a condition holds the state back.
    let checked =
        state.signature.check_beside(&options::state_arguments(&chunk.args, &state.signature), &STATE_KEYWORDS);
    let warnings = checked.map_err(|error| error.within(chunk.state()))?;

    let state = match phase {
        Phase::Watch(_) => state.on_watch.ok_or_else(|| cannot_listen(chunk))?,
        Phase::Main | Phase::BeforeWatch => state,
    };
    let mut outcome = match conditions::hold_back(host, &chunk.args, mode)? {
        Some(outcome) => outcome,
        None => plan_and_settle(host, state, chunk, mode)?,
    };

    // A state with a `check_cmd` of its own, such as `file.managed`, has given it another meaning.
    if !state.signature.declares("check_cmd") {
        check(host, chunk, phase, mode, &mut outcome);
    }
    outcome.warnings.extend(warnings);
    Ok(outcome)
}

/// `described` is what Python says of the function.
fn execute_custom(
    host: &Host,
    chunk: &Chunk,
    function: &str,
    described: &Dict,
    phase: Phase<'_>,
    mode: Mode,
) -> Result<Outcome> {
    let mut outcome = match conditions::hold_back(host, &chunk.args, mode)? {
        Some(outcome) => outcome,
        None => {
            let mut args = chunk.args.clone();
            brine_data::json::make_keys_text(&mut args);
            slots::fill(host, &mut args)?;
            if let Some(witness) = host.witness() {
                witness.before_python(host)?;
            }
            under_umask(&chunk.args, || python::states::run(host, chunk, function, args, mode))??
        }
    };

    if !python::declared_by(described).iter().any(|name| name == "check_cmd") {
        check(host, chunk, phase, mode, &mut outcome);
    }
    Ok(outcome)
}

/// `check_cmd` judges the end of a turn, so it waits for a watch function that is still to run.
fn check(host: &Host, chunk: &Chunk, phase: Phase<'_>, mode: Mode, outcome: &mut Outcome) {
    if phase == Phase::BeforeWatch && super::leaves_watch_due(outcome) {
        return;
    }
    // The state's changes are made, and so stay in its result.
    if let Some(commands) = chunk.args.get("check_cmd")
        && let Err(error) = conditions::check(host, commands, mode, outcome)
    {
        outcome.verdict = Verdict::Failed;
        outcome.comment = error.message;
    }
}

fn cannot_listen(chunk: &Chunk) -> CallError {
    CallError::failed(format_args!("{} cannot listen; use onchanges instead", chunk.state()))
}

fn plan_and_settle(host: &Host, state: &State, chunk: &Chunk, mode: Mode) -> Result<Outcome> {
    let mut args = options::state_arguments(&chunk.args, &state.signature);
    slots::fill(host, &mut args.keywords)?;

    let plan = |host: &Host| (state.plan)(host, args).unwrap_or_else(Plan::from);
    let settle = |host: &Host, plan| plan::settle(plan, mode, host);
    under_umask(&chunk.args, || match registry::state_contends(&chunk.state()) {
        // Planning may download, and what it writes does not depend on what is there. So only the writing takes a turn.
        Contends::FilesToReplace => {
            let plan = plan(host);
            host.in_turn(Contends::Files, |host| settle(host, plan))
        }
        contends => host.in_turn(contends, |host| settle(host, plan(host))),
    })
}

/// The plan of a built-in state as the host is now, whatever its requisites and conditions say.
pub fn plan_out_of_turn(host: &Host, run: &Arc<StateRun>, position: usize) -> Result<Plan> {
    let chunk = &run.chunks[position];
    let state = registry::state(&chunk.module, &chunk.function)?;
    let probe = host.for_turn(run, &Arc::default(), position, &[]);
    (state.plan)(&probe, options::state_arguments(&chunk.args, &state.signature))
}

fn under_umask<T>(declared: &Dict, work: impl FnOnce() -> T) -> Result<T> {
    let umask = dict! { "umask" => declared.get("umask") };
    Ok(match Binder::new(Args::keywords(umask)).take::<Option<Umask>>("umask", None)? {
        Some(umask) => umask.during(|_| work()),
        None => work(),
    })
}
