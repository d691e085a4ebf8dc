//! Results for a pull request. What a host or a tree wrote stands only in code, so it can neither link nor mention.

use brine_data::{Dict, Value, yaml};

use super::text::printable;
use super::{Shape, difference, grouped};

/// Hosts whose results read alike share a section.
pub fn format(hosts: &Dict, shape: Shape) -> String {
    let shown = |value: &Value| {
        if shape == Shape::Difference { difference::essence(value) } else { section(value, shape).concat() }
    };
    let mut blocks = Vec::new();
    for group in grouped::group(hosts, shown) {
        blocks.push(format!("### {}\n", code(&group.title())));
        blocks.extend(section(group.value, shape));
    }
    printable(&blocks.join("\n"))
}

fn section(value: &Value, shape: Shape) -> Vec<String> {
    let mut blocks = Vec::new();
    match (shape, value) {
        (Shape::Difference, _) if difference::fits(value) => add_difference(&mut blocks, value.as_items()),
        (_, Value::Dict(states)) if shape.has_states(value) => add_states(&mut blocks, states),
        (Shape::States | Shape::Difference, Value::List(errors)) => {
            blocks.push("**Failed to compile**\n".into());
            blocks.extend(errors.iter().map(|error| fenced("", &error.to_string())));
        }
        _ => blocks.push(data(value)),
    }
    blocks
}

fn add_difference(blocks: &mut Vec<String>, entries: &[Value]) {
    if entries.is_empty() {
        blocks.push("No difference.\n".into());
    }
    for entry in entries {
        blocks.push(format!("#### {}\n", code(&difference::title(entry))));
        for (subject, diff) in difference::parts(entry) {
            blocks.push(format!("{}\n", code(&subject)));
            blocks.push(fenced(if subject == "error" { "" } else { "diff" }, &diff));
        }
    }
}

/// Only the states that act, fail or warn.
fn add_states(blocks: &mut Vec<String>, states: &Dict) {
    let mut states = Vec::from_iter(states);
    states.sort_by_key(|(_, state)| state.get("__run_num__").and_then(Value::as_i64));
    let before = blocks.len();
    for (tag, state) in states {
        let field = |key| state.get(key).unwrap_or(&Value::None);
        let verdict = match field("result").as_bool() {
            Some(false) => "Failed",
            None => "Would change",
            Some(true) if field("changes").is_truthy() => "Changed",
            Some(true) if field("warnings").is_truthy() => "Warned",
            Some(true) => continue,
        };
        let tag = tag.to_string();
        let function = brine_wire::function_of_tag(&tag);
        blocks.push(format!("#### {verdict}: {}\n", code(&format!("{} ({function})", field("__id__")))));
        let notes = [field("comment")].into_iter().chain(field("warnings").as_items()).filter(|note| note.is_truthy());
        blocks.extend(notes.map(|note| fenced("", &note.to_string())));
        add_changes(blocks, field("changes"));
    }
    if blocks.len() == before {
        blocks.push("No changes.\n".into());
    }
}

/// Each diff stands by itself, also those of the files in a folder.
fn add_changes(blocks: &mut Vec<String>, changes: &Value) {
    let mut rest = Dict::new();
    for (key, change) in changes.as_dict().into_iter().flatten() {
        match change.as_str() {
            Some(diff) if key == "diff" => blocks.push(fenced("diff", diff)),
            None if change.get("diff").is_some() => {
                blocks.push(format!("{}\n", code(&key.to_string())));
                add_changes(blocks, change);
            }
            _ => drop(rest.insert(key, change)),
        }
    }
    if !rest.is_empty() {
        blocks.push(data(&rest.into()));
    }
}

pub fn data(value: &Value) -> String {
    if !value.is_container() {
        return fenced("", &value.to_string());
    }
    fenced("yaml", &yaml::dump(value, &yaml::Style { flow: yaml::Flow::Block, ..yaml::Style::default() }))
}

fn code(text: &str) -> String {
    let ticks = ticks_around(text, 1);
    let space = if text.contains('`') { " " } else { "" };
    format!("{ticks}{space}{}{space}{ticks}", text.replace('\n', " "))
}

fn fenced(language: &str, text: &str) -> String {
    let ticks = ticks_around(text, 3);
    format!("{ticks}{language}\n{}\n{ticks}\n", text.trim_end_matches('\n'))
}

/// More than the text has in a row.
fn ticks_around(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(least.max(longest + 1))
}
