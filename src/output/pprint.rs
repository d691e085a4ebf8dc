//! Data as Python's `pprint` lays it out: sorted keys, and one item a line where a line would be too long.

use brine_data::{Value, string_repr};

const WIDTH: usize = 80;

/// `step` is the indent of each level.
pub fn format(value: &Value, step: usize) -> String {
    lay_out(&sorted(value), 0, 0, step.max(1))
}

fn sorted(value: &Value) -> Value {
    match value {
        Value::Dict(dict) => Value::Dict(dict.sorted().into_iter().map(|(key, value)| (key, sorted(value))).collect()),
        Value::List(items) => items.iter().map(sorted).collect(),
        scalar => scalar.clone(),
    }
}

/// `column` is where the value starts, and `after` how many characters will follow it on its last line.
fn lay_out(value: &Value, column: usize, after: usize, step: usize) -> String {
    let flat = value.repr();
    if column + flat.chars().count() + after <= WIDTH {
        return flat;
    }
    let ((open, close), entries): (_, Vec<_>) = match value {
        Value::Dict(dict) => (('{', '}'), dict.iter().map(|(key, value)| (format!("{key:?}: "), value)).collect()),
        Value::List(items) => (('[', ']'), items.iter().map(|item| (String::new(), item)).collect()),
        Value::Str(text) if !text.is_empty() => {
            return pieces(text, column, after).join(&format!("\n{}", " ".repeat(column)));
        }
        _ => return flat,
    };

    let inner = column + step;
    let mut lines = Vec::new();
    for (position, (label, value)) in entries.iter().enumerate() {
        // A comma follows each entry, and the closing brackets the last.
        let following = if position + 1 == entries.len() { after + 1 } else { 1 };
        lines.push(format!("{label}{}", lay_out(value, inner + label.chars().count(), following, step)));
    }
    let body = lines.join(&format!(",\n{}", " ".repeat(inner)));
    format!("{open}{}{body}{close}", " ".repeat(step - 1))
}

/// Adjacent literals, split at line ends and then between words.
fn pieces(text: &str, column: usize, after: usize) -> Vec<String> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut end = 0;
    for word in text.split_inclusive(char::is_whitespace) {
        let reserved = if end + word.len() == text.len() { after } else { 0 };
        let overflows = column + string_repr(&text[start..end + word.len()]).chars().count() + reserved > WIDTH;
        if start < end && (text[..end].ends_with('\n') || (overflows && !word.trim().is_empty())) {
            pieces.push(string_repr(&text[start..end]));
            start = end;
        }
        end += word.len();
    }
    pieces.push(string_repr(&text[start..]));
    pieces
}
