//! `extend`, and the lookup of a state by ID or name that it shares with the `_in` requisites.

use std::collections::HashMap;

use brine_data::{Value, glob, suggest};

use super::declaration::arguments;
use super::{Errors, High, requisites};

pub fn apply_all(high: &mut High, errors: &mut Errors) {
    let finder = Finder::new(high);
    for (written, extension) in std::mem::take(&mut high.extensions) {
        if high.excludes_sls(&extension.sls) {
            continue;
        }
        let module = extension.modules.keys().next().map_or("", String::as_str);
        let found = high.states.get_index_of(&written).map_or_else(|| finder.by_name(module, &written), |at| vec![at]);
        let [position] = found[..] else {
            let problem = match found.len() {
                0 => format!("no SLS of this run declares it; include the one that does{}", hint(high, &written)),
                several => format!("{several} states have that name; extend one by its ID"),
            };
            let subject = format!("Cannot extend ID '{written}' in SLS '{}:{}'", extension.saltenv, extension.sls);
            errors.add(extension.place.of_word(&written), format_args!("{subject}: {problem}"));
            continue;
        };
        for (module, items) in extension.modules {
            merge(high.states[position].modules.entry(module).or_default(), items);
        }
    }
}

pub fn hint(high: &High, id: &str) -> String {
    suggest::hint(id, high.states.keys())
}

/// Requisites add to the state's own. Any other argument, and the function, replaces.
pub fn merge(items: &mut Vec<Value>, additions: Vec<Value>) {
    for addition in additions {
        let Some(key) = addition.as_dict().and_then(|dict| dict.keys().next()).map(Value::to_string) else {
            match items.iter_mut().find(|item| item.as_str().is_some() && addition.as_str().is_some()) {
                Some(function) => *function = addition,
                None => items.push(addition),
            }
            continue;
        };
        if key == "name" {
            items.retain(|item| item.get("names").is_none());
        }
        // Of an argument that is written twice, the last counts.
        let own = items.iter_mut().rev().find_map(|item| item.as_dict_mut()?.get_mut(key.as_str()));
        match (own, addition.get(&key)) {
            (Some(Value::List(own)), Some(more)) if requisites::is_keyword(&key) => {
                own.extend_from_slice(more.as_items())
            }
            (Some(own), Some(new)) if addition.as_single_entry().is_some() => *own = new.clone(),
            _ => items.push(addition),
        }
    }
}

/// Finds declarations, as positions in the high data.
pub struct Finder {
    /// By module and name.
    named: HashMap<(String, String), Vec<usize>>,
    /// By module and the text of any other argument, which Salt also takes for a name.
    mentioned: HashMap<(String, String), Vec<usize>>,
}

impl Finder {
    pub fn new(high: &High) -> Self {
        let mut finder = Self { named: HashMap::new(), mentioned: HashMap::new() };
        for (position, declaration) in high.states.values().enumerate() {
            for (module, items) in &declaration.modules {
                for (key, value) in arguments(items) {
                    let (index, texts) = match value {
                        _ if key == "name" || key == "names" => (&mut finder.named, value.as_items()),
                        Value::Str(text) if !text.contains('\n') => (&mut finder.mentioned, value.as_items()),
                        _ => continue,
                    };
                    for text in texts.iter().filter_map(Value::as_str) {
                        index.entry((module.clone(), text.into())).or_default().push(position);
                    }
                }
            }
        }
        finder
    }

    fn by_name(&self, module: &str, name: &str) -> Vec<usize> {
        let key = (module.to_string(), name.to_string());
        let mentioned = self.mentioned.get(&key).filter(|positions| positions.len() == 1);
        self.named.get(&key).or(mentioned).cloned().unwrap_or_default()
    }

    /// The declarations with a state of `module` whose ID or name is, or matches, `name`.
    pub fn find(&self, high: &High, module: &str, name: &str) -> Vec<usize> {
        let has_module = |position: &usize| high.states[*position].modules.contains_key(module);
        let mut found = Vec::from_iter(high.states.get_index_of(name).filter(has_module));
        if found.is_empty() {
            found = self.by_name(module, name);
        }
        if found.is_empty() && glob::is_pattern(name) {
            let ids = high.states.keys().enumerate().filter(|(_, id)| glob::matches(name, id));
            let names = self.named.iter().filter(|((of, text), _)| of == module && glob::matches(name, text));
            found.extend(ids.map(|(position, _)| position).filter(has_module));
            found.extend(names.flat_map(|(_, positions)| positions));
            found.sort_unstable();
        }
        found.dedup();
        found
    }

    /// The module of the state that a bare ID or name stands for.
    pub fn module_of(&self, high: &High, name: &str) -> Option<String> {
        let by_id = high.states.get(name).and_then(|declaration| declaration.modules.keys().next());
        by_id.or_else(|| self.named.keys().filter(|(_, text)| text == name).map(|(module, _)| module).min()).cloned()
    }
}
