//! The `event` states, which fire events for the controller's reactors.

use brine_data::{Dict, dict};
use brine_macros::{Params, state};
use brine_wire::{Args, Kwargs, Result};

use crate::registry::module;
use crate::{Plan, Report};

module!(State "event" contends Nothing, changes_nothing: send, wait);

#[derive(Params)]
struct Event {
    name: String,
    data: Option<Dict>,
    #[default(true)]
    show_changed: bool,
    others: Kwargs,
}

/// Fire an event with the tag `name`. It takes the keywords of the function `event.send`.
#[state(on_watch = woken)]
fn send(#[flatten] event: Event) -> Result<Plan> {
    let Event { name, data, show_changed, others } = event;
    let changes = if show_changed {
        dict! { "tag" => &name, "data" => data.clone() }
    } else {
        Dict::new()
    };
    Ok(Plan::pending(Report::new("Event would have been fired", changes.clone()), move |host, report| {
        host.call("event.send", Args { positional: vec![name.into(), data.into()], keywords: others.0 })?;
        *report = Report::new("Event fired", changes);
        Ok(())
    }))
}

/// Fire an event only when a watched state has changed.
#[state(on_watch = woken, aliases(watch))]
fn wait(#[flatten] _event: Event) -> Result<Plan> {
    Ok(Plan::settled(""))
}

/// The watch action of `send` and `wait`.
#[state]
fn woken(#[flatten] event: Event) -> Result<Plan> {
    send(event)
}
