//! `'%s' % value`.

use super::format_spec::{Spec, take_number, take_one_of};
use super::numbers::truncate;
use crate::fault::{Result, fail, fault};
use crate::object::{Kind, Obj, check_text};

pub fn printf(format: &str, given: &Obj) -> Result<String> {
    let values = given.as_seq(Kind::Tuple).map_or_else(|| vec![given.clone()], |tuple| tuple.items());
    let mut values = values.into_iter();
    let mut out = String::new();
    let mut rest = format;
    while let Some((plain, field)) = rest.split_once('%') {
        out += plain;
        rest = field;
        let mut next = || values.next().ok_or_else(|| fault("the format string needs more values"));
        if take_one_of(&mut rest, "%").is_some() {
            out.push('%');
            continue;
        }
        let named = named_value(&mut rest, given)?;
        let spec = parse(&mut rest, &mut next)?;
        let value = match named {
            Some(value) => value,
            None => next()?,
        };
        out += &write(spec, &value)?;
        check_text(out.len())?;
    }
    // Python lets a dict or a list go unused, since it takes either for a mapping of names.
    if values.next().is_some() && !matches!(given, Obj::Map(_)) && !given.is_list() {
        fail!("the format string has no place for some of the values");
    }
    Ok(out + rest)
}

fn named_value(text: &mut &str, given: &Obj) -> Result<Option<Obj>> {
    let Some((name, rest)) = text.strip_prefix('(').and_then(|text| text.split_once(')')) else { return Ok(None) };
    *text = rest;
    let value = given.map()?.get(&name.into())?;
    value.map(Some).ok_or_else(|| fault(format_args!("the format string needs a value for '{name}'")))
}

fn parse(text: &mut &str, next: &mut impl FnMut() -> Result) -> Result<Spec> {
    let flags: String = std::iter::from_fn(|| take_one_of(text, "-+ #0")).collect();
    let mut number = |text: &mut &str| match take_one_of(text, "*") {
        Some(_) => next()?.size(),
        None => Ok(take_number(text).unwrap_or(0)),
    };
    let width = number(text)?;
    let precision = if take_one_of(text, ".").is_some() { Some(number(text)?) } else { None };
    // Python accepts C's length modifiers, and ignores them.
    take_one_of(text, "hlL");
    Ok(Spec {
        align: flags.contains('-').then_some('<'),
        sign: ['+', ' '].into_iter().find(|sign| flags.contains(*sign)),
        alternate: flags.contains('#'),
        zero: flags.contains('0') && !flags.contains('-'),
        width,
        precision,
        kind: take_one_of(text, "sradiuoxXceEfFgG"),
        ..Spec::default()
    })
}

fn write(spec: Spec, value: &Obj) -> Result<String> {
    let text = |text: &str| Spec { zero: false, align: spec.align.or(Some('>')), ..spec }.text(text);
    match (spec.kind, value) {
        (None, _) => fail!("a '%' in the format string starts no known format; write %% for the sign itself"),
        (Some('s'), _) | (Some('c'), Obj::Str(_)) => text(&value.text()?),
        (Some('r'), _) => text(&value.repr()?),
        (Some('a'), _) => text(&ascii(&value.repr()?)),
        (Some('d' | 'i' | 'u'), Obj::Float(number)) => spec.int(truncate(*number)?),
        (Some('d' | 'i' | 'u' | 'o' | 'x' | 'X' | 'c'), _) => spec.int(value.int()?),
        _ => spec.float(value.float()?),
    }
}

/// Escapes what is not ASCII, as Python's `ascii()` does.
pub fn ascii(text: &str) -> String {
    let escape = |c: char| match u32::from(c) {
        ..0x80 => c.to_string(),
        code @ ..0x100 => format!("\\x{code:02x}"),
        code @ ..0x10000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    };
    text.chars().map(escape).collect()
}
