//! The `environ` state and functions: the variables that later commands of the run inherit.

mod functions;
mod states;

use std::collections::BTreeMap;

use brine_data::{Dict, Value};
use brine_wire::{CallError, Result};

use crate::Probe;

/// Each variable with its new value; `None` unsets it. False empties a variable, or with `false_unsets` unsets it.
fn wanted(
    probe: &Probe,
    values: &Dict,
    false_unsets: bool,
    clear_all: bool,
) -> Result<BTreeMap<String, Option<String>>> {
    let cleared = if false_unsets { None } else { Some(String::new()) };
    let mut wanted = BTreeMap::new();
    if clear_all {
        wanted.extend(probe.variables().into_keys().map(|name| (name, cleared.clone())));
    }
    for (name, value) in values {
        let name = name.to_string();
        let value = match value {
            Value::Str(text) if !name.is_empty() && !name.contains(['=', '\0']) && !text.contains('\0') => {
                Some(text.clone())
            }
            Value::Bool(false) => cleared.clone(),
            _ => {
                return Err(CallError::bad_argument(format_args!(
                    "the variable '{name}' must be text or False; quote a number"
                )));
            }
        };
        wanted.insert(name, value);
    }
    Ok(wanted)
}
