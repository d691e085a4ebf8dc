//! Rewrites the spellings in which Python's patterns differ from fancy-regex's.

use std::fmt::Write;
use std::iter::Peekable;
use std::str::Chars;

use super::Flags;

type Input<'a> = Peekable<Chars<'a>>;

pub fn to_fancy(pattern: &str, mut flags: Flags) -> String {
    let pattern = take_leading_flags(pattern, &mut flags);
    let mut out = String::new();
    for (is_on, group) in [(flags.ignore_case, "(?i)"), (flags.multiline, "(?m)"), (flags.dot_all, "(?s)")] {
        if is_on {
            out.push_str(group);
        }
    }

    let multiline = flags.multiline || pattern.contains("(?m");
    let mut input = pattern.chars().peekable();
    while let Some(c) = input.next() {
        if flags.verbose && c.is_ascii_whitespace() {
            continue;
        }
        match c {
            '\\' => escape(&mut input, &mut out, Place::Outside),
            '[' => class(&mut input, &mut out),
            '{' => braces(&mut input, &mut out),
            // Python's `$` also matches before a final newline.
            '$' if !multiline => out.push_str(r"(?=\n?\z)"),
            '#' if flags.verbose && !out.ends_with("(?") => skip_line(&mut input),
            _ => out.push(c),
        }
    }
    out
}

fn skip_line(input: &mut Input) {
    input.find(|c| *c == '\n');
}

/// Moves groups such as `(?im)` from the start of the pattern into `flags`, and returns the rest.
fn take_leading_flags<'a>(mut pattern: &'a str, flags: &mut Flags) -> &'a str {
    while let Some((letters, rest)) = pattern.strip_prefix("(?").and_then(|group| group.split_once(')'))
        && !letters.is_empty()
        && letters.chars().all(|c| "imsxu".contains(c))
    {
        flags.ignore_case |= letters.contains('i');
        flags.multiline |= letters.contains('m');
        flags.dot_all |= letters.contains('s');
        flags.verbose |= letters.contains('x');
        pattern = rest;
    }
    pattern
}

/// Some escapes mean one thing within `[..]` and another outside.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    InClass,
    Outside,
}

fn escape(input: &mut Input, out: &mut String, place: Place) {
    let in_class = place == Place::InClass;
    match input.next() {
        Some('Z') if !in_class => out.push_str(r"\z"),
        Some('b') if in_class => literal('\x08', out),
        Some(first @ '0'..='7') if first == '0' || in_class => literal(octal(first, input), out),
        Some(c) if c.is_ascii_alphanumeric() => out.extend(['\\', c]),
        Some(c) => literal(c, out),
        None => out.push('\\'),
    }
}

/// The character of an octal escape, which has up to two digits after the first.
fn octal(first: char, input: &mut Input) -> char {
    let mut code = first.to_digit(8).unwrap_or_default();
    for _ in 0..2 {
        let Some(digit) = input.next_if(|c| c.is_digit(8)) else { break };
        code = code * 8 + digit.to_digit(8).unwrap_or_default();
    }
    char::from_u32(code).unwrap_or_default()
}

/// Writes a character by its code, which has no special meaning anywhere in a pattern.
fn literal(c: char, out: &mut String) {
    let _ = write!(out, "\\x{{{:x}}}", u32::from(c));
}

/// Python's classes do not nest and have no set operators.
fn class(input: &mut Input, out: &mut String) {
    out.push('[');
    out.extend(input.next_if_eq(&'^'));
    let mut previous = None;
    while let Some(c) = input.next() {
        match c {
            ']' if previous.is_some() => return out.push(']'),
            '\\' => escape(input, out, Place::InClass),
            '-' if previous.is_none_or(|p| p == '-') || input.peek() == Some(&']') => literal(c, out),
            '[' | ']' | '&' | '~' | '^' => literal(c, out),
            _ => out.push(c),
        }
        previous = Some(c);
    }
}

/// A brace that starts no repeat count is a plain character.
fn braces(input: &mut Input, out: &mut String) {
    let count: String = std::iter::from_fn(|| input.next_if(|c| c.is_ascii_digit() || *c == ',')).collect();
    if count.is_empty() || count.matches(',').count() > 1 || input.peek() != Some(&'}') {
        literal('{', out);
    } else {
        out.push_str(if count.starts_with(',') { "{0" } else { "{" });
    }
    out.push_str(&count);
}
