//! The steps of `file.managed` as functions, from which Python states build their own. The state's code decides.

mod apply;
mod check;
mod fetch;
mod perms;

use brine_data::{Dict, Value};
use brine_macros::Params;
use brine_wire::{CallError, FromArg, Mode as RunMode, Outcome, Result, Verdict};

use crate::Host;
use crate::host::files::{Attributes, Perms};
use crate::modules::selinux::label::Label;

/// Modules pass None, empty text or False for each that they leave alone.
#[derive(Params)]
struct Ownership {
    user: Option<Value>,
    group: Option<Value>,
    mode: Option<Value>,
    attrs: Option<Value>,
}

impl Ownership {
    fn perms(&self) -> Result<Perms> {
        Ok(Perms::new(typed("user", &self.user)?, typed("group", &self.group)?, typed("mode", &self.mode)?))
    }

    fn attrs(&self) -> Result<Option<Attributes>> {
        // They may be written as lsattr prints them.
        let letters = given(&self.attrs).map(|attrs| attrs.to_string().replace('-', "").into());
        typed("attrs", &letters)
    }
}

/// The number 0 is root, or a mode.
fn given(value: &Option<Value>) -> Option<&Value> {
    value.as_ref().filter(|value| value.is_truthy() || matches!(value, Value::Int(_)))
}

fn typed<T: FromArg>(name: &str, value: &Option<Value>) -> Result<Option<T>> {
    let converted = given(value).cloned().map(T::from_arg).transpose();
    converted.map_err(|expected| CallError::bad_argument(format_args!("the argument '{name}' must be {expected}")))
}

#[derive(Params)]
struct Selinux {
    seuser: Option<Value>,
    serole: Option<Value>,
    setype: Option<Value>,
    serange: Option<Value>,
}

impl Selinux {
    fn label(&self) -> Label {
        Label([&self.seuser, &self.serole, &self.setype, &self.serange].map(|part| given(part).map(Value::to_string)))
    }
}

/// A Python module's `__opts__["test"]` arrives as `test`. Any other caller is in the mode of its run.
fn run_mode(host: &Host, test: Option<bool>) -> Result<RunMode> {
    let is_test = match test {
        Some(test) => test,
        None => host.controller().recall("config.items")?.flag("test"),
    };
    Ok(if is_test { RunMode::Test } else { RunMode::Apply })
}

/// The caller's `ret` with the changes and the result of one more step. An earlier failure stays one.
fn with_outcome(ret: Option<Value>, name: String, outcome: &Outcome) -> Dict {
    let mut ret = ret.as_ref().and_then(Value::as_dict).cloned().unwrap_or_default();
    ret.entry("name".into()).or_insert(name.into());
    let mut changes = ret.get_dict("changes").cloned().unwrap_or_default();
    changes.extend(outcome.changes.clone());
    ret.insert("changes", changes);

    let before = ret.get("result").cloned().unwrap_or(true.into());
    let result = match outcome.verdict {
        Verdict::Failed => false.into(),
        Verdict::Pending if before != Value::Bool(false) => Value::None,
        _ => before,
    };
    ret.insert("result", result);
    ret
}
