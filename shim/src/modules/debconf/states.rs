//! The answers that Debian packages are configured with.

use brine_data::{Dict, Value};
use brine_macros::state;
use brine_wire::{CallError, Result};

use super::functions::{Answer, answers, preseed, selection, spelled};
use crate::registry::module;
use crate::source::{self, Templating, Verification};
use crate::{Plan, Probe, Report, text};

module!(State "debconf" contends Packages: set, set_file);

const SETTLED: &str = "All specified answers are already set";

fn is_set(known: &[Answer], package: &str, question: &str, value: &str) -> bool {
    let is_owned = |answer: &Answer| answer.owners.iter().any(|owner| owner == package);
    known.iter().any(|answer| answer.question == question && answer.value == value.trim() && is_owned(answer))
}

/// Answer questions of the package `name`. `data` maps each question to its `type` and `value`.
#[state(loose)]
fn set(_probe: &Probe, name: String, data: Dict) -> Result<Plan> {
    let (known, mut plan) = (answers()?, Plan::settled(SETTLED));
    for (question, answer) in data {
        let (Some(kind), Some(value)) = (answer.get("type").map(Value::to_string), answer.get("value")) else {
            return Err(CallError::bad_argument(format_args!("the question '{question}' needs a type and a value")));
        };
        let value = spelled(&kind, value);
        let line = selection(&name, &question.to_string(), &kind, &value)?;
        if !is_set(&known, &name, &question.to_string(), &value) {
            let shown = if kind == "password" { "(password hidden)".into() } else { value };
            let forecast = Report::new("", Dict::from_iter([(&question, format!("New value: {shown}"))]));
            plan =
                plan.then(forecast, move |host, report| preseed(host, line).map(|()| report.change(question, shown)));
        }
    }
    Ok(plan)
}

/// Load the answers in the file `source`, which has lines of `PACKAGE QUESTION TYPE VALUE`.
#[state(loose)]
fn set_file(
    probe: &Probe,
    _name: Value,
    source: String,
    template: Option<String>,
    context: Option<Dict>,
    defaults: Option<Dict>,
) -> Result<Plan> {
    let templating = Templating::new(template.as_deref(), defaults.as_ref(), context.as_ref());
    let content = source::fetch(probe, &source, templating.as_ref(), &Verification::NONE)?.read(probe.controller())?;
    let content = text::decode(&content).trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let known = answers()?;
    let is_done = |line: &str| {
        let mut rest = line;
        let [package, question, kind] = [(); 3].map(|()| {
            let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            rest = after.trim_start();
            word
        });
        package.is_empty() || package.starts_with('#') || kind == "seen" || is_set(&known, package, question, rest)
    };
    if content.replace("\\\n", " ").lines().map(str::trim).all(is_done) {
        return Ok(Plan::settled(SETTLED));
    }
    Ok(Plan::pending(Report::new("Debconf selections would have been set.", Dict::new()), move |host, report| {
        preseed(host, text::encode(&content)).map(|()| report.say("Debconf selections were set."))
    }))
}
