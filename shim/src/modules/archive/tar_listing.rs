//! Reads what `tar -tv` prints.

use brine_wire::{Context, Result};

use super::{Archive, Kind, Member};
use crate::host::process::Command;
use crate::{Probe, text};

/// The mode, the owner, the size, the date and the time.
const FIELDS_BEFORE_NAME: usize = 5;

impl Archive {
    /// `tar` is the program with options that make it list verbosely.
    pub fn tar_members(&self, probe: &Probe, tar: Command) -> Result<Vec<Member>> {
        let listing = probe.inspect(&tar.args(["--numeric-owner", "-f"]).arg(&self.path))?.checked()?;
        let member = |line| listed_member(line).context(|| format!("cannot read this line of tar's list: {line}"));
        text::decode(&listing.stdout).lines().map(member).collect()
    }
}

/// A line in GNU's form or BusyBox's.
fn listed_member(line: &str) -> Option<Member> {
    let mut name = line;
    for _ in 0..FIELDS_BEFORE_NAME {
        (_, name) = name.trim_start().split_once(' ')?;
    }
    let (kind, name) = match line.chars().next()? {
        'd' => (Kind::Folder, format!("{}/", name.trim_end_matches('/'))),
        'l' => (Kind::Link, name.split(" -> ").next()?.into()),
        'h' => (Kind::File, name.split(" link to ").next()?.into()),
        _ => (Kind::File, name.split(" -> ").next()?.into()),
    };
    let size = if line.starts_with('-') { line.split_whitespace().nth(2)?.parse().ok() } else { None };
    Some(Member { name: unescape(&name), kind, size })
}

/// Undoes the backslash escapes of GNU tar and of getfacl.
pub fn unescape(mut rest: &str) -> String {
    let mut bytes = Vec::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let octal = escaped.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        let (byte, length) = match (octal, escaped.chars().next()) {
            (Some(byte), _) => (byte, 3),
            (_, Some('n')) => (b'\n', 1),
            (_, Some('t')) => (b'\t', 1),
            (_, Some('r')) => (b'\r', 1),
            (_, Some('a')) => (b'\x07', 1),
            (_, Some('b')) => (b'\x08', 1),
            (_, Some('v')) => (b'\x0b', 1),
            (_, Some('f')) => (b'\x0c', 1),
            (_, Some('\\')) => (b'\\', 1),
            // A backslash that escapes nothing stands for itself.
            _ => (b'\\', 0),
        };
        bytes.extend(text::encode(plain).into_iter().chain([byte]));
        rest = &escaped[length..];
    }
    bytes.extend(text::encode(rest));
    text::decode(&bytes)
}
