//! The `debconf` states.

use brine_data::{Dict, Value};
use brine_macros::state;
use brine_wire::{CallError, Result};

use super::answers::{Answer, answers, preseed, selection, spelled};
use crate::plan::shapes::{remark, step};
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
    let known = answers()?;
    let mut plan = Plan::settled(SETTLED);
    for (question, answer) in data {
        let incomplete = || CallError::bad_argument(format_args!("the question '{question}' needs a type and a value"));
        let kind = answer.get("type").ok_or_else(incomplete)?.to_string();
        let value = spelled(&kind, answer.get("value").ok_or_else(incomplete)?);
        let line = selection(&name, &question.to_string(), &kind, &value)?;
        if !is_set(&known, &name, &question.to_string(), &value) {
            let shown = if kind == "password" { "(password hidden)".into() } else { value };
            let forecast = Report::new("", Dict::from_iter([(&question, format!("New value: {shown}"))]));
            plan = plan.then(forecast, move |host, report| {
                preseed(host, line)?;
                report.change(question, shown);
                Ok(())
            });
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
    // A backslash at the end of a line continues it.
    if content.replace("\\\n", " ").lines().all(|line| needs_nothing(&known, line.trim())) {
        return Ok(Plan::settled(SETTLED));
    }
    let forecast = remark("Debconf selections would have been set.");
    Ok(step(forecast, remark("Debconf selections were set."), move |host| preseed(host, text::encode(&content))))
}

/// Whether a line of selections gives no answer, or one that is set.
fn needs_nothing(known: &[Answer], line: &str) -> bool {
    let (package, rest) = first_word(line);
    let (question, rest) = first_word(rest);
    let (kind, value) = first_word(rest);
    package.is_empty() || package.starts_with('#') || kind == "seen" || is_set(known, package, question, value)
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}
