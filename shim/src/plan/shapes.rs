//! The shapes of plan that many states share.

use brine_data::Dict;
use brine_wire::{Binder, Params, Result, Signature};

use crate::engine::{GUARD_SETTINGS, state_arguments};
use crate::{Host, Plan, Report};

/// One step whose report is known before it is taken.
pub fn step(forecast: Report, done: Report, action: impl FnOnce(&Host) -> Result<()> + 'static) -> Plan {
    Plan::pending(forecast, move |host, report| action(host).map(|()| *report = done))
}

/// A comment with no changes.
pub fn remark(comment: impl Into<String>) -> Report {
    Report::new(comment, Dict::new())
}

pub fn blocked_if(plan: Plan, obstacle: Option<String>) -> Plan {
    obstacle.into_iter().fold(plan, Plan::blocked)
}

/// Binds a state's arguments in `prefetch`, as the engine will when it runs.
pub fn bind<T: Params>(declared: &Dict, signature: &Signature) -> Result<T> {
    T::bind(&mut Binder::new(state_arguments(declared, signature)))
}

/// Warns of the `**kwargs` that only a template could have used.
pub fn warn_of_unused(plan: Plan, extra: &Dict, signature: &Signature) -> Plan {
    let is_known =
        |key: &str| signature.ignores.contains(&key) || GUARD_SETTINGS.contains(&key) || signature.is_lacking(key);
    let unknown = extra.iter().map(|(key, value)| (key.to_string(), value)).filter(|(key, _)| !is_known(key));
    unknown.fold(plan, |plan, (key, value)| plan.warning(signature.no_effect(&key, value)))
}
