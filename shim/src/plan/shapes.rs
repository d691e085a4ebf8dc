//! The shapes of plan that many states share.

use brine_data::Dict;
use brine_wire::{Binder, Params, Result, STATE_KEYWORDS, Signature};

use crate::engine::{GUARD_SETTINGS, state_arguments};
use crate::{Host, Plan, Report};

/// One step whose report is known before it is taken.
pub fn step(forecast: Report, done: Report, action: impl FnOnce(&Host) -> Result<()> + 'static) -> Plan {
    Plan::pending(forecast, move |host, report| {
        action(host)?;
        *report = done;
        Ok(())
    })
}

/// A comment with no changes.
pub fn remark(comment: impl Into<String>) -> Report {
    Report::new(comment, Dict::new())
}

/// See [`Plan::blocked`].
pub fn blocked_if(plan: Plan, obstacle: Option<String>) -> Plan {
    match obstacle {
        Some(reason) => plan.blocked(reason),
        None => plan,
    }
}

/// Binds a state's arguments for prefetching, as the engine will when the state runs.
pub fn bind<T: Params>(declared: &Dict, signature: &Signature) -> Result<T> {
    T::bind(&mut Binder::new(state_arguments(declared, signature)))
}

/// Warns of the `**kwargs` that only a template could have used.
pub fn warn_of_unused(mut plan: Plan, extra: &Dict, signature: &Signature) -> Plan {
    for (key, value) in extra {
        let key = key.to_string();
        let key = key.as_str();
        let is_known = signature.ignores.contains(&key) || GUARD_SETTINGS.contains(&key) || signature.is_lacking(key);
        if !is_known {
            plan = plan.warning(signature.no_effect(key, value, &STATE_KEYWORDS));
        }
    }
    plan
}
