//! States that change nothing, for trying out requisites and checking pillar.

use brine_data::{Dict, Value, dict};
use brine_macros::state;
use brine_wire::{Args, CallError, Kwargs, Result, fail};

use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "test" contends Nothing, stands_alone, changes_nothing: nop, succeed_without_changes, fail_without_changes, succeed_with_changes, fail_with_changes,
    configurable_test_state, show_notification, check_pillar);

/// Do nothing, and succeed. It takes any argument.
#[state(on_watch = woken, relays)]
fn nop(_name: Value, _any: Kwargs) -> Result<Plan> {
    Ok(Plan::settled("Success!"))
}

/// Succeed with no changes.
#[state(on_watch = woken, loose)]
fn succeed_without_changes(_name: Value, #[default("Success!")] comment: String) -> Result<Plan> {
    Ok(Plan::settled(comment))
}

/// Fail with no changes.
#[state(on_watch = woken, loose)]
fn fail_without_changes(_name: Value, #[default("Failure!")] comment: String) -> Result<Plan> {
    let failure = |comment: &str| Plan::failed(Report::new(comment, Dict::new()));
    Ok(failure(&comment).previewed_by(move |_| Ok(failure("If we weren't testing, this would be a failure!"))))
}

/// Succeed, and report a change.
#[state(on_watch = woken, loose)]
fn succeed_with_changes(_name: Value, #[default("Success!")] comment: String) -> Result<Plan> {
    Ok(pretend("If we weren't testing, this would be successful with changes", comment, true))
}

/// Fail, and report a change.
#[state(on_watch = woken, loose)]
fn fail_with_changes(_name: Value, #[default("Failure!")] comment: String) -> Result<Plan> {
    Ok(pretend("If we weren't testing, this would be failed with changes", comment, false))
}

/// Report what the arguments say. `changes` and `result` are True, False or `Random`.
#[state(on_watch = woken)]
fn configurable_test_state(
    _name: Value,
    #[default(true)] changes: Value,
    #[default(true)] result: Value,
    #[default("")] comment: String,
    warnings: Vec<String>,
    #[default(false)] allow_test_mode_failure: bool,
) -> Result<Plan> {
    let has_changes = decide("changes", &changes)?;
    let succeeds = decide("result", &result)?;
    let report = |comment: &str| Report::new(comment, if has_changes { pretended() } else { Dict::new() });

    let forecast = if comment.is_empty() { "This is a test".into() } else { comment.clone() };
    let mut dry = if allow_test_mode_failure && !succeeds {
        Plan::failed(report(&forecast))
    } else if has_changes {
        pretend(&forecast, String::new(), true)
    } else {
        Plan::settled(forecast)
    };
    let mut real = if succeeds { Plan::reporting(report(&comment)) } else { Plan::failed(report(&comment)) };

    for warning in &warnings {
        dry = dry.warning(warning);
        real = real.warning(warning);
    }
    Ok(real.previewed_by(|_| Ok(dry)))
}

/// Show `text` as the state's comment.
#[state(on_watch = woken, loose)]
fn show_notification(_name: Value, text: Value) -> Result<Plan> {
    if !text.is_truthy() {
        fail!("the argument 'text' is empty");
    }
    Ok(Plan::settled(text.as_items().iter().map(Value::to_string).collect::<Vec<_>>().join("\n")))
}

/// Fail unless the named pillar keys exist, with the type under which they are listed.
#[state(on_watch = woken)]
fn check_pillar(
    probe: &Probe,
    _name: Value,
    present: Vec<String>,
    boolean: Vec<String>,
    integer: Vec<String>,
    string: Vec<String>,
    listing: Vec<String>,
    dictionary: Vec<String>,
    #[default(false)] verbose: bool,
) -> Result<Plan> {
    type Check = (Vec<String>, &'static str, fn(&Value) -> bool);
    let checks: [Check; 6] = [
        (present, "present", |_| true),
        (boolean, "a boolean", |value| matches!(value, Value::Bool(_))),
        (integer, "an integer", |value| matches!(value, Value::Int(_) | Value::Bool(_))),
        (string, "a string", |value| matches!(value, Value::Str(_))),
        (listing, "a list", |value| matches!(value, Value::List(_))),
        (dictionary, "a dictionary", |value| matches!(value, Value::Dict(_))),
    ];
    if checks.iter().all(|(keys, ..)| keys.is_empty()) {
        fail!("name at least one pillar key to check");
    }

    let mut report = Report::default();
    let mut failed = false;
    for (keys, kind, fits) in checks {
        for key in keys {
            let value = probe.controller().call("pillar.get", Args::positional([(&key).into(), Value::None]))?.value;
            if value.is_none() {
                failed = true;
                report.say(format!("Pillar key \"{key}\" is missing."));
            } else if !fits(&value) {
                failed = true;
                report.say(format!("Pillar key \"{key}\" is not {kind}."));
            } else if verbose {
                report.say(format!("Pillar key \"{key}\" is {kind}."));
            }
        }
    }
    Ok(if failed { Plan::failed(report) } else { Plan::reporting(report) })
}

#[state]
fn woken(probe: &Probe, #[default("Watch statement fired.")] comment: String, _any: Kwargs) -> Result<Plan> {
    let triggers: Value = probe.triggers().map(|chunk| format!("{}: {}", chunk.module, chunk.id)).collect();
    Ok(Plan::reporting(Report::new(comment, dict! { "Requisites with changes" => triggers })))
}

fn pretended() -> Dict {
    dict! { "testing" => dict! { "old" => "Unchanged", "new" => "Something pretended to change" } }
}

/// A plan that reports a change and makes none.
fn pretend(forecast: &str, comment: String, succeeds: bool) -> Plan {
    Plan::pending(Report::new(forecast, pretended()), move |_, report| {
        report.changes = pretended();
        if !succeeds {
            fail!("{comment}");
        }
        report.say(comment);
        Ok(())
    })
}

fn decide(argument: &str, setting: &Value) -> Result<bool> {
    let random = setting.to_string().eq_ignore_ascii_case("random").then(fastrand::bool);
    let refusal = || CallError::bad_argument(format_args!("the argument '{argument}' must be True, False or Random"));
    setting.as_bool().or(random).ok_or_else(refusal)
}
