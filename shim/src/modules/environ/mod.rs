//! The variables that later commands of the run inherit.

mod functions;
mod states;

use std::collections::BTreeMap;

use brine_data::{Dict, Value};
use brine_wire::{CallError, Result};

use crate::Probe;

/// Each variable with its new value; `None` unsets it. False empties a variable, or with `false_unsets` unsets it.
pub fn wanted(
    probe: &Probe,
    values: &Dict,
    false_unsets: bool,
    clear_all: bool,
) -> Result<BTreeMap<String, Option<String>>> {
    let cleared = (!false_unsets).then(String::new);
    let others = probe.variables().into_keys().filter(|_| clear_all);
    let mut wanted: BTreeMap<_, _> = others.map(|name| (name, cleared.clone())).collect();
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
