//! What a dry run said of one state, and whether a later word stays within that.

use std::collections::{BTreeMap, HashSet};

use brine_data::Value;
use brine_wire::{MASK, NEW_FILES};
use serde::{Deserialize, Serialize};

use super::mark::Marks;

#[derive(Serialize, Deserialize)]
pub struct Forecast {
    pub id: String,
    /// Salt's: `None` where it would act.
    result: Option<bool>,
    changes: Value,
    comment: String,
    /// What each new file would hold, by its path.
    new_files: Marks,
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
                new_files: result.get(NEW_FILES).and_then(Value::as_dict).map(Marks::of_keys).unwrap_or_default(),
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
        is_within(&now.changes, &self.changes)
            && now.new_files.is_within(&self.new_files)
            && words(&now.comment).is_subset(&words(&self.comment))
    }

    /// For the result of a real run, which words most changes in its own way.
    pub fn foresaw(&self, tag: &str, result: &Value) -> bool {
        let done = result.get("changes").unwrap_or(&Value::None);
        // A state that was in need of something could tell no more than that it would act.
        if self.has_failed() || !self.changes.is_truthy() {
            return !self.has_failed();
        }
        if !(tag.starts_with("file_|-") && tag.ends_with("_|-recurse")) {
            return is_diff_foreseen(&self.changes, done, tag.ends_with("_|-managed"));
        }
        done.as_dict().into_iter().flatten().all(|(path, change)| match self.changes.get(&path.to_string()) {
            Some(foreseen) => is_diff_foreseen(foreseen, change, true),
            None if path == "removed" => change.as_items().iter().all(|path| self.comment.contains(&path.to_string())),
            None => false,
        })
    }
}

/// `always_has_diff` is for a state whose dry run shows every change of content.
fn is_diff_foreseen(foreseen: &Value, done: &Value, always_has_diff: bool) -> bool {
    match (foreseen.get("diff"), done.get("diff")) {
        (_, Some(done)) if done == "New file" => foreseen.get("newfile").is_some() || !always_has_diff,
        (Some(foreseen), Some(done)) => is_within(done, foreseen),
        (None, Some(done)) => !always_has_diff || done == MASK,
        (_, None) => true,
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
        // The lines around a change may differ, as another state of the run may edit the same file.
        (Value::Str(now), Value::Str(planned)) if now.starts_with("--- ") => {
            changed_lines(now) == changed_lines(planned)
        }
        _ => now == planned,
    }
}

fn changed_lines(diff: &str) -> Vec<&str> {
    diff.lines().filter(|line| line.starts_with(['+', '-'])).collect()
}

fn words(comment: &str) -> HashSet<&str> {
    let words = comment.split(|c: char| c.is_whitespace() || c == ',').map(|word| word.trim_end_matches('.'));
    words.filter(|word| !word.is_empty()).collect()
}
