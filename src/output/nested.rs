//! Salt's default format for data.

use brine_data::Value;

use super::text::{Colour, Lines, split_lines};

pub fn write(lines: &mut Lines, value: &Value, indent: usize) {
    write_marked(lines, value, indent, "");
}

pub fn write_entry(lines: &mut Lines, key: &Value, value: &Value, indent: usize) {
    lines.add(indent, Colour::Cyan, &format!("{key}:"));
    write(lines, value, indent + 4);
}

/// `mark` is the `- ` of a list's item, which only a scalar shows.
fn write_marked(lines: &mut Lines, value: &Value, indent: usize, mark: &str) {
    match value {
        Value::Str(text) => {
            for (number, line) in split_lines(text).enumerate() {
                let lead = if number == 0 { mark } else { "" };
                lines.add(indent, Colour::Green, &format!("{lead:width$}{line}", width = mark.len()));
            }
        }
        Value::List(items) => {
            for item in items {
                if item.is_container() {
                    lines.add(indent, Colour::Green, "|_");
                    write_marked(lines, item, indent + 2, "- ");
                } else {
                    write_marked(lines, item, indent, "- ");
                }
            }
        }
        Value::Dict(dict) => {
            if indent > 0 {
                lines.add(indent, Colour::Cyan, "----------");
            }
            for (key, value) in dict.sorted() {
                write_entry(lines, key, value, indent);
            }
        }
        scalar => lines.add(indent, Colour::Yellow, &format!("{mark}{scalar}")),
    }
}
