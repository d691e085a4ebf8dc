//! Python's literals for numbers and strings.

use std::ops::Range;

use crate::python::numbers::{parse_float, parse_int};

/// After a dot, digits are an index: `x.0.1` holds no float.
pub fn number_length(text: &str, after_dot: bool) -> usize {
    if let [b'0', b'x' | b'X' | b'o' | b'O' | b'b' | b'B', digits @ ..] = text.as_bytes() {
        return 2 + digits.iter().take_while(|byte| byte.is_ascii_hexdigit() || **byte == b'_').count();
    }
    let whole_end = digits_end(text, 0);
    if after_dot {
        return whole_end;
    }
    let fraction_end = part_end(text, whole_end, &["."]);
    part_end(text, fraction_end, &["e+", "e-", "e", "E+", "E-", "E"])
}

fn digits_end(text: &str, start: usize) -> usize {
    start + text.bytes().skip(start).take_while(|byte| byte.is_ascii_digit() || *byte == b'_').count()
}

/// Where a fraction or an exponent ends, which is one of `marks` and then digits. `start` if there is none.
fn part_end(text: &str, start: usize, marks: &[&str]) -> usize {
    match marks.iter().find_map(|mark| text.get(start..)?.strip_prefix(mark)) {
        Some(digits) if digits.starts_with(|c: char| c.is_ascii_digit()) => digits_end(text, text.len() - digits.len()),
        _ => start,
    }
}

/// The number as minijinja reads it.
pub fn number(literal: &str) -> Result<String, &'static str> {
    let is_decimal = literal.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    match parse_int(literal, 0) {
        Some(1..) if is_decimal && literal.starts_with('0') => {
            Err("a number cannot start with 0; put a mode in quotes")
        }
        Some(number) => Ok(number.to_string()),
        None if is_decimal => Err("an integer would need more than 128 bits"),
        None => parse_float(literal).map(|_| literal.replace('_', "")).ok_or("a number is not valid"),
    }
}

/// With both quotes. `None` if the second is missing.
pub fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let (_, quote) = bytes.next()?;
    loop {
        match bytes.next()? {
            (_, b'\\') => {
                bytes.next();
            }
            (offset, byte) if byte == quote => return Some(offset + 1),
            _ => {}
        }
    }
}

/// The value of a quoted literal. As in Python, an unknown escape keeps its backslash.
pub fn unquote(literal: &str) -> Option<String> {
    let mut out = String::new();
    let mut rest = literal.get(1..literal.len().checked_sub(1)?)?;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let (c, length) = escape(escaped)?;
        out.extend(plain.chars().chain(c));
        rest = escaped.get(length..)?;
    }
    Some(out + rest)
}

/// What follows a backslash, and how many bytes it takes.
fn escape(text: &str) -> Option<(Option<char>, usize)> {
    let code = |digits: Range<usize>, radix| {
        let c = char::from_u32(u32::from_str_radix(text.get(digits.clone())?, radix).ok()?)?;
        Some((Some(c), digits.end))
    };
    let c = match text.chars().next()? {
        '\n' => return Some((None, 1)),
        'x' => return code(1..3, 16),
        'u' => return code(1..5, 16),
        'U' => return code(1..9, 16),
        'N' => return None,
        '0'..='7' => return code(0..text.chars().take(3).take_while(|c| c.is_digit(8)).count(), 8),
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        c @ ('\\' | '\'' | '"') => c,
        _ => return Some((Some('\\'), 0)),
    };
    Some((Some(c), 1))
}
