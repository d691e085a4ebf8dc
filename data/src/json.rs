//! JSON as Python's `json` module reads and writes it.

use std::fmt::Write;

use crate::{Dict, Value, float_repr};

pub use serde_json::Error;

/// What Python writes for numbers that JSON lacks.
const NON_FINITE: [(&str, f64); 3] = [("-Infinity", f64::NEG_INFINITY), ("Infinity", f64::INFINITY), ("NaN", f64::NAN)];
/// Starts the text that stands in for one of them while the rest is parsed. Unicode sets it aside for such use.
const STAND_IN: char = '\u{fdd0}';

const MAX_INDENT: usize = 256;

pub fn load(text: &str) -> Result<Value, Error> {
    let text = text.trim_start_matches('\u{feff}');
    let error = match serde_json::from_str(text) {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };

    // The cause may be a number that only Python reads. If not, the first error has the true position.
    let mut value = serde_json::from_str(&with_stand_ins(text)).map_err(|_| error)?;
    restore_non_finite(&mut value);
    Ok(value)
}

fn with_stand_ins(mut text: &str) -> String {
    let mut out = String::new();
    let mut is_in_string = false;
    let mut is_escaped = false;
    while let Some(c) = text.chars().next() {
        if !is_in_string && let Some((word, _)) = NON_FINITE.iter().find(|(word, _)| text.starts_with(word)) {
            let _ = write!(out, "\"{STAND_IN}{word}\"");
            text = &text[word.len()..];
            continue;
        }
        if c == '"' && !is_escaped {
            is_in_string = !is_in_string;
        }
        is_escaped = c == '\\' && !is_escaped;
        out.push(c);
        text = &text[c.len_utf8()..];
    }
    out
}

fn restore_non_finite(value: &mut Value) {
    match value {
        Value::List(items) => {
            for item in items {
                restore_non_finite(item);
            }
        }
        Value::Dict(dict) => {
            for item in dict.values_mut() {
                restore_non_finite(item);
            }
        }
        Value::Str(text) => {
            if let Some((_, number)) = NON_FINITE.iter().find(|(word, _)| text.strip_prefix(STAND_IN) == Some(word)) {
                *value = Value::Float(*number);
            }
        }
        _ => {}
    }
}

/// The arguments of `json.dumps`. The default is Salt's: one line, keys as they stand, Unicode unescaped.
#[derive(Clone, Debug, Default)]
pub struct Style {
    pub indent: Option<usize>,
    pub sort_keys: bool,
    pub ensure_ascii: bool,
    /// Between items, and after a key.
    pub separators: Option<(String, String)>,
}

/// Bytes are written as text, with U+FFFD for what is not UTF-8.
pub fn dump(value: &Value, style: &Style) -> String {
    let mut writer = Writer { out: String::new(), style };
    writer.value(value, 0);
    writer.out
}

struct Writer<'a> {
    out: String,
    style: &'a Style,
}

impl Writer<'_> {
    fn value(&mut self, value: &Value, depth: usize) {
        match value {
            Value::Str(text) => self.string(text),
            Value::Bytes(bytes) => self.string(&String::from_utf8_lossy(bytes)),
            Value::List(items) => self.container(('[', ']'), items.iter().map(|item| (None, item)).collect(), depth),
            Value::Dict(dict) => {
                let entries = if self.style.sort_keys { dict.sorted() } else { dict.iter().collect() };
                let members = entries.into_iter().map(|(key, item)| (Some(key), item)).collect();
                self.container(('{', '}'), members, depth);
            }
            scalar => self.out.push_str(&bare(scalar)),
        }
    }

    /// The entries of a list have no key.
    fn container(&mut self, (open, close): (char, char), entries: Vec<(Option<&Value>, &Value)>, depth: usize) {
        let (between, after_key) = match &self.style.separators {
            Some((between, after_key)) => (between.as_str(), after_key.as_str()),
            None => (if self.style.indent.is_some() { "," } else { ", " }, ": "),
        };
        self.out.push(open);
        for (position, (key, item)) in entries.iter().enumerate() {
            if position > 0 {
                self.out.push_str(between);
            }
            self.new_line(depth + 1);
            if let Some(key) = key {
                match key.as_str() {
                    Some(text) => self.string(text),
                    None => self.string(&bare(key)),
                }
                self.out.push_str(after_key);
            }
            self.value(item, depth + 1);
        }
        if !entries.is_empty() {
            self.new_line(depth);
        }
        self.out.push(close);
    }

    fn new_line(&mut self, depth: usize) {
        if let Some(indent) = self.style.indent {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n(' ', indent.min(MAX_INDENT) * depth));
        }
    }

    fn string(&mut self, text: &str) {
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\')) {
            return self.out.extend(["\"", text, "\""]);
        }
        for c in serde_json::Value::from(text).to_string().chars() {
            if c <= '~' || !self.style.ensure_ascii {
                self.out.push(c);
                continue;
            }
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(self.out, "\\u{unit:04x}");
            }
        }
    }
}

/// A scalar's text with no quotes around it.
fn bare(scalar: &Value) -> String {
    match scalar {
        Value::None => "null".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Float(number) => float_repr(*number).replace("inf", "Infinity").replace("nan", "NaN"),
        other => other.to_string(),
    }
}

/// Makes every key within text, as a trip through JSON does. Salt's pillar and states reach a host that way.
pub fn make_keys_text(dict: &mut Dict) {
    // It then stays shared with its clones.
    if has_only_text_keys(dict) {
        return;
    }
    if dict.keys().any(|key| key.as_str().is_none()) {
        **dict = dict.drain(..).map(|(key, value)| (bare(&key).into(), value)).collect();
    }
    for value in dict.values_mut() {
        make_keys_text_within(value);
    }
}

fn has_only_text_keys(dict: &Dict) -> bool {
    fn is_fit(value: &Value) -> bool {
        match value {
            Value::List(items) => items.iter().all(is_fit),
            Value::Dict(dict) => has_only_text_keys(dict),
            _ => true,
        }
    }
    dict.iter().all(|(key, value)| key.as_str().is_some() && is_fit(value))
}

fn make_keys_text_within(value: &mut Value) {
    match value {
        Value::List(items) => {
            for item in items {
                make_keys_text_within(item);
            }
        }
        Value::Dict(dict) => make_keys_text(dict),
        _ => {}
    }
}
