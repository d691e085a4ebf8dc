//! Keys such as `app:tls:port`, which reach into nested data.

use crate::{Dict, Value, yaml};

pub const DELIMITER: &str = ":";

pub fn get<'a>(dict: &'a Dict, path: &str, delimiter: &str) -> Option<&'a Value> {
    let mut parts = split(path, delimiter).into_iter();
    let first = entry(dict, parts.next()?)?;
    parts.try_fold(first, step)
}

pub fn split<'a>(path: &'a str, delimiter: &str) -> Vec<&'a str> {
    if delimiter.is_empty() { vec![path] } else { path.split(delimiter).collect() }
}

/// One level down. In a list, a part is a key of a dict in the list, or else an index.
pub fn step<'a>(value: &'a Value, part: &str) -> Option<&'a Value> {
    match value {
        Value::Dict(dict) => entry(dict, part),
        Value::List(items) => step_into_list(items, part),
        _ => None,
    }
}

fn step_into_list<'a>(items: &'a [Value], part: &str) -> Option<&'a Value> {
    let mut dicts = items.iter().filter_map(Value::as_dict);
    let Ok(index) = part.parse::<i64>() else { return dicts.find_map(|dict| dict.get(part)) };

    // A negative index counts from the end.
    let position = if index < 0 { index.checked_add_unsigned(items.len() as u64)? } else { index };
    let position = usize::try_from(position).ok()?;
    dicts.find_map(|dict| dict.get(&Value::from(index))).or(items.get(position))
}

/// A key that YAML made a number or a boolean is still found by its text.
fn entry<'a>(dict: &'a Dict, part: &str) -> Option<&'a Value> {
    if let Some(found) = dict.get(part) {
        return Some(found);
    }
    let typed = yaml::plain_scalar(part).ok().filter(|key| key.as_f64().is_some())?;
    dict.get(&typed)
}

/// Puts `value` at the path, making dicts on the way and replacing whatever else stands there.
pub fn set(dict: &mut Dict, path: &[&str], value: Value) {
    let Some((first, rest)) = path.split_first() else { return };
    let slot = dict.entry((*first).into()).or_default();
    if rest.is_empty() {
        *slot = value;
        return;
    }
    let mut inner = if let Value::Dict(inner) = std::mem::take(slot) { inner } else { Dict::new() };
    set(&mut inner, rest, value);
    *slot = inner.into();
}
