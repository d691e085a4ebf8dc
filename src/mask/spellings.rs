//! The forms in which a secret reaches a result: whole, line by line as in a diff, and as templates quote it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use brine_data::{Value, json};

/// A store holds flags as text.
const FLAGS: [&str; 7] = ["true", "false", "yes", "off", "none", "null", "nil"];

pub fn of(secret: &str) -> Vec<String> {
    let trimmed = secret.trim();
    if trimmed.is_empty() || FLAGS.contains(&trimmed.to_lowercase().as_str()) {
        return Vec::new();
    }
    let mut spellings = vec![trimmed.to_string()];
    spellings.extend(trimmed.split(['\r', '\n']).map(|line| line.trim().to_string()));
    if trimmed.len() < super::words::DISTINCT {
        return spellings;
    }

    let value = Value::from(trimmed);
    for ensure_ascii in [false, true] {
        spellings.push(unquoted(&json::dump(&value, &json::Style { ensure_ascii, ..json::Style::default() })));
    }
    spellings.push(unquoted(&value.repr()));
    // Within single quotes: of YAML and SQL, and of a shell in its two ways.
    spellings.extend(["''", r"'\''", r#"'"'"'"#].map(|quote| trimmed.replace('\'', quote)));
    spellings.push(trimmed.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"));
    let in_url = percent_encoded(trimmed);
    spellings.extend([in_url.replace("%2F", "/"), in_url]);
    spellings.extend([secret, trimmed].map(|text| BASE64.encode(text)));
    spellings
}

fn unquoted(text: &str) -> String {
    text.get(1..text.len().saturating_sub(1)).unwrap_or_default().into()
}

fn percent_encoded(text: &str) -> String {
    let spell = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    text.bytes().map(spell).collect()
}
