//! Puts the difference of two trees into data for people, without what a state hides.

use std::collections::{BTreeSet, HashSet};

use brine_data::{Dict, Value, dict, yaml};
use brine_shim::source::is_on_controller;
use brine_shim::source::url::redact;
use brine_shim::text::diff;
use brine_wire::MASK;
use similar::{Algorithm, DiffOp};

use super::tree::{Served, State, Tree};

const HIDDEN: &str = "<hidden>";
/// An argument or a variable with one of these in its name holds a secret.
const SECRET_WORDS: [&str; 4] = ["pass", "secret", "token", "credential"];

/// One entry for each state that differs: those of the new tree in its order, and then those that are gone.
pub fn differences(old: &Tree, new: &Tree, pillar_differs: bool) -> Vec<Value> {
    let moved = moved(old, new);
    let mut entries = Vec::new();
    for (tag, state) in new {
        entries.extend(entry(old.get(tag), Some(state), moved.contains(tag), pillar_differs));
    }
    let removed = old.iter().filter(|(tag, _)| !new.contains_key(*tag));
    entries.extend(removed.filter_map(|(_, state)| entry(Some(state), None, false, false)));
    entries
}

/// The fewest states that account for the new order.
fn moved<'a>(old: &Tree, new: &'a Tree) -> HashSet<&'a String> {
    let before = Vec::from_iter(old.keys().filter(|tag| new.contains_key(*tag)));
    let after = Vec::from_iter(new.keys().filter(|tag| old.contains_key(*tag)));
    let steps = similar::capture_diff_slices(Algorithm::Myers, &before, &after);
    let inserted = steps.iter().filter(|step| !matches!(step, DiffOp::Equal { .. }));
    inserted.flat_map(|step| after[step.new_range()].iter().copied()).collect()
}

fn entry(old: Option<&State>, new: Option<&State>, has_moved: bool, pillar_differs: bool) -> Option<Value> {
    let state = new.or(old)?;
    let is_hidden = old.iter().chain(&new).any(|state| state.is_hidden);
    let hides_name = old.iter().chain(&new).any(|state| state.hides_name);
    let arguments = arguments(old, new, is_hidden);
    let mut files = Dict::new();
    // A state that is dropped leaves its files on the host.
    if let Some(new) = new {
        let paths: BTreeSet<_> = old.iter().chain([&new]).flat_map(|state| state.files.keys()).collect();
        for path in paths {
            let (before, after) = (old.and_then(|old| old.files.get(path)), new.files.get(path));
            if before != after {
                files.insert(
                    if hides_name { MASK } else { path },
                    if is_hidden { HIDDEN.into() } else { file(before, after) },
                );
            }
        }
    }
    let faults = new.iter().flat_map(|new| &new.faults);
    // The message quotes the template.
    let faults = Vec::from_iter(
        faults.map(|fault| if is_hidden { "it does not render; see state.lint" } else { &fault.message }),
    );
    let is_newly_broken = new.is_some_and(|new| new.is_newly_broken(old));

    let change = match (old, new) {
        (None, _) => "added",
        (_, None) => "removed",
        _ if !arguments.is_empty() || !files.is_empty() || is_newly_broken => "changed",
        _ if pillar_differs && !faults.is_empty() => "unknown",
        _ if has_moved => "moved",
        _ => return None,
    };
    let name = if hides_name { MASK.into() } else { Value::from(state.arguments.get("name")) };
    let mut entry = dict! { "change" => change, "id" => &state.id, "name" => name, "function" => &state.function };
    let details = dict! { "moved" => has_moved, "arguments" => arguments, "files" => files, "errors" => faults };
    entry.extend(details.into_iter().filter(|(_, detail)| detail.is_truthy()));
    Some(entry.into())
}

/// A diff of the arguments as YAML. A secret that differs is named, and not shown.
fn arguments(old: Option<&State>, new: Option<&State>, is_hidden: bool) -> String {
    let mut sides = [old, new].map(|state| state.map(|state| state.arguments.clone()).unwrap_or_default());
    for side in &mut sides {
        side.remove("name");
        side.set_ordered(false);
    }
    let [mut before, mut after] = sides;
    if before == after {
        return String::new();
    }
    let hides_all = old.iter().chain(&new).any(|state| state.arguments.flag("no_log"));
    // Any further keyword of a hidden file may be a variable of its template.
    let is_plain = |key: &str| ["source", "user", "group", "mode", "template", "show_changes"].contains(&key);
    let is_secret = |key: &str| hides_all || (is_hidden && !is_plain(key)) || names_secret(key);
    mask(&mut before, &mut after, &is_secret);
    before.values_mut().chain(after.values_mut()).for_each(mask_within);
    let [before, after] =
        [before, after].map(|side| if side.is_empty() { String::new() } else { as_lines(&side.into()) });
    let lines = without_heading(&diff::unified(&before, &after));
    if lines.is_empty() { "<a hidden value has changed>".into() } else { lines }
}

fn mask(before: &mut Dict, after: &mut Dict, is_secret: &dyn Fn(&str) -> bool) {
    let keys: Vec<Value> =
        before.keys().chain(after.keys().filter(|key| !before.contains_key(*key))).cloned().collect();
    for key in keys {
        let differs = before.get(&key).is_some_and(|old| after.get(&key).is_some_and(|new| old != new));
        match (before.get_mut(&key), after.get_mut(&key)) {
            (old, new) if is_secret(&key.to_string()) => {
                old.into_iter().for_each(|value| *value = HIDDEN.into());
                new.into_iter()
                    .for_each(|value| *value = if differs { "<hidden, and changed>" } else { HIDDEN }.into());
            }
            (Some(Value::Dict(old)), Some(Value::Dict(new))) => mask(old, new, is_secret),
            (old, new) => old.into_iter().chain(new).for_each(|value| mask_alone(value, is_secret)),
        }
    }
}

fn names_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    name.ends_with("key") || SECRET_WORDS.iter().any(|word| name.contains(word))
}

/// For the secrets that no key names: `NAME=value`, the login of a URL, and debconf's answers.
fn mask_within(value: &mut Value) {
    match value {
        Value::Str(text) if !text.contains('\n') => match text.split_once('=') {
            Some((name, _)) if names_secret(name) && !name.contains([' ', '/']) => *text = format!("{name}={HIDDEN}"),
            _ if text.contains("://") && !is_on_controller(text) && !text.contains(' ') => *text = redact(text),
            _ => {}
        },
        Value::List(items) => items.iter_mut().for_each(mask_within),
        Value::Dict(dict) if dict.get_str("type") == Some("password") => drop(dict.insert("value", HIDDEN)),
        Value::Dict(dict) => dict.values_mut().for_each(mask_within),
        _ => {}
    }
}

fn mask_alone(value: &mut Value, is_secret: &dyn Fn(&str) -> bool) {
    match value {
        Value::Dict(dict) => mask(&mut Dict::new(), dict, is_secret),
        Value::List(items) => items.iter_mut().for_each(|item| mask_alone(item, is_secret)),
        _ => {}
    }
}

fn file(before: Option<&Served>, after: Option<&Served>) -> String {
    let text = |side: Option<&Served>| match side {
        Some(Served::Text(text)) => Some(text.clone()),
        Some(Served::Other(..)) => None,
        None => Some(String::new()),
    };
    let size = |side: Option<&Served>| match side {
        Some(Served::Text(text)) => format!("{} bytes", text.len()),
        Some(Served::Other(_, size)) => format!("{size} bytes"),
        None => "no file".into(),
    };
    let lines = text(before).zip(text(after)).map(|(before, after)| without_heading(&diff::unified(&before, &after)));
    lines.filter(|lines| !lines.is_empty()).unwrap_or_else(|| format!("<from {} to {}>", size(before), size(after)))
}

fn without_heading(diff: &str) -> String {
    diff.split_inclusive('\n').skip(2).collect()
}

/// Text as it is, and data as YAML in which text of several lines keeps them.
pub fn as_lines(value: &Value) -> String {
    let style = yaml::Style { flow: yaml::Flow::Block, ..yaml::Style::default() };
    let Value::Dict(dict) = value else {
        return if value.is_container() {
            yaml::dump(value, &style)
        } else {
            format!("{}\n", value.to_string().trim_end_matches('\n'))
        };
    };
    let entry = |(key, value): (&Value, &Value)| match value.as_str().filter(|text| text.contains('\n')) {
        Some(text) => format!(
            "{key}: |\n{}",
            text.strip_suffix('\n').unwrap_or(text).split('\n').map(|line| format!("  {line}\n")).collect::<String>()
        ),
        None => yaml::dump(&dict! { key => value }.into(), &style),
    };
    dict.sorted().into_iter().map(entry).collect()
}
