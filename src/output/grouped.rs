//! Gives hosts with the same result one entry.

use brine_data::{Dict, Value};
use indexmap::IndexMap;

use super::{Shape, difference};

/// These differ between hosts that did the same.
const INCIDENTAL: [&str; 3] = ["start_time", "duration", "pid"];

/// Each key lists its hosts, and each value is that of the first.
pub fn group(hosts: &Dict, shape: Shape) -> Dict {
    let mut groups: IndexMap<String, Group> = IndexMap::new();
    for (id, value) in hosts.sorted() {
        let key = if shape == Shape::Difference { difference::essence(value) } else { essence(value, false).repr() };
        let group = groups.entry(key).or_insert(Group { ids: Vec::new(), value });
        group.ids.push(id.to_string());
    }
    groups.into_values().map(|group| (group.title(), group.value)).collect()
}

struct Group<'a> {
    ids: Vec<String>,
    value: &'a Value,
}

impl Group<'_> {
    fn title(&self) -> String {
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
