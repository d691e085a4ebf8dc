//! Files as text. Bytes that are not UTF-8 survive an edit, as characters of a private plane.

pub mod diff;
pub mod edit;
pub mod encoding;

use std::path::Path;

use brine_wire::{Result, fail};

use crate::host::files;

/// A byte that is not UTF-8 is decoded as the character at this code plus its value.
const ESCAPES: u32 = 0x10_FF00;

/// The byte that a character stands for, if [`decode`] made it of one that was not UTF-8.
pub fn escaped_byte(c: char) -> Option<u8> {
    u8::try_from(u32::from(c).checked_sub(ESCAPES)?).ok()
}

/// [`encode`] gives the same bytes back.
pub fn decode(bytes: &[u8]) -> String {
    let escape = |byte: &u8| char::from_u32(ESCAPES + u32::from(*byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            match escaped_byte(c) {
                // A true character of that range is escaped byte by byte, or it would be encoded as one byte.
                Some(_) => text.extend(c.encode_utf8(&mut [0; 4]).as_bytes().iter().filter_map(escape)),
                None => text.push(c),
            }
        }
        text.extend(chunk.invalid().iter().filter_map(escape));
    }
    text
}

pub fn encode(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        match escaped_byte(c) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

/// Decoded text, fit for a report.
pub fn shown(text: &str) -> String {
    String::from_utf8_lossy(&encode(text)).into_owned()
}

pub fn read(path: &Path) -> Result<String> {
    Ok(decode(&files::read(path)?))
}

/// A missing file reads as empty.
pub fn read_or_empty(path: &Path) -> Result<String> {
    Ok(decode(&files::read_if_present(path)?.unwrap_or_default()))
}

/// The lines with their endings.
pub fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Python's `str.splitlines`, which also breaks at a lone carriage return and at a form feed.
pub fn split_lines(text: &str) -> Vec<&str> {
    let breaks = ['\n', '\r', '\x0b', '\x0c', '\x1c', '\x1d', '\x1e', '\u{85}', '\u{2028}', '\u{2029}'];
    let mut lines: Vec<_> = text.split("\r\n").flat_map(|part| part.split(breaks)).collect();
    lines.pop_if(|last| last.is_empty());
    lines
}

pub fn without_ending(line: &str) -> &str {
    line.trim_end_matches(['\r', '\n'])
}

/// Such text would become several lines of a file, or make it binary. The error does not quote it.
pub fn check_one_line(what: &str, text: &str) -> Result<()> {
    if text.contains(['\n', '\r', '\0']) {
        fail!("{what} must be one line, with no carriage return or NUL");
    }
    Ok(())
}

/// The line ending that a file uses, going by its first line.
pub fn ending(text: &str) -> &'static str {
    if text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" }
}

/// Judges by the start: a zero byte, or bytes that are not UTF-8 and nearly a third of them unprintable.
pub fn is_binary(bytes: &[u8]) -> bool {
    const SAMPLE_LENGTH: usize = 512;
    let start = &bytes[..bytes.len().min(SAMPLE_LENGTH)];
    // The cut may fall within a character.
    let is_utf8 = std::str::from_utf8(start).err().is_none_or(|error| error.error_len().is_none());
    let unprintable =
        start.iter().filter(|byte| !matches!(byte, 32..127 | b'\n' | b'\r' | b'\t' | b'\x08' | b'\x0c')).count();
    start.contains(&0) || (!is_utf8 && unprintable * 10 > start.len() * 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_survive_decoding() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut bytes: Vec<u8> = (0..random.usize(..20)).map(|_| random.u8(..)).collect();
            bytes.extend("é\u{10FF41}".as_bytes());
            assert_eq!(encode(&decode(&bytes)), bytes);
        }
    }
}
