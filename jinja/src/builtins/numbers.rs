//! Filters that make or round numbers and booleans.

use crate::fault::{Result, fail};
use crate::object::{Kind, Obj};
use crate::python::numbers::{self, parse_float, parse_int, to_float, truncate};
use crate::python::{self, Table};
use crate::runtime::Call;

pub const FILTERS: Table = &[
    ("int", int),
    ("float", |mut call| {
        let [value, default] = call.bind(["value", "default?"])?;
        Ok(to_float(&value).map_or(default.or(0.0), Obj::Float))
    }),
    ("abs", |mut call| {
        let value = call.subject()?;
        python::sign(if value.float()?.is_sign_negative() { "-" } else { "+" }, &value)
    }),
    ("round", round),
    ("filesizeformat", file_size),
    ("to_num", |mut call| to_number(&call.subject()?)),
    ("str_to_num", |mut call| to_number(&call.subject()?)),
    ("to_bool", to_bool),
    ("is_hex", |mut call| Ok(call.subject()?.as_str().is_some_and(is_hex).into())),
    ("human_to_bytes", human_to_bytes),
];

fn int(mut call: Call<'_, '_, '_>) -> Result {
    let [value, default, base] = call.bind(["value", "default?", "base?"])?;
    // No text parses in base 1, which so stands for any base that is out of range.
    let base = u32::try_from(base.or(10).int()?).unwrap_or(1);
    let exact = value.as_int().or_else(|| parse_int(value.as_str()?, base));
    match (exact, to_float(&value).filter(|number| number.is_finite())) {
        (Some(number), _) => Ok(number.into()),
        (None, Some(number)) => Ok(truncate(number)?.into()),
        (None, None) => Ok(default.or(0)),
    }
}

fn round(mut call: Call<'_, '_, '_>) -> Result {
    let [value, precision, method] = call.bind(["value", "precision?", "method?"])?;
    if matches!(precision, Obj::None) {
        return to_number(&numbers::round(&value, 0)?);
    }
    let precision = precision.or(0).int()?;
    let scale = 10f64.powi(precision.clamp(-300, 300) as i32);
    // Adding 0 turns -0.0 into the 0.0 that Python's integers give.
    match method.or("common").str()? {
        "common" => numbers::round(&value, precision),
        "ceil" => Ok(((value.float()? * scale).ceil() / scale + 0.0).into()),
        "floor" => Ok(((value.float()? * scale).floor() / scale + 0.0).into()),
        _ => fail!("the method must be common, ceil or floor"),
    }
}

fn file_size(mut call: Call<'_, '_, '_>) -> Result {
    let [value, binary] = call.bind(["value", "binary?"])?;
    let bytes = to_float(&value).ok_or_else(|| value.mismatch("a number"))?;
    let (base, prefixes, suffix) =
        if binary.truth()? { (1024f64, "KMGTPEZY", "iB") } else { (1000f64, "kMGTPEZY", "B") };
    let unit = prefixes.chars().zip(1..).take_while(|(_, power)| bytes >= base.powi(*power)).last();
    Ok(Obj::from(match unit {
        Some((prefix, power)) => format!("{:.1} {prefix}{suffix}", bytes / base.powi(power)),
        None if bytes == 1.0 => "1 Byte".into(),
        None => format!("{} Bytes", truncate(bytes)?),
    }))
}

/// Text that is no number stays as it is.
pub fn to_number(value: &Obj) -> Result {
    let Some(text) = value.as_str() else {
        let whole = match value.as_int() {
            Some(whole) => whole,
            None => truncate(value.float()?)?,
        };
        return Ok(whole.into());
    };
    if let Some(whole) = parse_int(text, 10) {
        return Ok(whole.into());
    }
    Ok(parse_float(text).map_or_else(|| value.clone(), Obj::Float))
}

fn to_bool(mut call: Call<'_, '_, '_>) -> Result {
    let value = call.subject()?;
    Ok(Obj::Bool(match &value {
        Obj::Str(text) | Obj::Markup(text) => matches!(text.to_lowercase().as_str(), "yes" | "1" | "true"),
        Obj::Seq(seq) => matches!(seq.kind, Kind::List | Kind::Set) && seq.len() > 0,
        Obj::Map(_) => value.truth()?,
        other => other.as_int().is_some_and(|number| number > 0),
    }))
}

/// Digests are too long to parse as integers.
fn is_hex(text: &str) -> bool {
    parse_int(text, 16).is_some()
        || (!text.is_empty() && text.trim_start_matches("0x").chars().all(|c| c.is_ascii_hexdigit()) && text != "0x")
}

/// As in Salt, a size that cannot be read is 0.
fn human_to_bytes(mut call: Call<'_, '_, '_>) -> Result {
    let [size, default_unit, metric] = call.bind(["size", "default_unit?", "handle_metric?"])?;
    let size = size.text()?.trim().to_lowercase();
    let default_unit = default_unit.or("b").str()?.to_lowercase();
    let (digits, unit) = size.split_at(size.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(size.len()));
    let unit = if unit.is_empty() { &default_unit } else { unit.trim_start() };

    let mut letters = unit.chars();
    let power = letters.next().and_then(|prefix| "bkmgtpezy".find(prefix));
    let suffix = letters.as_str();
    let base: i128 = if suffix == "b" && metric.truth()? { 1000 } else { 1024 };
    let number = to_number(&digits.into())?;
    match (power, suffix, number.as_float()) {
        (Some(power @ 0), "", Some(_)) | (Some(power @ 1..), "" | "b" | "ib", Some(_)) => {
            to_number(&python::binary("*", &number, &base.pow(power as u32).into())?)
        }
        _ => Ok(0.into()),
    }
}
