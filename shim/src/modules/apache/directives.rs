//! From nested data to the text of Apache's configuration.

use brine_data::Value;
use brine_wire::{Result, fail};

/// The key whose value stands in a section's opening tag.
const THIS: &str = "this";

pub fn render(config: &Value) -> Result<String> {
    let mut parts = Vec::new();
    for item in config.as_items() {
        let Some(entries) = item.as_dict() else { fail!("config must be a list of mappings, such as `- Listen: 80`") };
        for (name, value) in entries {
            parts.push(directive(name, value)?);
        }
    }
    Ok(parts.join("\n"))
}

/// A mapping is a section, and so is a list of mappings with one `this`. Any other list repeats the directive.
fn directive(name: &Value, value: &Value) -> Result<String> {
    match value {
        Value::None => fail!("the directive {name} has no value"),
        // YAML reads a bare On or Off as a boolean.
        Value::Bool(on) => Ok(format!("{name} {}", if *on { "On" } else { "Off" })),
        Value::Dict(_) => section(name, std::slice::from_ref(value)),
        Value::List(items) if items.iter().filter(|item| item.get(THIS).is_some()).count() == 1 => section(name, items),
        Value::List(items) => items.iter().map(|item| Ok(directive(name, item)? + "\n")).collect(),
        _ => Ok(format!("{name} {value}")),
    }
}

fn section(name: &Value, parts: &[Value]) -> Result<String> {
    let Some(this) = parts.iter().find_map(|part| part.get(THIS)) else {
        fail!("Apache section container \"<{name}>\" expects attribute. Specify it using key \"this\".");
    };
    let mut text = format!("<{name} {this}>\n");
    for part in parts {
        let Some(entries) = part.as_dict() else { fail!("'{part}' in the section {name} needs a directive's name") };
        for (key, value) in entries.iter().filter(|(key, _)| *key != THIS) {
            text += &directive(key, value)?;
            text.push('\n');
        }
    }
    Ok(format!("{text}</{name}>\n"))
}
