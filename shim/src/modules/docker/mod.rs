//! The `docker` functions, and the states `docker_container`, `docker_image`, `docker_network` and `docker_volume`,
//! over Docker's API. To build, load, log in or run a command in a container, they use the host's `docker`.

mod api;
mod arguments;
mod comparison;
mod containers;
mod endpoints;
mod forms;
mod functions;
mod images;
mod networks;
mod ports;
mod replacement;
mod states;

use brine_data::{Dict, Value, dict};

/// What lies at a path such as `State/Running`, or None.
fn at<'a>(value: &'a Value, path: &str) -> &'a Value {
    static NOTHING: Value = Value::None;
    path.split('/').try_fold(value, |inner, key| inner.get(key)).unwrap_or(&NOTHING)
}

/// Empty where there is no text.
fn text_at<'a>(value: &'a Value, path: &str) -> &'a str {
    at(value, path).as_str().unwrap_or_default()
}

/// Empty where there is no mapping.
fn dict_at(value: &Value, path: &str) -> Dict {
    at(value, path).as_dict().cloned().unwrap_or_default()
}

fn old_and_new(old: impl Into<Value>, new: impl Into<Value>) -> Value {
    dict! { "old" => old.into(), "new" => new.into() }.into()
}

/// The short form of an ID.
fn short(id: &str) -> &str {
    let digits = id.trim_start_matches("sha256:");
    digits.get(..12).unwrap_or(digits)
}
