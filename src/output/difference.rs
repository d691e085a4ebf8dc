//! The result of `state.diff`, on a terminal.

use brine_data::Value;

use super::text::{Colour, Lines};

/// Whether the value lists states that differ, and not the errors of a tree that does not compile.
pub fn fits(value: &Value) -> bool {
    value.as_list().is_some_and(|entries| entries.iter().all(|entry| entry.get("change").is_some()))
}

/// Such as `changed: nginx (service.running)`.
pub fn title(entry: &Value) -> String {
    let field = |key| Value::from(entry.get(key)).to_string();
    let name =
        Some(field("name")).filter(|name| *name != field("id")).map(|name| format!(" {name}")).unwrap_or_default();
    let moved = if entry.get("moved").is_some() && field("change") != "moved" { " and moved" } else { "" };
    format!("{}{moved}: {} ({}{name})", field("change"), field("id"), field("function"))
}

/// Each diff of an entry, with what it is of.
pub fn parts(entry: &Value) -> Vec<(String, String)> {
    let arguments = entry.get("arguments").map(|diff| ("arguments".into(), diff.to_string()));
    let files = entry.get("files").and_then(Value::as_dict).into_iter().flatten();
    let errors = entry.get("errors").map(Value::as_items).unwrap_or_default().iter();
    let files = files.map(|(path, diff)| (format!("file {path}"), diff.to_string()));
    arguments.into_iter().chain(files).chain(errors.map(|error| ("error".into(), error.to_string()))).collect()
}

/// What hosts with the same difference share. The lines around a change may well differ.
pub fn essence(value: &Value) -> String {
    if !fits(value) {
        return value.repr();
    }
    let mut essence = Vec::new();
    for entry in value.as_items() {
        essence.push(title(entry));
        for (subject, diff) in parts(entry) {
            essence.push(subject);
            essence.extend(diff.lines().filter(|line| !line.starts_with([' ', '@'])).map(String::from));
        }
    }
    essence.join("\n")
}

pub fn write(lines: &mut Lines, hosts: &str, value: &Value) {
    let entries = value.as_items();
    lines.add(0, if entries.is_empty() { Colour::Green } else { Colour::Yellow }, &format!("{hosts}:"));
    if entries.is_empty() {
        lines.add(4, Colour::Green, "No difference");
    }
    for entry in entries {
        lines.add(4, Colour::Yellow, &title(entry));
        for (subject, diff) in parts(entry) {
            lines.add(8, Colour::Cyan, &format!("{subject}:"));
            // A carriage return shows, as it may be all that has changed.
            for line in diff.split_terminator('\n') {
                let colour = match line.chars().next() {
                    Some('+') => Colour::Green,
                    Some(' ') => Colour::Plain,
                    Some('@' | '<') => Colour::Cyan,
                    _ => Colour::Red,
                };
                lines.add(12, colour, line);
            }
        }
    }
}
