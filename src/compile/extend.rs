//! `extend`, with which one SLS adds to a state that another declares.

use brine_data::Value;

use super::finder::Finder;
use super::{Errors, High, requisites};

pub fn apply_all(high: &mut High, errors: &mut Errors) {
    let finder = Finder::new(high);
    for (written, extension) in std::mem::take(&mut high.extensions) {
        if high.excludes_sls(&extension.sls) {
            continue;
        }
        // What is written is an ID, or else the name of a state of the extension's first module.
        let found = match high.states.get_index_of(&written) {
            Some(position) => vec![position],
            None => finder.by_name(extension.modules.keys().next().map_or("", String::as_str), &written),
        };
        let [position] = found[..] else {
            let problem = match found.len() {
                0 => format!("no SLS of this run declares it; include the one that does{}", high.hint(&written)),
                several => format!("{several} states have that name; extend one by its ID"),
            };
            let subject = format!("Cannot extend ID '{written}' in SLS '{}:{}'", extension.saltenv, extension.sls);
            errors.add(extension.place.of_word(&written), format_args!("{subject}: {problem}"));
            continue;
        };
        for (module, additions) in extension.modules {
            let items = high.states[position].modules.entry(module).or_default();
            for addition in additions {
                add_item(items, addition);
            }
        }
    }
}

/// Requisites add to the state's own. Any other argument, and the function, replaces.
pub fn add_item(items: &mut Vec<Value>, addition: Value) {
    match addition.as_dict().and_then(|argument| argument.keys().next()) {
        Some(key) => add_argument(items, &key.to_string(), addition),
        None => add_function(items, addition),
    }
}

fn add_function(items: &mut Vec<Value>, addition: Value) {
    let is_text = |item: &Value| item.as_str().is_some();
    match items.iter_mut().find(|item| is_text(item)) {
        Some(function) if is_text(&addition) => *function = addition,
        _ => items.push(addition),
    }
}

fn add_argument(items: &mut Vec<Value>, key: &str, addition: Value) {
    // `names` would win over the new name.
    if key == "name" {
        items.retain(|item| item.get("names").is_none());
    }
    // Of an argument that is written twice, the last counts.
    let existing = items.iter_mut().rev().find_map(|item| item.as_dict_mut()?.get_mut(key));
    match (existing, addition.get(key)) {
        (Some(Value::List(existing)), Some(more)) if requisites::is_keyword(key) => {
            existing.extend_from_slice(more.as_items());
        }
        (Some(existing), Some(new)) if addition.as_single_entry().is_some() => *existing = new.clone(),
        _ => items.push(addition),
    }
}
