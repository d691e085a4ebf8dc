//! The character encodings that an `encoding` argument may name.

use brine_data::Value;
use brine_wire::{Context, FromArg, Result, fail};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithMark,
    Ascii,
    Latin1,
    Windows1252,
    Utf16WithMark,
    Utf16BeWithMark,
    Utf16Le,
    Utf16Be,
    Utf32WithMark,
    Utf32BeWithMark,
    Utf32Le,
    Utf32Be,
}

const MARK: char = '\u{feff}';
/// What Windows-1252 has in place of Latin-1's control characters 0x80 to 0x9F.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

impl FromArg for Encoding {
    fn from_arg(value: Value) -> Result<Self, String> {
        Ok(match value.to_string().to_lowercase().replace(['-', '_'], "").as_str() {
            "utf8" => Self::Utf8,
            "utf8sig" => Self::Utf8WithMark,
            "ascii" | "usascii" => Self::Ascii,
            "latin1" | "iso88591" => Self::Latin1,
            "cp1252" | "windows1252" => Self::Windows1252,
            "utf16" => Self::Utf16WithMark,
            "utf16le" => Self::Utf16Le,
            "utf16be" => Self::Utf16Be,
            "utf32" => Self::Utf32WithMark,
            "utf32le" => Self::Utf32Le,
            "utf32be" => Self::Utf32Be,
            _ => return Err("utf-8, utf-8-sig, ascii, latin-1, cp1252, or utf-16 or utf-32 with any -le or -be".into()),
        })
    }
}

impl Encoding {
    /// The form of this encoding that writes the byte order mark with which `bytes` start, if they do.
    pub fn marked_as(self, bytes: &[u8]) -> Self {
        match (self, bytes) {
            (Self::Utf8, [0xef, 0xbb, 0xbf, ..]) => Self::Utf8WithMark,
            (Self::Utf16Le, [0xff, 0xfe, ..]) => Self::Utf16WithMark,
            (Self::Utf16Be | Self::Utf16WithMark, [0xfe, 0xff, ..]) => Self::Utf16BeWithMark,
            (Self::Utf32Le, [0xff, 0xfe, 0, 0, ..]) => Self::Utf32WithMark,
            (Self::Utf32Be | Self::Utf32WithMark, [0, 0, 0xfe, 0xff, ..]) => Self::Utf32BeWithMark,
            _ => self,
        }
    }

    /// `errors` names one of Python's ways to treat a character that the encoding lacks.
    pub fn encode(self, text: &str, errors: &str) -> Result<Vec<u8>> {
        match self {
            Self::Utf8 => Ok(super::encode(text)),
            Self::Utf8WithMark => Self::Utf8.encode(&format!("{MARK}{text}"), errors),
            Self::Utf16WithMark => Self::Utf16Le.encode(&format!("{MARK}{text}"), errors),
            Self::Utf16BeWithMark => Self::Utf16Be.encode(&format!("{MARK}{text}"), errors),
            Self::Utf16Le => Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Self::Utf16Be => Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            Self::Utf32WithMark => Self::Utf32Le.encode(&format!("{MARK}{text}"), errors),
            Self::Utf32BeWithMark => Self::Utf32Be.encode(&format!("{MARK}{text}"), errors),
            Self::Utf32Le => Ok(text.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect()),
            Self::Utf32Be => Ok(text.chars().flat_map(|c| u32::from(c).to_be_bytes()).collect()),
            Self::Ascii | Self::Latin1 | Self::Windows1252 => self.encode_single_bytes(text, errors),
        }
    }

    fn encode_single_bytes(self, text: &str, errors: &str) -> Result<Vec<u8>> {
        let table: Vec<_> = (0..=u8::MAX).map_while(|byte| self.character(byte)).collect();
        let mut bytes = Vec::new();
        for c in text.chars() {
            match table.iter().position(|known| *known == c) {
                Some(byte) => bytes.push(byte as u8),
                None => bytes.extend(stand_in(c, errors)?.bytes()),
            }
        }
        Ok(bytes)
    }

    pub fn decode(self, bytes: &[u8]) -> Result<String> {
        let utf16 = |unit: fn([u8; 2]) -> u16| match bytes.as_chunks() {
            (pairs, []) => String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok(),
            _ => None,
        };
        let utf32 = |unit: fn([u8; 4]) -> u32| match bytes.as_chunks() {
            (units, []) => units.iter().map(|bytes| char::from_u32(unit(*bytes))).collect::<Option<String>>(),
            _ => None,
        };
        let unmarked = |text: String| text.strip_prefix(MARK).unwrap_or(&text).into();
        let decoded = match self.marked_as(bytes) {
            Self::Utf8 => Some(super::decode(bytes)),
            Self::Utf8WithMark => Some(unmarked(super::decode(bytes))),
            Self::Utf16BeWithMark => utf16(u16::from_be_bytes).map(unmarked),
            Self::Utf16WithMark => utf16(u16::from_le_bytes).map(unmarked),
            Self::Utf16Le => utf16(u16::from_le_bytes),
            Self::Utf16Be => utf16(u16::from_be_bytes),
            Self::Utf32WithMark => utf32(u32::from_le_bytes).map(unmarked),
            Self::Utf32BeWithMark => utf32(u32::from_be_bytes).map(unmarked),
            Self::Utf32Le => utf32(u32::from_le_bytes),
            Self::Utf32Be => utf32(u32::from_be_bytes),
            Self::Ascii | Self::Latin1 | Self::Windows1252 => bytes.iter().map(|byte| self.character(*byte)).collect(),
        };
        decoded.context(|| "the file is not in the given encoding")
    }

    /// What a byte means in an encoding of single bytes.
    fn character(self, byte: u8) -> Option<char> {
        match (self, byte) {
            (Self::Ascii, 0x80..) => None,
            (Self::Windows1252, 0x80..0xA0) => WINDOWS_1252.chars().nth(usize::from(byte - 0x80)),
            _ => Some(byte.into()),
        }
    }
}

/// What is written for a character that the encoding lacks.
fn stand_in(c: char, errors: &str) -> Result<String> {
    Ok(match (errors, u32::from(c)) {
        ("ignore", _) => String::new(),
        ("replace", _) => "?".into(),
        ("xmlcharrefreplace", code) => format!("&#{code};"),
        ("backslashreplace", code @ ..0x100) => format!("\\x{code:02x}"),
        ("backslashreplace", code @ ..0x1_0000) => format!("\\u{code:04x}"),
        ("backslashreplace", code) => format!("\\U{code:08x}"),
        (_, code) => fail!("the encoding has no character U+{code:04X}; choose another, or set encoding_errors"),
    })
}
