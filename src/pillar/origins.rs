//! Which file or source gave a host's pillar what, for `pillar.explain` and `pillar.show_top`.

use brine_data::{Dict, Value, dict, traverse};
use parking_lot::Mutex;

use super::Sources;

/// Filled while pillar is compiled.
#[derive(Default)]
pub struct Origins {
    /// In the order in which they merge.
    parts: Mutex<Vec<Part>>,
    /// The SLS names that the top files give the host, by environment.
    top: Mutex<Dict>,
}

/// What one file or source gave, without its includes.
#[derive(Clone)]
pub struct Part {
    pub source: String,
    pub data: Dict,
}

impl Origins {
    pub fn add(&self, parts: impl IntoIterator<Item = Part>) {
        self.parts.lock().extend(parts);
    }

    pub(super) fn add_to_top(&self, env: &str, names: impl Iterator<Item = String>) {
        let mut top = self.top.lock();
        let all: Value =
            top.get(env).into_iter().flat_map(Value::as_items).cloned().chain(names.map(Value::from)).collect();
        if all.is_truthy() {
            top.insert(env, all);
        }
    }

    pub(super) fn count(&self) -> usize {
        self.parts.lock().len()
    }

    /// Says where the parts came from that were added since there were `count`.
    pub(super) fn rename_since(&self, count: usize, rename: impl Fn(&str) -> String) {
        for part in self.parts.lock().iter_mut().skip(count) {
            part.source = rename(&part.source);
        }
    }

    pub fn top(&self) -> Dict {
        self.top.lock().clone()
    }

    /// `pillar` is the whole as the host gets it. `None` if no part bears on the key.
    pub fn explain(&self, sources: &Sources, pillar: &Dict, key: &str, delimiter: &str) -> Option<Dict> {
        let at_key = |data: &Dict| traverse::get(data, key, delimiter).cloned();
        let mut merged = Dict::new();
        let mut steps = Vec::new();
        let mut last = None;
        for Part { source, data } in self.parts.lock().iter() {
            sources.note_secrets(data);
            let before = at_key(&merged);
            sources.merge(&mut merged, data.clone());
            let (own, after) = (at_key(data), at_key(&merged));
            let effect = match (&own, &before) {
                (None, _) if before == after => continue,
                (None, _) => "replaces a key above it",
                (Some(_), None) => "sets it",
                (Some(_), Some(_)) if own == after => "overrides it",
                (Some(_), Some(_)) => "merges into it",
            };
            let mut step = dict! { "source" => source, "effect" => effect };
            step.extend(own.clone().map(|value| ("value".into(), value)));
            steps.push(step);
            last = Some(source.clone());
        }

        let value = at_key(pillar);
        if steps.is_empty() && value.is_none() {
            return None;
        }
        let mut explained = dict! { "key" => key, "sources" => steps };
        if value == at_key(&merged) {
            explained.insert("winner", last);
        } else {
            explained.insert("winner", Value::None);
            explained
                .insert("note", "the value is not what these give; Python, a template or a setting has changed it");
        }
        explained.extend(value.map(|value| ("value".into(), value)));
        Some(explained)
    }
}
