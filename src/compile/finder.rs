//! Finds declarations by ID or by name, for `extend` and the `_in` requisites.

use std::collections::HashMap;

use brine_data::{Value, glob};

use super::High;
use super::declaration::arguments;

/// By a state module and a text, the positions of declarations in the high data.
type Positions = HashMap<(String, String), Vec<usize>>;

pub struct Finder {
    /// By `name` and `names`.
    named: Positions,
    /// By the text of any other argument, which Salt also takes for a name.
    mentioned: Positions,
}

impl Finder {
    pub fn new(high: &High) -> Self {
        let mut finder = Self { named: HashMap::new(), mentioned: HashMap::new() };
        for (position, declaration) in high.states.values().enumerate() {
            for (module, items) in &declaration.modules {
                for (key, value) in arguments(items) {
                    finder.note(position, module, key, value);
                }
            }
        }
        finder
    }

    fn note(&mut self, position: usize, module: &str, key: &Value, value: &Value) {
        let index = if key == "name" || key == "names" {
            &mut self.named
        } else if value.as_str().is_some_and(|text| !text.contains('\n')) {
            &mut self.mentioned
        } else {
            return;
        };
        for text in value.as_items().iter().filter_map(Value::as_str) {
            index.entry((module.into(), text.into())).or_default().push(position);
        }
    }

    /// A mention counts only where no state has the name, and only one mentions it.
    pub fn by_name(&self, module: &str, name: &str) -> Vec<usize> {
        let key = (module.to_string(), name.to_string());
        let mentioned = self.mentioned.get(&key).filter(|positions| positions.len() == 1);
        self.named.get(&key).or(mentioned).cloned().unwrap_or_default()
    }

    /// The declarations with a state of `module` whose ID or name is, or matches, `name`.
    pub fn find(&self, high: &High, module: &str, name: &str) -> Vec<usize> {
        if let Some((position, _, declaration)) = high.states.get_full(name)
            && declaration.modules.contains_key(module)
        {
            return vec![position];
        }
        let mut found = self.by_name(module, name);
        if found.is_empty() && glob::is_pattern(name) {
            found = self.by_pattern(high, module, name);
        }
        found.dedup();
        found
    }

    fn by_pattern(&self, high: &High, module: &str, pattern: &str) -> Vec<usize> {
        let mut found = Vec::new();
        for (position, (id, declaration)) in high.states.iter().enumerate() {
            if glob::matches(pattern, id) && declaration.modules.contains_key(module) {
                found.push(position);
            }
        }
        for ((its_module, name), positions) in &self.named {
            if its_module == module && glob::matches(pattern, name) {
                found.extend(positions);
            }
        }
        found.sort_unstable();
        found
    }

    /// The module of the state that a bare ID or name stands for.
    pub fn module_of(&self, high: &High, name: &str) -> Option<String> {
        let by_id = high.states.get(name).and_then(|declaration| declaration.modules.keys().next());
        // The least of several, as the map's own order differs from run to run.
        let by_name = || self.named.keys().filter(|(_, text)| text == name).map(|(module, _)| module).min();
        by_id.or_else(by_name).cloned()
    }
}
