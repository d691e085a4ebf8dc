//! One ID with its states, in any of the ways that an SLS may write it.

use brine_data::{Dict, Value, dict};
use indexmap::IndexMap;

use super::Errors;
use super::requisites::{self, Reference};
use crate::render::Place;

#[derive(Clone)]
pub struct Declaration {
    /// For each state module, its items: the arguments as mappings, and the function as text.
    pub modules: IndexMap<String, Vec<Value>>,
    pub sls: String,
    pub saltenv: String,
    /// The files through which its own was first included, from the nearest.
    pub included_from: Vec<String>,
    pub place: Place,
}

impl Declaration {
    pub fn new(sls: &str, saltenv: &str, place: Place) -> Self {
        Self { modules: IndexMap::new(), sls: sls.into(), saltenv: saltenv.into(), included_from: Vec::new(), place }
    }

    /// Takes what stands under the ID. The error says what is wrong with it.
    pub fn read(&mut self, body: Value) -> Result<(), String> {
        let body = match body {
            Value::Dict(body) => body,
            // The short form `vim: pkg.installed`.
            Value::Str(state) if state.contains('.') => dict! { state => Value::List(Vec::new()) },
            other => return Err(format!("it must hold a state such as file.managed, not {}", other.kind())),
        };
        // Salt numbers the states of one ID in this order.
        let (dotted, bare): (Vec<_>, Vec<_>) = body.into_iter().partition(|(key, _)| key.to_string().contains('.'));
        for (key, value) in bare.into_iter().chain(dotted) {
            // The output of `state.show_sls` has such keys, and `state.high` takes it back.
            match key.to_string().as_str() {
                "__sls__" => self.sls = value.to_string(),
                "__env__" => self.saltenv = value.to_string(),
                internal if internal.starts_with("__") => {}
                state => self.add_state(state, value)?,
            }
        }
        Ok(())
    }

    /// `key` is `file.managed`, or `file` with the function among the items.
    fn add_state(&mut self, key: &str, items: Value) -> Result<(), String> {
        let mut items = match items {
            Value::List(items) => items,
            Value::None => {
                return Err(format!("{} has no arguments, so it must not end in a colon", self.place.quote(key)));
            }
            _ => {
                return Err(format!("the arguments of {} must be a list; start each with '- '", self.place.quote(key)));
            }
        };
        let (module, function) = key.split_once('.').unwrap_or((key, ""));
        if !function.is_empty() {
            items.push(function.into());
        }
        if self.modules.insert(module.into(), items).is_some() {
            return Err(format!("it has two '{module}' states; give each its own ID"));
        }
        Ok(())
    }

    /// Checks the shape of each state, once `extend` has had its say.
    pub fn verify(&self, id: &str, errors: &mut Errors) {
        for (module, items) in &self.modules {
            self.verify_function(id, module, items, errors);
            for (key, value) in arguments(items) {
                self.verify_argument(id, &key.to_string(), value, errors);
            }
        }
    }

    fn verify_function(&self, id: &str, module: &str, items: &[Value], errors: &mut Errors) {
        let words: Vec<&str> = items.iter().filter_map(Value::as_str).collect();
        match words[..] {
            [] => self.refuse(id, module, &format!("names no function of '{module}'"), errors),
            [function] if !function.trim().contains(' ') => {}
            [first, ..] => {
                let quoted = Vec::from_iter(words.iter().map(|word| self.place.quote(word))).join(", ");
                let problem = format!("has [{quoted}] where one function should be; does an argument lack its ': '?");
                self.refuse(id, first, &problem, errors);
            }
        }
    }

    fn verify_argument(&self, id: &str, key: &str, value: &Value, errors: &mut Errors) {
        // `use` takes a single item too.
        let is_requisite = requisites::is_keyword(key) && !matches!(key, "use" | "use_in");
        if !is_requisite && key != "names" {
            return;
        }
        let is_reversed = key.ends_with("_in");
        match value {
            Value::List(items) if is_requisite => {
                for problem in items.iter().filter_map(|item| Reference::parse(item).err()) {
                    self.refuse(id, key, &format!("has a bad '{key}': {problem}"), errors);
                }
            }
            Value::List(_) => {}
            Value::Dict(_) | Value::None if is_reversed => {}
            // Salt passes over it, and trees count on that.
            single if is_reversed && key != "listen_in" => {
                let place = self.place.of_word(key);
                let kind = single.kind();
                tracing::warn!("{place}: the state '{id}' has {key} as {kind}, with no effect; make it a list");
            }
            _ => self.refuse(id, key, &format!("must give '{key}' as a list"), errors),
        }
    }

    /// The error points at the line that has `word`.
    fn refuse(&self, id: &str, word: &str, problem: &str, errors: &mut Errors) {
        errors.add(self.place.of_word(word), format_args!("the state '{id}' in SLS '{}' {problem}", self.sls));
    }

    pub fn into_dict(self) -> Dict {
        let mut dict: Dict = self.modules.into_iter().collect();
        dict.insert("__sls__", self.sls);
        dict.insert("__env__", self.saltenv);
        if !self.included_from.is_empty() {
            dict.insert("__sls_included_from__", self.included_from);
        }
        dict
    }
}

/// The key and the value of each argument among a state's items.
pub fn arguments(items: &[Value]) -> impl Iterator<Item = (&Value, &Value)> {
    items.iter().filter_map(Value::as_dict).flatten()
}

pub fn has_argument(items: &[Value], name: &str) -> bool {
    items.iter().any(|item| item.get(name).is_some())
}
