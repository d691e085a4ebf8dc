//! Holds a step's outcome against what it states or what Salt gave, by the rules of `tests/parity/parity.py`.

use std::sync::LazyLock;

use fancy_regex::Regex;
use serde_json::{Map, Value};
use similar::TextDiff;

use crate::case::{Recording, Step};
use crate::stage::Outcome;

const VOLATILE: [&str; 4] = ["start_time", "duration", "pid", "jid"];
static TIMES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r" *\d\d:\d\d:\d\d\.\d+| *\d+\.\d+ +m?s\b").unwrap());

pub fn faults(step: &Step, got: &Outcome, recording: Option<&Option<Recording>>) -> Vec<String> {
    let recording = recording.and_then(Option::as_ref);
    let (exit, out) = if step.is_stated() {
        (step.exit.clone().unwrap_or(0.into()), step.expect.as_ref())
    } else if let Some(recording) = recording {
        (recording.exit.clone(), Some(&recording.out))
    } else {
        return vec!["nothing is recorded for this step".into()];
    };

    let printed = format!("{}{}", got.stdout, got.stderr);
    let mut faults = Vec::new();
    if !(exit == got.exit || (exit == "nonzero" && got.exit != 0)) {
        faults.push(format!("exit status {}, expected {exit}: {printed:.600}", got.exit));
    }
    for text in step.contains.iter().flatten() {
        if !printed.contains(text) {
            faults.push(format!("the output lacks {text:?}: {printed:.600}"));
        }
    }
    for text in step.lacks.iter().flatten() {
        if printed.contains(text) {
            faults.push(format!("the output holds {text:?}"));
        }
    }
    if let Some(expected) = out {
        faults.extend(difference(expected, &comparable(step, &got.stdout)));
    }
    if let Some(recording) = recording {
        faults.extend(changed_comments(recording, &got.stdout));
    }
    faults
}

fn changed_comments(recording: &Recording, stdout: &str) -> Vec<String> {
    let mut said = Map::new();
    collect_comments(&serde_json::from_str(stdout).unwrap_or_default(), "", &mut said);
    let for_any_user = recording.comments.iter().filter(|(_, comment)| !comment.to_string().contains("root:root"));
    let changed = for_any_user.filter(|(state, comment)| said.get(*state) != Some(comment));
    changed.map(|(state, comment)| format!("{state} says {:?}, expected {comment}", said.get(state))).collect()
}

fn collect_comments(value: &Value, place: &str, said: &mut Map<String, Value>) {
    for (key, item) in value.as_object().into_iter().flatten() {
        if key.contains("_|-") {
            said.insert(format!("{place}{key}"), item["comment"].clone());
        } else {
            collect_comments(item, &format!("{place}{key} "), said);
        }
    }
}

fn difference(expected: &Value, got: &Value) -> Option<String> {
    let expected = sorted_json(expected);
    let got = sorted_json(got);
    if expected == got {
        return None;
    }
    let diff = TextDiff::from_lines(&expected, &got).unified_diff().header("expected", "got").to_string();
    Some(format!("{diff:.1500}"))
}

fn sorted_json(value: &Value) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    format!("{value:#}\n")
}

fn comparable(step: &Step, stdout: &str) -> Value {
    match serde_json::from_str(stdout) {
        Ok(value) if step.run.is_some() && !step.text => steady(value, step),
        _ => TIMES.replace_all(stdout, " <time>").replace("\r\n", "\n").replace('\r', "\n").lines().collect(),
    }
}

/// Drops what differs from run to run, and turns state results into a list in run order.
fn steady(value: Value, step: &Step) -> Value {
    let is_state = |(key, item): (&String, &Value)| key.contains("_|-") && item.is_object();
    match value {
        Value::Array(items) => items.into_iter().map(|item| steady(item, step)).collect(),
        Value::Object(states) if !states.is_empty() && states.iter().all(is_state) => {
            let mut states = Vec::from_iter(states);
            states.sort_by_key(|(_, state)| state["__run_num__"].as_i64().unwrap_or_default());
            states.into_iter().map(|(tag, state)| steady(summary(tag, &state, step), step)).collect()
        }
        Value::Object(entries) => {
            let is_kept =
                |key: &String| !(VOLATILE.contains(&&**key) || key.starts_with("__pub_") || step.ignore.contains(key));
            entries.into_iter().filter(|(key, _)| is_kept(key)).map(|(key, item)| (key, steady(item, step))).collect()
        }
        other => other,
    }
}

fn summary(tag: String, state: &Value, step: &Step) -> Value {
    let keys = ["result", "changes", "__sls__"].into_iter().chain(step.comments.then_some("comment"));
    let mut kept = Map::from_iter(keys.map(|key| (key.into(), state[key].clone())));
    kept.insert("state".into(), tag.into());
    kept.into()
}
