//! Runs one chunk on this host: its conditions, its slots, its plan, and what is due afterwards.

use std::sync::Arc;

use brine_data::{Dict, Value, dict};
use brine_wire::{Args, Binder, CallError, Chunk, FromShim, Mode, Outcome, PythonKind, Result, StateResult};
use brine_wire::{Contends, StateRun, Verdict};
use jiff::Timestamp;

use super::{Executor, Phase, Turns, conditions, no_log, options, slots};
use crate::host::lock;
use crate::host::umask::Umask;
use crate::host::unattended;
use crate::python::states::WATCH;
use crate::python::{self, Custom};
use crate::{Host, Plan, State, dispatch, plan, registry};

/// Streams each result to the controller under the request's `id`.
pub fn run_on_host(host: &Host, id: u64, mut run: StateRun) -> Result<()> {
    let run_lock = lock::acquire(&host.machine, run.concurrency)?;
    if !run_lock.is_nested() {
        host.machine.forget_memos();
    }
    unattended::silence_apt(host);
    host.controller().accept(std::mem::take(&mut run.prefetched));

    // The state that started a nested run may be holding one of the host's turns.
    let turns = if run.is_nested { Arc::default() } else { host.machine.turns.clone() };
    let executor = OnHost { host, id, run: Arc::new(run), turns, start: Timestamp::now() };
    super::run(&executor.run, &executor)
}

struct OnHost<'a> {
    host: &'a Host,
    /// That of the controller's request.
    id: u64,
    run: Arc<StateRun>,
    turns: Arc<Turns>,
    start: Timestamp,
}

impl Executor for OnHost<'_> {
    fn execute(&self, position: usize, phase: Phase<'_>, mode: Mode) -> Outcome {
        let triggers = if let Phase::Watch(triggers) = phase { triggers } else { &[] };
        let host = self.host.for_turn(&self.run, &self.turns, position, triggers);
        let chunk = &self.run.chunks[position];
        let work = || if self.run.mock { mock(&host, chunk) } else { execute(&host, chunk, phase, mode) };
        dispatch::contained(work).unwrap_or_else(|error| plan::settle(error.into(), mode, &host))
    }

    fn has_watch_function(&self, position: usize) -> bool {
        let chunk = &self.run.chunks[position];
        // A module that does not load is woken too, so that it fails by name.
        let custom = python::find(self.host, PythonKind::States, &format!("{}.{WATCH}", chunk.module));
        !matches!(custom, Ok(Custom::Absent(_)))
            || registry::state(&chunk.module, &chunk.function).is_ok_and(|state| state.on_watch.is_some())
    }

    fn started(&self, chunk: &Chunk) {
        self.host.machine.notify(FromShim::Started { run: self.id, id: chunk.id.clone() });
    }

    fn finished(&self, position: usize, mut result: StateResult) {
        let chunk = &self.run.chunks[position];
        if chunk.args.flag("no_log") {
            no_log::conceal(&mut result, chunk, position);
        }
        if let Err(error) = self.follow_up(chunk, &result) {
            result.outcome.verdict = Verdict::Failed;
            result.outcome.comment += &format!("\n{error}");
        }
        self.host.machine.notify(FromShim::Finished { run: self.id, result });
    }

    fn is_interrupted(&self) -> bool {
        self.host.machine.is_interrupted()
    }
}

impl OnHost<'_> {
    /// What a state's options ask for once it has run.
    fn follow_up(&self, chunk: &Chunk, result: &StateResult) -> Result<()> {
        // New software may be what a custom module was waiting for.
        let may_install = chunk.args.flag("reload_modules")
            || registry::state_module(&chunk.module).any(|part| part.traits.installs_software);
        if chunk.args.flag("force_reload_modules") || (may_install && result.outcome.has_effect()) {
            self.host.machine.python.reload_modules();
        }
        if chunk.args.flag("reload_grains") {
            self.host.reload_grains();
        }
        if chunk.args.flag("reload_pillar") {
            self.host.call("saltutil.refresh_pillar", Args::default())?;
            self.host.controller().forget_prefetched();
        }
        if let Some(event) = chunk.args.get("fire_event")
            && event.is_truthy()
            && self.run.mode == Mode::Apply
        {
            self.fire_event(event, result)?;
        }
        Ok(())
    }

    /// `event` is the end of the tag, or True for the state's name.
    fn fire_event(&self, event: &Value, result: &StateResult) -> Result<()> {
        let subject = event.as_str().map_or_else(|| result.name.to_string(), String::from);
        let jid = match self.host.controller().recall("config.items")?.get("jid") {
            Some(jid) => jid.to_string(),
            None => self.start.strftime("%Y%m%d%H%M%S%6f").to_string(),
        };
        let tag = format!("salt/state_result/{jid}/{}/{subject}", self.host.machine.identity.id);
        let data = dict! { "ret" => result.clone().into_dict() };
        self.host.call("event.send", Args::positional([Value::from(tag), data.into()]))?;
        Ok(())
    }
}

/// Under `mock=True` nothing runs, and only a state that does not exist fails.
fn mock(host: &Host, chunk: &Chunk) -> Result<Outcome> {
    if let Custom::Absent(_) = python::find(host, PythonKind::States, &chunk.state())? {
        registry::state(&chunk.module, &chunk.function)?;
    }
    Ok(Outcome::new(Verdict::Succeeded, "Not called, mocked"))
}

/// The site's own Python state wins over a built-in one of the same name.
fn execute(host: &Host, chunk: &Chunk, phase: Phase<'_>, mode: Mode) -> Result<Outcome> {
    let function = if matches!(phase, Phase::Watch(_)) { WATCH } else { &chunk.function };
    match python::find(host, PythonKind::States, &format!("{}.{function}", chunk.module))? {
        Custom::Found(described) => execute_custom(host, chunk, function, &described, phase, mode),
        Custom::Absent(reason) => {
            let state = registry::state(&chunk.module, &chunk.function)
                .map_err(|error| explain_missing_state(host, chunk, phase, error, &reason))?;
            execute_built_in(host, chunk, state, phase, mode)
        }
    }
}

/// `reason` is why the site's Python does not provide the state, and is empty if it never claimed to.
fn explain_missing_state(host: &Host, chunk: &Chunk, phase: Phase<'_>, error: CallError, reason: &str) -> CallError {
    if matches!(phase, Phase::Watch(_)) && host.python().claimant(PythonKind::States, &chunk.state()).is_some() {
        cannot_listen(chunk)
    } else if reason.is_empty() {
        registry::unknown_state(&chunk.state(), host.python())
    } else {
        python::with_reason(error, &chunk.state(), reason)
    }
}

fn execute_built_in(host: &Host, chunk: &Chunk, state: &State, phase: Phase<'_>, mode: Mode) -> Result<Outcome> {
    python::states::warn_of_unused_override(host, &chunk.module);

    // The arguments are checked first, so that a mistake shows even where a condition holds the state back.
    let checked = state.signature.check(&options::state_arguments(&chunk.args, &state.signature));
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
        check(host, chunk, phase, mode, &mut outcome)?;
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
            under_umask(&chunk.args, || python::states::run(host, chunk, function, args, mode))??
        }
    };

    let declared = described.get("argspec").and_then(|argspec| argspec.get("args")).map(Value::as_items);
    if !declared.unwrap_or_default().iter().any(|name| name == "check_cmd") {
        check(host, chunk, phase, mode, &mut outcome)?;
    }
    Ok(outcome)
}

/// `check_cmd` judges the end of a turn, so it waits for a watch function that is still to run.
fn check(host: &Host, chunk: &Chunk, phase: Phase<'_>, mode: Mode, outcome: &mut Outcome) -> Result<()> {
    if phase == Phase::BeforeWatch && super::leaves_watch_due(outcome) {
        return Ok(());
    }
    match chunk.args.get("check_cmd") {
        Some(commands) => conditions::check(host, commands, mode, outcome),
        None => Ok(()),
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

fn under_umask<T>(declared: &Dict, work: impl FnOnce() -> T) -> Result<T> {
    let umask = dict! { "umask" => declared.get("umask") };
    Ok(match Binder::new(Args::keywords(umask)).take::<Option<Umask>>("umask", None)? {
        Some(umask) => umask.during(|_| work()),
        None => work(),
    })
}
