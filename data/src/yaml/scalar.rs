//! What an unquoted scalar means.

use base64::Engine;

use crate::Value;

/// The value of a plain scalar, or why Salt refuses it.
pub fn plain_scalar(text: &str) -> Result<Value, String> {
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::None,
        "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Value::Bool(true),
        "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Value::Bool(false),
        "=" | "<<" => return Err(format!("a bare {text} is no value; put it in quotes")),
        _ => number_or_text(text)?,
    })
}

fn number_or_text(text: &str) -> Result<Value, String> {
    let may_be_number = text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
    if !may_be_number {
        return Ok(text.into());
    }
    match integer(text) {
        Some(Ok(number)) => Ok(Value::Int(number)),
        Some(Err(Unrepresentable)) => Err("this is no number that brine can hold; put it in quotes".into()),
        None => Ok(float(text).map_or_else(|| text.into(), Value::Float)),
    }
}

/// The bytes of a `!!binary` scalar.
pub fn decode_binary(text: &str) -> Option<Vec<u8>> {
    base64::prelude::BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()).ok()
}

/// Whether the text, written without quotes, would be read as something else by Salt or by plain PyYAML.
pub fn needs_quotes(text: &str) -> bool {
    !matches!(plain_scalar(text), Ok(Value::Str(_))) || is_timestamp(text)
}

/// YAML 1.1 allows underscores among the digits.
fn all_digits(text: &str, radix: u32) -> bool {
    !text.is_empty() && text.chars().all(|c| c == '_' || c.is_digit(radix))
}

fn split_sign(text: &str) -> (i8, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// Text in the shape of an integer that has no digits, or too many.
struct Unrepresentable;

/// `None` for text that does not have the shape of an integer.
fn integer(text: &str) -> Option<Result<i128, Unrepresentable>> {
    let (sign, body) = split_sign(text);
    let magnitude = if let Some(digits) = body.strip_prefix("0x") {
        all_digits(digits, 16).then(|| parse_digits(digits, 16))?
    } else if let Some(digits) = body.strip_prefix("0b") {
        all_digits(digits, 2).then(|| parse_digits(digits, 2))?
    } else if body == "0" {
        Ok(0)
    } else if let Some(digits) = body.strip_prefix('0') {
        // Salt drops leading zeros so that a file mode keeps its digits, but not after a sign.
        let radix = if body == text { 10 } else { 8 };
        all_digits(digits, 8).then(|| parse_digits(digits, radix))?
    } else {
        sexagesimal(body)?
    };
    Some(magnitude.map(|magnitude| magnitude * i128::from(sign)))
}

fn parse_digits(digits: &str, radix: u32) -> Result<i128, Unrepresentable> {
    i128::from_str_radix(&digits.replace('_', ""), radix).map_err(|_| Unrepresentable)
}

/// `12`, or `12:30:45` in base 60.
fn sexagesimal(text: &str) -> Option<Result<i128, Unrepresentable>> {
    let mut parts = text.split(':');
    let first = parts.next().filter(|first| is_decimal(first))?;
    let mut total = parse_digits(first, 10);
    // An overflow does not end the loop, since a later part may show that this is only text.
    for part in parts {
        if part.len() > 2 || !part.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let sixtieths = part.parse::<i128>().ok().filter(|number| *number < 60)?;
        total = total.and_then(|total| {
            total.checked_mul(60).and_then(|total| total.checked_add(sixtieths)).ok_or(Unrepresentable)
        });
    }
    Some(total)
}

fn is_decimal(text: &str) -> bool {
    all_digits(text, 10) && !text.starts_with('_')
}

/// PyYAML's floats need a point, and a sign in their exponent: `1e3` and `1.0e3` are text.
fn float(text: &str) -> Option<f64> {
    let (sign, body) = split_sign(text);
    let is_signed = body != text;
    let (whole, fraction) = body.split_once('.')?;
    if whole.contains(':') {
        return Some(sexagesimal_float(whole, fraction)? * f64::from(sign));
    }

    let magnitude = match (whole, fraction) {
        ("", "inf" | "Inf" | "INF") => f64::INFINITY,
        ("", "nan" | "NaN" | "NAN") if !is_signed => f64::NAN,
        _ => {
            let (digits, power) = fraction.split_once(['e', 'E']).unwrap_or((fraction, "+0"));
            let starts_well = match whole {
                "" => !is_signed && digits.starts_with(|c: char| c.is_ascii_digit()),
                _ => is_decimal(whole),
            };
            let power_is_signed = power.starts_with(['+', '-']) && !power.contains('_');
            if !(starts_well && power_is_signed && is_fraction(digits)) {
                return None;
            }
            body.replace('_', "").parse().ok()?
        }
    };
    Some(magnitude * f64::from(sign))
}

fn sexagesimal_float(whole: &str, fraction: &str) -> Option<f64> {
    if !is_fraction(fraction) {
        return None;
    }
    let whole = sexagesimal(whole)?.ok()?;
    let fraction: f64 = format!("0.{}", fraction.replace('_', "")).parse().ok()?;
    Some(whole as f64 + fraction)
}

fn is_fraction(digits: &str) -> bool {
    digits.is_empty() || all_digits(digits, 10)
}

fn is_timestamp(text: &str) -> bool {
    const TIMESTAMP: &str =
        r"^(\d{4}-\d\d-\d\d|\d{4}-\d\d?-\d\d?([Tt]|[ \t]+)\d\d?:\d\d:\d\d(\.\d*)?([ \t]*(Z|[-+]\d\d?(:\d\d)?))?)$";
    // This spares most text the cost of compiling the pattern.
    let dated = text.as_bytes().get(4) == Some(&b'-') && text.bytes().take(4).all(|byte| byte.is_ascii_digit());
    dated && fancy_regex::Regex::new(TIMESTAMP).is_ok_and(|shape| shape.is_match(text).unwrap_or(false))
}
