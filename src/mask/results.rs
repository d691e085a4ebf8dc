//! Masks data so that it keeps its shape: no state is lost, and each still says how it ended.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use brine_data::{Dict, Value};
use brine_wire::MASK;

use super::Masker;

/// A secret may happen to be one of the words that results are built of.
const OWN_KEYS: [&str; 16] = [
    "name", "changes", "result", "comment", "warnings", "duration", "diff", "old", "new", "stdout", "stderr", "pid",
    "retcode", "data", "ret", "out",
];
const OWN_NUMBERS: [&str; 4] = ["__run_num__", "duration", "pid", "retcode"];
const TAG_SEPARATOR: &str = "_|-";

impl Masker {
    pub fn value(&self, value: &mut Value) {
        match value {
            Value::None | Value::Bool(_) => {}
            Value::Str(text) => {
                if let Cow::Owned(masked) = self.text(text) {
                    *text = with_old_values_masked(masked);
                }
            }
            Value::Bytes(bytes) => {
                if let Cow::Owned(masked) = self.text(&String::from_utf8_lossy(bytes)) {
                    *bytes = masked.into();
                }
            }
            Value::Int(_) | Value::Float(_) => {
                if self.text(&value.to_string()) == MASK {
                    *value = MASK.into();
                }
            }
            Value::List(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Dict(dict) => self.dict(dict),
        }
    }

    /// Only the results of states, at any depth.
    pub fn states_within(&self, value: &mut Value) {
        match value {
            Value::Dict(dict) if dict.values().any(is_state) => self.dict(dict),
            Value::Dict(dict) => dict.values_mut().for_each(|inner| self.states_within(inner)),
            Value::List(items) => items.iter_mut().for_each(|item| self.states_within(item)),
            _ => {}
        }
    }

    fn dict(&self, dict: &mut Dict) {
        let is_of_state = dict.contains_key("__run_num__");
        for (key, mut value) in std::mem::take(&mut **dict) {
            let is_own_number = value.as_f64().is_some() && OWN_NUMBERS.iter().any(|own| key == **own);
            if !(is_own_number || (is_of_state && key == *"start_time")) {
                self.value(&mut value);
            }
            let mut key = self.key(key, &value);
            // Two keys may differ only in their secrets.
            while dict.contains_key(&key) {
                key = key.to_string().replacen(MASK, &format!("{MASK} {}", dict.len() + 1), 1).into();
                if !key.to_string().contains(MASK) {
                    break;
                }
            }
            dict.insert(key, value);
        }
    }

    fn key(&self, mut key: Value, value: &Value) -> Value {
        let text = key.as_str().unwrap_or_default();
        if OWN_KEYS.contains(&text) {
            return key;
        }
        if is_state(value)
            && let Some((module, rest)) = text.split_once(TAG_SEPARATOR)
            && let Some((names, function)) = rest.rsplit_once(TAG_SEPARATOR)
        {
            return [module, &self.text(names), function].join(TAG_SEPARATOR).into();
        }
        self.value(&mut key);
        key
    }
}

fn is_state(value: &Value) -> bool {
    value.get("__run_num__").is_some()
}

/// A diff that brings a new secret removes the old one, which brine has not met. So where a removed line starts as one
/// that takes its place does up to its mask, it is masked from there on.
fn with_old_values_masked(text: String) -> String {
    if !(text.starts_with("--- ") || text.starts_with("@@ ")) {
        return text;
    }
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let is_change = |line: &str| line.starts_with(['-', '+', '\\']);
    let mut masked = String::new();
    for changed in lines.chunk_by(|one, next| is_change(one) && is_change(next)) {
        let starts: HashSet<&str> =
            changed.iter().filter_map(|line| Some(line.strip_prefix('+')?.split_once(MASK)?.0)).collect();
        let lengths: BTreeSet<usize> = starts.iter().map(|start| start.len()).collect();
        for line in changed {
            let removed = line.strip_prefix('-').filter(|removed| !removed.contains(MASK));
            let mut its_starts = lengths.iter().rev().filter_map(|length| removed?.get(..*length));
            match its_starts.find(|start| starts.contains(start)) {
                Some(start) => masked += &format!("-{start}{MASK}\n"),
                None => masked += line,
            }
        }
    }
    masked
}
