//! The flags that `chattr` sets.

use std::fmt;
use std::path::Path;

use brine_data::Value;
use brine_wire::{Context, FromArg, Result};
use rustix::fs::OFlags;

use super::place::Place;
use crate::Host;
use crate::host::os;

/// In the order in which `lsattr` prints them.
const LETTERS: [(char, u32); 15] = [
    ('s', 0x1),
    ('u', 0x2),
    ('S', 0x8),
    ('D', 0x1_0000),
    ('i', IMMUTABLE),
    ('a', APPEND_ONLY),
    ('d', 0x40),
    ('A', 0x80),
    ('c', 0x4),
    ('j', 0x4000),
    ('t', 0x8000),
    ('T', 0x2_0000),
    ('e', EXTENTS),
    ('C', 0x80_0000),
    ('P', 0x2000_0000),
];
const IMMUTABLE: u32 = 0x10;
const APPEND_ONLY: u32 = 0x20;
/// The file system's own choice, which is never changed.
const EXTENTS: u32 = 0x8_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attributes(pub u32);

impl Attributes {
    pub fn of(path: &Path) -> Result<Self> {
        let flags = os::attributes(&super::open(path)?);
        Ok(Self(flags.context(|| format!("cannot read the attributes of {}", path.display()))?))
    }

    /// Without those that keep even root from changing the file.
    pub fn unlocked(self) -> Self {
        Self(self.0 & !(IMMUTABLE | APPEND_ONLY))
    }

    /// These attributes, with every one that a user can set as in `wanted`.
    pub fn changed_to(self, wanted: Self) -> Self {
        let settable = LETTERS.iter().fold(0, |all, (_, bit)| all | bit) & !EXTENTS;
        Self((self.0 & !settable) | (wanted.0 & settable))
    }
}

impl fmt::Display for Attributes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (letter, bit) in LETTERS {
            if self.0 & bit != 0 {
                write!(f, "{letter}")?;
            }
        }
        Ok(())
    }
}

impl FromArg for Attributes {
    fn from_arg(value: Value) -> Result<Self, String> {
        let mut bits = 0;
        for given in String::from_arg(value)?.chars() {
            match LETTERS.iter().find(|(letter, _)| *letter == given) {
                Some((_, bit)) => bits |= bit,
                None => return Err(format!("made of the letters {}", Self(u32::MAX))),
            }
        }
        Ok(Self(bits))
    }
}

/// Words for the message of a change that failed, where the file's attributes are why.
pub(super) fn hint(path: &Path) -> String {
    let found = if path.is_file() { Attributes::of(path).ok() } else { None };
    match found {
        Some(found) if found.unlocked() != found => format!(", which has the attributes '{found}' (see attrs)"),
        _ => String::new(),
    }
}

impl Host {
    pub fn set_attributes(&self, path: &Path, attributes: Attributes) -> Result<()> {
        let real = super::follow(path)?;
        self.keep(&real, super::Extent::Access)?;
        let file = Place::of(&real)?.open(OFlags::RDONLY | OFlags::NONBLOCK, 0);
        file.and_then(|file| os::set_attributes(&file, attributes.0))
            .context(|| format!("cannot set the attributes of {}", path.display()))
    }
}
