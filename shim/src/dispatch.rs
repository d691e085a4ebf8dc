//! The shim's half of the dispatcher. What it lacks, it asks of the controller.

use std::panic::{AssertUnwindSafe, catch_unwind};

use brine_data::Value;
use brine_wire::{Args, CallError, ErrorKind, Level, Result, Returned};

use crate::python::{self, Custom};
use crate::{Host, registry};

/// The site's own function wins.
pub fn call(host: &Host, name: &str, args: Args) -> Result<Returned> {
    match python::call(host, name, &args) {
        Ok(Custom::Absent(reason)) => {
            built_in(host, name, args).map_err(|error| python::with_reason(error, name, &reason))
        }
        Ok(Custom::Found(returned)) => concluded(name, Ok(returned)),
        Err(error) => concluded(name, Err(error)),
    }
}

pub(crate) fn built_in(host: &Host, name: &str, args: Args) -> Result<Returned> {
    let Some(function) = registry::function(name) else {
        return host.controller().call(name, args);
    };
    python::await_grains(host, name)?;
    let called = function.signature.check(&args).and_then(|warnings| {
        for warning in warnings {
            host.log(Level::Warning, format!("{name}: {warning}"));
        }
        contained(|| (function.call)(host, args))
    });
    concluded(name, called)
}

/// Gives a reported failure its retcode, and an error the function's name.
fn concluded(name: &str, called: Result<Returned>) -> Result<Returned> {
    match called {
        Err(error) if error.kind != ErrorKind::Disconnected => Err(error.within(name)),
        other => other.map(with_status),
    }
}

pub fn with_status(returned: Returned) -> Returned {
    match returned {
        Returned { value, retcode: 0 } if reports_failure(&value) => Returned::with_retcode(value, 1),
        other => other,
    }
}

/// Salt takes a mapping with a false `result` or `success` as a failure.
pub(crate) fn reports_failure(value: &Value) -> bool {
    ["result", "success"].iter().any(|key| value.get(key).is_some_and(|flag| !flag.is_truthy()))
}

/// Where panics unwind, as on the controller, a bug costs one call or one state.
pub(crate) fn contained<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(CallError::failed("a bug in brine stopped this; please report it")))
}
