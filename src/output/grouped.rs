//! Gives hosts with the same result one entry.

use brine_data::{Dict, Value};
use indexmap::IndexMap;

/// These differ between hosts that did the same.
const INCIDENTAL: [&str; 3] = ["start_time", "duration", "pid"];

/// Each key lists its hosts, and each value is that of the first.
pub fn group(hosts: &Dict) -> Dict {
    let mut groups: IndexMap<String, (Vec<String>, &Value)> = IndexMap::new();
    for (id, value) in hosts.sorted() {
        groups.entry(essence(value, false).repr()).or_insert((Vec::new(), value)).0.push(id.to_string());
    }
    let title =
        |ids: &[String]| if ids.len() > 1 { format!("{} ({} hosts)", ids.join(", "), ids.len()) } else { ids.join("") };
    groups.into_values().map(|(ids, value)| (title(&ids), value)).collect()
}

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
