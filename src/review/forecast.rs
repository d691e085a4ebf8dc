//! What a dry run said of one state, and whether a later word stays within that.

use std::collections::{BTreeMap, HashSet};

use brine_data::Value;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Forecast {
    pub id: String,
    /// Salt's: `None` where it would act.
    result: Option<bool>,
    changes: Value,
    comment: String,
    /// It would change the host, and does not only check or wait.
    pub is_drift: bool,
}

impl Forecast {
    /// Of each state that would act or fails, by tag. `drifting` has the tags of those that are drift.
    pub fn all_of(results: &Value, drifting: &HashSet<String>) -> BTreeMap<String, Self> {
        let results = results.as_dict().into_iter().flatten().map(|(tag, result)| (tag.to_string(), result));
        let forecasts = results.filter(|(_, result)| has_effect(result) || has_failed(result)).map(|(tag, result)| {
            let forecast = Self {
                id: Value::from(result.get("__id__")).to_string(),
                result: result.get("result").and_then(Value::as_bool),
                // The hosts of a step have forecasts of their own.
                changes: if is_state_step(&tag) { Value::None } else { result.get("changes").into() },
                comment: Value::from(result.get("comment")).to_string(),
                is_drift: drifting.contains(&tag),
            };
            (tag, forecast)
        });
        forecasts.collect()
    }

    pub fn has_failed(&self) -> bool {
        self.result == Some(false)
    }

    pub fn first_words(&self) -> &str {
        self.comment.lines().find(|line| !line.trim().is_empty()).unwrap_or_default()
    }

    /// A host may need less than it did. Some states tell what they would do only in their comment.
    pub fn covers(&self, now: &Self) -> bool {
        if self.has_failed() || now.has_failed() {
            return self.has_failed() && now.has_failed();
        }
        is_within(&now.changes, &self.changes) && words(&now.comment).is_subset(&words(&self.comment))
    }

    /// For the result of a real run, which words most changes in its own way.
    pub fn foresaw(&self, result: &Value) -> bool {
        let done = result.get("changes").and_then(|changes| changes.get("diff"));
        match (self.changes.get("diff"), done) {
            (Some(foreseen), Some(done)) if done != "New file" => foreseen == done,
            _ => !self.has_failed(),
        }
    }
}

/// Whether a state's result says that it changed something, or would.
pub fn has_effect(result: &Value) -> bool {
    result.get("result").is_some_and(Value::is_none) || result.get("changes").is_some_and(Value::is_truthy)
}

pub fn has_failed(result: &Value) -> bool {
    result.get("result") == Some(&Value::Bool(false))
}

/// A `salt.state` of an orchestration.
pub fn is_state_step(tag: &str) -> bool {
    tag.starts_with("salt_|-") && tag.ends_with("_|-state")
}

fn is_within(now: &Value, planned: &Value) -> bool {
    match (now, planned) {
        (Value::Dict(now), Value::Dict(planned)) => {
            now.iter().all(|(key, change)| planned.get(key).is_some_and(|planned| is_within(change, planned)))
        }
        (Value::List(now), Value::List(planned)) => now.iter().all(|item| planned.contains(item)),
        _ => now == planned,
    }
}

fn words(comment: &str) -> HashSet<&str> {
    let words = comment.split(|c: char| c.is_whitespace() || c == ',').map(|word| word.trim_end_matches('.'));
    words.filter(|word| !word.is_empty()).collect()
}
