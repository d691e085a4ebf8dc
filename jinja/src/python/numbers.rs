//! Python's `int()`, `float()` and `round()`.

use super::Table;
use crate::fault::{Result, fail};
use crate::object::Obj;

pub const METHODS: Table = &[
    ("is_integer", |mut call| Ok((call.subject()?.float()?.fract() == 0.0).into())),
    ("bit_length", |mut call| {
        Ok(Obj::Int((i128::BITS - call.subject()?.int()?.unsigned_abs().leading_zeros()).into()))
    }),
];

/// Underscores may stand only between digits.
fn without_underscores(text: &str) -> Option<String> {
    let is_digit = |c: char| c.is_ascii_alphanumeric();
    let well_placed = text.split('_').all(|part| part.starts_with(is_digit) || part.ends_with(is_digit));
    (well_placed || !text.contains('_')).then(|| text.replace('_', ""))
}

/// A base of 0 goes by the prefix.
pub fn parse_int(text: &str, base: u32) -> Option<i128> {
    let text = text.trim().to_ascii_lowercase();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let (digits, base) = without_prefix(unsigned, base);
    if !(2..=36).contains(&base) || digits.starts_with(['+', '-']) {
        return None;
    }
    let magnitude = i128::from_str_radix(&without_underscores(digits)?, base).ok()?;
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// The digits and their base. A prefix counts only if it agrees with the base that is asked for.
fn without_prefix(text: &str, base: u32) -> (&str, u32) {
    for (prefix, prefix_base) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if (base == 0 || base == prefix_base)
            && let Some(digits) = text.strip_prefix(prefix)
        {
            return (digits, prefix_base);
        }
    }
    (text, if base == 0 { 10 } else { base })
}

pub fn parse_float(text: &str) -> Option<f64> {
    without_underscores(text.trim())?.parse().ok()
}

pub fn to_float(value: &Obj) -> Option<f64> {
    value.as_float().or_else(|| parse_float(std::str::from_utf8(value.bytes().ok()?).ok()?))
}

pub fn truncate(number: f64) -> Result<i128> {
    let fits = number.abs() < i128::MAX as f64;
    if !fits {
        fail!("the number does not fit in an integer of 128 bits");
    }
    Ok(number as i128)
}

/// Halves go to the even neighbour.
pub fn round(value: &Obj, digits: i128) -> Result {
    let number = value.float()?;
    let digits = digits.clamp(-300, 400) as i32;
    let rounded = match usize::try_from(digits) {
        Ok(_) if value.as_int().is_some() => return Ok(value.int()?.into()),
        Ok(digits) => format!("{number:.digits$}").parse().unwrap_or(number),
        Err(_) => (number / 10f64.powi(-digits)).round_ties_even() * 10f64.powi(-digits),
    };
    Ok(if value.as_int().is_some() { truncate(rounded)?.into() } else { rounded.into() })
}
