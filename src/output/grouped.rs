//! Gives hosts one entry where what is shown of their results is the same.

use brine_data::{Dict, Value};
use indexmap::IndexMap;

/// These differ between hosts that did the same.
const INCIDENTAL: [&str; 3] = ["start_time", "duration", "pid"];

pub struct Group<'a> {
    ids: Vec<String>,
    /// That of the host with the fewest entries.
    pub value: &'a Value,
    /// How many more another host has, all of them states that are not shown.
    pub more_states: usize,
}

/// `shown` gives what a reader would see of a value.
pub fn group(hosts: &Dict, shown: impl Fn(&Value) -> String) -> Vec<Group<'_>> {
    let mut alike: IndexMap<String, Vec<(&Value, &Value)>> = IndexMap::new();
    for (id, value) in hosts.sorted() {
        alike.entry(shown(&essence(value, false))).or_default().push((id, value));
    }
    alike.values().filter_map(|hosts| Group::of(hosts)).collect()
}

impl<'a> Group<'a> {
    pub fn alone(id: &Value, value: &'a Value) -> Self {
        Self { ids: vec![id.to_string()], value, more_states: 0 }
    }

    fn of(hosts: &[(&Value, &'a Value)]) -> Option<Self> {
        let size = |value: &Value| value.as_dict().map_or(0, |states| states.len());
        let value = hosts.iter().map(|(_, value)| *value).min_by_key(|value| size(value))?;
        let most = hosts.iter().map(|(_, value)| size(value)).max()?;
        Some(Self { ids: hosts.iter().map(|(id, _)| id.to_string()).collect(), value, more_states: most - size(value) })
    }

    pub fn title(&self) -> String {
        let ids = self.ids.join(", ");
        if self.ids.len() > 1 { format!("{ids} ({} hosts)", self.ids.len()) } else { ids }
    }
}

/// The value with its keys sorted, and without the incidental ones within the result of a state or a command.
fn essence(value: &Value, in_state: bool) -> Value {
    match value {
        Value::Dict(dict) => {
            let in_state = in_state || dict.contains_key("__run_num__") || dict.contains_key("retcode");
            let kept =
                dict.sorted().into_iter().filter(|(key, _)| !(in_state && INCIDENTAL.iter().any(|name| key == name)));
            Value::Dict(kept.map(|(key, value)| (key, essence(value, in_state))).collect())
        }
        other => other.clone(),
    }
}
