//! Salt's ways of merging one dict into another.

use std::str::FromStr;

use crate::{Dict, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// Dicts merge at every depth. Salt's `smart` and `none` come to the same for YAML.
    #[default]
    Recurse,
    /// A top-level key replaces the one before it whole.
    Overwrite,
    /// A top-level key that both sides have becomes a list of the two values.
    List,
}

impl FromStr for Strategy {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "smart" | "recurse" | "none" => Ok(Self::Recurse),
            "overwrite" => Ok(Self::Overwrite),
            "list" => Ok(Self::List),
            other => Err(format!("brine has no merge strategy '{other}'; use smart, recurse, overwrite or none")),
        }
    }
}

pub fn merge(into: &mut Dict, from: Dict, strategy: Strategy, merge_lists: bool) {
    match strategy {
        Strategy::Recurse => update(into, from, merge_lists),
        Strategy::Overwrite => into.extend(from),
        Strategy::List => {
            for (key, new) in from {
                if let Some(old) = into.get_mut(&key) {
                    *old = Value::List(vec![std::mem::take(old), new]);
                }
            }
        }
    }
}

/// Merges recursively. With `merge_lists`, a list gains the items that it lacks; without, it is replaced.
pub fn update(into: &mut Dict, from: Dict, merge_lists: bool) {
    for (key, new) in from {
        update_value(into.entry(key).or_default(), new, merge_lists);
    }
}

pub fn update_value(old: &mut Value, new: Value, merge_lists: bool) {
    match (old, new) {
        (Value::Dict(old), Value::Dict(new)) => update(old, new, merge_lists),
        (Value::List(old), Value::List(mut new)) if merge_lists => {
            new.retain(|item| !old.contains(item));
            old.append(&mut new);
        }
        (old, new) => *old = new,
    }
}
