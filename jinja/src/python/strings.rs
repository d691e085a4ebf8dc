//! String methods that test, recase, pad and encode.

use super::{Table, format};
use crate::fault::{Result, fail, fault};
use crate::object::{Obj, check_text};
use crate::runtime::Call;

pub const METHODS: Table = &[
    ("lower", |call| convert(call, str::to_lowercase)),
    ("upper", |call| convert(call, str::to_uppercase)),
    ("format", format::format),
    ("format_map", format::format_map),
    ("casefold", |call| convert(call, |text| text.to_uppercase().chars().flat_map(char::to_lowercase).collect())),
    ("capitalize", |call| convert(call, capitalize)),
    ("title", |call| convert(call, title)),
    ("swapcase", |call| convert(call, |text| text.chars().map(|c| recase(c, c.is_lowercase())).collect())),
    ("isalnum", |call| all_chars(call, char::is_alphanumeric)),
    ("isalpha", |call| all_chars(call, char::is_alphabetic)),
    ("isdecimal", |call| all_chars(call, |c| c.is_ascii_digit())),
    ("isdigit", |call| all_chars(call, |c| c.is_ascii_digit() || "¹²³".contains(c))),
    ("isnumeric", |call| all_chars(call, char::is_numeric)),
    ("isspace", |call| all_chars(call, is_space)),
    ("isascii", |call| check(call, str::is_ascii)),
    ("islower", |call| check(call, is_lower)),
    ("isupper", |call| check(call, is_upper)),
    ("istitle", |call| check(call, |text| text.contains(char::is_uppercase) && title(text) == text)),
    ("isprintable", |call| check(call, |text| text.chars().all(|c| c == ' ' || !(c.is_control() || is_space(c))))),
    ("isidentifier", |call| check(call, is_identifier)),
    ("ljust", |call| justify(call, |_, _| 0)),
    ("rjust", |call| justify(call, |room, _| room)),
    ("center", center),
    ("zfill", zfill),
    ("expandtabs", expand_tabs),
    ("encode", encode),
    ("maketrans", make_translation),
    ("translate", translate),
];

pub const BYTES_METHODS: Table =
    &[("decode", decode), ("hex", |mut call| Ok(hex::encode(call.subject()?.bytes()?).into()))];

/// Any value is taken as its text, so that this serves filters too.
pub fn convert(mut call: Call<'_, '_, '_>, change: fn(&str) -> String) -> Result {
    Ok(change(&call.subject()?.text()?).into())
}

pub fn check(mut call: Call<'_, '_, '_>, test: fn(&str) -> bool) -> Result {
    Ok(test(&call.subject()?.text()?).into())
}

fn all_chars(mut call: Call<'_, '_, '_>, test: fn(char) -> bool) -> Result {
    let text = call.subject()?.text()?;
    Ok((!text.is_empty() && text.chars().all(test)).into())
}

pub fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn is_lower(text: &str) -> bool {
    text.contains(char::is_lowercase) && !text.contains(char::is_uppercase)
}

pub fn is_upper(text: &str) -> bool {
    text.contains(char::is_uppercase) && !text.contains(char::is_lowercase)
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_numeric()) && text.chars().all(is_word)
}

fn recase(c: char, upper: bool) -> String {
    if upper { c.to_uppercase().collect() } else { c.to_lowercase().collect() }
}

/// Upper case for the first character and for any that follows a boundary, and lower case for the rest.
pub fn capitalize_after(text: &str, is_boundary: fn(char) -> bool) -> String {
    let starts = [true].into_iter().chain(text.chars().map(is_boundary));
    text.chars().zip(starts).map(|(c, starts)| recase(c, starts)).collect()
}

pub fn capitalize(text: &str) -> String {
    capitalize_after(text, |_| false)
}

fn title(text: &str) -> String {
    capitalize_after(text, |c| !c.is_lowercase() && !c.is_uppercase())
}

pub fn split_lines(text: &str, keep_ends: bool) -> Vec<&str> {
    let is_break = |c| matches!(c, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let mut lines = Vec::new();
    let mut rest = text;
    while let Some((start, found)) = rest.match_indices(is_break).next() {
        let (line, tail) = rest.split_at(start);
        let break_length = if tail.starts_with("\r\n") { 2 } else { found.len() };
        let (whole, after) = rest.split_at(start + break_length);
        lines.push(if keep_ends { whole } else { line });
        rest = after;
    }
    if !rest.is_empty() {
        lines.push(rest);
    }
    lines
}

/// Python puts an odd character of padding on the left only if the width is odd too.
pub fn center(call: Call<'_, '_, '_>) -> Result {
    justify(call, |room, width| room / 2 + (room & width & 1))
}

/// `before` tells from the room and the width how much padding goes on the left.
fn justify(mut call: Call<'_, '_, '_>, before: fn(usize, usize) -> usize) -> Result {
    let [text, width, fill] = call.bind(["self", "width", "fillchar?"])?;
    let width = width.size()?;
    let fill = fill.or(" ");
    if fill.len()? != 1 {
        fail!("the fill must be one character");
    }
    let room = width.saturating_sub(text.len()?);
    let left = before(room, width);
    Ok([&fill.str()?.repeat(left), text.str()?, &fill.str()?.repeat(room - left)].concat().into())
}

fn zfill(mut call: Call<'_, '_, '_>) -> Result {
    let [text, width] = call.bind(["self", "width"])?;
    let number = text.str()?;
    let sign_length = if number.starts_with(['+', '-']) { 1 } else { 0 };
    let (sign, digits) = number.split_at(sign_length);
    let zeros = "0".repeat(width.size()?.saturating_sub(text.len()?));
    Ok([sign, &zeros, digits].concat().into())
}

fn expand_tabs(mut call: Call<'_, '_, '_>) -> Result {
    let [text, size] = call.bind(["self", "tabsize?"])?;
    let size = size.or(8).size()?;
    let mut out = String::new();
    let mut column = 0usize;
    for c in text.str()?.chars() {
        match c {
            '\t' => {
                let spaces = column.checked_rem(size).map_or(0, |used| size - used);
                out.extend(std::iter::repeat_n(' ', spaces));
                column += spaces;
            }
            '\n' | '\r' => {
                out.push(c);
                column = 0;
            }
            _ => {
                out.push(c);
                column += 1;
            }
        }
        check_text(out.len())?;
    }
    Ok(out.into())
}

/// The highest code of an encoding with one byte to a character, or `None` for UTF-8.
fn highest_code(encoding: &Obj) -> Result<Option<u8>> {
    let name = encoding.optional_str()?.unwrap_or("utf8");
    match name.to_lowercase().replace(['-', '_'], "").as_str() {
        "utf8" => Ok(None),
        "ascii" | "usascii" => Ok(Some(0x7f)),
        "latin1" | "iso88591" => Ok(Some(0xff)),
        _ => fail!("brine has no encoding '{name}'; it has utf-8, ascii and latin-1"),
    }
}

/// What stands for a character that does not fit, by Python's `errors` argument.
fn substitute<T>(errors: &Obj, replacement: T) -> Result<Option<T>> {
    match errors.as_str() {
        Some("ignore") => Ok(None),
        Some("replace") => Ok(Some(replacement)),
        _ => Err(fault("the text does not fit the encoding")),
    }
}

pub fn encode(mut call: Call<'_, '_, '_>) -> Result {
    let [text, encoding, errors] = call.bind(["self", "encoding?", "errors?"])?;
    let Some((highest, text)) = highest_code(&encoding)?.zip(text.as_str()) else {
        return Ok(Obj::Bytes(text.bytes()?.into()));
    };
    let mut bytes = Vec::new();
    for c in text.chars() {
        match u8::try_from(c) {
            Ok(byte) if byte <= highest => bytes.push(byte),
            _ => bytes.extend(substitute(&errors, b'?')?),
        }
    }
    Ok(Obj::Bytes(bytes.into()))
}

fn decode(mut call: Call<'_, '_, '_>) -> Result {
    let [bytes, encoding, errors] = call.bind(["self", "encoding?", "errors?"])?;
    let mut out = String::new();
    let bad = || substitute(&errors, char::REPLACEMENT_CHARACTER);
    if let Some(highest) = highest_code(&encoding)? {
        for byte in bytes.bytes()? {
            if *byte <= highest {
                out.push(char::from(*byte));
            } else {
                out.extend(bad()?);
            }
        }
        return Ok(out.into());
    }
    for chunk in bytes.bytes()?.utf8_chunks() {
        out += chunk.valid();
        if !chunk.invalid().is_empty() {
            out.extend(bad()?);
        }
    }
    Ok(out.into())
}

fn code(c: char) -> Obj {
    Obj::Int(u32::from(c).into())
}

fn make_translation(mut call: Call<'_, '_, '_>) -> Result {
    let [_, from, to, dropped] = call.bind(["self", "x", "y?", "z?"])?;
    if !to.is_given() {
        let key = |key: Obj| key.as_str().and_then(|text| text.parse().ok()).map_or(key.clone(), code);
        return Obj::dict(from.map()?.pairs()?.into_iter().map(|(from, to)| (key(from), to)));
    }
    if from.len()? != to.len()? {
        fail!("the first two arguments must be equally long");
    }
    let dropped = dropped.optional_str()?.unwrap_or_default().chars().map(|c| (code(c), Obj::None));
    Obj::dict(from.str()?.chars().map(code).zip(to.str()?.chars().map(code)).chain(dropped))
}

fn translate(mut call: Call<'_, '_, '_>) -> Result {
    let [text, table] = call.bind(["self", "table"])?;
    let table = table.map()?;
    let mut out = String::new();
    for c in text.str()?.chars() {
        match table.get(&code(c))? {
            None => out.push(c),
            Some(Obj::Int(code)) => out.extend(u32::try_from(code).ok().and_then(char::from_u32)),
            Some(other) => out += other.optional_str()?.unwrap_or_default(),
        }
        check_text(out.len())?;
    }
    Ok(out.into())
}

pub fn replace(text: &str, old: &str, new: &str, count: &Obj) -> Result {
    let count = count.optional_int()?.and_then(|count| usize::try_from(count).ok()).unwrap_or(usize::MAX);
    check_text(text.matches(old).take(count).count().saturating_mul(new.len()))?;
    Ok(text.replacen(old, new, count).into())
}

pub fn join(separator: &str, parts: &[impl AsRef<str>]) -> Result {
    let mut out = String::new();
    for (position, part) in parts.iter().enumerate() {
        if position > 0 {
            out += separator;
        }
        out += part.as_ref();
        check_text(out.len())?;
    }
    Ok(out.into())
}

#[derive(Clone, Copy)]
pub enum Sides {
    Left,
    Right,
    Both,
}

pub fn strip<'a>(text: &'a str, chars: &Obj, sides: Sides) -> Result<&'a str> {
    let chars = chars.optional_str()?;
    let is_stripped = |c| chars.map_or(is_space(c), |chars| chars.contains(c));
    Ok(match sides {
        Sides::Left => text.trim_start_matches(is_stripped),
        Sides::Right => text.trim_end_matches(is_stripped),
        Sides::Both => text.trim_matches(is_stripped),
    })
}
