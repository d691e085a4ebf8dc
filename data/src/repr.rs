//! Values as Python prints them: `Display` is `str()` and `Debug` is `repr()`.

use std::fmt::{self, Debug, Display, Write};

use crate::{Dict, Value};

impl Value {
    pub fn repr(&self) -> String {
        format!("{self:?}")
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Str(text) => f.write_str(text),
            other => write!(f, "{other:?}"),
        }
    }
}

impl Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("None"),
            Self::Bool(flag) => f.write_str(if *flag { "True" } else { "False" }),
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(number) => f.write_str(&float_repr(*number)),
            Self::Str(text) => f.write_str(&string_repr(text)),
            Self::Bytes(bytes) => write!(f, "b{}", quoted(bytes.iter().map(|byte| char::from(*byte)), true)),
            Self::List(items) => f.debug_list().entries(items).finish(),
            Self::Dict(dict) => write!(f, "{dict:?}"),
        }
    }
}

impl Debug for Dict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

/// Python's `repr()` of a float.
pub fn float_repr(number: f64) -> String {
    if number.is_nan() {
        return "nan".into();
    }
    // Rust changes to an exponent at the same sizes as Python, but writes it with no sign or padding.
    let text = format!("{number:?}");
    match text.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None => text,
    }
}

/// Python's `repr()` of a string.
pub fn string_repr(text: &str) -> String {
    quoted(text.chars(), false)
}

/// Python takes double quotes only where that saves escaping a single one.
fn quoted(chars: impl Iterator<Item = char> + Clone, ascii_only: bool) -> String {
    let has = |wanted| chars.clone().any(|c| c == wanted);
    let quote = if has('\'') && !has('"') { '"' } else { '\'' };
    let mut out = String::from(quote);
    for c in chars {
        let _ = match c {
            '\n' => out.write_str("\\n"),
            '\r' => out.write_str("\\r"),
            '\t' => out.write_str("\\t"),
            c if c == quote || c == '\\' => write!(out, "\\{c}"),
            c if is_printable(c) && (c.is_ascii() || !ascii_only) => out.write_char(c),
            '\0'..='\u{ff}' => write!(out, "\\x{:02x}", u32::from(c)),
            _ => write!(out, "\\u{:04x}", u32::from(c)),
        };
    }
    out.push(quote);
    out
}

fn is_printable(c: char) -> bool {
    let invisible = matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{feff}');
    c == ' ' || !(c.is_control() || c.is_whitespace() || invisible)
}
