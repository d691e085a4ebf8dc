//! Data as Python's `pprint` lays it out: sorted keys, and one item a line where a line would be too long.

use brine_data::{Value, string_repr};

const WIDTH: usize = 80;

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
    let (brackets, entries): (_, Vec<_>) = match value {
        _ if column + flat.chars().count() + after <= WIDTH => return flat,
        Value::Dict(dict) => (('{', '}'), dict.iter().map(|(key, value)| (format!("{key:?}: "), value)).collect()),
        Value::List(items) => (('[', ']'), items.iter().map(|item| (String::new(), item)).collect()),
        Value::Str(text) if !text.is_empty() => {
            return pieces(text, column, after).join(&format!("\n{}", " ".repeat(column)));
        }
        _ => return flat,
    };
    let (inner, count) = (column + step, entries.len());
    let laid_out = entries.into_iter().zip(1..).map(|((label, value), number)| {
        let value = lay_out(value, inner + label.chars().count(), if number == count { after + 1 } else { 1 }, step);
        label + &value
    });
    let body = Vec::from_iter(laid_out).join(&format!(",\n{}", " ".repeat(inner)));
    format!("{}{}{body}{}", brackets.0, " ".repeat(step - 1), brackets.1)
}

/// Adjacent literals, split at line ends and then between words.
fn pieces(text: &str, column: usize, after: usize) -> Vec<String> {
    let (mut pieces, mut start, mut end) = (Vec::new(), 0, 0);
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
