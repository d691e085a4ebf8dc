//! One field of `%` or `str.format`: how a value is written and padded.

use brine_data::float_repr;

use crate::fault::{Result, fail, fault};
use crate::object::{Obj, check_text};

const MOST_DIGITS: usize = 1000;

/// The fields have the names that Python's documentation gives them, except `kind` for its `type`.
#[derive(Default)]
pub struct Spec {
    pub fill: Option<char>,
    pub align: Option<char>,
    pub sign: Option<char>,
    pub alternate: bool,
    pub zero: bool,
    pub width: usize,
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub kind: Option<char>,
}

/// Takes the first character if it is one of these.
pub fn take_one_of(text: &mut &str, choices: &str) -> Option<char> {
    let first = text.chars().next().filter(|c| choices.contains(*c))?;
    *text = text.strip_prefix(first)?;
    Some(first)
}

pub fn take_number(text: &mut &str) -> Option<usize> {
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    *text = rest;
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

/// Any character is the fill, if an alignment follows it.
fn take_fill(text: &mut &str) -> Option<char> {
    let mut chars = text.chars();
    let fill = chars.next()?;
    if !chars.as_str().starts_with(['<', '>', '^', '=']) {
        return None;
    }
    *text = chars.as_str();
    Some(fill)
}

impl Spec {
    /// What follows the colon in `{:>8.2f}`.
    pub fn parse(mut text: &str) -> Result<Self> {
        let text = &mut text;
        let fill = take_fill(text);
        let spec = Self {
            fill,
            align: take_one_of(text, "<>^="),
            sign: take_one_of(text, "+- "),
            alternate: take_one_of(text, "#").is_some(),
            zero: take_one_of(text, "0").is_some(),
            width: take_number(text).unwrap_or(0),
            grouping: take_one_of(text, ",_"),
            precision: take_one_of(text, ".").and_then(|_| take_number(text)),
            kind: take_one_of(text, "bcdeEfFgGnosxX%"),
        };
        if text.is_empty() { Ok(spec) } else { Err(fault("a format specification is not valid")) }
    }

    pub fn format(&self, value: &Obj) -> Result<String> {
        match (value, self.kind) {
            (Obj::Str(text) | Obj::Markup(text), None | Some('s')) => self.text(text),
            (Obj::Int(_) | Obj::Bool(_), None | Some('b' | 'c' | 'd' | 'n' | 'o' | 'x' | 'X')) => {
                self.int(value.int()?)
            }
            (_, None | Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'n' | '%')) => self.float(value.float()?),
            (_, Some(kind)) => fail!("the format code '{kind}' does not fit {}", value.usable()?.kind()),
        }
    }

    pub fn text(&self, text: &str) -> Result<String> {
        self.pad("", &text.chars().take(self.precision.unwrap_or(usize::MAX)).collect::<String>(), '<')
    }

    pub fn int(&self, number: i128) -> Result<String> {
        let size = number.unsigned_abs();
        let (prefix, digits) = match self.kind {
            Some('b') => ("0b", format!("{size:b}")),
            Some('o') => ("0o", format!("{size:o}")),
            Some('x') => ("0x", format!("{size:x}")),
            Some('X') => ("0X", format!("{size:X}")),
            Some('c') => {
                let c = u32::try_from(number).ok().and_then(char::from_u32);
                return self.pad("", &c.ok_or_else(|| fault("no character has that code"))?.to_string(), '>');
            }
            _ => ("", size.to_string()),
        };
        let digits = format!("{digits:0>0$}", self.precision.unwrap_or(0).min(MOST_DIGITS));
        let digits = self.group(&digits, if prefix.is_empty() { 3 } else { 4 });
        self.signed(number < 0, if self.alternate { prefix } else { "" }, &digits)
    }

    pub fn float(&self, number: f64) -> Result<String> {
        let size = number.abs();
        let text = self.float_digits(size);
        let text = if self.kind.is_some_and(char::is_uppercase) { text.to_uppercase() } else { text };
        let (whole, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        self.signed(number.is_sign_negative() && !number.is_nan(), "", &(self.group(whole, 3) + rest))
    }

    fn float_digits(&self, size: f64) -> String {
        if !size.is_finite() {
            return float_repr(size);
        }
        let precision = self.precision.unwrap_or(6).min(MOST_DIGITS);
        match self.kind.map(|kind| kind.to_ascii_lowercase()) {
            None if self.precision.is_none() => float_repr(size),
            Some('e') => scientific(size, precision).text,
            Some('f') => format!("{size:.precision$}"),
            Some('%') => format!("{:.precision$}%", size * 100.0),
            _ => self.general(size, precision.max(1)),
        }
    }

    /// The `g` format: so many significant digits, with an exponent only for a very large or small number.
    fn general(&self, size: f64, digits: usize) -> String {
        let Scientific { text: exponential, power } = scientific(size, digits - 1);
        // With no format code, `.0` is added, which takes one of the digits.
        let whole_digits = if self.kind.is_none() { digits - 1 } else { digits };
        let is_fixed = (-4..whole_digits as i32).contains(&power);
        let text = if is_fixed { format!("{size:.0$}", (digits as i32 - 1 - power) as usize) } else { exponential };

        let (number, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
        let trims = number.contains('.') && !self.alternate;
        let number = if trims { number.trim_end_matches('0').trim_end_matches('.') } else { number };
        let point = if self.kind.is_none() && is_fixed && !number.contains('.') { ".0" } else { "" };
        [number, point, exponent].concat()
    }

    /// Puts the separator, if there is one, between groups of `size` digits.
    fn group(&self, digits: &str, size: usize) -> String {
        let mut out = String::new();
        for (position, digit) in digits.char_indices() {
            if position > 0 && (digits.len() - position).is_multiple_of(size) {
                out.extend(self.grouping);
            }
            out.push(digit);
        }
        out
    }

    fn signed(&self, negative: bool, prefix: &str, digits: &str) -> Result<String> {
        let sign = if negative { Some('-') } else { self.sign.filter(|sign| *sign != '-') };
        let lead: String = sign.into_iter().chain(prefix.chars()).collect();
        self.pad(&lead, digits, if self.zero { '=' } else { '>' })
    }

    /// `lead` is the sign and the prefix, which the alignment `=` keeps before the padding.
    fn pad(&self, lead: &str, text: &str, default_align: char) -> Result<String> {
        check_text(self.width)?;
        let room = self.width.saturating_sub(lead.len() + text.chars().count());
        let fill = |count| self.fill.unwrap_or(if self.zero { '0' } else { ' ' }).to_string().repeat(count);
        Ok(match self.align.unwrap_or(default_align) {
            '<' => [lead, text, &fill(room)].concat(),
            '>' => [&fill(room), lead, text].concat(),
            '=' => [lead, &fill(room), text].concat(),
            _ => [&fill(room / 2), lead, text, &fill(room - room / 2)].concat(),
        })
    }
}

struct Scientific {
    text: String,
    /// Of ten, after rounding.
    power: i32,
}

fn scientific(size: f64, precision: usize) -> Scientific {
    let text = format!("{size:.precision$e}");
    let (digits, power) = text.split_once('e').unwrap_or((&text, "0"));
    let power = power.parse().unwrap_or(0);
    Scientific { text: format!("{digits}e{power:+03}"), power }
}
