//! Which file or source gave a host's pillar what, for `pillar.explain` and `pillar.show_top`.

use brine_data::{Dict, Value, dict, traverse};
use parking_lot::Mutex;

use super::Sources;

/// Filled while pillar is compiled.
#[derive(Default)]
pub struct Origins {
    /// In the order in which they merge.
    layers: Mutex<Vec<Layer>>,
    /// The SLS names that the top files give the host, by environment.
    top: Mutex<Dict>,
}

/// A source, or a file with its includes. Its parts merge with each other before it merges into the pillar.
struct Layer {
    data: Dict,
    parts: Vec<Part>,
}

/// What one file or source gave, without its includes.
#[derive(Clone)]
pub struct Part {
    pub source: String,
    pub data: Dict,
}

impl Origins {
    pub fn add(&self, part: Part) {
        self.add_merged(part.data.clone(), vec![part]);
    }

    pub(super) fn add_merged(&self, data: Dict, parts: Vec<Part>) {
        self.layers.lock().push(Layer { data, parts });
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
        self.layers.lock().len()
    }

    /// Says where the parts came from that were added since there were `count`.
    pub(super) fn rename_since(&self, count: usize, rename: impl Fn(&str) -> String) {
        for part in self.layers.lock().iter_mut().skip(count).flat_map(|layer| &mut layer.parts) {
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
        let mut steps: Vec<Step> = Vec::new();
        let mut last_to_change_it = None;
        for Layer { data, parts } in self.layers.lock().iter() {
            let before = at_key(&merged);
            sources.merge(&mut merged, data.clone());
            let after = at_key(&merged);

            let mut so_far = before.clone();
            for part in parts {
                sources.note_secrets(&part.data);
                let Some(own) = at_key(&part.data) else { continue };
                let is_in_vain = before == after && at_key(data).as_ref() == Some(&own) && after.as_ref() != Some(&own);
                let effect = if is_in_vain {
                    "leaves it as it is"
                } else {
                    effect_of(sources, so_far.replace(own.clone()), &own)
                };
                steps.push(Step { source: part.source.clone(), effect, value: Some(own) });
            }
            if at_key(data).is_none() && so_far != after {
                let top = traverse::split(key, delimiter).first().copied().unwrap_or_default();
                let culprit = parts.iter().rfind(|part| traverse::get(&part.data, top, "").is_some());
                let effect = if after.is_some() && after != before {
                    "adds to the list that it is in"
                } else {
                    "replaces a key above it"
                };
                steps.extend(culprit.map(|part| Step { source: part.source.clone(), effect, value: None }));
            }
            if before != after {
                last_to_change_it = steps.last().map(|step| step.source.clone());
            }
        }

        let value = at_key(pillar);
        if steps.is_empty() && value.is_none() {
            return None;
        }
        let giver = steps.iter().rfind(|step| step.value == value).map(|step| step.source.clone());
        let mut explained =
            dict! { "key" => key, "sources" => Value::from_iter(steps.into_iter().map(Step::into_dict)) };
        if value == at_key(&merged) {
            explained.insert("winner", giver.or(last_to_change_it));
        } else {
            explained.insert("winner", Value::None);
            explained
                .insert("note", "the value is not what these give; Python, a template or a setting has changed it");
        }
        explained.extend(value.map(|value| ("value".into(), value)));
        Some(explained)
    }
}

struct Step {
    source: String,
    effect: &'static str,
    value: Option<Value>,
}

impl Step {
    fn into_dict(self) -> Dict {
        let mut step = dict! { "source" => self.source, "effect" => self.effect };
        step.extend(self.value.map(|value| ("value".into(), value)));
        step
    }
}

fn effect_of(sources: &Sources, earlier: Option<Value>, own: &Value) -> &'static str {
    let Some(earlier) = earlier else { return "sets it" };
    let mut both = dict! { "key" => earlier };
    sources.merge(&mut both, dict! { "key" => own });
    if both.get("key") == Some(own) { "overrides it" } else { "merges into it" }
}
