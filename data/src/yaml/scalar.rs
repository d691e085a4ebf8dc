//! What an unquoted scalar means.

use crate::Value;

/// The value of a plain scalar, or why Salt refuses it.
pub fn plain_scalar(text: &str) -> Result<Value, String> {
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::None,
        "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Value::Bool(true),
        "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Value::Bool(false),
        "=" | "<<" => return Err(format!("a bare {text} is no value; put it in quotes")),
        _ if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => text.into(),
        _ => match integer(text) {
            Some(number) => Value::Int(number.ok_or("this is no number that brine can hold; put it in quotes")?),
            None => float(text).map_or_else(|| text.into(), Value::Float),
        },
    })
}

/// Whether the text, written without quotes, would be read as something else by Salt or by plain PyYAML.
pub fn needs_quotes(text: &str) -> bool {
    !matches!(plain_scalar(text), Ok(Value::Str(_))) || is_timestamp(text)
}

fn all_digits(text: &str, radix: u32) -> bool {
    !text.is_empty() && text.chars().all(|c| c == '_' || c.is_digit(radix))
}

fn split_sign(text: &str) -> (i8, &str) {
    text.strip_prefix('-').map_or((1, text.strip_prefix('+').unwrap_or(text)), |rest| (-1, rest))
}

/// The outer `None` is text that is no integer; the inner is one with no digits, or too many.
fn integer(text: &str) -> Option<Option<i128>> {
    let (sign, body) = split_sign(text);
    let parse = |digits: &str, radix| i128::from_str_radix(&digits.replace('_', ""), radix).ok();
    let magnitude = if let Some(digits) = body.strip_prefix("0x") {
        all_digits(digits, 16).then(|| parse(digits, 16))?
    } else if let Some(digits) = body.strip_prefix("0b") {
        all_digits(digits, 2).then(|| parse(digits, 2))?
    } else if body == "0" {
        Some(0)
    } else if let Some(digits) = body.strip_prefix('0') {
        // Salt drops leading zeros so that a file mode keeps its digits, but not after a sign.
        all_digits(digits, 8).then(|| parse(digits, if body == text { 10 } else { 8 }))?
    } else {
        sexagesimal(body)?
    };
    Some(magnitude.map(|magnitude| magnitude * i128::from(sign)))
}

/// `12`, or `12:30:45` in base 60.
fn sexagesimal(text: &str) -> Option<Option<i128>> {
    let mut parts = text.split(':');
    let first = parts.next().filter(|first| all_digits(first, 10) && !first.starts_with('_'))?;
    parts.try_fold(first.replace('_', "").parse::<i128>().ok(), |total, part| {
        let plain = part.len() <= 2 && part.bytes().all(|byte| byte.is_ascii_digit());
        let sixtieths = part.parse::<i128>().ok().filter(|number| plain && *number < 60)?;
        Some(total.and_then(|total| total.checked_mul(60)?.checked_add(sixtieths)))
    })
}

fn float(text: &str) -> Option<f64> {
    let (sign, body) = split_sign(text);
    let (whole, fraction) = body.split_once('.')?;
    let magnitude = match (whole, fraction) {
        ("", "inf" | "Inf" | "INF") => f64::INFINITY,
        ("", "nan" | "NaN" | "NAN") if body == text => f64::NAN,
        _ if whole.contains(':') => {
            let fraction = (fraction.is_empty() || all_digits(fraction, 10)).then(|| fraction.replace('_', ""))?;
            sexagesimal(whole)?? as f64 + format!("0.{fraction}").parse::<f64>().ok()?
        }
        _ => {
            let (digits, power) = fraction.split_once(['e', 'E']).unwrap_or((fraction, "+0"));
            let starts_well = match whole {
                "" => body == text && digits.starts_with(|c: char| c.is_ascii_digit()),
                _ => all_digits(whole, 10) && !whole.starts_with('_'),
            };
            let power_is_signed = power.starts_with(['+', '-']) && !power.contains('_');
            if !(starts_well && power_is_signed && (digits.is_empty() || all_digits(digits, 10))) {
                return None;
            }
            body.replace('_', "").parse().ok()?
        }
    };
    Some(magnitude * f64::from(sign))
}

fn is_timestamp(text: &str) -> bool {
    const TIMESTAMP: &str =
        r"^(\d{4}-\d\d-\d\d|\d{4}-\d\d?-\d\d?([Tt]|[ \t]+)\d\d?:\d\d:\d\d(\.\d*)?([ \t]*(Z|[-+]\d\d?(:\d\d)?))?)$";
    let dated = text.as_bytes().get(4) == Some(&b'-') && text.bytes().take(4).all(|byte| byte.is_ascii_digit());
    dated && fancy_regex::Regex::new(TIMESTAMP).is_ok_and(|shape| shape.is_match(text).unwrap_or(false))
}
