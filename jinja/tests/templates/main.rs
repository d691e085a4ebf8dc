//! Templates rendered through the crate's public interface.

mod host;
mod properties;
mod replay;
mod support;

use brine_data::{Dict, Value, json, yaml};
use brine_jinja::Options;
use support::{Host, render};

/// A case has the `expected` text, or else an `error`: true for any, or a part of its message.
fn difference(case: &Dict) -> Option<String> {
    let setting = |name| case.get_dict(name).cloned().unwrap_or_default();
    let times = case.get("times").and_then(Value::as_i64).unwrap_or(1);
    let template = case.get_str("template").unwrap_or_default().repeat(times as usize);
    let rendered = Options::from_config(&setting("jinja_env")).and_then(|options| {
        render(&template, setting("files"), &options.allowing_undefined(case.flag("allow_undefined")), &Host::new())
    });
    let agrees = match &rendered {
        Ok(text) => case.get_str("expected") == Some(text),
        Err(error) => case.flag("error") && error.contains(case.get_str("error").unwrap_or_default().trim_end()),
    };
    (!agrees).then(|| format!("{case:?}\n  gave {rendered:?}"))
}

#[track_caller]
fn check(cases: &Value) {
    assert!(cases.as_items().len() > 1);
    let differences: Vec<_> = cases.as_items().iter().filter_map(Value::as_dict).filter_map(difference).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn the_language_is_salts() {
    check(&json::load(include_str!("../jinja-cases.json")).unwrap());
    check(&json::load(include_str!("../cases/language.json")).unwrap());
}

#[test]
fn filters_give_salts_answers() {
    check(&json::load(include_str!("../cases/filters.json")).unwrap());
}

#[test]
fn errors_name_the_users_file_line_and_cause() {
    check(&yaml::load(include_str!("../cases/errors.yaml")).unwrap());
}

#[test]
fn runaway_templates_are_stopped() {
    check(&yaml::load(include_str!("../cases/limits.yaml")).unwrap());
}

#[test]
fn calls_and_saved_files_behave_as_documented() {
    check(&yaml::load(include_str!("../cases/documented.yaml")).unwrap());
}
