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

    spellings.extend(quoted(trimmed));
    spellings.extend([secret, trimmed].map(|text| BASE64.encode(text)));
    spellings.extend(folded(trimmed));
    // A template may take a document apart.
    if trimmed.starts_with('{') {
        spellings.extend(json::load(trimmed).iter().flat_map(super::texts_in).flat_map(|part| of(&part)));
    }
    spellings
}

fn quoted(text: &str) -> Vec<String> {
    let value = Value::from(text);
    let in_json = |ensure_ascii| unquoted(&json::dump(&value, &json::Style { ensure_ascii, ..json::Style::default() }));
    let for_html = ['<', '>', '&', '\'']
        .iter()
        .fold(in_json(true), |text, c| text.replace(*c, &format!("\\u{:04x}", u32::from(*c))));
    let in_yaml = in_json(false).chars().map(yaml_escaped).collect();
    let mut all = vec![in_json(false), in_json(true), for_html, in_yaml, unquoted(&value.repr())];

    // Within single quotes: of YAML and SQL, and of a shell in its two ways.
    all.extend(["''", r"'\''", r#"'"'"'"#].map(|quote| text.replace('\'', quote)));
    let in_xml = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let quotes = [("\"", "'"), ("&quot;", "'"), ("&quot;", "&apos;"), ("&#34;", "&#39;")];
    all.extend(quotes.map(|(double, single)| in_xml.replace('"', double).replace('\'', single)));
    let in_url = percent_encoded(text);
    all.extend([in_url.replace("%2F", "/"), in_url.replace("%20", "+"), in_url]);
    all
}

/// YAML breaks a long phrase at a space, so each start and each end of one counts that has two words.
fn folded(text: &str) -> Vec<String> {
    const LONGEST_PHRASE: usize = 300;
    if text.len() > LONGEST_PHRASE || text.contains('\n') {
        return Vec::new();
    }
    let halves = text.match_indices(' ').flat_map(|(at, _)| [&text[..at], &text[at + 1..]]);
    halves.filter(|half| half.trim().contains(' ') && half.len() > super::words::DISTINCT).map(String::from).collect()
}

fn yaml_escaped(c: char) -> String {
    match u32::from(c) {
        ..0x7f => c.into(),
        code @ 0x7f..=0xff => format!("\\x{code:02X}"),
        code @ 0x100..=0xffff => format!("\\u{code:04X}"),
        code => format!("\\U{code:08X}"),
    }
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
