//! Masks data so that it keeps its shape: no state is lost, and each still says how it ended.

use std::borrow::Cow;

use brine_data::{Dict, Value};
use brine_wire::MASK;
use indexmap::IndexSet;

use super::Masker;

/// A secret may happen to be one of the words that results are built of.
const OWN_KEYS: [&str; 22] = [
    "name",
    "changes",
    "result",
    "comment",
    "warnings",
    "duration",
    "start_time",
    "__id__",
    "__sls__",
    "__run_num__",
    "diff",
    "old",
    "new",
    "before",
    "after",
    "stdout",
    "stderr",
    "pid",
    "retcode",
    "data",
    "ret",
    "out",
];
/// A value that a secret replaces is taken for the old secret.
const OLD_AND_NEW: [(&str, &str); 2] = [("old", "new"), ("before", "after")];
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
        for (old, new) in OLD_AND_NEW {
            if dict.get_str(new).is_some_and(|text| text.contains(MASK))
                && let Some(value) = dict.get_mut(old).filter(|value| value.is_truthy() && !value.is_container())
            {
                *value = MASK.into();
            }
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

/// A diff that brings a new secret removes the old one, which brine has not met. So a removed line is masked from where
/// it has what comes before the secret in a line that takes its place.
fn with_old_values_masked(text: String) -> String {
    const MOST_LEADS: usize = 100;
    if !["--- ", "@@ ", "- ", "+ "].iter().any(|start| text.starts_with(start)) {
        return text;
    }
    let lines: Vec<&str> = text.split_inclusive('\n').flat_map(split_if_joined).collect();
    let is_change = |line: &str| line.starts_with(['-', '+', '\\']);
    let mut masked = String::new();
    for changed in lines.chunk_by(|one, next| is_change(one) && is_change(next)) {
        let leads: IndexSet<&str> = changed.iter().filter_map(|line| lead_to_secret(line)).collect();
        let mut leads = Vec::from_iter(leads.into_iter().take(MOST_LEADS));
        // A line that is all secret has none, and stands for any.
        leads.sort_by_key(|lead| lead.is_empty());
        for line in changed {
            let removed =
                line.strip_prefix('-').filter(|removed| !removed.contains(MASK) && !removed.starts_with("-- "));
            match leads.iter().find_map(|lead| removed?.get(..removed?.find(lead)? + lead.len())) {
                Some(start) => masked += &format!("-{start}{MASK}{}", if line.ends_with('\n') { "\n" } else { "" }),
                None => masked += line,
            }
        }
    }
    masked
}

/// As in Salt, the first added line follows a file's last with no break if that had none.
fn split_if_joined(line: &str) -> Vec<&str> {
    let before_secret = line.split_once(MASK).filter(|_| line.starts_with('-'));
    match before_secret.and_then(|(before, _)| before.rfind('+')) {
        Some(joint) => vec![&line[..joint], &line[joint..]],
        None => vec![line],
    }
}

/// The word before the first secret of an added line, such as `password = `.
fn lead_to_secret(line: &str) -> Option<&str> {
    let before = line.strip_prefix('+')?.split_once(MASK)?.0;
    let Some(end_of_word) = before.rfind(char::is_alphanumeric) else { return Some("") };
    Some(&before[before[..end_of_word].rfind([' ', '\t']).map_or(0, |space| space + 1)..])
}
