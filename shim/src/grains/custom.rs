//! The grains that an administrator keeps on the host.

use std::path::Path;

use brine_data::{Dict, Value, dict, traverse, yaml};
use brine_wire::{Context, Identity, Result, fail};

use crate::host::config_files::write_config;
use crate::{Host, text};

fn file(identity: &Identity) -> &str {
    identity.grains_file.as_deref().unwrap_or("/etc/salt/grains")
}

pub fn read(identity: &Identity) -> Result<Dict> {
    let file = file(identity);
    match yaml::load(&text::read_or_empty(Path::new(file))?).context(|| file)? {
        Value::None => Ok(Dict::new()),
        Value::Dict(grains) => Ok(grains),
        other => fail!("{file} must hold a mapping, not {}", other.kind()),
    }
}

impl Host {
    /// Stores top-level grains in the file; `None` removes one.
    pub fn store_grains(&self, grains: &[(Value, Option<Value>)]) -> Result<()> {
        let file = file(&self.machine.identity);
        let is_overridden = |name: &Value| name == "id" || self.machine.identity.grains.contains_key(name);
        if let Some((name, _)) = grains.iter().find(|(name, _)| is_overridden(name)) {
            fail!("the grain '{name}' comes from the roster or the config, which wins over {file}; change it there");
        }
        if grains.iter().any(|(name, _)| name.is_none() || name == "") {
            fail!("the grain's name is empty");
        }

        let mut stored = read(&self.machine.identity)?;
        for (name, value) in grains {
            if let Some(value) = value {
                stored.insert(name, value);
                continue;
            }
            let was_stored = stored.shift_remove(name).is_some();
            if !was_stored && self.grains().contains_key(name) {
                fail!("the grain '{name}' is not in {file}, and so cannot be removed");
            }
        }

        stored.ordered = false;
        write_config(self, Path::new(file), &yaml::dump(&stored.into(), &yaml::Style::default()))?;
        self.reload_grains();
        Ok(())
    }
}

/// A change to a grain, which may lie deep in a top-level one.
pub struct Edit {
    name: String,
    /// All of the top-level grain afterwards.
    whole: Option<Value>,
}

impl Edit {
    /// `None` removes the key. Only with `force` does a plain value on the way give place to a mapping.
    pub fn new(grains: &Dict, key: &str, delimiter: &str, value: Option<Value>, force: bool) -> Result<Self> {
        if key.is_empty() || delimiter.is_empty() {
            fail!("the grain's name and the delimiter cannot be empty");
        }
        let path = traverse::split(key, delimiter);
        let (name, below) = path.split_first().context(|| "the key is empty")?;
        Ok(Self {
            name: name.to_string(),
            whole: replaced(grains.get(*name), below, value, force).map_err(|error| error.within(key))?,
        })
    }

    /// Gives Salt's `changes`: the top-level grain with its new value.
    pub fn apply(self, host: &Host) -> Result<Dict> {
        host.store_grains(&[((&self.name).into(), self.whole.clone())])?;
        Ok(dict! { self.name => self.whole })
    }
}

fn replaced(old: Option<&Value>, path: &[&str], value: Option<Value>, force: bool) -> Result<Option<Value>> {
    let Some((key, below)) = path.split_first() else { return Ok(value) };
    let mut dict = match old {
        Some(Value::Dict(dict)) => dict.clone(),
        Some(Value::List(items)) => {
            let mut items = items.clone();
            let place = items.iter().position(|item| item == *key || item.get(key).is_some()).unwrap_or(items.len());
            let entry = replaced(items.get(place), path, value, force)?.filter(Value::is_truthy);
            items.splice(place..items.len().min(place + 1), entry);
            return Ok(Some(items.into()));
        }
        Some(plain) if !(force || plain == *key || plain.is_none()) => {
            fail!("the value '{plain}' is in the way of the key '{key}'. Use 'force=True' to overwrite.")
        }
        _ => Dict::new(),
    };
    match replaced(dict.get(*key), below, value, force)? {
        Some(inner) => dict.insert(*key, inner),
        None => dict.remove(key),
    };
    Ok(Some(dict.into()))
}

/// Without `force`, Salt lets a list or a mapping neither replace a value nor be replaced.
pub fn guard(key: &str, old: Option<&Value>, new: &Value, force: bool) -> Result<()> {
    match old.filter(|old| !old.is_none() && !force) {
        Some(old) if old.is_container() => {
            fail!("The key '{key}' exists but is a dict or a list. Use 'force=True' to overwrite.")
        }
        Some(_) if new.is_container() => {
            fail!("The key '{key}' exists and the given value is a dict or a list. Use 'force=True' to overwrite.")
        }
        _ => Ok(()),
    }
}
