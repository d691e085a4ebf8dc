//! As much of ASN.1's Distinguished Encoding Rules as X.509 uses. A reader gives `None` for what is malformed.

use brine_wire::{Context, Result};

pub const BOOLEAN: u8 = 0x01;
pub const INTEGER: u8 = 0x02;
pub const BITS: u8 = 0x03;
pub const OCTETS: u8 = 0x04;
pub const OID: u8 = 0x06;
pub const ENUMERATED: u8 = 0x0a;
pub const UTF8: u8 = 0x0c;
pub const PRINTABLE: u8 = 0x13;
pub const ASCII: u8 = 0x16;
pub const SHORT_TIME: u8 = 0x17;
pub const LONG_TIME: u8 = 0x18;
const UTF16: u8 = 0x1e;
pub const SEQUENCE: u8 = 0x30;
pub const SET: u8 = 0x31;

pub const NULL: [u8; 2] = [0x05, 0];
pub const TRUE: [u8; 1] = [0xff];

/// The tag `[number]` of a plain value.
pub const fn field(number: u8) -> u8 {
    0x80 | number
}

/// The tag `[number]` of a value that holds others.
pub const fn group(number: u8) -> u8 {
    0xa0 | number
}

/// One encoded value.
#[derive(Clone, Copy)]
pub struct Der<'a> {
    pub tag: u8,
    pub body: &'a [u8],
    /// With its tag and length.
    pub whole: &'a [u8],
}

impl<'a> Der<'a> {
    /// The value at the start of `bytes`.
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let [tag, first, rest @ ..] = bytes else { return None };
        let (length, rest) = match *first {
            0..=0x7f => (usize::from(*first), rest),
            0x81..=0x84 => {
                let (digits, rest) = rest.split_at_checked(usize::from(first & 0x7f))?;
                (digits.iter().fold(0, |length, digit| length << 8 | usize::from(*digit)), rest)
            }
            _ => return None,
        };
        let body = rest.get(..length)?;
        Some(Self { tag: *tag, body, whole: &bytes[..bytes.len() - rest.len() + length] })
    }

    /// The values inside it, as far as they can be read.
    pub fn items(self) -> Vec<Self> {
        let mut items = Vec::new();
        let mut rest = self.body;
        while let Some(item) = Self::read(rest) {
            rest = &rest[item.whole.len()..];
            items.push(item);
        }
        items
    }

    pub fn at(self, position: usize) -> Option<Self> {
        self.items().get(position).copied()
    }

    /// The first value inside it that has this tag.
    pub fn find(self, tag: u8) -> Option<Self> {
        self.items().into_iter().find(|item| item.tag == tag)
    }

    pub fn having(self, tag: u8) -> Option<Self> {
        (self.tag == tag).then_some(self)
    }

    /// An object identifier, with dots.
    pub fn oid(self) -> Option<String> {
        let mut text = String::new();
        let mut arc: u128 = 0;
        for byte in self.body {
            arc = arc.checked_mul(0x80)? | u128::from(byte & 0x7f);
            if byte & 0x80 != 0 {
                continue;
            }
            if text.is_empty() {
                let first = (arc / 40).min(2);
                text = first.to_string();
                arc -= first * 40;
            }
            text += &format!(".{arc}");
            arc = 0;
        }
        (!text.is_empty()).then_some(text)
    }

    /// The identifier that this value starts with.
    pub fn kind(self) -> Option<String> {
        self.at(0)?.having(OID)?.oid()
    }

    /// The bytes of a whole number, with no zeros in front.
    pub fn magnitude(self) -> &'a [u8] {
        without_zeros(self.body)
    }

    pub fn number(self) -> Option<i128> {
        self.body.iter().try_fold(0i128, |number, byte| Some(number.checked_mul(256)? | i128::from(*byte)))
    }

    /// The bytes of a bit string.
    pub fn bits(self) -> Option<&'a [u8]> {
        self.body.get(1..)
    }

    pub fn has_bit(self, position: usize) -> bool {
        self.body.get(1 + position / 8).is_some_and(|byte| byte & (0x80 >> (position % 8)) != 0)
    }

    pub fn text(self) -> String {
        if self.tag != UTF16 {
            return String::from_utf8_lossy(self.body).into();
        }
        let units = self.body.as_chunks().0.iter().map(|unit| u16::from_be_bytes(*unit));
        String::from_utf16_lossy(&Vec::from_iter(units))
    }
}

/// Zero itself keeps its one byte.
pub fn without_zeros(mut bytes: &[u8]) -> &[u8] {
    while let [0, rest @ ..] = bytes
        && !rest.is_empty()
    {
        bytes = rest;
    }
    bytes
}

pub fn wrap(tag: u8, body: &[u8]) -> Vec<u8> {
    let mut encoded = vec![tag];
    let length = body.len().to_be_bytes();
    let digits = without_zeros(&length);
    if body.len() >= 0x80 {
        encoded.push(0x80 | digits.len() as u8);
    }
    encoded.extend_from_slice(digits);
    encoded.extend_from_slice(body);
    encoded
}

pub fn sequence(items: &[&[u8]]) -> Vec<u8> {
    wrap(SEQUENCE, &items.concat())
}

/// A whole number that is not negative, from its bytes.
pub fn unsigned(tag: u8, magnitude: &[u8]) -> Vec<u8> {
    let magnitude = without_zeros(magnitude);
    let looks_negative = magnitude.first().is_some_and(|byte| byte & 0x80 != 0);
    let sign: &[u8] = if looks_negative { &[0] } else { &[] };
    wrap(tag, &[sign, magnitude].concat())
}

pub fn number(tag: u8, number: u128) -> Vec<u8> {
    unsigned(tag, &number.to_be_bytes())
}

/// A bit string with these positions set, which are below 16.
pub fn flags(tag: u8, positions: &[usize]) -> Vec<u8> {
    let bits = positions.iter().fold(0u16, |bits, position| bits | 0x8000 >> position);
    let used = 16 - bits.trailing_zeros() as usize;
    let length = used.div_ceil(8);
    wrap(tag, &[&[(length * 8 - used) as u8], &bits.to_be_bytes()[..length]].concat())
}

pub fn oid(dotted: &str) -> Result<Vec<u8>> {
    let body = oid_body(dotted).context(|| format!("'{dotted}' is neither a known name nor an OID such as 1.2.3.4"))?;
    Ok(wrap(OID, &body))
}

fn oid_body(dotted: &str) -> Option<Vec<u8>> {
    let arcs: Vec<u128> = dotted.split('.').map(|arc| arc.parse().ok()).collect::<Option<_>>()?;
    let [first @ 0..=2, second, rest @ ..] = arcs.as_slice() else { return None };
    if *first < 2 && *second >= 40 {
        return None;
    }
    let mut body = Vec::new();
    for arc in [second.checked_add(first * 40)?].iter().chain(rest) {
        let higher_digits = arc.checked_ilog2().unwrap_or(0) / 7;
        body.extend((1..=higher_digits).rev().map(|digit| (arc >> (7 * digit)) as u8 | 0x80));
        body.push(*arc as u8 & 0x7f);
    }
    Some(body)
}
