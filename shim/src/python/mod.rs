//! Python code, the site's own or borrowed. It runs in one Python child, which starts when first needed.
//!
//! The controller has read from each file's text what it may define, so no other call ever waits for Python.

mod cache;
mod claims;
mod install;
mod interpreter;
mod packages;
mod plugins;
mod questions;
pub(crate) mod states;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use brine_data::{Dict, Value, dict};
use brine_wire::{Args, CallError, ErrorKind, Level, PythonKind, PythonModule, PythonSetup, Result, Returned};
use parking_lot::Mutex;

pub(crate) use claims::Claim;
pub use plugins::{Dispatcher, Plugins};

use crate::host::umask::Umask;
use crate::{Host, Probe, registry};
use interpreter::Interpreter;

/// What a machine keeps of Python.
#[derive(Default)]
pub(crate) struct Bridge {
    interpreter: Mutex<Option<Arc<Interpreter>>>,
    /// Python loads its modules again when this has grown.
    generation: AtomicU64,
    /// What `_grains` gave, once they have run.
    grains: Mutex<Option<Dict>>,
    collects_grains: AtomicBool,
    lenders: Mutex<HashMap<PythonKind, Arc<Vec<PythonModule>>>>,
    packages: Mutex<packages::Offer>,
}

impl Bridge {
    pub fn reload_modules(&self) {
        self.generation.fetch_add(1, Ordering::Relaxed);
    }

    pub fn grains(&self) -> Option<Dict> {
        self.grains.lock().clone()
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        if let Some(interpreter) = self.interpreter.get_mut().take() {
            interpreter.close();
        }
    }
}

/// Whether Python defines a function.
pub enum Custom<T> {
    Found(T),
    /// With what a `__virtual__` said, if that is why.
    Absent(String),
}

impl Custom<Dict> {
    /// From the bridge's reply, which is also how it travels to the controller.
    pub fn of_reply(reply: Value) -> Self {
        let reply = mapping(reply);
        match reply.get_str("absent") {
            Some(reason) => Self::Absent(reason.into()),
            None => Self::Found(reply),
        }
    }

    pub fn into_reply(self) -> Dict {
        match self {
            Self::Found(reply) => reply,
            Self::Absent(reason) => dict! { "absent" => reason },
        }
    }

    fn into_returned(self) -> Custom<Returned> {
        match self {
            Self::Absent(reason) => Custom::Absent(reason),
            Self::Found(mut reply) => {
                let retcode = reply.get("retcode").filter(|retcode| retcode.is_truthy());
                let retcode = retcode.map_or(0, |retcode| retcode.to_string().parse().unwrap_or(1));
                Custom::Found(Returned::with_retcode(reply.remove("value"), retcode))
            }
        }
    }
}

/// Adds to "no such function" why the site's own is not there.
pub(crate) fn with_reason(error: CallError, name: &str, reason: &str) -> CallError {
    if error.kind != ErrorKind::UnknownFunction || reason.is_empty() {
        return error;
    }
    CallError::new(error.kind, format_args!("'{name}' is not available: {reason}"))
}

impl Probe {
    pub(crate) fn python(&self) -> &PythonSetup {
        &self.machine.identity.python
    }
}

pub(crate) fn call(host: &Host, name: &str, args: &Args) -> Result<Custom<Returned>> {
    let kind = PythonKind::Modules;
    let claim = Claim::of(host, kind, name)?;
    Ok(if_claimed(host, claim, name, "call", || call_details(kind, args))?.into_returned())
}

fn call_details(kind: PythonKind, args: &Args) -> Dict {
    dict! { "kind" => kind.name(), "args" => args.positional.clone(), "kwargs" => args.keywords.clone() }
}

/// A function's `signature`, `doc`, `argspec` and `origin`. It fails where a file that may define it cannot load.
pub fn find(probe: &Probe, kind: PythonKind, name: &str) -> Result<Custom<Dict>> {
    find_claimed(probe, Claim::of(probe, kind, name)?, kind, name)
}

/// The parameters of a function that [`find`] has described.
pub fn declared_by(described: &Dict) -> Vec<String> {
    let names = described.get("argspec").and_then(|argspec| argspec.get("args")).map(Value::as_items);
    names.unwrap_or_default().iter().map(Value::to_string).collect()
}

pub fn takes_any_keyword(described: &Dict) -> bool {
    described.get("argspec").and_then(|argspec| argspec.get("kwargs")).is_some_and(Value::is_truthy)
}

fn find_claimed(probe: &Probe, claim: Option<Claim>, kind: PythonKind, name: &str) -> Result<Custom<Dict>> {
    if_claimed(&host_for_loading(probe), claim, name, "find", || dict! { "kind" => kind.name() })
}

/// Loading a module runs its code, even in a plan.
fn host_for_loading(probe: &Probe) -> Host {
    Host::new(probe.machine.clone(), probe.controller().clone())
}

/// As [`find`] describes it, a function whose work a built-in state or function must leave to Python.
pub(crate) fn provided(probe: &Probe, function: &str) -> Result<Option<Dict>> {
    // An override that calls brine's own function must not come round to itself.
    if probe.is_called_by_module() {
        return Ok(None);
    }
    Ok(match find(probe, PythonKind::Modules, function)? {
        Custom::Found(described) => Some(described),
        Custom::Absent(_) => None,
    })
}

pub(crate) fn provides(probe: &Probe, function: &str) -> Result<bool> {
    Ok(provided(probe, function)?.is_some())
}

/// Calls a function of a provider that is written in Python. A plan may call only those that change nothing.
pub(crate) fn ask_provider(probe: &Probe, function: &str, args: Args) -> Result<Value> {
    match call(&host_for_loading(probe), function, &args).map_err(|error| error.within(function))? {
        Custom::Found(returned) => Ok(returned.value),
        Custom::Absent(reason) => {
            let problem = format!("brine has no provider for this host, and Python has no {function}");
            Err(with_reason(CallError::new(ErrorKind::UnknownFunction, problem), function, &reason))
        }
    }
}

/// Makes a request about a function, if a file may define it. Otherwise Python is not even started.
fn if_claimed(
    host: &Host,
    claim: Option<Claim>,
    name: &str,
    op: &str,
    details: impl FnOnce() -> Dict,
) -> Result<Custom<Dict>> {
    let Some(Claim { label, borrows }) = claim else { return Ok(Custom::Absent(String::new())) };
    let interpreter = running(host, &label)?;
    let mut details = details();
    details.extend(dict! { "function" => name, "borrows" => borrows });
    request(&interpreter, host, op, details, None).map(Custom::of_reply)
}

/// As [`find`] gives it, each function of these modules. What cannot load is left out with a warning.
pub fn describe(host: &Host, kind: PythonKind, modules: Vec<String>) -> Result<Dict> {
    let details = dict! { "kind" => kind.name(), "modules" => modules };
    request_or_warn(host, &format!("salt://_{}", kind.name()), "describe", details)
}

/// Runs `_grains`, and tells the controller of the result.
pub(crate) fn collect_grains(host: &Host) -> Result<()> {
    let bridge = &host.machine.python;
    // Their code may itself store a grain, which reloads them.
    if bridge.collects_grains.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let found = request_or_warn(host, "salt://_grains", "grains", dict! { "grains" => Dict::clone(&host.grains()) });
    bridge.collects_grains.store(false, Ordering::Relaxed);
    *bridge.grains.lock() = Some(found?);
    host.machine.reload_grains();
    Ok(())
}

/// Before a built-in function. The controller runs `_grains` once, when any grain is first read.
pub(crate) fn await_grains(host: &Host, function: &str) -> Result<()> {
    if lacks_grains(host) && registry::needs_grains(function) {
        host.controller().call("grains.get", Args::positional(["id"]))?;
    }
    Ok(())
}

/// Whether the site has `_grains` that have yet to run.
fn lacks_grains(host: &Host) -> bool {
    host.python().has_grains() && host.machine.python.grains.lock().is_none()
}

/// Makes a request that the run can do without. Only a lost controller is an error.
fn request_or_warn(host: &Host, needed_by: &str, op: &str, details: Dict) -> Result<Dict> {
    match running(host, needed_by).and_then(|interpreter| request(&interpreter, host, op, details, None)) {
        Err(error) if error.kind != ErrorKind::Disconnected => {
            host.log(Level::Warning, format!("going on without {needed_by}: {error}"));
            Ok(Dict::new())
        }
        other => other.map(mapping),
    }
}

fn request(
    interpreter: &Interpreter,
    host: &Host,
    op: &str,
    mut details: Dict,
    salt: Option<&dyn Dispatcher>,
) -> Result<Value> {
    // On the controller, one Python works for one host after another.
    let subject = match host.python().on_controller {
        Some(_) => host.controller().recall("config.items")?.get("id").into(),
        None => Value::from(&host.machine.identity.id),
    };
    details.extend(dict! {
        "op" => op,
        "subject" => subject,
        "start" => host.python().on_controller.as_ref().map(|controller| &controller.working_directory),
        "saltenv" => host.controller().saltenv(),
        "umask" => Umask::current().0,
        "generation" => host.machine.python.generation.load(Ordering::Relaxed),
    });

    // Python may have changed anything, so what was read of the host before is stale.
    let _change = host.machine.findings.begin_command();
    interpreter.request(details, |question| {
        host.machine.findings.count_command();
        questions::answer(host, salt, question)
    })
}

/// Starts the interpreter if there is none, or if the last one has ended.
fn running(host: &Host, needed_by: &str) -> Result<Arc<Interpreter>> {
    let slot = &host.machine.python.interpreter;
    if let Some(interpreter) = slot.lock().clone().filter(|interpreter| interpreter.is_alive()) {
        return Ok(interpreter);
    }
    // Outside the lock, as the controller may be waiting for a call that needs it.
    let program = install::program(host, needed_by)?;
    let script = install::script(host)?;
    let greeting = install::greeting(host)?;
    let mut slot = slot.lock();
    match slot.clone().filter(|interpreter| interpreter.is_alive()) {
        Some(interpreter) => Ok(interpreter),
        None => Ok(slot.insert(Interpreter::start(host, &program, &script, greeting)?).clone()),
    }
}

fn mapping(value: Value) -> Dict {
    if let Value::Dict(dict) = value { dict } else { Dict::new() }
}
