//! One ID with its states, in any of the ways that an SLS may write it.

use brine_data::{Dict, Value};
use indexmap::IndexMap;

use super::{Errors, requisites};
use crate::render::Place;

#[derive(Clone, Default)]
pub struct Declaration {
    /// For each state module, its arguments as mappings and its function as text.
    pub modules: IndexMap<String, Vec<Value>>,
    pub sls: String,
    pub saltenv: String,
    /// The files through which its own was first included, from the nearest.
    pub included_from: Vec<String>,
    pub place: Place,
}

impl Declaration {
    pub fn read(&mut self, body: Value) -> Result<(), String> {
        let body = match body {
            Value::Dict(body) => body,
            Value::Str(state) if state.contains('.') => brine_data::dict! { state => Value::List(Vec::new()) },
            other => return Err(format!("it must hold a state such as file.managed, not {}", other.kind())),
        };
        // Salt numbers the states of one ID in this order.
        let (dotted, bare): (Vec<_>, Vec<_>) = body.into_iter().partition(|(key, _)| key.to_string().contains('.'));
        for (key, items) in bare.into_iter().chain(dotted) {
            match (key.to_string().as_str(), items) {
                ("__sls__", sls) => self.sls = sls.to_string(),
                ("__env__", saltenv) => self.saltenv = saltenv.to_string(),
                (key, _) if key.starts_with("__") => {}
                (key, Value::List(mut items)) => {
                    let (module, function) = key.split_once('.').unwrap_or((key, ""));
                    items.extend(Some(function).filter(|function| !function.is_empty()).map(Value::from));
                    if self.modules.insert(module.into(), items).is_some() {
                        return Err(format!("it has two '{module}' states; give each its own ID"));
                    }
                }
                (key, Value::None) => {
                    return Err(format!("{} has no arguments, so it must not end in a colon", self.place.quote(key)));
                }
                (key, _) => {
                    let key = self.place.quote(key);
                    return Err(format!("the arguments of {key} must be a list; start each with '- '"));
                }
            }
        }
        Ok(())
    }

    pub fn verify(&self, id: &str, errors: &mut Errors) {
        for (module, items) in &self.modules {
            let mut refuse = |word: &str, problem: String| {
                errors.add(self.place.of_word(word), format_args!("the state '{id}' in SLS '{}' {problem}", self.sls));
            };
            match items.iter().filter_map(Value::as_str).collect::<Vec<_>>()[..] {
                [] => refuse(module, format!("names no function of '{module}'")),
                [function] if !function.trim().contains(' ') => {}
                ref several => {
                    let quoted = Vec::from_iter(several.iter().map(|word| self.place.quote(word))).join(", ");
                    let problem =
                        format!("has [{quoted}] where one function should be; does an argument lack its ': '?");
                    refuse(several.first().unwrap_or(&""), problem);
                }
            }
            for (key, value) in arguments(items) {
                let key = key.to_string();
                let is_requisite = requisites::is_keyword(&key) && !matches!(key.as_str(), "use" | "use_in");
                match value {
                    Value::List(items) if is_requisite => {
                        let problems = items.iter().filter_map(|item| requisites::Reference::parse(item).err());
                        problems.for_each(|problem| refuse(&key, format!("has a bad '{key}': {problem}")));
                    }
                    Value::List(_) => {}
                    Value::Dict(_) | Value::None if key.ends_with("_in") => {}
                    // Salt passes over it, and trees count on that.
                    _ if is_requisite && key.ends_with("_in") && key != "listen_in" => {
                        let place = self.place.of_word(&key);
                        tracing::warn!(
                            "{place}: the state '{id}' has {key} as {}, with no effect; make it a list",
                            value.kind()
                        );
                    }
                    _ if is_requisite || key == "names" => refuse(&key, format!("must give '{key}' as a list")),
                    _ => {}
                }
            }
        }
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

pub fn arguments(items: &[Value]) -> impl Iterator<Item = (&Value, &Value)> {
    items.iter().filter_map(Value::as_dict).flatten()
}

pub fn has_argument(items: &[Value], name: &str) -> bool {
    items.iter().any(|item| item.get(name).is_some())
}
